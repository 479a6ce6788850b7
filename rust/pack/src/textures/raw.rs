//! Converts a raw file to its texture's format, as `glTexImage` would. Files are little endian, with unpadded rows.

use half::f16;

use crate::files::File;
use crate::names::find_keyword;
use crate::plan::Dimension;
use crate::{Diagnostic, Format, NumberClass, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct RawTexture {
    pub dimension: Dimension,
    pub extents: [u32; 3],
    pub format: Format,
    pub layout: PixelLayout,
}

/// The encoding of a pixel in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PixelLayout {
    /// The destination channel of each component.
    channels: &'static [usize],
    ty: PixelType,
}

#[derive(Clone, Copy, Debug)]
enum PixelType {
    /// Separate components of this many bytes each, as in `Signed` and `Float`.
    Unsigned(usize),
    Signed(usize),
    Float(usize),
    /// The bit widths of components packed in one integer, with the first in the most significant bits.
    Packed(&'static [u32]),
    /// Like `Packed`, with the first component in the least significant bits.
    Reversed(&'static [u32]),
    SmallFloats,
    SharedExponent,
}

const PIXEL_FORMATS: [(&str, &[usize]); 6] = [
    ("RED", &[0]),
    ("RG", &[0, 1]),
    ("RGB", &[0, 1, 2]),
    ("BGR", &[2, 1, 0]),
    ("RGBA", &[0, 1, 2, 3]),
    ("BGRA", &[2, 1, 0, 3]),
];

const PIXEL_TYPES: [(&str, PixelType); 22] = [
    ("BYTE", PixelType::Signed(1)),
    ("SHORT", PixelType::Signed(2)),
    ("INT", PixelType::Signed(4)),
    ("UNSIGNED_BYTE", PixelType::Unsigned(1)),
    ("UNSIGNED_SHORT", PixelType::Unsigned(2)),
    ("UNSIGNED_INT", PixelType::Unsigned(4)),
    ("HALF_FLOAT", PixelType::Float(2)),
    ("FLOAT", PixelType::Float(4)),
    ("UNSIGNED_BYTE_3_3_2", PixelType::Packed(&[3, 3, 2])),
    ("UNSIGNED_BYTE_2_3_3_REV", PixelType::Reversed(&[3, 3, 2])),
    ("UNSIGNED_SHORT_5_6_5", PixelType::Packed(&[5, 6, 5])),
    ("UNSIGNED_SHORT_5_6_5_REV", PixelType::Reversed(&[5, 6, 5])),
    ("UNSIGNED_SHORT_4_4_4_4", PixelType::Packed(&[4; 4])),
    ("UNSIGNED_SHORT_4_4_4_4_REV", PixelType::Reversed(&[4; 4])),
    ("UNSIGNED_SHORT_5_5_5_1", PixelType::Packed(&[5, 5, 5, 1])),
    ("UNSIGNED_SHORT_1_5_5_5_REV", PixelType::Reversed(&[5, 5, 5, 1])),
    ("UNSIGNED_INT_8_8_8_8", PixelType::Packed(&[8; 4])),
    ("UNSIGNED_INT_8_8_8_8_REV", PixelType::Reversed(&[8; 4])),
    ("UNSIGNED_INT_10_10_10_2", PixelType::Packed(&[10, 10, 10, 2])),
    ("UNSIGNED_INT_2_10_10_10_REV", PixelType::Reversed(&[10, 10, 10, 2])),
    ("UNSIGNED_INT_10F_11F_11F_REV", PixelType::SmallFloats),
    ("UNSIGNED_INT_5_9_9_9_REV", PixelType::SharedExponent),
];

impl PixelLayout {
    pub fn from_names(format: &str, ty: &str) -> Option<Self> {
        let channels =
            find_keyword(&PIXEL_FORMATS, format.to_ascii_uppercase().trim_end_matches("_INTEGER"))?;
        let ty = find_keyword(&PIXEL_TYPES, ty)?;
        let component_count = match ty {
            PixelType::Packed(widths) | PixelType::Reversed(widths) => widths.len(),
            PixelType::SmallFloats | PixelType::SharedExponent => 3,
            _ => channels.len(),
        };
        if component_count == channels.len() { Some(Self { channels, ty }) } else { None }
    }

    fn pixel_bytes(self) -> usize {
        match self.ty {
            PixelType::Unsigned(bytes) | PixelType::Signed(bytes) | PixelType::Float(bytes) => {
                bytes * self.channels.len()
            }
            PixelType::Packed(widths) | PixelType::Reversed(widths) => {
                widths.iter().sum::<u32>() as usize / 8
            }
            PixelType::SmallFloats | PixelType::SharedExponent => 4,
        }
    }

    /// Returns the value of component `index` of `pixel`, and the value that normalizes to 1.
    fn read_component(self, pixel: &[u8], index: usize) -> (f64, f64) {
        let read_word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let read_unpacked = |bytes: usize| read_word(&pixel[index * bytes..][..bytes]);
        let read_bit_field = |shift: u32, width: u32| read_word(pixel) >> shift & get_max_unsigned(width);
        let with_max_value = |value: u32, width| (value.into(), get_max_unsigned(width).into());
        match self.ty {
            PixelType::Unsigned(bytes) => with_max_value(read_unpacked(bytes), 8 * bytes as u32),
            PixelType::Signed(bytes) => {
                let unused_bits = 32 - 8 * bytes as u32;
                (
                    ((read_unpacked(bytes) << unused_bits).cast_signed() >> unused_bits).into(),
                    get_max_unsigned(31 - unused_bits).into(),
                )
            }
            PixelType::Float(2) => (f16::from_bits(read_unpacked(2) as u16).into(), 1.0),
            PixelType::Float(_) => (f32::from_bits(read_unpacked(4)).into(), 1.0),
            PixelType::Packed(widths) => {
                with_max_value(read_bit_field(widths[index + 1..].iter().sum(), widths[index]), widths[index])
            }
            PixelType::Reversed(widths) => {
                with_max_value(read_bit_field(widths[..index].iter().sum(), widths[index]), widths[index])
            }
            PixelType::SmallFloats => {
                // These are half floats without the sign and the last bits of the mantissa.
                let width = [11, 11, 10][index];
                (
                    f16::from_bits((read_bit_field(11 * index as u32, width) << (15 - width)) as u16).into(),
                    1.0,
                )
            }
            PixelType::SharedExponent => (
                f64::from(read_bit_field(9 * index as u32, 9))
                    * (f64::from(read_bit_field(27, 5)) - 24.0).exp2(),
                1.0,
            ),
        }
    }

    /// Returns whether pixels in this layout are already texels of `format`.
    fn matches_format(self, format: Format) -> bool {
        let bytes = match (self.ty, format.class) {
            (PixelType::Unsigned(bytes), NumberClass::Unorm | NumberClass::Uint)
            | (PixelType::Signed(bytes), NumberClass::Snorm | NumberClass::Int)
            | (PixelType::Float(bytes), NumberClass::Float) => bytes,
            _ => return false,
        };
        8 * bytes == usize::from(format.bits[0])
            && self.channels.iter().copied().eq(0..format.channel_count())
    }
}

fn get_max_unsigned(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

impl RawTexture {
    /// Converts `file` to texels in the widened form of the declared format.
    pub fn convert_texels(self, file: &File) -> Result<Vec<u8>> {
        let texel_count = self.extents.iter().map(|&side| side as usize).product::<usize>();
        let expected_bytes = texel_count * self.layout.pixel_bytes();
        let actual_bytes = file.bytes.len();
        let Some(pixels) = file.bytes.get(..expected_bytes) else {
            return Err(Diagnostic::error(format!(
                "{} has {actual_bytes} bytes, but its declared size requires {expected_bytes}",
                file.path
            )));
        };
        let stored = self.format.widened();
        if stored == self.format && self.layout.matches_format(stored) {
            return Ok(pixels.to_vec());
        }
        let bits = u32::from(stored.bits[0]);
        let channels = stored.channel_count();
        let declared_channel_count = self.format.channel_count();
        let mut converted = Vec::with_capacity(texel_count * stored.texel_bytes() as usize);
        for pixel in pixels.chunks_exact(self.layout.pixel_bytes()) {
            let mut color = [(0.0, 1.0), (0.0, 1.0), (0.0, 1.0), (1.0, 1.0)];
            for (index, &channel) in self
                .layout
                .channels
                .iter()
                .enumerate()
                .filter(|&(_, &channel)| channel < declared_channel_count)
            {
                color[channel] = self.layout.read_component(pixel, index);
            }
            for &(value, unit_value) in &color[..channels] {
                converted.extend(
                    &encode_component(value, unit_value, stored.class, bits).to_le_bytes()
                        [..bits as usize / 8],
                );
            }
        }
        Ok(converted)
    }
}

fn encode_component(value: f64, unit_value: f64, class: NumberClass, bits: u32) -> u32 {
    let unsigned_max = f64::from(get_max_unsigned(bits));
    let signed_max = f64::from(get_max_unsigned(bits - 1));
    match class {
        NumberClass::Unorm => ((value / unit_value).clamp(0.0, 1.0) * unsigned_max).round() as u32,
        NumberClass::Snorm => {
            (((value / unit_value).clamp(-1.0, 1.0) * signed_max).round() as i32).cast_unsigned()
        }
        NumberClass::Uint => value.min(unsigned_max) as u32,
        NumberClass::Int => (value.clamp(-signed_max - 1.0, signed_max) as i32).cast_unsigned(),
        _ if bits == 16 => f16::from_f64(value / unit_value).to_bits().into(),
        _ => ((value / unit_value) as f32).to_bits(),
    }
}
