//! `xtask timeout` with real process trees.

#![cfg(unix)]

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Much less than the `sleep` of the scripts, and much more than the grace period before `SIGKILL`.
const MAX_DURATION: Duration = Duration::from_secs(60);

/// Runs `script` under `timeout`. Sends `signal`, if any, to the xtask after the script's first line of output.
/// Returns the exit code once every process that inherited the output pipe has exited.
fn run_script(timeout: &str, script: &str, signal: Option<i32>) -> Option<i32> {
    let start_time = Instant::now();
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(["timeout", timeout, "sh", "-c", script])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(xtask.stdout.take().unwrap());
    if let Some(signal) = signal {
        output.read_line(&mut String::new()).unwrap();
        // SAFETY: `kill` takes no pointers and has no preconditions.
        assert_eq!(unsafe { libc::kill(xtask.id().try_into().unwrap(), signal) }, 0);
    }
    output.read_to_end(&mut Vec::new()).unwrap();
    let exit_code = xtask.wait().unwrap().code();
    assert!(start_time.elapsed() < MAX_DURATION, "a process of {script:?} was not terminated");
    exit_code
}

#[test]
fn propagates_exit_code() {
    assert_eq!(run_script("60", "exit 0", None), Some(0));
    assert_eq!(run_script("60", "exit 7", None), Some(7));
    assert_eq!(run_script("60", "kill -KILL $$", None), Some(137));
}

#[test]
fn disables_timeout_when_duration_is_zero() {
    assert_eq!(run_script("0", "sleep 0.2", None), Some(0));
}

#[test]
fn kills_descendant_that_ignores_sigterm_after_timeout() {
    assert_eq!(run_script("1", "(trap '' TERM; sleep 120) & wait", None), Some(124));
}

#[test]
fn terminates_process_tree_on_interrupt() {
    assert_eq!(run_script("0", "sleep 120 & echo started; wait", Some(libc::SIGINT)), Some(130));
}
