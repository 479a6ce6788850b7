//! Generates everything that the direct backend needs to draw a pack's geometry through the `RenderingDevice`.
//!
//! Each [`DirectDraw`] renders into the pack's own targets. Its [`MeshShader`] has no vertex input: it reads Godot's
//! vertex data from a storage buffer, which [`MeshSurface::pack`] lays out.
//!
//! | Descriptor set | Contents |
//! | --- | --- |
//! | 0 | The program's uniforms, samplers, images and storage buffers |
//! | [`FRAME_SET`] | The shell's globals, the instance records and the depth of the opaque geometry |
//! | [`MATERIAL_SET`] | The shell's parameters and textures |
//! | [`GEOMETRY_SET`] | The surface, and the transforms of a multimesh |

mod corners;
mod shader;
mod shell_layout;
mod surface;
#[cfg(test)]
mod tests;
mod translator;

use std::sync::Arc;

use gdiris_pack::plan::{Draw, GeometryKind, GeometryStage, TextureId};
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_render_graph::{DrawOutput, GraphSettings, RenderGraph, StageSchedule, Summary};
use gdiris_shell::{ShaderVariantKey, VertexLayout};
use gdiris_translate::back::vulkan::{MeshStages, TranslatedProgram};

pub use shader::MeshShader;
pub use shell_layout::{FRAME_SET, GEOMETRY_SET, MATERIAL_SET, MaterialData, ShellLayout};
pub use surface::{CopyLayout, DrawConstants, InstanceRecord, MeshSurface, PackedSurface};
use translator::DirectTranslator;

/// The draw of one kind of geometry in one stage.
pub struct DirectDraw {
    /// An index into [`RenderGraph::geometry_nodes`].
    pub node_index: usize,
    pub stage: GeometryStage,
    /// Its samplers are bound to the destinations of `snapshots`.
    pub draw: Draw,
    pub program: Arc<TranslatedProgram<MeshStages>>,
    /// The color attachments.
    pub outputs: Vec<DrawOutput>,
    /// The textures that the program both samples and writes, each with the texture to copy it to before the draw.
    pub snapshots: Vec<(TextureId, TextureId)>,
    /// The targets that `outputs` replaces by a float texture, each with that texture. It is converted from the target
    /// before the draw, and back afterward.
    pub staged_targets: Vec<(TextureId, TextureId)>,
    /// The index of the first draw that has the same shaders.
    pub shader_index: usize,
}

impl DirectDraw {
    pub fn is_blended(&self) -> bool {
        self.outputs.iter().any(|output| output.target.blend.is_some())
    }

    /// Whether the program accesses an image or a storage buffer.
    pub fn uses_storage(&self) -> bool {
        !self.program.images.is_empty() || !self.program.buffers.is_empty()
    }

    pub fn is_tessellated(&self) -> bool {
        self.program.stages.tessellation.is_some()
    }

    /// If the program reads triangles from [`PackedSurface::corner_lists`] and not through an index buffer, returns the
    /// number of vertices to draw for each.
    pub fn count_vertices_per_triangle(&self) -> Option<u32> {
        if self.is_tessellated() { Some(3) } else { Some(self.program.stages.expansion?.vertex_count) }
    }

    /// Whether the program may build a voxel grid from the geometry, as packs do in their shadow pass.
    pub fn can_voxelize(&self) -> bool {
        self.stage.is_shadow() && self.uses_storage()
    }

    /// Whether the triangles that face away from the camera have no effect, and the others can be drawn in any order.
    pub fn allows_facing_culling(&self) -> bool {
        self.draw.culls_back_faces
            && self.stage.is_opaque()
            && !self.is_blended()
            && !self.program.stages.has_vertex_side_effects
            && self.count_vertices_per_triangle().is_none()
    }

    /// Removes from a material's `variant` what does not apply to this draw.
    pub fn restrict_variant(&self, variant: ShaderVariantKey) -> ShaderVariantKey {
        if self.stage == GeometryStage::Translucent { variant } else { variant.without_scene_depth() }
    }
}

/// A render graph, and the draws of its geometry stages.
pub struct DirectPlan {
    pub graph: Arc<RenderGraph>,
    /// The draws of all stages, in frame order.
    pub draws: Vec<DirectDraw>,
    pub shell_layout: ShellLayout,
}

impl DirectPlan {
    /// Translates `plan`. The error is [`Diagnostic::unsupported`] if the pack is valid but this backend cannot run it.
    pub fn new(plan: FramePlan, settings: GraphSettings) -> Result<Self, Diagnostic> {
        let mut translator = DirectTranslator::default();
        let graph = Arc::new(RenderGraph::new(plan, settings, &mut translator)?);
        Ok(Self { graph, draws: translator.draws, shell_layout: ShellLayout::new() })
    }

    pub fn plan(&self) -> &FramePlan {
        &self.graph.plan
    }

    /// Whether a draw reads [`PackedSurface::corner_lists`].
    pub fn needs_corner_lists(&self) -> bool {
        self.draws.iter().any(|draw| draw.count_vertices_per_triangle().is_some())
    }

    /// Returns the index of each draw whose kind is the one that `find_kind` returns for its stage.
    pub fn find_draws(&self, find_kind: impl Fn(GeometryStage) -> Option<GeometryKind>) -> Vec<usize> {
        let is_match =
            |&index: &usize| find_kind(self.draws[index].stage) == Some(self.draws[index].draw.kind);
        (0..self.draws.len()).filter(is_match).collect()
    }

    pub fn build_summary(&self) -> Summary {
        self.graph.build_summary(|node_index| {
            let draws = &self.graph.geometry_nodes[node_index].draws;
            let outputs = draws.iter().flat_map(|draw| &draw.outputs).map(|output| output.target.texture);
            let images = draws.iter().flat_map(|draw| &draw.access.images).copied();
            let step_targets =
                if draws.is_empty() { Vec::new() } else { vec![outputs.chain(images).collect()] };
            StageSchedule { pass_counts: vec![1; draws.len()], step_targets }
        })
    }

    /// Returns the file name and code of each stage of every draw, for a standard mesh.
    pub fn generate_shaders(&self) -> Vec<(String, String)> {
        let variant = ShaderVariantKey { vertex_layout: VertexLayout::Standard, ..Default::default() };
        let mut files = Vec::new();
        for draw in &self.draws {
            let name = format!("{}.{:?}", self.plan()[draw.draw.program].name, draw.draw.kind);
            let shader = MeshShader::new(draw, variant, &self.shell_layout);
            files.push((format!("{name}.vert"), shader.vertex.code));
            for (extension, stage) in
                ["tesc", "tese"].into_iter().zip(shader.tessellation.into_iter().flatten())
            {
                files.push((format!("{name}.{extension}"), stage.code));
            }
            files.push((format!("{name}.frag"), shader.fragment.code));
        }
        files
    }
}
