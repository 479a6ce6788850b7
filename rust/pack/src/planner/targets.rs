//! The frame's textures, created on first use, and the flip state of each ping-pong buffer.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::consts::Consts;
use crate::names::Buffer;
use crate::plan::{ClearColor, Size, Texture, TextureId};
use crate::properties::Properties;
use crate::textures::create_render_target;
use crate::{Format, Result};

pub(super) struct TextureTable<'a> {
    consts: &'a Consts,
    properties: &'a Properties,
    /// Textures by name. A texture's index is its [`TextureId`].
    pub textures: IndexMap<String, Texture>,
    /// The sides created so far, keyed by buffer and by whether the side is the alternate one.
    pub sides: IndexMap<(Buffer, bool), TextureId>,
    /// The buffers whose alternate side is currently the front side.
    pub flipped: BTreeSet<Buffer>,
}

impl<'a> TextureTable<'a> {
    pub fn new(consts: &'a Consts, properties: &'a Properties) -> Self {
        Self {
            consts,
            properties,
            textures: IndexMap::new(),
            sides: IndexMap::new(),
            flipped: BTreeSet::new(),
        }
    }

    /// Returns the ID of the texture with the name of `texture`, inserting `texture` if there is none.
    pub fn get_or_insert(&mut self, texture: Texture) -> TextureId {
        let entry = self.textures.entry(texture.name.clone());
        let id = TextureId(entry.index());
        entry.or_insert(texture);
        id
    }

    /// Like [`Self::get_or_insert`], but calls `create` only if there is no texture called `name`.
    pub fn get_or_try_insert_with(
        &mut self,
        name: &str,
        create: impl FnOnce() -> Result<Texture>,
    ) -> Result<TextureId> {
        match self.textures.get_index_of(name) {
            Some(index) => Ok(TextureId(index)),
            None => Ok(self.get_or_insert(create()?)),
        }
    }

    /// Returns the side of `buffer` that programs read and geometry writes.
    pub fn get_front(&mut self, buffer: Buffer) -> TextureId {
        self.get_side(buffer, self.flipped.contains(&buffer))
    }

    /// Returns the side of `buffer` that full-screen programs write.
    pub fn get_back(&mut self, buffer: Buffer) -> TextureId {
        self.get_side(buffer, !self.flipped.contains(&buffer))
    }

    pub fn flip(&mut self, buffer: Buffer) {
        if !self.flipped.remove(&buffer) {
            self.flipped.insert(buffer);
        }
    }

    fn get_side(&mut self, buffer: Buffer, is_alternate: bool) -> TextureId {
        let format = match buffer {
            Buffer::CenterDepth => Format::R32F,
            _ => self.consts.get_buffer(buffer).format.unwrap_or(Format::RGBA8),
        };
        let name = format!("{buffer}{}", if is_alternate { ".alt" } else { "" });
        let id = self.get_or_insert(create_render_target(name, self.get_size(buffer), format));
        self.sides.insert((buffer, is_alternate), id);
        id
    }

    pub fn get_size(&self, buffer: Buffer) -> Size {
        match buffer {
            Buffer::Color(_) => self.properties.buffer_sizes.get(&buffer).copied().unwrap_or(Size::VIEW),
            Buffer::ShadowColor(_) => self.shadow_size(),
            Buffer::CenterDepth => Size::fixed([1; 3]),
        }
    }

    pub fn shadow_size(&self) -> Size {
        let resolution = self.consts.settings.shadow.resolution;
        Size::fixed([resolution, resolution, 1])
    }

    pub fn get_depth(&mut self, index: u8) -> TextureId {
        self.get_or_insert(create_render_target(format!("depthtex{index}"), Size::VIEW, Format::DEPTH))
    }

    pub fn get_shadow_depth(&mut self, index: u8) -> TextureId {
        self.get_or_insert(create_render_target(
            format!("shadowtex{index}"),
            self.shadow_size(),
            Format::DEPTH,
        ))
    }

    /// Returns a target for the discarded output `index` of `program`, so that later outputs keep their indices.
    pub fn get_discard_target(&mut self, program: &str, index: usize, size: Size) -> TextureId {
        self.get_or_insert(create_render_target(format!("{program}.unused{index}"), size, Format::RGBA8))
    }

    pub fn is_persistent(&self, buffer: Buffer) -> bool {
        buffer == Buffer::CenterDepth || self.consts.get_buffer(buffer).is_persistent
    }

    pub fn get_clear_color(&self, buffer: Buffer) -> ClearColor {
        self.consts.get_buffer(buffer).clear_color.unwrap_or(match buffer {
            Buffer::Color(0) => ClearColor::Fog,
            Buffer::Color(1) | Buffer::ShadowColor(_) => ClearColor::Fixed([1.0; 4]),
            _ => ClearColor::Fixed([0.0; 4]),
        })
    }
}

impl std::ops::Index<TextureId> for TextureTable<'_> {
    type Output = Texture;

    fn index(&self, id: TextureId) -> &Texture {
        &self.textures[id.0]
    }
}
