//! Builds the [`World`] from the renderer's properties and the scene's light and environment.

use gdiris_scene::analysis::{AnalysisSettings, SceneConditions};
use gdiris_world::{Dimension, Medium, World, check_uniform_name};
use glam::Vec3;
use godot::prelude::*;

use super::IrisRenderer;
use crate::convert::to_mat4;
use crate::extract::{EnvironmentColors, SceneGlobals};
use crate::session::SceneSettings;

const MAX_LIGHT_LEVEL: i32 = 15;

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq)]
#[godot(via = i64)]
pub enum EyeMedium {
    Air,
    Water,
    Lava,
    PowderSnow,
    #[default]
    Auto,
}

impl EyeMedium {
    fn to_medium(self) -> Option<Medium> {
        match self {
            Self::Air => Some(Medium::Air),
            Self::Water => Some(Medium::Water),
            Self::Lava => Some(Medium::Lava),
            Self::PowderSnow => Some(Medium::PowderSnow),
            Self::Auto => None,
        }
    }
}

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq)]
#[godot(via = i64)]
pub enum WorldDimension {
    #[default]
    Overworld,
    Nether,
    End,
}

impl From<WorldDimension> for Dimension {
    fn from(dimension: WorldDimension) -> Self {
        match dimension {
            WorldDimension::Overworld => Self::Overworld,
            WorldDimension::Nether => Self::Nether,
            WorldDimension::End => Self::End,
        }
    }
}

impl IrisRenderer {
    /// Warns once for each name. This is polled, because a script can add a key without calling a setter.
    pub(super) fn warn_of_unknown_uniforms(&mut self) {
        if self.uniforms.is_empty() || self.state.is_preview {
            return;
        }
        for name in self.uniforms.keys_array().iter_shared().map(|name| name.to_string()) {
            if self.state.checked_uniform_names.insert(name.clone())
                && let Some(message) = check_uniform_name(&name)
            {
                if self.is_in_edited_scene() {
                    self.update_inspector();
                } else {
                    godot_warn!("gdiris: IrisRenderer.uniforms: {message}");
                }
            }
        }
    }

    pub(super) fn build_scene_settings(&self) -> SceneSettings {
        let analysis = AnalysisSettings {
            has_fixed_time: self.time >= 0.0,
            sea_level: if self.detect_sea_level { None } else { Some(self.sea_level) },
            has_fixed_eye_state: self.eye_medium != EyeMedium::Auto && self.eye_brightness.y >= 0,
        };
        SceneSettings { analysis, uses_scene_sky: self.use_scene_sky }
    }

    /// Each property that is set wins over the value in `conditions`.
    pub(super) fn build_world(&self, globals: &SceneGlobals, conditions: &SceneConditions) -> World {
        let eye_medium = self.eye_medium.to_medium().unwrap_or(conditions.eye_medium);
        let eye_brightness = [0, 1].map(|index| {
            let is_set = self.eye_brightness.to_array()[index] >= 0;
            if is_set {
                to_light_levels(self.eye_brightness)[index]
            } else {
                conditions.eye_brightness[index]
            }
        });
        let is_time_from_scene = self.time < 0.0;
        // An environment's colors are valid only at the scene's own time of day, and only in air.
        let scene_colors = match &globals.environment {
            Some(environment) if is_time_from_scene && eye_medium == Medium::Air => {
                EnvironmentColors::from_environment(environment)
            }
            _ => EnvironmentColors::default(),
        };
        World {
            time: if is_time_from_scene { conditions.time } else { self.time },
            day: self.day,
            rain: self.rain,
            thunder: self.thunder,
            eye_medium,
            eye_brightness,
            biome: self.biome.to_string(),
            dimension: self.dimension.into(),
            held_items: [0, 1].map(|hand| self.held_items.get(hand).unwrap_or_default().to_string()),
            held_light: to_light_levels(self.held_light),
            render_distance: if self.render_distance > 0.0 {
                self.render_distance
            } else {
                conditions.render_distance
            },
            sky_color: select_color(self.sky_color, scene_colors.sky),
            fog_color: select_color(self.fog_color, scene_colors.fog),
            sun_direction: if self.follow_sun_direction { conditions.sun_direction } else { None },
            cloud_height: self.cloud_height,
            uniforms: self
                .uniforms
                .iter_shared()
                .map(|(name, value)| (name.to_string(), to_components(&value)))
                .collect(),
        }
    }
}

/// Returns `property_color` unless its alpha is 0, and `scene_color` otherwise.
fn select_color(property_color: Color, scene_color: Option<Color>) -> Option<Vec3> {
    let color = if property_color.a > 0.0 { property_color } else { scene_color? };
    Some(Vec3::new(color.r, color.g, color.b))
}

fn to_light_levels(levels: Vector2i) -> [u8; 2] {
    levels.to_array().map(|level| level.clamp(0, MAX_LIGHT_LEVEL) as u8)
}

/// Returns the components of a number, vector, color, projection or array of numbers, and none for other types.
fn to_components(value: &Variant) -> Vec<f64> {
    let widen = |components: &[f32]| components.iter().copied().map(f64::from).collect();
    match value.get_type() {
        VariantType::VECTOR2 | VariantType::VECTOR2I => {
            widen(&value.try_to_relaxed::<Vector2>().unwrap_or_default().to_array())
        }
        VariantType::VECTOR3 | VariantType::VECTOR3I => {
            widen(&value.try_to_relaxed::<Vector3>().unwrap_or_default().to_array())
        }
        VariantType::VECTOR4 | VariantType::VECTOR4I => {
            widen(&value.try_to_relaxed::<Vector4>().unwrap_or_default().to_array())
        }
        VariantType::COLOR => {
            let color: Color = value.to();
            widen(&[color.r, color.g, color.b, color.a])
        }
        VariantType::PROJECTION => widen(&to_mat4(value.to()).to_cols_array()),
        VariantType::ARRAY => value.try_to_relaxed::<PackedFloat64Array>().unwrap_or_default().to_vec(),
        _ => value.try_to_relaxed::<f64>().into_iter().collect(),
    }
}
