//! Hides a product of two transposes from Mesa's Vulkan drivers, which reject it unless both matrices are
//! square.

use crate::ir::{Binary, Expr, Module, Op, ValueTypeExt};

pub fn separate_transposes(module: &mut Module) {
    module.rewrite_expressions(|module, mut expr| {
        if is_non_square_transpose_product(&expr) {
            expr.args[0] = module.wrap_in_identity_call(std::mem::take(&mut expr.args[0]));
        }
        expr
    });
}

fn is_non_square_transpose_product(expr: &Expr) -> bool {
    expr.op == Op::Binary(Binary::Multiply)
        && expr.args.iter().all(|factor| matches!(&factor.op, Op::Builtin(name) if name == "transpose"))
        && expr.args.iter().any(|factor| factor.value_type().is_non_square_matrix())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    #[test]
    fn preserves_product_of_transposes() {
        let module = assert_preserves_color(
            separate_transposes,
            "void main() {
                mat4x3 a = mat4x3(2);
                mat3x2 b = mat3x2(1, 2, 3, 4, 5, 6);
                gl_FragColor = (transpose(a) * transpose(b))[1];
            }",
            [4.0, 8.0, 12.0, 0.0],
        );
        assert_eq!(count_expressions(&module, is_non_square_transpose_product), 0);
    }
}
