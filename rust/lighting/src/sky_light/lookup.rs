//! The level at a vertex in one cascade. `iris_sample_sky_cascade` in the shader has the same logic.
//!
//! Of the eight cells around the vertex, the candidates are those that are in front of its surface and whose extents
//! contain it. If walls leave candidates on both sides, the darker side is used, because a leak into a dark room is
//! more visible than a dark vertex outside it.

use glam::{IVec3, Vec3};

use super::encoding::{EXTENT_SCALE, NO_WEDGE, OPEN_EXTENT, UNIFORM};
use super::grid::{MAX_LEVEL, get_cell_index, get_corner_offset};

// All distances are in cells.
/// The lookup position is this far in front of the surface.
const NORMAL_OFFSET: f32 = 0.1;
const EXTENT_TOLERANCE: f32 = 0.02;
/// A vertex that is closer than this to the end of an extent may lie on the wall there.
const TIE_DISTANCE: f32 = 0.1;

/// The centre of a wedge is this far in front of an inner wall, which covers the quantisation error of extents.
const MIN_WEDGE_DISTANCE: f32 = 0.035;

/// One of the eight cells around the lookup position.
struct Corner {
    /// From the lookup position to the cell.
    offset: Vec3,
    /// Along the links towards the other seven cells.
    extents: Vec3,
    texel: [u8; 4],
}

impl Corner {
    fn get_level(&self) -> u8 {
        self.texel[3] & 15
    }

    fn get_wedge_level(&self) -> u8 {
        self.texel[3] >> 4
    }
}

/// Returns the number of levels below [`MAX_LEVEL`] at the grid-space `position`, which is exactly 0 under open sky.
pub fn sample_darkness(texels: &[[u8; 4]], cell_size: u8, position: Vec3, normal: Vec3) -> f32 {
    let position = position + normal * NORMAL_OFFSET;
    let first_cell = position.floor().as_ivec3();
    let first_alpha = texels[get_cell_index(first_cell)][3];
    if first_alpha >> 4 == UNIFORM {
        return f32::from(MAX_LEVEL - (first_alpha & 15));
    }
    let corners = std::array::from_fn(|index| {
        let corner_offset = get_corner_offset(index);
        let cell = first_cell + corner_offset;
        let texel = texels[get_cell_index(cell)];
        let channels = IVec3::new(texel[0].into(), texel[1].into(), texel[2].into());
        let extents = ((channels >> (corner_offset * 4)) & 15i32).as_vec3() / f32::from(EXTENT_SCALE);
        Corner { offset: cell.as_vec3() - position, extents, texel }
    });

    let candidate_mask = select_candidates(&corners, normal);
    let candidates = (0..8).filter(|index| candidate_mask >> index & 1 != 0).map(|index| &corners[index]);
    let min_level = candidates.clone().map(Corner::get_level).min().unwrap_or(MAX_LEVEL);
    // Cells whose levels differ by more than this are taken to be separated by a wall.
    let max_difference = 2 * cell_size + 1;
    let wedge_level = find_wedge_level(&corners, normal);
    if wedge_level + max_difference < min_level {
        return f32::from(MAX_LEVEL - wedge_level);
    }
    let mut darkness_sum = 0.0;
    let mut weight_sum = 0.0;
    for corner in candidates.filter(|corner| corner.get_level() <= min_level + max_difference) {
        let weight = (1.001 - corner.offset.abs()).element_product();
        darkness_sum += weight * f32::from(MAX_LEVEL - corner.get_level());
        weight_sum += weight;
    }
    darkness_sum / weight_sum
}

/// Returns a non-empty bit mask of the `corners` that may be in the same space as the vertex.
///
/// A vertex on the line where its surface ends at a wall is within the extents on both sides of that wall. The side
/// on which a link towards the surface is open is the side that the surface does not extend into.
fn select_candidates(corners: &[Corner; 8], normal: Vec3) -> u8 {
    let magnitudes = normal.abs();
    let normal_axis = magnitudes.max_position();
    let surface_shift = if normal[normal_axis] > 0.0 { 4 } else { 0 };
    let mut front_mask = 0;
    let mut candidate_mask = 0;
    let mut beyond_edge_mask = 0;
    let mut has_surface_hit = false;
    for (index, corner) in corners.iter().enumerate() {
        let plane_distance = corner.offset.dot(normal) + NORMAL_OFFSET;
        if plane_distance < 0.0 {
            continue;
        }
        front_mask |= 1 << index;
        let margins = corner.extents - corner.offset.abs();
        if margins.min_element() < -EXTENT_TOLERANCE {
            continue;
        }
        candidate_mask |= 1 << index;
        let surface_extent = corner.texel[normal_axis] >> surface_shift & 15;
        if surface_extent != OPEN_EXTENT {
            let hit_distance = f32::from(surface_extent) / f32::from(EXTENT_SCALE) * magnitudes[normal_axis];
            has_surface_hit |= hit_distance > plane_distance - EXTENT_TOLERANCE;
        } else if (plane_distance < magnitudes[normal_axis] || magnitudes[normal_axis] > 0.99)
            && margins.min_element() < TIE_DISTANCE
        {
            beyond_edge_mask |= 1 << index;
        }
    }
    if has_surface_hit {
        candidate_mask & !beyond_edge_mask
    } else if candidate_mask != 0 {
        candidate_mask
    } else if front_mask != 0 {
        front_mask
    } else {
        u8::MAX
    }
}

/// Returns the lowest level of the wedges that are in front of the surface and alongside the lookup position.
fn find_wedge_level(corners: &[Corner; 8], normal: Vec3) -> u8 {
    let mut min_level = MAX_LEVEL;
    for (index, first) in corners.iter().enumerate() {
        for axis in (0..3).filter(|axis| index >> axis & 1 == 0) {
            let second = &corners[index | 1 << axis];
            let level = first.get_wedge_level().max(second.get_wedge_level());
            if level >= NO_WEDGE || first.extents[axis] > 1.0 {
                continue;
            }
            let start = second.offset[axis] - second.extents[axis];
            let end = first.offset[axis] + first.extents[axis];
            let mut center = first.offset;
            center[axis] = (start + end) / 2.0;
            let is_in_front = center.dot(normal) + NORMAL_OFFSET > MIN_WEDGE_DISTANCE;
            if is_in_front && start <= EXTENT_TOLERANCE && end >= -EXTENT_TOLERANCE {
                min_level = min_level.min(level);
            }
        }
    }
    min_level
}
