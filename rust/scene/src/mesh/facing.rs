//! Sorts the triangles of a blocky mesh by the direction that they face, so that those facing away from the camera can
//! be skipped before their vertices are shaded.

use std::ops::Range;

use glam::Vec3;

use super::SurfaceArrays;
use crate::Bounds;
use crate::culling::DISPLACEMENT_MARGIN;

/// A smaller surface is not worth the further draws.
const MIN_TRIANGLE_COUNT: usize = 128;
/// The tangent of the angle by which a pack may tilt a face, as it does when leaves wave.
const TILT_MARGIN: f32 = 0.15;
const DIRECTIONS: [Vec3; 6] = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];

/// Locates the triangles of each of six directions in a sorted list. The triangles that face none follow them.
#[derive(Debug)]
pub struct FacingGroups {
    /// For each direction, the distinct planes from the outermost inward, each with its first triangle.
    planes: [Vec<(f32, u32)>; 6],
    /// The end of each direction's triangles, and of the others.
    ends: [u32; 7],
}

impl FacingGroups {
    /// Returns the groups and the sorted triangles, or `None` if few triangles are axis-aligned. Coplanar triangles keep
    /// their order.
    pub fn new(surface: &SurfaceArrays) -> Option<(Self, Vec<[u32; 3]>)> {
        let classify = |&triangle: &[u32; 3]| {
            let [first, second, third] = triangle.map(|index| surface.positions[index as usize]);
            // Godot's front faces are clockwise.
            let normal = (third - first).cross(second - first).normalize_or_zero();
            let group = DIRECTIONS.iter().position(|direction| direction.dot(normal) > 0.999_999);
            (
                group.unwrap_or(DIRECTIONS.len()),
                group.map_or(0.0, |group| DIRECTIONS[group].dot(first) + 0.0),
                triangle,
            )
        };
        let mut entries: Vec<_> = surface.triangles.iter().map(classify).collect();
        let aligned_count = entries.iter().filter(|(group, ..)| *group < DIRECTIONS.len()).count();
        if aligned_count < MIN_TRIANGLE_COUNT.max(entries.len() / 4) {
            return None;
        }
        entries.sort_by(|first, second| first.0.cmp(&second.0).then(second.1.total_cmp(&first.1)));
        let mut planes: [Vec<(f32, u32)>; 6] = Default::default();
        for (index, &(group, plane, _)) in (0..).zip(&entries[..aligned_count]) {
            if planes[group].last().is_none_or(|&(last_plane, _)| last_plane != plane) {
                planes[group].push((plane, index));
            }
        }
        let ends = std::array::from_fn(|group| entries.partition_point(|entry| entry.0 <= group) as u32);
        Some((Self { planes, ends }, entries.into_iter().map(|(.., triangle)| triangle).collect()))
    }

    /// Returns the ranges of the sorted triangles that may face `eye`. `bounds` are those of the surface, and
    /// `meter` is the length of one meter in its units.
    pub fn select_ranges(&self, eye: Vec3, bounds: Bounds, meter: f32) -> impl Iterator<Item = Range<u32>> {
        let margin = DISPLACEMENT_MARGIN * meter + TILT_MARGIN * bounds.max_distance_to(eye);
        let aligned = DIRECTIONS.iter().zip(&self.planes).zip(self.ends).filter_map(
            move |((direction, planes), end)| {
                let hidden_count = planes.partition_point(|&(plane, _)| plane > direction.dot(eye) + margin);
                Some(planes.get(hidden_count)?.1..end)
            },
        );
        aligned.chain(Some(self.ends[5]..self.ends[6]).filter(|range| !range.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each x from 0 to 99: a triangle that faces +x, one that faces -x, and a slanted one.
    fn create_surface() -> SurfaceArrays {
        let mut surface = SurfaceArrays::default();
        for x in 0..100 {
            let corners = [Vec3::ZERO, Vec3::Z, Vec3::Y, Vec3::ONE];
            surface.positions.extend(corners.map(|corner| corner + Vec3::X * x as f32));
            surface.triangles.extend(
                [[0, 1, 2], [0, 2, 1], [0, 1, 3]].map(|triangle| triangle.map(|index| 4 * x + index)),
            );
        }
        surface
    }

    #[test]
    fn skips_only_triangles_that_face_away() {
        let surface = create_surface();
        let (groups, triangles) = FacingGroups::new(&surface).unwrap();
        let eye = Vec3::X * 50.0;
        let bounds = Bounds { min: Vec3::ZERO, max: Vec3::new(100.0, 1.0, 1.0) };
        let selected: Vec<_> =
            groups.select_ranges(eye, bounds, 1.0).flatten().map(|index| triangles[index as usize]).collect();
        for triangle in &surface.triangles {
            let [first, second, third] = triangle.map(|index| surface.positions[index as usize]);
            let faces_eye = (third - first).cross(second - first).dot(eye - first) > 0.0;
            assert!(!faces_eye || selected.contains(triangle), "{triangle:?}");
        }
        // The margin is 8.5, so the planes from 0 to 58 and from 42 to 99 remain.
        assert_eq!(selected.len(), 59 + 58 + 100);
    }

    #[test]
    fn ignores_small_surface() {
        let mut surface = create_surface();
        surface.triangles.truncate(90);
        assert!(FacingGroups::new(&surface).is_none());
    }
}
