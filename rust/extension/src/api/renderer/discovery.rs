//! Finds the renderer that controls a viewport, and adds one if `GOANNA_SHADERPACK` is set.

use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::IrisRenderer;
use crate::loading::read_environment_overrides;
use crate::main_loop::find_root_window;

/// The node group of all renderers.
pub const RENDERER_GROUP: &str = "iris_renderers";

/// If `GOANNA_SHADERPACK` is set, adds a renderer to the root window. It is inactive while the game has its own.
pub fn add_renderer_for_environment() {
    if read_environment_overrides().pack_path.is_none() {
        return;
    }
    let Some(mut root) = find_root_window() else { return };
    let mut renderer = IrisRenderer::new_alloc();
    renderer.set_name("IrisRenderer");
    renderer.bind_mut().state.is_automatic = true;
    root.add_child_ex(&renderer).internal(InternalMode::BACK).done();
}

/// Returns the renderer that controls the viewport of `node`, which is the first one in tree order. The automatic
/// renderer is an internal child at the back, so it comes after any of the game's.
pub fn find_viewport_renderer(node: &Node) -> Option<Gd<IrisRenderer>> {
    let viewport = node.get_viewport()?;
    let renderers = node.get_tree().get_nodes_in_group(RENDERER_GROUP);
    let first =
        renderers.iter_shared().find(|renderer| renderer.get_viewport().as_ref() == Some(&viewport))?;
    first.try_cast().ok()
}

/// Returns the first renderer in the tree of `node`, in any viewport.
pub fn find_first_renderer(node: &Node) -> Option<Gd<IrisRenderer>> {
    node.get_tree().get_first_node_in_group(RENDERER_GROUP)?.try_cast().ok()
}

impl IrisRenderer {
    /// Creates a renderer that runs its pack in the editor.
    pub fn new_preview() -> Gd<Self> {
        let mut renderer = Self::new_alloc();
        renderer.set_name("IrisPreview");
        renderer.bind_mut().state.is_preview = true;
        renderer
    }

    /// Returns whether another renderer controls this one's viewport.
    pub(super) fn has_preceding_renderer(&self) -> bool {
        find_viewport_renderer(&self.base()).is_some_and(|first| first != self.to_gd())
    }
}
