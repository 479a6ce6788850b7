//! Queries on the call graph, and on the operands that calls and operators write.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Direction, Expr, FunctionId, Module, Op, VariableId, visit_expressions};
use crate::error::{Result, TranslateError};
use crate::limits;

/// The call depth and the total call count of a function after inlining.
#[derive(Clone, Copy, Default)]
struct CallCost {
    depth: u32,
    call_count: u64,
}

impl Module {
    /// Visits every expression in `function`, including subexpressions.
    pub fn visit_function<'a>(&'a self, function: FunctionId, mut visit: impl FnMut(&'a Expr)) {
        visit_expressions(&self[function].body, &mut |root, _| root.visit(&mut visit));
    }

    /// Returns the callee of each call in `function`, with duplicates.
    pub fn collect_callees(&self, function: FunctionId) -> Vec<FunctionId> {
        let mut callees = Vec::new();
        self.visit_function(function, |expr| {
            if let Op::Call(callee) = expr.op {
                callees.push(callee);
            }
        });
        callees
    }

    /// Returns the functions reachable from `root` in post-order: callees first and `root` last.
    pub fn collect_reachable_functions(&self, root: FunctionId) -> Vec<FunctionId> {
        fn visit_post_order(
            module: &Module,
            function: FunctionId,
            visited: &mut [bool],
            order: &mut Vec<FunctionId>,
        ) {
            if !std::mem::replace(&mut visited[function.0], true) {
                for callee in module.collect_callees(function) {
                    visit_post_order(module, callee, visited, order);
                }
                order.push(function);
            }
        }
        let mut order = Vec::new();
        visit_post_order(self, root, &mut vec![false; self.functions.len()], &mut order);
        order
    }

    /// Returns the variables referenced by the functions reachable from `roots`, sorted by id.
    pub fn collect_used_variables(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<VariableId> {
        let mut used = FxHashSet::default();
        for function in roots.into_iter().flat_map(|root| self.collect_reachable_functions(root)) {
            self.visit_function(function, |expr| used.extend(expr.as_variable()));
        }
        let mut used: Vec<_> = used.into_iter().collect();
        used.sort_unstable();
        used
    }

    pub fn entry_points(&self) -> Vec<FunctionId> {
        self.stages.iter().map(|stage| stage.entry).collect()
    }

    /// Rejects recursion, and call graphs that exceed the limits on depth or on inlined calls.
    pub fn check_call_graph(&self, root: FunctionId) -> Result<()> {
        self.measure_call_cost(root, 0, &mut FxHashMap::default()).map(drop)
    }

    /// `costs` caches the results, and holds `None` for each function on the current call chain.
    fn measure_call_cost(
        &self,
        id: FunctionId,
        caller_count: u32,
        costs: &mut FxHashMap<FunctionId, Option<CallCost>>,
    ) -> Result<CallCost> {
        let create_error = |reason: &str| {
            TranslateError::new(format!("\"{}\" {reason}", self[id].name)).at_line(self[id].line)
        };
        let cached =
            costs.get(&id).map(|cost| cost.ok_or_else(|| create_error("calls itself, which GLSL forbids")));
        let cached = cached.transpose()?;
        if caller_count + cached.unwrap_or_default().depth > limits::MAX_CALL_DEPTH {
            return Err(create_error(&format!(
                "is in a chain of more than {} calls",
                limits::MAX_CALL_DEPTH
            )));
        }
        if let Some(cost) = cached {
            return Ok(cost);
        }
        costs.insert(id, None);
        let mut total = CallCost::default();
        for callee in self.collect_callees(id) {
            let cost = self.measure_call_cost(callee, caller_count + 1, costs)?;
            total = CallCost {
                depth: total.depth.max(cost.depth + 1),
                call_count: total.call_count + cost.call_count + 1,
            };
        }
        if total.call_count > limits::MAX_INLINED_CALL_COUNT {
            return Err(create_error(&format!(
                "makes more than {} calls when inlined",
                limits::MAX_INLINED_CALL_COUNT
            )));
        }
        costs.insert(id, Some(total));
        Ok(total)
    }

    /// Returns whether `expr` reads, writes or modifies its operand at index `operand`.
    pub fn operand_direction(&self, expr: &Expr, operand: usize) -> Direction {
        match &expr.op {
            Op::Assign(None) if operand == 0 => Direction::Out,
            Op::Assign(_) | Op::Postfix(_) if operand == 0 => Direction::InOut,
            Op::Call(function) => self[*function].parameters[operand].direction,
            Op::Builtin(name) => match (name.as_str(), operand) {
                ("modf" | "frexp", 1) | ("uaddCarry" | "usubBorrow", 2) => Direction::Out,
                ("umulExtended" | "imulExtended", 2 | 3) => Direction::Out,
                (name, 0) if name.starts_with("atomic") => Direction::InOut,
                _ => Direction::In,
            },
            _ => Direction::In,
        }
    }

    /// The operands that `expr` writes.
    pub fn written_operands<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = &'a Expr> {
        let is_written =
            move |(operand, _): &(usize, _)| self.operand_direction(expr, *operand) != Direction::In;
        expr.args.iter().enumerate().filter(is_written).map(|(_, place)| place)
    }
}
