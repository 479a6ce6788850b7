//! Storage of uniform values, shared by the standard and the custom uniforms.

use gdiris_pack::{Value, ValueType};

/// The index of a uniform's value. It is valid only for the [`Uniforms`](crate::Uniforms) that returned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub(crate) usize);

/// The components of a [`Value`], in column-major order.
pub type Columns = [[f64; 4]; 4];

pub fn create_zero_value(ty: ValueType) -> Value {
    Value { ty, columns: Columns::default() }
}

/// Fills `value` from `components` in column-major order. Missing components are zero; extra ones are ignored.
pub fn set_components(value: &mut Value, mut components: impl Iterator<Item = f64>) {
    for column in &mut value.columns[..value.ty.columns.into()] {
        column[..value.ty.rows.into()].fill_with(|| components.next().unwrap_or(0.0));
    }
}
