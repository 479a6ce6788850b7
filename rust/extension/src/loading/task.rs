//! Runs a load on a background thread.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, mpsc};

use gdiris_pack::Diagnostic;

use super::{LoadRequest, LoadResult};
use crate::threads::spawn_tracked;

/// The state that the loading thread shares with its [`LoadTask`].
#[derive(Default)]
pub struct LoadProgress {
    percent: AtomicU8,
    is_cancelled: AtomicBool,
}

impl LoadProgress {
    /// Publishes `percent`. Returns an error if the load has been cancelled.
    pub fn report_percent(&self, percent: u8) -> Result<(), Diagnostic> {
        self.percent.store(percent, Ordering::Relaxed);
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Diagnostic::error("the load was cancelled"));
        }
        Ok(())
    }
}

/// A load in progress. Dropping it cancels the load without waiting for the thread.
pub struct LoadTask {
    progress: Arc<LoadProgress>,
    receiver: mpsc::Receiver<LoadResult>,
}

impl LoadTask {
    pub fn start(request: LoadRequest) -> Self {
        let progress = Arc::new(LoadProgress::default());
        let thread_progress = Arc::clone(&progress);
        Self { progress, receiver: spawn_tracked(move || request.load_pack(&thread_progress)) }
    }

    /// The completed fraction, from 0 to 1.
    pub fn progress(&self) -> f32 {
        f32::from(self.progress.percent.load(Ordering::Relaxed)) / 100.0
    }

    /// Makes the load fail at the end of its current stage.
    pub fn cancel(&self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Returns the result if the load has finished.
    pub fn poll_result(&self) -> Option<LoadResult> {
        match self.receiver.try_recv() {
            Ok(result) => Some(result),
            Err(mpsc::TryRecvError::Empty) => None,
            Err(mpsc::TryRecvError::Disconnected) => Some(create_panic_result()),
        }
    }

    pub fn wait_for_result(self) -> LoadResult {
        self.receiver.recv().unwrap_or_else(|_| create_panic_result())
    }
}

impl Drop for LoadTask {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn create_panic_result() -> LoadResult {
    LoadResult::from_error(Diagnostic::error(
        "internal error: gdiris panicked while loading the pack; please report this and attach the pack",
    ))
}
