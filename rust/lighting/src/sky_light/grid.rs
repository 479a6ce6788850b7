//! The cell layout of a cascade.
//!
//! In grid space, sample points have integer coordinates. A direction is an index in 0..6: +x, -x, +y, -y, +z, -z.

use glam::{IVec3, Vec3};

pub const SIZE: IVec3 = IVec3::new(96, 64, 96);
pub const COLUMN_COUNT: usize = (SIZE.x * SIZE.z) as usize;
pub const CELL_COUNT: usize = COLUMN_COUNT * SIZE.y as usize;
/// The index difference between adjacent cells, for each axis.
pub const STRIDES: [usize; 3] = [1, COLUMN_COUNT, SIZE.x as usize];
pub const MAX_LEVEL: u8 = 15;
/// The position of the sample point in its cell. It avoids the round coordinates at which games put faces.
pub const SAMPLE_OFFSET: Vec3 = Vec3::new(0.37, 0.41, 0.34);

/// The position and scale of a cascade.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    /// The minimum corner in world space, a multiple of `cell_size`.
    pub origin: Vec3,
    /// In metres.
    pub cell_size: f32,
}

impl Region {
    pub fn from_center(center: Vec3, cell_size: f32) -> Self {
        Self { origin: ((center / cell_size).round() - SIZE.as_vec3() / 2.0) * cell_size, cell_size }
    }

    pub fn to_grid_space(self, position: Vec3) -> Vec3 {
        (position - self.origin) / self.cell_size - SAMPLE_OFFSET
    }

    /// Returns the columns whose links can be crossed by geometry inside the world-space `bounds`.
    pub fn find_columns(self, bounds: [Vec3; 2]) -> Option<CellRange> {
        let [min, max] = bounds.map(|corner| self.to_grid_space(corner));
        let min = (min - 1.01).ceil().as_ivec3().with_y(0);
        let max = (max + 1.01).floor().as_ivec3().with_y(SIZE.y - 1);
        CellRange { min, max }.intersect(CellRange::ALL)
    }
}

/// An inclusive box of cells.
#[derive(Clone, Copy)]
pub struct CellRange {
    pub min: IVec3,
    pub max: IVec3,
}

impl CellRange {
    pub const ALL: Self = Self { min: IVec3::ZERO, max: SIZE.wrapping_sub(IVec3::ONE) };

    pub fn intersect(self, other: Self) -> Option<Self> {
        let min = self.min.max(other.min);
        let max = self.max.min(other.max);
        if min.cmple(max).all() { Some(Self { min, max }) } else { None }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// Returns the index of `cell`. That of a cell with `y == 0` is also the index of its column.
pub fn get_cell_index(cell: IVec3) -> usize {
    (cell.x + SIZE.x * (cell.z + SIZE.z * cell.y)) as usize
}

/// Returns the index of the cell next to `index` in `direction`, which the caller knows to be inside the grid.
pub fn get_neighbor_index(index: usize, direction: usize) -> usize {
    let stride = STRIDES[direction / 2];
    if direction.is_multiple_of(2) { index + stride } else { index - stride }
}

/// Returns the offset of `corner`, in 0..8, from the first of the eight cells around a point.
pub fn get_corner_offset(corner: usize) -> IVec3 {
    IVec3::new(corner as i32, corner as i32 >> 1, corner as i32 >> 2) & 1
}
