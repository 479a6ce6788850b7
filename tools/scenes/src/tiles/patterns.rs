//! Generators for tiles that cover a whole block face. Each uses a small palette and tiles seamlessly.

use glam::IVec2;

use super::Texel;
use crate::noise::{hash_position, interpolate_lattice};

/// Samples tiling value noise in `0..1` with `cell_counts` lattice cells along x and y, blended with the fraction
/// `white_noise_weight` of per-texel noise.
fn sample_tiling_noise(seed: u32, position: IVec2, cell_counts: [i32; 2], white_noise_weight: f32) -> f32 {
    let cell_counts = IVec2::from(cell_counts);
    let smooth = interpolate_lattice((position * cell_counts).as_vec2() / 16.0, |cell| {
        hash_position(seed, cell.rem_euclid(cell_counts))
    });
    smooth * (1.0 - white_noise_weight) + hash_position(seed + 100, position) * white_noise_weight
}

/// Returns the entry of `palette` for `level` in `0..1`. The height decreases for darker entries, by at most
/// `max_depth`.
pub(super) fn sample_palette(palette: &[u32], level: f32, max_depth: f32) -> Texel {
    let last_index = palette.len() - 1;
    let index = ((level * palette.len() as f32) as usize).min(last_index);
    Texel::new(palette[index], 1.0 - max_depth * (last_index - index) as f32 / last_index as f32)
}

/// Returns the distance in texels from `position` to the nearest edge of the tile.
fn compute_edge_distance(position: IVec2) -> i32 {
    position.min(15 - position).min_element()
}

pub fn generate_stone(position: IVec2) -> Texel {
    sample_palette(
        &[0x626264, 0x707071, 0x7c7c7c, 0x868685, 0x969694],
        sample_tiling_noise(1, position, [4, 16], 0.25),
        0.14,
    )
}

pub fn generate_dirt(position: IVec2) -> Texel {
    if hash_position(3, position) > 0.975 {
        return Texel::new(0x85817c, 1.0);
    }
    sample_palette(
        &[0x563c28, 0x6f4f35, 0x835d3f, 0x946b49, 0xb0825a],
        sample_tiling_noise(2, position, [8, 8], 0.55),
        0.16,
    )
}

pub fn generate_grass_top(position: IVec2) -> Texel {
    sample_palette(
        &[0x787878, 0x868686, 0x929292, 0x9f9f9f, 0xb6b6b6],
        sample_tiling_noise(4, position, [8, 8], 0.65),
        0.1,
    )
}

pub fn generate_grass_side(position: IVec2) -> Texel {
    let grass_depth = 2 + (hash_position(5, position.with_y(0)) * 3.0) as i32;
    match position.y - grass_depth {
        ..0 => sample_palette(&[0x4a6630, 0x557434, 0x5e8039, 0x6a8f41], hash_position(6, position), 0.08),
        0 => Texel::new(0x523a27, 0.8),
        _ => generate_dirt(position),
    }
}

pub fn generate_sand(position: IVec2) -> Texel {
    sample_palette(
        &[0xcbb785, 0xd5c594, 0xdbcfa2, 0xe2d9b0, 0xebe5c3],
        sample_tiling_noise(7, position, [4, 8], 0.65),
        0.07,
    )
}

pub fn generate_gravel(position: IVec2) -> Texel {
    sample_palette(
        &[0x5d5857, 0x736d6b, 0x827d7c, 0x96908e, 0xb0aaa8],
        sample_tiling_noise(8, position, [8, 8], 0.3),
        0.25,
    )
}

pub fn generate_snow(position: IVec2) -> Texel {
    sample_palette(&[0xe4eef2, 0xf1f8fa, 0xfcfefe], sample_tiling_noise(9, position, [4, 4], 0.5), 0.04)
}

pub fn generate_stone_bricks(position: IVec2) -> Texel {
    let brick_position = IVec2::new((position.x + position.y / 8 * 8) % 16, position.y % 8);
    let noise = sample_tiling_noise(10, position, [4, 8], 0.45);
    match (brick_position.x, brick_position.y) {
        (15, _) | (_, 7) => Texel { height: 0.7, ..sample_palette(&[0x4f4e50, 0x5b5a5b], noise, 0.0) },
        (0, _) | (_, 0) => Texel { height: 0.94, ..sample_palette(&[0x8d8c8c, 0x9c9b9a], noise, 0.0) },
        (14, _) | (_, 6) => Texel { height: 0.92, ..sample_palette(&[0x666567, 0x706f70], noise, 0.0) },
        _ => sample_palette(&[0x6f6e6f, 0x797879, 0x818081, 0x8c8b8a], noise, 0.05),
    }
}

pub fn generate_planks(position: IVec2) -> Texel {
    let is_joint = position.x == (position.y / 4 * 7 + 3) % 16;
    if position.y % 4 == 3 || is_joint {
        return Texel {
            height: 0.82,
            ..sample_palette(&[0x69522e, 0x7d6338], hash_position(11, position), 0.0)
        };
    }
    sample_palette(
        &[0x967543, 0xa6844e, 0xb49057, 0xc19d62],
        sample_tiling_noise(12, position, [2, 16], 0.2),
        0.04,
    )
}

pub fn generate_gold(position: IVec2) -> Texel {
    let is_lit = position.x + position.y < 15;
    match (compute_edge_distance(position), is_lit) {
        (0, true) => Texel::new(0xf2bf2b, 0.88),
        (0, false) => Texel::new(0xcf9220, 0.88),
        (1, true) => Texel::new(0xfff59a, 1.0),
        (1, false) => Texel::new(0xf0b726, 1.0),
        _ => {
            let highlight = ((position.x + position.y + 2) % 11) as f32 / 11.0;
            sample_palette(
                &[0xf6c92b, 0xfbd83a, 0xfee54f, 0xfff283],
                0.75 * highlight + 0.25 * hash_position(13, position),
                0.01,
            )
        }
    }
}

pub fn generate_glowstone(position: IVec2) -> Texel {
    let level = sample_tiling_noise(14, position, [8, 8], 0.2);
    Texel {
        is_emissive: level > 0.4,
        ..sample_palette(&[0x6b4322, 0x8f6230, 0xcf9548, 0xf9d478, 0xfff3d6], level, 0.2)
    }
}

pub fn generate_oak_bark(position: IVec2) -> Texel {
    sample_palette(
        &[0x3b2e1a, 0x544128, 0x6b5332, 0x7d623b, 0x977849],
        sample_tiling_noise(15, position, [16, 2], 0.25),
        0.22,
    )
}

pub fn generate_birch_bark(position: IVec2) -> Texel {
    match sample_tiling_noise(16, position, [4, 16], 0.1) {
        ..0.17 => Texel::new(0x3a3831, 0.86),
        ..0.23 => Texel::new(0x8a877c, 0.93),
        _ => sample_palette(
            &[0xd0d0c6, 0xe2e3dc, 0xf1f2ee],
            sample_tiling_noise(17, position, [4, 8], 0.4),
            0.03,
        ),
    }
}

pub fn generate_log_end(position: IVec2) -> Texel {
    match compute_edge_distance(position) {
        0 => generate_oak_bark(position),
        ring => {
            let level = (ring % 2) as f32 * 0.5 + 0.5 * hash_position(18, position);
            sample_palette(&[0x8a6c3e, 0x997846, 0xb08d55, 0xbd9a60], level, 0.05)
        }
    }
}

pub fn generate_leaves(seed: u32, position: IVec2) -> Texel {
    let level = sample_tiling_noise(seed, position, [8, 8], 0.5);
    let leaf = sample_palette(&[0x5c5c5c, 0x6c6c6c, 0x858585, 0xa2a2a2, 0xbebebe], level, 0.15);
    leaf.with_alpha(if sample_tiling_noise(seed + 1, position, [8, 8], 0.6) < 0.37 { 0 } else { 255 })
}

fn is_highlight(position: IVec2) -> bool {
    matches!((position.x + position.y, position.x), (7, 2..=5) | (10, 4..=5) | (24, 11..=13))
}

pub fn generate_glass(position: IVec2) -> Texel {
    let color = if position.x + position.y < 16 { 0xd5ecee } else { 0x9cc3cd };
    Texel::new(color, 1.0).with_alpha(if compute_edge_distance(position) == 0 || is_highlight(position) {
        255
    } else {
        0
    })
}

pub fn generate_stained_glass(color: u32, position: IVec2) -> Texel {
    Texel::new(color, 1.0).with_alpha(match compute_edge_distance(position) {
        0 => 200,
        _ if is_highlight(position) => 160,
        _ => 112,
    })
}

pub fn generate_water(position: IVec2) -> Texel {
    let row_offset = IVec2::X * (3.0 * hash_position(19, position.with_x(0))) as i32;
    let ripple = sample_tiling_noise(20, (position + row_offset) % 16, [4, 16], 0.1);
    sample_palette(&[0xa4a4a4, 0xa9a9a9, 0xaeaeae, 0xb8b8b8, 0xd2d2d2], ripple, 0.0).with_alpha(180)
}
