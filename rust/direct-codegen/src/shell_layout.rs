//! Places the shell's parameters in uniform blocks and descriptor sets.

use gdiris_scene::{ExtractedView, ResourceHandle};
use gdiris_shell::{Parameter, ShellGlobal, collect_declarations};
use gdiris_translate::Uniform;
use gdiris_translate::back::vulkan::UniformBlock;
use glam::Vec4;

/// Binding 0 is the block of globals, binding 1 the instance records, and binding 2 the opaque depth.
pub const FRAME_SET: u32 = 1;
/// Binding 0 is the block of parameters. [`MaterialData::textures`] follow it.
pub const MATERIAL_SET: u32 = 2;
/// Binding 0 is the surface, and binding 1 the copies of a multimesh.
pub const GEOMETRY_SET: u32 = 3;

pub(crate) const GLOBAL_PREFIX: &str = "iris_";

pub struct ShellLayout {
    global_block: UniformBlock,
    material_block: UniformBlock,
    default_material: Vec<u8>,
    sampler_names: Vec<&'static str>,
    /// The number of leading samplers that have the material's filter and wrap mode. The others are only fetched from.
    pub map_count: usize,
}

/// The contents of [`MATERIAL_SET`].
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialData {
    pub block: Vec<u8>,
    /// `None` stands for a white texture.
    pub textures: Vec<Option<ResourceHandle>>,
}

impl ShellLayout {
    pub(crate) fn new() -> Self {
        let declarations = collect_declarations();
        let material_block = UniformBlock::new(declarations.uniforms);
        Self {
            global_block: UniformBlock::new(ShellGlobal::ALL.map(|global| Uniform {
                name: global.format_name(GLOBAL_PREFIX),
                ty: global.value_type(),
                initializer: None,
            })),
            default_material: material_block.create_default_buffer(),
            material_block,
            sampler_names: declarations.map_samplers.into_iter().chain(declarations.table_samplers).collect(),
            map_count: declarations.map_samplers.len(),
        }
    }

    pub fn global_block_size(&self) -> u32 {
        self.global_block.size()
    }

    /// Returns the block of globals for `view`. `sky_light` is the value of [`ShellGlobal::SkyLight`].
    pub fn build_global_block(&self, view: &ExtractedView, sky_light: [Vec4; 4]) -> Vec<u8> {
        let mut block = self.global_block.create_default_buffer();
        for (global, member) in ShellGlobal::ALL.into_iter().zip(self.global_block.members()) {
            member.write_value(&global.compute_value(view, sky_light), &mut block);
        }
        block
    }

    pub fn create_default_material(&self) -> MaterialData {
        MaterialData { block: self.default_material.clone(), textures: vec![None; self.sampler_names.len()] }
    }

    /// # Panics
    ///
    /// If the shell does not declare one of `parameters`.
    pub fn write_parameters(&self, parameters: &[(&str, Parameter)], material: &mut MaterialData) {
        for (name, parameter) in parameters {
            match parameter {
                Parameter::Value(value) => {
                    let member =
                        self.material_block.members().iter().find(|member| member.uniform.name == *name);
                    member.expect("the shell declares the uniform").write_value(value, &mut material.block);
                }
                Parameter::Texture(texture) => {
                    let index = self.sampler_names.iter().position(|sampler| sampler == name);
                    material.textures[index.expect("the shell declares the sampler")] = *texture;
                }
            }
        }
    }

    /// Declares the three sets. Shaders can share a set only if each stage declares all of it.
    pub(crate) fn format_declarations(&self) -> String {
        let format_block = |set, name, block: &UniformBlock| {
            let members = block.members().iter().map(|member| &member.uniform);
            let members: String =
                members.map(|uniform| format!("\t{} {};\n", uniform.type_name(), uniform.name)).collect();
            format!("layout(set = {set}, binding = 0, std140) uniform {name} {{\n{members}}};")
        };
        let format_buffer = |set, binding, name, member| {
            format!(
                "layout(set = {set}, binding = {binding}, std430) restrict readonly buffer {name} {{ {member}[]; }};"
            )
        };
        let format_sampler = |set, binding, name| {
            format!("layout(set = {set}, binding = {binding}) uniform sampler2D {name};")
        };
        let mut lines = vec![
            format_block(FRAME_SET, "IrisGlobals", &self.global_block),
            format_buffer(FRAME_SET, 1, "IrisRecords", "vec4 iris_records"),
            format_sampler(FRAME_SET, 2, "iris_scene_depth"),
            format_block(MATERIAL_SET, "IrisMaterial", &self.material_block),
            format_buffer(GEOMETRY_SET, 0, "IrisSurface", "uint iris_words"),
            format_buffer(GEOMETRY_SET, 1, "IrisCopies", "vec4 iris_copies"),
        ];
        lines.extend(
            (1..).zip(&self.sampler_names).map(|(binding, name)| format_sampler(MATERIAL_SET, binding, name)),
        );
        lines.join("\n")
    }
}
