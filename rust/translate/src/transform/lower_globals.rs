//! Turns mutable globals, which Godot lacks, into locals that are passed to the functions that access them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::ir::{
    Direction, Expr, FunctionId, Module, Op, Parameter, Stage, StatementKind, Storage, VariableId,
    edit_expressions,
};
use crate::limits;

/// The globals that a function accesses, directly or through calls. The value is `true` for those that it
/// writes.
type GlobalAccesses = BTreeMap<VariableId, bool>;

/// An external global is a local variable of the shell, so it is passed but not declared.
pub fn lower_globals(module: &mut Module) -> Result<()> {
    let mut accesses = FxHashMap::default();
    for stage in module.stages.clone() {
        collect_accesses(module, &stage, &mut accesses)?;
    }
    module.edit_bodies(|module, function, body| {
        let Some(function_accesses) = accesses.get(&function) else { return };
        // The globals come first, so that a global that is also an `out` argument ends with that argument's
        // value.
        let direction = |is_written| if is_written { Direction::InOut } else { Direction::In };
        let parameters = function_accesses
            .iter()
            .map(|(&variable, &is_written)| Parameter { variable, direction: direction(is_written) });
        module[function].parameters.splice(..0, parameters);
        edit_expressions(body, &mut |root, _| pass_globals(module, &accesses, root));
    });
    for variable in module.variables.iter_mut().filter(|variable| variable.storage == Storage::Global) {
        variable.storage = Storage::Local;
    }
    Ok(())
}

/// Adds the functions of `stage` to `accesses`. Also declares each global: in the entry point if that
/// references it, and otherwise in the `main` wrapper.
fn collect_accesses(
    module: &mut Module,
    stage: &Stage,
    accesses: &mut FxHashMap<FunctionId, GlobalAccesses>,
) -> Result<()> {
    let mut entry_variables = BTreeSet::new();
    module.visit_function(stage.entry, |expr| entry_variables.extend(expr.as_variable()));
    let mut argument_count = 0;
    for function in module.collect_reachable_functions(stage.entry) {
        argument_count +=
            module.collect_callees(function).iter().map(|callee| accesses[callee].len()).sum::<usize>();
        limits::check_count(
            argument_count,
            limits::MAX_COPIED_EXPRESSION_COUNT,
            "globals to pass to functions",
        )?;
        let mut function_accesses = GlobalAccesses::new();
        let mut record_access = |variable: Option<VariableId>, is_written: bool| {
            if let Some(global) = variable.filter(|&id| module[id].storage == Storage::Global) {
                *function_accesses.entry(global).or_default() |= is_written;
            }
        };
        module.visit_function(function, |expr| {
            record_access(expr.as_variable(), false);
            for place in module.written_operands(expr) {
                record_access(place.access_root().as_variable(), true);
            }
            if let Op::Call(callee) = expr.op {
                for (&global, &is_written) in &accesses[&callee] {
                    record_access(Some(global), is_written);
                }
            }
        });
        let is_owner = |global: &VariableId| {
            function == stage.entry || function == stage.main_wrapper && !entry_variables.contains(global)
        };
        let owned =
            function_accesses.extract_if(.., |global, _| !module[*global].is_external && is_owner(global));
        let declarations: Vec<_> =
            owned.map(|(global, _)| StatementKind::Declare(global, None).into()).collect();
        module[function].body.splice(..0, declarations);
        accesses.insert(function, function_accesses);
    }
    Ok(())
}

fn pass_globals(module: &Module, accesses: &FxHashMap<FunctionId, GlobalAccesses>, expr: &mut Expr) {
    for arg in &mut expr.args {
        pass_globals(module, accesses, arg);
    }
    if let Op::Call(callee) = expr.op {
        expr.args.splice(..0, accesses[&callee].keys().map(|&global| module.read_variable(global)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_preserves_color;

    const COUNTER_SHADER: &str = "
        int count = 2;
        float scale = float(count) * 1.5;
        int next();
        float scaled() { return scale * float(next()); }
        void set(out int target) { count = 50; target = 7; }
        int next() { return ++count; }
        void main() {
            float first = scaled(), second = scaled();
            set(count);
            gl_FragColor = vec4(first, second, count, scale);
        }";

    #[test]
    fn passes_only_accessed_globals_with_required_direction() {
        let module = assert_preserves_color(
            |module| lower_globals(module).unwrap(),
            COUNTER_SHADER,
            [9.0, 12.0, 7.0, 3.0],
        );
        let parameters = |name: &str| -> Vec<_> {
            let function = module.functions.iter().find(|function| function.name == name).unwrap();
            function
                .parameters
                .iter()
                .map(|parameter| (module[parameter.variable].name.as_str(), parameter.direction))
                .collect()
        };
        assert_eq!(parameters("next"), [("count", Direction::InOut)]);
        assert_eq!(parameters("scaled"), [("count", Direction::InOut), ("scale", Direction::In)]);
        assert!(module.variables.iter().all(|variable| variable.storage != Storage::Global));
    }
}
