//! Checks expressions: operand counts, result types, variable scopes and writes.

use super::{CheckResult, Validator, ensure};
use crate::front::glsl::find_signatures;
use crate::ir::{
    BOOL, Binary, Expr, FunctionId, INT, Op, Scalar, Storage, Type, Unary, ValueType, ValueTypeExt,
    VariableId,
};

impl Validator<'_> {
    /// Checks `expr`, which must have the type `expected`. `subject` names it in the error.
    pub(super) fn check_typed_expression(
        &mut self,
        subject: &str,
        expr: &Expr,
        expected: &Type,
    ) -> CheckResult {
        self.check_expression(expr)?;
        self.check_same_type(subject, &expr.ty, expected)
    }

    pub(super) fn check_expression(&mut self, expr: &Expr) -> CheckResult {
        self.check_type(&expr.ty)?;
        for operand in &expr.args {
            self.check_expression(operand)?;
        }
        match expr.op {
            Op::Variable(id) => self.check_variable(id, expr)?,
            Op::Call(callee) => self.check_call(callee, expr)?,
            _ => ensure!(self.is_well_typed(expr), "{}", self.format_type_mismatch(expr)),
        }
        for place in self.module.written_operands(expr) {
            self.check_place(place)?;
        }
        Ok(())
    }

    fn format_type_mismatch(&self, expr: &Expr) -> String {
        let operands: Vec<_> = expr.args.iter().map(|operand| self.module.format_type(&operand.ty)).collect();
        let result = self.module.format_type(&expr.ty);
        format!("{:?} of ({}) cannot have type {result}", expr.op, operands.join(", "))
    }

    fn check_variable(&mut self, id: VariableId, expr: &Expr) -> CheckResult {
        self.check_variable_id(id)?;
        let variable = &self.module[id];
        let name = &variable.name;
        ensure!(expr.args.is_empty(), "the reference to \"{name}\" has operands");
        if expr.ty != variable.ty {
            return self.check_same_type(&format!("the reference to \"{name}\""), &expr.ty, &variable.ty);
        }
        match variable.storage {
            // The shell declares its locals around the entry point's statements.
            Storage::Local if variable.is_external && self.context.is_entry_point => {}
            Storage::Local => ensure!(self.context.locals.contains(&id), "\"{name}\" is not in scope"),
            Storage::Constant if self.checked_constants.insert(id) => {
                let Some(value) = variable.initializer.as_ref().filter(|value| value.is_constant()) else {
                    return Err(format!("the constant \"{name}\" has no constant initializer"));
                };
                self.check_typed_expression("a constant's initializer", value, &variable.ty)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn check_call(&mut self, callee: FunctionId, call: &Expr) -> CheckResult {
        self.check_function_id(callee)?;
        let function = &self.module[callee];
        let name = &function.name;
        ensure!(
            call.args.len() == function.parameters.len(),
            "the call of \"{name}\" has {} arguments, expected {}",
            call.args.len(),
            function.parameters.len()
        );
        for (index, (argument, parameter)) in call.args.iter().zip(&function.parameters).enumerate() {
            self.check_same_type("the argument", &argument.ty, &self.module[parameter.variable].ty)
                .map_err(|message| format!("for parameter {index} of \"{name}\", {message}"))?;
        }
        self.check_same_type("the call", &call.ty, &function.result)
            .map_err(|message| format!("for the result of \"{name}\", {message}"))?;
        self.context.callees.push(callee);
        Ok(())
    }

    /// Checks that `place` is a writable lvalue.
    fn check_place(&self, place: &Expr) -> CheckResult {
        if let Op::Swizzle(indices) = place.op {
            let has_duplicate =
                (1..place.value_type().component_count()).any(|end| indices[..end].contains(&indices[end]));
            ensure!(!has_duplicate, "a written swizzle repeats a component");
        }
        if place.is_access() {
            return self.check_place(&place.args[0]);
        }
        let Some(id) = place.as_variable() else {
            return Err(format!("{:?} is written but is not an lvalue", place.op));
        };
        let variable = &self.module[id];
        let is_read_only =
            matches!(variable.storage, Storage::Constant | Storage::Uniform(_) | Storage::Input);
        ensure!(!is_read_only, "\"{}\" is written but is read-only", variable.name);
        Ok(())
    }

    /// Whether the operator of `expr` accepts its operands and yields its type.
    fn is_well_typed(&self, expr: &Expr) -> bool {
        let ty = &expr.ty;
        match (&expr.op, expr.args.as_slice()) {
            (Op::Literal(components), []) => {
                ty.as_value().is_some_and(|value| value.component_count() == components.len())
            }
            (Op::Member(index), [base]) => {
                self.module.fields(&base.ty).get(*index).is_some_and(|field| field.ty == *ty)
            }
            (Op::Swizzle(indices), [base]) => {
                let (Some(vector), Some(result)) = (base.ty.as_value(), ty.as_value()) else { return false };
                !vector.is_matrix()
                    && result == ValueType::vector(vector.scalar, result.rows)
                    && indices[..result.rows.into()].iter().all(|&index| index < vector.rows)
            }
            (Op::Index, [base, index]) => {
                index.ty.as_value().is_some_and(|index| index.is_integer() && index.is_scalar())
                    && base.ty.elements().is_some_and(|(element, _)| element == *ty)
            }
            (Op::Length, [array]) => array.ty.is_array() && *ty == INT.into(),
            (Op::Unary(op), [operand]) => {
                operand.ty == *ty
                    && ty.as_value().is_some_and(|value| match op {
                        Unary::Negate => value.scalar != Scalar::Bool,
                        Unary::Not => value == BOOL,
                        Unary::Complement => value.is_integer(),
                    })
            }
            (Op::Binary(Binary::Equal | Binary::NotEqual), [left, right]) => {
                left.ty == right.ty && *ty == BOOL.into()
            }
            (Op::Binary(op), [left, right]) => has_binary_result(*op, left, right, ty),
            (Op::Assign(None), [place, value]) => place.ty == *ty && value.ty == *ty,
            (Op::Assign(Some(op)), [place, value]) => {
                place.ty == *ty && has_binary_result(*op, place, value, ty)
            }
            (Op::Postfix(Binary::Add | Binary::Subtract), [place]) => {
                place.ty == *ty && ty.as_value().is_some_and(|value| value.scalar != Scalar::Bool)
            }
            (Op::Select, [condition, then, otherwise]) => {
                condition.ty == BOOL.into() && then.ty == *ty && otherwise.ty == *ty
            }
            (Op::Sequence, [_, last]) => last.ty == *ty,
            (Op::Construct, arguments) => self.is_valid_constructor(ty, arguments),
            (Op::Builtin(name), arguments) => is_valid_builtin_call(name, ty, arguments),
            _ => false,
        }
    }

    /// Whether `arguments` match one of the forms of [`Op::Construct`].
    fn is_valid_constructor(&self, ty: &Type, arguments: &[Expr]) -> bool {
        let mut types = arguments.iter().map(|argument| &argument.ty);
        match ty {
            Type::Array(element, length) => {
                arguments.len() == *length as usize && types.all(|argument| argument == &**element)
            }
            Type::Struct(_) => types.eq(self.module.fields(ty).iter().map(|field| &field.ty)),
            Type::Value(result) => {
                let types: Option<Vec<_>> = types.map(Type::as_value).collect();
                types.is_some_and(|types| is_valid_value_constructor(*result, &types))
            }
            Type::Void | Type::Opaque(_) => false,
        }
    }
}

fn has_binary_result(op: Binary, left: &Expr, right: &Expr, result: &Type) -> bool {
    let (Some(left), Some(right)) = (left.ty.as_value(), right.ty.as_value()) else { return false };
    op.result_type(left, right).is_some_and(|expected| *result == expected.into())
}

fn is_valid_value_constructor(result: ValueType, arguments: &[ValueType]) -> bool {
    match arguments {
        [argument] if argument.is_scalar() => true,
        [argument] if argument.is_matrix() => result.is_matrix(),
        _ if result.is_matrix() => {
            arguments.len() == usize::from(result.columns)
                && arguments.iter().all(|&column| column == result.column_type())
        }
        _ => {
            let component_count: usize = arguments.iter().map(|argument| argument.component_count()).sum();
            component_count == result.component_count()
                && !arguments.iter().any(|argument| argument.is_matrix())
        }
    }
}

fn is_valid_builtin_call(name: &str, result: &Type, arguments: &[Expr]) -> bool {
    // The shell's functions that sample a surface map take the surface matrix in place of the sampler.
    if name.starts_with("iris_")
        && arguments.first().is_some_and(|surface| surface.ty == crate::ir::MAT4.into())
    {
        return *result == crate::ir::vec(4).into();
    }
    // The shell's function that loads a vertex for `merge_geometry_stage`.
    if name == "iris_load_corner" {
        return *result == Type::Void && matches!(arguments, [index] if index.ty == INT.into());
    }
    // `use_nan_ignoring_intrinsics` declares `iris_min` and so on with the signatures of the GLSL functions.
    let name = name.strip_prefix("iris_").unwrap_or(name);
    // `replace_builtins` gives these the result type that Godot infers.
    let has_argument_type = matches!(name, "bitCount" | "findLSB" | "findMSB")
        && arguments.first().is_some_and(|argument| argument.ty == *result);
    find_signatures(name, arguments).iter().any(|signature| {
        signature.parameters.iter().eq(arguments.iter().map(|argument| &argument.ty))
            && (signature.result == *result || has_argument_type)
    })
}
