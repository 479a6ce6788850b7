//! Deterministic noise. It uses only integer and basic floating-point arithmetic, so all machines generate identical
//! scenes.

use glam::{FloatExt, IVec2, Vec2};

/// Hashes `seed` and `position` to a number in `0..1`.
pub(crate) fn hash_position(seed: u32, position: IVec2) -> f32 {
    let mix_word = |state: u32, word: u32| {
        let state = (state ^ word).wrapping_mul(0x9e37_79b1);
        let state = (state ^ (state >> 15)).wrapping_mul(0x85eb_ca6b);
        state ^ (state >> 13)
    };
    let bits = [seed, position.x.cast_unsigned(), position.y.cast_unsigned()]
        .into_iter()
        .fold(0x1234_5678, mix_word);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Interpolates smoothly at `position` between the values that `lattice` returns at integer coordinates.
pub(crate) fn interpolate_lattice(position: Vec2, lattice: impl Fn(IVec2) -> f32) -> f32 {
    let cell = position.floor().as_ivec2();
    let fraction = position - position.floor();
    let weight = fraction * fraction * (3.0 - 2.0 * fraction);
    let sample_row = |y| lattice(cell + IVec2::new(0, y)).lerp(lattice(cell + IVec2::new(1, y)), weight.x);
    sample_row(0).lerp(sample_row(1), weight.y)
}

/// Samples three octaves of value noise in `-1..1`. `wavelength` is that of the first octave.
pub(crate) fn sample_fractal_noise(seed: u32, position: Vec2, wavelength: f32) -> f32 {
    // Each octave doubles the frequency and is rotated, so that the lattices are not aligned.
    const OCTAVE_TRANSFORM: Vec2 = Vec2::new(1.6, 1.2);
    let mut position = position / wavelength;
    let mut sum = 0.0;
    for (octave, weight) in (0..).zip([0.6, 0.28, 0.12]) {
        sum += weight
            * (2.0 * interpolate_lattice(position, |cell| hash_position(seed * 4 + octave, cell)) - 1.0);
        position = OCTAVE_TRANSFORM.rotate(position);
    }
    sum
}

/// Interpolates smoothly from 0 at `value == from` to 1 at `value == to`. `from` may be greater than `to`.
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
