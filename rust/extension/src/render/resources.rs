//! The GPU textures and storage buffers of a render graph.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Index;

use gdiris_pack::plan::{Contents, Dimension, TextureId};
use gdiris_pack::{Diagnostic, Format, FramePlan, NumberClass};
use gdiris_render_graph::{ChainPass, RenderGraph};
use godot::classes::rendering_device::{DataFormat, TextureUsageBits as Usage};
use godot::prelude::*;
use image::RgbaImage;

use super::commands::CommandRecorder;
use super::device_info::check_video_memory;
use super::formats::select_format;
use super::texture::{Texture, TextureDescription};
use crate::rid::{DeviceRid, get_device};

/// Indexing by [`TextureId`] is valid once the executor has begun a frame, which allocates the textures.
pub struct GraphResources {
    /// See [`Self::template`].
    templates: Vec<TextureDescription>,
    /// The images of the `minecraft:` resources, by name.
    images: BTreeMap<String, RgbaImage>,
    textures: Vec<Texture>,
    /// By the binding index that the pack declares.
    buffers: BTreeMap<u32, StorageBuffer>,
}

struct StorageBuffer {
    rid: DeviceRid,
    byte_size: u64,
}

impl GraphResources {
    /// Selects the format and usage of each texture. Nothing is allocated until [`Self::resize`].
    pub(super) fn new(graph: &RenderGraph, images: BTreeMap<String, RgbaImage>) -> Result<Self, Diagnostic> {
        let templates = (0..graph.plan.textures.len()).map(|index| create_template(graph, TextureId(index)));
        Ok(Self {
            templates: templates.collect::<Result<_, _>>()?,
            images,
            textures: Vec::new(),
            buffers: BTreeMap::new(),
        })
    }

    /// The description of texture `id`, with one texel and one mip level. It is available before allocation.
    pub fn template(&self, id: TextureId) -> TextureDescription {
        self.templates[id.0]
    }

    /// Allocates each texture and buffer that is missing or has the wrong size for `view_size`. Returns the replaced
    /// textures, which the caller must keep until the geometry renderer no longer refers to them.
    pub(super) fn resize(
        &mut self,
        plan: &FramePlan,
        view_size: [u32; 2],
        commands: &mut CommandRecorder,
    ) -> Result<Vec<Texture>, Diagnostic> {
        check_video_memory(plan, view_size)?;
        let mut replaced_textures = Vec::new();
        for (index, planned) in plan.textures.iter().enumerate() {
            let (size, data) = match &planned.contents {
                Contents::Resource(name) => {
                    let image = &self.images[name];
                    ([image.width(), image.height(), 1], Some(image.as_raw().as_slice()))
                }
                Contents::Data(data) => (planned.size.to_pixels(view_size), Some(&data[..])),
                Contents::Drawn | Contents::Lightmap => (planned.size.to_pixels(view_size), None),
            };
            let level_count =
                if planned.mipmapped && data.is_none() { size[0].max(size[1]).ilog2() + 1 } else { 1 };
            let description = TextureDescription { size, level_count, ..self.templates[index] };
            if self.textures.get(index).is_some_and(|texture| texture.description == description) {
                continue;
            }
            let view_formats = plan.collect_view_formats(TextureId(index));
            let texture = Texture::with_format_views(&planned.name, description, data, &view_formats)?;
            if data.is_none() {
                let is_depth = planned.format.class == NumberClass::Depth;
                let initial_color = [f32::from(is_depth), 0.0, 0.0, 0.0];
                clear_target(&texture, planned.format, initial_color, level_count, commands);
            }
            match self.textures.get_mut(index) {
                Some(existing) => replaced_textures.push(mem::replace(existing, texture)),
                None => self.textures.push(texture),
            }
        }
        for planned in &plan.buffers {
            let byte_size = planned.byte_size(view_size).next_multiple_of(4).max(4);
            if self.buffers.get(&planned.index).is_none_or(|existing| existing.byte_size != byte_size) {
                let rid = create_storage_buffer(byte_size, &planned.initial).ok_or_else(|| {
                    Diagnostic::error(format!(
                        "bufferObject.{} needs {byte_size} bytes, which the GPU could not allocate",
                        planned.index
                    ))
                })?;
                self.buffers.insert(planned.index, StorageBuffer { rid, byte_size });
            }
        }
        Ok(replaced_textures)
    }

    /// Returns the storage buffer that the pack declares as `bufferObject.<index>`.
    pub fn find_buffer(&self, index: u32) -> Result<Rid, Diagnostic> {
        self.buffers.get(&index).map(|buffer| buffer.rid.0).ok_or_else(|| {
            Diagnostic::error(format!(
                "a program uses storage buffer {index}, and there is no bufferObject.{index}"
            ))
        })
    }

    pub(super) fn is_allocated(&self) -> bool {
        self.textures.len() == self.templates.len()
    }
}

impl Index<TextureId> for GraphResources {
    type Output = Texture;

    fn index(&self, id: TextureId) -> &Texture {
        &self.textures[id.0]
    }
}

/// Fills the first `level_count` mip levels of `texture`, whose planned format is `format`, with `color`. A depth
/// attachment is instead filled with 1 at every level.
pub(super) fn clear_target(
    texture: &Texture,
    format: Format,
    mut color: [f32; 4],
    level_count: u32,
    commands: &mut CommandRecorder,
) {
    if texture.description.is_depth_attachment() {
        for &view in texture.level_views() {
            commands.clear_depth(view);
        }
        return;
    }
    // A three-channel target is allocated with four channels, and its alpha must read as 1.
    if format.channel_count() == 3 {
        color[3] = if format.is_integer() { f32::from_bits(1) } else { 1.0 };
    }
    texture.clear(color, level_count);
}

/// Creates a buffer that starts with `initial_data` and is zero after it.
fn create_storage_buffer(byte_size: u64, initial_data: &[u8]) -> Option<DeviceRid> {
    let byte_size = u32::try_from(byte_size).ok()?;
    let mut device = get_device();
    let buffer = DeviceRid::new(device.storage_buffer_create(byte_size))?;
    device.buffer_clear(buffer.0, 0, byte_size);
    if !initial_data.is_empty() {
        device.buffer_update(buffer.0, 0, initial_data.len() as u32, &initial_data.into());
    }
    Some(buffer)
}

fn create_template(graph: &RenderGraph, id: TextureId) -> Result<TextureDescription, Diagnostic> {
    let planned = &graph.plan[id];
    let is_compared =
        graph.chain_passes.iter().flat_map(ChainPass::compared_textures).any(|texture| texture == id)
            || graph.draws().any(|draw| draw.access.compared_textures.contains(&id));
    let mut usage = Usage::SAMPLING_BIT | Usage::CAN_COPY_FROM_BIT | Usage::CAN_COPY_TO_BIT;
    if graph.chain_passes.iter().flat_map(ChainPass::image_textures).any(|texture| texture == id)
        || graph.draws().any(|draw| draw.access.images.contains(&id))
    {
        usage |= Usage::STORAGE_BIT;
    }
    match planned.contents {
        Contents::Drawn if is_compared => usage |= Usage::DEPTH_STENCIL_ATTACHMENT_BIT,
        Contents::Drawn if planned.dimension == Dimension::D2 => usage |= Usage::COLOR_ATTACHMENT_BIT,
        Contents::Lightmap => usage |= Usage::CAN_UPDATE_BIT,
        _ => {}
    }
    // Only a comparison sampler needs a depth format. A color format is faster to write.
    let format =
        if is_compared { Some(DataFormat::D32_SFLOAT) } else { select_format(planned.format, usage) };
    let format = format.ok_or_else(|| {
        Diagnostic::error(format!(
            "this GPU supports no format that can hold {} as {}",
            planned.name, planned.format.name
        ))
    })?;
    Ok(TextureDescription {
        format,
        usage,
        dimension: planned.dimension,
        size: [1; 3],
        level_count: 1,
        is_shared_with_server: graph.draws().any(|draw| draw.access.textures.contains(&id)),
    })
}
