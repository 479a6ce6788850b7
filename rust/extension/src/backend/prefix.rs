//! Keeps the global shader parameters of packs that are loaded at the same time apart.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// Global shader parameters belong to the process, and loader threads allocate from this.
static ALLOCATED_NUMBERS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

/// Displays as the start of every global shader parameter name of one pack.
pub struct ParameterPrefix(u32);

impl ParameterPrefix {
    /// Takes the lowest free number, which keeps shader code, and so Godot's shader cache, stable between runs.
    pub fn allocate() -> Self {
        let mut allocated = ALLOCATED_NUMBERS.lock().unwrap_or_else(PoisonError::into_inner);
        let number = (0..).find(|number| !allocated.contains(number)).unwrap_or_default();
        allocated.insert(number);
        Self(number)
    }
}

impl fmt::Display for ParameterPrefix {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "iris{}_", self.0)
    }
}

impl Drop for ParameterPrefix {
    fn drop(&mut self) {
        ALLOCATED_NUMBERS.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
    }
}
