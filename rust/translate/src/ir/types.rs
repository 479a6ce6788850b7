//! Types and their names.

use std::rc::Rc;

pub use gdiris_pack::{Scalar, ValueType};
use smol_str::SmolStr;

use super::{Interpolation, Module, StructId};

pub const BOOL: ValueType = ValueType::vector(Scalar::Bool, 1);
pub const INT: ValueType = ValueType::vector(Scalar::Int, 1);
pub const FLOAT: ValueType = vec(1);
pub const MAT4: ValueType = ValueType::matrix(4);

pub const fn vec(rows: u8) -> ValueType {
    ValueType::vector(Scalar::Float, rows)
}

pub const fn ivec(rows: u8) -> ValueType {
    ValueType::vector(Scalar::Int, rows)
}

pub const fn uvec(rows: u8) -> ValueType {
    ValueType::vector(Scalar::Uint, rows)
}

pub const fn matrix(columns: u8, rows: u8) -> ValueType {
    ValueType { scalar: Scalar::Float, columns, rows }
}

/// Queries on scalar, vector and matrix types.
pub trait ValueTypeExt: Copy {
    fn component_count(self) -> usize;
    fn is_scalar(self) -> bool;
    fn is_matrix(self) -> bool;
    fn is_non_square_matrix(self) -> bool;
    fn is_integer(self) -> bool;
    fn column_type(self) -> ValueType;
    fn with_scalar(self, scalar: Scalar) -> ValueType;
    fn name(self) -> String;
}

impl ValueTypeExt for ValueType {
    fn component_count(self) -> usize {
        usize::from(self.columns * self.rows)
    }

    fn is_scalar(self) -> bool {
        self.component_count() == 1
    }

    fn is_matrix(self) -> bool {
        self.columns > 1
    }

    fn is_non_square_matrix(self) -> bool {
        self.is_matrix() && self.columns != self.rows
    }

    fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::Int | Scalar::Uint)
    }

    fn column_type(self) -> ValueType {
        Self::vector(self.scalar, self.rows)
    }

    fn with_scalar(self, scalar: Scalar) -> ValueType {
        Self { scalar, ..self }
    }

    fn name(self) -> String {
        let (scalar_name, prefix) = get_scalar_names(self.scalar);
        match (self.columns, self.rows) {
            (1, 1) => scalar_name.into(),
            (1, rows) => format!("{prefix}vec{rows}"),
            (columns, rows) if columns == rows => format!("mat{rows}"),
            (columns, rows) => format!("mat{columns}x{rows}"),
        }
    }
}

/// Returns the GLSL name of `scalar`, and the prefix of its vector, sampler and image types.
fn get_scalar_names(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::Bool => ("bool", "b"),
        Scalar::Int => ("int", "i"),
        Scalar::Uint => ("uint", "u"),
        Scalar::Float => ("float", ""),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Void,
    Value(ValueType),
    /// The element type and the length. The length is 0 if the array is unsized.
    Array(Rc<Type>, u32),
    Struct(StructId),
    Opaque(Opaque),
}

/// A sampler or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    pub is_image: bool,
    pub scalar: Scalar,
    /// The suffix of the type's name, such as `2D`, `2DRect` or `CubeArray`.
    pub dimensionality: &'static str,
    pub is_shadow: bool,
}

impl Opaque {
    /// The number of coordinates of a texel, or `None` for a kind of texture that a pack cannot bind.
    pub fn dimension_count(self) -> Option<u8> {
        match self.dimensionality {
            "1D" => Some(1),
            "2D" | "2DRect" => Some(2),
            "3D" => Some(3),
            _ => None,
        }
    }

    pub fn is_rectangle(self) -> bool {
        self.dimensionality == "2DRect"
    }

    pub fn name(self) -> String {
        let kind = if self.is_image { "image" } else { "sampler" };
        format!(
            "{}{kind}{}{}",
            get_scalar_names(self.scalar).1,
            self.dimensionality,
            if self.is_shadow { "Shadow" } else { "" }
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: SmolStr,
    pub fields: Vec<Field>,
    pub size: TypeSize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: SmolStr,
    pub ty: Type,
    /// Set on members of interface blocks.
    pub interpolation: Interpolation,
}

impl Field {
    pub fn new(name: &str, ty: impl Into<Type>) -> Self {
        Self { name: name.into(), ty: ty.into(), interpolation: Interpolation::Smooth }
    }
}

/// The number of scalars in a type, and its nesting depth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TypeSize {
    pub component_count: u64,
    pub depth: u32,
}

impl From<ValueType> for Type {
    fn from(value: ValueType) -> Self {
        Self::Value(value)
    }
}

impl Type {
    pub fn array(element: impl Into<Self>, length: u32) -> Self {
        Self::Array(Rc::new(element.into()), length)
    }

    pub fn as_value(&self) -> Option<ValueType> {
        if let Self::Value(value) = self { Some(*value) } else { None }
    }

    pub fn as_opaque(&self) -> Option<Opaque> {
        if let Self::Opaque(opaque) = self { Some(*opaque) } else { None }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(..))
    }

    /// The element type and element count of an array, matrix or vector.
    pub fn elements(&self) -> Option<(Self, u32)> {
        match self {
            Self::Array(element, length) => Some((Self::clone(element), *length)),
            Self::Value(value) if value.is_matrix() => {
                Some((value.column_type().into(), value.columns.into()))
            }
            Self::Value(value) if !value.is_scalar() => {
                Some((ValueType::vector(value.scalar, 1).into(), value.rows.into()))
            }
            _ => None,
        }
    }

    /// Returns the innermost element type, and the array dimensions in GLSL syntax.
    pub fn split_dimensions(&self) -> (&Self, String) {
        let mut base = self;
        let mut dimensions = String::new();
        while let Self::Array(element, length) = base {
            dimensions += &if *length == 0 { "[]".into() } else { format!("[{length}]") };
            base = element;
        }
        (base, dimensions)
    }
}

impl Module {
    /// Adds a struct, or returns an existing equal one, so that stages that include the same file share its
    /// types.
    pub fn add_struct(&mut self, name: &str, fields: Vec<Field>) -> Type {
        let existing = self.structs.iter().position(|other| other.name == name && other.fields == fields);
        Type::Struct(StructId(existing.unwrap_or_else(|| {
            let field_sizes = fields.iter().map(|field| self.measure_type(&field.ty));
            let size = field_sizes.fold(TypeSize::default(), |sum, field| TypeSize {
                component_count: sum.component_count.saturating_add(field.component_count),
                depth: sum.depth.max(field.depth + 1),
            });
            self.structs.push(Struct { name: name.into(), fields, size });
            self.structs.len() - 1
        })))
    }

    /// The fields of `ty`, or an empty slice if it is not a struct.
    pub fn fields(&self, ty: &Type) -> &[Field] {
        if let Type::Struct(id) = ty { &self[*id].fields } else { &[] }
    }

    pub fn measure_type(&self, ty: &Type) -> TypeSize {
        match ty {
            Type::Void | Type::Opaque(_) => TypeSize { component_count: 1, depth: 0 },
            Type::Value(value) => TypeSize { component_count: value.component_count() as u64, depth: 0 },
            Type::Struct(id) => self[*id].size,
            Type::Array(element, length) => {
                let TypeSize { component_count, depth } = self.measure_type(element);
                TypeSize {
                    component_count: component_count.saturating_mul(u64::from(*length).max(1)),
                    depth: depth + 1,
                }
            }
        }
    }

    /// Returns the name of `ty` in the pack's GLSL.
    pub fn format_type(&self, ty: &Type) -> String {
        let (base, dimensions) = ty.split_dimensions();
        let base = match base {
            Type::Value(value) => value.name(),
            Type::Opaque(opaque) => opaque.name(),
            Type::Struct(id) => self[*id].name.to_string(),
            Type::Void | Type::Array(..) => "void".into(),
        };
        base + &dimensions
    }
}
