//! The preprocessor for shaders and properties files.

mod budget;
mod directive;
mod expression;
mod lexer;
mod macros;
mod source_cache;
mod token;

use std::sync::Arc;

pub(crate) use directive::{parse_include_path, scan_identifier};
pub(crate) use expression::evaluate;
pub(crate) use lexer::tokenize;
pub(crate) use macros::{Macro, split_arguments};
pub(crate) use source_cache::{SourceCache, SourceEditor};
pub(crate) use token::{Token, tokens_to_string, write_tokens};

use self::budget::TokenBudget;
use self::directive::{Condition, Directive};
use self::lexer::{Item, Syntax, lex};
use self::macros::Expander;
use self::token::suppress_expansion;
use crate::diagnostic::Warnings;
use crate::files::{File, FileMatch};
use crate::{Diagnostic, Format, Location, Result, limits};

/// The GLSL version of a shader without a `#version` directive.
const DEFAULT_VERSION: u32 = 110;

#[derive(Default)]
pub(crate) struct Preprocessed {
    pub code: Vec<Token>,
    /// The active tokens of the block comments that may contain const directives or render target lists.
    pub comment_tokens: Vec<Token>,
    pub version: u32,
    pub extensions: Vec<String>,
    pub warnings: Warnings,
    /// The file and include chain of each origin, indexed by [`Token::origin`].
    pub origins: Vec<Location>,
}

impl Preprocessed {
    pub fn locate(&self, token: &Token) -> Location {
        self.locate_line(token.origin, token.line)
    }

    fn locate_line(&self, origin: u16, line: u32) -> Location {
        Location { line, ..self.origins[usize::from(origin)].clone() }
    }
}

/// Preprocesses one of the pack's shader stages.
pub(crate) fn preprocess_shader(
    source_cache: &SourceCache,
    stage: &FileMatch,
    macros: &[Macro],
) -> Result<Preprocessed> {
    source_cache.check_limits()?;
    let items = source_cache.get_items(stage).map_err(|error| error.at(stage.file.locate_line(1)))?;
    Preprocessor::new(Some(source_cache), macros).process_file(stage.file, items)
}

/// Preprocesses a shader stage without support for `#include`.
pub(crate) fn preprocess_standalone_shader(file: &File, macros: &[Macro]) -> Result<Preprocessed> {
    Preprocessor::new(None, macros).process_file(file, &lex(&file.text()?, Syntax::Glsl, None)?)
}

/// Evaluates the conditionals of a properties file, and expands macros in its text if `expands_macros` is set.
pub(crate) fn preprocess_properties(
    file: &File,
    macros: &[Macro],
    expands_macros: bool,
) -> Result<Preprocessed> {
    let mut items =
        lex(&file.text()?, Syntax::Properties, None).map_err(|error| error.at(file.locate_line(1)))?;
    for item in &mut items {
        if let Item::Text(text) = item {
            suppress_expansion(text, starts_key);
        }
    }
    Preprocessor { expands_macros, is_lenient: true, ..Preprocessor::new(None, macros) }
        .process_file(file, &items)
}

/// Returns whether `text[index]` is the first word of a key, like `block` in `block.1=`. It must not be expanded,
/// because an option may have the same name.
fn starts_key(text: &[Token], index: usize) -> bool {
    let starts_line =
        index == 0 || !text[index - 1].is_on_same_line_as(&text[index]) && !text[index - 1].is("\\");
    starts_line
        && text[index].text.starts_with(char::is_lowercase)
        && text.get(index + 1).is_some_and(|next| next.text.starts_with(['.', '=']))
}

#[derive(Clone, Copy, PartialEq)]
enum BranchState {
    Active,
    /// No branch of this conditional has been taken yet.
    Pending,
    /// An earlier branch was taken, or the whole conditional is inside an inactive branch.
    Skipped,
}

/// One level of the include stack.
#[derive(Clone, Copy)]
struct IncludeFrame<'a> {
    file: &'a File,
    origin: u16,
    depth: usize,
}

struct Preprocessor<'a> {
    source_cache: Option<&'a SourceCache<'a>>,
    expander: Expander<'a>,
    expands_macros: bool,
    /// Whether a malformed directive is a warning instead of an error.
    is_lenient: bool,
    /// The state of each open conditional, with the origin and line of its `#if`.
    conditionals: Vec<(BranchState, u16, u32)>,
    /// The tokens of a macro call whose argument list is interrupted by a directive.
    unterminated_call: Vec<Token>,
    output: Preprocessed,
}

impl<'a> Preprocessor<'a> {
    fn new(source_cache: Option<&'a SourceCache<'a>>, macros: &'a [Macro]) -> Self {
        let expander = Expander::new(
            macros,
            TokenBudget::new(
                budget::STAGE_EXPANSION,
                source_cache.map(|source_cache| &source_cache.expansion_budget),
            ),
        );
        Self {
            source_cache,
            expander,
            expands_macros: true,
            is_lenient: false,
            conditionals: Vec::new(),
            unterminated_call: Vec::new(),
            output: Preprocessed::default(),
        }
    }

    fn process_file(mut self, file: &'a File, items: &'a [Item]) -> Result<Preprocessed> {
        self.output.origins.push(file.locate_line(0));
        self.process_items(items, IncludeFrame { file, origin: 0, depth: 0 })?;
        if let Some(name) = self.unterminated_call.first() {
            let message = format!("the call to macro {} has no closing parenthesis", name.text);
            self.report_error(message, self.output.locate(name))?;
        }
        if let Some(&(_, origin, line)) = self.conditionals.last() {
            self.output.warnings.add("this conditional has no #endif", self.output.locate_line(origin, line));
        }
        Ok(Preprocessed { version: self.expander.version.unwrap_or(DEFAULT_VERSION), ..self.output })
    }

    fn report_error(&mut self, message: String, location: Location) -> Result<()> {
        if !self.is_lenient {
            return Err(Diagnostic::error(message).at(location));
        }
        self.output.warnings.add(message, location);
        Ok(())
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|&(branch, ..)| branch == BranchState::Active)
    }

    fn process_items(&mut self, items: &'a [Item], frame: IncludeFrame<'a>) -> Result<()> {
        self.expander
            .expansion_budget
            .add(items.iter().map(Item::cost).sum())
            .map_err(|error| error.at(self.output.locate_line(frame.origin, 1)))?;
        for item in items {
            match item {
                Item::Directive(line, directive) => {
                    if !self.process_conditional(directive, frame.origin, *line)? && self.is_active() {
                        self.execute_directive(directive, frame, *line)?;
                    }
                }
                Item::Text(text) if self.is_active() => self.process_text(text, frame.origin)?,
                Item::DirectiveComment(items) if self.is_active() => {
                    self.process_directive_comment(items, frame.origin)?;
                }
                Item::Text(_) | Item::DirectiveComment(_) => {}
            }
        }
        Ok(())
    }

    fn process_text(&mut self, text: &[Token], origin: u16) -> Result<()> {
        if !self.expands_macros {
            self.output.code.extend_from_slice(text);
            return Ok(());
        }
        let start = self.output.code.len();
        let unterminated_call = if self.unterminated_call.is_empty() {
            self.expander.expand(text, &mut self.output.code)
        } else {
            self.expander.expand(&[&self.unterminated_call, text].concat(), &mut self.output.code)
        };
        self.unterminated_call = unterminated_call
            .map_err(|error| error.at(self.output.locate_line(origin, self.expander.line)))?;
        for token in self.output.code[start..].iter_mut().chain(&mut self.unterminated_call) {
            token.origin = origin;
        }
        Ok(())
    }

    /// Processes a block comment. Its conditionals apply only inside it, and its syntax errors are ignored.
    fn process_directive_comment(&mut self, items: &[Item], origin: u16) -> Result<()> {
        let outer_conditionals = std::mem::take(&mut self.conditionals);
        let outer_warnings = std::mem::take(&mut self.output.warnings);
        let start = self.output.comment_tokens.len();
        for item in items {
            match item {
                Item::Directive(line, directive) => {
                    let _ignored_error = self.process_conditional(directive, origin, *line);
                }
                Item::Text(text) if self.is_active() => {
                    // Format names are not expanded, because packs define them as numbers to silence editor warnings.
                    let mut text = text.clone();
                    suppress_expansion(&mut text, |text, index| {
                        Format::from_name(&text[index].text).is_some()
                    });
                    let _ignored_error = self.expander.expand(&text, &mut self.output.comment_tokens);
                }
                Item::Text(_) | Item::DirectiveComment(_) => {}
            }
            self.expander
                .expansion_budget
                .add(1)
                .map_err(|error| error.at(self.output.locate_line(origin, self.expander.line)))?;
        }
        for token in &mut self.output.comment_tokens[start..] {
            token.origin = origin;
        }
        self.conditionals = outer_conditionals;
        self.output.warnings = outer_warnings;
        Ok(())
    }

    /// Applies `directive` if it is a conditional directive, and returns whether it is one.
    fn process_conditional(&mut self, directive: &Directive, origin: u16, line: u32) -> Result<bool> {
        if let Directive::If(condition) = directive {
            if self.conditionals.len() >= limits::MAX_NESTING_DEPTH {
                let error = Diagnostic::limit_exceeded(
                    "conditionals are nested too deeply",
                    limits::MAX_NESTING_DEPTH,
                );
                return Err(error.at(self.output.locate_line(origin, line)));
            }
            let branch = if self.is_active() {
                self.evaluate_condition(condition, origin, line)?
            } else {
                BranchState::Skipped
            };
            self.conditionals.push((branch, origin, line));
            return Ok(true);
        }
        if !matches!(directive, Directive::Elif(_) | Directive::Else | Directive::Endif) {
            return Ok(false);
        }
        let Some((branch, if_origin, if_line)) = self.conditionals.pop() else {
            self.output.warnings.add(
                "ignoring a conditional directive without a matching #if",
                self.output.locate_line(origin, line),
            );
            return Ok(true);
        };
        let branch = match (directive, branch) {
            (Directive::Endif, _) => return Ok(true),
            (Directive::Elif(condition), BranchState::Pending) => {
                self.evaluate_condition(condition, origin, line)?
            }
            (_, BranchState::Pending) => BranchState::Active,
            _ => BranchState::Skipped,
        };
        self.conditionals.push((branch, if_origin, if_line));
        Ok(true)
    }

    fn evaluate_condition(&mut self, condition: &Condition, origin: u16, line: u32) -> Result<BranchState> {
        let is_true = match condition {
            Condition::Defined(name, expected) => {
                self.expander.macros.contains_key(name.as_str()) == *expected
            }
            Condition::Missing(value) => {
                let message = format!("this conditional has no operand; treating it as {value}");
                self.output.warnings.add(message, self.output.locate_line(origin, line));
                *value
            }
            Condition::Expression(tokens) => {
                let mut expanded = Vec::new();
                self.expander.in_condition = true;
                let result = self.expander.expand(tokens, &mut expanded);
                self.expander.in_condition = false;
                result.map_err(|error| error.at(self.output.locate_line(origin, line)))?;
                let value = evaluate(&expanded, &|_| Some(0.0));
                if value.is_none() {
                    let message =
                        format!("cannot evaluate \"{}\"; treating it as false", tokens_to_string(tokens));
                    self.output.warnings.add(message, self.output.locate_line(origin, line));
                }
                value.is_some_and(|value| value != 0.0)
            }
        };
        Ok(if is_true { BranchState::Active } else { BranchState::Pending })
    }

    fn execute_directive(
        &mut self,
        directive: &'a Directive,
        frame: IncludeFrame<'a>,
        line: u32,
    ) -> Result<()> {
        match directive {
            Directive::Define(definition) => {
                self.expander.macros.insert(&definition.name, definition);
            }
            Directive::Undef(name) => {
                self.expander.macros.remove(name.as_str());
            }
            Directive::Include(path) => {
                self.process_include(path, frame, self.output.locate_line(frame.origin, line))?;
            }
            Directive::Version(version) => {
                self.expander.version.get_or_insert(*version);
            }
            Directive::Extension(name) => self.output.extensions.push(name.clone()),
            Directive::Warning(message) => {
                self.output.warnings.add(message, self.output.locate_line(frame.origin, line));
            }
            Directive::Malformed(message) => {
                self.report_error(message.clone(), self.output.locate_line(frame.origin, line))?;
            }
            Directive::If(_) | Directive::Elif(_) | Directive::Else | Directive::Endif => {}
        }
        Ok(())
    }

    fn process_include(&mut self, path: &str, includer: IncludeFrame<'a>, location: Location) -> Result<()> {
        let included = self.source_cache.and_then(|source_cache| {
            Some((source_cache, source_cache.files.find(Some(includer.file), path)?))
        });
        let Some((source_cache, included)) = included else {
            return Err(Diagnostic::error(format!("cannot find \"{path}\"")).at(location));
        };
        let file = included.file;
        if !included.is_exact {
            self.output
                .warnings
                .add(format!("\"{path}\" differs in letter case from {}", file.path), location.clone());
        }
        if includer.depth >= limits::MAX_INCLUDE_DEPTH {
            return Err(create_include_depth_error(location));
        }
        if self.output.origins.len() > limits::MAX_INCLUDE_COUNT {
            return Err(Diagnostic::limit_exceeded(
                "the program includes too many files",
                limits::MAX_INCLUDE_COUNT,
            )
            .at(location));
        }
        let items = source_cache.get_items(&included).map_err(|error| error.at(location.clone()))?;
        let origin = self.output.origins.len() as u16;
        self.output.origins.push(Location { included_from: Some(Arc::new(location)), ..file.locate_line(0) });
        self.process_items(items, IncludeFrame { file, origin, depth: includer.depth + 1 })
    }
}

/// Creates the error for an include chain that is too deep, located at the first cyclic include if there is one.
fn create_include_depth_error(location: Location) -> Diagnostic {
    let mut chain: Vec<_> =
        std::iter::successors(Some(&location), |location| location.included_from.as_deref()).collect();
    chain.reverse();
    match (1..chain.len()).find(|&index| chain[..index].iter().any(|outer| outer.file == chain[index].file)) {
        Some(index) => Diagnostic::error(format!("include cycle: {} includes itself", chain[index].file))
            .at(chain[index - 1].clone()),
        None => Diagnostic::limit_exceeded("includes are nested too deeply", limits::MAX_INCLUDE_DEPTH)
            .at(location.clone()),
    }
}
