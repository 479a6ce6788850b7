//! Removes the bodies of unreachable functions, and the computation of values that are never read.

use crate::ir::{
    Direction, Expr, FunctionId, Module, Op, Statement, StatementKind, Storage, Type, VariableId,
};
use crate::ir::{rewrite_statements, visit_statements};

pub fn eliminate_dead_code(module: &mut Module) {
    let effects = FunctionEffects::analyze(module);
    let liveness = Liveness::analyze(module, &effects);
    let Liveness { variables, functions, .. } = liveness;
    module.edit_bodies(|module, function, body| {
        if !functions[function.0] {
            return body.clear();
        }
        rewrite_statements(body, &mut |statement, block| {
            let is_needed = match effects.classify_statement(module, &statement) {
                StatementEffect::None => false,
                StatementEffect::Writes(variable) => variables[variable.0],
                StatementEffect::Other => true,
            };
            if is_needed {
                block.push(statement);
            }
        });
    });
}

/// The observable effect of a statement.
enum StatementEffect {
    None,
    /// It only writes this local or private global variable.
    Writes(VariableId),
    Other,
}

/// For each function, whether it has an effect other than its result and its `out` parameters.
struct FunctionEffects(Vec<bool>);

impl FunctionEffects {
    fn analyze(module: &Module) -> Self {
        let mut effects = Self(vec![false; module.functions.len()]);
        for function in
            module.entry_points().into_iter().flat_map(|entry| module.collect_reachable_functions(entry))
        {
            let is_global = |place: &Expr| {
                place.access_root().as_variable().is_some_and(|id| module[id].storage != Storage::Local)
            };
            let mut has_side_effects = false;
            module.visit_function(function, |expr| {
                has_side_effects |=
                    effects.is_impure_call(expr) || module.written_operands(expr).any(is_global);
            });
            visit_statements(&module[function].body, &mut |statement| {
                has_side_effects |= matches!(statement.kind, StatementKind::Discard);
            });
            effects.0[function.0] = has_side_effects;
        }
        effects
    }

    fn is_impure_call(&self, expr: &Expr) -> bool {
        match &expr.op {
            Op::Call(function) => self.0[function.0],
            Op::Builtin(name) => expr.ty == Type::Void || name.starts_with("imageAtomic"),
            _ => false,
        }
    }

    fn is_pure(&self, module: &Module, expr: &Expr) -> bool {
        !expr.any(&|subexpression| {
            self.is_impure_call(subexpression) || module.written_operands(subexpression).next().is_some()
        })
    }

    fn classify_statement(&self, module: &Module, statement: &Statement) -> StatementEffect {
        let is_pure = |expr: &Expr| self.is_pure(module, expr);
        match &statement.kind {
            StatementKind::Declare(variable, initializer) if initializer.iter().all(is_pure) => {
                StatementEffect::Writes(*variable)
            }
            StatementKind::Evaluate(Expr { op: Op::Assign(_) | Op::Postfix(_), args, .. })
                if args.iter().all(is_pure) =>
            {
                let is_private =
                    |id: &VariableId| matches!(module[*id].storage, Storage::Local | Storage::Global);
                args[0]
                    .access_root()
                    .as_variable()
                    .filter(is_private)
                    .map_or(StatementEffect::Other, StatementEffect::Writes)
            }
            StatementKind::Evaluate(expr) if is_pure(expr) => StatementEffect::None,
            StatementKind::If(condition, then, otherwise)
                if then.is_empty() && otherwise.is_empty() && is_pure(condition) =>
            {
                StatementEffect::None
            }
            _ => StatementEffect::Other,
        }
    }
}

struct Liveness<'a> {
    variables: Vec<bool>,
    functions: Vec<bool>,
    /// For each variable that is not live yet, the statements that write it.
    dead_stores: Vec<Vec<&'a Statement>>,
    /// Worklists of the live statements and functions that are not visited yet.
    pending_statements: Vec<&'a Statement>,
    pending_functions: Vec<FunctionId>,
}

impl<'a> Liveness<'a> {
    fn analyze(module: &'a Module, effects: &FunctionEffects) -> Self {
        let mut liveness = Self {
            variables: module.variables.iter().map(|variable| variable.is_external).collect(),
            functions: vec![false; module.functions.len()],
            dead_stores: vec![Vec::new(); module.variables.len()],
            pending_statements: Vec::new(),
            pending_functions: module.entry_points(),
        };
        while let Some(function) = liveness.pending_functions.pop() {
            if !std::mem::replace(&mut liveness.functions[function.0], true) {
                liveness.visit_live_function(module, effects, function);
            }
        }
        liveness
    }

    fn visit_live_function(&mut self, module: &'a Module, effects: &FunctionEffects, function: FunctionId) {
        for output in
            module[function].parameters.iter().filter(|parameter| parameter.direction != Direction::In)
        {
            self.mark_live(output.variable);
        }
        visit_statements(&module[function].body, &mut |statement| match effects
            .classify_statement(module, statement)
        {
            StatementEffect::None => {}
            StatementEffect::Writes(variable) if !self.variables[variable.0] => {
                self.dead_stores[variable.0].push(statement);
            }
            _ => self.pending_statements.push(statement),
        });
        while let Some(statement) = self.pending_statements.pop() {
            statement.visit_expressions(|root| {
                root.visit(&mut |expr| match expr.op {
                    Op::Variable(variable) => self.mark_live(variable),
                    Op::Call(callee) => self.pending_functions.push(callee),
                    _ => {}
                });
            });
        }
    }

    fn mark_live(&mut self, variable: VariableId) {
        self.variables[variable.0] = true;
        self.pending_statements.append(&mut self.dead_stores[variable.0]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, collect_used_names, has_statement, lower_fragment};

    #[test]
    fn removes_unread_values_but_keeps_side_effects() {
        let module = assert_preserves_color(
            eliminate_dead_code,
            "uniform float unread;
            float calls = 0.0, wasted = unread * 2.0;
            float counted() { return ++calls; }
            float pure(float x) { return x * unread; }
            void fill(out float result) { result = 3.0; }
            void main() {
                float chain = pure(wasted), end = chain + 1.0, ignored = counted(), filled;
                end *= 2.0;
                fill(filled);
                gl_FragColor = vec4(calls, filled, 0, 0);
            }",
            [1.0, 3.0, 0.0, 0.0],
        );
        assert_eq!(collect_used_names(&module), ["calls", "result", "filled", "gl_FragColor"]);
    }

    #[test]
    fn keeps_call_that_may_discard() {
        let mut module = lower_fragment(
            "float test(bool b) { if (b) discard; return 0.0; } void main() { float x = test(true); }",
        );
        eliminate_dead_code(&mut module);
        assert!(has_statement(&module, |kind| matches!(kind, StatementKind::Discard)));
    }
}
