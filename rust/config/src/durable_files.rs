//! Reads and writes small files. What cannot be written is kept in memory until the process exits.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The contents of the files whose last write failed. It is global, because renderers come and go with scenes.
static UNWRITTEN_FILES: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());

#[derive(Debug, thiserror::Error)]
#[error("cannot save {}: {source}; the choice applies until the game exits", path.display())]
pub struct SaveError {
    path: PathBuf,
    source: io::Error,
}

fn lock_unwritten_files() -> MutexGuard<'static, BTreeMap<PathBuf, Vec<u8>>> {
    UNWRITTEN_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns `None` if the file is missing or unreadable.
pub fn read_file(path: &Path) -> Option<Vec<u8>> {
    let unwritten_bytes = lock_unwritten_files().get(path).cloned();
    unwritten_bytes.or_else(|| fs::read(path).ok())
}

/// Replaces the file atomically, so that a crash leaves either the old contents or the new. After an error,
/// [`read_file`] still returns `bytes`.
pub fn write_file(path: &Path, bytes: Vec<u8>) -> Result<(), SaveError> {
    match replace_file(path, &bytes) {
        Ok(()) => {
            lock_unwritten_files().remove(path);
            Ok(())
        }
        Err(source) => {
            lock_unwritten_files().insert(path.into(), bytes);
            Err(SaveError { path: path.into(), source })
        }
    }
}

/// Removes the file if it exists and its directory allows that.
pub fn remove_file(path: &Path) {
    lock_unwritten_files().remove(path);
    _ = fs::remove_file(path);
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let directory = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    // The contents of an unreadable file were not merged into `bytes`, so replacing it would lose them.
    if let Err(error) = fs::read(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(error);
    }
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}
