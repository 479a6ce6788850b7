//! Generates everything that the viewport backend needs to draw a pack's geometry with Godot's spatial shaders.
//!
//! A spatial shader has one color output, while a geometry program may have many. The draws of a stage are therefore
//! grouped into batches ([`Batch`]). A batch is drawn in one or more passes, each by a SubViewport with its own
//! intermediate attachment. [`OutputPacking`] assigns the programs' output channels to those attachments, a
//! [`SpatialShader`] encodes them, and a full-screen [`Resolve`] decodes them into the pack's targets.

mod batch;
mod draw_mask;
mod dump;
mod limits;
mod packing;
mod partition;
mod resolve;
mod spatial;
#[cfg(test)]
mod tests;
mod translator;

use std::ops::Range;
use std::sync::Arc;

use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_render_graph::{RenderGraph, StageSchedule};

pub use batch::{Batch, BatchDraw};
pub use draw_mask::ActiveDrawMask;
pub use gdiris_render_graph::{GraphSettings, Summary};
pub use gdiris_shell::ShaderVariantKey;
pub use limits::PASS_SHIFT;
pub use packing::{AttachmentFormat, OutputPacking, PackingLimits};
pub use resolve::{Resolve, ResolveMode};
pub use spatial::{SpatialShader, UniformStorage};
use translator::ViewportTranslator;

#[derive(Clone, Debug)]
pub struct CodegenSettings {
    /// The prefix of every global shader parameter's name. Packs that run at the same time need different prefixes.
    pub prefix: String,
    pub packing_limits: PackingLimits,
    /// Whether the driver may propagate a NaN through `min`, `max` and `clamp`, as software drivers do.
    pub keeps_nans: bool,
    /// The number of varying vectors that the device has, including those that Godot reserves.
    pub device_varying_count: u32,
}

impl Default for CodegenSettings {
    fn default() -> Self {
        Self {
            prefix: "iris0_".into(),
            packing_limits: PackingLimits::WIDE,
            keeps_nans: false,
            device_varying_count: 32,
        }
    }
}

/// Identifies one draw of one batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DrawId {
    /// An index into [`BatchPlan::batches`].
    pub batch: usize,
    /// An index into [`Batch::draws`].
    pub index: usize,
}

/// A render graph, and the batches that draw its geometry stages.
pub struct BatchPlan {
    pub graph: Arc<RenderGraph>,
    /// See [`CodegenSettings::prefix`].
    pub prefix: String,
    /// The batches of all stages, in frame order.
    pub batches: Vec<Batch>,
    /// The range of `batches` for each of the graph's geometry nodes.
    stage_ranges: Vec<Range<usize>>,
}

impl BatchPlan {
    /// Translates `plan`. The error is [`Diagnostic::unsupported`] if the pack is valid but this backend cannot run it.
    pub fn new(
        plan: FramePlan,
        graph_settings: GraphSettings,
        settings: CodegenSettings,
    ) -> Result<Self, Diagnostic> {
        limits::check_requirements(&plan)?;
        let mut translator = ViewportTranslator::new(&settings);
        let graph = Arc::new(RenderGraph::new(plan, graph_settings, &mut translator)?);
        let ViewportTranslator { batches, stage_ranges, .. } = translator;
        limits::check_batches(&batches)?;
        Ok(Self { graph, prefix: settings.prefix, batches, stage_ranges })
    }

    pub fn plan(&self) -> &FramePlan {
        &self.graph.plan
    }

    /// The draws of all batches, in frame order.
    pub fn draws(&self) -> impl Iterator<Item = &BatchDraw> {
        self.batches.iter().flat_map(|batch| &batch.draws)
    }

    /// The ID of each of [`Self::draws`].
    pub fn draw_ids(&self) -> impl Iterator<Item = DrawId> {
        let draw_counts = self.batches.iter().map(|batch| batch.draws.len()).enumerate();
        draw_counts.flat_map(|(batch, count)| (0..count).map(move |index| DrawId { batch, index }))
    }

    /// The render layer of the instances of `draw`: a single bit below [`PASS_SHIFT`]. The draws of a batch have
    /// consecutive bits.
    pub fn draw_layer_mask(&self, draw: DrawId) -> u32 {
        let first_layer: usize = self.batches[..draw.batch].iter().map(|batch| batch.draws.len()).sum();
        1 << (first_layer + draw.index)
    }

    /// The indices of the batches that draw `graph.geometry_nodes[node_index]`.
    pub fn stage_batches(&self, node_index: usize) -> Range<usize> {
        self.stage_ranges[node_index].clone()
    }

    pub fn build_summary(&self) -> Summary {
        self.graph.build_summary(|node_index| {
            let mut schedule = StageSchedule::default();
            for batch in &self.batches[self.stage_batches(node_index)] {
                schedule
                    .pass_counts
                    .extend((0..batch.draws.len()).map(|index| batch.draw_passes(index).len()));
                let targets = batch.resolves.iter().flat_map(|resolve| &resolve.targets);
                schedule.step_targets.push(targets.copied().collect());
            }
            schedule
        })
    }
}
