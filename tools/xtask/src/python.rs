//! A virtual environment in the cache directory, for the tools that are distributed as Python packages.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::debian::{ensure_program, install_packages};
use crate::environment::{get_executable_path, is_executable};
use crate::paths::Paths;
use crate::process::{run_command, run_installer};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The virtual environment's directory of executables, which need not exist.
pub fn get_executable_directory(paths: &Paths) -> PathBuf {
    paths.cache.join("python").join(if cfg!(windows) { "Scripts" } else { "bin" })
}

/// Installs `requirements` in the virtual environment, unless it has the executable `name`.
pub fn ensure_python_tool(paths: &Paths, name: &str, requirements: &[&str]) -> Result<()> {
    let directory = get_executable_directory(paths);
    if is_executable(&get_executable_path(&directory, name)) {
        return Ok(());
    }
    ensure_program(PYTHON, &["python3"])?;
    if run_command(Command::new(PYTHON).args(["-c", "import ensurepip"]).stderr(Stdio::null())).is_err() {
        install_packages("Python's venv module", &["python3-venv"])?;
    }
    run_installer(Command::new(PYTHON).args(["-m", "venv"]).arg(paths.cache.join("python")))?;
    let mut pip = Command::new(get_executable_path(&directory, "pip"));
    run_installer(pip.args(["install", "--quiet", "--disable-pip-version-check"]).args(requirements))
}
