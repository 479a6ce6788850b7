//! The uniform block and its std140 layout.

use std::cmp::Reverse;

use gdiris_pack::Value;

use crate::back::namer::{NameKind, Namer};
use crate::ir::{Module, Storage, ValueType, ValueTypeExt};
use crate::transform::collect_used_uniforms;
use crate::{SourceMappedCode, Uniform};

const SCALAR_BYTES: u32 = 4;
/// The stride of matrix columns, and the alignment of matrices and of the block's size.
const VEC4_BYTES: u32 = 4 * SCALAR_BYTES;

/// The std140 layout of a block of uniforms.
#[derive(Clone, Debug, Default)]
pub struct UniformBlock {
    members: Vec<BlockMember>,
    size: u32,
}

/// A uniform and its position in a [`UniformBlock`].
#[derive(Clone, Debug)]
pub struct BlockMember {
    pub uniform: Uniform,
    /// Bytes from the start of the block.
    pub offset: u32,
}

impl UniformBlock {
    /// Lays out `uniforms` in the given order.
    pub fn new(uniforms: impl IntoIterator<Item = Uniform>) -> Self {
        let mut members = Vec::new();
        let mut end = 0_u32;
        for uniform in uniforms {
            let (alignment, size) = get_alignment_and_size(uniform.ty);
            let offset = end.next_multiple_of(alignment);
            members.push(BlockMember { uniform, offset });
            end = offset + size;
        }
        Self { members, size: end.next_multiple_of(VEC4_BYTES) }
    }

    /// The members, in order of increasing offset.
    pub fn members(&self) -> &[BlockMember] {
        &self.members
    }

    /// The size in bytes: a multiple of 16, and 0 if there are no members.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Returns [`Self::size`] bytes in which each member has its [`Uniform::default_value`].
    pub fn create_default_buffer(&self) -> Vec<u8> {
        let mut buffer = vec![0; self.size as usize];
        for member in &self.members {
            member.write_value(&member.uniform.default_value(), &mut buffer);
        }
        buffer
    }
}

impl BlockMember {
    /// Converts `value` to the member's type, and writes it at the member's offset in `buffer`.
    ///
    /// # Panics
    ///
    /// If `buffer`, which must hold the whole block, ends before the member does.
    pub fn write_value(&self, value: &Value, buffer: &mut [u8]) {
        let ty = self.uniform.ty;
        for column in 0..ty.columns.into() {
            for row in 0..ty.rows.into() {
                let offset =
                    self.offset as usize + column * VEC4_BYTES as usize + row * SCALAR_BYTES as usize;
                let bytes = value.component_bits(ty.scalar, column, row).to_ne_bytes();
                buffer[offset..][..bytes.len()].copy_from_slice(&bytes);
            }
        }
    }
}

/// Returns the std140 alignment and size of `ty`, in bytes.
fn get_alignment_and_size(ty: ValueType) -> (u32, u32) {
    if ty.is_matrix() {
        return (VEC4_BYTES, VEC4_BYTES * u32::from(ty.columns));
    }
    let rows = u32::from(ty.rows);
    (SCALAR_BYTES * rows.next_power_of_two(), SCALAR_BYTES * rows)
}

/// Moves every used uniform into one block, and returns its layout and the declaration that all stages share.
pub fn bind_uniforms(module: &mut Module) -> (UniformBlock, SourceMappedCode) {
    let mut uniforms = collect_used_uniforms(module);
    let mut declaration = SourceMappedCode::default();
    if uniforms.is_empty() {
        return (UniformBlock::default(), declaration);
    }
    // Descending alignment reduces padding.
    uniforms.sort_by_key(|(uniform, _)| Reverse(get_alignment_and_size(uniform.ty)));
    let mut namer = Namer::default();
    declaration.push_line(0, "layout(set = 0, binding = 0, std140) uniform IrisUniforms {", None);
    for (uniform, variables) in &uniforms {
        let name = namer.create_name(NameKind::Uniform, &uniform.name);
        declaration.push_line(1, &format!("{} {name};", uniform.ty.name()), None);
        for &variable in variables {
            module.make_external(variable, &name, Storage::Predeclared);
        }
    }
    declaration.push_line(0, "};", None);
    (UniformBlock::new(uniforms.into_iter().map(|(uniform, _)| uniform)), declaration)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{BOOL, FLOAT, INT, matrix};

    fn create_value(ty: ValueType, first_column: [f64; 4], second_column: [f64; 4]) -> Value {
        Value { ty, columns: [first_column, second_column, [0.0; 4], [0.0; 4]] }
    }

    #[test]
    fn writes_initializers_and_converted_values_at_std140_offsets() {
        let initializer = create_value(matrix(2, 2), [1.0, 2.0, 0.0, 0.0], [3.0, 4.0, 0.0, 0.0]);
        let block = UniformBlock::new(
            [(INT, None), (matrix(2, 2), Some(initializer)), (BOOL, None), (FLOAT, None)]
                .map(|(ty, initializer)| Uniform { name: String::new(), ty, initializer }),
        );
        let mut buffer = block.create_default_buffer();
        let value = create_value(FLOAT, [7.5, 0.0, 0.0, 0.0], [0.0; 4]);
        block.members()[0].write_value(&value, &mut buffer);
        block.members()[2].write_value(&value, &mut buffer);

        let words: Vec<_> = buffer.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        let [one, two, three, four] = [1.0, 2.0, 3.0, 4.0].map(f32::to_bits);
        assert_eq!(words, [7, 0, 0, 0, one, two, 0, 0, three, four, 0, 0, 1, 0, 0, 0]);
    }
}
