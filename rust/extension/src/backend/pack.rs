//! A pack on its way from a plan to a running backend. Everything but the last step can run on any thread.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use gdiris_backend_plan::{BackendChoice, BackendPlan, BackendSettings, SelectedBackend};
use gdiris_direct_codegen::DirectPlan;
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_render_graph::{GraphSettings, RenderGraph, Summary};
use gdiris_viewport_codegen::{BatchPlan, CodegenSettings, PackingLimits};
use gdiris_world::Uniforms;
use image::RgbaImage;

use super::direct::{self, DirectBackend, PipelineCache};
use super::prefix::ParameterPrefix;
use super::viewport::{PrecompiledShaders, ViewportBackend, create_executor, get_probe_result};
use super::{BackendHost, GeometryBackend};
use crate::render::{Executor, SharedExecutor, check_video_memory, is_software_device, query_varying_count};

pub struct TranslationSettings {
    pub backend: BackendChoice,
    pub graph: GraphSettings,
    /// `None` selects the widest packing that the driver supports.
    pub packing_limits: Option<PackingLimits>,
    /// `false` in the editor, which only checks that the pack translates.
    pub is_for_running: bool,
}

pub struct TranslatedPack {
    backend: SelectedBackend,
    prefix: ParameterPrefix,
}

impl TranslatedPack {
    pub fn new(plan: FramePlan, settings: &TranslationSettings) -> Result<Self, Diagnostic> {
        let prefix = ParameterPrefix::allocate();
        let driver_limits =
            if get_probe_result() == Some(false) { PackingLimits::SAFE } else { PackingLimits::WIDE };
        let codegen = CodegenSettings {
            prefix: prefix.to_string(),
            packing_limits: settings.packing_limits.unwrap_or(driver_limits),
            keeps_nans: settings.is_for_running && is_software_device(),
            device_varying_count: query_varying_count()
                .unwrap_or(CodegenSettings::default().device_varying_count),
        };
        let settings = BackendSettings { choice: settings.backend, graph: settings.graph, viewport: codegen };
        Ok(Self { backend: SelectedBackend::new(plan, &settings)?, prefix })
    }

    pub fn graph(&self) -> &Arc<RenderGraph> {
        self.backend.graph()
    }

    pub fn build_summary(&self) -> Summary {
        self.backend.build_summary()
    }

    /// Writes every generated shader into `output_directory`.
    pub fn dump(&self, output_directory: &Path) -> io::Result<()> {
        self.backend.dump(output_directory)
    }

    /// Compiles the chain and the sky's shaders. `images` holds the `minecraft:` resources. If `is_in_background`, this
    /// also waits for the work that Godot would otherwise finish during a frame.
    pub fn compile(
        self,
        images: BTreeMap<String, RgbaImage>,
        view_size: [u32; 2],
        is_in_background: bool,
    ) -> Result<CompiledPack, Diagnostic> {
        let graph = self.graph().clone();
        check_video_memory(&graph.plan, view_size)?;
        let (executor, geometry) = match self.backend.plan {
            BackendPlan::Viewport(plan) => {
                let (shaders, executor) = rayon::join(
                    || PrecompiledShaders::from_sky(&plan),
                    || create_executor(plan.clone(), images),
                );
                if is_in_background {
                    shaders.wait_for_variants();
                }
                (executor?, CompiledGeometry::Viewport(plan, shaders))
            }
            BackendPlan::Direct(plan) => {
                let (executor, pipelines) = direct::compile_pack(&plan, images, &self.prefix.to_string())?;
                (executor, CompiledGeometry::Direct(plan, pipelines))
            }
        };
        Ok(CompiledPack { executor, geometry, graph, prefix: self.prefix })
    }
}

enum CompiledGeometry {
    Viewport(Arc<BatchPlan>, PrecompiledShaders),
    Direct(Arc<DirectPlan>, PipelineCache),
}

pub struct CompiledPack {
    executor: Executor,
    geometry: CompiledGeometry,
    graph: Arc<RenderGraph>,
    prefix: ParameterPrefix,
}

impl CompiledPack {
    pub fn graph(&self) -> &Arc<RenderGraph> {
        &self.graph
    }

    /// Must be called on the main thread.
    pub fn start_backend(
        self,
        host: BackendHost,
        uniforms: &Uniforms,
    ) -> Result<(Box<dyn GeometryBackend>, SharedExecutor), Diagnostic> {
        let executor = SharedExecutor::new(self.executor);
        let backend: Box<dyn GeometryBackend> = match self.geometry {
            CompiledGeometry::Viewport(plan, shaders) => {
                Box::new(ViewportBackend::new(plan, self.prefix, shaders, executor.clone(), host, uniforms)?)
            }
            CompiledGeometry::Direct(plan, pipelines) => {
                Box::new(DirectBackend::new(plan, self.prefix, pipelines, executor.clone(), host, uniforms)?)
            }
        };
        Ok((backend, executor))
    }
}
