//! Triangle meshes.

use glam::{Vec2, Vec3, Vec4};

/// Indexed triangles with counter-clockwise front faces. Each vector except `indices` has one element per vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
}

impl Vertex {
    pub fn from_position(position: Vec3) -> Self {
        Self { position, uv: Vec2::ZERO, color: Vec4::ONE }
    }
}

/// Returns the corners of a rectangle in perimeter order. `right` and `down` are its half extents along u and v.
pub(super) fn build_rectangle(center: Vec3, right: Vec3, down: Vec3) -> [Vertex; 4] {
    [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| {
        let signs = uv * 2.0 - 1.0;
        Vertex { uv, ..Vertex::from_position(center + right * signs.x + down * signs.y) }
    })
}

impl Mesh {
    /// Adds a planar convex polygon, wound so that its normal has a non-negative dot product with `front`.
    pub(super) fn add_polygon<const N: usize>(&mut self, mut corners: [Vertex; N], front: Vec3) {
        let [a, b, c] = [0, 1, 2].map(|index| corners[index].position);
        let mut normal = (b - a).cross(c - a).normalize();
        if normal.dot(front) < 0.0 {
            corners.reverse();
            normal = -normal;
        }
        let base_index = self.positions.len() as u32;
        self.indices.extend(
            (1..N as u32 - 1).flat_map(|corner| [base_index, base_index + corner, base_index + corner + 1]),
        );
        self.positions.extend(corners.map(|corner| corner.position));
        self.normals.extend([normal; N]);
        self.uvs.extend(corners.map(|corner| corner.uv));
        self.colors.extend(corners.map(|corner| corner.color));
    }

    /// Adds a polygon that faces the camera at the origin.
    pub(super) fn add_inward_polygon<const N: usize>(&mut self, corners: [Vertex; N]) {
        self.add_polygon(corners, -corners[0].position);
    }
}
