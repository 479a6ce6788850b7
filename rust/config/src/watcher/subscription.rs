//! Subscribes to the operating system's file events for one pack.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use gdiris_pack::limits;
use notify::{Config, Event, EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::WalkDir;

use crate::paths::{is_shaders_name, is_visible};

/// The greatest depth at which the pack loader looks for `shaders`.
const MAX_SHADERS_DEPTH: usize = 3;
/// Keeps a path that is no pack, such as a home directory, from exhausting the user's quota of watches.
const MAX_WATCH_ROOT_COUNT: usize = 64;
/// Keeps a backend that fails to stop from blocking the game's exit.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Subscription {
    watcher: Option<RecommendedWatcher>,
    /// Disconnects when `notify` drops the event handler.
    handler_dropped: Receiver<Infallible>,
}

impl Subscription {
    /// Calls `on_event`, on another thread, whenever the pack at `path` may have changed. Returns `None` if the
    /// pack cannot be watched, for example because a system limit is reached.
    pub fn new(path: &Path, on_event: impl Fn() + Send + 'static) -> Option<Self> {
        // The two differ for a symbolic link, where either the link or its target can be replaced.
        let absolute_path = path::absolute(path).ok()?;
        let resolved_path = path.canonicalize().unwrap_or_else(|_| absolute_path.clone());
        let mut directories = list_pack_directories(&resolved_path)?;
        let pack_paths = [absolute_path, resolved_path];
        for pack_path in &pack_paths {
            // A watch on the pack itself ends when the pack is deleted or replaced. One on its parent does not.
            if let Some(ancestor) = pack_path.ancestors().skip(1).find(|ancestor| ancestor.is_dir()) {
                directories.entry(ancestor.into()).or_insert(RecursiveMode::NonRecursive);
            }
        }

        let (drop_signal, handler_dropped) = mpsc::channel();
        let handler = Handler { pack_paths, on_event, _drop_signal: drop_signal };
        // `CORE` excludes the access events that reading the pack causes.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handler, config).ok()?;
        let mut subscription = Self { watcher: Some(watcher), handler_dropped };
        for (directory, mode) in directories {
            subscription.watcher.as_mut()?.watch(&directory, mode).ok()?;
        }
        Some(subscription)
    }
}

impl Drop for Subscription {
    /// Waits for `notify`'s thread, which must not run after the extension is unloaded. On Linux and Windows that
    /// thread cannot be joined, but it drops the event handler as it exits.
    fn drop(&mut self) {
        self.watcher = None;
        _ = self.handler_dropped.recv_timeout(SHUTDOWN_TIMEOUT);
    }
}

/// Returns the `shaders` directories under `path`, to be watched recursively, and the directories in which one
/// could appear. Returns `None` if there are more than [`MAX_WATCH_ROOT_COUNT`].
fn list_pack_directories(path: &Path) -> Option<BTreeMap<PathBuf, RecursiveMode>> {
    let mut directories = BTreeMap::new();
    let mut entries = WalkDir::new(path).max_depth(MAX_SHADERS_DEPTH).into_iter().filter_entry(is_visible);
    for _ in 0..limits::MAX_ENTRY_COUNT {
        let entry = match entries.next() {
            Some(Ok(entry)) if entry.file_type().is_dir() => entry,
            Some(_) => continue,
            None => break,
        };
        if is_shaders_name(entry.file_name()) {
            entries.skip_current_dir();
            directories.insert(entry.into_path(), RecursiveMode::Recursive);
        } else if entry.depth() < MAX_SHADERS_DEPTH {
            directories.insert(entry.into_path(), RecursiveMode::NonRecursive);
        }
        if directories.len() > MAX_WATCH_ROOT_COUNT {
            return None;
        }
    }
    Some(directories)
}

/// Forwards errors, and events that concern the pack, its contents or an ancestor. Siblings are ignored.
struct Handler<F> {
    pack_paths: [PathBuf; 2],
    on_event: F,
    /// Declared last, so that it is dropped last.
    _drop_signal: Sender<Infallible>,
}

impl<F: Fn() + Send + 'static> EventHandler for Handler<F> {
    fn handle_event(&mut self, event: notify::Result<Event>) {
        let overlaps_pack = |path: &PathBuf| {
            self.pack_paths.iter().any(|pack_path| path.starts_with(pack_path) || pack_path.starts_with(path))
        };
        let is_relevant = match event {
            Ok(event) => event.need_rescan() || event.paths.iter().any(overlaps_pack),
            Err(_) => true,
        };
        if is_relevant {
            (self.on_event)();
        }
    }
}
