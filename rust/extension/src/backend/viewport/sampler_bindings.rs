//! Binds the render graph's textures to the global shader parameters that the spatial shaders sample.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use gdiris_pack::plan::{Contents, Dimension, TextureId};
use gdiris_pack::{Diagnostic, Format, FramePlan, NumberClass};
use gdiris_viewport_codegen::{Batch, BatchDraw, BatchPlan};
use godot::classes::RenderingServer;
use godot::classes::rendering_device::DataFormat;
use godot::prelude::*;

use crate::render::Texture;
use crate::render::formats::is_material_format;
use crate::render::resources::GraphResources;
use crate::render::transfer::{IntegerConversion, Transfers};
use crate::rid::ServerRid;

/// Fields drop in declaration order: `server_texture` must be freed before the `float_copy` that it may refer to.
struct BoundTexture {
    server_texture: ServerRid,
    /// The texture that is bound instead, if materials cannot sample the original's format or dimension.
    float_copy: Option<Texture>,
}

#[derive(Default)]
pub struct GlobalSamplerBindings {
    textures: BTreeMap<TextureId, BoundTexture>,
}

impl GlobalSamplerBindings {
    /// Sets the global parameter of every sampler in `batch_plan`. The parameters must already exist.
    pub fn new(
        batch_plan: &BatchPlan,
        resources: &GraphResources,
        transfers: &mut Transfers,
    ) -> Result<Self, Diagnostic> {
        let mut textures = BTreeMap::new();
        for (sampler, id) in batch_plan.draws().flat_map(BatchDraw::sampled_textures) {
            let bound_texture = match textures.entry(id) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(BoundTexture::new(id, batch_plan.plan(), resources, transfers)?)
                }
            };
            let value = bound_texture.server_texture.0.to_variant();
            RenderingServer::singleton().global_shader_parameter_set(&sampler.global_name, &value);
        }
        Ok(Self { textures })
    }

    /// Updates the float copies of the render targets that `batch` samples.
    pub fn update_float_copies(
        &self,
        batch: &Batch,
        plan: &FramePlan,
        resources: &GraphResources,
        transfers: &mut Transfers,
    ) -> Result<(), Diagnostic> {
        for (&id, bound_texture) in &self.textures {
            if let Some(copy) = &bound_texture.float_copy
                && matches!(plan[id].contents, Contents::Drawn)
                && batch.draws.iter().flat_map(BatchDraw::sampled_textures).any(|(_, sampled)| sampled == id)
            {
                write_float_copy(&resources[id], plan[id].format, copy, transfers)?;
            }
        }
        Ok(())
    }
}

impl BoundTexture {
    fn new(
        id: TextureId,
        plan: &FramePlan,
        resources: &GraphResources,
        transfers: &mut Transfers,
    ) -> Result<Self, Diagnostic> {
        let planned = &plan[id];
        let texture = &resources[id];
        if is_material_format(texture.description.format) && planned.dimension != Dimension::D1 {
            return Ok(Self { server_texture: texture.create_server_texture(), float_copy: None });
        }
        let copy = texture.create_conversion_target(&planned.name, select_copy_format(planned.format))?;
        let server_texture = copy.create_server_texture();
        write_float_copy(texture, planned.format, &copy, transfers)?;
        Ok(Self { server_texture, float_copy: Some(copy) })
    }
}

/// Converts `source`, whose planned format is `format`, into all mip levels of `copy`.
fn write_float_copy(
    source: &Texture,
    format: Format,
    copy: &Texture,
    transfers: &mut Transfers,
) -> Result<(), Diagnostic> {
    transfers.convert_to_float(source, format.class, IntegerConversion::BitCast, copy)?;
    transfers.generate_mipmaps(copy)
}

/// Returns the smallest float format that preserves the channels and the precision of `format`.
fn select_copy_format(format: Format) -> DataFormat {
    match format.class {
        _ if format.channel_count() == 1 && !format.is_integer() => DataFormat::R32_SFLOAT,
        NumberClass::Float if format.bits[0] <= 16 => DataFormat::R16G16B16A16_SFLOAT,
        _ => DataFormat::R32G32B32A32_SFLOAT,
    }
}
