//! Translates a pack's GLSL to Vulkan GLSL and to Godot's shading language.
//!
//! A translation has three steps. `front` parses and type-checks a program into the intermediate representation (IR)
//! of `ir`. A backend in [`back`] then applies the passes of `transform` that its target needs, and prints the result.
//! In debug builds and with the `validate` feature, `valid` checks the IR after each step.

pub mod back;
mod error;
mod front;
mod ir;
mod limits;
mod source_map;
#[cfg(test)]
mod testing;
mod transform;
mod valid;

use gdiris_pack::{Value, ValueType};
pub use source_map::SourceMappedCode;

/// A scalar, vector or square matrix uniform that a translated program reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniform {
    /// The name in the pack's source, by which the caller looks up the value.
    pub name: String,
    /// The declared type, which may differ from the type of the standard uniform of that name.
    pub ty: ValueType,
    /// The value of the declaration's initializer, if it has one.
    pub initializer: Option<Value>,
}

impl Uniform {
    /// The name of [`Self::ty`], which is the same in both target languages.
    pub fn type_name(&self) -> String {
        ir::ValueTypeExt::name(self.ty)
    }

    /// The value to use if nothing sets the uniform: its initializer, or zero.
    pub fn default_value(&self) -> Value {
        self.initializer.unwrap_or(Value { ty: self.ty, columns: [[0.0; 4]; 4] })
    }
}
