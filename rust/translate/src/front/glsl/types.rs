//! Lowers type specifiers.

use std::sync::LazyLock;

use glsl_lang::ast;
use rustc_hash::FxHashMap;

use super::{Lowerer, Symbol};
use crate::error::{Result, TranslateError, bail};
use crate::ir::{Field, Opaque, Scalar, Type, ValueType, ValueTypeExt, matrix, vec};
use crate::limits;

#[derive(Clone, Copy)]
pub enum BuiltinType {
    Value(ValueType),
    /// A double-precision type. It is lowered to single precision, because Godot's language has no doubles.
    Double(ValueType),
    /// A type with this many bits in each component, fewer than 32. It is computed in 32 bits.
    Narrow(ValueType, u32),
    Opaque(Opaque),
}

const DIMENSIONALITIES: [&str; 11] =
    ["1D", "2D", "3D", "2DRect", "Cube", "1DArray", "2DArray", "CubeArray", "Buffer", "2DMS", "2DMSArray"];

static BUILTIN_TYPES: LazyLock<FxHashMap<String, BuiltinType>> = LazyLock::new(|| {
    let mut types = FxHashMap::default();
    for scalar in [Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float] {
        let vectors = (1..=4).map(|rows| ValueType::vector(scalar, rows));
        types.extend(vectors.map(|ty| (ty.name(), BuiltinType::Value(ty))));
    }
    types.insert("double".into(), BuiltinType::Double(vec(1)));
    for rows in 2..=4 {
        let matrices = (2..=4).map(|columns| matrix(columns, rows));
        for (name, ty) in matrices.flat_map(|ty| [(ty.name(), ty), (format!("mat{}x{rows}", ty.columns), ty)])
        {
            types.insert(format!("d{name}"), BuiltinType::Double(ty));
            types.insert(name, BuiltinType::Value(ty));
        }
        types.insert(format!("dvec{rows}"), BuiltinType::Double(vec(rows)));
    }
    for (scalar, name, bit_counts) in [
        (Scalar::Float, "float", &[16, 32][..]),
        (Scalar::Int, "int", &[8, 16, 32]),
        (Scalar::Uint, "uint", &[8, 16, 32]),
    ] {
        for &bit_count in bit_counts {
            let mut insert = |name, ty| {
                types.insert(
                    name,
                    if bit_count == 32 { BuiltinType::Value(ty) } else { BuiltinType::Narrow(ty, bit_count) },
                );
            };
            insert(format!("{name}{bit_count}_t"), ValueType::vector(scalar, 1));
            for rows in 2..=4 {
                insert(format!("{}{bit_count}vec{rows}", &name[..1]), ValueType::vector(scalar, rows));
                for columns in (2..=4).filter(|_| scalar == Scalar::Float) {
                    insert(format!("f{bit_count}{}", matrix(columns, rows).name()), matrix(columns, rows));
                    insert(format!("f{bit_count}mat{columns}x{rows}"), matrix(columns, rows));
                }
            }
        }
    }
    for dimensionality in DIMENSIONALITIES {
        let kinds = [Scalar::Int, Scalar::Uint, Scalar::Float].into_iter().flat_map(|scalar| {
            [false, true].map(|is_image| Opaque { is_image, scalar, dimensionality, is_shadow: false })
        });
        let shadow = Opaque { is_image: false, scalar: Scalar::Float, dimensionality, is_shadow: true };
        types.extend(kinds.chain([shadow]).map(|opaque| (opaque.name(), BuiltinType::Opaque(opaque))));
    }
    types
});

pub fn find_builtin_type(name: &str) -> Option<BuiltinType> {
    BUILTIN_TYPES.get(name).copied()
}

impl Lowerer<'_> {
    pub(super) fn lower_type(&mut self, specifier: &ast::TypeSpecifier) -> Result<Type> {
        let base = match &*specifier.ty {
            ast::TypeSpecifierNonArrayData::TypeName(name) => self.resolve_type_name(name.as_str())?,
            ast::TypeSpecifierNonArrayData::Struct(declared) => {
                let name = declared.name.as_ref().map(|name| &name.0);
                let ty = self.lower_struct(name.map_or("anonymous", |name| name), &declared.fields, false)?;
                if let Some(name) = name {
                    self.define_symbol(name, Symbol::Type(ty.clone()))?;
                }
                ty
            }
            // This is `void`: the lexer emits every other built-in type as a `TypeName`.
            _ => Type::Void,
        };
        self.apply_array_dimensions(base, specifier.array_specifier.as_ref())
    }

    /// Returns the bits in each component of the type `specifier`, if they are fewer than 32.
    pub(super) fn find_narrow_width(&self, specifier: &ast::TypeSpecifier) -> Option<u32> {
        let ast::TypeSpecifierNonArrayData::TypeName(name) = &*specifier.ty else { return None };
        match find_builtin_type(name.as_str()) {
            Some(BuiltinType::Narrow(_, bit_count)) if self.find_symbol(name.as_str()).is_none() => {
                Some(bit_count)
            }
            _ => None,
        }
    }

    fn resolve_type_name(&mut self, name: &str) -> Result<Type> {
        Ok(match (self.find_symbol(name), find_builtin_type(name)) {
            (Some(Symbol::Type(ty)), _) => ty.clone(),
            (_, Some(BuiltinType::Value(ty))) => ty.into(),
            (_, Some(BuiltinType::Opaque(opaque))) => Type::Opaque(opaque),
            (_, Some(BuiltinType::Double(ty) | BuiltinType::Narrow(ty, _))) => {
                self.has_resized_types = true;
                ty.into()
            }
            _ => bail!("\"{name}\" does not name a type in this scope"),
        })
    }

    pub(super) fn lower_struct(
        &mut self,
        name: &str,
        members: &[ast::StructFieldSpecifier],
        is_buffer: bool,
    ) -> Result<Type> {
        let mut fields = Vec::new();
        let mut has_narrow_member = false;
        for member in members {
            self.with_error_line(member, |this| {
                let interpolation = this.lower_qualifiers(member.qualifier.as_ref())?.layout.interpolation;
                let base = this.lower_type(&member.ty)?;
                has_narrow_member |= this.find_narrow_width(&member.ty).is_some()
                    || this.narrow_structs.contains(base.split_dimensions().0);
                for declared in &member.identifiers {
                    let ty = this.apply_array_dimensions(base.clone(), declared.array_spec.as_ref())?;
                    if ty.split_dimensions().0 == &Type::Void {
                        bail!("\"{}\" cannot be void", declared.ident.0);
                    }
                    if !is_buffer {
                        this.check_storable(&ty)?;
                    }
                    fields.push(Field { name: declared.ident.0.clone(), ty, interpolation });
                }
                Ok(())
            })?;
        }
        if fields.is_empty() {
            bail!("\"{name}\" has no members");
        }
        limits::check_count(self.module.structs.len(), limits::MAX_DECLARATION_COUNT, "structs")?;
        limits::check_count(fields.len(), limits::MAX_DECLARATION_COUNT, "members")?;
        if is_buffer && has_narrow_member {
            return Err(TranslateError::unsupported(format!(
                "the storage buffer \"{name}\" has an 8-bit or 16-bit member, but gdiris stores only 32-bit types"
            )));
        }
        let ty = self.module.add_struct(name, fields);
        if has_narrow_member {
            self.narrow_structs.insert(ty.clone());
        }
        self.check_depth(ty)
    }

    pub(super) fn apply_array_dimensions(
        &mut self,
        mut ty: Type,
        dimensions: Option<&ast::ArraySpecifier>,
    ) -> Result<Type> {
        for dimension in dimensions.iter().flat_map(|specifier| specifier.dimensions.iter().rev()) {
            let length = match &**dimension {
                ast::ArraySpecifierDimensionData::Unsized => 0,
                ast::ArraySpecifierDimensionData::ExplicitlySized(size) => {
                    match self.evaluate_non_negative_integer(size)? {
                        0 => bail!("an array length must be at least 1"),
                        length => length,
                    }
                }
            };
            ty = self.check_depth(Type::array(ty, length))?;
        }
        Ok(ty)
    }

    /// Returns the value of `expr`, which must be a constant integer that is not negative.
    pub(super) fn evaluate_non_negative_integer(&mut self, expr: &ast::Expr) -> Result<u32> {
        let value = self.lower_expression(expr)?;
        match value.as_scalar_literal().filter(|_| value.value_type().is_integer()) {
            Some(number) if number >= 0.0 => Ok(number as u32),
            Some(number) => bail!("expected a non-negative integer, not {number}"),
            None => bail!("expected a constant integer expression"),
        }
    }

    fn check_depth(&self, ty: Type) -> Result<Type> {
        if self.module.measure_type(&ty).depth > limits::MAX_TYPE_DEPTH {
            bail!("structs and arrays are nested more than {} deep", limits::MAX_TYPE_DEPTH);
        }
        Ok(ty)
    }

    /// Checks that `ty` is sized and within the size limit. Members of storage buffers are exempt.
    pub(super) fn check_storable(&self, ty: &Type) -> Result<()> {
        let type_name = || self.module.format_type(ty);
        if self.module.measure_type(ty).component_count > limits::MAX_COMPONENT_COUNT {
            bail!("{} is too large: the limit is {} scalars", type_name(), limits::MAX_COMPONENT_COUNT);
        }
        if ty.split_dimensions().1.contains("[]") {
            bail!("{} needs an explicit array length", type_name());
        }
        Ok(())
    }
}

/// Returns `declared` with its omitted array lengths taken from `actual`.
pub fn infer_array_lengths(declared: &Type, actual: &Type) -> Type {
    match (declared, actual) {
        (Type::Array(element, length), Type::Array(other, other_length)) => Type::array(
            infer_array_lengths(element, other),
            if *length == 0 { *other_length } else { *length },
        ),
        _ => declared.clone(),
    }
}
