//! Runs individual operations, and presents the finished frame.

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::{ClearColor, GeometryStage, TextureId, TextureOperation};
use gdiris_render_graph::Operation;
use godot::prelude::*;

use super::{Executor, FrameCursor};
use crate::render::chain::ChainInputs;
use crate::render::resources::clear_target;
use crate::render::texture::copy_texture;
use crate::render::transfer::{BlitOptions, Presentation};

/// The maximum width and height of the inset, as a fraction of the viewport's.
const INSET_SCALE: f32 = 0.4;

impl Executor {
    /// Runs the operations from the cursor up to, but not including, the one at index `end`.
    pub(super) fn run_operations_until(
        &mut self,
        end: usize,
        cursor: &mut FrameCursor,
    ) -> Result<(), Diagnostic> {
        for index in cursor.next_operation..end {
            self.run_operation(self.graph.operations[index], cursor)?;
        }
        cursor.next_operation = end;
        Ok(())
    }

    /// For a geometry stage, this only does the work that follows its draws.
    pub(super) fn run_operation(
        &mut self,
        operation: Operation,
        cursor: &mut FrameCursor,
    ) -> Result<(), Diagnostic> {
        match operation {
            Operation::Texture(operation) => self.run_texture_operation(operation, cursor.input.fog_color)?,
            Operation::Chain(index) => {
                let inputs = ChainInputs {
                    resources: &self.resources,
                    view_size: cursor.input.view_size,
                    block_atlas: cursor.input.block_atlas,
                };
                let pass = &self.graph.chain_passes[index];
                self.chain_pipelines[index].record_pass(pass, &inputs, &mut self.transfers.commands)?;
            }
            Operation::Geometry(node_index) => {
                self.enter_stage(node_index, cursor);
                self.end_stage(node_index, cursor)?;
            }
            Operation::ImportScene(target) => {
                if let Some([color_buffer, _]) = cursor.scene_buffers
                    && !self.graph.plan[target].format.is_integer()
                {
                    let encodes_srgb = !cursor.input.skips_srgb_conversion;
                    let options = BlitOptions { flips_y: true, encodes_srgb, reverses_depth: false };
                    self.transfers.blit(color_buffer, &self.resources[target], options)?;
                }
            }
        }
        self.timer.write_timestamp(|| self.graph.format_label(operation));
        Ok(())
    }

    fn run_texture_operation(
        &mut self,
        operation: TextureOperation,
        fog_color: [f32; 3],
    ) -> Result<(), Diagnostic> {
        match operation {
            TextureOperation::Clear { texture, color: ClearColor::Fixed(color) } => {
                self.clear_base_level(texture, color);
            }
            TextureOperation::Clear { texture, color: ClearColor::Fog } => {
                let [red, green, blue] = fog_color;
                self.clear_base_level(texture, [red, green, blue, 1.0]);
            }
            TextureOperation::GenerateMipmaps(texture) => {
                if !self.graph.plan[texture].format.is_integer() {
                    self.transfers.generate_mipmaps(&self.resources[texture])?;
                }
            }
            TextureOperation::Copy { source, destination } => {
                let destination = &self.resources[destination];
                copy_texture(self.resources[source].rid(), destination.rid(), destination.description.size);
            }
        }
        Ok(())
    }

    fn clear_base_level(&mut self, id: TextureId, color: [f32; 4]) {
        clear_target(&self.resources[id], self.graph.plan[id].format, color, 1, &mut self.transfers.commands);
    }

    /// Makes `node_index` the current stage, and resets the depth buffer unless the stage inherits it. Does nothing if
    /// the stage is already current.
    pub(super) fn enter_stage(&self, node_index: usize, cursor: &mut FrameCursor) {
        if cursor.current_stage == Some(node_index) {
            return;
        }
        cursor.current_stage = Some(node_index);
        if !self.graph.geometry_nodes[node_index].stage.keeps_depth() {
            cursor.depth_buffer = None;
        }
    }

    /// Writes the stage's depth to its depth target, if it has one.
    fn end_stage(&mut self, node_index: usize, cursor: &mut FrameCursor) -> Result<(), Diagnostic> {
        let node = &self.graph.geometry_nodes[node_index];
        if node.stage.is_opaque() {
            cursor.opaque_depth_buffer = cursor.depth_buffer;
        }
        let Some(target) = node.depth_target else { return Ok(()) };
        match (cursor.depth_buffer, cursor.scene_buffers, node.stage) {
            (Some(depth_buffer), ..) => {
                self.transfers.blit(depth_buffer, &self.resources[target], BlitOptions::DEPTH)
            }
            (None, Some([_, scene_depth]), GeometryStage::Translucent) => {
                self.import_depth(scene_depth, target)
            }
            // `import_opaque_depth` wrote the target before Godot drew its transparent surfaces.
            (None, Some(_), GeometryStage::Opaque | GeometryStage::Hand) => Ok(()),
            _ => {
                self.clear_base_level(target, [1.0; 4]);
                Ok(())
            }
        }
    }

    /// Copies `scene_depth`, the depth buffer of the user's viewport, to `target` in OpenGL's conventions.
    pub(super) fn import_depth(&mut self, scene_depth: Rid, target: TextureId) -> Result<(), Diagnostic> {
        self.transfers.blit(
            scene_depth,
            &self.resources[target],
            BlitOptions { flips_y: true, ..BlitOptions::DEPTH },
        )
    }

    /// Draws the screen texture and the inset into `targets`, the color and depth buffers of the user's viewport.
    pub(super) fn present_frame(
        &mut self,
        cursor: &FrameCursor,
        targets: [Rid; 2],
        target_size: Vector2i,
    ) -> Result<(), Diagnostic> {
        let input = &cursor.input;
        let screen = self.resources[self.graph.plan.screen].rid();
        let depth = match cursor.opaque_depth_buffer {
            _ if !self.graph.settings.gbuffers => None,
            Some(depth_buffer) => Some((depth_buffer, input.depth_mapping)),
            // Without opaque geometry, every pixel is at the far plane. A scale of 0 gives that for any texture.
            None => Some((screen, [0.0; 2])),
        };
        let decodes_srgb = !input.skips_srgb_conversion;
        let keeps_background = input.keeps_background && self.graph.settings.gbuffers;
        let coverage = cursor.depth_buffer.filter(|_| keeps_background);
        // Without a depth buffer, the pack has drawn no geometry at all.
        if coverage.is_some() || !keeps_background {
            let presentation = Presentation {
                color: screen,
                decodes_srgb,
                depth,
                coverage,
                is_mirrored: input.is_mirrored,
                region: Rect2::default(),
            };
            self.transfers.present(presentation, targets)?;
        }

        if let Some(id) = input.inset_texture {
            let texture = &self.resources[id];
            let [width, height, _] = texture.description.size.map(|extent| extent as f32);
            let max_size = target_size.to_vector2() * INSET_SCALE;
            let size = (Vector2::new(width, height) * (max_size.x / width).min(max_size.y / height)).ceil();
            let region = Rect2::new(Vector2::ZERO, size);
            self.transfers.present(
                Presentation {
                    color: texture.rid(),
                    decodes_srgb: true,
                    depth: None,
                    coverage: None,
                    is_mirrored: false,
                    region,
                },
                targets,
            )?;
        }
        self.timer.write_timestamp(|| "present".into());
        Ok(())
    }
}
