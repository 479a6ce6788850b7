//! Lowers operators.

use glsl_lang::ast::{self, AssignmentOpData, BinaryOpData, UnaryOpData};

use super::Lowerer;
use super::expressions::get_conversion_cost;
use crate::error::{Result, TranslateError};
use crate::ir::{BOOL, Binary, Expr, Op, Scalar, Type, Unary, ValueType, ValueTypeExt};

impl Lowerer<'_> {
    fn create_operand_error(&self, symbol: &str, operands: &[&Expr]) -> TranslateError {
        let types: Vec<_> = operands.iter().map(|operand| self.module.format_type(&operand.ty)).collect();
        TranslateError::new(format!("\"{symbol}\" does not apply to {}", types.join(" and ")))
    }

    fn lower_operand(
        &mut self,
        symbol: &str,
        operand: &ast::Expr,
        accepts_type: fn(ValueType) -> bool,
    ) -> Result<Expr> {
        let operand = self.lower_expression(operand)?;
        if operand.ty.as_value().is_some_and(accepts_type) {
            Ok(operand)
        } else {
            Err(self.create_operand_error(symbol, &[&operand]))
        }
    }

    fn lower_increment_target(&mut self, op: Binary, place: &ast::Expr) -> Result<Expr> {
        let place = self.lower_operand(&op.symbol().repeat(2), place, is_numeric)?;
        self.check_place(&place)?;
        Ok(place)
    }

    pub(super) fn lower_unary(&mut self, op: &UnaryOpData, operand: &ast::Expr) -> Result<Expr> {
        let (op, accepts_type): (_, fn(ValueType) -> bool) = match op {
            UnaryOpData::Inc => {
                return Ok(self
                    .lower_increment_target(Binary::Add, operand)?
                    .increment_or_decrement(Binary::Add));
            }
            UnaryOpData::Dec => {
                return Ok(self
                    .lower_increment_target(Binary::Subtract, operand)?
                    .increment_or_decrement(Binary::Subtract));
            }
            UnaryOpData::Add => return self.lower_operand("+", operand, is_numeric),
            UnaryOpData::Minus => (Unary::Negate, is_numeric),
            UnaryOpData::Not => (Unary::Not, |ty| ty == BOOL),
            UnaryOpData::Complement => (Unary::Complement, ValueTypeExt::is_integer),
        };
        let operand = self.lower_operand(op.symbol(), operand, accepts_type)?;
        Ok(Expr::new(Op::Unary(op), operand.ty.clone(), vec![operand]))
    }

    pub(super) fn lower_postfix(&mut self, op: Binary, place: &ast::Expr) -> Result<Expr> {
        let place = self.lower_increment_target(op, place)?;
        Ok(Expr::new(Op::Postfix(op), place.ty.clone(), vec![place]))
    }

    pub(super) fn lower_binary(
        &mut self,
        op: &BinaryOpData,
        left: &ast::Expr,
        right: &ast::Expr,
    ) -> Result<Expr> {
        let op = match op {
            BinaryOpData::Xor => {
                return Ok(self
                    .lower_condition(left)?
                    .binary(Binary::NotEqual, self.lower_condition(right)?));
            }
            BinaryOpData::Or => Binary::Or,
            BinaryOpData::And => Binary::And,
            BinaryOpData::BitOr => Binary::BitOr,
            BinaryOpData::BitXor => Binary::BitXor,
            BinaryOpData::BitAnd => Binary::BitAnd,
            BinaryOpData::Equal => Binary::Equal,
            BinaryOpData::NonEqual => Binary::NotEqual,
            BinaryOpData::Lt => Binary::Less,
            BinaryOpData::Gt => Binary::Greater,
            BinaryOpData::Lte => Binary::LessOrEqual,
            BinaryOpData::Gte => Binary::GreaterOrEqual,
            BinaryOpData::LShift => Binary::ShiftLeft,
            BinaryOpData::RShift => Binary::ShiftRight,
            BinaryOpData::Add => Binary::Add,
            BinaryOpData::Sub => Binary::Subtract,
            BinaryOpData::Mult => Binary::Multiply,
            BinaryOpData::Div => Binary::Divide,
            BinaryOpData::Mod => Binary::Remainder,
        };
        let left = self.lower_expression(left)?;
        let right = self.lower_expression(right)?;
        let is_aggregate = matches!(left.ty, Type::Array(..) | Type::Struct(_));
        if is_aggregate && left.ty == right.ty && matches!(op, Binary::Equal | Binary::NotEqual) {
            return Ok(self.fold_constant_access(left.binary(op, right)));
        }
        let Some((scalar, _)) = resolve_operand_types(op, &left, &right) else {
            return Err(self.create_operand_error(op.symbol(), &[&left, &right]));
        };
        Ok(left.convert(scalar).binary(op, right.convert(scalar)))
    }

    pub(super) fn lower_assignment(
        &mut self,
        place: &ast::Expr,
        op: &AssignmentOpData,
        value: &ast::Expr,
    ) -> Result<Expr> {
        let place = self.lower_expression(place)?;
        let value = self.lower_expression(value)?;
        self.check_place(&place)?;
        let op = match op {
            AssignmentOpData::Equal => return self.coerce(value, &place.ty).map(|value| place.assign(value)),
            AssignmentOpData::Mult => Binary::Multiply,
            AssignmentOpData::Div => Binary::Divide,
            AssignmentOpData::Mod => Binary::Remainder,
            AssignmentOpData::Add => Binary::Add,
            AssignmentOpData::Sub => Binary::Subtract,
            AssignmentOpData::LShift => Binary::ShiftLeft,
            AssignmentOpData::RShift => Binary::ShiftRight,
            AssignmentOpData::And => Binary::BitAnd,
            AssignmentOpData::Xor => Binary::BitXor,
            AssignmentOpData::Or => Binary::BitOr,
        };
        match resolve_operand_types(op, &place, &value) {
            Some((scalar, result)) if result == place.value_type() => {
                Ok(Expr::new(Op::Assign(Some(op)), result, vec![place, value.convert(scalar)]))
            }
            _ => Err(self.create_operand_error(&format!("{}=", op.symbol()), &[&place, &value])),
        }
    }

    pub(super) fn lower_select(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: &ast::Expr,
    ) -> Result<Expr> {
        let condition = self.lower_condition(condition)?;
        let then = self.lower_expression(then)?;
        let otherwise = self.lower_expression(otherwise)?;
        let ty =
            if get_conversion_cost(&then.ty, &otherwise.ty).is_some() { &otherwise.ty } else { &then.ty }
                .clone();
        Ok(condition.select(self.coerce(then, &ty)?, self.coerce(otherwise, &ty)?))
    }
}

fn is_numeric(ty: ValueType) -> bool {
    ty.scalar != Scalar::Bool
}

/// Returns the scalar type to convert both operands to, and the result type, or `None` if `op` does not
/// apply.
///
/// GLSL allows the operands of a shift to differ in signedness and Godot does not. Converting the shift count
/// does not change the result.
fn resolve_operand_types(op: Binary, left: &Expr, right: &Expr) -> Option<(Scalar, ValueType)> {
    let left = left.ty.as_value()?;
    let right = right.ty.as_value()?;
    if op.is_shift() {
        return Some((left.scalar, op.result_type(left, right)?));
    }
    let scalar = left.scalar.max(right.scalar);
    let result = op.result_type(left.with_scalar(scalar), right.with_scalar(scalar))?;
    if is_numeric(left) == is_numeric(right) { Some((scalar, result)) } else { None }
}
