//! Splits a file into token sequences and parsed directives.

use super::budget::{self, SharedBudget, TokenBudget};
use super::directive::{Condition, Directive};
use super::token::Token;
use crate::{Result, limits};

pub(crate) enum Item {
    /// The tokens between two directives.
    Text(Vec<Token>),
    /// The contents of a block comment that may contain const directives or a render target list.
    DirectiveComment(Vec<Item>),
    Directive(u32, Directive),
}

impl Item {
    /// The expansion cost of visiting this item, excluding the tokens that are expanded.
    pub fn cost(&self) -> usize {
        match self {
            Self::Text(_) => 1,
            Self::DirectiveComment(items) => 1 + items.iter().map(Self::cost).sum::<usize>(),
            // An inclusion costs more, because its location is stored for the lifetime of the plan.
            Self::Directive(_, Directive::Include(path)) => 16 + path.len() / 8,
            Self::Directive(_, directive) => 1 + directive.operand().len() / 8,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    Glsl,
    /// Inside a GLSL block comment.
    DirectiveComment,
    /// `#` also starts comments, and line continuations are joined after conditionals are evaluated.
    Properties,
}

/// A block comment that contains none of these is skipped without being lexed.
const DIRECTIVE_MARKERS: [&str; 6] = ["const", "DRAWBUFFERS", "RENDERTARGETS", "SHADOW", "NESSHL", "FORMAT"];

/// The number of tokens that a directive or a directive comment is charged for its memory.
const ITEM_TOKEN_COST: usize = 4;

pub(super) fn lex(text: &str, syntax: Syntax, shared_budget: Option<&SharedBudget>) -> Result<Vec<Item>> {
    let budget = &mut TokenBudget::new(budget::FILE_TOKENS, shared_budget);
    Lexer { rest: text, line: 1, syntax, items: Vec::new(), budget }.lex_all()
}

/// Tokenizes one line without comments, such as an option's value.
pub(crate) fn tokenize(mut text: &str) -> Vec<Token> {
    let next = || {
        let trimmed = Some(text.trim_start()).filter(|rest| !rest.is_empty())?;
        let token = Token::scan(trimmed, 0, trimmed.len() < text.len());
        text = &trimmed[token.text.len()..];
        Some(token)
    };
    std::iter::from_fn(next).take(limits::MAX_FILE_TOKEN_COUNT + 1).collect()
}

/// Turns a conditional with no operand into a warning if the file has too few `#endif` directives to close it. It
/// would otherwise disable the rest of the file, or take the `#endif` of an enclosing conditional.
fn remove_unclosed_empty_conditionals(items: &mut [Item]) {
    let count_directives = |predicate: fn(&Directive) -> bool| {
        items
            .iter()
            .filter(|item| matches!(item, Item::Directive(_, directive) if predicate(directive)))
            .count()
    };
    let unclosed_count = count_directives(|directive| matches!(directive, Directive::If(_)))
        .saturating_sub(count_directives(|directive| matches!(directive, Directive::Endif)));
    let empty_conditionals = items.iter_mut().rev().filter_map(|item| match item {
        Item::Directive(_, directive @ Directive::If(Condition::Missing(_))) => Some(directive),
        _ => None,
    });
    for directive in empty_conditionals.take(unclosed_count) {
        *directive = Directive::Warning("ignoring a conditional with no operand and no #endif".into());
    }
}

struct Lexer<'a, 'm> {
    rest: &'a str,
    line: u32,
    syntax: Syntax,
    items: Vec<Item>,
    budget: &'a mut TokenBudget<'m>,
}

impl<'a> Lexer<'a, '_> {
    fn lex_all(mut self) -> Result<Vec<Item>> {
        let mut text_tokens = Vec::new();
        let mut directive_tokens = Vec::new();
        while !self.rest.is_empty() {
            self.skip_whitespace(self.syntax != Syntax::Properties)?;
            if let Some(after_hash) = self.rest.strip_prefix('#') {
                self.rest = after_hash;
                self.lex_directive(&mut text_tokens, &mut directive_tokens)?;
            } else if self.syntax == Syntax::Properties {
                self.lex_property_line(&mut text_tokens)?;
            } else {
                self.lex_code_line(&mut text_tokens)?;
            }
            self.take_line();
            self.advance(self.rest.len().min(1));
        }
        self.flush_text(&mut text_tokens);
        remove_unclosed_empty_conditionals(&mut self.items);
        self.items.shrink_to_fit();
        Ok(self.items)
    }

    fn flush_text(&mut self, text_tokens: &mut Vec<Token>) {
        if !text_tokens.is_empty() {
            text_tokens.shrink_to_fit();
            self.items.push(Item::Text(std::mem::take(text_tokens)));
        }
    }

    fn lex_directive(
        &mut self,
        text_tokens: &mut Vec<Token>,
        directive_tokens: &mut Vec<Token>,
    ) -> Result<()> {
        if self.syntax == Syntax::Properties && !Directive::is_properties_directive(self.peek_line()) {
            return Ok(());
        }
        self.flush_text(text_tokens);
        let line = self.line;
        let text = self.peek_line();
        directive_tokens.clear();
        self.budget.add(ITEM_TOKEN_COST)?;
        self.lex_code_line(directive_tokens)?;
        if let Some(directive) = Directive::parse(directive_tokens, text) {
            self.items.push(Item::Directive(line, directive));
        }
        Ok(())
    }

    fn lex_code_line(&mut self, tokens: &mut Vec<Token>) -> Result<()> {
        loop {
            let has_leading_space = self.skip_whitespace(true)?;
            if self.rest.is_empty() || self.rest.starts_with('\n') {
                return Ok(());
            }
            self.budget.add(1)?;
            let token = Token::scan(self.rest, self.line, has_leading_space);
            self.rest = &self.rest[token.text.len()..];
            tokens.push(token);
        }
    }

    fn lex_property_line(&mut self, text_tokens: &mut Vec<Token>) -> Result<()> {
        let line = self.take_line();
        let mut line_tokens = tokenize(line.split_once('#').map_or(line, |(text, _)| text));
        if line.trim_end().ends_with('\\') && !line_tokens.last().is_some_and(|last| last.is("\\")) {
            line_tokens.extend(tokenize(" \\"));
        }
        self.budget.add(line_tokens.len())?;
        text_tokens.extend(line_tokens.into_iter().map(|token| Token { line: self.line, ..token }));
        Ok(())
    }

    /// Skips to the next token or line end, and returns whether anything was skipped.
    fn skip_whitespace(&mut self, skips_comments: bool) -> Result<bool> {
        let initial_length = self.rest.len();
        loop {
            // Concatenated files can have a byte order mark in the middle.
            self.rest =
                self.rest.trim_start_matches(|c: char| c != '\n' && (c.is_whitespace() || c == '\u{feff}'));
            match self.rest.as_bytes() {
                [b'\\', after @ ..] if skips_comments => {
                    let whitespace_count = after.iter().take_while(|byte| b" \t\r".contains(byte)).count();
                    if after.get(whitespace_count) != Some(&b'\n') {
                        break;
                    }
                    self.advance(whitespace_count + 2);
                }
                [b'/', b'/', ..] if skips_comments => {
                    while self.take_line().trim_end_matches('\r').ends_with('\\') && !self.rest.is_empty() {
                        self.advance(1);
                    }
                }
                [b'/', b'*', ..] if skips_comments && self.syntax != Syntax::DirectiveComment => {
                    self.lex_block_comment()?;
                }
                _ => break,
            }
        }
        Ok(self.rest.len() < initial_length)
    }

    fn lex_block_comment(&mut self) -> Result<()> {
        let after_opener = &self.rest[2..];
        let body = after_opener.split_once("*/").map_or(after_opener, |(body, _)| body);
        if self.syntax == Syntax::Glsl && DIRECTIVE_MARKERS.iter().any(|marker| body.contains(marker)) {
            self.budget.add(2 * ITEM_TOKEN_COST)?;
            let inner = Lexer {
                rest: body,
                line: self.line,
                syntax: Syntax::DirectiveComment,
                items: Vec::new(),
                budget: self.budget,
            };
            self.items.push(Item::DirectiveComment(inner.lex_all()?));
        }
        self.advance(self.rest.len().min(body.len() + 4));
        Ok(())
    }

    fn peek_line(&self) -> &'a str {
        &self.rest[..memchr::memchr(b'\n', self.rest.as_bytes()).unwrap_or(self.rest.len())]
    }

    /// Consumes the rest of the line, excluding the line feed.
    fn take_line(&mut self) -> &'a str {
        let line = self.peek_line();
        self.rest = &self.rest[line.len()..];
        line
    }

    fn advance(&mut self, bytes: usize) {
        let (skipped, rest) = self.rest.split_at(bytes);
        self.line += skipped.bytes().filter(|&byte| byte == b'\n').count() as u32;
        self.rest = rest;
    }
}
