//! `tools/compare`: renders captures with gdiris and with the OpenGL reference, and measures the difference.

use anyhow::{Context, Result, bail};
use gdiris_scenes::CaptureConfig;
use serde_json::Value;

use crate::buffer::read_buffer;
use crate::difference::{self, Difference};
use crate::godot::{Godot, IMAGE_FILE, Job, JobResult};
use crate::reference;

pub enum ComparisonStatus {
    /// Both renderers produced an image.
    Rendered(Difference),
    /// The pack needs an unsupported feature.
    Unsupported(String),
    Failed(String),
}

pub struct Comparison {
    pub status: ComparisonStatus,
    pub result: JobResult,
}

/// Renders `jobs` with both renderers. Writes [`IMAGE_FILE`], `reference.png` and `error.png` to each output directory.
pub fn compare_jobs(godot: &Godot, jobs: &[Job]) -> Result<Vec<Comparison>> {
    let results = godot.render_jobs(jobs)?;
    let rendered_jobs = jobs.iter().zip(&results).filter(|(_, result)| result.status() == "running");
    let captures = rendered_jobs.map(|(job, _)| CaptureConfig {
        output: Some(job.output_directory.join("reference.png")),
        dump_directory: job.dump_buffers.then(|| job.output_directory.join("reference")),
        ..job.capture.clone()
    });
    let output = reference::run(&captures.collect::<Vec<_>>(), &[])?;
    for line in String::from_utf8_lossy(&output.stderr).lines() {
        if line.starts_with("error") || line.ends_with("failed") {
            eprintln!("reference: {line}");
        }
    }
    let mut comparisons = Vec::new();
    for result in results {
        let status = match result.unsupported_reason() {
            Some(reason) => ComparisonStatus::Unsupported(reason.trim_start_matches("error: ").into()),
            None => match compare_images(&result) {
                Ok(difference) => ComparisonStatus::Rendered(difference),
                Err(error) => ComparisonStatus::Failed(error.to_string()),
            },
        };
        comparisons.push(Comparison { status, result });
    }
    Ok(comparisons)
}

/// Measures the difference between the two images of `result`, and writes their error map.
fn compare_images(result: &JobResult) -> Result<Difference> {
    if let Some(error) = result.log_errors.first() {
        bail!("{error}");
    }
    let expected = image::open(result.output_directory.join("reference.png"))
        .context("the reference did not write reference.png")?
        .into_rgb8();
    let actual = result.read_image()?;
    let difference = Difference::from_images(&actual, &expected)?;
    difference::create_error_map(&actual, &expected).save(result.output_directory.join("error.png"))?;
    Ok(difference)
}

/// Compares one capture, prints the difference, and returns whether the images match.
pub fn run(godot: &Godot, capture: CaptureConfig, compare_buffers: bool) -> Result<bool> {
    let pack_name = capture.pack.file_name().context("--pack is required")?;
    let output_directory = godot.work_directory.join("compare").join(pack_name);
    let job = Job { capture, dump_buffers: compare_buffers, output_directory, ..Job::default() };
    let Comparison { status, result } = compare_jobs(godot, std::slice::from_ref(&job))?.remove(0);
    let difference = match status {
        ComparisonStatus::Rendered(difference) => difference,
        ComparisonStatus::Unsupported(reason) | ComparisonStatus::Failed(reason) => bail!("{reason}"),
    };
    if compare_buffers {
        print_buffer_differences(&result)?;
    }
    println!("mean error and pixels within {}: {difference}", difference::PIXEL_TOLERANCE);
    println!("{IMAGE_FILE}, reference.png and error.png are in {}", job.output_directory.display());
    Ok(difference.is_match())
}

/// Prints the difference of each buffer with the last program that wrote it, in pass order.
pub fn print_buffer_differences(result: &JobResult) -> Result<()> {
    fn get_elements(array: &Value) -> &[Value] {
        array.as_array().map_or(&[], Vec::as_slice)
    }
    let reference_directory = result.output_directory.join("reference");
    let steps = get_elements(&result.report["order"]);
    for (index, step) in steps.iter().enumerate() {
        for target in get_elements(&step["targets"]) {
            let is_overwritten =
                steps[index + 1..].iter().any(|later| get_elements(&later["targets"]).contains(target));
            if !is_overwritten
                && let Some(name) = target.as_str()
                && let Ok(actual) = read_buffer(&result.output_directory, name)
                && let Ok(expected) = read_buffer(&reference_directory, name)
            {
                let difference = Difference::from_buffers(&actual, &expected)?;
                let suffix = if difference.is_match() { "" } else { "  differs" };
                let program = step["program"].as_str().unwrap_or_default();
                println!("{program:<20} {name:<18} {difference}{suffix}");
            }
        }
    }
    Ok(())
}
