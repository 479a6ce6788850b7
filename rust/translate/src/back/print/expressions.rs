//! Prints expressions.

use super::literals::print_literal;
use super::{Dialect, Printer};
use crate::ir::{Binary, Expr, Op, Type, ValueTypeExt};

impl Printer<'_> {
    pub(super) fn format_expression(&mut self, expr: &Expr) -> String {
        let mut text = String::new();
        self.print_expression(expr, &mut text);
        text
    }

    fn print_expression(&mut self, expr: &Expr, output: &mut String) {
        let args = &expr.args;
        match &expr.op {
            Op::Literal(components) => print_literal(self.dialect, expr.value_type(), components, output),
            Op::Variable(variable) => output.push_str(self.resolve_variable_name(*variable)),
            Op::Member(field) => {
                self.print_operand(&args[0], output);
                if let Type::Struct(id) = args[0].ty {
                    output.extend([".", &self.struct_names[&id].1[*field]]);
                }
            }
            Op::Swizzle(indices) => {
                self.print_operand(&args[0], output);
                output.push('.');
                output.extend(
                    indices[..expr.value_type().component_count()]
                        .iter()
                        .map(|&index| ['x', 'y', 'z', 'w'][usize::from(index)]),
                );
            }
            Op::Index => {
                self.print_operand(&args[0], output);
                self.print_list("[", &args[1..], "]", output);
            }
            Op::Length => {
                self.print_operand(&args[0], output);
                output.push_str(".length()");
            }
            Op::Unary(op) => {
                output.push_str(op.symbol());
                self.print_operand(&args[0], output);
            }
            Op::Postfix(op) => {
                self.print_operand(&args[0], output);
                output.extend([op.symbol(); 2]);
            }
            Op::Binary(op) => {
                self.print_binary_operand(*op, &args[0], true, output);
                output.extend([" ", op.symbol(), " "]);
                self.print_binary_operand(*op, &args[1], false, output);
            }
            Op::Assign(op) => {
                self.print_expression(&args[0], output);
                output.extend([" ", op.map_or("", Binary::symbol), "= "]);
                self.print_expression(&args[1], output);
            }
            Op::Select => {
                for (separator, operand) in ["(", " ? ", " : "].into_iter().zip(args) {
                    output.push_str(separator);
                    self.print_operand(operand, output);
                }
                output.push(')');
            }
            Op::Sequence => self.print_list("(", args, ")", output),
            // Godot accepts a brace list in every array expression, and the constructor syntax only in some.
            Op::Construct if expr.ty.is_array() && self.dialect == Dialect::Godot => {
                self.print_list("{", args, "}", output);
            }
            Op::Construct | Op::Call(_) | Op::Builtin(_) => {
                match &expr.op {
                    Op::Call(function) => output.push_str(&self.function_names[function]),
                    Op::Builtin(name) => output.push_str(name),
                    _ => output.push_str(&self.format_type(&expr.ty)),
                }
                self.print_list("(", args, ")", output);
            }
        }
    }

    fn print_list(&mut self, open: &str, items: &[Expr], close: &str, output: &mut String) {
        output.push_str(open);
        for (index, item) in items.iter().enumerate() {
            output.push_str(if index == 0 { "" } else { ", " });
            self.print_expression(item, output);
        }
        output.push_str(close);
    }

    /// Prints `expr`, in parentheses if it is an operator expression.
    fn print_operand(&mut self, expr: &Expr, output: &mut String) {
        if matches!(expr.op, Op::Unary(_) | Op::Binary(_) | Op::Assign(_)) {
            self.print_list("(", std::slice::from_ref(expr), ")", output);
        } else {
            self.print_expression(expr, output);
        }
    }

    /// Prints an operand of `outer_op`. Omits parentheses only for arithmetic precedence and left
    /// associativity.
    fn print_binary_operand(&mut self, outer_op: Binary, operand: &Expr, is_left: bool, output: &mut String) {
        let precedence = |op| match op {
            Binary::Multiply | Binary::Divide | Binary::Remainder => 2,
            Binary::Add | Binary::Subtract => 1,
            _ => 0,
        };
        let omits_parentheses = match operand.op {
            Op::Binary(inner_op) if precedence(inner_op) != precedence(outer_op) => {
                precedence(inner_op) > precedence(outer_op)
            }
            Op::Binary(inner_op) => is_left && (precedence(inner_op) > 0 || inner_op == outer_op),
            _ => matches!(operand.op, Op::Unary(_)),
        };
        if omits_parentheses {
            self.print_expression(operand, output);
        } else {
            self.print_operand(operand, output);
        }
    }
}
