//! Groups the cells of a GridMap into regions, so that an edit rebuilds only its own region.

use std::collections::BTreeMap;

use glam::{I16Vec3, Vec3};
use rustc_hash::FxHashSet;

/// The approximate edge length of a region, in the GridMap's units.
const REGION_SIZE: f32 = 32.0;

/// One cell as a GridMap serializes it: x and y, then z, then the item and the orientation.
pub type PackedCell = [i32; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub position: I16Vec3,
    pub item: u16,
    /// An index into Godot's 24 orthogonal bases.
    pub orientation: u8,
}

impl Cell {
    fn unpack(&[xy, z, contents]: &PackedCell) -> Self {
        Self {
            position: I16Vec3::new(xy as i16, (xy >> 16) as i16, z as i16),
            item: contents as u16,
            orientation: (contents >> 16) as u8 & 31,
        }
    }
}

/// The cells of one region that show one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PatchKey {
    pub region: [i16; 3],
    pub item: u16,
}

impl PatchKey {
    /// The `part` of the patch's instance key.
    pub fn to_bits(self) -> u64 {
        let [x, y, z] = self.region.map(i16::cast_unsigned);
        bytemuck::cast([x, y, z, self.item])
    }
}

/// Maps cells to regions.
#[derive(Clone, Copy)]
pub struct GridPartition {
    cells_per_region: I16Vec3,
}

impl GridPartition {
    pub fn from_cell_size(cell_size: Vec3) -> Self {
        Self { cells_per_region: (REGION_SIZE / cell_size).as_i16vec3().max(I16Vec3::ONE) }
    }

    fn find_patch(self, cell: Cell) -> PatchKey {
        PatchKey { region: cell.position.div_euclid(self.cells_per_region).to_array(), item: cell.item }
    }

    /// The new cells of each patch that differs between `old_cells` and `new_cells`. A removed patch has no cells.
    pub fn find_changed_patches(
        self,
        old_cells: &[PackedCell],
        new_cells: &[PackedCell],
    ) -> BTreeMap<PatchKey, Vec<Cell>> {
        // A GridMap lists its cells in insertion order, so the cells that were kept are in the same order in both lists.
        // Anything that this single pass does not match counts as changed.
        let mut changed = FxHashSet::default();
        let mut unmatched = new_cells;
        for old_cell in old_cells {
            match unmatched {
                [new_cell, rest @ ..] if new_cell[..2] == old_cell[..2] => {
                    if new_cell != old_cell {
                        changed.extend([old_cell, new_cell].map(|cell| self.find_patch(Cell::unpack(cell))));
                    }
                    unmatched = rest;
                }
                _ => {
                    changed.insert(self.find_patch(Cell::unpack(old_cell)));
                }
            }
        }
        changed.extend(unmatched.iter().map(|cell| self.find_patch(Cell::unpack(cell))));

        let mut patches: BTreeMap<_, _> = changed.iter().map(|&key| (key, Vec::new())).collect();
        for cell in new_cells.iter().map(Cell::unpack) {
            let key = self.find_patch(cell);
            if changed.contains(&key) {
                patches.entry(key).or_default().push(cell);
            }
        }
        patches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pack_cell(x: i16, item: i32) -> PackedCell {
        [i32::from(x.cast_unsigned()) | (-2 << 16), 3, item | (22 << 16)]
    }

    fn count_changed_cells(old_cells: &[PackedCell], new_cells: &[PackedCell]) -> Vec<(i16, u16, usize)> {
        let patches =
            GridPartition::from_cell_size(Vec3::splat(2.0)).find_changed_patches(old_cells, new_cells);
        patches.iter().map(|(key, cells)| (key.region[0], key.item, cells.len())).collect()
    }

    #[test]
    fn unpacks_negative_coordinates() {
        let expected = Cell { position: I16Vec3::new(-1, -2, 3), item: 7, orientation: 22 };
        assert_eq!(Cell::unpack(&pack_cell(-1, 7)), expected);
    }

    #[test]
    fn reports_only_patches_that_an_edit_touches() {
        let cells = [pack_cell(-1, 0), pack_cell(0, 0), pack_cell(15, 0), pack_cell(16, 0)];
        assert_eq!(count_changed_cells(&[], &cells), [(-1, 0, 1), (0, 0, 2), (1, 0, 1)]);
        assert_eq!(count_changed_cells(&cells, &cells), []);
        assert_eq!(count_changed_cells(&cells, &cells[1..]), [(-1, 0, 0)]);
        let replaced = [cells[0], pack_cell(0, 5), cells[2], cells[3]];
        assert_eq!(count_changed_cells(&cells, &replaced), [(0, 0, 1), (0, 5, 1)]);
    }
}
