//! Lowers type qualifiers.

use glsl_lang::ast::{
    self, InterpolationQualifierData, StorageQualifierData as Keyword, TypeQualifierSpecData,
};

use super::Lowerer;
use crate::error::{Result, bail};
use crate::ir::{Direction, Interpolation, Layout, StageKind, Storage};

/// The least limit that OpenGL and Vulkan guarantee.
pub const MAX_PATCH_VERTEX_COUNT: u32 = 32;

#[derive(Default)]
pub struct Qualifiers {
    pub is_const: bool,
    keyword: Option<Keyword>,
    pub layout: Layout,
}

impl Qualifiers {
    pub fn direction(&self) -> Direction {
        match self.keyword {
            Some(Keyword::Out) => Direction::Out,
            Some(Keyword::InOut) => Direction::InOut,
            _ => Direction::In,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn lower_qualifiers(&mut self, syntax: Option<&ast::TypeQualifier>) -> Result<Qualifiers> {
        let mut lowered = Qualifiers::default();
        for qualifier in syntax.iter().flat_map(|syntax| &syntax.qualifiers) {
            match &**qualifier {
                TypeQualifierSpecData::Storage(keyword) => match (&**keyword, &lowered.keyword) {
                    (Keyword::Const, _) => lowered.is_const = true,
                    (Keyword::Coherent | Keyword::Volatile, _) => lowered.layout.is_coherent = true,
                    (Keyword::Patch, _) => lowered.layout.is_patch = true,
                    (Keyword::Centroid | Keyword::Sample, _) => {}
                    (Keyword::Restrict | Keyword::ReadOnly | Keyword::WriteOnly, _) => {}
                    (Keyword::Subroutine(_), _) => {
                        bail!("subroutines are not supported, because no shader loader selects them")
                    }
                    (Keyword::In, Some(Keyword::Out)) | (Keyword::Out, Some(Keyword::In)) => {
                        lowered.keyword = Some(Keyword::InOut);
                    }
                    (keyword, _) => lowered.keyword = Some(keyword.clone()),
                },
                TypeQualifierSpecData::Interpolation(interpolation) => {
                    lowered.layout.interpolation = match **interpolation {
                        InterpolationQualifierData::Smooth => Interpolation::Smooth,
                        InterpolationQualifierData::Flat => Interpolation::Flat,
                        InterpolationQualifierData::NoPerspective => Interpolation::NoPerspective,
                    };
                }
                TypeQualifierSpecData::Layout(layout) => self.lower_layout(layout, &mut lowered.layout)?,
                _ => {}
            }
        }
        Ok(lowered)
    }

    /// Lowers a declaration that has only qualifiers, such as `layout(triangles) in;`.
    pub(super) fn lower_stage_layout(&mut self, syntax: &ast::TypeQualifier) -> Result<()> {
        let qualifiers = self.lower_qualifiers(Some(syntax))?;
        match qualifiers.keyword {
            Some(Keyword::In) => self.layout.input_flags.extend(qualifiers.layout.flags),
            Some(Keyword::Out) => self.layout.output_flags.extend(qualifiers.layout.flags),
            _ => {}
        }
        Ok(())
    }

    fn lower_layout(&mut self, syntax: &ast::LayoutQualifier, layout: &mut Layout) -> Result<()> {
        for id in &syntax.ids {
            let ast::LayoutQualifierSpecData::Identifier(name, value) = &**id else { continue };
            let name = name.as_str().to_ascii_lowercase();
            match (
                name.as_str(),
                value.as_ref().map(|value| self.evaluate_non_negative_integer(value)).transpose()?,
            ) {
                (_, None) => layout.flags.push(name.into()),
                ("location", location) => layout.location = location,
                ("binding", binding) => layout.binding = binding,
                ("vertices", Some(count)) if !(1..=MAX_PATCH_VERTEX_COUNT).contains(&count) => {
                    bail!("a patch must have 1 to {MAX_PATCH_VERTEX_COUNT} vertices, not {count}");
                }
                ("vertices", Some(count)) => self.layout.vertex_count = count,
                ("max_vertices", Some(count)) if self.kind == StageKind::Geometry => {
                    self.layout.vertex_count = count;
                }
                ("invocations", Some(count)) => self.layout.invocation_count = count,
                ("local_size_x", Some(size)) => self.local_size[0] = size,
                ("local_size_y", Some(size)) => self.local_size[1] = size,
                ("local_size_z", Some(size)) => self.local_size[2] = size,
                _ => {}
            }
        }
        if self.local_size.contains(&0) {
            bail!("each local_size must be at least 1, but they are {:?}", self.local_size);
        }
        Ok(())
    }

    pub(super) fn resolve_storage(&self, qualifiers: &Qualifiers) -> Result<Storage> {
        let layout = qualifiers.layout.clone();
        Ok(match (&qualifiers.keyword, self.kind) {
            (None, _) if self.is_global_scope() => Storage::Global,
            (None, _) => Storage::Local,
            _ if !self.is_global_scope() => bail!("a storage qualifier is allowed only at global scope"),
            (Some(Keyword::Uniform), _) => Storage::Uniform(layout),
            (Some(Keyword::Buffer), _) => Storage::Buffer(layout),
            (Some(Keyword::Shared), StageKind::Compute) => Storage::Shared,
            (Some(Keyword::In), StageKind::Vertex) | (Some(Keyword::Attribute), _) => Storage::Input,
            (Some(Keyword::Out), StageKind::Fragment) => Storage::Output(layout),
            (
                Some(Keyword::In | Keyword::Out | Keyword::Varying),
                StageKind::Vertex | StageKind::Fragment,
            ) => Storage::Varying(layout),
            (Some(keyword @ (Keyword::In | Keyword::Out)), kind) if kind != StageKind::Compute => {
                Storage::Varying(Layout { is_input: *keyword == Keyword::In, ..layout })
            }
            _ => bail!("the storage qualifier is not allowed on a global in a {:?} stage", self.kind),
        })
    }
}
