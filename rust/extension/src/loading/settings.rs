//! The project settings under `gdiris/`, and the environment variables.

use gdiris_config::EnvironmentOverrides;
use godot::classes::{Engine, Os, ProjectSettings};
use godot::prelude::*;

pub struct ProjectSetting<T> {
    name: &'static str,
    default: T,
}

/// The directory of the packs that the game ships.
pub const PROJECT_DIRECTORY: ProjectSetting<&str> =
    ProjectSetting { name: "gdiris/packs/project_folder", default: "res://shaderpacks" };
/// The directory of the packs that the player adds, and of the saved choices for all packs.
pub const PLAYER_DIRECTORY: ProjectSetting<&str> =
    ProjectSetting { name: "gdiris/packs/player_folder", default: "user://shaderpacks" };
pub const RELOAD_WHEN_EDITED: ProjectSetting<bool> =
    ProjectSetting { name: "gdiris/packs/reload_when_edited", default: true };

impl<T: ToGodot> ProjectSetting<T> {
    /// The current value, or `V::default()` if the project stores a value of another type.
    pub fn value<V: FromGodot + Default>(&self) -> V {
        ProjectSettings::singleton().get_setting_with_override(self.name).try_to().unwrap_or_default()
    }

    /// Declares the setting. Godot omits it from `project.godot` while it has its initial value.
    fn register(&self) {
        let mut settings = ProjectSettings::singleton();
        let default = self.default.to_variant();
        if !settings.has_setting(self.name) {
            settings.set_setting(self.name, &default);
        }
        settings.set_initial_value(self.name, &default);
        settings.set_as_basic(self.name, true);
    }
}

pub fn register_project_settings() {
    PROJECT_DIRECTORY.register();
    PLAYER_DIRECTORY.register();
    RELOAD_WHEN_EDITED.register();
}

/// Reads the `GOANNA_SHADERPACK*` variables. They apply only to the game, so the editor gets the defaults.
pub fn read_environment_overrides() -> EnvironmentOverrides {
    if Engine::singleton().is_editor_hint() {
        return EnvironmentOverrides::default();
    }
    EnvironmentOverrides::from_lookup(|name| Some(Os::singleton().get_environment(name).to_string()))
}
