//! Runs glsl-lang's parser on the tokens of [`Lexer`].

use glsl_lang::ast::{FileId, TranslationUnit};
use glsl_lang::lexer::min::LexicalError;
use glsl_lang::lexer::{HasLexerError, Token};
use glsl_lang::parse::{HasParser, LangParser, ParseContext};
use lang_util::position::LexerPosition;

use super::lexer::Lexer;
use crate::error::{Result, TranslateError};

/// Adapts [`Lexer`] to the parser. The stream ends at the first lexical error, which is stored in `error`.
struct TokenStream<'a> {
    lexer: Lexer<'a>,
    error: Option<TranslateError>,
}

impl HasLexerError for TokenStream<'_> {
    type Error = LexicalError;
}

impl Iterator for TokenStream<'_> {
    type Item = std::result::Result<(LexerPosition, Token, LexerPosition), LexicalError>;

    fn next(&mut self) -> Option<Self::Item> {
        let token = match self.lexer.next_token() {
            Ok(token) => token?,
            Err(error) => {
                self.error = Some(error);
                return None;
            }
        };
        let position = LexerPosition::new(FileId::default(), self.lexer.line.number.into());
        Some(Ok((position, token, position)))
    }
}

pub fn parse_source(text: &str, source_index: u8) -> Result<TranslationUnit> {
    let mut tokens = TokenStream { lexer: Lexer::new(text, source_index), error: None };
    let parser: <TranslationUnit as HasParser>::Parser = LangParser::new();
    let parsed = LangParser::parse(&parser, ParseContext::default(), &mut tokens).map_err(|error| {
        let mut unexpected = "end of file".into();
        // `map_token` is the only access to the unexpected token.
        let _ = error.map_token(|token| unexpected = token.to_string());
        TranslateError::new(format!("syntax error: unexpected {unexpected}"))
    });
    tokens.error.map_or(parsed, Err).map_err(|error| error.at_line(tokens.lexer.line))
}
