//! Converts the type and the value of a uniform to what the `RenderingServer` takes.

use gdiris_pack::{Scalar, Value, ValueType};
use godot::classes::rendering_server::GlobalShaderParameterType as Type;
use godot::prelude::*;

pub fn to_global_type(ty: ValueType) -> Type {
    let types_by_size = match ty.scalar {
        Scalar::Float if ty.columns > 1 => [Type::FLOAT, Type::MAT2, Type::MAT3, Type::MAT4],
        Scalar::Float => [Type::FLOAT, Type::VEC2, Type::VEC3, Type::VEC4],
        Scalar::Int => [Type::INT, Type::IVEC2, Type::IVEC3, Type::IVEC4],
        Scalar::Uint => [Type::UINT, Type::UVEC2, Type::UVEC3, Type::UVEC4],
        Scalar::Bool => [Type::BOOL, Type::BVEC2, Type::BVEC3, Type::BVEC4],
    };
    types_by_size[usize::from(ty.rows.max(ty.columns)) - 1]
}

/// The form that a material parameter takes.
pub fn to_material_variant(value: &Value, ty: ValueType) -> Variant {
    let columns = value.columns.map(|column| Vector4::from_array(column.map(|number| number as f32)));
    let to_vector2 = |column: Vector4| Vector2::new(column.x, column.y);
    let to_vector3 = |column: Vector4| Vector3::new(column.x, column.y, column.z);
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| value.component_bits(ty.scalar, 0, row).cast_signed());
    match (ty.scalar, ty.columns > 1, ty.rows.max(ty.columns)) {
        (Scalar::Float, true, 2) => {
            Transform2D::from_cols(to_vector2(columns[0]), to_vector2(columns[1]), Vector2::ZERO).to_variant()
        }
        (Scalar::Float, true, 3) => {
            Basis::from_cols(to_vector3(columns[0]), to_vector3(columns[1]), to_vector3(columns[2]))
                .to_variant()
        }
        (Scalar::Float, true, _) => Projection::new(columns).to_variant(),
        (Scalar::Float, _, 1) => columns[0].x.to_variant(),
        (Scalar::Float, _, 2) => to_vector2(columns[0]).to_variant(),
        (Scalar::Float, _, 3) => to_vector3(columns[0]).to_variant(),
        (Scalar::Float, ..) => columns[0].to_variant(),
        (Scalar::Bool, _, 1) => (x != 0).to_variant(),
        (Scalar::Bool, ..) => (x | y << 1 | z << 2 | w << 3).to_variant(),
        (.., 1) => x.to_variant(),
        (.., 2) => Vector2i::new(x, y).to_variant(),
        (.., 3) => Vector3i::new(x, y, z).to_variant(),
        _ => Vector4i::new(x, y, z, w).to_variant(),
    }
}

/// A global parameter takes the same form as a material parameter, except for a `mat2`.
pub fn to_global_variant(value: &Variant) -> Variant {
    if value.get_type() != VariantType::TRANSFORM2D {
        return value.clone();
    }
    let Transform2D { a, b, .. } = value.to();
    PackedFloat32Array::from([a.x, a.y, b.x, b.y]).to_variant()
}
