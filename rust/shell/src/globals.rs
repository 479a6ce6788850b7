//! The shell's parameters that are the same for every draw of a frame.

use gdiris_pack::{Scalar, Value, ValueType};
use gdiris_scene::ExtractedView;
use glam::{Mat4, Vec3, Vec4};

/// Positions and directions are in the scene's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShellGlobal {
    /// The integer part and the fractional part of the camera's position.
    CameraBlock,
    CameraFraction,
    CameraRight,
    CameraUp,
    /// The cosine and the sine of the rotation from the scene's coordinates to the pack's.
    WorldTurn,
    /// The elements 1,1 and 2,2 and 3,2 and 3,3 of the pack's projection.
    Projection,
    /// The parameters of the sky light volume.
    SkyLight,
}

impl ShellGlobal {
    pub const ALL: [Self; 7] = [
        Self::CameraBlock,
        Self::CameraFraction,
        Self::CameraRight,
        Self::CameraUp,
        Self::WorldTurn,
        Self::Projection,
        Self::SkyLight,
    ];

    pub fn format_name(self, prefix: &str) -> String {
        format!("{prefix}shell_{self:?}")
    }

    pub fn value_type(self) -> ValueType {
        match self {
            Self::CameraBlock | Self::CameraFraction | Self::CameraRight | Self::CameraUp => {
                ValueType::vector(Scalar::Float, 3)
            }
            Self::WorldTurn => ValueType::vector(Scalar::Float, 2),
            Self::Projection => ValueType::vector(Scalar::Float, 4),
            Self::SkyLight => ValueType::matrix(4),
        }
    }

    /// Returns the value for `view`. `sky_light` holds the columns of [`Self::SkyLight`].
    pub fn compute_value(self, view: &ExtractedView, sky_light: [Vec4; 4]) -> Value {
        let position = Vec3::from(view.transform.translation);
        let Mat4 { y_axis, z_axis, w_axis, .. } = view.camera.projection;
        match self {
            Self::CameraBlock => position.floor().to_array().into(),
            Self::CameraFraction => (position - position.floor()).to_array().into(),
            Self::CameraRight => view.transform.x_axis.to_array().into(),
            Self::CameraUp => view.transform.y_axis.to_array().into(),
            Self::WorldTurn => view.world_frame.turn().to_array().into(),
            Self::Projection => [y_axis.y, z_axis.z, w_axis.z, w_axis.w].into(),
            Self::SkyLight => {
                Value { ty: self.value_type(), columns: sky_light.map(|column| column.as_dvec4().to_array()) }
            }
        }
    }
}
