//! A dense three-dimensional grid.

use glam::{IVec2, IVec3, Vec3Swizzles};

use crate::blocks::Block;

/// One value for each cell of an axis-aligned box. Vertical columns are contiguous in memory.
pub(crate) struct Grid<T = Block> {
    pub min: IVec3,
    /// The exclusive upper bound.
    pub max: IVec3,
    cells: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn new(min: IVec3, max: IVec3, value: T) -> Self {
        Self { min, max, cells: vec![value; (max - min).element_product() as usize] }
    }

    fn compute_index(&self, position: IVec3) -> Option<usize> {
        let size = self.max - self.min;
        let local = position - self.min;
        let is_inside = local.as_uvec3().cmplt(size.as_uvec3()).all();
        if is_inside { Some(((local.z * size.x + local.x) * size.y + local.y) as usize) } else { None }
    }

    pub fn get(&self, position: IVec3) -> Option<T> {
        self.compute_index(position).map(|index| self.cells[index])
    }

    /// Sets the cell at `position`. A position outside the grid is ignored.
    pub fn set(&mut self, position: impl Into<IVec3>, value: T) {
        if let Some(index) = self.compute_index(position.into()) {
            self.cells[index] = value;
        }
    }

    /// Sets every cell from `from` to `to`, inclusive.
    pub fn fill(&mut self, from: impl Into<IVec3>, to: impl Into<IVec3>, value: T) {
        for position in iter_cells(from.into(), to.into() + 1) {
            self.set(position, value);
        }
    }

    pub fn iter_columns(&self) -> impl Iterator<Item = IVec2> + use<T> {
        iter_columns(self.min.xz(), self.max.xz())
    }
}

impl Grid {
    pub fn get_block(&self, position: IVec3) -> Block {
        self.get(position).unwrap_or(Block::OtherLod)
    }

    /// Returns the position of the highest solid or water block in `column`, or of its lowest cell if there is none.
    pub fn find_surface(&self, column: IVec2) -> IVec3 {
        let mut top_down = (self.min.y..self.max.y).rev().map(|y| to_cell_position(column, y));
        let is_surface = |&position: &IVec3| {
            self.get_block(position).is_solid() || self.get_block(position) == Block::Water
        };
        top_down.find(is_surface).unwrap_or(to_cell_position(column, self.min.y))
    }
}

pub(crate) fn to_cell_position(column: IVec2, y: i32) -> IVec3 {
    IVec3::new(column.x, y, column.y)
}

/// Iterates over the (x, z) columns in the half-open range from `min` to `max`.
pub(crate) fn iter_columns(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> {
    (min.y..max.y).flat_map(move |z| (min.x..max.x).map(move |x| IVec2::new(x, z)))
}

/// Iterates over the cells in the half-open range from `min` to `max`.
pub(crate) fn iter_cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    iter_columns(min.xz(), max.xz())
        .flat_map(move |column| (min.y..max.y).map(move |y| to_cell_position(column, y)))
}

pub(crate) const DIRECTIONS: [IVec3; 6] =
    [IVec3::Y, IVec3::X, IVec3::NEG_X, IVec3::Z, IVec3::NEG_Z, IVec3::NEG_Y];
