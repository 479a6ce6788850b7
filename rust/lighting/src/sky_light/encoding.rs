//! Packs a cell into an RGBA8 texel of eight 4-bit fields.
//!
//! | Channel | Low bits | High bits |
//! | --- | --- | --- |
//! | R, G, B | Extent towards +x, +y, +z | Extent towards -x, -y, -z |
//! | A | Level | Wedge level, [`NO_WEDGE`] or [`UNIFORM`] |
//!
//! An extent is the distance to the last surface on a link, rounded up, so a vertex on or inside a wall is within
//! the extents of the cells on both sides. A cell in a thick solid has zero extents.
//!
//! A wedge is the corner of a rotated room that passes between two brighter cells. No cell holds its level, so both
//! of those cells store it. The same applies if one of them is inside the wall, and so behind its inner face.

use super::crossings::{ALL_LINKS_OPEN, Crossing, Crossings, LINK_LENGTH};
use super::grid::{CELL_COUNT, COLUMN_COUNT, STRIDES, get_cell_index, get_corner_offset, get_neighbor_index};
use super::propagation::find_open_neighbors;
use super::solids::Medium;

/// The length of a link in the units of an extent.
pub const EXTENT_SCALE: u8 = 14;
/// The extent along a link that nothing crosses.
pub const OPEN_EXTENT: u8 = 15;
pub const NO_WEDGE: u8 = 14;
/// The eight cells that start at this one have equal levels and no wedge, so a lookup needs no other texel.
pub const UNIFORM: u8 = 15;
/// A thinner solid keeps its extents, because the triangles that it hides can be visible on its other side.
const MIN_THICK_SOLID_WIDTH: u8 = LINK_LENGTH / 10 * 9;

pub struct Encoder<'a> {
    pub crossings: &'a Crossings,
    pub open_links: &'a [u8],
    pub media: &'a [Medium],
    pub levels: &'a [u8],
    pub cell_size: u8,
}

impl Encoder<'_> {
    pub fn encode_texels(&self) -> Vec<[u8; 4]> {
        let mut texels = vec![[u8::MAX; 4]; CELL_COUNT];
        let mut alphas: Vec<u8> = self.levels.iter().map(|level| level | NO_WEDGE << 4).collect();
        // The lowest and highest layers have no weight in a lookup. Skipping them keeps every neighbour in range.
        for index in COLUMN_COUNT..CELL_COUNT - COLUMN_COUNT {
            if self.open_links[index] == ALL_LINKS_OPEN {
                continue;
            }
            if self.has_zero_extents(index) {
                texels[index] = [0; 4];
                continue;
            }
            for (axis, stride) in STRIDES.into_iter().enumerate() {
                texels[index][axis] =
                    self.encode_extent(index, 2 * axis) | self.encode_extent(index, 2 * axis + 1) << 4;
                if let Some(wedge_level) = self.find_wedge_level(index, axis) {
                    for endpoint in [index, index + stride] {
                        alphas[endpoint] = alphas[endpoint].min(self.levels[endpoint] | wedge_level << 4);
                    }
                }
            }
        }
        mark_uniform_cells(&mut alphas);
        for (texel, alpha) in texels.iter_mut().zip(alphas) {
            texel[3] = alpha;
        }
        texels
    }

    /// Returns whether the cell `index` is in a thick solid, or in a solid that is darker next to it.
    fn has_zero_extents(&self, index: usize) -> bool {
        let is_thick = |[forward, backward]: &[Crossing; 2]| {
            forward.get_distance() + backward.get_distance() >= MIN_THICK_SOLID_WIDTH
        };
        self.media[index] == Medium::Solid
            && (self.crossings.cells[index].as_chunks().0.iter().all(is_thick)
                || find_open_neighbors(index, self.open_links)
                    .any(|other| self.levels[other] < self.levels[index]))
    }

    fn encode_extent(&self, index: usize, direction: usize) -> u8 {
        let crossing = self.crossings.cells[index][direction];
        if crossing == Crossing::NONE {
            return OPEN_EXTENT;
        }
        let neighbor = get_neighbor_index(index, direction);
        let mut distance =
            LINK_LENGTH.saturating_sub(self.crossings.cells[neighbor][direction ^ 1].get_distance());
        // A wedge that starts in a wall needs the exact extent.
        let is_wedge = self.media[index] == Medium::Solid && distance > crossing.get_distance();
        let is_dark_side = self.levels[index] < self.levels[neighbor]
            || (self.levels[index] == self.levels[neighbor] && self.media[neighbor] == Medium::Solid);
        if crossing.is_oblique() && is_dark_side && !is_wedge {
            for lateral_direction in (0..6).filter(|other| other / 2 != direction / 2) {
                let increase = crossing.get_distance_increase(direction, lateral_direction);
                // A doubly oblique wall can meet another towards a diagonal neighbour, so assume that it does.
                if increase > 0
                    && (crossing.is_doubly_oblique()
                        || self.has_room_corner(index, direction, lateral_direction))
                {
                    distance = (distance + increase).min(LINK_LENGTH);
                }
            }
        }
        distance.div_ceil(LINK_LENGTH / EXTENT_SCALE)
    }

    /// Returns whether the wall in `direction` from the cell `index` meets another before the next cell in
    /// `lateral_direction`.
    ///
    /// Where an oblique wall recedes, that cell's extent normally covers the space in between. At a corner it does not.
    fn has_room_corner(&self, index: usize, direction: usize, lateral_direction: usize) -> bool {
        let next_crossing = self.crossings.cells[get_neighbor_index(index, lateral_direction)][direction];
        self.crossings.cells[index][lateral_direction] != Crossing::NONE
            || (next_crossing != Crossing::NONE
                && next_crossing.get_distance_increase(direction, lateral_direction ^ 1) > 0)
    }

    /// Returns the level of the wedge, if any, on the link from the cell `index` in the positive direction of `axis`.
    fn find_wedge_level(&self, index: usize, axis: usize) -> Option<u8> {
        let endpoints = [index, index + STRIDES[axis]];
        let [first, second] = endpoints.map(|endpoint| &self.crossings.cells[endpoint]);
        let [entry, exit] = [first[2 * axis], second[2 * axis + 1]];
        if entry.get_distance() + exit.get_distance() >= LINK_LENGTH
            || !(entry.is_oblique() || exit.is_oblique())
            || endpoints.iter().all(|&endpoint| self.crossings.is_underground(endpoint))
        {
            return None;
        }
        let is_darker = |level: u8, endpoint: usize| level + self.cell_size < self.levels[endpoint];
        for [start, end] in [endpoints, [endpoints[1], endpoints[0]]] {
            if self.media[start] == Medium::Solid && is_darker(self.levels[start], end) {
                return Some(self.levels[start]);
            }
        }
        // Equal crossings beside both endpoints are a flat wall, so the link passes through a separate object.
        let darkest_level = (0..6)
            .filter(|&direction| direction / 2 != axis && first[direction] != second[direction])
            .flat_map(|direction| {
                endpoints.map(|endpoint| self.levels[get_neighbor_index(endpoint, direction)])
            })
            .min()?;
        if endpoints.iter().all(|&endpoint| is_darker(darkest_level, endpoint)) {
            Some(darkest_level)
        } else {
            None
        }
    }
}

fn mark_uniform_cells(alphas: &mut [u8]) {
    let mut differences: Vec<u8> = alphas.iter().map(|alpha| (alpha >> 4) ^ NO_WEDGE).collect();
    for corner in 1..8 {
        let corner_alphas = &alphas[get_cell_index(get_corner_offset(corner))..];
        for ((difference, alpha), corner_alpha) in differences.iter_mut().zip(&*alphas).zip(corner_alphas) {
            *difference |= alpha ^ corner_alpha;
        }
    }
    for (alpha, difference) in alphas.iter_mut().zip(differences) {
        *alpha |= if difference == 0 { UNIFORM << 4 } else { 0 };
    }
}
