//! Reads a `ShaderMaterial` that follows the voxel contract.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use gdiris_pack::Diagnostic;
use gdiris_scene::material::{MaterialDescriptor, Opacity, SharedAtlas, SurfaceMaps};
use gdiris_world::Atlas;
use godot::classes::{ShaderMaterial, TextureLayered};
use godot::prelude::*;

use crate::connection::ChangeFlag;
use crate::convert::to_rgba_image;
use crate::extract::metadata::read_text;

/// The albedo, normal and specular arrays.
type TileArrays = [Option<Gd<TextureLayered>>; 3];

struct CachedAtlas {
    arrays: TileArrays,
    changes: Vec<ChangeFlag>,
    atlas: Weak<Atlas>,
}

/// Reading tiles back from the GPU is slow, so a pack that replaces another takes over its atlases.
#[derive(Default)]
pub struct AtlasCache(Vec<CachedAtlas>);

impl AtlasCache {
    fn get_or_build(&mut self, arrays: TileArrays) -> Result<Arc<Atlas>, Diagnostic> {
        self.0.retain(|cached| {
            cached.atlas.upgrade().is_some() && !cached.changes.iter().any(ChangeFlag::is_set)
        });
        if let Some(atlas) =
            self.0.iter().find(|cached| cached.arrays == arrays).and_then(|cached| cached.atlas.upgrade())
        {
            return Ok(atlas);
        }
        let [albedo, normals, specular] = arrays.each_ref().map(|array| {
            let array = array.as_ref()?;
            (0..array.get_layers())
                .map(|layer| to_rgba_image(&array.get_layer_data(layer)?))
                .collect::<Option<Vec<_>>>()
        });
        let atlas = Atlas::build(&albedo.unwrap_or_default(), normals.as_deref(), specular.as_deref())
            .map_err(|error| {
                Diagnostic::error(format!("a voxel material's tiles cannot be used: {error}"))
            })?;
        let atlas = Arc::new(atlas);
        let changes = arrays.iter().flatten().map(|array| ChangeFlag::new(array.clone().upcast())).collect();
        self.0.push(CachedAtlas { arrays, changes, atlas: Arc::downgrade(&atlas) });
        Ok(atlas)
    }
}

pub struct VoxelReader {
    atlases: Rc<RefCell<AtlasCache>>,
    metadata_key: StringName,
    parameter_names: [StringName; 3],
}

impl VoxelReader {
    pub fn new(atlases: Rc<RefCell<AtlasCache>>) -> Self {
        let parameter_names = ["albedo_array", "normal_array", "specular_array"].map(StringName::from);
        Self { atlases, metadata_key: "iris_voxel".into(), parameter_names }
    }

    /// `None` if `material` is not a voxel material.
    pub fn read_descriptor(
        &self,
        material: &ShaderMaterial,
    ) -> Result<Option<MaterialDescriptor>, Diagnostic> {
        let opacity = match read_text(material, &self.metadata_key).as_deref().map(str::trim) {
            None | Some("") => return Ok(None),
            Some("cutout") => Opacity::Cutout,
            Some("translucent") => Opacity::Translucent,
            Some(_) => Opacity::Solid,
        };
        let arrays: TileArrays =
            self.parameter_names.each_ref().map(|name| material.get_shader_parameter(name).try_to().ok());
        if arrays[0].is_none() {
            return Ok(None);
        }
        let atlas = SharedAtlas(self.atlases.borrow_mut().get_or_build(arrays)?);
        let render_priority = material.get_render_priority();
        Ok(Some(MaterialDescriptor {
            opacity,
            render_priority,
            ..MaterialDescriptor::new(SurfaceMaps::Tiles(atlas))
        }))
    }
}
