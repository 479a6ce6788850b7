//! Converts between Godot's vertex buffers and decoded attributes, so that worker threads need no engine calls.
//!
//! `vertex_data` holds all positions, followed by each vertex's normal and tangent. `attribute_data` interleaves the
//! color, the UV and attributes that are not decoded here.

use std::f32::consts::PI;

use bytemuck::{Pod, pod_read_unaligned};
use glam::{Mat3, U8Vec4, U16Vec2, U16Vec4, Vec2, Vec3, Vec4};

use super::{SurfaceArrays, octahedral};
use crate::Bounds;

// The bits of `Mesh.ArrayFormat`.
const FORMAT_VERTEX: u64 = 1;
pub(super) const FORMAT_NORMAL: u64 = 1 << 1;
pub(super) const FORMAT_TANGENT: u64 = 1 << 2;
pub(super) const FORMAT_COLOR: u64 = 1 << 3;
pub(super) const FORMAT_UV: u64 = 1 << 4;
pub(super) const FORMAT_UV2: u64 = 1 << 5;
const FORMAT_INDEX: u64 = 1 << 12;
pub(super) const FLAG_2D_VERTICES: u64 = 1 << 25;
pub(super) const FLAG_COMPRESSED: u64 = 1 << 29;
const FLAG_VERSION_2: u64 = 1 << 35;

/// A surface with at most this many vertices has 16-bit indices.
pub(super) const MAX_16_BIT_VERTEX_COUNT: usize = 1 << 16;

/// One surface of triangles, with the fields of the dictionary that `RenderingServer.mesh_get_surface` returns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SurfaceData {
    pub format: u64,
    pub vertex_count: usize,
    pub index_count: usize,
    pub bounds: Bounds,
    /// The range of compressed UVs, or zero if they lie between 0 and 1.
    pub uv_scale: Vec2,
    pub vertex_data: Vec<u8>,
    pub attribute_data: Vec<u8>,
    pub index_data: Vec<u8>,
}

impl SurfaceData {
    pub fn triangle_count(&self) -> usize {
        (if self.has(FORMAT_INDEX) { self.index_count } else { self.vertex_count }) / 3
    }

    pub(super) fn has(&self, flag: u64) -> bool {
        self.format & flag != 0
    }

    /// Decodes the positions and triangles only. `None` if a buffer is too short, an index is out of range or a
    /// position is not finite.
    pub fn decode_geometry(&self) -> Option<SurfaceArrays> {
        if !self.has(FORMAT_VERTEX) || self.has(FLAG_2D_VERTICES) {
            return None;
        }
        let count = self.vertex_count;
        let positions: Vec<Vec3> = if self.has(FLAG_COMPRESSED) {
            let stored = read_elements::<U16Vec4>(&self.vertex_data, 0, 8, count)?;
            stored
                .map(|value| value.as_vec4().truncate() / 65535.0 * self.bounds.size() + self.bounds.min)
                .collect()
        } else {
            read_elements(&self.vertex_data, 0, 12, count)?.collect()
        };
        let indices: Vec<u32> = if !self.has(FORMAT_INDEX) {
            (0..count as u32).collect()
        } else if count <= MAX_16_BIT_VERTEX_COUNT {
            read_elements::<u16>(&self.index_data, 0, 2, self.index_count)?.map(u32::from).collect()
        } else {
            read_elements(&self.index_data, 0, 4, self.index_count)?.collect()
        };
        let is_valid = indices.iter().all(|&index| (index as usize) < count)
            && positions.iter().all(|position| position.is_finite());
        is_valid.then(|| SurfaceArrays {
            positions,
            triangles: indices.as_chunks().0.to_vec(),
            ..Default::default()
        })
    }

    /// Decodes every attribute of [`SurfaceArrays`], and fails as [`Self::decode_geometry`] does.
    pub fn decode(&self) -> Option<SurfaceArrays> {
        let mut arrays = self.decode_geometry()?;
        if self.has(FORMAT_NORMAL) {
            self.decode_tangent_frames(&mut arrays)?;
        }
        let count = self.vertex_count;
        let stride = self.attribute_data.len().checked_div(count)?;
        if self.has(FORMAT_COLOR) {
            let stored = read_elements::<U8Vec4>(&self.attribute_data, 0, stride, count)?;
            arrays.colors = stored.map(|color| color.as_vec4() / 255.0).collect();
        }
        let uv_offset = if self.has(FORMAT_COLOR) { size_of::<U8Vec4>() } else { 0 };
        if self.has(FORMAT_UV) && self.has(FLAG_COMPRESSED) {
            let stored = read_elements(&self.attribute_data, uv_offset, stride, count)?.map(decode_unorm);
            let expand = |uv: Vec2| if self.uv_scale == Vec2::ZERO { uv } else { (uv - 0.5) * self.uv_scale };
            arrays.uvs = stored.map(expand).collect();
        } else if self.has(FORMAT_UV) {
            arrays.uvs = read_elements(&self.attribute_data, uv_offset, stride, count)?.collect();
        }
        Some(arrays)
    }

    /// The block index of each vertex of an uncompressed voxel mesh, which is its `UV2.y`.
    pub fn decode_block_indices(&self) -> Option<Vec<usize>> {
        if !self.has(FORMAT_UV2) || self.has(FLAG_COMPRESSED) {
            return None;
        }
        let offset = usize::from(self.has(FORMAT_COLOR)) * size_of::<U8Vec4>()
            + usize::from(self.has(FORMAT_UV)) * size_of::<Vec2>();
        let stride = self.attribute_data.len().checked_div(self.vertex_count)?;
        let stored = read_elements::<Vec2>(&self.attribute_data, offset, stride, self.vertex_count)?;
        Some(stored.map(|uv| uv.y.round() as usize).collect())
    }

    fn decode_tangent_frames(&self, arrays: &mut SurfaceArrays) -> Option<()> {
        let count = self.vertex_count;
        let read_directions =
            |offset, stride| Some(read_elements(&self.vertex_data, offset, stride, count)?.map(decode_unorm));
        if self.has(FLAG_COMPRESSED) {
            // The frame is a rotation: its axis takes the normal's place, and its angle is the position's `w`.
            let angles = read_elements::<u16>(&self.vertex_data, 6, 8, count)?;
            for (axis, angle) in read_directions(8 * count, 4)?.zip(angles) {
                let signed_angle = f32::from(angle) / 65535.0 * 2.0 - 1.0;
                let frame = Mat3::from_axis_angle(octahedral::decode_normal(axis), signed_angle.abs() * PI);
                arrays.normals.push(frame.row(2));
                arrays.tangents.push(frame.row(0).extend(signed_angle.signum()));
            }
            return Some(());
        }
        let stride = if self.has(FORMAT_TANGENT) { 8 } else { 4 };
        arrays.normals = read_directions(12 * count, stride)?.map(octahedral::decode_normal).collect();
        if self.has(FORMAT_TANGENT) {
            arrays.tangents =
                read_directions(12 * count + 4, stride)?.map(octahedral::decode_tangent).collect();
        }
        Some(())
    }

    /// Encodes the `triangles` of a surface that has `vertex_count` vertices.
    pub fn encode_indices(triangles: &[[u32; 3]], vertex_count: usize) -> Vec<u8> {
        let indices = triangles.as_flattened();
        if vertex_count <= MAX_16_BIT_VERTEX_COUNT {
            indices.iter().flat_map(|&index| (index as u16).to_ne_bytes()).collect()
        } else {
            bytemuck::cast_slice(indices).to_vec()
        }
    }

    /// Encodes `arrays` without compression.
    pub fn encode(arrays: &SurfaceArrays) -> Self {
        let vertex_count = arrays.positions.len();
        let mut vertex_data = bytemuck::cast_slice(&arrays.positions).to_vec();
        let mut attribute_data = Vec::new();
        for index in 0..vertex_count {
            if let Some(&normal) = arrays.normals.get(index) {
                vertex_data.extend(bytemuck::bytes_of(&encode_unorm(octahedral::encode_normal(normal))));
            }
            if let Some(&tangent) = arrays.tangents.get(index) {
                let stored = encode_unorm(octahedral::encode_tangent(tangent));
                // Godot reserves (0, 1) to mark compressed data, and (1, 1) decodes to the same direction.
                let stored = if stored == U16Vec2::new(0, u16::MAX) { U16Vec2::MAX } else { stored };
                vertex_data.extend(bytemuck::bytes_of(&stored));
            }
            if let Some(&color) = arrays.colors.get(index) {
                attribute_data
                    .extend((color * 255.0).clamp(Vec4::ZERO, Vec4::splat(255.0)).as_u8vec4().to_array());
            }
            if let Some(uv) = arrays.uvs.get(index) {
                attribute_data.extend(bytemuck::bytes_of(uv));
            }
        }
        let attributes = [
            (FORMAT_NORMAL, arrays.normals.len()),
            (FORMAT_TANGENT, arrays.tangents.len()),
            (FORMAT_COLOR, arrays.colors.len()),
            (FORMAT_UV, arrays.uvs.len()),
        ];
        let attribute_bits: u64 = attributes.iter().filter(|(_, count)| *count > 0).map(|(bit, _)| bit).sum();
        let point_bounds = arrays.positions.iter().map(|&position| Bounds { min: position, max: position });
        Self {
            format: FORMAT_VERTEX | FORMAT_INDEX | FLAG_VERSION_2 | attribute_bits,
            vertex_count,
            index_count: 3 * arrays.triangles.len(),
            bounds: point_bounds.reduce(Bounds::union).unwrap_or_default(),
            uv_scale: Vec2::ZERO,
            vertex_data,
            attribute_data,
            index_data: Self::encode_indices(&arrays.triangles, vertex_count),
        }
    }
}

/// Iterates over `count` values that start at `offset` and are `stride` bytes apart. `None` if `bytes` is too short.
fn read_elements<T: Pod>(
    bytes: &[u8],
    offset: usize,
    stride: usize,
    count: usize,
) -> Option<impl Iterator<Item = T>> {
    let end = offset + count.checked_sub(1)? * stride + size_of::<T>();
    let read = move |index| pod_read_unaligned(&bytes[offset + index * stride..][..size_of::<T>()]);
    (end <= bytes.len()).then(|| (0..count).map(read))
}

fn decode_unorm(stored: U16Vec2) -> Vec2 {
    stored.as_vec2() / 65535.0
}

fn encode_unorm(value: Vec2) -> U16Vec2 {
    (value * 65535.0).as_u16vec2()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_triangle() -> SurfaceArrays {
        SurfaceArrays {
            positions: vec![Vec3::ZERO, Vec3::X, Vec3::new(0.0, 2.0, -3.0)],
            normals: vec![Vec3::Y, Vec3::NEG_Z, Vec3::new(-0.6, 0.0, -0.8)],
            tangents: vec![Vec3::X.extend(1.0), Vec3::NEG_Y.extend(-1.0), Vec3::Z.extend(-1.0)],
            colors: vec![Vec4::ONE, Vec4::W, Vec4::X],
            uvs: vec![Vec2::ZERO, Vec2::new(-2.5, 7.0), Vec2::ONE],
            triangles: vec![[0, 2, 1]],
        }
    }

    #[test]
    fn decodes_what_it_encodes() {
        let expected = create_triangle();
        let actual = SurfaceData::encode(&expected).decode().unwrap();
        assert_eq!(actual.positions, expected.positions);
        assert_eq!(actual.colors, expected.colors);
        assert_eq!(actual.uvs, expected.uvs);
        assert_eq!(actual.triangles, expected.triangles);
        for index in 0..3 {
            assert!(actual.normals[index].abs_diff_eq(expected.normals[index], 1e-3));
            assert!(actual.tangents[index].abs_diff_eq(expected.tangents[index], 1e-3));
        }
    }

    #[test]
    fn uses_32_bit_indices_for_large_surface() {
        let arrays = SurfaceArrays {
            positions: vec![Vec3::ZERO; 70_000],
            triangles: vec![[0, 65_536, 69_999]],
            ..Default::default()
        };
        let data = SurfaceData::encode(&arrays);
        assert_eq!(data.index_data.len(), 12);
        assert_eq!(data.decode(), Some(arrays));
    }

    #[test]
    fn decodes_compressed_vertex() {
        // A quarter turn about +z, with positive handedness, at the center of the upper x face of the bounds.
        let vertex: [u16; 6] = [65535, 32768, 32768, 49151, 32768, 32768];
        let data = SurfaceData {
            format: FORMAT_VERTEX | FORMAT_NORMAL | FORMAT_TANGENT | FORMAT_UV | FLAG_COMPRESSED,
            vertex_count: 1,
            bounds: Bounds { min: Vec3::splat(-2.0), max: Vec3::splat(2.0) },
            uv_scale: Vec2::splat(8.0),
            vertex_data: bytemuck::cast_slice(&vertex).to_vec(),
            attribute_data: bytemuck::cast_slice(&[0u16, 65535]).to_vec(),
            ..Default::default()
        };
        let actual = data.decode().unwrap();
        assert!(actual.positions[0].abs_diff_eq(Vec3::X * 2.0, 1e-3));
        assert!(actual.normals[0].abs_diff_eq(Vec3::Z, 1e-3));
        assert!(actual.tangents[0].abs_diff_eq(Vec3::NEG_Y.extend(1.0), 1e-3));
        assert_eq!(actual.uvs, [Vec2::new(-4.0, 4.0)]);
    }

    #[test]
    fn rejects_invalid_surface() {
        let mut truncated = SurfaceData::encode(&create_triangle());
        truncated.vertex_data.truncate(40);
        assert_eq!(truncated.decode(), None);
        let out_of_range = SurfaceArrays { triangles: vec![[0, 1, 3]], ..create_triangle() };
        assert_eq!(SurfaceData::encode(&out_of_range).decode(), None);
        let not_finite = SurfaceArrays { positions: vec![Vec3::NAN; 3], ..create_triangle() };
        assert_eq!(SurfaceData::encode(&not_finite).decode(), None);
    }
}
