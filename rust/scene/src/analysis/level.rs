//! Estimates the level's sea level and extent.

use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::{Bounds, ExtractedScene, InstanceKey, SEA_LEVEL};

/// Packs tune their fog and ray marching to Minecraft's distances, so this is used unless geometry lies farther away.
const DEFAULT_RENDER_DISTANCE: f32 = 256.0;
/// Packs fade out terrain over about the last third of the render distance.
const FOG_CLEARANCE: f32 = 1.5;
/// The bounds only grow as instances change, and are recomputed after this many frames if any has.
const BOUNDS_REFRESH_INTERVAL: u64 = 600;
/// The sea level is fixed this many frames after its first estimate, so that it does not follow the camera up a hill.
const SEA_LEVEL_FRAME_COUNT: u64 = 120;
/// Until then, it changes only for an estimate that differs by more than this.
const SEA_LEVEL_TOLERANCE: f32 = 8.0;

#[derive(Default)]
pub struct LevelEstimator {
    /// Of the instances that are not voxels. The edge of a streamed voxel world is meant to be hidden by fog.
    bounds: Option<Bounds>,
    has_stale_bounds: bool,
    voxel_instances: FxHashSet<InstanceKey>,
    has_voxels_at_minecraft_sea_level: bool,
    instance_count: usize,
    render_distance: f32,
    /// With the frame of its first estimate in this level.
    sea_level: Option<(f32, u64)>,
    /// Used while there is no estimate.
    fallback_sea_level: Option<f32>,
    frame: u64,
}

impl LevelEstimator {
    pub fn has_voxels(&self) -> bool {
        !self.voxel_instances.is_empty()
    }

    pub fn apply_changes(&mut self, scene: &ExtractedScene) {
        self.frame += 1;
        let changes = &scene.changes;
        let removed_count = changes.instances.iter().filter(|key| !scene.instances.contains_key(key)).count();
        let is_new_level =
            2 * removed_count > std::mem::replace(&mut self.instance_count, scene.instances.len());
        if is_new_level {
            self.fallback_sea_level =
                self.sea_level.take().map(|(height, _)| height).or(self.fallback_sea_level);
            self.has_voxels_at_minecraft_sea_level = false;
        }
        for &key in changes.instances.iter().chain(&changes.moved_instances) {
            self.add_instance(key, scene);
            self.has_stale_bounds = true;
        }
        if is_new_level || (self.has_stale_bounds && self.frame.is_multiple_of(BOUNDS_REFRESH_INTERVAL)) {
            self.bounds = None;
            self.has_stale_bounds = false;
            for &key in scene.instances.keys() {
                self.add_instance(key, scene);
            }
        }
    }

    fn add_instance(&mut self, key: InstanceKey, scene: &ExtractedScene) {
        let instance = scene
            .instances
            .get(&key)
            .filter(|instance| instance.settings.is_visible && scene.is_drawn_by_pack(instance));
        let bounds = instance.and_then(|instance| instance.compute_world_bounds());
        if instance.is_some_and(|instance| instance.materials().any(|key| scene.materials[&key].is_voxel())) {
            self.voxel_instances.insert(key);
            self.has_voxels_at_minecraft_sea_level |= bounds
                .is_some_and(|bounds| bounds.min.y <= SEA_LEVEL + 16.0 && bounds.max.y >= SEA_LEVEL - 16.0);
        } else {
            self.voxel_instances.remove(&key);
            self.bounds = self.bounds.into_iter().chain(bounds).reduce(Bounds::union);
        }
    }

    /// A distance at which a pack's fog leaves all geometry within `camera_far` visible. It changes in steps.
    pub fn update_render_distance(&mut self, camera_position: Vec3, camera_far: f32) -> f32 {
        let extent =
            self.bounds.map_or(0.0, |bounds| bounds.max_distance_to(camera_position)).min(camera_far);
        let step_count = (2.0 * (extent * FOG_CLEARANCE / DEFAULT_RENDER_DISTANCE).log2()).ceil();
        let required = if step_count > 0.0 {
            (DEFAULT_RENDER_DISTANCE * (step_count / 2.0).exp2()).round()
        } else {
            DEFAULT_RENDER_DISTANCE.min(camera_far)
        };
        // One step of slack keeps it from alternating while the camera is near a threshold.
        let is_within_slack = self.render_distance > DEFAULT_RENDER_DISTANCE
            && (required..required * 1.5).contains(&self.render_distance);
        if !is_within_slack {
            self.render_distance = required;
        }
        self.render_distance
    }

    /// `estimate` gives the height of the sea or the ground, if there is any yet.
    pub fn update_sea_level(&mut self, camera_position: Vec3, estimate: impl FnOnce() -> Option<f32>) -> f32 {
        if self.sea_level.is_none_or(|(_, frame)| self.frame < frame + SEA_LEVEL_FRAME_COUNT) {
            // A voxel world at Minecraft's heights is taken to use Minecraft's coordinates.
            let estimate = if self.has_voxels_at_minecraft_sea_level {
                Some(SEA_LEVEL)
            } else {
                estimate().map(f32::round)
            };
            self.sea_level = match (self.sea_level, estimate) {
                (None, Some(estimate)) => Some((estimate, self.frame)),
                (Some((height, frame)), Some(estimate))
                    if (estimate - height).abs() > SEA_LEVEL_TOLERANCE =>
                {
                    Some((estimate, frame))
                }
                (current, _) => current,
            };
        }
        match self.sea_level {
            Some((height, _)) => height,
            None => *self.fallback_sea_level.get_or_insert((camera_position.y - 3.0).round()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_estimator(extent: f32) -> LevelEstimator {
        LevelEstimator {
            bounds: Some(Bounds { min: Vec3::ZERO, max: Vec3::X * extent }),
            ..Default::default()
        }
    }

    #[test]
    fn extends_render_distance_past_visible_geometry() {
        let get_distance = |extent, far| create_estimator(extent).update_render_distance(Vec3::ZERO, far);
        assert_eq!(get_distance(50.0, 4000.0), 256.0);
        assert_eq!(get_distance(900.0, 100.0), 100.0);
        assert_eq!(get_distance(300.0, 4000.0), 512.0);
        assert_eq!(get_distance(900.0, 1000.0), 1448.0);
    }

    #[test]
    fn keeps_render_distance_near_threshold() {
        let mut estimator = create_estimator(342.0);
        let distances = [0.0, 5.0, 0.0, 170.0].map(|x| estimator.update_render_distance(Vec3::X * x, 4000.0));
        assert_eq!(distances, [724.0, 724.0, 724.0, 362.0]);
    }

    #[test]
    fn fixes_sea_level_after_level_has_loaded() {
        let mut estimator = LevelEstimator::default();
        assert_eq!(estimator.update_sea_level(Vec3::Y * 103.0, || None), 100.0);
        assert_eq!(estimator.update_sea_level(Vec3::ZERO, || Some(20.2)), 20.0);
        assert_eq!(estimator.update_sea_level(Vec3::ZERO, || Some(23.0)), 20.0);
        assert_eq!(estimator.update_sea_level(Vec3::ZERO, || Some(-5.0)), -5.0);
        estimator.frame += SEA_LEVEL_FRAME_COUNT;
        assert_eq!(estimator.update_sea_level(Vec3::ZERO, || Some(300.0)), -5.0);
    }
}
