//! `tools/package`.

use std::fs::{File, Metadata};
use std::io::Write;
use std::path::{self, Path};

use anyhow::{Context, Result};
use chrono::{Datelike, Local, Timelike};
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use super::build::{build_addon, install_addon};
use crate::addon::{ADDON_DIRECTORY, get_library_path};
use crate::environment::is_executable;
use crate::files::read_file;
use crate::glibc;
use crate::paths::Paths;

/// Files that the Godot editor generates for each project.
const EXCLUDED_EXTENSIONS: [&str; 2] = ["uid", "import"];

/// Builds the addon and writes it to `archive_path`, which defaults to `gdiris.zip` in the target directory.
pub fn package_addon(paths: &Paths, archive_path: Option<&Path>) -> Result<()> {
    let archive_path = path::absolute(archive_path.unwrap_or(&paths.target.join("gdiris.zip")))?;
    if cfg!(target_os = "linux") {
        install_addon(paths, &glibc::build_portable_library(paths)?)?;
        // A library that was copied from another machine is checked too.
        for architecture in ["x86_64", "aarch64"] {
            let library =
                paths.demo_project().join(ADDON_DIRECTORY).join(get_library_path("linux", architecture));
            if library.exists() {
                glibc::check_library(&library)?;
            }
        }
    } else {
        build_addon(paths)?;
    }
    write_archive(&paths.demo_project(), &archive_path)
        .with_context(|| format!("cannot write {}", archive_path.display()))?;
    println!("wrote {}", archive_path.display());
    Ok(())
}

/// Archives the addon of `project`, with entry names relative to `project`.
fn write_archive(project: &Path, archive_path: &Path) -> Result<()> {
    // The entries are listed first, so that an archive inside the addon does not contain itself.
    let entries: Vec<_> = WalkDir::new(project.join(ADDON_DIRECTORY))
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .collect::<Result<_, _>>()?;
    let mut archive = ZipWriter::new(File::create(archive_path)?);
    for entry in entries {
        let path = entry.path();
        if path == archive_path || is_excluded(path) {
            continue;
        }
        let name = path.strip_prefix(project)?;
        let options =
            SimpleFileOptions::default().last_modified_time(get_modification_time(&path.metadata()?)?);
        if entry.file_type().is_dir() {
            archive.add_directory_from_path(name, options)?;
        } else {
            let permissions = if is_executable(path) { 0o755 } else { 0o644 };
            archive.start_file_from_path(name, options.unix_permissions(permissions))?;
            archive.write_all(&read_file(path)?)?;
        }
    }
    archive.finish()?;
    Ok(())
}

fn is_excluded(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| EXCLUDED_EXTENSIONS.iter().any(|excluded| extension == *excluded))
}

/// The editor detects an updated addon by modification times. A time outside the zip format's range becomes 1980.
fn get_modification_time(metadata: &Metadata) -> Result<DateTime> {
    let time = chrono::DateTime::<Local>::from(metadata.modified()?);
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|field| field as u8);
    Ok(DateTime::from_date_and_time(time.year() as u16, month, day, hour, minute, second).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::io::read_to_string;

    use zip::ZipArchive;

    use super::*;
    use crate::files::write_file;

    #[test]
    fn archives_addon_without_editor_files() {
        let project = tempfile::tempdir().unwrap();
        for name in ["bin/a.so", ".gdignore", "a.gd.uid", "a.svg.import", "../other/b.gd"] {
            write_file(&project.path().join(ADDON_DIRECTORY).join(name), name).unwrap();
        }
        let archive_path = project.path().join("gdiris.zip");

        write_archive(project.path(), &archive_path).unwrap();

        let mut archive = ZipArchive::new(File::open(archive_path).unwrap()).unwrap();
        let expected =
            ["addons/gdiris/", "addons/gdiris/.gdignore", "addons/gdiris/bin/", "addons/gdiris/bin/a.so"];
        let actual: Vec<_> = archive.file_names().map(Result::unwrap).collect();
        assert_eq!(actual, expected);
        assert_eq!(read_to_string(archive.by_name("addons/gdiris/bin/a.so").unwrap()).unwrap(), "bin/a.so");
    }
}
