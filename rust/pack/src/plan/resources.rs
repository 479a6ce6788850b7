//! Textures, storage buffers, and their bindings to a program's uniforms.

use std::sync::Arc;

use crate::Format;

/// An index into [`FramePlan::textures`](super::FramePlan::textures).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextureId(pub usize);

/// One GPU texture. A ping-pong buffer has two, called its sides.
#[derive(Clone, Debug)]
pub struct Texture {
    /// Unique in the plan: `colortex0`, `colortex0.alt`, `shadowtex1`, `screen`, a custom texture's path.
    pub name: String,
    pub dimension: Dimension,
    pub size: Size,
    pub format: Format,
    /// Whether it has a full mip chain.
    pub mipmapped: bool,
    pub contents: Contents,
}

impl Texture {
    /// Returns the size in video memory for a view of `view` pixels.
    pub fn byte_size(&self, view: [u32; 2]) -> u64 {
        let extents = self.size.to_pixels(view).map(u64::from);
        let base_level_bytes = extents.into_iter().fold(self.format.texel_bytes(), u64::saturating_mul);
        base_level_bytes.saturating_add(if self.mipmapped { base_level_bytes / 3 } else { 0 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    D2,
    D3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Pixels(u32),
    /// A fraction of the view's width or height.
    Relative(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub width: Extent,
    pub height: Extent,
    pub depth: u32,
}

impl Size {
    pub const VIEW: Self = Self::relative([1.0; 2]);

    pub const fn fixed([width, height, depth]: [u32; 3]) -> Self {
        Self { width: Extent::Pixels(width), height: Extent::Pixels(height), depth }
    }

    pub const fn relative([width, height]: [f32; 2]) -> Self {
        Self { width: Extent::Relative(width), height: Extent::Relative(height), depth: 1 }
    }

    /// Returns the width, height and depth for a view of `view` pixels. Each is at least 1.
    pub fn to_pixels(self, view: [u32; 2]) -> [u32; 3] {
        let resolve = |extent, length: u32| match extent {
            Extent::Pixels(pixels) => pixels.max(1),
            Extent::Relative(factor) => ((length as f32 * factor) as u32).max(1),
        };
        [resolve(self.width, view[0]), resolve(self.height, view[1]), self.depth.max(1)]
    }
}

#[derive(Clone, Debug)]
pub enum Contents {
    /// Written by steps. Initialized to 0, or to 1 for a depth format.
    Drawn,
    /// Read only. Texels are tightly packed in the texture's format, which has 1, 2 or 4 channels of 8, 16 or 32 bits.
    Data(Arc<[u8]>),
    /// The 16×16 lightmap, which the host updates in each frame.
    Lightmap,
    /// A game resource such as `minecraft:textures/environment/clouds.png`. The host supplies the image and its size.
    Resource(String),
}

/// A shader storage buffer.
#[derive(Clone, Debug)]
pub struct StorageBuffer {
    /// The `binding` that shaders declare.
    pub index: u32,
    /// The size in bytes: per pixel of `per_pixel_of` if that is set, otherwise in total.
    pub bytes: u64,
    pub per_pixel_of: Option<Size>,
    /// The initial contents of the start of the buffer. The remainder is zeroed.
    pub initial: Arc<[u8]>,
}

impl StorageBuffer {
    pub fn byte_size(&self, view: [u32; 2]) -> u64 {
        let pixels = self.per_pixel_of.map_or([1; 3], |size| size.to_pixels(view));
        pixels.iter().fold(self.bytes, |bytes, &length| bytes.saturating_mul(length.into()))
    }
}

/// The resources bound to the samplers and images that a program declares and references.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    pub samplers: Vec<SamplerBinding>,
    pub images: Vec<ImageBinding>,
}

impl Bindings {
    pub fn sampler(&self, name: &str) -> Option<&SamplerBinding> {
        self.samplers.iter().find(|sampler| sampler.name == name)
    }

    pub fn image(&self, name: &str) -> Option<&ImageBinding> {
        self.images.iter().find(|image| image.name == name)
    }
}

/// The sampler that replaces `uniform float centerDepthSmooth`. Its single texel holds the value.
pub const CENTER_DEPTH_SAMPLER: &str = "iris_centerDepthSmooth";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SamplerBinding {
    /// The name of the uniform in the program.
    pub name: String,
    pub source: SamplerSource,
    pub state: SamplerState,
    /// Whether the source has a depth format. A regular sampler reads depth replicated to RGB. A shadow sampler
    /// compares depth, and reads any other format without comparison.
    pub is_depth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplerSource {
    /// A texture whose dimension matches the sampler's.
    Texture(TextureId),
    /// A texture map of the surface being drawn, or of the block atlas in a full-screen program.
    Surface(SurfaceMap),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SurfaceMap {
    Albedo,
    Normals,
    Specular,
}

/// Filtering and wrapping. Shadow samplers also use a less-or-equal comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerState {
    pub linear: bool,
    /// Whether mip levels are sampled, with linear interpolation between levels.
    pub mipmaps: bool,
    pub repeat: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImageBinding {
    pub name: String,
    pub texture: TextureId,
    /// The declared format, if it reinterprets the texels as another scalar type, as `r32i` does for `R32F`.
    pub view_format: Option<Format>,
}
