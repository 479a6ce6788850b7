//! Sky and weather geometry, with the shapes and sizes that packs expect from Minecraft.
//!
//! Meshes and textures are static. All animation is in the [`SkyDraw`] values of each frame.

mod clouds;
mod draws;
mod mesh;
mod shapes;
mod textures;

use gdiris_pack::plan::{GeometryKind, Settings};
use glam::{Mat4, Vec4};
use image::RgbaImage;

pub(crate) use draws::collect_draws;
pub use mesh::Mesh;
pub use textures::create_resource_placeholder;

pub(crate) const SEA_LEVEL: f64 = 63.0;

/// The geometry kinds that this module generates.
pub const KINDS: [GeometryKind; 9] = {
    use GeometryKind::*;
    [SkyDome, SkyBox, Sunset, Sun, Moon, Stars, Void, Clouds, Weather]
};

/// The parameters for drawing the mesh of `kind` in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkyDraw {
    pub kind: GeometryKind,
    /// Transforms model space to player space, which is world-aligned with the camera at the origin. Affine and
    /// invertible.
    pub transform: Mat4,
    /// Multiplies the vertex colour.
    pub color: Vec4,
    /// The texture coordinate is `uv * xy + zw`.
    pub uv_transform: Vec4,
    /// Block light and sky light, from 0 to 240.
    pub light: [f32; 2],
}

/// Builds the mesh of `kind`. It is empty if `kind` is not in [`KINDS`].
pub fn build_mesh(kind: GeometryKind, settings: &Settings) -> Mesh {
    match kind {
        GeometryKind::SkyDome => shapes::build_dome(),
        GeometryKind::SkyBox => shapes::build_box(),
        GeometryKind::Sunset => shapes::build_sunset(),
        GeometryKind::Sun => shapes::build_celestial_quad(30.0),
        GeometryKind::Moon => shapes::build_celestial_quad(20.0),
        GeometryKind::Stars => shapes::build_stars(),
        GeometryKind::Void => shapes::build_void(),
        GeometryKind::Clouds => clouds::build_mesh(settings.fast_clouds),
        GeometryKind::Weather => shapes::build_weather(),
        _ => Mesh::default(),
    }
}

/// Creates the texture of `kind`, or returns `None` if it is untextured. Sample it with nearest filtering and repeat
/// wrapping; v is 0 at the first row.
pub fn create_texture(kind: GeometryKind) -> Option<RgbaImage> {
    match kind {
        GeometryKind::SkyBox => Some(textures::create_end_sky()),
        GeometryKind::Sun => Some(textures::create_sun()),
        GeometryKind::Moon => Some(textures::create_moon_phases()),
        GeometryKind::Clouds => Some(clouds::create_texture(clouds::PERIOD_CELLS)),
        GeometryKind::Weather => Some(textures::create_rain_and_snow()),
        _ => None,
    }
}
