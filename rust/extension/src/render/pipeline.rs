//! A compiled shader with its fixed-function state.

use gdiris_pack::plan::{Blend, BlendFactor};
use gdiris_pack::{Diagnostic, Format};
use gdiris_render_graph::parse_compile_log;
use gdiris_translate::SourceMappedCode;
use godot::classes::rendering_device::{
    self as rd, CompareOperator, PolygonCullMode, PolygonFrontFace, RenderPrimitive, ShaderStage,
};
use godot::classes::{
    RdAttachmentFormat, RdPipelineColorBlendState, RdPipelineColorBlendStateAttachment,
    RdPipelineDepthStencilState, RdPipelineMultisampleState, RdPipelineRasterizationState, RdShaderSpirv,
};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::spirv::compile_stage;
use super::texture::TextureDescription;
use crate::rid::{DeviceRid, get_device};

const FULLSCREEN_VERTEX_SHADER: &str = include_str!("../../shaders/fullscreen.vert");

/// The GLSL of one shader stage.
pub struct StageSource<'a> {
    stage: ShaderStage,
    code: &'a str,
    /// Maps the lines of `code` to the pack's source. `None` for an internal shader.
    source_map: Option<&'a SourceMappedCode>,
}

impl<'a> StageSource<'a> {
    pub fn from_internal(stage: ShaderStage, code: &'a str) -> Self {
        Self { stage, code, source_map: None }
    }

    pub fn from_translated(stage: ShaderStage, code: &'a SourceMappedCode) -> Self {
        Self { stage, code: &code.code, source_map: Some(code) }
    }
}

/// The source and destination factors for color, and then for alpha. `None` disables blending.
pub type AttachmentBlend = Option<[rd::BlendFactor; 4]>;

/// Converts the `blend` of a target whose planned format is `format`.
pub fn to_attachment_blend(blend: Option<Blend>, format: Format) -> AttachmentBlend {
    let Blend { source, destination, source_alpha, destination_alpha } = blend?;
    // A three-channel target is allocated with four channels, and its alpha must remain 1.
    let alpha = if format.channel_count() == 3 {
        [BlendFactor::Zero, BlendFactor::One]
    } else {
        [source_alpha, destination_alpha]
    };
    Some([source, destination, alpha[0], alpha[1]].map(to_device_factor))
}

fn to_device_factor(factor: BlendFactor) -> rd::BlendFactor {
    match factor {
        BlendFactor::Zero => rd::BlendFactor::ZERO,
        BlendFactor::One => rd::BlendFactor::ONE,
        BlendFactor::SrcColor => rd::BlendFactor::SRC_COLOR,
        BlendFactor::OneMinusSrcColor => rd::BlendFactor::ONE_MINUS_SRC_COLOR,
        BlendFactor::SrcAlpha => rd::BlendFactor::SRC_ALPHA,
        BlendFactor::OneMinusSrcAlpha => rd::BlendFactor::ONE_MINUS_SRC_ALPHA,
        BlendFactor::DstAlpha => rd::BlendFactor::DST_ALPHA,
        BlendFactor::OneMinusDstAlpha => rd::BlendFactor::ONE_MINUS_DST_ALPHA,
        BlendFactor::DstColor => rd::BlendFactor::DST_COLOR,
        BlendFactor::OneMinusDstColor => rd::BlendFactor::ONE_MINUS_DST_COLOR,
        BlendFactor::SrcAlphaSaturate => rd::BlendFactor::SRC_ALPHA_SATURATE,
    }
}

#[derive(Clone, Copy, Default)]
pub enum DepthStencilMode {
    #[default]
    Disabled,
    /// Tests depth with this comparison, and writes it.
    DepthWrite(CompareOperator),
    /// Tests depth with this comparison, and leaves it unchanged.
    DepthTest(CompareOperator),
    /// Draws only pixels with this stencil value.
    StencilEqual(u32),
}

#[derive(Clone, Copy)]
pub struct Rasterization {
    pub primitive: RenderPrimitive,
    pub cull_mode: PolygonCullMode,
    pub has_clockwise_front: bool,
}

impl Default for Rasterization {
    fn default() -> Self {
        Self {
            primitive: RenderPrimitive::TRIANGLES,
            cull_mode: PolygonCullMode::DISABLED,
            has_clockwise_front: true,
        }
    }
}

#[derive(Clone, Default)]
pub struct RasterState {
    /// One for each color attachment.
    pub attachment_blends: Vec<AttachmentBlend>,
    pub depth_stencil: DepthStencilMode,
    pub rasterization: Rasterization,
}

impl RasterState {
    /// Creates the state for one color attachment without blending.
    pub fn new_unblended(depth_stencil: DepthStencilMode) -> Self {
        Self { attachment_blends: vec![None], depth_stencil, ..Self::default() }
    }
}

/// A shader and the device pipelines created from it. The device frees the pipelines with the shader.
pub struct Pipeline {
    shader: DeviceRid,
    vertex_count: u32,
    state: RasterState,
    /// The device pipeline for each framebuffer format. A compute shader has one, under key 0.
    variants: Vec<(i64, Rid)>,
}

impl Pipeline {
    /// Compiles `stages`. A draw has `vertex_count` vertices and no vertex buffer. `name` appears in error messages.
    pub fn new(
        name: &str,
        stages: &[StageSource],
        vertex_count: u32,
        state: RasterState,
    ) -> Result<Self, Diagnostic> {
        Ok(Self { shader: compile_shader(name, stages)?, vertex_count, state, variants: Vec::new() })
    }

    pub fn new_compute(name: &str, stage: StageSource) -> Result<Self, Diagnostic> {
        Self::new(name, &[stage], 0, RasterState::default())
    }

    /// Compiles an internal `fragment` shader that covers the whole viewport.
    pub fn new_fullscreen(name: &str, fragment: &str, state: RasterState) -> Result<Self, Diagnostic> {
        let stages = [
            StageSource::from_internal(ShaderStage::VERTEX, FULLSCREEN_VERTEX_SHADER),
            StageSource::from_internal(ShaderStage::FRAGMENT, fragment),
        ];
        Self::new(name, &stages, 3, state)
    }

    pub fn shader(&self) -> Rid {
        self.shader.0
    }

    pub fn attachment_blends(&self) -> &[AttachmentBlend] {
        &self.state.attachment_blends
    }

    pub fn vertex_count(&self) -> u32 {
        self.vertex_count
    }

    /// Creates the device pipeline for `targets` on the calling thread, so that the first frame need not wait for it.
    pub fn precompile(&mut self, targets: impl Iterator<Item = TextureDescription>) -> Rid {
        self.get_or_create_raster(create_framebuffer_format(targets))
    }

    pub fn get_or_create_compute(&mut self) -> Rid {
        self.get_or_create_variant(0, |pipeline| get_device().compute_pipeline_create(pipeline.shader()))
    }

    pub fn get_or_create_raster(&mut self, framebuffer_format: i64) -> Rid {
        self.get_or_create_variant(framebuffer_format, |pipeline| {
            create_raster_pipeline(pipeline.shader(), framebuffer_format, &pipeline.state)
        })
    }

    fn get_or_create_variant(&mut self, key: i64, create: impl FnOnce(&Self) -> Rid) -> Rid {
        if let Some(&(_, pipeline)) = self.variants.iter().find(|(cached_key, _)| *cached_key == key) {
            return pipeline;
        }
        let pipeline = create(self);
        self.variants.push((key, pipeline));
        pipeline
    }
}

/// `name` appears in error messages.
pub fn compile_shader(name: &str, stages: &[StageSource]) -> Result<DeviceRid, Diagnostic> {
    let mut spirv = RdShaderSpirv::new_gd();
    for stage in stages {
        let bytecode = compile_stage(stage.stage, stage.code)
            .map_err(|log| parse_compile_log(name, &log, |line| stage.source_map?.locate(line)))?;
        spirv.set_stage_bytecode(stage.stage, &bytecode.into());
    }
    DeviceRid::new(get_device().shader_create_from_spirv_ex(&spirv).name(name).done())
        .ok_or_else(|| create_driver_error(name))
}

pub fn create_framebuffer_format(targets: impl Iterator<Item = TextureDescription>) -> i64 {
    let create_attachment = |target: TextureDescription| {
        let mut attachment = RdAttachmentFormat::new_gd();
        attachment.set_format(target.format);
        attachment.set_usage_flags(target.usage.ord() as u32);
        attachment
    };
    get_device().framebuffer_format_create(&targets.map(create_attachment).collect())
}

/// Creates a pipeline that has no vertex input. The device frees it with `shader`.
pub fn create_raster_pipeline(shader: Rid, framebuffer_format: i64, state: &RasterState) -> Rid {
    let Rasterization { primitive, cull_mode, has_clockwise_front } = state.rasterization;
    let mut rasterization = RdPipelineRasterizationState::new_gd();
    rasterization.set_cull_mode(cull_mode);
    rasterization.set_patch_control_points(3);
    rasterization.set_front_face(if has_clockwise_front {
        PolygonFrontFace::CLOCKWISE
    } else {
        PolygonFrontFace::COUNTER_CLOCKWISE
    });
    get_device().render_pipeline_create(
        shader,
        framebuffer_format,
        -1,
        primitive,
        &rasterization,
        &RdPipelineMultisampleState::new_gd(),
        &create_depth_stencil_state(state.depth_stencil),
        &create_blend_state(&state.attachment_blends),
    )
}

/// Returns the error for a program whose GLSL is valid, but for which the driver cannot create a shader or pipeline.
pub fn create_driver_error(program_name: &str) -> Diagnostic {
    Diagnostic::error(format!("{program_name}: the GPU driver rejected the program"))
}

fn create_depth_stencil_state(mode: DepthStencilMode) -> Gd<RdPipelineDepthStencilState> {
    let mut state = RdPipelineDepthStencilState::new_gd();
    match mode {
        DepthStencilMode::Disabled => {}
        DepthStencilMode::DepthWrite(comparison) | DepthStencilMode::DepthTest(comparison) => {
            state.set_enable_depth_test(true);
            state.set_enable_depth_write(matches!(mode, DepthStencilMode::DepthWrite(_)));
            state.set_depth_compare_operator(comparison);
        }
        DepthStencilMode::StencilEqual(value) => {
            state.set_enable_stencil(true);
            for face in ["front", "back"] {
                state.set(&format!("{face}_op_compare"), &CompareOperator::EQUAL.to_variant());
                state.set(&format!("{face}_op_compare_mask"), &255.to_variant());
                state.set(&format!("{face}_op_reference"), &value.to_variant());
            }
        }
    }
    state
}

fn create_blend_state(attachments: &[AttachmentBlend]) -> Gd<RdPipelineColorBlendState> {
    let create_attachment = |&blend: &AttachmentBlend| {
        let mut state = RdPipelineColorBlendStateAttachment::new_gd();
        if let Some([source, destination, source_alpha, destination_alpha]) = blend {
            state.set_enable_blend(true);
            state.set_src_color_blend_factor(source);
            state.set_dst_color_blend_factor(destination);
            state.set_src_alpha_blend_factor(source_alpha);
            state.set_dst_alpha_blend_factor(destination_alpha);
        }
        state
    };
    let mut state = RdPipelineColorBlendState::new_gd();
    state.set_attachments(&attachments.iter().map(create_attachment).collect::<Array<_>>());
    state
}
