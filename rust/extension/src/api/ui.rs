//! Controls that a game can ship. They consist of standard Godot controls, so any theme styles them.

mod menu;
mod overlay;
mod widgets;

use godot::prelude::*;

use super::renderer::{IrisRenderer, find_first_renderer, find_viewport_renderer};

/// Returns the renderer that `control` operates: `assigned`, or else that of its viewport, or else the first in the
/// tree. The last case serves games that draw the world in a `SubViewport` and keep their controls outside it.
fn find_target_renderer(control: &Node, assigned: Option<&Gd<IrisRenderer>>) -> Option<Gd<IrisRenderer>> {
    assigned
        .filter(|renderer| renderer.is_instance_valid())
        .cloned()
        .or_else(|| find_viewport_renderer(control))
        .or_else(|| find_first_renderer(control))
}
