//! Geometry for the tests and the benchmark. Front faces are clockwise.

use std::sync::Arc;

use gdiris_lighting::{Occluder, OccluderMesh};
use glam::{Affine3A, Vec3};

/// A rectangle whose normal is `first_edge × second_edge`.
#[derive(Clone, Copy)]
pub struct Quad {
    pub origin: Vec3,
    pub first_edge: Vec3,
    pub second_edge: Vec3,
}

impl Quad {
    pub fn flip(self) -> Self {
        Self { first_edge: self.second_edge, second_edge: self.first_edge, ..self }
    }

    pub fn get_point(self, first_fraction: f32, second_fraction: f32) -> Vec3 {
        self.origin + self.first_edge * first_fraction + self.second_edge * second_fraction
    }
}

/// Returns the outward faces of a box in the order -x, +x, -y, +y, -z, +z.
pub fn create_box(min: Vec3, max: Vec3) -> [Quad; 6] {
    std::array::from_fn(|face| {
        let [depth, first_edge, second_edge] =
            [0, 1, 2].map(|index| Vec3::AXES[(face / 2 + index) % 3] * (max - min));
        let quad = Quad { origin: min, first_edge, second_edge };
        if face % 2 == 0 { quad.flip() } else { Quad { origin: min + depth, ..quad } }
    })
}

/// Returns an upward square around the y axis.
pub fn create_plane(size: f32, height: f32) -> Quad {
    Quad {
        origin: Vec3::new(-size / 2.0, height, -size / 2.0),
        first_edge: Vec3::Z * size,
        second_edge: Vec3::X * size,
    }
}

pub fn create_occluder(quads: &[Quad], transforms: &[Affine3A]) -> Occluder {
    let mut mesh = OccluderMesh::default();
    for quad in quads {
        let first = mesh.positions.len() as u32;
        for [first_fraction, second_fraction] in [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]] {
            mesh.positions.push(quad.get_point(first_fraction, second_fraction));
        }
        mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    let min = mesh.positions.iter().copied().fold(Vec3::INFINITY, Vec3::min);
    let max = mesh.positions.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
    Occluder { source: Arc::new(mesh), local_bounds: [min, max], transforms: transforms.into() }
}
