//! `tools/run`: opens the interactive demo, or renders one image.

use std::fs;

use anyhow::{Context, Result};
use gdiris_scenes::CaptureConfig;

use crate::godot::{Godot, Job};

const DEFAULT_PACK: &str = "res://addons/gdiris/packs/default";

pub fn run(godot: &Godot, mut capture: CaptureConfig, no_display: bool) -> Result<bool> {
    if let Some(pack) = std::env::var_os("GOANNA_SHADERPACK").filter(|pack| !pack.is_empty()) {
        capture.pack = pack.into();
    }
    match capture.pack.to_str() {
        Some("") => capture.pack = DEFAULT_PACK.into(),
        Some("none") => capture.pack.clear(),
        _ => {}
    }
    let image_path = capture.output.clone().or_else(|| no_display.then(|| "shot.png".into()));
    let output_directory = tempfile::tempdir_in(&godot.work_directory)?;
    let job = Job {
        dump_buffers: capture.dump_directory.is_some(),
        output_directory: output_directory.path().into(),
        capture,
        ..Job::default()
    };
    let Some(image_path) = image_path else { return godot.open_demo(&job) };

    let result = godot.render_jobs(std::slice::from_ref(&job))?.remove(0);
    let log = fs::read_to_string(result.output_directory.join("godot.log"))?;
    for line in log.lines().filter(|line| *line != "@done") {
        eprintln!("{line}");
    }
    result
        .read_image()?
        .save(&image_path)
        .with_context(|| format!("cannot write {}", image_path.display()))?;
    println!("wrote {}", image_path.display());
    if let Some(dump_directory) = &job.capture.dump_directory {
        fs::create_dir_all(dump_directory)?;
        for entry in fs::read_dir(&result.output_directory)? {
            let entry = entry?;
            fs::copy(entry.path(), dump_directory.join(entry.file_name()))?;
        }
    }
    Ok(result.log_errors.is_empty() && result.status() != "failed")
}
