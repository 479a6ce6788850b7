//! The textures and storage buffers of a plan, and the framebuffers that render to them.

use std::fs;
use std::ops::Index;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gdiris_pack::plan::{self, Contents, Dimension, Output, StorageBuffer, TextureId};
use gdiris_pack::{Format, FramePlan};
use gdiris_world::create_resource_placeholder;

use crate::object::GlObject;
use crate::texture::Texture;

pub(crate) struct Resources {
    textures: Vec<Texture>,
    /// The binding index, the size in bytes and the object of each storage buffer.
    buffers: Vec<(u32, u64, GlObject)>,
    /// The depth attachments of the main pass and the shadow pass. The plan's depth textures are copies of these.
    view_depth: Texture,
    shadow_depth: Option<Texture>,
}

impl Resources {
    pub fn new(plan: &FramePlan, view_size: [u32; 2]) -> Result<Self> {
        let create_with_context = |texture: &plan::Texture| {
            create_texture(texture, view_size).with_context(|| texture.name.clone())
        };
        let create_depth =
            |[width, height]: [u32; 2]| Texture::new(Dimension::D2, [width, height, 1], Format::DEPTH, 1);
        let casts_shadows = plan
            .steps
            .iter()
            .any(|step| matches!(step, plan::Step::Geometry(pass) if pass.stage.is_shadow()));
        Ok(Self {
            textures: plan.textures.iter().map(create_with_context).collect::<Result<_>>()?,
            buffers: plan
                .buffers
                .iter()
                .map(|buffer| {
                    (buffer.index, buffer.byte_size(view_size), create_and_bind_buffer(buffer, view_size))
                })
                .collect(),
            view_depth: create_depth(view_size)?,
            shadow_depth: casts_shadows
                .then(|| create_depth([plan.settings.shadow.resolution; 2]))
                .transpose()?,
        })
    }

    pub fn get_depth_texture(&self, stage: plan::GeometryStage) -> &Texture {
        self.shadow_depth.as_ref().filter(|_| stage.is_shadow()).unwrap_or(&self.view_depth)
    }

    pub fn find_buffer(&self, index: u32) -> Option<&GlObject> {
        self.buffers.iter().find(|(binding, ..)| *binding == index).map(|(.., buffer)| buffer)
    }

    pub fn size_in_bytes(&self) -> u64 {
        let textures = self.textures.iter().chain([&self.view_depth]).chain(&self.shadow_depth);
        textures.map(Texture::size_in_bytes).chain(self.buffers.iter().map(|&(_, bytes, _)| bytes)).sum()
    }

    /// Writes each 2D render target to `directory` as `<name>.bin`: the width and height as `u32`, then RGBA `f32`
    /// texels from the bottom row up.
    pub fn dump_render_targets(&self, plan: &FramePlan, directory: &Path) -> std::io::Result<()> {
        fs::create_dir_all(directory)?;
        for (descriptor, texture) in plan.textures.iter().zip(&self.textures) {
            if matches!(descriptor.contents, Contents::Drawn) && descriptor.dimension == Dimension::D2 {
                let texels = texture.read_texels();
                let bytes: [&[u8]; 2] =
                    [bytemuck::cast_slice(&texture.size[..2]), bytemuck::cast_slice(&texels)];
                fs::write(
                    directory.join(format!("{}.bin", descriptor.name.replace(['/', '\\'], "_"))),
                    bytes.concat(),
                )?;
            }
        }
        Ok(())
    }
}

impl Index<TextureId> for Resources {
    type Output = Texture;

    fn index(&self, id: TextureId) -> &Texture {
        &self.textures[id.0]
    }
}

fn create_texture(descriptor: &plan::Texture, view_size: [u32; 2]) -> Result<Texture> {
    if let Contents::Resource(name) = &descriptor.contents {
        return Texture::from_images(&[create_resource_placeholder(name)]);
    }
    let level_count = if descriptor.mipmapped { u32::MAX } else { 1 };
    let texture = Texture::new(
        descriptor.dimension,
        descriptor.size.to_pixels(view_size),
        descriptor.format,
        level_count,
    )?;
    if let Contents::Data(texels) = &descriptor.contents {
        texture.upload(0, texels)?;
        texture.build_mipmaps();
    }
    Ok(texture)
}

fn create_and_bind_buffer(descriptor: &StorageBuffer, view_size: [u32; 2]) -> GlObject {
    let mut bytes = descriptor.initial.to_vec();
    bytes.resize(descriptor.byte_size(view_size) as usize, 0);
    let buffer = GlObject::new_buffer(&bytes);
    // SAFETY: no argument is a pointer.
    unsafe { gl::BindBufferBase(gl::SHADER_STORAGE_BUFFER, descriptor.index, buffer.name) };
    buffer
}

/// The framebuffer and the blend state of one draw.
pub(crate) struct RenderTarget {
    framebuffer: GlObject,
    outputs: Vec<Output>,
    size: [u32; 2],
}

impl RenderTarget {
    pub fn new(resources: &Resources, outputs: &[Output], depth: Option<&Texture>) -> Result<Self> {
        let framebuffer = GlObject::new_framebuffer();
        let colors = outputs.iter().map(|output| &resources[output.texture]);
        let attachments: Vec<_> = (gl::COLOR_ATTACHMENT0..).take(outputs.len()).collect();
        let [width, height, _] = colors.clone().chain(depth).next().map_or([1; 3], |texture| texture.size);
        let attached_textures =
            attachments.iter().copied().zip(colors).chain(depth.map(|depth| (gl::DEPTH_ATTACHMENT, depth)));
        // SAFETY: the list of attachments is given with its length.
        let status = unsafe {
            for (attachment, texture) in attached_textures {
                gl::NamedFramebufferTexture(framebuffer.name, attachment, texture.object.name, 0);
            }
            gl::NamedFramebufferDrawBuffers(framebuffer.name, attachments.len() as i32, attachments.as_ptr());
            gl::CheckNamedFramebufferStatus(framebuffer.name, gl::DRAW_FRAMEBUFFER)
        };
        ensure!(status == gl::FRAMEBUFFER_COMPLETE, "the framebuffer is incomplete (status {status:#x})");
        Ok(Self { framebuffer, outputs: outputs.into(), size: [width, height] })
    }

    /// Binds the framebuffer and sets the blend state. `viewport` is x, y, width and height, as fractions of the target
    /// size.
    pub fn bind(&self, viewport: [f32; 4]) {
        let [x, y, width, height] =
            std::array::from_fn(|index| (viewport[index] * self.size[index % 2] as f32) as i32);
        // SAFETY: no argument is a pointer.
        unsafe {
            gl::BindFramebuffer(gl::DRAW_FRAMEBUFFER, self.framebuffer.name);
            gl::Viewport(x, y, width, height);
            gl::Disable(gl::BLEND);
            for (index, output) in (0..).zip(&self.outputs) {
                if let Some([source, destination, source_alpha, destination_alpha]) =
                    get_blend_factors(output)
                {
                    gl::Enablei(gl::BLEND, index);
                    gl::BlendFuncSeparatei(index, source, destination, source_alpha, destination_alpha);
                }
            }
        }
    }
}

pub(crate) fn get_blend_factors(output: &Output) -> Option<[u32; 4]> {
    let blend = output.blend?;
    Some(
        [blend.source, blend.destination, blend.source_alpha, blend.destination_alpha]
            .map(|factor| factor as u32),
    )
}
