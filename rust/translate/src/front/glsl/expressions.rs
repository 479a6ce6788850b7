//! Lowers names, literals, member accesses and indices.

use glsl_lang::ast::{self, ExprData};

use super::{Lowerer, Symbol};
use crate::error::{Result, TranslateError, bail};
use crate::ir::{Binary, Expr, INT, Op, Scalar, Storage, Type, ValueTypeExt, uvec};

/// Returns the cost of the implicit conversion from `from` to `to`, or `None` if GLSL has none. The costs
/// prefer overloads with fewer conversions, and then conversions to float.
pub fn get_conversion_cost(from: &Type, to: &Type) -> Option<u32> {
    if from == to {
        return Some(0);
    }
    let from = from.as_value()?;
    let to = to.as_value()?;
    match (from.scalar, to.scalar) {
        _ if from.with_scalar(to.scalar) != to => None,
        (Scalar::Int | Scalar::Uint, Scalar::Float) => Some(100),
        (Scalar::Int, Scalar::Uint) => Some(101),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn lower_expression(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.with_error_line(expr, |this| match &**expr {
            ExprData::Variable(name) => this.resolve_name(name.as_str()),
            ExprData::IntConst(number) => Ok(Expr::splat(INT, (*number).into())),
            ExprData::UIntConst(number) => Ok(Expr::splat(uvec(1), (*number).into())),
            ExprData::BoolConst(value) => Ok(Expr::boolean(*value)),
            ExprData::FloatConst(number) => Ok(Expr::float((*number).into())),
            ExprData::DoubleConst(number) => Ok(Expr::float(*number)),
            ExprData::Unary(op, operand) => this.lower_unary(op, operand),
            ExprData::Binary(op, left, right) => this.lower_binary(op, left, right),
            ExprData::Ternary(condition, then, otherwise) => this.lower_select(condition, then, otherwise),
            ExprData::Assignment(place, op, value) => this.lower_assignment(place, op, value),
            ExprData::PostInc(place) => this.lower_postfix(Binary::Add, place),
            ExprData::PostDec(place) => this.lower_postfix(Binary::Subtract, place),
            ExprData::Comma(first, second) => {
                Ok(this.lower_expression(first)?.followed_by(this.lower_expression(second)?))
            }
            ExprData::Bracket(base, index) => {
                let base = this.lower_expression(base)?;
                this.lower_index(base, index)
            }
            ExprData::Dot(base, name) => this.lower_member(base, name.as_str()),
            ExprData::FunCall(callee, arguments) => this.lower_call(callee, arguments),
        })
    }

    pub(super) fn resolve_name(&mut self, name: &str) -> Result<Expr> {
        match self.find_symbol(name) {
            Some(Symbol::Value(value)) => Ok(value.clone()),
            Some(Symbol::Type(_)) => bail!("\"{name}\" is a type, not a value"),
            None => self
                .declare_builtin_variable(name)
                .ok_or_else(|| TranslateError::new(format!("\"{name}\" is not declared"))),
        }
    }

    /// Applies GLSL's implicit conversion from the type of `value` to `to`.
    pub(super) fn coerce(&self, value: Expr, to: &Type) -> Result<Expr> {
        match get_conversion_cost(&value.ty, to) {
            Some(0) => Ok(value),
            Some(_) => Ok(Expr::construct(to.clone(), vec![value])),
            None => {
                bail!(
                    "cannot convert {} to {}",
                    self.module.format_type(&value.ty),
                    self.module.format_type(to)
                )
            }
        }
    }

    fn lower_index(&mut self, base: Expr, index: &ast::Expr) -> Result<Expr> {
        let index = self.lower_expression(index)?;
        let type_name = || self.module.format_type(&base.ty);
        let Some((_, length)) = base.ty.elements() else { bail!("{} cannot be indexed", type_name()) };
        if !index.value_type().is_integer() || !index.value_type().is_scalar() {
            bail!("an index must be an integer, not {}", self.module.format_type(&index.ty));
        }
        if let Some(index) =
            index.as_scalar_literal().filter(|&index| index < 0.0 || length > 0 && index >= length.into())
        {
            bail!("index {index} is out of bounds for {}", type_name());
        }
        Ok(self.fold_constant_access(base.index(index)))
    }

    fn lower_member(&mut self, base: &ast::Expr, name: &str) -> Result<Expr> {
        if let ExprData::Bracket(array, index) = &**base
            && let Some((block, _)) = self.find_vertex_block(array)
        {
            let member = self.resolve_vertex_member(block, name)?;
            return self.lower_index(member, index);
        }
        let base = self.lower_expression(base)?;
        if let Some(field) = self.module.fields(&base.ty).iter().position(|field| field.name == name) {
            return Ok(self.fold_constant_access(base.member(field, self.module)));
        }
        let rows = base
            .ty
            .as_value()
            .filter(|value_type| !value_type.is_matrix() && name.len() <= 4)
            .map_or(0, |value_type| value_type.rows);
        let parse_swizzle = |letters: &&str| -> Option<Vec<u8>> {
            name.chars().map(|letter| Some(letters[..rows.into()].find(letter)? as u8)).collect()
        };
        match ["xyzw", "rgba", "stpq"].iter().find_map(parse_swizzle) {
            Some(indices) => Ok(base.swizzle(indices)),
            None => bail!("{} has no member \"{name}\"", self.module.format_type(&base.ty)),
        }
    }

    /// Checks that `place` is a writable lvalue.
    pub(super) fn check_place(&self, place: &Expr) -> Result<()> {
        if let Op::Swizzle(indices) = place.op
            && (1..place.value_type().component_count())
                .any(|position| indices[..position].contains(&indices[position]))
        {
            bail!("a swizzle that repeats a component cannot be assigned to");
        }
        if place.is_access() {
            return self.check_place(&place.args[0]);
        }
        let Some(id) = place.as_variable() else { bail!("only a variable can be assigned to") };
        let variable = &self.module[id];
        let has_read_only_storage =
            matches!(variable.storage, Storage::Constant | Storage::Uniform(_) | Storage::Input);
        if has_read_only_storage || self.read_only_variables.contains(&id) || place.ty.as_opaque().is_some() {
            bail!("\"{}\" is read-only", variable.name);
        }
        Ok(())
    }
}
