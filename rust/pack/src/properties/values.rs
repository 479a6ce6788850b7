//! Parsers for the values in `shaders.properties`. Each returns `None` for an invalid value.

use crate::names::find_keyword;
use crate::plan::{AlphaTest, Blend, BlendFactor, Comparison, Dimension, Extent, Size};
use crate::textures::{PixelLayout, RawTexture, TextureSource};
use crate::{Format, Location, Scalar, ValueType};

const COMPARISONS: [(&str, Comparison); 7] = [
    ("NEVER", Comparison::Never),
    ("LESS", Comparison::Less),
    ("EQUAL", Comparison::Equal),
    ("LEQUAL", Comparison::LessOrEqual),
    ("GREATER", Comparison::Greater),
    ("NOTEQUAL", Comparison::NotEqual),
    ("GEQUAL", Comparison::GreaterOrEqual),
];

const BLEND_FACTORS: [(&str, BlendFactor); 11] = [
    ("ZERO", BlendFactor::Zero),
    ("ONE", BlendFactor::One),
    ("SRC_COLOR", BlendFactor::SrcColor),
    ("ONE_MINUS_SRC_COLOR", BlendFactor::OneMinusSrcColor),
    ("SRC_ALPHA", BlendFactor::SrcAlpha),
    ("ONE_MINUS_SRC_ALPHA", BlendFactor::OneMinusSrcAlpha),
    ("DST_ALPHA", BlendFactor::DstAlpha),
    ("ONE_MINUS_DST_ALPHA", BlendFactor::OneMinusDstAlpha),
    ("DST_COLOR", BlendFactor::DstColor),
    ("ONE_MINUS_DST_COLOR", BlendFactor::OneMinusDstColor),
    ("SRC_ALPHA_SATURATE", BlendFactor::SrcAlphaSaturate),
];

const UNIFORM_TYPES: [(&str, ValueType); 6] = [
    ("bool", ValueType::vector(Scalar::Bool, 1)),
    ("int", ValueType::vector(Scalar::Int, 1)),
    ("float", ValueType::vector(Scalar::Float, 1)),
    ("vec2", ValueType::vector(Scalar::Float, 2)),
    ("vec3", ValueType::vector(Scalar::Float, 3)),
    ("vec4", ValueType::vector(Scalar::Float, 4)),
];

/// An `image.` entry.
pub(crate) struct CustomImage {
    pub sampler: String,
    pub format: Format,
    pub dimension: Dimension,
    pub size: Size,
    pub is_cleared: bool,
    pub location: Location,
}

/// A `bufferObject.` entry.
pub(crate) struct BufferObject {
    pub bytes: u64,
    pub per_pixel_of: Option<Size>,
    pub file: Option<String>,
    pub location: Location,
}

pub(crate) fn parse_bool(word: &str) -> Option<bool> {
    let words = [("true", true), ("false", false), ("on", true), ("off", false), ("1", true), ("0", false)];
    find_keyword(&words, word)
}

pub(super) fn parse_uniform_type(word: &str) -> Option<ValueType> {
    find_keyword(&UNIFORM_TYPES, word)
}

fn parse_float(word: &str) -> Option<f32> {
    word.trim_end_matches('f').parse().ok().filter(|value: &f32| value.is_finite())
}

/// Returns `Some(None)` if the alpha test is disabled.
pub(super) fn parse_alpha_test(words: &[&str]) -> Option<Option<AlphaTest>> {
    match *words {
        [word] if parse_bool(word) == Some(false) => Some(None),
        ["ALWAYS" | "GL_ALWAYS", ..] => Some(None),
        [comparison, reference] => Some(Some(AlphaTest {
            comparison: find_keyword(&COMPARISONS, comparison)?,
            reference: parse_float(reference)?,
        })),
        _ => None,
    }
}

/// Returns `Some(None)` if blending is disabled.
pub(super) fn parse_blend(words: &[&str]) -> Option<Option<Blend>> {
    use BlendFactor::{One, Zero};
    if matches!(*words, [word] if parse_bool(word) == Some(false)) {
        return Some(None);
    }
    let factors = words.iter().map(|word| find_keyword(&BLEND_FACTORS, word)).collect::<Option<Vec<_>>>()?;
    match factors[..] {
        [One, Zero] | [One, Zero, One, Zero] => Some(None),
        [source, destination] => Some(Some(Blend::new([source, destination, source, destination]))),
        _ => Some(Some(Blend::new(factors.try_into().ok()?))),
    }
}

pub(super) fn parse_buffer_size(words: &[&str]) -> Option<Size> {
    let parse_extent = |word: &str| match word.parse() {
        Ok(0) => None,
        Ok(pixels) => Some(Extent::Pixels(pixels)),
        Err(_) => parse_float(word).filter(|&factor| factor > 0.0).map(Extent::Relative),
    };
    let &[width, height] = words else { return None };
    Some(Size { width: parse_extent(width)?, height: parse_extent(height)?, depth: 1 })
}

pub(super) fn parse_viewport(words: &[&str]) -> Option<[f32; 4]> {
    let parse_unit_interval = |word: &&str| parse_float(word).filter(|value| (0.0..=1.0).contains(value));
    match words.iter().map(parse_unit_interval).collect::<Option<Vec<_>>>()?[..] {
        [scale] if scale > 0.0 => Some([0.0, 0.0, scale, scale]),
        [scale, x, y] if scale > 0.0 => Some([x, y, scale, scale]),
        _ => None,
    }
}

/// Parses one to three extents in pixels.
fn parse_fixed_size(words: &[&str]) -> Option<(Dimension, [u32; 3])> {
    let parse_extent =
        |word: &&str| parse_float(word).map(|extent| extent as u32).filter(|&extent| extent > 0);
    match words.iter().map(parse_extent).collect::<Option<Vec<_>>>()?[..] {
        [x] => Some((Dimension::D1, [x, 1, 1])),
        [x, y] => Some((Dimension::D2, [x, y, 1])),
        [x, y, z] => Some((Dimension::D3, [x, y, z])),
        _ => None,
    }
}

fn parse_relative_size(words: &[&str]) -> Option<Size> {
    let &[x, y] = words else { return None };
    Some(Size::relative([parse_float(x)?, parse_float(y)?]))
}

pub(super) fn parse_texture_source(words: &[&str], location: Location) -> Option<TextureSource> {
    let Some(type_index) = words
        .iter()
        .position(|word| word.to_ascii_uppercase().starts_with("TEXTURE_"))
        .filter(|&index| index > 0)
    else {
        return (!words.is_empty()).then(|| TextureSource { path: words.join(" "), raw: None, location });
    };
    let [_, format, extents @ .., pixel_format, pixel_type] = &words[type_index..] else { return None };
    let (dimension, extents) = parse_fixed_size(extents)?;
    let layout = PixelLayout::from_names(pixel_format, pixel_type)?;
    let raw = RawTexture { dimension, extents, format: Format::from_name(format)?, layout };
    Some(TextureSource { path: words[..type_index].join(" "), raw: Some(raw), location })
}

pub(super) fn parse_image(words: &[&str], location: Location) -> Option<CustomImage> {
    let [sampler, _, format, _, clear, relative, extents @ ..] = words else { return None };
    let (dimension, size) = if parse_bool(relative)? {
        (Dimension::D2, parse_relative_size(extents)?)
    } else {
        parse_fixed_size(extents).map(|(dimension, extents)| (dimension, Size::fixed(extents)))?
    };
    let format = Format::from_name(format)?;
    let is_cleared = parse_bool(clear)?;
    Some(CustomImage { sampler: (*sampler).into(), format, dimension, size, is_cleared, location })
}

pub(super) fn parse_buffer_object(words: &[&str], location: Location) -> Option<BufferObject> {
    let (bytes, rest) = words.split_first()?;
    let (per_pixel_of, file) = match rest {
        [] => (None, None),
        [is_relative, ..] if parse_bool(is_relative) == Some(false) => (None, None),
        [is_relative, scale @ ..] if parse_bool(is_relative) == Some(true) => {
            (Some(parse_relative_size(scale)?), None)
        }
        path => (None, Some(path.join(" "))),
    };
    Some(BufferObject { bytes: bytes.parse().ok()?, per_pixel_of, file, location })
}
