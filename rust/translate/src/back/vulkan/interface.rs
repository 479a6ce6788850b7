//! The inputs, varyings and position output of a Vulkan shader.

use super::{GROUP_COUNTS_UNIFORM, VertexSource, full_screen_quad};
use crate::ir::{BOOL, Expr, Module, StageKind, Storage, ValueType, uvec, vec};
use crate::transform::{ShaderInterface, add_world_uniform, read_clip_position};

/// The built-in inputs that have the same name and meaning in Vulkan and OpenGL.
const NATIVE_INPUTS: [(&str, ValueType); 16] = [
    ("gl_FragCoord", vec(4)),
    ("gl_HelperInvocation", BOOL),
    ("gl_WorkGroupID", uvec(3)),
    ("gl_LocalInvocationID", uvec(3)),
    ("gl_GlobalInvocationID", uvec(3)),
    ("gl_LocalInvocationIndex", uvec(1)),
    ("gl_NumSubgroups", uvec(1)),
    ("gl_SubgroupID", uvec(1)),
    ("gl_SubgroupSize", uvec(1)),
    ("gl_SubgroupInvocationID", uvec(1)),
    ("gl_SubgroupEqMask", uvec(4)),
    ("gl_SubgroupGeMask", uvec(4)),
    ("gl_SubgroupGtMask", uvec(4)),
    ("gl_SubgroupLeMask", uvec(4)),
    ("gl_SubgroupLtMask", uvec(4)),
    ("gl_PointCoord", vec(2)),
];

pub struct VulkanInterface {
    pub vertex_source: VertexSource,
}

impl ShaderInterface for VulkanInterface {
    /// Desktop devices have at least this many.
    const MAX_VARYING_COUNT: u32 = 31;

    fn declare_varying(&self, module: &mut Module, slot: u32, is_flat: bool, stage: StageKind) -> Expr {
        declare_varying(module, slot, is_flat, stage)
    }

    fn resolve_input(&self, module: &mut Module, name: &str) -> Option<Expr> {
        if name == "gl_NumWorkGroups" {
            return Some(add_world_uniform(module, GROUP_COUNTS_UNIFORM, uvec(3)));
        }
        resolve_native_input(module, name).or_else(|| match self.vertex_source {
            VertexSource::FullScreenQuad => full_screen_quad::resolve_input(module, name),
        })
    }
}

pub fn declare_varying(module: &mut Module, slot: u32, is_flat: bool, stage: StageKind) -> Expr {
    let direction = if stage == StageKind::Vertex { "out" } else { "in" };
    let qualifiers = format!("layout(location = {slot}) {}{direction}", if is_flat { "flat " } else { "" });
    let storage = Storage::Interface { qualifiers, hints: String::new() };
    module.read_external(
        &format!("iris_v{slot}_{direction}"),
        if is_flat { uvec(4) } else { vec(4) },
        storage,
    )
}

pub fn resolve_native_input(module: &mut Module, name: &str) -> Option<Expr> {
    let &(_, ty) = NATIVE_INPUTS.iter().find(|(native, _)| *native == name)?;
    Some(module.read_external(name, ty, Storage::Predeclared))
}

/// Appends the write of `gl_Position` to the vertex stage, remapping z from OpenGL's [-w, w] to Vulkan's [0,
/// w].
pub fn write_position(module: &mut Module) {
    let Some(vertex) = module.find_stage(StageKind::Vertex) else { return };
    let clip = read_clip_position(module);
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.component(row));
    let remapped = Expr::construct(vec(4), vec![x, y, (z + w.clone()) * Expr::float(0.5), w]);
    let assignment = module.read_external("gl_Position", vec(4), Storage::Predeclared).assign(remapped);
    module[vertex.entry].body.push(assignment.into());
}
