//! Replaces the operators that Godot lacks or miscompiles.

use crate::ir::{BOOL, Binary, Expr, FunctionBuilder, Module, Op, Type, Unary, ValueType, ValueTypeExt};

pub fn replace_operators(module: &mut Module) {
    module.rewrite_expressions(|module, expr| match (&expr.op, expr.args.as_slice()) {
        // Godot cannot negate a matrix, and it drops a minus sign before an operand that starts with one.
        (Op::Unary(Unary::Negate), [operand])
            if operand.value_type().is_matrix() || operand.access_root().op == expr.op =>
        {
            let minus_one = Expr::splat(ValueType::vector(expr.value_type().scalar, 1), -1.0);
            let [operand] = expr.into_operands();
            operand * minus_one
        }
        // In Godot, these operators do not accept a scalar with a vector.
        (Op::Binary(Binary::Remainder | Binary::BitAnd | Binary::BitXor | Binary::BitOr), _) => {
            let args = expr
                .args
                .into_iter()
                .map(|operand| Expr::construct(expr.ty.clone(), vec![operand]))
                .collect();
            Expr { args, ..expr }
        }
        (&Op::Postfix(op), [place]) if place.value_type().is_matrix() => {
            let [mut place] = expr.into_operands();
            let assignments = module.hoist_indices(&mut place);
            let old_value = module.add_temporary(place.ty.clone());
            let sequence = old_value
                .clone()
                .assign(place.clone())
                .followed_by(place.increment_or_decrement(op))
                .followed_by(old_value);
            assignments.into_iter().rfold(sequence, |rest, assignment| assignment.followed_by(rest))
        }
        // Godot rejects array comparisons, and its constant folder aborts on struct comparisons.
        (&Op::Binary(op), [left, _]) if left.ty.as_value().is_none() => {
            let is_equal = module.call_helper("equal", BOOL, expr.args, |body, operands| {
                compare_aggregates(body, &operands[0], &operands[1])
            });
            if op == Binary::Equal {
                is_equal
            } else {
                Expr::new(Op::Unary(Unary::Not), BOOL, vec![is_equal])
            }
        }
        _ => expr,
    });
}

/// Compares two arrays or structs element by element, and returns whether they are equal.
fn compare_aggregates(body: &mut FunctionBuilder, left: &Expr, right: &Expr) -> Expr {
    let is_equal = body.bind_value("equal", Expr::boolean(true));
    let compare = |get_element: &dyn Fn(Expr) -> Expr| {
        let comparison = get_element(left.clone()).binary(Binary::Equal, get_element(right.clone()));
        is_equal.clone().assign(is_equal.clone().binary(Binary::And, comparison))
    };
    if let Type::Array(_, length) = left.ty {
        body.push_counted_loop(length, |_, index| compare(&|array| array.index(index.clone())));
    }
    for field in 0..body.module.fields(&left.ty).len() {
        body.push_expression(compare(&|aggregate| aggregate.member(field, body.module)));
    }
    is_equal
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    #[test]
    fn preserves_results_of_replaced_operators() {
        let module = assert_preserves_color(
            replace_operators,
            "void main() {
                mat2 m = mat2(1, 2, 3, 4), before = m++;
                vec2 v = vec2(5, 6);
                ivec2 n = ivec2(4, 7);
                gl_FragColor = vec4((-m)[1].x + before[0].x, -((-v).y), (9 % n).y, (n & 3).y);
            }",
            [-3.0, 6.0, 2.0, 3.0],
        );
        assert_eq!(count_expressions(&module, |expr| matches!(expr.op, Op::Unary(_) | Op::Postfix(_))), 1);
    }

    #[test]
    fn compares_arrays_and_structs_elementwise() {
        let module = assert_preserves_color(
            replace_operators,
            "struct Item { int id; vec2 corners[2]; };
            void main() {
                Item a = Item(1, vec2[](vec2(1), vec2(2))), b = a, c = a;
                c.corners[1].y = 3.0;
                gl_FragColor = vec4(a == b, a == c, a.corners != c.corners, a != b);
            }",
            [1.0, 0.0, 1.0, 0.0],
        );
        assert_eq!(
            count_expressions(&module, |expr| matches!(expr.op, Op::Binary(_))
                && expr.args[0].ty.as_value().is_none()),
            0
        );
    }
}
