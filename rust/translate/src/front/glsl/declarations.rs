//! Lowers declarations of variables and interface blocks.

use glsl_lang::ast;
use glsl_lang::visitor::{Host, Visit, Visitor};

use super::qualifiers::Qualifiers;
use super::types::infer_array_lengths;
use super::{Lowerer, Symbol};
use crate::error::{Result, SourceLine, bail};
use crate::ir::{Block, Expr, Statement, StatementKind, Storage, Type, VariableId};
use crate::limits;

impl<'a> Lowerer<'a> {
    /// Appends to `block` the statements that declare or initialize the variables of `declaration`.
    pub(super) fn lower_declaration(
        &mut self,
        declaration: &'a ast::Declaration,
        block: &mut Block,
    ) -> Result<()> {
        match &**declaration {
            ast::DeclarationData::FunctionPrototype(prototype) => self.declare_function(prototype, None),
            ast::DeclarationData::Block(interface) => self.lower_interface_block(interface),
            ast::DeclarationData::TypeOnly(qualifier) => self.lower_stage_layout(qualifier),
            ast::DeclarationData::Precision(..) | ast::DeclarationData::Invariant(_) => Ok(()),
            ast::DeclarationData::InitDeclaratorList(list) => {
                let head = &list.head;
                let qualifiers = self.lower_qualifiers(head.ty.qualifier.as_ref())?;
                let base = self.lower_type(&head.ty.ty)?;
                let first = head.name.iter().map(|name| (name, &head.array_specifier, &head.initializer));
                let others = list
                    .tail
                    .iter()
                    .map(|next| (&next.ident.ident, &next.ident.array_spec, &next.initializer));
                for (name, dimensions, initializer) in first.chain(others) {
                    self.with_error_line(name, |this| {
                        let ty = this.apply_array_dimensions(base.clone(), dimensions.as_ref())?;
                        this.declare_variable(name, ty, &qualifiers, initializer.as_ref(), block)
                    })?;
                }
                Ok(())
            }
        }
    }

    pub(super) fn declare_variable(
        &mut self,
        identifier: &ast::Identifier,
        ty: Type,
        qualifiers: &Qualifiers,
        initializer: Option<&ast::Initializer>,
        block: &mut Block,
    ) -> Result<()> {
        let name = &identifier.0;
        let line = self.get_line(identifier);
        let storage = self.resolve_storage(qualifiers)?;
        limits::check_count(
            self.unsized_arrays.len(),
            limits::MAX_LINEAR_SEARCH_COUNT,
            "arrays without a size",
        )?;
        if name.starts_with("gl_") && self.is_global_scope() && self.redeclare_builtin(name, qualifiers) {
            return Ok(());
        }
        let ty = self.size_per_vertex_array(name, ty, &storage)?;
        let initializer =
            initializer.map(|initializer| self.lower_initializer(initializer, &ty)).transpose()?;
        self.remove_unsized_declaration(name);
        let is_unsized = initializer.is_none() && matches!(ty, Type::Array(_, 0));
        let ty = match (&initializer, ty) {
            (Some(initializer), _) => initializer.ty.clone(),
            (None, Type::Array(element, 0)) => Type::Array(element, self.infer_length_from_indices(name)),
            (None, ty) => ty,
        };
        self.check_variable(&ty, &storage)?;
        let is_uniform = matches!(storage, Storage::Uniform(_));
        if ty == Type::Void || !is_uniform && ty.split_dimensions().0.as_opaque().is_some() {
            bail!("\"{name}\" cannot be of type {}", self.module.format_type(&ty));
        }
        if self.is_duplicate_declaration(name, &ty, &storage) {
            return Ok(());
        }
        let constant = initializer
            .as_ref()
            .filter(|_| qualifiers.is_const || is_uniform)
            .and_then(|value| self.evaluate_constant(value));
        if !is_uniform && let Some(value) = constant {
            let value = self.intern_constant(name, value, line);
            return self.define_symbol(name, Symbol::Value(value));
        }
        let variable = self.add_variable(name, ty, storage, line);
        if qualifiers.is_const {
            self.read_only_variables.insert(variable);
        }
        if is_unsized {
            self.unsized_arrays.insert(variable);
        }
        match (&self.module[variable].storage, initializer) {
            (Storage::Local | Storage::Global, None) if qualifiers.is_const => {
                bail!("\"{name}\" is const and needs an initializer")
            }
            (Storage::Local, initializer) => {
                block.push(Statement { kind: StatementKind::Declare(variable, initializer), line });
            }
            (_, None) => {}
            (Storage::Uniform(_), _) if constant.is_some() => self.module[variable].initializer = constant,
            (Storage::Global | Storage::Varying(_) | Storage::Output(_), Some(initializer)) => {
                block.push(Statement {
                    kind: StatementKind::Evaluate(self.module.read_variable(variable).assign(initializer)),
                    line,
                });
            }
            _ => bail!("the initializer of \"{name}\" is not constant, or its storage qualifier allows none"),
        }
        self.define_symbol(name, Symbol::Value(self.module.read_variable(variable)))
    }

    fn check_variable(&self, ty: &Type, storage: &Storage) -> Result<()> {
        limits::check_count(self.globals.len(), limits::MAX_DECLARATION_COUNT, "globals")?;
        let is_interface = matches!(storage, Storage::Varying(_) | Storage::Output(_));
        if is_interface
            && self.module.measure_type(ty).component_count > limits::MAX_INTERFACE_COMPONENT_COUNT
        {
            bail!("{} is too large to pass between stages", self.module.format_type(ty));
        }
        self.check_storable(ty)
    }

    pub(super) fn add_variable(
        &mut self,
        name: &str,
        ty: Type,
        storage: Storage,
        line: SourceLine,
    ) -> VariableId {
        let is_global = storage != Storage::Local;
        let variable = self.module.add_variable(name, ty, storage);
        self.module[variable].line = line;
        if is_global {
            self.globals.push(variable);
        }
        variable
    }

    /// Removes an unsized array called `name` from the current scope, because it may be redeclared with a
    /// size.
    fn remove_unsized_declaration(&mut self, name: &str) {
        let Some(scope) = self.scopes.last_mut() else { return };
        if let Some(Symbol::Value(existing)) = scope.get(name)
            && let Some(array) = existing.as_variable().filter(|array| self.unsized_arrays.contains(array))
        {
            scope.remove(name);
            self.globals.retain(|&global| global != array);
        }
    }

    /// Whether an identical uniform, input or output is already declared, as happens when two included files
    /// declare it.
    fn is_duplicate_declaration(&self, name: &str, ty: &Type, storage: &Storage) -> bool {
        let Some(Symbol::Value(existing)) = self.scopes.last().and_then(|scope| scope.get(name)) else {
            return false;
        };
        let has_same_storage =
            existing.as_variable().is_some_and(|existing| self.module[existing].storage == *storage);
        existing.ty == *ty && has_same_storage && !matches!(storage, Storage::Local | Storage::Global)
    }

    /// Returns the value of `initializer`, of type `declared` with its omitted array lengths inferred.
    fn lower_initializer(&mut self, initializer: &ast::Initializer, declared: &Type) -> Result<Expr> {
        let items = match &**initializer {
            ast::InitializerData::List(items) => items,
            ast::InitializerData::Simple(value) => {
                let value = self.lower_expression(value)?;
                let ty = infer_array_lengths(declared, &value.ty);
                return self.coerce(value, &ty);
            }
        };
        let mut elements = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let field = self.module.fields(declared).get(index).map(|field| field.ty.clone());
            let Some(ty) = field.or_else(|| Some(declared.elements()?.0)) else {
                bail!(
                    "initializer list has {} elements, but {} accepts {index}",
                    items.len(),
                    self.module.format_type(declared)
                );
            };
            elements.push(self.lower_initializer(item, &ty)?);
        }
        self.lower_constructor(declared.clone(), elements)
    }

    /// Returns the length of the unsized array `name`: one more than the largest literal index applied to
    /// that name.
    fn infer_length_from_indices(&self, name: &str) -> u32 {
        struct MaxIndexFinder<'a> {
            array_name: &'a str,
            max_index: u32,
        }
        impl Visitor for MaxIndexFinder<'_> {
            fn visit_expr(&mut self, expr: &ast::Expr) -> Visit {
                if let ast::ExprData::Bracket(array, index) = &**expr
                    && matches!(&***array, ast::ExprData::Variable(name) if name.as_str() == self.array_name)
                    && let ast::ExprData::IntConst(index) = ***index
                {
                    self.max_index = self.max_index.max(index.unsigned_abs());
                }
                Visit::Children
            }
        }
        let mut finder = MaxIndexFinder { array_name: name, max_index: 0 };
        self.unit.visit(&mut finder);
        finder.max_index + 1
    }

    /// Lowers a block to one struct variable. It has the block's name, because stages match blocks by that
    /// name.
    fn lower_interface_block(&mut self, block: &ast::Block) -> Result<()> {
        let name = &block.name.0;
        if name == "gl_PerVertex" {
            return Ok(());
        }
        let qualifiers = self.lower_qualifiers(Some(&block.qualifier))?;
        let storage = self.resolve_storage(&qualifiers)?;
        let ty = self.lower_struct(name, &block.fields, matches!(storage, Storage::Buffer(_)))?;
        let ty = self.apply_array_dimensions(
            ty,
            block.identifier.as_ref().and_then(|instance| instance.array_spec.as_ref()),
        )?;
        let ty = self.size_per_vertex_array(name, ty, &storage)?;
        match storage {
            Storage::Buffer(_) if ty.is_array() => bail!("\"{name}\" cannot be an array of storage buffers"),
            Storage::Buffer(_) => {}
            Storage::Uniform(_) | Storage::Varying(_) => self.check_variable(&ty, &storage)?,
            _ => bail!("\"{name}\" cannot be a block"),
        }
        let variable = self.add_variable(name, ty, storage, self.get_line(block));
        let base = self.module.read_variable(variable);
        if let Some(instance) = &block.identifier {
            return self.define_symbol(&instance.ident.0, Symbol::Value(base));
        }
        for (index, field) in self.module.fields(&base.ty).to_vec().iter().enumerate() {
            self.define_symbol(&field.name, Symbol::Value(base.clone().member(index, self.module)))?;
        }
        Ok(())
    }
}
