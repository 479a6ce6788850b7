//! A predefined camera position in a scene.

use glam::Vec3;
use serde::Serialize;

/// A camera pose and projection, with the medium and the light levels at its position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct View {
    pub position: Vec3,
    pub look_at: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
    /// In blocks.
    pub render_distance: f32,
    pub underwater: bool,
    /// Block light and sky light at the camera, from 0 to 15.
    pub eye_light: [u8; 2],
}

impl View {
    /// Creates a view above water with full sky light and Minecraft's default field of view.
    pub(crate) fn new(position: [f32; 3], look_at: [f32; 3], render_distance: f32) -> Self {
        Self {
            position: position.into(),
            look_at: look_at.into(),
            fov: 70.0,
            render_distance,
            underwater: false,
            eye_light: [0, 15],
        }
    }

    pub(crate) fn with_eye_light(self, eye_light: [u8; 2]) -> Self {
        Self { eye_light, ..self }
    }

    pub(crate) fn with_underwater_medium(self) -> Self {
        Self { underwater: true, ..self }
    }
}
