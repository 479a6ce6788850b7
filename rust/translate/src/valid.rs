//! Checks the invariants of the IR, so that a faulty transform is reported by name instead of as a shader compiler
//! error.
//!
//! Only functions that are reachable from an entry point are checked, because the others are never printed and
//! transforms do not maintain them.

mod expressions;
mod statements;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use crate::error::{Result, SourceLine, TranslateError};
use crate::ir::{FunctionId, Module, Storage, Type, VariableId};

const IS_ENABLED: bool = cfg!(any(debug_assertions, feature = "validate"));

/// Evaluates a call whose first argument is the module, validates the module, and returns the call's result.
///
/// A trailing `?` propagates the call's own error before validation.
macro_rules! run_transform {
    ($($path:ident)::+ ($module:ident $(, $argument:expr)* $(,)?) $($question_mark:tt)?) => {{
        let output = $($path)::+($module $(, $argument)*)$($question_mark)?;
        $crate::valid::validate_after($module, stringify!($($path)::+))?;
        output
    }};
}
pub(crate) use run_transform;

/// Returns early with a description of a violated invariant, unless `condition` holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}
use ensure;

/// The error is a description of the violated invariant.
type CheckResult<T = ()> = std::result::Result<T, String>;

#[derive(Debug)]
pub struct ValidationError {
    message: String,
    line: SourceLine,
}

/// If validation is enabled and `module` is invalid, returns an internal error that names `step_name`.
pub fn validate_after(module: &Module, step_name: &str) -> Result<()> {
    if !IS_ENABLED {
        return Ok(());
    }
    validate_module(module).map_err(|ValidationError { message, line }| {
        TranslateError::internal(&format!("invalid IR after {step_name}: {message}")).at_line(line)
    })
}

/// Returns the first violated invariant of `module`.
pub fn validate_module(module: &Module) -> std::result::Result<(), ValidationError> {
    let mut validator = Validator {
        module,
        function_states: vec![VisitState::Unvisited; module.functions.len()],
        checked_constants: FxHashSet::default(),
        context: FunctionContext::default(),
        line: SourceLine::default(),
    };
    validator.check_module().map_err(|message| ValidationError { message, line: validator.line })
}

#[derive(Clone, Copy, PartialEq)]
enum VisitState {
    Unvisited,
    OnCallChain,
    Checked,
}

/// The state of checking one function's body.
#[derive(Default)]
struct FunctionContext {
    result: Type,
    is_entry_point: bool,
    /// The parameters and local variables that are in scope.
    locals: FxHashSet<VariableId>,
    can_break: bool,
    can_continue: bool,
    /// The callee of each call seen so far.
    callees: Vec<FunctionId>,
}

struct Validator<'a> {
    module: &'a Module,
    function_states: Vec<VisitState>,
    checked_constants: FxHashSet<VariableId>,
    context: FunctionContext,
    /// The line of the statement being checked.
    line: SourceLine,
}

impl Validator<'_> {
    fn check_module(&mut self) -> CheckResult {
        let module = self.module;
        let field_types = module.structs.iter().flat_map(|item| &item.fields).map(|field| &field.ty);
        let variable_types = module.variables.iter().map(|variable| &variable.ty);
        let result_types = module.functions.iter().map(|function| &function.result);
        for ty in field_types.chain(variable_types).chain(result_types) {
            self.check_type(ty)?;
        }
        for parameter in module.functions.iter().flat_map(|function| &function.parameters) {
            self.check_variable_id(parameter.variable)?;
        }
        for stage in &module.stages {
            for &global in &stage.globals {
                self.check_variable_id(global)?;
            }
            self.check_function_id(stage.main_wrapper)?;
            self.check_function_id(stage.entry)?;
            self.check_call_tree(stage.entry, true)?;
        }
        Ok(())
    }

    fn check_type(&self, ty: &Type) -> CheckResult {
        match ty {
            Type::Struct(id) => ensure!(id.0 < self.module.structs.len(), "{id:?} is out of range"),
            Type::Array(element, _) => self.check_type(element)?,
            Type::Value(value) => {
                let is_valid_size = (1..=4).contains(&value.columns) && (1..=4).contains(&value.rows);
                ensure!(is_valid_size, "{value:?} is not a GLSL type");
            }
            Type::Void | Type::Opaque(_) => {}
        }
        Ok(())
    }

    fn check_variable_id(&self, id: VariableId) -> CheckResult {
        ensure!(id.0 < self.module.variables.len(), "{id:?} is out of range");
        Ok(())
    }

    fn check_function_id(&self, id: FunctionId) -> CheckResult {
        ensure!(id.0 < self.module.functions.len(), "{id:?} is out of range");
        Ok(())
    }

    /// Checks function `id` and the functions that it calls, each once.
    fn check_call_tree(&mut self, id: FunctionId, is_entry_point: bool) -> CheckResult {
        let name = &self.module[id].name;
        match self.function_states[id.0] {
            VisitState::Checked => return Ok(()),
            VisitState::OnCallChain => return Err(format!("\"{name}\" is recursive")),
            VisitState::Unvisited => self.function_states[id.0] = VisitState::OnCallChain,
        }
        self.check_function(id, is_entry_point).map_err(|message| format!("in \"{name}\", {message}"))?;
        for callee in std::mem::take(&mut self.context.callees) {
            self.check_call_tree(callee, false)?;
        }
        self.function_states[id.0] = VisitState::Checked;
        Ok(())
    }

    fn check_function(&mut self, id: FunctionId, is_entry_point: bool) -> CheckResult {
        let function = &self.module[id];
        self.line = function.line;
        self.context =
            FunctionContext { result: function.result.clone(), is_entry_point, ..FunctionContext::default() };
        for parameter in &function.parameters {
            self.declare_local(parameter.variable)?;
        }
        self.check_block(&function.body)
    }

    fn declare_local(&mut self, id: VariableId) -> CheckResult {
        self.check_variable_id(id)?;
        let variable = &self.module[id];
        // An external global is a local of the shell. It has `Local` storage once `lower_globals` has run.
        let is_local = variable.storage == Storage::Local
            || variable.storage == Storage::Global && variable.is_external && self.context.is_entry_point;
        ensure!(
            is_local,
            "\"{}\" is declared as a local but has {:?} storage",
            variable.name,
            variable.storage
        );
        ensure!(self.context.locals.insert(id), "\"{}\" is declared twice", variable.name);
        Ok(())
    }

    /// Checks that `actual` is `expected`. `subject` names the value that has the type.
    fn check_same_type(&self, subject: &str, actual: &Type, expected: &Type) -> CheckResult {
        ensure!(
            actual == expected,
            "{subject} has type {}, expected {}",
            self.module.format_type(actual),
            self.module.format_type(expected)
        );
        Ok(())
    }
}
