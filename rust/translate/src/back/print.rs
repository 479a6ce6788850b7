//! Prints the IR in either target language. A global is declared on first use, so unused ones are not
//! printed.

mod expressions;
mod literals;
mod statements;

use gdiris_pack::Source;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::SourceMappedCode;
use crate::back::namer::{NameKind, Namer};
use crate::error::SourceLine;
use crate::ir::{Direction, FunctionId, Layout, Module, Storage, StructId, Type, VariableId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Vulkan,
    Godot,
}

/// Prints entry points, and collects the structs, globals and functions that they use.
pub struct Printer<'a> {
    module: &'a Module,
    sources: &'a [&'a Source],
    dialect: Dialect,
    globals: SourceMappedCode,
    functions: SourceMappedCode,
    namer: Namer,
    /// The name of each struct, and the names of its members.
    struct_names: FxHashMap<StructId, (String, Vec<String>)>,
    global_names: FxHashMap<VariableId, String>,
    /// The interface variables declared so far. Several IR variables can have the same interface name.
    declared_interfaces: FxHashSet<String>,
    function_names: FxHashMap<FunctionId, String>,
    /// Maps a function's signature and body to its name, so that a function that both stages include is
    /// printed once.
    function_names_by_text: FxHashMap<String, String>,
    locals: LocalNames,
}

#[derive(Default)]
struct LocalNames {
    namer: Namer,
    names: FxHashMap<VariableId, String>,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, sources: &'a [&'a Source], dialect: Dialect) -> Self {
        Self {
            module,
            sources,
            dialect,
            globals: SourceMappedCode::default(),
            functions: SourceMappedCode::default(),
            namer: Namer::default(),
            struct_names: FxHashMap::default(),
            global_names: FxHashMap::default(),
            declared_interfaces: FxHashSet::default(),
            function_names: FxHashMap::default(),
            function_names_by_text: FxHashMap::default(),
            locals: LocalNames::default(),
        }
    }

    /// Returns the body of `entry`, and adds the declarations that it uses to the printer.
    pub fn print_entry_point(&mut self, entry: FunctionId) -> SourceMappedCode {
        for function in self.module.collect_reachable_functions(entry) {
            if function != entry && !self.function_names.contains_key(&function) {
                self.print_function(function);
            }
        }
        self.locals = LocalNames::default();
        let mut statements = SourceMappedCode::default();
        self.print_block(&self.module[entry].body, 1, &mut statements);
        statements
    }

    /// Returns the declarations that the printed entry points use: globals first, then functions.
    pub fn into_declarations(mut self) -> SourceMappedCode {
        self.globals.append(self.functions);
        self.globals
    }

    fn print_function(&mut self, id: FunctionId) {
        let function = &self.module[id];
        self.locals = LocalNames::default();
        let parameters = function.parameters.iter().map(|parameter| {
            let direction = match parameter.direction {
                Direction::In => "",
                Direction::Out => "out ",
                Direction::InOut => "inout ",
            };
            format!("{direction}{}", self.format_variable_declarator(parameter.variable))
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let result = self.format_type(&function.result);
        let mut body = SourceMappedCode::default();
        self.print_block(&function.body, 1, &mut body);
        let name = self
            .function_names_by_text
            .entry(format!("{result}({parameters}){}", body.code))
            .or_insert_with(|| {
                let name = self.namer.create_name(NameKind::Function, &function.name);
                self.functions.push_line(0, "", None);
                self.functions.push_line(
                    0,
                    &format!("{result} {name}({parameters}) {{"),
                    function.line.locate(self.sources),
                );
                self.functions.append(body);
                self.functions.push_line(0, "}", None);
                name
            });
        self.function_names.insert(id, name.clone());
    }

    fn format_type(&mut self, ty: &Type) -> String {
        let (base, dimensions) = ty.split_dimensions();
        let Type::Struct(id) = *base else { return self.module.format_type(ty) };
        if !self.struct_names.contains_key(&id) {
            let (name, members) = self.name_struct(id);
            self.push_global(&format!("struct {name} {{ {members} }};"), SourceLine::default());
        }
        format!("{}{dimensions}", self.struct_names[&id].0)
    }

    /// Names struct `id` and its members, and returns the struct's name and the member declarations.
    fn name_struct(&mut self, id: StructId) -> (String, String) {
        let declared = &self.module[id];
        let mut namer = Namer::default();
        let names: Vec<_> =
            declared.fields.iter().map(|field| namer.create_name(NameKind::Member, &field.name)).collect();
        let members = declared
            .fields
            .iter()
            .zip(&names)
            .map(|(field, name)| self.format_declarator(&field.ty, name) + ";");
        let members = members.collect::<Vec<_>>().join(" ");
        let name = self.namer.create_name(NameKind::Struct, &declared.name);
        self.struct_names.insert(id, (name.clone(), names));
        (name, members)
    }

    fn format_declarator(&mut self, ty: &Type, name: &str) -> String {
        let (base, dimensions) = ty.split_dimensions();
        format!("{} {name}{dimensions}", self.format_type(base))
    }

    fn format_variable_declarator(&mut self, id: VariableId) -> String {
        let name = self.resolve_variable_name(id).to_owned();
        self.format_declarator(&self.module[id].ty, &name)
    }

    fn push_global(&mut self, text: &str, line: SourceLine) {
        self.globals.push_line(0, text, line.locate(self.sources));
    }

    /// Returns the name of variable `id` in the generated code. The first use of a global also declares it.
    fn resolve_variable_name(&mut self, id: VariableId) -> &str {
        let variable = &self.module[id];
        let name = |namer: &mut Namer, kind| {
            if variable.is_external {
                variable.name.to_string()
            } else {
                namer.create_name(kind, &variable.name)
            }
        };
        if variable.storage == Storage::Local {
            return self
                .locals
                .names
                .entry(id)
                .or_insert_with(|| name(&mut self.locals.namer, NameKind::Local));
        }
        if !self.global_names.contains_key(&id) {
            let kind =
                if variable.storage == Storage::Constant { NameKind::Constant } else { NameKind::Global };
            let name = name(&mut self.namer, kind);
            if let Some(declaration) = self.format_global_declaration(id, &name) {
                self.push_global(&declaration, variable.line);
            }
            self.global_names.insert(id, name);
        }
        &self.global_names[&id]
    }

    fn format_global_declaration(&mut self, id: VariableId, name: &str) -> Option<String> {
        let variable = &self.module[id];
        if let (Storage::Buffer(layout), &Type::Struct(block)) = (&variable.storage, &variable.ty) {
            return Some(self.format_buffer(layout, block, name));
        }
        let declarator = self.format_declarator(&variable.ty, name);
        match (&variable.storage, &variable.initializer) {
            (Storage::Constant, Some(value)) => {
                Some(format!("const {declarator} = {};", self.format_expression(value)))
            }
            (Storage::Global, _) => Some(format!("{declarator};")),
            (Storage::Shared, _) => Some(format!("shared {declarator};")),
            (Storage::Interface { qualifiers, hints }, _) if self.declared_interfaces.insert(name.into()) => {
                Some(format!("{qualifiers} {declarator}{hints};"))
            }
            _ => None,
        }
    }

    fn format_buffer(&mut self, layout: &Layout, block: StructId, name: &str) -> String {
        let (block, members) = self.name_struct(block);
        let binding = layout.binding.unwrap_or(0);
        let flags = layout.flags.join(", ");
        let memory = if layout.is_coherent { "coherent " } else { "" };
        format!(
            "layout(set = 0, binding = {binding}, {flags}) {memory}buffer {block} {{ {members} }} {name};"
        )
    }
}
