//! One row of the table of standard uniforms.

use gdiris_pack::{Scalar, Value, ValueType};
use glam::{DVec3, Mat4, Vec3};

use crate::inputs::UniformInputs;
use crate::value::{Columns, set_components};

pub struct Row {
    pub name: &'static str,
    pub ty: ValueType,
    pub source: ValueSource,
}

pub enum ValueSource {
    /// A function that is evaluated in every frame, and its description in `docs/uniforms.md`.
    Computed(fn(&UniformInputs, &mut Columns), &'static str),
    /// The leading components of a constant, in column-major order. The remaining components are zero.
    Constant(&'static [f64]),
}

impl Row {
    pub fn update(&self, inputs: &UniformInputs, value: &mut Value) {
        match self.source {
            ValueSource::Computed(compute, _) => compute(inputs, &mut value.columns),
            ValueSource::Constant(components) => set_components(value, components.iter().copied()),
        }
    }

    pub fn format_markdown(&self) -> String {
        let value = match self.source {
            ValueSource::Computed(_, description) => description.into(),
            ValueSource::Constant([]) => "0".into(),
            ValueSource::Constant(components) => {
                components.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
            }
        };
        format!("| `{}` | {} | {value} |\n", self.name, format_glsl_type(self.ty))
    }
}

pub fn format_glsl_type(ty: ValueType) -> String {
    let (scalar, prefix) = match ty.scalar {
        Scalar::Bool => ("bool", "b"),
        Scalar::Int => ("int", "i"),
        Scalar::Uint => ("uint", "u"),
        Scalar::Float => ("float", ""),
    };
    match (ty.columns, ty.rows) {
        (1, 1) => scalar.into(),
        (1, rows) => format!("{prefix}vec{rows}"),
        (size, _) => format!("mat{size}"),
    }
}

/// A type that a row's formula may return.
pub trait StoreComponents {
    fn store_components(self, columns: &mut Columns);
}

macro_rules! impl_store_for_scalars {
    ($($scalar:ty),*) => {$(
        impl StoreComponents for $scalar {
            fn store_components(self, columns: &mut Columns) {
                columns[0][0] = self.into();
            }
        }
    )*};
}

impl_store_for_scalars!(bool, u8, i32, u32, f32, f64);

impl<T: Into<f64>, const N: usize> StoreComponents for [T; N] {
    fn store_components(self, columns: &mut Columns) {
        for (output, component) in columns[0].iter_mut().zip(self) {
            *output = component.into();
        }
    }
}

impl StoreComponents for Vec3 {
    fn store_components(self, columns: &mut Columns) {
        self.to_array().store_components(columns);
    }
}

impl StoreComponents for DVec3 {
    fn store_components(self, columns: &mut Columns) {
        self.to_array().store_components(columns);
    }
}

impl StoreComponents for Mat4 {
    fn store_components(self, columns: &mut Columns) {
        *columns = self.as_dmat4().to_cols_array_2d();
    }
}
