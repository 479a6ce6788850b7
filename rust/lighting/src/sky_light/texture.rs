//! The texture that holds both cascades, and the blend between them. `iris_sky_light` has the same logic.
//!
//! A cascade fades out with the distance from the camera, not from its own centre, so recentring changes no weight.

use glam::{Vec3, Vec4};

use super::grid::{CELL_COUNT, MAX_LEVEL, Region, SAMPLE_OFFSET, SIZE};
use super::lookup::sample_darkness;

/// The shader derives its loop bounds from this.
const TEXTURE_WIDTH: usize = 1024;
/// The width in cells over which a cascade fades out.
const FADE_WIDTH: f32 = 10.0;
/// For each cascade, the distance from the camera in cells at which its weight is 0. The fine cascade stays further
/// from its border, because it lacks the light that enters there and travels up to 15 cells.
const FADE_DISTANCES: [Vec3; 2] = [Vec3::new(38.0, 25.0, 38.0), Vec3::new(41.0, 25.0, 41.0)];

/// The arguments of `iris_sky_light`: a linear RGBA8 texture of constant size and its parameters.
#[derive(Clone)]
pub struct SkyLightTexture {
    texels: Vec<[u8; 4]>,
    regions: [Region; 2],
}

impl SkyLightTexture {
    /// Concatenates the fine and the coarse cascade. Reuses the allocation of `recycled`.
    pub(super) fn new(cascades: [(Region, &[[u8; 4]]); 2], recycled: Option<Self>) -> Self {
        let mut texels =
            recycled.map_or_else(|| Vec::with_capacity(2 * CELL_COUNT), |texture| texture.texels);
        texels.clear();
        for (_, cascade_texels) in cascades {
            texels.extend_from_slice(cascade_texels);
        }
        Self { texels, regions: cascades.map(|(region, _)| region) }
    }

    /// Returns the width and height in texels.
    pub fn size(&self) -> [u32; 2] {
        [TEXTURE_WIDTH as u32, (self.texels.len() / TEXTURE_WIDTH) as u32]
    }

    /// Returns the texels in row-major order.
    pub fn bytes(&self) -> &[u8] {
        self.texels.as_flattened()
    }

    /// Returns the columns of the `parameters` matrix: the origin and cell size of each cascade, then the fade
    /// distances of each. They must reach the shader in the same frame as [`Self::bytes`].
    pub fn parameters(&self) -> [Vec4; 4] {
        let [fine, coarse] = self.regions.map(|region| region.origin.extend(region.cell_size));
        [fine, coarse, FADE_DISTANCES[0].extend(0.0), FADE_DISTANCES[1].extend(0.0)]
    }

    /// Returns the sky light in 0..=1 at `position`, which is relative to `camera_block`.
    pub(super) fn sample(&self, position: Vec3, normal: Vec3, camera_block: Vec3) -> f32 {
        if !position.is_finite() {
            return 1.0;
        }
        let normal = normal.normalize_or_zero();
        let mut darkness = 0.0;
        let mut remaining_weight = 1.0;
        for (index, region) in self.regions.iter().enumerate() {
            let grid_position =
                (position + (camera_block - region.origin)) / region.cell_size - SAMPLE_OFFSET;
            let camera_margins = FADE_DISTANCES[index] - position.abs() / region.cell_size;
            let border_margins = (grid_position - 1.0).min(SIZE.as_vec3() - 2.0 - grid_position);
            let fade = (camera_margins.min(border_margins).min_element() / FADE_WIDTH).clamp(0.0, 1.0);
            let weight = remaining_weight * fade;
            if weight > 0.0 {
                let texels = &self.texels[index * CELL_COUNT..];
                darkness += weight * sample_darkness(texels, region.cell_size as u8, grid_position, normal);
                remaining_weight -= weight;
            }
        }
        (1.0 - darkness / f32::from(MAX_LEVEL)).max(0.0)
    }
}
