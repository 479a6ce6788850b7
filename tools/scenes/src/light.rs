//! Propagates sky light and block light by Minecraft's rules, in levels from 0 to 15.

use std::collections::VecDeque;

use glam::{IVec3, UVec2};

use crate::blocks::Shape;
use crate::grid::{DIRECTIONS, Grid, iter_cells, to_cell_position};

pub(crate) const MAX_LIGHT_LEVEL: u8 = 15;

pub(crate) struct Light {
    block: Grid<u8>,
    sky: Grid<u8>,
}

impl Light {
    pub fn new(blocks: &Grid) -> Self {
        let (block, sky) = rayon::join(|| compute_block_light(blocks), || compute_sky_light(blocks));
        Self { block, sky }
    }

    /// Returns the block light (x) and the sky light (y) at `position`. Positions outside the grid have full sky light.
    pub fn get_levels(&self, position: IVec3) -> UVec2 {
        UVec2::new(
            self.block.get(position).unwrap_or(0).into(),
            self.sky.get(position).unwrap_or(MAX_LIGHT_LEVEL).into(),
        )
    }
}

fn compute_block_light(blocks: &Grid) -> Grid<u8> {
    let mut levels = Grid::new(blocks.min, blocks.max, 0);
    let mut sources = VecDeque::new();
    for position in iter_cells(blocks.min, blocks.max) {
        let emission = blocks.get_block(position).block_type().emission;
        if emission > 0 {
            levels.set(position, emission);
            sources.push_back(position);
        }
    }
    propagate_light(blocks, levels, sources)
}

/// Sky light has the maximum level down to the first attenuating or opaque block of each column, and propagates from
/// there.
fn compute_sky_light(blocks: &Grid) -> Grid<u8> {
    let mut levels = Grid::new(blocks.min, blocks.max, 0);
    let mut shaded = Vec::new();
    for column in blocks.iter_columns() {
        let mut is_exposed = true;
        for position in (blocks.min.y..blocks.max.y).rev().map(|y| to_cell_position(column, y)) {
            let shape = blocks.get_block(position).shape();
            is_exposed &= !matches!(shape, Shape::Solid | Shape::Leaves | Shape::Water);
            if is_exposed {
                levels.set(position, MAX_LIGHT_LEVEL);
            } else if shape != Shape::Solid {
                shaded.push(position);
            }
        }
    }
    let shaded_neighbors =
        shaded.into_iter().flat_map(|position| DIRECTIONS.map(|direction| position + direction));
    let sources =
        shaded_neighbors.filter(|&position| levels.get(position) == Some(MAX_LIGHT_LEVEL)).collect();
    propagate_light(blocks, levels, sources)
}

fn propagate_light(blocks: &Grid, mut levels: Grid<u8>, mut queue: VecDeque<IVec3>) -> Grid<u8> {
    while let Some(from) = queue.pop_front() {
        let level = levels.get(from).unwrap_or(0).saturating_sub(1);
        for to in DIRECTIONS.map(|direction| from + direction) {
            if levels.get(to).is_some_and(|current_level| current_level < level)
                && !blocks.get_block(to).is_solid()
            {
                levels.set(to, level);
                queue.push_back(to);
            }
        }
    }
    levels
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blocks::Block;

    fn create_empty_grid() -> Grid {
        Grid::new(IVec3::ZERO, IVec3::splat(8), Block::Air)
    }

    #[test]
    fn attenuates_block_light_per_cell_around_obstacles() {
        let mut blocks = create_empty_grid();
        blocks.set([1, 1, 1], Block::Torch);
        blocks.set([2, 1, 1], Block::Stone);
        let light = Light::new(&blocks);
        let levels =
            [[1, 1, 1], [1, 3, 2], [2, 1, 1], [3, 1, 1]].map(|position| light.get_levels(position.into()).x);
        assert_eq!(levels, [14, 11, 0, 10]);
    }

    #[test]
    fn attenuates_sky_light_under_roof_and_in_water() {
        let mut blocks = create_empty_grid();
        blocks.fill([1, 6, 0], [7, 6, 7], Block::Stone);
        blocks.fill([0, 0, 0], [7, 2, 7], Block::Water);
        let light = Light::new(&blocks);
        let levels =
            [[0, 3, 4], [3, 4, 4], [0, 2, 4], [0, 0, 4]].map(|position| light.get_levels(position.into()).y);
        assert_eq!(levels, [15, 12, 14, 12]);
    }
}
