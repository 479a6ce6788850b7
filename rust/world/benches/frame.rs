//! Benchmarks the per-frame uniform update: `cargo bench -p gdiris-world -- PACK...`, with absolute pack paths.

use std::hint::black_box;
use std::time::{Duration, Instant};

use gdiris_pack::{Diagnostic, Pack, Request};
use gdiris_world::{Camera, Uniforms, World};

/// Returns the time per call of `operation`: the minimum over many short samples, which excludes other system load.
fn measure_call_time(mut operation: impl FnMut()) -> Duration {
    const CALLS_PER_SAMPLE: u32 = 100;
    let measure_sample = |_| {
        let start = Instant::now();
        for _ in 0..CALLS_PER_SAMPLE {
            operation();
        }
        start.elapsed() / CALLS_PER_SAMPLE
    };
    (0..200).map(measure_sample).min().unwrap_or_default()
}

fn main() -> Result<(), Diagnostic> {
    let world = World::default();
    let camera = Camera::default();
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let pack = Pack::open(path.as_ref())?;
        let plan = pack.plan(&Request::default())?;
        let (mut uniforms, _) = Uniforms::new(&plan);
        let advance_time = measure_call_time(|| uniforms.advance(&world, &camera, 1.0 / 60.0));
        let sky_time = measure_call_time(|| drop(black_box((uniforms.lightmap(), uniforms.sky_draws()))));
        let name = pack.name();
        let uniform_count = plan.custom_uniforms.len();
        println!(
            "{name}: {uniform_count} custom uniforms, advance {advance_time:?}, lightmap and sky {sky_time:?}"
        );
    }
    Ok(())
}
