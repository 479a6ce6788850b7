//! Creates a pack's custom textures: PNG files, raw files, game resources and noise.

mod raw;

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder};
pub(crate) use raw::{PixelLayout, RawTexture};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::diagnostic::{Warnings, check_byte_limit};
use crate::files::{File, Files, create_read_error};
use crate::plan::{Contents, Dimension, Extent, SamplerState, Size, SurfaceMap, Texture};
use crate::{Diagnostic, Format, Location, Result, limits};

/// The right-hand side of a `texture.` or `customTexture.` entry.
pub(crate) struct TextureSource {
    pub path: String,
    pub raw: Option<RawTexture>,
    pub location: Location,
}

pub(crate) enum TextureOrigin<'a> {
    File(&'a File),
    Lightmap,
    Atlas(SurfaceMap),
    /// Any other game resource.
    Resource,
}

impl TextureSource {
    pub fn dimension(&self) -> Dimension {
        self.raw.map_or(Dimension::D2, |raw| raw.dimension)
    }

    /// Returns `None` if the path names a file that the pack does not have.
    pub fn resolve_origin<'a>(&self, files: &'a Files) -> Option<TextureOrigin<'a>> {
        let Some((_, resource)) = self.path.split_once(':') else {
            return files.get(&self.path).map(TextureOrigin::File);
        };
        Some(match resource.strip_suffix(".png").unwrap_or(resource) {
            "dynamic/lightmap_1" | "dynamic/light_map_1" => TextureOrigin::Lightmap,
            "textures/atlas/blocks" => TextureOrigin::Atlas(SurfaceMap::Albedo),
            "textures/atlas/blocks_n" => TextureOrigin::Atlas(SurfaceMap::Normals),
            "textures/atlas/blocks_s" => TextureOrigin::Atlas(SurfaceMap::Specular),
            _ => TextureOrigin::Resource,
        })
    }
}

/// Decodes textures and enforces the limit on their total size.
#[derive(Default)]
pub(crate) struct TextureDecoder {
    total_bytes: u64,
    /// `blur` and `clamp` of each `.mcmeta` read so far.
    metadata: FxHashMap<SmolStr, [Option<bool>; 2]>,
}

impl TextureDecoder {
    pub fn decode_texture(&mut self, name: &str, file: &File, raw: Option<RawTexture>) -> Result<Texture> {
        if let Some(raw) = raw {
            return self.create_data_texture(name, raw.dimension, raw.extents, raw.format.widened(), || {
                raw.convert_texels(file)
            });
        }
        let to_png_error = |cause| create_read_error(format_args!("{} as a PNG", file.path), cause);
        let png =
            image::codecs::png::PngDecoder::with_limits(Cursor::new(&file.bytes), image::Limits::default());
        let png = png.map_err(to_png_error)?;
        let (width, height) = png.dimensions();
        // Check the decoded size too, because a 16-bit image is twice as large before its conversion to RGBA8.
        check_byte_limit(&file.path, png.total_bytes(), limits::MAX_TEXTURE_DATA_BYTES)?;
        self.create_data_texture(name, Dimension::D2, [width, height, 1], Format::RGBA8, || {
            Ok(DynamicImage::from_decoder(png).map_err(to_png_error)?.into_rgba8().into_raw())
        })
    }

    /// Returns the sampler state for `source`: linear and clamped for a raw file, nearest and repeating for an image.
    /// An `.mcmeta` file next to it overrides both.
    pub fn get_sampler_state(
        &mut self,
        source: &TextureSource,
        files: &Files,
        warnings: &mut Warnings,
    ) -> SamplerState {
        let flags = files.get(&format!("{}.mcmeta", source.path)).map(|file| {
            *self.metadata.entry(file.path.clone()).or_insert_with(|| {
                read_metadata(file).unwrap_or_else(|error| {
                    warnings.extend([error]);
                    [None; 2]
                })
            })
        });
        let [blur, clamp] = flags.unwrap_or_default().map(|flag| flag.unwrap_or(source.raw.is_some()));
        SamplerState { linear: blur, mipmaps: false, repeat: !clamp }
    }

    /// Generates deterministic white noise of `resolution` × `resolution` texels.
    pub fn generate_noise(&mut self, resolution: u32) -> Result<Texture> {
        let hash_texel = |index: u32| {
            // The MurmurHash3 finalizer.
            let mut hash = index.wrapping_add(1).wrapping_mul(0x9e37_79b9);
            hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
            hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
            (hash ^ hash >> 16 | 0xff00_0000).to_le_bytes()
        };
        self.create_data_texture(
            "noisetex",
            Dimension::D2,
            [resolution, resolution, 1],
            Format::RGBA8,
            || Ok((0..resolution * resolution).flat_map(hash_texel).collect()),
        )
    }

    fn create_data_texture(
        &mut self,
        name: &str,
        dimension: Dimension,
        extents: [u32; 3],
        format: Format,
        load_texels: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Texture> {
        let texture = Texture { dimension, ..create_render_target(name, Size::fixed(extents), format) };
        check_texture_extents(&texture)?;
        self.total_bytes += texture.byte_size(limits::REFERENCE_VIEW);
        check_byte_limit(
            &format!("with {name}, the pack's texture data"),
            self.total_bytes,
            limits::MAX_TEXTURE_DATA_BYTES,
        )?;
        Ok(Texture { contents: Contents::Data(load_texels()?.into()), ..texture })
    }
}

fn read_metadata(file: &File) -> Result<[Option<bool>; 2]> {
    check_byte_limit(&file.path, file.bytes.len() as u64, limits::MAX_METADATA_BYTES)?;
    let json: serde_json::Value = serde_json::from_str(&file.text()?).map_err(|error| {
        create_read_error("the file as JSON", &error).at(file.locate_line(error.line() as u32))
    })?;
    Ok(["blur", "clamp"].map(|name| json["texture"][name].as_bool()))
}

/// Describes a 2D texture without mipmaps that steps write.
pub(crate) fn create_render_target(name: impl Into<String>, size: Size, format: Format) -> Texture {
    Texture {
        name: name.into(),
        dimension: Dimension::D2,
        size,
        format,
        mipmapped: false,
        contents: Contents::Drawn,
    }
}

pub(crate) fn check_texture_extents(texture: &Texture) -> Result<()> {
    let Texture { name, size, .. } = texture;
    let limit = if texture.dimension == Dimension::D3 {
        limits::MAX_3D_TEXTURE_EXTENT
    } else {
        limits::MAX_TEXTURE_EXTENT
    };
    for extent in [size.width, size.height, Extent::Pixels(size.depth)] {
        match extent {
            Extent::Pixels(pixels) if pixels > limit => {
                return Err(Diagnostic::limit_exceeded(
                    &format!("{name} has an extent of {pixels} pixels"),
                    limit,
                ));
            }
            Extent::Relative(factor) if factor > limits::MAX_RELATIVE_EXTENT => {
                let problem = format!("{name} is {factor} times as large as the view");
                return Err(Diagnostic::limit_exceeded(&problem, limits::MAX_RELATIVE_EXTENT));
            }
            _ => {}
        }
    }
    Ok(())
}
