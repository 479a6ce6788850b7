//! Measures the GPU time of each operation with the device's timestamps.

use gdiris_render_graph::sum_timestamp_intervals;

use crate::rid::get_device;

pub struct GpuTimer {
    /// Distinguishes this timer's timestamps from those of the engine and of other running packs.
    name_prefix: String,
    pub(super) is_enabled: bool,
}

impl GpuTimer {
    /// Creates a disabled timer. `instance_name` must be unique among the running packs.
    pub(super) fn new(instance_name: &str) -> Self {
        Self { name_prefix: format!("gdiris {instance_name}"), is_enabled: false }
    }

    /// If the timer is enabled, attributes the GPU work since the previous timestamp to the label from `get_label`.
    pub fn write_timestamp(&self, get_label: impl FnOnce() -> String) {
        if self.is_enabled {
            get_device().capture_timestamp(&format!("{}{}", self.name_prefix, get_label()));
        }
    }

    /// Returns the milliseconds for each label in the last frame that the GPU has completed.
    pub(super) fn collect_times(&self) -> Vec<(String, f64)> {
        let device = get_device();
        let timestamps = (0..device.get_captured_timestamps_count()).filter_map(|index| {
            let name = device.get_captured_timestamp_name(index).to_string();
            let label = name.strip_prefix(&self.name_prefix)?.to_owned();
            Some((label, device.get_captured_timestamp_gpu_time(index)))
        });
        sum_timestamp_intervals(&timestamps.collect::<Vec<_>>())
    }
}
