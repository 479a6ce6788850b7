//! A temporary copy of `tests/integration/game` outside the checkout, with the addon installed.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::files::{copy_directory, list_files};
use crate::godot::{Godot, parse_command_variable};
use crate::log::find_log_errors;

pub struct Game {
    /// Contains `game/`, and is the working directory of every command.
    root_directory: TempDir,
    /// Contains `user://`. It persists between tests, which preserves Godot's shader cache.
    data_directory: PathBuf,
}

impl Game {
    pub fn new(godot: &Godot, repository: &Path) -> Result<Self> {
        let game = Self {
            root_directory: tempfile::tempdir()?,
            data_directory: godot.work_directory.join("trials"),
        };
        copy_directory(&repository.join("tests/integration/game"), &game.resolve_path("game"))?;
        copy_directory(&repository.join("godot-project/addons"), &game.resolve_path("game/addons"))?;
        // The editor writes this file when it first opens a project.
        fs::create_dir(game.resolve_path("game/.godot"))?;
        fs::write(
            game.resolve_path("game/.godot/extension_list.cfg"),
            "res://addons/gdiris/gdiris.gdextension\n",
        )?;
        Ok(game)
    }

    pub fn resolve_path(&self, relative_path: &str) -> PathBuf {
        self.root_directory.path().join(relative_path)
    }

    pub fn copy_pack(&self, destination: &str) -> Result<()> {
        copy_directory(&self.resolve_path("game/shaderpacks/swap"), &self.resolve_path(destination))
    }

    /// Zips the game's pack with a top-level directory, as downloaded packs often have, and returns the zip's path.
    pub fn zip_pack(&self, destination: &str) -> Result<PathBuf> {
        let packs_directory = self.resolve_path("game/shaderpacks");
        let zip_path = self.resolve_path(destination);
        let mut zip = ZipWriter::new(File::create(&zip_path)?);
        for file in list_files(&packs_directory.join("swap"))? {
            zip.start_file_from_path(file.strip_prefix(&packs_directory)?, SimpleFileOptions::default())?;
            zip.write_all(&fs::read(file)?)?;
        }
        zip.finish()?;
        Ok(zip_path)
    }

    /// Returns the command in the environment variable `variable` (one word per line), with this game's directories.
    pub fn create_command(&self, variable: &str) -> Result<Command> {
        let mut command = parse_command_variable(variable)?;
        command.current_dir(self.root_directory.path()).env("PWD", self.root_directory.path());
        command
            .env("XDG_DATA_HOME", &self.data_directory)
            .env("XDG_CONFIG_HOME", self.resolve_path("config"));
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").env_remove("GOANNA_SHADERPACK");
        Ok(command)
    }

    /// Returns the command that starts Godot on this game.
    pub fn create_godot_command(&self) -> Result<Command> {
        let mut command = self.create_command("GDIRIS_GODOT")?;
        command.arg("--path").arg(self.resolve_path("game"));
        Ok(command)
    }
}

/// Runs a script in `test_cases/` and requires a log without errors. `script` is its name and then its arguments.
pub fn run_script(command: &mut Command, script: &[&str]) -> Result<()> {
    run_script_expecting_errors(command, script, &[])
}

/// Like [`run_script`], but each error or warning in the log must contain the corresponding one of `expected_errors`.
pub fn run_script_expecting_errors(
    command: &mut Command,
    script: &[&str],
    expected_errors: &[&str],
) -> Result<()> {
    check_log(&capture_log(command.arg("--").args(script))?, script, expected_errors)
}

/// Like [`run_script`], with a separate render thread. In that mode even an empty project logs an error at exit and
/// leaks two instances of `Object`. Any other leak fails the test.
pub fn run_script_with_render_thread(command: &mut Command, script: &[&str]) -> Result<()> {
    const IGNORED_MESSAGES: [&str; 3] =
        ["(finalize) can only be called", "ObjectDB instances leaked", "thread feature is experimental"];
    let log = capture_log(command.args(["--render-thread", "separate", "--verbose", "--"]).args(script))?;
    let leaks: Vec<_> = log.lines().filter_map(|line| line.strip_prefix("Leaked instance: ")).collect();
    ensure!(
        leaks.len() <= 2 && leaks.iter().all(|leak| leak.starts_with("Object:")),
        "{script:?} leaked {leaks:?}"
    );
    let lines = log.lines().filter(|line| !IGNORED_MESSAGES.iter().any(|message| line.contains(message)));
    check_log(&lines.collect::<Vec<_>>().join("\n"), script, &[])
}

/// Checks that the script finished and logged exactly `expected_errors`, and prints its `@note` lines.
fn check_log(log: &str, script: &[&str], expected_errors: &[&str]) -> Result<()> {
    let actual_errors: Vec<_> = find_log_errors(log).collect();
    let errors_match = actual_errors.len() == expected_errors.len()
        && actual_errors.iter().zip(expected_errors).all(|(line, text)| line.contains(text));
    ensure!(errors_match, "{script:?}: expected the errors {expected_errors:?}, got this log:\n{log}");
    ensure!(log.contains("@done"), "{script:?} did not finish:\n{log}");
    for note in log.lines().filter_map(|line| line.strip_prefix("@note ")) {
        println!("       {note}");
    }
    Ok(())
}

/// Runs `command` and returns its standard output and standard error. Fails unless it exits with 0.
pub fn capture_log(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    // Removes the lines that --verbose prints for each of the engine's shaders.
    let lines =
        log.lines().filter(|line| !line.starts_with("Loading cache for") && !line.contains(") SHA256: "));
    let log = lines.collect::<Vec<_>>().join("\n");
    ensure!(output.status.success(), "Godot exited with a failure ({}):\n{log}", output.status);
    Ok(log)
}
