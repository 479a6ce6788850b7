//! `tools/fixtures`.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};

use crate::addon::{EXTENSION_MANIFEST, register_extension};
use crate::cli::FixtureArguments;
use crate::command_line::CommandLine;
use crate::godot::silence_root_warning;
use crate::harness::Harness;
use crate::paths::Paths;
use crate::process::run_command;

/// Renders the fixtures in `arguments.paths`, or the repository's fixtures if that is empty.
pub fn run_fixtures(paths: &Paths, arguments: &FixtureArguments) -> Result<()> {
    let project = arguments.project.as_deref().map(resolve_project).transpose()?;
    let harness = Harness::prepare(paths)?;

    let mut godot_flags = CommandLine::default();
    if let Some(project) = project {
        register_extension(&project)?;
        let import = harness.godot.get_headless_command_line(&project).arg("--import");
        run_command(silence_root_warning(&mut import.to_command()))?;
        // The demo's main scene runs the harness's jobs inside the user's project.
        godot_flags = godot_flags.arg("--path").arg(project).arg(paths.demo_project().join("demo/main.tscn"));
    }
    if arguments.validate {
        godot_flags = godot_flags.arg("--gpu-validation");
    }

    let mut command = harness.create_command_with_godot_flags("fixtures", &godot_flags)?;
    // A game is tested with the backend that its players get.
    if let Some(backend) = arguments.backend.as_deref().or(arguments.project.as_ref().map(|_| "auto")) {
        command.args(["--backend", backend]);
    }
    if arguments.paths.is_empty() {
        command.arg(paths.repository.join("tests"));
    }
    run_command(command.args(&arguments.paths))
}

/// Checks that `project` is a Godot project that contains the addon, and returns its absolute path.
fn resolve_project(project: &Path) -> Result<PathBuf> {
    ensure!(project.join("project.godot").is_file(), "{} has no project.godot", project.display());
    ensure!(
        project.join(EXTENSION_MANIFEST).is_file(),
        "{} has no {EXTENSION_MANIFEST}: extract the archive from tools/package there",
        project.display()
    );
    Ok(path::absolute(project)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::write_file;

    #[test]
    fn rejects_project_without_project_file_or_addon() {
        let project = tempfile::tempdir().unwrap();
        let get_error = || resolve_project(project.path()).unwrap_err().to_string();
        assert!(get_error().ends_with("has no project.godot"));

        write_file(&project.path().join("project.godot"), "").unwrap();
        assert!(get_error().contains("has no addons/gdiris/gdiris.gdextension"));

        write_file(&project.path().join(EXTENSION_MANIFEST), "").unwrap();
        assert_eq!(resolve_project(project.path()).unwrap(), project.path());
    }
}
