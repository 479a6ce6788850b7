//! The extensions that subgroup operations need.

use crate::ir::{Module, Op, Stage};

/// Enabling an extension requires nothing from the device. Only a call of one of its functions does.
const EXTENSIONS: [&str; 8] =
    ["basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad"];

/// Returns the suffixes of the `GL_KHR_shader_subgroup_` extensions to enable in `stage`.
pub fn list_extensions(module: &Module, stage: &Stage) -> &'static [&'static str] {
    let mut uses_subgroups = false;
    for function in module.collect_reachable_functions(stage.entry) {
        module.visit_function(function, |expr| {
            uses_subgroups |= match &expr.op {
                Op::Builtin(name) => name.starts_with("subgroup"),
                Op::Variable(id) => {
                    module[*id].name.starts_with("gl_") && module[*id].name.contains("Subgroup")
                }
                _ => false,
            };
        });
    }
    if uses_subgroups { &EXTENSIONS } else { &[] }
}
