//! Lists and opens packs by Godot path, on disk or inside an exported game.

use std::path::PathBuf;

use gdiris_config::PlayerDirectory;
use gdiris_config::paths::get_pack_name;
use gdiris_pack::{Diagnostic, Pack};
use godot::classes::{DirAccess, FileAccess, ProjectSettings};
use godot::prelude::*;

use super::settings;

const ADDON_PACK_DIRECTORY: &str = "res://addons/gdiris/packs";

/// Converts a `res://` or `user://` path. Any other path is returned unchanged.
pub fn to_system_path(path: &str) -> PathBuf {
    ProjectSettings::singleton().globalize_path(path).to_string().into()
}

/// Returns whether `path` is inside an exported game's archive, which only Godot can read.
pub fn is_in_export_archive(path: &str) -> bool {
    let system_path = to_system_path(path);
    path.starts_with("res://") && !(system_path.is_absolute() && system_path.exists())
}

pub fn path_exists(path: &str) -> bool {
    FileAccess::file_exists(path) || DirAccess::dir_exists_absolute(path)
}

/// Opens the directory or zip at a Godot path or a system path.
pub fn open_pack(path: &str) -> Result<Pack, Diagnostic> {
    let is_archived = is_in_export_archive(path);
    if is_archived && FileAccess::file_exists(path) {
        Pack::from_zip(get_pack_name(path), FileAccess::get_file_as_bytes(path).as_slice())
    } else if is_archived && DirAccess::dir_exists_absolute(path) {
        Pack::from_files(get_pack_name(path), read_archived_files(path.trim_end_matches('/'), ""))
    } else {
        Pack::open(&to_system_path(path))
    }
}

/// Returns the paths of the addon's packs and the project's.
pub fn list_shipped_packs() -> Vec<String> {
    let project_directory: String = settings::PROJECT_DIRECTORY.value();
    [list_packs_in(ADDON_PACK_DIRECTORY), list_packs_in(&project_directory)].concat()
}

pub fn list_player_packs() -> Vec<String> {
    list_packs_in(&settings::PLAYER_DIRECTORY.value::<String>())
}

pub fn get_player_directory() -> PlayerDirectory {
    PlayerDirectory::new(to_system_path(&settings::PLAYER_DIRECTORY.value::<String>()), locate_pack)
}

/// Returns the canonical path of an existing pack. In the project it is a `res://` path, so that it is the same in
/// the editor, in an exported game, and after the game has moved.
fn locate_pack(path: &str) -> Option<String> {
    if is_in_export_archive(path) {
        return path_exists(path).then(|| GString::from(path).simplify_path().to_string());
    }
    let canonical_path = to_system_path(path).canonicalize().ok()?;
    let project_directory = to_system_path("res://").canonicalize().ok();
    Some(match project_directory.and_then(|directory| canonical_path.strip_prefix(directory).ok()) {
        Some(relative_path) => format!("res://{}", relative_path.to_string_lossy().replace('\\', "/")),
        None => canonical_path.to_string_lossy().into(),
    })
}

/// Reads all files under `{root}/{subdirectory}`, and returns their contents with paths relative to `root`.
/// `subdirectory` is empty or ends in a slash.
fn read_archived_files(root: &str, subdirectory: &str) -> Vec<(String, Vec<u8>)> {
    let directory = format!("{root}/{subdirectory}");
    let mut files = Vec::new();
    for name in DirAccess::get_files_at(&directory).as_slice() {
        let bytes = FileAccess::get_file_as_bytes(&format!("{directory}{name}"));
        files.push((format!("{subdirectory}{name}"), bytes.to_vec()));
    }
    for name in DirAccess::get_directories_at(&directory).as_slice() {
        files.extend(read_archived_files(root, &format!("{subdirectory}{name}/")));
    }
    files
}

/// Returns the sorted paths of all subdirectories and zips in `directory`, without opening any of them.
fn list_packs_in(directory: &str) -> Vec<String> {
    if directory.is_empty() {
        return Vec::new();
    }
    let Some(listing) = DirAccess::open(directory) else { return Vec::new() };
    let zip_names =
        listing.get_files().to_vec().into_iter().filter(|name| name.get_extension().to_lower() == "zip");
    let names = listing.get_directories().to_vec().into_iter().chain(zip_names);
    let mut paths: Vec<_> = names.map(|name| GString::from(directory).path_join(&name).to_string()).collect();
    paths.sort_by_cached_key(|path| path.to_lowercase());
    paths
}
