//! The lookup table that maps block light and sky light levels to a colour.

use glam::{FloatExt, Vec3, vec3};

use crate::math::encode_rgba8;
use crate::{Dimension, World};

/// The value of `screenBrightness` if the host does not override it: Minecraft's default.
pub const DEFAULT_SCREEN_BRIGHTNESS: f32 = 0.5;

/// Returns 16 by 16 RGBA8 texels, with block light along x and sky light along y.
pub fn compute_lightmap(world: &World, sun_height: f32) -> [u8; 1024] {
    let ambient = world.dimension.traits().ambient_light;
    let compute_brightness = |level: usize| {
        let level = level as f32 / 15.0;
        (level / (4.0 - 3.0 * level)).lerp(1.0, ambient)
    };
    let block_colors: [Vec3; 16] =
        std::array::from_fn(|level| compute_block_light_color(compute_brightness(level) * 1.5));
    let sky_color = compute_sky_light_color(world, sun_height);
    let night_vision = world.get_scalar_override("nightVision").unwrap_or(0.0);
    let gamma = world.get_scalar_override("screenBrightness").unwrap_or(DEFAULT_SCREEN_BRIGHTNESS);

    let mut table = [0; 1024];
    for (index, output_texel) in table.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let block_color = block_colors[index % 16];
        let light = match world.dimension {
            Dimension::End => block_color.lerp(vec3(0.99, 1.12, 1.0), 0.25),
            _ => raise_black_level(block_color + sky_color * compute_brightness(index / 16)),
        };
        let light = light.min(Vec3::ONE);
        let light = light.lerp(light / light.max_element(), night_vision);
        let inverse_squared = (1.0 - light) * (1.0 - light);
        output_texel.copy_from_slice(&encode_rgba8(
            raise_black_level(light.lerp(1.0 - inverse_squared * inverse_squared, gamma)),
            1.0,
        ));
    }
    table
}

/// Returns the colour of block light: white at a high `strength` and orange at a low one.
fn compute_block_light_color(strength: f32) -> Vec3 {
    strength * vec3(1.0, 0.64 + 0.36 * strength, 0.4 + 0.6 * strength * strength)
}

/// Returns the colour of sky light: white at noon and dim blue at night.
fn compute_sky_light_color(world: &World, sun_height: f32) -> Vec3 {
    let weather_factor: f32 = world.weather().map(|strength| 1.0 - strength * 5.0 / 16.0).iter().product();
    let daylight = 0.2.lerp(1.0, (sun_height * 2.0 + 0.2).clamp(0.0, 1.0) * weather_factor);
    vec3(daylight, daylight, 1.0).lerp(Vec3::ONE, 0.35) * 0.05.lerp(1.0, daylight)
}

/// Blends `light` slightly towards grey, so that light level 0 is not black.
fn raise_black_level(light: Vec3) -> Vec3 {
    light.lerp(Vec3::splat(0.75), 0.04)
}
