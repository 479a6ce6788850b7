//! `tools/trials`, and the launcher for the game that its `export` test produces.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::command_line::CommandLine;
use crate::display::get_display_prefix;
use crate::environment::get_path_variable;
use crate::files::synchronize_file;
use crate::godot::AUDIO_FLAGS;
use crate::harness::Harness;
use crate::paths::Paths;
use crate::process::run_command;
use crate::sysroot::Sysroot;
use crate::timeout::run_with_timeout;

/// The path of a Linux release template. The `export` test is skipped without one.
const TEMPLATE_VARIABLE: &str = "GDIRIS_TEMPLATE";
const EXPORTED_GAME_TIMEOUT: Duration = Duration::from_mins(5);

pub fn run_integration_tests(paths: &Paths, arguments: &[OsString]) -> Result<()> {
    let harness = Harness::prepare(paths)?;
    let mut command = harness.create_command("trials")?;
    command.env("GDIRIS_LAUNCHER", CommandLine::new(&paths.xtask).arg("launch-export").to_lines()?);
    if harness.godot.is_from_sysroot {
        command.env(TEMPLATE_VARIABLE, Sysroot::new(paths).release_template());
    }
    run_command(command.arg("--repository").arg(&paths.repository).args(arguments))
}

/// Runs the exported game `executable`, with the sysroot's libraries if it was exported from the sysroot's template.
pub fn launch_export(paths: &Paths, executable: &Path, arguments: &[OsString]) -> Result<()> {
    let sysroot = Sysroot::new(paths);
    let mut command_line = get_display_prefix()?;
    if get_path_variable(TEMPLATE_VARIABLE)?.is_some_and(|template| template.starts_with(&sysroot.directory))
    {
        // Godot derives the path of its .pck file from the running executable, which is the dynamic loader.
        let loader = executable.with_extension("loader");
        synchronize_file(&sysroot.find_loader()?, &loader)?;
        command_line = command_line.args(sysroot.get_command_prefix_for_loader(&loader)?.words());
    }
    run_with_timeout(&command_line.arg(executable).args(AUDIO_FLAGS).args(arguments), EXPORTED_GAME_TIMEOUT)
}
