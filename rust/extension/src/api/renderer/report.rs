//! The renderer's status, progress, statistics and full report.

use std::collections::BTreeMap;

use gdiris_render_graph::Summary;
use godot::prelude::*;
use serde::Serialize;

use super::IrisRenderer;
use super::state::{RendererState, RunningPack, Status};
use crate::backend::get_probe_result;
use crate::convert::to_dictionary;
use crate::extract::UnsupportedSurface;
use crate::session::Session;

/// The result of `report()`. The serialized field names are public API.
#[derive(Serialize)]
struct Report<'a> {
    status: &'static str,
    #[serde(rename = "pack")]
    pack_name: Option<&'a str>,
    error: Option<String>,
    /// Whether `error` is about a feature that gdiris does not support, rather than an invalid pack.
    #[serde(rename = "refused")]
    is_unsupported: bool,
    #[serde(flatten)]
    summary: Option<&'a Summary>,
    /// Whether the driver preserves 96 bits per pass rather than 93. `None` until the driver has been probed.
    #[serde(rename = "wide_passes")]
    supports_wide_passes: Option<bool>,
    #[serde(rename = "frames")]
    frame_count: u64,
    load_ms: BTreeMap<&'static str, f64>,
    /// The extension's time in the last frame, summed over the main thread and the render thread.
    cpu_ms: f64,
    /// The time of each pass, in execution order.
    gpu_ms: Vec<(String, f64)>,
    unsupported_surfaces: Vec<UnsupportedSurface>,
}

impl<'a> Report<'a> {
    fn from_state(state: &'a RendererState) -> Self {
        let info = state.active_pack.info();
        let statistics = state.running_pack().map(|pack| pack.get_snapshot().statistics).unwrap_or_default();
        let session = state.running_pack().and_then(RunningPack::session);
        Self {
            status: state.status().as_str(),
            pack_name: info.map(|info| info.name.as_str()),
            error: state.error.as_ref().map(ToString::to_string),
            is_unsupported: state.error.as_ref().is_some_and(|error| error.is_unsupported),
            summary: info.map(|info| &info.summary),
            supports_wide_passes: get_probe_result(),
            frame_count: statistics.frame_count,
            load_ms: info.iter().flat_map(|info| info.timings.durations_ms()).copied().collect(),
            cpu_ms: statistics.cpu_ms,
            gpu_ms: statistics.gpu_times,
            unsupported_surfaces: session.map(Session::list_unsupported_surfaces).unwrap_or_default(),
        }
    }
}

#[godot_api(secondary)]
impl IrisRenderer {
    /// Returns a description of the active pack: `status`, `pack`, `error`, `warnings`, `programs`, `targets`,
    /// `geometry_backend`, `geometry`, `chain`, `zero_uniforms`, `ignored`, `unknown_keys`, `stand_ins`, `unsupported_surfaces` and timings. It is large and is rebuilt on each
    /// call. The methods that start with `get_` are fast enough to call in every frame.
    #[func]
    fn report(&self) -> VarDictionary {
        to_dictionary(&Report::from_state(&self.state))
    }

    /// Returns `none`, `loading`, `running`, `changes_nothing` or `failed`. During a load, and after a failed one,
    /// the previous pack stays active.
    #[func]
    fn get_status(&self) -> GString {
        self.status().as_str().into()
    }

    /// Returns the completed fraction of the load, from 0 to 1. It is 1 if no load is in progress.
    #[func]
    pub fn get_progress(&self) -> f32 {
        self.state.progress()
    }

    /// Returns why the last load failed, or an empty string.
    #[func]
    pub fn get_error(&self) -> GString {
        self.state.error.as_ref().map_or_else(GString::new, |error| error.to_string().as_str().into())
    }

    /// Returns the milliseconds of each pass in execution order. Requires [member measure_gpu_time].
    #[func]
    pub fn get_gpu_times(&self) -> Dictionary<GString, f64> {
        let Some(pack) = self.state.running_pack() else { return Dictionary::new() };
        let gpu_times = pack.get_snapshot().statistics.gpu_times;
        gpu_times.iter().map(|(name, milliseconds)| (GString::from(name), *milliseconds)).collect()
    }

    /// Returns the valid values of [member shown_buffer].
    #[func]
    pub fn get_buffer_names(&self) -> PackedStringArray {
        self.state.running_pack().map(|pack| pack.buffer_names.clone()).unwrap_or_default()
    }
}

impl IrisRenderer {
    pub fn status(&self) -> Status {
        self.state.status()
    }
}
