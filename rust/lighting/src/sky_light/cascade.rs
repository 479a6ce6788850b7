//! One grid that follows the camera. An edit rasterises only the columns that it overlaps; light is then solved again
//! for the whole grid.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;

use super::crossings::Crossings;
use super::encoding::Encoder;
use super::grid::{CellRange, Region, SAMPLE_OFFSET, SIZE};
use super::occluders::{BoundedOccluder, MeshCache};
use super::propagation::propagate_light;
use super::rasterizer::Rasterizer;
use super::solids::{Medium, classify_cells, fill_buried_cells, find_visible_cell};

/// The grid recentres when the camera is this many cells from its centre along an axis.
const RECENTER_DISTANCE: f32 = 4.0;
const GROUND_PERCENTILE: usize = 10;

pub struct Cascade {
    pub region: Region,
    pub texels: Vec<[u8; 4]>,
    crossings: Crossings,
    media: Vec<Medium>,
    has_camera_enclosure: bool,
    dirty_columns: Option<CellRange>,
}

impl Cascade {
    pub fn new(cell_size: f32) -> Self {
        Self {
            region: Region::from_center(Vec3::ZERO, cell_size),
            texels: Vec::new(),
            crossings: Crossings::new(),
            media: Vec::new(),
            has_camera_enclosure: false,
            dirty_columns: Some(CellRange::ALL),
        }
    }

    pub fn follow_camera(&mut self, camera_position: Vec3) {
        let offset = (camera_position - self.region.origin) / self.region.cell_size - SIZE.as_vec3() / 2.0;
        let centered_region = Region::from_center(camera_position, self.region.cell_size);
        if offset.abs().max_element() > RECENTER_DISTANCE && centered_region != self.region {
            self.region = centered_region;
            self.texels.clear();
            self.dirty_columns = Some(CellRange::ALL);
        }
    }

    /// Marks the columns that the instances of `entry` overlap as dirty.
    pub fn invalidate_occluder(&mut self, entry: &BoundedOccluder) {
        if self.region.find_columns(entry.bounds).is_none() {
            return;
        }
        for (_, bounds) in entry.occluder.compute_instance_bounds() {
            if let Some(columns) = self.region.find_columns(bounds) {
                self.dirty_columns = Some(self.dirty_columns.map_or(columns, |dirty| dirty.union(columns)));
            }
        }
    }

    /// Returns whether an edit, a recentring, or the camera entering or leaving a solid requires [`Self::solve_light`].
    pub fn is_stale(&self, camera_position: Vec3) -> bool {
        if self.dirty_columns.is_some() {
            return true;
        }
        let position = self.region.to_grid_space(camera_position);
        let camera_cell =
            find_visible_cell(&self.crossings, position, |index| self.media[index] == Medium::Air);
        match camera_cell.map(|index| self.media[index]) {
            Some(Medium::Solid) => true,
            Some(Medium::Air) => self.has_camera_enclosure,
            Some(Medium::CameraEnclosure) | None => false,
        }
    }

    pub fn rasterize_dirty_columns<'a>(
        &mut self,
        entries: impl Iterator<Item = &'a BoundedOccluder>,
        mesh_cache: &mut MeshCache,
        is_cancelled: &AtomicBool,
    ) {
        let Some(dirty_columns) = self.dirty_columns.take() else { return };
        let region = self.region;
        let is_dirty =
            |bounds| region.find_columns(bounds).and_then(|range| range.intersect(dirty_columns)).is_some();
        let mut rasterizer = Rasterizer::new(&mut self.crossings, region, dirty_columns, is_cancelled);
        for BoundedOccluder { occluder, .. } in entries.filter(|entry| is_dirty(entry.bounds)) {
            for (transform, _) in occluder.compute_instance_bounds().filter(|(_, bounds)| is_dirty(*bounds)) {
                if is_cancelled.load(Ordering::Relaxed) {
                    return;
                }
                rasterizer.rasterize_mesh(mesh_cache.get_or_load(occluder), transform);
            }
        }
    }

    /// Recomputes the texels, and returns whether they or the region have changed.
    pub fn solve_light(&mut self, camera_position: Vec3) -> bool {
        let cell_size = self.region.cell_size as u8;
        let camera_position = self.region.to_grid_space(camera_position);
        let open_links = self.crossings.find_open_links();
        let mut levels = propagate_light(&self.crossings, &open_links, cell_size);
        self.media = classify_cells(&self.crossings, &open_links, &levels, cell_size, camera_position);
        self.has_camera_enclosure = self.media.contains(&Medium::CameraEnclosure);
        fill_buried_cells(&self.crossings, &self.media, &mut levels);
        let encoder = Encoder {
            crossings: &self.crossings,
            open_links: &open_links,
            media: &self.media,
            levels: &levels,
            cell_size,
        };
        let texels = encoder.encode_texels();
        let has_changed = texels != self.texels;
        self.texels = texels;
        has_changed
    }

    pub fn estimate_ground_height(&self) -> Option<f32> {
        let mut heights: Vec<f32> =
            self.crossings.top_heights.iter().copied().filter(|height| height.is_finite()).collect();
        if heights.is_empty() {
            return None;
        }
        let rank = heights.len() * GROUND_PERCENTILE / 100;
        let (_, height, _) = heights.select_nth_unstable_by(rank, f32::total_cmp);
        Some(self.region.origin.y + (*height + SAMPLE_OFFSET.y) * self.region.cell_size)
    }
}
