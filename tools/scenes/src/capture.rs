//! Describes the capture of one image of a scene, such that every renderer draws the same sequence of frames.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use gdiris_pack::Pack;
use gdiris_world::{Camera, Medium, World};
use glam::{EulerRot, Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The pack, scene, camera path and outputs of one capture. Fixtures and job files contain its serialized form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Shot", default, deny_unknown_fields)]
pub struct CaptureConfig {
    /// The shader pack: a directory or a zip file.
    pub pack: PathBuf,
    /// Values for the pack's options. They override `profile`.
    pub options: BTreeMap<String, String>,
    /// The name of a profile, or `highest`.
    pub profile: Option<String>,
    pub scene: String,
    pub size: [u32; 2],
    /// The number of frames to render. The last one is captured.
    #[serde(rename = "frames")]
    pub frame_count: NonZeroU32,
    /// Seconds between frames. A large value lets a pack's auto exposure converge in few frames.
    pub frame_time: f32,
    /// The name of one of the scene's views. It defines the camera, and replaces each of `eye_medium`, `eye_brightness`
    /// and `render_distance` that has its default value in `world`.
    pub view: String,
    /// `position`, `look_at` and `fov` override the values of the view.
    pub position: Option<Vec3>,
    pub look_at: Option<Vec3>,
    pub fov: Option<f32>,
    /// The camera's velocity, in blocks per second.
    pub velocity: Vec3,
    /// The camera's rotation to the left, in degrees per second.
    #[serde(rename = "turn")]
    pub yaw_rate: f32,
    pub world: World,
    /// The PNG file to write.
    pub output: Option<PathBuf>,
    /// The directory to which the pack's buffers are written after the last frame.
    #[serde(rename = "dump")]
    pub dump_directory: Option<PathBuf>,
}

impl Default for CaptureConfig {
    fn default() -> Self {
        Self {
            pack: PathBuf::new(),
            options: BTreeMap::new(),
            profile: None,
            scene: "stage".into(),
            size: [1280, 720],
            frame_count: const { NonZeroU32::new(8).unwrap() },
            frame_time: 1.0 / 60.0,
            view: "default".into(),
            position: None,
            look_at: None,
            fov: None,
            velocity: Vec3::ZERO,
            yaw_rate: 0.0,
            world: World::default(),
            output: None,
            dump_directory: None,
        }
    }
}

/// A [`CaptureConfig`] resolved to a camera pose for each frame. `world` is the same in all frames.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Replay {
    pub world: World,
    pub size: [u32; 2],
    /// The vertical field of view, in degrees.
    pub fov: f32,
    /// `near` and `far` are the distances to the clip planes.
    pub near: f32,
    pub far: f32,
    pub frame_time: f32,
    /// One pose for each frame.
    pub poses: Vec<Pose>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pose {
    pub position: Vec3,
    /// With the identity rotation, the camera looks along -z with +y up.
    pub rotation: Mat3,
}

impl CaptureConfig {
    /// Returns the name of the selected profile. `highest` selects the pack's last profile, or none if it has no
    /// profiles, unless the pack has a profile with that name.
    pub fn resolve_profile(&self) -> Option<String> {
        let name = self.profile.as_ref()?;
        if name == "highest"
            && let Ok(pack) = Pack::open(&self.pack)
            && pack.options().profile(name).is_none()
        {
            return pack.options().profiles.last().map(|profile| profile.name.clone());
        }
        Some(name.clone())
    }

    /// Applies the view and the overrides, and computes the camera path. Fails if `scene` or `view` is unknown.
    pub fn resolve(&self) -> Result<Replay, Error> {
        let view = crate::find_view(&self.scene, &self.view)?;
        let mut world = self.world.clone();
        let defaults = World::default();
        if world.eye_medium == defaults.eye_medium && view.underwater {
            world.eye_medium = Medium::Water;
        }
        if world.eye_brightness == defaults.eye_brightness {
            world.eye_brightness = view.eye_light;
        }
        if world.render_distance == defaults.render_distance {
            world.render_distance = view.render_distance;
        }

        let start = self.position.unwrap_or(view.position);
        let direction = self.look_at.unwrap_or(view.look_at) - start;
        // Subtracting from zero avoids a negative zero, for which `atan2` would rotate a camera that looks straight
        // down by 180 degrees.
        let yaw = (0.0 - direction.x).atan2(0.0 - direction.z);
        let pitch = direction.y.atan2(direction.x.hypot(direction.z));
        let compute_pose = |seconds: f32| Pose {
            position: start + self.velocity * seconds,
            rotation: Mat3::from_euler(EulerRot::YXZ, yaw + self.yaw_rate.to_radians() * seconds, pitch, 0.0),
        };
        Ok(Replay {
            size: self.size,
            fov: self.fov.unwrap_or(view.fov),
            near: Camera::default().near,
            far: world.render_distance * Camera::FAR_PLANE_FACTOR,
            frame_time: self.frame_time,
            poses: (0..self.frame_count.get())
                .map(|frame| compute_pose(frame as f32 * self.frame_time))
                .collect(),
            world,
        })
    }
}

impl Replay {
    /// The camera of each frame.
    pub fn cameras(&self) -> impl Iterator<Item = Camera> {
        let base_camera =
            Camera::perspective(self.fov.to_radians(), self.near, self.world.render_distance, self.size);
        self.poses.iter().map(move |pose| Camera {
            position: pose.position.into(),
            rotation: Camera::extract_rotation(pose.rotation),
            ..base_camera
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve_ron(ron: &str) -> Replay {
        ron::from_str::<CaptureConfig>(ron).unwrap().resolve().unwrap()
    }

    #[test]
    fn accepts_serialized_struct_and_field_names() {
        let config: CaptureConfig =
            ron::from_str(r#"Shot(frames: 3, turn: 5, dump: Some("buffers"))"#).unwrap();
        assert_eq!(config.frame_count.get(), 3);
        assert_eq!(config.yaw_rate, 5.0);
        assert_eq!(config.dump_directory, Some("buffers".into()));
    }

    #[test]
    fn resolves_highest_to_last_profile() {
        let directory = tempfile::tempdir().unwrap();
        let shaders = directory.path().join("shaders");
        std::fs::create_dir(&shaders).unwrap();
        std::fs::write(shaders.join("final.fsh"), "#define A 1 // [1 2]").unwrap();
        let config =
            CaptureConfig { pack: shaders.clone(), profile: Some("highest".into()), ..Default::default() };
        assert_eq!(config.resolve_profile(), None);
        std::fs::write(shaders.join("shaders.properties"), "profile.LOW=A=1\nprofile.BEST=A=2").unwrap();
        assert_eq!(config.resolve_profile().as_deref(), Some("BEST"));
    }

    #[test]
    fn keeps_positive_x_right_when_looking_down() {
        let rotation = resolve_ron(r#"(scene: "probe")"#).poses[0].rotation;
        assert!((rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_Y, 1e-6));
        assert!((rotation * Vec3::X).abs_diff_eq(Vec3::X, 1e-6));
    }

    #[test]
    fn applies_velocity_and_yaw_rate_to_view() {
        let replay =
            resolve_ron(r#"(scene: "probe", view: "side", frames: 61, velocity: (2, 0, 0), turn: 90)"#);
        assert!(replay.poses[60].position.abs_diff_eq(Vec3::new(2.5, 68.5, 16.5), 1e-5));
        assert!((replay.poses[60].rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-5));
    }

    #[test]
    fn applies_view_only_to_default_world_fields() {
        let world = resolve_ron(r#"(view: "underwater", world: (render_distance: 48))"#).world;
        assert_eq!(
            (world.eye_medium, world.eye_brightness, world.render_distance),
            (Medium::Water, [7, 12], 48.0)
        );
    }
}
