//! The addon's location in a Godot project.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::files::write_file;

/// The addon's directory, relative to a project.
pub const ADDON_DIRECTORY: &str = "addons/gdiris";
/// The extension's manifest, relative to a project.
pub const EXTENSION_MANIFEST: &str = "addons/gdiris/gdiris.gdextension";

/// Returns the file name of the library. `os` is a value of [`std::env::consts::OS`].
pub fn get_library_name(os: &str) -> &'static str {
    match os {
        "windows" => "gdiris_godot.dll",
        "macos" => "libgdiris_godot.dylib",
        _ => "libgdiris_godot.so",
    }
}

/// Returns the path of the library in the addon, as the manifest lists it. `architecture` is a value of
/// [`std::env::consts::ARCH`]. On macOS, one file holds all architectures.
pub fn get_library_path(os: &str, architecture: &str) -> String {
    let name = get_library_name(os);
    if os == "macos" || architecture == "x86_64" {
        format!("bin/{name}")
    } else {
        format!("bin/{architecture}/{name}")
    }
}

/// Adds the extension to the extension list of `project`, unless it is listed.
///
/// Outside the editor Godot loads only the listed extensions, and it aborts at the end of an import that discovers an
/// unlisted one.
pub fn register_extension(project: &Path) -> Result<()> {
    let list_path = project.join(".godot/extension_list.cfg");
    let list = fs::read_to_string(&list_path).unwrap_or_default();
    if list.contains(EXTENSION_MANIFEST) {
        return Ok(());
    }
    let separator = if list.is_empty() || list.ends_with('\n') { "" } else { "\n" };
    write_file(&list_path, format!("{list}{separator}res://{EXTENSION_MANIFEST}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installs_library_under_its_architecture_tag() {
        let manifest = include_str!("../../../godot-project/addons/gdiris/gdiris.gdextension");
        let mut expected = Vec::new();
        for os in ["linux", "windows"] {
            for (tag, architecture) in [("x86_64", "x86_64"), ("arm64", "aarch64")] {
                expected.push(format!("{os}.{tag} = \"{}\"", get_library_path(os, architecture)));
            }
        }
        expected.push(format!("macos = \"{}\"", get_library_path("macos", "aarch64")));
        assert_eq!(manifest.lines().filter(|line| line.contains("bin/")).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn registers_extension_once_and_keeps_other_entries() {
        let project = tempfile::tempdir().unwrap();
        let list_path = project.path().join(".godot/extension_list.cfg");
        write_file(&list_path, "res://other.gdextension").unwrap();

        register_extension(project.path()).unwrap();
        register_extension(project.path()).unwrap();

        let expected = "res://other.gdextension\nres://addons/gdiris/gdiris.gdextension\n";
        assert_eq!(fs::read_to_string(list_path).unwrap(), expected);
    }
}
