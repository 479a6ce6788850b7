//! Declares functions, and lowers the body of each once it is called.

use glsl_lang::ast::{self, FunctionParameterDeclarationData as ParameterDeclaration};

use super::statements::JumpContext;
use super::{Lowerer, Symbol};
use crate::error::{Result, SourceLine, TranslateError, bail};
use crate::ir::{Block, FunctionId, Parameter, Storage, Type};
use crate::limits;

#[derive(Clone, Copy)]
pub struct Overload<'a> {
    pub function: FunctionId,
    /// The index of the top-level item that first declares the overload.
    pub declaration_index: usize,
    /// The definition, with the index of its top-level item.
    definition: Option<(usize, &'a ast::FunctionDefinition)>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn declare_function(
        &mut self,
        prototype: &ast::FunctionPrototype,
        definition: Option<&'a ast::FunctionDefinition>,
    ) -> Result<()> {
        let name = &prototype.name.0;
        let line = self.get_line(&prototype.name);
        let result = self.lower_type(&prototype.ty.ty)?;
        self.check_storable(&result)?;
        let mut parameters = Vec::new();
        for parameter in &prototype.parameters {
            parameters.extend(self.lower_parameter(parameter, line)?);
        }
        let module = &mut *self.module;
        let overloads = self.overloads.entry(name.clone()).or_default();
        limits::check_count(overloads.len(), limits::MAX_LINEAR_SEARCH_COUNT, "overloads of one function")?;
        let ty = |parameter: &Parameter| &module[parameter.variable].ty;
        let existing = overloads.iter_mut().find(|existing| {
            module[existing.function].parameters.iter().map(ty).eq(parameters.iter().map(ty))
        });
        let definition = definition.map(|definition| (self.item_index, definition));
        let function = match existing {
            None => {
                let function = module.add_function(name, parameters, result, Block::new());
                overloads.push(Overload { function, declaration_index: self.item_index, definition });
                function
            }
            Some(_) if definition.is_none() => return Ok(()),
            Some(existing) if existing.definition.is_some() && self.has_resized_types => return Ok(()),
            Some(existing) if existing.definition.is_some() => {
                bail!("\"{name}\" is defined twice with the same parameters")
            }
            Some(existing) if module[existing.function].result != result => {
                bail!("\"{name}\" was declared with a different return type");
            }
            Some(existing) => {
                existing.definition = definition;
                module[existing.function].parameters = parameters;
                existing.function
            }
        };
        module[function].line = line;
        Ok(())
    }

    /// Returns `None` for the `void` of an empty parameter list.
    fn lower_parameter(
        &mut self,
        declared: &ParameterDeclaration,
        line: SourceLine,
    ) -> Result<Option<Parameter>> {
        let (qualifier, specifier, named) = match declared {
            ParameterDeclaration::Named(qualifier, declarator) => {
                (qualifier, &declarator.ty, Some(&declarator.ident))
            }
            ParameterDeclaration::Unnamed(qualifier, specifier) => (qualifier, specifier, None),
        };
        let qualifiers = self.lower_qualifiers(qualifier.as_ref())?;
        let base = self.lower_type(specifier)?;
        let ty = self.apply_array_dimensions(base, named.and_then(|named| named.array_spec.as_ref()))?;
        if ty == Type::Void {
            return Ok(None);
        }
        self.check_storable(&ty)?;
        let variable =
            self.add_variable(named.map_or("", |named| named.ident.as_str()), ty, Storage::Local, line);
        if qualifiers.is_const {
            self.read_only_variables.insert(variable);
        }
        Ok(Some(Parameter { variable, direction: qualifiers.direction() }))
    }

    /// Lowers the body of each pending function, and of the functions that those call.
    pub(super) fn lower_called_functions(&mut self) -> Result<()> {
        while let Some(id) = self.pending_functions.pop() {
            let function = self.module[id].clone();
            let overload = self.overloads[&function.name].iter().find(|overload| overload.function == id);
            let Some((item_index, definition)) = overload.and_then(|overload| overload.definition) else {
                return Err(TranslateError::new(format!(
                    "\"{}\" is called but never defined",
                    function.name
                ))
                .at_line(function.line));
            };
            self.item_index = item_index;
            self.context = JumpContext::new(function.result);
            let body = self.with_scope(|this| {
                for parameter in function.parameters {
                    let name = this.module[parameter.variable].name.clone();
                    if !name.is_empty() {
                        this.define_symbol(
                            &name,
                            Symbol::Value(this.module.read_variable(parameter.variable)),
                        )?;
                    }
                }
                this.lower_block(&definition.statement.statement_list)
            });
            self.module[id].body = body.map_err(|error| error.at_line(function.line))?;
        }
        Ok(())
    }
}
