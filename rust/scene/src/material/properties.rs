//! The properties of a Godot material that reach a pack.

use std::sync::Arc;

use gdiris_world::Atlas;
use glam::{UVec2, Vec3, Vec4};

use crate::ResourceHandle;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opacity {
    Solid,
    Cutout,
    Translucent,
}

/// The sides of a triangle that are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum VisibleFaces {
    #[default]
    Front,
    Back,
    Both,
}

/// The shell's `iris_vertex_color` holds the discriminant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VertexColor {
    Unused,
    Srgb,
    Linear,
}

/// The source of texture coordinates. The shell's `iris_uv_source` holds the discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UvSource {
    Mesh,
    LocalTriplanar,
    WorldTriplanar,
}

/// The variants are in the order of Godot's `BillboardMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Billboard {
    Disabled,
    Enabled,
    FixedY,
    Particles,
}

/// The variants are in the order of Godot's `DistanceFadeMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DistanceFadeMode {
    Disabled,
    PixelAlpha,
    PixelDither,
    ObjectDither,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureBinding {
    pub handle: ResourceHandle,
    pub size: UVec2,
    /// Whether Godot reads its colors as linear values, as it does for float formats, and not as sRGB.
    pub is_linear: bool,
}

/// The dot product of `weights` and a texel of `texture`. An absent texture is white.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WeightedTexture {
    pub texture: Option<TextureBinding>,
    pub weights: Vec4,
}

impl WeightedTexture {
    pub fn from_constant(value: f32) -> Self {
        Self { texture: None, weights: Vec4::X * value }
    }
}

/// The inputs from which a standard material's albedo and LabPBR maps are computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PbrInputs {
    pub albedo: Option<TextureBinding>,
    pub normal: Option<TextureBinding>,
    pub normal_scale: f32,
    pub occlusion: WeightedTexture,
    pub roughness: WeightedTexture,
    pub metallic: WeightedTexture,
    pub specular: f32,
    /// The emission is the texel times the weights, for each channel, plus [`Self::emission_color`].
    pub emission: WeightedTexture,
    pub emission_color: Vec3,
}

impl PbrInputs {
    /// A rough dielectric with no emission.
    pub fn from_albedo(albedo: Option<TextureBinding>) -> Self {
        Self {
            albedo,
            normal: None,
            normal_scale: 0.0,
            occlusion: WeightedTexture::from_constant(1.0),
            roughness: WeightedTexture::from_constant(1.0),
            metallic: WeightedTexture::from_constant(0.0),
            specular: 0.5,
            emission: WeightedTexture::default(),
            emission_color: Vec3::ZERO,
        }
    }
}

/// The tiles of a voxel material. Two values are equal if they are the same allocation.
#[derive(Clone)]
pub struct SharedAtlas(pub Arc<Atlas>);

impl PartialEq for SharedAtlas {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for SharedAtlas {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("SharedAtlas").field(&self.0.size).finish()
    }
}

/// The source of the pack's `gtexture`, `normals` and `specular`.
#[derive(Clone, Debug, PartialEq)]
pub enum SurfaceMaps {
    /// A texture of the sky, the clouds or the weather.
    Sky(Option<ResourceHandle>),
    Standard(Box<PbrInputs>),
    Tiles(SharedAtlas),
}

#[derive(Clone, Debug, PartialEq)]
pub struct MaterialDescriptor {
    pub opacity: Opacity,
    pub alpha_threshold: Option<f32>,
    pub faces: VisibleFaces,
    pub maps: SurfaceMaps,
    pub has_linear_filter: bool,
    pub repeats_textures: bool,
    /// In sRGB.
    pub tint: Vec4,
    pub vertex_color: VertexColor,
    pub is_unshaded: bool,
    pub uv_source: UvSource,
    pub uv_scale: Vec3,
    pub uv_offset: Vec3,
    pub triplanar_sharpness: f32,
    pub billboard: Billboard,
    pub billboard_keeps_scale: bool,
    /// The column count and the row count of a particle animation, and 1 if it loops.
    pub flipbook: Vec3,
    /// The distance by which vertices move along their normals.
    pub grow_amount: f32,
    pub distance_fade_mode: DistanceFadeMode,
    /// The distances at which the surface is invisible and fully visible.
    pub distance_fade_range: [f32; 2],
    /// The distance to the opaque surface behind it over which the surface fades out.
    pub proximity_fade_distance: Option<f32>,
    /// The vertical field of view in degrees, in place of the camera's.
    pub fov_override: Option<f32>,
    pub z_clip_scale: f32,
    pub render_priority: i32,
    /// The sign of the `sorting_offset` of the nodes that use the material.
    pub sorting_sign: i8,
}

impl MaterialDescriptor {
    /// A white, opaque material with these maps and no other feature.
    pub fn new(maps: SurfaceMaps) -> Self {
        Self {
            opacity: Opacity::Solid,
            alpha_threshold: None,
            faces: VisibleFaces::Front,
            maps,
            has_linear_filter: false,
            repeats_textures: true,
            tint: Vec4::ONE,
            vertex_color: VertexColor::Unused,
            is_unshaded: false,
            uv_source: UvSource::Mesh,
            uv_scale: Vec3::ONE,
            uv_offset: Vec3::ZERO,
            triplanar_sharpness: 1.0,
            billboard: Billboard::Disabled,
            billboard_keeps_scale: true,
            flipbook: Vec3::new(1.0, 1.0, 0.0),
            grow_amount: 0.0,
            distance_fade_mode: DistanceFadeMode::Disabled,
            distance_fade_range: [0.0; 2],
            proximity_fade_distance: None,
            fov_override: None,
            z_clip_scale: 1.0,
            render_priority: 0,
            sorting_sign: 0,
        }
    }

    pub fn pbr_inputs(&self) -> Option<&PbrInputs> {
        match &self.maps {
            SurfaceMaps::Standard(inputs) => Some(inputs),
            SurfaceMaps::Sky(_) | SurfaceMaps::Tiles(_) => None,
        }
    }
}

impl Default for MaterialDescriptor {
    /// The gray material that Godot gives a surface that has none.
    fn default() -> Self {
        Self {
            has_linear_filter: true,
            tint: Vec4::new(0.8, 0.8, 0.8, 1.0),
            ..Self::new(SurfaceMaps::Standard(PbrInputs::from_albedo(None).into()))
        }
    }
}
