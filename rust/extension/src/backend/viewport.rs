//! The viewport backend: Godot's own renderer draws the geometry in SubViewports, with spatial shaders that hold the
//! pack's programs.
//!
//! Each extracted instance gets proxy instances in a world that only those viewports see.

mod attachments;
mod driver_probe;
mod material_parameters;
mod materials;
mod passes;
mod precompile;
mod proxies;
mod renderer;
mod sampler_bindings;
mod shader_cache;
mod shader_compiler;
mod sky;
mod uniform_upload;
mod uniform_variants;
mod warmup;

use std::sync::Arc;

use gdiris_pack::Diagnostic;
use gdiris_scene::analysis::SceneAnalysis;
use gdiris_scene::{ExtractedScene, ExtractedView};
use gdiris_viewport_codegen::{ActiveDrawMask, BatchPlan};
use gdiris_world::{SkyDraw, Uniforms};
use glam::Vec3;
use godot::classes::{CompositorEffect, World3D};
use godot::prelude::*;

use super::prefix::ParameterPrefix;
use super::proxy::PassthroughProxies;
use super::{BackendHost, GeometryBackend, IrisGbuffers, WarmupStatus};
use crate::render::{FrameInput, SharedExecutor};
pub use driver_probe::{get_probe_result, probe_driver};
use materials::PackMaterials;
use passes::{CullingMode, PassViewports};
pub use precompile::PrecompiledShaders;
use proxies::PackProxies;
pub use renderer::create_executor;
use sky::Sky;
use uniform_upload::UniformUploader;
use warmup::WarmupState;

/// Fields drop in declaration order: the passes, instances and materials must be freed before the textures (`executor`)
/// and the global shader parameters (`uploader`, `_prefix`) that they use.
pub struct ViewportBackend {
    passes: PassViewports,
    proxies: PackProxies,
    passthrough: PassthroughProxies,
    sky: Sky,
    materials: PackMaterials,
    _world: Gd<World3D>,
    executor: SharedExecutor,
    uploader: UniformUploader,
    gbuffers: Gd<IrisGbuffers>,
    game_viewport: Rid,
    plan: Arc<BatchPlan>,
    queued_masks: Vec<ActiveDrawMask>,
    warmup: WarmupState,
    _prefix: ParameterPrefix,
}

impl ViewportBackend {
    pub fn new(
        plan: Arc<BatchPlan>,
        prefix: ParameterPrefix,
        shaders: PrecompiledShaders,
        executor: SharedExecutor,
        host: BackendHost,
        uniforms: &Uniforms,
    ) -> Result<Self, Diagnostic> {
        let uploader = UniformUploader::new(&plan, uniforms);
        let world = World3D::new_gd();
        let mut materials = PackMaterials::new(plan.clone(), shaders)?;
        let passes = PassViewports::new(&plan, &executor.downgrade(), &world, host.gbuffers.clone().upcast());
        passes.move_to_end_of_frame(host.game_viewport);
        Ok(Self {
            sky: Sky::new(&plan, world.get_scenario(), &mut materials)?,
            passes,
            proxies: PackProxies::new(plan.clone(), world.get_scenario()),
            passthrough: PassthroughProxies::new(&host),
            materials,
            _world: world,
            executor,
            uploader,
            gbuffers: host.gbuffers,
            game_viewport: host.game_viewport,
            plan,
            queued_masks: Vec::new(),
            warmup: WarmupState::Finished,
            _prefix: prefix,
        })
    }

    /// Places the sky, and returns for each batch the draws that have geometry.
    fn collect_draws(&mut self, sky_draws: &[SkyDraw]) -> Vec<ActiveDrawMask> {
        let sky = self.sky.update(sky_draws, &self.materials);
        let mut masks = vec![ActiveDrawMask::default(); self.plan.batches.len()];
        for draw in self.proxies.used_draws().chain(sky) {
            masks[draw.batch] = masks[draw.batch].union(self.passes.get_draw_mask(draw));
        }
        masks
    }

    fn queue_draws(
        &mut self,
        view: &ExtractedView,
        uniforms: &Uniforms,
        masks: &[ActiveDrawMask],
        mode: CullingMode,
    ) {
        let sky_light = self.materials.textures.lighting.sky_light_parameters;
        self.uploader.upload(view, sky_light, uniforms, self.materials.subscriptions_mut(), masks);
        self.passes.update(view, uniforms.shadow_matrices().0, masks, mode);
    }
}

impl GeometryBackend for ViewportBackend {
    fn prepare(
        &mut self,
        scene: &ExtractedScene,
        analysis: &SceneAnalysis,
        camera_position: Vec3,
    ) -> Result<(), Diagnostic> {
        if scene.changes.has_new_viewport {
            self.passes.move_to_end_of_frame(self.game_viewport);
        }
        self.materials.apply_changes(scene)?;
        self.materials.textures.apply_changes(scene, analysis);
        self.passthrough.apply_changes(scene);
        self.proxies.apply_changes(scene, &self.materials, camera_position);
        Ok(())
    }

    fn queue_frame(&mut self, view: &ExtractedView, uniforms: &Uniforms) {
        let masks = self.collect_draws(&view.select_sky_draws(uniforms));
        self.queue_draws(view, uniforms, &masks, CullingMode::ViewFrustum);
        let mut gbuffers = self.gbuffers.bind_mut();
        gbuffers.node_count = self.proxies.node_count();
        gbuffers.pass_count = masks.iter().map(|mask| mask.passes().count()).sum();
        self.queued_masks = masks;
    }

    fn submit_frame(&mut self, input: FrameInput) {
        renderer::submit_frame(&self.executor, input, std::mem::take(&mut self.queued_masks));
    }

    fn suspend(&mut self) {
        self.passes.disable_all();
    }

    fn set_block_names(&mut self, names: &[String]) {
        self.materials.textures.set_block_names(names, &self.plan.plan().ids);
    }

    fn block_atlas(&self) -> [Rid; 3] {
        self.materials.textures.block_atlas()
    }

    fn view_effect(&self) -> Option<Gd<CompositorEffect>> {
        None
    }

    fn shadow_effect(&self) -> Option<Gd<CompositorEffect>> {
        self.passes.shadow_effect()
    }

    fn warm_up_blocking(&mut self) {
        driver_probe::force_offscreen_draw();
    }

    fn begin_warmup(&mut self) {
        self.materials.shaders.defer_compilation();
        self.warmup = WarmupState::Preparing;
    }

    fn advance_warmup(
        &mut self,
        is_scene_complete: bool,
        frame: Option<(&ExtractedView, &Uniforms)>,
    ) -> Result<WarmupStatus, Diagnostic> {
        self.step_warmup(is_scene_complete, frame)
    }
}
