//! Measures frame times without stalling the GPU pipeline.

use std::time::Instant;

use anyhow::Result;
use gdiris_pack::FramePlan;
use gdiris_pack::plan::{Step, TextureOperation};
use gdiris_scenes::Replay;
use serde::Serialize;

use crate::object::GlObject;
use crate::renderer::Renderer;

/// The number of frames rendered before measurement starts. Drivers finish compiling shaders during the first frame.
pub const WARM_UP_FRAMES: u32 = 4;

/// Benchmark results. Per-frame times are medians, in milliseconds.
#[derive(Clone, Debug, Serialize)]
pub struct Timings {
    pub device: String,
    /// The time from opening the pack to the end of the first frame.
    pub load_ms: f64,
    /// The time between the ends of consecutive frames, with the next frame already submitted.
    pub frame_ms: f64,
    pub steps: Vec<StepTime>,
    /// The total size of the textures and storage buffers, as declared.
    pub texture_bytes: u64,
    pub mesh_bytes: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepTime {
    pub name: String,
    /// True for a geometry pass, false for a step of the full-screen chain.
    pub geometry: bool,
    pub gpu_ms: f64,
}

/// Renders and times `replay`, which must have more than [`WARM_UP_FRAMES`] frames. `start_time` is when loading began.
pub(crate) fn measure_frames(
    plan: &FramePlan,
    renderer: &mut Renderer,
    replay: &Replay,
    start_time: Instant,
    device: String,
) -> Result<Timings> {
    let mut frame_queries: Vec<Vec<GlObject>> = Vec::new();
    let mut end_times_ms = Vec::new();
    let mut wait_for_frame = |queries: &[GlObject]| {
        if let Some(query) = queries.last() {
            read_timestamp(query);
        }
        end_times_ms.push(start_time.elapsed().as_secs_f64() * 1e3);
    };
    for camera in replay.cameras() {
        let mut queries = vec![write_timestamp()];
        renderer.render_frame(replay, camera, || queries.push(write_timestamp()))?;
        // SAFETY: the function has no parameters.
        unsafe { gl::Flush() };
        // The first frame is awaited immediately, to measure the load time. After that, one frame is always in flight.
        wait_for_frame(frame_queries.last().unwrap_or(&queries));
        frame_queries.push(queries);
    }
    renderer.read_image()?;

    let warm_up_count = WARM_UP_FRAMES as usize;
    let measure_step = |(index, step): (usize, &Step)| {
        let durations = frame_queries[warm_up_count..]
            .iter()
            .map(|queries| (read_timestamp(&queries[index + 1]) - read_timestamp(&queries[index])) as f64);
        StepTime {
            name: format_step_name(plan, step),
            geometry: matches!(step, Step::Geometry(_)),
            gpu_ms: compute_median(durations) / 1e6,
        }
    };
    Ok(Timings {
        device,
        load_ms: end_times_ms[0],
        frame_ms: compute_median(end_times_ms[warm_up_count - 1..].windows(2).map(|pair| pair[1] - pair[0])),
        steps: plan.steps.iter().enumerate().map(measure_step).collect(),
        texture_bytes: renderer.resources.size_in_bytes() + renderer.geometry.texture_bytes(),
        mesh_bytes: renderer.geometry.mesh_bytes(),
    })
}

fn write_timestamp() -> GlObject {
    let query = GlObject::new_timestamp_query();
    // SAFETY: no argument is a pointer.
    unsafe { gl::QueryCounter(query.name, gl::TIMESTAMP) };
    query
}

/// Waits until the GPU has executed the timestamp `query`, and returns its value in nanoseconds.
fn read_timestamp(query: &GlObject) -> i64 {
    let mut time = 0;
    // SAFETY: the result is one integer.
    unsafe { gl::GetQueryObjecti64v(query.name, gl::QUERY_RESULT, &raw mut time) };
    time
}

fn compute_median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn format_step_name(plan: &FramePlan, step: &Step) -> String {
    match step {
        Step::Texture(TextureOperation::Clear { texture, .. }) => format!("clear {}", plan[*texture].name),
        Step::Texture(TextureOperation::GenerateMipmaps(texture)) => {
            format!("mipmaps {}", plan[*texture].name)
        }
        Step::Texture(TextureOperation::Copy { destination, .. }) => {
            format!("copy to {}", plan[*destination].name)
        }
        Step::Screen(pass) => plan[pass.program].name.clone(),
        Step::Compute(pass) => format!("{}.csh", plan[pass.program].name),
        Step::Geometry(pass) => format!("{:?}", pass.stage),
    }
}
