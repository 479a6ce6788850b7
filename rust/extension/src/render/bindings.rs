//! Resolves the resources of a program that was translated to GLSL.

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::{Bindings, SamplerSource};
use gdiris_translate::back::vulkan::TranslatedProgram;
use godot::prelude::*;

use super::commands::BindingResource;
use super::resources::GraphResources;

/// Returns the contents of descriptor set 0. `block_atlas` is indexed by [`gdiris_pack::plan::SurfaceMap`].
pub fn collect_program_bindings<Code>(
    program: &TranslatedProgram<Code>,
    plan_bindings: &Bindings,
    uniform_buffer: Option<Rid>,
    resources: &GraphResources,
    block_atlas: [Rid; 3],
) -> Result<Vec<(u32, BindingResource)>, Diagnostic> {
    let create_unbound_error = |name| Diagnostic::error(format!("no texture is bound to {name}"));
    let mut bindings = Vec::new();
    if let Some(buffer) = uniform_buffer {
        bindings.push((0, BindingResource::UniformBuffer(buffer)));
    }
    for sampler in &program.samplers {
        let binding =
            plan_bindings.sampler(&sampler.name).ok_or_else(|| create_unbound_error(&sampler.name))?;
        let texture = match binding.source {
            SamplerSource::Texture(texture) => resources[texture].rid(),
            SamplerSource::Surface(map) => block_atlas[map as usize],
        };
        let resource =
            BindingResource::Sampled { texture, state: binding.state, compares_depth: sampler.is_shadow };
        bindings.push((sampler.binding, resource));
    }
    for image in &program.images {
        let binding = plan_bindings.image(&image.name).ok_or_else(|| create_unbound_error(&image.name))?;
        bindings.push((
            image.binding,
            BindingResource::Image(resources[binding.texture].get_image_view(binding.view_format)),
        ));
    }
    for buffer in &program.buffers {
        bindings.push((buffer.binding, BindingResource::StorageBuffer(resources.find_buffer(buffer.index)?)));
    }
    Ok(bindings)
}
