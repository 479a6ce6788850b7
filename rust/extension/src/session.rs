//! One pack that runs in one viewport. Each frame goes through extraction, preparation and submission, in that order.

mod passthrough_environment;
mod viewport_override;
mod warmup;

use std::sync::Arc;
use std::time::{Duration, Instant};

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::TextureId;
use gdiris_render_graph::{RenderGraph, Summary};
use gdiris_scene::ExtractedView;
use gdiris_scene::analysis::{AnalysisInputs, AnalysisSettings, SceneAnalysis, SceneConditions, WorldFrame};
use gdiris_world::{Uniforms, World};
use glam::Vec3;
use godot::classes::{Camera3D, CompositorEffect, Image, Viewport};
use godot::prelude::*;

use crate::backend::{BackendHost, CompiledPack, GeometryBackend, IrisGbuffers};
use crate::convert::to_vec3;
use crate::extract::{ExtractionRequest, SceneExtractor, SceneGlobals, UnsupportedSurface};
use crate::render::{ChainUniforms, FrameInput, SharedExecutor};
use viewport_override::ViewportOverride;
pub use warmup::PipelineWarmup;

/// What the game has chosen about how its scene is read.
#[derive(Clone, Copy)]
pub struct SceneSettings {
    pub analysis: AnalysisSettings,
    pub uses_scene_sky: bool,
}

/// How a frame is displayed, apart from its contents.
#[derive(Clone, Copy, Default)]
pub struct DisplaySettings {
    pub skips_srgb_conversion: bool,
    /// A texture to show in a corner.
    pub inset_texture: Option<TextureId>,
    pub measures_gpu_time: bool,
}

#[derive(Clone, Default)]
pub struct FrameStatistics {
    pub frame_count: u64,
    /// The extension's time in the last frame, on the main thread and the render thread together.
    pub cpu_ms: f64,
    pub gpu_times: Vec<(String, f64)>,
}

/// Fields drop in declaration order: the game's viewport is released first, and the backend's instances are freed
/// before the game's resources that the extractor holds.
pub struct Session {
    viewport_override: ViewportOverride,
    executor: SharedExecutor,
    backend: Box<dyn GeometryBackend>,
    extractor: SceneExtractor,
    analysis: SceneAnalysis,
    /// The coordinates in which `uniforms` holds the last frame's camera.
    world_frame: WorldFrame,
    gbuffers: OwnedGbuffers,
    graph: Arc<RenderGraph>,
    uniforms: Uniforms,
    chain_uniforms: ChainUniforms,
    /// The direction toward the shadow light and the greatest distance of a caster, as of the last frame.
    shadow_light: Option<(Vec3, f32)>,
    main_thread_time: Duration,
}

/// The node is outside the scene tree, so that the game's tree walks and tree signals never see it or its children.
struct OwnedGbuffers(Gd<IrisGbuffers>);

impl Drop for OwnedGbuffers {
    fn drop(&mut self) {
        if self.0.is_instance_valid() {
            self.0.queue_free();
        }
    }
}

impl Session {
    /// The scene starts empty. Either [`Self::warm_up_blocking`] or a [`PipelineWarmup`] must precede the first frame.
    pub fn new(pack: CompiledPack, summary: &Summary, owner: Gd<Node>) -> Result<Self, Diagnostic> {
        let create_error = || Diagnostic::error("the IrisRenderer is not in a viewport with a 3D world");
        let viewport = owner.get_viewport().ok_or_else(create_error)?;
        viewport_override::check_viewport(&viewport)?;
        let graph = pack.graph().clone();
        let extractor = SceneExtractor::new(&viewport, graph.settings.gbuffers).ok_or_else(create_error)?;

        let mut gbuffers = OwnedGbuffers(Gd::from_object(IrisGbuffers {
            summary: Some(summary.clone()),
            node_count: 0,
            pass_count: 0,
            triangle_count: None,
        }));
        gbuffers.0.set_name("IrisGbuffers");
        let host = BackendHost {
            gbuffers: gbuffers.0.clone(),
            game_viewport: viewport.get_viewport_rid(),
            game_scenario: extractor.world().get_scenario(),
            private_layer: extractor.private_layer(),
        };
        let (uniforms, _) = Uniforms::new(&graph.plan);
        let (backend, executor) = pack.start_backend(host, &uniforms)?;
        Ok(Self {
            viewport_override: ViewportOverride::new(
                viewport,
                backend.view_effect(),
                &executor.downgrade(),
                graph.settings.gbuffers,
            ),
            executor,
            backend,
            extractor,
            analysis: SceneAnalysis::new(graph.plan.settings.sun_path_rotation),
            world_frame: WorldFrame::default(),
            gbuffers,
            chain_uniforms: ChainUniforms::new(&graph, &uniforms),
            graph,
            uniforms,
            shadow_light: None,
            main_thread_time: Duration::ZERO,
        })
    }

    /// Extracts the whole scene and compiles its shaders, however long that takes.
    pub fn warm_up_blocking(
        &mut self,
        camera: Option<&Gd<Camera3D>>,
        settings: SceneSettings,
    ) -> Result<(), Diagnostic> {
        self.extract_and_prepare(ExtractionRequest { camera, ..Default::default() }, settings)?;
        self.backend.warm_up_blocking();
        Ok(())
    }

    fn extract_and_prepare(
        &mut self,
        request: ExtractionRequest,
        settings: SceneSettings,
    ) -> Result<(), Diagnostic> {
        self.extractor.extract(ExtractionRequest {
            needs_eye_state: !settings.analysis.has_fixed_eye_state,
            ..request
        })?;
        self.extractor.globals.read_environment(request.camera, settings.uses_scene_sky);
        let scene = &self.extractor.scene;
        let inputs = AnalysisInputs {
            settings: settings.analysis,
            camera_position: request.camera.map(|camera| to_vec3(camera.get_camera_transform().origin)),
            camera_far: request.camera.map_or(0.0, |camera| camera.get_far()),
            sky: &request.camera.map(|camera| self.extractor.globals.read_sky(camera)).unwrap_or_default(),
            waits_for_sky_light: scene.changes.is_loading && request.time_budget.is_none(),
        };
        self.analysis.update(scene, &inputs);
        self.backend.prepare(scene, &self.analysis, inputs.camera_position.unwrap_or_default())
    }

    /// The first step of a frame. With no camera, nothing is drawn.
    pub fn extract_scene(
        &mut self,
        camera: Option<&Gd<Camera3D>>,
        settings: SceneSettings,
    ) -> Result<(), Diagnostic> {
        let start = Instant::now();
        let request = ExtractionRequest {
            camera,
            is_presenting: true,
            shadow_light: self.shadow_light,
            ..Default::default()
        };
        self.extract_and_prepare(request, settings)?;
        match camera {
            Some(camera) => self.viewport_override.update(camera, &self.extractor.globals)?,
            None => self.backend.suspend(),
        }
        self.main_thread_time = start.elapsed();
        Ok(())
    }

    /// Submits the frame that Godot is about to draw, `seconds` after the previous one.
    pub fn begin_frame(
        &mut self,
        world: &World,
        view: &ExtractedView,
        seconds: f32,
        display: DisplaySettings,
    ) {
        let start = Instant::now();
        if view.world_frame != self.world_frame {
            let (transform, rotation) = view.world_frame.compute_change_from(self.world_frame);
            self.uniforms.transform_history(transform, rotation);
            self.world_frame = view.world_frame;
        }
        self.uniforms.advance(world, &view.camera, seconds);
        let toward_light = view.compute_shadow_basis(self.uniforms.shadow_matrices().0).z_axis;
        let caster_distance = view.compute_caster_distance(&self.graph.plan.settings.shadow);
        self.shadow_light = self.backend.shadow_effect().map(|_| (toward_light, caster_distance));
        let input = FrameInput {
            view_size: view.camera.size,
            block_atlas: self.backend.block_atlas(),
            uniform_blocks: self.chain_uniforms.build_blocks(&self.uniforms),
            lightmap: self.uniforms.lightmap(),
            fog_color: self.uniforms.fog_color().to_array(),
            depth_mapping: view.depth_mapping,
            // An image that the pack only filters is mirrored already.
            is_mirrored: view.is_mirrored && self.graph.settings.gbuffers,
            keeps_background: view.keeps_background,
            skips_srgb_conversion: display.skips_srgb_conversion,
            inset_texture: display.inset_texture,
            measures_gpu_time: display.measures_gpu_time,
        };
        self.backend.queue_frame(view, &self.uniforms);
        self.main_thread_time += start.elapsed();
        self.backend.submit_frame(input);
    }

    /// Whether `viewport` still shows the world that is extracted.
    pub fn matches_viewport(&self, viewport: &Gd<Viewport>) -> bool {
        viewport.find_world_3d().as_ref() == Some(self.extractor.world())
    }

    pub fn refresh_subtree(&mut self, node: Gd<Node>) {
        self.extractor.refresh_subtree(node);
    }

    pub fn set_block_names(&mut self, names: &[String]) {
        self.analysis.set_block_names(names);
        self.backend.set_block_names(names);
    }

    /// The texture `name` as the last frame left it, bottom row first.
    pub fn read_buffer(&self, name: &str) -> Option<Gd<Image>> {
        self.executor.read_texture(self.graph.find_texture(name)?)
    }

    pub fn list_unsupported_surfaces(&self) -> Vec<UnsupportedSurface> {
        self.extractor.list_unsupported_surfaces()
    }

    pub fn take_render_error(&self) -> Option<Diagnostic> {
        self.executor.lock().take_error()
    }

    pub fn statistics(&self) -> FrameStatistics {
        let render = self.executor.lock().statistics().clone();
        FrameStatistics {
            frame_count: render.frame_count,
            cpu_ms: render.cpu_ms + self.main_thread_time.as_secs_f64() * 1e3,
            gpu_times: render.gpu_times,
        }
    }

    pub fn graph(&self) -> &RenderGraph {
        &self.graph
    }

    /// What the last extraction found.
    pub fn conditions(&self) -> &SceneConditions {
        &self.analysis.conditions
    }

    pub fn scene_globals(&self) -> &SceneGlobals {
        &self.extractor.globals
    }

    pub fn gbuffers(&self) -> Gd<IrisGbuffers> {
        self.gbuffers.0.clone()
    }

    pub fn compositor_effect(&self) -> Option<Gd<CompositorEffect>> {
        self.viewport_override.effect()
    }

    pub fn shadow_effect(&self) -> Option<Gd<CompositorEffect>> {
        self.backend.shadow_effect()
    }
}
