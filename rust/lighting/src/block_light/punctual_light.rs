//! An omni or spot light and its attenuation.

use glam::Vec3;

/// An omni or spot light, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PunctualLight {
    pub position: Vec3,
    /// The distance in metres at which the light reaches 0.
    pub range: f32,
    /// The axis of the cone times the brightness, which is in 0..=1.
    pub scaled_direction: Vec3,
    /// The cosine of the angle between the axis and the edge of the cone, or [`Self::OMNI_COS_CONE_ANGLE`].
    pub cos_cone_angle: f32,
    /// The light falls toward the edge of the cone as `1 - rim.powf(cone_exponent)`, where `rim` is 0 on the axis and 1
    /// at the edge. An omni light ignores it.
    pub cone_exponent: f32,
}

impl PunctualLight {
    /// The `cos_cone_angle` of an omni light.
    pub const OMNI_COS_CONE_ANGLE: f32 = -3.0;

    pub(super) fn is_emitting(&self) -> bool {
        self.position.is_finite()
            && self.range.is_finite()
            && self.range > 0.0
            && self.scaled_direction.length_squared().is_normal()
            && (f32::MIN..1.0).contains(&self.cos_cone_angle)
            && self.cone_exponent > 0.0
    }

    /// Returns the light at `position`, on a surface with `normal`. A zero `normal` faces every light.
    pub(super) fn evaluate(&self, position: Vec3, normal: Vec3) -> f32 {
        let offset = position - self.position;
        let attenuation = (1.0 - offset.length_squared() / (self.range * self.range)).max(0.0);
        let direction = offset / offset.length().max(0.001);
        let brightness = self.scaled_direction.length();
        let cos_incidence = if normal == Vec3::ZERO { 1.0 } else { -direction.dot(normal) };
        // An omni light is a torch, which lights the floor that it stands on.
        if self.cos_cone_angle < -1.0 {
            return attenuation * brightness * (1.0 + cos_incidence).clamp(0.5, 1.0);
        }
        // A spot light approximates Godot's irradiance. Packs raise block light to a power of 2 to 4, so both factors are
        // flattened. The cone keeps a finite slope at its edge, which would otherwise show the triangles.
        let cosine = direction.dot(self.scaled_direction) / brightness;
        let rim = ((1.0 - cosine) / (1.0 - self.cos_cone_angle)).clamp(1e-6, 1.0);
        let cone_factor = 1.0 - rim.powf(2.0 * self.cone_exponent);
        attenuation * brightness * cone_factor * cos_incidence.max(1.0 / 16.0).powf(0.25)
    }
}
