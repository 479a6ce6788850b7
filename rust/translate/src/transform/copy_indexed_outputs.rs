//! Passes a temporary for an `out` argument that indexes a vector or matrix, because Godot treats such an
//! argument as a constant.

use crate::ir::{Direction, Expr, Module, Op};

pub fn copy_indexed_outputs(module: &mut Module) {
    module.rewrite_expressions(|module, call| {
        if !matches!(call.op, Op::Call(_) | Op::Builtin(_)) {
            return call;
        }
        let arguments = call.args.iter().enumerate();
        let indexed = arguments.filter(|(index, place)| {
            module.operand_direction(&call, *index) != Direction::In && indexes_vector_or_matrix(place)
        });
        let indexed = indexed.map(|(index, place)| (index, place.ty.clone())).collect();
        module.copy_out_arguments(call, indexed)
    });
}

fn indexes_vector_or_matrix(place: &Expr) -> bool {
    place.is_access()
        && (place.op == Op::Index && !place.args[0].ty.is_array() || indexes_vector_or_matrix(&place.args[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    #[test]
    fn evaluates_index_of_out_argument_once() {
        let module = assert_preserves_color(
            copy_indexed_outputs,
            "float increment(inout float x, out vec2 column) { x += 1.0; column = vec2(8, 9); return 4.0; }
            void main() {
                vec2 v = vec2(1, 2);
                mat2 m = mat2(0);
                int i = 0;
                float result = increment(v[i++], m[1]);
                gl_FragColor = vec4(v.x, m[1].y, i, result);
            }",
            [2.0, 9.0, 1.0, 4.0],
        );
        assert_eq!(
            count_expressions(&module, |call| matches!(call.op, Op::Call(_))
                && call.args.iter().any(indexes_vector_or_matrix)),
            0
        );
    }
}
