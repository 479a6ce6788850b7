//! The textures that voxel surfaces share: their tiles as an atlas, and the table of blocks.

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::{IdMaps, SurfaceMap};
use gdiris_shell::get_block_attributes;
use gdiris_world::{Atlas, atlas};
use godot::classes::image::Format;
use godot::classes::rendering_device::DataFormat;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
use image::RgbaImage;

use crate::render::{Texture, TextureDescription};
use crate::rid::ServerRid;

const BLOCK_TABLE_WIDTH: usize = 256;

/// A texture that both materials and the chain can read.
pub struct AtlasTexture {
    pub server_texture: ServerRid,
    pub texture: Texture,
}

impl AtlasTexture {
    /// It is created on the device because Godot's own textures have either one mip level or all of them.
    fn new(levels: &[RgbaImage]) -> Result<Self, Diagnostic> {
        let description = TextureDescription {
            level_count: levels.len() as u32,
            is_shared_with_server: true,
            ..TextureDescription::new_sampled(DataFormat::R8G8B8A8_UNORM, levels[0].dimensions().into())
        };
        let data = levels.iter().map(|level| level.as_raw().as_slice()).collect::<Vec<_>>().concat();
        let texture = Texture::new("the block atlas", description, Some(&data))?;
        Ok(Self { server_texture: texture.create_server_texture(), texture })
    }
}

/// The albedo, normal and specular maps of `atlas`. A map that is absent gets one default texel.
pub fn upload_atlas(atlas: Option<&Atlas>) -> Result<[AtlasTexture; 3], Diagnostic> {
    let [albedo, normals, specular] =
        [SurfaceMap::Albedo, SurfaceMap::Normals, SurfaceMap::Specular].map(|map| {
            let default_levels = [RgbaImage::from_pixel(1, 1, atlas::get_default_texel(map).into())];
            AtlasTexture::new(atlas.and_then(|atlas| atlas.mip_levels(map)).unwrap_or(&default_levels))
        });
    Ok([albedo?, normals?, specular?])
}

/// Fills the shell's `iris_blocks`. Index 0 is always no block.
pub fn fill_block_table(table: &mut Gd<ImageTexture>, names: &[String], ids: &IdMaps) {
    let row_count = names.len().div_ceil(BLOCK_TABLE_WIDTH).max(1);
    let get_name = |index: usize| names.get(index).filter(|_| index > 0).map_or("", String::as_str);
    let texels: Vec<_> = (0..row_count * BLOCK_TABLE_WIDTH)
        .map(|index| get_block_attributes(get_name(index), ids))
        .map(|[id, fluid, emission]| [id, fluid, emission, 0.0])
        .collect();
    let data = bytemuck::cast_slice::<_, u8>(&texels).into();
    table.set_image(
        Image::create_from_data(BLOCK_TABLE_WIDTH as i32, row_count as i32, false, Format::RGBAF, &data)
            .as_ref(),
    );
}
