//! Decides which kind of Minecraft geometry a material is.

use std::fmt;

use gdiris_pack::plan::GeometryKind;

use super::{DistanceFadeMode, ExtractedMaterial, MaterialDescriptor, Opacity};
use crate::{PackMetadata, ResourceHandle, Role};

/// Why Godot draws a material, and not the pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsupportedReason {
    /// The developer gave it the role `godot`.
    GodotRole,
    /// It is not a `BaseMaterial3D` or a voxel material.
    CustomShader { is_opaque: bool },
    /// The named property has no counterpart in a pack. An explicit role overrides this.
    Property(&'static str),
}

impl fmt::Display for UnsupportedReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::GodotRole => write!(formatter, "its iris_role is godot"),
            Self::CustomShader { .. } => write!(formatter, "its material has a custom shader"),
            Self::Property(name) => write!(formatter, "a pack has no counterpart of {name}"),
        }
    }
}

/// What a node contributes to each of its materials.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeContext {
    /// The metadata of the node and its ancestors.
    pub metadata: PackMetadata,
    /// The role of this type of node, which applies if no metadata gives one.
    pub default_role: Option<Role>,
    /// The node's `transparency`, from 0 to 255.
    pub transparency: u8,
    /// The field of view of the camera that the node is drawn for, in hundredths of a degree, if it is not the main one.
    pub fov_override: Option<u16>,
    /// The sign of the node's `sorting_offset`.
    pub sorting_sign: i8,
}

impl ExtractedMaterial {
    /// Combines a material's `descriptor` and `metadata` with the `context` of the node that uses it. `unsupported` is
    /// the first of the material's features that a pack cannot draw.
    pub fn classify(
        mut descriptor: MaterialDescriptor,
        metadata: PackMetadata,
        unsupported: Option<UnsupportedReason>,
        context: &NodeContext,
        original: ResourceHandle,
    ) -> Self {
        // Godot blends a material that fades by alpha, whatever its transparency mode.
        let fades = descriptor.distance_fade_mode == DistanceFadeMode::PixelAlpha
            || descriptor.proximity_fade_distance.is_some();
        if fades && descriptor.opacity == Opacity::Solid {
            descriptor.opacity = Opacity::Translucent;
        }
        if context.transparency > 0 {
            let alpha = if descriptor.opacity == Opacity::Solid { 1.0 } else { descriptor.tint.w };
            descriptor.tint.w = alpha * (1.0 - f32::from(context.transparency) / 255.0);
            descriptor.opacity = Opacity::Translucent;
            descriptor.alpha_threshold = None;
        }
        if descriptor.opacity == Opacity::Translucent {
            descriptor.sorting_sign = context.sorting_sign;
        }
        let camera_fov = context.fov_override.map(|hundredths| f32::from(hundredths) / 100.0);
        descriptor.fov_override = descriptor.fov_override.or(camera_fov);

        let metadata = metadata.inherit_from(&context.metadata);
        let role = match (metadata.role, unsupported) {
            (_, Some(reason @ UnsupportedReason::CustomShader { .. })) | (None, Some(reason)) => Err(reason),
            (Some(role), _) => Ok(role),
            (None, None) => {
                Ok(context.default_role.filter(|_| metadata.block.is_none()).unwrap_or(Role::Terrain))
            }
        };
        let kind = role.and_then(|role| select_kind(role, descriptor.opacity, metadata.is_water()));
        Self { kind, descriptor, metadata, original }
    }
}

fn select_kind(role: Role, opacity: Opacity, is_water: bool) -> Result<GeometryKind, UnsupportedReason> {
    Ok(match (role, opacity) {
        (Role::Godot, _) => return Err(UnsupportedReason::GodotRole),
        (Role::Terrain, _) if is_water => GeometryKind::TerrainTranslucent,
        (Role::Terrain, Opacity::Solid) => GeometryKind::TerrainSolid,
        (Role::Terrain, Opacity::Cutout) => GeometryKind::TerrainCutout,
        (Role::Terrain, Opacity::Translucent) => GeometryKind::TerrainTranslucent,
        (Role::Entity, Opacity::Translucent) => GeometryKind::EntityTranslucent,
        (Role::Entity, _) => GeometryKind::Entity,
        (Role::Hand, Opacity::Translucent) => GeometryKind::HandTranslucent,
        (Role::Hand, _) => GeometryKind::Hand,
        (Role::Particles, Opacity::Translucent) => GeometryKind::ParticlesTranslucent,
        (Role::Particles, _) => GeometryKind::Particles,
        (Role::Weather, _) => GeometryKind::Weather,
        (Role::Clouds, _) => GeometryKind::Clouds,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classify(
        role: Option<&str>,
        unsupported: Option<UnsupportedReason>,
        context: &NodeContext,
    ) -> ExtractedMaterial {
        let metadata = PackMetadata::from_values(role, None, None);
        ExtractedMaterial::classify(
            MaterialDescriptor::default(),
            metadata,
            unsupported,
            context,
            ResourceHandle(1),
        )
    }

    #[test]
    fn prefers_metadata_role_to_default_role() {
        let context = NodeContext { default_role: Some(Role::Particles), ..NodeContext::default() };
        assert_eq!(classify(None, None, &context).kind, Ok(GeometryKind::Particles));
        assert_eq!(classify(Some("hand"), None, &context).kind, Ok(GeometryKind::Hand));
    }

    #[test]
    fn treats_water_block_as_translucent_terrain() {
        let metadata = PackMetadata::from_values(None, Some("water"), None);
        let context = NodeContext { metadata, default_role: Some(Role::Entity), ..NodeContext::default() };
        assert_eq!(classify(None, None, &context).kind, Ok(GeometryKind::TerrainTranslucent));
    }

    #[test]
    fn lets_role_override_unsupported_property_but_not_custom_shader() {
        let context = NodeContext::default();
        let property = UnsupportedReason::Property("blend_mode");
        let shader = UnsupportedReason::CustomShader { is_opaque: true };
        assert_eq!(classify(None, Some(property), &context).kind, Err(property));
        assert_eq!(classify(Some("entity"), Some(property), &context).kind, Ok(GeometryKind::Entity));
        assert_eq!(classify(Some("entity"), Some(shader), &context).kind, Err(shader));
    }

    #[test]
    fn applies_node_transparency_to_alpha() {
        let actual = classify(None, None, &NodeContext { transparency: 51, ..NodeContext::default() });
        assert_eq!(actual.kind, Ok(GeometryKind::TerrainTranslucent));
        assert_eq!(actual.descriptor.tint.w, 0.8);
    }
}
