//! `IrisBlockNames`: reads a voxel engine's block table from a file.

use gdiris_config::parse_block_names;
use godot::classes::FileAccess;
use godot::prelude::*;

/// Reads a table that maps a voxel mesh's block indices to Minecraft block names.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct IrisBlockNames;

#[godot_api]
impl IrisBlockNames {
    /// Returns a value for [member IrisRenderer.block_names]. A `.ron` file contains a map such as
    /// `{1: "stone", 2: "water"}`. Any other file is CSV with rows such as `1,stone` and an optional header row; the
    /// separator may also be a semicolon or a tab. If the file is missing or invalid, logs an error and returns an
    /// empty array.
    #[func]
    fn read(path: GString) -> PackedStringArray {
        if !FileAccess::file_exists(&path) {
            godot_error!("gdiris: {path}: there is no such file");
            return PackedStringArray::new();
        }
        match parse_block_names(&path.to_string(), &FileAccess::get_file_as_string(&path).to_string()) {
            Ok(names) => names.iter().map(GString::from).collect(),
            Err(error) => {
                godot_error!("gdiris: {error}");
                PackedStringArray::new()
            }
        }
    }
}
