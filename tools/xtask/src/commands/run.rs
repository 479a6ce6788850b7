//! `tools/run`.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;

use crate::display::has_display;
use crate::harness::Harness;
use crate::paths::Paths;
use crate::process::run_command;

pub fn run_demo(paths: &Paths, arguments: &[OsString]) -> Result<()> {
    let mut harness = Harness::prepare(paths)?;
    // The interactive demo runs until the user closes its window.
    if has_display() && !has_shot_flag(arguments) {
        harness.timeout = Duration::ZERO;
    }
    let mut command = harness.create_command("run")?;
    if !has_display() {
        command.arg("--no-display");
    }
    run_command(command.args(arguments))
}

fn has_shot_flag(arguments: &[OsString]) -> bool {
    arguments
        .iter()
        .any(|argument| argument == "--shot" || argument.as_encoded_bytes().starts_with(b"--shot="))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detects_shot_flag_in_both_forms() {
        assert!(has_shot_flag(&["--shot".into(), "a.png".into()]));
        assert!(has_shot_flag(&["--shot=a.png".into()]));
        assert!(!has_shot_flag(&["--pack".into(), "my --shot pack".into()]));
    }
}
