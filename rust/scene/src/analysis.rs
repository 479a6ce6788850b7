//! Derives from the extracted scene what Minecraft would tell a pack: the light, the time of day, the sea level, the
//! render distance and what the camera is inside.

mod daylight;
mod fluids;
mod level;
mod occluders;
mod world_frame;

use gdiris_lighting::{LightGrid, SkyLight, SkyLightTexture};
use gdiris_world::Medium;
use glam::Vec3;

pub use daylight::{DirectionalLight, SkyState};
pub use world_frame::WorldFrame;

use crate::{ExtractedScene, InstanceKey};
use daylight::SunTracker;
use fluids::FluidIndex;
use level::LevelEstimator;
use occluders::OccluderTracker;

const MAX_LIGHT_LEVEL: f32 = 15.0;

/// What the game has set itself, so that it is not derived.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnalysisSettings {
    pub has_fixed_time: bool,
    pub sea_level: Option<f32>,
    /// Whether the game sets both the sky light and the medium at the camera.
    pub has_fixed_eye_state: bool,
}

pub struct AnalysisInputs<'a> {
    pub settings: AnalysisSettings,
    /// `None` if there is no camera. The conditions then stay as they are.
    pub camera_position: Option<Vec3>,
    pub camera_far: f32,
    pub sky: &'a SkyState,
    /// Whether to block until the sky light reflects every change so far.
    pub waits_for_sky_light: bool,
}

/// The results for one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneConditions {
    /// In ticks.
    pub time: f64,
    /// Toward the sun, in the pack's coordinates. `None` if the scene has no directional light.
    pub sun_direction: Option<Vec3>,
    pub world_frame: WorldFrame,
    pub render_distance: f32,
    /// The block light and the sky light at the camera, from 0 to 15.
    pub eye_brightness: [u8; 2],
    pub eye_medium: Medium,
    /// The block light, from 0 to 1, of a surface without sky light. It fades out as the sky light rises to 0.5.
    pub interior_light: f32,
}

pub struct SceneAnalysis {
    pub conditions: SceneConditions,
    light_grid: LightGrid,
    has_new_light_grid: bool,
    sky_light: SkyLight<InstanceKey>,
    has_new_sky_light: bool,
    occluders: OccluderTracker,
    fluids: FluidIndex,
    level: LevelEstimator,
    sun: SunTracker,
}

impl SceneAnalysis {
    /// `sun_path_rotation` is the pack's, in degrees.
    pub fn new(sun_path_rotation: f32) -> Self {
        Self {
            conditions: SceneConditions::default(),
            light_grid: LightGrid::new(&[]),
            has_new_light_grid: false,
            sky_light: SkyLight::new(),
            has_new_sky_light: false,
            occluders: OccluderTracker::default(),
            fluids: FluidIndex::default(),
            level: LevelEstimator::default(),
            sun: SunTracker::new(sun_path_rotation),
        }
    }

    /// `names` maps a voxel mesh's block indices to Minecraft blocks.
    pub fn set_block_names(&mut self, names: &[String]) {
        self.fluids.set_block_names(names);
    }

    /// The grid of local lights, if the last update changed it.
    pub fn changed_light_grid(&self) -> Option<&LightGrid> {
        if self.has_new_light_grid { Some(&self.light_grid) } else { None }
    }

    /// The sky light volume, if the last update changed it.
    pub fn changed_sky_light(&self) -> Option<&SkyLightTexture> {
        self.sky_light.texture().filter(|_| self.has_new_sky_light)
    }

    /// Applies `scene.changes`. It has to be called after every extraction.
    pub fn update(&mut self, scene: &ExtractedScene, inputs: &AnalysisInputs) {
        self.has_new_light_grid = scene.changes.has_light_changes;
        if self.has_new_light_grid {
            self.light_grid = LightGrid::new(&scene.lights.values().copied().collect::<Vec<_>>());
        }
        self.occluders.apply_changes(scene, &mut self.sky_light);
        self.fluids.apply_changes(scene);
        self.level.apply_changes(scene);
        self.has_new_sky_light = false;
        if let Some(position) = inputs.camera_position {
            self.update_conditions(scene, position, inputs);
        }
    }

    fn update_conditions(&mut self, scene: &ExtractedScene, position: Vec3, inputs: &AnalysisInputs) {
        self.has_new_sky_light = self.occluders.has_been_used()
            && self.sky_light.update(position, inputs.waits_for_sky_light).is_some();
        let sea_level = inputs.settings.sea_level.unwrap_or_else(|| {
            self.level.update_sea_level(position, || {
                self.fluids.find_sea_level().or_else(|| Some(self.sky_light.estimate_ground_height()? - 1.0))
            })
        });
        let is_axis_aligned = self.level.has_voxels();
        let daylight = self.sun.update(inputs.sky, is_axis_aligned);
        let mut world_frame = self.conditions.world_frame;
        world_frame.set_sea_level(sea_level);
        world_frame.set_yaw(
            if inputs.settings.has_fixed_time { 0.0 } else { daylight.yaw },
            position,
            is_axis_aligned,
        );
        let interior_light = inputs.sky.ambient.max_element().clamp(0.0, 1.0).sqrt();
        let sky_light = self.sky_light.sample(position);
        let block_light = self.light_grid.sample(position).max(interior_light * (1.0 - 2.0 * sky_light));
        let light_levels = [block_light, sky_light];
        self.conditions = SceneConditions {
            time: daylight.time,
            interior_light,
            sun_direction: daylight.sun_direction.map(|direction| world_frame.rotation() * direction),
            world_frame,
            render_distance: self.level.update_render_distance(position, inputs.camera_far),
            eye_brightness: light_levels.map(|level| (level * MAX_LIGHT_LEVEL).round() as u8),
            eye_medium: if inputs.settings.has_fixed_eye_state {
                Medium::Air
            } else {
                self.fluids.find_medium(scene, position)
            },
        };
    }
}
