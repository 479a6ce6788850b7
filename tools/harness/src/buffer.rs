//! Reads the buffer dumps of gdiris and the reference: width, height, and RGBA floats from the bottom row up.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use image::Rgba32FImage;

/// Reads `{name}.bin` in `directory`. Row 0 of the image is the bottom of the screen.
pub fn read_buffer(directory: &Path, name: &str) -> Result<Rgba32FImage> {
    let path = directory.join(format!("{name}.bin"));
    let bytes =
        fs::read(&path).with_context(|| format!("cannot read buffer {name} from {}", path.display()))?;
    let mut words = bytes.as_chunks().0.iter().copied();
    let width = words.next().map_or(0, u32::from_le_bytes);
    let height = words.next().map_or(0, u32::from_le_bytes);
    Rgba32FImage::from_raw(width, height, words.map(f32::from_le_bytes).collect()).with_context(|| {
        format!("buffer {name} is truncated: {} bytes for {width} x {height} texels", bytes.len())
    })
}
