//! The methods through which the player selects a pack and option values, overriding the game's.

use gdiris_config::{ChoiceSource, OptionValues, PlayerDirectory, SaveError};
use gdiris_pack::Request;
use gdiris_world::Dimension;
use godot::classes::Engine;
use godot::prelude::*;

use super::IrisRenderer;
use crate::convert::to_dictionary;
use crate::loading::library;

#[godot_api(secondary)]
impl IrisRenderer {
    /// Selects a pack on the player's behalf, or no pack if the path is empty. [member profile] and
    /// [member options] apply only to the game's pack. Setting [member pack_path] returns to the game's pack.
    #[func]
    pub fn choose_pack(&mut self, path: GString) {
        self.save_untested_choices();
        self.state.player.choose_pack(path.to_string());
        self.reload();
    }

    /// Sets an option on the player's behalf and reloads the pack. The choice is saved unless that load fails.
    /// Returns false if the pack is not open yet, or has no such option or value.
    #[func]
    pub fn choose_option(&mut self, name: GString, value: Variant) -> bool {
        let request = self.build_pack_request();
        let is_accepted = self.state.player.choose_option(&request, &name.to_string(), &value.to_string());
        if is_accepted {
            self.reload();
        }
        is_accepted
    }

    /// Sets all options of a profile as [method choose_option] does. Returns false if the pack is not open yet, or
    /// has no such profile.
    #[func]
    pub fn choose_profile(&mut self, name: GString) -> bool {
        let request = self.build_pack_request();
        let is_accepted = self.state.player.choose_profile(&request, &name.to_string());
        if is_accepted {
            self.reload();
        }
        is_accepted
    }

    /// Removes the player's option choices for the selected pack, and reloads it.
    #[func]
    pub fn reset_choices(&mut self) {
        if self.state.player.reset_choices() {
            self.reload();
        }
    }

    /// Returns the effective value of an option, or an empty string if the pack has no such option.
    #[func]
    fn get_option(&self, name: GString) -> GString {
        let Some(values) = self.resolve_option_values() else { return GString::new() };
        values.value(&name.to_string()).unwrap_or_default().into()
    }

    /// Returns the pack's `options`, `profiles`, `screens` and `labels`, for a custom menu. The dictionary is empty
    /// until the pack is open.
    #[func]
    fn get_pack_options(&self) -> VarDictionary {
        let Some(schema) = self.state.player.schema() else { return VarDictionary::new() };
        let mut dictionary = to_dictionary(&schema.options);
        dictionary.set("labels", &to_dictionary(&schema.labels));
        dictionary
    }

    /// Returns the paths of the addon's, the project's and the player's packs.
    #[func]
    pub fn list_packs() -> PackedStringArray {
        library::list_shipped_packs().iter().chain(&library::list_player_packs()).map(GString::from).collect()
    }
}

impl IrisRenderer {
    /// The pack to load: the player's choice, or else the game's. It is empty for no pack.
    pub fn selected_pack_path(&self) -> String {
        self.state.player.pack_path().map_or_else(|| self.game_pack_path(), str::to_owned)
    }

    /// `GOANNA_SHADERPACK`, or else the `pack_path` property.
    pub fn game_pack_path(&self) -> String {
        self.state.overrides.pack_path.clone().unwrap_or_else(|| self.pack_path.to_string())
    }

    /// A counter that increases when [`Self::selected_pack_path`] or [`Self::resolve_option_values`] may change.
    pub fn settings_revision(&self) -> u64 {
        self.state.player.revision()
    }

    /// Merges the option values of all sources. Returns `None` until the pack is open.
    pub fn resolve_option_values(&self) -> Option<OptionValues> {
        let values = self.state.player.resolve_values(&self.build_pack_request())?;
        Some(values.with_overrides(&self.state.overrides.parse_options().unwrap_or_default()))
    }

    /// Returns the dimension and, if the game's pack is selected, the game's profile and options.
    pub(super) fn build_pack_request(&self) -> Request {
        let dimension = Dimension::from(self.dimension).name().into();
        if self.selected_pack_path() != self.game_pack_path() {
            return Request { dimension, ..Request::default() };
        }
        let options = self.options.iter_shared().map(|(name, value)| (name.to_string(), value.to_string()));
        let profile = if self.profile.is_empty() { None } else { Some(self.profile.to_string()) };
        Request { options: options.collect(), profile, dimension }
    }

    pub(super) fn select_choice_source(&self) -> ChoiceSource {
        self.state.player.select_choice_source(self.get_options_directory())
    }

    /// Returns the directory of the saved option choices, or `None` if this renderer does not use them.
    fn get_options_directory(&self) -> Option<PlayerDirectory> {
        (self.remember_options && !Engine::singleton().is_editor_hint()).then(library::get_player_directory)
    }

    /// Selects the pack that the player last chose, if `remember_pack` is set and that pack still exists.
    pub(super) fn restore_last_pack(&mut self) {
        let has_selection =
            self.state.overrides.pack_path.is_some() || self.state.player.pack_path().is_some();
        if !self.remember_pack || has_selection || Engine::singleton().is_editor_hint() {
            return;
        }
        let last_pack = library::get_player_directory().read_last_pack();
        self.state
            .player
            .set_pack_path(last_pack.filter(|path| path.is_empty() || library::path_exists(path)));
        self.state.player.close_pack();
        self.reload();
    }

    /// Saves the settings with which the selected pack has loaded.
    pub(super) fn record_load_success(&mut self) {
        if !self.state.is_redundant {
            let directory = self.get_options_directory();
            warn_if_unsaved(self.state.player.record_success(directory.as_ref()));
        }
        self.save_pack_path();
    }

    /// Loads the pack again if untested choices from an earlier run may have caused its failure.
    pub(super) fn record_load_failure(&mut self) {
        let directory = self.get_options_directory();
        if self.state.player.record_failure(directory.as_ref()) {
            self.reload();
        }
    }

    /// Saves the option choices whose load is about to be abandoned.
    pub(super) fn save_untested_choices(&mut self) {
        if let Some(directory) = self.get_options_directory() {
            warn_if_unsaved(self.state.player.save_untested_choices(&directory));
        }
    }

    pub(super) fn save_pack_path(&mut self) {
        if self.remember_pack {
            warn_if_unsaved(self.state.player.save_pack_path(&library::get_player_directory()));
        }
    }
}

fn warn_if_unsaved(result: Result<(), SaveError>) {
    if let Err(error) = result {
        godot_warn!("gdiris: {error}");
    }
}
