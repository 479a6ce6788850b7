//! The commands that need the OpenGL reference renderer.

use std::ffi::OsString;

use anyhow::Result;

use crate::cargo;
use crate::harness::{Harness, REFERENCE_EXECUTABLE, get_reference_command_line};
use crate::paths::Paths;
use crate::process::run_command;
use crate::sysroot::Sysroot;

/// `tools/reference/run`.
pub fn run_reference(paths: &Paths, arguments: &[OsString]) -> Result<()> {
    Sysroot::new(paths).ensure_extracted()?;
    cargo::build_test_equipment(paths, &[REFERENCE_EXECUTABLE])?;
    run_command(get_reference_command_line(paths)?.to_command().args(arguments))
}

/// Runs a `subcommand` of the harness that starts the reference: `bench`, `compare`, `generate` or `sweep`. On Debian
/// the reference uses the sysroot's Mesa even if Godot is installed.
pub fn run_with_reference(paths: &Paths, subcommand: &str, arguments: &[OsString]) -> Result<()> {
    Sysroot::new(paths).ensure_extracted()?;
    run_command(Harness::prepare(paths)?.create_command(subcommand)?.args(arguments))
}

/// Runs `command`, the path of an executable and its arguments, with the sysroot's drivers on Debian.
pub fn run_with_graphics(paths: &Paths, command: &[OsString]) -> Result<()> {
    let sysroot = Sysroot::new(paths);
    sysroot.ensure_extracted()?;
    run_command(&mut sysroot.get_command_prefix()?.args(command).to_command())
}
