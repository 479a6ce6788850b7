//! Binds uniforms and samplers to shader parameters, whose names are the same in every program.

use gdiris_pack::plan::{Bindings, Dimension, SamplerSource, SamplerState};
use rustc_hash::FxHashMap;

use super::SamplerUse;
use crate::Uniform;
use crate::back::namer::escape_for_godot;
use crate::back::surface_samples::read_surface_sampler;
use crate::error::Result;
use crate::ir::{Module, Opaque, Scalar, Storage, Type, ValueTypeExt};
use crate::transform::{BackingSampler, collect_used_opaques, collect_used_uniforms, lower_texture_samples};

/// Renames each used uniform to its shader parameter, and returns the uniforms with those names.
pub fn bind_uniforms(module: &mut Module, prefix: &str) -> Vec<(Uniform, String)> {
    let mut uniforms = Vec::new();
    for (uniform, variables) in collect_used_uniforms(module) {
        let name = escape_for_godot(format!("{prefix}{}_{}", uniform.ty.name(), uniform.name));
        for variable in variables {
            module.make_external(variable, &name, Storage::Predeclared);
        }
        uniforms.push((uniform, name));
    }
    uniforms
}

/// Replaces each used sampler by a float sampler of the shell or a global one, and returns the global ones.
pub fn bind_samplers(module: &mut Module, bindings: &Bindings, prefix: &str) -> Result<Vec<SamplerUse>> {
    let mut uses = Vec::new();
    let mut backing_samplers = FxHashMap::default();
    for (id, declared) in collect_used_opaques(module) {
        let binding = bindings.sampler(&module[id].name).ok_or_else(|| module[id].create_unbound_error())?;
        let dimension = match declared.dimension_count() {
            Some(1) => Dimension::D1,
            Some(3) => Dimension::D3,
            _ => Dimension::D2,
        };
        let dimensionality = if dimension == Dimension::D3 { "3D" } else { "2D" };
        let sampler_type =
            Type::Opaque(Opaque { is_image: false, scalar: Scalar::Float, dimensionality, is_shadow: false });
        let sampler = match binding.source {
            SamplerSource::Surface(map) => read_surface_sampler(module, map),
            SamplerSource::Texture(texture) => {
                let is_integer = declared.scalar != Scalar::Float;
                let [filter, repeat] = get_sampler_hints(binding.state);
                let name = format!(
                    "{prefix}texture{}_{filter}_{repeat}{}",
                    texture.0,
                    if is_integer { "_bits" } else { "" }
                );
                let storage = Storage::Interface {
                    qualifiers: "global uniform".into(),
                    hints: format!(" : filter_{filter}, repeat_{repeat}"),
                };
                let sampler = module.read_external(&name, sampler_type, storage);
                let sampler_use =
                    SamplerUse { name: binding.name.clone(), global_name: name, dimension, is_integer };
                if !uses.contains(&sampler_use) {
                    uses.push(sampler_use);
                }
                sampler
            }
        };
        backing_samplers.insert(id, BackingSampler { sampler, state: binding.state });
    }
    lower_texture_samples(module, &backing_samplers);
    Ok(uses)
}

/// Returns the suffixes of Godot's `filter_` and `repeat_` hints.
fn get_sampler_hints(state: SamplerState) -> [&'static str; 2] {
    let filter = match (state.linear, state.mipmaps) {
        (false, false) => "nearest",
        (false, true) => "nearest_mipmap",
        (true, false) => "linear",
        (true, true) => "linear_mipmap",
    };
    [filter, if state.repeat { "enable" } else { "disable" }]
}
