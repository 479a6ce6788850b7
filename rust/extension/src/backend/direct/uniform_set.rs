//! A uniform set that its owner creates on first use.

use std::sync::{Mutex, PoisonError};

use godot::prelude::*;

use crate::rid::{DerivedRid, get_device};

/// Shaders can share a set only if they have the same stages, so those with tessellation have their own.
#[derive(Default)]
pub struct LazyUniformSet([Mutex<Option<DerivedRid>>; 2]);

impl LazyUniformSet {
    /// Returns the set. Calls `create` if there is none, or if Godot has freed it along with one of its resources.
    pub fn get_or_create(&self, is_tessellated: bool, create: impl FnOnce() -> DerivedRid) -> Rid {
        let mut set = self.0[usize::from(is_tessellated)].lock().unwrap_or_else(PoisonError::into_inner);
        set.take_if(|set| !get_device().uniform_set_is_valid(set.0));
        set.get_or_insert_with(create).0
    }
}
