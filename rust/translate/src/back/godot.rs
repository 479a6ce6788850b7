//! Translates geometry programs to sections of a spatial shader in Godot's shading language.
//!
//! The caller inserts the sections into a shell: hand-written shader code that defines their inputs and reads their
//! outputs.

mod parameters;

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::{Bindings, Dimension, Program};

use super::print::{Dialect, Printer};
use super::{FragmentOutputs, SurfaceSample, link_stages, run_translation, shell, surface_samples};
use crate::error::{Result, TranslateError, bail};
use crate::ir::{Expr, Module, Op, Storage};
use crate::transform;
use crate::valid::run_transform;
use crate::{SourceMappedCode, Uniform};

/// How the translated program will be run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Whether the fixed-function matrices are those of the shadow pass instead of the camera.
    pub is_shadow_pass: bool,
    /// The prefix of every global shader parameter's name.
    pub prefix: &'a str,
    /// Whether the driver may propagate a NaN through `min`, `max` and `clamp`. Software drivers do, and GPUs do not.
    pub propagates_nans: bool,
}

/// The generated code, and the parameters that the caller must set.
#[derive(Clone, Debug)]
pub struct TranslatedProgram {
    /// Structs, constants, samplers, varyings and functions.
    pub declarations: SourceMappedCode,
    /// Statements for a block in `vertex()`. They declare `iris_position`.
    pub vertex: SourceMappedCode,
    /// Statements for a block in `fragment()`. They declare the variables that `outputs` describes.
    pub fragment: SourceMappedCode,
    pub outputs: FragmentOutputs,
    /// Each uniform with its name in the generated code. The caller declares them, globally or per material.
    pub uniforms: Vec<(Uniform, String)>,
    /// The samplers, except those of the material's albedo, normal and specular maps.
    pub samplers: Vec<SamplerUse>,
    /// The functions through which the program samples those maps. The caller must define them.
    pub surface_samples: Vec<SurfaceSample>,
    /// The number of four-component vectors that the varyings are packed into.
    pub varying_count: u32,
    /// The names of the uniforms that became constants because no value of their type can be bound: arrays, structs,
    /// blocks and non-square matrices.
    pub unbound_uniforms: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SamplerUse {
    /// The sampler's name in the [`Bindings`].
    pub name: String,
    /// The name of its global shader parameter.
    pub global_name: String,
    /// The dimension that the pack declares. A 1D texture is sampled as a 2D texture of height 1.
    pub dimension: Dimension,
    /// Whether the pack declares an integer sampler. It is sampled as floats that hold the integers' bits.
    pub is_integer: bool,
}

/// Translates `program`, which must have a vertex and a fragment stage. `bindings` resolves its sampler names.
pub fn translate(
    program: &Program,
    bindings: &Bindings,
    options: &Options,
) -> std::result::Result<TranslatedProgram, Diagnostic> {
    run_translation(program, bindings, |module, sources| {
        let [vertex, fragment] = &module.stages.clone()[..] else {
            bail!("a compute program cannot draw geometry")
        };
        let shell = &shell::Shell { is_shadow_pass: options.is_shadow_pass, input_storage: Storage::Global };
        let outputs = shell::declare_outputs(module, vertex, fragment, shell)?;
        let varying_count = link_stages(module, shell)?;
        module.check_expressions(|expr| check_printable(module, expr, &program.name))?;
        run_transform!(transform::lower_builtin_inputs(module, shell, bindings));
        run_transform!(shell::declare_vertex_id(module, vertex));
        let unbound_uniforms = run_transform!(transform::constify_unbound_uniforms(module)?);
        run_transform!(transform::resolve_offset_levels(module, bindings));
        let samplers = run_transform!(parameters::bind_samplers(module, bindings, options.prefix)?);
        let uniforms = run_transform!(parameters::bind_uniforms(module, options.prefix));
        let surface_samples =
            run_transform!(surface_samples::route_surface_samples(module, &Storage::Global));
        if options.propagates_nans {
            run_transform!(transform::emulate_nan_ignoring_builtins(module));
        }
        legalize_module(module)?;

        let mut printer = Printer::new(module, sources, Dialect::Godot);
        Ok(TranslatedProgram {
            vertex: printer.print_entry_point(vertex.entry),
            fragment: printer.print_entry_point(fragment.entry),
            declarations: printer.into_declarations(),
            outputs,
            uniforms,
            samplers,
            surface_samples,
            varying_count,
            unbound_uniforms,
        })
    })
}

/// Lowers the GLSL constructs that Godot's language lacks. A transform that adds globals must precede `lower_globals`.
fn legalize_module(module: &mut Module) -> Result<()> {
    run_transform!(transform::replace_builtins(module));
    run_transform!(transform::replace_operators(module));
    run_transform!(transform::copy_indexed_outputs(module));
    run_transform!(transform::widen_matrices(module));
    run_transform!(transform::wrap_nested_arrays(module));
    run_transform!(transform::lower_switches(module));
    run_transform!(transform::simplify_control_flow(module));
    run_transform!(transform::lower_globals(module)?);
    run_transform!(transform::zero_initialize_locals(module));
    run_transform!(transform::isolate_side_effects(module));
    Ok(())
}

/// Returns an error if Godot's language has no equivalent of `expr`, so that the printer never emits invalid code.
///
/// This is a fallback for images and storage buffers: the caller rejects those from [`Program::requirements`].
fn check_printable(module: &Module, expr: &Expr, program_name: &str) -> Result<()> {
    let feature = match &expr.op {
        Op::Variable(_) if expr.ty.as_opaque().is_some_and(|opaque| opaque.is_image) => "an image",
        Op::Variable(id) if matches!(module[*id].storage, Storage::Buffer(_)) => "a storage buffer",
        Op::Variable(id) if module[*id].name.starts_with("gl_Subgroup") => "subgroups",
        Op::Builtin(name) if name.starts_with("subgroup") => "subgroups",
        Op::Builtin(name) if name == "barrier" || name.contains("Barrier") => "a memory barrier",
        _ => return Ok(()),
    };
    Err(TranslateError::unsupported(format!(
        "{program_name} uses {feature}, which a geometry program cannot do in Godot"
    )))
}
