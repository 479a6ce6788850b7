//! Evaluates operators, constructors and built-in functions whose operands are literals.

use glam::{DMat4, DVec3};

use super::{Binary, Expr, Op, Scalar, Unary, ValueType, ValueTypeExt};

/// Returns the nearest value to `number` that `scalar` can represent. Integers wrap.
pub fn round_to_scalar(scalar: Scalar, number: f64) -> f64 {
    match scalar {
        Scalar::Bool => bool_to_number(number != 0.0),
        Scalar::Int => (number as i64 as i32).into(),
        Scalar::Uint => (number as i64 as u32).into(),
        Scalar::Float => (number as f32).into(),
    }
}

fn bool_to_number(condition: bool) -> f64 {
    u8::from(condition).into()
}

/// Returns the value of `expr` as a literal, or `None` if an operand is not a literal or the operation cannot
/// be folded.
pub fn evaluate_constant(expr: &Expr) -> Option<Expr> {
    if expr.args.iter().any(|arg| arg.as_literal().is_none()) {
        return None;
    }
    let ty = expr.ty.as_value()?;
    let values: Vec<&[f64]> = expr.args.iter().filter_map(Expr::as_literal).collect();
    let first_value = values[0];
    let value_type = expr.args[0].value_type();
    let rows = usize::from(ty.rows);
    // A scalar operand is broadcast to every component.
    let map_components = |function: &dyn Fn([f64; 3]) -> Option<f64>| -> Option<Vec<f64>> {
        let operand = |arg: usize, component: usize| {
            values.get(arg).map_or(0.0, |value| value[component.min(value.len() - 1)])
        };
        (0..ty.component_count())
            .map(|component| function([0, 1, 2].map(|arg| operand(arg, component))))
            .collect()
    };
    let components = match &expr.op {
        Op::Swizzle(indices) => {
            indices[..rows].iter().map(|&index| first_value[usize::from(index)]).collect()
        }
        Op::Index => first_value.chunks(rows).nth(values[1][0] as usize)?.to_vec(),
        Op::Unary(Unary::Negate) => map_components(&|[x, ..]| Some(-x))?,
        Op::Unary(Unary::Not) => map_components(&|[x, ..]| Some(1.0 - x))?,
        Op::Unary(Unary::Complement) => map_components(&|[x, ..]| Some(-x - 1.0))?,
        Op::Binary(op @ (Binary::Equal | Binary::NotEqual)) => {
            vec![bool_to_number((first_value == values[1]) == (*op == Binary::Equal))]
        }
        Op::Binary(op) if op.is_matrix_product(value_type, expr.args[1].value_type()) => {
            multiply_matrices(first_value, values[1], expr.args[1].value_type().rows.into())
        }
        Op::Binary(op) => map_components(&|[x, y, _]| Some(evaluate_binary(*op, value_type.scalar, x, y)))?,
        Op::Construct if ty.is_matrix() && values.len() == 1 => resize_matrix(first_value, value_type, ty),
        Op::Construct if values.len() == 1 => map_components(&|[x, ..]| Some(x))?,
        Op::Construct => values.concat(),
        Op::Builtin(name) => evaluate_vector_builtin(name, &values, value_type)
            .or_else(|| map_components(&|args| evaluate_componentwise_builtin(name, values.len(), args)))?,
        _ => return None,
    };
    Some(Expr::literal(ty, components))
}

fn evaluate_binary(op: Binary, scalar: Scalar, left: f64, right: f64) -> f64 {
    let [left_integer, right_integer] = [left as i64, right as i64];
    let wrap_to_32_bits = |integer: i64| f64::from(integer as u32);
    match op {
        Binary::Multiply if scalar == Scalar::Float => left * right,
        Binary::Divide if scalar == Scalar::Float => left / right,
        Binary::Multiply => wrap_to_32_bits(left_integer.wrapping_mul(right_integer)),
        Binary::Divide => wrap_to_32_bits(left_integer.checked_div(right_integer).unwrap_or(0)),
        Binary::Remainder => wrap_to_32_bits(left_integer.checked_rem(right_integer).unwrap_or(0)),
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::ShiftLeft => wrap_to_32_bits(left_integer << (right_integer & 31)),
        Binary::ShiftRight => wrap_to_32_bits(left_integer >> (right_integer & 31)),
        Binary::Less => bool_to_number(left < right),
        Binary::Greater => bool_to_number(left > right),
        Binary::LessOrEqual => bool_to_number(left <= right),
        Binary::GreaterOrEqual => bool_to_number(left >= right),
        Binary::Equal => bool_to_number(left == right),
        Binary::NotEqual => bool_to_number(left != right),
        Binary::BitAnd | Binary::And => wrap_to_32_bits(left_integer & right_integer),
        Binary::BitXor => wrap_to_32_bits(left_integer ^ right_integer),
        Binary::BitOr | Binary::Or => wrap_to_32_bits(left_integer | right_integer),
    }
}

/// Multiplies matrices that share the dimension `inner`; a vector is a row on the left and a column on the right.
fn multiply_matrices(left: &[f64], right: &[f64], inner: usize) -> Vec<f64> {
    let rows = left.len() / inner;
    let compute_element =
        |column: &[f64], row: usize| (0..inner).map(|term| left[term * rows + row] * column[term]).sum();
    right.chunks(inner).flat_map(|column| (0..rows).map(move |row| compute_element(column, row))).collect()
}

/// Constructs a matrix of type `to` from another matrix, or from a scalar for its diagonal.
fn resize_matrix(components: &[f64], from: ValueType, to: ValueType) -> Vec<f64> {
    let compute_element = |column: u8, row: u8| match components {
        [diagonal] if column == row => *diagonal,
        [_, _, ..] if column < from.columns && row < from.rows => {
            components[usize::from(column * from.rows + row)]
        }
        _ => bool_to_number(column == row),
    };
    (0..to.columns).flat_map(|column| (0..to.rows).map(move |row| compute_element(column, row))).collect()
}

/// Evaluates a built-in function whose result combines several components.
fn evaluate_vector_builtin(name: &str, values: &[&[f64]], value_type: ValueType) -> Option<Vec<f64>> {
    let dot =
        |left: &[f64], right: &[f64]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f64>();
    let sum_scaled = |left: &[f64], left_scale: f64, right: &[f64], right_scale: f64| {
        left.iter()
            .zip(right)
            .map(|(left, right)| left * left_scale + right * right_scale)
            .collect::<Vec<_>>()
    };
    let mat4 = ValueType::matrix(4);
    let pad_to_mat4 = |matrix: &[f64]| DMat4::from_cols_slice(&resize_matrix(matrix, value_type, mat4));
    let rows = usize::from(value_type.rows);
    Some(match (name, values) {
        ("dot", [left, right]) => vec![dot(left, right)],
        ("length", [value]) => vec![dot(value, value).sqrt()],
        ("distance", [left, right]) => {
            return evaluate_vector_builtin("length", &[&sum_scaled(left, 1.0, right, -1.0)], value_type);
        }
        // Undefined for a zero vector. Drivers return zero when it is a constant.
        ("normalize", [value]) if dot(value, value) == 0.0 => value.to_vec(),
        ("normalize", [value]) => value.iter().map(|x| x / dot(value, value).sqrt()).collect(),
        ("cross", [left, right]) => DVec3::from_slice(left).cross(DVec3::from_slice(right)).to_array().into(),
        ("reflect", [ray, normal]) => sum_scaled(ray, 1.0, normal, -2.0 * dot(ray, normal)),
        ("refract", [ray, normal, [ratio]]) => {
            let cosine = dot(ray, normal);
            let discriminant = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            if discriminant < 0.0 {
                vec![0.0; rows]
            } else {
                sum_scaled(ray, *ratio, normal, -ratio * cosine - discriminant.sqrt())
            }
        }
        ("faceforward", [normal, ray, reference]) => {
            normal.iter().map(|x| if dot(ray, reference) < 0.0 { *x } else { -x }).collect()
        }
        ("any", [value]) => vec![bool_to_number(value.contains(&1.0))],
        ("all", [value]) => vec![bool_to_number(!value.contains(&0.0))],
        ("outerProduct", [column, row]) => multiply_matrices(column, row, 1),
        ("transpose", [value]) => {
            (0..rows).flat_map(|row| value.iter().copied().skip(row).step_by(rows)).collect()
        }
        ("determinant", [value]) => vec![pad_to_mat4(value).determinant()],
        ("inverse", [value]) => {
            resize_matrix(&pad_to_mat4(value).inverse().to_cols_array(), mat4, value_type)
        }
        _ => return None,
    })
}

/// Evaluates one component of a component-wise built-in function.
fn evaluate_componentwise_builtin(name: &str, arity: usize, [x, y, z]: [f64; 3]) -> Option<f64> {
    Some(match name {
        "radians" => x.to_radians(),
        "degrees" => x.to_degrees(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tan" => x.tan(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" if arity == 2 => x.atan2(y),
        "atan" => x.atan(),
        "sinh" => x.sinh(),
        "cosh" => x.cosh(),
        "tanh" => x.tanh(),
        "asinh" => x.asinh(),
        "acosh" => x.acosh(),
        "atanh" => x.atanh(),
        "pow" => x.powf(y),
        "exp" => x.exp(),
        "exp2" => x.exp2(),
        "log" => x.ln(),
        "log2" => x.log2(),
        "sqrt" => x.sqrt(),
        "inversesqrt" => x.sqrt().recip(),
        "abs" => x.abs(),
        "sign" => bool_to_number(x > 0.0) - bool_to_number(x < 0.0),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "trunc" => x.trunc(),
        "round" | "roundEven" => x.round_ties_even(),
        "fract" => x - x.floor(),
        "mod" => x - y * round_to_scalar(Scalar::Float, x / y).floor(),
        "min" => x.min(y),
        "max" => x.max(y),
        "clamp" => x.max(y).min(z),
        "mix" if z == 0.0 => x,
        "mix" if z == 1.0 => y,
        "mix" => x * (1.0 - z) + y * z,
        "step" => bool_to_number(y >= x),
        "smoothstep" => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        "fma" => x * y + z,
        "ldexp" => x * y.exp2(),
        "matrixCompMult" => x * y,
        "isnan" => bool_to_number(x.is_nan()),
        "isinf" => bool_to_number(x.is_infinite()),
        "not" => 1.0 - x,
        "equal" => bool_to_number(x == y),
        "notEqual" => bool_to_number(x != y),
        "lessThan" => bool_to_number(x < y),
        "lessThanEqual" => bool_to_number(x <= y),
        "greaterThan" => bool_to_number(x > y),
        "greaterThanEqual" => bool_to_number(x >= y),
        "floatBitsToInt" | "floatBitsToUint" => (x as f32).to_bits().into(),
        // A literal cannot represent the payload of a NaN.
        "intBitsToFloat" | "uintBitsToFloat" => {
            Some(f32::from_bits(x as i64 as u32)).filter(|x| !x.is_nan())?.into()
        }
        "bitCount" => (x as i64 as u32).count_ones().into(),
        "bitfieldReverse" => (x as i64 as u32).reverse_bits().into(),
        "findLSB" if x == 0.0 => -1.0,
        "findLSB" => (x as i64).trailing_zeros().into(),
        "findMSB" => (x.max(-x - 1.0) as u32).checked_ilog2().map_or(-1.0, f64::from),
        _ => return None,
    })
}
