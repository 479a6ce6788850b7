//! Reads a local light, which a pack gets as block light.

use gdiris_lighting::PunctualLight;
use godot::classes::light_3d::Param;
use godot::classes::{Light3D, SpotLight3D};
use godot::prelude::*;

use crate::convert::{to_rgba, to_vec3};

/// Keeps the exponent of a cone with a hard edge finite.
const MIN_ANGLE_ATTENUATION: f32 = 0.01;

/// `None` if the light adds nothing.
pub fn read_light(light: &Gd<Light3D>, transform: Transform3D) -> Option<PunctualLight> {
    let intensity = light.get_param(Param::ENERGY) * to_rgba(light.get_color()).truncate().max_element();
    let range = light.get_param(Param::RANGE);
    if !(intensity > 0.0 && range > 0.0) || light.is_negative() || light.is_editor_only() {
        return None;
    }
    // Block light is a perceptual scale, on which an energy of 1 is as bright as glowstone.
    let brightness = intensity.sqrt().min(1.0);
    let is_spot = light.clone().try_cast::<SpotLight3D>().is_ok();
    Some(PunctualLight {
        position: to_vec3(transform.origin),
        range,
        scaled_direction: to_vec3(-transform.basis.col_c().try_normalized()? * brightness),
        cos_cone_angle: if is_spot {
            light.get_param(Param::SPOT_ANGLE).to_radians().cos()
        } else {
            PunctualLight::OMNI_COS_CONE_ANGLE
        },
        cone_exponent: light.get_param(Param::SPOT_ATTENUATION).max(MIN_ANGLE_ATTENUATION).recip(),
    })
}
