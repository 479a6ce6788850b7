//! The texture formats that a pack can declare.

/// The numeric encoding of a format's channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberClass {
    Unorm,
    Snorm,
    /// 16-bit or 32-bit floats, or unsigned 11-bit and 10-bit floats.
    Float,
    /// `RGB9_E5`: three mantissas and one exponent.
    SharedExponent,
    Int,
    Uint,
    Depth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// The OpenGL name without the `GL_` prefix, as packs write it.
    pub name: &'static str,
    pub class: NumberClass,
    /// The bit widths of red, green, blue and alpha; 0 for an absent channel.
    pub bits: [u8; 4],
}

/// Expands to the `R`, `RG`, `RGB` and `RGBA` formats for each suffix.
macro_rules! format_families {
    ($($suffix:literal $class:ident $bits:literal,)*) => {
        [$(
            Format::new(concat!("R", $suffix), NumberClass::$class, [$bits, 0, 0, 0]),
            Format::new(concat!("RG", $suffix), NumberClass::$class, [$bits, $bits, 0, 0]),
            Format::new(concat!("RGB", $suffix), NumberClass::$class, [$bits, $bits, $bits, 0]),
            Format::new(concat!("RGBA", $suffix), NumberClass::$class, [$bits; 4]),
        )*]
    };
}

const UNPACKED_FORMATS: [Format; 48] = format_families! {
    "8" Unorm 8, "16" Unorm 16,
    "8_SNORM" Snorm 8, "16_SNORM" Snorm 16,
    "16F" Float 16, "32F" Float 32,
    "8I" Int 8, "16I" Int 16, "32I" Int 32,
    "8UI" Uint 8, "16UI" Uint 16, "32UI" Uint 32,
};

const PACKED_FORMATS: [Format; 9] = [
    Format::new("RGBA2", NumberClass::Unorm, [2; 4]),
    Format::new("RGBA4", NumberClass::Unorm, [4; 4]),
    Format::new("R3_G3_B2", NumberClass::Unorm, [3, 3, 2, 0]),
    Format::new("RGB565", NumberClass::Unorm, [5, 6, 5, 0]),
    Format::new("RGB5_A1", NumberClass::Unorm, [5, 5, 5, 1]),
    Format::new("RGB10_A2", NumberClass::Unorm, [10, 10, 10, 2]),
    Format::new("RGB10_A2UI", NumberClass::Uint, [10, 10, 10, 2]),
    Format::new("R11F_G11F_B10F", NumberClass::Float, [11, 11, 10, 0]),
    Format::new("RGB9_E5", NumberClass::SharedExponent, [9, 9, 9, 0]),
];

impl Format {
    pub const RGBA8: Self = Self { name: "RGBA8", class: NumberClass::Unorm, bits: [8; 4] };
    pub const DEPTH: Self =
        Self { name: "DEPTH_COMPONENT32F", class: NumberClass::Depth, bits: [32, 0, 0, 0] };

    pub const R32F: Self = Self::new("R32F", NumberClass::Float, [32, 0, 0, 0]);
    pub const RGBA32F: Self = Self::new("RGBA32F", NumberClass::Float, [32; 4]);

    const fn new(name: &'static str, class: NumberClass, bits: [u8; 4]) -> Self {
        Self { name, class, bits }
    }

    /// Returns every sized color format.
    pub fn all() -> impl Iterator<Item = Self> {
        UNPACKED_FORMATS.into_iter().chain(PACKED_FORMATS)
    }

    /// Parses `name`, ignoring letter case. `RGBA` is an alias of `RGBA8`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = if name.eq_ignore_ascii_case("RGBA") { "RGBA8" } else { name };
        Self::all().find(|format| format.name.eq_ignore_ascii_case(name))
    }

    /// Returns the smallest format with 1, 2 or 4 equal channels of 8, 16 or 32 bits that can represent this one.
    #[must_use]
    pub fn widened(self) -> Self {
        let class = if self.class == NumberClass::SharedExponent { NumberClass::Float } else { self.class };
        let can_represent = |candidate: &Self| {
            candidate.bits.iter().zip(self.bits).all(|(&candidate, bits)| candidate >= bits)
        };
        UNPACKED_FORMATS
            .into_iter()
            .find(|candidate| {
                candidate.class == class && candidate.channel_count() != 3 && can_represent(candidate)
            })
            .unwrap_or(self)
    }

    /// Returns the size of a texel in video memory, which is padded to a power of two.
    pub fn texel_bytes(self) -> u64 {
        self.bits.iter().map(|&bits| u64::from(bits)).sum::<u64>().div_ceil(8).next_power_of_two()
    }

    pub fn channel_count(self) -> usize {
        self.bits.iter().filter(|&&bits| bits > 0).count()
    }

    /// Returns whether this format has the texel size of `other`, but another scalar type in a shader.
    pub(crate) fn is_view_of(self, other: Self) -> bool {
        self.texel_bytes() == other.texel_bytes()
            && self.class != other.class
            && (self.is_integer() || other.is_integer())
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, NumberClass::Int | NumberClass::Uint)
    }
}
