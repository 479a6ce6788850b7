//! Generates the code that encodes a target channel as bits in a spatial shader, and decodes it in a resolve shader.

use gdiris_pack::{Format, NumberClass};

/// The bit representation of one channel of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Codec {
    class: NumberClass,
    pub bit_count: u32,
}

impl Codec {
    pub fn new(format: Format, component: usize) -> Self {
        match format.class {
            // GPUs cannot render to a shared-exponent format, so such a target is stored as 16-bit floats.
            NumberClass::SharedExponent => Self { class: NumberClass::Float, bit_count: 16 },
            class => Self { class, bit_count: format.bits[component].into() },
        }
    }

    /// Whether a 16-bit float has enough precision for every value of the channel.
    pub fn fits_half_float(self) -> bool {
        self.bit_count <= if self.class == NumberClass::Float { 16 } else { 10 }
    }

    /// Returns a `uint` expression that encodes `value`: a `uint` for an integer channel, and otherwise a `float`.
    pub fn generate_encode(self, value: &str) -> String {
        let unsigned_max = create_bit_mask(self.bit_count);
        let signed_max = create_bit_mask(self.bit_count - 1);
        match (self.class, self.bit_count) {
            (NumberClass::Unorm, _) => {
                format!("uint(roundEven(clamp({value}, 0.0, 1.0) * {unsigned_max}.0))")
            }
            (NumberClass::Snorm, _) => {
                format!("uint(int(roundEven(clamp({value}, -1.0, 1.0) * {signed_max}.0)))")
            }
            (NumberClass::Int | NumberClass::Uint, _) => value.into(),
            (_, 32) => format!("floatBitsToUint({value})"),
            (_, 16) => format!("packHalf2x16(vec2({value}, 0.0))"),
            (_, bit_count) => format!("iris_small_float({value}, {}u)", 15 - bit_count),
        }
    }

    /// Returns an expression of the target's scalar type that decodes the `uint` expression `bits`.
    pub fn generate_decode(self, bits: &str) -> String {
        let sign_extended = format!("bitfieldExtract(int({bits}), 0, {})", self.bit_count);
        match (self.class, self.bit_count) {
            (NumberClass::Unorm, bit_count) => format!("float({bits}) / {}.0", create_bit_mask(bit_count)),
            (NumberClass::Snorm, bit_count) => {
                format!("float({sign_extended}) / {}.0", create_bit_mask(bit_count - 1))
            }
            (NumberClass::Int, _) => sign_extended,
            (NumberClass::Uint, _) => bits.into(),
            (_, 32) => format!("uintBitsToFloat({bits})"),
            (_, 16) => format!("unpackHalf2x16({bits}).x"),
            (_, bit_count) => format!("unpackHalf2x16({bits} << {}).x", 15 - bit_count),
        }
    }
}

/// Returns a value whose lowest `bit_count` bits are set. `bit_count` is at most 32.
pub fn create_bit_mask(bit_count: u32) -> u32 {
    ((1u64 << bit_count) - 1) as u32
}
