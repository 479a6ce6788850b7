//! The interface between the executor and the render-thread half of a geometry backend.

use std::any::Any;

use gdiris_pack::Diagnostic;
use gdiris_render_graph::Summary;
use godot::prelude::*;

use super::commands::CommandRecorder;
use super::resources::GraphResources;
use super::timing::GpuTimer;
use super::transfer::Transfers;

/// Draws the geometry stages of a render graph into its targets.
///
/// A `node_index` is an index into [`RenderGraph::geometry_nodes`](gdiris_render_graph::RenderGraph::geometry_nodes).
pub trait GeometryRenderer: Any + Send {
    /// Called first in each frame. Returns `false` to skip the frame because the renderer cannot draw it yet.
    fn prepare_frame(&mut self, view_size: [u32; 2], commands: &mut CommandRecorder) -> bool;

    /// Called after the graph's textures are created or resized, and before those that they replace are freed.
    fn bind_textures(
        &mut self,
        resources: &GraphResources,
        transfers: &mut Transfers,
    ) -> Result<(), Diagnostic>;

    /// Whether the stage has anything to draw in this frame. If not, [`Self::render_stage`] is not called for it.
    fn has_geometry(&self, node_index: usize) -> bool;

    /// Draws a stage, or starts to. All operations before the stage have been recorded.
    fn render_stage(
        &mut self,
        node_index: usize,
        context: &mut StageContext,
    ) -> Result<StageStatus, Diagnostic>;

    /// Describes the graph as this backend renders it.
    fn build_summary(&self) -> Summary;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageStatus {
    /// All draws of the stage are recorded, and the frame can continue.
    Finished,
    /// The frame waits until the renderer finishes the stage in a call to
    /// [`Executor::resume_frame`](super::Executor::resume_frame).
    Suspended,
}

/// The executor's state that a [`GeometryRenderer`] uses during a frame.
pub struct StageContext<'a> {
    pub resources: &'a GraphResources,
    pub transfers: &'a mut Transfers,
    pub timer: &'a GpuTimer,
    /// The depth buffer that the next draw must test against, in Godot's reversed depth. `None` stands for a cleared
    /// buffer. The renderer updates it, and the executor copies it to the stage's depth target.
    pub depth_buffer: &'a mut Option<Rid>,
}
