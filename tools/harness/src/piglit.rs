//! `tools/piglit`: runs piglit's execution tests for GLSL 1.20 and 1.30 as packs, through both translators.

mod pack_builder;
mod parser;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::buffer::read_buffer;
use crate::dual_backend_pack::PROGRAM_KINDS;
use crate::files::list_files;
use crate::godot::{Godot, JobResult};
use crate::summary::TestSummary;
use parser::ShaderTest;

/// The fraction of the tests that each translator must pass, not counting skipped tests.
const MIN_PASS_RATE: f64 = 0.98;
/// Tests share a pack because compiling a spatial shader takes far longer than running a test.
const TESTS_PER_PACK: usize = 14;
/// Keeps each Godot process well within its timeout.
const PACKS_PER_PROCESS: usize = 30;
const TEST_NAME_PREFIXES: [&str; 2] = ["glsl-1.20/execution/", "glsl-1.30/execution/"];

/// A test that failed in at least one kind of program.
struct FailedTest<'a> {
    test: &'a ShaderTest,
    /// The failure message, if any, for each of [`PROGRAM_KINDS`].
    messages: [Option<String>; 2],
}

/// Runs the tests whose names contain `filter`, and returns whether both translators reach [`MIN_PASS_RATE`].
pub fn run(godot: &Godot, piglit_directory: &Path, filter: &str) -> Result<bool> {
    let mut tests = Vec::new();
    let mut skipped_by_reason = BTreeMap::<String, Vec<String>>::new();
    for path in list_files(piglit_directory)? {
        let path_text = path.to_string_lossy();
        if let Some((_, relative_path)) = path_text.split_once("tests/spec/")
            && let Some(name) = relative_path.strip_suffix(".shader_test")
            && TEST_NAME_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && name.contains(filter)
        {
            match ShaderTest::parse(name, &String::from_utf8_lossy(&fs::read(&path)?)) {
                Ok(test) => tests.push(test),
                Err(reason) => skipped_by_reason.entry(reason.to_string()).or_default().push(name.into()),
            }
        }
    }
    ensure!(
        !tests.is_empty(),
        "{} has no supported test whose name contains {filter:?}",
        piglit_directory.display()
    );

    let (batchable_tests, isolated_tests): (Vec<_>, Vec<_>) =
        tests.iter().partition(|test| pack_builder::can_share_pack(test));
    let batches = batchable_tests
        .chunk_by(|a, b| a.version == b.version)
        .flat_map(|same_version| same_version.chunks(TESTS_PER_PACK));
    let mut failures = run_test_groups(godot, "isolated", &isolated_tests.chunks(1).collect::<Vec<_>>())?;
    // One test can make its whole batch fail, so each failed test of a batch is run again in its own pack.
    let batch_failures = run_test_groups(godot, "batch", &batches.collect::<Vec<_>>())?;
    let retries: Vec<_> = batch_failures.iter().map(|failure| std::slice::from_ref(&failure.test)).collect();
    failures.extend(run_test_groups(godot, "retry", &retries)?);

    for (reason, names) in &skipped_by_reason {
        println!("skipped {} (not expressible in a pack: {reason})", names.len());
    }
    let output_directory = godot.work_directory.join("piglit");
    fs::write(output_directory.join("skipped.json"), serde_json::to_vec_pretty(&skipped_by_reason)?)?;
    println!("packs, results and the names of the skipped tests are in {}", output_directory.display());
    let total_count = tests.len();
    let mut meets_pass_rate = true;
    for (kind_index, kind) in PROGRAM_KINDS.iter().enumerate() {
        let mut passed_count = total_count;
        for failure in &failures {
            if let Some(message) = &failure.messages[kind_index] {
                println!("FAILED in {kind}: {}: {message}", failure.test.name);
                passed_count -= 1;
            }
        }
        let percentage = 100.0 * passed_count as f64 / total_count as f64;
        println!("{kind}: {passed_count} of {total_count} pass ({percentage:.1}%)");
        meets_pass_rate &= passed_count as f64 >= MIN_PASS_RATE * total_count as f64;
    }
    let summary = TestSummary {
        passed_count: total_count - failures.len(),
        failed_count: failures.len(),
        skipped_count: skipped_by_reason.values().map(Vec::len).sum(),
    };
    println!("{summary}");
    Ok(meets_pass_rate)
}

/// Runs each of `groups` as one pack, and returns the tests that fail. `phase` labels the progress and the results.
fn run_test_groups<'a>(
    godot: &Godot,
    phase: &str,
    groups: &[&[&'a ShaderTest]],
) -> Result<Vec<FailedTest<'a>>> {
    let phase_directory = godot.work_directory.join("piglit").join(phase);
    let mut failures = Vec::new();
    for (process_index, process_groups) in groups.chunks(PACKS_PER_PROCESS).enumerate() {
        eprintln!(
            "{phase}: {} of {} packs done, {} tests failed",
            process_index * PACKS_PER_PROCESS,
            groups.len(),
            failures.len()
        );
        let mut jobs = Vec::new();
        for tests in process_groups {
            jobs.push(pack_builder::create_job(tests, &phase_directory.join(&tests[0].name))?);
        }
        for (tests, result) in process_groups.iter().zip(godot.render_jobs(&jobs)?) {
            let mut first_row = 0;
            for &test in *tests {
                let messages = pack_builder::SAMPLE_BUFFERS.map(|buffer_name| {
                    check_probes(test, &result, buffer_name, first_row).err().map(|error| error.to_string())
                });
                first_row += test.probes.len() as u32;
                if let Some(message) = messages.iter().flatten().next() {
                    eprintln!("{phase}: {}: {message}", test.name);
                    failures.push(FailedTest { test, messages });
                }
            }
        }
    }
    Ok(failures)
}

/// Checks the probes of `test`, whose samples start at `first_row` of the buffer `buffer_name`.
fn check_probes(test: &ShaderTest, result: &JobResult, buffer_name: &str, first_row: u32) -> Result<()> {
    ensure!(result.log_errors.is_empty(), "{}", result.log_errors.join(" "));
    let samples = read_buffer(&result.output_directory, buffer_name)?;
    for (row, probe) in (first_row..).zip(&test.probes) {
        for column in 0..samples.width() {
            let texel = samples
                .get_pixel_checked(column, row)
                .with_context(|| format!("{buffer_name} has no row {row}"))?;
            let actual = pack_builder::decode_sample(texel.0).unwrap_or(probe.background);
            let is_within_tolerance = probe
                .expected
                .iter()
                .zip(actual)
                .zip(probe.tolerance)
                .all(|((expected, actual), tolerance)| (expected - actual).abs() <= tolerance);
            ensure!(
                is_within_tolerance,
                "probe at {:?}: expected {:?}, got {actual:?}",
                probe.area,
                probe.expected
            );
        }
    }
    Ok(())
}
