//! Runs the OpenGL reference. It is a separate process because it loads its own driver libraries.

use std::fs;
use std::process::Output;

use anyhow::Result;
use gdiris_scenes::CaptureConfig;

use crate::godot::parse_command_variable;

/// Runs the command in `GDIRIS_REFERENCE` with `flags` on `captures`.
pub fn run(captures: &[CaptureConfig], flags: &[&str]) -> Result<Output> {
    let job_file = tempfile::NamedTempFile::new()?;
    fs::write(&job_file, serde_json::to_vec(captures)?)?;
    Ok(parse_command_variable("GDIRIS_REFERENCE")?.args(flags).arg("--jobs").arg(job_file.path()).output()?)
}
