//! Dead step elimination: removes the clears, copies, mipmap generations and depth captures whose results are never
//! read, and then the textures that no remaining step references.

use indexmap::IndexSet;

use super::builder::FrameSteps;
use super::passes::FULL_VIEWPORT;
use crate::plan::liveness::{self, Access};
use crate::plan::{Bindings, Output, SamplerSource, Step, Texture, TextureId, TextureOperation};

/// `overwritten_output_masks` has one mask per program, of the outputs that it writes at every pixel.
pub(super) fn remove_dead_steps(steps: &mut FrameSteps, overwritten_output_masks: &[u8]) {
    let accesses: Vec<_> =
        steps.frame.iter().map(|step| build_access(step, overwritten_output_masks)).collect();
    let mut live = liveness::compute_live_at_end(&accesses, steps.screen);
    for step_list in [&mut steps.frame, &mut steps.setup] {
        step_list.reverse();
        step_list.retain_mut(|step| {
            if let Step::Geometry(pass) = step {
                pass.depth = pass.depth.filter(|&depth| live.contains(depth));
            }
            live.step_backward(&build_access(step, overwritten_output_masks))
        });
        step_list.reverse();
    }
}

fn build_access(step: &Step, overwritten_output_masks: &[u8]) -> Access {
    match step {
        Step::Texture(operation) => Access::Operation(*operation),
        Step::Screen(pass) => {
            let mask =
                if pass.viewport == FULL_VIEWPORT { overwritten_output_masks[pass.program.0] } else { 0 };
            let mut overwrites = Vec::new();
            for (index, output) in pass.outputs.iter().enumerate() {
                if output.blend.is_none() && mask & (1 << index) != 0 {
                    overwrites.push(output.texture);
                }
            }
            build_pass_access([&pass.bindings], overwrites)
        }
        Step::Compute(pass) => build_pass_access([&pass.bindings], Vec::new()),
        Step::Geometry(pass) => {
            build_pass_access(pass.draws.iter().map(|draw| &draw.bindings), Vec::from_iter(pass.depth))
        }
    }
}

fn build_pass_access<'a>(
    all_bindings: impl IntoIterator<Item = &'a Bindings>,
    overwrites: Vec<TextureId>,
) -> Access {
    let mut reads = Vec::new();
    let mut mipmap_reads = Vec::new();
    for bindings in all_bindings {
        reads.extend(bindings.images.iter().map(|image| image.texture));
        for sampler in &bindings.samplers {
            if let SamplerSource::Texture(texture) = sampler.source {
                reads.push(texture);
                if sampler.state.mipmaps {
                    mipmap_reads.push(texture);
                }
            }
        }
    }
    Access::Pass { reads, mipmap_reads, overwrites }
}

/// Returns the textures that `steps` reference, and renumbers the IDs in `steps` to index the result.
pub(super) fn compact_textures(steps: &mut FrameSteps, mut textures: Vec<Texture>) -> Vec<Texture> {
    let mut used_indices = IndexSet::new();
    for step in steps.setup.iter_mut().chain(&mut steps.frame) {
        if let Step::Texture(TextureOperation::GenerateMipmaps(texture)) = step {
            textures[texture.0].mipmapped = true;
        }
        for id in collect_texture_ids(step) {
            id.0 = used_indices.insert_full(id.0).0;
        }
    }
    steps.screen.0 = used_indices.insert_full(steps.screen.0).0;
    used_indices.into_iter().map(|index| textures[index].clone()).collect()
}

fn collect_texture_ids(step: &mut Step) -> Vec<&mut TextureId> {
    match step {
        Step::Texture(
            TextureOperation::Clear { texture, .. } | TextureOperation::GenerateMipmaps(texture),
        ) => {
            vec![texture]
        }
        Step::Texture(TextureOperation::Copy { source, destination }) => vec![source, destination],
        Step::Screen(pass) => iter_pass_texture_ids(&mut pass.bindings, &mut pass.outputs).collect(),
        Step::Compute(pass) => iter_pass_texture_ids(&mut pass.bindings, &mut []).collect(),
        Step::Geometry(pass) => {
            let draw_ids = pass
                .draws
                .iter_mut()
                .flat_map(|draw| iter_pass_texture_ids(&mut draw.bindings, &mut draw.outputs));
            draw_ids.chain(&mut pass.depth).collect()
        }
    }
}

fn iter_pass_texture_ids<'a>(
    bindings: &'a mut Bindings,
    outputs: &'a mut [Output],
) -> impl Iterator<Item = &'a mut TextureId> {
    let sampled = bindings.samplers.iter_mut().filter_map(|sampler| match &mut sampler.source {
        SamplerSource::Texture(texture) => Some(texture),
        SamplerSource::Surface(_) => None,
    });
    let images = bindings.images.iter_mut().map(|image| &mut image.texture);
    sampled.chain(images).chain(outputs.iter_mut().map(|output| &mut output.texture))
}
