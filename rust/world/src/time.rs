//! Minecraft's clock, and the mapping between the time of day and the rotation of the sky.

pub const TICKS_PER_DAY: f64 = 24000.0;
pub const TICKS_PER_SECOND: f64 = 20.0;

/// Converts a fraction of a day since noon to revolutions of the sky since noon. The curve is not linear, so that
/// days are longer than nights.
pub fn compute_sky_revolutions(day_fraction: f64) -> f64 {
    (2.0 * day_fraction + 0.5 - 0.5 * (day_fraction * std::f64::consts::PI).cos()) / 3.0
}

/// Returns the time of day, in ticks, at which the sky has rotated by `revolutions` since noon.
pub fn compute_time_of_day(revolutions: f64) -> f64 {
    // Fixed-point iteration. The curve's slope is within 1/3 of 1, so each step divides the error by at least 3.
    let day_fraction =
        (0..32).fold(revolutions, |estimate, _| estimate + revolutions - compute_sky_revolutions(estimate));
    (day_fraction + 0.25).fract() * TICKS_PER_DAY
}
