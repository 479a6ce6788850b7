//! Edits, camera movement and the worker's life cycle.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use fastrand::Rng;
use gdiris_lighting::{Occluder, OccluderMesh, OccluderSource, SkyLight};
use glam::{Affine3A, Vec3, vec3};

use crate::Scene;
use crate::scenes::{Quad, create_box, create_occluder, create_plane};

const TIMEOUT: Duration = Duration::from_secs(60);

struct CountingSource {
    load_count: AtomicUsize,
    calling_thread: ThreadId,
}

impl OccluderSource for CountingSource {
    fn load_mesh(&self) -> OccluderMesh {
        assert_ne!(thread::current().id(), self.calling_thread);
        self.load_count.fetch_add(1, Ordering::Relaxed);
        OccluderMesh::default()
    }
}

struct PanickingSource;

impl OccluderSource for PanickingSource {
    fn load_mesh(&self) -> OccluderMesh {
        panic!("the mesh cannot be decoded")
    }
}

fn create_instance(source: Arc<dyn OccluderSource>, position: Vec3) -> Option<Occluder> {
    let transforms = [Affine3A::from_translation(position)].into();
    Some(Occluder { source, local_bounds: [Vec3::ZERO, Vec3::ONE], transforms })
}

fn create_room_occluder(center: Vec3) -> Option<Occluder> {
    let quads = create_box(Vec3::splat(-8.0), Vec3::splat(8.0)).map(Quad::flip);
    Some(create_occluder(&quads, &[Affine3A::from_translation(center)]))
}

#[test]
fn sources_load_once_inside_the_region_and_are_released() {
    let source =
        Arc::new(CountingSource { load_count: AtomicUsize::new(0), calling_thread: thread::current().id() });
    let mut sky_light = SkyLight::new();
    sky_light.update(Vec3::ZERO, true);
    for key in 0..50_000 {
        sky_light.set_occluder(key, create_instance(source.clone(), Vec3::X * 1000.0));
    }
    assert!(sky_light.update(Vec3::ZERO, true).is_none());
    assert_eq!(source.load_count.load(Ordering::Relaxed), 0);

    assert!(sky_light.update(Vec3::X * 1000.0, true).is_some());
    assert_eq!(source.load_count.load(Ordering::Relaxed), 1);

    for key in 0..50_000 {
        sky_light.set_occluder(key, None);
    }
    sky_light.update(Vec3::X * 1000.0, true);
    assert_eq!(Arc::strong_count(&source), 1);
}

#[test]
fn panicking_source_affects_no_other_occluder() {
    let mut sky_light = SkyLight::new();
    sky_light.set_occluder(0, create_instance(Arc::new(PanickingSource), Vec3::ZERO));
    sky_light.set_occluder(1, create_room_occluder(Vec3::ZERO));
    sky_light.update(Vec3::ZERO, true);
    assert_eq!(sky_light.sample(Vec3::ZERO), 0.0);
}

#[test]
fn drop_joins_the_worker() {
    let occluder = create_occluder(&[create_plane(4000.0, 0.0)], &vec![Affine3A::IDENTITY; 100_000]);
    let mut sky_light = SkyLight::new();
    sky_light.set_occluder(0, Some(occluder.clone()));
    sky_light.update(Vec3::ZERO, false);
    drop(sky_light);
    assert_eq!(Arc::strong_count(&occluder.source), 1);
}

#[test]
fn continuous_edits_do_not_starve_results() {
    let mut sky_light = SkyLight::new();
    let mut rng = Rng::with_seed(1);
    for (occluder, expected) in [(create_room_occluder(Vec3::ZERO), 0.0), (None, 1.0)] {
        sky_light.set_occluder(0, occluder);
        let start_time = Instant::now();
        while sky_light.sample(Vec3::ZERO) != expected {
            assert!(start_time.elapsed() < TIMEOUT, "the light did not become {expected}");
            sky_light.set_occluder(1, create_room_occluder(Vec3::X * (20.0 + rng.f32() * 10.0)));
            sky_light.update(Vec3::ZERO, false);
            thread::sleep(Duration::from_millis(1));
        }
    }
}

#[test]
fn streamed_chunks_give_the_same_texture_as_a_full_rebuild() {
    let mut rng = Rng::with_seed(2);
    let mut chunks = vec![None; 36];
    let mut streamed = SkyLight::new();
    for _ in 0..60 {
        let key = rng.usize(..chunks.len());
        let center = vec3((key % 6) as f32 - 2.5, rng.f32(), (key / 6) as f32 - 2.5) * 16.0;
        chunks[key] = if rng.u8(..3) == 0 { None } else { create_room_occluder(center) };
        streamed.set_occluder(key, chunks[key].clone());
        streamed.update(Vec3::ZERO, true);
    }
    let mut rebuilt = SkyLight::new();
    for (key, chunk) in chunks.into_iter().enumerate() {
        rebuilt.set_occluder(key, chunk);
    }
    let expected = rebuilt.update(Vec3::ZERO, true).unwrap();
    assert!(streamed.texture().unwrap().bytes() == expected.bytes());
}

#[test]
fn light_changes_gradually_while_the_camera_moves_away() {
    let interior = create_box(Vec3::ZERO, vec3(30.0, 2.5, 4.0)).map(Quad::flip);
    let quads = [&interior[1..], &[create_plane(4000.0, 0.0)]].concat();
    let mut scene = Scene::new(&quads, Affine3A::IDENTITY, Vec3::ONE);
    let sample_floor =
        |scene: &Scene| [2.0, 6.0, 12.0, 25.0].map(|x| scene.sample(vec3(x, 0.0, 2.0), Vec3::Y));
    let mut previous_values = sample_floor(&scene);
    for distance in 2..250 {
        scene.sky_light.update(vec3(distance as f32, 1.0, 1.0), true);
        let values = sample_floor(&scene);
        for (value, previous_value) in values.into_iter().zip(previous_values) {
            assert!((value - previous_value).abs() < 0.11, "{previous_value} to {value} at {distance} m");
        }
        previous_values = values;
    }
    assert_eq!(previous_values, [1.0; 4]);
}
