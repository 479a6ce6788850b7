//! Benchmarks sky light and the light grid: `cargo bench -p gdiris-lighting`.

#[path = "../tests/sky_light/scenes.rs"]
mod scenes;

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use gdiris_lighting::{LightGrid, Occluder, PunctualLight, SkyLight};
use glam::{Affine3A, Vec3, vec3};
use scenes::{Quad, create_box, create_occluder, create_plane};

/// Returns the minimum time of `operation` over `sample_count` calls, which excludes other system load.
fn measure_time(sample_count: u32, mut operation: impl FnMut(u32)) -> Duration {
    let measure_sample = |index| {
        let start_time = Instant::now();
        operation(index);
        start_time.elapsed()
    };
    (0..sample_count).map(measure_sample).min().unwrap_or_default()
}

fn create_cube(position: Vec3) -> Occluder {
    create_occluder(&create_box(Vec3::ZERO, Vec3::ONE), &[Affine3A::from_translation(position)])
}

fn benchmark_scene(name: &str, occluder: &Occluder) {
    let camera_position = Vec3::Y * 12.0;
    let mut sky_light = SkyLight::new();
    let rebuild_time = measure_time(8, |index| {
        let source = occluder.source.clone();
        let shift = Affine3A::from_translation(Vec3::X * (index % 2) as f32);
        let transforms = occluder.transforms.iter().map(|transform| shift * *transform).collect();
        sky_light.set_occluder(0, Some(Occluder { source, transforms, ..*occluder }));
        sky_light.update(camera_position, true);
    });
    let edit_time = measure_time(8, |index| {
        sky_light.set_occluder(1, Some(create_cube(vec3(index as f32, 15.0, 0.0))));
        sky_light.update(camera_position, true);
    });
    let idle_time = measure_time(1000, |_| {
        black_box(sky_light.update(camera_position, false));
    });
    let recenter_time = measure_time(8, |index| {
        sky_light.update(camera_position + Vec3::X * if index % 2 == 0 { 6.0 } else { 0.0 }, true);
    });
    println!(
        "{name}: rebuild {rebuild_time:.1?}, edit {edit_time:.1?}, recentre {recenter_time:.1?}, idle {idle_time:?}"
    );
}

fn benchmark_submission() {
    let cube = create_cube(Vec3::ZERO);
    let mut sky_light = SkyLight::new();
    let submit_time = measure_time(8, |_| {
        for key in 0..50_000 {
            sky_light.set_occluder(key, Some(cube.clone()));
        }
        sky_light.update(Vec3::ZERO, false);
    });
    let start_time = Instant::now();
    drop(sky_light);
    println!(
        "50,000 set_occluder calls and update: {submit_time:.1?}; drop while busy: {:.1?}",
        start_time.elapsed()
    );
}

fn benchmark_light_grid(light_count: usize) {
    let mut rng = Rng::with_seed(1);
    let lights: Vec<_> = (0..light_count)
        .map(|_| PunctualLight {
            cone_exponent: 1.0,
            position: vec3(rng.f32(), rng.f32() * 0.02, rng.f32()) * 2000.0,
            range: 500f32.powf(rng.f32()),
            scaled_direction: Vec3::NEG_Y,
            cos_cone_angle: PunctualLight::OMNI_COS_CONE_ANGLE,
        })
        .collect();
    let build_time = measure_time(200, |_| drop(black_box(LightGrid::new(&lights))));
    println!("light grid with {light_count} lights: {build_time:.1?}");
}

fn main() {
    benchmark_scene("4 km plane", &create_occluder(&[create_plane(4000.0, 0.0)], &[Affine3A::IDENTITY]));

    let tile = create_plane(0.4, 0.0);
    let tiles: Vec<_> = (0..250_000)
        .map(|index| Quad {
            origin: vec3((index % 500 - 250) as f32, 0.0, (index / 500 - 250) as f32) * 0.4,
            ..tile
        })
        .collect();
    benchmark_scene("500,000 triangles", &create_occluder(&tiles, &[Affine3A::from_rotation_x(0.1)]));

    let transforms: Vec<_> = (0..100_000)
        .map(|index| {
            vec3((index % 100 - 50) as f32, (index / 10_000) as f32, (index / 100 % 100 - 50) as f32)
        })
        .map(Affine3A::from_translation)
        .collect();
    benchmark_scene("100,000 cubes", &create_occluder(&create_box(Vec3::ZERO, Vec3::ONE), &transforms));

    benchmark_submission();
    for light_count in [100, 2000, 20_000] {
        benchmark_light_grid(light_count);
    }
}
