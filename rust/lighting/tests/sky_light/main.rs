//! Sky light through the public interface. `sample_surface` has the same logic as the shader.

mod exteriors;
mod interiors;
mod scenes;
mod updates;

use std::ops::RangeInclusive;

use fastrand::Rng;
use gdiris_lighting::SkyLight;
use glam::{Affine3A, Quat, Vec3};
use scenes::{Quad, create_occluder};

const DARK: RangeInclusive<f32> = 0.0..=0.01;
const FULL: RangeInclusive<f32> = 1.0..=1.0;

/// Solved geometry. All positions are in the local space of `transform`.
struct Scene {
    sky_light: SkyLight<u32>,
    transform: Affine3A,
}

impl Scene {
    fn new(quads: &[Quad], transform: Affine3A, camera_position: Vec3) -> Self {
        let mut sky_light = SkyLight::new();
        sky_light.set_occluder(0, Some(create_occluder(quads, &[transform])));
        sky_light.update(transform.transform_point3(camera_position), true);
        Self { sky_light, transform }
    }

    fn sample(&self, position: Vec3, normal: Vec3) -> f32 {
        self.sky_light.sample_surface(
            self.transform.transform_point3(position),
            self.transform.transform_vector3(normal),
        )
    }

    /// Asserts that the light is in `expected` at vertices 0.25 m apart on `quads`, edges and corners included.
    #[track_caller]
    fn assert_light(&self, quads: &[Quad], expected: RangeInclusive<f32>) {
        let mut failures = Vec::new();
        for quad in quads {
            let normal = quad.first_edge.cross(quad.second_edge).normalize();
            let [row_count, column_count] =
                [quad.first_edge, quad.second_edge].map(|edge| (edge.length() * 4.0).ceil() as u32);
            for row in 0..=row_count {
                for column in 0..=column_count {
                    let position =
                        quad.get_point(row as f32 / row_count as f32, column as f32 / column_count as f32);
                    let light = self.sample(position, normal);
                    if !expected.contains(&light) {
                        failures.push(format!("{light} at {position} with normal {normal}"));
                    }
                }
            }
        }
        assert!(
            failures.is_empty(),
            "{} vertices are outside {expected:?} with transform {}: {:#?}",
            failures.len(),
            self.transform,
            &failures[..failures.len().min(5)]
        );
    }
}

/// Returns translations that put faces on integers and half-integers, then `random_count` random ones with a yaw.
fn generate_transforms(random_count: usize, max_yaw: f32) -> Vec<Affine3A> {
    let mut rng = Rng::with_seed(1);
    let mut transforms = vec![Affine3A::IDENTITY, Affine3A::from_translation(Vec3::splat(0.5))];
    for _ in 0..random_count {
        let translation = Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 10.0;
        transforms.push(Affine3A::from_rotation_translation(
            Quat::from_rotation_y(rng.f32() * max_yaw),
            translation,
        ));
    }
    transforms
}

fn remove_bottom(faces: [Quad; 6]) -> [Quad; 5] {
    [0, 1, 3, 4, 5].map(|face| faces[face])
}
