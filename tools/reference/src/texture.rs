//! Textures and samplers.

use std::cell::OnceCell;

use anyhow::{Context, Result, ensure};
use gdiris_pack::plan::{Dimension, SamplerState};
use gdiris_pack::{Format, NumberClass};
use gl::types::GLenum;
use image::RgbaImage;

use crate::context::check_errors;
use crate::object::GlObject;

macro_rules! named_enums {
    ($($name:ident)*) => { &[$((stringify!($name), gl::$name)),*] };
}

const INTERNAL_FORMATS: &[(&str, GLenum)] = named_enums! {
    R8 RG8 RGB8 RGBA8 R16 RG16 RGB16 RGBA16 RGB10_A2 RGB5_A1 R3_G3_B2 RGBA4 RGB565 RGBA2
    R8_SNORM RG8_SNORM RGB8_SNORM RGBA8_SNORM R16_SNORM RG16_SNORM RGB16_SNORM RGBA16_SNORM
    R16F RG16F RGB16F RGBA16F R32F RG32F RGB32F RGBA32F R11F_G11F_B10F RGB9_E5
    R8I RG8I RGB8I RGBA8I R16I RG16I RGB16I RGBA16I R32I RG32I RGB32I RGBA32I
    R8UI RG8UI RGB8UI RGBA8UI R16UI RG16UI RGB16UI RGBA16UI R32UI RG32UI RGB32UI RGBA32UI RGB10_A2UI
    DEPTH_COMPONENT32F
};

fn find_internal_format(format: Format) -> Option<GLenum> {
    INTERNAL_FORMATS
        .iter()
        .find(|(name, _)| *name == format.name)
        .map(|&(_, internal_format)| internal_format)
}

pub(crate) struct Texture {
    pub object: GlObject,
    target: GLenum,
    internal_format: GLenum,
    format: Format,
    pub size: [u32; 3],
    level_count: u32,
    level_framebuffers: OnceCell<Vec<GlObject>>,
}

impl Texture {
    /// Creates a texture with `level_count` mip levels, limited to what `size` allows. It is cleared to 0, or to 1 for
    /// a depth format.
    pub fn new(dimension: Dimension, size: [u32; 3], format: Format, level_count: u32) -> Result<Self> {
        let internal_format =
            find_internal_format(format).with_context(|| format!("OpenGL has no format {}", format.name))?;
        let level_count = level_count.min(size.into_iter().fold(1, u32::max).ilog2() + 1);
        let target = match dimension {
            Dimension::D1 => gl::TEXTURE_1D,
            Dimension::D2 => gl::TEXTURE_2D,
            Dimension::D3 => gl::TEXTURE_3D,
        };
        let object = GlObject::new_texture(target);
        let name = object.name;
        let count = level_count as i32;
        let [width, height, depth] = size.map(u32::cast_signed);
        // SAFETY: no argument is a pointer.
        unsafe {
            match dimension {
                Dimension::D1 => gl::TextureStorage1D(name, count, internal_format, width),
                Dimension::D2 => gl::TextureStorage2D(name, count, internal_format, width, height),
                Dimension::D3 => gl::TextureStorage3D(name, count, internal_format, width, height, depth),
            }
        }
        check_errors(&format!("creating a {width} x {height} x {depth} texture of {}", format.name))?;
        let texture = Self {
            object,
            target,
            internal_format,
            format,
            size,
            level_count,
            level_framebuffers: OnceCell::new(),
        };
        let clear_value = if format.class == NumberClass::Depth { 1.0 } else { 0.0 };
        for level in 0..level_count {
            texture.clear(level, [clear_value; 4]);
        }
        Ok(texture)
    }

    /// Creates an RGBA8 texture from its mip `levels`, which must not be empty.
    pub fn from_images(levels: &[RgbaImage]) -> Result<Self> {
        let size = [levels[0].width(), levels[0].height(), 1];
        let texture = Self::new(Dimension::D2, size, Format::RGBA8, levels.len() as u32)?;
        for (level, image) in (0..).zip(levels) {
            texture.upload(level, image)?;
        }
        Ok(texture)
    }

    pub fn bind(&self, unit: u32, sampler: &GlObject) {
        // SAFETY: no argument is a pointer.
        unsafe {
            gl::BindTextureUnit(unit, self.object.name);
            gl::BindSampler(unit, sampler.name);
        }
    }

    /// Binds the base level as an image. A `declared_format` with the same texel size but another scalar type, such as
    /// `r32i` for an `R32F` texture, is a view of the texel's bits.
    pub fn bind_image(&self, unit: u32, declared_format: Option<Format>) {
        let is_view = |declared: &Format| {
            declared.texel_bytes() == self.format.texel_bytes()
                && declared.class != self.format.class
                && (declared.is_integer() || self.format.is_integer())
        };
        let format =
            declared_format.filter(is_view).and_then(find_internal_format).unwrap_or(self.internal_format);
        // SAFETY: no argument is a pointer.
        unsafe { gl::BindImageTexture(unit, self.object.name, 0, gl::TRUE, 0, gl::READ_WRITE, format) }
    }

    fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|extent| (extent >> level).max(1))
    }

    fn level_bytes(&self, level: u32) -> u64 {
        self.level_size(level).map(u64::from).iter().product::<u64>() * self.format.texel_bytes()
    }

    pub fn size_in_bytes(&self) -> u64 {
        (0..self.level_count).map(|level| self.level_bytes(level)).sum()
    }

    /// Returns the OpenGL pixel format for a transfer with `channel_count` channels.
    fn get_pixel_format(&self, channel_count: usize) -> GLenum {
        match self.format.class {
            NumberClass::Depth => gl::DEPTH_COMPONENT,
            NumberClass::Int | NumberClass::Uint => {
                [gl::RED_INTEGER, gl::RG_INTEGER, gl::RGB_INTEGER, gl::RGBA_INTEGER][channel_count - 1]
            }
            _ => [gl::RED, gl::RG, gl::RGB, gl::RGBA][channel_count - 1],
        }
    }

    /// Returns the OpenGL pixel type for a transfer with `bits` bits per channel.
    fn get_pixel_type(&self, bits: u8) -> GLenum {
        match (self.format.class, bits) {
            (NumberClass::Unorm | NumberClass::Uint, 8) => gl::UNSIGNED_BYTE,
            (NumberClass::Unorm | NumberClass::Uint, 16) => gl::UNSIGNED_SHORT,
            (NumberClass::Snorm | NumberClass::Int, 8) => gl::BYTE,
            (NumberClass::Snorm | NumberClass::Int, 16) => gl::SHORT,
            (NumberClass::Uint, _) => gl::UNSIGNED_INT,
            (NumberClass::Int, _) => gl::INT,
            (_, 16) => gl::HALF_FLOAT,
            _ => gl::FLOAT,
        }
    }

    /// Fills mip `level` with `texels`, which are tightly packed in the texture's format.
    pub fn upload(&self, level: u32, texels: &[u8]) -> Result<()> {
        let is_unpacked = self.format == self.format.widened();
        ensure!(
            is_unpacked && texels.len() as u64 == self.level_bytes(level),
            "cannot upload {} bytes to mip level {level} of a {} texture: expected {} bytes and an unpacked format",
            texels.len(),
            self.format.name,
            self.level_bytes(level)
        );
        let pixel_format = self.get_pixel_format(self.format.channel_count());
        let pixel_type = self.get_pixel_type(self.format.bits[0]);
        let [width, height, depth] = self.level_size(level).map(u32::cast_signed);
        let name = self.object.name;
        let level = level as i32;
        let data = texels.as_ptr().cast();
        // SAFETY: the length was checked above.
        unsafe {
            match self.target {
                gl::TEXTURE_1D => {
                    gl::TextureSubImage1D(name, level, 0, width, pixel_format, pixel_type, data);
                }
                gl::TEXTURE_2D => {
                    gl::TextureSubImage2D(name, level, 0, 0, width, height, pixel_format, pixel_type, data);
                }
                _ => gl::TextureSubImage3D(
                    name,
                    level,
                    0,
                    0,
                    0,
                    width,
                    height,
                    depth,
                    pixel_format,
                    pixel_type,
                    data,
                ),
            }
        }
        Ok(())
    }

    /// Clears mip `level` to `color`. An integer texture receives the bit patterns of the floats.
    pub fn clear(&self, level: u32, color: [f32; 4]) {
        let pixel_format = self.get_pixel_format(4);
        let pixel_type = self.get_pixel_type(32);
        // SAFETY: OpenGL reads at most four channels of 32 bits.
        unsafe {
            gl::ClearTexImage(
                self.object.name,
                level as i32,
                pixel_format,
                pixel_type,
                color.as_ptr().cast(),
            );
        }
    }

    /// Generates each mip level by a bilinear blit of the previous one, as Mesa does. OpenGL leaves the filter to the
    /// driver, and for odd sizes drivers differ enough to change a pack's auto exposure.
    pub fn build_mipmaps(&self) {
        // OpenGL cannot filter integer textures, so their mip levels are left unchanged.
        if self.format.is_integer() {
            return;
        }
        if self.format.class == NumberClass::Depth || self.target != gl::TEXTURE_2D {
            // SAFETY: no argument is a pointer.
            return unsafe { gl::GenerateTextureMipmap(self.object.name) };
        }
        let framebuffers = self.level_framebuffers.get_or_init(|| {
            let create_level_framebuffer = |level| {
                let framebuffer = GlObject::new_framebuffer();
                // SAFETY: no argument is a pointer.
                unsafe {
                    gl::NamedFramebufferTexture(
                        framebuffer.name,
                        gl::COLOR_ATTACHMENT0,
                        self.object.name,
                        level,
                    );
                };
                framebuffer
            };
            (0..self.level_count.cast_signed()).map(create_level_framebuffer).collect()
        });
        let get_level_size = |level: usize| self.size.map(|extent| (extent >> level).max(1).cast_signed());
        for (level, [source, destination]) in framebuffers.array_windows().enumerate() {
            let [width, height, _] = get_level_size(level);
            let [half_width, half_height, _] = get_level_size(level + 1);
            // SAFETY: no argument is a pointer.
            unsafe {
                gl::BlitNamedFramebuffer(
                    source.name,
                    destination.name,
                    0,
                    0,
                    width,
                    height,
                    0,
                    0,
                    half_width,
                    half_height,
                    gl::COLOR_BUFFER_BIT,
                    gl::LINEAR,
                );
            }
        }
    }

    pub fn copy_to(&self, destination: &Self) {
        let [width, height, depth] = self.size.map(u32::cast_signed);
        let from = self.object.name;
        let to = destination.object.name;
        let target = self.target;
        // SAFETY: no argument is a pointer.
        unsafe {
            gl::CopyImageSubData(from, target, 0, 0, 0, 0, to, target, 0, 0, 0, 0, width, height, depth);
        }
    }

    /// Reads mip level 0 as a shader would fetch it, from the bottom row up. Depth is in the red channel.
    pub fn read_texels(&self) -> Vec<[f32; 4]> {
        let channel_count = self.format.channel_count();
        let mut words = vec![0u32; self.size.iter().product::<u32>() as usize * channel_count];
        let pixel_format = self.get_pixel_format(channel_count);
        let pixel_type = self.get_pixel_type(32);
        let bytes = size_of_val(&words[..]);
        // SAFETY: OpenGL receives the buffer's size.
        unsafe {
            gl::GetTextureImage(
                self.object.name,
                0,
                pixel_format,
                pixel_type,
                bytes as i32,
                words.as_mut_ptr().cast(),
            );
        };
        let decode_channel = |word: &u32| match self.format.class {
            NumberClass::Uint => *word as f32,
            NumberClass::Int => word.cast_signed() as f32,
            _ => f32::from_bits(*word),
        };
        let defaults = [0.0, 0.0, 0.0, 1.0];
        let decode_texel = |words: &[u32]| {
            std::array::from_fn(|index| words.get(index).map_or(defaults[index], decode_channel))
        };
        words.chunks(channel_count).map(decode_texel).collect()
    }
}

pub(crate) fn create_sampler(state: SamplerState, is_comparison: bool) -> GlObject {
    let mag_filter = if state.linear { gl::LINEAR } else { gl::NEAREST };
    let min_filter = match (state.mipmaps, state.linear) {
        (true, true) => gl::LINEAR_MIPMAP_LINEAR,
        (true, false) => gl::NEAREST_MIPMAP_LINEAR,
        (false, _) => mag_filter,
    };
    let wrap = if state.repeat { gl::REPEAT } else { gl::CLAMP_TO_EDGE };
    let sampler = GlObject::new_sampler();
    for (parameter, value) in [
        (gl::TEXTURE_MAG_FILTER, mag_filter),
        (gl::TEXTURE_MIN_FILTER, min_filter),
        (gl::TEXTURE_WRAP_S, wrap),
        (gl::TEXTURE_WRAP_T, wrap),
        (gl::TEXTURE_WRAP_R, wrap),
        (gl::TEXTURE_COMPARE_MODE, if is_comparison { gl::COMPARE_REF_TO_TEXTURE } else { gl::NONE }),
        (gl::TEXTURE_COMPARE_FUNC, gl::LEQUAL),
    ] {
        // SAFETY: no argument is a pointer.
        unsafe { gl::SamplerParameteri(sampler.name, parameter, value as i32) }
    }
    sampler
}
