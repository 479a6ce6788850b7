//! The directories that the commands read and write.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::environment::{get_executable_path, get_path_variable, get_variable};

/// Every path is absolute, because child processes run in other directories.
pub struct Paths {
    pub repository: PathBuf,
    /// Cargo's target directory: `CARGO_TARGET_DIR`, or `target` in the repository.
    pub target: PathBuf,
    /// Downloaded programs and test data: `GDIRIS_CACHE`, or `gdiris` in the user's cache directory.
    pub cache: PathBuf,
    /// This program, which the harness starts as the parent process of Godot.
    pub xtask: PathBuf,
}

impl Paths {
    pub fn from_environment() -> Result<Self> {
        // The run-time value, which `cargo run` sets, stays correct when several checkouts share a target directory.
        let manifest_directory =
            get_variable("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
        let repository = Path::new(&manifest_directory).ancestors().nth(2).with_context(|| {
            format!("CARGO_MANIFEST_DIR={} is not tools/xtask", manifest_directory.display())
        })?;
        Ok(Self {
            repository: repository.into(),
            target: get_path_variable("CARGO_TARGET_DIR")?.unwrap_or_else(|| repository.join("target")),
            cache: get_cache_directory()?,
            xtask: env::current_exe().context("cannot determine the path of the xtask executable")?,
        })
    }

    pub fn demo_project(&self) -> PathBuf {
        self.repository.join("godot-project")
    }

    pub fn release_directory(&self) -> PathBuf {
        self.target.join("release")
    }

    pub fn release_executable(&self, name: &str) -> PathBuf {
        get_executable_path(&self.release_directory(), name)
    }
}

fn get_cache_directory() -> Result<PathBuf> {
    if let Some(directory) = get_path_variable("GDIRIS_CACHE")? {
        return Ok(directory);
    }
    let user_cache = get_path_variable("XDG_CACHE_HOME")?.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(user_cache.context("cannot determine the home directory: set GDIRIS_CACHE")?.join("gdiris"))
}
