//! Terrain, props and overhangs.

use std::f32::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use gdiris_lighting::{Occluder, OccluderMesh, SkyLight};
use glam::{Affine3A, Vec3, vec3};

use crate::scenes::{Quad, create_box, create_occluder, create_plane};
use crate::{FULL, Scene, generate_transforms, remove_bottom};

#[test]
fn empty_scene_is_full() {
    let mut sky_light = SkyLight::<u32>::new();
    assert_eq!(sky_light.sample(Vec3::ZERO), 1.0);
    assert!(sky_light.update(Vec3::ZERO, true).is_some());
    for distance in 0..300 {
        assert_eq!(sky_light.sample(vec3(1.0, -0.3, 0.7) * distance as f32), 1.0);
    }
    assert_eq!(sky_light.estimate_ground_height(), None);
}

#[test]
fn flat_and_sloped_ground_is_full() {
    for slope in [0.0, 0.1, 0.785, 1.4] {
        for transform in generate_transforms(2, TAU) {
            let scene = Scene::new(
                &[create_plane(4000.0, 0.0)],
                transform * Affine3A::from_rotation_x(slope),
                Vec3::Y,
            );
            scene.assert_light(&[create_plane(120.0, 0.0)], FULL);
        }
    }
}

#[test]
fn rough_terrain_of_500_000_triangles_is_full() {
    const SIDE: u32 = 501;
    let get_position =
        |x: f32, z: f32| vec3(x, 6.0 * (x * 0.3).sin() * (z * 0.2).cos() + (x * 1.3 + z).sin(), z);
    for spacing in [0.15, 1.0] {
        let mut mesh = OccluderMesh::default();
        for index in 0..SIDE * SIDE {
            let [x, z] = [index % SIDE, index / SIDE];
            mesh.positions.push(get_position((x as f32 - 250.0) * spacing, (z as f32 - 250.0) * spacing));
            if x > 0 && z > 0 {
                mesh.triangles.push([index - SIDE - 1, index - SIDE, index]);
                mesh.triangles.push([index - SIDE - 1, index, index - 1]);
            }
        }
        let mut sky_light = SkyLight::new();
        let local_bounds = [Vec3::splat(-250.0), Vec3::splat(250.0)];
        let transforms = [Affine3A::IDENTITY].into();
        sky_light
            .set_occluder(0, Some(Occluder { source: Arc::new(mesh.clone()), local_bounds, transforms }));
        sky_light.update(Vec3::Y * 8.0, true);
        for triangle in &mesh.triangles {
            let [first, second, third] = triangle.map(|index| mesh.positions[index as usize]);
            let normal = (third - first).cross(second - first).normalize();
            assert_eq!(sky_light.sample_surface(first, normal), 1.0, "at {first} with spacing {spacing}");
        }
    }
}

#[test]
fn sunken_props_and_the_ground_under_them_are_full() {
    let thin_ground = [create_plane(4000.0, 0.0)];
    let thick_ground = create_box(vec3(-30.0, -4.0, -30.0), vec3(30.0, 0.0, 30.0));
    for ground in [&thin_ground[..], &thick_ground] {
        for size in [0.3, 1.2, 3.0] {
            let prop = create_box(vec3(0.0, -0.2, 0.0), Vec3::splat(size));
            for transform in generate_transforms(3, TAU) {
                let scene = Scene::new(&[ground, &prop].concat(), transform, vec3(-5.0, 2.0, 0.0));
                scene.assert_light(&remove_bottom(prop), FULL);
                scene.assert_light(&[create_plane(10.0, 0.0)], FULL);
            }
        }
    }
}

#[test]
fn concave_edges_of_a_building_are_full() {
    // A hall and a higher, wider wing with one interior. The wing's wall surrounds the end of the hall.
    let hall = create_box(Vec3::ZERO, vec3(6.0, 3.0, 4.0));
    let wing = create_box(vec3(6.0, 0.0, 0.0), vec3(12.0, 6.0, 9.0));
    let beside_hall = create_box(vec3(6.0, 0.0, 4.0), vec3(6.0, 6.0, 9.0))[0];
    let above_hall = create_box(vec3(6.0, 3.0, 0.0), vec3(6.0, 6.0, 4.0))[0];
    let exterior =
        [hall[0], hall[3], hall[4], hall[5], beside_hall, above_hall, wing[1], wing[3], wing[4], wing[5]];
    let quads = [&exterior.map(Quad::flip)[..], &[create_plane(4000.0, 0.0)]].concat();
    for transform in generate_transforms(0, 0.0) {
        let scene = Scene::new(&quads, transform, Vec3::splat(2.0));
        assert_eq!(scene.sample(Vec3::splat(2.0), Vec3::ZERO), 0.0);
        for (position, normal) in [
            (vec3(6.0, 1.5, 4.0), Vec3::Z),
            (vec3(6.0, 1.5, 4.0), Vec3::NEG_X),
            (vec3(6.0, 3.0, 2.0), Vec3::Y),
            (vec3(6.0, 3.0, 2.0), Vec3::NEG_X),
        ] {
            assert_eq!(scene.sample(position, normal), 1.0, "at {position} with normal {normal}");
        }
    }
}

#[test]
fn awning_is_nearly_full_underneath() {
    let quads = [create_plane(4000.0, 0.0), create_plane(4.0, 2.5)];
    for transform in generate_transforms(5, TAU) {
        let scene = Scene::new(&quads, transform, Vec3::Y);
        scene.assert_light(&[create_plane(6.0, 0.0), quads[1].flip()], 0.8..=1.0);
        assert!(scene.sample(Vec3::ZERO, Vec3::Y) < 1.0);
    }
}

#[test]
fn tree_is_nearly_full_at_any_distance() {
    let mut rng = Rng::with_seed(3);
    let generate_vector = |rng: &mut Rng| vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    let leaves: Vec<_> = (0..300)
        .map(|_| Quad {
            origin: Vec3::Y * 5.0 + generate_vector(&mut rng) * 2.0,
            first_edge: generate_vector(&mut rng) * 0.6,
            second_edge: generate_vector(&mut rng) * 0.6,
        })
        .collect();
    let quads = [&leaves[..], &[create_plane(4000.0, 0.0)]].concat();
    for transform in generate_transforms(3, TAU) {
        for distance in [0.0, 80.0] {
            let scene = Scene::new(&quads, transform, vec3(distance, 1.5, 0.0));
            scene.assert_light(&[create_plane(10.0, 0.0)], 0.75..=1.0);
            scene.assert_light(&leaves, 0.5..=1.0);
        }
    }
}

#[test]
fn undersides_of_floating_platforms_are_lit() {
    let large_platform = create_box(vec3(-20.0, 0.0, -20.0), vec3(20.0, 3.0, 20.0));
    Scene::new(&large_platform, Affine3A::IDENTITY, Vec3::Y * 5.0).assert_light(&large_platform, FULL);

    let platform = create_box(vec3(-3.0, 4.0, -3.0), vec3(3.0, 5.0, 3.0));
    let quads = [&platform[..], &[create_plane(4000.0, 0.0)]].concat();
    Scene::new(&quads, Affine3A::IDENTITY, Vec3::Y).assert_light(&platform, 0.75..=1.0);
}

#[test]
fn invalid_geometry_is_ignored() {
    let positions =
        vec![Vec3::ZERO, Vec3::X, Vec3::NAN, Vec3::INFINITY, Vec3::MAX, Vec3::MIN, Vec3::Z * 1e30];
    let triangles = vec![[0, 1, 2], [0, 1, 3], [0, 0, 1], [0, 0, 0], [0, 1, 99], [4, 5, 0], [6, 6, 4]];
    let source = Arc::new(OccluderMesh { positions, triangles });
    let transforms = [Affine3A::IDENTITY, Affine3A::NAN, Affine3A::ZERO].into();
    let mut sky_light = SkyLight::new();
    sky_light.set_occluder(0, Some(Occluder { source, local_bounds: [Vec3::NAN; 2], transforms }));
    sky_light.set_occluder(1, Some(create_occluder(&[create_plane(10.0, 3.0)], &[])));
    for camera_position in [Vec3::NAN, Vec3::MAX, Vec3::splat(-1e12), Vec3::ZERO] {
        assert!(sky_light.update(camera_position, true).is_some());
        assert_eq!(sky_light.sample(camera_position), 1.0);
        assert_eq!(sky_light.sample_surface(Vec3::NEG_Y, Vec3::NAN), 1.0);
    }
}

#[test]
fn ground_height_ignores_roofs_and_hidden_surfaces() {
    let quads = [create_plane(4000.0, -7.0), create_plane(100.0, 20.0), create_plane(4000.0, -90.0)];
    let scene = Scene::new(&quads, Affine3A::IDENTITY, Vec3::Y * 400.0);
    assert!(scene.sky_light.estimate_ground_height().is_some_and(|height| (height + 7.0).abs() < 0.01));
}
