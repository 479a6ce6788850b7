//! The rigid transform from the scene's coordinates to the pack's.

use glam::{DAffine3, DMat3, DVec3, Mat3, Quat, Vec2, Vec3};

use crate::SEA_LEVEL;

/// A rotation about the vertical, which brings the game's light onto the pack's sun path, and a translation, which
/// brings the game's sea level to Minecraft's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldFrame {
    /// The cosine and the sine of the angle.
    turn: Vec2,
    offset: DVec3,
}

impl Default for WorldFrame {
    fn default() -> Self {
        Self { turn: Vec2::X, offset: DVec3::ZERO }
    }
}

impl WorldFrame {
    pub fn set_sea_level(&mut self, height: f32) {
        self.offset.y = f64::from(SEA_LEVEL - height);
    }

    /// Turns the world about `pivot`, which keeps its position in the pack's coordinates. If `is_axis_aligned`, `yaw`
    /// must be a multiple of a quarter turn, and block corners stay on whole numbers.
    pub fn set_yaw(&mut self, yaw: f32, pivot: Vec3, is_axis_aligned: bool) {
        let turn = Vec2::from_angle(yaw);
        let previous_position = self.to_pack_position(pivot);
        self.turn = if is_axis_aligned { turn.round() } else { turn };
        self.offset += previous_position - self.to_pack_position(pivot);
        if is_axis_aligned {
            self.offset = self.offset.round().with_y(self.offset.y);
        }
    }

    /// The cosine and the sine of the rotation.
    pub fn turn(self) -> Vec2 {
        self.turn
    }

    /// From the scene's directions to the pack's.
    pub fn rotation(self) -> Mat3 {
        let Vec2 { x: cosine, y: sine } = self.turn;
        Mat3::from_cols(Vec3::new(cosine, 0.0, -sine), Vec3::Y, Vec3::new(sine, 0.0, cosine))
    }

    pub fn to_pack_position(self, position: Vec3) -> DVec3 {
        self.to_affine().transform_point3(position.as_dvec3())
    }

    /// The transform from the pack's coordinates under `previous` to those under this frame, with its rotation.
    pub fn compute_change_from(self, previous: Self) -> (DAffine3, Quat) {
        let rotation = Quat::from_mat3(&(self.rotation() * previous.rotation().transpose()));
        (self.to_affine() * previous.to_affine().inverse(), rotation)
    }

    fn to_affine(self) -> DAffine3 {
        let rotation: DMat3 = self.rotation().as_dmat3();
        DAffine3::from_mat3_translation(rotation, self.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIVOT: Vec3 = Vec3::new(1000.3, 5.0, -20.6);

    #[test]
    fn keeps_camera_position_while_turning() {
        let mut frame = WorldFrame::default();
        frame.set_sea_level(3.0);
        let previous = frame;
        frame.set_yaw(1.0, PIVOT, false);
        assert!(frame.to_pack_position(PIVOT).abs_diff_eq(PIVOT.as_dvec3() + DVec3::Y * 60.0, 1e-6));
        assert!(frame.rotation().abs_diff_eq(Mat3::from_rotation_y(1.0), 1e-6));
        let (change, _) = frame.compute_change_from(previous);
        assert!(
            change
                .transform_point3(previous.to_pack_position(Vec3::ONE))
                .abs_diff_eq(frame.to_pack_position(Vec3::ONE), 1e-6)
        );
    }

    #[test]
    fn keeps_block_corners_on_whole_numbers() {
        let mut frame = WorldFrame::default();
        frame.set_yaw(std::f32::consts::FRAC_PI_2, PIVOT, true);
        let corner = frame.to_pack_position(Vec3::new(7.0, 2.0, -3.0));
        assert_eq!(corner, corner.round());
        assert!(frame.to_pack_position(PIVOT).distance(PIVOT.as_dvec3()) < 1.0);
    }
}
