//! Internal shaders that copy and convert between textures. Uncommon variants are compiled on first use.

use std::collections::hash_map::Entry;

use gdiris_pack::plan::{Dimension, SamplerState};
use gdiris_pack::{Diagnostic, NumberClass};
use godot::classes::rendering_device::{CompareOperator, DataFormat, ShaderStage};
use godot::prelude::*;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::commands::{
    BindingResource, CommandRecorder, DrawCommand, LINEAR_SAMPLER, NEAREST_SAMPLER, WorkGroups,
};
use super::pipeline::{DepthStencilMode, Pipeline, RasterState, StageSource};
use super::texture::Texture;

const BLIT_SHADER: &str = include_str!("../../shaders/blit.frag");
const PRESENT_SHADER: &str = include_str!("../../shaders/present.frag");
const CONVERT_SHADER: &str = include_str!("../../shaders/convert.comp");
/// The `local_size_x` and `local_size_y` of `convert.comp`.
const CONVERT_LOCAL_SIZE: u32 = 8;

/// The conversions that a blit applies.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct BlitOptions {
    /// Converts from Godot's row order to OpenGL's.
    pub flips_y: bool,
    /// Converts from Godot's reversed depth to OpenGL's depth.
    pub reverses_depth: bool,
    /// Converts from linear color to sRGB.
    pub encodes_srgb: bool,
}

impl BlitOptions {
    /// Copies a depth buffer that is already in OpenGL's row order.
    pub const DEPTH: Self = Self { flips_y: false, reverses_depth: true, encodes_srgb: false };
}

/// How [`Transfers::convert_to_float`] converts the texels of an integer texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IntegerConversion {
    /// The float has the integer's bits.
    BitCast,
    /// The float has the integer's value.
    Numeric,
}

/// A texture to draw into the user's viewport.
pub struct Presentation {
    pub color: Rid,
    pub decodes_srgb: bool,
    /// A depth texture, with the scale and offset that convert it to the viewport's depth. `None` disables the depth
    /// test.
    pub depth: Option<(Rid, [f32; 2])>,
    /// A depth texture. Pixels at its far plane are not drawn.
    pub coverage: Option<Rid>,
    pub is_mirrored: bool,
    /// See [`DrawCommand::region`].
    pub region: Rect2,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PipelineKey {
    Blit { options: BlitOptions, writes_depth: bool },
    Present { tests_depth: bool },
    Convert { dimension: Dimension, class: NumberClass, conversion: IntegerConversion, format: DataFormat },
}

/// A command recorder with the pipelines of the internal shaders.
pub struct Transfers {
    pub commands: CommandRecorder,
    pipelines: FxHashMap<PipelineKey, Pipeline>,
}

impl Transfers {
    /// Compiles the variants that most frames use. `presents_depth` is whether frames are presented with a depth texture.
    pub(super) fn new(presents_depth: bool) -> Result<Self, Diagnostic> {
        let common_keys = [
            PipelineKey::Blit { options: BlitOptions::default(), writes_depth: false },
            PipelineKey::Blit { options: BlitOptions::DEPTH, writes_depth: false },
            PipelineKey::Blit { options: BlitOptions::DEPTH, writes_depth: true },
            PipelineKey::Present { tests_depth: presents_depth },
        ];
        let pipelines = common_keys.into_par_iter().map(|key| Ok((key, compile_pipeline(key)?)));
        Ok(Self {
            commands: CommandRecorder::default(),
            pipelines: pipelines.collect::<Result<_, Diagnostic>>()?,
        })
    }

    /// Draws `source` into the base level of `destination`.
    pub fn blit(
        &mut self,
        source: Rid,
        destination: &Texture,
        options: BlitOptions,
    ) -> Result<(), Diagnostic> {
        self.blit_to_level(source, NEAREST_SAMPLER, destination, 0, options)
    }

    /// Renders each mip level of `texture` from the one before it.
    pub fn generate_mipmaps(&mut self, texture: &Texture) -> Result<(), Diagnostic> {
        let views = texture.level_views();
        for level in 1..views.len() {
            self.blit_to_level(views[level - 1], LINEAR_SAMPLER, texture, level, BlitOptions::default())?;
        }
        Ok(())
    }

    fn blit_to_level(
        &mut self,
        source: Rid,
        sampler: SamplerState,
        destination: &Texture,
        level: usize,
        options: BlitOptions,
    ) -> Result<(), Diagnostic> {
        let key = PipelineKey::Blit { options, writes_depth: destination.description.is_depth_attachment() };
        let command = DrawCommand {
            targets: &[destination.level_views()[level]],
            bindings: &[(0, BindingResource::new_sampled(source, sampler))],
            ..DrawCommand::default()
        };
        self.commands.draw(get_or_compile_pipeline(&mut self.pipelines, key)?, command);
        Ok(())
    }

    /// Draws `presentation` into `targets`, the color and depth buffers of a viewport.
    pub(super) fn present(
        &mut self,
        presentation: Presentation,
        targets: [Rid; 2],
    ) -> Result<(), Diagnostic> {
        let Presentation { color, decodes_srgb, depth, coverage, is_mirrored, region } = presentation;
        let key = PipelineKey::Present { tests_depth: depth.is_some() };
        let (depth_texture, [depth_scale, depth_offset]) = depth.unwrap_or((color, [0.0; 2]));
        let command = DrawCommand {
            targets: &targets,
            bindings: &[
                (0, BindingResource::new_sampled(color, NEAREST_SAMPLER)),
                (1, BindingResource::new_sampled(depth_texture, NEAREST_SAMPLER)),
                (2, BindingResource::new_sampled(coverage.unwrap_or(color), NEAREST_SAMPLER)),
            ],
            push_constants: &bytemuck::cast::<_, [u8; 32]>([
                depth_scale,
                depth_offset,
                f32::from(decodes_srgb),
                f32::from(is_mirrored),
                f32::from(coverage.is_some()),
                0.0,
                0.0,
                0.0,
            ]),
            region,
        };
        self.commands.draw(get_or_compile_pipeline(&mut self.pipelines, key)?, command);
        Ok(())
    }

    /// Converts the base level of `source`, whose texels are of `class`, into `destination`, which must come from
    /// [`Texture::create_conversion_target`].
    pub fn convert_to_float(
        &mut self,
        source: &Texture,
        class: NumberClass,
        conversion: IntegerConversion,
        destination: &Texture,
    ) -> Result<(), Diagnostic> {
        let dimension = source.description.dimension;
        let key =
            PipelineKey::Convert { dimension, class, conversion, format: destination.description.format };
        let [width, height, depth] = destination.description.size;
        let groups = WorkGroups::Counts([
            width.div_ceil(CONVERT_LOCAL_SIZE),
            height.div_ceil(CONVERT_LOCAL_SIZE),
            depth,
        ]);
        let bindings = [
            (0, BindingResource::new_sampled(source.rid(), NEAREST_SAMPLER)),
            (1, BindingResource::Image(destination.base_level_view())),
        ];
        self.commands.dispatch(get_or_compile_pipeline(&mut self.pipelines, key)?, &bindings, groups);
        Ok(())
    }
}

fn get_or_compile_pipeline(
    pipelines: &mut FxHashMap<PipelineKey, Pipeline>,
    key: PipelineKey,
) -> Result<&mut Pipeline, Diagnostic> {
    Ok(match pipelines.entry(key) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(compile_pipeline(key)?),
    })
}

fn compile_pipeline(key: PipelineKey) -> Result<Pipeline, Diagnostic> {
    match key {
        PipelineKey::Blit { options, writes_depth } => {
            let switches = [
                ("TO_DEPTH", writes_depth),
                ("FLIP_Y", options.flips_y),
                ("REVERSE_DEPTH", options.reverses_depth),
                ("ENCODE_SRGB", options.encodes_srgb),
            ];
            let macros: Vec<_> = switches
                .into_iter()
                .filter(|&(_, is_enabled)| is_enabled)
                .map(|(name, _)| (name, ""))
                .collect();
            let state = if writes_depth {
                let depth_stencil = DepthStencilMode::DepthWrite(CompareOperator::ALWAYS);
                RasterState { depth_stencil, ..RasterState::default() }
            } else {
                RasterState::new_unblended(DepthStencilMode::Disabled)
            };
            Pipeline::new_fullscreen("blit", &build_source(&macros, BLIT_SHADER), state)
        }
        PipelineKey::Present { tests_depth } => {
            let mode = if tests_depth {
                DepthStencilMode::DepthWrite(CompareOperator::GREATER_OR_EQUAL)
            } else {
                DepthStencilMode::Disabled
            };
            Pipeline::new_fullscreen(
                "present",
                &build_source(&[], PRESENT_SHADER),
                RasterState::new_unblended(mode),
            )
        }
        PipelineKey::Convert { dimension, class, conversion, format } => {
            let (sampler_type, source_axes, image_type, target_axes) = match dimension {
                Dimension::D1 => ("sampler1D", "x", "image2D", "xy"),
                Dimension::D2 => ("sampler2D", "xy", "image2D", "xy"),
                Dimension::D3 => ("sampler3D", "xyz", "image3D", "xyz"),
            };
            let (type_prefix, bit_cast_function) = match class {
                NumberClass::Int => ("i", "intBitsToFloat"),
                NumberClass::Uint => ("u", "uintBitsToFloat"),
                _ => ("", "vec4"),
            };
            let format_qualifier = match format {
                DataFormat::R32_SFLOAT => "r32f",
                DataFormat::R16G16B16A16_SFLOAT => "rgba16f",
                _ => "rgba32f",
            };
            let macros = [
                ("SAMPLER", &*format!("{type_prefix}{sampler_type}")),
                ("SOURCE_AXES", source_axes),
                ("IMAGE", image_type),
                ("TARGET_AXES", target_axes),
                ("FORMAT", format_qualifier),
                (
                    "CONVERT",
                    if conversion == IntegerConversion::BitCast { bit_cast_function } else { "vec4" },
                ),
            ];
            let code = build_source(&macros, CONVERT_SHADER);
            Pipeline::new_compute("convert", StageSource::from_internal(ShaderStage::COMPUTE, &code))
        }
    }
}

/// Prepends a version directive and the definitions of `macros` to `body`.
fn build_source(macros: &[(&str, &str)], body: &str) -> String {
    let definitions: String =
        macros.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    format!("#version 450\n{definitions}{body}")
}
