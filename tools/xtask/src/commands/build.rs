//! `tools/build`.

use std::env::consts::{ARCH, OS};
use std::path::Path;

use anyhow::Result;

use crate::addon::{ADDON_DIRECTORY, get_library_name, get_library_path, register_extension};
use crate::cargo;
use crate::files::{synchronize_directory, synchronize_file};
use crate::paths::Paths;

const LICENSE_NAMES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// Builds the extension and the command line tool, and installs the addon.
pub fn build_addon(paths: &Paths) -> Result<()> {
    cargo::build_default_members(paths)?;
    install_addon(paths, &paths.release_directory())
}

/// Installs the library in `build_directory`, the default pack and the licenses in the demo project's addon. Unchanged
/// files are not written, so a running demo does not reload its pack.
pub fn install_addon(paths: &Paths, build_directory: &Path) -> Result<()> {
    let addon = paths.demo_project().join(ADDON_DIRECTORY);
    let library_path = get_library_path(OS, ARCH);
    synchronize_file(&build_directory.join(get_library_name(OS)), &addon.join(library_path))?;
    synchronize_directory(&paths.repository.join("packs/default"), &addon.join("packs/default"))?;
    for name in LICENSE_NAMES {
        synchronize_file(&paths.repository.join(name), &addon.join(name))?;
    }
    register_extension(&paths.demo_project())
}
