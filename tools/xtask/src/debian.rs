//! Installs missing programs on Debian. On other systems, a missing program is an error.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::command_line::CommandLine;
use crate::environment::find_program;
use crate::process::{capture_output, run_installer};

pub fn is_debian() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|text| text.lines().any(|line| line == "ID=debian"))
}

/// Installs `packages` unless `program` is on `PATH`.
pub fn ensure_program(program: &str, packages: &[&str]) -> Result<()> {
    if find_program(program).is_some() {
        return Ok(());
    }
    install_packages(program, packages)
}

/// Installs `packages`. On other systems than Debian, returns an error that names `requirement`.
pub fn install_packages(requirement: &str, packages: &[&str]) -> Result<()> {
    let package_list = packages.join(" ");
    ensure!(is_debian(), "{requirement} is required: install it (Debian packages: {package_list})");
    eprintln!("Installing {package_list}");

    let is_root = capture_output(Command::new("id").arg("-u"))? == "0";
    let prefix = if is_root { CommandLine::default() } else { CommandLine::new("sudo") };
    let apt_get = prefix.args(["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    run_installer(apt_get.to_command().args(["update", "-qq"]))?;
    run_installer(apt_get.to_command().args(["install", "-qq", "--no-install-recommends"]).args(packages))
}
