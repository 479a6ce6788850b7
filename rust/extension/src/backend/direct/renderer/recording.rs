//! Records the draw lists of one geometry stage.

use std::ops::Range;

use gdiris_direct_codegen::{DirectDraw, FRAME_SET, GEOMETRY_SET, MATERIAL_SET};
use gdiris_pack::Diagnostic;
use gdiris_pack::plan::{SamplerState, TextureId};
use gdiris_shell::VertexLayout;
use godot::classes::rendering_device::DrawFlags;
use godot::classes::{RenderingDevice, RenderingServer};
use godot::prelude::*;

use super::{DirectRenderer, DrawCall, IndirectCommand};
use crate::backend::direct::materials::MaterialBinding;
use crate::backend::direct::pipelines::list_attachment_blends;
use crate::convert::to_rid;
use crate::render::bindings::collect_program_bindings;
use crate::render::commands::{BindingResource, CommandRecorder, NEAREST_SAMPLER};
use crate::render::geometry::StageContext;
use crate::render::texture::copy_texture;
use crate::render::transfer::BlitOptions;
use crate::rid::{DerivedRid, get_device};

/// An open draw list, and what is bound in it. Dropping it ends the list.
struct DrawList {
    device: Gd<RenderingDevice>,
    id: i64,
    pipeline: Rid,
    /// The address of the bound material.
    material: *const MaterialBinding,
}

impl Drop for DrawList {
    fn drop(&mut self) {
        self.device.draw_list_end();
    }
}

impl DirectRenderer {
    /// `calls` must not be empty.
    pub(super) fn record_stage(
        &mut self,
        node_index: usize,
        calls: &[DrawCall],
        context: &mut StageContext,
    ) -> Result<(), Diagnostic> {
        let plan = self.plan.clone();
        let stage = plan.graph.geometry_nodes[node_index].stage;
        let size =
            if stage.is_shadow() { [plan.plan().settings.shadow.resolution; 2] } else { self.view_size };
        let inherited_depth = *context.depth_buffer;
        let depth_buffer = self.depth_buffers.prepare_buffer(stage, size, inherited_depth)?;
        *context.depth_buffer = Some(depth_buffer);
        let opaque_depth =
            inherited_depth.filter(|&depth| depth != depth_buffer).unwrap_or(self.far_depth_texture.rid());
        let frame_bindings = [
            (0, BindingResource::UniformBuffer(self.global_buffer.0)),
            (1, BindingResource::StorageBuffer(self.record_buffer.rid.0)),
            (2, BindingResource::new_sampled(opaque_depth, NEAREST_SAMPLER)),
        ];

        let mut flags =
            if inherited_depth.is_some() { DrawFlags::DEFAULT_ALL } else { DrawFlags::CLEAR_DEPTH };
        for list_calls in calls.chunk_by(|first, second| {
            first.draw_index == second.draw_index
                || can_share_list(&plan.draws[first.draw_index], &plan.draws[second.draw_index])
        }) {
            let first_draw = &plan.draws[list_calls[0].draw_index];
            update_snapshots(first_draw, context)?;
            for &(target, staging) in &first_draw.staged_targets {
                convert_texture(target, staging, context)?;
            }
            let colors = first_draw
                .outputs
                .iter()
                .map(|output| context.resources[output.target.texture].base_level_view());
            let targets: Vec<_> = colors.chain([depth_buffer]).collect();
            let commands = &mut context.transfers.commands;
            let framebuffer = commands.get_or_create_framebuffer(&targets);
            let blends = list_attachment_blends(first_draw);
            commands.protect_independent_blending(&blends);
            let mut device = get_device();
            let id = device.draw_list_begin_ex(framebuffer).draw_flags(flags).clear_depth_value(0.0).done();
            flags = DrawFlags::DEFAULT_ALL;
            let mut list = DrawList { device, id, pipeline: Rid::Invalid, material: std::ptr::null() };
            for draw_calls in list_calls.chunk_by(|first, second| first.draw_index == second.draw_index) {
                let DrawCall { draw_index, pipeline, .. } = draw_calls[0];
                let draw = &plan.draws[draw_index];
                let uniform_buffer = self.uniform_buffers[draw_index].as_ref().map(|buffer| buffer.0);
                let program_bindings = collect_program_bindings(
                    &draw.program,
                    &draw.draw.bindings,
                    uniform_buffer,
                    context.resources,
                    [Rid::Invalid; 3],
                )?;
                for (set_index, bindings) in [(0, &program_bindings[..]), (FRAME_SET, &frame_bindings)] {
                    if let Some(set) =
                        commands.get_or_create_uniform_set(pipeline.shader, set_index, bindings)
                    {
                        list.device.draw_list_bind_uniform_set(id, set, set_index);
                    }
                }
                for call in draw_calls {
                    self.record_call(call, &mut list, commands);
                }
            }
            drop(list);
            commands.protect_independent_blending(&blends);
            for &(target, staging) in &first_draw.staged_targets {
                convert_texture(staging, target, context)?;
            }
        }
        Ok(())
    }

    fn record_call(&self, call: &DrawCall, list: &mut DrawList, commands: &mut CommandRecorder) {
        let DrawCall { surface, material, pipeline, .. } = call;
        let draw = &self.plan.draws[call.draw_index];
        let mut constants = surface.constants;
        let mut pulled_vertex_count = None;
        if let Some(vertices_per_triangle) = draw.count_vertices_per_triangle() {
            // Points and lines have no list, and so are not drawn.
            let Some(corners) = surface.corner_lists.get(call.level).filter(|corners| !corners.is_empty())
            else {
                return;
            };
            constants.corner_offset = corners.start;
            pulled_vertex_count = Some((corners.len() as u32 / 3).saturating_mul(vertices_per_triangle));
        }
        constants.first_record = call.first_record;
        constants.uses_tangents = (material.variant.vertex_layout == VertexLayout::WithTangents).into();
        let (uniform_set, (copy_buffer, instance_count)) = match &call.copies {
            Some((copies, surface_index)) => {
                constants.copies = copies.layout();
                (&copies.uniform_sets[*surface_index], copies.resolve_buffer())
            }
            // The shader declares the buffer of copies, so some buffer must be bound.
            None => (&surface.uniform_set, (surface.buffer.0, call.instance_count)),
        };
        if instance_count == 0
            || call.commands.as_ref().is_some_and(Range::is_empty)
            || copy_buffer.is_invalid()
        {
            return;
        }
        let device = &mut list.device;
        if std::mem::replace(&mut list.pipeline, pipeline.pipeline) != pipeline.pipeline {
            device.draw_list_bind_render_pipeline(list.id, pipeline.pipeline);
        }
        if !std::ptr::eq(std::mem::replace(&mut list.material, &raw const **material), &raw const **material)
        {
            let set = material.uniform_set.get_or_create(draw.is_tessellated(), || {
                self.create_material_set(material, pipeline.shader, commands)
            });
            device.draw_list_bind_uniform_set(list.id, set, MATERIAL_SET);
        }
        let geometry_set = uniform_set.get_or_create(draw.is_tessellated(), || {
            let bindings = [(0, surface.buffer.0), (1, copy_buffer)]
                .map(|(binding, buffer)| (binding, BindingResource::StorageBuffer(buffer)));
            commands.create_uniform_set(pipeline.shader, GEOMETRY_SET, &bindings)
        });
        device.draw_list_bind_uniform_set(list.id, geometry_set, GEOMETRY_SET);
        let bytes = bytemuck::bytes_of(&constants);
        device.draw_list_set_push_constant(list.id, &bytes.into(), bytes.len() as u32);
        if let Some((commands, (_, indices))) = call.commands.as_ref().zip(surface.facing.as_ref()) {
            let stride = size_of::<IndirectCommand>();
            device.draw_list_bind_index_array(list.id, indices.array);
            let draw = device.draw_list_draw_indirect_ex(list.id, true, self.command_buffer.rid.0);
            return draw
                .offset((commands.start * stride) as u32)
                .draw_count(commands.len() as u32)
                .stride(stride as u32)
                .done();
        }
        match surface.levels.get(call.level).filter(|_| pulled_vertex_count.is_none()) {
            Some(level) => {
                device.draw_list_bind_index_array(list.id, level.array);
                device.draw_list_draw(list.id, true, instance_count);
            }
            None => device
                .draw_list_draw_ex(list.id, false, instance_count)
                .procedural_vertex_count(pulled_vertex_count.unwrap_or(surface.vertex_count))
                .done(),
        }
    }

    fn create_material_set(
        &self,
        material: &MaterialBinding,
        shader: Rid,
        commands: &mut CommandRecorder,
    ) -> DerivedRid {
        let server = RenderingServer::singleton();
        let repeat = !material.variant.clamps_textures;
        let mut bindings = vec![(0, BindingResource::UniformBuffer(material.buffer.0))];
        for (index, handle) in material.textures.iter().enumerate() {
            let texture = handle
                .map(to_rid)
                .filter(Rid::is_valid)
                .map(|texture| server.texture_get_rd_texture(texture));
            let texture = texture.filter(Rid::is_valid).unwrap_or(self.white_texture.rid());
            let resource = if index >= self.plan.shell_layout.map_count {
                BindingResource::new_sampled(texture, NEAREST_SAMPLER)
            } else if material.variant.has_linear_filter {
                BindingResource::Anisotropic { texture, repeat }
            } else {
                BindingResource::new_sampled(texture, SamplerState { linear: false, mipmaps: true, repeat })
            };
            bindings.push((index as u32 + 1, resource));
        }
        commands.create_uniform_set(shader, MATERIAL_SET, &bindings)
    }
}

/// Whether `second` can follow `first` with no barrier or copy between them.
fn can_share_list(first: &DirectDraw, second: &DirectDraw) -> bool {
    let list_targets =
        |draw: &DirectDraw| draw.outputs.iter().map(|output| output.target).collect::<Vec<_>>();
    !first.uses_storage()
        && !second.uses_storage()
        && second.snapshots.is_empty()
        && first.is_tessellated() == second.is_tessellated()
        && list_targets(first) == list_targets(second)
}

fn update_snapshots(draw: &DirectDraw, context: &mut StageContext) -> Result<(), Diagnostic> {
    for &(source, destination) in &draw.snapshots {
        let destination = &context.resources[destination];
        copy_texture(context.resources[source].rid(), destination.rid(), destination.description.size);
        context.transfers.generate_mipmaps(destination)?;
    }
    Ok(())
}

fn convert_texture(
    source: TextureId,
    destination: TextureId,
    context: &mut StageContext,
) -> Result<(), Diagnostic> {
    context.transfers.blit(
        context.resources[source].rid(),
        &context.resources[destination],
        BlitOptions::default(),
    )
}
