//! Translates a geometry program to sections of GLSL, for a shell that defines their inputs and reads their outputs.

use gdiris_pack::plan::{Bindings, Program, SamplerSource};
use gdiris_pack::{Diagnostic, FramePlan};
use rustc_hash::FxHashMap;

use super::interface::{declare_varying, resolve_native_input};
use super::{StageSections, TranslatedProgram, finish_translation};
use crate::back::shell::{self, FragmentOutputs, Shell};
use crate::back::surface_samples::{read_surface_sampler, route_surface_samples};
use crate::back::{SurfaceSample, link_stages, run_translation};
use crate::error::{self, bail};
use crate::ir::{BOOL, Expr, INT, Module, StageKind, Storage, Type};
use crate::transform::{self, BackingSampler, CornerSource, PrimitiveExpansion, ShaderInterface};
use crate::valid::run_transform;

/// The code of a geometry program.
#[derive(Clone, Debug)]
pub struct MeshStages {
    /// Reads the shell's attributes and `iris_vertex_id`. Without tessellation, its statements declare `iris_position`.
    pub vertex: StageSections,
    /// If set, each corner of each triangle is drawn as a vertex of its own, and the shell must set
    /// `bool iris_is_first_use`: whether no earlier corner refers to the same vertex of the mesh.
    pub tessellation: Option<TessellationSections>,
    /// Set if `vertex` includes a geometry stage. It then loads its own attributes through the shell's
    /// `void iris_load_corner(int)`, which must also set `iris_is_first_use`.
    pub expansion: Option<PrimitiveExpansion>,
    /// Its statements declare the variables that `outputs` describes.
    pub fragment: StageSections,
    pub outputs: FragmentOutputs,
    /// The functions through which the program samples the material's maps. The caller must define them.
    pub surface_samples: Vec<SurfaceSample>,
    /// The first location that the program's varyings leave unused. Two locations are available to the caller.
    pub varying_count: u32,
    /// Whether the vertex stage may write to an image or a storage buffer.
    pub has_vertex_side_effects: bool,
}

#[derive(Clone, Debug)]
pub struct TessellationSections {
    pub control: StageSections,
    /// Its statements declare `iris_position`.
    pub evaluation: StageSections,
}

struct MeshInterface(Shell);

impl ShaderInterface for MeshInterface {
    /// Desktop devices have at least 31.
    const MAX_VARYING_COUNT: u32 = 29;

    fn declare_varying(&self, module: &mut Module, slot: u32, is_flat: bool, stage: StageKind) -> Expr {
        declare_varying(module, slot, is_flat, stage)
    }

    fn resolve_input(&self, module: &mut Module, name: &str) -> Option<Expr> {
        match name {
            "gl_VertexID" => Some(module.read_external("iris_vertex_id", INT, Storage::Predeclared)),
            "gl_FrontFacing" => Some(module.read_external(name, BOOL, Storage::Predeclared)),
            _ => self.0.resolve_input(module, name).or_else(|| resolve_native_input(module, name)),
        }
    }
}

/// Translates `program`, which draws geometry. `is_shadow_pass` selects the fixed-function matrices.
pub fn translate_mesh_program(
    program: &Program,
    plan: &FramePlan,
    bindings: &Bindings,
    is_shadow_pass: bool,
) -> Result<TranslatedProgram<MeshStages>, Diagnostic> {
    run_translation(program, bindings, |module, sources| {
        let expansion = lower_primitive_stages(module)?;
        let [.., vertex, fragment] = &module.stages.clone()[..] else {
            bail!("a compute program cannot draw geometry")
        };
        let interface = &MeshInterface(Shell { is_shadow_pass, input_storage: Storage::Predeclared });
        let outputs = shell::declare_outputs(module, vertex, fragment, interface)?;
        let varying_count = link_stages(module, interface)?;
        run_transform!(transform::lower_builtin_inputs(module, interface, bindings));
        run_transform!(transform::resolve_offset_levels(module, bindings));
        run_transform!(bind_surface_samplers(module, bindings));
        let surface_samples = run_transform!(route_surface_samples(module, &Storage::Predeclared));
        let has_vertex_side_effects = module.collect_used_variables([vertex.entry]).into_iter().any(|id| {
            matches!(module[id].storage, Storage::Buffer(_))
                || module[id].ty.as_opaque().is_some_and(|opaque| opaque.is_image)
        });
        let is_tessellated = module.find_stage(StageKind::TessellationEvaluation).is_some();
        finish_translation(module, sources, plan, bindings, |sections| {
            let mut sections = sections.into_iter();
            let mut take_sections = || sections.next().expect("each stage has its sections");
            let vertex = take_sections();
            let tessellation = is_tessellated
                .then(|| TessellationSections { control: take_sections(), evaluation: take_sections() });
            let fragment = take_sections();
            MeshStages {
                vertex,
                tessellation,
                expansion,
                fragment,
                outputs,
                surface_samples,
                varying_count,
                has_vertex_side_effects,
            }
        })
    })
}

/// Lowers the geometry stage or the tessellation stages, if there are any.
fn lower_primitive_stages(module: &mut Module) -> error::Result<Option<PrimitiveExpansion>> {
    let is_first_use = module.read_external("iris_is_first_use", BOOL, Storage::Predeclared);
    let source = CornerSource {
        vertex_index: module.read_external("gl_VertexIndex", INT, Storage::Predeclared),
        load_corner: |index| Expr::builtin("iris_load_corner", Type::Void, vec![index]),
        is_first_use: is_first_use.clone(),
    };
    let expansion = run_transform!(transform::merge_geometry_stage(module, source)?);
    run_transform!(transform::link_tessellation_stages(module, &is_first_use)?);
    Ok(expansion)
}

/// Replaces each sampler of a material's map by the shell's.
fn bind_surface_samplers(module: &mut Module, bindings: &Bindings) {
    let mut backing_samplers = FxHashMap::default();
    for (id, declared) in transform::collect_used_opaques(module) {
        if let Some(binding) = bindings.sampler(&module[id].name).filter(|_| !declared.is_image)
            && let SamplerSource::Surface(map) = binding.source
        {
            let sampler = read_surface_sampler(module, map);
            backing_samplers.insert(id, BackingSampler { sampler, state: binding.state });
        }
    }
    transform::lower_texture_samples(module, &backing_samplers);
}
