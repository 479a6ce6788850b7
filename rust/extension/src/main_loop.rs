//! Access to the engine's main loop.

use godot::classes::{Engine, Window};
use godot::prelude::*;

/// `None` unless the main loop is a scene tree.
pub fn find_root_window() -> Option<Gd<Window>> {
    Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?.get_root()
}
