//! The per-frame state from which the standard uniforms and the sky's draws are computed.

use chrono::{Datelike, Local, NaiveDateTime, Timelike};
use gdiris_pack::plan::{IdMaps, Settings};
use glam::{DVec3, Mat4, Vec3};

use crate::atmosphere::Atmosphere;
use crate::biome::Biome;
use crate::celestial::Celestial;
use crate::math::smooth_towards;
use crate::time::TICKS_PER_SECOND;
use crate::{Camera, World, shadow};

/// `cameraPosition` is kept within this distance of the origin, where `f32` still resolves small movements.
const REBASE_DISTANCE: f64 = 30000.0;
/// A camera movement longer than this in one frame is a teleport, during which a rebase is not visible.
const TELEPORT_DISTANCE: f64 = 1000.0;
/// In blocks per second.
const CLOUD_SPEED: f64 = 0.6;

#[derive(Clone, Debug, Default)]
pub struct UniformInputs {
    pub settings: Settings,
    ids: IdMaps,
    pub world: World,
    pub camera: Camera,
    pub previous_camera: Camera,
    /// The offset that is added to a world position to give `cameraPosition`.
    pub position_offset: DVec3,
    /// The zero-based index of the frame, or `None` before the first frame.
    pub frame_index: Option<u64>,
    /// Seconds since the previous frame.
    pub elapsed_seconds: f64,
    /// Seconds since the first frame.
    pub total_seconds: f64,
    pub local_time: NaiveDateTime,
    pub biome: Biome,
    pub held_item_ids: [i32; 2],
    pub celestial: Celestial,
    pub atmosphere: Atmosphere,
    pub shadow_model_view: Mat4,
    pub shadow_projection: Mat4,
    pub wetness: f64,
    pub smooth_eye_light: [f64; 2],
}

impl UniformInputs {
    pub fn new(settings: &Settings, ids: &IdMaps) -> Self {
        Self { settings: settings.clone(), ids: ids.clone(), ..Self::default() }
    }

    pub fn advance(&mut self, world: &World, camera: &Camera, elapsed_seconds: f32) {
        let is_first_frame = self.frame_index.is_none();
        self.frame_index = Some(self.frame_index.map_or(0, |index| index + 1));
        self.elapsed_seconds =
            if elapsed_seconds.is_finite() { elapsed_seconds.max(0.0).into() } else { 0.0 };
        self.total_seconds += if is_first_frame { 0.0 } else { self.elapsed_seconds };
        self.local_time = Local::now().naive_local();

        self.update_world(world, is_first_frame);
        self.previous_camera = if is_first_frame { *camera } else { self.camera };
        self.camera = *camera;
        self.rebase_origin();
        // An infinite elapsed time initializes the smoothed values to their targets.
        self.update_smoothed_values(if is_first_frame {
            f64::INFINITY
        } else {
            self.elapsed_seconds * TICKS_PER_SECOND
        });

        self.celestial = Celestial::new(world, self.settings.sun_path_rotation);
        let facing_sun = camera.forward().dot(self.sun_side());
        self.atmosphere =
            Atmosphere::new(world, self.biome.temperature, self.celestial.sun_height(), facing_sun);
        let settings = &self.settings.shadow;
        let light_rotation = self.celestial.light_rotation();
        self.shadow_model_view = shadow::compute_model_view(settings, light_rotation, camera.position);
        self.shadow_projection = shadow::compute_projection(settings, world.render_distance);
    }

    /// Copies `world`. The biome and the held items are looked up only when their names change.
    fn update_world(&mut self, world: &World, is_first_frame: bool) {
        if is_first_frame || self.world.biome != world.biome {
            self.biome = Biome::from_name(&world.biome);
        }
        if is_first_frame || self.world.held_items != world.held_items {
            self.held_item_ids = world.held_items.each_ref().map(|item| self.ids.item_id(item));
        }
        self.world.clone_from(world);
    }

    /// Updates `position_offset` on x and z. y is never offset, because packs compare it with the sea level and the
    /// cloud height.
    fn rebase_origin(&mut self) {
        let movement = self.camera.position - self.previous_camera.position;
        for axis in [0, 2] {
            let position = self.camera.position[axis];
            if (position + self.position_offset[axis]).abs() > REBASE_DISTANCE
                || movement[axis].abs() > TELEPORT_DISTANCE
            {
                self.position_offset[axis] = position % REBASE_DISTANCE - position;
            }
        }
    }

    fn update_smoothed_values(&mut self, elapsed_ticks: f64) {
        let settings = &self.settings;
        let rain = f64::from(self.world.weather()[0]);
        let half_life =
            if rain > self.wetness { settings.dryness_halflife } else { settings.wetness_halflife };
        self.wetness = smooth_towards(self.wetness, rain, half_life.into(), elapsed_ticks);
        for (light, target) in self.smooth_eye_light.iter_mut().zip(self.world.eye_light()) {
            *light = smooth_towards(*light, target, settings.eye_brightness_halflife.into(), elapsed_ticks);
        }
    }

    /// The horizontal unit vector towards the sunrise or the sunset, whichever is nearer to the sun.
    pub fn sun_side(&self) -> Vec3 {
        let sun = self.celestial.sun_direction();
        let side = if self.world.sun_direction.is_some() { sun.with_y(0.0) } else { Vec3::X * sun.x };
        side.normalize_or(Vec3::X)
    }

    /// Converts the world-space `direction` to a view-space position at distance 100, the convention of `sunPosition`.
    pub fn to_sky_position(&self, direction: Vec3) -> Vec3 {
        self.camera.rotation.conjugate() * direction * 100.0
    }

    pub fn get_rebased_position(&self, camera: &Camera) -> Vec3 {
        (camera.position + self.position_offset).as_vec3()
    }

    pub fn cloud_offset(&self) -> f64 {
        self.total_seconds * CLOUD_SPEED
    }

    pub fn main_hand_light(&self) -> u8 {
        let [main_hand, off_hand] = self.world.held_light;
        if self.settings.old_hand_light { main_hand.max(off_hand) } else { main_hand }
    }

    /// Seconds since the start of the year, and seconds until its end.
    pub fn year_time(&self) -> [u32; 2] {
        const SECONDS_PER_DAY: u32 = 24 * 60 * 60;
        let elapsed =
            self.local_time.ordinal0() * SECONDS_PER_DAY + self.local_time.num_seconds_from_midnight();
        [elapsed, (365 + u32::from(self.local_time.date().leap_year())) * SECONDS_PER_DAY - elapsed]
    }
}
