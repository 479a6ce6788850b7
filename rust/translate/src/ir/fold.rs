//! Constant folding of one expression whose operands are already folded.
//!
//! Folding every constant makes array sizes known. It also keeps constant operand pairs away from Godot's
//! constant folder, which aborts on some matrix products.

use super::{Binary, Expr, Op, Unary, ValueTypeExt, evaluate};

impl Expr {
    pub(super) fn fold_constants(mut self) -> Self {
        if self.args.is_empty() {
            return self;
        }
        if let Some(literal) = evaluate::evaluate_constant(&self) {
            return literal;
        }
        if let Some(operand) = self.find_equivalent_operand() {
            return self.args.swap_remove(operand);
        }
        if let Some(index) = self.find_equivalent_nested_operand() {
            return self.args.swap_remove(0).args.swap_remove(index);
        }
        match (&self.op, self.args.as_slice()) {
            (Op::Index, [vector, index])
                if vector.ty.as_value().is_some_and(|value_type| !value_type.is_matrix()) =>
            {
                match index.as_scalar_literal() {
                    Some(row) => self.args.swap_remove(0).swizzle([row as u8]),
                    None => self,
                }
            }
            (&Op::Swizzle(outer), [Self { op: Op::Swizzle(inner), .. }]) => {
                let indices = outer
                    .map(|index| inner[usize::from(index)])
                    .into_iter()
                    .take(self.value_type().component_count());
                self.args.swap_remove(0).args.swap_remove(0).swizzle(indices)
            }
            (Op::Binary(op @ (Binary::Equal | Binary::NotEqual)), [left, right])
                if left.is_constant() && right.is_constant() =>
            {
                Self::boolean((left == right) == (*op == Binary::Equal))
            }
            _ => self,
        }
    }

    /// Returns the index of an operand that can replace this expression.
    fn find_equivalent_operand(&self) -> Option<usize> {
        let first = &self.args[0];
        let is_identity = |matrix: &Self| {
            matrix.as_literal().is_some()
                && matrix.value_type().is_matrix()
                && *matrix == Self::identity(matrix.value_type())
        };
        match self.op {
            Op::Construct if self.args.len() == 1 && first.ty == self.ty => Some(0),
            Op::Swizzle(indices) if first.ty == self.ty => {
                let is_identity_swizzle =
                    (0..self.value_type().rows).all(|row| indices[usize::from(row)] == row);
                if is_identity_swizzle { Some(0) } else { None }
            }
            Op::Select => first.as_scalar_literal().map(|condition| if condition == 0.0 { 2 } else { 1 }),
            Op::Binary(Binary::And) => {
                first.as_scalar_literal().map(|condition| usize::from(condition != 0.0))
            }
            Op::Binary(Binary::Or) => {
                first.as_scalar_literal().map(|condition| usize::from(condition == 0.0))
            }
            Op::Binary(Binary::Multiply) => (0..2).find(|&kept| {
                let other = &self.args[1 - kept];
                is_identity(other)
                    && !other.value_type().is_non_square_matrix()
                    && self.args[kept].ty == self.ty
            }),
            _ => None,
        }
    }

    /// Returns the index of an operand of the first operand that can replace this expression.
    fn find_equivalent_nested_operand(&self) -> Option<usize> {
        let base = &self.args[0];
        let index = match self.op {
            Op::Unary(op @ (Unary::Negate | Unary::Not)) => {
                return if base.op == Op::Unary(op) { Some(0) } else { None };
            }
            Op::Member(field) => field,
            Op::Index if base.ty.is_array() => self.args[1].as_scalar_literal()? as usize,
            _ => return None,
        };
        let may_have_side_effects =
            |expr: &Self| matches!(expr.op, Op::Assign(_) | Op::Postfix(_) | Op::Call(_) | Op::Builtin(_));
        if base.op == Op::Construct && index < base.args.len() && !base.any(&may_have_side_effects) {
            Some(index)
        } else {
            None
        }
    }
}
