//! Assigns descriptor bindings to samplers, images and storage buffers.

use gdiris_pack::plan::Bindings;
use gdiris_pack::{Format, FramePlan, NumberClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BufferUse, ImageUse, SamplerUse};
use crate::back::namer::{NameKind, Namer};
use crate::error::{Result, TranslateError};
use crate::ir::texture::{ParameterRole, TextureAccess, TextureFunction};
use crate::ir::{Module, Op, Opaque, Scalar, Storage, Type, Variable, VariableId};
use crate::transform::{self, BackingSampler, collect_used_opaques, lower_texture_samples};
use crate::valid::run_transform;

#[derive(Default)]
pub struct Resources {
    pub samplers: Vec<SamplerUse>,
    pub images: Vec<ImageUse>,
    pub buffers: Vec<BufferUse>,
}

impl Resources {
    /// The first unused binding. Binding 0 is reserved for the uniform block.
    fn next_binding(&self) -> u32 {
        (1 + self.samplers.len() + self.images.len() + self.buffers.len()) as u32
    }
}

/// Declares each used resource in descriptor set 0. Stages that declare the same resource share its binding.
pub fn bind_resources(module: &mut Module, plan: &FramePlan, bindings: &Bindings) -> Result<Resources> {
    run_transform!(transform::load_sampled_images(module, bindings));
    let mut resources = Resources::default();
    let mut assigned_bindings = FxHashMap::default();
    let mut emulated_samplers = FxHashMap::default();
    let offset_samplers = collect_variable_offset_samplers(module);
    for (id, declared) in collect_used_opaques(module) {
        let variable = module[id].clone();
        let name = variable.name.to_string();
        // Vulkan has no rectangle textures.
        let opaque = if declared.is_rectangle() {
            Opaque { dimensionality: "2D", is_shadow: false, ..declared }
        } else {
            declared
        };
        let next_binding = resources.next_binding();
        let binding = *assigned_bindings.entry((name.clone(), opaque)).or_insert(next_binding);
        let is_new_binding = binding == next_binding;
        let external_name = format!(
            "{}_{binding}",
            Namer::default().create_name(NameKind::Texture, &name).trim_end_matches('_')
        );
        let layout = format!("layout(set = 0, binding = {binding}");
        let storage = |qualifiers| Storage::Interface { qualifiers, hints: String::new() };
        if opaque.is_image {
            let format = bindings
                .image(&name)
                .and_then(|image| image.view_format.or(Some(plan.textures.get(image.texture.0)?.format)));
            let qualifiers = format_image_qualifiers(
                &variable,
                opaque,
                format.ok_or_else(|| variable.create_unbound_error())?,
            )?;
            module.make_external(id, &external_name, storage(format!("{layout}, {qualifiers} uniform")));
            module[id].ty = Type::Opaque(opaque);
            if is_new_binding {
                resources.images.push(ImageUse { name, binding });
            }
            continue;
        }
        let state = bindings.sampler(&name).ok_or_else(|| variable.create_unbound_error())?.state;
        let storage = storage(format!("{layout}) uniform"));
        if declared == opaque {
            module.make_external(id, &external_name, storage);
            if offset_samplers.contains(&id) && !opaque.is_shadow && opaque.dimensionality != "1D" {
                emulated_samplers.insert(id, BackingSampler { sampler: module.read_variable(id), state });
            }
        } else {
            emulated_samplers.insert(
                id,
                BackingSampler {
                    sampler: module.read_external(&external_name, Type::Opaque(opaque), storage),
                    state,
                },
            );
        }
        if is_new_binding {
            resources.samplers.push(SamplerUse { name, binding, is_shadow: opaque.is_shadow });
        }
    }
    lower_texture_samples(module, &emulated_samplers);
    bind_buffers(module, &mut resources);
    Ok(resources)
}

/// Returns the samplers that are read with an offset that is not constant. NVIDIA's OpenGL accepts one in any function,
/// and Vulkan only in a gather.
fn collect_variable_offset_samplers(module: &Module) -> FxHashSet<VariableId> {
    let mut samplers = FxHashSet::default();
    for function in
        module.entry_points().into_iter().flat_map(|entry| module.collect_reachable_functions(entry))
    {
        module.visit_function(function, |call| {
            if let (Op::Builtin(name), [sampler, arguments @ ..]) = (&call.op, &call.args[..])
                && let Some(opaque) = sampler.ty.as_opaque()
                && let Some(function) = TextureFunction::from_name(name)
                && function.access != TextureAccess::Gather
                && (function.parameters(opaque, None).iter().zip(arguments))
                    .any(|((role, _), argument)| *role == ParameterRole::Offset && !argument.is_constant())
            {
                samplers.extend(sampler.as_variable());
            }
        });
    }
    samplers
}

fn bind_buffers(module: &mut Module, resources: &mut Resources) {
    for id in module.collect_used_variables(module.entry_points()) {
        let Storage::Buffer(layout) = &mut module[id].storage else { continue };
        let index = layout.binding.unwrap_or(0);
        let binding = if let Some(buffer) = resources.buffers.iter().find(|buffer| buffer.index == index) {
            buffer.binding
        } else {
            let binding = resources.next_binding();
            resources.buffers.push(BufferUse { index, binding });
            binding
        };
        layout.binding = Some(binding);
        layout.flags.retain(|flag| flag == "std430" || flag == "row_major");
        if !layout.flags.iter().any(|flag| flag == "std430") {
            layout.flags.push("std140".into());
        }
    }
}

/// Returns an image's format qualifier, the closing parenthesis of its layout, and its memory qualifier.
///
/// Vulkan requires the texture's actual `format`, while OpenGL drivers accept any format of the same scalar
/// type.
fn format_image_qualifiers(variable: &Variable, image: Opaque, format: Format) -> Result<String> {
    let Storage::Uniform(layout) = &variable.storage else { return Err(variable.create_unbound_error()) };
    let declared = layout.flags.iter().find(|flag| flag.starts_with('r')).map(ToString::to_string);
    let format_qualifier = if get_scalar_type(format) == image.scalar {
        Some(format_layout_qualifier(format))
    } else {
        declared
    };
    let create_mismatch_error = || {
        TranslateError::new(format!(
            "\"{}\" is a {}, but its texture is {}",
            variable.name,
            image.name(),
            format.name
        ))
    };
    let memory = if layout.is_coherent { " coherent" } else { "" };
    Ok(format!(
        "{}){memory}",
        format_qualifier.ok_or_else(|| create_mismatch_error().at_line(variable.line))?
    ))
}

/// Returns the scalar type through which a shader reads and writes `format`.
pub fn get_scalar_type(format: Format) -> Scalar {
    match format.class {
        NumberClass::Int => Scalar::Int,
        NumberClass::Uint => Scalar::Uint,
        _ => Scalar::Float,
    }
}

/// Returns the GLSL format qualifier. A format that has none is assumed to be allocated as the next wider one
/// that has.
fn format_layout_qualifier(format: Format) -> String {
    let suffix = match format.class {
        NumberClass::Unorm => "",
        NumberClass::Snorm => "_snorm",
        NumberClass::Int => "i",
        NumberClass::Uint => "ui",
        NumberClass::Float | NumberClass::SharedExponent | NumberClass::Depth => "f",
    };
    match format.bits {
        [11, 11, 10, 0] => "r11f_g11f_b10f".into(),
        [10, 10, 10, 2] => format!("rgb10_a2{suffix}"),
        [red, ..] => {
            let channels = ["r", "r", "rg", "rgba", "rgba"][format.channel_count()];
            format!("{channels}{}{suffix}", red.next_power_of_two().max(8))
        }
    }
}
