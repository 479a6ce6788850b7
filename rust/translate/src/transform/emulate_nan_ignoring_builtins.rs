//! Makes `min`, `max` and `clamp` ignore a NaN operand by using comparisons, because Godot's language cannot
//! declare the instructions that [`super::use_nan_ignoring_intrinsics()`] uses.

use crate::ir::{Binary, Expr, Module, Op, Scalar, ValueType, ValueTypeExt};

pub fn emulate_nan_ignoring_builtins(module: &mut Module) {
    module.rewrite_expressions(|module, call| {
        let value_type = call.value_type();
        let Op::Builtin(name) = &call.op else { return call };
        match name.as_str() {
            _ if value_type.scalar != Scalar::Float => call,
            "min" => call_min_or_max(module, "min", value_type, call.args),
            "max" => call_min_or_max(module, "max", value_type, call.args),
            "clamp" => {
                let [value, low, high] = call.into_operands();
                let lower_bounded = call_min_or_max(module, "max", value_type, vec![value, low]);
                call_min_or_max(module, "min", value_type, vec![lower_bounded, high])
            }
            _ => call,
        }
    });
}

fn call_min_or_max(module: &mut Module, name: &str, value_type: ValueType, operands: Vec<Expr>) -> Expr {
    module.call_helper(&format!("guarded_{name}"), value_type, operands, |_, operands| {
        let [left, right] = [0, 1].map(|index| Expr::construct(value_type, vec![operands[index].clone()]));
        let bool_type = value_type.with_scalar(Scalar::Bool);
        let [lesser, greater] =
            if name == "min" { [&right, &left] } else { [&left, &right] }.map(Expr::clone);
        // The comparison is false if either operand is a NaN.
        let selects_right = if value_type.is_scalar() {
            lesser.binary(Binary::Less, greater)
        } else {
            Expr::builtin("lessThan", bool_type, vec![lesser, greater])
        };
        let is_left_nan = Expr::builtin("isnan", bool_type, vec![left.clone()]);
        left.apply_builtin("mix", [right.clone(), selects_right]).apply_builtin("mix", [right, is_left_nan])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    #[test]
    fn preserves_results_without_nans() {
        let module = assert_preserves_color(
            emulate_nan_ignoring_builtins,
            "void main() {
                vec2 pair = vec2(-1.0, 7.0);
                int integer = 3;
                gl_FragColor = vec4(clamp(pair, 0.0, 5.0), min(pair.y, 2.0), max(integer, 4));
            }",
            [0.0, 5.0, 2.0, 4.0],
        );
        assert_eq!(count_expressions(&module, |call| call.op == Op::Builtin("isnan".into())), 3);
    }
}
