//! Passes over the IR, each with one purpose. A backend runs those that it needs, in its own order.

mod copy_indexed_outputs;
mod demote_shadow_samplers;
mod eliminate_dead_code;
mod emulate_nan_ignoring_builtins;
mod fold_work_groups;
mod guard_side_effects;
mod isolate_side_effects;
mod link_tessellation_stages;
mod load_sampled_images;
mod lower_builtin_inputs;
mod lower_color_outputs;
mod lower_extension_builtins;
mod lower_globals;
mod lower_switches;
mod lower_texture_samples;
mod merge_geometry_stage;
mod pack_varyings;
mod replace_builtins;
mod replace_operators;
mod replicate_depth_channel;
mod resolve_offset_levels;
mod separate_transposes;
mod simplify_control_flow;
mod specialise_samplers;
mod stage_links;
mod uniforms;
mod use_nan_ignoring_intrinsics;
mod widen_matrices;
mod wrap_nested_arrays;
mod zero_initialize;

pub use copy_indexed_outputs::copy_indexed_outputs;
pub use demote_shadow_samplers::demote_shadow_samplers;
pub use eliminate_dead_code::eliminate_dead_code;
pub use emulate_nan_ignoring_builtins::emulate_nan_ignoring_builtins;
pub use fold_work_groups::{fold_group_counts, fold_work_groups};
pub use guard_side_effects::guard_side_effects;
pub use isolate_side_effects::isolate_side_effects;
pub use link_tessellation_stages::{TESSELLATION_LOCATION_COUNT, link_tessellation_stages};
pub use load_sampled_images::load_sampled_images;
pub use lower_builtin_inputs::{add_world_uniform, lower_builtin_inputs};
pub use lower_color_outputs::lower_color_outputs;
pub use lower_extension_builtins::lower_extension_builtins;
pub use lower_globals::lower_globals;
pub use lower_switches::lower_switches;
pub use lower_texture_samples::{BackingSampler, lower_texture_samples};
pub use merge_geometry_stage::{CornerSource, PrimitiveExpansion, merge_geometry_stage};
pub use pack_varyings::pack_varyings;
pub use replace_builtins::replace_builtins;
pub use replace_operators::replace_operators;
pub use replicate_depth_channel::replicate_depth_channel;
pub use resolve_offset_levels::resolve_offset_levels;
pub use separate_transposes::separate_transposes;
pub use simplify_control_flow::simplify_control_flow;
pub use specialise_samplers::specialise_samplers;
pub use uniforms::{collect_used_opaques, collect_used_uniforms, constify_unbound_uniforms};
pub use use_nan_ignoring_intrinsics::use_nan_ignoring_intrinsics;
pub use widen_matrices::widen_matrices;
pub use wrap_nested_arrays::wrap_nested_arrays;
pub use zero_initialize::{zero_initialize_globals, zero_initialize_locals};

use crate::ir::{Expr, Module, StageKind, vec};

/// The inputs and varyings that the target provides to a translated program.
pub trait ShaderInterface {
    /// The number of four-component vectors that can pass from the vertex stage to the fragment stage.
    const MAX_VARYING_COUNT: u32;

    /// Returns the varying vector at `slot` for `stage`: a `uvec4` if `is_flat` is set, and otherwise a
    /// `vec4`.
    fn declare_varying(&self, module: &mut Module, slot: u32, is_flat: bool, stage: StageKind) -> Expr;

    /// Returns the value of an attribute, `gl_` variable or uniform that depends on how the program is drawn,
    /// or `None` if the target does not define it.
    ///
    /// `name` is the compatibility profile's name. Every implementation must define `gl_FragCoord`, the
    /// model-view and projection matrices, and their inverses.
    fn resolve_input(&self, module: &mut Module, name: &str) -> Option<Expr>;
}

/// Returns a read of the rasterized `gl_Position`, or zero if the stage does not use it.
pub fn read_clip_position(module: &Module) -> Expr {
    let position =
        module.find_last_vertex_stage().and_then(|stage| module.find_global(&stage, "gl_Position"));
    position.map_or_else(|| Expr::splat(vec(4), 0.0), |position| module.read_variable(position))
}
