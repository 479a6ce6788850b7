//! Sky light as in Minecraft: level 15 under open sky, and one level less for each metre of travel from there.
//!
//! Two cascades follow the camera, with cells of 1 m and 5 m. A cell is a sample point, and a link is the segment
//! between two adjacent sample points. Surfaces block links, not cells, so a wall needs no thickness.
//!
//! | Stage | Module |
//! | --- | --- |
//! | Find where triangles cross links | [`crossings`], [`rasterizer`] |
//! | Flood fill from the cells under open sky | [`propagation`] |
//! | Give cells inside solids and under the ground the level of the air next to them | [`solids`] |
//! | Pack levels and crossings into texels | [`encoding`] |
//! | Interpolate the cells that are on a vertex's side of each wall | [`lookup`] |
//!
//! All but the last stage run on the [`worker`] thread.

mod cascade;
mod crossings;
mod encoding;
mod grid;
mod lookup;
mod occluders;
mod propagation;
mod rasterizer;
mod solids;
mod texture;
mod volume;
mod worker;

use std::hash::Hash;

use glam::Vec3;
use rustc_hash::FxHashMap;

pub use occluders::{Occluder, OccluderMesh, OccluderSource};
pub use texture::SkyLightTexture;
use volume::Solution;
use worker::Worker;

/// The worker is notified when the camera has moved by this many metres.
const CAMERA_NOTIFICATION_DISTANCE: f32 = 0.25;

/// The sky light around a camera. Owns a worker thread, which is cancelled and joined on drop.
pub struct SkyLight<Key> {
    worker: Worker<Key>,
    pending_changes: FxHashMap<Key, Option<Occluder>>,
    camera_position: Vec3,
    submitted_camera_position: Option<Vec3>,
    solution: Option<Solution>,
}

impl<Key: Eq + Hash + Send + 'static> SkyLight<Key> {
    /// Starts the worker thread. Everything is fully lit until the first result.
    pub fn new() -> Self {
        Self {
            worker: Worker::spawn(),
            pending_changes: FxHashMap::default(),
            camera_position: Vec3::ZERO,
            submitted_camera_position: None,
            solution: None,
        }
    }

    /// Adds, replaces or, with `None`, removes the occluder for `key`. The next [`Self::update`] submits the change.
    pub fn set_occluder(&mut self, key: Key, occluder: Option<Occluder>) {
        self.pending_changes.insert(key, occluder);
    }

    /// Submits the changes and `camera_position`, and returns the texture if there is a new one.
    ///
    /// With `should_wait`, blocks until all changes are processed. Changes that leave the texture as it is produce
    /// no new one. A non-finite `camera_position` is ignored.
    pub fn update(&mut self, camera_position: Vec3, should_wait: bool) -> Option<&SkyLightTexture> {
        if camera_position.is_finite() {
            self.camera_position = camera_position;
        }
        let has_moved = self
            .submitted_camera_position
            .is_none_or(|position| position.distance(self.camera_position) > CAMERA_NOTIFICATION_DISTANCE);
        if has_moved || should_wait || !self.pending_changes.is_empty() {
            self.submitted_camera_position = Some(self.camera_position);
            self.worker.submit_request(&mut self.pending_changes, self.camera_position, should_wait);
        }
        if self.worker.receive_solution(&mut self.solution) { self.texture() } else { None }
    }

    /// Returns the texture that [`Self::update`] last returned.
    pub fn texture(&self) -> Option<&SkyLightTexture> {
        self.solution.as_ref().map(|solution| &solution.texture)
    }

    /// Returns the sky light in 0..=1 at a world `position` that is not on a surface, such as the camera's.
    pub fn sample(&self, position: Vec3) -> f32 {
        self.sample_surface(position, Vec3::ZERO)
    }

    /// Returns what `iris_sky_light` returns for a vertex at the world `position` with the unit `normal`.
    pub fn sample_surface(&self, position: Vec3, normal: Vec3) -> f32 {
        let camera_block = self.camera_position.floor();
        self.texture().map_or(1.0, |texture| texture.sample(position - camera_block, normal, camera_block))
    }

    /// Returns the 10th percentile of the heights of the topmost surfaces within about 240 m of the camera.
    pub fn estimate_ground_height(&self) -> Option<f32> {
        self.solution.as_ref()?.ground_height
    }
}

impl<Key: Eq + Hash + Send + 'static> Default for SkyLight<Key> {
    fn default() -> Self {
        Self::new()
    }
}
