//! File system helpers.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

/// Returns every file below `path` in name order, or `path` itself if it is a file.
pub fn list_files(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// Creates `directory`, and first deletes it with its contents if it exists.
pub fn create_empty_directory(directory: &Path) -> Result<()> {
    if directory.exists() {
        fs::remove_dir_all(directory)?;
    }
    Ok(fs::create_dir_all(directory)?)
}

pub fn copy_directory(source: &Path, destination: &Path) -> Result<()> {
    for file in list_files(source)? {
        let copy = destination.join(file.strip_prefix(source)?);
        fs::create_dir_all(copy.parent().unwrap_or(destination))?;
        fs::copy(file, copy)?;
    }
    Ok(())
}
