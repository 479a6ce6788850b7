//! The per-vertex arrays and the primitive layout of the geometry and tessellation stages.

use glsl_lang::ast::{self, ExprData};
use smol_str::format_smolstr;

use super::builtin_variables::get_vertex_output;
use super::{Lowerer, Symbol};
use crate::error::{Result, SourceLine, bail};
use crate::ir::{Expr, Layout, StageKind, Storage, TRIANGLE_VERTEX_COUNT, Type};

impl Lowerer<'_> {
    /// Applies the stage's `layout(...) in;` and `layout(...) out;` early, because they size arrays that may precede
    /// them. One that refers to a constant fails here, and takes effect at its own position.
    pub(super) fn apply_stage_layouts(&mut self) {
        for item in &self.unit.0 {
            if let ast::ExternalDeclarationData::Declaration(declaration) = &**item
                && let ast::DeclarationData::TypeOnly(qualifier) = &**declaration
            {
                let _deferred_error = self.lower_stage_layout(qualifier);
            }
        }
    }

    /// Returns the number of vertices that the stage's per-vertex inputs or outputs have, if those are arrays.
    pub(super) fn find_vertex_count(&self, is_input: bool) -> Option<u32> {
        match (self.kind, is_input) {
            (StageKind::TessellationControl | StageKind::Geometry, true) => Some(TRIANGLE_VERTEX_COUNT),
            (StageKind::TessellationControl, false) => Some(self.layout.vertex_count),
            (StageKind::TessellationEvaluation, true) => Some(
                (self.module.find_stage(StageKind::TessellationControl))
                    .map_or(TRIANGLE_VERTEX_COUNT, |control| control.layout.vertex_count),
            ),
            _ => None,
        }
    }

    /// Gives the type of a per-vertex input or output its length. Returns any other type unchanged.
    pub(super) fn size_per_vertex_array(&self, name: &str, ty: Type, storage: &Storage) -> Result<Type> {
        let vertex_count = match storage {
            Storage::Varying(layout) if !layout.is_patch => self.find_vertex_count(layout.is_input),
            _ => None,
        };
        match (vertex_count, ty) {
            (None, ty) => Ok(ty),
            (Some(0), _) => bail!("\"{name}\" needs a preceding layout(vertices = N) out"),
            (Some(count), Type::Array(element, _)) => Ok(Type::Array(element, count)),
            _ => bail!("\"{name}\" must be an array with one element for each vertex"),
        }
    }

    /// If `array` is `gl_in` or `gl_out`, returns its name and its length.
    pub(super) fn find_vertex_block<'e>(&self, array: &'e ast::Expr) -> Option<(&'e str, u32)> {
        let ExprData::Variable(name) = &**array else { return None };
        let name = name.as_str();
        let count = self.find_vertex_count(name == "gl_in").filter(|_| matches!(name, "gl_in" | "gl_out"))?;
        Some((name, count))
    }

    /// Returns `member` of every vertex of `block`, which is `gl_in` or `gl_out`, as an array. Each member is a
    /// variable of its own, so that it links by name like any other varying.
    pub(super) fn resolve_vertex_member(&mut self, block: &str, member: &str) -> Result<Expr> {
        let key = format_smolstr!("{block}.{member}");
        if let Some(Symbol::Value(value)) = self.scopes[0].get(&key) {
            return Ok(value.clone());
        }
        let Some((ty, _)) = member.strip_prefix("gl_").and_then(get_vertex_output) else {
            bail!("{block} has no member \"{member}\"")
        };
        let storage = Storage::Varying(Layout { is_input: block == "gl_in", ..Layout::default() });
        let ty = self.size_per_vertex_array(block, Type::array(ty, 0), &storage)?;
        let variable = self.add_variable(member, ty, storage, SourceLine::default());
        let value = self.module.read_variable(variable);
        self.scopes[0].insert(key, Symbol::Value(value.clone()));
        Ok(value)
    }
}
