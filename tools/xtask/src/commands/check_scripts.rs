//! `tools/check-scripts`.

use std::time::Duration;

use anyhow::Result;

use super::build_addon;
use crate::godot::{Godot, silence_root_warning};
use crate::paths::Paths;
use crate::process::run_command;
use crate::timeout::get_timeout_prefix;

const TIMEOUT: Duration = Duration::from_mins(2);

/// Compiles every GDScript file with Godot. The demo project's settings make an untyped declaration an error.
pub fn check_scripts(paths: &Paths) -> Result<()> {
    build_addon(paths)?;
    let godot = Godot::locate(paths)?.get_headless_command_line(&paths.demo_project());
    let command_line = get_timeout_prefix(paths, TIMEOUT)
        .args(godot.words())
        .args(["--script", "res://fixtures/check_scripts.gd"]);
    run_command(silence_root_warning(&mut command_line.to_command()))
}
