//! The camera through which a pack sees the scene.

use gdiris_pack::plan::{GeometryKind, ShadowSettings};
use gdiris_world::{Camera, SkyDraw, Uniforms};
use glam::{Affine3A, Mat3, Mat4};

use crate::analysis::WorldFrame;

/// Minecraft's sea level, which packs assume.
pub const SEA_LEVEL: f32 = 63.0;

#[derive(Clone, Copy, Debug)]
pub struct ExtractedView {
    /// In the pack's coordinates.
    pub camera: Camera,
    /// In the scene's coordinates. The basis is a rotation.
    pub transform: Affine3A,
    pub world_frame: WorldFrame,
    /// Whether Godot's background shows where the pack draws no geometry, in place of the pack's sky.
    pub keeps_background: bool,
    /// Whether the game's camera has a negative scale. The pack draws without it, and the image is flipped afterward.
    pub is_mirrored: bool,
    /// The far plane of the game's camera.
    pub far: f32,
    pub render_distance: f32,
    pub lod_threshold: f32,
    /// From [`compute_depth_mapping`].
    pub depth_mapping: [f32; 2],
}

impl ExtractedView {
    /// Returns the parts of the sky, the clouds and the weather that are drawn in this view.
    pub fn select_sky_draws(&self, uniforms: &Uniforms) -> Vec<SkyDraw> {
        let mut draws = uniforms.sky_draws();
        // Clouds write depth, and so would cover the game's background.
        draws.retain(|draw| !self.keeps_background || draw.kind != GeometryKind::Clouds);
        draws
    }

    /// The rotation from the shadow map's view space to the scene's coordinates. `shadow_view` is `shadowModelView`.
    pub fn compute_shadow_basis(&self, shadow_view: Mat4) -> Mat3 {
        self.world_frame.rotation().transpose() * Mat3::from_mat4(shadow_view).transpose()
    }

    /// The greatest distance of a shadow caster from the camera. Packs distort the shadow map and stretch its depth,
    /// so the map's own box would cull casters that land on it.
    pub fn compute_caster_distance(&self, shadow: &ShadowSettings) -> f32 {
        shadow.cull_distance.unwrap_or(shadow.distance.max(self.render_distance))
    }
}

/// The scale and the offset that convert a reversed depth under a projection with the far plane `pack_far` into one
/// under the same projection with the far plane `far`.
pub fn compute_depth_mapping(near: f32, far: f32, pack_far: f32, is_orthographic: bool) -> [f32; 2] {
    // Both depths are 1 at the near plane and linear in each other, so the pack's depth at `far` fixes the mapping.
    let depth_at_far = if is_orthographic {
        (pack_far - far) / (pack_far - near)
    } else {
        near * (pack_far - far) / (far * (pack_far - near))
    };
    [1.0 / (1.0 - depth_at_far), -depth_at_far / (1.0 - depth_at_far)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_depth_between_far_planes() {
        let get_depth = |distance: f32, far: f32| 0.5 * (far - distance) / (distance * (far - 0.5));
        for pack_far in [40.0, 1000.0] {
            let [scale, offset] = compute_depth_mapping(0.5, 100.0, pack_far, false);
            assert!((get_depth(20.0, pack_far) * scale + offset - get_depth(20.0, 100.0)).abs() < 1e-6);
        }
    }
}
