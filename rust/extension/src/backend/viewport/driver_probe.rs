//! Tests whether a spatial shader can store arbitrary 32-bit patterns, as `PackingLimits::WIDE` requires.
//!
//! That depends on Godot's internal buffer names, and on a driver that stores NaNs and denormals unchanged.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gdiris_viewport_codegen::AttachmentFormat;
use godot::classes::rendering_server::{CompositorEffectCallbackType, ViewportUpdateMode};
use godot::classes::{QuadMesh, RenderData, RenderSceneBuffersRd, RenderingServer};
use godot::prelude::*;

use super::attachments::replace_buffers;
use super::shader_compiler::compile_shader;
use crate::main_loop::find_root_window;
use crate::rid::{ServerRid, get_device, query_render_thread};

const VIEWPORT_EXTENT: i32 = 2;
/// For the left and the right pixel: signalling and quiet NaNs, denormals, negative zero and infinity.
const TEST_PATTERNS: [[u32; 3]; 2] =
    [[0x7F80_0001, 0xFFC1_2345, 0x0000_0001], [0x8000_0000, 0x7F80_0000, 0x807F_FFFF]];
const PROBE_SHADER: &str = "shader_type spatial;
render_mode unshaded, fog_disabled, cull_disabled;
uniform uvec3 left;
uniform uvec3 right;
void vertex() { POSITION = vec4(VERTEX.xy * 2.0, 0.5, 1.0); }
void fragment() { ALBEDO = uintBitsToFloat(FRAGCOORD.x < 1.0 ? left : right); }";

static PROBE_RESULT: OnceLock<bool> = OnceLock::new();

/// Returns the result of [`probe_driver`], or `None` if it has not run.
pub fn get_probe_result() -> Option<bool> {
    PROBE_RESULT.get().copied()
}

/// Returns whether the driver preserves the test patterns. The first call draws two offscreen frames.
pub fn probe_driver() -> bool {
    *PROBE_RESULT.get_or_init(|| render_test_patterns().is_some_and(|actual| actual == TEST_PATTERNS))
}

/// Draws all viewports but the main window's once, without presenting the frame or emitting the `RenderingServer`'s signals.
///
/// Godot reveals a viewport's buffers only while drawing it. After this frame they are known, and can be replaced
/// before the first visible frame.
pub fn force_offscreen_draw() {
    let mut server = RenderingServer::singleton();
    let was_blocking_signals = server.is_blocking_signals();
    server.set_block_signals(true);
    // Drawing the main window's scene would compile pipelines for effects that a pack replaces, such as FSR 2.
    let window = find_root_window().filter(|window| !window.is_3d_disabled());
    let set_window_disabled = |is_disabled| {
        if let Some(window) = &window {
            RenderingServer::singleton().viewport_set_disable_3d(window.get_viewport_rid(), is_disabled);
        }
    };
    set_window_disabled(true);
    server.force_draw_ex().swap_buffers(false).done();
    set_window_disabled(false);
    server.force_sync();
    server.set_block_signals(was_blocking_signals);
}

/// Draws [`TEST_PATTERNS`] into a wide attachment, and returns the bits that are read back.
fn render_test_patterns() -> Option<[[u32; 3]; 2]> {
    let mut server = RenderingServer::singleton();
    let shader = compile_shader(PROBE_SHADER).ok()?;
    let quad = QuadMesh::new_gd();
    let material = ServerRid(server.material_create());
    let scenario = ServerRid(server.scenario_create());
    let effect = ServerRid(server.compositor_effect_create());
    let compositor = ServerRid(server.compositor_create());
    let camera = ServerRid(server.camera_create());
    let viewport = ServerRid(server.viewport_create());
    server.material_set_shader(material.0, shader.0);
    for (name, pattern) in ["left", "right"].into_iter().zip(TEST_PATTERNS) {
        server.material_set_param(
            material.0,
            name,
            &Vector3i::from_array(pattern.map(u32::cast_signed)).to_variant(),
        );
    }
    let instance = ServerRid(server.instance_create2(quad.get_rid(), scenario.0));
    server.instance_geometry_set_material_override(instance.0, material.0);
    server.instance_set_transform(instance.0, Transform3D::IDENTITY.translated(Vector3::FORWARD));

    let buffers_id = Arc::new(Mutex::new(None));
    let callback_buffers_id = buffers_id.clone();
    let record_buffers = Callable::from_sync_fn("record_buffers", move |arguments| {
        let buffers =
            arguments[1].try_to::<Gd<RenderData>>().ok().and_then(|data| data.get_render_scene_buffers());
        *callback_buffers_id.lock().unwrap_or_else(PoisonError::into_inner) =
            buffers.as_ref().map(Gd::instance_id);
    });
    server.compositor_effect_set_callback(
        effect.0,
        CompositorEffectCallbackType::POST_TRANSPARENT,
        &record_buffers,
    );
    server.compositor_set_compositor_effects(compositor.0, &array![effect.0]);
    server.camera_set_compositor(camera.0, compositor.0);
    server.viewport_set_size(viewport.0, VIEWPORT_EXTENT, VIEWPORT_EXTENT);
    server.viewport_set_scenario(viewport.0, scenario.0);
    server.viewport_attach_camera(viewport.0, camera.0);
    server.viewport_set_update_mode(viewport.0, ViewportUpdateMode::ALWAYS);
    server.viewport_set_active(viewport.0, true);

    force_offscreen_draw();
    let id = (*buffers_id.lock().ok()?)?;
    let [color_buffer, _] = query_render_thread(move || {
        Some(replace_buffers(
            &mut Gd::<RenderSceneBuffersRd>::try_from_instance_id(id).ok()?,
            AttachmentFormat::Words(3),
            [VIEWPORT_EXTENT as u32; 2],
        ))
    })?;
    force_offscreen_draw();
    let bytes = query_render_thread(move || Some(get_device().texture_get_data(color_buffer, 0).to_vec()))?;
    let first_row: [[u32; 4]; 2] =
        bytemuck::try_pod_read_unaligned(bytes.get(..size_of::<[[u32; 4]; 2]>())?).ok()?;
    Some(first_row.map(|[r, g, b, _]| [r, g, b]))
}
