//! Lowers statements.

use glsl_lang::ast::{self, IterationStatementData, JumpStatementData, StatementData};

use super::Lowerer;
use crate::error::{Result, bail};
use crate::ir::{BOOL, Block, Case, Expr, Op, StageKind, Statement, StatementKind, Type, ValueTypeExt};
use crate::limits;

/// The jumps that are allowed in the statement being lowered.
#[derive(Clone, Default)]
pub struct JumpContext {
    result: Type,
    can_break: bool,
    can_continue: bool,
}

impl JumpContext {
    pub fn new(result: Type) -> Self {
        Self { result, ..Self::default() }
    }
}

impl<'a> Lowerer<'a> {
    /// Lowers `statements` in a new scope.
    pub(super) fn lower_block(&mut self, statements: &'a [ast::Statement]) -> Result<Block> {
        let mut block = Block::new();
        self.with_scope(|this| {
            for statement in statements {
                this.lower_statement(statement, &mut block)?;
            }
            Ok(())
        })?;
        Ok(block)
    }

    fn lower_branch(&mut self, statement: &'a ast::Statement) -> Result<Block> {
        self.lower_block(std::slice::from_ref(statement))
    }

    fn lower_statement(&mut self, statement: &'a ast::Statement, block: &mut Block) -> Result<()> {
        if let Some(kind) =
            self.with_error_line(statement, |this| this.lower_statement_kind(statement, block))?
        {
            block.push(Statement { kind, line: self.get_line(statement) });
        }
        Ok(())
    }

    /// Returns the last IR statement that `statement` lowers to. Any preceding ones are appended to `block`.
    fn lower_statement_kind(
        &mut self,
        statement: &'a StatementData,
        block: &mut Block,
    ) -> Result<Option<StatementKind>> {
        match statement {
            StatementData::Declaration(declaration) => self.lower_declaration(declaration, block)?,
            StatementData::Compound(compound) => block.extend(self.lower_block(&compound.statement_list)?),
            StatementData::Expression(expr) => {
                return expr
                    .0
                    .as_ref()
                    .map(|expr| self.lower_expression(expr).map(StatementKind::Evaluate))
                    .transpose();
            }
            StatementData::Selection(selection) => {
                let condition = self.lower_condition(&selection.cond)?;
                let (then, otherwise) = match &*selection.rest {
                    ast::SelectionRestStatementData::Statement(then) => {
                        (self.lower_branch(then)?, Block::new())
                    }
                    ast::SelectionRestStatementData::Else(then, other) => {
                        (self.lower_branch(then)?, self.lower_branch(other)?)
                    }
                };
                let Some(constant) = condition.as_scalar_literal() else {
                    return Ok(Some(StatementKind::If(condition, then, otherwise)));
                };
                block.extend(if constant == 0.0 { otherwise } else { then });
            }
            StatementData::Switch(switch) => {
                return self.with_scope(|this| this.lower_switch(switch, block)).map(Some);
            }
            StatementData::Iteration(iteration) => {
                return self.with_scope(|this| this.lower_loop(iteration, block)).map(Some);
            }
            StatementData::Jump(jump) => return self.lower_jump(jump, block).map(Some),
            StatementData::CaseLabel(_) => bail!("a case label must be directly inside a switch"),
        }
        Ok(None)
    }

    pub(super) fn lower_condition(&mut self, condition: &ast::Expr) -> Result<Expr> {
        let value = self.lower_expression(condition)?;
        self.coerce(value, &BOOL.into())
    }

    fn lower_jump(&mut self, jump: &JumpStatementData, block: &mut Block) -> Result<StatementKind> {
        let result = self.context.result.clone();
        Ok(match jump {
            JumpStatementData::Break if self.context.can_break => StatementKind::Break,
            JumpStatementData::Break => bail!("\"break\" is outside any loop or switch"),
            JumpStatementData::Continue if self.context.can_continue => StatementKind::Continue,
            JumpStatementData::Continue => bail!("\"continue\" is outside any loop"),
            JumpStatementData::Discard if self.kind == StageKind::Fragment => StatementKind::Discard,
            JumpStatementData::Discard => bail!("only a fragment stage can discard"),
            JumpStatementData::Return(None) if result == Type::Void => StatementKind::Return(None),
            JumpStatementData::Return(None) => {
                bail!("a value of type {} must be returned", self.module.format_type(&result))
            }
            JumpStatementData::Return(Some(value)) => {
                let value = self.lower_expression(value)?;
                let value = self.coerce(value, &result)?;
                if result != Type::Void {
                    return Ok(StatementKind::Return(Some(value)));
                }
                block.push(value.into());
                StatementKind::Return(None)
            }
        })
    }

    fn lower_loop(
        &mut self,
        iteration: &'a IterationStatementData,
        block: &mut Block,
    ) -> Result<StatementKind> {
        let (condition, step, body) = match iteration {
            IterationStatementData::DoWhile(body, condition) => {
                return Ok(StatementKind::DoWhile(
                    self.lower_loop_body(body)?,
                    self.lower_condition(condition)?,
                ));
            }
            IterationStatementData::While(condition, body) => (Some(condition), None, body),
            IterationStatementData::For(init, rest, body) => {
                match &**init {
                    ast::ForInitStatementData::Declaration(declaration) => {
                        self.lower_declaration(declaration, block)?;
                    }
                    ast::ForInitStatementData::Expression(None) => {}
                    ast::ForInitStatementData::Expression(Some(expr)) => {
                        block.push(Statement {
                            kind: StatementKind::Evaluate(self.lower_expression(expr)?),
                            line: self.get_line(expr),
                        });
                    }
                }
                (rest.condition.as_ref(), rest.post_expr.as_ref(), body)
            }
        };
        let condition = match condition.map(|condition| &**condition) {
            None => Expr::boolean(true),
            Some(ast::ConditionData::Expr(condition)) => self.lower_condition(condition)?,
            Some(ast::ConditionData::Assignment(_, name, initializer)) => {
                let mut declared = Block::new();
                self.declare_variable(
                    name,
                    BOOL.into(),
                    &Default::default(),
                    Some(initializer),
                    &mut declared,
                )?;
                let assignment = declared
                    .pop()
                    .and_then(|mut declaration| self.hoist_declaration(&mut declaration, block));
                assignment.unwrap_or_else(|| Expr::boolean(true))
            }
        };
        let steps = step.map(|step| self.lower_expression(step)).into_iter().collect::<Result<_>>()?;
        Ok(StatementKind::Loop { condition, steps, body: self.lower_loop_body(body)? })
    }

    fn lower_loop_body(&mut self, body: &'a ast::Statement) -> Result<Block> {
        let outer = self.context.clone();
        self.context.can_break = true;
        self.context.can_continue = true;
        let body = self.lower_branch(body);
        self.context = outer;
        body
    }

    /// Moves `declaration` to `outer` without its initializer, and returns the initializer as an assignment.
    fn hoist_declaration(&self, declaration: &mut Statement, outer: &mut Block) -> Option<Expr> {
        let StatementKind::Declare(variable, initializer) = &mut declaration.kind else { return None };
        let assignment =
            initializer.take().map(|initializer| self.module.read_variable(*variable).assign(initializer));
        outer.push(declaration.clone());
        assignment
    }

    fn lower_switch(&mut self, switch: &'a ast::SwitchStatement, block: &mut Block) -> Result<StatementKind> {
        let selector = self.lower_expression(&switch.head)?;
        if !selector.value_type().is_integer() || !selector.value_type().is_scalar() {
            bail!("a switch selector must be an integer, not {}", self.module.format_type(&selector.ty));
        }
        let could_break = std::mem::replace(&mut self.context.can_break, true);
        let mut cases: Vec<Case> = Vec::new();
        for statement in &switch.body {
            match (&**statement, cases.last_mut()) {
                (StatementData::CaseLabel(label), _) => {
                    let label =
                        self.with_error_line(label, |this| this.lower_case_label(label, &selector, &cases))?;
                    cases.push(Case { label, body: Block::new() });
                }
                (_, None) => bail!("a switch must start with a case label"),
                // The variable is visible in later cases, so its declaration moves before the switch.
                (StatementData::Declaration(_), Some(case)) => {
                    let mut declarations = Block::new();
                    self.lower_statement(statement, &mut declarations)?;
                    for mut declaration in declarations {
                        if let Some(assignment) = self.hoist_declaration(&mut declaration, block) {
                            case.body
                                .push(Statement { kind: StatementKind::Evaluate(assignment), ..declaration });
                        }
                    }
                }
                (_, Some(case)) => self.lower_statement(statement, &mut case.body)?,
            }
        }
        self.context.can_break = could_break;
        Ok(if cases.is_empty() {
            StatementKind::Evaluate(selector)
        } else {
            StatementKind::Switch(selector, cases)
        })
    }

    fn lower_case_label(
        &mut self,
        label: &ast::CaseLabelData,
        selector: &Expr,
        previous_cases: &[Case],
    ) -> Result<Option<Expr>> {
        let label = match label {
            ast::CaseLabelData::Def => None,
            ast::CaseLabelData::Case(label) => match self.lower_expression(label)? {
                label @ Expr { op: Op::Literal(_), .. }
                    if label.value_type().is_integer() && label.value_type().is_scalar() =>
                {
                    Some(label.convert(selector.value_type().scalar))
                }
                _ => bail!("a case label must be a constant integer"),
            },
        };
        limits::check_count(previous_cases.len(), limits::MAX_DECLARATION_COUNT, "cases")?;
        if previous_cases.iter().any(|case| case.label == label) {
            bail!("duplicate case label in a switch");
        }
        Ok(label)
    }
}
