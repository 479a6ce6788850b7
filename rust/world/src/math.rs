//! Small numeric helpers.

use glam::Vec3;

/// Returns `value` moved exponentially towards `target`. The difference halves every `half_life`, which has the same
/// unit as `elapsed`.
pub fn smooth_towards(value: f64, target: f64, half_life: f64, elapsed: f64) -> f64 {
    // An infinite or NaN `value` is reset to `target`; otherwise it would never recover.
    if half_life > 0.0 && value.is_finite() {
        target + (value - target) * (-elapsed / half_life).exp2()
    } else {
        target
    }
}

/// Converts a colour of the form `0xRRGGBB` to channels in `0..=1`.
pub const fn decode_rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
}

/// Converts `color` and `alpha` from `0..=1` to RGBA8.
pub fn encode_rgba8(color: Vec3, alpha: f32) -> [u8; 4] {
    color.extend(alpha).to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
}

/// A generator derived from SplitMix64. It is implemented here so that the stars, the clouds and `random()` are
/// identical in every run and release.
#[derive(Clone, Debug, Default)]
pub struct Random(pub u64);

impl Random {
    /// Returns a number in `0..1`.
    pub fn next_f32(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }

    /// Returns a number in `low..high`.
    pub fn next_in_range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.next_f32()
    }
}
