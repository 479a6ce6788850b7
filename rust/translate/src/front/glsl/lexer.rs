//! Converts preprocessed GLSL to glsl-lang's tokens.
//!
//! glsl-lang's lexer reserves the keywords of the newest GLSL version, which older packs use as identifiers.
//! This lexer treats such a word as a keyword only where the context requires it. A token's position is its
//! line number.

use glsl_lang::lexer::Token;
use rustc_hash::FxHashSet;

use super::nesting::Nesting;
use super::types::find_builtin_type;
use crate::error::{Result, SourceLine, TranslateError, bail};

pub struct Lexer<'a> {
    rest: &'a str,
    pub line: SourceLine,
    nesting: Nesting,
    /// Words that can be a type or an identifier: struct names, and built-in type names that the pack uses as
    /// identifiers.
    ambiguous_words: FxHashSet<&'a str>,
    previous: PreviousToken,
}

/// The class of the previous token, which decides whether a word must be an identifier.
#[derive(Clone, Copy, PartialEq)]
enum PreviousToken {
    Struct,
    TypeOrDot,
    Other,
}

fn is_word_start(character: char) -> bool {
    character.is_ascii_alphabetic() || character == '_'
}

fn measure_word(text: &str) -> usize {
    text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(text.len())
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, source_index: u8) -> Self {
        Self {
            rest: text,
            line: SourceLine { source_index, number: 1 },
            nesting: Nesting::default(),
            ambiguous_words: FxHashSet::default(),
            previous: PreviousToken::Other,
        }
    }

    pub fn next_token(&mut self) -> Result<Option<Token>> {
        let token = loop {
            let trimmed = self.rest.trim_start();
            let Some(first) = trimmed.chars().next() else { return Ok(None) };
            let skipped = self.consume(self.rest.len() - trimmed.len());
            self.line.number += skipped.bytes().filter(|&byte| byte == b'\n').count() as u32;
            if is_word_start(first) {
                let word = self.consume(measure_word(trimmed));
                let Some(token) = self.classify_word(word) else { continue };
                break token;
            }
            if trimmed.strip_prefix('.').unwrap_or(trimmed).starts_with(|digit: char| digit.is_ascii_digit())
            {
                break self.read_number()?;
            }
            let Some((length, token)) = match_punctuation(trimmed.as_bytes()) else {
                bail!("unexpected character {first:?}")
            };
            self.consume(length);
            break token;
        };
        self.previous = match token {
            Token::Struct => PreviousToken::Struct,
            Token::TypeName(_) | Token::Dot => PreviousToken::TypeOrDot,
            _ => PreviousToken::Other,
        };
        self.nesting.track_token(&token)?;
        Ok(Some(token))
    }

    fn consume(&mut self, length: usize) -> &'a str {
        let (consumed, rest) = self.rest.split_at(length);
        self.rest = rest;
        consumed
    }

    /// Returns the token for `word`, or `None` for a qualifier that is ignored.
    fn classify_word(&mut self, word: &'a str) -> Option<Token> {
        if let Some(keyword) = match_keyword(word) {
            return Some(keyword);
        }
        let following = self.rest.trim_start();
        let precedes_word = following.starts_with(is_word_start);
        if self.previous != PreviousToken::Other
            || !precedes_word && !following.starts_with(['(', '[', ')', ','])
        {
            if self.previous == PreviousToken::Struct || find_builtin_type(word).is_some() {
                self.ambiguous_words.insert(word);
            }
            return Some(Token::Identifier(word.into()));
        }
        match word {
            "layout" if following.starts_with('(') => return Some(Token::Layout),
            "invariant" | "precise" if precedes_word => {
                // Only the redeclaration `invariant name;` needs the keyword to parse.
                let is_redeclaration = following[measure_word(following)..].trim_start().starts_with(';');
                return if is_redeclaration { Some(Token::Invariant) } else { None };
            }
            _ if precedes_word && let Some(qualifier) = match_qualifier(word) => return Some(qualifier),
            _ => {}
        }
        let is_type = if self.ambiguous_words.contains(word) {
            precedes_word
                || following.starts_with(['(', '['])
                || following.starts_with([')', ',']) && self.nesting.is_global_scope()
        } else {
            find_builtin_type(word).is_some()
        };
        Some(if is_type { Token::TypeName(word.into()) } else { Token::Identifier(word.into()) })
    }

    fn read_number(&mut self) -> Result<Token> {
        let bytes = self.rest.as_bytes();
        let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
        let is_number_byte = |index: usize| match bytes[index] {
            b'+' | b'-' => !is_hexadecimal && bytes[index - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_alphanumeric() || byte == b'.',
        };
        let mut text =
            &self.rest[..(1..bytes.len()).find(|&index| !is_number_byte(index)).unwrap_or(bytes.len())];
        // A second decimal point starts a swizzle, as in `1.0.xxx`.
        if let Some((second_point, _)) = text.match_indices('.').nth(1) {
            text = &text[..second_point];
        }
        self.consume(text.len());
        let token = if !is_hexadecimal && text.contains(['.', 'e', 'E', 'f', 'F']) {
            text.trim_end_matches(['f', 'F', 'l', 'L', 'h', 'H']).parse().ok().map(Token::FloatConstant)
        } else {
            let text = text.strip_suffix(['s', 'S']).unwrap_or(text);
            let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
            let value = match digits.strip_prefix('0') {
                Some(rest) if is_hexadecimal => u64::from_str_radix(&rest[1..], 16),
                Some(_) => u64::from_str_radix(digits, 8),
                None => digits.parse(),
            };
            let is_signed = digits.len() == text.len();
            let token = |bits: u64| {
                if is_signed { Token::IntConstant(bits as i32) } else { Token::UIntConstant(bits as u32) }
            };
            value.ok().map(token)
        };
        token.ok_or_else(|| TranslateError::new(format!("\"{text}\" is not a number")))
    }
}

/// Returns the token of a word that every GLSL version reserves.
fn match_keyword(word: &str) -> Option<Token> {
    Some(match word {
        "attribute" => Token::Attribute,
        "break" => Token::Break,
        "case" => Token::Case,
        "const" => Token::Const,
        "continue" => Token::Continue,
        "default" => Token::Default,
        "discard" => Token::Discard,
        "do" => Token::Do,
        "else" => Token::Else,
        "false" => Token::BoolConstant(false),
        "for" => Token::For,
        "if" => Token::If,
        "in" => Token::In,
        "inout" => Token::InOut,
        "out" => Token::Out,
        "return" => Token::Return,
        "struct" => Token::Struct,
        "switch" => Token::Switch,
        "true" => Token::BoolConstant(true),
        "uniform" => Token::Uniform,
        "varying" => Token::Varying,
        "void" => Token::Void,
        "while" => Token::While,
        _ => return None,
    })
}

/// Returns the token of a word that is a keyword only when another word follows it.
fn match_qualifier(word: &str) -> Option<Token> {
    Some(match word {
        "buffer" => Token::Buffer,
        "centroid" => Token::Centroid,
        "coherent" => Token::Coherent,
        "flat" => Token::Flat,
        "highp" | "mediump" | "lowp" => Token::HighPrecision,
        "noperspective" => Token::NoPerspective,
        "patch" => Token::Patch,
        "precision" => Token::Precision,
        "readonly" => Token::ReadOnly,
        "restrict" => Token::Restrict,
        "sample" => Token::Sample,
        "shared" => Token::Shared,
        "smooth" => Token::Smooth,
        "subroutine" => Token::Subroutine,
        "volatile" => Token::Volatile,
        "writeonly" => Token::WriteOnly,
        _ => return None,
    })
}

/// Returns the length and token of the operator or separator at the start of `text`.
fn match_punctuation(text: &[u8]) -> Option<(usize, Token)> {
    Some(match text {
        [b'<', b'<', b'=', ..] => (3, Token::LeftAssign),
        [b'>', b'>', b'=', ..] => (3, Token::RightAssign),
        [b'<', b'<', ..] => (2, Token::LeftOp),
        [b'>', b'>', ..] => (2, Token::RightOp),
        [b'+', b'+', ..] => (2, Token::IncOp),
        [b'-', b'-', ..] => (2, Token::DecOp),
        [b'&', b'&', ..] => (2, Token::AndOp),
        [b'|', b'|', ..] => (2, Token::OrOp),
        [b'^', b'^', ..] => (2, Token::XorOp),
        [b'<', b'=', ..] => (2, Token::LeOp),
        [b'>', b'=', ..] => (2, Token::GeOp),
        [b'=', b'=', ..] => (2, Token::EqOp),
        [b'!', b'=', ..] => (2, Token::NeOp),
        [b'*', b'=', ..] => (2, Token::MulAssign),
        [b'/', b'=', ..] => (2, Token::DivAssign),
        [b'+', b'=', ..] => (2, Token::AddAssign),
        [b'-', b'=', ..] => (2, Token::SubAssign),
        [b'%', b'=', ..] => (2, Token::ModAssign),
        [b'&', b'=', ..] => (2, Token::AndAssign),
        [b'^', b'=', ..] => (2, Token::XorAssign),
        [b'|', b'=', ..] => (2, Token::OrAssign),
        [b'(', ..] => (1, Token::LeftParen),
        [b')', ..] => (1, Token::RightParen),
        [b'[', ..] => (1, Token::LeftBracket),
        [b']', ..] => (1, Token::RightBracket),
        [b'{', ..] => (1, Token::LeftBrace),
        [b'}', ..] => (1, Token::RightBrace),
        [b'.', ..] => (1, Token::Dot),
        [b',', ..] => (1, Token::Comma),
        [b':', ..] => (1, Token::Colon),
        [b'=', ..] => (1, Token::Equal),
        [b';', ..] => (1, Token::Semicolon),
        [b'!', ..] => (1, Token::Bang),
        [b'-', ..] => (1, Token::Dash),
        [b'~', ..] => (1, Token::Tilde),
        [b'+', ..] => (1, Token::Plus),
        [b'*', ..] => (1, Token::Star),
        [b'/', ..] => (1, Token::Slash),
        [b'%', ..] => (1, Token::Percent),
        [b'<', ..] => (1, Token::LeftAngle),
        [b'>', ..] => (1, Token::RightAngle),
        [b'|', ..] => (1, Token::VerticalBar),
        [b'^', ..] => (1, Token::Caret),
        [b'&', ..] => (1, Token::Ampersand),
        [b'?', ..] => (1, Token::Question),
        _ => return None,
    })
}
