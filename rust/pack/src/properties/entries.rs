//! The `key=value` entries of a properties file.

use crate::diagnostic::Warnings;
use crate::files::Files;
use crate::preprocess::{self, Macro, Token, tokens_to_string};
use crate::{Location, Result};

pub(crate) struct Entry {
    pub key: String,
    pub value: String,
    pub location: Location,
}

/// Reads properties files under one set of macros.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub files: &'a Files,
    pub macros: &'a [Macro],
    /// Whether macros are expanded in entries. They are always available to conditionals.
    pub expands_macros: bool,
}

impl Reader<'_> {
    /// Returns the entries in the active branches of the file at `path`, or `None` if the file is missing.
    pub fn read_entries(self, path: &str, warnings: &mut Warnings) -> Result<Option<Vec<Entry>>> {
        let Some(file) = self.files.get(path) else { return Ok(None) };
        let preprocessed = preprocess::preprocess_properties(file, self.macros, self.expands_macros)?;
        warnings.extend(preprocessed.warnings.to_vec());
        let mut logical_lines: Vec<(String, u32)> = Vec::new();
        let mut is_continued = false;
        for tokens in preprocessed.code.chunk_by(Token::is_on_same_line_as) {
            let line = tokens_to_string(tokens);
            let text = line.strip_suffix('\\').unwrap_or(&line);
            match logical_lines.last_mut() {
                Some((entry, _)) if is_continued && !starts_entry(text, entry) => entry.extend([" ", text]),
                _ => logical_lines.push((text.into(), tokens[0].line)),
            }
            is_continued = text.len() < line.len();
        }
        let is_comment =
            |text: &str| text.trim().is_empty() || text.starts_with('!') || text.starts_with("//");
        let entries =
            logical_lines.iter().filter(|(text, _)| !is_comment(text)).filter_map(|(text, line)| {
                let location = file.locate_line(*line);
                let Some((key, value)) = split_entry(text) else {
                    warnings.add("ignoring invalid line: expected \"key=value\"", location);
                    return None;
                };
                Some(Entry { key: key.trim().into(), value: value.trim().into(), location })
            });
        Ok(Some(entries.collect()))
    }
}

fn is_key(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c))
}

/// Splits `text` into a key and a value. Java's properties format also allows a colon or a space as the separator.
fn split_entry(text: &str) -> Option<(&str, &str)> {
    let Some((key, rest)) =
        text.split_once(['=', ':', ' ']).filter(|(key, _)| is_key(key) && super::is_known_key(key))
    else {
        return text.split_once('=');
    };
    let has_space_separator = text[key.len()..].starts_with(' ');
    Some((key, rest.trim_start().strip_prefix(['=', ':']).filter(|_| has_space_separator).unwrap_or(rest)))
}

/// Returns whether `line` starts a new entry, in which case the trailing backslash of `previous` is ignored.
fn starts_entry(line: &str, previous: &str) -> bool {
    line.split_once('=').is_some_and(|(key, value)| {
        let key = key.trim_end();
        let may_be_setting = previous.starts_with("profile.") && !super::is_known_key(key);
        !key.is_empty() && is_key(key) && !value.starts_with('=') && !may_be_setting
    })
}
