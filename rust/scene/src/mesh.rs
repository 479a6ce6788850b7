//! Meshes, and the vertex data that has been read back from them.

mod codec;
mod facing;
mod layout;
mod octahedral;
mod voxel_samples;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

pub use codec::SurfaceData;
pub use facing::FacingGroups;
pub use layout::SurfaceLayout;
pub use voxel_samples::sample_surface;

use crate::{Bounds, ResourceHandle};

#[derive(Clone, Debug)]
pub struct ExtractedMesh {
    pub handle: ResourceHandle,
    pub bounds: Bounds,
    pub surface_count: usize,
    /// Whether the game was seen to change the vertices in the `RenderingServer`, which it can do in any frame.
    pub is_dynamic: bool,
    /// Absent until it has been read back, and always for a mesh that is small, animated or not made of triangles.
    pub data: Option<Arc<MeshData>>,
}

/// The surfaces of a static triangle mesh.
#[derive(Debug, PartialEq)]
pub struct MeshData {
    pub surfaces: Vec<SurfaceData>,
}

impl MeshData {
    pub fn triangle_count(&self) -> usize {
        self.surfaces.iter().map(SurfaceData::triangle_count).sum()
    }
}

impl From<gdiris_world::Mesh> for SurfaceArrays {
    fn from(mesh: gdiris_world::Mesh) -> Self {
        // Godot's front faces are clockwise.
        let triangles =
            mesh.indices.as_chunks().0.iter().map(|&[first, second, third]| [first, third, second]).collect();
        Self {
            positions: mesh.positions,
            normals: mesh.normals,
            tangents: Vec::new(),
            colors: mesh.colors,
            uvs: mesh.uvs,
            triangles,
        }
    }
}

/// The decoded attributes of one surface. An attribute that the surface lacks is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SurfaceArrays {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// `w` is the handedness.
    pub tangents: Vec<Vec4>,
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}
