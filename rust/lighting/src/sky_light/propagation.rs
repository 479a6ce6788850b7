//! Breadth-first flood fill of sky light through open links.

use super::crossings::Crossings;
use super::grid::{CELL_COUNT, COLUMN_COUNT, MAX_LEVEL, get_neighbor_index};

/// Returns the level of each cell. Light loses `cell_size` levels on each link.
pub fn propagate_light(crossings: &Crossings, open_links: &[u8], cell_size: u8) -> Vec<u8> {
    let mut levels = vec![0; CELL_COUNT];
    for (height, layer) in levels.as_chunks_mut::<COLUMN_COUNT>().0.iter_mut().enumerate() {
        for (level, &top_height) in layer.iter_mut().zip(&crossings.top_heights) {
            *level = if height as f32 > top_height { MAX_LEVEL } else { 0 };
        }
    }

    // Only a horizontal link can lead from open sky to a covered cell.
    let mut frontier = Vec::new();
    for direction in [0, 1, 4, 5] {
        for (index, &mask) in open_links.iter().enumerate() {
            if levels[index] == 0
                && mask >> direction & 1 != 0
                && levels[get_neighbor_index(index, direction)] == MAX_LEVEL
            {
                // On average, open sky ends halfway along that link.
                levels[index] = MAX_LEVEL - cell_size.div_ceil(2);
                frontier.push(index);
            }
        }
    }

    let mut cursor = 0;
    while let Some(&index) = frontier.get(cursor) {
        cursor += 1;
        let level = levels[index].saturating_sub(cell_size);
        for neighbor in find_open_neighbors(index, open_links) {
            if levels[neighbor] < level {
                levels[neighbor] = level;
                frontier.push(neighbor);
            }
        }
    }
    levels
}

pub fn find_open_neighbors(index: usize, open_links: &[u8]) -> impl Iterator<Item = usize> {
    let mask = open_links[index];
    (0..6)
        .filter(move |direction| mask >> direction & 1 != 0)
        .map(move |direction| get_neighbor_index(index, direction))
}
