//! Parses and type-checks GLSL 1.10 to 4.60, core and compatibility, into the IR of [`crate::ir`].
//!
//! Packs include whole libraries in every stage, so only the functions reachable from `main` are
//! type-checked.

mod builtin_functions;
mod builtin_variables;
mod calls;
mod constants;
mod constructors;
mod declarations;
mod expressions;
mod functions;
mod lexer;
mod nesting;
mod operators;
mod parse;
mod primitives;
mod qualifiers;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::cell::Cell;

pub use builtin_functions::find_signatures;
use gdiris_pack::Source;
use glsl_lang::ast;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::error::{Result, SourceLine, TranslateError, bail};
use crate::ir::{Block, Expr, FunctionId, Module, Stage, StageKind, StageLayout, Type, VariableId};

/// Lowers `stages`, which are in execution order, to a module.
pub fn lower(stages: &[(StageKind, &Source)]) -> Result<Module> {
    let mut module = Module::default();
    for (index, &(kind, source)) in (0..).zip(stages) {
        let unit = parse::parse_source(&source.text, index)?;
        let stage = Lowerer::new(&mut module, &unit, kind, index).lower_stage();
        module
            .stages
            .push(stage.map_err(|error| error.at_line(SourceLine { source_index: index, number: 0 }))?);
    }
    Ok(module)
}

#[derive(Clone)]
enum Symbol {
    /// A variable, a member of a block that has no instance name, or the value of a constant.
    Value(Expr),
    Type(Type),
}

/// Lowers the syntax tree of one stage to the IR.
struct Lowerer<'a> {
    module: &'a mut Module,
    unit: &'a ast::TranslationUnit,
    kind: StageKind,
    source_index: u8,
    /// The open scopes, from the global scope to the innermost.
    scopes: Vec<FxHashMap<SmolStr, Symbol>>,
    globals: Vec<VariableId>,
    /// Variables declared `const` whose values are not constant expressions.
    read_only_variables: FxHashSet<VariableId>,
    unsized_arrays: FxHashSet<VariableId>,
    overloads: FxHashMap<SmolStr, Vec<functions::Overload<'a>>>,
    /// The called functions whose bodies are not lowered yet.
    pending_functions: Vec<FunctionId>,
    /// Every function that has been called.
    called_functions: FxHashSet<FunctionId>,
    /// The index of the top-level item being lowered. Overloads declared by later items are not visible.
    item_index: usize,
    context: statements::JumpContext,
    local_size: [u32; 3],
    layout: StageLayout,
    /// The structs that contain an 8-bit or 16-bit type, and so have another layout than the pack expects.
    narrow_structs: FxHashSet<Type>,
    /// Whether a type of another width has been lowered to 32 bits, which can give two overloads the same signature.
    has_resized_types: bool,
    /// The number of scalars copied from named constants into other constants.
    copied_component_count: Cell<usize>,
}

impl<'a> Lowerer<'a> {
    fn new(
        module: &'a mut Module,
        unit: &'a ast::TranslationUnit,
        kind: StageKind,
        source_index: u8,
    ) -> Self {
        Self {
            module,
            unit,
            kind,
            source_index,
            scopes: vec![FxHashMap::default()],
            globals: Vec::new(),
            read_only_variables: FxHashSet::default(),
            unsized_arrays: FxHashSet::default(),
            overloads: FxHashMap::default(),
            pending_functions: Vec::new(),
            called_functions: FxHashSet::default(),
            item_index: 0,
            context: statements::JumpContext::default(),
            local_size: [1; 3],
            layout: StageLayout::default(),
            narrow_structs: FxHashSet::default(),
            has_resized_types: false,
            copied_component_count: Cell::new(0),
        }
    }

    fn lower_stage(mut self) -> Result<Stage> {
        if self.kind == StageKind::TessellationControl {
            self.apply_stage_layouts();
        }
        let mut statements = Block::new();
        for (index, item) in self.unit.0.iter().enumerate() {
            self.item_index = index;
            self.with_error_line(item, |this| match &**item {
                ast::ExternalDeclarationData::Declaration(declaration) => {
                    this.lower_declaration(declaration, &mut statements)
                }
                ast::ExternalDeclarationData::FunctionDefinition(function) => {
                    this.declare_function(&function.prototype, Some(function))
                }
                ast::ExternalDeclarationData::Preprocessor(_) => Ok(()),
            })?;
        }
        if !self.overloads.contains_key("main") {
            bail!("there is no function \"main\"");
        }
        statements.push(self.resolve_call("main", Vec::new())?.into());
        self.lower_called_functions()?;
        let main_wrapper = self.module.add_function("start", Vec::new(), Type::Void, statements);
        self.module.check_call_graph(main_wrapper)?;
        let body = vec![self.module.call_function(main_wrapper, Vec::new()).into()];
        let entry = self.module.add_function("entry", Vec::new(), Type::Void, body);
        Ok(Stage {
            kind: self.kind,
            entry,
            main_wrapper,
            globals: self.globals,
            local_size: self.local_size,
            layout: self.layout,
        })
    }

    fn get_line<T: ast::NodeContent>(&self, node: &ast::Node<T>) -> SourceLine {
        SourceLine {
            source_index: self.source_index,
            number: node.span.map_or(0, |span| span.start().offset.into()),
        }
    }

    /// Runs `lower`, and sets the line of `node` on an error that has no line.
    fn with_error_line<N: ast::NodeContent, T>(
        &mut self,
        node: &ast::Node<N>,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        lower(self).map_err(|error| error.at_line(self.get_line(node)))
    }

    fn with_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(FxHashMap::default());
        let lowered = lower(self);
        self.scopes.pop();
        lowered
    }

    fn is_global_scope(&self) -> bool {
        self.scopes.len() == 1
    }

    fn find_symbol(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn define_symbol(&mut self, name: &SmolStr, symbol: Symbol) -> Result<()> {
        let previous = self.scopes.last_mut().and_then(|scope| scope.insert(name.clone(), symbol));
        previous.map_or(Ok(()), |_| Err(TranslateError::new(format!("\"{name}\" is declared twice"))))
    }
}
