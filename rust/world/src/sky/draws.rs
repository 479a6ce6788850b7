//! Selects the visible parts of the sky for a frame, with their transforms and colours.

use gdiris_pack::plan::GeometryKind;
use glam::{Mat4, Quat, Vec3, Vec4, dvec3, vec3, vec4};

use super::shapes::{DOME_RADIUS, WEATHER_REPEAT};
use super::{SEA_LEVEL, SkyDraw, clouds};
use crate::biome::Precipitation;
use crate::inputs::UniformInputs;
use crate::{Dimension, Medium};

/// Fall speeds, in blocks per second.
const RAIN_SPEED: f64 = 10.0;
const SNOW_SPEED: f64 = 1.2;
const END_SKY_BRIGHTNESS: f32 = 40.0 / 255.0;

pub fn collect_draws(inputs: &UniformInputs) -> Vec<SkyDraw> {
    let UniformInputs { world, celestial, atmosphere, .. } = inputs;
    // The sky is scaled down for a very short render distance, so that it stays inside the far clip plane.
    let scale = (world.render_distance / 32.0).clamp(0.01, 1.0);
    let horizontal_scale = (2.0 * world.render_distance / DOME_RADIUS).max(0.001);
    let dome_transform = Mat4::from_scale(vec3(horizontal_scale, scale, horizontal_scale));
    let rotate_and_scale = |rotation| Mat4::from_quat(rotation) * Mat4::from_scale(Vec3::splat(scale));
    match world.dimension {
        Dimension::Overworld => {}
        Dimension::Nether => {
            return vec![create_draw(
                GeometryKind::SkyDome,
                dome_transform,
                atmosphere.fog.color.extend(1.0),
            )];
        }
        Dimension::End => {
            let color = Vec3::splat(END_SKY_BRIGHTNESS).extend(1.0);
            // The box's corners are 173 blocks away, and the far plane is at four times the render distance.
            let box_scale = (world.render_distance / 48.0).clamp(0.001, 1.0);
            return vec![create_draw(GeometryKind::SkyBox, Mat4::from_scale(Vec3::splat(box_scale)), color)];
        }
    }

    let celestial_color = Vec4::ONE.with_w(1.0 - world.weather()[0]);
    let sun_side = inputs.sun_side();
    let sunset_transform = rotate_and_scale(Quat::from_rotation_y((-sun_side.z).atan2(sun_side.x)))
        * Mat4::from_scale(vec3(1.0, atmosphere.sunset.w.max(0.01), 1.0));
    let column = (world.moon_phase() % 4) as f32;
    let row = (world.moon_phase() / 4) as f32;
    let moon_uv_transform = vec4(0.25, 0.5, column * 0.25, row * 0.5);
    // A scene's ground may be below Minecraft's sea level, so the camera is underground only if it also has no sky
    // light.
    let is_underground = inputs.camera.position.y < SEA_LEVEL && world.eye_brightness[1] == 0;
    let draws = [
        create_draw(GeometryKind::SkyDome, dome_transform, atmosphere.sky.extend(1.0)),
        create_draw(GeometryKind::Sunset, sunset_transform, atmosphere.sunset),
        create_draw(GeometryKind::Sun, rotate_and_scale(celestial.rotation), celestial_color),
        SkyDraw {
            uv_transform: moon_uv_transform,
            ..create_draw(GeometryKind::Moon, rotate_and_scale(celestial.moon_rotation()), celestial_color)
        },
        create_draw(
            GeometryKind::Stars,
            rotate_and_scale(celestial.rotation),
            Vec4::splat(atmosphere.star_brightness),
        ),
        create_draw(GeometryKind::Void, dome_transform, Vec4::W * f32::from(is_underground)),
        create_cloud_draw(inputs),
        create_weather_draw(inputs),
    ];
    draws.into_iter().filter(|draw| draw.color.w > 0.0).collect()
}

fn create_draw(kind: GeometryKind, transform: Mat4, color: Vec4) -> SkyDraw {
    SkyDraw { kind, transform, color, uv_transform: vec4(1.0, 1.0, 0.0, 0.0), light: [240.0; 2] }
}

/// The cloud mesh moves west, and is offset by whole periods so that it stays above the camera.
fn create_cloud_draw(inputs: &UniformInputs) -> SkyDraw {
    let origin =
        dvec3(-inputs.cloud_offset(), inputs.world.cloud_height.into(), 0.0) - inputs.camera.position;
    let periods = (origin / clouds::PERIOD).round().with_y(0.0);
    let transform = Mat4::from_translation((origin - periods * clouds::PERIOD).as_vec3());
    create_draw(GeometryKind::Clouds, transform, inputs.atmosphere.clouds.extend(0.8))
}

/// The precipitation quads follow the camera. There is no occlusion data, so their opacity follows the camera's sky
/// light.
fn create_weather_draw(inputs: &UniformInputs) -> SkyDraw {
    let UniformInputs { world, biome, .. } = inputs;
    let light = world.eye_light().map(|light| light as f32);
    let has_precipitation = biome.precipitation != Precipitation::None && world.eye_medium == Medium::Air;
    let strength = f32::from(has_precipitation) * world.weather()[0] * (light[1] / 240.0).powi(2);
    let (u_offset, speed) =
        if biome.precipitation == Precipitation::Snow { (0.5, SNOW_SPEED) } else { (0.0, RAIN_SPEED) };
    let scroll = (-(inputs.total_seconds * speed + inputs.camera.position.y) / f64::from(WEATHER_REPEAT))
        .rem_euclid(1.0);
    SkyDraw {
        uv_transform: vec4(0.5, 1.0, u_offset, scroll as f32),
        light,
        ..create_draw(GeometryKind::Weather, Mat4::IDENTITY, Vec4::ONE.with_w(strength))
    }
}
