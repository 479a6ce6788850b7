//! Meshes in gdiris's voxel vertex format, built from quads.

use glam::{Vec2, Vec3};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Solid,
    Cutout,
    Translucent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// Relative to [`Mesh::origin`].
    pub position: Vec3,
    pub normal: Vec3,
    /// 0 to 1 across the tile, with v = 0 at its top.
    pub uv: Vec2,
    pub tile: u16,
    /// An index into [`Scene::blocks`](crate::Scene::blocks).
    pub block: u16,
    pub tint: [u8; 4],
    /// Block light, sky light, ambient occlusion (255 is unoccluded) and an unused byte.
    pub light: [u8; 4],
}

/// One layer of one chunk.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub layer: Layer,
    pub origin: Vec3,
    pub vertices: Vec<Vertex>,
    /// Triangles with counter-clockwise front faces.
    pub indices: Vec<u32>,
}

/// Returns the direction of increasing u on a face with `normal`. The voxel vertex format has no tangents, so every
/// renderer derives them with this formula.
pub fn compute_tangent(normal: Vec3) -> Vec3 {
    if normal.y.abs() > 0.7 { Vec3::X } else { Vec3::Y.cross(normal).normalize() }
}

/// A rectangle that is textured with one complete tile.
#[derive(Clone, Copy)]
pub(crate) struct Quad {
    pub center: Vec3,
    pub normal: Vec3,
    /// The size of the box of which this quad is a face.
    pub size: Vec3,
    pub tile: u16,
    pub block: u16,
    pub tint: [u8; 4],
}

impl Mesh {
    /// Creates an empty mesh for each [`Layer`], indexed by discriminant.
    pub(crate) fn create_layers(origin: Vec3) -> [Self; 3] {
        let layers = [Layer::Solid, Layer::Cutout, Layer::Translucent];
        layers.map(|layer| Self { layer, origin, vertices: Vec::new(), indices: Vec::new() })
    }

    /// Adds `quad`, which is in world space. `compute_light` receives the unit offsets of a corner along u and v, and
    /// returns its [`Vertex::light`].
    pub(crate) fn add_quad(&mut self, quad: Quad, compute_light: impl Fn(Vec3, Vec3) -> [u8; 4]) {
        let Quad { center, normal, size, tile, block, tint } = quad;
        let tangent = compute_tangent(normal);
        let bitangent = tangent.cross(normal);
        let corners = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|uv| {
            let u = tangent * (uv.x * 2.0 - 1.0);
            let v = bitangent * (uv.y * 2.0 - 1.0);
            let position = center - self.origin + (u + v) * size / 2.0;
            Vertex { position, normal, uv, tile, block, tint, light: compute_light(u, v) }
        });
        // Splitting along the less occluded diagonal keeps one dark corner from being interpolated across the whole
        // quad.
        let sum_visibility =
            |a: usize, b: usize| u16::from(corners[a].light[2]) + u16::from(corners[b].light[2]);
        let order = if sum_visibility(0, 2) >= sum_visibility(1, 3) {
            [0, 1, 2, 2, 3, 0]
        } else {
            [1, 2, 3, 3, 0, 1]
        };
        let base_index = self.vertices.len() as u32;
        self.indices.extend(order.map(|corner| base_index + corner));
        self.vertices.extend(corners);
    }
}
