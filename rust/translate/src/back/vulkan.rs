//! Translates raster and compute programs to GLSL 4.50 for Vulkan, with all resources in descriptor set 0.

mod full_screen_quad;
mod interface;
mod mesh_program;
mod resources;
mod subgroups;
mod uniform_block;

use gdiris_pack::plan::{Bindings, Program, SamplerSource, TextureId};
use gdiris_pack::{Diagnostic, Format, FramePlan, Source};
pub use mesh_program::{MeshStages, TessellationSections, translate_mesh_program};
pub use uniform_block::{BlockMember, UniformBlock};

use super::print::{Dialect, Printer};
use super::{link_stages, run_translation};
use crate::error::Result;
use crate::ir::{Expr, Module, Stage, StageKind, Storage, ValueType};
pub use crate::transform::{PrimitiveExpansion, TESSELLATION_LOCATION_COUNT, fold_group_counts};
use crate::valid::run_transform;
use crate::{SourceMappedCode, transform};

/// The uniform that replaces `gl_NumWorkGroups`, which Godot's Direct3D 12 driver does not set. The caller writes the
/// group counts of each dispatch to it.
pub const GROUP_COUNTS_UNIFORM: &str = "iris_groupCounts";

/// How the translated program will be run.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub vertex_source: VertexSource,
    /// The format of each color attachment, by location. Empty for a compute program.
    pub output_formats: &'a [Format],
    /// The work group counts of a compute program, if they are constant. The caller must then dispatch
    /// [`fold_group_counts`] of them.
    pub group_counts: Option<[u32; 3]>,
}

/// Where a program's vertex attributes and its model-view and projection matrices come from.
///
/// A compute program has no attributes, but can read the matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexSource {
    /// A quad that covers the viewport, drawn as six vertices with no vertex buffer. The matrices are constants.
    FullScreenQuad,
}

/// The generated code, and the resources that the caller must bind.
#[derive(Clone, Debug)]
pub struct TranslatedProgram<Code = Stages> {
    pub stages: Code,
    /// The block at binding 0. It is not declared if its size is 0.
    pub uniform_block: UniformBlock,
    pub samplers: Vec<SamplerUse>,
    pub images: Vec<ImageUse>,
    pub buffers: Vec<BufferUse>,
    /// The names of the uniforms that became constants because no value of their type can be bound: arrays, structs,
    /// blocks and non-square matrices.
    pub unbound_uniforms: Vec<String>,
}

impl<Code> TranslatedProgram<Code> {
    /// The plan's textures that the program samples. `bindings` must be those that it is run with.
    pub fn list_sampled_textures(&self, bindings: &Bindings) -> impl Iterator<Item = TextureId> {
        self.samplers.iter().filter_map(|sampler| sampler.find_texture(bindings))
    }

    /// The subset of [`Self::list_sampled_textures`] that the program samples with a depth comparison.
    pub fn list_compared_textures(&self, bindings: &Bindings) -> impl Iterator<Item = TextureId> {
        self.samplers
            .iter()
            .filter(|sampler| sampler.is_shadow)
            .filter_map(|sampler| sampler.find_texture(bindings))
    }

    /// The textures that the program accesses as storage images.
    pub fn list_image_textures(&self, bindings: &Bindings) -> impl Iterator<Item = TextureId> {
        self.images.iter().filter_map(|image| Some(bindings.image(&image.name)?.texture))
    }
}

/// The code of one stage, in parts between which a caller can insert its own.
#[derive(Clone, Debug)]
pub struct StageSections {
    /// The directives, and the uniform block.
    pub header: SourceMappedCode,
    pub declarations: SourceMappedCode,
    /// The body of `main`.
    pub statements: SourceMappedCode,
}

impl StageSections {
    fn into_shader(self) -> SourceMappedCode {
        let mut code = self.header;
        code.append(self.declarations);
        code.push_text("\nvoid main() {");
        code.append(self.statements);
        code.push_text("}");
        code
    }
}

/// The generated code of each stage.
#[derive(Clone, Debug)]
pub enum Stages {
    Raster { vertex: SourceMappedCode, fragment: SourceMappedCode },
    Compute { code: SourceMappedCode, local_size: [u32; 3] },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SamplerUse {
    /// The sampler's name in the [`Bindings`].
    pub name: String,
    pub binding: u32,
    /// Whether the binding needs a depth comparison sampler.
    pub is_shadow: bool,
}

impl SamplerUse {
    fn find_texture(&self, bindings: &Bindings) -> Option<TextureId> {
        match bindings.sampler(&self.name)?.source {
            SamplerSource::Texture(texture) => Some(texture),
            SamplerSource::Surface(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageUse {
    /// The image's name in the [`Bindings`].
    pub name: String,
    pub binding: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BufferUse {
    /// The `binding` in the pack's source, which selects one of the pack's storage buffers.
    pub index: u32,
    /// The binding in the generated code.
    pub binding: u32,
}

/// Translates `program`. `bindings` resolves its sampler and image names, and `plan` has the formats of the images.
pub fn translate(
    program: &Program,
    plan: &FramePlan,
    bindings: &Bindings,
    options: &Options,
) -> std::result::Result<TranslatedProgram, Diagnostic> {
    run_translation(program, bindings, |module, sources| {
        let interface = &interface::VulkanInterface { vertex_source: options.vertex_source };
        if let Some(groups) = options.group_counts {
            run_transform!(transform::fold_work_groups(module, groups));
        }
        run_transform!(interface::write_position(module));
        run_transform!(write_outputs(module, options.output_formats)?);
        link_stages(module, interface)?;
        run_transform!(transform::lower_builtin_inputs(module, interface, bindings));
        let local_size = module.find_stage(StageKind::Compute).map(|compute| compute.local_size);
        finish_translation(module, sources, plan, bindings, |sections| {
            let mut shaders = sections.into_iter().map(StageSections::into_shader);
            let mut take_shader = || shaders.next().unwrap_or_default();
            match local_size {
                Some(local_size) => Stages::Compute { code: take_shader(), local_size },
                None => Stages::Raster { vertex: take_shader(), fragment: take_shader() },
            }
        })
    })
}

/// Binds the resources of a linked `module` and prints it. `assemble` receives the sections of each stage.
fn finish_translation<Code>(
    module: &mut Module,
    sources: &[&Source],
    plan: &FramePlan,
    bindings: &Bindings,
    assemble: impl FnOnce(Vec<StageSections>) -> Code,
) -> Result<TranslatedProgram<Code>> {
    let unbound_uniforms = run_transform!(transform::constify_unbound_uniforms(module)?);
    let resources = run_transform!(resources::bind_resources(module, plan, bindings)?);
    let (uniform_block, block_declaration) = run_transform!(uniform_block::bind_uniforms(module));
    run_transform!(transform::separate_transposes(module));
    run_transform!(transform::simplify_control_flow(module));
    run_transform!(transform::zero_initialize_locals(module));
    run_transform!(transform::zero_initialize_globals(module));
    let mut header = run_transform!(transform::use_nan_ignoring_intrinsics(module));
    header.append(block_declaration);

    let print = |stage| print_stage(module, stage, sources, &header);
    let stages = assemble(module.stages.iter().map(print).collect());
    let resources::Resources { samplers, images, buffers } = resources;
    Ok(TranslatedProgram { stages, uniform_block, samplers, images, buffers, unbound_uniforms })
}

/// Declares and writes one output for each of `formats`, because Godot requires the outputs to match the attachments.
/// An output that the pack does not write is zero.
fn write_outputs(module: &mut Module, formats: &[Format]) -> Result<()> {
    let Some(fragment) = module.find_stage(StageKind::Fragment) else { return Ok(()) };
    // Packs write a `vec3` to start a buffer whose alpha later records translucent surfaces.
    let mut values = transform::lower_color_outputs(module, &fragment, 0.0)?.values;
    values.resize(formats.len(), None);

    for (location, (value, &format)) in values.into_iter().zip(formats).enumerate() {
        let ty = ValueType::vector(resources::get_scalar_type(format), 4);
        let storage = Storage::Interface {
            qualifiers: format!("layout(location = {location}) out"),
            hints: String::new(),
        };
        let output = module.read_external(&format!("iris_out{location}"), ty, storage);
        let value = value.map_or_else(|| Expr::splat(ty, 0.0), |value| value.reinterpret(ty.scalar));
        // A three-channel attachment may be allocated with four channels, and its alpha must still read as 1.
        let value = if format.channel_count() == 3 { value.swizzle(0..3).resize_to(ty) } else { value };
        module[fragment.entry].body.push(output.assign(value).into());
    }
    Ok(())
}

/// Prints `stage`. `header` precedes the declarations.
fn print_stage(
    module: &Module,
    stage: &Stage,
    sources: &[&Source],
    header: &SourceMappedCode,
) -> StageSections {
    let mut code = SourceMappedCode::default();
    code.push_line(0, "#version 450", None);
    for extension in subgroups::list_extensions(module, stage) {
        code.push_line(0, &format!("#extension GL_KHR_shader_subgroup_{extension} : enable"), None);
    }
    code.append(header.clone());
    if let Some(layout) = format_stage_layout(stage) {
        code.push_line(0, &layout, None);
    }

    let mut printer = Printer::new(module, sources, Dialect::Vulkan);
    let statements = printer.print_entry_point(stage.entry);
    StageSections { header: code, declarations: printer.into_declarations(), statements }
}

/// Returns the `layout(...) in;` or `layout(...) out;` of `stage`, if it needs one.
fn format_stage_layout(stage: &Stage) -> Option<String> {
    let flags = &stage.layout.input_flags;
    Some(match stage.kind {
        StageKind::Compute => {
            let [x, y, z] = stage.local_size;
            format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;")
        }
        StageKind::TessellationControl => format!("layout(vertices = {}) out;", stage.layout.vertex_count),
        // Vulkan mirrors the domain, so the same qualifiers give the opposite winding, which is that of a Godot mesh.
        StageKind::TessellationEvaluation if !flags.is_empty() => format!("layout({}) in;", flags.join(", ")),
        StageKind::Fragment if flags.iter().any(|flag| flag == "early_fragment_tests") => {
            "layout(early_fragment_tests) in;".into()
        }
        _ => return None,
    })
}
