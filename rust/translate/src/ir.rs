//! The intermediate representation (IR): a typed tree that every transform operates on.
//!
//! Names are resolved to ids, conversions are explicit, and constant expressions are folded on construction.

mod build;
mod calls;
mod evaluate;
mod expression;
mod fold;
mod helpers;
pub mod places;
mod statement;
pub mod texture;
mod types;

pub use expression::*;
pub use helpers::FunctionBuilder;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
pub use statement::*;
pub use types::*;

use crate::error::{Result, SourceLine, TranslateError};

/// All stages of one program.
#[derive(Debug, Default)]
pub struct Module {
    pub structs: Vec<Struct>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub stages: Vec<Stage>,
    /// The generated helper functions, by name, parameter types and result type.
    helpers: FxHashMap<(String, Vec<Type>, Type), FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageKind {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub kind: StageKind,
    /// The generated entry point. It reads the stage's inputs, calls `main_wrapper` and writes the outputs.
    pub entry: FunctionId,
    /// A generated function that runs the initializers of the pack's globals and then calls its `main`.
    pub main_wrapper: FunctionId,
    /// The globals that the stage declares, and the built-in variables that it references.
    pub globals: Vec<VariableId>,
    pub local_size: [u32; 3],
    pub layout: StageLayout,
}

/// The number of vertices that a geometry stage or a tessellation control stage receives.
pub const TRIANGLE_VERTEX_COUNT: u32 = 3;

/// The qualifiers of a stage's `layout(...) in;` and `layout(...) out;`.
#[derive(Clone, Debug, Default)]
pub struct StageLayout {
    /// The qualifiers that have no value, such as `triangles` or `early_fragment_tests`.
    pub input_flags: Vec<SmolStr>,
    pub output_flags: Vec<SmolStr>,
    /// `vertices` or `max_vertices`.
    pub vertex_count: u32,
    /// `invocations`, or 0 if it is not given.
    pub invocation_count: u32,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: SmolStr,
    /// Whether code outside the module refers to the variable, so that its name must be printed unchanged.
    pub is_external: bool,
    pub ty: Type,
    pub storage: Storage,
    /// The value of a constant, or the default of a uniform. Statements initialize other variables.
    pub initializer: Option<Expr>,
    pub line: SourceLine,
}

impl Variable {
    /// Returns the error for a sampler or image that has no binding.
    pub fn create_unbound_error(&self) -> TranslateError {
        TranslateError::new(format!("no texture is bound to \"{}\"", self.name)).at_line(self.line)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// A local variable or a parameter.
    Local,
    /// An array or struct with a constant value. Other constants are replaced by their values.
    Constant,
    /// A mutable global that is private to each invocation.
    Global,
    Uniform(Layout),
    /// A vertex attribute or a read-only `gl_` variable.
    Input,
    /// A value that passes from one stage to the next.
    Varying(Layout),
    /// A color output of the fragment stage.
    Output(Layout),
    Shared,
    Buffer(Layout),
    /// Declared by the compiler or by the surrounding code, and visible in every function.
    Predeclared,
    /// Declared at global scope, with `qualifiers` before the type and `hints` after the name.
    Interface {
        qualifiers: String,
        hints: String,
    },
}

/// The layout, interpolation and memory qualifiers of a global.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub location: Option<u32>,
    pub binding: Option<u32>,
    pub interpolation: Interpolation,
    /// Layout qualifiers that have no value, such as `std430` or `rgba8`.
    pub flags: Vec<SmolStr>,
    pub is_coherent: bool,
    /// Whether a varying of a geometry or tessellation stage is an input.
    pub is_input: bool,
    pub is_patch: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    #[default]
    Smooth,
    Flat,
    NoPerspective,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: SmolStr,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub body: Block,
    pub line: SourceLine,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

macro_rules! define_ids {
    ($($id:ident indexes $list:ident of $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub usize);

        impl std::ops::Index<$id> for Module {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for Module {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}

define_ids! {
    StructId indexes structs of Struct;
    VariableId indexes variables of Variable;
    FunctionId indexes functions of Function;
}

impl Module {
    pub fn add_variable(&mut self, name: &str, ty: impl Into<Type>, storage: Storage) -> VariableId {
        self.variables.push(Variable {
            name: name.into(),
            is_external: false,
            ty: ty.into(),
            storage,
            initializer: None,
            line: SourceLine::default(),
        });
        VariableId(self.variables.len() - 1)
    }

    /// Adds a variable that external code refers to by `name`.
    pub fn add_external(&mut self, name: &str, ty: impl Into<Type>, storage: Storage) -> VariableId {
        let id = self.add_variable(name, ty, storage);
        self[id].is_external = true;
        id
    }

    /// Returns a read of the external variable with `name` and `ty`. Adds it with `storage` if it does not
    /// exist.
    pub fn read_external(&mut self, name: &str, ty: impl Into<Type>, storage: Storage) -> Expr {
        let ty = ty.into();
        let id = self.find_external(name, &ty).unwrap_or_else(|| self.add_external(name, ty, storage));
        self.read_variable(id)
    }

    pub fn find_external(&self, name: &str, ty: &Type) -> Option<VariableId> {
        self.variables
            .iter()
            .rposition(|variable| variable.is_external && variable.name == name && variable.ty == *ty)
            .map(VariableId)
    }

    /// Makes variable `id` external, with a new `name` and `storage`.
    pub fn make_external(&mut self, id: VariableId, name: &str, storage: Storage) {
        let variable = &mut self[id];
        variable.name = name.into();
        variable.is_external = true;
        variable.storage = storage;
    }

    pub fn add_function(
        &mut self,
        name: &str,
        parameters: Vec<Parameter>,
        result: Type,
        body: Block,
    ) -> FunctionId {
        self.functions.push(Function {
            name: name.into(),
            parameters,
            result,
            body,
            line: SourceLine::default(),
        });
        FunctionId(self.functions.len() - 1)
    }

    pub fn read_variable(&self, variable: VariableId) -> Expr {
        Expr::new(Op::Variable(variable), self[variable].ty.clone(), Vec::new())
    }

    pub fn call_function(&self, function: FunctionId, arguments: Vec<Expr>) -> Expr {
        Expr::new(Op::Call(function), self[function].result.clone(), arguments)
    }

    pub fn find_stage(&self, kind: StageKind) -> Option<Stage> {
        self.stages.iter().find(|stage| stage.kind == kind).cloned()
    }

    /// Returns the stage whose outputs are rasterized.
    pub fn find_last_vertex_stage(&self) -> Option<Stage> {
        self.stages.iter().rev().nth(1).cloned()
    }

    /// Returns the first global of `stage` that is called `name`.
    pub fn find_global(&self, stage: &Stage, name: &str) -> Option<VariableId> {
        stage.globals.iter().copied().find(|&global| self[global].name == name)
    }

    /// Calls `edit` on each function's body, including the bodies of functions that `edit` adds.
    pub fn edit_bodies(&mut self, mut edit: impl FnMut(&mut Self, FunctionId, &mut Block)) {
        let mut id = FunctionId(0);
        while id.0 < self.functions.len() {
            let mut body = std::mem::take(&mut self[id].body);
            edit(self, id, &mut body);
            self[id].body = body;
            id.0 += 1;
        }
    }

    /// Replaces every expression with the result of `rewrite`, in post-order.
    pub fn rewrite_expressions(&mut self, mut rewrite: impl FnMut(&mut Self, Expr) -> Expr) {
        self.edit_bodies(|module, _, body| {
            edit_expressions(body, &mut |root, _| root.rewrite(&mut |expr| rewrite(module, expr)));
        });
        for id in (0..self.variables.len()).map(VariableId) {
            if let Some(mut initializer) = self[id].initializer.take() {
                initializer.rewrite(&mut |expr| rewrite(self, expr));
                self[id].initializer = Some(initializer);
            }
        }
    }

    /// Calls `check` on every expression in every function, and returns the first error with its statement's
    /// line.
    pub fn check_expressions(&self, mut check: impl FnMut(&Expr) -> Result<()>) -> Result<()> {
        let mut result = Ok(());
        for function in &self.functions {
            visit_expressions(&function.body, &mut |root, line| {
                root.visit(&mut |expr| {
                    if result.is_ok() {
                        result = check(expr).map_err(|error| error.at_line(line));
                    }
                });
            });
        }
        result
    }

    /// Replaces each reference to a key of `values` with its value, which must have no side effects.
    pub fn substitute_variables(&mut self, values: &FxHashMap<VariableId, Expr>) {
        self.rewrite_expressions(|_, expr| {
            expr.as_variable().and_then(|id| values.get(&id)).cloned().unwrap_or(expr)
        });
    }

    /// Replaces the type of every struct field, variable and function result. The caller updates the
    /// expressions.
    pub fn replace_types(&mut self, mut replace: impl FnMut(&mut Self, &Type) -> Type) {
        for id in (0..self.structs.len()).map(StructId) {
            for field in 0..self[id].fields.len() {
                self[id].fields[field].ty = replace(self, &self[id].fields[field].ty.clone());
            }
        }
        for id in (0..self.variables.len()).map(VariableId) {
            self[id].ty = replace(self, &self[id].ty.clone());
        }
        for id in (0..self.functions.len()).map(FunctionId) {
            self[id].result = replace(self, &self[id].result.clone());
        }
        self.helpers.clear();
    }
}
