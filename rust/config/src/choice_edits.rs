//! Changes to a pack's option choices. Applying them to the current file, instead of writing a copy of all choices,
//! preserves what another renderer or a text editor has saved meanwhile.

use std::collections::BTreeMap;

use gdiris_pack::Choices;

/// One action of the player.
#[derive(Clone, Debug)]
pub enum ChoiceEdit {
    /// Sets options by name. `None` removes a choice.
    Update(BTreeMap<String, Option<String>>),
    Replace(Choices),
}

pub fn apply_edits<'a>(mut choices: Choices, edits: impl IntoIterator<Item = &'a ChoiceEdit>) -> Choices {
    for edit in edits {
        match edit {
            ChoiceEdit::Replace(replacement) => choices = replacement.clone(),
            ChoiceEdit::Update(values) => {
                for (name, value) in values {
                    match value {
                        Some(value) => choices.0.insert(name.clone(), value.clone()),
                        None => choices.0.remove(name),
                    };
                }
            }
        }
    }
    choices
}
