//! Initializes every variable to zero. GLSL leaves uninitialized variables undefined, but OpenGL drivers zero
//! them and packs rely on that.

use crate::ir::{
    Direction, Expr, FLOAT, FunctionId, Module, Statement, StatementKind, Storage, Type, rewrite_statements,
};

/// The longest array that is zeroed with a constructor. Longer arrays use a loop.
const MAX_CONSTRUCTOR_LENGTH: u32 = 8;

/// Zeroes local variables and `out` parameters, and returns zero from a function that ends without `return`.
pub fn zero_initialize_locals(module: &mut Module) {
    let first_helper = FunctionId(module.functions.len());
    module.edit_bodies(|module, function, body| {
        // Skip the helpers that this pass adds, which would otherwise call themselves.
        if function >= first_helper {
            return;
        }
        rewrite_statements(body, &mut |mut statement, block| {
            if let StatementKind::Declare(variable, initializer @ None) = &mut statement.kind {
                *initializer = Some(create_zero(module, &module[*variable].ty.clone()));
            }
            block.push(statement);
        });
        let parameters = module[function].parameters.clone();
        let result = module[function].result.clone();
        let outputs = parameters.into_iter().filter(|parameter| parameter.direction == Direction::Out);
        body.splice(..0, outputs.map(|output| assign_zero(module.read_variable(output.variable), module)));
        if result != Type::Void
            && !body.last().is_some_and(|last| matches!(last.kind, StatementKind::Return(_)))
        {
            body.push(StatementKind::Return(Some(create_zero(module, &result))).into());
        }
    });
}

/// Zeroes the private globals at the start of each entry point.
pub fn zero_initialize_globals(module: &mut Module) {
    for entry in module.entry_points() {
        let mut globals = module.collect_used_variables([entry]);
        globals.retain(|&id| module[id].storage == Storage::Global);
        let statements: Vec<_> =
            globals.into_iter().map(|id| assign_zero(module.read_variable(id), module)).collect();
        module[entry].body.splice(..0, statements);
    }
}

pub(super) fn assign_zero(place: Expr, module: &mut Module) -> Statement {
    let value = create_zero(module, &place.ty);
    place.assign(value).into()
}

fn create_zero(module: &mut Module, ty: &Type) -> Expr {
    match ty {
        Type::Array(element, length) if *length <= MAX_CONSTRUCTOR_LENGTH && element.as_value().is_some() => {
            Expr::construct(ty.clone(), vec![create_zero(module, element); *length as usize])
        }
        Type::Array(element, length) => module.call_helper("zeros", ty.clone(), Vec::new(), |body, _| {
            let array = body.declare_local("array", ty.clone(), None);
            body.push_counted_loop(*length, |module, index| {
                array.clone().index(index).assign(create_zero(module, element))
            });
            array
        }),
        Type::Struct(id) => module.call_helper("zeros", ty.clone(), Vec::new(), |body, _| {
            let fields = body.module[*id].fields.clone();
            Expr::construct(
                ty.clone(),
                fields.iter().map(|field| create_zero(body.module, &field.ty)).collect(),
            )
        }),
        _ => Expr::splat(ty.as_value().unwrap_or(FLOAT), 0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{UNDEFINED, compute_color, lower_fragment};

    #[test]
    fn zeroes_globals_locals_out_parameters_and_results() {
        let mut module = lower_fragment(
            "struct History { float samples[20]; };
            History history;
            void ignore(out float result) {}
            float maybeReturn(bool returns) { if (returns) return 1.0; }
            void main() {
                vec2 sum[2];
                float result = 5.0;
                ignore(result);
                gl_FragColor = vec4(history.samples[19], sum[1].y, result, maybeReturn(false));
            }",
        );
        assert_eq!(compute_color(&module), [UNDEFINED; 4]);
        zero_initialize_locals(&mut module);
        zero_initialize_globals(&mut module);
        assert_eq!(compute_color(&module), [0.0; 4]);
    }
}
