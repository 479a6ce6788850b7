//! Axis-aligned bounding boxes.

use glam::{Affine3A, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// Contains every scene, and is still finite.
    pub const UNLIMITED: Self = Self { min: Vec3::splat(-1e15), max: Vec3::splat(1e15) };

    pub fn grow(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn from_position_size(position: Vec3, size: Vec3) -> Self {
        Self { min: position, max: position + size }
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    pub fn is_finite(self) -> bool {
        self.min.is_finite() && self.max.is_finite()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The bounds of this box after `transform`.
    pub fn apply_transform(self, transform: &Affine3A) -> Self {
        let center = transform.transform_point3(self.center());
        let half_size = transform.matrix3.abs() * (self.size() * 0.5);
        Self { min: center - half_size, max: center + half_size }
    }

    /// The distance from `point` to the nearest point of the box, which is 0 inside it.
    pub fn distance_to(self, point: Vec3) -> f32 {
        point.distance(point.max(self.min).min(self.max))
    }

    /// The distance from `point` to the farthest corner of the box.
    pub fn max_distance_to(self, point: Vec3) -> f32 {
        (point - self.min).abs().max((point - self.max).abs()).length()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encloses_rotated_box() {
        let bounds = Bounds { min: Vec3::ZERO, max: Vec3::new(4.0, 1.0, 2.0) };
        let actual = bounds.apply_transform(&Affine3A::from_rotation_y(std::f32::consts::FRAC_PI_2));
        assert!(actual.min.abs_diff_eq(Vec3::new(0.0, 0.0, -4.0), 1e-5));
        assert!(actual.max.abs_diff_eq(Vec3::new(2.0, 1.0, 0.0), 1e-5));
    }

    #[test]
    fn measures_nearest_and_farthest_distance() {
        let bounds = Bounds { min: Vec3::new(3.0, 0.0, 0.0), max: Vec3::new(4.0, 3.0, 0.0) };
        assert_eq!(bounds.distance_to(Vec3::ZERO), 3.0);
        assert_eq!(bounds.distance_to(Vec3::new(3.5, 1.0, 0.0)), 0.0);
        assert_eq!(bounds.max_distance_to(Vec3::ZERO), 5.0);
    }
}
