//! Interprets the IR, so that a test can check what a transformed program computes instead of its text.

use rustc_hash::FxHashMap;

use crate::ir::{
    Binary, Block, Direction, Expr, FunctionId, Module, Op, StatementKind, Type, ValueTypeExt, VariableId,
};

/// The value of a variable that has not been written.
pub const UNDEFINED: f64 = 777.0;

/// The width and height of every texture. Texel (x, y) is (x + 10 y, 1, 2, 3).
const TEXTURE_SIZE: f64 = 4.0;

/// The interpreter's state. It represents each value as a constant expression.
pub struct Interpreter<'a> {
    module: &'a Module,
    variables: FxHashMap<VariableId, Expr>,
}

enum Jump {
    Break,
    Continue,
    Return(Expr),
}

impl<'a> Interpreter<'a> {
    pub fn run(module: &'a Module) -> Self {
        let mut interpreter = Self { module, variables: FxHashMap::default() };
        for entry in module.entry_points() {
            interpreter.execute_call(entry, &[]);
        }
        interpreter
    }

    pub fn evaluate_components(&mut self, expr: &Expr) -> Vec<f64> {
        self.evaluate(expr).as_literal().unwrap().to_vec()
    }

    fn create_undefined(&self, ty: &Type) -> Expr {
        match ty {
            Type::Value(value_type) => Expr::splat(*value_type, UNDEFINED),
            Type::Array(element, length) => {
                Expr::construct(ty.clone(), vec![self.create_undefined(element); *length as usize])
            }
            _ => Expr::construct(
                ty.clone(),
                self.module.fields(ty).iter().map(|field| self.create_undefined(&field.ty)).collect(),
            ),
        }
    }

    fn evaluate_condition(&mut self, condition: &Expr) -> bool {
        self.evaluate_components(condition) == [1.0]
    }

    fn execute_block(&mut self, block: &Block) -> Result<(), Jump> {
        for statement in block {
            self.execute_statement(&statement.kind)?;
        }
        Ok(())
    }

    fn execute_statement(&mut self, kind: &StatementKind) -> Result<(), Jump> {
        match kind {
            StatementKind::Declare(variable, None) => {
                self.variables.remove(variable);
            }
            StatementKind::Declare(variable, Some(value)) => {
                self.evaluate(&self.module.read_variable(*variable).assign(value.clone()));
            }
            StatementKind::Evaluate(expr) => {
                self.evaluate(expr);
            }
            StatementKind::If(condition, then, otherwise) => {
                let branch = if self.evaluate_condition(condition) { then } else { otherwise };
                self.execute_block(branch)?;
            }
            StatementKind::Loop { condition, steps, body } => {
                while self.evaluate_condition(condition) && self.execute_loop_body(body)? {
                    for step in steps {
                        self.evaluate(step);
                    }
                }
            }
            StatementKind::DoWhile(body, condition) => {
                while self.execute_loop_body(body)? && self.evaluate_condition(condition) {}
            }
            StatementKind::Switch(selector, cases) => {
                let labels = [Some(self.evaluate(selector)), None];
                let first_case =
                    labels.iter().find_map(|label| cases.iter().position(|case| case.label == *label));
                for case in &cases[first_case.unwrap_or(cases.len())..] {
                    match self.execute_block(&case.body) {
                        Err(Jump::Break) => break,
                        result => result?,
                    }
                }
            }
            StatementKind::Return(value) => {
                return Err(Jump::Return(
                    value.as_ref().map(|value| self.evaluate(value)).unwrap_or_default(),
                ));
            }
            StatementKind::Break => return Err(Jump::Break),
            StatementKind::Continue => return Err(Jump::Continue),
            StatementKind::Discard => panic!("the fragment was discarded"),
        }
        Ok(())
    }

    /// Runs one iteration, and returns whether the loop continues.
    fn execute_loop_body(&mut self, body: &Block) -> Result<bool, Jump> {
        match self.execute_block(body) {
            Ok(()) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(jump) => Err(jump),
        }
    }

    /// Saves and restores the parameter variables, because after `lower_globals` a caller and its callee can
    /// share a variable.
    fn execute_call(&mut self, id: FunctionId, arguments: &[Expr]) -> Expr {
        let function = &self.module[id];
        assert_eq!(arguments.len(), function.parameters.len(), "argument count of {}", function.name);
        let mut resolved_arguments = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            assert_eq!(argument.ty, self.module[parameter.variable].ty, "argument type of {}", function.name);
            resolved_arguments.push(match parameter.direction {
                Direction::In => self.evaluate(argument),
                _ => self.resolve_place(argument),
            });
        }
        let mut initial_values = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(&resolved_arguments) {
            initial_values.push(match parameter.direction {
                Direction::Out => self.create_undefined(&argument.ty),
                _ => self.evaluate(argument),
            });
        }
        let mut saved_values = Vec::new();
        for (parameter, value) in function.parameters.iter().zip(initial_values) {
            saved_values.push(self.variables.insert(parameter.variable, value));
        }

        let result = match self.execute_block(&function.body) {
            Err(Jump::Return(value)) => value,
            _ => self.create_undefined(&function.result),
        };

        let mut final_values = Vec::new();
        for (parameter, saved) in function.parameters.iter().zip(saved_values) {
            final_values.push(match saved {
                Some(saved) => self.variables.insert(parameter.variable, saved),
                None => self.variables.remove(&parameter.variable),
            });
        }
        for ((parameter, place), value) in
            function.parameters.iter().zip(&resolved_arguments).zip(final_values)
        {
            if parameter.direction != Direction::In {
                self.store(place, value.unwrap());
            }
        }
        result
    }

    /// Returns `place` with its indices evaluated to constants.
    fn resolve_place(&mut self, place: &Expr) -> Expr {
        let operand = |(position, operand)| {
            if position == 0 { self.resolve_place(operand) } else { self.evaluate(operand) }
        };
        Expr::new(place.op.clone(), place.ty.clone(), place.args.iter().enumerate().map(operand).collect())
    }

    fn store(&mut self, place: &Expr, value: Expr) {
        assert_eq!(place.ty, value.ty, "type of the stored value");
        if let Some(variable) = place.as_variable() {
            self.variables.insert(variable, value);
            return;
        }
        let mut base = self.evaluate(&place.args[0]);
        let index = place.args.get(1).and_then(Expr::as_scalar_literal).unwrap_or(0.0) as usize;
        match (&place.op, base.as_literal().map(<[f64]>::to_vec)) {
            (&Op::Member(field), _) => base.args[field] = value,
            (_, None) => base.args[index] = value,
            (op, Some(mut components)) => {
                for (row, number) in value.as_literal().unwrap().iter().enumerate() {
                    let position = if let Op::Swizzle(indices) = op {
                        indices[row].into()
                    } else {
                        index * value.value_type().component_count() + row
                    };
                    components[position] = *number;
                }
                base = Expr::literal(base.value_type(), components);
            }
        }
        self.store(&place.args[0], base);
    }

    fn evaluate(&mut self, expr: &Expr) -> Expr {
        let args = &expr.args;
        match &expr.op {
            Op::Variable(id) => {
                let current = self.variables.get(id).or(self.module[*id].initializer.as_ref());
                current.cloned().unwrap_or_else(|| self.create_undefined(&expr.ty))
            }
            Op::Call(function) => self.execute_call(*function, args),
            Op::Select => {
                let branch = if self.evaluate_condition(&args[0]) { 1 } else { 2 };
                self.evaluate(&args[branch])
            }
            Op::Binary(op @ (Binary::And | Binary::Or)) => match self.evaluate_condition(&args[0]) {
                left if left == (*op == Binary::Or) => Expr::boolean(left),
                _ => self.evaluate(&args[1]),
            },
            Op::Assign(op) => {
                let place = self.resolve_place(&args[0]);
                let operand = self.evaluate(&args[1]);
                let value =
                    if let Some(op) = op { self.evaluate(&place).binary(*op, operand) } else { operand };
                self.store(&place, value.clone());
                value
            }
            Op::Postfix(op) => {
                let place = self.resolve_place(&args[0]);
                let old_value = self.evaluate(&place);
                self.evaluate(&place.increment_or_decrement(*op));
                old_value
            }
            op => {
                let mut values: Vec<_> = args.iter().map(|arg| self.evaluate(arg)).collect();
                let value = match op {
                    Op::Sequence => return values.remove(1),
                    Op::Builtin(name) if args[0].ty.as_opaque().is_some() => {
                        Expr::literal(expr.value_type(), sample_texture(name, &values))
                    }
                    _ => Expr::new(op.clone(), expr.ty.clone(), values),
                };
                assert!(value.is_constant(), "cannot evaluate {value:?}");
                value
            }
        }
    }
}

/// Evaluates the texture function `name` with nearest filtering.
fn sample_texture(name: &str, arguments: &[Expr]) -> Vec<f64> {
    let &[x, y] = arguments[1].as_literal().unwrap() else { return vec![TEXTURE_SIZE; 2] };
    let red = |x: f64, y: f64| x.floor() + 10.0 * y.floor();
    let [u, v] = [x, y].map(|coordinate| coordinate * TEXTURE_SIZE);
    match name {
        "texelFetch" => vec![red(x, y), 1.0, 2.0, 3.0],
        "textureGather" => {
            [(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)].map(|(x, y)| red(u + x, v + y)).into()
        }
        "texture" | "textureLod" | "textureGrad" => vec![red(u, v), 1.0, 2.0, 3.0],
        _ => panic!("{name} is not a basic texture function"),
    }
}
