//! Signal connections that end when they are dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;

pub struct Connection {
    sender: Gd<Object>,
    signal: &'static str,
    callable: Callable,
}

impl Connection {
    pub fn new(mut sender: Gd<Object>, signal: &'static str, callable: Callable) -> Self {
        // In the editor, gdext's `connect` records each closure until exit, and then warns about it.
        sender.call("connect", &[signal.to_variant(), callable.to_variant()]);
        Self { sender, signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.sender.is_instance_valid() {
            self.sender.disconnect(self.signal, &self.callable);
        }
    }
}

/// Records whether a resource has emitted a signal, on any thread.
pub struct ChangeFlag {
    is_set: Arc<AtomicBool>,
    _connection: Connection,
}

impl ChangeFlag {
    /// Records `changed`.
    pub fn new(resource: Gd<Resource>) -> Self {
        Self::from_signal(resource, "changed")
    }

    pub fn from_signal(resource: Gd<Resource>, signal: &'static str) -> Self {
        let is_set = Arc::<AtomicBool>::default();
        let shared = is_set.clone();
        let callable =
            Callable::from_sync_fn("set_change_flag", move |_| shared.store(true, Ordering::Relaxed));
        Self { is_set, _connection: Connection::new(resource.upcast(), signal, callable) }
    }

    pub fn is_set(&self) -> bool {
        self.is_set.load(Ordering::Relaxed)
    }

    /// Clears the flag, and returns whether it was set.
    pub fn take(&self) -> bool {
        self.is_set() && self.is_set.swap(false, Ordering::Relaxed)
    }
}
