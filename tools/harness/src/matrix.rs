//! `tools/compare --matrix`: compares packs under several profiles and conditions in parallel, one line for each cell.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result};
use gdiris_scenes::CaptureConfig;

use crate::compare::{self, Comparison, ComparisonStatus};
use crate::corpus;
use crate::godot::{Godot, Job};
use crate::summary::TestSummary;
use crate::table::CONDITIONS;

/// The name in `--profiles` that selects no profile.
const DEFAULT_PROFILE: &str = "default";

#[derive(clap::Args)]
pub struct MatrixArgs {
    /// Compares every pack in a directory under each of --profiles and --conditions, and prints one line for each
    #[arg(long, value_name = "DIRECTORY", conflicts_with_all = ["pack", "profile", "table"])]
    pub matrix: Option<PathBuf>,
    /// The profiles of the matrix: default, highest, or a name
    #[arg(long, value_delimiter = ',', default_value = "default,highest", requires = "matrix")]
    profiles: Vec<String>,
    /// The conditions of the matrix
    #[arg(long, value_delimiter = ',', default_value = "noon,night,valley", requires = "matrix")]
    #[arg(value_parser = CONDITIONS.map(|(name, _)| name))]
    conditions: Vec<String>,
    /// Runs only the cells whose names, PACK/PROFILE/CONDITION, contain one of these texts
    #[arg(long, value_name = "TEXT,...", value_delimiter = ',', requires = "matrix")]
    only: Vec<String>,
    /// The number of processes that render the matrix at the same time
    #[arg(long, default_value_t = NonZeroUsize::MIN, requires = "matrix")]
    jobs: NonZeroUsize,
}

/// The cells of one pack and profile. They run in one process, so their shaders are compiled once.
struct CellGroup {
    names: Vec<String>,
    jobs: Vec<Job>,
}

/// Returns whether every cell matches. An unsupported cell fails. `base_job` gives the size and the frame count.
pub fn run(godot: &Godot, arguments: &MatrixArgs, base_job: &Job) -> Result<bool> {
    let queue = Mutex::new(create_groups(godot, arguments, base_job)?.into_iter());
    let take_group = || queue.lock().expect("no worker panics").next();
    let summary = Mutex::new(TestSummary::default());
    let run_worker = || {
        while let Some(group) = take_group() {
            let comparisons = compare::compare_jobs(godot, &group.jobs);
            let mut summary = summary.lock().expect("no worker panics");
            for (index, name) in group.names.iter().enumerate() {
                let (is_match, text) = match &comparisons {
                    Ok(comparisons) => describe_comparison(&comparisons[index]),
                    Err(error) => (false, format!("{error:#}")),
                };
                summary.record_line(
                    &format!("{name:<36} {}", text.lines().next().unwrap_or_default()),
                    is_match,
                );
                if let Ok(comparisons) = &comparisons
                    && base_job.dump_buffers
                    && !is_match
                    && let Err(error) = compare::print_buffer_differences(&comparisons[index].result)
                {
                    println!("cannot compare the buffers: {error:#}");
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..arguments.jobs.get() {
            scope.spawn(run_worker);
        }
    });
    println!("images are in {}", godot.work_directory.join("matrix").display());
    Ok(summary.into_inner()?.print_totals())
}

fn describe_comparison(comparison: &Comparison) -> (bool, String) {
    match &comparison.status {
        ComparisonStatus::Rendered(difference) => (difference.is_match(), difference.to_string()),
        ComparisonStatus::Unsupported(reason) => (false, format!("unsupported: {reason}")),
        ComparisonStatus::Failed(reason) => (false, reason.clone()),
    }
}

fn create_groups(godot: &Godot, arguments: &MatrixArgs, base_job: &Job) -> Result<Vec<CellGroup>> {
    let mut groups = Vec::new();
    for (pack_name, pack) in corpus::list_packs(arguments.matrix.as_deref().context("--matrix is required")?)?
    {
        let mut selected_profiles = Vec::new();
        for label in &arguments.profiles {
            let profile = Some(label.clone()).filter(|name| name != DEFAULT_PROFILE);
            let capture = CaptureConfig { pack: pack.clone(), profile, ..base_job.capture.clone() };
            // `highest` equals `default` in a pack without profiles.
            let profile = capture.resolve_profile();
            if selected_profiles.contains(&profile) {
                continue;
            }
            selected_profiles.push(profile);
            let mut group = CellGroup { names: Vec::new(), jobs: Vec::new() };
            for (condition, apply_condition) in CONDITIONS {
                let name = format!("{pack_name}/{label}/{condition}");
                let is_selected = arguments.conditions.iter().any(|selected| selected == condition)
                    && (arguments.only.is_empty() || arguments.only.iter().any(|text| name.contains(text)));
                if is_selected {
                    let output_directory = godot.work_directory.join("matrix").join(&name);
                    let mut job = Job { capture: capture.clone(), output_directory, ..base_job.clone() };
                    apply_condition(&mut job.capture);
                    group.jobs.push(job);
                    group.names.push(name);
                }
            }
            if !group.jobs.is_empty() {
                groups.push(group);
            }
        }
    }
    Ok(groups)
}
