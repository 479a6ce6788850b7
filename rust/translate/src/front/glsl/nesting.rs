//! Bounds the height of the syntax tree before parsing, because even dropping a very tall tree overflows the
//! stack.

use glsl_lang::lexer::Token;

use crate::error::{Result, bail};
use crate::limits;

/// The tokens between a pair of brackets, as a list of items: statements, arguments or one expression.
#[derive(Clone, Copy, Default)]
struct Group {
    is_braces: bool,
    /// Whether commas separate items instead of being operators.
    is_list: bool,
    /// The number of operators and control keywords in the current item, each of which may add a level.
    operator_count: u32,
    /// The greatest height of a group nested in the current item.
    max_nested_height: u32,
    /// The greatest height of a completed item.
    max_item_height: u32,
}

impl Group {
    fn height(self) -> u32 {
        self.max_item_height.max(self.operator_count + self.max_nested_height)
    }

    fn end_item(&mut self) {
        *self = Self { max_item_height: self.height(), operator_count: 0, max_nested_height: 0, ..*self };
    }
}

/// The class of the previous token.
#[derive(Clone, Copy, Default, PartialEq)]
enum PreviousToken {
    /// A name or `]`, after which `(` starts an argument list.
    Callee,
    Equals,
    /// A `;` or `}`, which ends a statement unless `else` or `while` continues it.
    Terminator,
    #[default]
    Other,
}

/// Tracks an upper bound of the syntax tree's height from the token stream.
#[derive(Default)]
pub struct Nesting {
    current: Group,
    enclosing: Vec<Group>,
    previous: PreviousToken,
}

impl Nesting {
    pub fn is_global_scope(&self) -> bool {
        !self.current.is_braces && self.enclosing.iter().all(|group| !group.is_braces)
    }

    pub fn track_token(&mut self, token: &Token) -> Result<()> {
        let previous = std::mem::take(&mut self.previous);
        if previous == PreviousToken::Terminator && !matches!(token, Token::Else | Token::While) {
            self.current.end_item();
        }
        match token {
            Token::LeftParen => self.open_group(false, previous == PreviousToken::Callee),
            Token::LeftBracket => self.open_group(false, false),
            Token::LeftBrace => {
                self.open_group(true, previous == PreviousToken::Equals || self.current.is_list);
            }
            Token::RightParen => self.close_group(PreviousToken::Other),
            Token::RightBracket => self.close_group(PreviousToken::Callee),
            Token::RightBrace => self.close_group(PreviousToken::Terminator),
            Token::Semicolon => self.previous = PreviousToken::Terminator,
            Token::Comma if self.current.is_list => self.current.end_item(),
            Token::Identifier(_) | Token::TypeName(_) => self.previous = PreviousToken::Callee,
            Token::FloatConstant(_) | Token::IntConstant(_) | Token::UIntConstant(_) | Token::Else => {}
            Token::BoolConstant(_) | Token::If | Token::For | Token::While | Token::Switch => {}
            _ => {
                self.current.operator_count += 1;
                self.previous =
                    if *token == Token::Equal { PreviousToken::Equals } else { PreviousToken::Other };
            }
        }
        if self.enclosing.len() > limits::MAX_BRACKET_DEPTH {
            bail!("brackets are nested more than {} deep", limits::MAX_BRACKET_DEPTH);
        }
        if self.current.height() > limits::MAX_TREE_HEIGHT {
            bail!("operators or statements are chained or nested more than {} deep", limits::MAX_TREE_HEIGHT);
        }
        Ok(())
    }

    fn open_group(&mut self, is_braces: bool, is_list: bool) {
        self.current.operator_count += u32::from(!is_braces);
        self.enclosing
            .push(std::mem::replace(&mut self.current, Group { is_braces, is_list, ..Group::default() }));
    }

    fn close_group(&mut self, previous: PreviousToken) {
        let height = self.current.height() + 1;
        self.current = self.enclosing.pop().unwrap_or_default();
        self.current.max_nested_height = self.current.max_nested_height.max(height);
        self.previous = previous;
    }
}
