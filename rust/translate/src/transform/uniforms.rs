//! Collects the uniforms that a program uses, and turns those that cannot be bound into constants.

use std::collections::BTreeMap;

use gdiris_pack::{Value, ValueType};
use rustc_hash::FxHashMap;

use crate::Uniform;
use crate::error::{Result, TranslateError};
use crate::ir::{Expr, Module, Opaque, Storage, Type, ValueTypeExt, VariableId};

fn collect_uniform_variables(module: &Module) -> Vec<VariableId> {
    let mut used = module.collect_used_variables(module.entry_points());
    used.retain(|&id| matches!(module[id].storage, Storage::Uniform(_)));
    used
}

/// Replaces each array, struct, block and non-square matrix uniform with its initializer, or with zero.
/// Returns their names.
pub fn constify_unbound_uniforms(module: &mut Module) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut values = FxHashMap::default();
    let with_initializer =
        |id: VariableId| (id, find_initializer(module, &module[id].name, &module[id].ty).cloned());
    for (id, initializer) in
        collect_uniform_variables(module).into_iter().map(with_initializer).collect::<Vec<_>>()
    {
        let ty = module[id].ty.clone();
        match ty {
            Type::Value(value_type) if value_type.is_non_square_matrix() => {
                values.insert(id, initializer.unwrap_or_else(|| Expr::splat(value_type, 0.0)));
            }
            Type::Value(_) | Type::Opaque(_) => continue,
            _ if contains_opaque(module, &ty) => {
                let message = format!("no texture can be bound inside \"{}\"", module[id].name);
                return Err(TranslateError::new(message).at_line(module[id].line));
            }
            _ if initializer.is_none() => module[id].storage = Storage::Global,
            _ => {
                module[id].storage = Storage::Constant;
                module[id].initializer = initializer;
            }
        }
        names.push(module[id].name.to_string());
    }
    if !values.is_empty() {
        module.substitute_variables(&values);
    }
    names.sort();
    names.dedup();
    Ok(names)
}

fn contains_opaque(module: &Module, ty: &Type) -> bool {
    let (base, _) = ty.split_dimensions();
    base.as_opaque().is_some() || module.fields(base).iter().any(|field| contains_opaque(module, &field.ty))
}

/// Returns one uniform for each used name and type, with the variables that declare it.
pub fn collect_used_uniforms(module: &Module) -> Vec<(Uniform, Vec<VariableId>)> {
    let mut declarations = BTreeMap::<_, Vec<_>>::new();
    for id in collect_uniform_variables(module) {
        if let Some(ty) = module[id].ty.as_value() {
            declarations.entry((module[id].name.as_str(), ty)).or_default().push(id);
        }
    }
    let create_uniform = |name: &str, ty: ValueType| {
        let initializer =
            find_initializer(module, name, &ty.into()).and_then(Expr::as_literal).map(|components| {
                let mut columns = [[0.0; 4]; 4];
                for (column, numbers) in columns.iter_mut().zip(components.chunks(ty.rows.into())) {
                    column[..numbers.len()].copy_from_slice(numbers);
                }
                Value { ty, columns }
            });
        Uniform { name: name.into(), ty, initializer }
    };
    declarations.into_iter().map(|((name, ty), variables)| (create_uniform(name, ty), variables)).collect()
}

/// Returns the initializer of a uniform from any stage, including one that does not read it.
fn find_initializer<'a>(module: &'a Module, name: &str, ty: &Type) -> Option<&'a Expr> {
    let mut globals = module.stages.iter().flat_map(|stage| &stage.globals).map(|&id| &module[id]);
    globals.find_map(|global| {
        global
            .initializer
            .as_ref()
            .filter(|_| global.name == name && global.ty == *ty && global.storage != Storage::Constant)
    })
}

/// Returns the used samplers and images.
pub fn collect_used_opaques(module: &Module) -> Vec<(VariableId, Opaque)> {
    collect_uniform_variables(module)
        .into_iter()
        .filter_map(|id| Some((id, module[id].ty.as_opaque()?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{FLOAT, INT};
    use crate::testing::{compute_color, lower_fragment, lower_program};
    use crate::transform::zero_initialize_globals;

    #[test]
    fn collects_uniform_per_type_with_initializer_from_either_stage() {
        let module = lower_program(
            "uniform float gain = 2.5; uniform int time; void main() { gl_Position = vec4(time); }",
            "uniform float gain, time, unused; void main() { gl_FragColor = vec4(gain * time); }",
        );
        let uniforms = collect_used_uniforms(&module.unwrap());
        let actual: Vec<_> = uniforms
            .iter()
            .map(|(used, _)| (&*used.name, used.ty, used.initializer.map(|value| value.columns[0][0])))
            .collect();
        assert_eq!(actual, [("gain", FLOAT, Some(2.5)), ("time", INT, None), ("time", FLOAT, None)]);
    }

    #[test]
    fn replaces_aggregate_uniforms_with_initializer_or_zero() {
        let mut module = lower_fragment(
            "uniform float weights[2] = float[](1, 2);
            uniform Block { float member; };
            uniform mat2x3 nonSquare = mat2x3(4);
            void main() { int i = 1; gl_FragColor = vec4(weights[i], member, nonSquare[i].yz); }",
        );
        assert_eq!(constify_unbound_uniforms(&mut module).unwrap(), ["Block", "nonSquare", "weights"]);
        zero_initialize_globals(&mut module);
        assert_eq!(compute_color(&module), [2.0, 0.0, 4.0, 0.0]);
        assert!(collect_used_uniforms(&module).is_empty());
    }
}
