//! The world state that the host application provides.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Dimension;
use crate::time::TICKS_PER_DAY;

/// All state of a frame that a pack can read, except the camera. The unit of length is one block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct World {
    /// The time in ticks, 24000 per day: 0 is morning, 6000 noon and 18000 midnight. Whole days are added to
    /// [`Self::day`].
    pub time: f64,
    /// The day number. It determines the moon phase, which is full at multiples of 8.
    pub day: i32,
    /// The rain strength, from 0 to 1.
    pub rain: f32,
    /// The thunder strength, from 0 to 1.
    pub thunder: f32,
    pub eye_medium: Medium,
    /// Block light and sky light at the camera, from 0 to 15.
    pub eye_brightness: [u8; 2],
    /// A Minecraft biome name. An unknown one has the climate of `plains`.
    pub biome: String,
    pub dimension: Dimension,
    /// Minecraft item names for the main hand and the off hand. An empty string means no item.
    pub held_items: [String; 2],
    /// The light level emitted by the item in each hand, from 0 to 15.
    pub held_light: [u8; 2],
    /// The `far` uniform, in blocks.
    pub render_distance: f32,
    /// In sRGB. If `None`, it is computed from the time, the weather and the biome.
    pub sky_color: Option<Vec3>,
    /// In sRGB. If `None`, it is computed from the sky colour and [`Self::eye_medium`].
    pub fog_color: Option<Vec3>,
    /// The direction towards the sun. If `None`, it is computed from the time and `sunPathRotation`, as many packs
    /// assume.
    pub sun_direction: Option<Vec3>,
    pub cloud_height: f32,
    /// Overrides of standard uniforms, by name. Matrices are in column-major order.
    pub uniforms: BTreeMap<String, Vec<f64>>,
}

/// The medium that contains the camera. The discriminant is `isEyeInWater`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Medium {
    #[default]
    Air,
    Water,
    Lava,
    PowderSnow,
}

impl Default for World {
    fn default() -> Self {
        Self {
            time: 6000.0,
            day: 0,
            rain: 0.0,
            thunder: 0.0,
            eye_medium: Medium::Air,
            eye_brightness: [0, 15],
            biome: "plains".into(),
            dimension: Dimension::Overworld,
            held_items: Default::default(),
            held_light: [0, 0],
            render_distance: 192.0,
            sky_color: None,
            fog_color: None,
            sun_direction: None,
            cloud_height: 192.0,
            uniforms: BTreeMap::new(),
        }
    }
}

impl World {
    pub(crate) fn time_of_day(&self) -> f64 {
        // `rem_euclid` rounds a tiny negative time up to a whole day; the second remainder maps that to 0.
        self.time.rem_euclid(TICKS_PER_DAY) % TICKS_PER_DAY
    }

    pub(crate) fn total_days(&self) -> i32 {
        self.day.saturating_add(self.time.div_euclid(TICKS_PER_DAY) as i32)
    }

    pub(crate) fn moon_phase(&self) -> i32 {
        self.total_days().rem_euclid(8)
    }

    /// The effective rain and thunder strengths, clamped to `0..=1`. Both are 0 outside the Overworld.
    pub(crate) fn weather(&self) -> [f32; 2] {
        let limit = f32::from(self.dimension == Dimension::Overworld);
        [self.rain, self.thunder].map(|strength| strength.max(0.0).min(limit))
    }

    /// [`Self::eye_brightness`] on the lightmap's scale of 0 to 240.
    pub(crate) fn eye_light(&self) -> [f64; 2] {
        self.eye_brightness.map(|level| f64::from(level.min(15)) * 16.0)
    }

    /// Returns the override of the scalar uniform `name` in [`Self::uniforms`], if there is one.
    pub(crate) fn get_scalar_override(&self, name: &str) -> Option<f32> {
        Some(*self.uniforms.get(name)?.first()? as f32)
    }
}
