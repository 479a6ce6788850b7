//! The shell: the code and parameters that turn a Godot mesh and material into what a pack's geometry program reads.
//!
//! Both geometry backends use it. Its files in `shaders/` are valid in Godot's shading language, and in GLSL once their
//! `uniform` declarations are moved into a block.

mod code;
mod declarations;
mod globals;
mod parameters;
mod samples;
mod variant;

pub use code::{ShaderLanguage, Shell};
pub use declarations::{ShellDeclarations, collect_declarations, remove_declarations};
pub use globals::ShellGlobal;
pub use parameters::{
    Parameter, ParameterList, SharedTextures, get_block_attributes, list_draw_parameters,
    list_material_parameters, list_sky_parameters,
};
pub use variant::{BlendOrder, DistanceFade, ShaderVariantKey, VertexLayout};
