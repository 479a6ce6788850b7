//! Macro definitions and their expansion, as in C.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::budget::TokenBudget;
use super::lexer::tokenize;
use super::token::{Token, TokenKind};
use crate::{Diagnostic, Result, limits};

#[derive(Clone)]
pub(crate) struct Macro {
    pub name: SmolStr,
    /// `None` for an object-like macro.
    parameters: Option<Vec<SmolStr>>,
    body: Vec<Token>,
}

impl Macro {
    pub fn new(name: impl Into<SmolStr>, body: &str) -> Self {
        Self { name: name.into(), parameters: None, body: tokenize(body) }
    }

    /// Parses what follows `#define`.
    pub fn parse(tokens: &[Token]) -> Option<Self> {
        let (name, rest) = tokens.split_first().filter(|(name, _)| name.is_word())?;
        let name = name.text.clone();
        if !rest.first().is_some_and(|open| open.is("(") && !open.has_leading_space) {
            return Some(Self { name, parameters: None, body: rest.to_vec() });
        }
        let close = rest.iter().take(2 * limits::MAX_NESTING_DEPTH).position(|token| token.is(")"))?;
        let parameters = rest[1..close].iter().filter(|token| !token.is(",")).map(|name| name.text.clone());
        Some(Self { name, parameters: Some(parameters.collect()), body: rest[close + 1..].to_vec() })
    }
}

/// The tokens left to scan: a stack of macro expansion results, followed by the remaining source tokens.
struct Input<'t> {
    /// `None` marks the end of a macro's result.
    pushed: Vec<Option<Token>>,
    rest: std::slice::Iter<'t, Token>,
}

pub(super) struct Expander<'a> {
    pub macros: FxHashMap<&'a str, &'a Macro>,
    pub version: Option<u32>,
    /// Whether `defined` is an operator.
    pub in_condition: bool,
    /// The line of the most recent macro invocation, for error locations.
    pub line: u32,
    pub expansion_budget: TokenBudget<'a>,
    /// The macros whose results are being scanned.
    active: Vec<&'a Macro>,
    depth: usize,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a [Macro], expansion_budget: TokenBudget<'a>) -> Self {
        let macros = macros.iter().map(|definition| (definition.name.as_str(), definition)).collect();
        Self {
            macros,
            version: None,
            in_condition: false,
            line: 1,
            expansion_budget,
            active: Vec::new(),
            depth: 0,
        }
    }

    /// Appends the expansion of `text` to `output`. Returns the tokens of an unterminated macro call, which the
    /// caller continues after the directive that interrupts it.
    pub fn expand(&mut self, text: &[Token], output: &mut Vec<Token>) -> Result<Vec<Token>> {
        self.active.clear();
        self.depth = 0;
        self.scan_tokens(text, output)
    }

    fn scan_tokens(&mut self, text: &[Token], output: &mut Vec<Token>) -> Result<Vec<Token>> {
        self.expansion_budget.add(text.iter().map(Token::cost).sum())?;
        let mut input = Input { pushed: Vec::new(), rest: text.iter() };
        while let Some(token) = self.next_token(&mut input) {
            if token.kind != TokenKind::Word {
                output.push(token);
                continue;
            }
            let Some(&definition) = self.macros.get(token.text.as_str()) else {
                output.push(self.expand_built_in(token, &mut input));
                continue;
            };
            self.line = token.line;
            if self.active.iter().any(|&active| std::ptr::eq(active, definition)) {
                output.push(Token { kind: TokenKind::UnexpandableWord, ..token });
            } else if definition.parameters.is_none() {
                self.substitute(definition, &token, &[], &mut input)?;
            } else if !input.peek().is_some_and(|next| next.is("(")) {
                output.push(token);
            } else {
                match self.take_parenthesized(&mut input) {
                    Ok(call) => self.substitute(definition, &token, &split_arguments(&call), &mut input)?,
                    Err(unterminated_call) => {
                        return Ok(std::iter::once(token).chain(unterminated_call).collect());
                    }
                }
            }
        }
        Ok(Vec::new())
    }

    fn next_token(&mut self, input: &mut Input) -> Option<Token> {
        while let Some(pushed) = input.pushed.pop() {
            if pushed.is_some() {
                return pushed;
            }
            self.active.pop();
        }
        input.rest.next().cloned()
    }

    fn expand_built_in(&mut self, token: Token, input: &mut Input) -> Token {
        let number = match token.text.as_str() {
            "__LINE__" => token.line,
            "__FILE__" => 0,
            "__VERSION__" => self.version.unwrap_or(super::DEFAULT_VERSION),
            "defined" if self.in_condition => {
                let name = match input.peek() {
                    Some(open) if open.is("(") => {
                        self.take_parenthesized(input).ok().map(|mut tokens| tokens.swap_remove(1))
                    }
                    _ => self.next_token(input),
                };
                name.is_some_and(|name| self.macros.contains_key(name.text.as_str())).into()
            }
            _ => return token,
        };
        Token { text: smol_str::format_smolstr!("{number}"), kind: TokenKind::Number, ..token }
    }

    /// Consumes tokens from an opening parenthesis through the matching one. If the input ends first, returns the
    /// consumed tokens as the error.
    fn take_parenthesized(&mut self, input: &mut Input) -> Result<Vec<Token>, Vec<Token>> {
        let mut taken = Vec::new();
        let mut depth = 0;
        while let Some(token) = self.next_token(input) {
            depth += get_parenthesis_delta(&token);
            taken.push(token);
            if depth == 0 {
                return Ok(taken);
            }
        }
        Err(taken)
    }

    fn substitute(
        &mut self,
        definition: &'a Macro,
        invocation: &Token,
        arguments: &[&[Token]],
        input: &mut Input,
    ) -> Result<()> {
        let Macro { name, parameters, body } = definition;
        let parameters = parameters.as_deref().unwrap_or_default();
        if arguments.len() != parameters.len() && !(parameters.is_empty() && matches!(arguments, [[]])) {
            let expected = parameters.len();
            let actual = arguments.len();
            return Err(Diagnostic::error(format!(
                "macro {name} takes {expected} arguments, but the call has {actual}"
            )));
        }
        if self.active.len() + self.depth >= limits::MAX_NESTING_DEPTH {
            return Err(Diagnostic::limit_exceeded(
                "macros are nested too deeply",
                limits::MAX_NESTING_DEPTH,
            ));
        }
        self.expansion_budget.add(body.len() * (1 + parameters.len() / 4))?;
        let mut result: Vec<Token> = Vec::with_capacity(body.len());
        // The start of the left operand of a following `##`. An empty argument has no token to paste to.
        let mut operand_start = 0;
        for (index, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let is_paste = |index: usize| body.get(index).is_some_and(|token| token.is("##"));
            let follows_paste = is_paste(index.wrapping_sub(1));
            let start = result.len();
            match parameters.iter().position(|parameter| *parameter == token.text) {
                Some(argument_index) if follows_paste || is_paste(index + 1) => {
                    result.extend_from_slice(arguments[argument_index]);
                }
                Some(argument_index) => {
                    self.depth += 1;
                    let unterminated_call = self.scan_tokens(arguments[argument_index], &mut result)?;
                    result.extend(unterminated_call);
                    self.depth -= 1;
                }
                None => result.push(token.clone()),
            }
            self.expansion_budget
                .add(result[start..].iter().map(Token::cost).sum::<usize>().saturating_sub(1))?;
            if let Some(first) = result.get_mut(start) {
                first.has_leading_space = token.has_leading_space;
            }
            if !follows_paste {
                operand_start = start;
            } else if operand_start < start && start < result.len() {
                let pasted = tokenize(&format!("{}{}", result[start - 1].text, result[start].text));
                self.expansion_budget.add(pasted.iter().map(Token::cost).sum())?;
                let has_leading_space = result[start - 1].has_leading_space;
                result.splice(start - 1..=start, pasted);
                result[start - 1].has_leading_space = has_leading_space;
            }
        }
        if let Some(first) = result.first_mut() {
            first.has_leading_space = invocation.has_leading_space;
        }
        self.active.push(definition);
        input.pushed.push(None);
        input
            .pushed
            .extend(result.into_iter().rev().map(|token| Some(Token { line: invocation.line, ..token })));
        Ok(())
    }
}

impl Input<'_> {
    fn peek(&self) -> Option<&Token> {
        self.pushed.iter().rev().flatten().next().or(self.rest.as_slice().first())
    }
}

fn get_parenthesis_delta(token: &Token) -> i32 {
    i32::from(token.is("(")) - i32::from(token.is(")"))
}

/// Splits `(a, b)` at the commas that are not inside nested parentheses.
pub(crate) fn split_arguments(call: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let arguments = call.get(1..call.len().saturating_sub(1)).unwrap_or_default();
    let is_separator = |token: &Token| {
        depth += get_parenthesis_delta(token);
        depth == 0 && token.is(",")
    };
    arguments.split(is_separator).collect()
}
