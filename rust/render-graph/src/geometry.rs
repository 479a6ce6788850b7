//! Geometry stages, and the interface through which a backend describes its programs to the graph.

use std::sync::Arc;

use gdiris_pack::plan::{Draw, GeometryPass, GeometryStage, Output, TextureId};
use gdiris_pack::{Diagnostic, Format, FramePlan};
use gdiris_translate::Uniform;
use rayon::prelude::*;

/// Translates geometry programs for one backend while a [`RenderGraph`](crate::RenderGraph) is built.
pub trait GeometryTranslator: Sync {
    /// A translated program. The graph returns it to [`Self::add_stage`] unchanged.
    type Program: Send;

    /// Returns one program for each of `pass.draws`. Stages are translated in parallel, and disabled stages not at all.
    fn translate_stage(
        &self,
        pass: &GeometryPass,
        plan: &FramePlan,
    ) -> Result<Vec<(Self::Program, ProgramAccess)>, Diagnostic>;

    /// Receives each stage in frame order, after its unread outputs are removed, with one program for each of
    /// `node.draws`. The backend may append textures to `plan` with [`crate::get_or_create_snapshot`].
    fn add_stage(
        &mut self,
        node: &GeometryNode,
        programs: Vec<Self::Program>,
        plan: &mut FramePlan,
    ) -> Result<(), Diagnostic>;
}

/// Returns a translation for each of `draws`, or the first error. Draws with the same program and bindings share one,
/// and the distinct ones run in parallel.
pub fn translate_distinct_draws<Program: Send + Sync>(
    draws: &[Draw],
    translate: impl Fn(&Draw) -> Result<Program, Diagnostic> + Sync,
) -> Result<Vec<Arc<Program>>, Diagnostic> {
    let find_first_equivalent = |draw: &Draw| {
        draws.iter().position(|other| other.program == draw.program && other.bindings == draw.bindings)
    };
    let translate_if_first =
        |(index, draw)| (find_first_equivalent(draw) == Some(index)).then(|| translate(draw).map(Arc::new));
    let results: Vec<_> = draws.par_iter().enumerate().map(translate_if_first).collect();
    draws.iter().filter_map(|draw| results[find_first_equivalent(draw)?].clone()).collect()
}

/// What a translated geometry program reads and writes.
#[derive(Clone, Debug, Default)]
pub struct ProgramAccess {
    /// The plan's textures that it samples.
    pub textures: Vec<TextureId>,
    /// The subset of `textures` that it reads through a depth comparison sampler.
    pub compared_textures: Vec<TextureId>,
    /// The textures that it accesses as storage images.
    pub images: Vec<TextureId>,
    pub uniforms: Vec<Uniform>,
    /// The names of the uniforms that the translator replaced with constants.
    pub unbound_uniforms: Vec<String>,
    /// The number of fragment output locations, counted from location 0.
    pub output_count: usize,
}

/// A geometry stage of the frame.
#[derive(Clone, Debug)]
pub struct GeometryNode {
    pub stage: GeometryStage,
    /// Empty if the stage is disabled.
    pub draws: Vec<DrawNode>,
    /// The texture that receives the depth buffer at the end of the stage. `None` if nothing would read it.
    pub depth_target: Option<TextureId>,
}

impl GeometryNode {
    /// Returns the key of the stage's draws in `gpu_ms` and in [`crate::Summary::order`].
    pub fn format_draw_label(&self) -> String {
        format!("{:?} geometry", self.stage)
    }
}

/// The draw of one kind of geometry in a stage.
#[derive(Clone, Debug)]
pub struct DrawNode {
    pub draw: Draw,
    pub access: ProgramAccess,
    /// The outputs that the program declares and whose targets are read.
    pub outputs: Vec<DrawOutput>,
}

/// A fragment output and its target.
#[derive(Clone, Copy, Debug)]
pub struct DrawOutput {
    /// The location of the output in the program.
    pub location: usize,
    pub target: Output,
    pub format: Format,
}
