//! Render layer masks that hide an instance from a pack's camera and from nothing else.
//!
//! An *observer* is anything that selects instances by a mask: a camera, a light, a decal or a probe. Each distinct
//! observer mask gets one of the layers 20 to 32. An instance that a pack draws leaves its
//! own layers, and is put on the layers of exactly those observer masks that selected it. A pack's camera has none of
//! those, but a private layer of its own.

/// The 20 layers that the editor shows.
pub const EDITOR_LAYERS: u32 = (1 << 20) - 1;
/// The layers that keep their meaning in the `RenderingServer`. Layer 20 is allocated first, to the mask
/// [`EDITOR_LAYERS`], so that a decal or a probe with that default mask needs no override.
pub const UNMAPPED_LAYERS: u32 = EDITOR_LAYERS >> 1;
/// A GridMap's instances are always on this layer, and cannot be moved.
pub const GRID_LAYER: u32 = 1;
/// The layers 25 to 31, on which the editor draws its gizmos and its grid.
pub const GIZMO_LAYERS: u32 = 0x7f << 24;

/// The camera of a viewport that a pack draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PackView {
    pub private_layer: u32,
    /// The camera's own mask.
    pub cull_mask: u32,
    /// Whether the pack draws a GridMap, so that the camera has to leave out [`GRID_LAYER`].
    pub hides_grid_layer: bool,
}

impl PackView {
    /// The mask on which the camera finds what Godot still draws.
    pub fn compute_camera_mask(self) -> u32 {
        let hidden_layers = if self.hides_grid_layer { GRID_LAYER } else { 0 };
        self.cull_mask & UNMAPPED_LAYERS & !hidden_layers | self.private_layer
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerMap {
    views: Vec<PackView>,
    /// Each observer mask with its layer.
    observers: Vec<(u32, u32)>,
    /// Layers that are never allocated, and that every camera keeps.
    reserved_layers: u32,
}

impl LayerMap {
    pub fn with_reserved_layers(reserved_layers: u32) -> Self {
        Self { reserved_layers, ..Self::default() }
    }

    /// The mask to give the `RenderingServer` for the camera of `view`.
    pub fn compute_view_mask(&self, view: PackView) -> u32 {
        view.compute_camera_mask() | view.cull_mask & self.reserved_layers
    }

    fn unallocated_layers(&self) -> u32 {
        !UNMAPPED_LAYERS & !self.reserved_layers & !self.private_layers()
    }

    /// Private layers are allocated from the highest down, and observers' layers from the lowest up.
    pub fn find_free_private_layer(&self) -> u32 {
        let free_layers = self.unallocated_layers();
        1 << free_layers.checked_ilog2().unwrap_or(31)
    }

    fn private_layers(&self) -> u32 {
        self.views.iter().fold(0, |layers, view| layers | view.private_layer)
    }

    /// Adds a view, or replaces the one with the same private layer. Returns whether instance masks have changed.
    pub fn set_view(&mut self, view: PackView) -> bool {
        if self.views.contains(&view) {
            return false;
        }
        self.remove_view(view.private_layer);
        self.views.push(view);
        self.observers.retain(|&(_, layer)| layer != view.private_layer);
        true
    }

    pub fn remove_view(&mut self, private_layer: u32) {
        self.views.retain(|view| view.private_layer != private_layer);
    }

    /// Gives a layer to [`EDITOR_LAYERS`] and then to each of `masks`, while layers remain. Returns whether instance masks have changed.
    pub fn set_observers(&mut self, masks: &[u32]) -> bool {
        let reserved_layers = self.reserved_layers;
        let has_layer = |observers: &[(u32, u32)], mask| observers.iter().any(|&(own, _)| own == mask);
        let masks = || std::iter::once(EDITOR_LAYERS).chain(masks.iter().map(|mask| mask & !reserved_layers));
        if masks().all(|mask| has_layer(&self.observers, mask)) {
            return false;
        }
        let mut free_layers = self.unallocated_layers();
        let mut observers = Vec::new();
        for mask in masks() {
            if free_layers != 0 && !has_layer(&observers, mask) {
                let layer = 1 << free_layers.trailing_zeros();
                free_layers &= !layer;
                observers.push((mask, layer));
            }
        }
        std::mem::replace(&mut self.observers, observers) != self.observers
    }

    /// The mask to give the `RenderingServer` for an instance whose node has `layers`.
    pub fn compute_instance_mask(&self, layers: u32, is_drawn_by_pack: bool) -> u32 {
        let select = |selected: u32, (mask, layer): (u32, u32)| {
            if mask & layers == 0 { selected } else { selected | layer }
        };
        let observer_layers = self.observers.iter().copied().fold(0, select);
        if is_drawn_by_pack {
            return observer_layers;
        }
        // A pack's camera finds the instance by its private layer if it has given up the layer that they share.
        let missing_views =
            self.views.iter().filter(|view| view.compute_camera_mask() & layers & UNMAPPED_LAYERS == 0);
        let private_layers = missing_views.map(|view| (view.cull_mask, view.private_layer)).fold(0, select);
        let uses_upper_layers = layers & !UNMAPPED_LAYERS != 0;
        layers & (UNMAPPED_LAYERS | self.reserved_layers)
            | private_layers
            | if uses_upper_layers { observer_layers } else { 0 }
    }

    /// The mask to give the `RenderingServer` for a camera without a pack. One that got no layer of its own sees what
    /// the masks that it contains select.
    pub fn compute_camera_mask(&self, mask: u32) -> u32 {
        let contained = self.observers.iter().filter(|&&(own, _)| own & !mask == 0);
        contained.fold(mask & (UNMAPPED_LAYERS | self.reserved_layers), |layers, (_, layer)| layers | layer)
    }

    /// The mask to give the `RenderingServer` for a light, a decal or a particle collider. Instances on a private layer count as
    /// being on the first layer.
    pub fn compute_effect_mask(&self, mask: u32) -> u32 {
        self.compute_camera_mask(mask) | if mask & GRID_LAYER == 0 { 0 } else { self.private_layers() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MASKS: [u32; 8] = [1, 1 << 9, 1 << 19, 0b110, EDITOR_LAYERS, 1 << 25, u32::MAX, 0];

    fn create_map(hides_grid_layer: bool, cull_mask: u32) -> (LayerMap, PackView) {
        let mut map = LayerMap::default();
        let view = PackView { private_layer: map.find_free_private_layer(), cull_mask, hides_grid_layer };
        map.set_view(view);
        map.set_observers(&MASKS);
        (map, view)
    }

    #[test]
    fn preserves_what_every_other_camera_sees() {
        let (map, _) = create_map(true, EDITOR_LAYERS);
        for mask in MASKS {
            for layers in MASKS {
                for is_drawn_by_pack in [false, true] {
                    let actual =
                        map.compute_camera_mask(mask) & map.compute_instance_mask(layers, is_drawn_by_pack);
                    assert_eq!(actual != 0, mask & layers != 0, "mask {mask:#x}, layers {layers:#x}");
                }
            }
        }
    }

    #[test]
    fn shows_pack_camera_only_what_godot_draws() {
        for hides_grid_layer in [false, true] {
            for mask in MASKS {
                let (map, view) = create_map(hides_grid_layer, mask);
                for layers in MASKS {
                    assert_eq!(view.compute_camera_mask() & map.compute_instance_mask(layers, true), 0);
                    let actual = view.compute_camera_mask() & map.compute_instance_mask(layers, false);
                    assert_eq!(actual != 0, mask & layers != 0, "mask {mask:#x}, layers {layers:#x}");
                }
            }
        }
    }

    #[test]
    fn needs_no_override_for_the_default_mask() {
        let (map, _) = create_map(true, EDITOR_LAYERS);
        for layers in MASKS {
            for is_drawn_by_pack in [false, true] {
                let actual = EDITOR_LAYERS & map.compute_instance_mask(layers, is_drawn_by_pack);
                assert_eq!(actual != 0, EDITOR_LAYERS & layers != 0, "layers {layers:#x}");
            }
        }
    }

    #[test]
    fn keeps_reserved_layers_for_gizmos() {
        let mut map = LayerMap::with_reserved_layers(GIZMO_LAYERS);
        let cull_mask = EDITOR_LAYERS | 1 << 26 | 1 << 27;
        let view =
            PackView { private_layer: map.find_free_private_layer(), cull_mask, hides_grid_layer: false };
        map.set_view(view);
        map.set_observers(&Vec::from_iter(1..40));
        assert_eq!(map.compute_view_mask(view) & GIZMO_LAYERS, cull_mask & GIZMO_LAYERS);
        assert_eq!(map.compute_camera_mask(cull_mask) & GIZMO_LAYERS, cull_mask & GIZMO_LAYERS);
        assert_eq!(map.compute_instance_mask(EDITOR_LAYERS, true) & map.compute_view_mask(view), 0);
    }

    #[test]
    fn reallocates_only_for_a_new_mask() {
        let (mut map, _) = create_map(false, EDITOR_LAYERS);
        assert!(!map.set_observers(&MASKS[..3]));
        assert!(map.set_observers(&[0b1000]));
    }

    #[test]
    fn stays_stable_with_more_masks_than_layers() {
        let (mut map, _) = create_map(false, EDITOR_LAYERS);
        let masks: Vec<u32> = (1..40).collect();
        assert!(map.set_observers(&masks));
        assert!(!map.set_observers(&masks));
        assert_ne!(map.compute_camera_mask(15) & map.compute_instance_mask(4, true), 0);
    }
}
