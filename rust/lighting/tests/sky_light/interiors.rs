//! Rooms, tunnels and doorways.

use std::f32::consts::TAU;

use gdiris_lighting::SkyLight;
use glam::{Affine3A, Vec3, vec3};

use crate::scenes::{Quad, create_box, create_occluder, create_plane};
use crate::{DARK, FULL, Scene, generate_transforms, remove_bottom};

const CAMERA_POSITION: Vec3 = vec3(2.0, 1.5, 2.0);
const ROOM_SIZE: Vec3 = vec3(6.0, 2.5, 5.0);

fn create_room(size: Vec3) -> [Quad; 6] {
    create_box(Vec3::ZERO, size).map(Quad::flip)
}

#[test]
fn thin_walls_separate_dark_from_full() {
    let interior = create_room(ROOM_SIZE);
    let quads = [&interior[..], &[create_plane(4000.0, 0.0)]].concat();
    // A sample point within 0.1 mm of a rotated wall is under the dilated roof, and so one level darker.
    for (transforms, exterior_light) in
        [(generate_transforms(15, 0.0), FULL), (generate_transforms(100, TAU), 0.93..=1.0)]
    {
        for transform in transforms {
            let scene = Scene::new(&quads, transform, CAMERA_POSITION);
            scene.assert_light(&interior, DARK);
            scene.assert_light(&remove_bottom(interior).map(Quad::flip), exterior_light.clone());
        }
    }
}

#[test]
fn thick_walls_separate_dark_from_full() {
    let interior = create_room(ROOM_SIZE);
    for thickness in [0.1, 0.3, 1.0] {
        let exterior = create_box(Vec3::splat(-thickness), ROOM_SIZE + thickness);
        let quads = [&interior[..], &exterior, &[create_plane(4000.0, -thickness)]].concat();
        for transform in generate_transforms(40, TAU) {
            let scene = Scene::new(&quads, transform, CAMERA_POSITION);
            scene.assert_light(&interior, DARK);
            scene.assert_light(&remove_bottom(exterior), FULL);
        }
    }
}

#[test]
fn ground_is_full_next_to_a_dark_room() {
    let quads = [&create_room(ROOM_SIZE)[..], &[create_plane(4000.0, 0.0)]].concat();
    for (max_yaw, distance) in [(0.0, 0.1), (TAU, 1.4)] {
        for transform in generate_transforms(15, max_yaw) {
            let strip = create_box(vec3(-3.0, 0.0, 0.0), vec3(-distance, 0.0, 5.0))[3];
            Scene::new(&quads, transform, CAMERA_POSITION).assert_light(&[strip], FULL);
        }
    }
}

#[test]
fn tilted_room_is_dark_away_from_its_edges() {
    let interior = create_room(Vec3::splat(6.0));
    for transform in generate_transforms(20, TAU) {
        let scene = Scene::new(&interior, transform * Affine3A::from_rotation_x(0.5), CAMERA_POSITION);
        let inset_faces = interior.map(|quad| Quad {
            origin: quad.get_point(0.08, 0.08),
            first_edge: quad.first_edge * 0.84,
            second_edge: quad.second_edge * 0.84,
        });
        scene.assert_light(&inset_faces, DARK);
    }
}

#[test]
fn outward_facing_room_is_dark_once_the_camera_enters() {
    let mut scene = Scene::new(&create_box(Vec3::ZERO, ROOM_SIZE), Affine3A::IDENTITY, vec3(-1.0, 1.5, 2.0));
    scene.sky_light.update(vec3(1.0, 1.5, 2.0), true);
    scene.assert_light(&create_room(ROOM_SIZE), DARK);
}

#[test]
fn room_is_dark_from_outside_also_when_mirrored_or_far_from_the_origin() {
    let interior = create_room(ROOM_SIZE);
    for transform in
        [Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)), Affine3A::from_translation(vec3(1e5, 500.0, -1e5))]
    {
        Scene::new(&interior, transform, vec3(-10.0, 1.5, 0.0)).assert_light(&interior, DARK);
    }
}

#[test]
fn roof_far_above_the_camera_blocks_the_sky() {
    let quads = [create_plane(4000.0, 0.0), create_plane(4000.0, 900.0).flip()];
    let scene = Scene::new(&quads, Affine3A::IDENTITY, CAMERA_POSITION);
    for distance in [0.0, 20.0, 33.0, 60.0, 140.0] {
        assert!(DARK.contains(&scene.sample(Vec3::X * distance, Vec3::Y)), "at {distance} m");
    }
    assert_eq!(scene.sample(Vec3::X * 300.0, Vec3::Y), 1.0);
}

#[test]
fn tunnel_loses_one_level_for_each_metre() {
    let quads = [&create_room(vec3(60.0, 3.0, 3.0))[1..], &[create_plane(4000.0, 0.0)]].concat();
    let scene = Scene::new(&quads, Affine3A::IDENTITY, vec3(10.0, 1.5, 1.5));
    for distance in 1..=25 {
        let level = 15.0 * scene.sample(vec3(distance as f32, 0.0, 1.5), Vec3::Y);
        let expected = (15.0 - distance as f32).max(0.0);
        assert!((level - expected).abs() < 0.7, "level {level} at {distance} m");
    }
}

#[test]
fn light_passes_through_a_doorway() {
    for max_yaw in [0.0, TAU] {
        let mut quads = create_room(ROOM_SIZE)[1..].to_vec();
        quads.push(create_plane(4000.0, 0.0));
        for (min, max) in [
            (Vec3::ZERO, vec3(0.0, 2.5, 2.0)),
            (vec3(0.0, 2.0, 2.0), vec3(0.0, 2.5, 3.0)),
            (vec3(0.0, 0.0, 3.0), vec3(0.0, 2.5, 5.0)),
        ] {
            quads.push(create_box(min, max)[1]);
        }
        for transform in generate_transforms(40, max_yaw) {
            let light = Scene::new(&quads, transform, CAMERA_POSITION).sample(vec3(3.0, 0.0, 2.5), Vec3::Y);
            assert!((0.6..0.87).contains(&light), "{light} with transform {transform}");
        }
    }
}

#[test]
fn room_of_instanced_cubes_is_dark_inside_and_full_outside() {
    let cube = create_box(Vec3::ZERO, Vec3::ONE);
    for transform in generate_transforms(0, 0.0) {
        let mut transforms = Vec::new();
        for index in 0..100 * 100 * 15 {
            let position = vec3(
                (index % 100 - 50) as f32,
                (index / 10_000 - 10) as f32,
                (index / 100 % 100 - 50) as f32,
            );
            let is_inside = |min: Vec3, max: Vec3| position.cmpge(min).all() && position.cmplt(max).all();
            let is_wall =
                is_inside(Vec3::NEG_ONE, vec3(7.0, 4.0, 7.0)) && !is_inside(Vec3::ZERO, vec3(6.0, 3.0, 6.0));
            if position.y < 0.0 || is_wall {
                transforms.push(transform * Affine3A::from_translation(position));
            }
        }
        let mut sky_light = SkyLight::new();
        sky_light.set_occluder(0, Some(create_occluder(&cube, &transforms)));
        sky_light.update(CAMERA_POSITION, true);
        let scene = Scene { sky_light, transform };
        scene.assert_light(&create_room(vec3(6.0, 3.0, 6.0)), DARK);
        scene.assert_light(&remove_bottom(create_box(vec3(-1.0, 0.0, -1.0), vec3(7.0, 4.0, 7.0))), FULL);
        scene.assert_light(&[create_box(vec3(-45.0, 0.0, -9.0), vec3(-1.0, 0.0, 9.0))[3]], FULL);
    }
}
