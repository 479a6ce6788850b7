//! On Windows, `taskkill` finds a process tree through the parent process IDs.

use std::process::{Child, Command, Stdio};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::process::{run_command, spawn_command};

/// A windowed Godot need not be attached to the console, so the parent must react to Ctrl-C for the tree.
pub const TERMINATION_SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

pub fn spawn_tree(command: &mut Command) -> Result<Child> {
    spawn_command(command)
}

/// Terminates `root` and its descendants.
pub fn terminate_tree(root: &mut Child) -> Result<()> {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/T", "/F", "/PID", &root.id().to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
    // `taskkill` also fails if `root` has already exited, in which case `kill` has no effect.
    if run_command(&mut taskkill).is_err() {
        root.kill()?;
    }
    root.wait()?;
    Ok(())
}
