//! Renders every pack in a directory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gdiris_scenes::CaptureConfig;

use crate::godot::{Godot, Job, JobResult};
use crate::summary::TestSummary;

/// Returns the name and the path of each subdirectory and zip in `directory`, sorted by name.
pub fn list_packs(directory: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries = fs::read_dir(directory).with_context(|| format!("cannot read {}", directory.display()))?;
    let mut packs = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    packs.retain(|path| {
        path.is_dir() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
    });
    packs.sort();
    Ok(packs
        .into_iter()
        .map(|path| (path.file_name().unwrap_or_default().to_string_lossy().into(), path))
        .collect())
}

/// A pack passes if it renders without errors, or if its only error reports an unsupported feature.
pub fn run(godot: &Godot, directory: &Path) -> Result<bool> {
    let packs = list_packs(directory)?;
    let output_directory = godot.work_directory.join("corpus");
    let create_job = |(name, pack): &(String, PathBuf)| Job {
        capture: CaptureConfig {
            pack: pack.clone(),
            size: [480, 270],
            frame_time: 0.5,
            ..CaptureConfig::default()
        },
        output_directory: output_directory.join(name),
        ..Job::default()
    };
    let results = godot.render_jobs(&packs.iter().map(create_job).collect::<Vec<_>>())?;
    println!("images are in {}", output_directory.display());
    let mut summary = TestSummary::default();
    for ((name, _), result) in packs.iter().zip(&results) {
        match result.unsupported_reason() {
            Some(reason) => summary.record_result(&format!("{name} (unsupported: {reason})"), &[]),
            None => summary.record_result(name, &collect_failures(result)),
        }
    }
    Ok(summary.print_totals())
}

fn collect_failures(result: &JobResult) -> Vec<String> {
    let mut failures = result.log_errors.clone();
    if result.status() != "running" {
        failures.push(format!("status: expected \"running\", got {:?}", result.status()));
        return failures;
    }
    match result.read_image() {
        Ok(image) if image.pixels().any(|pixel| pixel != image.get_pixel(0, 0)) => {}
        Ok(_) => failures.push("every pixel of the image has the same colour".into()),
        Err(error) => failures.push(error.to_string()),
    }
    failures
}
