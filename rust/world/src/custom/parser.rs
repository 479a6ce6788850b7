//! Parses an expression by precedence climbing and emits its code in the same pass.

use gdiris_pack::ValueType;

use super::functions::{self, Binary, Operand};
use super::lexer::{self, Token};
use super::program::{Instruction, Program};
use crate::value::Slot;

/// The maximum nesting depth: well above that of real packs, and well below a stack overflow.
const MAX_DEPTH: usize = 128;

/// Binary operators and their precedence, as in C. Division never truncates, because packs write `worldTime / 24000`.
const OPERATORS: &[(&str, u8, Binary)] = &[
    ("||", 1, functions::logical_or),
    ("&&", 2, functions::logical_and),
    ("==", 3, functions::equal),
    ("!=", 3, |x, y| f64::from(x != y)),
    ("<", 4, |x, y| f64::from(x < y)),
    (">", 4, |x, y| f64::from(x > y)),
    ("<=", 4, functions::less_or_equal),
    (">=", 4, |x, y| f64::from(x >= y)),
    ("+", 5, functions::add),
    ("-", 5, functions::subtract),
    ("*", 6, functions::multiply),
    ("/", 6, |x, y| x / y),
    ("%", 6, |x, y| x % y),
];
const PREFIX_PRECEDENCE: u8 = 7;

/// Resolves a name to a uniform's slot and type, or to `None` if no uniform has that name.
pub type Lookup<'a> = dyn Fn(&str) -> Result<Option<(Slot, ValueType)>, String> + 'a;

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    program: &'a mut Program,
    lookup: &'a Lookup<'a>,
}

pub fn compile_expression(text: &str, program: &mut Program, lookup: &Lookup) -> Result<Operand, String> {
    let mut parser = Parser { rest: text.trim_end().trim_end_matches(';'), depth: 0, program, lookup };
    let result = parser.parse_expression(0)?;
    parser.expect_token(Token::End)?;
    Ok(result)
}

impl<'a> Parser<'a> {
    fn next_token(&mut self) -> Token<'a> {
        let (token, rest) = lexer::split_token(self.rest);
        self.rest = rest;
        token
    }

    fn accept_symbol(&mut self, symbol: &str) -> bool {
        let is_match = lexer::split_token(self.rest).0 == Token::Symbol(symbol);
        if is_match {
            self.next_token();
        }
        is_match
    }

    fn expect_token(&mut self, expected: Token) -> Result<(), String> {
        let actual = self.next_token();
        if actual == expected { Ok(()) } else { Err(format!("expected {expected}, found {actual}")) }
    }

    /// Parses an expression whose binary operators all have a precedence greater than `min_precedence`.
    fn parse_expression(&mut self, min_precedence: u8) -> Result<Operand, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("the nesting depth exceeds {MAX_DEPTH}"));
        }
        self.depth += 1;
        let mut left = self.parse_operand()?;
        while let Some(&(_, precedence, operator)) = OPERATORS
            .iter()
            .find(|&&(symbol, precedence, _)| precedence > min_precedence && self.accept_symbol(symbol))
        {
            let right = self.parse_expression(precedence)?;
            left = functions::map_components(&[left, right], |inputs| {
                self.program.emit_binary(operator, inputs[0], inputs[1])
            })?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn parse_operand(&mut self) -> Result<Operand, String> {
        match self.next_token() {
            Token::Number(text) => {
                let number = lexer::parse_number(text).ok_or_else(|| format!("`{text}` is not a number"))?;
                Ok(vec![self.program.add_constant(number)])
            }
            Token::Name(name) if self.accept_symbol("(") => {
                let arguments = self.parse_arguments()?;
                functions::emit_call(self.program, name, &arguments)
            }
            Token::Name(path) => self.load_variable(path),
            Token::Symbol("(") => {
                let inner = self.parse_expression(0)?;
                self.expect_token(Token::Symbol(")"))?;
                Ok(inner)
            }
            Token::Symbol("+") => self.parse_expression(PREFIX_PRECEDENCE),
            Token::Symbol("-") => self.parse_prefix_operand(|x| -x),
            Token::Symbol("!") => self.parse_prefix_operand(|x| f64::from(x == 0.0)),
            other => Err(format!("expected a value, found {other}")),
        }
    }

    fn parse_prefix_operand(&mut self, operator: fn(f64) -> f64) -> Result<Operand, String> {
        let operand = self.parse_expression(PREFIX_PRECEDENCE)?;
        Ok(operand.into_iter().map(|x| self.program.emit_unary(operator, x)).collect())
    }

    fn parse_arguments(&mut self) -> Result<Vec<Operand>, String> {
        let mut arguments = Vec::new();
        while !self.accept_symbol(")") {
            if !arguments.is_empty() && !self.accept_symbol(",") {
                return Err(format!("expected `,` or `)`, found {}", self.next_token()));
            }
            arguments.push(self.parse_expression(0)?);
        }
        Ok(arguments)
    }

    /// Emits the loads for `path`: `name`, `vector.x`, `matrix.column` or `matrix.column.row`.
    fn load_variable(&mut self, path: &str) -> Result<Operand, String> {
        let mut parts = path.split('.');
        let name = parts.next().unwrap_or(path);
        let Some((slot, ty)) = (self.lookup)(name)? else {
            let value = find_constant(path)
                .ok_or_else(|| format!("`{name}` is not a uniform, variable or constant"))?;
            return Ok(vec![self.program.add_constant(value)]);
        };
        let invalid_component_error = || format!("`{path}` is not a component of `{name}`");
        let parse_index = |part, count| {
            parse_component_index(part).filter(|&index| index < count).ok_or_else(invalid_component_error)
        };
        let column = match ty.columns {
            1 => 0,
            count => {
                let whole_matrix_error =
                    || format!("`{name}` is a matrix; read one element, as in `{name}.0.1`");
                parse_index(parts.next().ok_or_else(whole_matrix_error)?, count)?
            }
        };
        let rows = match (parts.next(), parts.next()) {
            (None, _) => 0..ty.rows,
            (Some(part), None) => parse_index(part, ty.rows).map(|row| row..row + 1)?,
            (Some(_), Some(_)) => return Err(invalid_component_error()),
        };
        Ok(rows.map(|row| self.program.emit(Instruction::Load { slot, column, row })).collect())
    }
}

fn parse_component_index(name: &str) -> Option<u8> {
    let selectors = [["0", "x", "r", "s"], ["1", "y", "g", "t"], ["2", "z", "b", "p"], ["3", "w", "a", "q"]];
    (0..).zip(selectors).find(|(_, names)| names.contains(&name)).map(|(index, _)| index)
}

fn find_constant(name: &str) -> Option<f64> {
    match name {
        "pi" => Some(std::f64::consts::PI),
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => gdiris_pack::find_constant(name).map(f64::from),
    }
}
