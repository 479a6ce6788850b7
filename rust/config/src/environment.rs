//! The `GOANNA_SHADERPACK*` environment variables.

use std::path::{Path, PathBuf};

use gdiris_pack::{Choices, Diagnostic};

use crate::BackendChoice;

/// A packing of geometry outputs that replaces the widest one that the driver supports, for tests and benchmarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackingLayout {
    /// Uses no bit patterns that a driver may alter.
    Safe,
    /// Draws each render target in a separate pass.
    PerTarget,
}

/// The values of the environment variables. A field's comment gives the suffix of its variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnvironmentOverrides {
    /// No suffix: replaces the game's pack.
    pub pack_path: Option<String>,
    /// `_OPTIONS`, unparsed, so that a syntax error is reported as the failure of a load.
    options: String,
    /// `_BACKEND`, unparsed for the same reason.
    backend: Option<String>,
    /// `_DUMP`: receives the translated shaders.
    pub dump_directory: Option<PathBuf>,
    /// `_RAW`.
    pub skips_srgb_conversion: bool,
    /// `_GBUFFERS`: whether the pack's geometry programs draw the scene.
    pub gbuffers: bool,
    /// `_SECOND`: whether geometry programs write more than their first render target.
    pub second_outputs: bool,
    /// `_SHADOW`: whether the shadow map is drawn.
    pub shadows: bool,
    /// `_SHADOW_SHOW`.
    pub shows_shadow_map: bool,
    /// `_LAYOUT`.
    pub packing_layout: Option<PackingLayout>,
}

impl Default for EnvironmentOverrides {
    fn default() -> Self {
        Self::from_lookup(|_| None)
    }
}

impl EnvironmentOverrides {
    /// Reads the variables through `lookup`, which maps a name to its value. An empty value counts as unset.
    pub fn from_lookup(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let get_text =
            |suffix: &str| lookup(&format!("GOANNA_SHADERPACK{suffix}")).filter(|value| !value.is_empty());
        let get_flag =
            |suffix, default| get_text(suffix).map_or(default, |value| value != "0" && value != "false");
        // Godot changes to the project directory at startup, but `PWD` still names the shell's.
        let shell_directory = PathBuf::from(lookup("PWD").unwrap_or_default());
        Self {
            pack_path: get_text("").map(|path| resolve_pack_path(path, &shell_directory)),
            options: get_text("_OPTIONS").unwrap_or_default(),
            backend: get_text("_BACKEND"),
            dump_directory: get_text("_DUMP").map(|directory| shell_directory.join(directory)),
            skips_srgb_conversion: get_flag("_RAW", false),
            gbuffers: get_flag("_GBUFFERS", true),
            second_outputs: get_flag("_SECOND", true),
            shadows: get_flag("_SHADOW", true),
            shows_shadow_map: get_flag("_SHADOW_SHOW", false),
            packing_layout: match get_text("_LAYOUT").as_deref() {
                Some("safe") => Some(PackingLayout::Safe),
                Some("per_target") => Some(PackingLayout::PerTarget),
                _ => None,
            },
        }
    }

    /// Parses `GOANNA_SHADERPACK_BACKEND`. Returns `None` if it is unset.
    pub fn parse_backend(&self) -> Result<Option<BackendChoice>, Diagnostic> {
        self.backend.as_deref().map(str::parse).transpose().map_err(|error: Diagnostic| {
            Diagnostic::error(format!("GOANNA_SHADERPACK_BACKEND: {}", error.message))
        })
    }

    /// Parses `GOANNA_SHADERPACK_OPTIONS`, which has the form `A=1,B=false`.
    pub fn parse_options(&self) -> Result<Choices, Diagnostic> {
        self.options.parse().map_err(|error: Diagnostic| {
            Diagnostic::error(format!("GOANNA_SHADERPACK_OPTIONS: {}", error.message))
        })
    }
}

/// Joins `path` to `shell_directory` if the result exists. Otherwise returns `path` for Godot to resolve.
fn resolve_pack_path(path: String, shell_directory: &Path) -> String {
    let joined_path = shell_directory.join(&path);
    if joined_path.exists() { joined_path.to_string_lossy().into_owned() } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{parse_choices, write_file};

    fn read_variables(variables: &[(&str, &str)]) -> EnvironmentOverrides {
        EnvironmentOverrides::from_lookup(|name| {
            variables.iter().find(|variable| variable.0 == name).map(|variable| variable.1.into())
        })
    }

    #[test]
    fn enables_all_passes_by_default() {
        let overrides = EnvironmentOverrides::default();
        assert!(overrides.gbuffers && overrides.second_outputs && overrides.shadows);
        assert!(!overrides.skips_srgb_conversion && !overrides.shows_shadow_map);
        assert_eq!(overrides.pack_path, None);
        assert_eq!(overrides.dump_directory, None);
    }

    #[test]
    fn treats_empty_value_as_unset() {
        let overrides = read_variables(&[("GOANNA_SHADERPACK", ""), ("GOANNA_SHADERPACK_RAW", "")]);
        assert_eq!(overrides, EnvironmentOverrides::default());
    }

    #[test]
    fn parses_flags() {
        let overrides = read_variables(&[
            ("GOANNA_SHADERPACK_RAW", "1"),
            ("GOANNA_SHADERPACK_GBUFFERS", "0"),
            ("GOANNA_SHADERPACK_SECOND", "false"),
            ("GOANNA_SHADERPACK_SHADOW", "0"),
            ("GOANNA_SHADERPACK_SHADOW_SHOW", "yes"),
        ]);
        assert!(overrides.skips_srgb_conversion && overrides.shows_shadow_map);
        assert!(!overrides.gbuffers && !overrides.second_outputs && !overrides.shadows);
    }

    #[test]
    fn parses_packing_layout() {
        let cases = [
            ("safe", Some(PackingLayout::Safe)),
            ("per_target", Some(PackingLayout::PerTarget)),
            ("unknown", None),
        ];
        for (value, expected) in cases {
            assert_eq!(read_variables(&[("GOANNA_SHADERPACK_LAYOUT", value)]).packing_layout, expected);
        }
    }

    #[test]
    fn resolves_relative_paths_from_shell_directory() {
        let directory = tempfile::tempdir().unwrap();
        let zip_path = directory.path().join("pack.zip");
        write_file(&zip_path, "");
        let shell_directory = ("PWD", directory.path().to_str().unwrap());

        let overrides = read_variables(&[
            shell_directory,
            ("GOANNA_SHADERPACK", "pack.zip"),
            ("GOANNA_SHADERPACK_DUMP", "dump"),
        ]);
        assert_eq!(overrides.pack_path.as_deref(), zip_path.to_str());
        assert_eq!(overrides.dump_directory, Some(directory.path().join("dump")));

        for path in ["missing.zip", "res://shaderpacks/pack.zip"] {
            let overrides = read_variables(&[shell_directory, ("GOANNA_SHADERPACK", path)]);
            assert_eq!(overrides.pack_path.as_deref(), Some(path));
        }
    }

    #[test]
    fn parses_options() {
        let overrides = read_variables(&[("GOANNA_SHADERPACK_OPTIONS", "A=1, B=false")]);
        assert_eq!(overrides.parse_options().unwrap().0, parse_choices("A=1,B=false").0);
    }

    #[test]
    fn names_variable_in_options_error() {
        let error = read_variables(&[("GOANNA_SHADERPACK_OPTIONS", "A")]).parse_options().unwrap_err();
        assert!(error.message.starts_with("GOANNA_SHADERPACK_OPTIONS: "), "{error}");
        assert!(error.message.contains("\"A\""), "{error}");
    }
}
