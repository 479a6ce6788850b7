//! Compiles a pack's `uniform.` and `variable.` definitions into one straight-line program.

mod functions;
mod lexer;
mod parser;
mod program;

use gdiris_pack::plan::CustomUniform;
use gdiris_pack::{Diagnostic, Scalar, Value};
use rustc_hash::FxHashMap;

use crate::value::{Slot, create_zero_value};
use program::{Instruction, Program};

#[derive(Clone, Debug, Default)]
pub struct CompiledUniforms {
    pub program: Program,
    pub slots: FxHashMap<String, Slot>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unvisited,
    InProgress,
    Failed,
    Compiled(Slot),
}

struct Compiler<'a> {
    definitions: &'a [CustomUniform],
    states: Vec<State>,
    /// The indices in `definitions` for each name, in source order.
    indices_by_name: FxHashMap<&'a str, Vec<usize>>,
    standard_slots: &'a FxHashMap<&'static str, Slot>,
    values: &'a mut Vec<Value>,
}

/// Compiles `definitions`. Appends an element to `values` for each that compiles, and returns a warning for each that
/// fails.
pub fn compile_uniforms(
    definitions: &[CustomUniform],
    standard_slots: &FxHashMap<&'static str, Slot>,
    values: &mut Vec<Value>,
) -> (CompiledUniforms, Vec<Diagnostic>) {
    let mut indices_by_name = FxHashMap::<_, Vec<_>>::default();
    for (index, definition) in definitions.iter().enumerate() {
        indices_by_name.entry(definition.name.as_str()).or_default().push(index);
    }
    let states = vec![State::Unvisited; definitions.len()];
    let mut compiler = Compiler { definitions, states, indices_by_name, standard_slots, values };
    let mut program = Program::default();
    let warnings = compiler.compile_all(&mut program);
    let slots = definitions.iter().zip(compiler.states).filter_map(|(definition, state)| match state {
        State::Compiled(slot) => Some((definition.name.clone(), slot)),
        _ => None,
    });
    (CompiledUniforms { program, slots: slots.collect() }, warnings)
}

impl Compiler<'_> {
    /// Compiles each definition after its dependencies. An explicit stack keeps a long dependency chain from
    /// overflowing the call stack.
    fn compile_all(&mut self, program: &mut Program) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let mut stack: Vec<usize> = (0..self.definitions.len()).rev().collect();
        while let Some(index) = stack.pop() {
            match self.states[index] {
                State::Unvisited => {
                    self.states[index] = State::InProgress;
                    stack.push(index);
                    stack.extend(self.find_unvisited_dependencies(index).into_iter().rev());
                }
                State::InProgress => {
                    let checkpoint = program.checkpoint();
                    self.states[index] = match self.compile_definition(index, program) {
                        Ok(slot) => State::Compiled(slot),
                        Err(reason) => {
                            program.roll_back(checkpoint);
                            let CustomUniform { name, location, .. } = &self.definitions[index];
                            let warning =
                                Diagnostic::warning(format!("custom uniform `{name}` is ignored: {reason}"));
                            warnings.push(warning.at(location.clone()));
                            State::Failed
                        }
                    };
                }
                State::Failed | State::Compiled(_) => {}
            }
        }
        warnings
    }

    /// Returns the unvisited definitions that definition `reader` references. Collecting all of them in one scan keeps
    /// compilation linear in the input size.
    fn find_unvisited_dependencies(&self, reader: usize) -> Vec<usize> {
        let dependencies = lexer::scan_variable_names(&self.definitions[reader].expression)
            .filter_map(|name| self.find_definition(name, reader));
        dependencies.filter(|&index| self.states[index] == State::Unvisited).collect()
    }

    fn compile_definition(&mut self, index: usize, program: &mut Program) -> Result<Slot, String> {
        let CustomUniform { ty, expression, .. } = &self.definitions[index];
        let lookup =
            |name: &str| Ok(self.resolve_name(name, index)?.map(|slot| (slot, self.values[slot.0].ty)));
        let result = parser::compile_expression(expression, program, &lookup)?;
        let convert: fn(f64) -> f64 = match ty.scalar {
            Scalar::Bool => |x| f64::from(x != 0.0),
            Scalar::Int | Scalar::Uint => |x| f64::from(x as i32),
            Scalar::Float => |x| f64::from(x as f32),
        };
        let slot = Slot(self.values.len());
        for (row, component) in (0..).zip(functions::broadcast_operand(&result, ty.rows.into())?) {
            let source = program.emit_unary(convert, component);
            program.emit(Instruction::Store { slot, row, source });
        }
        self.values.push(create_zero_value(*ty));
        Ok(slot)
    }

    /// Returns the index of the last definition of `name`, as referenced from definition `reader`. A definition's own
    /// name refers to the previous definition of that name.
    fn find_definition(&self, name: &str, reader: usize) -> Option<usize> {
        let is_self_reference = self.definitions[reader].name == name;
        self.indices_by_name
            .get(name)?
            .iter()
            .rev()
            .copied()
            .find(|&index| !is_self_reference || index < reader)
    }

    fn resolve_name(&self, name: &str, reader: usize) -> Result<Option<Slot>, String> {
        let standard_slot = self.standard_slots.get(name).copied();
        let Some(index) = self.find_definition(name, reader) else { return Ok(standard_slot) };
        match self.states[index] {
            State::Compiled(slot) => Ok(Some(slot)),
            _ if standard_slot.is_some() => Ok(standard_slot),
            State::Unvisited | State::InProgress => Err(format!("circular dependency on `{name}`")),
            State::Failed => Err(format!("its dependency `{name}` failed to compile")),
        }
    }
}
