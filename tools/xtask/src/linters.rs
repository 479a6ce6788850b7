//! Installs and runs the formatters and linters for Rust, GDScript and shell scripts.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cargo::create_release_command;
use crate::debian::ensure_program;
use crate::environment::{find_program, get_executable_path, get_variable, is_executable};
use crate::paths::Paths;
use crate::process::{capture_output, run_command};
use crate::python::{ensure_python_tool, get_executable_directory};

const GDSCRIPT_DIRECTORIES: [&str; 2] = ["godot-project", "tests"];

/// Installs shellcheck, and gdtoolkit in a virtual environment in the cache directory, if they are missing.
pub fn ensure_linters(paths: &Paths) -> Result<()> {
    ensure_program("shellcheck", &["shellcheck"])?;
    if is_executable(&get_python_tool_path(paths, "gdlint")) {
        return Ok(());
    }
    ensure_python_tool(paths, "gdlint", &["gdtoolkit==4.*", "setuptools"])
}

/// Requires the repository to be the current directory.
pub fn run_linters(paths: &Paths) -> Result<()> {
    run_command(Command::new("cargo").args(["fmt", "--all", "--check"]))?;
    run_command(create_release_command(paths, "clippy").args([
        "--workspace",
        "--all-targets",
        "--",
        "--deny",
        "warnings",
    ]))?;
    check_documentation(paths)?;
    run_command(Command::new(get_python_tool_path(paths, "gdlint")).args(GDSCRIPT_DIRECTORIES))?;
    run_command(
        Command::new(get_python_tool_path(paths, "gdformat")).arg("--check").args(GDSCRIPT_DIRECTORIES),
    )?;
    let shell_scripts = capture_output(Command::new("git").args(["grep", "-l", "^#!/usr/bin/env bash"]))?;
    run_command(Command::new("shellcheck").args(shell_scripts.lines()))
}

fn check_documentation(paths: &Paths) -> Result<()> {
    let mut rustdoc_flags = get_variable("RUSTDOCFLAGS").unwrap_or_default();
    rustdoc_flags.push(" --deny warnings");
    let mut command = create_release_command(paths, "doc");
    command.args(["--no-deps", "--document-private-items", "--workspace"]);
    run_command(command.env("RUSTDOCFLAGS", rustdoc_flags))
}

/// A tool on `PATH` takes precedence over the one in the virtual environment.
fn get_python_tool_path(paths: &Paths, name: &str) -> PathBuf {
    find_program(name).unwrap_or_else(|| get_executable_path(&get_executable_directory(paths), name))
}
