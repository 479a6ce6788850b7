//! The type and the limits of the rendering device.

use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_render_graph::check_memory_budget;
use godot::classes::rendering_device::DeviceType;
use godot::classes::{Os, RenderingServer};
use godot::prelude::*;

/// Whether the driver renders on the CPU.
pub fn is_software_device() -> bool {
    RenderingServer::singleton().get_video_adapter_type() == DeviceType::CPU
}

/// Returns the number of vectors that can pass between shader stages: 32 on most devices, and 31 with Metal. Returns
/// `None` if there is no device, or if it reports less than Vulkan requires.
pub fn query_varying_count() -> Option<u32> {
    /// `LIMIT_MAX_SHADER_VARYINGS`, which Godot accepts but does not list in its API.
    const LIMIT_ORDINAL: i64 = 48;
    const MIN_VARYING_COUNT: u32 = 16;
    let mut device = RenderingServer::singleton().get_rendering_device()?;
    let count = device.call("limit_get", &[LIMIT_ORDINAL.to_variant()]).try_to().ok();
    count.filter(|&count| count >= MIN_VARYING_COUNT)
}

/// Returns an error if `plan` needs more video memory at `view_size` than this device allows.
///
/// Godot does not report the memory of a discrete GPU. If that runs out, creating a texture fails instead.
pub fn check_video_memory(plan: &FramePlan, view_size: [u32; 2]) -> Result<(), Diagnostic> {
    check_memory_budget(plan, view_size, query_shared_memory_bytes())
}

/// Returns the size of system memory if the GPU has no dedicated memory.
fn query_shared_memory_bytes() -> Option<u64> {
    if RenderingServer::singleton().get_video_adapter_type() == DeviceType::DISCRETE_GPU {
        return None;
    }
    let physical_bytes: i64 = Os::singleton().get_memory_info().get("physical")?.to();
    // Godot reports -1 if the size is unknown.
    physical_bytes.try_into().ok()
}
