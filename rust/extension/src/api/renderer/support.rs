//! Checks that Godot was started with a display and a rendering method that can run packs.

use godot::classes::{DisplayServer, RenderingServer};
use godot::prelude::*;

pub const FORWARD_PLUS_REQUIRED: &str = "shader packs need the Forward+ renderer: choose it in Project Settings > \
    Rendering > Renderer > Rendering Method, and run on a device with Vulkan, Direct3D 12 or Metal";

/// Returns why this process cannot run packs, or `None` if it can.
pub fn get_unsupported_reason() -> Option<&'static str> {
    if DisplayServer::singleton().get_name() == "headless" {
        return Some("shader packs need a display and the Forward+ renderer, so none runs under --headless");
    }
    let server = RenderingServer::singleton();
    if server.get_rendering_device().is_none() || server.get_current_rendering_method() != "forward_plus" {
        return Some(FORWARD_PLUS_REQUIRED);
    }
    None
}
