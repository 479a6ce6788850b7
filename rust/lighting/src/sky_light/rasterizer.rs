//! Rasterises triangles along each axis into [`Crossings`].
//!
//! The three axes must agree on which side of a triangle a sample point is, or light would leak through a sloped
//! wall, so triangle setup uses `f64`.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::{Affine3A, DVec3, Vec3A};

use super::crossings::{Crossings, Slopes};
use super::grid::{CellRange, Region, STRIDES};
use super::occluders::OccluderMesh;

/// Triangles are dilated by this many cells, which closes T-junctions and rounding gaps between meshes.
const EDGE_TOLERANCE: f32 = 1e-4;
/// A triangle is parallel to an axis if that component of its normal is below this fraction of the largest.
const MIN_NORMAL_COMPONENT: f64 = 1e-5;
const TRIANGLES_PER_CANCELLATION_CHECK: usize = 1024;

pub struct Rasterizer<'a> {
    crossings: &'a mut Crossings,
    region: Region,
    columns: CellRange,
    is_cancelled: &'a AtomicBool,
    grid_positions: Vec<Vec3A>,
}

impl<'a> Rasterizer<'a> {
    /// Clears `columns` and limits rasterisation to the lines that pass through them.
    pub fn new(
        crossings: &'a mut Crossings,
        region: Region,
        columns: CellRange,
        is_cancelled: &'a AtomicBool,
    ) -> Self {
        crossings.clear_columns(columns);
        Self { crossings, region, columns, is_cancelled, grid_positions: Vec::new() }
    }

    pub fn rasterize_mesh(&mut self, mesh: &OccluderMesh, transform: &Affine3A) {
        let to_grid_space = Affine3A {
            matrix3: transform.matrix3 / self.region.cell_size,
            translation: self.region.to_grid_space(transform.translation.into()).into(),
        };
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        self.grid_positions.clear();
        self.grid_positions
            .extend(mesh.positions.iter().map(|&position| to_grid_space.transform_point3a(position.into())));
        for triangles in mesh.triangles.chunks(TRIANGLES_PER_CANCELLATION_CHECK) {
            if self.is_cancelled.load(Ordering::Relaxed) {
                return;
            }
            for triangle in triangles {
                let vertices = triangle.map(|index| self.grid_positions.get(index as usize).copied());
                if let [Some(first), Some(second), Some(third)] = vertices {
                    self.rasterize_triangle(if is_mirrored {
                        [first, third, second]
                    } else {
                        [first, second, third]
                    });
                }
            }
        }
    }

    fn rasterize_triangle(&mut self, vertices: [Vec3A; 3]) {
        let min = vertices[0].min(vertices[1]).min(vertices[2]);
        let max = vertices[0].max(vertices[1]).max(vertices[2]);
        let first_line = (min - EDGE_TOLERANCE).ceil().max(self.columns.min.as_vec3a());
        let last_line = (max + EDGE_TOLERANCE).floor().min(self.columns.max.as_vec3a());
        let covered_axes = first_line.cmple(last_line).bitmask();
        if covered_axes.count_ones() < 2 || !(vertices[0] + vertices[1] + vertices[2]).is_finite() {
            return;
        }
        let vertices = vertices.map(|vertex| vertex.as_dvec3());
        let clockwise_normal = (vertices[2] - vertices[0]).cross(vertices[1] - vertices[0]);
        let min_component = clockwise_normal.abs().max_element() * MIN_NORMAL_COMPONENT;
        let triangle = Triangle { vertices, normal: clockwise_normal, min, max, first_line, last_line };
        let is_visible =
            |axis: usize| covered_axes | 1 << axis == 0b111 && clockwise_normal[axis].abs() > min_component;
        if is_visible(0) {
            triangle.insert_crossings::<0>(self.crossings);
        }
        if is_visible(1) {
            triangle.insert_crossings::<1>(self.crossings);
        }
        if is_visible(2) {
            triangle.insert_crossings::<2>(self.crossings);
        }
    }
}

/// A triangle in grid space.
struct Triangle {
    vertices: [DVec3; 3],
    normal: DVec3,
    min: Vec3A,
    max: Vec3A,
    /// The bounding box, rounded inwards to integers and clipped.
    first_line: Vec3A,
    last_line: Vec3A,
}

impl Triangle {
    /// Intersects the triangle with the lines along `AXIS`, one span of lines for each row.
    fn insert_crossings<const AXIS: usize>(&self, crossings: &mut Crossings) {
        let span_axis = (AXIS + 1) % 3;
        let row_axis = (AXIS + 2) % 3;
        let orientation = -self.normal[AXIS].signum();
        let gradient = self.normal * (-1.0 / self.normal[AXIS]);
        let slopes = Slopes::new([gradient[span_axis], gradient[row_axis]]);
        let origin = self.vertices[0];
        for row in self.first_line[row_axis] as u32..self.last_line[row_axis] as u32 + 1 {
            let mut span_start = f64::from(self.first_line[span_axis]);
            let mut span_end = f64::from(self.last_line[span_axis]);
            for (index, vertex) in self.vertices.iter().enumerate() {
                let edge = (self.vertices[(index + 1) % 3] - *vertex) * orientation;
                let tolerance = f64::from(EDGE_TOLERANCE) * (edge[span_axis].abs() + edge[row_axis].abs());
                let limit = edge[span_axis] * (f64::from(row) - vertex[row_axis]) + tolerance;
                // An edge that is parallel to the rows lies on the bounding box, which is already applied.
                if edge[row_axis] > 0.0 {
                    span_end = span_end.min(vertex[span_axis] + limit / edge[row_axis]);
                } else if edge[row_axis] < 0.0 {
                    span_start = span_start.max(vertex[span_axis] + limit / edge[row_axis]);
                }
            }
            if span_start > span_end {
                continue;
            }
            let row_depth = origin[AXIS] + gradient[row_axis] * (f64::from(row) - origin[row_axis]);
            for line in span_start as u32..span_end as u32 + 1 {
                if f64::from(line) >= span_start {
                    let depth = row_depth + gradient[span_axis] * (f64::from(line) - origin[span_axis]);
                    let depth = depth.clamp(self.min[AXIS].into(), self.max[AXIS].into());
                    let first_index = line as usize * STRIDES[span_axis] + row as usize * STRIDES[row_axis];
                    crossings.insert_crossing(AXIS, first_index, depth, self.normal[AXIS] > 0.0, slopes);
                }
            }
        }
    }
}
