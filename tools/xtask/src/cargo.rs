//! Cargo invocations.

use std::process::Command;

use anyhow::Result;

use crate::paths::Paths;
use crate::process::run_command;

/// Returns `cargo SUBCOMMAND` for the workspace. Every command uses the release profile, so they share their artifacts.
pub fn create_release_command(paths: &Paths, subcommand: &str) -> Command {
    let mut command = Command::new("cargo");
    command.args([subcommand, "--quiet", "--release", "--locked", "--manifest-path"]);
    command.arg(paths.repository.join("Cargo.toml")).env("CARGO_TARGET_DIR", &paths.target);
    command
}

/// Builds the workspace's default members. This is the only command that builds the extension library, so the library
/// always has the same features and never has the `validate` feature of `gdiris-translate`.
pub fn build_default_members(paths: &Paths) -> Result<()> {
    run_command(&mut create_release_command(paths, "build"))
}

/// Builds the executables `names` of the test equipment.
///
/// Cargo unifies features across the selected packages, but compiles only the selected targets. Selecting the addon's
/// packages too gives the shared dependencies the features of [`build_default_members`], so they are compiled once.
/// `gdiris-fuzzing` is excluded because it enables `validate`.
pub fn build_test_equipment(paths: &Paths, names: &[&str]) -> Result<()> {
    let mut command = create_release_command(paths, "build");
    command.args(["--workspace", "--exclude", "gdiris-fuzzing", "--exclude", "xtask"]);
    for name in names {
        command.args(["--bin", name]);
    }
    run_command(&mut command)
}
