//! Constant expressions: `#if`, `program.*.enabled` and the values of const directives.

use super::token::{Token, TokenKind};
use crate::limits;

/// An `f64` represents every 32-bit integer exactly. `is_float` selects float or integer division.
#[derive(Clone, Copy)]
struct Number {
    value: f64,
    is_float: bool,
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Self { value: value.into(), is_float: false }
    }
}

/// The binary operators, from lowest to highest precedence.
const PRECEDENCE: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Evaluates `tokens`, or returns `None` if they are not a valid expression. `resolve_identifier` returns the value
/// of an identifier.
pub(crate) fn evaluate(tokens: &[Token], resolve_identifier: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let mut parser = Parser { rest: tokens, resolve_identifier };
    let result = parser.parse_conditional(0)?;
    // Trailing semicolons are a common mistake that drivers accept.
    if parser.rest.iter().all(|token| token.is(";")) { Some(result.value) } else { None }
}

struct Parser<'a> {
    rest: &'a [Token],
    resolve_identifier: &'a dyn Fn(&str) -> Option<f64>,
}

impl Parser<'_> {
    fn consume_token(&mut self, text: &str) -> Option<()> {
        self.rest = self.rest.split_first().filter(|(first, _)| first.is(text))?.1;
        Some(())
    }

    fn parse_conditional(&mut self, depth: usize) -> Option<Number> {
        let condition = self.parse_binary(0, depth)?;
        if self.consume_token("?").is_none() {
            return Some(condition);
        }
        let if_true = self.parse_conditional(depth + 1)?;
        self.consume_token(":")?;
        let if_false = self.parse_conditional(depth + 1)?;
        Some(if condition.value == 0.0 { if_false } else { if_true })
    }

    fn parse_binary(&mut self, min_precedence: usize, depth: usize) -> Option<Number> {
        let mut left = self.parse_operand(depth)?;
        while let Some((operator, rest)) = self.rest.split_first()
            && let Some(level) = PRECEDENCE.iter().position(|level| level.contains(&operator.text.as_str()))
            && level >= min_precedence
        {
            self.rest = rest;
            left = apply_operator(&operator.text, left, self.parse_binary(level + 1, depth + 1)?);
        }
        Some(left)
    }

    fn parse_operand(&mut self, depth: usize) -> Option<Number> {
        let token = self.rest.split_off_first().filter(|_| depth < limits::MAX_NESTING_DEPTH)?;
        let mut parse_unary = |operator: fn(Number) -> Number| self.parse_operand(depth + 1).map(operator);
        match token.text.as_str() {
            "+" => parse_unary(|number| number),
            "-" => parse_unary(|number| Number { value: -number.value, ..number }),
            "!" => parse_unary(|number| (number.value == 0.0).into()),
            "~" => parse_unary(|number| Number { value: -number.value - 1.0, ..number }),
            "float" => parse_unary(|number| Number { is_float: true, ..number }),
            "int" | "uint" => parse_unary(|number| Number { value: number.value.trunc(), is_float: false }),
            "true" | "false" => Some(token.is("true").into()),
            "(" => self.parse_conditional(depth + 1).filter(|_| self.consume_token(")").is_some()),
            text if token.kind == TokenKind::Number => parse_literal(text),
            text if token.is_word() => {
                (self.resolve_identifier)(text).map(|value| Number { value, is_float: false })
            }
            _ => None,
        }
    }
}

fn parse_literal(text: &str) -> Option<Number> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let integer = match digits.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    match integer {
        Ok(value) => Some(Number { value: value as f64, is_float: false }),
        Err(_) => Some(Number { value: text.trim_end_matches(['l', 'f']).parse().ok()?, is_float: true }),
    }
}

fn apply_operator(operator: &str, left: Number, right: Number) -> Number {
    let a = left.value;
    let b = right.value;
    let is_float = left.is_float || right.is_float;
    let arithmetic = |value: f64| Number { value: if is_float { value } else { value.trunc() }, is_float };
    let bitwise = |combine: fn(i64, i64) -> i64| arithmetic(combine(a as i64, b as i64) as f64);
    match operator {
        "||" => (a != 0.0 || b != 0.0).into(),
        "^^" => ((a != 0.0) != (b != 0.0)).into(),
        "&&" => (a != 0.0 && b != 0.0).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "|" => bitwise(|a, b| a | b),
        "^" => bitwise(|a, b| a ^ b),
        "&" => bitwise(|a, b| a & b),
        "<<" => bitwise(|a, b| a.wrapping_shl(b as u32)),
        ">>" => bitwise(|a, b| a.wrapping_shr(b as u32)),
        "+" => arithmetic(a + b),
        "-" => arithmetic(a - b),
        "*" => arithmetic(a * b),
        // Operators do not short-circuit here, so an unused operand of `&&` may divide by zero.
        _ if b == 0.0 => arithmetic(0.0),
        "/" => arithmetic(a / b),
        _ => arithmetic(a % b),
    }
}
