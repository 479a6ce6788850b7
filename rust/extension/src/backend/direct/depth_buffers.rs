//! The depth buffers of the geometry stages. They hold Godot's reversed depth, and are allocated on first use.

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::GeometryStage;
use godot::classes::rendering_device::{DataFormat, TextureUsageBits as Usage};
use godot::prelude::*;

use crate::render::texture::copy_texture;
use crate::render::{Texture, TextureDescription};

pub fn describe_depth_buffer(size: [u32; 2]) -> TextureDescription {
    let usage = Usage::SAMPLING_BIT
        | Usage::DEPTH_STENCIL_ATTACHMENT_BIT
        | Usage::CAN_COPY_FROM_BIT
        | Usage::CAN_COPY_TO_BIT;
    TextureDescription { usage, ..TextureDescription::new_sampled(DataFormat::D32_SFLOAT, size) }
}

#[derive(Default)]
pub struct DepthBuffers {
    shadow: Option<Texture>,
    opaque: Option<Texture>,
    /// Separate, because the opaque depth is read during the translucent stage and when the frame is presented.
    translucent: Option<Texture>,
}

impl DepthBuffers {
    /// Returns the buffer of `stage`, with `size` pixels. It holds the contents of `inherited`, if that is given.
    pub fn prepare_buffer(
        &mut self,
        stage: GeometryStage,
        size: [u32; 2],
        inherited: Option<Rid>,
    ) -> Result<Rid, Diagnostic> {
        let slot = match stage {
            GeometryStage::ShadowOpaque | GeometryStage::ShadowTranslucent => &mut self.shadow,
            GeometryStage::Sky | GeometryStage::Opaque | GeometryStage::Hand => &mut self.opaque,
            GeometryStage::Translucent => &mut self.translucent,
        };
        let description = describe_depth_buffer(size);
        let buffer = match slot {
            Some(texture) if texture.description == description => texture.rid(),
            _ => slot.insert(Texture::new("the depth buffer", description, None)?).rid(),
        };
        if let Some(source) = inherited.filter(|&source| source != buffer) {
            copy_texture(source, buffer, description.size);
        }
        Ok(buffer)
    }
}
