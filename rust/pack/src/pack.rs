//! The crate's entry point: opens a pack and plans its frames.

use std::io::Read;
use std::path::Path;

use crate::diagnostic::Warnings;
use crate::files::{Files, create_read_error};
use crate::{Diagnostic, FramePlan, Labels, Options, Request, Result, limits, planner, remedy};

/// An in-memory snapshot of a pack's files. Open the pack again to pick up changes on disk.
pub struct Pack {
    name: String,
    files: Files,
    options: Options,
    warnings: Warnings,
}

impl Pack {
    /// Opens a zip archive or a directory. The pack may be nested in subdirectories, and `path` may be `shaders`
    /// itself.
    pub fn open(path: &Path) -> Result<Self> {
        let to_read_error = |cause| create_read_error(path.display(), cause);
        let get_file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let canonical_path = path.canonicalize().map_err(to_read_error)?;
        if canonical_path.is_dir() {
            let files = Files::from_directory(&canonical_path);
            let files = files.map_err(|error| create_read_error(path.display(), error.message))?;
            return Self::new(get_file_name(Files::get_pack_directory(&canonical_path)), files);
        }
        if !canonical_path.is_file() {
            return Err(Diagnostic::error(format!(
                "{} is neither a directory nor a zip archive",
                path.display()
            )));
        }
        let mut bytes = Vec::new();
        let file = std::fs::File::open(&canonical_path).map_err(to_read_error)?;
        file.take(limits::MAX_ZIP_BYTES + 1).read_to_end(&mut bytes).map_err(to_read_error)?;
        Self::from_zip(get_file_name(path), bytes)
    }

    pub fn from_zip(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let name = name.into();
        let files = Files::from_zip(&name, bytes.as_ref())?;
        Self::new(name, files)
    }

    /// Creates a pack from paths such as `shaders/final.fsh` and their contents.
    pub fn from_files(
        name: impl Into<String>,
        files: impl IntoIterator<Item = (String, Vec<u8>)>,
    ) -> Result<Self> {
        Self::new(name.into(), Files::from_entries(files)?)
    }

    fn new(name: String, files: Files) -> Result<Self> {
        let mut warnings = files.warnings.clone();
        let options = Options::read(&files, &mut warnings)?;
        Ok(Self { name, files, options, warnings })
    }

    /// The name of the directory, or of the zip archive with its extension. Option values are saved as `<name>.txt`.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Returns the labels for `language`, such as `de_de`. Missing labels fall back to English.
    pub fn labels(&self, language: &str) -> Labels {
        Labels::read(&self.files, language)
    }

    pub fn plan(&self, request: &Request) -> Result<FramePlan> {
        planner::build_plan(&self.files, &self.options, &self.warnings, request)
    }

    /// If `error`, the result of running `request`, reports an unsupported feature, tries turning off single options.
    /// Adds to the message the first one for which planning and `can_translate` succeed.
    pub fn add_remedy(
        &self,
        mut error: Diagnostic,
        request: &Request,
        can_translate: impl Fn(FramePlan) -> bool,
    ) -> Diagnostic {
        let can_run = |request: &Request| self.plan(request).is_ok_and(&can_translate);
        if error.is_unsupported
            && let Some((name, value)) =
                remedy::find_remedy(&self.files, &self.options, request, &error, can_run)
        {
            error.message += &format!("; the pack runs with the option {name}={value}");
        }
        error
    }
}

impl std::fmt::Debug for Pack {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Pack").field("name", &self.name).finish_non_exhaustive()
    }
}
