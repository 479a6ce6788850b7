//! Selects the device format for each of a pack's texture formats.

use gdiris_pack::{Format, NumberClass};
use godot::classes::Engine;
use godot::classes::rendering_device::{DataFormat as F, TextureUsageBits};
use godot::prelude::*;

use crate::rid::get_device;

/// Formats whose channels differ in width or are narrower than a byte.
const PACKED_FORMATS: [(NumberClass, [u8; 4], F); 6] = [
    (NumberClass::Unorm, [10, 10, 10, 2], F::A2B10G10R10_UNORM_PACK32),
    (NumberClass::Uint, [10, 10, 10, 2], F::A2B10G10R10_UINT_PACK32),
    (NumberClass::Float, [11, 11, 10, 0], F::B10G11R11_UFLOAT_PACK32),
    (NumberClass::Unorm, [5, 6, 5, 0], F::R5G6B5_UNORM_PACK16),
    (NumberClass::Unorm, [5, 5, 5, 1], F::A1R5G5B5_UNORM_PACK16),
    (NumberClass::Unorm, [4, 4, 4, 4], F::R4G4B4A4_UNORM_PACK16),
];

/// Formats with one, two and four channels, in order of increasing width. GPUs rarely support three-channel targets.
const UNPACKED_FORMATS: [(NumberClass, u8, [F; 3]); 12] = [
    (NumberClass::Unorm, 8, [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM]),
    (NumberClass::Unorm, 16, [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM]),
    (NumberClass::Snorm, 8, [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM]),
    (NumberClass::Snorm, 16, [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM]),
    (NumberClass::Int, 8, [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT]),
    (NumberClass::Int, 16, [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT]),
    (NumberClass::Int, 32, [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT]),
    (NumberClass::Uint, 8, [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT]),
    (NumberClass::Uint, 16, [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT]),
    (NumberClass::Uint, 32, [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT]),
    (NumberClass::Float, 16, [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT]),
    (NumberClass::Float, 32, [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT]),
];

/// Returns the narrowest device format that can hold `format` and that the device supports for `usage`.
pub fn select_format(format: Format, usage: TextureUsageBits) -> Option<F> {
    let max_bits = format.bits.into_iter().max()?;
    let column = format.channel_count().clamp(1, 3) - 1;
    let packed =
        PACKED_FORMATS.iter().filter(|row| (row.0, row.1) == (format.class, format.bits)).map(|row| row.2);
    let can_hold = |class, bits: u8| match class {
        class if class == format.class => bits >= max_bits,
        // A float format can hold a normalized value only if its mantissa is wide enough.
        NumberClass::Float => !format.is_integer() && (bits == 32 || max_bits <= 10),
        _ => false,
    };
    let unpacked = UNPACKED_FORMATS.iter().filter(|row| can_hold(row.0, row.1)).map(|row| row.2[column]);
    let device = get_device();
    packed.chain(unpacked).find(|&candidate| device.texture_is_format_supported_for_usage(candidate, usage))
}

/// Whether a material samples a texture of `format` unchanged. Godot swizzles R8 and RG8 to luminance and alpha.
pub fn is_material_format(format: F) -> bool {
    let float_formats =
        UNPACKED_FORMATS.iter().filter(|row| row.0 == NumberClass::Float).flat_map(|row| row.2);
    let formats_since_4_6_3 = [F::D32_SFLOAT, F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM];
    let version = Engine::singleton().get_version_info().get("hex").map_or(0, |hex| hex.to::<i64>());
    float_formats.chain([F::R8G8B8A8_UNORM]).any(|supported| supported == format)
        || (version >= 0x04_06_03 && formats_since_4_6_3.contains(&format))
}
