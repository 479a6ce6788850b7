//! Where Godot stores each attribute in the buffers of a surface, for a shader that decodes them itself.

use glam::{U8Vec4, Vec4};

use super::SurfaceData;
use super::codec::{
    FLAG_2D_VERTICES, FLAG_COMPRESSED, FORMAT_COLOR, FORMAT_NORMAL, FORMAT_TANGENT, FORMAT_UV, FORMAT_UV2,
    MAX_16_BIT_VERTEX_COUNT,
};

// Further bits of `Mesh.ArrayFormat`.
const FORMAT_CUSTOM0: u64 = 1 << 6;
const CUSTOM0_FORMAT_SHIFT: u64 = 13;
const FLAG_DYNAMIC_UPDATE: u64 = 1 << 26;
const FLAG_8_BONE_WEIGHTS: u64 = 1 << 27;

/// Offsets and strides are in 32-bit words. An attribute that the surface lacks has no offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SurfaceLayout {
    pub is_compressed: bool,
    pub position_stride: u32,
    /// In `vertex_data`. A tangent follows its normal, unless the surface is compressed.
    pub normal_offset: Option<u32>,
    pub normal_stride: u32,
    /// Of the color, UV, UV2 and first custom attribute, in `attribute_data`.
    pub attribute_offsets: [Option<u32>; 4],
    pub attribute_stride: u32,
    /// The first custom attribute's `Mesh.ArrayCustomFormat`.
    pub custom_format: u32,
    /// The number of bones that influence a vertex, if the surface is skinned.
    pub bone_count: u32,
    pub has_16_bit_indices: bool,
    /// Whether the game has declared that it updates the vertices in the `RenderingServer`.
    pub is_dynamic: bool,
}

impl SurfaceData {
    /// Returns the vertex indices of the first triangle, and the color of its first vertex.
    pub fn find_first_triangle(&self) -> ([u32; 3], Vec4) {
        let layout = self.compute_layout();
        let index_size = if layout.has_16_bit_indices { size_of::<u16>() } else { size_of::<u32>() };
        let mut indices = [0, 1, 2];
        for (index, bytes) in indices.iter_mut().zip(self.index_data.chunks(index_size)) {
            *index = bytes.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
        }
        let color = layout.attribute_offsets[0].and_then(|_| {
            self.attribute_data.as_chunks().0.get((indices[0] * layout.attribute_stride) as usize)
        });
        (indices, color.map_or(Vec4::ONE, |&bytes| U8Vec4::from_array(bytes).as_vec4() / 255.0))
    }

    pub fn compute_layout(&self) -> SurfaceLayout {
        let is_compressed = self.has(FLAG_COMPRESSED);
        let position_stride = if is_compressed || self.has(FLAG_2D_VERTICES) { 2 } else { 3 };
        let uv_size = if is_compressed { 1 } else { 2 };
        let mut next_offset = 0;
        let attributes =
            [(FORMAT_COLOR, 1), (FORMAT_UV, uv_size), (FORMAT_UV2, uv_size), (FORMAT_CUSTOM0, 0)];
        let attribute_offsets = attributes.map(|(bit, size)| {
            self.has(bit).then(|| {
                next_offset += size;
                next_offset - size
            })
        });
        SurfaceLayout {
            is_compressed,
            position_stride,
            normal_offset: self.has(FORMAT_NORMAL).then(|| position_stride * self.vertex_count as u32),
            normal_stride: if self.has(FORMAT_TANGENT) && !is_compressed { 2 } else { 1 },
            attribute_offsets,
            attribute_stride: (self.attribute_data.len() / size_of::<u32>() / self.vertex_count.max(1))
                as u32,
            custom_format: (self.format >> CUSTOM0_FORMAT_SHIFT) as u32 & 7,
            bone_count: if self.has(FLAG_8_BONE_WEIGHTS) { 8 } else { 4 },
            has_16_bit_indices: self.vertex_count <= MAX_16_BIT_VERTEX_COUNT,
            is_dynamic: self.has(FLAG_DYNAMIC_UPDATE),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3, Vec4};

    use crate::mesh::{SurfaceArrays, SurfaceData};

    #[test]
    fn locates_attributes_of_encoded_surface() {
        let arrays = SurfaceArrays {
            positions: vec![Vec3::X; 3],
            normals: vec![Vec3::Y; 3],
            tangents: vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 3],
            colors: vec![Vec4::ONE; 3],
            uvs: vec![Vec2::ZERO, Vec2::ZERO, Vec2::splat(0.25)],
            triangles: vec![[2, 0, 1]],
        };
        let surface = SurfaceData::encode(&arrays);
        let layout = surface.compute_layout();
        assert_eq!((layout.normal_offset, layout.normal_stride), (Some(9), 2));
        assert_eq!((layout.attribute_offsets, layout.attribute_stride), ([Some(0), Some(1), None, None], 3));
        assert_eq!(surface.find_first_triangle(), ([2, 0, 1], Vec4::ONE));
        assert_eq!(surface.attribute_data[4 * (2 * 3 + 1)..][..4], 0.25_f32.to_ne_bytes());
    }
}
