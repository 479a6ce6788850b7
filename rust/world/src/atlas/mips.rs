//! Generates the mip levels of one tile.

use gdiris_pack::plan::SurfaceMap;
use image::{Rgba, RgbaImage};

use super::MIP_LEVEL_COUNT;

/// The minimum alpha that passes the alpha test of cutout terrain.
const ALPHA_CUTOFF: u8 = 128;

/// Returns `tile` followed by its smaller mip levels.
pub fn build_mip_chain(map: SurfaceMap, mut tile: RgbaImage) -> Vec<RgbaImage> {
    let downsample: fn([Rgba<u8>; 4]) -> Rgba<u8> = match map {
        SurfaceMap::Albedo => |block| compute_mean_color(block.iter()),
        SurfaceMap::Normals => {
            |block| Rgba([0, 1, 2, 3].map(|channel| compute_mean(block.map(|texel| texel[channel]))))
        }
        SurfaceMap::Specular => downsample_specular,
    };
    if map == SurfaceMap::Albedo {
        fill_transparent_texels(&mut tile);
    }
    let is_cutout = map == SurfaceMap::Albedo && tile.pixels().all(|texel| matches!(texel[3], 0 | 255));
    let coverage =
        tile.pixels().filter(|texel| texel[3] >= ALPHA_CUTOFF).count() as f32 / tile.pixels().len() as f32;
    let mut levels = vec![tile];
    for level in 1..MIP_LEVEL_COUNT {
        let previous_level = &levels[level - 1];
        let read_block =
            |x, y| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| previous_level[(x * 2 + i, y * 2 + j)]);
        levels.push(RgbaImage::from_fn(previous_level.width() / 2, previous_level.height() / 2, |x, y| {
            downsample(read_block(x, y))
        }));
    }
    if is_cutout {
        for level in &mut levels[1..] {
            preserve_coverage(level, coverage);
        }
    }
    levels
}

fn compute_mean(values: impl IntoIterator<Item = u8>) -> u8 {
    let (sum, count) =
        values.into_iter().fold((0, 0), |(sum, count), value| (sum + u32::from(value), count + 1));
    ((sum + count / 2) / count.max(1)) as u8
}

/// Averages `texels` in approximately linear space (gamma 2), weighted by alpha.
fn compute_mean_color<'a>(texels: impl Iterator<Item = &'a Rgba<u8>> + Clone) -> Rgba<u8> {
    // The minimum weight lets a fully transparent block keep the average colour of its texels.
    let weight = |texel: &Rgba<u8>| f64::from(texel[3]).max(1e-6);
    let total_weight: f64 = texels.clone().map(weight).sum();
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let weighted_sum: f64 =
            texels.clone().map(|texel| f64::from(texel[channel]).powi(2) * weight(texel)).sum();
        (weighted_sum / total_weight).sqrt().round() as u8
    });
    Rgba([red, green, blue, compute_mean(texels.map(|texel| texel[3]))])
}

/// Sets the colour of transparent texels to the tile's average. They are often black, which filtering would blend into
/// a dark fringe.
fn fill_transparent_texels(tile: &mut RgbaImage) {
    let Rgba([red, green, blue, _]) = compute_mean_color(tile.pixels());
    for texel in tile.pixels_mut().filter(|texel| texel[3] == 0) {
        *texel = Rgba([red, green, blue, 0]);
    }
}

/// Makes the fraction `coverage` of texels with the highest alpha opaque and the rest transparent, so that foliage
/// keeps its density at a distance.
fn preserve_coverage(level: &mut RgbaImage, coverage: f32) {
    let mut texels: Vec<_> = (0u32..).zip(level.pixels_mut()).collect();
    // Ties are broken by a hash of the index, so that a uniform pattern does not become opaque from the top row down.
    texels.sort_by_key(|(index, texel)| (std::cmp::Reverse(texel[3]), index.wrapping_mul(0x9e37_79b9)));
    let opaque_count = (texels.len() as f32 * coverage).round() as usize;
    for (rank, (_, texel)) in texels.into_iter().enumerate() {
        texel[3] = if rank < opaque_count { 255 } else { 0 };
    }
}

/// Downsamples a 2x2 block of a LabPBR specular map. Some channel ranges are categories: metals in green, subsurface
/// scattering in blue, and no emission in alpha. Only the values of the most frequent category are averaged.
fn downsample_specular(block: [Rgba<u8>; 4]) -> Rgba<u8> {
    let classifiers: [fn(u8) -> u8; 4] =
        [|_| 0, |green| green.max(229), |blue| (blue > 64).into(), |alpha| alpha / 255];
    Rgba(std::array::from_fn(|channel| {
        let values = block.map(|texel| texel[channel]);
        let filter_by_category = |reference: u8| {
            values
                .into_iter()
                .filter(move |&value| classifiers[channel](value) == classifiers[channel](reference))
        };
        compute_mean(filter_by_category(
            values.into_iter().max_by_key(|&value| filter_by_category(value).count()).unwrap_or(0),
        ))
    }))
}
