//! Compiles the shaders and pipelines that the scene's materials need, in parallel.

use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gdiris_direct_codegen::{DirectDraw, DirectPlan, MeshShader};
use gdiris_pack::Diagnostic;
use gdiris_scene::material::VisibleFaces;
use gdiris_shell::{BlendOrder, ShaderVariantKey};
use godot::classes::rendering_device::{CompareOperator, PolygonCullMode, RenderPrimitive, ShaderStage};
use godot::prelude::*;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::depth_buffers::describe_depth_buffer;
use crate::render::pipeline::{
    AttachmentBlend, DepthStencilMode, RasterState, Rasterization, StageSource, compile_shader,
    create_driver_error, create_framebuffer_format, create_raster_pipeline, to_attachment_blend,
};
use crate::render::resources::GraphResources;
use crate::rid::DeviceRid;
use crate::threads::spawn_tracked;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub draw_index: usize,
    /// Without sampler state.
    variant: ShaderVariantKey,
    faces: VisibleFaces,
    /// Whether the instance's transform reverses the winding order.
    pub is_mirrored: bool,
    pub primitive: RenderPrimitive,
}

impl PipelineKey {
    /// Creates the key for triangles that are not mirrored.
    pub fn new(draw_index: usize, variant: ShaderVariantKey) -> Self {
        Self {
            draw_index,
            variant: MeshShader::restrict_variant(variant),
            faces: variant.faces,
            is_mirrored: false,
            primitive: RenderPrimitive::TRIANGLES,
        }
    }
}

/// The device frees the pipeline with its shader, which the [`PipelineCache`] owns.
#[derive(Clone, Copy, PartialEq)]
pub struct MeshPipeline {
    pub pipeline: Rid,
    pub shader: Rid,
}

type ShaderSlot = Arc<OnceLock<Result<DeviceRid, Diagnostic>>>;
type CompiledPipelines = Result<Vec<(PipelineKey, MeshPipeline)>, Diagnostic>;

/// The state that compiling threads share.
struct Compiler {
    plan: Arc<DirectPlan>,
    /// For each of the plan's draws.
    framebuffer_formats: Vec<i64>,
    /// By `DirectDraw::shader_index` and variant.
    shaders: Mutex<FxHashMap<(usize, ShaderVariantKey), ShaderSlot>>,
}

pub struct PipelineCache {
    compiler: Arc<Compiler>,
    pipelines: FxHashMap<PipelineKey, MeshPipeline>,
    requested: FxHashSet<PipelineKey>,
    background_task: Option<Receiver<CompiledPipelines>>,
}

impl PipelineCache {
    pub(super) fn new(plan: Arc<DirectPlan>, resources: &GraphResources) -> Self {
        let framebuffer_formats = plan.draws.iter().map(|draw| {
            let colors = draw.outputs.iter().map(|output| resources.template(output.target.texture));
            create_framebuffer_format(colors.chain([describe_depth_buffer([1; 2])]))
        });
        let compiler =
            Compiler { framebuffer_formats: framebuffer_formats.collect(), plan, shaders: Mutex::default() };
        Self {
            compiler: Arc::new(compiler),
            pipelines: FxHashMap::default(),
            requested: FxHashSet::default(),
            background_task: None,
        }
    }

    /// Returns the pipeline if it exists. Otherwise the next compilation includes it.
    pub(super) fn request(&mut self, key: PipelineKey) -> Option<MeshPipeline> {
        let pipeline = self.pipelines.get(&key).copied();
        if pipeline.is_none() {
            self.requested.insert(key);
        }
        pipeline
    }

    fn take_requested(&mut self) -> Vec<PipelineKey> {
        let mut keys: Vec<_> =
            self.requested.drain().filter(|key| !self.pipelines.contains_key(key)).collect();
        keys.sort_by_key(|key| key.draw_index);
        keys
    }

    pub(super) fn compile_requested(&mut self) -> Result<(), Diagnostic> {
        if !self.requested.is_empty() {
            let keys = self.take_requested();
            self.pipelines.extend(self.compiler.compile_pipelines(keys)?);
        }
        Ok(())
    }

    /// Compiles the requested pipelines on another thread. Returns whether all of them exist.
    pub(super) fn poll_background_compilation(&mut self) -> Result<bool, Diagnostic> {
        match self.background_task.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return Ok(false),
            Some(Err(TryRecvError::Disconnected)) => {
                return Err(Diagnostic::error("internal error: gdiris panicked while compiling a pipeline"));
            }
            Some(Ok(pipelines)) => self.pipelines.extend(pipelines?),
            None => {}
        }
        let keys = self.take_requested();
        let compiler = self.compiler.clone();
        self.background_task =
            (!keys.is_empty()).then(|| spawn_tracked(move || compiler.compile_pipelines(keys)));
        Ok(self.background_task.is_none())
    }
}

impl Compiler {
    fn compile_pipelines(&self, keys: Vec<PipelineKey>) -> CompiledPipelines {
        let results: Vec<_> =
            keys.into_par_iter().map(|key| Ok((key, self.compile_pipeline(key)?))).collect();
        // A parallel `collect` into a `Result` would return an arbitrary one of several errors.
        results.into_iter().collect()
    }

    fn compile_pipeline(&self, key: PipelineKey) -> Result<MeshPipeline, Diagnostic> {
        let draw = &self.plan.draws[key.draw_index];
        let name = &self.plan.plan()[draw.draw.program].name;
        let mut shaders = self.shaders.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = shaders.entry((draw.shader_index, key.variant)).or_default().clone();
        drop(shaders);
        let shader = slot.get_or_init(|| {
            let code = MeshShader::new(draw, key.variant, &self.plan.shell_layout);
            let mut stages = vec![
                StageSource::from_translated(ShaderStage::VERTEX, &code.vertex),
                StageSource::from_translated(ShaderStage::FRAGMENT, &code.fragment),
            ];
            if let Some([control, evaluation]) = &code.tessellation {
                stages.push(StageSource::from_translated(ShaderStage::TESSELATION_CONTROL, control));
                stages.push(StageSource::from_translated(ShaderStage::TESSELATION_EVALUATION, evaluation));
            }
            compile_shader(name, &stages)
        });
        let shader = shader.as_ref().map_err(Clone::clone)?.0;
        let pipeline = create_raster_pipeline(
            shader,
            self.framebuffer_formats[key.draw_index],
            &self.describe_state(key),
        );
        if pipeline.is_valid() {
            Ok(MeshPipeline { pipeline, shader })
        } else {
            Err(create_driver_error(name))
        }
    }

    fn describe_state(&self, key: PipelineKey) -> RasterState {
        let draw = &self.plan.draws[key.draw_index];
        RasterState {
            attachment_blends: list_attachment_blends(draw),
            depth_stencil: match key.variant.blend_order {
                BlendOrder::ByDepth if draw.draw.writes_depth => {
                    DepthStencilMode::DepthWrite(CompareOperator::GREATER_OR_EQUAL)
                }
                BlendOrder::ByDepth | BlendOrder::First => {
                    DepthStencilMode::DepthTest(CompareOperator::GREATER_OR_EQUAL)
                }
                BlendOrder::Last => DepthStencilMode::Disabled,
            },
            rasterization: Rasterization {
                primitive: match draw.program.stages.expansion.map(|expansion| expansion.corner_count) {
                    _ if draw.is_tessellated() => RenderPrimitive::TESSELATION_PATCH,
                    None => key.primitive,
                    Some(1) => RenderPrimitive::POINTS,
                    Some(2) => RenderPrimitive::LINES,
                    Some(_) => RenderPrimitive::TRIANGLES,
                },
                cull_mode: match key.faces {
                    VisibleFaces::Front if draw.draw.culls_back_faces => PolygonCullMode::BACK,
                    VisibleFaces::Back if draw.draw.culls_back_faces => PolygonCullMode::FRONT,
                    _ => PolygonCullMode::DISABLED,
                },
                // Clip space keeps OpenGL's y direction, which reverses Godot's clockwise front faces.
                has_clockwise_front: key.is_mirrored,
            },
        }
    }
}

pub fn list_attachment_blends(draw: &DirectDraw) -> Vec<AttachmentBlend> {
    draw.outputs.iter().map(|output| to_attachment_blend(output.target.blend, output.format)).collect()
}
