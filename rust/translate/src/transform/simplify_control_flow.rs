//! Removes unreachable statements, and turns each `do` loop into a `for` loop.
//!
//! Godot's SPIR-V optimizer removes the back edge of a `do` loop whose condition it proves false, even
//! through variables and calls. Drivers reject the result or crash on it.

use crate::ir::{BOOL, Expr, Module, Statement, StatementKind, Storage, rewrite_statements};

pub fn simplify_control_flow(module: &mut Module) {
    module.edit_bodies(|module, _, body| {
        rewrite_statements(body, &mut |statement, block| match statement.kind {
            _ if block.last().is_some_and(Statement::is_jump) => {}
            StatementKind::If(condition, then, otherwise) if condition.as_scalar_literal().is_some() => {
                block.extend(if condition.as_scalar_literal() == Some(0.0) { otherwise } else { then });
            }
            StatementKind::Loop { condition, .. } if condition.as_scalar_literal() == Some(0.0) => {}
            StatementKind::DoWhile(body, condition) => {
                let repeat_flag = module.add_variable("again", BOOL, Storage::Local);
                block.push(StatementKind::Declare(repeat_flag, Some(Expr::boolean(true))).into());
                let steps = vec![module.read_variable(repeat_flag).assign(condition)];
                let kind = StatementKind::Loop { condition: module.read_variable(repeat_flag), steps, body };
                block.push(Statement { kind, ..statement });
            }
            _ => block.push(statement),
        });
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, has_statement};

    #[test]
    fn runs_do_body_once_with_break_or_continue() {
        let module = assert_preserves_color(
            simplify_control_flow,
            "void main() {
                vec4 runs = vec4(0);
                do { runs.x++; } while (false);
                do { runs.y++; continue; runs.y++; } while (false);
                for (int i = 0; i < 3; i++) do { runs.z++; break; } while (false);
                gl_FragColor = runs;
            }",
            [1.0, 1.0, 3.0, 0.0],
        );
        assert!(!has_statement(&module, |kind| matches!(kind, StatementKind::DoWhile(..))));
    }

    #[test]
    fn removes_unreachable_statements() {
        let module = assert_preserves_color(
            simplify_control_flow,
            "void main() {
                int runs = 0;
                do runs++; while (runs < 3);
                while (false) discard;
                gl_FragColor = vec4(runs);
                return;
                discard;
            }",
            [3.0; 4],
        );
        assert!(!has_statement(&module, |kind| matches!(kind, StatementKind::Discard)));
    }
}
