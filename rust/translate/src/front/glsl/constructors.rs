//! Type-checks constructors, and reduces them to the forms of [`Op::Construct`](crate::ir::Op::Construct).

use super::Lowerer;
use super::types::infer_array_lengths;
use crate::error::{Result, bail};
use crate::ir::{Expr, Scalar, Type, ValueType, ValueTypeExt};

impl Lowerer<'_> {
    pub(super) fn lower_constructor(&mut self, ty: Type, arguments: Vec<Expr>) -> Result<Expr> {
        let Some(first) = arguments.first() else { bail!("a constructor needs arguments") };
        let ty = infer_array_lengths(&ty, &Type::array(first.ty.clone(), arguments.len() as u32));
        let element_types: Vec<&Type> = match &ty {
            Type::Value(value_type) => return self.lower_value_constructor(*value_type, arguments),
            Type::Struct(_) => self.module.fields(&ty).iter().map(|field| &field.ty).collect(),
            Type::Array(element, length) => {
                self.check_storable(&ty)?;
                vec![element; *length as usize]
            }
            _ => bail!("{} has no constructor", self.module.format_type(&ty)),
        };
        if element_types.len() != arguments.len() {
            bail!(
                "{} takes {} values, not {}",
                self.module.format_type(&ty),
                element_types.len(),
                arguments.len()
            );
        }
        let arguments = arguments
            .into_iter()
            .zip(element_types)
            .map(|(argument, expected)| self.coerce(argument, expected));
        Ok(Expr::construct(ty.clone(), arguments.collect::<Result<_>>()?))
    }

    fn lower_value_constructor(&mut self, ty: ValueType, mut arguments: Vec<Expr>) -> Result<Expr> {
        if let Some(invalid) = arguments.iter().find(|argument| argument.ty.as_value().is_none()) {
            bail!("cannot construct {} from {}", ty.name(), self.module.format_type(&invalid.ty));
        }
        let value_types: Vec<_> = arguments.iter().map(Expr::value_type).collect();
        if let [argument_type] = value_types[..]
            && (argument_type.is_scalar() || argument_type.is_matrix() && ty.is_matrix())
        {
            return Ok(Expr::construct(ty, vec![arguments.remove(0).convert(ty.scalar)]));
        }
        let component_count: usize = value_types.iter().map(|value_type| value_type.component_count()).sum();
        let last_count = value_types[value_types.len() - 1].component_count();
        if component_count < ty.component_count() || component_count - last_count >= ty.component_count() {
            bail!("{} takes {} components, not {component_count}", ty.name(), ty.component_count());
        }
        if ty.is_matrix()
            && value_types.iter().all(|value_type| value_type.with_scalar(Scalar::Float) == ty.column_type())
        {
            return Ok(Expr::construct(
                ty,
                arguments.into_iter().map(|column| column.convert(ty.scalar)).collect(),
            ));
        }
        if ty.is_matrix() || value_types.iter().any(|value_type| value_type.is_matrix()) {
            let regroup =
                |operands: Vec<Expr>| Expr::from_scalars(ty, operands.iter().flat_map(Expr::to_scalars));
            let can_duplicate = |operand: &Expr| operand.value_type().is_scalar() || operand.args.is_empty();
            return Ok(if arguments.iter().all(can_duplicate) {
                regroup(arguments)
            } else {
                self.module.call_helper("regroup", ty, arguments, |_, operands| regroup(operands))
            });
        }
        let used_count = (last_count + ty.component_count() - component_count) as u8;
        let truncated = arguments.pop().map(|argument| argument.swizzle(0..used_count));
        Ok(Expr::construct(
            ty,
            arguments.into_iter().chain(truncated).map(|operand| operand.convert(ty.scalar)).collect(),
        ))
    }
}
