//! `plain`: a cottage by a pond, built from standard Godot nodes by `godot-project/demo/plain.gd`. This module defines
//! only its views.

use crate::{View, Views};

/// The views face west, so that they include the sunset.
pub fn create_views() -> Views {
    let create_view = |position, look_at| View { fov: 60.0, ..View::new(position, look_at, 128.0) };
    Views::from([
        ("default", create_view([11.0, 2.6, 8.0], [-4.0, 1.9, -1.0])),
        ("porch", create_view([1.5, 1.9, 1.0], [-4.0, 1.7, -5.0])),
    ])
}
