//! Turns arrays of arrays, which Godot lacks, into arrays of structs that each hold an array.

use crate::ir::{Expr, Field, Module, Op, Type};

pub fn wrap_nested_arrays(module: &mut Module) {
    module.replace_types(wrap_type);
    module.rewrite_expressions(|module, mut expr| {
        let Type::Array(element, _) = &expr.ty else { return expr };
        let is_nested = element.is_array();
        expr.ty = wrap_type(module, &expr.ty);
        match expr.op {
            Op::Index => {
                let [array, index] = expr.into_operands();
                array.index(index).member(0, module)
            }
            Op::Construct if is_nested => {
                let rows = expr
                    .args
                    .into_iter()
                    .map(|row| Expr::construct(add_wrapper_struct(module, row.ty.clone()), vec![row]));
                Expr { args: rows.collect(), ..expr }
            }
            _ => expr,
        }
    });
}

fn add_wrapper_struct(module: &mut Module, row: Type) -> Type {
    module.add_struct("Row", vec![Field::new("elements", row)])
}

fn wrap_type(module: &mut Module, ty: &Type) -> Type {
    match ty {
        Type::Array(row, length) if row.is_array() => {
            let row = wrap_type(module, row);
            Type::array(add_wrapper_struct(module, row), *length)
        }
        _ => ty.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    #[test]
    fn preserves_reading_writing_and_passing_rows() {
        let module = assert_preserves_color(
            wrap_nested_arrays,
            "const int TABLE[2][3] = {{1, 2, 3}, {4, 5, 6}};
            void reverse(inout int row[3]) { row = int[](row[2], row[1], row[0]); }
            void main() {
                int grid[][3] = TABLE, cube[2][2][3] = int[][][](TABLE, grid), i = 1;
                reverse(cube[i][i]);
                cube[0][i][2] = 9;
                gl_FragColor = vec4(cube[1][1][0], cube[0][1][2], TABLE[i][i], grid.length() * 10 + grid[0].length());
            }",
            [6.0, 9.0, 5.0, 23.0],
        );
        assert_eq!(
            count_expressions(&module, |expr| matches!(&expr.ty, Type::Array(row, _) if row.is_array())),
            0
        );
    }
}
