//! `tools/generate`: renders random typed programs through both translators and compares with the OpenGL reference.
//!
//! The programs use only operations whose results GLSL defines exactly, so the outputs must be bit-identical.

mod expressions;
mod program;
mod types;

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::buffer::read_buffer;
use crate::compare::{self, Comparison, ComparisonStatus};
use crate::dual_backend_pack::{DualBackendPack, PROGRAM_KINDS};
use crate::godot::{Godot, Job};
use crate::summary::TestSummary;

const TARGETS: [&str; 2] = ["colortex1", "colortex2"];
/// The output size. Each pixel runs the program on different inputs.
const IMAGE_SIZE: [u32; 2] = [16, 16];
/// Keeps each Godot process well within its timeout.
const PROGRAMS_PER_PROCESS: usize = 50;

/// Tests one program per seed, and returns whether all passed.
pub fn run(godot: &Godot, seeds: Range<u64>) -> Result<bool> {
    let mut summary = TestSummary::default();
    for batch in seeds.collect::<Vec<_>>().chunks(PROGRAMS_PER_PROCESS) {
        let jobs = batch.iter().map(|&seed| create_job(godot, seed)).collect::<Result<Vec<_>>>()?;
        for (seed, comparison) in batch.iter().zip(compare::compare_jobs(godot, &jobs)?) {
            let mut failures = Vec::new();
            if let Err(error) = check_comparison(&comparison) {
                failures.push(format!("{error}; see {}", comparison.result.output_directory.display()));
            }
            summary.record_result(&format!("seed {seed}"), &failures);
        }
    }
    Ok(summary.print_totals())
}

fn create_job(godot: &Godot, seed: u64) -> Result<Job> {
    let program = program::Program::new(seed);
    let formats = TARGETS.map(|target| format!("const int {target}Format = RGBA16UI;\n")).concat();
    let fragment_source = format!("{}/*\n{formats}*/", program.fragment_source());
    let mut pack = DualBackendPack::new(|corner| program.build_vertex_source(corner), &fragment_source, "");
    pack.add_final_program(TARGETS, "usampler2D");
    pack.create_job(
        &godot.work_directory.join("generate").join(seed.to_string()),
        IMAGE_SIZE,
        NonZeroU32::MIN,
    )
}

fn check_comparison(Comparison { status, result }: &Comparison) -> Result<()> {
    if let ComparisonStatus::Unsupported(reason) | ComparisonStatus::Failed(reason) = status {
        bail!("{reason}");
    }
    // A full-screen pass writes the alternate buffer of its target.
    let read_outputs =
        |directory: &Path| ["colortex1", "colortex2.alt"].map(|name| read_buffer(directory, name));
    let [geometry_output, fullscreen_output] = read_outputs(&result.output_directory.join("reference"));
    // OpenGL compiles the program twice and occasionally miscompiles one copy, so either result is accepted.
    let expected = [geometry_output?, fullscreen_output?];
    ensure!(
        expected[0].pixels().any(|pixel| pixel != expected[0].get_pixel(0, 0)),
        "every pixel of the reference output has the same value"
    );
    for (actual, kind) in read_outputs(&result.output_directory).into_iter().zip(PROGRAM_KINDS) {
        ensure!(expected.contains(&actual?), "the output of {kind} differs from OpenGL's");
    }
    Ok(())
}
