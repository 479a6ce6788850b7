//! `tools/piglit`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

use crate::debian::is_debian;
use crate::environment::get_variable;
use crate::files::find_file;
use crate::harness::Harness;
use crate::paths::Paths;
use crate::process::{check_status, run_command, run_installer, spawn_command};

const TEST_PATTERN: &str = "*/spec/glsl-1.[23]0/execution/*.shader_test";

pub fn run_piglit(paths: &Paths, arguments: &[OsString]) -> Result<()> {
    let test_directory = locate_tests(paths)?;
    run_command(Harness::prepare(paths)?.create_command("piglit")?.arg(test_directory).args(arguments))
}

/// Returns `PIGLIT`, or else a directory in the cache, which is filled on first use.
fn locate_tests(paths: &Paths) -> Result<PathBuf> {
    if let Some(directory) = get_variable("PIGLIT") {
        return Ok(directory.into());
    }
    let directory = paths.cache.join("piglit");
    if !directory.is_dir() {
        ensure!(is_debian(), "set PIGLIT to the directory that contains piglit's tests and generated_tests");
        // An interrupted download must not look complete.
        let partial_directory = directory.with_extension("part");
        download_tests(&partial_directory)?;
        fs::rename(partial_directory, &directory)?;
    }
    Ok(directory)
}

/// Extracts the tests from Debian's package into `output_directory`, without installing the package.
fn download_tests(output_directory: &Path) -> Result<()> {
    fs::create_dir_all(output_directory)
        .with_context(|| format!("cannot create {}", output_directory.display()))?;
    run_installer(Command::new("apt-get").args(["download", "-qq", "piglit"]).current_dir(output_directory))
        .map_err(|error| anyhow!("cannot download piglit ({error}); run apt-get update first"))?;
    let package = find_file(output_directory, |name| name.starts_with("piglit_") && name.ends_with(".deb"))?;

    let mut dpkg =
        spawn_command(Command::new("dpkg-deb").arg("--fsys-tarfile").arg(&package).stdout(Stdio::piped()))?;
    let tar_stream = dpkg.stdout.take().context("dpkg-deb has no standard output")?;
    let tar_result = run_command(
        Command::new("tar")
            .args(["--extract", "--wildcards", TEST_PATTERN])
            .current_dir(output_directory)
            .stdin(tar_stream),
    );
    let dpkg_status = dpkg.wait()?;
    tar_result?;
    check_status(dpkg_status)?;
    Ok(fs::remove_file(package)?)
}
