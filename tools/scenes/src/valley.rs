//! `valley`: 384 by 384 blocks of hills, forest, lake and cave, surrounded by mountains. The benchmarks use it.

use glam::{FloatExt, IVec3, Vec2, Vec3};

use crate::blocks::Block;
use crate::grid::{Grid, iter_cells};
use crate::landscape::Landscape;
use crate::noise::{sample_fractal_noise, smoothstep};
use crate::{Scene, View, Views};

/// The centre and the radius at each control point of the cave, from its entrance on the lake's north shore to its
/// chamber.
const CAVE_PATH: [(Vec3, f32); 5] = [
    (Vec3::new(10.0, 68.0, -36.0), 4.0),
    (Vec3::new(8.0, 67.0, -56.0), 4.0),
    (Vec3::new(0.0, 64.0, -70.0), 3.2),
    (Vec3::new(4.0, 62.0, -84.0), 5.0),
    (Vec3::new(8.0, 63.0, -94.0), 7.5),
];

pub fn generate_scene() -> Scene {
    let landscape = Landscape {
        near_radius: 192,
        far_radius: 384,
        y_range: [50, 140],
        height: compute_height,
        tree_probability: |position| {
            compute_forest_density(position) * smoothstep(18.0, 50.0, position.distance(VIEWPOINT))
        },
        plant_probability: |position| 0.03 + 0.16 * smoothstep(90.0, 20.0, position.distance(VIEWPOINT)),
    };
    Scene::from_block_meshes(landscape.build_meshes(carve_cave), create_views())
}

pub fn create_views() -> Views {
    let create_view = |position, look_at| View::new(position, look_at, 320.0);
    Views::from([
        (
            "default",
            create_view([VIEWPOINT.x, compute_height(VIEWPOINT) + 9.0, VIEWPOINT.y], [-20.0, 72.0, -8.0]),
        ),
        (
            "underwater",
            create_view([20.5, 59.5, 14.5], [0.0, 60.0, 26.0])
                .with_underwater_medium()
                .with_eye_light([0, 11]),
        ),
        ("cave", create_view([2.5, 62.5, -80.5], [9.0, 61.0, -96.0]).with_eye_light([8, 0])),
    ])
}

/// The hill from which the default view looks west along the lake.
const VIEWPOINT: Vec2 = Vec2::new(78.0, 26.0);

/// Returns the tree density, which is highest on the slopes that face the lake.
fn compute_forest_density(position: Vec2) -> f32 {
    0.06 + 0.8
        * smoothstep(
            -0.1,
            0.2,
            sample_fractal_noise(14, position, 60.0)
                + 0.55 * smoothstep(180.0, 100.0, (position * Vec2::new(1.0, 1.4)).length()),
        )
}

fn compute_height(position: Vec2) -> f32 {
    let axis_distance = (position.y
        - 34.0
            * sample_fractal_noise(10, position.with_y(0.0), 110.0)
            * smoothstep(20.0, 90.0, position.x.abs()))
    .abs();
    let slopes =
        smoothstep(24.0, 150.0, axis_distance) * (17.0 + 24.0 * sample_fractal_noise(11, position, 70.0));
    let mountains = smoothstep(150.0, 270.0, position.length())
        * smoothstep(10.0, 110.0, axis_distance)
        * (44.0 + 46.0 * sample_fractal_noise(12, position, 80.0));
    let hills = 7.0 * smoothstep(34.0, 4.0, position.distance(VIEWPOINT))
        + 13.0 * smoothstep(56.0, 12.0, position.distance(Vec2::new(4.0, -80.0)));
    let land_height = 66.5 + 5.0 * sample_fractal_noise(13, position, 30.0) + slopes + mountains + hills;
    let lake_distance = Vec2::new((position.x + 26.0) / 96.0, axis_distance / 42.0).length()
        + 0.22 * sample_fractal_noise(15, position, 28.0);
    54.0.lerp(land_height, smoothstep(0.4, 1.12, lake_distance))
}

fn carve_cave(blocks: &mut Grid) {
    const STEP_COUNT: i32 = 12;
    for (&(from, from_radius), &(to, to_radius)) in CAVE_PATH.iter().zip(&CAVE_PATH[1..]) {
        for fraction in (0..=STEP_COUNT).map(|step| step as f32 / STEP_COUNT as f32) {
            carve_sphere(blocks, from.lerp(to, fraction), from_radius.lerp(to_radius, fraction));
        }
    }
    for (center, _) in &CAVE_PATH[1..] {
        let start = center.as_ivec3() + IVec3::X * 2;
        let mut below = (0..16).map(|depth| start - IVec3::Y * depth);
        if let Some(floor) = below.find(|&position| blocks.get_block(position).is_solid()) {
            blocks.set(floor + IVec3::Y, Block::Torch);
        }
    }
    blocks.fill([5, 57, -97], [6, 59, -97], Block::Gold);
    blocks.fill([10, 68, -96], [10, 70, -96], Block::Glowstone);
}

fn carve_sphere(blocks: &mut Grid, center: Vec3, radius: f32) {
    for position in iter_cells((center - radius).as_ivec3() - 1, (center + radius).as_ivec3() + 2) {
        if position.as_vec3().distance(center) < radius && blocks.get_block(position).is_solid() {
            blocks.set(position, Block::Air);
        }
    }
}
