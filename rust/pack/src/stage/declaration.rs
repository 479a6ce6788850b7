//! Reads the qualifiers, type and names of a top-level declaration.

use super::top_level::get_nesting_delta;
use crate::preprocess::Token;

pub(super) struct Declaration<'a> {
    pub tokens: &'a [Token],
    /// The tokens outside all brackets.
    unnested_tokens: Vec<&'a Token>,
}

impl<'a> Declaration<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let mut depth = 0;
        let is_unnested = |token: &&Token| {
            let delta = get_nesting_delta(token);
            depth += delta;
            depth == 0 && delta == 0
        };
        Self { tokens, unnested_tokens: tokens.iter().filter(is_unnested).collect() }
    }

    pub fn has_qualifier(&self, qualifier: &str) -> bool {
        self.unnested_tokens.iter().rev().skip(2).any(|token| token.is(qualifier))
    }

    /// Returns the block name if this declares an interface block.
    pub fn find_block_name(&self) -> Option<&'a Token> {
        self.tokens.get(self.tokens.iter().position(|token| token.is("{"))?.checked_sub(1)?)
    }

    /// Requires a block body, because `buffer` is an ordinary identifier before GLSL 4.30.
    pub fn is_storage_block(&self) -> bool {
        self.unnested_tokens.windows(2).any(|pair| pair[0].is("buffer") && pair[1].is_word())
            && self.tokens.iter().any(|token| token.is("{"))
    }

    /// Returns the type and the declared variable names.
    pub fn parse_variables(&self) -> Option<(&'a Token, impl Iterator<Item = &'a Token>)> {
        let declarators = self.unnested_tokens.split(|token| token.is(",") || token.is(";"));
        let heads = declarators.filter_map(|declarator| declarator.split(|token| token.is("=")).next());
        let ty = *heads.clone().next()?.iter().rev().nth(1)?;
        Some((ty, heads.filter_map(|head| head.last().copied())))
    }

    /// Returns the names that refer to the block: its instance name if it has one, otherwise its member names.
    pub fn find_block_names(&self) -> impl Iterator<Item = &'a Token> {
        let find = |text| self.tokens.iter().rposition(|token| token.is(text));
        let (open, close) = find("{").zip(find("}")).unwrap_or_default();
        let instance = self.tokens.get(close + 1).filter(|name| name.is_word());
        let members = self.tokens.get(open + 1..close).filter(|_| instance.is_none()).unwrap_or_default();
        let members = members.split_inclusive(|token| token.is(";")).flat_map(|member| {
            Self::new(member)
                .parse_variables()
                .map(|(_, names)| names.collect::<Vec<_>>())
                .unwrap_or_default()
        });
        instance.into_iter().chain(members)
    }
}
