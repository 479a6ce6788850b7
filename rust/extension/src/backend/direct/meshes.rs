//! GPU copies of meshes. Godot does not expose its own vertex buffers, so their contents are read back once.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gdiris_direct_codegen::{DrawConstants, MeshSurface};
use gdiris_scene::mesh::{FacingGroups, SurfaceData};
use gdiris_scene::{Bounds, ResourceHandle};
use glam::Vec4;
use godot::classes::RenderingServer;
use godot::classes::rendering_device::{IndexBufferFormat, RenderPrimitive};
use godot::classes::rendering_server::{BlendShapeMode, PrimitiveType};
use godot::prelude::*;

use super::uniform_set::LazyUniformSet;
use crate::convert::{to_rid, to_surface_data};
use crate::rid::{DeviceRid, get_device, query_render_thread};

/// A surface without vertices is `None`.
pub type GpuMesh = Vec<Option<Arc<GpuSurface>>>;

/// One level of detail.
pub struct IndexLevel {
    /// The geometric error, in the mesh's units.
    pub error: f32,
    /// The device frees it with the buffer.
    pub array: Rid,
    pub index_count: u32,
    _buffer: DeviceRid,
}

impl IndexLevel {
    fn new(
        error: f32,
        mut indices: Vec<u8>,
        has_16_bit_indices: bool,
        is_triangle_list: bool,
    ) -> Option<Self> {
        let (format, index_size) =
            if has_16_bit_indices { (IndexBufferFormat::UINT16, 2) } else { (IndexBufferFormat::UINT32, 4) };
        if is_triangle_list {
            // Vulkan takes flat varyings from the first vertex. OpenGL takes them from the last of the counterclockwise
            // triangle, which is the second of Godot's.
            for triangle in indices.chunks_exact_mut(3 * index_size) {
                triangle.rotate_left(index_size);
            }
        }
        let index_count = (indices.len() / index_size) as u32;
        let mut device = get_device();
        let buffer =
            DeviceRid::new(device.index_buffer_create_ex(index_count, format).data(&indices.into()).done())?;
        Some(Self {
            error,
            array: device.index_array_create(buffer.0, 0, index_count),
            index_count,
            _buffer: buffer,
        })
    }
}

pub struct GpuSurface {
    /// Increases in the order of creation.
    pub id: u64,
    /// For a draw that is not of a multimesh.
    pub uniform_set: LazyUniformSet,
    pub buffer: DeviceRid,
    pub constants: DrawConstants,
    pub primitive: RenderPrimitive,
    pub vertex_count: u32,
    /// The full mesh comes first. Empty if the surface is not indexed.
    pub levels: Vec<IndexLevel>,
    /// The words of `buffer` that list the triangle corners of each level, if the plan needs those.
    pub corner_lists: Vec<Range<u32>>,
    /// The triangles of the full mesh in another order, if it is static and blocky.
    pub facing: Option<(FacingGroups, IndexLevel)>,
    pub bounds: Bounds,
    /// See [`SurfaceData::find_first_triangle`].
    pub first_triangle: ([u32; 3], Vec4),
    /// Whether the game may change the vertices in any frame, without a signal.
    pub is_dynamic: bool,
}

impl GpuSurface {
    /// `levels` holds the geometric error and the indices of each reduced level of detail.
    fn new(
        surface: &MeshSurface,
        primitive: RenderPrimitive,
        levels: &[(f32, PackedByteArray)],
        needs_corner_lists: bool,
    ) -> Option<Arc<Self>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let data = &surface.data;
        if data.vertex_data.is_empty() {
            return None;
        }
        let layout = data.compute_layout();
        let mut packed = surface.pack();
        let is_strip = primitive == RenderPrimitive::TRIANGLE_STRIPS;
        if needs_corner_lists && (is_strip || primitive == RenderPrimitive::TRIANGLES) {
            packed.append_corners(data, &data.index_data, is_strip);
            for (_, indices) in levels.iter().filter(|(_, indices)| !indices.is_empty()) {
                packed.append_corners(data, indices.as_slice(), is_strip);
            }
        }
        let is_triangle_list = primitive == RenderPrimitive::TRIANGLES;
        let upload_level = |error, indices: &[u8]| {
            IndexLevel::new(error, indices.to_vec(), layout.has_16_bit_indices, is_triangle_list)
        };
        let levels = [(0.0, data.index_data.as_slice())]
            .into_iter()
            .chain(levels.iter().map(|(error, indices)| (*error, indices.as_slice())));
        let is_static =
            surface.skin_data.is_empty() && surface.blend_shape_data.is_empty() && !layout.is_dynamic;
        let facing =
            (is_static && is_triangle_list).then(|| FacingGroups::new(&data.decode_geometry()?)).flatten();
        let facing = facing.and_then(|(groups, triangles)| {
            Some((groups, upload_level(0.0, &SurfaceData::encode_indices(&triangles, data.vertex_count))?))
        });
        Some(Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            uniform_set: LazyUniformSet::default(),
            buffer: DeviceRid::from_storage_data(&packed.bytes)?,
            constants: packed.constants,
            corner_lists: packed.corner_lists,
            primitive,
            vertex_count: data.vertex_count as u32,
            levels: levels
                .filter(|(_, indices)| !indices.is_empty())
                .map(|(error, indices)| upload_level(error, indices))
                .collect::<Option<_>>()?,
            facing,
            bounds: data.bounds,
            first_triangle: data.find_first_triangle(),
            is_dynamic: layout.is_dynamic,
        }))
    }
}

/// Uploads static triangle lists.
pub fn upload_surfaces(surfaces: &[SurfaceData], needs_corner_lists: bool) -> GpuMesh {
    let upload = |data: &SurfaceData| {
        GpuSurface::new(
            &MeshSurface { data: data.clone(), ..Default::default() },
            RenderPrimitive::TRIANGLES,
            &[],
            needs_corner_lists,
        )
    };
    surfaces.iter().map(upload).collect()
}

/// Copies each of the server's `meshes`. The first read waits for the GPU, so a frame's reads belong in one call.
pub fn copy_server_meshes(meshes: Vec<ResourceHandle>, needs_corner_lists: bool) -> Vec<GpuMesh> {
    if meshes.is_empty() {
        return Vec::new();
    }
    let copy_meshes = move || {
        let server = RenderingServer::singleton();
        // Every upload would make the next read wait again, so all reads come first.
        let read_mesh = |mesh: Rid| {
            let surfaces = (0..server.mesh_get_surface_count(mesh))
                .map(|index| RenderingServer::singleton().mesh_get_surface(mesh, index));
            (surfaces.collect::<Vec<_>>(), server.mesh_get_blend_shape_mode(mesh))
        };
        let contents: Vec<_> = meshes.into_iter().map(to_rid).map(read_mesh).collect();
        let upload_mesh = |(surfaces, mode): &(Vec<_>, _)| {
            surfaces.iter().map(|surface| upload_server_surface(surface, *mode, needs_corner_lists)).collect()
        };
        Some(contents.iter().map(upload_mesh).collect())
    };
    query_render_thread(copy_meshes).unwrap_or_default()
}

fn upload_server_surface(
    surface: &VarDictionary,
    blend_shape_mode: BlendShapeMode,
    needs_corner_lists: bool,
) -> Option<Arc<GpuSurface>> {
    let get_bytes =
        |fields: &VarDictionary, key| fields.get_or_nil(key).try_to::<PackedByteArray>().unwrap_or_default();
    let primitive = match surface.get("primitive")?.try_to().ok()? {
        PrimitiveType::POINTS => RenderPrimitive::POINTS,
        PrimitiveType::LINES => RenderPrimitive::LINES,
        PrimitiveType::LINE_STRIP => RenderPrimitive::LINESTRIPS,
        PrimitiveType::TRIANGLE_STRIP => RenderPrimitive::TRIANGLE_STRIPS,
        _ => RenderPrimitive::TRIANGLES,
    };
    let read_level = |level: Variant| {
        let fields: VarDictionary = level.try_to().ok()?;
        Some((fields.get("edge_length")?.try_to().ok()?, get_bytes(&fields, "index_data")))
    };
    let levels: VarArray = surface.get_or_nil("lods").try_to().unwrap_or_default();
    let contents = MeshSurface {
        data: to_surface_data(surface),
        skin_data: get_bytes(surface, "skin_data").to_vec(),
        blend_shape_data: get_bytes(surface, "blend_shape_data").to_vec(),
        normalizes_blend_shapes: blend_shape_mode == BlendShapeMode::NORMALIZED,
    };
    GpuSurface::new(
        &contents,
        primitive,
        &levels.iter_shared().filter_map(read_level).collect::<Vec<_>>(),
        needs_corner_lists,
    )
}
