//! Chooses the time of day and the world's rotation at which the pack's sun or moon is where the game's light is.
//!
//! Many packs compute the sun's position from the time and `sunPathRotation`, so the sun cannot be moved freely. The
//! time is chosen to match the light's elevation, and the world is turned about the vertical to match its azimuth.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use gdiris_world::compute_time_of_day;
use glam::{Quat, Vec3};

const NOON: f64 = 6000.0;
const MIDNIGHT: f64 = 18000.0;
/// A white light below this illuminance is the moon. A white light of energy 1 has an illuminance of 1.
const MOON_ILLUMINANCE: f32 = 0.12;
/// Skies with a luminance below the first value are night skies, and those above the second are day skies.
const NIGHT_SKY_LUMINANCE: f32 = 0.05;
const DAY_SKY_LUMINANCE: f32 = 0.15;
/// A light that moves more than this many radians in a frame has jumped, and the world turns at once.
const JUMP_ANGLE: f32 = 0.1;
/// The radians that the world may turn in a frame beyond twice the light's movement. It bounds how fast clouds drift.
const SETTLING_ANGLE: f32 = 0.0005;
/// A voxel world takes another quarter turn only if that brings the sun this many radians nearer.
const QUARTER_TURN_HYSTERESIS: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct DirectionalLight {
    /// A unit vector toward the light.
    pub direction: Vec3,
    /// The linear color times the energy.
    pub radiance: Vec3,
}

#[derive(Clone, Debug, Default)]
pub struct SkyState {
    pub lights: Vec<DirectionalLight>,
    /// The mean linear color of the background, if it is known.
    pub background: Option<Vec3>,
    /// The linear ambient light that does not come from the background, and so also reaches interiors.
    pub ambient: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Daylight {
    pub time: f64,
    /// In radians, from the scene's coordinates to the pack's.
    pub yaw: f32,
    /// In the scene's coordinates. At night it is opposite the game's light.
    pub sun_direction: Option<Vec3>,
}

pub struct SunTracker {
    path_rotation: f32,
    yaw: f32,
    previous_sun: Option<Vec3>,
    is_night: bool,
}

impl SunTracker {
    pub fn new(path_rotation_degrees: f32) -> Self {
        Self {
            path_rotation: path_rotation_degrees.to_radians(),
            yaw: 0.0,
            previous_sun: None,
            is_night: false,
        }
    }

    /// If `is_axis_aligned`, the world turns only by quarter turns.
    pub fn update(&mut self, sky: &SkyState, is_axis_aligned: bool) -> Daylight {
        let sky_luminance = sky.background.map(compute_luminance);
        let rank = |light: &DirectionalLight| (light.direction.y > 0.0, compute_luminance(light.radiance));
        let lights = sky.lights.iter().rev().filter(|light| light.radiance.max_element() > 0.0);
        let Some(light) = lights
            .max_by(|left, right| rank(left).partial_cmp(&rank(right)).unwrap_or(std::cmp::Ordering::Equal))
        else {
            let is_dark =
                sky_luminance.map_or(!sky.lights.is_empty(), |luminance| luminance < NIGHT_SKY_LUMINANCE);
            self.yaw = if is_axis_aligned { round_to_quarter_turn(self.yaw) } else { self.yaw };
            return Daylight {
                time: if is_dark { MIDNIGHT } else { NOON },
                yaw: self.yaw,
                sun_direction: None,
            };
        };
        let hysteresis = if self.is_night { 1.1 } else { 1.0 };
        self.is_night = light.direction.y > 0.0
            && compute_luminance(light.radiance)
                < compute_moon_threshold(light.radiance, sky_luminance) * hysteresis;
        let sun = if self.is_night { -light.direction } else { light.direction };
        let movement = self.previous_sun.replace(sun).map_or(PI, |previous| previous.angle_between(sun));

        // The morning and the afternoon both have the right elevation. The one that needs less turning is taken.
        let angle_from_noon = (sun.y / self.path_rotation.cos()).clamp(-1.0, 1.0).acos();
        let [afternoon, morning] =
            [angle_from_noon, -angle_from_noon].map(|angle| (angle, self.compute_turn(sun, angle)));
        let (angle, turn) = if is_axis_aligned {
            self.select_quarter_turn([afternoon, morning], movement > JUMP_ANGLE)
        } else {
            let (angle, turn) = if morning.1.abs() < afternoon.1.abs() { morning } else { afternoon };
            let max_turn = if movement > JUMP_ANGLE { PI } else { 2.0 * movement + SETTLING_ANGLE };
            (angle, turn.clamp(-max_turn, max_turn))
        };
        self.yaw = wrap_angle(self.yaw + turn);
        let time = compute_time_of_day(f64::from(angle / TAU).rem_euclid(1.0));
        Daylight { time, yaw: self.yaw, sun_direction: Some(sun) }
    }

    /// The change of yaw that gives `sun` the azimuth of the pack's sun at `angle_from_noon`.
    fn compute_turn(&self, sun: Vec3, angle_from_noon: f32) -> f32 {
        let pack_sun =
            Quat::from_rotation_x(-self.path_rotation) * Quat::from_rotation_z(angle_from_noon) * Vec3::Y;
        let get_azimuth =
            |direction: Vec3| (direction.x.hypot(direction.z) > 1e-3).then(|| direction.x.atan2(direction.z));
        let turn = get_azimuth(pack_sun)
            .zip(get_azimuth(sun))
            .map_or(0.0, |(pack, scene)| wrap_angle(pack - scene - self.yaw));
        // Rounding errors must not turn a world that is already aligned.
        if turn.abs() < 1e-4 { 0.0 } else { turn }
    }

    /// Picks the candidate, an angle from noon with its exact turn, that a quarter turn matches best.
    fn select_quarter_turn(&self, candidates: [(f32, f32); 2], has_jumped: bool) -> (f32, f32) {
        let alignment = round_to_quarter_turn(self.yaw) - self.yaw;
        let penalty = if has_jumped { 1e-3 } else { QUARTER_TURN_HYSTERESIS };
        let options = candidates.into_iter().flat_map(|(angle, exact_turn)| {
            (0..4).map(move |count| {
                let turn = alignment + count as f32 * FRAC_PI_2;
                (wrap_angle(exact_turn - turn).abs() + if count == 0 { 0.0 } else { penalty }, (angle, turn))
            })
        });
        options.min_by(|left, right| left.0.total_cmp(&right.0)).map_or(candidates[0], |(_, option)| option)
    }
}

fn compute_luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// Games show night by a dim light, a blue light and a dark sky. Each makes the others more convincing.
fn compute_moon_threshold(radiance: Vec3, sky_luminance: Option<f32>) -> f32 {
    let sky_factor = match sky_luminance {
        Some(luminance) if luminance > DAY_SKY_LUMINANCE => 0.0,
        Some(luminance) if luminance < NIGHT_SKY_LUMINANCE => 2.0,
        _ => 1.0,
    };
    let color_factor = if radiance.z > 1.3 * radiance.x {
        2.5
    } else if radiance.x > 2.0 * radiance.z {
        0.2
    } else {
        1.0
    };
    MOON_ILLUMINANCE * sky_factor * color_factor
}

fn wrap_angle(angle: f32) -> f32 {
    angle - (angle / TAU).round() * TAU
}

fn round_to_quarter_turn(angle: f32) -> f32 {
    (angle / FRAC_PI_2).round() * FRAC_PI_2
}

#[cfg(test)]
mod tests {
    use gdiris_world::compute_sky_revolutions;

    use super::*;

    fn create_sky(elevation: f32, azimuth: f32, radiance: Vec3, background: Option<f32>) -> SkyState {
        let direction = Quat::from_rotation_y(azimuth.to_radians())
            * Quat::from_rotation_x(-elevation.to_radians())
            * Vec3::Z;
        SkyState {
            ambient: Vec3::ZERO,
            lights: vec![DirectionalLight { direction, radiance }],
            background: background.map(Vec3::splat),
        }
    }

    /// The sun as a pack computes it from the time, in the scene's coordinates.
    fn compute_pack_sun(daylight: Daylight, path_rotation: f32) -> Vec3 {
        let revolutions = compute_sky_revolutions((daylight.time / 24000.0 - 0.25).rem_euclid(1.0)) as f32;
        Quat::from_rotation_y(-daylight.yaw)
            * Quat::from_rotation_x(-path_rotation.to_radians())
            * Quat::from_rotation_z(revolutions * TAU)
            * Vec3::Y
    }

    #[test]
    fn puts_pack_sun_at_scene_light() {
        for path_rotation in [0.0, -35.0, 20.0] {
            for elevation in [-30.0, 5.0, 40.0, 54.0] {
                for azimuth in [0.0, 75.0, 165.0, -120.0] {
                    let sky = create_sky(elevation, azimuth, Vec3::ONE, None);
                    let actual =
                        compute_pack_sun(SunTracker::new(path_rotation).update(&sky, false), path_rotation);
                    assert!(
                        actual.abs_diff_eq(sky.lights[0].direction, 1e-3),
                        "{path_rotation}, {elevation}, {azimuth}: {actual}"
                    );
                }
            }
        }
    }

    #[test]
    fn puts_moon_at_dim_blue_light() {
        let sky = create_sky(49.0, 116.0, Vec3::new(0.031, 0.1, 0.1), Some(0.017));
        let actual = compute_pack_sun(SunTracker::new(-35.0).update(&sky, false), -35.0);
        assert!((-actual).abs_diff_eq(sky.lights[0].direction, 1e-3));
    }

    #[test]
    fn keeps_day_for_sunset_overcast_sky_and_space() {
        let cases = [(Vec3::new(0.8, 0.29, 0.04), 0.19), (Vec3::splat(0.1), 0.4), (Vec3::ONE, 0.0)];
        for (radiance, background) in cases {
            let daylight =
                SunTracker::new(0.0).update(&create_sky(19.0, 0.0, radiance, Some(background)), false);
            assert!(compute_pack_sun(daylight, 0.0).y > 0.0, "{radiance} under {background} is night");
        }
    }

    #[test]
    fn takes_time_from_background_without_light() {
        let get_time = |background: Option<f32>| {
            SunTracker::new(0.0)
                .update(&SkyState { background: background.map(Vec3::splat), ..SkyState::default() }, false)
                .time
        };
        assert_eq!([get_time(None), get_time(Some(0.5)), get_time(Some(0.0))], [NOON, NOON, MIDNIGHT]);
    }

    #[test]
    fn turns_smoothly_while_sun_crosses_zenith() {
        for path_rotation in [0.0, -35.0] {
            let mut tracker = SunTracker::new(path_rotation);
            let mut previous = tracker.update(&create_sky(10.0, 60.0, Vec3::ONE, None), false);
            for step in 1..1600 {
                let current =
                    tracker.update(&create_sky(10.0 + step as f32 * 0.1, 60.0, Vec3::ONE, None), false);
                assert!(
                    wrap_angle(current.yaw - previous.yaw).abs() < 0.005,
                    "the world jumps at step {step}"
                );
                previous = current;
            }
            let expected = create_sky(169.9, 60.0, Vec3::ONE, None).lights[0].direction;
            assert!(compute_pack_sun(previous, path_rotation).abs_diff_eq(expected, 0.01));
        }
    }

    #[test]
    fn turns_voxel_world_by_quarter_turns() {
        for azimuth in [10.0, 80.0, 200.0] {
            let sky = create_sky(30.0, azimuth, Vec3::ONE, None);
            let daylight = SunTracker::new(0.0).update(&sky, true);
            assert!((daylight.yaw - round_to_quarter_turn(daylight.yaw)).abs() < 1e-5);
            assert!(
                compute_pack_sun(daylight, 0.0).angle_between(sky.lights[0].direction) < 20f32.to_radians()
            );
        }
    }
}
