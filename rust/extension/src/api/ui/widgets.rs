//! Functions that build trees of controls.

use godot::classes::control::SizeFlags;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{Control, Label, MarginContainer};
use godot::obj::NewAlloc;
use godot::prelude::*;

/// In pixels.
pub const MARGIN: i32 = 12;

pub fn add_child<T: Inherits<Node> + NewAlloc>(parent: &Gd<impl Inherits<Node>>, name: &str) -> Gd<T> {
    let child = T::new_alloc();
    let mut node = child.clone().upcast::<Node>();
    node.set_name(name);
    parent.clone().upcast::<Node>().add_child(&node);
    child
}

/// Adds a child that expands to fill the available width.
pub fn add_expanding_child<T: Inherits<Node> + Inherits<Control> + NewAlloc>(
    parent: &Gd<impl Inherits<Node>>,
    name: &str,
) -> Gd<T> {
    let child = add_child::<T>(parent, name);
    child.clone().upcast::<Control>().set_h_size_flags(SizeFlags::EXPAND_FILL);
    child
}

/// Adds a label that truncates its text instead of widening its container.
pub fn add_label(parent: &Gd<impl Inherits<Node>>, name: &str) -> Gd<Label> {
    let mut label = add_expanding_child::<Label>(parent, name);
    label.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
    label
}

/// Adds a container with a margin of [`MARGIN`] on all sides.
pub fn add_margin_container(parent: &Gd<impl Inherits<Node>>) -> Gd<MarginContainer> {
    let mut container = add_child::<MarginContainer>(parent, "Margin");
    for side in ["margin_left", "margin_top", "margin_right", "margin_bottom"] {
        container.add_theme_constant_override(side, MARGIN);
    }
    container
}

pub fn free_children(parent: &mut Node) {
    for mut child in parent.get_children().iter_shared() {
        parent.remove_child(&child);
        child.queue_free();
    }
}
