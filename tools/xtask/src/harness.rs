//! Starts `gdiris-harness`, which receives its configuration in environment variables.
//!
//! | Variable | Value |
//! | --- | --- |
//! | `GDIRIS_WORK` | The directory for generated scenes and results |
//! | `GDIRIS_GODOT` | The command that opens the demo project, one word per line |
//! | `GDIRIS_REFERENCE` | The command that starts the OpenGL reference, one word per line |

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::command_line::CommandLine;
use crate::environment::get_variable;
use crate::godot::Godot;
use crate::paths::Paths;
use crate::sysroot::Sysroot;
use crate::timeout::{get_timeout_prefix, parse_duration};
use crate::{cargo, commands};

pub const REFERENCE_EXECUTABLE: &str = "gdiris-reference";
const HARNESS_EXECUTABLE: &str = "gdiris-harness";

/// After a startup error Godot waits indefinitely on a dialog, so each process has a timeout.
const DEFAULT_TIMEOUT: Duration = Duration::from_mins(20);

pub struct Harness<'a> {
    pub paths: &'a Paths,
    pub godot: Godot,
    /// The timeout of each Godot process: `GDIRIS_TIME_LIMIT`, or the default. Zero disables it.
    pub timeout: Duration,
}

impl<'a> Harness<'a> {
    /// Builds the addon, the harness and the reference, and locates Godot.
    pub fn prepare(paths: &'a Paths) -> Result<Self> {
        let timeout = match get_variable("GDIRIS_TIME_LIMIT") {
            Some(value) => parse_duration(&value.to_string_lossy()).context("invalid GDIRIS_TIME_LIMIT")?,
            None => DEFAULT_TIMEOUT,
        };
        commands::build_addon(paths)?;
        cargo::build_test_equipment(paths, &[HARNESS_EXECUTABLE, REFERENCE_EXECUTABLE])?;
        Ok(Self { paths, godot: Godot::locate(paths)?, timeout })
    }

    /// Returns the command `gdiris-harness SUBCOMMAND`.
    pub fn create_command(&self, subcommand: &str) -> Result<Command> {
        self.create_command_with_godot_flags(subcommand, &CommandLine::default())
    }

    /// Like [`Self::create_command`], and appends `godot_flags` to `GDIRIS_GODOT`. Godot uses the last `--path`.
    pub fn create_command_with_godot_flags(
        &self,
        subcommand: &str,
        godot_flags: &CommandLine,
    ) -> Result<Command> {
        let paths = self.paths;
        let work_directory = paths.target.join("work");
        fs::create_dir_all(&work_directory)
            .with_context(|| format!("cannot create {}", work_directory.display()))?;
        let godot = get_timeout_prefix(paths, self.timeout)
            .args(self.godot.command_line.words())
            .arg("--path")
            .arg(paths.demo_project())
            .args(godot_flags.words());

        let mut command = Command::new(paths.release_executable(HARNESS_EXECUTABLE));
        command.arg(subcommand);
        command.env("GDIRIS_WORK", work_directory);
        command.env("GDIRIS_GODOT", godot.to_lines()?);
        command.env("GDIRIS_REFERENCE", get_reference_command_line(paths)?.to_lines()?);
        // The integration tests start the xtask again in another directory, where relative values would be wrong.
        command.env("GDIRIS_CACHE", &paths.cache).env("CARGO_TARGET_DIR", &paths.target);
        command.env("GDIRIS_XTASK", std::env::current_exe()?);
        Ok(command)
    }
}

/// Returns the command line that starts the OpenGL reference, with the sysroot's drivers if it is extracted.
pub fn get_reference_command_line(paths: &Paths) -> Result<CommandLine> {
    Ok(Sysroot::new(paths).get_command_prefix()?.arg(paths.release_executable(REFERENCE_EXECUTABLE)))
}
