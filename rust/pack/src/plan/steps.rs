//! The steps of a frame.

use super::{Bindings, GeometryPass, ProgramId, TextureId};

#[derive(Clone, Debug)]
pub enum Step {
    Texture(TextureOperation),
    Screen(ScreenPass),
    Compute(ComputePass),
    Geometry(GeometryPass),
}

/// A step that runs no program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextureOperation {
    /// Fills the base level of `texture` with `color`.
    Clear { texture: TextureId, color: ClearColor },
    /// Regenerates all other mip levels from the base level.
    GenerateMipmaps(TextureId),
    /// Copies the base level. Both textures have the same size and format.
    Copy { source: TextureId, destination: TextureId },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClearColor {
    /// An integer texture is cleared to the bit patterns of these floats.
    Fixed([f32; 4]),
    /// `fogColor`, with alpha 1.
    Fog,
}

/// A quad from (0, 0) to (1, 1), drawn with an identity model-view matrix and a projection that fills the viewport.
#[derive(Clone, Debug)]
pub struct ScreenPass {
    pub program: ProgramId,
    pub bindings: Bindings,
    /// The target of each fragment output. All have the same size.
    pub outputs: Vec<Output>,
    /// x, y, width and height, as fractions of the outputs' size.
    pub viewport: [f32; 4],
}

#[derive(Clone, Debug)]
pub struct ComputePass {
    pub program: ProgramId,
    pub bindings: Bindings,
    pub dispatch: Dispatch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    Groups([u32; 3]),
    /// Enough work groups to cover the view size multiplied by these factors.
    Relative([f32; 2]),
    /// The group counts are at `offset` in the storage buffer whose index is `buffer`.
    Indirect {
        buffer: u32,
        offset: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    pub texture: TextureId,
    /// `None` disables blending.
    pub blend: Option<Blend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    pub source: BlendFactor,
    pub destination: BlendFactor,
    pub source_alpha: BlendFactor,
    pub destination_alpha: BlendFactor,
}

/// The discriminants are the OpenGL enum values, which the `blendFunc` uniform reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlendFactor {
    Zero = 0,
    One = 1,
    SrcColor = 768,
    OneMinusSrcColor = 769,
    SrcAlpha = 770,
    OneMinusSrcAlpha = 771,
    DstAlpha = 772,
    OneMinusDstAlpha = 773,
    DstColor = 774,
    OneMinusDstColor = 775,
    SrcAlphaSaturate = 776,
}

impl Blend {
    /// Creates a blend state from the four factors in the order of a `blend.` entry.
    pub const fn new([source, destination, source_alpha, destination_alpha]: [BlendFactor; 4]) -> Self {
        Self { source, destination, source_alpha, destination_alpha }
    }
}
