//! Reads a pack from a directory.
//!
//! Symbolic links are resolved and checked while the files are listed. The files are then opened relative to the
//! pack's directory handle without following links, so a link that is swapped in between cannot redirect a read.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use smol_str::SmolStr;
use walkdir::cursor::{Cursor, Dir};
use walkdir::{DirEntry, OpenOptions, WalkDir};

use super::{
    File, Files, ROOT_DIRECTORY, check_entry_count, check_total_size, create_read_error, is_ignored_name,
    is_root_name, select_root,
};
use crate::diagnostic::Warnings;
use crate::{Diagnostic, Result, limits};

/// The maximum depth of `shaders` below the opened directory. Extracting a zip often adds a level or two.
const MAX_ROOT_DEPTH: usize = 3;

/// A file that has been listed but not read yet.
struct ListedFile {
    /// Starts with `shaders/`, and contains the names of links rather than their targets.
    pack_path: SmolStr,
    /// Relative to the opened directory, with all links resolved.
    resolved_path: PathBuf,
    byte_count: u64,
}

impl Files {
    /// `directory` must be canonical. It is the pack, an ancestor of the pack, or the pack's `shaders` directory.
    pub fn from_directory(directory: &Path) -> Result<Self> {
        let root = find_root(directory)?;
        let handle = Dir::open(directory).map_err(|cause| Diagnostic::error(cause.to_string()))?;
        let mut warnings = Warnings::default();
        let listed_files = list_files(directory, &root, &mut warnings)?;
        check_total_size(listed_files.iter().map(|file| file.byte_count))?;
        Ok(Self { warnings, ..Self::new(read_files(&handle, listed_files)?) })
    }

    /// Returns the directory that names the pack: `directory`, or its parent if it is `shaders` itself.
    pub fn get_pack_directory(directory: &Path) -> &Path {
        let is_root = is_root_directory(directory) && !directory.join(ROOT_DIRECTORY).is_dir();
        directory.parent().filter(|_| is_root).unwrap_or(directory)
    }
}

fn is_root_directory(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_root_name(&name.to_string_lossy())) && path.is_dir()
}

/// Returns the shallowest `shaders` directory at or below `directory`.
fn find_root(directory: &Path) -> Result<PathBuf> {
    if Files::get_pack_directory(directory) != directory {
        return Ok(directory.into());
    }
    let is_searched = |entry: &DirEntry| !is_ignored_name(&entry.file_name().to_string_lossy());
    let mut candidates = Vec::new();
    for depth in 1..=MAX_ROOT_DEPTH {
        let entries = WalkDir::new(directory).max_depth(depth).into_iter().filter_entry(is_searched);
        for entry in entries.take(limits::MAX_ENTRY_COUNT).flatten() {
            if entry.depth() == depth && is_root_directory(entry.path()) {
                candidates.push((depth, entry.into_path()));
            }
        }
        if !candidates.is_empty() {
            break;
        }
    }
    select_root(candidates.into_iter())
}

/// Returns the target of `path` relative to `directory`, or `None` if it is missing or outside `directory`.
fn resolve_inside(directory: &Path, path: &Path) -> Option<PathBuf> {
    Some(path.canonicalize().ok()?.strip_prefix(directory).ok()?.into())
}

/// Lists the regular files under `root`, following only the links whose targets are inside `directory`.
fn list_files(directory: &Path, root: &Path, warnings: &mut Warnings) -> Result<Vec<ListedFile>> {
    let Some(resolved_root) = resolve_inside(directory, root) else {
        return Err(Diagnostic::error(
            "\"shaders\" is a symbolic link that points outside the pack; open its target instead",
        ));
    };
    // The resolved paths of the current entry's ancestors, indexed by depth.
    let mut ancestors = vec![resolved_root];
    let mut listed_files = Vec::new();
    let mut cursor = Cursor::builder().follow_links(true).min_depth(1).build(root);
    for entry_count in 1.. {
        check_entry_count(entry_count)?;
        let cursor_entry = match cursor.next() {
            Some(Ok(cursor_entry)) => cursor_entry,
            Some(Err(cause)) => {
                warnings.add(cause.to_string(), None);
                continue;
            }
            None => break,
        };
        let entry = cursor_entry.dir_entry();
        let relative_path = entry.relative_path().to_string_lossy().replace('\\', "/");
        let pack_path = smol_str::format_smolstr!("{ROOT_DIRECTORY}/{relative_path}");
        ancestors.truncate(entry.depth());
        let resolved_path = if entry.path_is_symlink() {
            resolve_inside(directory, entry.path())
        } else {
            Some(ancestors[entry.depth() - 1].join(entry.file_name()))
        };
        if resolved_path.is_none() {
            warnings.add(format!("skipping {pack_path}: the symbolic link points outside the pack"), None);
        }
        let file_type = entry.file_type();
        match resolved_path.filter(|_| !is_ignored_name(&entry.file_name().to_string_lossy())) {
            Some(resolved_path) if file_type.is_dir() => ancestors.push(resolved_path),
            Some(resolved_path) if file_type.is_file() => {
                let parent =
                    cursor_entry.parent().expect("a cursor without `max_open` keeps every parent open");
                let metadata = parent
                    .metadata(entry.file_name())
                    .map_err(|cause| create_read_error(&pack_path, cause))?;
                listed_files.push(ListedFile { pack_path, resolved_path, byte_count: metadata.len() });
            }
            None if file_type.is_dir() => cursor.skip_current_dir(),
            _ => {}
        }
    }
    Ok(listed_files)
}

/// Reads `listed_files` in parallel, opening each parent directory once.
fn read_files(directory: &Dir, mut listed_files: Vec<ListedFile>) -> Result<Vec<File>> {
    listed_files.sort_by(|a, b| a.resolved_path.parent().cmp(&b.resolved_path.parent()));
    let groups = listed_files.par_chunk_by(|a, b| a.resolved_path.parent() == b.resolved_path.parent());
    let file_groups = groups.map(|siblings| {
        let parent = open_parent(directory, &siblings[0].resolved_path)
            .map_err(|cause| create_read_error(&siblings[0].pack_path, cause))?;
        let files = siblings.par_iter().map(|file| {
            let bytes =
                read_file(&parent, file).map_err(|cause| create_read_error(&file.pack_path, cause))?;
            Ok(File { path: file.pack_path.clone(), bytes })
        });
        files.collect::<Result<Vec<_>>>()
    });
    Ok(file_groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Opens the parent of the relative `path` one component at a time, and fails if a component is a link.
fn open_parent(directory: &Dir, path: &Path) -> io::Result<Dir> {
    let mut parent = directory.try_clone()?;
    for name in path.parent().into_iter().flatten() {
        parent = parent.open_dir_with(name, &create_no_follow_options(&parent, name.as_ref())?)?;
    }
    Ok(parent)
}

fn read_file(parent: &Dir, listed_file: &ListedFile) -> io::Result<Vec<u8>> {
    let name = Path::new(listed_file.resolved_path.file_name().unwrap_or_default());
    let file = parent.open_file_with(name, &create_no_follow_options(parent, name)?)?;
    // The size limit was checked against the listed size, so the file must not have grown since.
    let mut bytes = Vec::with_capacity(listed_file.byte_count as usize + 1);
    if file.take(listed_file.byte_count + 1).read_to_end(&mut bytes)? as u64 > listed_file.byte_count {
        return Err(io::Error::other("the file changed while the pack was being read"));
    }
    Ok(bytes)
}

/// Returns read-only options that fail on a link, and do not block if the file was replaced by a FIFO.
#[cfg(unix)]
fn create_no_follow_options(_parent: &Dir, _name: &Path) -> io::Result<OpenOptions> {
    use walkdir::os::unix::OpenOptionsExt;
    let mut options = OpenOptions::new();
    options.read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    Ok(options)
}

/// Returns read-only options, or an error if `name` is a link. Unlike on Unix, the check is not atomic with the open.
#[cfg(not(unix))]
fn create_no_follow_options(parent: &Dir, name: &Path) -> io::Result<OpenOptions> {
    if parent.symlink_metadata(name)?.is_symlink() {
        return Err(io::Error::other("the path was replaced by a symbolic link"));
    }
    let mut options = OpenOptions::new();
    options.read(true);
    Ok(options)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    /// Lists a pack with one file, calls `modify` with the directory that contains `pack` and `outside`, and reads.
    fn read_after_modification(modify: impl FnOnce(&Path)) -> Result<Vec<File>> {
        let temporary_directory = tempfile::tempdir().unwrap();
        let base = temporary_directory.path().canonicalize().unwrap();
        for name in ["pack", "outside"] {
            fs::create_dir_all(base.join(name).join("shaders/lib")).unwrap();
            fs::write(base.join(name).join("shaders/lib/a.glsl"), "text").unwrap();
        }
        let pack = base.join("pack");
        let listed_files = list_files(&pack, &pack.join("shaders"), &mut Warnings::default()).unwrap();
        modify(&base);
        read_files(&Dir::open(&pack).unwrap(), listed_files)
    }

    #[test]
    fn reads_unmodified_file() {
        assert_eq!(read_after_modification(|_| {}).unwrap()[0].bytes, b"text");
    }

    #[test]
    fn rejects_path_replaced_by_link_after_listing() {
        for path in ["shaders", "shaders/lib", "shaders/lib/a.glsl"] {
            let result = read_after_modification(|base| {
                fs::rename(base.join("pack").join(path), base.join("moved")).unwrap();
                std::os::unix::fs::symlink(base.join("outside").join(path), base.join("pack").join(path))
                    .unwrap();
            });
            assert!(result.is_err_and(|error| error.message.contains("shaders/lib/a.glsl")), "{path}");
        }
    }

    #[test]
    fn rejects_file_that_grew_after_listing() {
        let result = read_after_modification(|base| {
            fs::write(base.join("pack/shaders/lib/a.glsl"), "longer").unwrap();
        });
        assert!(result.is_err_and(|error| error.message.contains("changed while")));
    }
}
