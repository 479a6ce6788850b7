//! Runs the operations of a render graph in order, and passes each geometry stage to a [`GeometryRenderer`].
//!
//! [`Executor::begin_frame`] runs the graph up to the last stage that has geometry. The renderer may suspend the frame
//! at a stage, and continue it with [`Executor::resume_frame`]. The remaining operations run in the user's viewport,
//! in [`Executor::finish_frame`].

mod operations;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::{Contents, Dimension, TextureId};
use gdiris_render_graph::{RenderGraph, Summary};
use godot::classes::RenderSceneBuffersRd;
use godot::classes::rendering_device::DataFormat;
use godot::prelude::*;
use image::RgbaImage;
use rayon::prelude::*;

use super::chain::ChainPipeline;
use super::geometry::{GeometryRenderer, StageContext, StageStatus};
use super::resources::GraphResources;
use super::timing::GpuTimer;
use super::transfer::{IntegerConversion, Transfers};
use crate::rid::get_device;

/// The 16 x 16 RGBA8 texels of the light table.
type Lightmap = [u8; 1024];

/// The values that the main thread computes for one frame.
pub struct FrameInput {
    /// The width and height of the rendered image, in pixels.
    pub view_size: [u32; 2],
    /// The device textures of the block atlas, indexed by [`gdiris_pack::plan::SurfaceMap`].
    pub block_atlas: [Rid; 3],
    /// The contents of the uniform block of each chain pass.
    pub uniform_blocks: Vec<Vec<u8>>,
    pub lightmap: Lightmap,
    pub fog_color: [f32; 3],
    /// The scale and offset that convert the pack's reversed depth to the camera's.
    pub depth_mapping: [f32; 2],
    /// Whether the pack's image is flipped horizontally, for a camera with a negative scale.
    pub is_mirrored: bool,
    /// Whether Godot's background stays where the pack has drawn no geometry.
    pub keeps_background: bool,
    /// Whether images pass between Godot and the pack without sRGB conversion.
    pub skips_srgb_conversion: bool,
    /// A texture to display in a corner of the viewport.
    pub inset_texture: Option<TextureId>,
    pub measures_gpu_time: bool,
}

#[derive(Clone, Debug, Default)]
pub struct RenderStatistics {
    /// The number of frames presented.
    pub frame_count: u64,
    /// The time that the render thread spent in the executor during the last frame.
    pub cpu_ms: f64,
    /// The GPU milliseconds by label, for the last frame that was measured.
    pub gpu_times: Vec<(String, f64)>,
}

/// The state of the frame in progress.
struct FrameCursor {
    input: FrameInput,
    /// The index of the first operation that is not complete.
    next_operation: usize,
    /// The node index of the geometry stage that was entered last.
    current_stage: Option<usize>,
    /// See [`StageContext::depth_buffer`].
    depth_buffer: Option<Rid>,
    /// The value of `depth_buffer` at the end of the opaque stage.
    opaque_depth_buffer: Option<Rid>,
    /// The color and depth buffers of the user's viewport, if the chain runs on the image that Godot rendered.
    scene_buffers: Option<[Rid; 2]>,
}

pub struct Executor {
    /// Declared first, so that it releases its references to the textures in `resources` before they are freed.
    renderer: Box<dyn GeometryRenderer>,
    graph: Arc<RenderGraph>,
    transfers: Transfers,
    resources: GraphResources,
    /// One for each of the graph's chain passes.
    chain_pipelines: Vec<ChainPipeline>,
    timer: GpuTimer,
    /// The view size for which `resources` are allocated.
    view_size: [u32; 2],
    uploaded_lightmap: Option<Lightmap>,
    /// `None` between frames, and after a frame was skipped or failed.
    cursor: Option<FrameCursor>,
    /// The first error since the last call to [`Self::take_error`].
    error: Option<Diagnostic>,
    statistics: RenderStatistics,
}

impl Executor {
    /// Compiles the chain of `graph`, in parallel with `create_renderer`. Any thread may call this.
    ///
    /// `images` must hold every `minecraft:` resource that the plan uses. `instance_name` must be unique among the
    /// running packs.
    pub fn new<R: GeometryRenderer>(
        graph: Arc<RenderGraph>,
        images: BTreeMap<String, RgbaImage>,
        instance_name: &str,
        create_renderer: impl FnOnce(&GraphResources) -> Result<R, Diagnostic> + Send,
    ) -> Result<Self, Diagnostic> {
        let resources = GraphResources::new(&graph, images)?;
        let create_pipeline = |pass| ChainPipeline::new(pass, &graph.plan, &resources);
        let (chain_results, renderer): (Vec<_>, _) = rayon::join(
            || graph.chain_passes.par_iter().map(create_pipeline).collect(),
            || create_renderer(&resources),
        );
        Ok(Self {
            transfers: Transfers::new(graph.settings.gbuffers)?,
            chain_pipelines: chain_results.into_iter().collect::<Result<_, _>>()?,
            renderer: Box::new(renderer?),
            graph,
            resources,
            timer: GpuTimer::new(instance_name),
            view_size: [0; 2],
            uploaded_lightmap: None,
            cursor: None,
            error: None,
            statistics: RenderStatistics::default(),
        })
    }

    pub fn statistics(&self) -> &RenderStatistics {
        &self.statistics
    }

    /// Returns the first error that stopped a frame since the previous call.
    pub fn take_error(&mut self) -> Option<Diagnostic> {
        self.error.take()
    }

    pub fn build_summary(&self) -> Summary {
        self.renderer.build_summary()
    }

    /// # Panics
    ///
    /// If `R` is not the type of renderer that the executor was constructed with.
    pub fn renderer_mut<R: GeometryRenderer>(&mut self) -> &mut R {
        downcast_renderer(self.renderer.as_mut())
    }

    /// Starts a frame, discarding an unfinished one. Must be called before Godot draws any viewport.
    pub fn begin_frame(&mut self, input: FrameInput) {
        let start_time = Instant::now();
        self.cursor = None;
        self.statistics.cpu_ms = 0.0;
        let result = self.try_begin_frame(input);
        self.record_result(result, start_time);
    }

    /// If a frame is in progress, calls `render` with the renderer, and continues the frame if that finishes the
    /// suspended stage.
    ///
    /// # Panics
    ///
    /// If `R` is not the type of renderer that the executor was constructed with.
    pub fn resume_frame<R: GeometryRenderer>(
        &mut self,
        render: impl FnOnce(&mut R, &mut StageContext) -> Result<StageStatus, Diagnostic>,
    ) {
        self.run_with_cursor(|executor, cursor| {
            let (renderer, mut context) = executor.borrow_renderer(cursor);
            match render(downcast_renderer(renderer), &mut context)? {
                StageStatus::Finished => executor.render_stages(cursor),
                StageStatus::Suspended => Ok(()),
            }
        });
    }

    /// Copies the depth of the user's viewport to the opaque stages' depth targets. For a graph without gbuffers,
    /// between Godot's opaque and transparent passes.
    pub(super) fn import_opaque_depth(&mut self, buffers: &mut Gd<RenderSceneBuffersRd>) {
        self.run_with_cursor(|executor, _| {
            let graph = Arc::clone(&executor.graph);
            let opaque_nodes = graph.geometry_nodes.iter().filter(|node| node.stage.is_opaque());
            for target in opaque_nodes.filter_map(|node| node.depth_target) {
                executor.import_depth(buffers.get_depth_texture(), target)?;
            }
            Ok(())
        });
    }

    /// Runs the remaining operations, and presents the result in `buffers`, which belong to the user's viewport.
    ///
    /// The draws of a stage that is still suspended, and of the stages after it, are skipped.
    pub(super) fn finish_frame(&mut self, buffers: &mut Gd<RenderSceneBuffersRd>) {
        self.run_with_cursor(|executor, cursor| {
            executor.timer.write_timestamp(|| "Godot's own surfaces".into());
            let targets = [buffers.get_color_texture(), buffers.get_depth_texture()];
            if !executor.graph.settings.gbuffers {
                cursor.scene_buffers = Some(targets);
            }
            executor.run_operations_until(executor.graph.operations.len(), cursor)?;
            executor.present_frame(cursor, targets, buffers.get_internal_size())?;
            executor.statistics.frame_count += 1;
            Ok(())
        });
        self.cursor = None;
    }

    /// Returns the base level of texture `id` as RGBA floats, bottom row first, with its width and height.
    pub(super) fn download_texture(&mut self, id: TextureId) -> Option<(Vec<u8>, [u32; 2])> {
        let planned = &self.graph.plan[id];
        if !self.resources.is_allocated() || planned.dimension == Dimension::D3 {
            return None;
        }
        let texture = &self.resources[id];
        let copy = texture.create_conversion_target(&planned.name, DataFormat::R32G32B32A32_SFLOAT).ok()?;
        self.transfers
            .convert_to_float(texture, planned.format.class, IntegerConversion::Numeric, &copy)
            .ok()?;
        let [width, height, _] = copy.description.size;
        let base_level_bytes = width as usize * height as usize * size_of::<[f32; 4]>();
        let all_levels = get_device().texture_get_data(copy.rid(), 0);
        Some((all_levels.as_slice().get(..base_level_bytes)?.to_vec(), [width, height]))
    }

    /// Calls `work` if a frame is in progress. An error ends the frame.
    fn run_with_cursor(&mut self, work: impl FnOnce(&mut Self, &mut FrameCursor) -> Result<(), Diagnostic>) {
        let Some(mut cursor) = self.cursor.take() else { return };
        let start_time = Instant::now();
        let result = work(self, &mut cursor);
        if result.is_ok() {
            self.cursor = Some(cursor);
        }
        self.record_result(result, start_time);
    }

    fn record_result(&mut self, result: Result<(), Diagnostic>, start_time: Instant) {
        self.statistics.cpu_ms += start_time.elapsed().as_secs_f64() * 1e3;
        if let Err(error) = result {
            self.error.get_or_insert(error);
        }
    }

    fn try_begin_frame(&mut self, input: FrameInput) -> Result<(), Diagnostic> {
        if !self.renderer.prepare_frame(input.view_size, &mut self.transfers.commands) {
            return Ok(());
        }
        let is_resized = self.view_size != input.view_size;
        if is_resized {
            self.resize_resources(input.view_size)?;
        }
        self.timer.is_enabled = input.measures_gpu_time;
        if input.measures_gpu_time {
            self.statistics.gpu_times = self.timer.collect_times();
        }
        for (pipeline, block) in self.chain_pipelines.iter().zip(&input.uniform_blocks) {
            pipeline.upload_uniforms(block);
        }
        self.upload_lightmap(input.lightmap);

        let mut cursor = FrameCursor {
            input,
            next_operation: 0,
            current_stage: None,
            depth_buffer: None,
            opaque_depth_buffer: None,
            scene_buffers: None,
        };
        self.timer.write_timestamp(|| "start".into());
        if is_resized {
            for &operation in &self.graph.clone().setup_operations {
                self.run_operation(operation, &mut cursor)?;
            }
        }
        self.render_stages(&mut cursor)?;
        self.cursor = Some(cursor);
        Ok(())
    }

    fn resize_resources(&mut self, view_size: [u32; 2]) -> Result<(), Diagnostic> {
        self.transfers.commands.clear_caches();
        let replaced_textures =
            self.resources.resize(&self.graph.plan, view_size, &mut self.transfers.commands)?;
        self.renderer.bind_textures(&self.resources, &mut self.transfers)?;
        drop(replaced_textures);
        self.view_size = view_size;
        Ok(())
    }

    fn upload_lightmap(&mut self, lightmap: Lightmap) {
        if self.uploaded_lightmap == Some(lightmap) {
            return;
        }
        self.uploaded_lightmap = Some(lightmap);
        for (index, texture) in self.graph.plan.textures.iter().enumerate() {
            if matches!(texture.contents, Contents::Lightmap) {
                get_device().texture_update(self.resources[TextureId(index)].rid(), 0, &lightmap.into());
            }
        }
    }

    /// Renders each remaining stage that has geometry, after the operations that precede it, until the renderer
    /// suspends the frame or no such stage remains.
    fn render_stages(&mut self, cursor: &mut FrameCursor) -> Result<(), Diagnostic> {
        loop {
            let is_pending = |node_index| {
                cursor.current_stage != Some(node_index) && self.renderer.has_geometry(node_index)
            };
            let Some((operation_index, node_index)) =
                self.graph.find_next_stage(cursor.next_operation, is_pending)
            else {
                return Ok(());
            };
            self.run_operations_until(operation_index, cursor)?;
            self.enter_stage(node_index, cursor);
            let (renderer, mut context) = self.borrow_renderer(cursor);
            if renderer.render_stage(node_index, &mut context)? == StageStatus::Suspended {
                return Ok(());
            }
        }
    }

    fn borrow_renderer<'a>(
        &'a mut self,
        cursor: &'a mut FrameCursor,
    ) -> (&'a mut dyn GeometryRenderer, StageContext<'a>) {
        let context = StageContext {
            resources: &self.resources,
            transfers: &mut self.transfers,
            timer: &self.timer,
            depth_buffer: &mut cursor.depth_buffer,
        };
        (self.renderer.as_mut(), context)
    }
}

fn downcast_renderer<R: GeometryRenderer>(renderer: &mut dyn GeometryRenderer) -> &mut R {
    let renderer: &mut dyn Any = renderer;
    renderer.downcast_mut().expect("a backend only calls the executor that it constructed")
}
