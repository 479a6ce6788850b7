//! The types of generated programs.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// The scalar type and the component count. A count of 1 is a scalar.
    Vector(Scalar, usize),
    /// The column count and the row count.
    Matrix(usize, usize),
    Array(Box<Type>, usize),
    /// The index in its name, and the types of its fields `f0`, `f1` and so on.
    Struct(usize, Vec<Type>),
}

pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub const INT: Type = Type::Vector(Scalar::Int, 1);
pub const NUMERIC_SCALARS: [Scalar; 3] = [Scalar::Int, Scalar::Uint, Scalar::Float];
pub const SCALARS: [Scalar; 4] = [Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float];

impl Type {
    /// Returns the accessor (`[0]`, `.f0`) and the type of each direct component, column, element or field.
    pub fn list_members(&self) -> Vec<(String, Self)> {
        let list_indexed = |count: usize, member: Self| {
            (0..count).map(|index| (format!("[{index}]"), member.clone())).collect()
        };
        match self {
            Self::Vector(_, 1) => Vec::new(),
            Self::Vector(scalar, rows) => list_indexed(*rows, Self::Vector(*scalar, 1)),
            Self::Matrix(columns, rows) => list_indexed(*columns, Self::Vector(Scalar::Float, *rows)),
            Self::Array(element, length) => list_indexed(*length, Self::clone(element)),
            Self::Struct(_, fields) => fields
                .iter()
                .enumerate()
                .map(|(index, field)| (format!(".f{index}"), field.clone()))
                .collect(),
        }
    }

    /// Returns an access expression for each scalar in `variable`, which has this type.
    pub fn list_scalar_accesses(&self, variable: &str) -> Vec<String> {
        match self.list_members() {
            members if members.is_empty() => vec![variable.into()],
            members => members
                .iter()
                .flat_map(|(accessor, member)| member.list_scalar_accesses(&format!("{variable}{accessor}")))
                .collect(),
        }
    }

    pub fn has_bool(&self) -> bool {
        matches!(self, Self::Vector(Scalar::Bool, _))
            || self.list_members().iter().any(|(_, member)| member.has_bool())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vector(scalar, 1) => f.write_str(["bool", "int", "uint", "float"][*scalar as usize]),
            Self::Vector(scalar, rows) => write!(f, "{}vec{rows}", ["b", "i", "u", ""][*scalar as usize]),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            Self::Struct(index, _) => write!(f, "Struct{index}"),
            Self::Array(element, length) => {
                let element = element.to_string();
                let (base, inner_dimensions) = element.split_at(element.find('[').unwrap_or(element.len()));
                write!(f, "{base}[{length}]{inner_dimensions}")
            }
        }
    }
}
