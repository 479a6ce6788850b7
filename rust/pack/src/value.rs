//! The types and values of uniforms.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

/// A GLSL scalar (1 by 1), vector (one column) or matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueType {
    pub scalar: Scalar,
    pub columns: u8,
    pub rows: u8,
}

impl ValueType {
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self { scalar, columns: 1, rows }
    }

    pub const fn matrix(size: u8) -> Self {
        Self { scalar: Scalar::Float, columns: size, rows: size }
    }
}

/// A uniform's value. An `f64` represents every 32-bit integer and float exactly, so one array stores all types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub ty: ValueType,
    /// Indexed by column, then row. Components outside `ty` are zero.
    pub columns: [[f64; 4]; 4],
}

impl Value {
    /// Returns the bit pattern of the component at `column` and `row`, converted to `scalar`.
    pub fn component_bits(&self, scalar: Scalar, column: usize, row: usize) -> u32 {
        let number = self.columns[column][row];
        match scalar {
            Scalar::Bool => u32::from(number != 0.0),
            Scalar::Int => (number as i32).cast_unsigned(),
            Scalar::Uint => number as i64 as u32,
            Scalar::Float => (number as f32).to_bits(),
        }
    }
}

impl Value {
    /// Creates a scalar or a vector from one to four `components`.
    pub fn from_components(scalar: Scalar, components: &[f64]) -> Self {
        let mut columns = [[0.0; 4]; 4];
        columns[0][..components.len()].copy_from_slice(components);
        Self { ty: ValueType::vector(scalar, components.len() as u8), columns }
    }
}

impl<const N: usize> From<[f32; N]> for Value {
    fn from(components: [f32; N]) -> Self {
        Self::from_components(Scalar::Float, &components.map(f64::from))
    }
}

impl<const N: usize> From<[i32; N]> for Value {
    fn from(components: [i32; N]) -> Self {
        Self::from_components(Scalar::Int, &components.map(f64::from))
    }
}
