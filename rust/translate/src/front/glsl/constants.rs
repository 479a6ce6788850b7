//! Constant arrays and structs. Constant scalars, vectors and matrices are folded on construction instead.

use smol_str::SmolStr;

use super::Lowerer;
use crate::error::SourceLine;
use crate::ir::{Expr, Op, Storage};
use crate::limits;

impl Lowerer<'_> {
    /// Returns the value of `expr` if it is a constant expression. Arrays and structs stop being constant
    /// once [`limits::MAX_COPIED_EXPRESSION_COUNT`] scalars have been copied.
    pub(super) fn evaluate_constant(&self, expr: &Expr) -> Option<Expr> {
        if let Some(value) = self.find_constant_value(expr) {
            let size = self.module.measure_type(&value.ty).component_count as usize;
            if value.ty.as_value().is_none() {
                let total = self.copied_component_count.get() + size;
                if total > limits::MAX_COPIED_EXPRESSION_COUNT {
                    return None;
                }
                self.copied_component_count.set(total);
            }
            return Some(value.clone());
        }
        let args = expr.args.iter().map(|arg| self.evaluate_constant(arg)).collect::<Option<_>>()?;
        Some(Expr::new(expr.op.clone(), expr.ty.clone(), args)).filter(Expr::is_constant)
    }

    /// Returns the value of `expr` if it is a named constant, or a field or constant index of one.
    fn find_constant_value(&self, expr: &Expr) -> Option<&Expr> {
        let index = match expr.op {
            Op::Variable(id) => {
                return self.module[id]
                    .initializer
                    .as_ref()
                    .filter(|_| self.module[id].storage == Storage::Constant);
            }
            Op::Member(field) => field,
            Op::Index => expr.args[1].as_scalar_literal()? as usize,
            _ => return None,
        };
        self.find_constant_value(&expr.args[0])?.args.get(index)
    }

    /// Folds a scalar, vector or matrix expression whose operands are all constants or parts of named
    /// constants.
    pub(super) fn fold_constant_access(&self, expr: Expr) -> Expr {
        let is_constant_operand = |arg: &Expr| arg.is_constant() || self.find_constant_value(arg).is_some();
        if expr.ty.as_value().is_some() && expr.args.iter().all(is_constant_operand) {
            self.evaluate_constant(&expr).unwrap_or(expr)
        } else {
            expr
        }
    }

    /// Returns the expression that `name` stands for. Equal array and struct constants share one variable
    /// across scopes and stages.
    pub(super) fn intern_constant(&mut self, name: &SmolStr, value: Expr, line: SourceLine) -> Expr {
        if value.ty.as_value().is_some() {
            return value;
        }
        let existing =
            self.module.stages.iter().flat_map(|stage| &stage.globals).chain(&self.globals).copied().find(
                |&id| {
                    let global = &self.module[id];
                    global.name == *name
                        && global.storage == Storage::Constant
                        && global.initializer.as_ref() == Some(&value)
                },
            );
        let variable = existing.unwrap_or_else(|| {
            let variable = self.add_variable(name, value.ty.clone(), Storage::Constant, line);
            self.module[variable].initializer = Some(value);
            variable
        });
        self.module.read_variable(variable)
    }
}
