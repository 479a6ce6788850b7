//! Removes the expression forms with side effects that Godot miscompiles.
//!
//! Godot has no comma operator, and it drops the parentheses around a nested assignment. Both become
//! arguments of helper functions, which preserves the order of evaluation and short-circuiting.

use crate::ir::{
    BOOL, Block, Direction, Expr, Module, Op, Statement, StatementKind, Type, rewrite_statements,
};

pub fn isolate_side_effects(module: &mut Module) {
    module.edit_bodies(|module, _, body| {
        rewrite_statements(body, &mut |statement, block| isolate_statement(module, statement, block));
    });
}

fn isolate_statement(module: &mut Module, mut statement: Statement, block: &mut Block) {
    match &mut statement.kind {
        StatementKind::Evaluate(expr) => {
            for effect in split_effects(module, std::mem::take(expr)) {
                block.push(Statement { kind: StatementKind::Evaluate(effect), line: statement.line });
            }
            return;
        }
        // Godot restricts the expressions that initialize an array, but not those that are assigned to one.
        StatementKind::Declare(array, initializer)
            if initializer.as_ref().is_some_and(|value| value.ty.is_array() && value.op != Op::Construct) =>
        {
            let value = initializer.take().unwrap_or_default();
            let assignment = Statement {
                kind: StatementKind::Evaluate(module.read_variable(*array).assign(value)),
                line: statement.line,
            };
            block.push(statement);
            return isolate_statement(module, assignment, block);
        }
        StatementKind::Loop { condition, steps, .. } => {
            *condition = isolate_value(module, std::mem::take(condition));
            *steps = std::mem::take(steps).into_iter().flat_map(|step| split_effects(module, step)).collect();
        }
        _ => statement.visit_expressions_mut(|expr| *expr = isolate_value(module, std::mem::take(expr))),
    }
    block.push(statement);
}

/// Splits `expr`, whose value is unused, into expressions that are valid statements.
fn split_effects(module: &mut Module, expr: Expr) -> Vec<Expr> {
    match expr.op {
        Op::Sequence => expr.args.into_iter().flat_map(|operand| split_effects(module, operand)).collect(),
        Op::Postfix(op) => expr
            .args
            .into_iter()
            .flat_map(|place| split_effects(module, place.increment_or_decrement(op)))
            .collect(),
        Op::Assign(_) | Op::Call(_) | Op::Builtin(_) => vec![isolate_operands(module, expr)],
        _ if expr.args.is_empty() => Vec::new(),
        // Godot misparses an expression statement that starts with a type name or a brace.
        _ => {
            let unused = isolate_value(module, expr);
            vec![module.wrap_in_identity_call(unused)]
        }
    }
}

fn isolate_operands(module: &mut Module, mut expr: Expr) -> Expr {
    for operand in &mut expr.args {
        *operand = isolate_value(module, std::mem::take(operand));
    }
    expr
}

/// Rewrites `expr` so that it is valid as an operand. A `void` expression becomes a `bool`.
fn isolate_value(module: &mut Module, expr: Expr) -> Expr {
    let expr = isolate_operands(module, expr);
    match &expr.op {
        Op::Sequence => {
            let ty = expr.args[1].ty.clone();
            module.call_helper("second", ty, expr.args, |_, mut operands| operands.swap_remove(1))
        }
        Op::Assign(_) if expr.ty.as_value().is_some() => module.wrap_in_identity_call(expr),
        // Godot loses the type of a struct assignment.
        Op::Assign(_) => module.call_helper_with_directions(
            "assign",
            expr.ty,
            &[Direction::Out],
            expr.args,
            |body, operands| {
                body.push_expression(operands[0].clone().assign(operands[1].clone()));
                operands[1].clone()
            },
        ),
        _ if expr.ty != Type::Void => expr,
        Op::Select => Expr { ty: BOOL.into(), ..expr },
        op => {
            let directions: Vec<_> =
                (0..expr.args.len()).map(|operand| module.operand_direction(&expr, operand)).collect();
            let name = match op {
                Op::Call(function) => format!("run{}", function.0),
                op => format!("run_{op:?}"),
            };
            module.call_helper_with_directions(&name, BOOL.into(), &directions, expr.args, |body, args| {
                body.push_expression(Expr { op: expr.op, ty: Type::Void, args });
                Expr::boolean(true)
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, count_expressions};

    #[test]
    fn preserves_evaluation_order_and_short_circuiting() {
        let module = assert_preserves_color(
            isolate_side_effects,
            "void record(inout float log, float digit) { log = log * 10.0 + digit; }
            void main() {
                float log = 0.0, a = 0.0, b;
                bool never = false;
                b = (record(log, 1.0), a = 2.0, (a += 1.0) * 2.0);
                never && (record(log, 9.0), true);
                never ? record(log, 8.0) : record(log, 2.0);
                for (int i = 0, j = 3; record(log, 3.0), i < j; i++, j--) a++;
                gl_FragColor = vec4(log, a, b, 0);
            }",
            [12333.0, 5.0, 6.0, 0.0],
        );
        let is_effect =
            |expr: &Expr| matches!(expr.op, Op::Assign(_) | Op::Sequence) || expr.ty == Type::Void;
        assert_eq!(count_expressions(&module, |expr| expr.op == Op::Sequence), 0);
        assert_eq!(
            count_expressions(&module, |expr| !matches!(expr.op, Op::Call(_))
                && expr.args.iter().any(is_effect)),
            0
        );
    }

    #[test]
    fn preserves_chained_array_and_struct_assignments() {
        assert_preserves_color(
            isolate_side_effects,
            "struct Pair { float a, b; };
            void main() {
                Pair p, q;
                float x[2], y[2];
                p = q = Pair(1.0, 2.0);
                float z[2] = (x = y = float[](3.0, 4.0));
                gl_FragColor = vec4(p.a, q.b, y[0], z[1]);
            }",
            [1.0, 2.0, 3.0, 4.0],
        );
    }
}
