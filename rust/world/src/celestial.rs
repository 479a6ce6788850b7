//! The positions of the sun and the moon.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use crate::World;
use crate::time::{TICKS_PER_DAY, compute_sky_revolutions};

#[derive(Clone, Copy, Debug, Default)]
pub struct Celestial {
    /// Revolutions since noon, in `0..1`.
    revolutions: f32,
    /// Maps +y to the direction of the sun, and +z to the sky's axis of rotation.
    pub rotation: Quat,
    sun_casts_shadows: bool,
}

impl Celestial {
    /// `path_rotation` is the pack's `sunPathRotation`, in degrees.
    pub fn new(world: &World, path_rotation: f32) -> Self {
        let time = world.dimension.traits().fixed_time.unwrap_or(world.time);
        let revolutions = compute_sky_revolutions((time / TICKS_PER_DAY - 0.25).rem_euclid(1.0)) as f32;
        let rotation =
            Quat::from_rotation_x(-path_rotation.to_radians()) * Quat::from_rotation_z(revolutions * TAU);
        match world.sun_direction.and_then(Vec3::try_normalize) {
            Some(sun) => {
                let rotation = (Quat::from_rotation_arc(rotation * Vec3::Y, sun) * rotation).normalize();
                Self { revolutions, rotation, sun_casts_shadows: sun.y >= 0.0 }
            }
            None => Self { revolutions, rotation, sun_casts_shadows: (revolutions + 0.25).fract() <= 0.5 },
        }
    }

    /// 0 at sunrise, 0.25 at noon and 0.5 at sunset.
    pub fn sun_angle(&self) -> f32 {
        (self.revolutions + 0.25).fract()
    }

    /// [`Self::sun_angle`] for the sun by day and for the moon by night, from 0 to 0.5.
    pub fn shadow_angle(&self) -> f32 {
        let angle = self.sun_angle();
        if angle <= 0.5 { angle } else { angle - 0.5 }
    }

    /// The sine of the sun's elevation without `sunPathRotation`: 1 at noon and -1 at midnight. It determines daylight.
    pub fn sun_height(&self) -> f32 {
        (self.revolutions * TAU).cos()
    }

    pub fn sun_direction(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    /// Maps +y to the direction of the moon.
    pub fn moon_rotation(&self) -> Quat {
        self.rotation * Quat::from_rotation_z(PI)
    }

    /// Maps +y to the direction of the light that casts shadows: the sun or the moon.
    pub fn light_rotation(&self) -> Quat {
        if self.sun_casts_shadows { self.rotation } else { self.moon_rotation() }
    }
}
