//! Recognizes packs in a project directory by their paths, without opening them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

const PROGRAM_EXTENSIONS: [&str; 3] = ["fsh", "vsh", "csh"];

/// Returns the last component of a pack's path, which may be a Godot path such as `res://shaderpacks/pack.zip`.
pub fn get_pack_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Returns whether the editor imports the files in `directory`: it is in the project, and no `.gdignore` covers it.
pub fn is_imported_directory(directory: &Path, project_directory: &Path) -> bool {
    let is_ignored = directory
        .ancestors()
        .take_while(|ancestor| ancestor.starts_with(project_directory))
        .any(|ancestor| ancestor.join(".gdignore").exists());
    directory.starts_with(project_directory) && directory.is_dir() && !is_ignored
}

/// Returns the `res://` paths of the project's files that belong to packs: every file under a `shaders` directory
/// that contains programs, and every zip whose `res://` path `is_pack_zip` accepts.
pub fn find_pack_files(project_directory: &Path, is_pack_zip: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let files: Vec<_> = WalkDir::new(project_directory)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_visible)
        .flatten()
        .filter(|entry| entry.file_type().is_file() && !has_extension(entry.path(), "import"))
        .map(|entry| entry.relative_path().to_owned())
        .collect();
    let shaders_directories: BTreeSet<_> =
        files.iter().filter_map(|file| find_shaders_directory(file)).collect();
    let mut pack_files = BTreeSet::new();
    for file in &files {
        let resource_path = format!("res://{}", file.to_string_lossy().replace('\\', "/"));
        let is_in_pack = file.ancestors().any(|ancestor| shaders_directories.contains(ancestor));
        if is_in_pack || (has_extension(file, "zip") && is_pack_zip(&resource_path)) {
            pack_files.insert(resource_path);
        }
    }
    pack_files
}

/// Returns whether the zip entry `name` is a program in a `shaders` directory with at most one wrapper directory.
/// Programs that are nested deeper belong to a zipped project or game.
pub fn is_pack_program_entry(name: &str) -> bool {
    find_shaders_directory(Path::new(name)).is_some_and(|directory| directory.iter().count() <= 2)
}

/// Returns whether `entry` is the root of its walk, or has a name that does not start with a dot.
pub(crate) fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

pub(crate) fn is_shaders_name(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case("shaders")
}

/// If `file` is a program, returns the `shaders` directory that contains it directly or in a dimension directory.
fn find_shaders_directory(file: &Path) -> Option<&Path> {
    if !PROGRAM_EXTENSIONS.iter().any(|extension| has_extension(file, extension)) {
        return None;
    }
    file.ancestors().skip(1).take(2).find(|directory| directory.file_name().is_some_and(is_shaders_name))
}

fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(expected))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::write_file;

    #[test]
    fn gets_pack_name_from_any_path_style() {
        assert_eq!(get_pack_name("res://shaderpacks/pack.zip"), "pack.zip");
        assert_eq!(get_pack_name("user://shaderpacks/pack/"), "pack");
        assert_eq!(get_pack_name(r"C:\packs\pack\"), "pack");
        assert_eq!(get_pack_name(""), "");
    }

    #[test]
    fn finds_pack_files_and_no_others() {
        let project = tempfile::tempdir().unwrap();
        let pack_files =
            ["a/shaders/final.fsh", "a/shaders/lib/noise.png", "b/Shaders/world0/composite.CSH", "pack.zip"];
        let other_files = [
            ".godot/shaders/final.fsh",
            "a/notes.txt",
            "a/shaders/.hidden",
            "a/shaders/lib/noise.png.import",
            "other.zip",
            "shaders/water.gdshader",
        ];
        for file in pack_files.iter().chain(&other_files) {
            write_file(project.path().join(file), "");
        }
        let actual = find_pack_files(project.path(), |path| path == "res://pack.zip");
        assert_eq!(actual, pack_files.map(|file| format!("res://{file}")).into());
    }

    #[test]
    fn accepts_zip_entry_with_at_most_one_wrapper() {
        assert!(is_pack_program_entry("shaders/final.fsh"));
        assert!(is_pack_program_entry("wrapper/shaders/world0/final.vsh"));
        assert!(!is_pack_program_entry("game/packs/shaders/final.fsh"));
        assert!(!is_pack_program_entry("shaders/water.gdshader"));
    }

    #[test]
    fn honors_gdignore_only_inside_project() {
        let root = tempfile::tempdir().unwrap();
        let project = root.path().join("project");
        let pack = project.join("packs/pack");
        write_file(pack.join("shaders/final.fsh"), "");
        write_file(root.path().join(".gdignore"), "");
        assert!(is_imported_directory(&pack, &project));
        assert!(!is_imported_directory(root.path(), &project));
        assert!(!is_imported_directory(&project.join("missing"), &project));
        write_file(project.join("packs/.gdignore"), "");
        assert!(!is_imported_directory(&pack, &project));
    }
}
