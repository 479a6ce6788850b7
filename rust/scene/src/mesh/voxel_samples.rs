//! Samples the surface of an ordinary mesh that is labeled as a block, for packs that voxelize.
//!
//! Such a pack marks one block for each quad, from a single vertex. A large triangle would leave most of its blocks
//! unmarked, so each sample is a quad without area, which runs the vertex stage and covers no pixel.

use glam::{Vec2, Vec3, Vec4};

use super::SurfaceArrays;

/// In meters. Every block face that the surface covers then holds a sample.
const SAMPLE_SPACING: f32 = 0.7;
/// The spacing doubles until a surface has at most this many samples.
const MAX_SAMPLE_COUNT: usize = 1 << 16;

/// Returns the samples of `surface`, which is drawn at `scale`. `None` if it has too many triangles.
pub fn sample_surface(surface: &SurfaceArrays, scale: Vec3) -> Option<SurfaceArrays> {
    let get_corners = |triangle: &[u32; 3]| triangle.map(|index| surface.positions[index as usize]);
    let count_divisions = |triangle: &[u32; 3], spacing: f32| {
        let [first, second, third] = get_corners(triangle).map(|corner| corner * scale);
        let longest_edge = first.distance(second).max(second.distance(third)).max(third.distance(first));
        (longest_edge / spacing).ceil().clamp(1.0, MAX_SAMPLE_COUNT as f32) as usize
    };
    let count_samples = |spacing| -> usize {
        surface
            .triangles
            .iter()
            .map(|triangle| count_divisions(triangle, spacing))
            .map(|count| count * (count + 1) / 2)
            .sum()
    };
    let spacing = (0..16)
        .map(|level| SAMPLE_SPACING * (1 << level) as f32)
        .find(|&spacing| count_samples(spacing) <= MAX_SAMPLE_COUNT)?;

    let mut samples = SurfaceArrays::default();
    for triangle in &surface.triangles {
        let [first, second, third] = get_corners(triangle);
        let normal = (third - first).cross(second - first).normalize_or(Vec3::Y);
        let uvs = triangle.map(|index| surface.uvs.get(index as usize).copied().unwrap_or(Vec2::ZERO));
        let color = surface.colors.get(triangle[0] as usize).copied().unwrap_or(Vec4::ONE);
        let division_count = count_divisions(triangle, spacing);
        for row in 0..division_count {
            for column in 0..division_count - row {
                let weights = (Vec2::new(column as f32, row as f32) + 1.0 / 3.0) / division_count as f32;
                let base = samples.positions.len() as u32;
                samples
                    .positions
                    .extend([first + (second - first) * weights.x + (third - first) * weights.y; 4]);
                samples
                    .uvs
                    .extend([uvs[0] + (uvs[1] - uvs[0]) * weights.x + (uvs[2] - uvs[0]) * weights.y; 4]);
                samples.normals.extend([normal; 4]);
                samples.colors.extend([color; 4]);
                samples.triangles.extend([[base, base + 1, base + 2], [base + 2, base + 3, base]]);
            }
        }
    }
    Some(samples)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn create_square() -> SurfaceArrays {
        SurfaceArrays {
            positions: vec![Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Z, Vec3::Z],
            triangles: vec![[0, 1, 2], [2, 3, 0]],
            ..Default::default()
        }
    }

    #[test]
    fn places_sample_in_every_covered_block() {
        let scale = Vec3::new(7.0, 1.0, 3.0);
        let samples = sample_surface(&create_square(), scale).unwrap();
        let blocks: BTreeSet<_> = samples
            .positions
            .iter()
            .step_by(4)
            .map(|&position| (position * scale).floor().as_ivec3().to_array())
            .collect();
        assert_eq!(blocks.len(), 7 * 3);
        assert!(samples.normals.iter().all(|&normal| normal == Vec3::Y));
    }

    #[test]
    fn limits_sample_count_of_large_surface() {
        let samples = sample_surface(&create_square(), Vec3::splat(5000.0)).unwrap();
        assert!((MAX_SAMPLE_COUNT / 4..=MAX_SAMPLE_COUNT).contains(&(samples.positions.len() / 4)));
    }
}
