//! Generated code with a map from its lines to the pack's source.

use gdiris_pack::Location;

/// Generated code, and the source location of each of its lines.
#[derive(Clone, Debug, Default)]
pub struct SourceMappedCode {
    /// Zero or more lines, each terminated by a line feed.
    pub code: String,
    line_locations: Vec<Option<Location>>,
}

impl SourceMappedCode {
    /// Returns the source location of the 1-based `line` of [`Self::code`], or `None` if the line has no
    /// counterpart in the pack.
    pub fn locate(&self, line: u32) -> Option<Location> {
        self.line_locations.get(line.checked_sub(1)? as usize)?.clone()
    }

    pub(crate) fn push_line(&mut self, indent: usize, text: &str, location: Option<Location>) {
        self.code.extend(std::iter::repeat_n('\t', indent));
        self.code.push_str(text);
        self.code.push('\n');
        self.line_locations.push(location);
    }

    /// Appends the lines of `text`, which have no counterpart in the pack.
    pub fn push_text(&mut self, text: &str) {
        for line in text.lines() {
            self.push_line(0, line, None);
        }
    }

    pub fn append(&mut self, other: Self) {
        self.code.push_str(&other.code);
        self.line_locations.extend(other.line_locations);
    }
}
