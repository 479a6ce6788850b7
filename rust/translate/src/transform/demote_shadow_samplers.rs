//! Turns a shadow sampler that is bound to a color texture into a sampler without depth comparison.
//!
//! OpenGL leaves that case undefined. Older packs read `shadowcolor0` with `shadow2D` and expect its color.

use gdiris_pack::plan::Bindings;
use rustc_hash::FxHashMap;

use super::collect_used_opaques;
use crate::ir::texture::{TextureAccess, TextureFunction};
use crate::ir::{Expr, Module, Op, Opaque, Type, VariableId, vec};

pub fn demote_shadow_samplers(module: &mut Module, bindings: &Bindings) {
    let is_bound_to_color =
        |id: VariableId| bindings.sampler(&module[id].name).is_some_and(|binding| !binding.is_depth);
    let demoted: FxHashMap<_, _> = (collect_used_opaques(module).into_iter())
        .filter(|&(id, declared)| declared.is_shadow && is_bound_to_color(id))
        .map(|(id, declared)| (id, Opaque { is_shadow: false, ..declared }))
        .collect();
    if demoted.is_empty() {
        return;
    }
    for (&id, &sampler) in &demoted {
        module[id].ty = Type::Opaque(sampler);
    }
    let find_demoted_sampler = |call: &Expr| demoted.get(&call.args.first()?.as_variable()?).copied();
    module.rewrite_expressions(|module, mut expr| {
        if let Some(id) = expr.as_variable().filter(|id| demoted.contains_key(id)) {
            return module.read_variable(id);
        }
        // `shadow2D` was lowered to `vec4(texture(...))`, whose operand is now `texture(...).x`. Return all
        // four channels instead.
        if let (Op::Construct, [red]) = (&expr.op, &expr.args[..])
            && let [color] = &red.args[..]
            && red.is_access()
            && color.ty == expr.ty
            && find_demoted_sampler(color).is_some()
        {
            return color.clone();
        }
        let (Op::Builtin(name), Some(sampler)) = (&expr.op, find_demoted_sampler(&expr)) else { return expr };
        match TextureFunction::from_name(name) {
            Some(TextureFunction { access: TextureAccess::Sample, is_projective, .. }) => {
                let mut coordinate_indices: Vec<_> = (0..sampler.dimension_count().unwrap_or(2)).collect();
                if is_projective {
                    coordinate_indices.push(3);
                }
                expr.args[1] = std::mem::take(&mut expr.args[1]).swizzle(coordinate_indices);
                Expr { ty: vec(4).into(), ..expr }.component(0)
            }
            Some(TextureFunction { access: TextureAccess::Gather, .. }) => {
                expr.args.remove(2);
                expr
            }
            _ => expr,
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{compute_color, create_bindings, lower_fragment};

    /// Evaluates `sample` on a 4 by 4 texture, in which the red channel of texel (x, y) is x + 10 y.
    fn evaluate_sample(sample: &str) -> Vec<f64> {
        let mut module = lower_fragment(&format!(
            "uniform sampler2DShadow s; uniform sampler2D p; void main() {{ gl_FragColor = {sample}; }}"
        ));
        demote_shadow_samplers(&mut module, &create_bindings(false));
        compute_color(&module)
    }

    #[test]
    fn reads_color_and_ignores_depth_reference() {
        assert_eq!(
            evaluate_sample("shadow2D(s, vec3(0.375, 0.625, 99))"),
            evaluate_sample("texture(p, vec2(0.375, 0.625))")
        );
        assert_eq!(evaluate_sample("vec4(texture(s, vec3(0.375, 0.625, 99)) + 1.0)"), [22.0; 4]);
        assert_eq!(evaluate_sample("textureGather(s, vec2(0.25), 99.0)"), [10.0, 11.0, 1.0, 0.0]);
    }
}
