//! Block light from any number of punctual lights, through a multi-level spatial hash.
//!
//! Level `n` is an unbounded grid with cells of 2ⁿ metres. A light belongs to the first level whose cells are larger
//! than its range, so it overlaps at most 3 x 3 x 3 cells there. The cells of all levels hash into one bucket table.
//! A lookup visits one bucket for each occupied level. The result is a maximum, so a hash collision only costs time.
//!
//! | Texels, in row-major order | Contents |
//! | --- | --- |
//! | Header | Bit mask of the occupied levels, bucket count, first bucket texel, first entry texel |
//! | Lights | Three texels each: position and range, scaled direction and cone cosine, and cone exponent |
//! | Buckets | Two in a texel: the first entry and the end entry of each |
//! | Entries | Four in a texel: the index of a light's first texel |

mod punctual_light;

use glam::{IVec3, Vec3, Vec4};

pub use punctual_light::PunctualLight;

const TEXTURE_WIDTH: usize = 1024;
const MIN_CAPACITY: usize = 64;
/// Fills a texture of 4096 rows.
const MAX_CAPACITY: usize = 1 << 18;
const BUCKETS_PER_LIGHT: usize = 8;
/// Covers 3 light texels, 4 bucket texels, 27 entries and the header.
const TEXELS_PER_LIGHT: usize = 16;
/// The level mask must be exact in an `f32`.
const MAX_LEVEL: u32 = 23;

/// The RGBA32F texture that `iris_block_light` reads.
#[derive(Clone, PartialEq)]
pub struct LightGrid {
    texels: Vec<[f32; 4]>,
}

impl LightGrid {
    /// Indexes the first 262,144 of `lights`, except those that emit nothing or have a non-finite field.
    pub fn new(lights: &[PunctualLight]) -> Self {
        let lights = &lights[..lights.len().min(MAX_CAPACITY)];
        let capacity = lights.len().next_power_of_two().max(MIN_CAPACITY);
        let bucket_count = capacity * BUCKETS_PER_LIGHT;
        let first_bucket_texel = 1 + 3 * capacity;
        let first_entry_texel = first_bucket_texel + bucket_count / 2;
        let mut texels = vec![[0.0; 4]; capacity * TEXELS_PER_LIGHT];

        let mut level_mask = 0u32;
        let mut entries = Vec::with_capacity(lights.len() * 27);
        for (index, light) in lights.iter().enumerate().filter(|(_, light)| light.is_emitting()) {
            let light_texel = 1 + 3 * index;
            texels[light_texel] = light.position.extend(light.range).to_array();
            texels[light_texel + 1] = light.scaled_direction.extend(light.cos_cone_angle).to_array();
            texels[light_texel + 2][0] = light.cone_exponent;
            let (level, [min, max]) = find_overlapped_cells(light);
            level_mask |= 1 << level;
            for z in min.z..max.z + 1 {
                for y in min.y..max.y + 1 {
                    for x in min.x..max.x + 1 {
                        let bucket = find_bucket(IVec3::new(x, y, z), level, bucket_count);
                        entries.push((bucket as u32, light_texel as f32));
                    }
                }
            }
        }
        texels[0] = [level_mask as usize, bucket_count, first_bucket_texel, first_entry_texel]
            .map(|value| value as f32);

        let (bucket_texels, entry_texels) = texels[first_bucket_texel..].split_at_mut(bucket_count / 2);
        sort_into_buckets(&entries, bytemuck::cast_slice_mut(bucket_texels), entry_texels.as_flattened_mut());
        Self { texels }
    }

    /// Returns the width and height in texels. They change only when the light count crosses a power of two above 64.
    pub fn size(&self) -> [u32; 2] {
        [TEXTURE_WIDTH as u32, (self.texels.len() / TEXTURE_WIDTH) as u32]
    }

    /// Returns the texels in row-major order.
    pub fn texels(&self) -> &[[f32; 4]] {
        &self.texels
    }

    /// Returns [`Self::texels`] as bytes.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.texels)
    }

    /// Returns the block light in 0..=1 at a world `position` that is not on a surface, such as the camera's.
    pub fn sample(&self, position: Vec3) -> f32 {
        self.sample_surface(position, Vec3::ZERO)
    }

    /// Returns what `iris_block_light` returns for a vertex at the world `position` with the unit `normal`.
    pub fn sample_surface(&self, position: Vec3, normal: Vec3) -> f32 {
        self.find_candidates(position).map(|light| light.evaluate(position, normal)).fold(0.0, f32::max)
    }

    /// Returns the lights that a lookup at `position` visits.
    fn find_candidates(&self, position: Vec3) -> impl Iterator<Item = PunctualLight> {
        let [level_mask, bucket_count, first_bucket_texel, first_entry_texel] =
            self.texels[0].map(|value| value as usize);
        let buckets: &[[f32; 2]] = bytemuck::cast_slice(&self.texels[first_bucket_texel..]);
        let entries = self.texels[first_entry_texel..].as_flattened();
        let block = position.floor().as_ivec3();
        (0..=MAX_LEVEL)
            .filter(move |level| level_mask >> level & 1 != 0)
            .flat_map(move |level| {
                let [start, end] = buckets[find_bucket(block >> level, level, bucket_count)];
                &entries[start as usize..end as usize]
            })
            .map(|&light_texel| {
                let sphere = Vec4::from(self.texels[light_texel as usize]);
                let cone = Vec4::from(self.texels[light_texel as usize + 1]);
                PunctualLight {
                    position: sphere.truncate(),
                    range: sphere.w,
                    scaled_direction: cone.truncate(),
                    cos_cone_angle: cone.w,
                    cone_exponent: self.texels[light_texel as usize + 2][0],
                }
            })
    }
}

/// Returns the level of `light` and the inclusive range of cells that its bounding box overlaps there.
fn find_overlapped_cells(light: &PunctualLight) -> (u32, [IVec3; 2]) {
    const MAX_COORDINATE: Vec3 = Vec3::splat(1e9);
    let radius = light.range.min(((1 << MAX_LEVEL) - 1) as f32);
    let level = u32::BITS - (radius as u32).leading_zeros();
    let center = light.position.clamp(-MAX_COORDINATE, MAX_COORDINATE);
    let min = (center - radius).floor().as_ivec3() >> level;
    let max = (center + radius).floor().as_ivec3() >> level;
    (level, [min, max.min(min + 2)])
}

/// Hashes a cell as `iris_block_light` does. `bucket_count` is a power of two.
fn find_bucket(cell: IVec3, level: u32, bucket_count: usize) -> usize {
    let terms = cell.as_uvec3().wrapping_mul(glam::UVec3::new(73_856_093, 19_349_663, 83_492_791));
    let sum = terms.x.wrapping_add(terms.y).wrapping_add(terms.z).wrapping_add(level * 49_979_687);
    let hash = (sum ^ (sum >> 15)).wrapping_mul(739_982_445);
    (hash >> 11) as usize & (bucket_count - 1)
}

/// Counting sort of `entries`, which are pairs of a bucket index and a value, into `values`.
fn sort_into_buckets(entries: &[(u32, f32)], bucket_ranges: &mut [[f32; 2]], values: &mut [f32]) {
    let mut cursors = vec![0u32; bucket_ranges.len()];
    for &(bucket, _) in entries {
        cursors[bucket as usize] += 1;
    }
    let mut start = 0;
    for (cursor, range) in cursors.iter_mut().zip(bucket_ranges) {
        let end = start + *cursor;
        *range = [start as f32, end as f32];
        *cursor = start;
        start = end;
    }
    for &(bucket, value) in entries {
        let cursor = &mut cursors[bucket as usize];
        values[*cursor as usize] = value;
        *cursor += 1;
    }
}

#[cfg(test)]
mod tests;
