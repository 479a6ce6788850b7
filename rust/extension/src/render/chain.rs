//! Compiles and records one of the pack's full-screen or compute passes.

use gdiris_pack::plan::Dispatch;
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_render_graph::{ChainPass, PassKind, compute_group_counts, compute_viewport_rect};
use gdiris_translate::back::vulkan::Stages;
use godot::classes::rendering_device::{ShaderStage, StorageBufferUsage};
use godot::prelude::*;

use super::bindings::collect_program_bindings;
use super::commands::{CommandRecorder, DrawCommand, WorkGroups};
use super::pipeline::{Pipeline, RasterState, StageSource, create_driver_error, to_attachment_blend};
use super::resources::GraphResources;
use crate::rid::{DeviceRid, get_device};

const QUAD_VERTEX_COUNT: u32 = 6;
const GROUP_COUNTS_BYTES: u32 = size_of::<[u32; 3]>() as u32;

/// The GPU objects of one [`ChainPass`].
pub struct ChainPipeline {
    pipeline: Pipeline,
    /// `None` if the program has no uniforms.
    uniform_buffer: Option<DeviceRid>,
    /// For an indirect dispatch, a copy of its group counts. Godot allows one usage of a buffer per pass, and the
    /// program may bind the original as a storage buffer.
    indirect_buffer: Option<DeviceRid>,
}

/// What the chain passes of a frame can read.
pub struct ChainInputs<'a> {
    pub resources: &'a GraphResources,
    pub view_size: [u32; 2],
    /// Indexed by [`gdiris_pack::plan::SurfaceMap`].
    pub block_atlas: [Rid; 3],
}

impl ChainPipeline {
    pub fn new(pass: &ChainPass, plan: &FramePlan, resources: &GraphResources) -> Result<Self, Diagnostic> {
        let name = &plan[pass.program_id].name;
        let mut pipeline;
        let pipeline_rid = match &pass.program.stages {
            Stages::Raster { vertex, fragment } => {
                let stages = [
                    StageSource::from_translated(ShaderStage::VERTEX, vertex),
                    StageSource::from_translated(ShaderStage::FRAGMENT, fragment),
                ];
                let outputs = pass.outputs().iter();
                let blends = outputs
                    .clone()
                    .map(|output| to_attachment_blend(output.blend, plan[output.texture].format));
                let state = RasterState { attachment_blends: blends.collect(), ..RasterState::default() };
                pipeline = Pipeline::new(name, &stages, QUAD_VERTEX_COUNT, state)?;
                pipeline.precompile(outputs.map(|output| resources.template(output.texture)))
            }
            Stages::Compute { code, .. } => {
                pipeline =
                    Pipeline::new_compute(name, StageSource::from_translated(ShaderStage::COMPUTE, code))?;
                pipeline.get_or_create_compute()
            }
        };
        if !pipeline_rid.is_valid() {
            return Err(create_driver_error(name));
        }
        let is_indirect = matches!(pass.kind, PassKind::Dispatch(Dispatch::Indirect { .. }));
        let indirect_buffer = is_indirect.then(|| {
            let usage = StorageBufferUsage::DISPATCH_INDIRECT;
            DeviceRid(get_device().storage_buffer_create_ex(GROUP_COUNTS_BYTES).usage(usage).done())
        });
        let block_size = pass.program.uniform_block.size();
        let uniform_buffer =
            (block_size > 0).then(|| DeviceRid(get_device().uniform_buffer_create(block_size)));
        Ok(Self { pipeline, uniform_buffer, indirect_buffer })
    }

    pub fn upload_uniforms(&self, block: &[u8]) {
        if let Some(buffer) = &self.uniform_buffer {
            buffer.update_buffer(block);
        }
    }

    /// Sets `gl_NumWorkGroups`, which is a member of the uniform block.
    fn upload_group_counts(&self, pass: &ChainPass, groups: &WorkGroups) {
        let Some((buffer, offset)) = self.uniform_buffer.as_ref().zip(pass.find_group_counts_offset()) else {
            return;
        };
        match *groups {
            WorkGroups::Counts(counts) => {
                let bytes = counts.map(u32::to_ne_bytes);
                get_device().buffer_update(buffer.0, offset, GROUP_COUNTS_BYTES, &bytes.as_flattened().into())
            }
            WorkGroups::Indirect(source) => {
                get_device().buffer_copy(source, buffer.0, 0, offset, GROUP_COUNTS_BYTES)
            }
        };
    }

    /// Records the draw or dispatch of `pass`, which must be the pass that this pipeline was created from.
    pub fn record_pass(
        &mut self,
        pass: &ChainPass,
        inputs: &ChainInputs,
        commands: &mut CommandRecorder,
    ) -> Result<(), Diagnostic> {
        let resources = inputs.resources;
        let uniform_buffer = self.uniform_buffer.as_ref().map(|buffer| buffer.0);
        let bindings = &collect_program_bindings(
            &pass.program,
            &pass.bindings,
            uniform_buffer,
            resources,
            inputs.block_atlas,
        )?;
        match &pass.kind {
            PassKind::Draw { outputs, viewport } => {
                let Some(first_output) = outputs.first() else { return Ok(()) };
                let [target_width, target_height, _] = resources[first_output.texture].description.size;
                let [x, y, width, height] = compute_viewport_rect(*viewport, [target_width, target_height]);
                let region = Rect2::from_components(x, y, width, height);
                if region.has_area() {
                    let targets: Vec<_> =
                        outputs.iter().map(|output| resources[output.texture].base_level_view()).collect();
                    let command =
                        DrawCommand { targets: &targets, bindings, region, ..DrawCommand::default() };
                    commands.draw(&mut self.pipeline, command);
                }
            }
            &PassKind::Dispatch(dispatch) => {
                let groups = match (dispatch, &pass.program.stages) {
                    (Dispatch::Indirect { buffer, offset }, _) => {
                        let destination =
                            self.indirect_buffer.as_ref().map_or(Rid::Invalid, |buffer| buffer.0);
                        get_device().buffer_copy(
                            resources.find_buffer(buffer)?,
                            destination,
                            offset,
                            0,
                            GROUP_COUNTS_BYTES,
                        );
                        WorkGroups::Indirect(destination)
                    }
                    (Dispatch::Groups(counts), _) => WorkGroups::Counts(counts),
                    (Dispatch::Relative(factors), Stages::Compute { local_size, .. }) => {
                        WorkGroups::Counts(compute_group_counts(factors, *local_size, inputs.view_size))
                    }
                    (Dispatch::Relative(_), Stages::Raster { .. }) => {
                        unreachable!("only compute programs are dispatched")
                    }
                };
                self.upload_group_counts(pass, &groups);
                commands.dispatch(&mut self.pipeline, bindings, groups);
            }
        }
        Ok(())
    }
}
