//! Computes the sky and fog colours for a time of day. They approximate Minecraft's, which packs are tuned for.

use std::f32::consts::PI;

use glam::{FloatExt, Vec3, Vec4, vec3};

use crate::math::decode_rgb;
use crate::{Dimension, Medium, World};

const OVERWORLD_FOG: Vec3 = decode_rgb(0xc0d8ff);
const GL_EXP2: i32 = 2049;
const GL_LINEAR: i32 = 9729;

#[derive(Clone, Copy, Debug, Default)]
pub struct Fog {
    pub color: Vec3,
    pub start: f32,
    pub end: f32,
    pub density: f32,
    pub mode: i32,
    pub is_cylindrical: bool,
}

impl Fog {
    /// The `fogStart` of the sky's programs. Cylindrical (render distance) fog starts at 0 there, which produces the
    /// sky's gradient.
    pub fn sky_start(&self) -> f32 {
        if self.is_cylindrical { 0.0 } else { self.start }
    }
}

/// All colours are sRGB.
#[derive(Clone, Copy, Debug, Default)]
pub struct Atmosphere {
    pub sky: Vec3,
    pub fog: Fog,
    /// The colour of the sunrise or sunset. Its alpha is 0 for most of the day.
    pub sunset: Vec4,
    pub clouds: Vec3,
    /// The brightness of the stars, from 0 to 0.5.
    pub star_brightness: f32,
}

impl Atmosphere {
    /// `sun_height` ranges from -1 to 1. `facing_sun` is the cosine of the angle between the view direction and the
    /// horizontal direction of the sun.
    pub fn new(world: &World, temperature: f32, sun_height: f32, facing_sun: f32) -> Self {
        let [rain, thunder] = world.weather();
        let daylight = (sun_height * 2.0 + 0.5).clamp(0.0, 1.0);
        let apply_weather =
            |color, weight: f32| desaturate(desaturate(color, 0.6, rain * weight), 0.2, thunder * weight);
        let sky = world.sky_color.unwrap_or_else(|| match world.dimension {
            Dimension::Overworld => apply_weather(compute_clear_sky_color(temperature) * daylight, 0.75),
            Dimension::Nether | Dimension::End => Vec3::ZERO,
        });
        let sunset = compute_sunset_color(sun_height);
        let compute_horizon_color = || {
            let color = OVERWORLD_FOG * vec3(0.06, 0.06, 0.09).lerp(Vec3::ONE, daylight);
            let color = color.lerp(sunset.truncate(), facing_sun.max(0.0) * sunset.w);
            // A shorter render distance blends more of the sky colour into the horizon.
            let distance_factor = 0.25.lerp(1.0, (world.render_distance / 512.0).clamp(0.0, 1.0));
            sky.lerp(color, distance_factor.powf(0.25))
                * (1.0 - vec3(0.5, 0.5, 0.4) * rain)
                * (1.0 - 0.5 * thunder)
        };
        let fog = compute_fog(world, compute_horizon_color);
        Self {
            sky,
            fog: Fog { color: world.fog_color.unwrap_or(fog.color), ..fog },
            sunset,
            clouds: apply_weather(vec3(0.1, 0.1, 0.15).lerp(Vec3::ONE, daylight), 0.95),
            star_brightness: (0.75 - sun_height * 2.0).clamp(0.0, 1.0).powi(2) * 0.5 * (1.0 - rain),
        }
    }
}

/// Returns the sky colour at noon in clear weather. A higher `temperature` makes it slightly greener.
fn compute_clear_sky_color(temperature: f32) -> Vec3 {
    decode_rgb(0x7fa1ff).lerp(decode_rgb(0x6eb1ff), temperature / 2.0)
}

/// Blends an sRGB `color` towards white of the same value until it is no more saturated than Minecraft's sky. Packs derive
/// their ambient light from `skyColor` with curves that assume that range.
pub fn limit_sky_saturation(color: Vec3) -> Vec3 {
    const MAX_SATURATION: f32 = 0.5;
    let value = color.max_element();
    let chroma = value - color.min_element();
    if chroma > MAX_SATURATION * value {
        Vec3::splat(value).lerp(color, MAX_SATURATION * value / chroma)
    } else {
        color
    }
}

/// Blends `color` by `amount` towards a grey whose luminance is `brightness` times that of `color`.
fn desaturate(color: Vec3, brightness: f32, amount: f32) -> Vec3 {
    color.lerp(Vec3::splat(color.dot(vec3(0.3, 0.59, 0.11)) * brightness), amount)
}

fn compute_sunset_color(sun_height: f32) -> Vec4 {
    let progress = sun_height / 0.8 + 0.5;
    if !(0.0..=1.0).contains(&progress) {
        return Vec4::ZERO;
    }
    vec3(0.7 + 0.3 * progress, 0.2 + 0.7 * progress * progress, 0.2).extend((progress * PI).sin().powi(2))
}

fn compute_fog(world: &World, compute_horizon_color: impl Fn() -> Vec3) -> Fog {
    let far = world.render_distance;
    let spherical_fog =
        |color, start, end| Fog { color, start, end, density: 0.0, mode: GL_LINEAR, is_cylindrical: false };
    let cylindrical_fog = |color| Fog {
        is_cylindrical: true,
        ..spherical_fog(color, far - (far / 10.0).clamp(4.0, 64.0), far)
    };
    match (world.eye_medium, world.dimension) {
        (Medium::Water, _) => {
            Fog { density: 0.05, mode: GL_EXP2, ..spherical_fog(decode_rgb(0x10248c), -8.0, far.min(96.0)) }
        }
        (Medium::Lava, _) => spherical_fog(decode_rgb(0x991a00), 0.25, 1.0),
        (Medium::PowderSnow, _) => spherical_fog(decode_rgb(0x9fbbc8), 0.0, 2.0),
        (Medium::Air, Dimension::Overworld) => cylindrical_fog(compute_horizon_color()),
        (Medium::Air, Dimension::Nether) => {
            spherical_fog(decode_rgb(0x330808), far * 0.05, far.min(192.0) * 0.5)
        }
        (Medium::Air, Dimension::End) => cylindrical_fog(decode_rgb(0x181318)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_only_saturated_sky_colors() {
        assert_eq!(limit_sky_saturation(vec3(0.0, 0.75, 1.0)), vec3(0.5, 0.875, 1.0));
        for color in [Vec3::ZERO, Vec3::ONE, vec3(0.385, 0.454, 0.55)] {
            assert_eq!(limit_sky_saturation(color), color);
        }
    }
}
