//! Detects edits to a pack's files.
//!
//! A fingerprint of the files decides whether the pack has changed. File system events only say when to compute it,
//! so an event that changes no relevant file is harmless, and a lost event only delays the reload.

mod subscription;
#[cfg(test)]
mod tests;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gdiris_pack::limits;
use rustc_hash::FxBuildHasher;
use walkdir::{DirEntry, WalkDir};

use crate::paths::{is_shaders_name, is_visible};
use subscription::Subscription;

/// How long the fingerprint must stay constant before a save or a copy counts as complete. It is also the polling
/// interval if no subscription can be created.
const SETTLE_TIME: Duration = Duration::from_millis(400);
/// The time between scans without an event. Network file systems send no events, nor does a renamed ancestor.
const RESCAN_INTERVAL: Duration = Duration::from_secs(5);

enum Message {
    FileEvent,
    Stop,
}

/// Watches a zip, or the visible files under a pack's `shaders` directory, until the first complete change.
///
/// Dropping it blocks until its threads have stopped, which can take tens of milliseconds.
#[derive(Debug)]
pub struct FileWatcher {
    sender: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

impl FileWatcher {
    /// Starts watching `path`, which need not exist. Call it before reading the pack, so that no edit is missed.
    pub fn start(path: PathBuf) -> Self {
        Self::start_with_rescan_interval(path, RESCAN_INTERVAL)
    }

    /// Returns whether the files differ from those at the start, and are no longer being written.
    pub fn has_changed(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }

    fn start_with_rescan_interval(path: PathBuf, rescan_interval: Duration) -> Self {
        let (sender, receiver) = mpsc::channel();
        let worker = Worker {
            original_fingerprint: compute_fingerprint(&path),
            path,
            rescan_interval,
            sender: sender.clone(),
            receiver,
        };
        let thread = thread::spawn(move || {
            // The end of the thread is the signal, and after `Stopped` nothing observes it.
            let (Ok(()) | Err(Stopped)) = worker.wait_for_change();
        });
        Self { sender, thread: Some(thread) }
    }
}

impl Drop for FileWatcher {
    fn drop(&mut self) {
        // Sending fails if the worker has already finished.
        _ = self.sender.send(Message::Stop);
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

/// The [`FileWatcher`] was dropped.
struct Stopped;

/// The state of the watcher's thread.
struct Worker {
    path: PathBuf,
    original_fingerprint: u64,
    rescan_interval: Duration,
    sender: Sender<Message>,
    receiver: Receiver<Message>,
}

impl Worker {
    fn wait_for_change(&self) -> Result<(), Stopped> {
        loop {
            self.wait_for_activity()?;
            if self.wait_for_stable_fingerprint()? != self.original_fingerprint {
                return Ok(());
            }
        }
    }

    /// Returns once an event arrives or a scan finds a difference.
    ///
    /// Each call creates a new subscription, since the previous event may have added or replaced a directory. The
    /// first scan follows it, and so finds the edits that were made while there was none.
    fn wait_for_activity(&self) -> Result<(), Stopped> {
        let sender = self.sender.clone();
        let subscription = Subscription::new(&self.path, move || _ = sender.send(Message::FileEvent));
        let interval = if subscription.is_some() { self.rescan_interval } else { SETTLE_TIME };
        while compute_fingerprint(&self.path) == self.original_fingerprint {
            if self.wait_for_event(interval)? {
                break;
            }
        }
        Ok(())
    }

    /// Returns the fingerprint once two scans that are [`SETTLE_TIME`] apart agree.
    fn wait_for_stable_fingerprint(&self) -> Result<u64, Stopped> {
        let mut previous = compute_fingerprint(&self.path);
        loop {
            let deadline = Instant::now() + SETTLE_TIME;
            while self.wait_for_event(deadline.saturating_duration_since(Instant::now()))? {}
            let current = compute_fingerprint(&self.path);
            if current == previous {
                return Ok(current);
            }
            previous = current;
        }
    }

    /// Returns whether an event arrived within `timeout`.
    fn wait_for_event(&self, timeout: Duration) -> Result<bool, Stopped> {
        match self.receiver.recv_timeout(timeout) {
            Ok(Message::FileEvent) => Ok(true),
            Err(RecvTimeoutError::Timeout) => Ok(false),
            Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => Err(Stopped),
        }
    }
}

/// Hashes the path, size and modification time of each watched file. The result is independent of their order.
fn compute_fingerprint(path: &Path) -> u64 {
    let entries = WalkDir::new(path).into_iter().filter_entry(is_visible).take(limits::MAX_ENTRY_COUNT);
    let mut fingerprint = 0_u64;
    for entry in entries.flatten() {
        if (entry.depth() == 0 || is_under_shaders_directory(&entry))
            && let Ok(metadata) = entry.path().metadata()
            && metadata.is_file()
        {
            let hash = FxBuildHasher.hash_one((entry.path(), metadata.len(), metadata.modified().ok()));
            fingerprint = fingerprint.wrapping_add(hash);
        }
    }
    fingerprint
}

/// Returns whether an ancestor of `entry`, up to and including the root of the walk, is named `shaders`.
fn is_under_shaders_directory(entry: &DirEntry) -> bool {
    entry.path().iter().rev().skip(1).take(entry.depth()).any(is_shaders_name)
}
