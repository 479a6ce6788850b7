//! Makes the writes to images and storage buffers conditional, for code that runs more often than the pack expects.

use crate::ir::{Direction, Expr, FunctionId, Module, Op, Scalar, Storage, ValueTypeExt, edit_expressions};

/// Rewrites the functions reachable from `roots` to write only while `flag` is true. Otherwise an atomic function only
/// reads. Every operand is still evaluated once.
pub fn guard_side_effects(module: &mut Module, roots: &[FunctionId], flag: &Expr) {
    let mut functions: Vec<_> =
        roots.iter().flat_map(|&root| module.collect_reachable_functions(root)).collect();
    functions.sort_unstable();
    functions.dedup();
    for function in functions {
        let mut body = std::mem::take(&mut module[function].body);
        edit_expressions(&mut body, &mut |root, _| {
            root.rewrite(&mut |expr| copy_buffer_arguments(module, expr));
            root.rewrite(&mut |expr| guard_expression(module, expr, flag));
        });
        module[function].body = body;
    }
}

fn is_in_buffer(module: &Module, place: &Expr) -> bool {
    place.access_root().as_variable().is_some_and(|id| matches!(module[id].storage, Storage::Buffer(_)))
}

fn is_atomic(expr: &Expr, prefix: &str) -> bool {
    matches!(&expr.op, Op::Builtin(name) if name.starts_with(prefix))
}

/// Turns each `out` argument that is in a buffer into an assignment, which can be guarded.
fn copy_buffer_arguments(module: &mut Module, call: Expr) -> Expr {
    if !matches!(call.op, Op::Call(_) | Op::Builtin(_)) || is_atomic(&call, "atomic") {
        return call;
    }
    let arguments = call.args.iter().enumerate().filter(|&(index, argument)| {
        module.operand_direction(&call, index) != Direction::In && is_in_buffer(module, argument)
    });
    let arguments = arguments.map(|(index, argument)| (index, argument.ty.clone())).collect();
    module.copy_out_arguments(call, arguments)
}

fn guard_expression(module: &mut Module, mut expr: Expr, flag: &Expr) -> Expr {
    if expr.op == Op::Builtin("imageStore".into()) {
        // A store outside the image has no effect.
        let position = std::mem::take(&mut expr.args[1]);
        let ty = position.value_type();
        let condition = Expr::construct(ty.with_scalar(Scalar::Bool), vec![flag.clone()]);
        expr.args[1] = Expr::splat(ty, -1.0).apply_builtin("mix", [position, condition]);
        return expr;
    }
    let is_image_atomic = is_atomic(&expr, "imageAtomic");
    if !is_image_atomic && !module.written_operands(&expr).any(|place| is_in_buffer(module, place)) {
        return expr;
    }
    let mut assignments = module.hoist_indices(&mut expr.args[0]);
    for operand in &mut expr.args[1..] {
        let temporary = module.add_temporary(operand.ty.clone());
        assignments.push(temporary.clone().assign(std::mem::replace(operand, temporary)));
    }
    let unwritten_value = match (&expr.op, &expr.args[..]) {
        (Op::Assign(None), [_, value]) => value.clone(),
        (&Op::Assign(Some(op)), [place, value]) => place.clone().binary(op, value.clone()),
        (_, [image, position, ..]) if is_image_atomic => {
            let texel_type = crate::ir::vec(4).with_scalar(expr.value_type().scalar);
            Expr::builtin("imageLoad", texel_type, vec![image.clone(), position.clone()]).component(0)
        }
        _ => expr.args[0].clone(),
    };
    let guarded = flag.clone().select(expr, unwritten_value);
    assignments.into_iter().rfold(guarded, |rest, assignment| assignment.followed_by(rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{UNDEFINED, compute_color, lower_fragment};

    fn run_guarded(is_enabled: bool) -> Vec<f64> {
        let mut module = lower_fragment(
            "buffer Data { float values[2]; float filled; };
            void fill(out float result) { result = 6.0; }
            void main() {
                int index = 0;
                float assigned = (values[index++] = 4.0);
                fill(filled);
                gl_FragColor = vec4(values[0], filled, assigned, index);
            }",
        );
        let roots = module.entry_points();
        guard_side_effects(&mut module, &roots, &Expr::boolean(is_enabled));
        crate::valid::validate_module(&module).unwrap();
        compute_color(&module)
    }

    #[test]
    fn skips_only_buffer_writes_while_flag_is_false() {
        assert_eq!(run_guarded(true), [4.0, 6.0, 4.0, 1.0]);
        assert_eq!(run_guarded(false), [UNDEFINED, UNDEFINED, 4.0, 1.0]);
    }
}
