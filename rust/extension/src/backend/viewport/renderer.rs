//! The render-thread half of the viewport backend.
//!
//! Godot draws the SubViewports of the passes after the frame has begun, so the renderer suspends the frame at each
//! batch that has geometry. The compositor effect of the batch's last active pass resolves it and resumes the frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use gdiris_pack::Diagnostic;
use gdiris_render_graph::Summary;
use gdiris_viewport_codegen::{ActiveDrawMask, BatchPlan};
use godot::classes::CompositorEffect;
use godot::classes::compositor_effect::EffectCallbackType;
use godot::prelude::*;
use image::RgbaImage;
use rayon::prelude::*;

use super::attachments::{AttachmentClearer, AttachmentStatus, BatchAttachments};
use super::sampler_bindings::GlobalSamplerBindings;
use crate::render::commands::CommandRecorder;
use crate::render::effects::{EffectClass, create_effect};
use crate::render::geometry::{GeometryRenderer, StageContext, StageStatus};
use crate::render::resources::GraphResources;
use crate::render::transfer::Transfers;
use crate::render::{Executor, FrameInput, SharedExecutor, WeakExecutor};
use crate::rid::run_on_render_thread;

/// The size of the attachments while pipelines are warmed up.
const WARMUP_SIZE: [u32; 2] = [2, 2];

/// Compiles the chain and the resolves of `plan`. Any thread may call this. See [`Executor::new`] for `images`.
pub fn create_executor(
    plan: Arc<BatchPlan>,
    images: BTreeMap<String, RgbaImage>,
) -> Result<Executor, Diagnostic> {
    let prefix = plan.prefix.clone();
    Executor::new(plan.graph.clone(), images, &prefix, |resources| ViewportRenderer::new(plan, resources))
}

/// Queues the start of a frame on the render thread. `draw_masks` has one mask for each batch.
pub fn submit_frame(executor: &SharedExecutor, input: FrameInput, draw_masks: Vec<ActiveDrawMask>) {
    let executor = executor.clone();
    run_on_render_thread(move || {
        let mut executor = executor.lock();
        executor.renderer_mut::<ViewportRenderer>().draw_masks = draw_masks;
        executor.begin_frame(input);
    });
}

/// Gives the passes in `draw_masks` minimal attachments of their final formats, without starting a frame. When Godot
/// then draws those passes, it compiles the pipelines that real frames need.
pub fn submit_warmup(executor: &SharedExecutor, draw_masks: Vec<ActiveDrawMask>) {
    let executor = executor.clone();
    run_on_render_thread(move || {
        let mut executor = executor.lock();
        for (attachments, mask) in
            executor.renderer_mut::<ViewportRenderer>().attachments.iter_mut().zip(draw_masks)
        {
            attachments.prepare_passes(mask, WARMUP_SIZE);
        }
    });
}

/// Creates the effects for the camera of one pass. The first is the one that runs after the pass is drawn.
pub fn create_pass_effects(
    executor: &WeakExecutor,
    plan: &BatchPlan,
    batch_index: usize,
    pass_index: usize,
) -> Array<Gd<CompositorEffect>> {
    let batch = &plan.batches[batch_index];
    let class = if batch.stage.is_shadow() { EffectClass::Shadow } else { EffectClass::Compositor };
    let after_pass =
        create_effect(executor, class, EffectCallbackType::POST_TRANSPARENT, move |executor, buffers| {
            executor.renderer_mut::<ViewportRenderer>().attachments[batch_index]
                .mark_pass_drawn(pass_index, buffers);
            executor.resume_frame(|renderer: &mut ViewportRenderer, context| {
                renderer.finish_pass(batch_index, pass_index, context)
            });
        });
    let mut effects = array![&after_pass];
    if batch.is_blended() {
        // Godot copies the depth for `hint_depth_texture` after this callback, and before `PRE_TRANSPARENT`.
        effects.push(&create_effect(executor, class, EffectCallbackType::POST_SKY, move |executor, _| {
            executor.resume_frame(|renderer: &mut ViewportRenderer, context| {
                if let Some(depth_buffer) = *context.depth_buffer {
                    renderer.attachments[batch_index].copy_depth_into_pass(depth_buffer, pass_index);
                }
                Ok(StageStatus::Suspended)
            });
        }));
    }
    effects
}

/// The batch whose passes the suspended frame is waiting for.
#[derive(Clone, Copy)]
struct PendingBatch {
    node_index: usize,
    batch_index: usize,
}

struct ViewportRenderer {
    plan: Arc<BatchPlan>,
    sampler_bindings: GlobalSamplerBindings,
    /// One for each batch.
    attachments: Vec<BatchAttachments>,
    clearer: AttachmentClearer,
    /// One for each batch, for the current frame.
    draw_masks: Vec<ActiveDrawMask>,
    pending_batch: Option<PendingBatch>,
}

impl ViewportRenderer {
    fn new(plan: Arc<BatchPlan>, resources: &GraphResources) -> Result<Self, Diagnostic> {
        let (attachment_results, clearer): (Vec<_>, _) = rayon::join(
            || plan.batches.par_iter().map(|batch| BatchAttachments::new(batch, resources)).collect(),
            || AttachmentClearer::new(&plan.batches),
        );
        Ok(Self {
            sampler_bindings: GlobalSamplerBindings::default(),
            attachments: attachment_results.into_iter().collect::<Result<_, _>>()?,
            clearer: clearer?,
            draw_masks: vec![ActiveDrawMask::default(); plan.batches.len()],
            pending_batch: None,
            plan,
        })
    }

    /// Returns the first batch of stage `node_index` that has geometry and whose index is at least `first_batch`.
    fn find_active_batch(&self, node_index: usize, first_batch: usize) -> Option<usize> {
        self.plan
            .stage_batches(node_index)
            .find(|&index| index >= first_batch && !self.draw_masks[index].is_empty())
    }

    /// Suspends the frame at the batch that [`Self::find_active_batch`] returns, or finishes the stage if none remains.
    fn begin_next_batch(
        &mut self,
        node_index: usize,
        first_batch: usize,
        context: &mut StageContext,
    ) -> Result<StageStatus, Diagnostic> {
        let Some(batch_index) = self.find_active_batch(node_index, first_batch) else {
            self.pending_batch = None;
            return Ok(StageStatus::Finished);
        };
        self.pending_batch = Some(PendingBatch { node_index, batch_index });
        let batch = &self.plan.batches[batch_index];
        self.sampler_bindings.update_float_copies(
            batch,
            self.plan.plan(),
            context.resources,
            context.transfers,
        )?;
        Ok(StageStatus::Suspended)
    }

    /// Called after Godot has drawn a pass. If it is the last active pass of the pending batch, resolves the batch.
    fn finish_pass(
        &mut self,
        batch_index: usize,
        pass_index: usize,
        context: &mut StageContext,
    ) -> Result<StageStatus, Diagnostic> {
        let batch = &self.plan.batches[batch_index];
        let mask = self.draw_masks[batch_index];
        context.timer.write_timestamp(|| format!("{:?} geometry", batch.stage));
        let is_last_pass = mask.passes().next_back() == Some(pass_index);
        let Some(pending) =
            self.pending_batch.filter(|pending| pending.batch_index == batch_index && is_last_pass)
        else {
            return Ok(StageStatus::Suspended);
        };

        let attachments = &mut self.attachments[batch_index];
        let commands = &mut context.transfers.commands;
        attachments.resolve_targets(batch, mask, context.resources, commands);
        attachments.clear_drawn_pixels(batch, mask, &mut self.clearer, commands);
        context.timer.write_timestamp(|| format!("{:?} resolve", batch.stage));
        if batch.writes_depth() {
            *context.depth_buffer = Some(attachments.depth_buffer(pass_index));
        }
        self.begin_next_batch(pending.node_index, batch_index + 1, context)
    }
}

impl GeometryRenderer for ViewportRenderer {
    fn prepare_frame(&mut self, view_size: [u32; 2], commands: &mut CommandRecorder) -> bool {
        self.pending_batch = None;
        for ((attachments, batch), &mask) in
            self.attachments.iter_mut().zip(&self.plan.batches).zip(&self.draw_masks)
        {
            let [width, height, _] = batch.size.to_pixels(view_size);
            match attachments.prepare_passes(mask, [width, height]) {
                AttachmentStatus::Unavailable => return false,
                AttachmentStatus::Replaced => commands.clear_caches(),
                AttachmentStatus::Unchanged => {}
            }
        }
        true
    }

    fn bind_textures(
        &mut self,
        resources: &GraphResources,
        transfers: &mut Transfers,
    ) -> Result<(), Diagnostic> {
        self.sampler_bindings = GlobalSamplerBindings::new(&self.plan, resources, transfers)?;
        Ok(())
    }

    fn has_geometry(&self, node_index: usize) -> bool {
        self.find_active_batch(node_index, 0).is_some()
    }

    fn render_stage(
        &mut self,
        node_index: usize,
        context: &mut StageContext,
    ) -> Result<StageStatus, Diagnostic> {
        self.begin_next_batch(node_index, 0, context)
    }

    fn build_summary(&self) -> Summary {
        self.plan.build_summary()
    }
}
