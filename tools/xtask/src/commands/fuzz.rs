//! `tools/fuzz`.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::cargo::create_release_command;
use crate::paths::Paths;
use crate::process::{capture_output, run_command};

const LIBFUZZER_FLAGS: [&str; 4] =
    ["-max_len=8192", "-timeout=20", "-rss_limit_mb=1024", "-print_final_stats=1"];

/// Writes the seed corpus and the dictionary of `target_name`, then fuzzes it for `duration_seconds`.
pub fn run_fuzzer(paths: &Paths, target_name: &str, duration_seconds: u32) -> Result<()> {
    ensure!(is_cargo_fuzz_installed(), "cargo-fuzz is required: cargo install --locked cargo-fuzz");

    let work_directory = paths.target.join("fuzz").join(target_name);
    let mut write_seeds = create_release_command(paths, "run");
    run_command(write_seeds.args(["--package", "gdiris-fuzzing", "--", target_name]).arg(&work_directory))?;

    let mut dictionary_flag = OsString::from("-dict=");
    dictionary_flag.push(work_directory.join("dictionary"));

    let mut command = Command::new("cargo");
    command.current_dir(&paths.repository).env("RAYON_NUM_THREADS", "1");
    command.args(["fuzz", "run", "--fuzz-dir"]).arg(paths.repository.join("tools/fuzzing/libfuzzer"));
    // Sanitizers require a nightly compiler, and the crates under test contain no unsafe code.
    command.args(["--sanitizer", "none", "--codegen-units", "16"]);
    command.arg(target_name).arg(work_directory.join("corpus"));
    command.arg("--").arg(dictionary_flag).args(LIBFUZZER_FLAGS);
    run_command(command.arg(format!("-max_total_time={duration_seconds}")))
}

/// Asks Cargo, which also finds subcommands that are not on `PATH`.
fn is_cargo_fuzz_installed() -> bool {
    capture_output(Command::new("cargo").args(["fuzz", "--version"]).stderr(Stdio::null())).is_ok()
}
