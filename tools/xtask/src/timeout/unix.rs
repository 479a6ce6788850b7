//! On Unix, a process tree is a process group.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use libc::{SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};

use super::POLL_INTERVAL;
use crate::process::spawn_command;

/// The terminal sends its signals only to the foreground process group, so the parent must react for the tree.
pub const TERMINATION_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// The delay between `SIGTERM` and `SIGKILL`.
const GRACE_PERIOD: Duration = Duration::from_secs(5);

/// Starts `command` as the leader of a new process group.
pub fn spawn_tree(command: &mut Command) -> Result<Child> {
    spawn_command(command.process_group(0))
}

/// Sends `SIGTERM` to the group of `leader`, and `SIGKILL` if a member still exists after [`GRACE_PERIOD`].
pub fn terminate_tree(leader: &mut Child) -> Result<()> {
    let group_id = leader.id().try_into()?;
    signal_group(group_id, SIGTERM);
    // A stopped process handles `SIGTERM` only after it continues.
    signal_group(group_id, SIGCONT);

    // The leader's exit is not sufficient: `xvfb-run` exits before Xvfb and Godot do.
    let deadline = Instant::now() + GRACE_PERIOD;
    while leader.try_wait()?.is_none() || has_members(group_id) {
        if Instant::now() >= deadline {
            signal_group(group_id, SIGKILL);
            break;
        }
        thread::sleep(POLL_INTERVAL);
    }
    leader.wait()?;
    Ok(())
}

fn has_members(group_id: libc::pid_t) -> bool {
    signal_group(group_id, 0)
}

/// Returns whether the group had a member to receive `signal`.
fn signal_group(group_id: libc::pid_t, signal: i32) -> bool {
    // SAFETY: `killpg` takes no pointers and has no preconditions.
    unsafe { libc::killpg(group_id, signal) == 0 }
}
