//! `stage`: a ruin beside a pool. It contains every block type that packs treat specially, and is fast to render.

use glam::{FloatExt, IVec3, Vec2};

use crate::blocks::Block;
use crate::grid::Grid;
use crate::landscape::{BIRCH, Landscape, OAK, add_tree};
use crate::noise::{sample_fractal_noise, smoothstep};
use crate::{Scene, View, Views};

const POOL_CENTER: Vec2 = Vec2::new(-2.0, 7.0);

pub fn generate_scene() -> Scene {
    let landscape = Landscape {
        near_radius: 48,
        far_radius: 128,
        y_range: [54, 88],
        height: compute_height,
        tree_probability: |position| {
            smoothstep(20.0, 34.0, position.length()) * smoothstep(63.0, 70.0, compute_height(position)) * 0.3
        },
        plant_probability: |position| 0.2 * smoothstep(44.0, 20.0, position.length()),
    };
    Scene::from_block_meshes(landscape.build_meshes(add_structures), create_views())
}

/// The views face west, so that they include the sunset.
pub fn create_views() -> Views {
    let create_view = |position, look_at| View::new(position, look_at, 128.0);
    Views::from([
        ("default", create_view([8.5, 66.9, 7.5], [-4.0, 65.9, 0.5])),
        (
            "underwater",
            create_view([1.5, 60.6, 8.5], [-6.0, 61.6, 4.5]).with_underwater_medium().with_eye_light([7, 12]),
        ),
        ("ruin", create_view([3.5, 65.7, 1.5], [-2.0, 65.6, -4.5]).with_eye_light([10, 15])),
    ])
}

/// Returns the terrain height: flat around the ruin, with distant hills that have a gap in the west.
fn compute_height(position: Vec2) -> f32 {
    let gap_mask = smoothstep(8.0, 50.0, position.y.abs() + position.x.max(0.0));
    let hill_height = 3.0 * sample_fractal_noise(1, position, 22.0)
        + gap_mask
            * (8.0 + 12.0 * sample_fractal_noise(2, position, 46.0))
            * smoothstep(20.0, 90.0, position.length());
    let land_height = 64.0 + smoothstep(13.0, 30.0, position.length()) * (hill_height + 1.5).max(-0.4);
    let pool_distance = ((position - POOL_CENTER) / Vec2::new(10.0, 7.0)).length()
        + 0.18 * sample_fractal_noise(3, position, 6.0);
    57.6.lerp(63.0, smoothstep(0.35, 0.95, pool_distance))
        .lerp(land_height, smoothstep(0.95, 1.25, pool_distance))
}

fn add_structures(blocks: &mut Grid) {
    add_ruin(blocks);
    // A jetty, and a pillar, a gold block and a glowstone block on the bottom of the pool.
    blocks.fill([3, 63, -1], [4, 63, 2], Block::Planks);
    blocks.fill([3, 58, 2], [3, 62, 2], Block::OakLog);
    blocks.set([3, 64, 2], Block::Torch);
    blocks.fill([-6, 57, 5], [-6, 60, 5], Block::StoneBricks);
    blocks.set([-4, 58, 7], Block::Gold);
    blocks.set([-3, 58, 4], Block::Glowstone);

    add_tree(blocks, IVec3::new(-12, 63, -2), OAK, 6);
    add_tree(blocks, IVec3::new(-13, 63, 15), BIRCH, 6);
    add_tree(blocks, IVec3::new(6, 63, -10), OAK, 5);
    for (x, z) in [(7, -2), (-8, -1)] {
        blocks.set([x, 64, z], Block::TallGrassLower);
        blocks.set([x, 65, z], Block::TallGrassUpper);
    }
}

fn add_ruin(blocks: &mut Grid) {
    blocks.fill([-6, 63, -8], [2, 63, -2], Block::StoneBricks);
    // The west wall, with a stained glass window that the evening sun shines through.
    blocks.fill([-6, 64, -8], [-6, 68, -2], Block::StoneBricks);
    blocks.fill([-6, 69, -7], [-6, 69, -4], Block::StoneBricks);
    for (z, glass) in (-6..).zip([Block::BlueGlass, Block::YellowGlass, Block::RedGlass]) {
        blocks.fill([-6, 65, z], [-6, 67, z], glass);
    }
    // The north wall, whose height decreases towards the east.
    for (x, top) in (-5..).zip([68, 68, 67, 67, 67, 66, 65, 64]) {
        blocks.fill([x, 64, -8], [x, top, -8], Block::StoneBricks);
    }
    blocks.fill([-4, 65, -8], [-2, 66, -8], Block::Glass);
    // A roof with stained glass, which casts coloured shadows on the floor at noon.
    blocks.fill([-5, 68, -5], [-2, 68, -2], Block::Planks);
    blocks.fill([-5, 68, -4], [-5, 68, -3], Block::RedGlass);
    blocks.fill([-4, 68, -4], [-3, 68, -3], Block::BlueGlass);

    blocks.fill([0, 64, -5], [1, 64, -5], Block::Gold);
    blocks.set([0, 65, -5], Block::Gold);
    blocks.set([1, 64, -2], Block::Glass);
    blocks.set([-4, 64, -6], Block::StoneBricks);
    blocks.set([-4, 65, -6], Block::Torch);
}
