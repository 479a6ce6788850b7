//! Replaces the functions of vendor extensions with core GLSL: trinary min and max, and the functions that expose the
//! bits of 16-bit types. Godot enables neither extension.

use crate::ir::{Binary, Expr, Module, Op, Scalar, ValueTypeExt, uvec, vec};

pub fn lower_extension_builtins(module: &mut Module) {
    module.rewrite_expressions(|module, call| {
        let Op::Builtin(name) = &call.op else { return call };
        let lower: fn(&[Expr]) -> Expr = match name.as_str() {
            "min3" => |args| {
                args[0]
                    .clone()
                    .apply_builtin("min", [args[1].clone()])
                    .apply_builtin("min", [args[2].clone()])
            },
            "max3" => |args| {
                args[0]
                    .clone()
                    .apply_builtin("max", [args[1].clone()])
                    .apply_builtin("max", [args[2].clone()])
            },
            "mid3" => |args| {
                let [low, high] =
                    ["min", "max"].map(|name| args[0].clone().apply_builtin(name, [args[1].clone()]));
                args[2].clone().apply_builtin("clamp", [low, high])
            },
            "packInt2x16" | "packUint2x16" => |args| {
                let low_bits = args[0].component(0).binary(Binary::BitAnd, create_scalar(&args[0], 65535.0));
                low_bits.binary(Binary::BitOr, args[0].component(1).binary(Binary::ShiftLeft, Expr::int(16)))
            },
            "unpackInt2x16" | "unpackUint2x16" => |args| {
                let halves = vec![args[0].clone().binary(Binary::ShiftLeft, Expr::int(16)), args[0].clone()];
                let ty = uvec(2).with_scalar(args[0].value_type().scalar);
                Expr::construct(ty, halves).binary(Binary::ShiftRight, Expr::int(16))
            },
            "float16BitsToUint16" => |args| encode_halves(&args[0]),
            "float16BitsToInt16" => |args| encode_halves(&args[0]).convert(Scalar::Int).truncate_bits(16),
            "uint16BitsToFloat16" | "int16BitsToFloat16" => |args| {
                let decode = |bits: Expr| {
                    Expr::builtin("unpackHalf2x16", vec(2), vec![bits.convert(Scalar::Uint)]).component(0)
                };
                Expr::from_scalars(
                    vec(args[0].value_type().rows),
                    args[0].to_scalars().into_iter().map(decode),
                )
            },
            _ => return call,
        };
        module.call_helper(&name.clone(), call.ty, call.args, |_, operands| lower(&operands))
    });
}

/// Returns `number` as a scalar of the same scalar type as `like`.
fn create_scalar(like: &Expr, number: f64) -> Expr {
    Expr::splat(uvec(1).with_scalar(like.value_type().scalar), number)
}

/// Returns the half-precision encoding of each component of `value`.
fn encode_halves(value: &Expr) -> Expr {
    let encode = |number: Expr| Expr::builtin("packHalf2x16", uvec(1), vec![number.resize_to(vec(2))]);
    Expr::from_scalars(uvec(value.value_type().rows), value.to_scalars().into_iter().map(encode))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{compute_color, lower_fragment};

    fn evaluate(source: &str) -> Vec<f64> {
        let mut module = lower_fragment(source);
        lower_extension_builtins(&mut module);
        crate::valid::validate_module(&module).unwrap();
        compute_color(&module)
    }

    #[test]
    fn evaluates_each_trinary_operand_once() {
        let source = "void main() { int i = 4; gl_FragColor.xyz = vec3(mid3(i++, 9, 2), min3(3.0, 1.0, 2.0), max3(1u, 7u, 2u)); gl_FragColor.w = i; }";
        assert_eq!(evaluate(source), [4.0, 1.0, 7.0, 5.0]);
    }

    #[test]
    fn prefers_function_that_pack_defines() {
        let source = "float max3(float a, float b, float c) { return 0.5; } void main() { gl_FragColor = vec4(max3(1, 2, 3)); }";
        assert_eq!(evaluate(source), [0.5; 4]);
    }

    #[test]
    fn packs_and_truncates_16_bit_integers() {
        let source = "void main() {
            i16vec2 halves = unpackInt2x16(packInt2x16(i16vec2(-3s, 5s)));
            float16_t half = 0.5hf;
            gl_FragColor = vec4(halves, uint16_t(65536 + 9) + 1us, int8_t(255) * half);
        }";
        assert_eq!(evaluate(source), [-3.0, 5.0, 10.0, -0.5]);
    }
}
