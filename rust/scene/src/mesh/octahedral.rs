//! Godot's octahedral encoding of unit vectors as two values from 0 to 1.

use glam::{Vec2, Vec3, Vec4};

/// The least second coordinate of a tangent, which keeps its handedness recoverable.
const MIN_TANGENT_COORDINATE: f32 = 1.0 / 32767.0;

fn get_signs(vector: Vec2) -> Vec2 {
    Vec2::select(vector.cmpge(Vec2::ZERO), Vec2::ONE, Vec2::NEG_ONE)
}

pub fn encode_normal(normal: Vec3) -> Vec2 {
    let point = normal / normal.abs().element_sum();
    let planar = point.truncate();
    let folded =
        if point.z >= 0.0 { planar } else { (1.0 - Vec2::new(point.y, point.x).abs()) * get_signs(planar) };
    folded * 0.5 + 0.5
}

pub fn decode_normal(encoded: Vec2) -> Vec3 {
    let planar = encoded * 2.0 - 1.0;
    let z = 1.0 - planar.x.abs() - planar.y.abs();
    let normal = (planar - get_signs(planar) * (-z).clamp(0.0, 1.0)).extend(z);
    normal / normal.length()
}

/// The handedness `tangent.w` selects the half of the range that holds the second coordinate.
pub fn encode_tangent(tangent: Vec4) -> Vec2 {
    let encoded = encode_normal(tangent.truncate());
    let y = encoded.y.max(MIN_TANGENT_COORDINATE) * 0.5 + 0.5;
    encoded.with_y(if tangent.w >= 0.0 { y } else { 1.0 - y })
}

pub fn decode_tangent(encoded: Vec2) -> Vec4 {
    let y = encoded.y * 2.0 - 1.0;
    decode_normal(encoded.with_y(y.abs())).extend(if y >= 0.0 { 1.0 } else { -1.0 })
}
