//! An in-memory snapshot of a pack's `shaders` directory. All later reads use it, so no path can escape the pack.

mod archive;
mod directory;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::diagnostic::{Warnings, check_byte_limit};
use crate::{Diagnostic, Location, Result, limits};

const ROOT_DIRECTORY: &str = "shaders";

pub(crate) struct File {
    /// Starts with `shaders/`.
    pub path: SmolStr,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn text(&self) -> Result<Cow<'_, str>> {
        check_byte_limit(&self.path, self.bytes.len() as u64, limits::MAX_SOURCE_BYTES as u64)?;
        Ok(decode_text(&self.bytes))
    }

    pub fn locate_line(&self, line: u32) -> Location {
        Location { file: self.path.clone(), line, included_from: None }
    }
}

/// Decodes `bytes` to text whose line endings are LF or CRLF.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

pub(crate) struct Files {
    /// Sorted by path.
    files: Vec<File>,
    by_lowercase_path: FxHashMap<String, usize>,
    pub warnings: Warnings,
}

impl Files {
    /// Keeps the entries under the `shaders` directory, at whatever depth that directory is.
    pub fn from_entries(entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<Self> {
        let entries: Vec<_> = entries.into_iter().take(limits::MAX_ENTRY_COUNT + 1).collect();
        check_entry_count(entries.len())?;
        let (names, contents): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let files = resolve_pack_paths(&names)?.into_iter().zip(contents);
        let files: Vec<_> = files.filter_map(|(path, bytes)| Some(File { path: path?, bytes })).collect();
        check_total_size(files.iter().map(|file| file.bytes.len() as u64))?;
        Ok(Self::new(files))
    }

    fn new(mut files: Vec<File>) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let by_lowercase_path = files.iter().map(|file| file.path.to_lowercase()).zip(0..).collect();
        Self { files, by_lowercase_path, warnings: Warnings::default() }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &File> {
        self.files.iter()
    }

    /// Returns the file at `path`, which is relative to `shaders/`.
    pub fn get(&self, path: &str) -> Option<&File> {
        self.find(None, path).map(|file_match| file_match.file)
    }

    /// Resolves `path` relative to the directory of `from`, or to `shaders/` if it starts with a slash. Falls back to
    /// a case-insensitive match, because most packs are written on case-insensitive file systems.
    pub fn find(&self, from: Option<&File>, path: &str) -> Option<FileMatch<'_>> {
        let base_file = from.filter(|_| !path.starts_with(['/', '\\']));
        let directory = base_file
            .and_then(|file| file.path.rsplit_once('/'))
            .map_or(ROOT_DIRECTORY, |(directory, _)| directory);
        let path = normalize_path(&format!("{directory}/{path}"))?.join("/");
        let exact_index = self.files.binary_search_by(|file| file.path.as_str().cmp(&path)).ok();
        let index = exact_index.or_else(|| self.by_lowercase_path.get(&path.to_lowercase()).copied())?;
        Some(FileMatch { file: &self.files[index], index, is_exact: exact_index.is_some() })
    }
}

pub(crate) struct FileMatch<'a> {
    pub file: &'a File,
    /// The file's index in [`Files::iter`].
    pub index: usize,
    /// Whether the letter case matched too.
    pub is_exact: bool,
}

/// Returns the components of `path`, or `None` if `..` takes it above its base directory.
fn normalize_path(path: &str) -> Option<Vec<&str>> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." => {
                components.pop()?;
            }
            _ => components.push(component),
        }
    }
    Some(components)
}

fn is_root_name(name: &str) -> bool {
    name.eq_ignore_ascii_case(ROOT_DIRECTORY)
}

/// Returns whether `name` is metadata from an archiver or a version control system.
fn is_ignored_name(name: &str) -> bool {
    name == "__MACOSX" || name == ".git" || name.starts_with("._")
}

/// Maps each of `names` to a path that starts with `shaders/`, or to `None` if it is not a file under the shallowest
/// `shaders` directory.
fn resolve_pack_paths(names: &[String]) -> Result<Vec<Option<SmolStr>>> {
    /// Returns the depth and path of the first `shaders` directory in `name`, and the path below it.
    fn split_at_root(name: &str) -> Option<(usize, String, String)> {
        let components =
            normalize_path(name).filter(|parts| !parts.iter().any(|part| is_ignored_name(part)))?;
        let depth = components.split_last()?.1.iter().position(|name| is_root_name(name))?;
        Some((depth, components[..=depth].join("/"), components[depth + 1..].join("/")))
    }
    let is_file = |name: &&String| !name.ends_with(['/', '\\']);
    let names: Vec<_> = names.iter().map(|name| split_at_root(Some(name).filter(is_file)?)).collect();
    let root = select_root(names.iter().flatten().map(|(depth, root, _)| (*depth, root.clone())))?;
    let to_pack_path = |(_, directory, rest): (usize, String, String)| {
        (directory == root).then(|| smol_str::format_smolstr!("{ROOT_DIRECTORY}/{rest}"))
    };
    Ok(names.into_iter().map(|name| name.and_then(to_pack_path)).collect())
}

/// Returns the shallowest of `roots`, which are `(depth, path)` pairs. A tie is an error.
fn select_root<T: Ord + std::fmt::Debug>(roots: impl Iterator<Item = (usize, T)>) -> Result<T> {
    let mut roots = roots.collect::<std::collections::BTreeSet<_>>().into_iter();
    match (roots.next(), roots.next()) {
        (None, _) => Err(Diagnostic::error("not a shader pack: it has no \"shaders\" directory")),
        (Some((depth, first)), Some((other_depth, second))) if depth == other_depth => {
            Err(Diagnostic::error(format!("found multiple packs ({first:?}, {second:?}): open one of them")))
        }
        (Some((_, root)), _) => Ok(root),
    }
}

fn check_entry_count(count: usize) -> Result<()> {
    if count > limits::MAX_ENTRY_COUNT {
        return Err(Diagnostic::limit_exceeded("the pack has too many files", limits::MAX_ENTRY_COUNT));
    }
    Ok(())
}

fn check_total_size(sizes: impl Iterator<Item = u64>) -> Result<()> {
    check_byte_limit(
        "the uncompressed shaders directory",
        sizes.fold(0, u64::saturating_add),
        limits::MAX_PACK_BYTES,
    )
}

pub(crate) fn create_read_error(
    subject: impl std::fmt::Display,
    cause: impl std::fmt::Display,
) -> Diagnostic {
    Diagnostic::error(format!("cannot read {subject}: {cause}"))
}
