//! The files that hold the player's choices.

use std::path::{Path, PathBuf};

use gdiris_pack::Choices;

use crate::choice_edits::{ChoiceEdit, apply_edits};
use crate::choices_file::ChoicesFile;
use crate::durable_files::{SaveError, read_file, remove_file, write_file};

const LAST_PACK_FILE_NAME: &str = "last-pack";
const BACKUP_EXTENSION: &str = "bak";

/// Identifies the pack that choices belong to.
#[derive(Clone, Debug)]
pub(crate) struct PackId {
    /// The path as the game or the player gave it.
    pub path: String,
    pub name: String,
}

/// The directory with the player's packs. It also holds these files:
///
/// | File | Contents |
/// | --- | --- |
/// | `<pack name>.txt` | A pack's option choices. Further packs with that name use `<pack name>.2.txt` and so on. |
/// | `<pack name>.txt.bak` | The last choices that loaded, while newer ones are untested |
/// | `last-pack` | The path of the last chosen pack |
#[derive(Clone, Debug)]
pub struct PlayerDirectory {
    path: PathBuf,
    locate_pack: fn(&str) -> Option<String>,
}

impl PlayerDirectory {
    /// `path` need not exist: the first save creates it. `locate_pack` returns the same location for all paths of
    /// one pack, or `None` if there is no pack at a path.
    pub fn new(path: PathBuf, locate_pack: fn(&str) -> Option<String>) -> Self {
        Self { path, locate_pack }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the path of the last chosen pack, which is empty if the player chose to have no pack.
    pub fn read_last_pack(&self) -> Option<String> {
        let text = String::from_utf8(read_file(&self.path.join(LAST_PACK_FILE_NAME))?).ok()?;
        Some(text.trim_start_matches('\u{feff}').trim().into())
    }

    pub fn save_last_pack(&self, pack_path: &str) -> Result<(), SaveError> {
        write_file(&self.path.join(LAST_PACK_FILE_NAME), pack_path.into())
    }

    /// Returns no choices if the file is missing or unreadable.
    pub(crate) fn read_choices(&self, pack: &PackId) -> Choices {
        self.find_choices_file(pack).1.choices
    }

    /// Returns the last choices that loaded, if untested ones have replaced them.
    pub(crate) fn read_backup(&self, pack: &PackId) -> Option<Choices> {
        let path = self.find_choices_file(pack).0.with_added_extension(BACKUP_EXTENSION);
        Some(ChoicesFile::from_bytes(&read_file(&path)?).choices)
    }

    /// Applies `edits`, with which the pack has loaded, to its file.
    pub(crate) fn save_tested_edits(&self, pack: &PackId, edits: &[ChoiceEdit]) -> Result<(), SaveError> {
        let (path, file) = self.find_choices_file(pack);
        if !edits.is_empty() {
            write_edited_file(&path, file, edits)?;
        }
        remove_file(&path.with_added_extension(BACKUP_EXTENSION));
        Ok(())
    }

    /// Applies `edits`, with which the pack has not loaded yet, to its file, and keeps a backup.
    pub(crate) fn save_untested_edits(&self, pack: &PackId, edits: &[ChoiceEdit]) -> Result<(), SaveError> {
        let (path, file) = self.find_choices_file(pack);
        let backup_path = path.with_added_extension(BACKUP_EXTENSION);
        let backup_result = if read_file(&backup_path).is_none() {
            write_file(&backup_path, file.to_bytes())
        } else {
            Ok(())
        };
        write_edited_file(&path, file, edits).and(backup_result)
    }

    /// Returns the path and the contents of the file of `pack`, with the owner that a save records.
    ///
    /// A file belongs to the pack that it names, or else to the pack of its name in this directory, as in Iris. A
    /// pack without a file takes the first whose owner is unknown or gone, so a moved pack keeps its choices.
    fn find_choices_file(&self, pack: &PackId) -> (PathBuf, ChoicesFile) {
        let location = (self.locate_pack)(&pack.path).unwrap_or_else(|| pack.path.clone());
        let adjacent_pack = (self.locate_pack)(&self.path.join(&pack.name).to_string_lossy());
        let mut unowned_file = None;
        for number in 1.. {
            let (suffix, default_owner) = if number == 1 {
                (String::new(), adjacent_pack.as_ref())
            } else {
                (format!(".{number}"), None)
            };
            let path = self.path.join(format!("{}{suffix}.txt", pack.name));
            let bytes = read_file(&path);
            let ChoicesFile { owner, choices } =
                ChoicesFile::from_bytes(bytes.as_deref().unwrap_or_default());
            let owner = owner.and_then(|owner| (self.locate_pack)(&owner)).or(default_owner.cloned());
            let recorded_owner = if default_owner == Some(&location) { None } else { Some(location.clone()) };
            let candidate = (path, ChoicesFile { owner: recorded_owner, choices });
            match owner {
                Some(owner) if owner == location => return candidate,
                Some(_) => {}
                None => unowned_file = unowned_file.or(Some(candidate)),
            }
            if number > 1 && bytes.is_none() {
                break;
            }
        }
        unowned_file.expect("the loop ends at a missing file, which has no owner")
    }
}

fn write_edited_file(path: &Path, file: ChoicesFile, edits: &[ChoiceEdit]) -> Result<(), SaveError> {
    write_file(path, ChoicesFile { choices: apply_edits(file.choices, edits), ..file }.to_bytes())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::fixtures::{create_player_directory, parse_choices, write_file};

    fn create_pack(path: PathBuf) -> PackId {
        fs::create_dir_all(&path).unwrap();
        PackId { path: path.to_str().unwrap().into(), name: "Pack".into() }
    }

    fn save_choices(directory: &PlayerDirectory, pack: &PackId, list: &str) {
        directory.save_tested_edits(pack, &[ChoiceEdit::Replace(parse_choices(list))]).unwrap();
    }

    #[test]
    fn reads_nothing_from_missing_directory() {
        let root = tempfile::tempdir().unwrap();
        let directory = create_player_directory(root.path().join("missing"));
        assert!(directory.read_choices(&create_pack(root.path().join("Pack"))).0.is_empty());
        assert_eq!(directory.read_last_pack(), None);
    }

    #[test]
    fn writes_documented_files_and_no_others() {
        let root = tempfile::tempdir().unwrap();
        let directory = create_player_directory(root.path().into());
        let pack = create_pack(root.path().join("Pack"));
        save_choices(&directory, &pack, "C=3");
        save_choices(&directory, &pack, "B=false,A=1");
        directory.save_last_pack("user://pack.zip").unwrap();

        let read_text = |name| fs::read_to_string(root.path().join(name)).unwrap();
        assert_eq!(read_text("Pack.txt"), "A=1\nB=false\n");
        assert_eq!(read_text("last-pack"), "user://pack.zip");
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 3);
    }

    #[test]
    fn reads_files_of_version_0_1_0() {
        for pack_path in ["game/Pack", "player/Pack"] {
            let root = tempfile::tempdir().unwrap();
            write_file(root.path().join("player/Pack.txt"), "GAIN=0.5\nINVERT=true\nTINT=vec3(1.0,-0.5)\n");
            write_file(root.path().join("player/last-pack"), r"C:\users\né\Pack");
            let directory = create_player_directory(root.path().join("player"));
            let choices = directory.read_choices(&create_pack(root.path().join(pack_path)));
            assert_eq!(choices.to_list(), "GAIN=0.5,INVERT=true,TINT=vec3(1.0,-0.5)");
            assert_eq!(directory.read_last_pack().as_deref(), Some(r"C:\users\né\Pack"));
        }
    }

    #[test]
    fn separates_packs_with_one_name() {
        for paths in [["a/Pack", "player/Pack", "b/Pack"], ["player/Pack", "a/Pack", "b/Pack"]] {
            let root = tempfile::tempdir().unwrap();
            let directory = create_player_directory(root.path().join("player"));
            let mut packs = Vec::new();
            for (index, path) in paths.iter().enumerate() {
                packs.push(create_pack(root.path().join(path)));
                assert_eq!(directory.read_choices(&packs[index]).to_list(), "");
                save_choices(&directory, &packs[index], &format!("A={index}"));
            }
            let actual: Vec<_> = packs.iter().map(|pack| directory.read_choices(pack).to_list()).collect();
            assert_eq!(actual, ["A=0", "A=1", "A=2"]);
        }
    }

    #[test]
    fn keeps_choices_of_moved_pack() {
        let root = tempfile::tempdir().unwrap();
        let directory = create_player_directory(root.path().join("player"));
        save_choices(&directory, &create_pack(root.path().join("old/Pack")), "A=1");
        fs::remove_dir_all(root.path().join("old")).unwrap();
        assert_eq!(directory.read_choices(&create_pack(root.path().join("new/Pack"))).to_list(), "A=1");
    }

    #[test]
    fn reads_blank_last_pack_as_no_pack() {
        let root = tempfile::tempdir().unwrap();
        write_file(root.path().join("last-pack"), "\n");
        assert_eq!(create_player_directory(root.path().into()).read_last_pack().as_deref(), Some(""));
    }

    #[test]
    fn names_file_in_save_error_and_keeps_value() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let error = create_player_directory(file.path().into()).save_last_pack("pack").unwrap_err();
        let expected = format!("cannot save {}: ", file.path().join("last-pack").display());
        assert!(error.to_string().starts_with(&expected), "{error}");
        assert_eq!(create_player_directory(file.path().into()).read_last_pack().as_deref(), Some("pack"));
    }
}
