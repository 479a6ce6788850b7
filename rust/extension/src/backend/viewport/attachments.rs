//! The intermediate attachments of a batch's SubViewports, and the draws that resolve and clear them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use gdiris_pack::Diagnostic;
use gdiris_viewport_codegen::{ActiveDrawMask, AttachmentFormat, Batch, Resolve, ResolveMode};
use godot::classes::rendering_device::{BlendFactor, DataFormat, TextureSamples, TextureUsageBits as Usage};
use godot::classes::{RenderSceneBuffersConfiguration, RenderSceneBuffersRd};
use godot::obj::EngineBitfield;
use godot::prelude::*;
use rayon::prelude::*;

use crate::render::TextureDescription;
use crate::render::commands::{BindingResource, CommandRecorder, DrawCommand, NEAREST_SAMPLER};
use crate::render::pipeline::{DepthStencilMode, Pipeline, RasterState};
use crate::render::resources::GraphResources;
use crate::render::texture::copy_texture;
use crate::rid::get_device;

/// The context and the names under which Godot's Forward+ renderer looks up the buffers that it draws to.
const BUFFER_CONTEXT: &str = "render_buffers";
const COLOR_BUFFER_NAME: &str = "color";
const DEPTH_BUFFER_NAME: &str = "depth";

const CLEAR_SHADER: &str =
    "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(0.0); }";

struct PassAttachments {
    format: AttachmentFormat,
    /// The viewport's `RenderSceneBuffersRD`, which Godot reveals only when it draws the viewport.
    scene_buffers: Option<InstanceId>,
    size: [u32; 2],
    color_buffer: Rid,
    depth_buffer: Rid,
    /// Whether the pass blends with the color buffer, which must therefore be zero before the pass.
    is_accumulating: bool,
    needs_clear: bool,
}

/// The result of [`BatchAttachments::prepare_passes`].
pub enum AttachmentStatus {
    /// Godot has not yet drawn the viewport of an active pass, so its buffers cannot be replaced.
    Unavailable,
    /// At least one pass has new textures.
    Replaced,
    Unchanged,
}

pub struct BatchAttachments {
    passes: Vec<PassAttachments>,
    /// One for each of the batch's resolves.
    resolve_pipelines: Vec<Pipeline>,
}

impl BatchAttachments {
    /// Compiles the resolves of `batch`. The attachments are allocated by [`Self::prepare_passes`].
    pub fn new(batch: &Batch, resources: &GraphResources) -> Result<Self, Diagnostic> {
        let create_pass = |(pass_index, format)| PassAttachments {
            format,
            scene_buffers: None,
            size: [0; 2],
            color_buffer: Rid::Invalid,
            depth_buffer: Rid::Invalid,
            is_accumulating: batch.packing.is_accumulating(pass_index),
            needs_clear: false,
        };
        let resolve_pipelines =
            batch.resolves.par_iter().map(|resolve| create_resolve_pipeline(resolve, resources));
        Ok(Self {
            passes: batch.packing.attachment_formats().into_iter().enumerate().map(create_pass).collect(),
            resolve_pipelines: resolve_pipelines.collect::<Result<_, _>>()?,
        })
    }

    /// Records that Godot has drawn pass `pass_index` into `scene_buffers`.
    pub fn mark_pass_drawn(&mut self, pass_index: usize, scene_buffers: &Gd<RenderSceneBuffersRd>) {
        let pass = &mut self.passes[pass_index];
        pass.scene_buffers = Some(scene_buffers.instance_id());
        pass.needs_clear = pass.is_accumulating;
    }

    /// Ensures that each pass in `mask` has attachments of `size`, and clears those that need it.
    pub fn prepare_passes(&mut self, mask: ActiveDrawMask, size: [u32; 2]) -> AttachmentStatus {
        let mut status = AttachmentStatus::Unchanged;
        for pass_index in mask.passes() {
            let pass = &mut self.passes[pass_index];
            let Some(Ok(mut scene_buffers)) = pass.scene_buffers.map(Gd::try_from_instance_id) else {
                return AttachmentStatus::Unavailable;
            };
            // Godot frees the attachments and creates its default buffers whenever the viewport is reconfigured.
            if pass.size != size || !get_device().texture_is_valid(pass.color_buffer) {
                [pass.color_buffer, pass.depth_buffer] =
                    replace_buffers(&mut scene_buffers, pass.format, size);
                pass.size = size;
                pass.needs_clear = true;
                status = AttachmentStatus::Replaced;
            }
            if mem::take(&mut pass.needs_clear) {
                get_device().texture_clear(pass.color_buffer, Color::TRANSPARENT_BLACK, 0, 1, 0, 1);
            }
        }
        status
    }

    pub fn depth_buffer(&self, pass_index: usize) -> Rid {
        self.passes[pass_index].depth_buffer
    }

    /// Copies `source`, the depth buffer of an earlier batch, to the depth buffer of pass `pass_index`.
    pub fn copy_depth_into_pass(&self, source: Rid, pass_index: usize) {
        let PassAttachments { depth_buffer, size: [width, height], .. } = self.passes[pass_index];
        copy_texture(source, depth_buffer, [width, height, 1]);
    }

    /// Records each resolve of `batch` that has an active draw in `mask`.
    pub fn resolve_targets(
        &mut self,
        batch: &Batch,
        mask: ActiveDrawMask,
        resources: &GraphResources,
        commands: &mut CommandRecorder,
    ) {
        let Some(first_pass) = mask.passes().next() else { return };
        for (resolve, pipeline) in batch.resolves.iter().zip(&mut self.resolve_pipelines) {
            if !resolve.draw_indices.iter().any(|&draw_index| mask.has_draw(draw_index)) {
                continue;
            }
            let mut targets: Vec<_> =
                resolve.targets.iter().map(|&target| resources[target].base_level_view()).collect();
            targets.push(self.passes[first_pass].depth_buffer);
            // The shader ignores an inactive pass, but its binding still needs a valid texture.
            let get_color_buffer =
                |&pass: &usize| self.passes[if mask.has_pass(pass) { pass } else { first_pass }].color_buffer;
            let mut inputs: Vec<_> = resolve.passes.iter().map(get_color_buffer).collect();
            if let Some(snapshot) = resolve.snapshot {
                let snapshot = &resources[snapshot];
                copy_texture(resources[resolve.targets[0]].rid(), snapshot.rid(), snapshot.description.size);
                inputs.push(snapshot.rid());
            }
            let samplers =
                inputs.into_iter().map(|texture| BindingResource::new_sampled(texture, NEAREST_SAMPLER));
            let command = DrawCommand {
                targets: &targets,
                bindings: &(0..).zip(samplers).collect::<Vec<_>>(),
                push_constants: &mask.pass_bits().to_le_bytes(),
                ..DrawCommand::default()
            };
            commands.draw(pipeline, command);
        }
    }

    /// Zeroes the pixels that `batch` drew in its accumulating passes, which is much faster than a full clear.
    pub fn clear_drawn_pixels(
        &mut self,
        batch: &Batch,
        mask: ActiveDrawMask,
        clearer: &mut AttachmentClearer,
        commands: &mut CommandRecorder,
    ) {
        for pass_index in mask.passes() {
            let pass = &mut self.passes[pass_index];
            if pass.needs_clear
                && let Some(pipeline) = clearer.pipelines.get_mut(&batch.first_stencil)
            {
                let targets = &[pass.color_buffer, pass.depth_buffer];
                commands.draw(pipeline, DrawCommand { targets, ..DrawCommand::default() });
                pass.needs_clear = false;
            }
        }
    }
}

/// The pipelines that zero a color buffer where the stencil buffer has a given value.
pub struct AttachmentClearer {
    /// By stencil value.
    pipelines: BTreeMap<u32, Pipeline>,
}

impl AttachmentClearer {
    /// Compiles a pipeline for each of `batches` that has an accumulating pass.
    pub fn new(batches: &[Batch]) -> Result<Self, Diagnostic> {
        let has_accumulating_pass =
            |batch: &&Batch| (0..batch.pass_count()).any(|pass| batch.packing.is_accumulating(pass));
        let stencils: BTreeSet<_> =
            batches.iter().filter(has_accumulating_pass).map(|batch| batch.first_stencil).collect();
        let pipelines = stencils.into_par_iter().map(|stencil| {
            let state = RasterState::new_unblended(DepthStencilMode::StencilEqual(stencil));
            Ok((stencil, Pipeline::new_fullscreen("clear", CLEAR_SHADER, state)?))
        });
        Ok(Self { pipelines: pipelines.collect::<Result<_, Diagnostic>>()? })
    }
}

/// Replaces the color and depth buffers of a viewport with textures of `format` and `size`, and returns them.
///
/// The viewport's render target keeps its size of a few pixels, so that Godot's tonemapping pass costs almost nothing.
pub fn replace_buffers(
    scene_buffers: &mut Gd<RenderSceneBuffersRd>,
    format: AttachmentFormat,
    size: [u32; 2],
) -> [Rid; 2] {
    let internal_size = Vector2i::new(size[0] as i32, size[1] as i32);
    let mut configuration = RenderSceneBuffersConfiguration::new_gd();
    configuration.set_render_target(scene_buffers.get_render_target());
    configuration.set_target_size(scene_buffers.get_target_size());
    configuration.set_internal_size(internal_size);
    scene_buffers.configure(&configuration);

    let color_format = match format {
        AttachmentFormat::Words(0) => DataFormat::R8_UNORM,
        AttachmentFormat::Words(1) => DataFormat::R32_SFLOAT,
        AttachmentFormat::Words(2) => DataFormat::R32G32_SFLOAT,
        AttachmentFormat::Words(_) | AttachmentFormat::FullLanes => DataFormat::R32G32B32A32_SFLOAT,
        AttachmentFormat::HalfLanes => DataFormat::R16G16B16A16_SFLOAT,
    };
    scene_buffers.clear_context(BUFFER_CONTEXT);
    let mut create_buffer = |name, TextureDescription { format, usage, .. }| {
        let usage = usage.ord() as u32;
        let samples = TextureSamples::SAMPLES_1;
        scene_buffers.create_texture(
            BUFFER_CONTEXT,
            name,
            format,
            usage,
            samples,
            internal_size,
            1,
            1,
            true,
            false,
        )
    };
    [
        create_buffer(COLOR_BUFFER_NAME, describe_attachment(color_format, Usage::COLOR_ATTACHMENT_BIT)),
        create_buffer(DEPTH_BUFFER_NAME, describe_depth_attachment()),
    ]
}

fn describe_attachment(format: DataFormat, attachment_usage: Usage) -> TextureDescription {
    let usage = attachment_usage | Usage::SAMPLING_BIT | Usage::CAN_COPY_FROM_BIT | Usage::CAN_COPY_TO_BIT;
    TextureDescription { usage, ..TextureDescription::new_sampled(format, [1; 2]) }
}

/// Prefers 24-bit depth. It has all the precision of OpenGL's depth range, in half the memory of `D32_SFLOAT_S8_UINT`.
fn describe_depth_attachment() -> TextureDescription {
    let [preferred, fallback] = [DataFormat::D24_UNORM_S8_UINT, DataFormat::D32_SFLOAT_S8_UINT]
        .map(|format| describe_attachment(format, Usage::DEPTH_STENCIL_ATTACHMENT_BIT));
    let is_supported = get_device().texture_is_format_supported_for_usage(preferred.format, preferred.usage);
    if is_supported { preferred } else { fallback }
}

fn create_resolve_pipeline(resolve: &Resolve, resources: &GraphResources) -> Result<Pipeline, Diagnostic> {
    let blend = match resolve.mode {
        ResolveMode::DualSource => {
            Some([BlendFactor::ONE, BlendFactor::SRC1_COLOR, BlendFactor::ONE, BlendFactor::SRC1_ALPHA])
        }
        ResolveMode::Replace | ResolveMode::ReplaceOrDiscard | ResolveMode::BlendWithSnapshot => None,
    };
    let state = RasterState {
        attachment_blends: vec![blend; resolve.targets.len()],
        depth_stencil: DepthStencilMode::StencilEqual(resolve.stencil),
        ..RasterState::default()
    };
    let mut pipeline = Pipeline::new_fullscreen("resolve", &resolve.code, state)?;
    let color_attachments = resolve.targets.iter().map(|&target| resources.template(target));
    pipeline.precompile(color_attachments.chain([describe_depth_attachment()]));
    Ok(pipeline)
}
