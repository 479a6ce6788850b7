//! `IrisGbuffers`: the node that owns and reports on a pack's geometry passes.

use gdiris_render_graph::Summary;
use godot::prelude::*;

use crate::convert::to_dictionary;

/// Draws the scene with a pack's geometry programs, in its child SubViewports or through the `RenderingDevice`.
///
/// `IrisRenderer` creates this node, and keeps it outside the scene tree. See [method IrisRenderer.get_gbuffers].
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct IrisGbuffers {
    pub summary: Option<Summary>,
    /// The number of nodes that the pack drew in the last frame.
    pub node_count: usize,
    /// The number of geometry passes in the last frame.
    pub pass_count: usize,
    /// The number of triangles in the last frame, not counting the copies of multimeshes and particles. `None` for the
    /// viewport backend, whose draws are in Godot's own statistics.
    pub triangle_count: Option<usize>,
}

#[godot_api]
impl IrisGbuffers {
    /// Returns the `geometry` stages with their programs, targets and passes, the number of `nodes` that the pack draws,
    /// and the number of `passes` in the last frame. The direct backend also counts its `triangles`.
    #[func]
    fn report(&self) -> VarDictionary {
        let geometry = self.summary.as_ref().map(|summary| &summary.geometry);
        to_dictionary(
            &serde_json::json!({ "geometry": geometry, "nodes": self.node_count, "passes": self.pass_count, "triangles": self.triangle_count }),
        )
    }
}
