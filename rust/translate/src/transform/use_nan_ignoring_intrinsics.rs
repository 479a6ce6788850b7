//! Makes `min`, `max` and `clamp` ignore a NaN operand.
//!
//! OpenGL drivers ignore it, and packs rely on that after dividing zero by zero. Vulkan guarantees it only
//! for SPIR-V instructions that have no GLSL function, so they are declared through
//! `GL_EXT_spirv_intrinsics`.

use std::collections::BTreeSet;

use crate::SourceMappedCode;
use crate::ir::{Expr, Module, Op, Scalar, ValueTypeExt};

/// Each function, with the number of its `GLSL.std.450` instruction: `NMin`, `NMax` and `NClamp`.
const INSTRUCTIONS: [(&str, u32); 3] = [("min", 79), ("max", 80), ("clamp", 81)];

/// Returns the lines that must precede the other declarations of each stage.
pub fn use_nan_ignoring_intrinsics(module: &mut Module) -> SourceMappedCode {
    let mut declarations = BTreeSet::new();
    module.rewrite_expressions(|_, call| {
        let Op::Builtin(name) = &call.op else { return call };
        let value_type = call.value_type();
        let instruction =
            INSTRUCTIONS.iter().find(|(function, _)| function == name && value_type.scalar == Scalar::Float);
        let Some((name, id)) = instruction else { return call };
        let name = format!("iris_{name}");
        let ty = value_type.name();
        let parameters = vec![ty.as_str(); call.args.len()].join(", ");
        declarations.insert(format!(
            "spirv_instruction(set = \"GLSL.std.450\", id = {id}) {ty} {name}({parameters});"
        ));
        Expr::builtin(
            &name,
            value_type,
            call.args.into_iter().map(|operand| Expr::construct(value_type, vec![operand])).collect(),
        )
    });
    let mut lines = SourceMappedCode::default();
    if !declarations.is_empty() {
        lines.push_line(0, "#extension GL_EXT_spirv_intrinsics : require", None);
    }
    for declaration in &declarations {
        lines.push_line(0, declaration, None);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{count_expressions, lower_fragment};

    #[test]
    fn replaces_only_non_constant_float_calls() {
        let mut module = lower_fragment(
            "uniform vec3 v; uniform int n; void main() { gl_FragColor = vec4(max(v, min(0.0, 1.0)), max(n, 1)); }",
        );
        let lines = use_nan_ignoring_intrinsics(&mut module).code;
        assert_eq!(
            lines.lines().skip(1).collect::<Vec<_>>(),
            ["spirv_instruction(set = \"GLSL.std.450\", id = 80) vec3 iris_max(vec3, vec3);"]
        );
        let calls = ["iris_max", "max"]
            .map(|name| count_expressions(&module, |call| call.op == Op::Builtin(name.into())));
        assert_eq!(calls, [1, 1]);
    }
}
