//! Static vertex buffers with every attribute that a pack can read.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use gdiris_pack::FramePlan;
use gdiris_pack::plan::Settings;
use gdiris_scenes::compute_tangent;
use gdiris_world::atlas::INSET;
use gdiris_world::{Atlas, get_block_traits};
use gl::types::GLenum;
use glam::{Vec2, Vec3, Vec4};

use crate::object::GlObject;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    position: Vec3,
    color: [f32; 4],
    uv: Vec2,
    mid_uv: Vec2,
    light: [u8; 4],
    normal: [i16; 4],
    tangent: [i16; 4],
    /// `at_midBlock` multiplied by 256.
    mid_block: [i16; 4],
    entity: Vec2,
}

/// The offset, component count, component type and normalization flag of each attribute, indexed by location.
const VERTEX_ATTRIBUTES: [(usize, i32, GLenum, bool); 9] = [
    (offset_of!(Vertex, position), 3, gl::FLOAT, false),
    (offset_of!(Vertex, color), 4, gl::FLOAT, false),
    (offset_of!(Vertex, uv), 2, gl::FLOAT, false),
    (offset_of!(Vertex, mid_uv), 2, gl::FLOAT, false),
    (offset_of!(Vertex, light), 2, gl::UNSIGNED_BYTE, true),
    (offset_of!(Vertex, normal), 3, gl::SHORT, true),
    (offset_of!(Vertex, tangent), 4, gl::SHORT, true),
    (offset_of!(Vertex, mid_block), 4, gl::SHORT, false),
    (offset_of!(Vertex, entity), 2, gl::FLOAT, false),
];

fn quantize_to_i16(vector: Vec4, scale: f32) -> [i16; 4] {
    (vector * scale).round().as_i16vec4().to_array()
}

impl Vertex {
    /// Creates a vertex with full light and no block data.
    fn new(position: Vec3, normal: Vec3, uv: Vec2, color: Vec4) -> Self {
        let encode_direction = |vector: Vec3| quantize_to_i16(vector.extend(1.0), i16::MAX.into());
        Self {
            position,
            color: color.to_array(),
            uv,
            mid_uv: Vec2::splat(0.5),
            light: [255; 4],
            normal: encode_direction(normal),
            tangent: encode_direction(compute_tangent(normal)),
            mid_block: [0; 4],
            entity: Vec2::NEG_ONE,
        }
    }
}

/// Converts vertices from gdiris's voxel format to Minecraft's terrain format.
pub(crate) struct TerrainConverter<'a> {
    settings: &'a Settings,
    atlas: &'a Atlas,
    /// `mc_Entity` and the emitted light level for each of the scene's blocks.
    blocks: Vec<(Vec2, u8)>,
}

impl<'a> TerrainConverter<'a> {
    pub fn new(plan: &'a FramePlan, atlas: &'a Atlas, names: &[&str]) -> Self {
        let get_block_attributes = |name: &&str| {
            let id = if name.is_empty() { -1 } else { plan.ids.block_id(name) };
            let traits = get_block_traits(name);
            (Vec2::new(id as f32, if traits.fluid { 1.0 } else { -1.0 }), traits.emission)
        };
        Self { settings: &plan.settings, atlas, blocks: names.iter().map(get_block_attributes).collect() }
    }

    pub fn upload(&self, mesh: &gdiris_scenes::Mesh) -> Mesh {
        Mesh::new(
            &mesh.vertices.iter().map(|vertex| self.convert_vertex(vertex)).collect::<Vec<_>>(),
            &mesh.indices,
        )
    }

    fn convert_vertex(&self, source: &gdiris_scenes::Vertex) -> Vertex {
        let &gdiris_scenes::Vertex { position, normal, uv, tile, block, light, .. } = source;
        let Atlas { column_count, row_count, .. } = *self.atlas;
        let cell = glam::uvec2(u32::from(tile) % column_count, u32::from(tile) / column_count).as_vec2();
        let to_atlas_uv = |uv: Vec2| {
            (cell + INSET + uv * (1.0 - 2.0 * INSET)) / glam::uvec2(column_count, row_count).as_vec2()
        };
        // A small offset towards the quad's centre and against its normal gives a point inside the block that owns the
        // vertex.
        let inward = (0.5 - uv).signum();
        let offset =
            compute_tangent(normal) * inward.x + compute_tangent(normal).cross(normal) * inward.y - normal;
        let to_center = (position + 0.01 * offset).floor() + 0.5 - position;
        let (entity, emission) = self.blocks[usize::from(block)];
        Vertex {
            mid_uv: to_atlas_uv(Vec2::splat(0.5)),
            light,
            mid_block: quantize_to_i16((to_center * 64.0).extend(emission.into()), 256.0),
            entity,
            ..Vertex::new(position, normal, to_atlas_uv(uv), self.compute_color(source))
        }
    }

    fn compute_color(&self, vertex: &gdiris_scenes::Vertex) -> Vec4 {
        let Settings { ambient_occlusion_level, old_lighting, separate_ao, .. } = *self.settings;
        let visibility = 1.0 - ambient_occlusion_level * (1.0 - f32::from(vertex.light[2]) / 255.0);
        let normal = vertex.normal;
        let face_shade = (normal * normal).dot(Vec3::new(0.6, if normal.y > 0.0 { 1.0 } else { 0.5 }, 0.8));
        let shade = Vec3::splat(if old_lighting { face_shade } else { 1.0 });
        let tint = Vec4::from_array(vertex.tint.map(f32::from)) / 255.0;
        // `separateAo` moves only the occlusion to alpha.
        tint * if separate_ao { shade.extend(visibility) } else { (shade * visibility).extend(1.0) }
    }
}

pub(crate) struct Mesh {
    vertex_array: GlObject,
    _buffers: [GlObject; 2],
    index_count: i32,
    pub bytes: u64,
    /// The minimum and maximum corners of the bounding box.
    pub bounds: [Vec3; 2],
}

impl Mesh {
    fn new(vertices: &[Vertex], indices: &[u32]) -> Self {
        let vertex_array = GlObject::new_vertex_array();
        let buffers =
            [bytemuck::cast_slice(vertices), bytemuck::cast_slice(indices)].map(GlObject::new_buffer);
        // SAFETY: no argument is a pointer.
        unsafe {
            gl::VertexArrayVertexBuffer(vertex_array.name, 0, buffers[0].name, 0, size_of::<Vertex>() as i32);
            gl::VertexArrayElementBuffer(vertex_array.name, buffers[1].name);
            for (location, (offset, component_count, ty, is_normalized)) in (0..).zip(VERTEX_ATTRIBUTES) {
                gl::EnableVertexArrayAttrib(vertex_array.name, location);
                gl::VertexArrayAttribFormat(
                    vertex_array.name,
                    location,
                    component_count,
                    ty,
                    is_normalized.into(),
                    offset as u32,
                );
                gl::VertexArrayAttribBinding(vertex_array.name, location, 0);
            }
        }
        let expand_bounds =
            |[min, max]: [Vec3; 2], vertex: &Vertex| [min.min(vertex.position), max.max(vertex.position)];
        Self {
            vertex_array,
            _buffers: buffers,
            index_count: indices.len() as i32,
            bytes: (size_of_val(vertices) + size_of_val(indices)) as u64,
            bounds: vertices.iter().fold([Vec3::MAX, Vec3::MIN], expand_bounds),
        }
    }

    pub fn from_sky_mesh(mesh: &gdiris_world::Mesh) -> Self {
        let convert_vertex = |index: usize| {
            Vertex::new(mesh.positions[index], mesh.normals[index], mesh.uvs[index], mesh.colors[index])
        };
        Self::new(&(0..mesh.positions.len()).map(convert_vertex).collect::<Vec<_>>(), &mesh.indices)
    }

    /// Creates the unit square that full-screen programs draw.
    pub fn new_full_screen_quad() -> Self {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        let create_unlit_vertex =
            |uv: Vec2| Vertex { light: [0; 4], ..Vertex::new(uv.extend(0.0), Vec3::Z, uv, Vec4::ONE) };
        Self::new(&corners.map(create_unlit_vertex), &[0, 1, 2, 2, 3, 0])
    }

    pub fn draw(&self, primitive: GLenum) {
        // SAFETY: the null pointer is an offset into the index buffer.
        unsafe {
            gl::BindVertexArray(self.vertex_array.name);
            gl::DrawElements(primitive, self.index_count, gl::UNSIGNED_INT, std::ptr::null());
        }
    }
}
