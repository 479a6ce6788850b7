//! Copies each function for the samplers and images that it is called with, so that every texture function
//! references a uniform directly.
//!
//! Godot rejects a sampler parameter that receives textures with different filters, samples are lowered
//! differently for each texture, and Vulkan requires an image's format on the parameter.

use rustc_hash::FxHashMap;

use crate::error::{Result, bail};
use crate::ir::{Expr, FunctionId, Module, Op, VariableId, edit_expressions};
use crate::limits;

pub fn specialise_samplers(module: &mut Module) -> Result<()> {
    module.check_expressions(|expr| match expr.ty.as_opaque() {
        Some(opaque) if expr.as_variable().is_none() => {
            bail!("no texture can be bound to a {} in an array, struct or expression", opaque.name())
        }
        _ => Ok(()),
    })?;
    let mut specialisations = Specialisations::default();
    module.edit_bodies(|module, function, body| {
        if module[function]
            .parameters
            .iter()
            .any(|parameter| module[parameter.variable].ty.as_opaque().is_some())
        {
            return;
        }
        edit_expressions(body, &mut |root, _| {
            root.rewrite(&mut |expr| specialise_call(module, &mut specialisations, expr));
        });
    });
    limits::check_count(
        specialisations.expression_count,
        limits::MAX_COPIED_EXPRESSION_COUNT,
        "expressions in the functions that take samplers",
    )
}

#[derive(Default)]
struct Specialisations {
    functions: FxHashMap<(FunctionId, Vec<VariableId>), FunctionId>,
    expression_count: usize,
}

fn specialise_call(module: &mut Module, specialisations: &mut Specialisations, mut call: Expr) -> Expr {
    let Op::Call(original) = call.op else { return call };
    if specialisations.expression_count > limits::MAX_COPIED_EXPRESSION_COUNT {
        return call;
    }
    let opaques: Vec<_> = call.args.extract_if(.., |argument| argument.ty.as_opaque().is_some()).collect();
    if opaques.is_empty() {
        return call;
    }
    let copy = *specialisations
        .functions
        .entry((original, opaques.iter().filter_map(Expr::as_variable).collect()))
        .or_insert_with(|| {
            module.visit_function(original, |_| specialisations.expression_count += 1);
            let mut copy = module[original].clone();
            let replaced = copy
                .parameters
                .extract_if(.., |parameter| module[parameter.variable].ty.as_opaque().is_some());
            let values: FxHashMap<_, _> = replaced.map(|parameter| parameter.variable).zip(opaques).collect();
            edit_expressions(&mut copy.body, &mut |root, _| {
                root.rewrite(&mut |expr| {
                    expr.as_variable().and_then(|id| values.get(&id)).cloned().unwrap_or(expr)
                });
            });
            module.functions.push(copy);
            FunctionId(module.functions.len() - 1)
        });
    Expr { op: Op::Call(copy), ..call }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{count_expressions, lower_fragment};

    #[test]
    fn copies_each_function_once_per_sampler() {
        let mut module = lower_fragment(
            "uniform sampler2D a, b;
            vec4 inner(float x, sampler2D s) { return texture2D(s, vec2(x)); }
            vec4 outer(sampler2D s) { return inner(0.0, s) + inner(1.0, s); }
            void main() { gl_FragColor = outer(a) + outer(b) + outer(a); }",
        );
        specialise_samplers(&mut module).unwrap();
        let reference_counts = ["a", "b", "s"].map(|name| {
            count_expressions(&module, |expr| expr.as_variable().is_some_and(|id| module[id].name == name))
        });
        assert_eq!(reference_counts, [1, 1, 0]);
    }

    #[test]
    fn rejects_sampler_array() {
        let mut module =
            lower_fragment("uniform sampler2D a[2]; void main() { gl_FragColor = texture(a[1], vec2(0)); }");
        let diagnostic = specialise_samplers(&mut module).unwrap_err().into_diagnostic(&[]);
        assert_eq!(
            diagnostic.message,
            "no texture can be bound to a sampler2D in an array, struct or expression"
        );
    }
}
