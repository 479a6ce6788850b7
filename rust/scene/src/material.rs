//! Materials as plain data, and their classification into the kinds of geometry that a pack knows.

mod classify;
mod properties;

use gdiris_pack::plan::{GeometryKind, GeometryStage, IdMaps};

pub use classify::{NodeContext, UnsupportedReason};
pub use properties::*;

use crate::{PackMetadata, ResourceHandle};

/// A material as one node uses it.
#[derive(Clone, Debug, PartialEq)]
pub struct ExtractedMaterial {
    /// What the pack draws it as, or why Godot draws it.
    pub kind: Result<GeometryKind, UnsupportedReason>,
    pub descriptor: MaterialDescriptor,
    /// The material's metadata, completed by the node's.
    pub metadata: PackMetadata,
    /// The game's own material.
    pub original: ResourceHandle,
}

impl ExtractedMaterial {
    /// Creates the material of a part of the sky, the clouds or the weather.
    pub fn new_sky(kind: GeometryKind, texture: Option<ResourceHandle>) -> Self {
        Self {
            kind: Ok(kind),
            descriptor: MaterialDescriptor {
                opacity: Opacity::Translucent,
                ..MaterialDescriptor::new(SurfaceMaps::Sky(texture))
            },
            metadata: PackMetadata::default(),
            original: ResourceHandle::default(),
        }
    }

    pub fn is_hand(&self) -> bool {
        matches!(self.kind, Ok(GeometryKind::Hand | GeometryKind::HandTranslucent))
    }

    pub fn is_terrain(&self) -> bool {
        matches!(
            self.kind,
            Ok(GeometryKind::TerrainSolid | GeometryKind::TerrainCutout | GeometryKind::TerrainTranslucent)
        )
    }

    pub fn is_voxel(&self) -> bool {
        matches!(self.descriptor.maps, SurfaceMaps::Tiles(_))
    }

    /// Whether `other` is drawn by the same programs, so that it can replace this material without a new key.
    pub fn has_same_draws(&self, other: &Self) -> bool {
        self.kind == other.kind && self.metadata == other.metadata && self.is_voxel() == other.is_voxel()
    }

    /// The kind that `stage` draws the material as. A pack's `layer.` entries can move a block to another kind.
    pub fn find_kind_in_stage(&self, stage: GeometryStage, ids: &IdMaps) -> Option<GeometryKind> {
        let block = self.metadata.block.as_deref().filter(|_| self.is_terrain());
        match block.and_then(|block| ids.block_layer(block)).or(self.kind.ok())? {
            // Minecraft's particles cast no shadow, so those that cast one in Godot are drawn as entities.
            GeometryKind::Particles if stage.is_shadow() => Some(GeometryKind::Entity),
            kind => Some(kind),
        }
    }
}
