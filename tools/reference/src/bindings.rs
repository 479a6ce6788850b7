//! Binds a program's uniforms, samplers and images to their sources for one draw or dispatch.

use std::rc::Rc;

use gdiris_pack::Format;
use gdiris_pack::plan::{Bindings, SamplerSource, SamplerState, TextureId};
use gdiris_world::{Slot, Uniforms};
use glam::Mat4;

use crate::draw_state::{self, DrawState, Formula, MESH_MATRIX};
use crate::geometry::SurfaceTextures;
use crate::object::GlObject;
use crate::program::{Program, Uniform, strip_name_prefix};
use crate::resources::Resources;
use crate::texture::create_sampler;

/// The sampler state that Minecraft uses for the atlas. The sky's textures use it too, and have a single mip level.
const SURFACE_SAMPLER_STATE: SamplerState = SamplerState { linear: false, mipmaps: true, repeat: true };

enum UniformSource {
    Frame(Slot),
    Draw(Formula),
    Sampler { unit: u32, source: SamplerSource, sampler: GlObject },
    Image { unit: u32, texture: TextureId, declared_format: Option<Format> },
}

pub(crate) struct ProgramBindings {
    pub program: Rc<Program>,
    inputs: Vec<(Uniform, UniformSource)>,
    mesh_matrix: Option<Uniform>,
}

impl ProgramBindings {
    /// Resolves the source of each active uniform of `program`. A uniform without a source keeps its initial value.
    pub fn new(program: Rc<Program>, bindings: &Bindings, find_slot: impl Fn(&str) -> Option<Slot>) -> Self {
        let mut texture_units = 0..;
        let mut image_units = 0..;
        let mut resolve_input = |uniform: &Uniform| {
            let name = uniform.name.as_str();
            if uniform.value_type().is_some() {
                return draw_state::find_formula(name)
                    .map(UniformSource::Draw)
                    .or_else(|| find_slot(name).map(UniformSource::Frame));
            }
            if let Some(image) = bindings.image(name) {
                let declared_format = program.image_formats.get(name).copied();
                return Some(UniformSource::Image {
                    unit: image_units.next()?,
                    texture: image.texture,
                    declared_format,
                });
            }
            let binding =
                bindings.samplers.iter().find(|binding| strip_name_prefix(&binding.name) == name)?;
            let state = if matches!(binding.source, SamplerSource::Surface(_)) {
                SURFACE_SAMPLER_STATE
            } else {
                binding.state
            };
            let sampler = create_sampler(state, binding.is_depth && uniform.is_shadow_sampler());
            Some(UniformSource::Sampler { unit: texture_units.next()?, source: binding.source, sampler })
        };
        let inputs = program
            .uniforms
            .iter()
            .filter_map(|uniform| Some((uniform.clone(), resolve_input(uniform)?)))
            .collect();
        let mesh_matrix = program.find_uniform(MESH_MATRIX).cloned();
        Self { program, inputs, mesh_matrix }
    }

    pub fn bind(
        &self,
        resources: &Resources,
        surface: &SurfaceTextures,
        uniforms: &Uniforms,
        state: &DrawState,
    ) {
        self.program.bind();
        for (uniform, input) in &self.inputs {
            match *input {
                UniformSource::Frame(slot) => uniform.set(uniforms.get(slot)),
                UniformSource::Draw(formula) => uniform.set(&formula(state)),
                UniformSource::Sampler { unit, source, ref sampler } => {
                    uniform.set_unit(unit);
                    match source {
                        SamplerSource::Texture(id) => resources[id].bind(unit, sampler),
                        SamplerSource::Surface(map) => surface.texture(map).bind(unit, sampler),
                    }
                }
                UniformSource::Image { unit, texture, declared_format } => {
                    uniform.set_unit(unit);
                    resources[texture].bind_image(unit, declared_format);
                }
            }
        }
    }

    /// Sets the model matrix of the next mesh. Requires a preceding call of [`Self::bind`].
    pub fn set_mesh_transform(&self, transform: Mat4) {
        if let Some(uniform) = &self.mesh_matrix {
            uniform.set(&draw_state::encode_matrix(transform));
        }
    }
}
