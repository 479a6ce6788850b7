//! Expresses OpenGL's blend functions in terms of Godot's premultiplied alpha mode.
//!
//! For one channel, a blend is rewritten as `source * source_factor + destination * destination_factor`, where both
//! factors depend only on the source. Premultiplied alpha computes exactly that if the shader outputs
//! `source * source_factor` as the color and `1 - destination_factor` as the alpha.

use gdiris_pack::plan::{Blend, BlendFactor};

const ALPHA_COMPONENT: usize = 3;

/// A constant plus integer multiples of the components of one fragment output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinearFactor {
    pub constant: i8,
    /// The location of the fragment output. It is 0 if all coefficients are 0, so that equal constants compare equal.
    pub location: usize,
    pub coefficients: [i8; 4],
}

impl LinearFactor {
    pub const ZERO: Self = Self { constant: 0, location: 0, coefficients: [0; 4] };
    pub const ONE: Self = Self { constant: 1, ..Self::ZERO };

    fn add_term(mut self, coefficient: i8, location: usize, component: usize) -> Self {
        self.coefficients[component] += coefficient;
        self.location = if self.coefficients == [0; 4] { 0 } else { location };
        self
    }

    /// Returns `1 - self`.
    pub fn complement(self) -> Self {
        let coefficients = self.coefficients.map(|coefficient| -coefficient);
        Self { constant: 1 - self.constant, coefficients, ..self }
    }
}

/// How one draw changes one channel of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChannelBlend {
    /// The location of the fragment output that is the source.
    pub location: usize,
    pub source_factor: LinearFactor,
    pub destination_factor: LinearFactor,
}

impl ChannelBlend {
    pub const UNCHANGED: Self =
        Self { location: 0, source_factor: LinearFactor::ZERO, destination_factor: LinearFactor::ONE };

    /// Rewrites `blend` for one `component` of a target. `has_alpha` is whether the target has an alpha channel.
    ///
    /// Returns `None` if the result depends on another channel of the destination, or on the square of this one.
    pub fn new(blend: Option<Blend>, location: usize, component: usize, has_alpha: bool) -> Option<Self> {
        use BlendFactor::*;
        const ZERO: LinearFactor = LinearFactor::ZERO;
        const ONE: LinearFactor = LinearFactor::ONE;
        let Some(blend) = blend else {
            return Some(Self { location, source_factor: ONE, destination_factor: ZERO });
        };
        let is_alpha = component == ALPHA_COMPONENT;
        // Returns the part of a factor that depends on the source, and the coefficient of this destination channel.
        let split_factor = |factor| match factor {
            Zero => Some((ZERO, 0)),
            One => Some((ONE, 0)),
            SrcColor => Some((ZERO.add_term(1, location, component), 0)),
            OneMinusSrcColor => Some((ONE.add_term(-1, location, component), 0)),
            SrcAlpha => Some((ZERO.add_term(1, location, ALPHA_COMPONENT), 0)),
            OneMinusSrcAlpha => Some((ONE.add_term(-1, location, ALPHA_COMPONENT), 0)),
            DstColor => Some((ZERO, 1)),
            OneMinusDstColor => Some((ONE, -1)),
            DstAlpha if is_alpha => Some((ZERO, 1)),
            OneMinusDstAlpha if is_alpha => Some((ONE, -1)),
            SrcAlphaSaturate if is_alpha => Some((ONE, 0)),
            DstAlpha if !has_alpha => Some((ONE, 0)),
            OneMinusDstAlpha | SrcAlphaSaturate if !has_alpha => Some((ZERO, 0)),
            DstAlpha | OneMinusDstAlpha | SrcAlphaSaturate => None,
        };
        let (source, destination) = if is_alpha {
            (blend.source_alpha, blend.destination_alpha)
        } else {
            (blend.source, blend.destination)
        };
        let (source_factor, product_coefficient) = split_factor(source)?;
        let (destination_factor, 0) = split_factor(destination)? else { return None };
        // The term `source * destination` moves from the source factor to the destination factor.
        let destination_factor = destination_factor.add_term(product_coefficient, location, component);
        if source_factor == ZERO && destination_factor == ONE {
            return Some(Self::UNCHANGED);
        }
        Some(Self { location, source_factor, destination_factor })
    }

    /// Whether the result is either the unchanged destination or independent of the destination.
    pub fn is_selection(self) -> bool {
        self == Self::UNCHANGED || self.destination_factor == LinearFactor::ZERO
    }

    /// Whether the channel accumulates exactly as the alpha of a premultiplied pass does, and so can use that lane.
    pub fn is_coverage(self, component: usize) -> bool {
        let one_minus_source = LinearFactor::ONE.add_term(-1, self.location, component);
        self == Self::UNCHANGED
            || (self.source_factor == LinearFactor::ONE && self.destination_factor == one_minus_source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use BlendFactor::*;

    const FACTORS: [BlendFactor; 10] = [
        Zero,
        One,
        SrcColor,
        OneMinusSrcColor,
        SrcAlpha,
        OneMinusSrcAlpha,
        DstAlpha,
        OneMinusDstAlpha,
        DstColor,
        OneMinusDstColor,
    ];
    const SOURCE: [f32; 4] = [0.5, 0.25, 0.125, 0.75];
    const DESTINATION: [f32; 4] = [0.0625, 0.375, 0.875, 0.625];

    fn evaluate_opengl_factor(factor: BlendFactor, component: usize) -> f32 {
        match factor {
            Zero => 0.0,
            One => 1.0,
            SrcColor => SOURCE[component],
            OneMinusSrcColor => 1.0 - SOURCE[component],
            SrcAlpha => SOURCE[3],
            OneMinusSrcAlpha => 1.0 - SOURCE[3],
            DstAlpha => DESTINATION[3],
            OneMinusDstAlpha => 1.0 - DESTINATION[3],
            DstColor => DESTINATION[component],
            OneMinusDstColor => 1.0 - DESTINATION[component],
            SrcAlphaSaturate => unreachable!(),
        }
    }

    fn evaluate_linear_factor(factor: LinearFactor) -> f32 {
        f32::from(factor.constant)
            + (0..4).map(|i| f32::from(factor.coefficients[i]) * SOURCE[i]).sum::<f32>()
    }

    #[test]
    fn matches_opengl_for_every_accepted_blend() {
        let mut accepted_count = 0;
        for (source, destination) in FACTORS.iter().flat_map(|&a| FACTORS.map(|b| (a, b))) {
            let blend = Blend { source, destination, source_alpha: source, destination_alpha: destination };
            for component in [1, 3] {
                let Some(channel_blend) = ChannelBlend::new(Some(blend), 2, component, true) else {
                    continue;
                };
                let apply_factors = |source_factor, destination_factor| {
                    SOURCE[component] * source_factor + DESTINATION[component] * destination_factor
                };
                assert_eq!(
                    apply_factors(
                        evaluate_linear_factor(channel_blend.source_factor),
                        evaluate_linear_factor(channel_blend.destination_factor)
                    ),
                    apply_factors(
                        evaluate_opengl_factor(source, component),
                        evaluate_opengl_factor(destination, component)
                    ),
                    "{blend:?}, component {component}"
                );
                accepted_count += 1;
            }
        }
        assert_eq!(accepted_count, 8 * 6 + 10 * 6);
    }
}
