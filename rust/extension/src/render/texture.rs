//! A texture of the `RenderingDevice`.

use gdiris_pack::plan::Dimension;
use gdiris_pack::{Diagnostic, Format};
use godot::classes::rendering_device::{DataFormat, Limit, TextureType, TextureUsageBits as Usage};
use godot::classes::{RdTextureFormat, RdTextureView, RenderingServer};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::formats::select_format;
use crate::rid::{DeviceRid, ServerRid, get_device, query_render_thread};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureDescription {
    pub format: DataFormat,
    pub usage: Usage,
    pub dimension: Dimension,
    pub size: [u32; 3],
    pub level_count: u32,
    /// Whether [`Texture::create_server_texture`] may be called.
    pub is_shared_with_server: bool,
}

impl TextureDescription {
    /// Describes a 2D texture without mipmaps that is only sampled.
    pub fn new_sampled(format: DataFormat, [width, height]: [u32; 2]) -> Self {
        Self {
            format,
            usage: Usage::SAMPLING_BIT,
            dimension: Dimension::D2,
            size: [width, height, 1],
            level_count: 1,
            is_shared_with_server: false,
        }
    }

    pub fn is_depth_attachment(&self) -> bool {
        self.usage.ord() & Usage::DEPTH_STENCIL_ATTACHMENT_BIT.ord() != 0
    }
}

pub struct Texture {
    pub description: TextureDescription,
    /// See [`Self::level_views`].
    level_views: Vec<Rid>,
    /// Views of the base level in other formats. The device frees them with the texture.
    format_views: Vec<(Format, Rid)>,
    rid: DeviceRid,
}

impl Texture {
    /// `data` holds every mip level, largest first. `name` appears in error messages.
    pub fn new(name: &str, description: TextureDescription, data: Option<&[u8]>) -> Result<Self, Diagnostic> {
        Self::with_format_views(name, description, data, &[])
    }

    /// Like [`Self::new`], and creates a view for [`Self::get_image_view`] in each of `view_formats`.
    pub fn with_format_views(
        name: &str,
        description: TextureDescription,
        data: Option<&[u8]>,
        view_formats: &[Format],
    ) -> Result<Self, Diagnostic> {
        let TextureDescription { size: [width, height, depth], level_count, .. } = description;
        let mut device = get_device();
        let (texture_type, limit) = match description.dimension {
            Dimension::D1 => (TextureType::TYPE_1D, Limit::MAX_TEXTURE_SIZE_1D),
            Dimension::D2 => (TextureType::TYPE_2D, Limit::MAX_TEXTURE_SIZE_2D),
            Dimension::D3 => (TextureType::TYPE_3D, Limit::MAX_TEXTURE_SIZE_3D),
        };
        let create_error =
            |reason: &str| Diagnostic::error(format!("{name} is {width} x {height} x {depth}, and {reason}"));
        let max_extent = device.limit_get(limit);
        if u64::from(width.max(height).max(depth)) > max_extent {
            return Err(create_error(&format!("this GPU allows at most {max_extent} in each dimension")));
        }

        let mut format = RdTextureFormat::new_gd();
        format.set_texture_type(texture_type);
        format.set_format(description.format);
        format.set_width(width);
        format.set_height(height);
        format.set_depth(depth);
        format.set_mipmaps(level_count);
        format.set_usage_bits(description.usage);
        if description.is_shared_with_server && description.format == DataFormat::R8G8B8A8_UNORM {
            // The server always creates an sRGB view of an RGBA8 texture.
            format.add_shareable_format(DataFormat::R8G8B8A8_UNORM);
            format.add_shareable_format(DataFormat::R8G8B8A8_SRGB);
        }
        let view_formats: Vec<_> = view_formats
            .iter()
            .filter_map(|&format| Some((format, select_format(format, Usage::STORAGE_BIT)?)))
            .collect();
        if !view_formats.is_empty() {
            format.add_shareable_format(description.format);
        }
        for &(_, device_format) in &view_formats {
            format.add_shareable_format(device_format);
        }
        let view = RdTextureView::new_gd();
        let layers: Array<PackedByteArray> = data.into_iter().map(PackedByteArray::from).collect();
        let rid = DeviceRid::new(device.texture_create_ex(&format, &view).data(&layers).done())
            .ok_or_else(|| create_error("the GPU could not allocate it"))?;
        let level_views = if level_count > 1 && data.is_none() {
            (0..level_count)
                .map(|level| device.texture_create_shared_from_slice(&view, rid.0, 0, level))
                .collect()
        } else {
            vec![rid.0]
        };
        let create_format_view = |(format, device_format)| {
            let mut view = RdTextureView::new_gd();
            view.set_format_override(device_format);
            if level_count > 1 {
                (format, device.texture_create_shared_from_slice(&view, rid.0, 0, 0))
            } else {
                (format, device.texture_create_shared(&view, rid.0))
            }
        };
        let format_views = view_formats.into_iter().map(create_format_view).collect();
        Ok(Self { description, level_views, format_views, rid })
    }

    pub fn rid(&self) -> Rid {
        self.rid.0
    }

    /// A view of each mip level, for use as an attachment or image. For a texture that has one level or was created
    /// with data, this is only the texture itself.
    pub fn level_views(&self) -> &[Rid] {
        &self.level_views
    }

    pub fn base_level_view(&self) -> Rid {
        self.level_views[0]
    }

    /// The base level as a storage image, in `view_format` or else in the texture's own format.
    pub fn get_image_view(&self, view_format: Option<Format>) -> Rid {
        let view = self.format_views.iter().find(|&&(format, _)| Some(format) == view_format);
        view.map_or(self.base_level_view(), |&(_, view)| view)
    }

    /// Creates an uninitialized texture of the same size in the float `format`, as the destination of
    /// [`Transfers::convert_to_float`](super::transfer::Transfers::convert_to_float). A 1D texture gives a 2D texture.
    pub fn create_conversion_target(&self, name: &str, format: DataFormat) -> Result<Self, Diagnostic> {
        let usage = Usage::SAMPLING_BIT | Usage::STORAGE_BIT | Usage::CAN_COPY_FROM_BIT;
        let (dimension, usage) = match self.description.dimension {
            Dimension::D3 => (Dimension::D3, usage),
            Dimension::D1 | Dimension::D2 => (Dimension::D2, usage | Usage::COLOR_ATTACHMENT_BIT),
        };
        Self::new(name, TextureDescription { format, usage, dimension, ..self.description }, None)
    }

    /// Creates a `RenderingServer` texture through which materials can sample this one. It must be dropped first.
    pub fn create_server_texture(&self) -> ServerRid {
        // `texture_rd_create` runs on the calling thread, but is only valid on the render thread.
        let rid = self.rid();
        let server_texture =
            query_render_thread(move || Some(RenderingServer::singleton().texture_rd_create(rid)));
        ServerRid(server_texture.unwrap_or(Rid::Invalid))
    }

    /// Fills the first `level_count` mip levels with a color.
    pub fn clear(&self, [red, green, blue, alpha]: [f32; 4], level_count: u32) {
        get_device().texture_clear(
            self.rid(),
            Color::from_rgba(red, green, blue, alpha),
            0,
            level_count,
            0,
            1,
        );
    }
}

/// Copies the base level of `source` to `destination`. Both must have the same format and the given size.
pub fn copy_texture(source: Rid, destination: Rid, [width, height, depth]: [u32; 3]) {
    let size = Vector3::new(width as f32, height as f32, depth as f32);
    get_device().texture_copy(source, destination, Vector3::ZERO, Vector3::ZERO, size, 0, 0, 0, 0);
}
