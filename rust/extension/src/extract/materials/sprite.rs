//! Reads a sprite's material from its node, since the material itself is private.

use gdiris_scene::material::{
    Billboard, MaterialDescriptor, Opacity, PbrInputs, SurfaceMaps, VertexColor, VisibleFaces,
};
use godot::classes::sprite_base_3d::{AlphaCutMode, DrawFlags};
use godot::classes::{SpriteBase3D, Texture2D};
use godot::prelude::*;

use super::standard::{is_linear_filter, to_billboard};
use super::textures::TextureCache;

const UNSUPPORTED_FLAGS: [(DrawFlags, &str); 2] =
    [(DrawFlags::DISABLE_DEPTH_TEST, "no_depth_test"), (DrawFlags::FIXED_SIZE, "fixed_size")];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SpriteMaterial {
    texture: Gd<Texture2D>,
    opacity: Opacity,
    alpha_threshold_bits: u32,
    has_linear_filter: bool,
    billboard: Billboard,
    faces: VisibleFaces,
    is_unshaded: bool,
    render_priority: i32,
    pub unsupported_property: Option<&'static str>,
}

impl SpriteMaterial {
    pub fn from_node(node: &SpriteBase3D, texture: Gd<Texture2D>) -> Self {
        Self {
            texture,
            opacity: match node.get_alpha_cut_mode() {
                _ if !node.get_draw_flag(DrawFlags::TRANSPARENT) => Opacity::Solid,
                AlphaCutMode::DISABLED => Opacity::Translucent,
                AlphaCutMode::OPAQUE_PREPASS if node.get_modulate().a < 1.0 => Opacity::Translucent,
                _ => Opacity::Cutout,
            },
            alpha_threshold_bits: node.get_alpha_scissor_threshold().to_bits(),
            has_linear_filter: is_linear_filter(node.get_texture_filter()),
            billboard: to_billboard(node.get_billboard_mode()),
            faces: if node.get_draw_flag(DrawFlags::DOUBLE_SIDED) {
                VisibleFaces::Both
            } else {
                VisibleFaces::Front
            },
            is_unshaded: !node.get_draw_flag(DrawFlags::SHADED),
            render_priority: node.get_render_priority(),
            unsupported_property: UNSUPPORTED_FLAGS
                .into_iter()
                .find(|&(flag, _)| node.get_draw_flag(flag))
                .map(|(_, name)| name),
        }
    }

    pub(super) fn to_descriptor(&self, textures: &mut TextureCache) -> MaterialDescriptor {
        let inputs = PbrInputs::from_albedo(textures.bind(Some(self.texture.clone())));
        MaterialDescriptor {
            opacity: self.opacity,
            alpha_threshold: (self.opacity == Opacity::Cutout)
                .then(|| f32::from_bits(self.alpha_threshold_bits)),
            faces: self.faces,
            has_linear_filter: self.has_linear_filter,
            vertex_color: VertexColor::Srgb,
            is_unshaded: self.is_unshaded,
            billboard: self.billboard,
            render_priority: self.render_priority,
            ..MaterialDescriptor::new(SurfaceMaps::Standard(inputs.into()))
        }
    }
}
