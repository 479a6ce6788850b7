//! Locates Godot and builds the command line that starts it.

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::command_line::CommandLine;
use crate::debian::is_debian;
use crate::display::get_display_prefix;
use crate::environment::{find_program, get_variable};
use crate::paths::Paths;
use crate::process::capture_output;
use crate::sysroot::Sysroot;

/// The minimum minor version of Godot 4.
const MIN_MINOR_VERSION: u32 = 5;

pub const AUDIO_FLAGS: [&str; 2] = ["--audio-driver", "Dummy"];

pub struct Godot {
    /// Starts Godot without audio, on a virtual display if there is no display.
    pub command_line: CommandLine,
    /// Whether this is the sysroot's Godot, which comes with a release template and the Vulkan validation layer.
    pub is_from_sysroot: bool,
}

impl Godot {
    /// Uses `GODOT`, or else `godot` or `godot4` on `PATH`, or else, on Debian, the sysroot.
    pub fn locate(paths: &Paths) -> Result<Self> {
        let installed_executable = find_installed_executable()?;
        let is_from_sysroot = installed_executable.is_none();
        let program = match installed_executable {
            Some(executable) => CommandLine::new(executable),
            None => {
                ensure!(
                    is_debian(),
                    "install Godot 4.{MIN_MINOR_VERSION} or later and a Vulkan driver, then put godot on PATH or set GODOT"
                );
                let sysroot = Sysroot::new(paths);
                sysroot.ensure_extracted()?;
                sysroot.get_command_prefix()?.arg(sysroot.godot_executable())
            }
        };
        let command_line = get_display_prefix()?.args(program.words()).args(AUDIO_FLAGS);
        Ok(Self { command_line, is_from_sysroot })
    }

    /// Returns the command line that opens `project` with no window and no log other than errors.
    pub fn get_headless_command_line(&self, project: &Path) -> CommandLine {
        self.command_line.clone().args(["--headless", "--quiet", "--path"]).arg(project)
    }
}

/// Suppresses the warning that Godot prints when it runs as root, as it does in a container.
pub fn silence_root_warning(command: &mut Command) -> &mut Command {
    command.env("GODOT_SILENCE_ROOT_WARNING", "1")
}

fn find_installed_executable() -> Result<Option<PathBuf>> {
    let Some(executable) = get_variable("GODOT").map(PathBuf::from) else {
        return Ok(["godot", "godot4"]
            .into_iter()
            .filter_map(find_program)
            .find(|path| is_supported_godot(path)));
    };
    ensure!(
        is_supported_godot(&executable),
        "GODOT={} is not Godot 4.{MIN_MINOR_VERSION} or later",
        executable.display()
    );
    // The integration tests start Godot in another directory. A name with no directory is searched on `PATH`.
    let has_directory = executable.components().count() > 1;
    Ok(Some(if has_directory { path::absolute(executable)? } else { executable }))
}

fn is_supported_godot(executable: &Path) -> bool {
    capture_output(Command::new(executable).args(["--headless", "--version"]).stderr(Stdio::null()))
        .is_ok_and(|version| is_supported_version(&version))
}

fn is_supported_version(version: &str) -> bool {
    let Some(remainder) = version.strip_prefix("4.") else { return false };
    let minor_version =
        remainder.split(|character: char| !character.is_ascii_digit()).next().unwrap_or_default();
    minor_version.parse().is_ok_and(|minor_version: u32| minor_version >= MIN_MINOR_VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_godot_4_5_and_later() {
        for version in ["4.5.stable.official.876b29033", "4.6.3.stable", "4.10-dev"] {
            assert!(is_supported_version(version), "{version}");
        }
    }

    #[test]
    fn rejects_other_versions() {
        for version in ["4.4.1.stable", "3.6.stable", "14.5", "4.", ""] {
            assert!(!is_supported_version(version), "{version}");
        }
    }
}
