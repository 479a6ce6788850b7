//! The textures that the shell reads besides those of the game's materials.

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::IdMaps;
use gdiris_scene::ExtractedScene;
use gdiris_scene::analysis::SceneAnalysis;
use gdiris_scene::material::{ExtractedMaterial, SharedAtlas, SurfaceMaps};
use gdiris_shell::SharedTextures;
use godot::classes::ImageTexture;
use godot::prelude::*;

use super::atlas::{AtlasTexture, fill_block_table, upload_atlas};
use super::lighting::LightingTextures;
use crate::convert::to_handle;

pub struct ShellTextures {
    atlases: Vec<(SharedAtlas, [AtlasTexture; 3])>,
    default_maps: [AtlasTexture; 3],
    block_table: Gd<ImageTexture>,
    pub lighting: LightingTextures,
}

impl ShellTextures {
    pub fn new() -> Result<Self, Diagnostic> {
        Ok(Self {
            atlases: Vec::new(),
            default_maps: upload_atlas(None)?,
            block_table: ImageTexture::new_gd(),
            lighting: LightingTextures::new(),
        })
    }

    /// See [`GeometryBackend::block_atlas`](super::GeometryBackend::block_atlas).
    pub fn block_atlas(&self) -> [Rid; 3] {
        let maps = self.atlases.first().map_or(&self.default_maps, |(_, maps)| maps);
        maps.each_ref().map(|map| map.texture.rid())
    }

    pub fn set_block_names(&mut self, names: &[String], ids: &IdMaps) {
        fill_block_table(&mut self.block_table, names, ids);
    }

    /// Updates the lighting, and frees the atlases that no material of `scene` uses.
    pub fn apply_changes(&mut self, scene: &ExtractedScene, analysis: &SceneAnalysis) {
        self.lighting.apply_changes(analysis);
        if !scene.changes.materials.is_empty() {
            self.atlases.retain(|(atlas, _)| {
                scene.materials.values().any(|material| get_atlas(material) == Some(atlas))
            });
        }
    }

    /// Returns the textures for `material`, and uploads its atlas if that is new.
    pub fn prepare_textures(&mut self, material: &ExtractedMaterial) -> Result<SharedTextures, Diagnostic> {
        let mut maps = &self.default_maps;
        if let Some(atlas) = get_atlas(material) {
            let index = self.atlases.iter().position(|(uploaded, _)| uploaded == atlas);
            if index.is_none() {
                self.atlases.push((atlas.clone(), upload_atlas(Some(&atlas.0))?));
            }
            maps = &self.atlases[index.unwrap_or(self.atlases.len() - 1)].1;
        }
        Ok(SharedTextures {
            maps: maps.each_ref().map(|map| to_handle(map.server_texture.0)),
            block_table: to_handle(self.block_table.get_rid()),
            light_grid: to_handle(self.lighting.light_grid.get_rid()),
            sky_light: to_handle(self.lighting.sky_light.get_rid()),
        })
    }
}

fn get_atlas(material: &ExtractedMaterial) -> Option<&SharedAtlas> {
    if let SurfaceMaps::Tiles(atlas) = &material.descriptor.maps { Some(atlas) } else { None }
}
