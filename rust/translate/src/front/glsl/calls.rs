//! Overload resolution for the pack's functions and for built-in functions.

use glsl_lang::ast::{self, ExprData, FunIdentifierData};

use super::Lowerer;
use super::builtin_functions::{self, Signature};
use super::expressions::get_conversion_cost;
use crate::error::{Result, bail};
use crate::ir::texture::{ParameterRole, TextureFunction};
use crate::ir::{Direction, Expr, INT, Op, StageKind, Type, ValueTypeExt, vec};

impl Lowerer<'_> {
    pub(super) fn lower_call(&mut self, callee: &FunIdentifierData, arguments: &[ast::Expr]) -> Result<Expr> {
        let arguments =
            arguments.iter().map(|argument| self.lower_expression(argument)).collect::<Result<Vec<_>>>()?;
        match callee {
            FunIdentifierData::TypeSpecifier(specifier) => {
                let ty = self.lower_type(specifier)?;
                let value = self.lower_constructor(ty, arguments)?;
                // A conversion to a narrow integer type discards the high bits.
                Ok(match self.find_narrow_width(specifier) {
                    Some(bit_count) if value.value_type().is_integer() => value.truncate_bits(bit_count),
                    _ => value,
                })
            }
            FunIdentifierData::Expr(callee) => match &***callee {
                ExprData::Variable(name) => self.resolve_call(name.as_str(), arguments),
                ExprData::Dot(base, name) if name.as_str() == "length" && arguments.is_empty() => {
                    self.lower_length_method(base)
                }
                _ => bail!("only a function can be called"),
            },
        }
    }

    fn lower_length_method(&mut self, base: &ast::Expr) -> Result<Expr> {
        if let Some((_, length)) = self.find_vertex_block(base) {
            return Ok(Expr::int(length));
        }
        let base = self.lower_expression(base)?;
        let may_have_side_effects =
            |expr: &Expr| matches!(expr.op, Op::Assign(_) | Op::Postfix(_) | Op::Call(_));
        Ok(match base.ty.elements() {
            None => bail!("{} has no length", self.module.format_type(&base.ty)),
            Some((_, 0)) => Expr::new(Op::Length, INT, vec![base]),
            Some((_, length)) if base.any(&may_have_side_effects) => base.followed_by(Expr::int(length)),
            Some((_, length)) => Expr::int(length),
        })
    }

    /// Returns a call of the overload of `name` that has the lowest conversion cost. The pack's own overloads
    /// win ties.
    pub(super) fn resolve_call(&mut self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        let (builtin_name, returns_vec4) = builtin_functions::normalize_function_name(name);
        let overloads = self.overloads.get(name).into_iter().flatten();
        let user_overloads =
            overloads.filter(|overload| overload.declaration_index <= self.item_index).map(|overload| {
                let function = &self.module[overload.function];
                let parameters =
                    function.parameters.iter().map(|parameter| self.module[parameter.variable].ty.clone());
                (
                    Op::Call(overload.function),
                    Signature { result: function.result.clone(), parameters: parameters.collect() },
                )
            });
        let mut builtin_overloads = builtin_functions::find_signatures(&builtin_name, &arguments);
        let mut candidates: Vec<_> = user_overloads.collect();
        if !candidates.is_empty()
            && !builtin_overloads.is_empty()
            && builtin_functions::is_extension_function(&builtin_name)
        {
            builtin_overloads.clear();
        }
        candidates.extend(
            builtin_overloads.into_iter().map(|signature| (Op::Builtin(builtin_name.clone()), signature)),
        );

        let mut call = Expr { args: arguments, ..Expr::default() };
        let costs = candidates.iter().filter_map(|candidate @ (op, signature)| {
            call.op = op.clone();
            Some((self.compute_call_cost(&call, &signature.parameters)?, candidate))
        });
        let Some((_, (op, signature))) = costs.min_by_key(|(cost, _)| *cost) else {
            if name == "ftransform" && call.args.is_empty() {
                let view_position =
                    self.resolve_name("gl_ModelViewMatrix")? * self.resolve_name("gl_Vertex")?;
                return Ok(self.resolve_name("gl_ProjectionMatrix")? * view_position);
            }
            let types: Vec<_> =
                call.args.iter().map(|argument| self.module.format_type(&argument.ty)).collect();
            bail!("there is no function {name}({})", types.join(", "));
        };
        call.op = op.clone();
        call.ty = signature.result.clone();
        match op {
            Op::Call(function) if self.called_functions.insert(*function) => {
                self.pending_functions.push(*function);
            }
            Op::Builtin(_) => self.check_builtin(&builtin_name, &mut call)?,
            _ => {}
        }
        let call = self.convert_arguments(call, &signature.parameters)?;
        Ok(if returns_vec4 && matches!(op, Op::Builtin(_)) {
            Expr::construct(vec(4), vec![call])
        } else {
            call
        })
    }

    /// Returns the total cost of converting the arguments of `call` to `parameters`, or `None` if they do not
    /// convert.
    fn compute_call_cost(&self, call: &Expr, parameters: &[Type]) -> Option<u32> {
        if call.args.len() != parameters.len() {
            return None;
        }
        let mut cost = 0;
        for (index, (argument, parameter)) in call.args.iter().zip(parameters).enumerate() {
            cost += match self.module.operand_direction(call, index) {
                Direction::In => get_conversion_cost(&argument.ty, parameter)?,
                Direction::Out => get_conversion_cost(parameter, &argument.ty)?,
                Direction::InOut if argument.ty == *parameter => 0,
                Direction::InOut => return None,
            };
        }
        Some(cost)
    }

    fn convert_arguments(&mut self, mut call: Expr, parameters: &[Type]) -> Result<Expr> {
        let mut converted_outputs = Vec::new();
        for (index, parameter) in parameters.iter().enumerate().take(call.args.len()) {
            if self.module.operand_direction(&call, index) == Direction::In {
                call.args[index] = self.coerce(std::mem::take(&mut call.args[index]), parameter)?;
            } else {
                self.check_place(&call.args[index])?;
                if call.args[index].ty != *parameter {
                    converted_outputs.push((index, parameter.clone()));
                }
            }
        }
        Ok(self.module.copy_out_arguments(Expr::new(call.op, call.ty, call.args), converted_outputs))
    }

    /// Checks the stage and the arguments of a built-in call. Removes a texture bias outside the fragment
    /// stage.
    fn check_builtin(&self, name: &str, call: &mut Expr) -> Result<()> {
        let needs_derivatives =
            ["dFd", "fwidth", "textureQueryLod"].iter().any(|prefix| name.starts_with(prefix));
        if needs_derivatives && self.kind != StageKind::Fragment {
            bail!("only a fragment stage can call {name}");
        }
        if matches!(name, "EmitVertex" | "EndPrimitive") && self.kind != StageKind::Geometry {
            bail!("only a geometry stage can call {name}");
        }
        let (Some(function), Some(sampler)) =
            (TextureFunction::from_name(name), call.args.first().and_then(|first| first.ty.as_opaque()))
        else {
            return Ok(());
        };
        let roles = function.parameters(sampler, None).into_iter().map(|(role, _)| role);
        match roles.zip(&call.args[1..]).next_back() {
            Some((ParameterRole::Bias, _)) if self.kind != StageKind::Fragment => {
                call.args.pop();
            }
            Some((ParameterRole::Component, component))
                if !component.value_type().is_integer()
                    || component.as_scalar_literal().is_none_or(|index| !(0.0..4.0).contains(&index)) =>
            {
                bail!("the component to gather must be a constant from 0 to 3");
            }
            _ => {}
        }
        Ok(())
    }
}
