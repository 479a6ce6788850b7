//! Tells whether a `BaseMaterial3D` has to be read again.

use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;

use godot::classes::BaseMaterial3D;
use godot::prelude::*;

use crate::connection::ChangeFlag;
use crate::extract::metadata::MetadataReader;
use crate::extract::property_watcher::{PropertyChange, PropertyWatcher, poll_in_batches};

pub struct MaterialWatcher {
    properties: PropertyWatcher,
    /// The frame of the last [`Self::poll_properties`].
    polled_frame: u64,
    has_property_change: bool,
    property_list: ChangeFlag,
    /// The value of a metadata key changes with no signal.
    has_metadata: bool,
}

impl AsMut<PropertyWatcher> for MaterialWatcher {
    fn as_mut(&mut self) -> &mut PropertyWatcher {
        &mut self.properties
    }
}

impl MaterialWatcher {
    pub fn new(material: &Gd<BaseMaterial3D>, metadata: &MetadataReader) -> Self {
        Self {
            properties: PropertyWatcher::from_material(material),
            polled_frame: 0,
            has_property_change: false,
            property_list: ChangeFlag::from_signal(material.clone().upcast(), "property_list_changed"),
            has_metadata: metadata.has_any_key(material),
        }
    }

    /// Does the work of [`Self::take_change`] for `frame` in advance, which is faster for many distinct `watchers` at once.
    pub fn poll_properties(watchers: &[Rc<RefCell<Self>>], frame: u64) {
        let mut guards: Vec<_> = watchers.iter().map(|watcher| watcher.borrow_mut()).collect();
        let mut watchers: Vec<_> = guards.iter_mut().map(|guard| &mut **guard).collect();
        let Ok(()) = poll_in_batches(&mut watchers, |watchers, changes| {
            for (watcher, &change) in watchers.iter_mut().zip(changes) {
                watcher.polled_frame = frame;
                watcher.has_property_change |= change != PropertyChange::None;
            }
            Ok::<_, Infallible>(())
        });
    }

    /// Returns whether `material` may have changed since the previous call.
    pub fn take_change(
        &mut self,
        material: &Gd<BaseMaterial3D>,
        metadata: &MetadataReader,
        frame: u64,
    ) -> bool {
        let mut has_changed = std::mem::take(&mut self.has_property_change);
        if self.polled_frame != frame {
            has_changed |= self.properties.poll() != PropertyChange::None;
        }
        if self.property_list.take() {
            has_changed = true;
            self.has_metadata = metadata.has_any_key(material);
        }
        has_changed || self.has_metadata
    }
}
