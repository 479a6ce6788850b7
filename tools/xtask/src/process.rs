//! Runs child processes and propagates their exit codes.

use std::error::Error;
use std::fmt;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result};

/// A child process failed. If this error reaches `main`, the xtask exits with `exit_code` and prints nothing.
#[derive(Debug)]
pub struct ChildFailure {
    pub exit_code: u8,
}

impl ChildFailure {
    /// Uses the shell's convention: the exit code is 128 plus the signal number.
    pub fn from_signal(signal: i32) -> Self {
        Self { exit_code: u8::try_from(128 + signal).unwrap_or(1) }
    }

    fn from_status(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::from_signal(signal);
        }
        // A Windows exit code has 32 bits, and truncation could turn a failure into 0.
        Self { exit_code: status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1) }
    }
}

impl fmt::Display for ChildFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a child process exited with code {}", self.exit_code)
    }
}

impl Error for ChildFailure {}

pub fn spawn_command(command: &mut Command) -> Result<Child> {
    command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))
}

/// Returns a [`ChildFailure`] unless `status` is success.
pub fn check_status(status: ExitStatus) -> Result<()> {
    if status.success() { Ok(()) } else { Err(ChildFailure::from_status(status).into()) }
}

/// Runs `command` to completion.
pub fn run_command(command: &mut Command) -> Result<()> {
    check_status(spawn_command(command)?.wait()?)
}

/// Runs `command` with its standard output redirected to standard error, so that the messages of an installer do not
/// mix with results such as those of `tools/bench --json`.
pub fn run_installer(command: &mut Command) -> Result<()> {
    run_command(command.stdout(std::io::stderr()))
}

/// Runs `command` to completion and returns its standard output, without trailing whitespace.
pub fn capture_output(command: &mut Command) -> Result<String> {
    let output = spawn_command(command.stdout(Stdio::piped()))?.wait_with_output()?;
    check_status(output.status)?;
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
