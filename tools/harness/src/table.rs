//! `tools/compare --table`: compares every pack in a directory with the reference, and prints a Markdown table.

use std::path::Path;

use anyhow::Result;
use gdiris_pack::Pack;
use gdiris_scenes::CaptureConfig;

use crate::compare::{self, ComparisonStatus};
use crate::corpus;
use crate::godot::{Godot, Job};
use crate::summary::TestSummary;

pub type ApplyCondition = fn(&mut CaptureConfig);

/// The title of each column, and the function that modifies the default capture for it.
pub const CONDITIONS: [(&str, ApplyCondition); 6] = [
    ("noon", |_| {}),
    ("dusk", |capture| capture.world.time = 12300.0),
    ("night", |capture| capture.world.time = 18000.0),
    ("rain", |capture| capture.world.rain = 1.0),
    // At noon the light is exactly parallel to every wall, so rounding decides whether a pack shades a wall as lit.
    ("underwater", |capture| {
        capture.view = "underwater".into();
        capture.world.time = 4000.0;
    }),
    ("valley", |capture| {
        capture.scene = "valley".into();
        // The motion per frame is that of a fast flight at 60 frames per second, regardless of `frame_time`.
        capture.velocity = [0.15, 0.0, -0.2].map(|blocks| blocks / capture.frame_time).into();
        capture.yaw_rate = 0.75 / capture.frame_time;
    }),
];

/// Returns whether every rendered cell matches and none failed. `base_capture` gives the size and the frame count.
pub fn run(godot: &Godot, directory: &Path, base_capture: &CaptureConfig) -> Result<bool> {
    let titles: Vec<_> =
        CONDITIONS.iter().map(|(name, _)| *name).chain(["first profile", "last profile"]).collect();
    println!("| Pack | {} |\n|{}", titles.join(" | "), " --- |".repeat(titles.len() + 1));
    let mut notes = Vec::new();
    let mut summary = TestSummary::default();
    for (name, pack) in corpus::list_packs(directory)? {
        let captures = create_captures(&CaptureConfig { pack, ..base_capture.clone() });
        let jobs: Vec<_> = captures
            .into_iter()
            .zip(&titles)
            .map(|(capture, title)| Job {
                capture,
                output_directory: godot.work_directory.join("table").join(&name).join(title),
                ..Job::default()
            })
            .collect();
        let mut cells = Vec::new();
        for (job, comparison) in jobs.iter().zip(compare::compare_jobs(godot, &jobs)?) {
            let text = match &comparison.status {
                ComparisonStatus::Rendered(difference) if difference.is_match() => {
                    summary.passed_count += 1;
                    difference.to_string()
                }
                ComparisonStatus::Rendered(difference) => {
                    summary.failed_count += 1;
                    format!("**{difference}**")
                }
                ComparisonStatus::Unsupported(_) => {
                    summary.skipped_count += 1;
                    "unsupported".into()
                }
                ComparisonStatus::Failed(_) => {
                    summary.failed_count += 1;
                    "**failed**".into()
                }
            };
            cells.push(match job.capture.resolve_profile() {
                Some(profile) => format!("{profile}: {text}"),
                None => text,
            });
            if let ComparisonStatus::Unsupported(reason) | ComparisonStatus::Failed(reason) =
                comparison.status
            {
                let note = format!("- {name}: {reason}\n");
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
        }
        cells.resize(titles.len(), String::new());
        println!("| {name} | {} |", cells.join(" | "));
    }
    println!("\n{}\n{summary}", notes.concat());
    Ok(summary.failed_count == 0)
}

/// Returns one capture for each condition, and then one each for the pack's first and last profile if it has them.
fn create_captures(base_capture: &CaptureConfig) -> Vec<CaptureConfig> {
    let mut captures = Vec::new();
    for (_, apply_condition) in CONDITIONS {
        let mut capture = base_capture.clone();
        apply_condition(&mut capture);
        captures.push(capture);
    }
    if let Ok(pack) = Pack::open(&base_capture.pack) {
        let mut profiles = pack.options().profiles.iter();
        for profile in [profiles.next(), profiles.next_back()].into_iter().flatten() {
            captures.push(CaptureConfig { profile: Some(profile.name.clone()), ..base_capture.clone() });
        }
    }
    captures
}
