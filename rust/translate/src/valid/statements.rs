//! Checks statements: scopes, the types of conditions and return values, and the placement of jumps.

use super::{CheckResult, Validator, ensure};
use crate::ir::{BOOL, Block, Case, Expr, StatementKind, Type, ValueTypeExt};

impl Validator<'_> {
    pub(super) fn check_block(&mut self, block: &Block) -> CheckResult {
        for statement in block {
            self.line = statement.line;
            self.check_statement(&statement.kind)?;
        }
        for statement in block {
            if let StatementKind::Declare(variable, _) = &statement.kind {
                self.context.locals.remove(variable);
            }
        }
        Ok(())
    }

    fn check_statement(&mut self, kind: &StatementKind) -> CheckResult {
        match kind {
            StatementKind::Declare(variable, initializer) => {
                self.check_variable_id(*variable)?;
                if let Some(value) = initializer {
                    self.check_typed_expression("the initializer", value, &self.module[*variable].ty)?;
                }
                self.declare_local(*variable)?;
            }
            StatementKind::Evaluate(expr) => self.check_expression(expr)?,
            StatementKind::If(condition, then, otherwise) => {
                self.check_condition(condition)?;
                self.check_block(then)?;
                self.check_block(otherwise)?;
            }
            StatementKind::Loop { condition, steps, body } => {
                self.check_condition(condition)?;
                for step in steps {
                    self.check_expression(step)?;
                }
                self.check_breakable_block(body, true)?;
            }
            StatementKind::DoWhile(body, condition) => {
                self.check_condition(condition)?;
                self.check_breakable_block(body, true)?;
            }
            StatementKind::Switch(selector, cases) => self.check_switch(selector, cases)?,
            StatementKind::Return(Some(value)) => {
                self.check_typed_expression("the return value", value, &self.context.result.clone())?;
            }
            StatementKind::Return(None) => {
                self.check_same_type("the return value", &Type::Void, &self.context.result)?;
            }
            StatementKind::Break => ensure!(self.context.can_break, "break is outside any loop or switch"),
            StatementKind::Continue => ensure!(self.context.can_continue, "continue is outside any loop"),
            StatementKind::Discard => {}
        }
        Ok(())
    }

    fn check_condition(&mut self, condition: &Expr) -> CheckResult {
        self.check_typed_expression("the condition", condition, &BOOL.into())
    }

    /// Checks the body of a loop if `is_loop` is set, and otherwise of a switch case.
    fn check_breakable_block(&mut self, body: &Block, is_loop: bool) -> CheckResult {
        let could_break = std::mem::replace(&mut self.context.can_break, true);
        let could_continue = self.context.can_continue;
        self.context.can_continue |= is_loop;
        self.check_block(body)?;
        self.context.can_break = could_break;
        self.context.can_continue = could_continue;
        Ok(())
    }

    fn check_switch(&mut self, selector: &Expr, cases: &[Case]) -> CheckResult {
        self.check_expression(selector)?;
        let is_integer = selector.ty.as_value().is_some_and(|ty| ty.is_integer() && ty.is_scalar());
        ensure!(is_integer, "the switch selector has type {}", self.module.format_type(&selector.ty));
        for case in cases {
            if let Some(label) = &case.label {
                ensure!(label.as_literal().is_some(), "a case label is not a literal");
                self.check_typed_expression("a case label", label, &selector.ty)?;
            }
            self.check_breakable_block(&case.body, false)?;
        }
        Ok(())
    }
}
