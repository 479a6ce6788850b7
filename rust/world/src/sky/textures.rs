//! The sky's textures, and placeholders for Minecraft's resources. The sun and the moon are blended additively, so
//! black is transparent.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};
use image::{Rgba, RgbaImage, imageops};

use super::clouds;
use crate::math::{Random, decode_rgb, encode_rgba8};

/// The width and height of the sun's texture and of each moon phase. The body spans the central quarter of each axis.
const BODY_TEXTURE_SIZE: u32 = 32;
const WEATHER_SIZE: (u32, u32) = (64, 256);

/// Creates a square body with a halo. `shade_point` returns the body's colour at a point with coordinates in `-1..1`.
fn create_celestial_body(halo: Vec3, mut shade_point: impl FnMut(Vec2) -> Vec3) -> RgbaImage {
    RgbaImage::from_fn(BODY_TEXTURE_SIZE, BODY_TEXTURE_SIZE, |x, y| {
        let point = ((vec2(x as f32, y as f32) + 0.5) / BODY_TEXTURE_SIZE as f32 - 0.5) * 8.0;
        let halo_intensity = (1.0 - point.length() / 3.8).max(0.0).powi(2);
        Rgba(encode_rgba8(
            if point.abs().max_element() < 1.0 { shade_point(point) } else { halo * halo_intensity },
            1.0,
        ))
    })
}

pub fn create_sun() -> RgbaImage {
    create_celestial_body(decode_rgb(0xd8a850), |point| {
        if point.abs().max_element() < 0.75 { decode_rgb(0xffffe0) } else { decode_rgb(0xffe890) }
    })
}

/// Creates a sheet of 4 columns and 2 rows, in waning order from the full moon at the top left.
pub fn create_moon_phases() -> RgbaImage {
    let mut sheet = RgbaImage::new(BODY_TEXTURE_SIZE * 4, BODY_TEXTURE_SIZE * 2);
    for phase in 0..8 {
        let (sin, cos) = (phase as f32 / 8.0 * TAU).sin_cos();
        let mut random = Random(3);
        let moon = create_celestial_body(decode_rgb(0x283048) * (0.55 + 0.45 * cos), |point| {
            let is_lit = (1.0 - point.x * point.x).sqrt() * cos - point.x * sin > 0.0;
            let albedo = if random.next_f32() < 0.3 { decode_rgb(0xa0a8c0) } else { decode_rgb(0xdce4f4) };
            albedo * if is_lit { 1.0 } else { 0.12 }
        });
        imageops::replace(
            &mut sheet,
            &moon,
            (phase % 4 * BODY_TEXTURE_SIZE).into(),
            (phase / 4 * BODY_TEXTURE_SIZE).into(),
        );
    }
    sheet
}

/// Creates a transparent, vertically tiling texture with `count` particles at random positions.
fn create_precipitation(count: u32, (particle_width, particle_height): (u32, u32), color: Vec3) -> RgbaImage {
    let (width, height) = WEATHER_SIZE;
    let mut random = Random(count.into());
    let mut sheet = RgbaImage::from_pixel(width, height, Rgba(encode_rgba8(color, 0.0)));
    for _ in 0..count {
        let [left, top] =
            [width - particle_width, height].map(|limit| random.next_in_range(0.0, limit as f32) as u32);
        let particle = Rgba(encode_rgba8(color, random.next_in_range(0.5, 0.9)));
        for index in 0..particle_width * particle_height {
            sheet.put_pixel(left + index % particle_width, (top + index / particle_width) % height, particle);
        }
    }
    sheet
}

fn create_rain() -> RgbaImage {
    create_precipitation(18, (1, 22), vec3(0.42, 0.55, 0.85))
}

fn create_snow() -> RgbaImage {
    create_precipitation(20, (3, 3), Vec3::ONE)
}

/// Creates a texture with rain in the left half and snow in the right half.
pub fn create_rain_and_snow() -> RgbaImage {
    let (width, height) = WEATHER_SIZE;
    let mut sheet = RgbaImage::new(width * 2, height);
    imageops::replace(&mut sheet, &create_rain(), 0, 0);
    imageops::replace(&mut sheet, &create_snow(), width.into(), 0);
    sheet
}

/// Creates violet noise.
pub fn create_end_sky() -> RgbaImage {
    let mut random = Random(5);
    RgbaImage::from_fn(128, 128, |_, _| {
        Rgba(encode_rgba8(decode_rgb(0x9878b8) * random.next_in_range(0.4, 1.0), 1.0))
    })
}

/// Creates grey noise, which can replace most block textures that packs use as a noise source.
fn create_grey_noise() -> RgbaImage {
    let mut random = Random(4);
    RgbaImage::from_fn(16, 16, |_, _| Rgba(encode_rgba8(Vec3::splat(random.next_in_range(0.55, 0.85)), 1.0)))
}

/// Creates a placeholder for the Minecraft resource `name`, such as `minecraft:textures/environment/clouds.png`.
pub fn create_resource_placeholder(name: &str) -> RgbaImage {
    use gdiris_pack::plan::SurfaceMap;

    let create_default_map = |map| RgbaImage::from_pixel(16, 16, Rgba(crate::atlas::get_default_texel(map)));
    let file = name.rsplit(['/', ':']).next().unwrap_or(name);
    match file.strip_suffix(".png").unwrap_or(file) {
        "sun" => create_sun(),
        "end_sky" => create_end_sky(),
        "moon_phases" => create_moon_phases(),
        // Packs that ray-march this texture assume Minecraft's size of 256 by 256.
        "clouds" => clouds::create_texture(256),
        "rain" => create_rain(),
        "snow" if name.contains("environment") => create_snow(),
        stem if stem.ends_with("_n") => create_default_map(SurfaceMap::Normals),
        stem if stem.ends_with("_s") => create_default_map(SurfaceMap::Specular),
        _ => create_grey_noise(),
    }
}
