//! A list of bounding spheres that finds those in a culling volume without visiting the others.

use glam::{IVec3, Vec3};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::culling::{BoundingSphere, CullingVolume};

/// The edge length of the smallest cells, in meters.
const MIN_CELL_SIZE: f32 = 64.0;
/// The greatest radius of a sphere in a cell, as a fraction of the cell's size.
const MAX_RADIUS_FRACTION: f32 = 0.125;
/// A sphere with a greater radius or coordinate, in meters, is tested in every query.
const MAX_EXTENT: f32 = 1e7;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CellKey {
    Empty,
    Unbounded,
    Cube { size: u32, position: IVec3 },
}

impl CellKey {
    fn from_sphere(sphere: BoundingSphere) -> Self {
        if sphere == BoundingSphere::EMPTY {
            Self::Empty
        } else if sphere.radius() < MAX_EXTENT && sphere.center().abs().cmplt(Vec3::splat(MAX_EXTENT)).all() {
            let min_size = (sphere.radius() / MAX_RADIUS_FRACTION).max(MIN_CELL_SIZE);
            let size = (min_size.ceil() as u32).next_power_of_two();
            Self::Cube { size, position: (sphere.center() / size as f32).floor().as_ivec3() }
        } else {
            Self::Unbounded
        }
    }

    /// Encloses every sphere that the cell can hold.
    fn compute_bounds(self) -> BoundingSphere {
        match self {
            Self::Empty => BoundingSphere::EMPTY,
            Self::Unbounded => BoundingSphere::INFINITE,
            Self::Cube { size, position } => BoundingSphere::new(
                (position.as_vec3() + 0.5) * size as f32,
                size as f32 * (0.75_f32.sqrt() + MAX_RADIUS_FRACTION),
            ),
        }
    }
}

struct Cell {
    bounds: BoundingSphere,
    indices: Vec<u32>,
}

/// A loose grid with one level for each power of two. Spheres are addressed by index, as in a `Vec`.
#[derive(Default)]
pub struct SphereGrid {
    spheres: Vec<BoundingSphere>,
    /// For each sphere, its position in the `indices` of its cell.
    slots: Vec<u32>,
    cells: IndexMap<CellKey, Cell, FxBuildHasher>,
}

impl SphereGrid {
    pub fn push(&mut self, sphere: BoundingSphere) {
        self.spheres.push(sphere);
        self.slots.push(0);
        self.link(self.spheres.len() - 1);
    }

    pub fn set(&mut self, index: usize, sphere: BoundingSphere) {
        if self.spheres[index] != sphere {
            self.unlink(index);
            self.spheres[index] = sphere;
            self.link(index);
        }
    }

    pub fn swap_remove(&mut self, index: usize) {
        let last_index = self.spheres.len() - 1;
        self.set(index, self.spheres[last_index]);
        self.unlink(last_index);
        self.spheres.pop();
        self.slots.pop();
    }

    /// Sets the flag of each sphere that intersects `volume`, and returns the number of those spheres.
    pub fn mark_intersecting(&self, volume: &CullingVolume, flags: &mut [bool]) -> usize {
        let mut sphere_count = 0;
        for cell in self.cells.values().filter(|cell| volume.intersects(cell.bounds)) {
            for &index in
                cell.indices.iter().filter(|&&index| volume.intersects(self.spheres[index as usize]))
            {
                flags[index as usize] = true;
                sphere_count += 1;
            }
        }
        sphere_count
    }

    fn link(&mut self, index: usize) {
        let key = CellKey::from_sphere(self.spheres[index]);
        let cell = self
            .cells
            .entry(key)
            .or_insert_with(|| Cell { bounds: key.compute_bounds(), indices: Vec::new() });
        self.slots[index] = cell.indices.len() as u32;
        cell.indices.push(index as u32);
    }

    fn unlink(&mut self, index: usize) {
        let key = CellKey::from_sphere(self.spheres[index]);
        let indices = &mut self.cells[&key].indices;
        let slot = self.slots[index];
        indices.swap_remove(slot as usize);
        if let Some(&moved_index) = indices.get(slot as usize) {
            self.slots[moved_index as usize] = slot;
        } else if indices.is_empty() {
            self.cells.swap_remove(&key);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Affine3A;
    use glam::camera::rh::proj::opengl;

    use super::*;

    fn create_sphere(random: &mut fastrand::Rng) -> BoundingSphere {
        let center = Vec3::from_array([(); 3].map(|()| random.f32() * 1000.0 - 500.0));
        match random.u32(..20) {
            0 => BoundingSphere::EMPTY,
            1 => BoundingSphere::INFINITE,
            2 => BoundingSphere::new(Vec3::NAN, 1.0),
            _ => BoundingSphere::new(center, random.f32().powi(6) * 300.0),
        }
    }

    #[test]
    fn matches_linear_scan_after_random_edits() {
        let projection = opengl::perspective(1.0, 1.0, 0.1, 1000.0);
        let volume = CullingVolume::from_frustum(projection, &Affine3A::from_rotation_y(0.7), 400.0);
        let mut random = fastrand::Rng::with_seed(1);
        let mut grid = SphereGrid::default();
        let mut spheres = Vec::new();
        for step in 0..10_000 {
            let sphere = create_sphere(&mut random);
            if step % 4 < 2 {
                grid.push(sphere);
                spheres.push(sphere);
                continue;
            }
            let index = random.usize(..spheres.len());
            if step % 4 == 2 {
                grid.set(index, sphere);
                spheres[index] = sphere;
            } else {
                grid.swap_remove(index);
                spheres.swap_remove(index);
            }
        }
        let mut flags = vec![false; spheres.len()];
        grid.mark_intersecting(&volume, &mut flags);
        assert_eq!(flags, spheres.iter().map(|&sphere| volume.intersects(sphere)).collect::<Vec<_>>());
        for _ in 0..spheres.len() {
            grid.swap_remove(0);
        }
        assert!(grid.cells.is_empty());
    }
}
