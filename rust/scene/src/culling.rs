//! The region of the world whose contents can affect the image.

use gdiris_pack::plan::{ShadowCulling, ShadowSettings};
use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};

use crate::{Bounds, ExtractedView};

/// How far a pack may displace a vertex, in meters.
pub const DISPLACEMENT_MARGIN: f32 = 1.0;
/// How far from a visible point a pack's soft shadows and bounced light may sample the shadow map, in meters.
const SHADOW_FILTER_MARGIN: f32 = 8.0;

/// A center in `xyz` and a radius in `w`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingSphere(Vec4);

impl BoundingSphere {
    /// Intersects no volume.
    pub const EMPTY: Self = Self(Vec4::new(0.0, 0.0, 0.0, f32::NEG_INFINITY));
    /// Intersects every volume.
    pub const INFINITE: Self = Self(Vec4::new(0.0, 0.0, 0.0, f32::INFINITY));

    pub fn new(center: Vec3, radius: f32) -> Self {
        Self(center.extend(radius))
    }

    pub fn from_bounds(bounds: Bounds, margin: f32) -> Self {
        Self::new(bounds.center(), bounds.size().length() * 0.5 + margin)
    }

    pub fn center(self) -> Vec3 {
        self.0.truncate()
    }

    pub fn radius(self) -> f32 {
        self.0.w
    }
}

/// A convex volume. Each plane has an outward unit normal in `xyz`, and its distance from the origin in `w`.
#[derive(Clone, Debug, PartialEq)]
pub struct CullingVolume {
    planes: Vec<Vec4>,
}

impl CullingVolume {
    /// The view frustum of a camera at `transform`, grown by [`DISPLACEMENT_MARGIN`]. `projection` is in OpenGL's
    /// convention. Only its side planes are used, and the depth range is from 0 to `far`.
    pub fn from_frustum(projection: Mat4, transform: &Affine3A, far: f32) -> Self {
        let [row_x, row_y, row_w] = [0, 1, 3].map(|index| projection.row(index));
        // A point is inside where the dot product with each of these is positive. Adjacent sides are consecutive.
        let sides = [row_w + row_x, row_w + row_y, row_w - row_x, row_w - row_y];
        let to_world = |plane: Vec4| {
            let length = plane.truncate().length();
            let normal = transform.transform_vector3(-plane.truncate() / length);
            normal.extend(plane.w / length + normal.dot(transform.translation.into()) + DISPLACEMENT_MARGIN)
        };
        Self { planes: sides.into_iter().chain([Vec4::NEG_Z, Vec4::Z.with_w(far)]).map(to_world).collect() }
    }

    /// Extends a frustum by what can cast a shadow into it from at most `distance` away. `direction` is a unit vector
    /// toward the light.
    pub fn extend_toward_light(&mut self, direction: Vec3, distance: f32) {
        // Where one side faces the light and the next does not, their edge sweeps out a silhouette plane.
        for index in 0..4 {
            let sides = [self.planes[index], self.planes[(index + 1) % 4]];
            let [first, second] = sides.map(|plane| plane.truncate().dot(direction));
            let silhouette = sides[0] * second.abs() + sides[1] * first.abs();
            let length = silhouette.truncate().length();
            if first * second < 0.0 && length > 1e-3 {
                self.planes.push(silhouette / length);
            }
        }
        for plane in &mut self.planes {
            plane.w += plane.truncate().dot(direction).max(0.0) * distance;
        }
    }

    /// A cube around `center` whose faces are `half_extent` away along the axes of the rotation `basis`.
    pub fn from_cube(center: Vec3, basis: Mat3, half_extent: f32) -> Self {
        let normals = [basis.x_axis, basis.y_axis, basis.z_axis].into_iter().flat_map(|axis| [axis, -axis]);
        Self { planes: normals.map(|normal| normal.extend(normal.dot(center) + half_extent)).collect() }
    }

    /// Conservative: it may return `true` for a box just outside an edge.
    pub fn intersects_bounds(&self, bounds: Bounds) -> bool {
        let center = bounds.center().extend(-1.0);
        let half_size = (bounds.size() * 0.5).extend(0.0);
        !self.planes.iter().any(|plane| plane.dot(center) > plane.abs().dot(half_size))
    }

    pub fn planes(&self) -> &[Vec4] {
        &self.planes
    }

    /// Conservative: it may return `true` for a sphere just outside an edge.
    pub fn intersects(&self, BoundingSphere(sphere): BoundingSphere) -> bool {
        let point = sphere.with_w(-1.0);
        !self.planes.iter().any(|plane| plane.dot(point) > sphere.w)
    }
}

/// The volumes that the camera's stages and the shadow stages draw.
pub struct FrameVolumes {
    view: CullingVolume,
    /// `None` if the pack draws no shadow map.
    shadow: Option<ShadowVolumes>,
}

struct ShadowVolumes {
    casters: CullingVolume,
    /// What can shade the view, unless the pack turns that culling off.
    swept_view: Option<CullingVolume>,
    /// What the pack needs whatever the other two say, as it does to voxelize.
    unculled: CullingVolume,
}

impl FrameVolumes {
    /// `shadow` holds the pack's settings and `shadowModelView`, if the pack draws a shadow map.
    pub fn new(view: &ExtractedView, shadow: Option<(&ShadowSettings, Mat4)>) -> Self {
        let center = view.transform.translation.into();
        let frustum = CullingVolume::from_frustum(view.camera.projection, &view.transform, view.far);
        let shadow = shadow.map(|(settings, shadow_view)| {
            let basis = view.compute_shadow_basis(shadow_view);
            let caster_distance = view.compute_caster_distance(settings);
            let unculled_distance = settings.compute_unculled_distance(view.render_distance);
            let swept_view = (settings.culling != ShadowCulling::Disabled).then(|| {
                let mut volume = frustum.clone();
                volume.extend_toward_light(basis.z_axis, 2.0 * caster_distance);
                volume
            });
            ShadowVolumes {
                casters: CullingVolume::from_cube(center, basis, caster_distance),
                swept_view,
                unculled: CullingVolume::from_cube(
                    center,
                    view.world_frame.rotation().transpose(),
                    unculled_distance,
                ),
            }
        });
        Self { view: frustum, shadow }
    }

    /// Returns whether `bounds` are in the view, and whether they are among the shadow casters.
    pub fn classify(&self, bounds: Bounds) -> [bool; 2] {
        let is_caster = self.shadow.as_ref().is_some_and(|shadow| {
            let shades_view = shadow
                .swept_view
                .as_ref()
                .is_none_or(|volume| volume.intersects_bounds(bounds.grow(SHADOW_FILTER_MARGIN)));
            shades_view && shadow.casters.intersects_bounds(bounds)
                || shadow.unculled.intersects_bounds(bounds)
        });
        [self.view.intersects_bounds(bounds), is_caster]
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::opengl;

    use super::*;

    /// A camera at x = 100 that looks down -z, with a field of view of 90 degrees and a range of 50 m.
    fn create_frustum() -> CullingVolume {
        let projection = opengl::perspective(std::f32::consts::FRAC_PI_2, 1.0, 0.1, 1000.0);
        CullingVolume::from_frustum(projection, &Affine3A::from_translation(Vec3::X * 100.0), 50.0)
    }

    fn contains(volume: &CullingVolume, offset: [f32; 3]) -> bool {
        volume.intersects(BoundingSphere((Vec3::from_array(offset) + Vec3::X * 100.0).extend(0.0)))
    }

    #[test]
    fn contains_only_points_in_view() {
        let volume = create_frustum();
        assert!(contains(&volume, [9.0, -9.0, -10.0]));
        for outside in [[0.0, 0.0, 5.0], [0.0, 0.0, -55.0], [15.0, 0.0, -10.0], [0.0, 15.0, -10.0]] {
            assert!(!contains(&volume, outside), "{outside:?} is inside");
        }
        assert!(volume.intersects(BoundingSphere::INFINITE));
        assert!(!volume.intersects(BoundingSphere::EMPTY));
    }

    #[test]
    fn adds_only_casters_whose_shadow_is_in_view() {
        let mut volume = create_frustum();
        volume.extend_toward_light(Vec3::new(0.0, 0.8, 0.6), 100.0);
        assert!(contains(&volume, [0.0, 40.0, 20.0]));
        for outside in [[0.0, 0.0, 20.0], [0.0, 160.0, 110.0], [60.0, 0.0, -10.0]] {
            assert!(!contains(&volume, outside), "{outside:?} is inside");
        }
    }
}
