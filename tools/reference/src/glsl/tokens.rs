//! A minimal GLSL tokenizer and parser that finds top-level declarations.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone)]
pub struct Token<'a> {
    /// The whitespace before the token. Edits leave it unchanged, which preserves line numbers.
    pub whitespace: &'a str,
    pub text: Cow<'a, str>,
}

/// Splits preprocessed `text` into words and single characters. Concatenating the tokens reproduces `text`.
pub fn tokenize(mut text: &str) -> Vec<Token<'_>> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    while let Some(start) = text.find(|character: char| !character.is_whitespace()) {
        let (whitespace, rest) = text.split_at(start);
        let word_length = rest.find(|character| !is_word(character)).unwrap_or(rest.len());
        let (token, rest) = rest.split_at(word_length.max(rest.ceil_char_boundary(1)));
        tokens.push(Token { whitespace, text: token.into() });
        text = rest;
    }
    tokens
}

/// Returns the indices in `range` of the tokens at bracket depth 0, including the outermost brackets.
fn iter_top_level<'a>(tokens: &'a [Token], range: Range<usize>) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0;
    range.filter(move |&index| {
        let previous_depth = depth;
        match &*tokens[index].text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        previous_depth.min(depth) == 0
    })
}

/// Returns the token range of each top-level declaration, including its semicolon. Function definitions are skipped.
fn find_declarations(tokens: &[Token]) -> Vec<Range<usize>> {
    let mut declarations = Vec::new();
    let mut start = 0;
    let mut in_function = false;
    for index in iter_top_level(tokens, 0..tokens.len()) {
        match &*tokens[index].text {
            "{" => in_function = tokens[index.saturating_sub(1)].text == ")",
            "}" if in_function => start = index + 1,
            ";" => {
                declarations.push(start..index + 1);
                start = index + 1;
            }
            _ => {}
        }
    }
    declarations
}

/// One variable of a top-level declaration such as `flat in vec2 a, b[2];`.
pub struct Variable {
    /// Qualifiers such as `flat` and `in`, excluding `layout`.
    pub qualifiers: Vec<String>,
    pub ty: String,
    /// The token range of the name and its array size.
    pub declarator: Range<usize>,
}

impl Variable {
    pub fn has_qualifier(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|candidate| candidate == qualifier)
    }
}

/// Returns the uniforms, inputs and outputs that are declared outside interface blocks.
pub fn find_interface_variables(tokens: &[Token]) -> Vec<Variable> {
    let variables =
        find_declarations(tokens).into_iter().filter_map(|range| parse_variables(tokens, range)).flatten();
    variables
        .filter(|variable| ["uniform", "in", "out"].iter().any(|storage| variable.has_qualifier(storage)))
        .collect()
}

fn parse_variables(tokens: &[Token], range: Range<usize>) -> Option<Vec<Variable>> {
    let get_text = |index: usize| &*tokens[index].text;
    let top_level: Vec<_> = iter_top_level(tokens, range).collect();
    if top_level.iter().any(|&index| get_text(index) == "{") {
        return None;
    }
    let mut qualifiers = Vec::new();
    let mut ty = String::new();
    let mut variables = Vec::new();
    for part in top_level.split_inclusive(|&index| matches!(get_text(index), "," | ";")) {
        let head = part.iter().copied().take_while(|&index| !matches!(get_text(index), "=" | "," | ";"));
        let end = head.clone().last()? + 1;
        let mut words: Vec<_> =
            head.filter(|&index| !matches!(get_text(index), "layout" | "(" | ")" | "[" | "]")).collect();
        let name = words.pop()?;
        if variables.is_empty() {
            ty = (words.pop()?..name).map(get_text).collect();
            qualifiers = words.into_iter().map(|index| get_text(index).to_owned()).collect();
        }
        variables.push(Variable { qualifiers: qualifiers.clone(), ty: ty.clone(), declarator: name..end });
    }
    Some(variables)
}
