//! The textures from which the shell computes block light and sky light.

use gdiris_scene::analysis::SceneAnalysis;
use glam::Vec4;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;

pub struct LightingTextures {
    pub light_grid: Gd<ImageTexture>,
    pub sky_light: Gd<ImageTexture>,
    /// The parameters of the sky light volume. The last element, which those leave unused, is the interior light.
    pub sky_light_parameters: [Vec4; 4],
}

impl LightingTextures {
    /// Both start as one zero texel, which is no block light and full sky light.
    pub fn new() -> Self {
        let [light_grid, sky_light] = [(); 2].map(|()| {
            let mut texture = ImageTexture::new_gd();
            upload_texels(&mut texture, [1, 1], Format::RGBA8, &[0; 4]);
            texture
        });
        Self { light_grid, sky_light, sky_light_parameters: [Vec4::ZERO; 4] }
    }

    pub fn apply_changes(&mut self, analysis: &SceneAnalysis) {
        if let Some(grid) = analysis.changed_light_grid() {
            upload_texels(&mut self.light_grid, grid.size(), Format::RGBAF, grid.bytes());
        }
        if let Some(volume) = analysis.changed_sky_light() {
            upload_texels(&mut self.sky_light, volume.size(), Format::RGBA8, volume.bytes());
            self.sky_light_parameters = volume.parameters();
        }
        self.sky_light_parameters[3].w = analysis.conditions.interior_light;
    }
}

/// Replacing a texture makes Godot rebuild the uniform set of every material, so one of the same size is updated.
fn upload_texels(texture: &mut Gd<ImageTexture>, size: [u32; 2], format: Format, bytes: &[u8]) {
    let [width, height] = size.map(u32::cast_signed);
    let image = Image::create_from_data(width, height, false, format, &bytes.into());
    if (texture.get_width(), texture.get_height()) == (width, height) {
        texture.update(image.as_ref());
    } else {
        texture.set_image(image.as_ref());
    }
}
