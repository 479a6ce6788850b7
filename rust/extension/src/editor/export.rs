//! Adds the project's packs to an exported game unmodified. By default Godot would omit their shaders, which are not
//! resources, and replace their images with imported textures.

use std::collections::BTreeSet;

use gdiris_config::paths::{find_pack_files, is_pack_program_entry};
use godot::classes::{EditorExportPlugin, FileAccess, IEditorExportPlugin, Resource, ZipReader};
use godot::global::Error;
use godot::prelude::*;

use crate::loading::library;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct IrisExportPlugin {
    base: Base<EditorExportPlugin>,
    /// The `res://` paths that this plugin handles in the current export, and that Godot must therefore skip.
    pack_files: BTreeSet<String>,
}

#[godot_api]
impl IEditorExportPlugin for IrisExportPlugin {
    fn get_name(&self) -> GString {
        "gdiris".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let preset = self.base().get_export_preset();
        let exclude_filter = preset.map(|preset| preset.get_exclude_filter().to_string()).unwrap_or_default();
        let shipped_packs = library::list_shipped_packs();
        self.pack_files = find_pack_files(&library::to_system_path("res://"), |zip_path| {
            shipped_packs.iter().any(|path| path == zip_path) || is_pack_zip(zip_path)
        });
        for path in self.pack_files.clone() {
            if !is_excluded(&path, &exclude_filter) {
                self.base_mut().add_file(&path, &FileAccess::get_file_as_bytes(&path), false);
            }
        }
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        if self.pack_files.contains(&path.to_string()) {
            self.base_mut().skip();
        }
    }

    // Godot requires the next three methods, but calls them only if a plugin customizes resources or scenes.

    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// Returns whether a comma-separated glob of `exclude_filter` matches `path`. As in Godot, it may omit `res://`.
fn is_excluded(path: &str, exclude_filter: &str) -> bool {
    let spellings = [path, path.trim_start_matches("res://")].map(GString::from);
    exclude_filter.split(',').any(|glob| spellings.iter().any(|spelling| spelling.matchn_glob(glob.trim())))
}

fn is_pack_zip(path: &str) -> bool {
    let mut zip = ZipReader::new_gd();
    zip.open(path) == Error::OK
        && zip.get_files().as_slice().iter().any(|name| is_pack_program_entry(&name.to_string()))
}
