//! The camera's transform and projection.

use glam::camera::rh::proj::opengl;
use glam::{DVec3, Mat3, Mat4, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// In Minecraft's coordinates, where sea level is y = 63.
    pub position: DVec3,
    /// With the identity rotation, the camera looks along -z with +y up.
    pub rotation: Quat,
    /// In OpenGL's convention: +y is up, and depth ranges from -1 (near) to 1 (far).
    pub projection: Mat4,
    pub near: f32,
    /// The viewport's width and height in pixels.
    pub size: [u32; 2],
}

impl Camera {
    /// Packs assume that the far clip plane is at this multiple of the render distance.
    pub const FAR_PLANE_FACTOR: f32 = 4.0;

    /// Creates a camera at the origin with the identity rotation. `fov_y` is in radians.
    pub fn perspective(fov_y: f32, near: f32, render_distance: f32, size: [u32; 2]) -> Self {
        let far = render_distance * Self::FAR_PLANE_FACTOR;
        let projection = opengl::perspective(fov_y, compute_aspect_ratio(size), near, far);
        Self { position: DVec3::ZERO, rotation: Quat::IDENTITY, projection, near, size }
    }

    /// Returns the rotation of `basis`, which may be scaled. Renderers that pass the same basis get bit-identical
    /// results, so a pack's comparison of a derived value with zero has the same outcome in each.
    pub fn extract_rotation(basis: Mat3) -> Quat {
        let z = basis.z_axis.normalize_or(Vec3::Z);
        let x = basis.y_axis.cross(z).normalize_or(z.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
    }

    /// `gbufferModelView`: from player space, which is world-aligned and centred on the camera, to view space.
    pub fn model_view(&self) -> Mat4 {
        Mat4::from_quat(self.rotation.conjugate())
    }

    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }
}

impl Default for Camera {
    /// Minecraft's default projection.
    fn default() -> Self {
        Self::perspective(70f32.to_radians(), 0.05, crate::World::default().render_distance, [1280, 720])
    }
}

pub(crate) fn compute_aspect_ratio([width, height]: [u32; 2]) -> f32 {
    width.max(1) as f32 / height.max(1) as f32
}
