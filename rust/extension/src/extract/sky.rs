//! Reads the game's directional lights and its background.

use gdiris_scene::analysis::DirectionalLight;
use gdiris_world::limit_sky_saturation;
use glam::Vec3;
use godot::classes::environment::{AmbientSource, BgMode};
use godot::classes::light_3d::Param;
use godot::classes::{Camera3D, DirectionalLight3D, Environment, PanoramaSkyMaterial, ProceduralSkyMaterial};
use godot::prelude::*;

use crate::convert::{to_rgba, to_vec3};

/// A panorama's brightness is unknown, but one that is dimmed below this factor is dark whatever it shows.
const MAX_DARK_PANORAMA_ENERGY: f32 = 0.1;

pub fn read_directional_light(light: &DirectionalLight3D) -> Option<DirectionalLight> {
    let radiance = to_linear(light.get_color()) * light.get_param(Param::ENERGY);
    let direction = to_vec3(light.get_global_basis().col_c()).try_normalize()?;
    if light.is_negative() || light.is_editor_only() {
        None
    } else {
        Some(DirectionalLight { direction, radiance })
    }
}

/// The mean linear color of the background above the horizon, if it is known.
pub fn read_background_color(environment: &Environment) -> Option<Vec3> {
    let color = match (environment.get_background(), get_procedural_sky(environment)) {
        (BgMode::COLOR, _) => to_linear(environment.get_bg_color()),
        (BgMode::SKY, Some(sky)) => {
            let mean = (to_linear(sky.get_sky_top_color()) + to_linear(sky.get_sky_horizon_color())) / 2.0;
            mean * sky.get_sky_energy_multiplier() * sky.get_energy_multiplier()
        }
        (BgMode::SKY, None) => {
            let panorama = environment.get_sky()?.get_material()?.try_cast::<PanoramaSkyMaterial>().ok();
            let energy = panorama.map_or(1.0, |sky| sky.get_energy_multiplier())
                * environment.get_bg_energy_multiplier();
            return if energy < MAX_DARK_PANORAMA_ENERGY { Some(Vec3::ZERO) } else { None };
        }
        _ => return None,
    };
    Some(color * environment.get_bg_energy_multiplier())
}

/// The linear ambient light that comes from `ambient_light_color`.
pub fn read_ambient_color(environment: &Environment) -> Vec3 {
    let weight = match (environment.get_ambient_source(), environment.get_background()) {
        (AmbientSource::COLOR, _) => 1.0,
        (AmbientSource::SKY, _) | (AmbientSource::BG, BgMode::SKY) => {
            1.0 - environment.get_ambient_light_sky_contribution()
        }
        _ => 0.0,
    };
    to_linear(environment.get_ambient_light_color()) * environment.get_ambient_light_energy() * weight
}

/// Whether the background shows content that a pack's sky must not cover.
pub fn keeps_background(camera: &Camera3D, environment: Option<&Environment>) -> bool {
    camera.get_viewport().is_some_and(|viewport| viewport.has_transparent_background())
        || environment.is_some_and(|environment| {
            [BgMode::CANVAS, BgMode::CAMERA_FEED].contains(&environment.get_background())
        })
}

/// The colors that an environment defines.
#[derive(Default)]
pub struct EnvironmentColors {
    pub sky: Option<Color>,
    /// The fog's color, or the horizon's if fog is disabled.
    pub fog: Option<Color>,
}

impl EnvironmentColors {
    pub fn from_environment(environment: &Environment) -> Self {
        let mut colors = match (environment.get_background(), get_procedural_sky(environment)) {
            (BgMode::COLOR, _) => {
                let color = Some(environment.get_bg_color());
                Self { sky: color, fog: color }
            }
            (BgMode::SKY, Some(sky)) => {
                Self { sky: Some(sky.get_sky_top_color()), fog: Some(sky.get_sky_horizon_color()) }
            }
            _ => Self::default(),
        };
        colors.sky = colors.sky.map(|color| {
            let [red, green, blue] = limit_sky_saturation(to_rgba(color).truncate()).to_array();
            Color::from_rgb(red, green, blue)
        });
        if environment.is_fog_enabled() {
            colors.fog = Some(environment.get_fog_light_color());
        }
        colors
    }
}

fn get_procedural_sky(environment: &Environment) -> Option<Gd<ProceduralSkyMaterial>> {
    environment.get_sky()?.get_material()?.try_cast().ok()
}

fn to_linear(color: Color) -> Vec3 {
    to_rgba(color.srgb_to_linear()).truncate()
}
