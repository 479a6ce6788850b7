//! The meshes that surround the camera.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3};

use super::mesh::{Mesh, Vertex, build_rectangle};
use crate::math::Random;

/// The distance from the camera to the sun, the moon and the stars.
const SKY_DISTANCE: f32 = 100.0;
/// The height of the dome's flat top. Distance fog turns that plane into a gradient.
const DOME_HEIGHT: f32 = 16.0;
pub const DOME_RADIUS: f32 = 384.0;
/// Rings are denser overhead, so that values that a pack computes per vertex interpolate smoothly.
const RING_RADII: [f32; 9] = [8.0, 16.0, 28.0, 44.0, 68.0, 104.0, 160.0, 248.0, DOME_RADIUS];
const SEGMENT_COUNT: u32 = 24;

/// The height of a precipitation quad, and the height at which its texture repeats.
pub const WEATHER_HEIGHT: f32 = 24.0;
pub const WEATHER_REPEAT: f32 = 4.0;

/// Divides the horizontal unit circle into `count` arcs and returns the two end points of each.
fn divide_circle(count: u32) -> impl Iterator<Item = [Vec3; 2]> {
    let compute_direction = move |index: u32| {
        let (sin, cos) = ((index % count) as f32 / count as f32 * TAU).sin_cos();
        vec3(cos, 0.0, sin)
    };
    (0..count).map(move |index| [compute_direction(index), compute_direction(index + 1)])
}

fn add_disc(mesh: &mut Mesh, height: f32) {
    let create_vertex =
        |direction: Vec3, radius: f32| Vertex::from_position((direction * radius).with_y(height));
    for [start, end] in divide_circle(SEGMENT_COUNT) {
        mesh.add_inward_polygon([
            create_vertex(start, 0.0),
            create_vertex(start, RING_RADII[0]),
            create_vertex(end, RING_RADII[0]),
        ]);
        for ring in RING_RADII.array_windows::<2>() {
            mesh.add_inward_polygon([
                create_vertex(start, ring[0]),
                create_vertex(start, ring[1]),
                create_vertex(end, ring[1]),
                create_vertex(end, ring[0]),
            ]);
        }
    }
}

/// Builds a closed cylinder, so that a pack that shades its sky on this mesh covers every pixel exactly once.
pub fn build_dome() -> Mesh {
    let mut mesh = Mesh::default();
    add_disc(&mut mesh, DOME_HEIGHT);
    add_disc(&mut mesh, -DOME_HEIGHT);
    for [start, end] in divide_circle(SEGMENT_COUNT) {
        let corners = [(start, DOME_HEIGHT), (end, DOME_HEIGHT), (end, -DOME_HEIGHT), (start, -DOME_HEIGHT)];
        mesh.add_inward_polygon(
            corners
                .map(|(direction, height)| Vertex::from_position((direction * DOME_RADIUS).with_y(height))),
        );
    }
    mesh
}

/// Builds a cube around the camera. The texture repeats 16 times along each edge.
pub fn build_box() -> Mesh {
    let mut mesh = Mesh::default();
    for [normal, right, down] in
        [[Vec3::X, Vec3::Z, Vec3::Y], [Vec3::Y, Vec3::X, Vec3::Z], [Vec3::Z, Vec3::X, Vec3::Y]]
    {
        for center in [normal, -normal] {
            let face = build_rectangle(center * SKY_DISTANCE, right * SKY_DISTANCE, down * SKY_DISTANCE);
            mesh.add_inward_polygon(face.map(|corner| Vertex { uv: corner.uv * 16.0, ..corner }));
        }
    }
    mesh
}

/// Builds the black disc that is drawn below an underground camera.
pub fn build_void() -> Mesh {
    let mut mesh = Mesh::default();
    add_disc(&mut mesh, -4.0);
    mesh
}

/// Builds a triangle fan that is opaque at the horizon in +x and transparent at its tilted rim.
pub fn build_sunset() -> Mesh {
    let create_rim_vertex = |direction: Vec3| Vertex {
        color: Vec3::ONE.extend(0.0),
        ..Vertex::from_position((direction * 120.0).with_y(direction.x * 40.0))
    };
    let mut mesh = Mesh::default();
    for [start, end] in divide_circle(SEGMENT_COUNT) {
        mesh.add_inward_polygon([
            Vertex::from_position(Vec3::X * SKY_DISTANCE),
            create_rim_vertex(start),
            create_rim_vertex(end),
        ]);
    }
    mesh
}

/// Builds an overhead square for the sun or the moon.
pub fn build_celestial_quad(half_size: f32) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_inward_polygon(build_rectangle(
        Vec3::Y * SKY_DISTANCE,
        Vec3::Z * half_size,
        Vec3::X * half_size,
    ));
    mesh
}

/// Builds small squares distributed uniformly over the sphere. All are white, because packs distinguish stars from the
/// sky by their grey colour.
pub fn build_stars() -> Mesh {
    let mut random = Random(1);
    let mut mesh = Mesh::default();
    for _ in 0..800 {
        let height = random.next_in_range(-1.0, 1.0);
        let horizontal = Vec2::from_angle(random.next_in_range(0.0, TAU)) * (1.0 - height * height).sqrt();
        let direction = vec3(horizontal.x, height, horizontal.y);
        let roll = Quat::from_axis_angle(direction, random.next_in_range(0.0, TAU));
        let right = roll * direction.any_orthonormal_vector() * random.next_in_range(0.15, 0.25);
        mesh.add_inward_polygon(build_rectangle(direction * SKY_DISTANCE, right, direction.cross(right)));
    }
    mesh
}

/// Builds rings of vertical quads one block wide, outermost first so that they blend back to front.
pub fn build_weather() -> Mesh {
    let mut random = Random(2);
    let mut mesh = Mesh::default();
    for radius in (2..=10u8).rev().map(f32::from) {
        for [direction, _] in divide_circle((radius * TAU * 0.8) as u32) {
            let center = direction * (radius + random.next_in_range(-0.4, 0.4));
            let quad =
                build_rectangle(center, direction.cross(Vec3::Y) * 0.5, Vec3::NEG_Y * WEATHER_HEIGHT / 2.0);
            let phase = vec2(0.0, random.next_f32());
            mesh.add_inward_polygon(quad.map(|corner| Vertex {
                uv: corner.uv * vec2(1.0, WEATHER_HEIGHT / WEATHER_REPEAT) + phase,
                color: Vec4::ONE.with_w(1.0 - 0.005 * radius * radius),
                ..corner
            }));
        }
    }
    mesh
}
