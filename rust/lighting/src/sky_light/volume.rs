//! The state that the worker thread owns: all occluders, their meshes and both cascades.

use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::cascade::Cascade;
use super::occluders::{BoundedOccluder, MeshCache, Occluder};
use super::texture::SkyLightTexture;

/// In metres, for the fine and the coarse cascade.
const CELL_SIZES: [f32; 2] = [1.0, 5.0];

pub struct Solution {
    pub texture: SkyLightTexture,
    pub ground_height: Option<f32>,
}

pub struct Volume<Key> {
    occluders: FxHashMap<Key, BoundedOccluder>,
    mesh_cache: MeshCache,
    cascades: [Cascade; 2],
    ground_height: Option<f32>,
}

impl<Key: Eq + Hash> Volume<Key> {
    pub fn new() -> Self {
        Self {
            occluders: FxHashMap::default(),
            mesh_cache: MeshCache::default(),
            cascades: CELL_SIZES.map(Cascade::new),
            ground_height: None,
        }
    }

    pub fn set_occluder(&mut self, key: Key, occluder: Option<Occluder>) {
        if let (Some(previous), Some(occluder)) = (self.occluders.get(&key), &occluder)
            && previous.occluder.is_same_geometry(occluder)
        {
            return;
        }
        let previous = self.occluders.remove(&key);
        let current = occluder.map(BoundedOccluder::new);
        for entry in previous.iter().chain(&current) {
            for cascade in &mut self.cascades {
                cascade.invalidate_occluder(entry);
            }
        }
        if let Some(entry) = current {
            self.occluders.insert(key, entry);
        }
    }

    /// Brings the cascades up to date, and returns whether the solution has changed.
    pub fn update_cascades(&mut self, camera_position: Vec3, is_cancelled: &AtomicBool) -> bool {
        let mut was_stale = false;
        let mut has_changed = false;
        for cascade in &mut self.cascades {
            cascade.follow_camera(camera_position);
            if cascade.is_stale(camera_position) {
                was_stale = true;
                cascade.rasterize_dirty_columns(self.occluders.values(), &mut self.mesh_cache, is_cancelled);
                if is_cancelled.load(Ordering::Relaxed) {
                    return false;
                }
                has_changed |= cascade.solve_light(camera_position);
            }
        }
        if was_stale {
            let [fine, coarse] = &self.cascades;
            let covered =
                self.occluders.values().filter(|entry| coarse.region.find_columns(entry.bounds).is_some());
            self.mesh_cache.retain_meshes(covered.map(|entry| &entry.occluder));
            let ground_height = coarse.estimate_ground_height().or_else(|| fine.estimate_ground_height());
            has_changed |= ground_height != self.ground_height;
            self.ground_height = ground_height;
        }
        has_changed
    }

    /// Copies the current state into a solution. Reuses the allocation of `recycled`.
    pub fn create_solution(&self, recycled: Option<Solution>) -> Solution {
        let cascades = self.cascades.each_ref().map(|cascade| (cascade.region, cascade.texels.as_slice()));
        let texture = SkyLightTexture::new(cascades, recycled.map(|solution| solution.texture));
        Solution { texture, ground_height: self.ground_height }
    }
}
