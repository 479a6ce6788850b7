//! Levels for cells inside solids and under the ground.
//!
//! Many vertices are hidden, although their triangles are visible: the ground under a crate, or the base of a wall
//! that is sunk into the terrain. No light reaches them, and interpolation would draw a dark patch around each. So
//! a buried cell takes the level of the air next to it, the darkest if there is a choice. A cell is buried if:
//!
//! - it is in a solid, which is a connected set of unlit cells with no link to a lit cell, that is either tiny or
//!   bounded mostly by back faces, and does not contain the camera; or
//! - its column has a surface above it and none below it.

use glam::{IVec3, Vec3};

use super::crossings::{ALL_LINKS_OPEN, Crossing, Crossings, LINK_LENGTH};
use super::grid::{CELL_COUNT, COLUMN_COUNT, MAX_LEVEL, SIZE, STRIDES, get_cell_index, get_corner_offset};
use super::propagation::find_open_neighbors;

/// An enclosure of at most this many cubic metres, or of one cell, is a solid whichever way its faces point.
const MAX_TINY_VOLUME: usize = 4;
/// Buried cells take the level of air that is at most this many cells away.
const FILL_DEPTH: usize = 3;
/// This many cells under the lowest surface of a column take the level of the air above it.
const UNDERSIDE_DEPTH: usize = 2;
/// Adjacent triangles of one surface can cross a column at heights that differ by this many cells.
const HEIGHT_TOLERANCE: f32 = 0.01;
const NO_LEVEL: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Air,
    Solid,
    /// Would be a solid, but contains the camera.
    CameraEnclosure,
}

/// Returns the index of a cell that has a line of sight to the grid-space `position`.
///
/// Close to a sloped surface, cells on both sides can qualify. Then a cell for which `is_air` holds is preferred.
pub fn find_visible_cell(
    crossings: &Crossings,
    position: Vec3,
    is_air: impl Fn(usize) -> bool,
) -> Option<usize> {
    let first_cell = position.floor().as_ivec3().clamp(IVec3::ZERO, SIZE - 2);
    let mut visible_index = None;
    for corner in 0..8 {
        let cell = first_cell + get_corner_offset(corner);
        let index = get_cell_index(cell);
        let distances = (position - cell.as_vec3()).abs() * f32::from(LINK_LENGTH);
        let is_visible = (0..3).all(|axis| {
            let crossing = crossings.cells[index][2 * axis + (corner >> axis & 1)];
            distances[axis] < f32::from(crossing.get_distance())
        });
        if is_visible && (visible_index.is_none() || is_air(index)) {
            visible_index = Some(index);
        }
    }
    visible_index
}

/// Returns the medium of each cell. `camera_position` is in grid space.
pub fn classify_cells(
    crossings: &Crossings,
    open_links: &[u8],
    levels: &[u8],
    cell_size: u8,
    camera_position: Vec3,
) -> Vec<Medium> {
    let max_tiny_cell_count = (MAX_TINY_VOLUME / usize::from(cell_size).pow(3)).max(1);
    let mut media = vec![Medium::Air; CELL_COUNT];
    let mut is_visited = vec![false; CELL_COUNT];
    let mut component = Vec::new();
    for seed in 0..CELL_COUNT {
        if levels[seed] != 0 || is_visited[seed] {
            continue;
        }
        is_visited[seed] = true;
        component.clear();
        component.push(seed);
        let mut is_sealed = true;
        let mut back_face_excess = 0;
        let mut cursor = 0;
        while let Some(&index) = component.get(cursor) {
            cursor += 1;
            if open_links[index] != ALL_LINKS_OPEN {
                for crossing in crossings.cells[index].iter().filter(|&&crossing| crossing != Crossing::NONE)
                {
                    back_face_excess += if crossing.is_front_facing() { -1 } else { 1 };
                }
            }
            for neighbor in find_open_neighbors(index, open_links) {
                if levels[neighbor] != 0 {
                    is_sealed = false;
                } else if !is_visited[neighbor] {
                    is_visited[neighbor] = true;
                    component.push(neighbor);
                }
            }
        }
        if is_sealed && (back_face_excess > 0 || component.len() <= max_tiny_cell_count) {
            for &index in &component {
                media[index] = Medium::Solid;
            }
        }
    }

    let camera_cell = find_visible_cell(crossings, camera_position, |index| media[index] == Medium::Air);
    let mut stack = Vec::from_iter(camera_cell);
    while let Some(index) = stack.pop() {
        if media[index] == Medium::Solid {
            media[index] = Medium::CameraEnclosure;
            stack.extend(
                find_open_neighbors(index, open_links).filter(|&other| media[other] == Medium::Solid),
            );
        }
    }
    media
}

/// Raises the `levels` of buried cells to those of the air next to them.
pub fn fill_buried_cells(crossings: &Crossings, media: &[Medium], levels: &mut [u8]) {
    let mut is_pending: Vec<bool> = media.iter().map(|&medium| medium == Medium::Solid).collect();
    for height in 0..SIZE.y as usize {
        for (column, &bottom_height) in crossings.bottom_heights.iter().enumerate() {
            let index = height * COLUMN_COUNT + column;
            is_pending[index] |= (height as f32) < bottom_height + HEIGHT_TOLERANCE
                && levels[index] != MAX_LEVEL
                && media[index] == Medium::Air;
        }
    }
    let mut source_levels: Vec<u8> = levels
        .iter()
        .zip(&is_pending)
        .map(|(&level, &is_buried)| if is_buried { NO_LEVEL } else { level })
        .collect();

    // Directly under the lowest surface of a column, only the air above counts.
    for (column, &bottom_height) in crossings.bottom_heights.iter().enumerate() {
        let first_height_above = (bottom_height + HEIGHT_TOLERANCE).ceil() as usize;
        let get_index = |height| height * COLUMN_COUNT + column;
        let mut levels_above =
            (first_height_above..SIZE.y as usize).map(|height| source_levels[get_index(height)]);
        if let Some(air_level) = levels_above.find(|&level| level != NO_LEVEL) {
            for index in
                (first_height_above.saturating_sub(UNDERSIDE_DEPTH)..first_height_above).map(get_index)
            {
                if is_pending[index] {
                    is_pending[index] = false;
                    levels[index] = levels[index].max(air_level);
                }
            }
        }
    }

    for _ in 0..FILL_DEPTH {
        for (index, neighbor_level) in find_darkest_neighbors(&source_levels).into_iter().enumerate() {
            if neighbor_level != NO_LEVEL && source_levels[index] == NO_LEVEL {
                source_levels[index] = neighbor_level;
                if is_pending[index] {
                    levels[index] = levels[index].max(neighbor_level);
                }
            }
        }
    }
}

/// Returns for each cell the minimum of `levels` over its 8 horizontal and 2 vertical neighbours.
///
/// Rows wrap around at the border of the grid, where lookups give the cascade no weight.
fn find_darkest_neighbors(levels: &[u8]) -> Vec<u8> {
    let [x_stride, y_stride, z_stride] = STRIDES;
    let mut minima = vec![NO_LEVEL; CELL_COUNT];
    for stride in [x_stride, z_stride - x_stride, z_stride, z_stride + x_stride, y_stride] {
        for (minimum, &level) in minima.iter_mut().zip(&levels[stride..]) {
            *minimum = level.min(*minimum);
        }
        for (minimum, &level) in minima[stride..].iter_mut().zip(levels) {
            *minimum = level.min(*minimum);
        }
    }
    minima
}
