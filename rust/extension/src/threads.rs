//! Background threads that must finish before the extension is unloaded.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, JoinHandle};

/// Every tracked thread that may still be running.
static THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

/// Runs `work` on a new thread that [`join_all`] waits for. The receiver disconnects if `work` panics.
pub fn spawn_tracked<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> mpsc::Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    let mut threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
    threads.retain(|thread| !thread.is_finished());
    // Sending fails if the caller no longer needs the result, which is then dropped on the new thread.
    threads.push(thread::spawn(move || drop(sender.send(work()))));
    receiver
}

/// Waits for all tracked threads. Returns whether there were any.
pub fn join_all() -> bool {
    let threads = std::mem::take(&mut *THREADS.lock().unwrap_or_else(PoisonError::into_inner));
    let has_threads = !threads.is_empty();
    for thread in threads {
        // The panic hook has already logged a panic.
        _ = thread.join();
    }
    has_threads
}
