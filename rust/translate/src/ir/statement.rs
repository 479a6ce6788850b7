//! Statements, and traversals of blocks.

use super::{Expr, VariableId};
use crate::error::SourceLine;

/// A list of statements. Variables are identified by id, so the front end flattens a nested compound
/// statement into its parent.
pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub line: SourceLine,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Declare(VariableId, Option<Expr>),
    Evaluate(Expr),
    If(Expr, Block, Block),
    /// A `for` or `while` loop. The init statement of a `for` precedes the loop in its block.
    Loop {
        condition: Expr,
        steps: Vec<Expr>,
        body: Block,
    },
    DoWhile(Block, Expr),
    Switch(Expr, Vec<Case>),
    Return(Option<Expr>),
    Break,
    Continue,
    Discard,
}

/// A switch case, which falls through to the next. Variables that it declares are not visible in other cases.
#[derive(Clone, Debug)]
pub struct Case {
    /// A literal, or `None` for `default`.
    pub label: Option<Expr>,
    pub body: Block,
}

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Self {
        Self { kind, line: SourceLine::default() }
    }
}

impl From<Expr> for Statement {
    fn from(expr: Expr) -> Self {
        StatementKind::Evaluate(expr).into()
    }
}

/// Defines the visitors of a statement's direct children, for shared or for mutable references.
macro_rules! define_child_visitors {
    ($expressions:ident, $blocks:ident, $($mutable:tt)?) => {
        /// Visits the statement's root expressions, excluding those in nested blocks.
        pub fn $expressions<'a>(&'a $($mutable)? self, mut visit: impl FnMut(&'a $($mutable)? Expr)) {
            match &$($mutable)? self.kind {
                StatementKind::Declare(_, Some(expr))
                | StatementKind::Evaluate(expr)
                | StatementKind::If(expr, ..)
                | StatementKind::DoWhile(_, expr)
                | StatementKind::Switch(expr, _)
                | StatementKind::Return(Some(expr)) => visit(expr),
                StatementKind::Loop { condition, steps, .. } => {
                    visit(condition);
                    for step in steps {
                        visit(step);
                    }
                }
                _ => {}
            }
        }

        /// Visits the statement's directly nested blocks.
        pub fn $blocks<'a>(&'a $($mutable)? self, mut visit: impl FnMut(&'a $($mutable)? Block)) {
            match &$($mutable)? self.kind {
                StatementKind::If(_, then, otherwise) => {
                    visit(then);
                    visit(otherwise);
                }
                StatementKind::Loop { body, .. } | StatementKind::DoWhile(body, _) => visit(body),
                StatementKind::Switch(_, cases) => {
                    for case in cases {
                        visit(&$($mutable)? case.body);
                    }
                }
                _ => {}
            }
        }
    };
}

impl Statement {
    define_child_visitors!(visit_expressions, visit_blocks,);
    define_child_visitors!(visit_expressions_mut, visit_blocks_mut, mut);

    /// Whether this is a `break`, `continue` or `return`, which makes the next statement unreachable.
    pub fn is_jump(&self) -> bool {
        matches!(self.kind, StatementKind::Break | StatementKind::Continue | StatementKind::Return(_))
    }
}

/// Visits every statement in `block` and its nested blocks, in pre-order.
pub fn visit_statements<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.visit_blocks(|inner| visit_statements(inner, visit));
    }
}

/// Visits the root expressions of every statement, each with its statement's line.
pub fn visit_expressions<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Expr, SourceLine)) {
    visit_statements(block, &mut |statement| statement.visit_expressions(|expr| visit(expr, statement.line)));
}

/// Like [`visit_expressions`], with mutable references.
pub fn edit_expressions(block: &mut Block, edit: &mut impl FnMut(&mut Expr, SourceLine)) {
    for statement in block {
        let line = statement.line;
        statement.visit_expressions_mut(|expr| edit(expr, line));
        statement.visit_blocks_mut(|inner| edit_expressions(inner, edit));
    }
}

/// Replaces every statement, in post-order, with the statements that `rewrite` appends to its block argument.
pub fn rewrite_statements(block: &mut Block, rewrite: &mut impl FnMut(Statement, &mut Block)) {
    for mut statement in std::mem::replace(block, Vec::with_capacity(block.len())) {
        statement.visit_blocks_mut(|inner| rewrite_statements(inner, rewrite));
        rewrite(statement, block);
    }
}
