//! The render-thread half of the direct backend, which records the draw calls of each geometry stage.
//!
//! A frame is suspended at its first stage until Godot draws the game's viewport. By then Godot has uploaded its
//! multimeshes, and drawn the viewports whose textures a material may show.

mod recording;

use std::ops::Range;
use std::sync::Arc;

use gdiris_direct_codegen::{DirectPlan, InstanceRecord};
use gdiris_pack::Diagnostic;
use gdiris_render_graph::Summary;
use gdiris_scene::to_rows;
use glam::Vec4;
use godot::classes::compositor_effect::EffectCallbackType;
use godot::classes::rendering_device::{DataFormat, StorageBufferUsage};
use godot::classes::{CompositorEffect, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::copies::Copies;
use super::depth_buffers::DepthBuffers;
use super::materials::MaterialBinding;
use super::meshes::GpuSurface;
use super::pipelines::MeshPipeline;
use crate::convert::to_affine;
use crate::render::commands::CommandRecorder;
use crate::render::effects::{EffectClass, create_effect};
use crate::render::geometry::{GeometryRenderer, StageContext, StageStatus};
use crate::render::resources::GraphResources;
use crate::render::transfer::Transfers;
use crate::render::{FrameInput, SharedExecutor, Texture, TextureDescription, WeakExecutor};
use crate::rid::{DeviceRid, get_device, run_on_render_thread};

/// The fields of `VkDrawIndexedIndirectCommand`.
pub type IndirectCommand = [u32; 5];

pub struct DrawCall {
    /// An index into [`DirectPlan::draws`].
    pub draw_index: usize,
    pub pipeline: MeshPipeline,
    pub material: Arc<MaterialBinding>,
    pub surface: Arc<GpuSurface>,
    /// An index into [`GpuSurface::levels`].
    pub level: usize,
    /// With the index of the surface in its mesh. They replace `instance_count`.
    pub copies: Option<(Arc<Copies>, usize)>,
    pub first_record: u32,
    pub instance_count: u32,
    /// The range of [`FramePacket::commands`] that draws parts of [`GpuSurface::facing`], in place of `level`.
    pub commands: Option<Range<usize>>,
}

/// The geometry of one frame.
#[derive(Default)]
pub struct FramePacket {
    /// For each geometry node of the graph.
    pub stages: Vec<Vec<DrawCall>>,
    pub global_block: Vec<u8>,
    /// By draw index, for the draws that have calls.
    pub uniform_blocks: FxHashMap<usize, Vec<u8>>,
    /// The record buffer, without bones.
    pub records: Vec<Vec4>,
    pub commands: Vec<IndirectCommand>,
    /// For each skeleton, the index in `records` of each instance that it deforms.
    pub skinned_records: FxHashMap<Rid, Vec<usize>>,
}

impl FramePacket {
    pub fn count_triangles(&self) -> usize {
        let count_indices = |call: &DrawCall| match &call.commands {
            Some(range) => self.commands[range.clone()].iter().map(|[index_count, ..]| index_count).sum(),
            None => call
                .surface
                .levels
                .get(call.level)
                .map_or(call.surface.vertex_count, |level| level.index_count),
        };
        self.stages
            .iter()
            .flatten()
            .map(|call| count_indices(call) as usize / 3 * call.instance_count as usize)
            .sum()
    }
}

/// Creates the effect that draws the geometry stages. It must precede the one that finishes the frame.
pub fn create_geometry_effect(executor: &WeakExecutor, draws_shadows: bool) -> Gd<CompositorEffect> {
    let class = if draws_shadows { EffectClass::Shadow } else { EffectClass::Compositor };
    create_effect(executor, class, EffectCallbackType::POST_SKY, |executor, _| {
        executor.resume_frame(DirectRenderer::resume_stage);
    })
}

/// Queues the start of a frame on the render thread.
pub fn submit_frame(executor: &SharedExecutor, input: FrameInput, frame: FramePacket) {
    let executor = executor.clone();
    run_on_render_thread(move || {
        let mut executor = executor.lock();
        executor.renderer_mut::<DirectRenderer>().frame = frame;
        executor.begin_frame(input);
    });
}

pub struct DirectRenderer {
    plan: Arc<DirectPlan>,
    frame: FramePacket,
    view_size: [u32; 2],
    /// The node index of the stage that waits for the game's viewport.
    suspended_stage: Option<usize>,
    is_in_viewport: bool,
    /// For each draw. `None` if its program has no uniforms.
    uniform_buffers: Vec<Option<DeviceRid>>,
    global_buffer: DeviceRid,
    record_buffer: GrowingBuffer,
    command_buffer: GrowingBuffer,
    depth_buffers: DepthBuffers,
    white_texture: Texture,
    /// The depth of an empty scene, for the stages that cannot read the opaque depth.
    far_depth_texture: Texture,
}

/// Returns an error if a program needs tessellation, which Godot implements only in its Vulkan driver.
fn check_tessellation_support(plan: &DirectPlan) -> Result<(), Diagnostic> {
    let Some(draw) = plan.draws.iter().find(|draw| draw.is_tessellated()) else { return Ok(()) };
    let driver = RenderingServer::singleton().get_current_rendering_driver_name();
    if driver == "vulkan" {
        return Ok(());
    }
    Err(Diagnostic::unsupported(format!(
        "{} needs tessellation, which Godot's {driver} driver lacks; start the game with --rendering-driver vulkan",
        plan.plan()[draw.draw.program].name
    )))
}

impl DirectRenderer {
    pub fn new(plan: Arc<DirectPlan>) -> Result<Self, Diagnostic> {
        check_tessellation_support(&plan)?;
        let create_uniform_buffer = |size| DeviceRid(get_device().uniform_buffer_create(size));
        let block_sizes = plan.draws.iter().map(|draw| draw.program.uniform_block.size());
        let create_texture = |texel: [u8; 4]| {
            Texture::new(
                "a default texture",
                TextureDescription::new_sampled(DataFormat::R8G8B8A8_UNORM, [1; 2]),
                Some(&texel),
            )
        };
        Ok(Self {
            frame: FramePacket::default(),
            view_size: [0; 2],
            suspended_stage: None,
            is_in_viewport: false,
            uniform_buffers: block_sizes
                .map(|size| (size > 0).then(|| create_uniform_buffer(size)))
                .collect(),
            global_buffer: create_uniform_buffer(plan.shell_layout.global_block_size()),
            record_buffer: GrowingBuffer::new(StorageBufferUsage::default(), 1 << 16),
            command_buffer: GrowingBuffer::new(StorageBufferUsage::DISPATCH_INDIRECT, 1 << 16),
            depth_buffers: DepthBuffers::default(),
            white_texture: create_texture([u8::MAX; 4])?,
            far_depth_texture: create_texture([0; 4])?,
            plan,
        })
    }

    fn resume_stage(&mut self, context: &mut StageContext) -> Result<StageStatus, Diagnostic> {
        let Some(node_index) = self.suspended_stage.take() else { return Ok(StageStatus::Finished) };
        self.is_in_viewport = true;
        self.append_bones();
        self.upload_frame();
        self.render_stage(node_index, context)
    }

    fn append_bones(&mut self) {
        let server = RenderingServer::singleton();
        let FramePacket { records, skinned_records, .. } = &mut self.frame;
        for (&skeleton, record_indices) in &*skinned_records {
            let first_bone = records.len();
            let bone_count = server.skeleton_get_bone_count(skeleton);
            records.extend(
                (0..bone_count)
                    .flat_map(|bone| to_rows(to_affine(server.skeleton_bone_get_transform(skeleton, bone)))),
            );
            for &index in record_indices {
                InstanceRecord::attach_skeleton(&mut records[index..], first_bone, bone_count as usize);
            }
        }
    }

    fn upload_frame(&mut self) {
        self.record_buffer.upload(bytemuck::cast_slice(&self.frame.records));
        self.command_buffer.upload(bytemuck::cast_slice(&self.frame.commands));
        self.global_buffer.update_buffer(&self.frame.global_block);
        for (&draw_index, block) in &self.frame.uniform_blocks {
            if let Some(buffer) = &self.uniform_buffers[draw_index] {
                buffer.update_buffer(block);
            }
        }
    }
}

/// A storage buffer that is replaced by a larger one when its contents do not fit.
struct GrowingBuffer {
    rid: DeviceRid,
    usage: StorageBufferUsage,
    capacity: usize,
}

impl GrowingBuffer {
    fn new(usage: StorageBufferUsage, capacity: usize) -> Self {
        Self {
            rid: DeviceRid(get_device().storage_buffer_create_ex(capacity as u32).usage(usage).done()),
            usage,
            capacity,
        }
    }

    fn upload(&mut self, bytes: &[u8]) {
        if bytes.len() > self.capacity {
            *self = Self::new(self.usage, bytes.len().next_power_of_two());
        }
        self.rid.update_buffer(bytes);
    }
}

impl GeometryRenderer for DirectRenderer {
    fn prepare_frame(&mut self, view_size: [u32; 2], _commands: &mut CommandRecorder) -> bool {
        self.view_size = view_size;
        self.suspended_stage = None;
        self.is_in_viewport = false;
        true
    }

    /// Each frame looks its textures up again.
    fn bind_textures(
        &mut self,
        _resources: &GraphResources,
        _transfers: &mut Transfers,
    ) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn has_geometry(&self, node_index: usize) -> bool {
        !self.frame.stages[node_index].is_empty()
    }

    fn render_stage(
        &mut self,
        node_index: usize,
        context: &mut StageContext,
    ) -> Result<StageStatus, Diagnostic> {
        if !self.is_in_viewport {
            self.suspended_stage = Some(node_index);
            return Ok(StageStatus::Suspended);
        }
        let calls = std::mem::take(&mut self.frame.stages[node_index]);
        self.record_stage(node_index, &calls, context)?;
        context.timer.write_timestamp(|| self.plan.graph.geometry_nodes[node_index].format_draw_label());
        Ok(StageStatus::Finished)
    }

    fn build_summary(&self) -> Summary {
        self.plan.build_summary()
    }
}
