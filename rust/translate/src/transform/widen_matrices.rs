//! Stores each non-square matrix, which Godot lacks, in a square matrix padded with zeros.

use crate::ir::{Binary, Expr, FLOAT, Module, Op, Type, ValueType, ValueTypeExt, vec};

pub fn widen_matrices(module: &mut Module) {
    module.rewrite_expressions(lower_to_columns);
    module.replace_types(|_, ty| widen_type(ty));
    module.rewrite_expressions(|_, expr| pad_expression(expr));
}

fn is_non_square_matrix(expr: &Expr) -> bool {
    expr.value_type().is_non_square_matrix()
}

/// Rewrites arithmetic on non-square matrices as column operations, so that the padding is never read or
/// changed.
fn lower_to_columns(module: &mut Module, expr: Expr) -> Expr {
    if !is_non_square_matrix(&expr) && !expr.args.iter().any(is_non_square_matrix) {
        return expr;
    }
    let op = expr.op.clone();
    let ty = expr.value_type();
    let name = match op {
        Op::Assign(Some(op)) => {
            let [mut place, value] = expr.into_operands();
            let assignments = module.hoist_indices(&mut place);
            let result = lower_to_columns(module, place.clone().binary(op, value));
            return assignments
                .into_iter()
                .rfold(place.assign(result), |rest, assignment| assignment.followed_by(rest));
        }
        Op::Binary(Binary::Equal | Binary::NotEqual) => return expr,
        Op::Binary(op) => format!("{op:?}"),
        Op::Builtin(ref name) => name.to_string(),
        Op::Construct if expr.args.len() == 1 && expr.ty.as_value().is_some() => "resize".into(),
        _ => return expr,
    };
    module.call_helper(&name, ty, expr.args, |_, operands| match (&op, operands.as_slice()) {
        (Op::Binary(op), [left, right]) if op.is_matrix_product(left.value_type(), right.value_type()) => {
            build_product(left, right, ty)
        }
        (Op::Binary(op), [left, right]) => construct_from_columns(ty, |index| {
            get_column_or_scalar(left, index).binary(*op, get_column_or_scalar(right, index))
        }),
        (Op::Builtin(_), [left, right]) if left.value_type().is_matrix() => {
            construct_from_columns(ty, |index| left.element(index) * right.element(index))
        }
        (Op::Builtin(_), [column, row]) => {
            construct_from_columns(ty, |index| column.clone() * row.component(index))
        }
        (Op::Builtin(_), _) => {
            construct_from_elements(ty, |column, row| operands[0].element(row).component(column))
        }
        _ => construct_from_elements(ty, |column, row| get_resized_element(&operands[0], column, row)),
    })
}

fn get_column_or_scalar(operand: &Expr, index: u8) -> Expr {
    if operand.value_type().is_scalar() { operand.clone() } else { operand.element(index) }
}

fn construct_from_columns(ty: ValueType, build_column: impl Fn(u8) -> Expr) -> Expr {
    Expr::construct(ty, (0..ty.columns).map(build_column).collect())
}

fn construct_from_elements(ty: ValueType, build_element: impl Fn(u8, u8) -> Expr) -> Expr {
    construct_from_columns(ty, |column| {
        Expr::from_scalars(ty.column_type(), (0..ty.rows).map(|row| build_element(column, row)))
    })
}

fn get_resized_element(source: &Expr, column: u8, row: u8) -> Expr {
    match source.value_type() {
        FLOAT if column == row => source.clone(),
        value_type if value_type.is_matrix() && column < value_type.columns && row < value_type.rows => {
            source.element(column).component(row)
        }
        _ => Expr::float(u8::from(column == row).into()),
    }
}

fn build_product(left: &Expr, right: &Expr, ty: ValueType) -> Expr {
    if ty.is_matrix() {
        construct_from_columns(ty, |index| left.clone() * right.element(index))
    } else if left.value_type().is_matrix() {
        let terms = (0..left.value_type().columns).map(|index| left.element(index) * right.component(index));
        terms.reduce(|sum, term| sum + term).unwrap_or_default()
    } else {
        Expr::from_scalars(
            ty,
            (0..ty.rows).map(|index| Expr::builtin("dot", FLOAT, vec![left.clone(), right.element(index)])),
        )
    }
}

fn widen_type(ty: &Type) -> Type {
    match ty {
        Type::Value(value_type) if value_type.is_non_square_matrix() => {
            ValueType::matrix(value_type.columns.max(value_type.rows)).into()
        }
        Type::Array(element, length) => Type::array(widen_type(element), *length),
        _ => ty.clone(),
    }
}

/// Widens the type of `expr`, and pads it if it constructs a matrix. Its operands must already be widened.
fn pad_expression(expr: Expr) -> Expr {
    let value_type = expr.value_type();
    let ty = widen_type(&expr.ty);
    let size = value_type.columns.max(value_type.rows);
    let columns = match &expr.op {
        Op::Index if expr.args[0].value_type().is_matrix() => {
            let [matrix, index] = expr.into_operands();
            return matrix.index(index).swizzle(0..value_type.rows);
        }
        Op::Literal(_) if value_type.is_non_square_matrix() => {
            (0..value_type.columns).map(|index| expr.element(index)).collect()
        }
        Op::Construct if value_type.is_non_square_matrix() => expr.args,
        _ => return Expr { ty, ..expr },
    };
    let padding = (size > value_type.rows).then(|| Expr::splat(vec(size - value_type.rows), 0.0));
    let columns = columns
        .into_iter()
        .map(|column| Expr::construct(vec(size), std::iter::once(column).chain(padding.clone()).collect()));
    Expr::construct(
        ty,
        columns.chain(std::iter::repeat(Expr::splat(vec(size), 0.0))).take(size.into()).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    fn assert_widens(fragment: &str, expected: [f64; 4]) {
        assert_eq!(
            count_expressions(
                &assert_preserves_color(widen_matrices, fragment, expected),
                is_non_square_matrix
            ),
            0
        );
    }

    #[test]
    fn excludes_padding_from_products() {
        assert_widens(
            "void main() {
                mat2x3 tall = mat2x3(1, 2, 3, 4, 5, 6);
                mat3x2 wide = transpose(tall);
                mat2 square = wide * tall;
                gl_FragColor = vec4((tall * vec2(1, 10)).z, (vec3(1, 10, 100) * tall).y, square[0].y, (tall * wide)[2].x);
            }",
            [63.0, 654.0, 32.0, 27.0],
        );
    }

    #[test]
    fn keeps_padding_zero_after_compound_assignment() {
        assert_widens(
            "struct Holder { mat3x2 m[2]; };
            void main() {
                vec2 column = vec2(1, 2);
                Holder holder = Holder(mat3x2[](mat3x2(column.y), outerProduct(column, vec3(1, 2, 4))));
                int i = 0;
                holder.m[i++] += 1.0;
                holder.m[1] /= holder.m[1];
                holder.m[1][2] = column;
                gl_FragColor = vec4(holder.m[1] == mat3x2(1, 1, 1, 1, 1, 2), mat3(holder.m[0])[2].z, mat3(holder.m[0])[1].y, i);
            }",
            [1.0, 1.0, 3.0, 1.0],
        );
    }
}
