//! A command line as data, so that it can be prefixed and passed in an environment variable.

use std::ffi::{OsStr, OsString};
use std::process::Command;

use anyhow::{Result, ensure};

/// A program and its arguments. An empty command line is a prefix that has no effect.
#[derive(Clone, Default)]
pub struct CommandLine {
    words: Vec<OsString>,
}

impl CommandLine {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self::default().arg(program)
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    pub fn words(&self) -> &[OsString] {
        &self.words
    }

    /// Panics if the command line is empty.
    pub fn to_command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        command
    }

    /// Returns one word per line, the format of `GDIRIS_GODOT`, `GDIRIS_REFERENCE` and `GDIRIS_LAUNCHER`.
    pub fn to_lines(&self) -> Result<OsString> {
        for word in &self.words {
            ensure!(!word.as_encoded_bytes().contains(&b'\n'), "argument {word:?} contains a line break");
        }
        Ok(self.words.join(OsStr::new("\n")))
    }
}

impl From<Vec<OsString>> for CommandLine {
    fn from(words: Vec<OsString>) -> Self {
        Self { words }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_one_word_per_line_and_keeps_spaces() {
        let command_line = CommandLine::new("godot").args(["--path", "my game"]);
        assert_eq!(command_line.to_lines().unwrap(), "godot\n--path\nmy game");
    }

    #[test]
    fn rejects_word_with_line_break() {
        let error = CommandLine::new("a\nb").to_lines().unwrap_err();
        assert_eq!(error.to_string(), r#"argument "a\nb" contains a line break"#);
    }
}
