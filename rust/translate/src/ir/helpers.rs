//! Generated helper functions and temporaries, for transforms that use an operand more than once.

use super::{Binary, Block, Direction, Expr, INT, Module, Parameter, StatementKind, Storage, Type};

/// Builds the body of a helper function.
pub struct FunctionBuilder<'a> {
    pub module: &'a mut Module,
    statements: Block,
}

impl FunctionBuilder<'_> {
    /// Declares a local variable, and returns a read of it.
    pub fn declare_local(&mut self, name: &str, ty: Type, initializer: Option<Expr>) -> Expr {
        let variable = self.module.add_variable(name, ty, Storage::Local);
        self.statements.push(StatementKind::Declare(variable, initializer).into());
        self.module.read_variable(variable)
    }

    /// Stores `value` in a new local variable so that it is evaluated once, and returns a read of it.
    pub fn bind_value(&mut self, name: &str, value: Expr) -> Expr {
        self.declare_local(name, value.ty.clone(), Some(value))
    }

    pub fn push_expression(&mut self, expr: Expr) {
        self.statements.push(expr.into());
    }

    /// Appends a loop over `0..count`, whose body `build_body` creates from the index.
    pub fn push_counted_loop(&mut self, count: u32, build_body: impl FnOnce(&mut Module, Expr) -> Expr) {
        let index = self.declare_local("index", INT.into(), Some(Expr::int(0)));
        let body = vec![build_body(self.module, index.clone()).into()];
        let condition = index.clone().binary(Binary::Less, Expr::int(count));
        self.statements.push(
            StatementKind::Loop { condition, steps: vec![index.increment_or_decrement(Binary::Add)], body }
                .into(),
        );
    }
}

impl Module {
    /// Returns a call of a helper function. `build` receives the parameters and returns the helper's result.
    ///
    /// The helper is built once for each `name` and signature, so `build` must not depend on anything else.
    pub fn call_helper(
        &mut self,
        name: &str,
        result: impl Into<Type>,
        arguments: Vec<Expr>,
        build: impl FnOnce(&mut FunctionBuilder, Vec<Expr>) -> Expr,
    ) -> Expr {
        self.call_helper_with_directions(name, result.into(), &[], arguments, build)
    }

    /// Like [`Self::call_helper`]. `directions` applies to the leading parameters, and the others are `in`.
    pub fn call_helper_with_directions(
        &mut self,
        name: &str,
        result: Type,
        directions: &[Direction],
        arguments: Vec<Expr>,
        build: impl FnOnce(&mut FunctionBuilder, Vec<Expr>) -> Expr,
    ) -> Expr {
        let key = (name.to_owned(), arguments.iter().map(|argument| argument.ty.clone()).collect(), result);
        if let Some(&function) = self.helpers.get(&key) {
            return self.call_function(function, arguments);
        }
        let directions = directions.iter().copied().chain(std::iter::repeat(Direction::In));
        let parameter = |(argument, direction): (&Expr, _)| Parameter {
            variable: self.add_variable("operand", argument.ty.clone(), Storage::Local),
            direction,
        };
        let parameters: Vec<_> = arguments.iter().zip(directions).map(parameter).collect();
        let operands = parameters.iter().map(|parameter| self.read_variable(parameter.variable)).collect();
        let mut body = FunctionBuilder { module: self, statements: Block::new() };
        let value = build(&mut body, operands);
        let mut statements = body.statements;
        statements.push(StatementKind::Return(Some(value)).into());
        let function = self.add_function(name, parameters, key.2.clone(), statements);
        self.helpers.insert(key, function);
        self.call_function(function, arguments)
    }

    /// Passes `value` through an identity function, which hides its syntactic form from a compiler that
    /// mishandles it.
    pub fn wrap_in_identity_call(&mut self, value: Expr) -> Expr {
        self.call_helper("value", value.ty.clone(), vec![value], |_, mut operands| operands.swap_remove(0))
    }

    /// Adds a temporary for a transform that cannot insert a declaration. It is a global, which is safe
    /// because GLSL has no recursion.
    pub fn add_temporary(&mut self, ty: Type) -> Expr {
        let variable = self.add_variable("temporary", ty, Storage::Global);
        self.read_variable(variable)
    }

    /// Passes a temporary for each `(index, type)` in `arguments`, and copies it to the original `out`
    /// argument after `call`.
    pub fn copy_out_arguments(&mut self, mut call: Expr, arguments: Vec<(usize, Type)>) -> Expr {
        if arguments.is_empty() {
            return call;
        }
        let create_copy =
            |to: &Expr, from: &Expr| to.clone().assign(Expr::construct(to.ty.clone(), vec![from.clone()]));
        let mut before = Vec::new();
        let mut after = Vec::new();
        for (index, ty) in arguments {
            let copy = self.add_temporary(ty);
            let mut place = std::mem::replace(&mut call.args[index], copy.clone());
            before.extend(self.hoist_indices(&mut place));
            if self.operand_direction(&call, index) == Direction::InOut {
                before.push(create_copy(&copy, &place));
            }
            after.push(create_copy(&place, &copy));
        }
        if call.ty != Type::Void {
            let result = self.add_temporary(call.ty.clone());
            call = result.clone().assign(call);
            after.push(result);
        }
        before.into_iter().chain([call]).chain(after).reduce(Expr::followed_by).unwrap_or_default()
    }

    /// Moves the non-constant indices of `place` into temporaries, so that it can be evaluated twice. Returns
    /// the assignments, which must run first.
    pub fn hoist_indices(&mut self, place: &mut Expr) -> Vec<Expr> {
        if !place.is_access() {
            return Vec::new();
        }
        let mut assignments = self.hoist_indices(&mut place.args[0]);
        if let Some(index) = place.args.get_mut(1).filter(|index| !index.is_constant()) {
            let temporary = self.add_temporary(index.ty.clone());
            assignments.push(temporary.clone().assign(std::mem::replace(index, temporary)));
        }
        assignments
    }
}
