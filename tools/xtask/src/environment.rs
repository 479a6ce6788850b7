//! Environment variables and the `PATH` search.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// Returns the value of the variable `name`, or `None` if it is unset or empty.
pub fn get_variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Returns the path in the variable `name`, resolved against the current directory.
pub fn get_path_variable(name: &str) -> Result<Option<PathBuf>> {
    Ok(get_variable(name).map(std::path::absolute).transpose()?)
}

/// Returns the first executable called `name` on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|directory| get_executable_path(&directory, name))
        .find(|path| is_executable(path))
}

/// Joins `directory` and `name`, with the platform's suffix for executables.
pub fn get_executable_path(directory: &Path, name: &str) -> PathBuf {
    directory.join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}
