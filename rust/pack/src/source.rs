//! One shader stage after preprocessing.

use crate::Location;

/// GLSL with includes resolved, conditionals evaluated, macros expanded, and comments and directives removed.
#[derive(Clone, Debug)]
pub struct Source {
    /// The stage's top-level file, such as `shaders/world0/composite.fsh`.
    pub file: smol_str::SmolStr,
    pub text: String,
    /// The `#version` number, or 110 if there is none.
    pub version: u32,
    /// The extensions that active `#extension` directives enable or require.
    pub extensions: Vec<String>,
    /// One location per inclusion of a file, with its include chain.
    pub(crate) origins: Vec<Location>,
    /// For each line of `text`, an index into `origins` and the line number in that file.
    pub(crate) lines: Vec<(u16, u32)>,
}

impl Source {
    /// Wraps `text` without preprocessing it. Each line maps to the same line of `file`.
    pub fn from_text(file: &str, version: u32, text: &str) -> Self {
        let origins = vec![Location { file: file.into(), line: 0, included_from: None }];
        let lines = (1..).zip(text.lines()).map(|(line, _)| (0, line)).collect();
        Self { file: file.into(), text: text.into(), version, extensions: Vec::new(), origins, lines }
    }

    /// Returns the source location of the 1-based line `line` of [`Self::text`].
    pub fn locate(&self, line: u32) -> Option<Location> {
        let &(origin, line) = self.lines.get(line.checked_sub(1)? as usize)?;
        Some(Location { line, ..self.origins[usize::from(origin)].clone() })
    }
}
