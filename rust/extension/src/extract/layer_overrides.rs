//! Applies a [`LayerMap`] in the `RenderingServer`, so that Godot does not also draw what a pack draws. The nodes keep
//! their own masks, which are restored when the last renderer stops.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gdiris_scene::WeakCache;
use gdiris_scene::layers::{EDITOR_LAYERS, GIZMO_LAYERS, LayerMap, PackView, UNMAPPED_LAYERS};
use godot::classes::{Camera3D, Engine, RenderingServer, VisualInstance3D};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::observers::Observer;
use super::prefetch::prefetch_value;

/// Shared by all renderers, because an instance has only one mask.
pub struct LayerOverrides {
    map: LayerMap,
    instances: WeakCache<InstanceId, InstanceLayers>,
    cameras: IndexMap<InstanceId, (Gd<Camera3D>, Observer)>,
    effects: IndexMap<InstanceId, Vec<Observer>>,
    /// By private layer: the cameras that must not see what that view's pack draws, each with its mask.
    view_cameras: FxHashMap<u32, Vec<(InstanceId, u32)>>,
    update_count: usize,
}

impl Default for LayerOverrides {
    fn default() -> Self {
        let reserved_layers = if Engine::singleton().is_editor_hint() { GIZMO_LAYERS } else { 0 };
        Self {
            map: LayerMap::with_reserved_layers(reserved_layers),
            instances: WeakCache::default(),
            cameras: IndexMap::default(),
            effects: IndexMap::default(),
            view_cameras: FxHashMap::default(),
            update_count: 0,
        }
    }
}

impl LayerOverrides {
    fn update_observers(&mut self, has_changed_views: bool) {
        self.cameras.retain(|_, (_, observer)| observer.is_in_tree());
        self.effects.retain(|_, observers| observers[0].is_in_tree());
        let find_view_mask = |id| {
            self.view_cameras.values().flatten().find(|(camera, _)| *camera == id).map(|&(_, mask)| mask)
        };

        let active_cameras = self
            .cameras
            .iter()
            .filter(|&(&id, (camera, _))| camera.is_current() && find_view_mask(id).is_none());
        let mut masks: Vec<_> = active_cameras.map(|(_, (_, observer))| observer.read_mask()).collect();
        // Only another camera shows how Godot's lights and decals affect what a pack draws.
        let has_other_cameras = !masks.is_empty();
        let mut effects: Vec<_> = self
            .effects
            .values_mut()
            .flatten()
            .filter(|observer| has_other_cameras || !observer.is_reset_after_draw())
            .map(|observer| (observer.read_mask(), observer))
            .filter(|(mask, _)| ![EDITOR_LAYERS, u32::MAX].contains(mask))
            .collect();
        masks.extend(effects.iter().map(|&(mask, _)| mask));
        if self.map.set_observers(&masks) || has_changed_views {
            for instance in self.instances.values() {
                instance.apply_mask(&self.map);
            }
        }

        for (&id, (_, observer)) in &mut self.cameras {
            let own_mask = observer.read_mask();
            let server_mask = find_view_mask(id).unwrap_or_else(|| self.map.compute_camera_mask(own_mask));
            observer.apply_override(own_mask, server_mask, true);
        }
        // Setting an effect's mask makes Godot pair it again, so only one is forced in a frame.
        self.update_count += 1;
        let forced_index = self.update_count.checked_rem(effects.len());
        for (index, (own_mask, observer)) in effects.iter_mut().enumerate() {
            let server_mask = self.map.compute_effect_mask(*own_mask);
            observer.apply_override(*own_mask, server_mask, forced_index == Some(index));
        }
    }
}

/// One renderer's part of the overrides.
pub struct ViewLayers {
    overrides: Rc<RefCell<LayerOverrides>>,
    view: PackView,
    hand_cameras: Vec<(InstanceId, u32)>,
}

impl ViewLayers {
    pub fn new(overrides: Rc<RefCell<LayerOverrides>>) -> Self {
        let private_layer = overrides.borrow().map.find_free_private_layer();
        let view = PackView { private_layer, cull_mask: EDITOR_LAYERS, hides_grid_layer: false };
        overrides.borrow_mut().map.set_view(view);
        overrides.borrow_mut().update_observers(true);
        Self { overrides, view, hand_cameras: Vec::new() }
    }

    pub fn private_layer(&self) -> u32 {
        self.view.private_layer
    }

    /// Keeps `node` if it has a cull mask and `is_in_world`.
    pub fn register_observer(&self, node: &Gd<Node>, is_in_world: impl Fn() -> bool) {
        let mut overrides = self.overrides.borrow_mut();
        let id = node.instance_id();
        if let Ok(camera) = node.clone().try_cast::<Camera3D>()
            && is_in_world()
        {
            overrides.cameras.entry(id).or_insert_with(|| (camera.clone(), Observer::from_camera(&camera)));
        } else if let Ok(effect) = node.clone().try_cast()
            && !overrides.effects.contains_key(&id)
        {
            let observers = Observer::from_effect(&effect);
            if !observers.is_empty() && is_in_world() {
                overrides.effects.insert(id, observers);
            }
        }
    }

    /// `instance` is the one that Godot draws for `node`.
    pub fn register_instance(&self, node: Gd<VisualInstance3D>, instance: Rid) -> LayerOverrideGuard {
        let instances = &mut self.overrides.borrow_mut().instances;
        let id = node.instance_id();
        let layers =
            instances.get(&id).unwrap_or_else(|| instances.insert(id, InstanceLayers::new(node, instance)));
        layers.guard_count.update(|count| count + 1);
        LayerOverrideGuard { overrides: self.overrides.clone(), layers, is_hidden: None }
    }

    pub fn begin_frame(&mut self, cull_mask: u32) {
        self.view = PackView { cull_mask, hides_grid_layer: false, ..self.view };
        self.hand_cameras.clear();
    }

    /// Records that the pack draws a GridMap in this frame.
    pub fn hide_grid_layer(&mut self) {
        self.view.hides_grid_layer = true;
    }

    /// Records that the pack draws the nodes of `camera`'s viewport in the main view, in this frame.
    pub fn add_hand_camera(&mut self, camera: &Gd<Camera3D>) {
        let entry = (camera.instance_id(), camera.get_cull_mask() & UNMAPPED_LAYERS);
        if !self.hand_cameras.contains(&entry) {
            self.register_observer(&camera.clone().upcast(), || true);
            self.hand_cameras.push(entry);
        }
    }

    /// `presenting_camera` is the camera whose image the pack draws, if it draws one in this frame.
    pub fn end_frame(&mut self, presenting_camera: Option<InstanceId>) {
        let mut cameras = Vec::new();
        if let Some(camera) = presenting_camera {
            cameras.push((camera, self.overrides.borrow().map.compute_view_mask(self.view)));
            cameras.append(&mut self.hand_cameras);
        }
        let mut overrides = self.overrides.borrow_mut();
        overrides.view_cameras.insert(self.view.private_layer, cameras);
        let has_changed_views = overrides.map.set_view(self.view);
        overrides.update_observers(has_changed_views);
    }
}

impl Drop for ViewLayers {
    fn drop(&mut self) {
        let mut overrides = self.overrides.borrow_mut();
        overrides.view_cameras.remove(&self.view.private_layer);
        overrides.map.remove_view(self.view.private_layer);
        overrides.update_observers(true);
    }
}

struct InstanceLayers {
    node: Gd<VisualInstance3D>,
    instance: Rid,
    own_mask: Cell<u32>,
    server_mask: Cell<u32>,
    guard_count: Cell<u32>,
    /// The number of renderers whose pack draws the node.
    hide_count: Cell<u32>,
}

impl InstanceLayers {
    fn new(node: Gd<VisualInstance3D>, instance: Rid) -> Self {
        let mask = Cell::new(node.get_layer_mask());
        Self {
            node,
            instance,
            own_mask: mask.clone(),
            server_mask: mask,
            guard_count: Cell::new(0),
            hide_count: Cell::new(0),
        }
    }

    fn apply_mask(&self, map: &LayerMap) {
        if !self.node.is_instance_valid() {
            return;
        }
        let own_mask = self.node.get_layer_mask();
        let has_guards = self.guard_count.get() > 0;
        let mask = if has_guards {
            map.compute_instance_mask(own_mask, self.hide_count.get() > 0)
        } else {
            own_mask
        };
        let previous_own_mask = self.own_mask.replace(own_mask);
        let previous_mask = self.server_mask.replace(mask);
        let was_overridden = previous_mask != previous_own_mask;
        if (previous_own_mask == own_mask && previous_mask == mask) || (!was_overridden && mask == own_mask) {
            return;
        }
        // Godot unpairs an instance from a light or a decal only while their masks intersect, and otherwise keeps a
        // dangling pointer. Toggling the visibility unpairs it under the mask with which it was paired.
        let mut server = RenderingServer::singleton();
        if self.node.is_inside_tree() && self.node.is_visible_in_tree() {
            server.instance_set_layer_mask(self.instance, previous_mask);
            server.instance_set_visible(self.instance, false);
            server.instance_set_visible(self.instance, true);
        }
        server.instance_set_layer_mask(self.instance, mask);
    }
}

/// Overrides the layers of one node's instance until it is dropped.
pub struct LayerOverrideGuard {
    overrides: Rc<RefCell<LayerOverrides>>,
    layers: Rc<InstanceLayers>,
    /// `None` before the first update.
    is_hidden: Option<bool>,
}

impl LayerOverrideGuard {
    /// `own_mask` is the node's current mask, and `is_hidden` whether this renderer's pack draws it.
    pub fn update(&mut self, own_mask: u32, is_hidden: bool) {
        if self.is_hidden != Some(is_hidden) || self.layers.own_mask.get() != own_mask {
            self.set_hidden(is_hidden);
        }
    }

    pub fn prefetch(&self) {
        prefetch_value(&*self.layers);
    }

    /// The instance and its mask, unless that is the node's own. Assigning a node's `layers` resets the server's mask
    /// even if the value is the same, and emits no signal, so it has to be applied again in each frame.
    pub fn get_override(&self) -> Option<(Rid, u32)> {
        let mask = self.layers.server_mask.get();
        if mask == self.layers.own_mask.get() { None } else { Some((self.layers.instance, mask)) }
    }

    fn set_hidden(&mut self, is_hidden: bool) {
        let was_hidden = self.is_hidden.replace(is_hidden) == Some(true);
        self.layers.hide_count.update(|count| count + u32::from(is_hidden) - u32::from(was_hidden));
        self.layers.apply_mask(&self.overrides.borrow().map);
    }
}

impl Drop for LayerOverrideGuard {
    fn drop(&mut self) {
        self.layers.guard_count.update(|count| count - 1);
        self.set_hidden(false);
    }
}
