//! The properties of a material that Godot fixes for a whole shader.

use gdiris_scene::material::{DistanceFadeMode, ExtractedMaterial, SurfaceMaps, UvSource, VisibleFaces};

/// Each combination that a scene uses is a separate shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShaderVariantKey {
    pub faces: VisibleFaces,
    pub has_linear_filter: bool,
    pub clamps_textures: bool,
    pub vertex_layout: VertexLayout,
    pub distance_fade: DistanceFade,
    /// This and the next field apply only to blended batches of the main view.
    pub has_proximity_fade: bool,
    pub blend_order: BlendOrder,
}

/// The vertex attributes that the shell reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum VertexLayout {
    /// The attributes of the voxel contract.
    #[default]
    Voxel,
    /// A mesh of the sky, the clouds or the weather.
    Sky,
    /// A standard mesh, without tangents.
    Standard,
    /// For surfaces with a normal map only, because Godot logs a warning for each mesh that lacks tangents.
    WithTangents,
    /// A standard mesh whose textures are projected along three axes.
    Triplanar,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DistanceFade {
    #[default]
    None,
    Alpha,
    Dither,
}

/// A pack's translucent surfaces write depth, and Godot's do not. So a `render_priority` or a `sorting_offset` needs
/// more than sorting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BlendOrder {
    #[default]
    ByDepth,
    /// Writes no depth, so that it hides nothing that is drawn later.
    First,
    /// Is tested only against the depth that the batch started with.
    Last,
}

impl VertexLayout {
    /// Whether the pack's maps are computed from a `BaseMaterial3D`, and not stored in three textures.
    pub fn has_standard_material(self) -> bool {
        !matches!(self, Self::Voxel | Self::Sky)
    }
}

impl ShaderVariantKey {
    pub fn from_material(material: &ExtractedMaterial) -> Self {
        let descriptor = &material.descriptor;
        Self {
            faces: descriptor.faces,
            has_linear_filter: descriptor.has_linear_filter,
            clamps_textures: !descriptor.repeats_textures,
            vertex_layout: match &descriptor.maps {
                SurfaceMaps::Tiles(_) => VertexLayout::Voxel,
                SurfaceMaps::Sky(_) => VertexLayout::Sky,
                SurfaceMaps::Standard(_) if descriptor.uv_source != UvSource::Mesh => VertexLayout::Triplanar,
                SurfaceMaps::Standard(inputs) if inputs.normal.is_some() => VertexLayout::WithTangents,
                SurfaceMaps::Standard(_) => VertexLayout::Standard,
            },
            distance_fade: match descriptor.distance_fade_mode {
                DistanceFadeMode::Disabled => DistanceFade::None,
                DistanceFadeMode::PixelAlpha => DistanceFade::Alpha,
                DistanceFadeMode::PixelDither | DistanceFadeMode::ObjectDither => DistanceFade::Dither,
            },
            has_proximity_fade: descriptor.proximity_fade_distance.is_some(),
            blend_order: match 2 * descriptor.render_priority.signum() + i32::from(descriptor.sorting_sign) {
                // Packs find water by its depth.
                _ if material.is_voxel() || material.metadata.is_water() => BlendOrder::ByDepth,
                ..0 => BlendOrder::First,
                0 => BlendOrder::ByDepth,
                1.. => BlendOrder::Last,
            },
        }
    }

    /// Returns the variant for a draw that cannot read the depth of the opaque geometry.
    pub fn without_scene_depth(self) -> Self {
        Self { has_proximity_fade: false, blend_order: BlendOrder::ByDepth, ..self }
    }

    pub fn reads_scene_depth(self) -> bool {
        self.has_proximity_fade || self.blend_order == BlendOrder::Last
    }
}
