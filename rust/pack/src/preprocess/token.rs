//! Scans tokens and prints them as text.

use smol_str::SmolStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    /// A word that is never expanded, such as a macro's name inside its own expansion.
    UnexpandableWord,
    Number,
    Symbol,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub text: SmolStr,
    pub kind: TokenKind,
    /// Whether whitespace precedes the token.
    pub has_leading_space: bool,
    /// An index into `Preprocessed::origins`. A token from a macro expansion has the location of the invocation.
    pub origin: u16,
    pub line: u32,
}

/// Marks each word for whose index `predicate` returns `true` as unexpandable.
pub(super) fn suppress_expansion(tokens: &mut [Token], predicate: impl Fn(&[Token], usize) -> bool) {
    for index in 0..tokens.len() {
        if tokens[index].kind == TokenKind::Word && predicate(tokens, index) {
            tokens[index].kind = TokenKind::UnexpandableWord;
        }
    }
}

const OPERATOR_CHARACTERS: &[u8] = b"+-*/%<>=!&|^";

impl Token {
    /// Scans the token at the start of `text`, which must not start with whitespace.
    pub fn scan(text: &str, line: u32, has_leading_space: bool) -> Self {
        let bytes = text.as_bytes();
        let (kind, length) = match bytes {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, scan_number_length(bytes)),
            [first, ..] if is_word_byte(*first) => {
                (TokenKind::Word, bytes.iter().take_while(|&&byte| is_word_byte(byte)).count())
            }
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (TokenKind::Symbol, 3),
            [first, b'=', ..] if OPERATOR_CHARACTERS.contains(first) => (TokenKind::Symbol, 2),
            [first, second, ..] if first == second && b"+-<>&|^#".contains(first) => (TokenKind::Symbol, 2),
            _ => (TokenKind::Symbol, text.chars().next().map_or(0, char::len_utf8)),
        };
        Self { text: SmolStr::new(&text[..length]), kind, has_leading_space, origin: 0, line }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::UnexpandableWord)
    }

    pub fn is_on_same_line_as(&self, other: &Self) -> bool {
        (self.origin, self.line) == (other.origin, other.line)
    }

    /// The token's expansion cost.
    pub fn cost(&self) -> usize {
        1 + self.text.len() / 8
    }
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn scan_number_length(bytes: &[u8]) -> usize {
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => !is_hex && pair[0].eq_ignore_ascii_case(&b'e'),
        byte => byte == b'.' || is_word_byte(byte),
    };
    1 + bytes.windows(2).take_while(continues).count()
}

/// Appends `tokens` to `text` as one line with their original spacing. Adds a space between tokens that would
/// otherwise merge, such as `-` and a macro that expands to `-1`.
pub(crate) fn write_tokens(tokens: &[Token], text: &mut String) {
    let mut last = None;
    for token in tokens {
        let bytes = token.text.as_bytes();
        let would_merge = |(&left, &right): (&u8, &u8)| {
            (is_word_byte(left) && is_word_byte(right))
                || (OPERATOR_CHARACTERS.contains(&left) && OPERATOR_CHARACTERS.contains(&right))
        };
        if last.zip(bytes.first()).is_some_and(|pair| token.has_leading_space || would_merge(pair)) {
            text.push(' ');
        }
        text.push_str(&token.text);
        last = bytes.last();
    }
}

pub(crate) fn tokens_to_string(tokens: &[Token]) -> String {
    let mut text = String::new();
    write_tokens(tokens, &mut text);
    text
}
