//! The built-in texture functions. The name of each determines its parameters.

use super::{FLOAT, INT, Opaque, Type, ValueType, ivec, vec};

/// The operation that a texture function performs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureAccess {
    Sample,
    Fetch,
    Gather,
    Size,
    QueryLevels,
    QueryLod,
}

/// The meaning of a parameter of a texture function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterRole {
    Coordinates,
    Reference,
    Level,
    Bias,
    GradientX,
    GradientY,
    Offset,
    /// One offset for each gathered texel.
    Offsets,
    Component,
}

/// The parsed name of a texture function, such as `textureProjLodOffset`.
#[derive(Clone, Copy, Debug)]
pub struct TextureFunction {
    pub access: TextureAccess,
    pub is_projective: bool,
    has_explicit_level: bool,
    has_gradients: bool,
    offset: Option<ParameterRole>,
}

impl TextureFunction {
    /// Parses the name of a GLSL 4.50 function. Returns `None` if it is not a texture function.
    pub fn from_name(name: &str) -> Option<Self> {
        const STEMS: [(&str, TextureAccess); 6] = [
            ("textureSize", TextureAccess::Size),
            ("textureQueryLevels", TextureAccess::QueryLevels),
            ("textureQueryLod", TextureAccess::QueryLod),
            ("textureGather", TextureAccess::Gather),
            ("texelFetch", TextureAccess::Fetch),
            ("texture", TextureAccess::Sample),
        ];
        let (mut rest, access) =
            STEMS.iter().find_map(|&(stem, access)| Some((name.strip_prefix(stem)?, access)))?;
        let mut consume_suffix = |suffix: &str, is_allowed: bool| match rest.strip_prefix(suffix) {
            Some(remainder) if is_allowed => {
                rest = remainder;
                true
            }
            _ => false,
        };
        let is_sample = access == TextureAccess::Sample;
        let is_projective = consume_suffix("Proj", is_sample);
        let has_explicit_level = consume_suffix("Lod", is_sample);
        let has_gradients = consume_suffix("Grad", is_sample && !has_explicit_level);
        let offset = if consume_suffix("Offsets", access == TextureAccess::Gather) {
            Some(ParameterRole::Offsets)
        } else if consume_suffix(
            "Offset",
            matches!(access, TextureAccess::Sample | TextureAccess::Fetch | TextureAccess::Gather),
        ) {
            Some(ParameterRole::Offset)
        } else {
            None
        };
        if rest.is_empty() {
            Some(Self { access, is_projective, has_explicit_level, has_gradients, offset })
        } else {
            None
        }
    }

    pub fn result_type(self, sampler: Opaque) -> ValueType {
        match self.access {
            TextureAccess::Size => ivec(sampler.dimension_count().unwrap_or(1)),
            TextureAccess::QueryLevels => INT,
            TextureAccess::QueryLod => vec(2),
            TextureAccess::Sample if sampler.is_shadow => FLOAT,
            _ => ValueType::vector(sampler.scalar, 4),
        }
    }

    /// The parameters after the sampler. The last may be omitted if [`ParameterRole::is_optional`] holds.
    ///
    /// `coordinates` is the type of the second argument, because a projective function accepts two vector
    /// sizes.
    pub fn parameters(self, sampler: Opaque, coordinates: Option<ValueType>) -> Vec<(ParameterRole, Type)> {
        let dimension_count = sampler.dimension_count().unwrap_or(1);
        let coordinate_type = match self.access {
            TextureAccess::Fetch => ivec(dimension_count),
            TextureAccess::Sample
                if self.is_projective && coordinates.is_some_and(|actual| actual.rows == 4) =>
            {
                vec(4)
            }
            TextureAccess::Sample if sampler.is_shadow => vec(3 + u8::from(self.is_projective)),
            _ => vec(dimension_count + u8::from(self.is_projective)),
        };
        let is_gather = self.access == TextureAccess::Gather;
        let has_levels = !sampler.is_rectangle();
        let has_implicit_level =
            self.access == TextureAccess::Sample && !self.has_explicit_level && !self.has_gradients;
        let parameters = [
            (
                !matches!(self.access, TextureAccess::Size | TextureAccess::QueryLevels),
                ParameterRole::Coordinates,
                coordinate_type.into(),
            ),
            (is_gather && sampler.is_shadow, ParameterRole::Reference, FLOAT.into()),
            (
                matches!(self.access, TextureAccess::Size | TextureAccess::Fetch) && has_levels,
                ParameterRole::Level,
                INT.into(),
            ),
            (self.has_explicit_level, ParameterRole::Level, FLOAT.into()),
            (self.has_gradients, ParameterRole::GradientX, vec(dimension_count).into()),
            (self.has_gradients, ParameterRole::GradientY, vec(dimension_count).into()),
            (self.offset == Some(ParameterRole::Offset), ParameterRole::Offset, ivec(dimension_count).into()),
            (self.offset == Some(ParameterRole::Offsets), ParameterRole::Offsets, Type::array(ivec(2), 4)),
            (has_implicit_level && has_levels, ParameterRole::Bias, FLOAT.into()),
            (is_gather && !sampler.is_shadow, ParameterRole::Component, INT.into()),
        ];
        parameters
            .into_iter()
            .filter(|(is_present, ..)| *is_present)
            .map(|(_, role, ty)| (role, ty))
            .collect()
    }

    /// Whether the function has neither a projection nor an offset.
    pub fn is_basic(self) -> bool {
        !self.is_projective && self.offset.is_none()
    }
}

impl ParameterRole {
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Bias | Self::Component)
    }
}
