//! The direct backend: the `RenderingDevice` draws the geometry into the pack's own targets.
//!
//! The main thread keeps GPU copies of the scene's meshes and materials, and turns what is visible into a list of draw
//! calls. The render thread records that list while Godot draws the game's viewport.

mod copies;
mod depth_buffers;
mod entry;
mod instances;
mod materials;
mod meshes;
mod particles;
mod pipelines;
mod queue;
mod renderer;
mod sky;
mod uniform_set;

use std::collections::BTreeMap;
use std::sync::Arc;

use gdiris_direct_codegen::DirectPlan;
use gdiris_pack::Diagnostic;
use gdiris_pack::plan::GeometryStage;
use gdiris_render_graph::BlockBindings;
use gdiris_scene::analysis::SceneAnalysis;
use gdiris_scene::{ExtractedScene, ExtractedView};
use gdiris_world::Uniforms;
use glam::Vec3;
use godot::classes::CompositorEffect;
use godot::prelude::*;
use image::RgbaImage;

use super::prefix::ParameterPrefix;
use super::proxy::PassthroughProxies;
use super::{BackendHost, GeometryBackend, IrisGbuffers, WarmupStatus};
use crate::render::{Executor, FrameInput, SharedExecutor};
use instances::DirectInstances;
use materials::DirectMaterials;
pub use pipelines::PipelineCache;
use queue::DrawQueue;
use renderer::{DirectRenderer, FramePacket};
use sky::Sky;

/// Compiles the chain and the sky's pipelines. Any thread may call this. `instance_name` is that of [`Executor::new`].
pub fn compile_pack(
    plan: &Arc<DirectPlan>,
    images: BTreeMap<String, RgbaImage>,
    instance_name: &str,
) -> Result<(Executor, PipelineCache), Diagnostic> {
    let mut pipelines = None;
    let executor = Executor::new(plan.graph.clone(), images, instance_name, |resources| {
        let cache = pipelines.insert(PipelineCache::new(plan.clone(), resources));
        sky::request_pipelines(plan, cache);
        cache.compile_requested()?;
        DirectRenderer::new(plan.clone())
    })?;
    Ok((executor, pipelines.expect("the executor created the renderer")))
}

/// Fields drop in declaration order: uniform sets must be freed before the shaders that they were created for.
pub struct DirectBackend {
    effect: Gd<CompositorEffect>,
    queued_frame: Option<FramePacket>,
    instances: DirectInstances,
    passthrough: PassthroughProxies,
    sky: Sky,
    materials: DirectMaterials,
    executor: SharedExecutor,
    pipelines: PipelineCache,
    /// For each of the plan's draws.
    uniform_blocks: Vec<BlockBindings>,
    gbuffers: Gd<IrisGbuffers>,
    plan: Arc<DirectPlan>,
    is_warming_up: bool,
    /// An error of [`GeometryBackend::queue_frame`], which the next [`GeometryBackend::prepare`] returns.
    error: Option<Diagnostic>,
    /// Names the GPU timestamps of the executor.
    _prefix: ParameterPrefix,
}

impl DirectBackend {
    pub fn new(
        plan: Arc<DirectPlan>,
        prefix: ParameterPrefix,
        pipelines: PipelineCache,
        executor: SharedExecutor,
        host: BackendHost,
        uniforms: &Uniforms,
    ) -> Result<Self, Diagnostic> {
        let mut materials = DirectMaterials::new(plan.clone())?;
        let uniform_blocks = plan.draws.iter().map(|draw| {
            BlockBindings::new(&draw.program.uniform_block, |name| {
                if draw.stage == GeometryStage::Sky { uniforms.sky_slot(name) } else { uniforms.slot(name) }
            })
        });
        Ok(Self {
            effect: renderer::create_geometry_effect(&executor.downgrade(), has_shadow_draws(&plan)),
            queued_frame: None,
            instances: DirectInstances::new(&plan, executor.downgrade(), host.game_viewport),
            passthrough: PassthroughProxies::new(&host),
            sky: Sky::new(&plan, &mut materials)?,
            materials,
            executor,
            pipelines,
            uniform_blocks: uniform_blocks.collect(),
            gbuffers: host.gbuffers,
            plan,
            is_warming_up: false,
            error: None,
            _prefix: prefix,
        })
    }

    fn build_frame(&mut self, view: &ExtractedView, uniforms: &Uniforms) -> Result<FramePacket, Diagnostic> {
        let mut queue = DrawQueue::new(&self.plan, view, uniforms.shadow_matrices().0);
        self.sky.queue_draws(&view.select_sky_draws(uniforms), &self.plan, &mut queue);
        self.instances.queue_draws(&self.materials, &mut queue);
        let mut frame = queue.finish(&mut self.pipelines)?;
        let sky_light = self.materials.textures.lighting.sky_light_parameters;
        frame.global_block = self.plan.shell_layout.build_global_block(view, sky_light);
        for call in frame.stages.iter().flatten() {
            let block = &self.uniform_blocks[call.draw_index];
            frame.uniform_blocks.entry(call.draw_index).or_insert_with(|| block.build_buffer(uniforms));
        }
        Ok(frame)
    }
}

fn has_shadow_draws(plan: &DirectPlan) -> bool {
    plan.draws.iter().any(|draw| draw.stage.is_shadow())
}

impl GeometryBackend for DirectBackend {
    fn prepare(
        &mut self,
        scene: &ExtractedScene,
        analysis: &SceneAnalysis,
        camera_position: Vec3,
    ) -> Result<(), Diagnostic> {
        self.error.take().map_or(Ok(()), Err)?;
        self.materials.apply_changes(scene, analysis, &mut self.pipelines)?;
        self.instances.apply_changes(scene, camera_position)?;
        self.passthrough.apply_changes(scene);
        if self.is_warming_up { Ok(()) } else { self.pipelines.compile_requested() }
    }

    fn queue_frame(&mut self, view: &ExtractedView, uniforms: &Uniforms) {
        match self.build_frame(view, uniforms) {
            Ok(frame) => {
                let mut gbuffers = self.gbuffers.bind_mut();
                gbuffers.node_count = self.instances.node_count();
                gbuffers.pass_count = frame.stages.iter().filter(|calls| !calls.is_empty()).count();
                gbuffers.triangle_count = Some(frame.count_triangles());
                self.queued_frame = Some(frame);
            }
            Err(error) => self.error = Some(error),
        }
    }

    fn submit_frame(&mut self, input: FrameInput) {
        if let Some(frame) = self.queued_frame.take() {
            renderer::submit_frame(&self.executor, input, frame);
        }
    }

    /// A frame is drawn only if it was submitted.
    fn suspend(&mut self) {}

    fn set_block_names(&mut self, names: &[String]) {
        self.materials.textures.set_block_names(names, &self.plan.plan().ids);
    }

    fn block_atlas(&self) -> [Rid; 3] {
        self.materials.textures.block_atlas()
    }

    fn view_effect(&self) -> Option<Gd<CompositorEffect>> {
        Some(self.effect.clone())
    }

    fn shadow_effect(&self) -> Option<Gd<CompositorEffect>> {
        self.view_effect().filter(|_| has_shadow_draws(&self.plan))
    }

    /// [`Self::prepare`] has compiled the pipelines.
    fn warm_up_blocking(&mut self) {}

    fn begin_warmup(&mut self) {
        self.is_warming_up = true;
    }

    fn advance_warmup(
        &mut self,
        is_scene_complete: bool,
        _frame: Option<(&ExtractedView, &Uniforms)>,
    ) -> Result<WarmupStatus, Diagnostic> {
        if !self.pipelines.poll_background_compilation()? {
            return Ok(WarmupStatus::Compiling);
        }
        self.is_warming_up = !is_scene_complete;
        Ok(if is_scene_complete { WarmupStatus::Finished } else { WarmupStatus::Preparing })
    }
}
