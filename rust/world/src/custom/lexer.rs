//! Splits an expression into tokens.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(&'a str),
    /// A name with its component selectors, such as `gbufferModelView.2.1`.
    Name(&'a str),
    Symbol(&'a str),
    End,
}

const TWO_CHARACTER_OPERATORS: [&str; 6] = ["&&", "||", "<=", ">=", "==", "!="];

/// Returns the first token of `text` and the remaining text.
pub fn split_token(text: &str) -> (Token<'_>, &str) {
    let text = text.trim_start();
    let Some(first) = text.chars().next() else { return (Token::End, text) };
    let (token, length): (fn(_) -> _, _) = match first {
        '0'..='9' | '.' => (Token::Number, measure_number(text)),
        'a'..='z' | 'A'..='Z' | '_' => (Token::Name, measure_word(text)),
        _ if TWO_CHARACTER_OPERATORS.iter().any(|operator| text.starts_with(operator)) => (Token::Symbol, 2),
        _ => (Token::Symbol, first.len_utf8()),
    };
    let (head, rest) = text.split_at(length);
    (token(head), rest)
}

/// Returns the variable names in the expression `text`, without component selectors. Function names are skipped.
pub fn scan_variable_names(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let token;
            (token, text) = split_token(text);
            match token {
                Token::End => return None,
                Token::Name(path) if split_token(text).0 != Token::Symbol("(") => {
                    return path.split('.').next();
                }
                _ => {}
            }
        }
    })
}

fn measure_word(text: &str) -> usize {
    text.find(|character: char| !(character.is_ascii_alphanumeric() || character == '_' || character == '.'))
        .unwrap_or(text.len())
}

/// Returns the length in bytes of the number that starts `text`, including a signed exponent.
fn measure_number(text: &str) -> usize {
    let (word, rest) = text.split_at(measure_word(text));
    match rest.strip_prefix(['+', '-']) {
        Some(exponent) if word.ends_with(['e', 'E']) => word.len() + 1 + measure_word(exponent),
        _ => word.len(),
    }
}

/// Parses a numeric literal. Non-integers are rounded to `f32`, so that they compare equal to uniforms of the same
/// value. Integers are exact.
pub fn parse_number(text: &str) -> Option<f64> {
    let integer = text.parse::<u32>().map(f64::from);
    integer.or_else(|_| text.trim_end_matches(['f', 'F']).parse::<f32>().map(f64::from)).ok()
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(text) | Self::Name(text) | Self::Symbol(text) => write!(f, "`{text}`"),
            Self::End => f.write_str("the end of the line"),
        }
    }
}
