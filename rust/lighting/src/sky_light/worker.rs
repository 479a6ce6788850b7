//! The worker thread and its mailbox.
//!
//! Requests merge in the mailbox, which holds at most one change for each key and one solution. A pass is never
//! restarted, so continuous edits cannot starve results. After a pass the worker sleeps for at least as long as the
//! pass took, which limits it to half a core, unless a caller is blocked on it.

use std::hash::Hash;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::occluders::Occluder;
use super::volume::{Solution, Volume};

/// The minimum sleep after a new solution, which limits the rate of texture uploads.
const MIN_SOLUTION_INTERVAL: Duration = Duration::from_millis(80);

struct Mailbox<Key> {
    changes: FxHashMap<Key, Option<Occluder>>,
    camera_position: Vec3,
    submitted_generation: u64,
    completed_generation: u64,
    is_caller_blocked: bool,
    solution: Option<Solution>,
    /// A superseded solution. Returning it spares the calling thread a large deallocation.
    recycled_solution: Option<Solution>,
}

struct Shared<Key> {
    mailbox: Mutex<Mailbox<Key>>,
    condition: Condvar,
    is_cancelled: AtomicBool,
}

impl<Key> Shared<Key> {
    fn lock_mailbox(&self) -> MutexGuard<'_, Mailbox<Key>> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// Blocks until `predicate` holds or the worker is cancelled.
    fn wait_until(&self, predicate: impl Fn(&Mailbox<Key>) -> bool) -> MutexGuard<'_, Mailbox<Key>> {
        self.condition
            .wait_while(self.lock_mailbox(), |mailbox| !predicate(mailbox) && !self.is_cancelled())
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Cancels on drop. The worker thread holds one, so its panic cannot leave the caller blocked.
struct CancellationGuard<'a, Key>(&'a Shared<Key>);

impl<Key> Drop for CancellationGuard<'_, Key> {
    fn drop(&mut self) {
        let _mailbox = self.0.lock_mailbox();
        self.0.is_cancelled.store(true, Ordering::Relaxed);
        self.0.condition.notify_all();
    }
}

pub struct Worker<Key> {
    shared: Arc<Shared<Key>>,
    thread: Option<JoinHandle<()>>,
}

impl<Key: Eq + Hash + Send + 'static> Worker<Key> {
    /// Starts the thread. If the system cannot create one, no solution ever arrives and nothing blocks.
    pub fn spawn() -> Self {
        let shared = Arc::new(Shared {
            mailbox: Mutex::new(Mailbox {
                changes: FxHashMap::default(),
                camera_position: Vec3::ZERO,
                submitted_generation: 0,
                completed_generation: 0,
                is_caller_blocked: false,
                solution: None,
                recycled_solution: None,
            }),
            condition: Condvar::new(),
            is_cancelled: AtomicBool::new(false),
        });
        let worker_shared = Arc::clone(&shared);
        let builder = thread::Builder::new().name("iris-sky-light".into());
        let thread = builder.spawn(move || process_requests(&worker_shared)).ok();
        if thread.is_none() {
            shared.is_cancelled.store(true, Ordering::Relaxed);
        }
        Self { shared, thread }
    }

    /// Moves `changes` into the mailbox. With `should_wait`, blocks until the worker has processed them.
    pub fn submit_request(
        &self,
        changes: &mut FxHashMap<Key, Option<Occluder>>,
        camera_position: Vec3,
        should_wait: bool,
    ) {
        let mut mailbox = self.shared.lock_mailbox();
        if mailbox.changes.is_empty() {
            mem::swap(&mut mailbox.changes, changes);
        } else {
            mailbox.changes.extend(mem::take(changes));
        }
        mailbox.camera_position = camera_position;
        mailbox.submitted_generation += 1;
        mailbox.is_caller_blocked = should_wait;
        drop(mailbox);
        self.shared.condition.notify_all();
        if should_wait {
            let mut mailbox = self
                .shared
                .wait_until(|mailbox| mailbox.completed_generation == mailbox.submitted_generation);
            mailbox.is_caller_blocked = false;
        }
    }

    /// Replaces `current` if a new solution has arrived, and returns whether one has.
    pub fn receive_solution(&self, current: &mut Option<Solution>) -> bool {
        let mut mailbox = self.shared.lock_mailbox();
        let Some(solution) = mailbox.solution.take() else { return false };
        mailbox.recycled_solution = current.replace(solution);
        true
    }
}

impl<Key> Drop for Worker<Key> {
    fn drop(&mut self) {
        drop(CancellationGuard(&self.shared));
        if let Some(thread) = self.thread.take() {
            // The panic hook has already reported a panic in the worker.
            drop(thread.join());
        }
    }
}

fn process_requests<Key: Eq + Hash>(shared: &Shared<Key>) {
    let _guard = CancellationGuard(shared);
    let mut volume = Volume::new();
    while !shared.is_cancelled() {
        let mut mailbox =
            shared.wait_until(|mailbox| mailbox.completed_generation < mailbox.submitted_generation);
        let changes = mem::take(&mut mailbox.changes);
        let camera_position = mailbox.camera_position;
        let generation = mailbox.submitted_generation;
        drop(mailbox);

        let start_time = Instant::now();
        for (key, occluder) in changes.into_iter().take_while(|_| !shared.is_cancelled()) {
            volume.set_occluder(key, occluder);
        }
        let mut min_sleep_time = Duration::ZERO;
        if volume.update_cascades(camera_position, &shared.is_cancelled) {
            let recycled = shared.lock_mailbox().recycled_solution.take();
            let solution = volume.create_solution(recycled);
            let unread_solution = shared.lock_mailbox().solution.replace(solution);
            drop(unread_solution);
            min_sleep_time = MIN_SOLUTION_INTERVAL;
        }

        let mut mailbox = shared.lock_mailbox();
        mailbox.completed_generation = generation;
        shared.condition.notify_all();
        let sleep_time = start_time.elapsed().max(min_sleep_time);
        drop(shared.condition.wait_timeout_while(mailbox, sleep_time, |mailbox| {
            let is_urgent = mailbox.is_caller_blocked && mailbox.submitted_generation > generation;
            !is_urgent && !shared.is_cancelled()
        }));
    }
}
