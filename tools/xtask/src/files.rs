//! File operations whose errors name the path.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes the file `path`, and creates its parent directories.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    create_parent_directory(path)?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn create_parent_directory(path: &Path) -> Result<()> {
    let Some(parent) = path.parent() else { return Ok(()) };
    fs::create_dir_all(parent).with_context(|| format!("cannot create {}", parent.display()))
}

/// Removes `directory` with its contents, if it exists.
pub fn remove_directory(directory: &Path) -> Result<()> {
    if directory.exists() {
        fs::remove_dir_all(directory).with_context(|| format!("cannot remove {}", directory.display()))?;
    }
    Ok(())
}

/// Returns the first entry of `directory`, in sort order, whose name satisfies `predicate`.
pub fn find_file(directory: &Path, predicate: impl Fn(&str) -> bool) -> Result<PathBuf> {
    let entries = fs::read_dir(directory).with_context(|| format!("cannot read {}", directory.display()))?;
    entries
        .flatten()
        .filter(|entry| predicate(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .min()
        .with_context(|| format!("{} is incomplete: an expected file is missing", directory.display()))
}

/// Copies `source` to `destination` unless their contents are equal.
///
/// The old file is unlinked first, because overwriting a library in place crashes a process that has it loaded.
pub fn synchronize_file(source: &Path, destination: &Path) -> Result<()> {
    if destination.exists() {
        if read_file(source)? == read_file(destination)? {
            return Ok(());
        }
        fs::remove_file(destination).with_context(|| format!("cannot replace {}", destination.display()))?;
    }
    create_parent_directory(destination)?;
    fs::copy(source, destination)
        .with_context(|| format!("cannot copy {} to {}", source.display(), destination.display()))?;
    Ok(())
}

/// Replaces `destination` with a copy of `source`, unless both contain the same files with the same contents.
pub fn synchronize_directory(source: &Path, destination: &Path) -> Result<()> {
    let source_files = read_directory_tree(source)?;
    if destination.exists() && read_directory_tree(destination)? == source_files {
        return Ok(());
    }
    remove_directory(destination)?;
    for (relative_path, contents) in source_files {
        write_file(&destination.join(relative_path), contents)?;
    }
    Ok(())
}

/// Returns the contents of each file under `directory`, by relative path.
fn read_directory_tree(directory: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(directory).follow_links(true) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.insert(entry.path().strip_prefix(directory)?.to_owned(), read_file(entry.path())?);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn replaces_changed_file_without_modifying_old_inode() {
        let root = tempfile::tempdir().unwrap();
        let [source, destination, link] =
            ["source", "destination", "link"].map(|name| root.path().join(name));
        write_file(&source, "new").unwrap();
        write_file(&destination, "old").unwrap();
        fs::hard_link(&destination, &link).unwrap();

        synchronize_file(&source, &destination).unwrap();

        assert_eq!(read_file(&destination).unwrap(), b"new");
        assert_eq!(read_file(&link).unwrap(), b"old");
    }

    #[test]
    fn keeps_modification_time_when_contents_are_equal() {
        let root = tempfile::tempdir().unwrap();
        let [source, destination] = ["source", "destination"].map(|name| root.path().join(name));
        write_file(&source.join("a/b"), "text").unwrap();
        synchronize_directory(&source, &destination).unwrap();
        let copy = destination.join("a/b");
        fs::File::options().write(true).open(&copy).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

        synchronize_directory(&source, &destination).unwrap();
        synchronize_file(&source.join("a/b"), &copy).unwrap();

        assert_eq!(copy.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
    }

    #[test]
    fn removes_files_that_are_not_in_source_directory() {
        let root = tempfile::tempdir().unwrap();
        let [source, destination] = ["source", "destination"].map(|name| root.path().join(name));
        write_file(&source.join("a"), "text").unwrap();
        write_file(&destination.join("a"), "text").unwrap();
        write_file(&destination.join("stale"), "text").unwrap();

        synchronize_directory(&source, &destination).unwrap();

        assert_eq!(read_directory_tree(&destination).unwrap(), read_directory_tree(&source).unwrap());
    }
}
