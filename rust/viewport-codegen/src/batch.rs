//! Splits a geometry stage into batches.

use std::slice;
use std::sync::Arc;

use gdiris_pack::plan::{Bindings, Draw, GeometryKind, GeometryStage, SamplerSource, Size, TextureId};
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_render_graph::DrawOutput;
use gdiris_translate::back::godot::{SamplerUse, TranslatedProgram};

use crate::packing::{OutputPacking, PackingLimits, UnsupportedBlend};
use crate::resolve::{Resolve, generate_resolves};

/// The draw of one kind of geometry, with its translated program.
#[derive(Clone)]
pub struct BatchDraw {
    pub draw: Draw,
    pub program: Arc<TranslatedProgram>,
    /// The outputs that the program declares and whose targets are read.
    pub outputs: Vec<DrawOutput>,
}

impl BatchDraw {
    /// Each sampler that is bound to one of the plan's textures, with that texture.
    pub fn sampled_textures(&self) -> impl Iterator<Item = (&SamplerUse, TextureId)> {
        list_sampled_textures(&self.program, &self.draw.bindings)
    }

    fn is_opaque(&self) -> bool {
        self.draw.writes_depth && self.outputs.iter().all(|output| output.target.blend.is_none())
    }
}

/// Returns each sampler of `program` that `bindings` binds to one of the plan's textures, with that texture.
pub fn list_sampled_textures<'a>(
    program: &'a TranslatedProgram,
    bindings: &'a Bindings,
) -> impl Iterator<Item = (&'a SamplerUse, TextureId)> {
    program.samplers.iter().filter_map(|sampler| match bindings.sampler(&sampler.name)?.source {
        SamplerSource::Texture(texture) => Some((sampler, texture)),
        SamplerSource::Surface(_) => None,
    })
}

/// Consecutive draws of one stage that share their passes and attachments.
#[derive(Clone)]
pub struct Batch {
    pub stage: GeometryStage,
    /// The size of the attachments.
    pub size: Size,
    pub draws: Vec<BatchDraw>,
    pub packing: OutputPacking,
    /// The stencil value that the first draw group writes. Each further group writes the next value.
    pub first_stencil: u32,
    pub resolves: Vec<Resolve>,
}

impl Batch {
    /// Returns the index of the draw for `kind`.
    pub fn find_draw(&self, kind: GeometryKind) -> Option<usize> {
        self.draws.iter().position(|draw| draw.draw.kind == kind)
    }

    /// The number of passes, each of which needs a SubViewport. It is at least 1.
    pub fn pass_count(&self) -> usize {
        self.packing.attachment_formats().len()
    }

    /// The passes that must run if draw `draw_index` has geometry, in increasing order. There is at least one.
    pub fn draw_passes(&self, draw_index: usize) -> Vec<usize> {
        self.packing.draw_passes(draw_index)
    }

    /// See [`OutputPacking::is_blended`].
    pub fn is_blended(&self) -> bool {
        self.packing.is_blended
    }

    /// Whether any draw writes to the depth buffer.
    pub fn writes_depth(&self) -> bool {
        self.draws.iter().any(|draw| draw.draw.writes_depth)
    }

    /// The lowest stencil value above those of this batch.
    pub(crate) fn next_stencil(&self) -> u32 {
        self.first_stencil + self.packing.groups.len() as u32
    }
}

/// Splits the `draws` of `stage` into batches. `previous_batch` is the last batch of the earlier stages.
///
/// A draw joins the batch before it, unless that would raise the pass count or the bandwidth of one of their draws.
pub fn split_stage(
    stage: GeometryStage,
    draws: Vec<BatchDraw>,
    plan: &FramePlan,
    limits: PackingLimits,
    previous_batch: Option<&Batch>,
) -> Result<Vec<Batch>, Diagnostic> {
    let mut runs: Vec<(Vec<BatchDraw>, OutputPacking)> = Vec::new();
    for draw in draws {
        let run_count = runs.len();
        let separate_packing = pack_outputs(stage, slice::from_ref(&draw), run_count == 0, plan, limits)?;
        // An instance has one material for each batch, so the copies of an instanced draw need separate batches.
        if let Some((run_draws, run_packing)) = runs.last_mut()
            && run_draws.iter().all(|other| other.draw.kind != draw.draw.kind)
        {
            let merged_draws = [run_draws.as_slice(), slice::from_ref(&draw)].concat();
            let merged_packing = pack_outputs(stage, &merged_draws, run_count == 1, plan, limits)?;
            let separate_costs = (0..run_draws.len())
                .map(|index| run_packing.estimate_cost(index))
                .chain([separate_packing.estimate_cost(0)]);
            let is_merge_free = separate_costs.enumerate().all(|(index, separate_cost)| {
                let merged_cost = merged_packing.estimate_cost(index);
                // Opaque draws must share a depth buffer, even if that widens their attachments.
                merged_cost.pass_count <= separate_cost.pass_count
                    && (merged_cost.bytes_per_pixel <= separate_cost.bytes_per_pixel
                        || !merged_packing.is_blended)
            });
            if is_merge_free && merged_packing.is_blended == run_packing.is_blended {
                *run_draws = merged_draws;
                *run_packing = merged_packing;
                continue;
            }
        }
        runs.push((vec![draw], separate_packing));
    }

    let resolution = plan.settings.shadow.resolution;
    let size = if stage.is_shadow() { Size::fixed([resolution, resolution, 1]) } else { Size::VIEW };
    // Some drivers copy the stencil buffer along with the depth buffer. A batch must therefore not reuse the stencil
    // values of a batch whose depth it inherits. The sky writes no depth, so its batches can reuse theirs.
    let mut first_stencil = previous_batch.filter(|_| stage.keeps_depth()).map_or(1, Batch::next_stencil);
    let mut batches = Vec::new();
    for (draws, packing) in runs {
        let resolves = generate_resolves(&packing, first_stencil, plan);
        let batch = Batch { stage, size, draws, packing, first_stencil, resolves };
        if stage != GeometryStage::Sky {
            first_stencil = batch.next_stencil();
        }
        batches.push(batch);
    }
    Ok(batches)
}

/// Chooses between an opaque and a blended packing for `draws`. `is_first_batch` refers to the batches of `stage`.
fn pack_outputs(
    stage: GeometryStage,
    draws: &[BatchDraw],
    is_first_batch: bool,
    plan: &FramePlan,
    limits: PackingLimits,
) -> Result<OutputPacking, Diagnostic> {
    let to_diagnostic = |UnsupportedBlend { draw_index }| {
        Diagnostic::unsupported(format!(
            "{} blends colour by the destination's alpha or scales the destination by itself, \
             which Godot's spatial shaders cannot do",
            plan[draws[draw_index].draw.program].name
        ))
    };
    let outputs: Vec<_> = draws.iter().map(|draw| draw.outputs.clone()).collect();
    let blended_packing = OutputPacking::new_blended(&outputs, limits).map_err(to_diagnostic)?;
    // Godot clears the depth buffer before its opaque list, so only a batch that inherits no depth can use that list.
    let can_be_opaque = is_first_batch && !stage.keeps_depth() && draws.iter().all(BatchDraw::is_opaque);
    // The opaque list has a depth prepass, which costs more than it saves for a shadow map with little or no color.
    let bytes_per_pixel: usize =
        blended_packing.attachment_formats().iter().map(|format| format.bytes_per_pixel()).sum();
    let is_narrow_shadow = stage.is_shadow() && bytes_per_pixel <= size_of::<u32>();
    if can_be_opaque && !is_narrow_shadow {
        OutputPacking::new_opaque(&outputs, limits).map_err(to_diagnostic)
    } else {
        Ok(blended_packing)
    }
}
