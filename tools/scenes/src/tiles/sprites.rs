//! Generators for mostly transparent tiles. Their transparent texels have a similar colour to the opaque ones, so that
//! mip levels have no dark fringe.

use glam::IVec2;

use super::Texel;
use super::patterns::sample_palette;
use crate::noise::hash_position;

/// Returns the texel at column `x` and `y` texels above the ground, for grey grass blades of up to `max_height` texels
/// that lean away from the centre.
pub fn generate_grass_blades(max_height: i32, y: i32, x: i32) -> Texel {
    const GREYS: [u32; 5] = [0x6c6c6c, 0x808080, 0x939393, 0xa6a6a6, 0xbababa];
    let blade_level = [1, 3, 4, 6, 7, 9, 10, 12, 14].into_iter().find_map(|root_x| {
        let hash_blade = |seed| hash_position(seed, IVec2::new(root_x, max_height));
        let height_fraction = y as f32 / (max_height as f32 * (0.5 + 0.5 * hash_blade(30)));
        let lean = (root_x as f32 - 7.5) * 0.25 + 4.0 * (hash_blade(31) - 0.5);
        let is_covered =
            height_fraction <= 1.0 && root_x + (lean * height_fraction * height_fraction).round() as i32 == x;
        if is_covered { Some(0.55 * height_fraction + 0.45 * hash_blade(32)) } else { None }
    });
    blade_level.map_or(Texel::new(GREYS[2], 1.0).with_alpha(0), |level| sample_palette(&GREYS, level, 0.0))
}

/// Samples the sprite `rows`, aligned to the bottom centre of the tile. A digit is an index into `palette`, and a dot
/// is transparent.
fn sample_sprite(rows: &[&str], palette: &[u32], position: IVec2) -> Texel {
    let corner = IVec2::new(8 - rows[0].len() as i32 / 2, 16 - rows.len() as i32);
    let local = position - corner;
    let symbol = rows.get(local.y as usize).and_then(|row| row.chars().nth(local.x as usize));
    match symbol.and_then(|symbol| symbol.to_digit(10)) {
        Some(index) => Texel::new(palette[index as usize], 1.0),
        None => Texel::new(palette[0], 1.0).with_alpha(0),
    }
}

pub fn generate_flower([shadow, petal, center]: [u32; 3], position: IVec2) -> Texel {
    #[rustfmt::skip]
    const ROWS: [&str; 12] = [
        "..33.3..",
        ".333333.",
        ".2344332",
        "..34432.",
        "..2332..",
        "...20...",
        "....0...",
        ".1..0...",
        ".110..1.",
        "..10.11.",
        "...001..",
        "...0....",
    ];
    sample_sprite(&ROWS, &[0x35682a, 0x4f8f34, shadow, petal, center], position)
}

pub fn generate_torch(position: IVec2) -> Texel {
    const ROWS: [&str; 10] = ["43", "54", "22", "10", "10", "01", "10", "10", "00", "10"];
    let texel = sample_sprite(&ROWS, &[0x5e4729, 0x8d6f42, 0x3d2c18, 0xff9a1f, 0xffd84a, 0xfffbd0], position);
    Texel { is_emissive: texel.alpha > 0 && position.y < 8, ..texel }
}
