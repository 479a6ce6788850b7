//! Errors and warnings with locations in a pack's source files.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use smol_str::SmolStr;

use crate::limits::{MAX_WARNING_COUNT, MIB};

/// A line in one of the pack's files, with the chain of `#include` directives that reached it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    /// The path relative to the pack's root, such as `shaders/lib/fog.glsl`.
    pub file: SmolStr,
    /// The 1-based line number.
    pub line: u32,
    pub included_from: Option<Arc<Location>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
    /// Whether the pack is valid but needs a feature that gdiris does not support.
    #[serde(rename = "refused")]
    pub is_unsupported: bool,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), location: None, is_unsupported: false }
    }

    /// Creates an error for a valid pack that needs a feature that gdiris does not support.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self { is_unsupported: true, ..Self::error(message) }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Creates the error for an exceeded limit. `problem` says what is too large.
    pub(crate) fn limit_exceeded(problem: &str, limit: impl fmt::Display) -> Self {
        Self::error(format!("{problem}: the limit is {limit}"))
    }

    /// Replaces the location.
    #[must_use]
    pub fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self { location: location.into(), ..self }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.severity {
            Severity::Warning => "warning: ",
            Severity::Error => "error: ",
        })?;
        let Some(location) = &self.location else { return f.write_str(&self.message) };
        write!(f, "{location}: {}", self.message)?;
        for includer in
            std::iter::successors(location.included_from.as_deref(), |outer| outer.included_from.as_deref())
        {
            write!(f, "\n  included from {includer}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

/// Returns an error that names `subject` if `byte_count` exceeds `limit`.
pub(crate) fn check_byte_limit(subject: &str, byte_count: u64, limit: u64) -> Result<(), Diagnostic> {
    if byte_count > limit {
        return Err(Diagnostic::limit_exceeded(
            &format!("{subject} is too large"),
            format_args!("{} MiB", limit / MIB),
        ));
    }
    Ok(())
}

/// Collects at most [`MAX_WARNING_COUNT`] distinct warnings, so that a malicious file cannot exhaust memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(Vec<Diagnostic>);

impl Warnings {
    pub fn add(&mut self, message: impl Into<String>, location: impl Into<Option<Location>>) {
        self.extend([Diagnostic::warning(message).at(location)]);
    }

    pub fn extend(&mut self, warnings: impl IntoIterator<Item = Diagnostic>) {
        // The key omits the include chain, because every program that includes a file repeats its warnings.
        fn get_deduplication_key(warning: &Diagnostic) -> (Option<(u32, &str)>, &str) {
            (
                warning.location.as_ref().map(|location| (location.line, location.file.as_str())),
                &warning.message,
            )
        }
        for warning in warnings {
            let has_capacity = self.0.len() < MAX_WARNING_COUNT;
            if has_capacity
                && self
                    .0
                    .iter()
                    .all(|existing| get_deduplication_key(existing) != get_deduplication_key(&warning))
            {
                self.0.push(Diagnostic { severity: Severity::Warning, ..warning });
            }
        }
    }

    pub fn to_vec(&self) -> Vec<Diagnostic> {
        self.0.clone()
    }
}
