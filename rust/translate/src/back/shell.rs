//! The variables that the hand-written shell and the generated code share.

use crate::error::Result;
use crate::ir::{
    BOOL, Expr, FLOAT, INT, MAT4, Module, Scalar, Stage, StageKind, StatementKind, Storage, ValueType, ivec,
    uvec, vec,
};
use crate::transform::{ShaderInterface, add_world_uniform, lower_color_outputs, read_clip_position};
use crate::valid::run_transform;

/// Local variables of the shell's `vertex()` and `fragment()`: GLSL name, shell name and type.
const SHELL_LOCALS: [(&str, &str, ValueType); 12] = [
    ("gl_Vertex", "iris_vertex", vec(4)),
    ("gl_Color", "iris_color", vec(4)),
    ("gl_Normal", "iris_normal", vec(3)),
    ("gl_MultiTexCoord0", "iris_uv", vec(2)),
    ("gl_MultiTexCoord1", "iris_light", vec(2)),
    ("at_tangent", "iris_tangent", vec(4)),
    ("at_midBlock", "iris_mid_block", vec(4)),
    ("mc_Entity", "iris_entity", vec(4)),
    ("mc_midTexCoord", "iris_mid_uv", vec(2)),
    ("gl_VertexID", VERTEX_ID, INT),
    ("gl_FragCoord", "iris_frag_coord", vec(4)),
    ("gl_FrontFacing", "iris_front_facing", BOOL),
];

/// A copy of Godot's `VERTEX_ID`. It is passed to functions, and a built-in's name cannot name a parameter.
const VERTEX_ID: &str = "iris_v0_id";

/// Per-material uniforms that the shell declares: GLSL name, shell name and type.
const MATERIAL_UNIFORMS: [(&str, &str, ValueType); 8] = [
    ("renderStage", "iris_render_stage", INT),
    ("entityId", "iris_entity_id", INT),
    ("blockEntityId", "iris_block_entity_id", INT),
    ("currentRenderedItemId", "iris_item_id", INT),
    ("alphaTestRef", "iris_alpha_reference", FLOAT),
    ("atlasSize", "iris_atlas_size", ivec(2)),
    ("entityColor", "iris_entity_color", vec(4)),
    ("blendFunc", "iris_blend_func", ivec(4)),
];

pub struct Shell {
    pub is_shadow_pass: bool,
    /// The storage of [`SHELL_LOCALS`].
    pub input_storage: Storage,
}

/// The variables that a translated fragment stage declares: `iris_out0`, `iris_out1` and so on, and `iris_frag_depth`.
#[derive(Clone, Debug)]
pub struct FragmentOutputs {
    /// The scalar type of each `iris_out`, by location. `None` if the output is not written, and so not declared.
    pub types: Vec<Option<Scalar>>,
    /// Whether the program writes `gl_FragData` or `gl_FragColor`, to which the alpha test applies.
    pub is_legacy: bool,
    /// Whether `iris_frag_depth` is declared.
    pub writes_depth: bool,
}

impl ShaderInterface for Shell {
    /// Devices have 32 varyings, of which the Forward+ renderer reserves 15.
    const MAX_VARYING_COUNT: u32 = 17;

    fn declare_varying(&self, module: &mut Module, slot: u32, is_flat: bool, _: StageKind) -> Expr {
        let (qualifiers, ty) = if is_flat { ("varying flat", uvec(4)) } else { ("varying", vec(4)) };
        let storage = Storage::Interface { qualifiers: qualifiers.into(), hints: String::new() };
        module.read_external(&format!("iris_v{slot}"), ty, storage)
    }

    fn resolve_input(&self, module: &mut Module, name: &str) -> Option<Expr> {
        let find_row = |table: &'static [(&str, &str, ValueType)]| {
            table.iter().find(|(glsl_name, ..)| *glsl_name == name)
        };
        if let Some(&(_, local, ty)) = find_row(&SHELL_LOCALS) {
            return Some(module.read_external(local, ty, self.input_storage.clone()));
        }
        if let Some(&(_, uniform, ty)) = find_row(&MATERIAL_UNIFORMS) {
            return Some(module.read_external(uniform, ty, Storage::Predeclared));
        }
        let (matrix, inverse) = name.strip_prefix("gl_")?.split_once("Matrix")?;
        let is_base_matrix = matches!((matrix, inverse), ("ModelView" | "Projection", "" | "Inverse"));
        let prefix = if self.is_shadow_pass { "shadow" } else { "gbuffer" };
        is_base_matrix.then(|| add_world_uniform(module, &format!("{prefix}{matrix}{inverse}"), MAT4))
    }
}

/// Declares `iris_position` at the end of `vertex`, and the [`FragmentOutputs`] at the end of `fragment`.
pub fn declare_outputs(
    module: &mut Module,
    vertex: &Stage,
    fragment: &Stage,
    interface: &impl ShaderInterface,
) -> Result<FragmentOutputs> {
    let position = read_clip_position(module);
    run_transform!(declare_shell_output(module, vertex, "iris_position", position));
    // Geometry is blended by default, so an output without alpha is opaque.
    let colors = run_transform!(lower_color_outputs(module, fragment, 1.0)?);
    let types = colors.values.iter().map(|value| Some(value.as_ref()?.value_type().scalar)).collect();
    run_transform!(write_colors(module, fragment, colors.values));
    let writes_depth = run_transform!(write_depth(module, fragment, interface));
    Ok(FragmentOutputs { types, is_legacy: colors.is_legacy, writes_depth })
}

/// Declares `iris_out{location}` for each location that has a value.
fn write_colors(module: &mut Module, fragment: &Stage, values: Vec<Option<Expr>>) {
    for (location, value) in values.into_iter().enumerate() {
        if let Some(value) = value {
            declare_shell_output(module, fragment, &format!("iris_out{location}"), value);
        }
    }
}

/// Declares `iris_frag_depth` and returns `true` if the stage uses `gl_FragDepth`, which starts as `gl_FragCoord.z`.
fn write_depth(module: &mut Module, fragment: &Stage, interface: &impl ShaderInterface) -> bool {
    let used = module.collect_used_variables([fragment.entry]);
    let Some(depth) = module.find_global(fragment, "gl_FragDepth").filter(|depth| used.contains(depth))
    else {
        return false;
    };
    if let Some(frag_coord) = interface.resolve_input(module, "gl_FragCoord") {
        let initialization = module.read_variable(depth).assign(frag_coord.component(2));
        module[fragment.entry].body.insert(0, initialization.into());
    }
    declare_shell_output(module, fragment, "iris_frag_depth", module.read_variable(depth));
    true
}

/// Appends to `stage` the declaration of the local variable `name`, which the shell reads.
fn declare_shell_output(module: &mut Module, stage: &Stage, name: &str, value: Expr) {
    let local = module.add_external(name, value.ty.clone(), Storage::Local);
    module[stage.entry].body.push(StatementKind::Declare(local, Some(value)).into());
}

/// Prepends the declaration of [`VERTEX_ID`] to the vertex stage, if the program uses it.
pub fn declare_vertex_id(module: &mut Module, vertex: &Stage) {
    if let Some(copy) = module.find_external(VERTEX_ID, &INT.into()) {
        let value = module.read_external("VERTEX_ID", INT, Storage::Predeclared);
        module[vertex.entry].body.insert(0, StatementKind::Declare(copy, Some(value)).into());
    }
}
