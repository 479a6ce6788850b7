//! Compiles the backend's shaders and pipelines over several frames, while the previous image stays on screen.
//!
//! Godot compiles a pipeline at its first draw, and waits for the driver. So each of the pack's draws is submitted once,
//! in a frame of its own, into attachments of a few pixels.

use std::sync::mpsc::{Receiver, TryRecvError};

use gdiris_pack::Diagnostic;
use gdiris_scene::ExtractedView;
use gdiris_viewport_codegen::ActiveDrawMask;
use gdiris_world::{SkyDraw, Uniforms, sky};

use super::passes::CullingMode;
use super::{PrecompiledShaders, ViewportBackend, renderer};
use crate::backend::WarmupStatus;
use crate::threads::spawn_tracked;

pub enum WarmupState {
    Preparing,
    CompilingShaders(Receiver<PrecompiledShaders>),
    Drawing { next_index: usize },
    Finished,
}

impl ViewportBackend {
    pub(super) fn step_warmup(
        &mut self,
        is_scene_complete: bool,
        frame: Option<(&ExtractedView, &Uniforms)>,
    ) -> Result<WarmupStatus, Diagnostic> {
        match &self.warmup {
            WarmupState::Preparing => {
                let codes = self.materials.shaders.take_deferred_code();
                if !codes.is_empty() {
                    self.warmup = WarmupState::CompilingShaders(spawn_tracked(|| {
                        let shaders = PrecompiledShaders::new(codes);
                        shaders.wait_for_variants();
                        shaders
                    }));
                } else if is_scene_complete {
                    self.warmup = WarmupState::Drawing { next_index: 0 };
                }
            }
            WarmupState::CompilingShaders(receiver) => match receiver.try_recv() {
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => self.warmup = WarmupState::Finished,
                Ok(shaders) => {
                    self.materials.shaders.add_precompiled(shaders);
                    self.materials.assign_pending_shaders()?;
                    self.warmup = WarmupState::Preparing;
                }
            },
            &WarmupState::Drawing { next_index } => {
                self.warmup = match frame
                    .and_then(|(view, uniforms)| self.submit_next_draw(next_index, view, uniforms))
                {
                    Some(index) => WarmupState::Drawing { next_index: index + 1 },
                    None => WarmupState::Finished,
                };
            }
            WarmupState::Finished => {}
        }
        Ok(match self.warmup {
            WarmupState::Preparing => WarmupStatus::Preparing,
            WarmupState::CompilingShaders(_) => WarmupStatus::Compiling,
            WarmupState::Drawing { next_index } => {
                WarmupStatus::Drawing((next_index + 1) as f32 / (self.plan.draws().count() + 2) as f32)
            }
            WarmupState::Finished => {
                self.materials.shaders.compile_immediately();
                self.materials.assign_pending_shaders()?;
                WarmupStatus::Finished
            }
        })
    }

    /// Submits the first non-empty draw whose index is at least `first_index`, and returns that index, or `None` if no
    /// draw remains.
    fn submit_next_draw(
        &mut self,
        first_index: usize,
        view: &ExtractedView,
        uniforms: &Uniforms,
    ) -> Option<usize> {
        // Every part of the sky is included, so that neither dusk nor rain stalls a later frame.
        let template = uniforms.sky_draws().pop()?;
        let used = self.collect_draws(&sky::KINDS.map(|kind| SkyDraw { kind, ..template }));
        let (index, draw) = self
            .plan
            .draw_ids()
            .enumerate()
            .skip(first_index)
            .find(|(_, draw)| used[draw.batch].has_draw(draw.index))?;
        let mut masks = vec![ActiveDrawMask::default(); self.plan.batches.len()];
        masks[draw.batch] = self.passes.get_draw_mask(draw);
        self.queue_draws(view, uniforms, &masks, CullingMode::ShadowBox);
        renderer::submit_warmup(&self.executor, masks);
        Some(index)
    }
}
