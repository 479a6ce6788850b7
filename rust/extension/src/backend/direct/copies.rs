//! The transforms of an instance that draws its mesh many times.

use std::sync::Arc;

use gdiris_direct_codegen::CopyLayout;
use gdiris_scene::{Geometry, MultiMeshFormat, to_rows};
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::uniform_set::LazyUniformSet;
use crate::convert::to_rid;
use crate::rid::DeviceRid;

enum CopySource {
    Buffer(Arc<DeviceRid>),
    MultiMesh(Rid),
}

pub struct Copies {
    /// For each surface of the mesh, and then for the voxel samples of each.
    pub uniform_sets: Vec<LazyUniformSet>,
    source: CopySource,
    format: MultiMeshFormat,
    /// The index of the first copy in the buffer.
    first_index: u32,
}

impl Copies {
    /// Returns `None` if `geometry` draws its mesh once, or is a particle system.
    pub fn from_geometry(geometry: &Geometry, surface_count: usize) -> Option<Arc<Self>> {
        match geometry {
            &Geometry::MultiMesh { multimesh, format, .. } => {
                Some(Self::new(CopySource::MultiMesh(to_rid(multimesh)), 0, format, surface_count))
            }
            Geometry::Cells { transforms, .. } => {
                let rows: Vec<_> = transforms.iter().copied().map(to_rows).collect();
                let buffer = DeviceRid::from_storage_data(bytemuck::cast_slice(&rows))?;
                Some(Self::from_buffer(
                    buffer.into(),
                    0,
                    MultiMeshFormat::from_transform_count(transforms.len()),
                    surface_count,
                ))
            }
            Geometry::Mesh { .. } | Geometry::Server { .. } | Geometry::Particles { .. } => None,
        }
    }

    pub fn from_buffer(
        buffer: Arc<DeviceRid>,
        first_index: u32,
        format: MultiMeshFormat,
        surface_count: usize,
    ) -> Arc<Self> {
        Self::new(CopySource::Buffer(buffer), first_index, format, surface_count)
    }

    fn new(source: CopySource, first_index: u32, format: MultiMeshFormat, surface_count: usize) -> Arc<Self> {
        let uniform_sets = (0..2 * surface_count).map(|_| LazyUniformSet::default()).collect();
        Arc::new(Self { uniform_sets, source, format, first_index })
    }

    pub fn layout(&self) -> CopyLayout {
        CopyLayout::new(self.format, self.first_index)
    }

    /// Returns the storage buffer and the number of copies to draw. Must be called on the render thread.
    pub fn resolve_buffer(&self) -> (Rid, u32) {
        match self.source {
            CopySource::Buffer(ref buffer) => (buffer.0, self.format.instance_count),
            CopySource::MultiMesh(multimesh) => {
                let server = RenderingServer::singleton();
                let allocated_count = server.multimesh_get_instance_count(multimesh).cast_unsigned();
                // A count of -1, which stands for all, becomes the largest.
                let visible_count = server.multimesh_get_visible_instances(multimesh).cast_unsigned();
                (server.multimesh_get_buffer_rd_rid(multimesh), visible_count.min(allocated_count))
            }
        }
    }
}
