//! The limit on a pack's video memory.

use gdiris_pack::limits::{MAX_VIDEO_MEMORY_BYTES, MIB};
use gdiris_pack::{Diagnostic, FramePlan};

/// Returns an error if the textures and buffers of `plan` exceed the memory budget at `view_size`.
///
/// `shared_memory_bytes` is the size of system memory if the GPU has no dedicated memory. The budget is then at most
/// half of it, because exhausting system memory terminates the process.
pub fn check_memory_budget(
    plan: &FramePlan,
    view_size: [u32; 2],
    shared_memory_bytes: Option<u64>,
) -> Result<(), Diagnostic> {
    let required_bytes = plan.memory_bytes(view_size);
    let budget_bytes = shared_memory_bytes.map_or(u64::MAX, |bytes| bytes / 2).min(MAX_VIDEO_MEMORY_BYTES);
    if required_bytes > budget_bytes {
        let [width, height] = view_size;
        return Err(Diagnostic::error(format!(
            "at {width} x {height} the pack needs {} MiB of video memory, but the limit on this device is {} MiB; \
             lower the resolution or the pack's quality",
            required_bytes / MIB,
            budget_bytes / MIB
        )));
    }
    Ok(())
}
