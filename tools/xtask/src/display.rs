//! Provides a virtual X display on a Linux machine that has no display.

use anyhow::Result;

use crate::command_line::CommandLine;
use crate::debian::ensure_program;
use crate::environment::get_variable;

pub fn has_display() -> bool {
    !cfg!(target_os = "linux")
        || get_variable("DISPLAY").is_some()
        || get_variable("WAYLAND_DISPLAY").is_some()
}

/// Returns the prefix that runs a program on a virtual display, or an empty prefix if there is a display.
pub fn get_display_prefix() -> Result<CommandLine> {
    if has_display() {
        return Ok(CommandLine::default());
    }
    ensure_program("xvfb-run", &["xvfb", "xauth"])?;
    Ok(CommandLine::new("xvfb-run").args(["--auto-servernum", "--server-args", "-screen 0 3840x2160x24"]))
}
