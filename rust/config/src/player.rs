//! The pack and the option values that the player chose.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use gdiris_pack::{Choices, Request};

use crate::choice_edits::{ChoiceEdit, apply_edits};
use crate::storage::PackId;
use crate::{OptionSchema, OptionValues, PlayerDirectory, SaveError};

/// Where a load gets the player's choices. Saved ones can be read only once the pack is open and its name is known.
#[derive(Debug)]
pub struct ChoiceSource {
    directory: Option<PlayerDirectory>,
    edits: Vec<ChoiceEdit>,
}

impl ChoiceSource {
    pub fn read_choices(&self, schema: &OptionSchema) -> Choices {
        let saved = self.directory.as_ref().map(|directory| directory.read_choices(&to_pack_id(schema)));
        apply_edits(saved.unwrap_or_default(), &self.edits)
    }
}

/// The player's choices, which override the game's.
///
/// A choice is saved when a load with it succeeds. If the pack is closed before that, the choice is saved as
/// untested, unless it is the one that made a load fail. If the pack later fails with untested choices, it is loaded
/// with the last ones that worked.
///
/// A `directory` parameter is `None` if the game does not save option choices.
#[derive(Debug, Default)]
pub struct PlayerSettings {
    pack_path: Option<String>,
    is_pack_path_unsaved: bool,
    schema: Option<Rc<OptionSchema>>,
    pack: PackState,
    revision: u64,
}

/// The state that belongs to the selected pack.
#[derive(Debug, Default)]
struct PackState {
    /// `None` until a load has opened the pack.
    id: Option<PackId>,
    /// The saved choices that the last load read, with `unsaved_edits` applied.
    choices: Choices,
    unsaved_edits: Vec<ChoiceEdit>,
    /// The index of the edit that is saved only after a successful load.
    suspect_edit_index: Option<usize>,
    has_last_load_failed: bool,
}

impl PlayerSettings {
    /// The chosen pack: `None` if the player has not chosen, and empty if the player chose to have no pack.
    pub fn pack_path(&self) -> Option<&str> {
        self.pack_path.as_deref()
    }

    /// The schema of the selected pack, once it is open. A reload keeps the same `Rc` unless the menu has changed.
    pub fn schema(&self) -> Option<&Rc<OptionSchema>> {
        self.schema.as_ref()
    }

    /// A counter that increases whenever the schema or the choices may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether the player has changed any option of the selected pack.
    pub fn has_choices(&self) -> bool {
        !self.pack.choices.0.is_empty()
    }

    /// Selects a pack, or no pack if `path` is empty. Call [`Self::save_untested_choices`] first.
    pub fn choose_pack(&mut self, path: String) {
        self.pack_path = Some(path);
        self.is_pack_path_unsaved = true;
        self.close_pack();
    }

    /// Replaces the chosen pack without marking it as unsaved. Call [`Self::close_pack`] if the selection changes.
    pub fn set_pack_path(&mut self, path: Option<String>) {
        self.pack_path = path;
    }

    /// Discards the state of the previously selected pack. Call [`Self::save_untested_choices`] first.
    pub fn close_pack(&mut self) {
        self.pack = PackState::default();
        self.clear_schema();
    }

    /// Records the schema of a pack that a load has opened, and the choices that the load used.
    pub fn set_schema(&mut self, schema: OptionSchema, choices: Choices) {
        self.pack.id = Some(to_pack_id(&schema));
        self.pack.choices = choices;
        if !self.schema.as_ref().is_some_and(|current| current.has_same_menu(&schema)) {
            self.schema = Some(Rc::new(schema));
        }
        self.revision += 1;
    }

    /// Records that the pack could not be opened. The choices are kept for the next attempt.
    pub fn clear_schema(&mut self) {
        self.schema = None;
        self.revision += 1;
    }

    /// Returns the values of the game's `request` overridden by the choices, or `None` if no pack is open.
    pub fn resolve_values(&self, request: &Request) -> Option<OptionValues> {
        Some(OptionValues::from_request(self.schema.clone()?, request).with_overrides(&self.pack.choices))
    }

    /// Sets one option. Returns false if no pack is open, or if it has no such option or value.
    pub fn choose_option(&mut self, request: &Request, name: &str, value: &str) -> bool {
        let Some(schema) = self.schema.clone() else { return false };
        let Some(value) = schema.find_allowed_value(name, value) else { return false };
        self.add_edit(create_update(&schema, request, &[(name.into(), value.into())].into()));
        true
    }

    /// Sets all options of a profile. Returns false if no pack is open, or if it has no such profile.
    pub fn choose_profile(&mut self, request: &Request, name: &str) -> bool {
        let Some(schema) = self.schema.clone() else { return false };
        let Some(profile) = schema.options.profile(name) else { return false };
        self.add_edit(create_update(&schema, request, &profile.values));
        true
    }

    /// Removes all option choices. Returns false if no pack is open.
    pub fn reset_choices(&mut self) -> bool {
        if self.schema.is_some() {
            self.add_edit(ChoiceEdit::Replace(Choices::default()));
        }
        self.schema.is_some()
    }

    /// Returns the source of the next load's choices.
    pub fn select_choice_source(&self, directory: Option<PlayerDirectory>) -> ChoiceSource {
        ChoiceSource { directory, edits: self.pack.unsaved_edits.clone() }
    }

    /// Records that the pack has loaded with the current choices, and saves them.
    pub fn record_success(&mut self, directory: Option<&PlayerDirectory>) -> Result<(), SaveError> {
        self.pack.has_last_load_failed = false;
        self.pack.suspect_edit_index = None;
        let Some((directory, id)) = directory.zip(self.pack.id.as_ref()) else { return Ok(()) };
        directory.save_tested_edits(id, &std::mem::take(&mut self.pack.unsaved_edits))
    }

    /// Records that the pack has failed with the current choices. Returns true if those were untested choices from
    /// an earlier run and have been replaced by the last ones that worked, so that the pack must be loaded again.
    pub fn record_failure(&mut self, directory: Option<&PlayerDirectory>) -> bool {
        // The choices are not the cause if the pack had already failed, or did not open.
        if std::mem::replace(&mut self.pack.has_last_load_failed, true) || self.schema.is_none() {
            return false;
        }
        let backup = (directory.zip(self.pack.id.as_ref()))
            .filter(|_| self.pack.unsaved_edits.is_empty())
            .and_then(|(directory, id)| directory.read_backup(id));
        let has_backup = backup.is_some();
        if let Some(choices) = backup {
            self.add_edit(ChoiceEdit::Replace(choices));
        }
        self.pack.suspect_edit_index = self.pack.unsaved_edits.len().checked_sub(1);
        has_backup
    }

    /// Saves the choices that no load has accepted yet, except the one that made a load fail.
    pub fn save_untested_choices(&mut self, directory: &PlayerDirectory) -> Result<(), SaveError> {
        let mut edits = std::mem::take(&mut self.pack.unsaved_edits);
        if let Some(index) = self.pack.suspect_edit_index.take() {
            edits.remove(index);
        }
        match &self.pack.id {
            Some(id) if !edits.is_empty() => directory.save_untested_edits(id, &edits),
            _ => Ok(()),
        }
    }

    /// Saves the chosen pack's path if it has changed, unless the pack has failed to load.
    pub fn save_pack_path(&mut self, directory: &PlayerDirectory) -> Result<(), SaveError> {
        if let Some(path) = &self.pack_path
            && self.is_pack_path_unsaved
            && !self.pack.has_last_load_failed
        {
            self.is_pack_path_unsaved = false;
            directory.save_last_pack(path)?;
        }
        Ok(())
    }

    fn add_edit(&mut self, edit: ChoiceEdit) {
        self.pack.choices = apply_edits(std::mem::take(&mut self.pack.choices), [&edit]);
        self.pack.unsaved_edits.push(edit);
        self.revision += 1;
    }
}

fn to_pack_id(schema: &OptionSchema) -> PackId {
    PackId { path: schema.pack_path.clone(), name: schema.pack_name.clone() }
}

/// Returns an edit that sets `values`. One that equals the game's value in `request` removes the choice instead. Iris
/// likewise saves only what differs from the pack's defaults.
fn create_update(
    schema: &Rc<OptionSchema>,
    request: &Request,
    values: &BTreeMap<String, String>,
) -> ChoiceEdit {
    let game_values = OptionValues::from_request(Rc::clone(schema), request);
    let to_entry = |(name, value): (&String, &String)| {
        (name.clone(), Some(value.clone()).filter(|value| game_values.value(name) != Some(value)))
    };
    ChoiceEdit::Update(values.iter().map(to_entry).collect())
}
