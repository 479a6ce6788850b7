//! The view and projection matrices of the shadow pass.

use std::f32::consts::FRAC_PI_2;

use gdiris_pack::plan::ShadowSettings;
use glam::camera::rh::proj::opengl;
use glam::{DVec3, Mat4, Quat, Vec3};

/// The distance from the player to the shadow camera, towards the light.
const EYE_DISTANCE: f32 = 100.0;

/// A `shadowNearPlane` or `shadowFarPlane` with this value selects the render distance.
const AUTOMATIC_PLANE: f32 = -1.0;

/// Returns `shadowModelView`, which looks at the player from the light. `light_rotation` maps +y to the light's
/// direction.
///
/// The view is centred on the world grid cell that contains `camera_position`, so that shadow texels do not shift as
/// the camera moves.
pub fn compute_model_view(settings: &ShadowSettings, light_rotation: Quat, camera_position: DVec3) -> Mat4 {
    let interval = f64::from(settings.interval_size.abs());
    let offset_in_cell = if interval > 0.0 {
        camera_position.rem_euclid(DVec3::splat(interval)) - interval / 2.0
    } else {
        DVec3::ZERO
    };
    Mat4::from_quat(Quat::from_rotation_x(FRAC_PI_2) * light_rotation.conjugate())
        * Mat4::from_translation(offset_in_cell.as_vec3())
}

pub fn compute_projection(settings: &ShadowSettings, render_distance: f32) -> Mat4 {
    let resolve_plane =
        |configured: f32, automatic: f32| if configured == AUTOMATIC_PLANE { automatic } else { configured };
    let near = resolve_plane(settings.near_plane, -render_distance);
    let far = resolve_plane(settings.far_plane, render_distance);
    let eye_offset = Mat4::from_translation(Vec3::NEG_Z * EYE_DISTANCE);
    if let Some(fov) = settings.fov {
        return opengl::perspective(fov.to_radians(), 1.0, near.max(0.05), far) * eye_offset;
    }
    let half_extent = settings.distance;
    let orthographic = opengl::orthographic(-half_extent, half_extent, -half_extent, half_extent, near, far);
    // With a negative near plane, the depth range is already centred on the player and needs no eye offset.
    if near < 0.0 { orthographic } else { orthographic * eye_offset }
}
