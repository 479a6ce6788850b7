//! Parses preprocessor directives.

use smol_str::SmolStr;

use super::macros::Macro;
use super::token::{Token, is_word_byte, tokens_to_string};

pub(crate) enum Directive {
    If(Condition),
    Elif(Condition),
    Else,
    Endif,
    Define(Macro),
    Undef(SmolStr),
    Include(String),
    Version(u32),
    Extension(String),
    /// `#error`, or a `#define` without a valid name. These are not errors, because popular packs contain both in
    /// active branches.
    Warning(String),
    /// An invalid directive, which is reported only in an active branch.
    Malformed(String),
}

pub(crate) enum Condition {
    Defined(SmolStr, bool),
    Expression(Vec<Token>),
    /// An `#if`, `#ifdef` or `#ifndef` with no operand, and the value that it has if the file closes it.
    Missing(bool),
}

const PROPERTIES_DIRECTIVES: [&str; 8] =
    ["if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef"];

impl Directive {
    /// Parses the part after `#`, given as both `tokens` and `text`. Returns `None` for a directive with no effect.
    pub fn parse(tokens: &[Token], text: &str) -> Option<Self> {
        let (keyword, rest) = tokens.split_first()?;
        let name = rest.first().map(|name| name.text.clone()).unwrap_or_default();
        let create_malformed =
            || Self::Malformed(format!("invalid directive \"#{}\"", tokens_to_string(tokens)));
        Some(match keyword.text.as_str() {
            "if" | "ifdef" | "ifndef" if rest.is_empty() => {
                Self::If(Condition::Missing(keyword.is("ifndef")))
            }
            "if" => Self::If(Condition::Expression(rest.to_vec())),
            "ifdef" => Self::If(Condition::Defined(name, true)),
            "ifndef" => Self::If(Condition::Defined(name, false)),
            "elif" => Self::Elif(Condition::Expression(rest.to_vec())),
            "else" => Self::Else,
            "endif" => Self::Endif,
            "define" => Macro::parse(rest).map_or_else(
                || Self::Warning(format!("invalid macro definition \"{}\"", tokens_to_string(rest))),
                Self::Define,
            ),
            "undef" => Self::Undef(name),
            "include" => {
                parse_include_path(text).map_or_else(create_malformed, |path| Self::Include(path.into()))
            }
            "version" => name.parse().map_or_else(|_| create_malformed(), Self::Version),
            "extension" if rest.last()?.is("disable") || name == "all" => return None,
            "extension" => Self::Extension(name.into()),
            "error" => Self::Warning(format!("#error {}", tokens_to_string(rest))),
            "pragma" | "line" | "warning" => return None,
            _ => create_malformed(),
        })
    }

    /// The directive's name, path or message operand, or an empty string.
    pub fn operand(&self) -> &str {
        match self {
            Self::If(Condition::Defined(name, _)) | Self::Undef(name) => name,
            Self::Define(definition) => &definition.name,
            Self::Include(text) | Self::Extension(text) | Self::Warning(text) | Self::Malformed(text) => text,
            _ => "",
        }
    }

    /// Returns whether `text`, the part after `#`, is a directive and not a comment such as `# if you change this`.
    pub fn is_properties_directive(text: &str) -> bool {
        let mut words = text.split(|c: char| !u8::try_from(c).is_ok_and(is_word_byte));
        if words.next().is_some_and(|first| !first.is_empty()) {
            return PROPERTIES_DIRECTIVES.contains(&scan_identifier(text));
        }
        let is_prose = |word: &str| word != "defined" && word.bytes().all(|byte| byte.is_ascii_lowercase());
        PROPERTIES_DIRECTIVES.contains(&scan_identifier(text.trim_start()))
            && !words.filter(|word| !word.is_empty()).skip(1).any(is_prose)
    }
}

pub(crate) fn scan_identifier(text: &str) -> &str {
    &text[..text.bytes().take_while(|&byte| is_word_byte(byte)).count()]
}

/// Parses the path from `text`, the part after `#`. It does not use tokens, because a path may contain `//` or
/// spaces.
pub(crate) fn parse_include_path(text: &str) -> Option<&str> {
    let quoted = text.trim_start().strip_prefix("include")?.trim_start();
    match quoted.strip_prefix(['"', '<']) {
        Some(after_quote) => after_quote.split(['"', '>']).next().map(str::trim_end),
        None => quoted.split_whitespace().next().map(|path| path.trim_end_matches('"')),
    }
}
