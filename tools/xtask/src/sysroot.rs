//! Godot and Mesa from Debian testing, extracted into the cache directory.
//!
//! They run through the sysroot's own dynamic loader, so nothing is installed on the system.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::command_line::CommandLine;
use crate::debian::{ensure_program, is_debian};
use crate::environment::{get_variable, is_executable};
use crate::files::{find_file, remove_directory};
use crate::paths::Paths;
use crate::process::{capture_output, run_installer};

const SUITE: &str = "forky";
const PACKAGES: [&str; 8] = [
    "godot",
    "godot-template-release",
    "mesa-vulkan-drivers",
    "vulkan-validationlayers",
    "libvulkan1",
    "libegl1",
    "libgl1",
    "libgl1-mesa-dri",
];

pub struct Sysroot {
    pub directory: PathBuf,
}

impl Sysroot {
    /// The sysroot need not be extracted yet.
    pub fn new(paths: &Paths) -> Self {
        Self { directory: paths.cache.join("godot") }
    }

    pub fn godot_executable(&self) -> PathBuf {
        self.directory.join("usr/bin/godot")
    }

    pub fn release_template(&self) -> PathBuf {
        self.directory.join("usr/bin/godot-template-release")
    }

    fn library_directory(&self) -> PathBuf {
        self.directory.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH))
    }

    /// Extracts the sysroot on Debian, unless it exists. Other systems use their installed drivers.
    pub fn ensure_extracted(&self) -> Result<()> {
        if !is_debian() || is_executable(&self.godot_executable()) {
            return Ok(());
        }
        ensure_program("mmdebstrap", &["mmdebstrap"])?;
        eprintln!("Extracting Godot and Mesa into {}", self.directory.display());

        // An interrupted extraction must not look complete.
        let partial_directory = self.directory.with_extension("part");
        remove_directory(&partial_directory)?;
        if let Some(parent) = self.directory.parent() {
            fs::create_dir_all(parent)?;
        }

        let mut command = Command::new("mmdebstrap");
        command.args(["--quiet", "--variant=extract"]);
        // mmdebstrap ignores the system's apt configuration, and a snapshot mirror needs this option.
        let validity_option =
            capture_output(Command::new("apt-config").args(["dump", "Acquire::Check-Valid-Until"]))?;
        if !validity_option.is_empty() {
            command.arg(format!("--aptopt={validity_option}"));
        }
        command.arg(format!("--include={}", PACKAGES.join(","))).arg(SUITE).arg(&partial_directory);
        run_installer(&mut command)?;
        Ok(fs::rename(partial_directory, &self.directory)?)
    }

    pub fn find_loader(&self) -> Result<PathBuf> {
        find_file(&self.library_directory(), |name| name.starts_with("ld-linux") && name.contains(".so."))
    }

    /// Returns the prefix that runs a program with the sysroot's libraries and drivers, or an empty prefix if the
    /// sysroot is not extracted.
    pub fn get_command_prefix(&self) -> Result<CommandLine> {
        if !self.library_directory().is_dir() {
            return Ok(CommandLine::default());
        }
        self.get_command_prefix_for_loader(&self.find_loader()?)
    }

    /// Like [`Self::get_command_prefix`], with `loader` as the dynamic loader.
    pub fn get_command_prefix_for_loader(&self, loader: &Path) -> Result<CommandLine> {
        let libraries = self.library_directory();
        let shared_data = self.directory.join("usr/share");
        let vulkan_driver = match get_variable("VK_DRIVER_FILES") {
            Some(driver) => driver.into(),
            None => find_file(&shared_data.join("vulkan/icd.d"), |name| {
                name.starts_with("lvp_icd") && name.ends_with(".json")
            })?,
        };
        Ok(CommandLine::new("env")
            .arg(format_assignment("VK_DRIVER_FILES", &vulkan_driver))
            .arg(format_assignment("VK_LAYER_PATH", &shared_data.join("vulkan/explicit_layer.d")))
            .arg(format_assignment("__EGL_VENDOR_LIBRARY_DIRS", &shared_data.join("glvnd/egl_vendor.d")))
            .arg(format_assignment("LIBGL_DRIVERS_PATH", &libraries.join("dri")))
            .arg(loader)
            .arg("--library-path")
            .arg(env::join_paths([&libraries, &libraries.join("pulseaudio")])?))
    }
}

fn format_assignment(name: &str, value: &Path) -> OsString {
    [OsStr::new(name), value.as_os_str()].join(OsStr::new("="))
}
