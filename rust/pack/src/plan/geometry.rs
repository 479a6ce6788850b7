//! The passes that draw scene geometry.

use super::{Bindings, Output, ProgramId, TextureId};

/// The variants are in frame order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum GeometryStage {
    ShadowOpaque,
    ShadowTranslucent,
    Sky,
    Opaque,
    /// The opaque hand, if the pack reads the depth without it. Otherwise the hand is part of [`Self::Opaque`].
    Hand,
    Translucent,
}

impl GeometryStage {
    pub fn is_shadow(self) -> bool {
        matches!(self, Self::ShadowOpaque | Self::ShadowTranslucent)
    }

    /// Returns whether the stage reuses the previous stage's depth buffer instead of clearing it.
    pub fn keeps_depth(self) -> bool {
        matches!(self, Self::ShadowTranslucent | Self::Hand | Self::Translucent)
    }

    /// Returns whether the stage draws the camera's geometry before `deferred`.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Opaque | Self::Hand)
    }
}

/// The category of geometry that selects a program. Within a stage, kinds are drawn in the order of its draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum GeometryKind {
    SkyDome,
    /// The sky of the End.
    SkyBox,
    Sunset,
    Sun,
    Moon,
    Stars,
    Void,
    TerrainSolid,
    TerrainCutout,
    Entity,
    Hand,
    Particles,
    EntityTranslucent,
    TerrainTranslucent,
    ParticlesTranslucent,
    Clouds,
    Weather,
    HandTranslucent,
}

/// Draws geometry with a less-or-equal depth test, using the camera matrices or the shadow matrices.
#[derive(Clone, Debug)]
pub struct GeometryPass {
    pub stage: GeometryStage,
    /// A kind without a draw is not drawn in this stage. A kind has several draws if its program sets
    /// `countInstances`: each of them draws all geometry of that kind.
    pub draws: Vec<Draw>,
    /// The texture that the depth buffer is copied to when the stage ends.
    pub depth: Option<TextureId>,
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub kind: GeometryKind,
    pub program: ProgramId,
    pub bindings: Bindings,
    /// The target of each fragment output. All have the size of the view, or of the shadow map.
    pub outputs: Vec<Output>,
    /// Applies to output 0 of a program that writes `gl_FragData` or `gl_FragColor`.
    pub alpha_test: Option<AlphaTest>,
    /// The value of `renderStage`.
    pub render_stage: i32,
    pub writes_depth: bool,
    pub culls_back_faces: bool,
}

/// A fragment is kept where `alpha <comparison> reference`. The reference is also `alphaTestRef`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaTest {
    pub comparison: Comparison,
    pub reference: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
}

impl AlphaTest {
    /// Formats the expression that is true if a fragment passes. It is valid in GLSL and Godot's shading language.
    pub fn format_condition(self, alpha: &str, reference: &str) -> String {
        let operator = match self.comparison {
            Comparison::Never => return "false".into(),
            Comparison::Less => "<",
            Comparison::Equal => "==",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::NotEqual => "!=",
            Comparison::GreaterOrEqual => ">=",
        };
        format!("{alpha} {operator} {reference}")
    }
}
