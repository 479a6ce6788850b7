//! Translation errors, and their conversion to diagnostics that name the pack's files.

use gdiris_pack::{Diagnostic, Location, Source};

/// A line in the preprocessed source of one stage. The default value marks code that the translator generated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceLine {
    /// An index into the program's sources.
    pub source_index: u8,
    /// The 1-based line number, or 0 if there is none.
    pub number: u32,
}

impl SourceLine {
    /// Maps the line to its file and line before preprocessing.
    pub fn locate(self, sources: &[&Source]) -> Option<Location> {
        sources.get(usize::from(self.source_index))?.locate(self.number)
    }
}

#[derive(Clone, Debug)]
pub struct TranslateError {
    message: String,
    line: SourceLine,
    /// Whether the program is valid GLSL that needs a feature which the target lacks.
    is_unsupported: bool,
}

pub type Result<T> = std::result::Result<T, TranslateError>;

impl TranslateError {
    /// An error in the program.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: SourceLine::default(), is_unsupported: false }
    }

    /// An error for a valid program that needs an unsupported feature.
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self { is_unsupported: true, ..Self::new(message) }
    }

    /// A bug in the translator. The fuzzer detects these by the text "the translator failed".
    pub fn internal(cause: &str) -> Self {
        Self::new(format!("the translator failed ({cause}); please report this pack"))
    }

    /// Sets the source line to `line` if none is set (`number == 0`).
    #[must_use]
    pub fn at_line(self, line: SourceLine) -> Self {
        if self.line.number == 0 { Self { line, ..self } } else { self }
    }

    /// Resolves the line through `sources`. An error without a line names only its stage's file.
    pub fn into_diagnostic(self, sources: &[&Source]) -> Diagnostic {
        let location = self.line.locate(sources);
        let message = match sources.get(usize::from(self.line.source_index)) {
            Some(source) if location.is_none() => format!("{}: {}", source.file, self.message),
            _ => self.message,
        };
        if self.is_unsupported { Diagnostic::unsupported(message) } else { Diagnostic::error(message) }
            .at(location)
    }
}

/// Returns early with a [`TranslateError`] that has no line. A caller sets it with [`TranslateError::at_line`].
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::error::TranslateError::new(format!($($message)*)))
    };
}
pub(crate) use bail;
