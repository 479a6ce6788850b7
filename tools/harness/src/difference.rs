//! Measures the difference between two images or two buffers. Errors are in 8 bit levels, from 0 to 255.

use anyhow::{Result, ensure};
use image::{Rgb, RgbImage, Rgba32FImage};

/// The largest mean error of two images that match.
const MAX_MEAN_ERROR: f64 = 2.0;
/// The largest error in any channel of a pixel that is within tolerance.
pub const PIXEL_TOLERANCE: f64 = 8.0;
/// The smallest fraction of pixels within tolerance in two images that match.
const MIN_FRACTION_WITHIN_TOLERANCE: f64 = 0.99;
/// The factor by which the error map amplifies errors.
const ERROR_MAP_GAIN: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The absolute error, averaged over all pixels and channels.
    pub mean_error: f64,
    /// The fraction of pixels whose channels are all within [`PIXEL_TOLERANCE`].
    pub fraction_within_tolerance: f64,
}

impl Difference {
    pub fn from_images(a: &RgbImage, b: &RgbImage) -> Result<Self> {
        ensure!(
            a.dimensions() == b.dimensions(),
            "image dimensions differ: {:?} and {:?}",
            a.dimensions(),
            b.dimensions()
        );
        Ok(Self::from_pixel_errors(
            a.pixels()
                .zip(b.pixels())
                .map(|(a, b)| [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]).into())),
        ))
    }

    /// Uses the relative error for values whose magnitude exceeds 1.
    pub fn from_buffers(a: &Rgba32FImage, b: &Rgba32FImage) -> Result<Self> {
        ensure!(
            a.dimensions() == b.dimensions(),
            "buffer dimensions differ: {:?} and {:?}",
            a.dimensions(),
            b.dimensions()
        );
        let compute_error = |a: f32, b: f32| {
            if a == b || (a.is_nan() && b.is_nan()) {
                return 0.0;
            }
            let error = (a - b).abs() / a.abs().max(b.abs()).max(1.0);
            f64::from(error.min(1.0)) * 255.0
        };
        Ok(Self::from_pixel_errors(
            a.pixels()
                .zip(b.pixels())
                .map(|(a, b)| [0, 1, 2, 3].map(|channel| compute_error(a[channel], b[channel]))),
        ))
    }

    fn from_pixel_errors<const CHANNEL_COUNT: usize>(
        pixel_errors: impl ExactSizeIterator<Item = [f64; CHANNEL_COUNT]>,
    ) -> Self {
        let pixel_count = pixel_errors.len() as f64;
        let mut error_sum = 0.0;
        let mut count_within_tolerance = 0.0;
        for channel_errors in pixel_errors {
            error_sum += channel_errors.iter().sum::<f64>();
            if channel_errors.iter().all(|&error| error <= PIXEL_TOLERANCE) {
                count_within_tolerance += 1.0;
            }
        }
        Self {
            mean_error: error_sum / pixel_count / CHANNEL_COUNT as f64,
            fraction_within_tolerance: count_within_tolerance / pixel_count,
        }
    }

    pub fn is_match(self) -> bool {
        self.mean_error <= MAX_MEAN_ERROR && self.fraction_within_tolerance >= MIN_FRACTION_WITHIN_TOLERANCE
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.2}, {:.1}%", self.mean_error, (self.fraction_within_tolerance * 1000.0).floor() / 10.0)
    }
}

pub fn create_error_map(a: &RgbImage, b: &RgbImage) -> RgbImage {
    RgbImage::from_fn(a.width(), a.height(), |x, y| {
        Rgb([0, 1, 2]
            .map(|channel| a[(x, y)][channel].abs_diff(b[(x, y)][channel]).saturating_mul(ERROR_MAP_GAIN)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_only_with_low_mean_error_and_few_outliers() {
        let baseline = RgbImage::from_pixel(10, 10, Rgb([100; 3]));
        let create_image = |outlier_count| {
            RgbImage::from_fn(10, 10, |x, y| {
                Rgb([if y == 0 && x < outlier_count { 109 } else { 100 }, 100, 100])
            })
        };
        let compare = |other: &RgbImage| Difference::from_images(&baseline, other).unwrap();
        assert_eq!(
            compare(&create_image(1)),
            Difference { mean_error: 0.03, fraction_within_tolerance: 0.99 }
        );
        assert!(compare(&create_image(1)).is_match());
        assert!(!compare(&create_image(2)).is_match());
        assert!(!compare(&RgbImage::from_pixel(10, 10, Rgb([103; 3]))).is_match());
    }
}
