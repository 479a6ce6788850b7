//! Builds the Linux library for an old glibc, so that it loads on old distributions and in Steam's runtime.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::create_release_command;
use crate::debian::ensure_program;
use crate::paths::Paths;
use crate::process::{capture_output, run_command};
use crate::python::{ensure_python_tool, get_executable_directory};

/// The major and minor version of the oldest supported glibc.
const GLIBC_VERSION: [u32; 2] = [2, 28];

/// Builds the library for this machine's architecture with cargo-zigbuild, and returns the directory that has it.
pub fn build_portable_library(paths: &Paths) -> Result<PathBuf> {
    ensure_python_tool(paths, "cargo-zigbuild", &["cargo-zigbuild"])?;
    let inherited_path = env::var_os("PATH").unwrap_or_default();
    let directories = [get_executable_directory(paths)].into_iter().chain(env::split_paths(&inherited_path));
    let target = format!("{}-unknown-linux-gnu", env::consts::ARCH);
    let mut command = create_release_command(paths, "zigbuild");
    command.args(["--lib", "--target", &format!("{target}.{}", format_version(&GLIBC_VERSION))]);
    run_command(command.env("PATH", env::join_paths(directories)?))?;
    Ok(paths.target.join(target).join("release"))
}

/// Returns an error if `library` needs a newer glibc than [`GLIBC_VERSION`].
pub fn check_library(library: &Path) -> Result<()> {
    ensure_program("readelf", &["binutils"])?;
    let listing = capture_output(Command::new("readelf").args(["--version-info", "--wide"]).arg(library))?;
    check_version_listing(&listing).with_context(|| format!("{} is not portable", library.display()))
}

fn check_version_listing(listing: &str) -> Result<()> {
    let names = listing.split_whitespace().filter_map(|word| word.strip_prefix("GLIBC_"));
    let mut version_count = 0;
    for name in names {
        // A name that is not a number, such as `ABI_DT_RELR`, stands for a feature of a recent version.
        let version: Result<Vec<u32>, _> = name.split('.').map(str::parse).collect();
        ensure!(
            version.is_ok_and(|version| version[..] <= GLIBC_VERSION[..]),
            "it needs GLIBC_{name}, but the limit is {}",
            format_version(&GLIBC_VERSION)
        );
        version_count += 1;
    }
    ensure!(version_count > 0, "readelf lists no glibc version for it");
    Ok(())
}

fn format_version([major, minor]: &[u32; 2]) -> String {
    format!("{major}.{minor}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_versions(names: &[&str]) -> Result<()> {
        let lines = names.iter().map(|name| format!("  0x0050:   Name: {name}  Flags: none  Version: 2\n"));
        check_version_listing(&lines.collect::<String>())
    }

    #[test]
    fn accepts_versions_up_to_limit() {
        check_versions(&["GLIBC_2.2.5", "GLIBC_2.3", "GLIBC_2.28", "GCC_4.2.0"]).unwrap();
    }

    #[test]
    fn rejects_newer_unnumbered_and_missing_versions() {
        let error = check_versions(&["GLIBC_2.3", "GLIBC_2.34"]).unwrap_err();
        assert_eq!(error.to_string(), "it needs GLIBC_2.34, but the limit is 2.28");
        assert!(check_versions(&["GLIBC_2.3", "GLIBC_ABI_DT_RELR"]).is_err());
        assert!(check_versions(&[]).is_err());
    }
}
