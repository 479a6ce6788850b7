//! Builds the list of operations that renders one frame of a [`FramePlan`].
//!
//! The graph translates the chain (the full-screen and compute programs) and removes geometry outputs that nothing
//! reads. It does not depend on how geometry is drawn: a geometry stage is a single [`Operation`], and a backend
//! reports what its programs read and write through [`GeometryTranslator`].

mod build;
mod chain;
mod compile_log;
mod geometry;
mod memory;
mod summary;
#[cfg(test)]
mod tests;
mod timing;
mod uniforms;

use gdiris_pack::plan::{Dimension, TextureId, TextureOperation};
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_translate::back::vulkan::Stages;

pub use build::{get_or_create_snapshot, redirect_to_snapshots};
pub use chain::{ChainPass, PassKind, compute_group_counts, compute_viewport_rect};
pub use compile_log::parse_compile_log;
pub use geometry::{
    DrawNode, DrawOutput, GeometryNode, GeometryTranslator, ProgramAccess, translate_distinct_draws,
};
pub use memory::check_memory_budget;
pub use summary::{BackendSummary, DrawSummary, StageSchedule, StepSummary, Summary, TargetSummary};
pub use timing::sum_timestamp_intervals;
pub use uniforms::{BlockBindings, ChainUniforms};

/// The parts of a frame that are enabled. By default, all are.
#[derive(Clone, Copy, Debug)]
pub struct GraphSettings {
    /// Whether the pack's geometry programs draw the scene. If not, the chain runs on the image that Godot rendered.
    pub gbuffers: bool,
    /// Whether a geometry program's outputs after the first are written to their targets.
    pub second_outputs: bool,
    /// Whether geometry is drawn into the shadow map.
    pub shadows: bool,
}

impl Default for GraphSettings {
    fn default() -> Self {
        Self { gbuffers: true, second_outputs: true, shadows: true }
    }
}

/// One unit of GPU work in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Texture(TextureOperation),
    /// Runs the pass with this index in [`RenderGraph::chain_passes`].
    Chain(usize),
    /// Draws the stage with this index in [`RenderGraph::geometry_nodes`].
    Geometry(usize),
    /// Copies the image that Godot rendered into this texture. Used only if [`GraphSettings::gbuffers`] is off.
    ImportScene(TextureId),
}

/// The operations of a frame and the programs that they run. It is built once per load and then immutable.
pub struct RenderGraph {
    /// The source plan, with snapshot textures appended.
    pub plan: FramePlan,
    pub settings: GraphSettings,
    /// The operations that run after the textures are created or resized.
    pub setup_operations: Vec<Operation>,
    /// The operations that run in every frame.
    pub operations: Vec<Operation>,
    pub chain_passes: Vec<ChainPass>,
    pub geometry_nodes: Vec<GeometryNode>,
}

impl RenderGraph {
    /// Translates the programs of `plan` in parallel, using `translator` for those that draw geometry.
    ///
    /// If several programs fail to translate, returns the error of the first in frame order.
    pub fn new(
        plan: FramePlan,
        settings: GraphSettings,
        translator: &mut impl GeometryTranslator,
    ) -> Result<Self, Diagnostic> {
        build::build_graph(plan, settings, translator)
    }

    /// The draws of all geometry stages, in frame order.
    pub fn draws(&self) -> impl Iterator<Item = &DrawNode> {
        self.geometry_nodes.iter().flat_map(|node| &node.draws)
    }

    /// Returns the file name and code of every chain shader.
    pub fn list_chain_shaders(&self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for pass in &self.chain_passes {
            let name = &self.plan[pass.program_id].name;
            let stages = match &pass.program.stages {
                Stages::Raster { vertex, fragment } => vec![("vert", vertex), ("frag", fragment)],
                Stages::Compute { code, .. } => vec![("comp", code)],
            };
            for (extension, stage) in stages {
                files.push((format!("{name}.{extension}"), stage.code.clone()));
            }
        }
        files
    }

    pub fn find_texture(&self, name: &str) -> Option<TextureId> {
        find_texture(&self.plan, name)
    }

    /// Returns the texture called `name` if it can be displayed: it must be 2D and have no integer format.
    ///
    /// `shadowtex0` falls back to `shadowtex1`, because the two are one texture without translucent shadow casters.
    pub fn find_viewable_texture(&self, name: &str) -> Option<TextureId> {
        let id = match self.find_texture(name) {
            None if name == "shadowtex0" => self.find_texture("shadowtex1"),
            id => id,
        };
        id.filter(|&id| self.plan[id].dimension == Dimension::D2 && !self.plan[id].format.is_integer())
    }

    /// Finds the first geometry stage at or after `first_operation` whose node index satisfies `predicate`.
    /// Returns its index in [`Self::operations`] and its node index.
    pub fn find_next_stage(
        &self,
        first_operation: usize,
        predicate: impl Fn(usize) -> bool,
    ) -> Option<(usize, usize)> {
        let mut remaining = self.operations.iter().enumerate().skip(first_operation);
        remaining.find_map(|(operation_index, &operation)| match operation {
            Operation::Geometry(node_index) if predicate(node_index) => Some((operation_index, node_index)),
            _ => None,
        })
    }

    /// Returns the key of `operation` in `gpu_ms` and in [`Summary::order`].
    ///
    /// The key of a geometry stage covers only its depth copy. Its draws use [`GeometryNode::format_draw_label`].
    pub fn format_label(&self, operation: Operation) -> String {
        match operation {
            Operation::Texture(TextureOperation::Clear { .. }) => "clears".into(),
            Operation::Texture(TextureOperation::GenerateMipmaps(_)) => "mipmaps".into(),
            Operation::Texture(TextureOperation::Copy { .. }) | Operation::ImportScene(_) => "copies".into(),
            Operation::Chain(index) => self.plan[self.chain_passes[index].program_id].name.clone(),
            Operation::Geometry(index) => format!("{:?} depth", self.geometry_nodes[index].stage),
        }
    }
}

fn find_texture(plan: &FramePlan, name: &str) -> Option<TextureId> {
    plan.textures.iter().position(|texture| texture.name == name).map(TextureId)
}
