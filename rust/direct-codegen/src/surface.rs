//! The buffers and push constants that `shaders/mesh_input.glsl` reads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use gdiris_scene::MultiMeshFormat;
use gdiris_scene::mesh::SurfaceData;
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::corners::list_corners;

/// A surface as the `RenderingServer` returns it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshSurface {
    pub data: SurfaceData,
    pub skin_data: Vec<u8>,
    pub blend_shape_data: Vec<u8>,
    /// Whether the weights of the blend shapes are subtracted from that of the base mesh.
    pub normalizes_blend_shapes: bool,
}

pub struct PackedSurface {
    /// The contents of the storage buffer.
    pub bytes: Vec<u8>,
    /// The fields that describe the surface. The others are zero.
    pub constants: DrawConstants,
    /// The words of `bytes` that each call of [`Self::append_corners`] added.
    pub corner_lists: Vec<Range<u32>>,
}

/// The push constants of a draw call. Offsets and strides are in 32-bit words of [`PackedSurface::bytes`], which starts
/// with the positions. An offset of 0 therefore marks an absent attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawConstants {
    position_origin: Vec3,
    is_compressed: u32,
    position_scale: Vec3,
    position_stride: u32,
    uv_scale: Vec2,
    normal_offset: u32,
    normal_stride: u32,
    /// Of the color, UV, UV2 and first custom attribute.
    attribute_offsets: [u32; 4],
    attribute_stride: u32,
    custom_format: u32,
    skin_offset: u32,
    bone_count: u32,
    blend_shape_offset: u32,
    blend_shape_stride: u32,
    blend_shape_count: u32,
    normalizes_blend_shapes: u32,
    pub copies: CopyLayout,
    /// The index in the record buffer, in `vec4`s, of the first [`InstanceRecord`].
    pub first_record: u32,
    /// 1 if the material has a normal map.
    pub uses_tangents: u32,
    /// The start of one of [`PackedSurface::corner_lists`].
    pub corner_offset: u32,
    padding: u32,
}

/// The layout of a multimesh's buffer. The default stands for no multimesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CopyLayout {
    row_count: u32,
    has_colors: u32,
    has_custom_data: u32,
    first_index: u32,
}

impl CopyLayout {
    /// `first_index` is the index in the buffer of the first copy to draw.
    pub fn new(format: MultiMeshFormat, first_index: u32) -> Self {
        Self {
            row_count: if format.has_2d_transforms { 2 } else { 3 },
            has_colors: format.has_colors.into(),
            has_custom_data: format.has_custom_data.into(),
            first_index,
        }
    }
}

/// One instance in the record buffer. That buffer also holds bones as three rows each, and blend shape weights.
#[derive(Clone, Copy, Debug, Default)]
pub struct InstanceRecord {
    pub transform: Affine3A,
    /// The index in the record buffer of the first blend shape weights, or 0 if there are none.
    pub first_weight: u32,
}

impl InstanceRecord {
    /// The size in `vec4`s.
    pub const LENGTH: usize = 4;

    pub fn to_vectors(self) -> [Vec4; Self::LENGTH] {
        let [first, second, third] = gdiris_scene::to_rows(self.transform);
        [first, second, third, Vec4::X * self.first_weight as f32]
    }

    /// Makes the record that starts `vectors` use the `bone_count` bones at the index `first_bone`.
    pub fn attach_skeleton(vectors: &mut [Vec4], first_bone: usize, bone_count: usize) {
        vectors[3].y = first_bone as f32;
        vectors[3].z = bone_count as f32;
    }
}

impl MeshSurface {
    /// Concatenates the buffers of the surface.
    pub fn pack(&self) -> PackedSurface {
        let data = &self.data;
        let layout = data.compute_layout();
        let mut bytes = data.vertex_data.clone();
        let mut append = |section: &[u8]| {
            let offset = (bytes.len() / size_of::<u32>()) as u32;
            bytes.extend(section);
            if section.is_empty() { 0 } else { offset }
        };
        let attribute_offset = append(&data.attribute_data);
        let constants = DrawConstants {
            position_origin: data.bounds.min,
            is_compressed: layout.is_compressed.into(),
            position_scale: data.bounds.size(),
            position_stride: layout.position_stride,
            uv_scale: data.uv_scale,
            normal_offset: layout.normal_offset.unwrap_or(0),
            normal_stride: layout.normal_stride,
            attribute_offsets: layout
                .attribute_offsets
                .map(|offset| offset.map_or(0, |offset| attribute_offset + offset)),
            attribute_stride: layout.attribute_stride,
            custom_format: layout.custom_format,
            skin_offset: append(&self.skin_data),
            bone_count: layout.bone_count,
            blend_shape_offset: append(&self.blend_shape_data),
            blend_shape_stride: (data.vertex_data.len() / size_of::<u32>()) as u32,
            blend_shape_count: self.blend_shape_data.len().checked_div(data.vertex_data.len()).unwrap_or(0)
                as u32,
            normalizes_blend_shapes: self.normalizes_blend_shapes.into(),
            ..DrawConstants::default()
        };
        PackedSurface { bytes, constants, corner_lists: Vec::new() }
    }
}

impl PackedSurface {
    /// Appends the corners of the triangles of one level of detail of `data`. `index_data` is empty if the surface is
    /// not indexed.
    pub fn append_corners(&mut self, data: &SurfaceData, index_data: &[u8], is_strip: bool) {
        let indices: Vec<u32> = if index_data.is_empty() {
            (0..data.vertex_count as u32).collect()
        } else if data.compute_layout().has_16_bit_indices {
            index_data.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into()).collect()
        } else {
            index_data.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
        };
        let corners = list_corners(&indices, is_strip, data.vertex_count);
        let start = (self.bytes.len() / size_of::<u32>()) as u32;
        self.bytes.extend(bytemuck::cast_slice(&corners));
        self.corner_lists.push(start..start + corners.len() as u32);
    }
}

#[cfg(test)]
mod tests {
    use gdiris_scene::mesh::SurfaceArrays;

    use super::*;

    #[test]
    fn offsets_each_section_by_those_before_it() {
        let arrays =
            SurfaceArrays { positions: vec![Vec3::ONE; 3], uvs: vec![Vec2::ONE; 3], ..Default::default() };
        let data = SurfaceData::encode(&arrays);
        let surface =
            MeshSurface { blend_shape_data: data.vertex_data.repeat(2), data, ..Default::default() };
        let PackedSurface { bytes, constants, .. } = surface.pack();
        assert_eq!((constants.normal_offset, constants.skin_offset), (0, 0));
        assert_eq!(constants.attribute_offsets, [0, 9, 0, 0]);
        assert_eq!((constants.blend_shape_offset, constants.blend_shape_count), (15, 2));
        assert_eq!(bytes.len(), 4 * (9 + 6 + 18));
    }

    #[test]
    fn fills_push_constant_limit_exactly() {
        assert_eq!(size_of::<DrawConstants>(), 128);
    }
}
