//! Prints statements, one per line.

use super::Printer;
use crate::SourceMappedCode;
use crate::ir::{Block, Statement, StatementKind};

/// Caps the indentation, so that the output size is linear in the size of the program.
const MAX_INDENT: usize = 16;

impl Printer<'_> {
    pub(super) fn print_block(&mut self, block: &Block, depth: usize, output: &mut SourceMappedCode) {
        for statement in block {
            self.print_statement(statement, "", depth, output);
        }
    }

    /// Prints `statement` at indentation `depth`, with `prefix` at the start of its first line.
    fn print_statement(
        &mut self,
        statement: &Statement,
        prefix: &str,
        depth: usize,
        output: &mut SourceMappedCode,
    ) {
        let sources = self.sources;
        let print_line = |output: &mut SourceMappedCode, text: &str| {
            output.push_line(depth.min(MAX_INDENT), text, statement.line.locate(sources));
        };
        let last_line = match &statement.kind {
            StatementKind::Declare(variable, None) => {
                format!("{};", self.format_variable_declarator(*variable))
            }
            StatementKind::Declare(variable, Some(value)) => {
                format!("{} = {};", self.format_variable_declarator(*variable), self.format_expression(value))
            }
            StatementKind::Evaluate(expr) => self.format_expression(expr) + ";",
            StatementKind::Return(Some(value)) => format!("return {};", self.format_expression(value)),
            StatementKind::Return(None) => "return;".into(),
            StatementKind::Break => "break;".into(),
            StatementKind::Continue => "continue;".into(),
            StatementKind::Discard => "discard;".into(),
            StatementKind::If(condition, then, otherwise) => {
                print_line(output, &format!("{prefix}if ({}) {{", self.format_expression(condition)));
                self.print_block(then, depth + 1, output);
                match otherwise.as_slice() {
                    [] => {}
                    [next @ Statement { kind: StatementKind::If(..), .. }] => {
                        return self.print_statement(next, "} else ", depth, output);
                    }
                    _ => {
                        print_line(output, "} else {");
                        self.print_block(otherwise, depth + 1, output);
                    }
                }
                "}".into()
            }
            StatementKind::Loop { condition, steps, body } => {
                // The `for` condition is parenthesized, because Godot parses one that starts with a type name
                // as a declaration.
                let condition = self.format_expression(condition);
                let steps =
                    steps.iter().map(|step| self.format_expression(step)).collect::<Vec<_>>().join(", ");
                print_line(
                    output,
                    &if steps.is_empty() {
                        format!("while ({condition}) {{")
                    } else {
                        format!("for (; ({condition}); {steps}) {{")
                    },
                );
                self.print_block(body, depth + 1, output);
                "}".into()
            }
            StatementKind::DoWhile(body, condition) => {
                print_line(output, "do {");
                self.print_block(body, depth + 1, output);
                format!("}} while ({});", self.format_expression(condition))
            }
            StatementKind::Switch(selector, cases) => {
                print_line(output, &format!("switch ({}) {{", self.format_expression(selector)));
                for case in cases {
                    let label = case
                        .label
                        .as_ref()
                        .map_or("default".into(), |label| format!("case {}", self.format_expression(label)));
                    print_line(output, &format!("{label}: {{"));
                    self.print_block(&case.body, depth + 1, output);
                    print_line(output, "}");
                }
                "}".into()
            }
        };
        print_line(output, &last_line);
    }
}
