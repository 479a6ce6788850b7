//! The features and sizes that the viewport backend supports.

use gdiris_pack::plan::ProgramFeature;
use gdiris_pack::{Diagnostic, FramePlan};

use crate::Batch;

/// The cull mask of a pass's camera holds the pass index in this bit and those above it. Each lower bit is the render
/// layer of one draw.
pub const PASS_SHIFT: u32 = 24;
/// The maximum number of draws in all batches together.
const MAX_DRAW_COUNT: usize = PASS_SHIFT as usize;
/// The maximum number of passes in one batch: the width of [`crate::ActiveDrawMask::pass_bits`].
const MAX_PASS_COUNT: usize = u128::BITS as usize;
const MAX_STENCIL_VALUE: u32 = u8::MAX as u32;
/// The varying vectors that the Forward+ renderer keeps for itself.
const RESERVED_VARYING_COUNT: u32 = 15;

const _: () =
    assert!(MAX_PASS_COUNT <= 1 << (u32::BITS - PASS_SHIFT), "a pass index must fit in the cull mask");

/// Returns an error if a geometry program needs a feature that spatial shaders lack.
pub fn check_requirements(plan: &FramePlan) -> Result<(), Diagnostic> {
    let Some((program, requirement)) = plan.find_geometry_requirement() else { return Ok(()) };
    let describe_storage = |kind, name| format!("uses the {kind} {name}, which a spatial shader cannot do");
    let reason = match &requirement.feature {
        ProgramFeature::Image(name) => describe_storage("image", name),
        ProgramFeature::StorageBuffer(name) => describe_storage("storage buffer", name),
        ProgramFeature::GeometryStage => "needs a geometry shader, which a spatial shader cannot have".into(),
        ProgramFeature::TessellationStage => {
            "needs tessellation shaders, which a spatial shader cannot have".into()
        }
    };
    Err(Diagnostic::unsupported(format!("{} {reason}", program.name)).at(requirement.location.clone()))
}

/// Returns an error if a program's `varying_count` vectors do not fit a device that has `device_varying_count`.
pub fn check_varyings(
    program_name: &str,
    varying_count: u32,
    device_varying_count: u32,
) -> Result<(), Diagnostic> {
    let available_count = device_varying_count.saturating_sub(RESERVED_VARYING_COUNT);
    if varying_count > available_count {
        return Err(Diagnostic::unsupported(format!(
            "the varyings of {program_name} need {varying_count} vectors, but a spatial shader has \
             {available_count} on this device"
        )));
    }
    Ok(())
}

/// Returns an error if `batches` need more render layers, passes or stencil values than exist.
pub fn check_batches(batches: &[Batch]) -> Result<(), Diagnostic> {
    let draw_count: usize = batches.iter().map(|batch| batch.draws.len()).sum();
    if draw_count > MAX_DRAW_COUNT {
        return Err(Diagnostic::unsupported(format!(
            "the frame has {draw_count} geometry draws, but the viewport backend has render layers for \
             {MAX_DRAW_COUNT}"
        )));
    }
    for batch in batches {
        let stage = batch.stage;
        let pass_count = batch.pass_count();
        if pass_count > MAX_PASS_COUNT {
            return Err(Diagnostic::unsupported(format!(
                "a batch of the {stage:?} stage needs {pass_count} passes, but the viewport backend allows \
                 {MAX_PASS_COUNT}"
            )));
        }
        let last_stencil = batch.next_stencil() - 1;
        if last_stencil > MAX_STENCIL_VALUE {
            return Err(Diagnostic::unsupported(format!(
                "a batch of the {stage:?} stage needs stencil value {last_stencil}, but the maximum is \
                 {MAX_STENCIL_VALUE}"
            )));
        }
    }
    Ok(())
}
