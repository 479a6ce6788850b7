//! Runs a command with a timeout that applies to its whole process tree, such as `xvfb-run`, Xvfb and Godot.

#[cfg_attr(unix, path = "timeout/unix.rs")]
#[cfg_attr(windows, path = "timeout/windows.rs")]
mod process_tree;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::command_line::CommandLine;
use crate::paths::Paths;
use crate::process::{ChildFailure, check_status};

/// The exit code after a timeout, as in GNU `timeout`.
const TIMEOUT_EXIT_CODE: u8 = 124;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Returns the prefix that runs a command through [`run_with_timeout`] in a new xtask process.
pub fn get_timeout_prefix(paths: &Paths, timeout: Duration) -> CommandLine {
    CommandLine::new(&paths.xtask).arg("timeout").arg(timeout.as_secs_f64().to_string())
}

/// Runs `command_line`. Terminates its process tree when `timeout` elapses, unless that is zero, or when this process
/// receives a termination signal such as Ctrl-C.
///
/// The signal handlers cannot be removed, so the process must exit after this function returns.
pub fn run_with_timeout(command_line: &CommandLine, timeout: Duration) -> Result<()> {
    let received_signal = Arc::new(AtomicUsize::new(0));
    for signal in process_tree::TERMINATION_SIGNALS {
        signal_hook::flag::register_usize(signal, Arc::clone(&received_signal), signal as usize)?;
    }

    let start_time = Instant::now();
    let mut child = process_tree::spawn_tree(&mut command_line.to_command())?;
    loop {
        let signal = received_signal.load(Ordering::Relaxed) as i32;
        if signal != 0 {
            process_tree::terminate_tree(&mut child)?;
            return Err(ChildFailure::from_signal(signal).into());
        }
        if let Some(status) = child.try_wait()? {
            return check_status(status);
        }
        if !timeout.is_zero() && start_time.elapsed() >= timeout {
            process_tree::terminate_tree(&mut child)?;
            eprintln!("error: timeout after {timeout:?} waiting for {}", command_line.words()[0].display());
            return Err(ChildFailure { exit_code: TIMEOUT_EXIT_CODE }.into());
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// Parses a number of seconds, or a number with the suffix `s`, `m`, `h` or `d`.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let (number, seconds_per_unit) = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86400.0)]
        .into_iter()
        .find_map(|(suffix, seconds_per_unit)| Some((text.strip_suffix(suffix)?, seconds_per_unit)))
        .unwrap_or((text, 1.0));
    number
        .parse()
        .ok()
        .and_then(|count: f64| Duration::try_from_secs_f64(count * seconds_per_unit).ok())
        .with_context(|| format!("expected a non-negative number of seconds, got {text:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_durations_with_and_without_suffix() {
        for (text, expected_millis) in [("0", 0), ("1200", 1_200_000), ("0.5s", 500), ("2m", 120_000)] {
            assert_eq!(parse_duration(text).unwrap(), Duration::from_millis(expected_millis), "{text}");
        }
    }

    #[test]
    fn rejects_invalid_durations() {
        for text in ["", "-1", "m", "5x", "NaN"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
