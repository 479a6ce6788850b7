//! A thread-safe cache of one plan's shader files. Each file is edited and lexed once, on first use.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::budget::{self, SharedBudget};
use super::lexer::{Item, Syntax, lex};
use crate::Result;
use crate::files::{FileMatch, Files};

/// Rewrites a file's text before it is lexed.
pub(crate) trait SourceEditor: Sync {
    /// Returns the edited `text` of the file at `file_index` in [`Files::iter`]. Line numbers must not change.
    fn apply_edits<'t>(&self, file_index: usize, text: Cow<'t, str>) -> Cow<'t, str>;
}

pub(crate) struct SourceCache<'a> {
    pub files: &'a Files,
    editor: &'a dyn SourceEditor,
    lexed: Vec<OnceLock<Result<Vec<Item>>>>,
    token_budget: SharedBudget,
    pub(super) expansion_budget: SharedBudget,
}

impl<'a> SourceCache<'a> {
    pub fn new(files: &'a Files, editor: &'a dyn SourceEditor) -> Self {
        let lexed = files.iter().map(|_| OnceLock::new()).collect();
        Self {
            files,
            editor,
            lexed,
            token_budget: SharedBudget::new(budget::PACK_TOKENS),
            expansion_budget: SharedBudget::new(budget::PLAN_EXPANSION),
        }
    }

    pub(super) fn get_items(&self, file_match: &FileMatch) -> Result<&[Item]> {
        let lexed = self.lexed[file_match.index].get_or_init(|| {
            self.check_limits()?;
            lex(
                &self.editor.apply_edits(file_match.index, file_match.file.text()?),
                Syntax::Glsl,
                Some(&self.token_budget),
            )
        });
        lexed.as_deref().map_err(Clone::clone)
    }

    /// Returns an error if the stages together have exceeded the token or expansion budget.
    pub fn check_limits(&self) -> Result<()> {
        self.token_budget.add(0).and(self.expansion_budget.add(0))
    }
}
