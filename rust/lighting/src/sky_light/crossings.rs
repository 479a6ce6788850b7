//! Where surfaces cross the links of a cascade.

use glam::IVec3;

use super::grid::{CELL_COUNT, COLUMN_COUNT, CellRange, SIZE, STRIDES, get_cell_index};

/// The length of a link in the units of [`Crossing::get_distance`].
pub const LINK_LENGTH: u8 = 126;
/// The mask from [`Crossings::find_open_links`] of a cell in open space.
pub const ALL_LINKS_OPEN: u8 = 0b11_1111;

/// The slope of a surface for which the crossing moves by one link's length in one cell.
const SLOPE_SCALE: i16 = 7;

/// How the depth of a surface along a link's axis changes along the next two axes: 4 bits each, biased.
#[derive(Clone, Copy)]
pub struct Slopes(u8);

impl Slopes {
    const FLAT: Self = Self((SLOPE_SCALE << 4 | SLOPE_SCALE) as u8);

    /// Clamps each of `gradients` to -1..=1 and rounds it away from 0, unless it is negligible.
    pub fn new(gradients: [f64; 2]) -> Self {
        let [first, second] = gradients.map(|gradient| {
            let slope = gradient.clamp(-1.0, 1.0) * f64::from(SLOPE_SCALE) + 0.95f64.copysign(gradient);
            (slope as i16 + SLOPE_SCALE) as u8
        });
        Self(second << 4 | first)
    }
}

/// The nearest surface on a link, seen from one of its cells. From the high bits: the distance (7), whether the surface
/// is front-facing (1) and its [`Slopes`] (8). The minimum of two coincident faces is therefore the back face.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crossing(u16);

impl Crossing {
    pub const NONE: Self = Self(u16::MAX);

    fn new(distance: u8, is_front_facing: bool, slopes: Slopes) -> Self {
        Self(u16::from_be_bytes([distance << 1 | u8::from(is_front_facing), slopes.0]))
    }

    /// Returns more than [`LINK_LENGTH`] for [`Self::NONE`].
    pub fn get_distance(self) -> u8 {
        (self.0 >> 9) as u8
    }

    pub fn is_front_facing(self) -> bool {
        self.0 >> 8 & 1 != 0
    }

    /// Returns whether the surface is not perpendicular to the link.
    pub fn is_oblique(self) -> bool {
        self.0 as u8 != Slopes::FLAT.0
    }

    /// Returns whether the surface is parallel to neither of the other two axes.
    pub fn is_doubly_oblique(self) -> bool {
        let difference = self.0 as u8 ^ Slopes::FLAT.0;
        difference & 15 != 0 && difference >> 4 != 0
    }

    /// Returns how much the distance along `link_direction` grows over one cell in `lateral_direction`, or 0.
    pub fn get_distance_increase(self, link_direction: usize, lateral_direction: usize) -> u8 {
        let shift = if lateral_direction / 2 == (link_direction / 2 + 1) % 3 { 0 } else { 4 };
        let slope = (self.0 >> shift & 15) as i16 - SLOPE_SCALE;
        let increase = if link_direction % 2 == lateral_direction % 2 { slope } else { -slope };
        increase.max(0) as u8 * (LINK_LENGTH / SLOPE_SCALE as u8)
    }
}

pub struct Crossings {
    /// For each cell, for each direction.
    pub cells: Vec<[Crossing; 6]>,
    /// For each column, the grid-space height of its highest surface, also above or below the grid; else -∞.
    pub top_heights: Vec<f32>,
    /// For each column, the grid-space height of its lowest surface; else +∞.
    pub bottom_heights: Vec<f32>,
}

impl Crossings {
    pub fn new() -> Self {
        Self {
            cells: vec![[Crossing::NONE; 6]; CELL_COUNT],
            top_heights: vec![f32::NEG_INFINITY; COLUMN_COUNT],
            bottom_heights: vec![f32::INFINITY; COLUMN_COUNT],
        }
    }

    pub fn clear_columns(&mut self, columns: CellRange) {
        for z in columns.min.z..=columns.max.z {
            let start = get_cell_index(IVec3::new(columns.min.x, 0, z));
            let end = get_cell_index(IVec3::new(columns.max.x, 0, z));
            self.top_heights[start..=end].fill(f32::NEG_INFINITY);
            self.bottom_heights[start..=end].fill(f32::INFINITY);
            for layer in self.cells.as_chunks_mut::<COLUMN_COUNT>().0 {
                layer[start..=end].fill([Crossing::NONE; 6]);
            }
        }
    }

    /// Records a surface at the coordinate `depth` on the line along `axis` that starts at the cell `first_index`.
    pub fn insert_crossing(
        &mut self,
        axis: usize,
        first_index: usize,
        depth: f64,
        faces_positive: bool,
        slopes: Slopes,
    ) {
        if axis == 1 {
            self.top_heights[first_index] = self.top_heights[first_index].max(depth as f32);
            self.bottom_heights[first_index] = self.bottom_heights[first_index].min(depth as f32);
        }
        if depth < 0.0 || depth >= f64::from(SIZE[axis] - 1) {
            return;
        }
        let link = depth as u32;
        let distance = ((depth - f64::from(link)) * f64::from(LINK_LENGTH) + 0.5) as u8;
        let index = first_index + link as usize * STRIDES[axis];
        let forward = &mut self.cells[index][2 * axis];
        *forward = Crossing::new(distance, !faces_positive, slopes).min(*forward);
        let backward = &mut self.cells[index + STRIDES[axis]][2 * axis + 1];
        *backward = Crossing::new(LINK_LENGTH - distance, faces_positive, slopes).min(*backward);
    }

    /// Returns whether the column of the cell `index` has a surface above it and none below it.
    pub fn is_underground(&self, index: usize) -> bool {
        let bottom_height = self.bottom_heights[index % COLUMN_COUNT];
        bottom_height.is_finite() && ((index / COLUMN_COUNT) as f32) < bottom_height
    }

    /// Returns a mask for each cell with a bit for each direction that has a neighbour and no crossing.
    pub fn find_open_links(&self) -> Vec<u8> {
        let mut masks = vec![ALL_LINKS_OPEN; CELL_COUNT];
        for (mask, crossings) in masks.iter_mut().zip(&self.cells) {
            if *crossings != [Crossing::NONE; 6] {
                for (direction, &crossing) in crossings.iter().enumerate() {
                    *mask &= !(u8::from(crossing != Crossing::NONE) << direction);
                }
            }
        }
        for (axis, stride) in STRIDES.into_iter().enumerate() {
            for block in masks.chunks_exact_mut(stride * SIZE[axis] as usize) {
                for mask in block.iter_mut().rev().take(stride) {
                    *mask &= !(1 << (2 * axis));
                }
                for mask in &mut block[..stride] {
                    *mask &= !(2 << (2 * axis));
                }
            }
        }
        masks
    }
}
