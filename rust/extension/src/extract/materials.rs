//! Tracks the game's materials. Godot signals almost no change to one, so each is polled while a node in view uses it.

mod sprite;
mod standard;
mod textures;
mod voxel;
mod watcher;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::mpsc::{Receiver, Sender, channel};

use gdiris_pack::Diagnostic;
use gdiris_scene::material::{ExtractedMaterial, MaterialDescriptor, NodeContext, UnsupportedReason};
use gdiris_scene::{ExtractedScene, MaterialKey, PackMetadata, WeakCache};
use godot::classes::{BaseMaterial3D, Material, ShaderMaterial};
use godot::prelude::*;

use super::metadata::MetadataReader;
use crate::convert::to_handle;
pub use sprite::SpriteMaterial;
use textures::{TextureCache, TextureEntry};
pub use voxel::AtlasCache;
use voxel::VoxelReader;
use watcher::MaterialWatcher;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum MaterialSource {
    /// `None` is Godot's default material.
    Material(Option<Gd<Material>>),
    Sprite(Box<SpriteMaterial>),
}

/// A [`MaterialSource`] after its type has been determined.
enum TypedMaterial {
    Default,
    Sprite(Box<SpriteMaterial>),
    Standard { material: Gd<BaseMaterial3D>, is_orm: bool, watcher: Rc<RefCell<MaterialWatcher>> },
    Custom { material: Gd<Material>, shader_material: Option<Gd<ShaderMaterial>>, is_opaque: bool },
}

impl TypedMaterial {
    fn from_source(source: MaterialSource, metadata: &MetadataReader) -> Self {
        match source {
            MaterialSource::Material(None) => Self::Default,
            MaterialSource::Sprite(sprite) => Self::Sprite(sprite),
            MaterialSource::Material(Some(material)) => match material.try_cast::<BaseMaterial3D>() {
                Ok(material) => Self::Standard {
                    is_orm: material.is_class("ORMMaterial3D"),
                    watcher: Rc::new(MaterialWatcher::new(&material, metadata).into()),
                    material,
                },
                Err(material) => {
                    let shader_material = material.clone().try_cast::<ShaderMaterial>().ok();
                    let shader = shader_material.as_ref().and_then(|material| material.get_shader());
                    let is_opaque = shader.is_some_and(|shader| !shader.get_code().contains("ALPHA"));
                    Self::Custom { material, shader_material, is_opaque }
                }
            },
        }
    }

    fn as_resource(&self) -> Option<&Material> {
        match self {
            Self::Default | Self::Sprite(_) => None,
            Self::Standard { material, .. } => Some(material),
            Self::Custom { material, .. } => Some(material),
        }
    }
}

/// One material in one [`NodeContext`].
pub struct MaterialEntry {
    pub key: MaterialKey,
    /// Set only if the pack draws this material, since Godot draws the next pass of its own materials.
    pub next_pass: Option<Gd<Material>>,
    material: TypedMaterial,
    context: NodeContext,
    polled_frame: Cell<u64>,
    /// Whether the material now needs other draws, and so a new entry.
    is_stale: Cell<bool>,
    textures: RefCell<Vec<Rc<TextureEntry>>>,
    released: Sender<MaterialKey>,
}

impl MaterialEntry {
    pub fn as_standard(&self) -> Option<&Gd<BaseMaterial3D>> {
        if let TypedMaterial::Standard { material, .. } = &self.material { Some(material) } else { None }
    }
}

impl Drop for MaterialEntry {
    fn drop(&mut self) {
        // Sending fails only if the table has been dropped along with the scene.
        self.released.send(self.key).unwrap_or_default();
    }
}

pub struct MaterialTable {
    entries: WeakCache<(MaterialSource, NodeContext), MaterialEntry>,
    /// The cache key of each entry, which holds a reference to the game's material.
    cache_keys: rustc_hash::FxHashMap<MaterialKey, (MaterialSource, NodeContext)>,
    metadata: MetadataReader,
    textures: TextureCache,
    voxels: VoxelReader,
    /// Whether the pack has drawn a material that is not a voxel material.
    pub has_standard_material: bool,
    /// The watchers of the materials that were polled in this frame, and so are likely to be polled in the next.
    polled_watchers: Vec<Weak<RefCell<MaterialWatcher>>>,
    frame: u64,
    next_key: u64,
    released_sender: Sender<MaterialKey>,
    released: Receiver<MaterialKey>,
}

impl MaterialTable {
    pub fn new(atlases: Rc<RefCell<AtlasCache>>) -> Self {
        let (released_sender, released) = channel();
        Self {
            entries: WeakCache::default(),
            cache_keys: rustc_hash::FxHashMap::default(),
            metadata: MetadataReader::new(),
            textures: TextureCache::default(),
            voxels: VoxelReader::new(atlases),
            has_standard_material: false,
            polled_watchers: Vec::new(),
            frame: 0,
            next_key: 0,
            released_sender,
            released,
        }
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
        let watchers: Vec<_> =
            self.polled_watchers.drain(..).filter_map(|watcher| watcher.upgrade()).collect();
        MaterialWatcher::poll_properties(&watchers, self.frame);
    }

    pub fn remove_unused(&mut self, scene: &mut ExtractedScene) {
        for key in self.released.try_iter() {
            scene.remove_material(key);
            if let Some(cache_key) = self.cache_keys.remove(&key) {
                self.entries.remove_if_expired(&cache_key);
            }
        }
    }

    pub fn get(
        &mut self,
        source: MaterialSource,
        context: &NodeContext,
        scene: &mut ExtractedScene,
    ) -> Result<Rc<MaterialEntry>, Diagnostic> {
        let cache_key = (source.clone(), context.clone());
        if let Some(entry) = self.entries.get(&cache_key)
            && self.poll(&entry, scene)?
        {
            return Ok(entry);
        }
        let material = TypedMaterial::from_source(source, &self.metadata);
        let (extracted, next_pass) = self.read_material(&material, context)?;
        self.next_key += 1;
        let key = MaterialKey(self.next_key);
        self.has_standard_material |= extracted.kind.is_ok() && !extracted.is_voxel();
        scene.set_material(key, extracted);
        let entry = MaterialEntry {
            key,
            next_pass,
            material,
            context: context.clone(),
            polled_frame: Cell::new(self.frame),
            is_stale: Cell::new(false),
            textures: RefCell::new(self.textures.take_bound()),
            released: self.released_sender.clone(),
        };
        self.cache_keys.insert(key, cache_key.clone());
        Ok(self.entries.insert(cache_key, entry))
    }

    /// Reads the material at most once in a frame, and updates `scene`. Returns `false` if it needs a new entry.
    #[inline]
    pub fn poll(&mut self, entry: &MaterialEntry, scene: &mut ExtractedScene) -> Result<bool, Diagnostic> {
        if entry.polled_frame.replace(self.frame) == self.frame || entry.is_stale.get() {
            return Ok(!entry.is_stale.get());
        }
        let may_have_changed = match &entry.material {
            TypedMaterial::Default | TypedMaterial::Sprite(_) => false,
            TypedMaterial::Standard { material, watcher, .. } => {
                self.polled_watchers.push(Rc::downgrade(watcher));
                watcher.borrow_mut().take_change(material, &self.metadata, self.frame)
            }
            TypedMaterial::Custom { .. } => true,
        };
        if !may_have_changed && entry.textures.borrow().iter().all(|texture| texture.is_current()) {
            return Ok(true);
        }
        self.update_entry(entry, scene)
    }

    fn update_entry(
        &mut self,
        entry: &MaterialEntry,
        scene: &mut ExtractedScene,
    ) -> Result<bool, Diagnostic> {
        let (material, next_pass) = self.read_material(&entry.material, &entry.context)?;
        let textures = self.textures.take_bound();
        let previous = &scene.materials[&entry.key];
        if !previous.has_same_draws(&material) || next_pass != entry.next_pass {
            entry.is_stale.set(true);
            return Ok(false);
        }
        entry.textures.replace(textures);
        if *previous != material {
            scene.set_material(entry.key, material);
        }
        Ok(true)
    }

    /// Returns the material and its next pass.
    fn read_material(
        &mut self,
        material: &TypedMaterial,
        context: &NodeContext,
    ) -> Result<(ExtractedMaterial, Option<Gd<Material>>), Diagnostic> {
        let (descriptor, unsupported) = match material {
            TypedMaterial::Default => (MaterialDescriptor::default(), None),
            TypedMaterial::Sprite(sprite) => (
                sprite.to_descriptor(&mut self.textures),
                sprite.unsupported_property.map(UnsupportedReason::Property),
            ),
            TypedMaterial::Standard { material, is_orm, .. } => (
                standard::read_descriptor(material, *is_orm, &mut self.textures),
                standard::find_unsupported_property(material).map(UnsupportedReason::Property),
            ),
            &TypedMaterial::Custom { ref shader_material, is_opaque, .. } => {
                match shader_material
                    .as_ref()
                    .map(|material| self.voxels.read_descriptor(material))
                    .transpose()?
                    .flatten()
                {
                    Some(descriptor) => (descriptor, None),
                    None => {
                        (MaterialDescriptor::default(), Some(UnsupportedReason::CustomShader { is_opaque }))
                    }
                }
            }
        };
        let resource = material.as_resource();
        let metadata = resource.map_or_else(PackMetadata::default, |resource| self.metadata.read(resource));
        let original = resource.map(|resource| to_handle(resource.get_rid())).unwrap_or_default();
        let extracted = ExtractedMaterial::classify(descriptor, metadata, unsupported, context, original);
        let next_pass = resource.filter(|_| extracted.kind.is_ok()).and_then(Material::get_next_pass);
        Ok((extracted, next_pass))
    }
}
