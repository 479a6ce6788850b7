//! Replaces the overloads of built-in functions that Godot lacks, or for which it infers the wrong type.

use crate::ir::{Expr, Module, Op, Scalar, ValueTypeExt, vec};

pub fn replace_builtins(module: &mut Module) {
    module.rewrite_expressions(|module, mut call| {
        let (Op::Builtin(name), Some(first)) = (&call.op, call.args.first()) else { return call };
        let value_type = call.value_type();
        let argument_type = first.value_type();
        match name.as_str() {
            // Godot gives these the type of their argument instead of `int`.
            "bitCount" | "findLSB" | "findMSB" => {
                Expr { ty: argument_type.into(), ..call }.convert(Scalar::Int)
            }
            // Godot would treat the literal as an `int`, and select that overload.
            "bitfieldExtract" | "bitfieldInsert" if first.as_scalar_literal().is_some() => {
                call.args[0] = module.wrap_in_identity_call(std::mem::take(&mut call.args[0]));
                call
            }
            "reflect" | "refract" | "faceforward" if value_type.is_scalar() => {
                let vector_count = if name == "faceforward" { 3 } else { 2 };
                for argument in &mut call.args[..vector_count] {
                    *argument = std::mem::take(argument).resize_to(vec(2));
                }
                Expr { ty: vec(2).into(), ..call }.swizzle([0])
            }
            "mix"
                if call.args[2].value_type().scalar == Scalar::Bool
                    && (value_type.is_scalar() || value_type.scalar != Scalar::Float) =>
            {
                module.call_helper("choose", value_type, call.args, |_, operands| {
                    let select_row = |row| {
                        operands[2]
                            .component(row)
                            .select(operands[1].component(row), operands[0].component(row))
                    };
                    Expr::from_scalars(value_type, (0..value_type.rows).map(select_row))
                })
            }
            _ => call,
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    #[test]
    fn preserves_results_of_replaced_overloads() {
        let module = assert_preserves_color(
            replace_builtins,
            "void main() {
                float ray = 3.0, normal = -1.0;
                uint bits = 40u;
                bvec2 mask = bvec2(true, false);
                ivec2 chosen = mix(ivec2(1, 2), ivec2(10, 20), mask);
                gl_FragColor = vec4(reflect(ray, normal), findMSB(bits) - 6, chosen.x + chosen.y, mix(ray, 5.0, mask.x));
            }",
            [-3.0, -1.0, 12.0, 5.0],
        );
        let calls = |name: &str, rows| {
            count_expressions(&module, |call| {
                call.op == Op::Builtin(name.into()) && call.value_type().rows == rows
            })
        };
        assert_eq!(
            [calls("mix", 1), calls("mix", 2), calls("reflect", 1), calls("reflect", 2)],
            [0, 0, 0, 1]
        );
    }
}
