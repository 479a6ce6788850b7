//! Longest-edge bisection of a surface's triangles.

use std::ops::{Add, Mul};

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::mesh::SurfaceArrays;

/// In adaptive tessellation, an edge may be as long as its distance from the camera divided by this.
const DISTANCE_PER_EDGE_LENGTH: f32 = 20.0;

/// Decides which edges are too long.
#[derive(Clone, Copy)]
pub struct EdgeLengthMetric {
    /// The factors from mesh units to units in which an edge may have length 1.
    pub scale: Vec3,
    /// In mesh space. If it is set, edges that are far from it may be longer.
    pub camera_local_position: Option<Vec3>,
}

impl EdgeLengthMetric {
    /// The squared length of the edge, if the edge is too long.
    fn measure_long_edge(self, start: Vec3, end: Vec3) -> Option<f32> {
        let length_squared = ((end - start) * self.scale).length_squared();
        let is_near = |camera: Vec3| {
            let distance_squared = (((start + end) * 0.5 - camera) * self.scale).length_squared();
            length_squared * DISTANCE_PER_EDGE_LENGTH.powi(2) > distance_squared
        };
        Some(length_squared).filter(|&length| length > 1.0 && self.camera_local_position.is_none_or(is_near))
    }
}

/// Bisects every edge that is too long, and returns the number of added triangles. Returns `None`, and leaves `surface`
/// incomplete, once that exceeds `max_added_count`. The decision for an edge depends on that edge alone, so adjacent
/// triangles agree and no cracks open.
pub fn split_long_edges(
    surface: &mut SurfaceArrays,
    metric: EdgeLengthMetric,
    max_added_count: usize,
) -> Option<usize> {
    let positions = &mut surface.positions;
    let mut midpoints = FxHashMap::default();
    // The two endpoints of each added vertex.
    let mut parents = Vec::new();
    let mut pending = std::mem::take(&mut surface.triangles);
    pending.reverse();
    let mut added_count = 0;
    while let Some(triangle @ [first, second, third]) = pending.pop() {
        let rotations = [triangle, [second, third, first], [third, first, second]];
        let long_edges = rotations.into_iter().filter_map(|rotation @ [start, end, _]| {
            Some((metric.measure_long_edge(positions[start as usize], positions[end as usize])?, rotation))
        });
        let Some((_, [start, end, apex])) = long_edges.max_by(|left, right| left.0.total_cmp(&right.0))
        else {
            surface.triangles.push(triangle);
            continue;
        };
        added_count += 1;
        if added_count > max_added_count {
            return None;
        }
        let midpoint = *midpoints.entry([start.min(end), start.max(end)]).or_insert_with(|| {
            positions.push((positions[start as usize] + positions[end as usize]) * 0.5);
            parents.push([start, end]);
            positions.len() as u32 - 1
        });
        pending.extend([[midpoint, end, apex], [start, midpoint, apex]]);
    }
    interpolate_attribute(&mut surface.normals, &parents);
    interpolate_attribute(&mut surface.tangents, &parents);
    interpolate_attribute(&mut surface.colors, &parents);
    interpolate_attribute(&mut surface.uvs, &parents);
    Some(added_count)
}

fn interpolate_attribute<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    values: &mut Vec<T>,
    parents: &[[u32; 2]],
) {
    if values.is_empty() {
        return;
    }
    for &[start, end] in parents {
        values.push((values[start as usize] + values[end as usize]) * 0.5);
    }
}

#[cfg(test)]
pub mod tests {
    use glam::Vec2;

    use super::*;

    const UNIFORM: EdgeLengthMetric = EdgeLengthMetric { scale: Vec3::ONE, camera_local_position: None };

    pub fn create_square(size: f32) -> SurfaceArrays {
        let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        let positions = uvs.iter().map(|uv| (*uv * size).extend(0.0)).collect();
        SurfaceArrays { positions, uvs, triangles: vec![[0, 1, 2], [0, 2, 3]], ..Default::default() }
    }

    fn list_edges(surface: &SurfaceArrays) -> Vec<[u32; 2]> {
        let triangles = surface.triangles.iter();
        triangles
            .flat_map(|&[first, second, third]| [[first, second], [second, third], [third, first]])
            .collect()
    }

    #[test]
    fn limits_edge_length_and_interpolates_uvs() {
        let mut surface = create_square(8.0);
        let added_count = split_long_edges(&mut surface, UNIFORM, usize::MAX).unwrap();
        assert_eq!(surface.triangles.len(), 2 + added_count);
        for [start, end] in list_edges(&surface) {
            assert!(surface.positions[start as usize].distance(surface.positions[end as usize]) <= 1.0);
        }
        for (position, uv) in surface.positions.iter().zip(&surface.uvs) {
            assert_eq!(position.truncate(), *uv * 8.0);
        }
    }

    #[test]
    fn leaves_no_cracks_in_adaptive_tessellation() {
        let mut surface = create_square(64.0);
        let metric = EdgeLengthMetric { camera_local_position: Some(Vec3::ZERO), ..UNIFORM };
        let added_count = split_long_edges(&mut surface, metric, usize::MAX).unwrap();
        assert!(added_count < 64 * 64 * 2);
        let edges: rustc_hash::FxHashSet<_> = list_edges(&surface).into_iter().collect();
        for &[start, end] in &edges {
            let midpoint =
                (surface.positions[start as usize] + surface.positions[end as usize]).truncate() * 0.5;
            let is_boundary = midpoint.min_element() == 0.0 || midpoint.max_element() == 64.0;
            assert!(is_boundary || edges.contains(&[end, start]), "the edge at {midpoint} has no neighbor");
        }
    }

    #[test]
    fn stops_at_triangle_limit() {
        assert_eq!(split_long_edges(&mut create_square(1e9), UNIFORM, 100), None);
    }
}
