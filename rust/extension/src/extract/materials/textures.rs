//! Caches what is slow to read about a texture.

use std::rc::Rc;

use gdiris_scene::WeakCache;
use gdiris_scene::material::TextureBinding;
use glam::UVec2;
use godot::classes::image::Format;
use godot::classes::{RenderingServer, Texture2D, ViewportTexture};
use godot::prelude::*;

use crate::connection::ChangeFlag;
use crate::convert::to_handle;
use crate::rid::query_render_thread;

pub struct TextureEntry {
    binding: TextureBinding,
    /// A viewport changes its texture's format with no signal.
    is_viewport_texture: bool,
    change: ChangeFlag,
}

impl TextureEntry {
    /// Whether the binding is known to be unchanged.
    pub fn is_current(&self) -> bool {
        !self.is_viewport_texture && !self.change.is_set()
    }
}

#[derive(Default)]
pub struct TextureCache {
    entries: WeakCache<InstanceId, TextureEntry>,
    bound: Vec<Rc<TextureEntry>>,
}

impl TextureCache {
    pub fn bind(&mut self, texture: Option<Gd<Texture2D>>) -> Option<TextureBinding> {
        let texture = texture?;
        let id = texture.instance_id();
        let entry = self.entries.get(&id).filter(|entry| !entry.change.is_set()).unwrap_or_else(|| {
            let entry = TextureEntry {
                binding: read_texture_binding(&texture),
                is_viewport_texture: texture.clone().try_cast::<ViewportTexture>().is_ok(),
                change: ChangeFlag::new(texture.clone().upcast()),
            };
            self.entries.insert(id, entry)
        });
        let binding = if entry.is_viewport_texture { read_viewport_binding(&texture) } else { entry.binding };
        self.bound.push(entry);
        Some(binding)
    }

    /// The entries of the textures that were bound since the last call. They stay cached while they are held.
    pub fn take_bound(&mut self) -> Vec<Rc<TextureEntry>> {
        std::mem::take(&mut self.bound)
    }
}

/// Godot decodes sRGB only for a texture that has an sRGB view.
fn read_texture_binding(texture: &Texture2D) -> TextureBinding {
    read_binding(texture, |server, rid| {
        let view = server.texture_get_rd_texture(rid);
        view.is_valid() && server.texture_get_rd_texture_ex(rid).srgb(true).done() == view
    })
}

/// A viewport's texture always has a second view, which decodes nothing if the viewport is HDR.
fn read_viewport_binding(texture: &Texture2D) -> TextureBinding {
    read_binding(texture, |server, rid| {
        rid.is_valid() && matches!(server.texture_get_format(rid), Format::RGBH | Format::RGBAH)
    })
}

fn read_binding(texture: &Texture2D, is_linear: fn(&RenderingServer, Rid) -> bool) -> TextureBinding {
    let rid = texture.get_rid();
    let is_linear = query_render_thread(move || Some(is_linear(&RenderingServer::singleton(), rid)));
    let size = UVec2::from_array(texture.get_size().to_array().map(|extent| extent as u32));
    TextureBinding { handle: to_handle(rid), size, is_linear: is_linear.unwrap_or(false) }
}
