//! Splits a stage's tokens into top-level items, and finds those that are reachable from `main` without parsing.
//!
//! The analysis ignores scopes, so it is conservative: it may keep unreachable items.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::preprocess::{Preprocessed, Token};
use crate::{Diagnostic, Result, limits};

struct Item<'a> {
    tokens: &'a [Token],
    /// The name, if this is a function or a prototype.
    function: Option<&'a str>,
}

pub(super) struct TopLevelItems<'a> {
    items: Vec<Item<'a>>,
    /// The identifiers in reachable code.
    referenced_names: FxHashSet<&'a str>,
}

/// Returns 1 for an opening bracket of any kind, -1 for a closing bracket, and otherwise 0.
pub(super) fn get_nesting_delta(token: &Token) -> i32 {
    match token.text.as_bytes() {
        b"(" | b"[" | b"{" => 1,
        b")" | b"]" | b"}" => -1,
        _ => 0,
    }
}

impl<'a> TopLevelItems<'a> {
    pub fn new(stage: &'a Preprocessed) -> Result<Self> {
        let items = split_items(stage)?;
        let mut functions: FxHashMap<&str, Vec<&[Token]>> = FxHashMap::default();
        let mut pending = Vec::new();
        for item in &items {
            match item.function {
                Some(name) => functions.entry(name).or_default().push(item.tokens),
                None => {
                    if let Some(initializer) = find_initializer(item.tokens) {
                        pending.push(initializer);
                    }
                }
            }
        }
        let mut referenced_names = FxHashSet::from_iter(["main"]);
        match functions.remove("main") {
            Some(main) => pending.extend(main),
            // Without `main`, keep all code so that the compiler can report the actual error.
            None => pending.push(&stage.code),
        }
        while let Some(tokens) = pending.pop() {
            for (index, word) in tokens.iter().enumerate().filter(|(_, token)| token.is_word()) {
                let is_field = index > 0 && tokens[index - 1].is(".");
                if !is_field && referenced_names.insert(word.text.as_str()) {
                    pending.extend(functions.remove(word.text.as_str()).into_iter().flatten());
                }
            }
        }
        Ok(Self { items, referenced_names })
    }

    pub fn is_referenced(&self, name: &str) -> bool {
        self.referenced_names.contains(name)
    }

    /// Returns all items except unreferenced functions.
    pub fn reachable_code(&self) -> impl Iterator<Item = &'a [Token]> {
        let reachable =
            self.items.iter().filter(|item| item.function.is_none_or(|name| self.is_referenced(name)));
        reachable.map(|item| item.tokens)
    }

    /// Returns the items that are not functions.
    pub fn declarations(&self) -> impl Iterator<Item = &'a [Token]> {
        self.items.iter().filter(|item| item.function.is_none()).map(|item| item.tokens)
    }
}

fn split_items(stage: &Preprocessed) -> Result<Vec<Item<'_>>> {
    let code = stage.code.as_slice();
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut in_function = false;
    for (index, token) in code.iter().enumerate() {
        if depth == 0 && token.is("{") {
            in_function = index > start && code[index - 1].is(")");
        }
        depth += get_nesting_delta(token);
        if depth > limits::MAX_NESTING_DEPTH as i32 {
            return Err(Diagnostic::limit_exceeded(
                "brackets are nested too deeply",
                limits::MAX_NESTING_DEPTH,
            )
            .at(stage.locate(token)));
        }
        if depth == 0 && (token.is(";") || (in_function && token.is("}"))) {
            let tokens = &code[start..=index];
            items.push(Item { tokens, function: find_function_name(tokens) });
            start = index + 1;
            in_function = false;
        }
    }
    items.push(Item { tokens: &code[start..], function: None });
    Ok(items)
}

/// Returns the name of `item` if it is a function: a type and a name, followed by the first parenthesis.
fn find_function_name(item: &[Token]) -> Option<&str> {
    let (name, ty) = item[..item.iter().position(|token| token.is("("))?].split_last()?;
    let mut depth = 0;
    let is_return_type = ty.iter().all(|token| {
        depth += get_nesting_delta(token);
        !token.is("=") && !token.is("{") && !token.is("uniform")
    });
    let is_function = is_return_type && depth == 0 && !ty.is_empty() && name.is_word() && !name.is("layout");
    if is_function { Some(&name.text) } else { None }
}

/// Returns the tokens from the first `=` outside brackets. A global initializer runs before `main`.
fn find_initializer(declaration: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let equals = declaration.iter().position(|token| {
        depth += get_nesting_delta(token);
        depth == 0 && token.is("=")
    })?;
    Some(&declaration[equals..])
}
