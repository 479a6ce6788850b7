//! Gives an explicit mip level to each `textureOffset` of a material's map in the fragment stage.
//!
//! An offset is measured in texels of the level that is read. `lower_texture_samples` moves it into the coordinates, and
//! can do so only if it knows that level.

use gdiris_pack::plan::{Bindings, SamplerSource};

use crate::ir::{Expr, INT, Module, Op, Scalar, StageKind, VariableId, edit_expressions, vec};

pub fn resolve_offset_levels(module: &mut Module, bindings: &Bindings) {
    let Some(fragment) = module.find_stage(StageKind::Fragment) else { return };
    for function in module.collect_reachable_functions(fragment.entry) {
        let mut body = std::mem::take(&mut module[function].body);
        edit_expressions(&mut body, &mut |root, _| {
            root.rewrite(&mut |call| rewrite_call(module, call, bindings));
        });
        module[function].body = body;
    }
}

fn rewrite_call(module: &mut Module, mut call: Expr, bindings: &Bindings) -> Expr {
    let is_material_map = |id: VariableId| {
        bindings
            .sampler(&module[id].name)
            .is_some_and(|binding| matches!(binding.source, SamplerSource::Surface(_)))
    };
    if !matches!(&call.op, Op::Builtin(name) if name == "textureOffset") || call.ty != vec(4).into() {
        return call;
    }
    let is_plain_2d = call.args[0].ty.as_opaque().is_some_and(|sampler| sampler.dimensionality == "2D");
    let Some(id) = call.args[0].as_variable().filter(|&id| is_plain_2d && is_material_map(id)) else {
        return call;
    };
    let sampler = call.args.remove(0);
    call.args.resize(3, Expr::float(0.0));
    module.call_helper(&format!("sample_offset{}", id.0), vec(4), call.args, |body, operands| {
        let [position, offset, bias] = [0, 1, 2].map(|index| operands[index].clone());
        let last_level = Expr::builtin("textureQueryLevels", INT, vec![sampler.clone()]) - Expr::int(1);
        let last_level = body.bind_value("last_level", last_level.convert(Scalar::Float));
        let lod = Expr::builtin("textureQueryLod", vec(2), vec![sampler.clone(), position.clone()])
            .component(1)
            + bias;
        let lod = body.bind_value("lod", lod.apply_builtin("clamp", [Expr::float(0.0), last_level]));
        let [finer, coarser] = ["floor", "ceil"].map(|rounding| {
            let level = lod.clone().apply_builtin(rounding, []);
            Expr::builtin(
                "textureLodOffset",
                vec(4),
                vec![sampler.clone(), position.clone(), level, offset.clone()],
            )
        });
        finer.apply_builtin("mix", [coarser, lod.apply_builtin("fract", [])])
    })
}
