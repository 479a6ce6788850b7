//! Assigns a location to every color output, and turns the output variables into globals that the backend
//! copies out.

use crate::error::{Result, TranslateError};
use crate::ir::places::{AccessedPaths, collect_leaves};
use crate::ir::{Expr, Interpolation, Module, Scalar, Stage, Storage, ValueType, ValueTypeExt, VariableId};

/// More locations than any device has.
const MAX_LOCATION_COUNT: usize = 32;

#[derive(Default)]
pub struct ColorOutputs {
    /// The value at each location, widened to four components. `None` if the stage never accesses the
    /// location.
    pub values: Vec<Option<Expr>>,
    /// Whether the outputs are `gl_FragData` or `gl_FragColor`.
    pub is_legacy: bool,
}

/// `missing_alpha` is the fourth component of an output that has fewer, which OpenGL leaves undefined.
pub fn lower_color_outputs(
    module: &mut Module,
    fragment: &Stage,
    missing_alpha: f64,
) -> Result<ColorOutputs> {
    let get_declared_location = |&id: &VariableId| match &module[id].storage {
        Storage::Output(layout) => {
            Some((id, layout.location.or_else(|| module[id].name.strip_prefix("outColor")?.parse().ok())))
        }
        _ => None,
    };
    let mut variables: Vec<_> = fragment.globals.iter().filter_map(get_declared_location).collect();
    variables.sort_by_key(|(_, location)| location.is_none());
    let accessed_paths =
        AccessedPaths::from_function(module, fragment.entry, &variables.iter().map(|(id, _)| *id).collect());

    let mut outputs = ColorOutputs::default();
    let mut is_assigned = [false; MAX_LOCATION_COUNT];
    for (id, location) in variables {
        let create_error = |reason: &str| {
            TranslateError::new(format!("the output \"{}\" {reason}", module[id].name))
                .at_line(module[id].line)
        };
        let leaves = collect_leaves(module, id, Interpolation::Smooth);
        let is_builtin = module[id].name.starts_with("gl_");
        let find_free_location = || {
            is_assigned
                .windows(leaves.len().max(1))
                .position(|window| !window.contains(&true))
                .unwrap_or(MAX_LOCATION_COUNT)
        };
        let first_location = location.map_or_else(find_free_location, |location| location as usize);
        for (location, leaf) in (first_location..).zip(leaves) {
            let value_type = leaf.place.value_type();
            let is_written = accessed_paths.contains_leaf(id, &leaf);
            if location >= MAX_LOCATION_COUNT {
                return Err(create_error(&format!(
                    "has location {location}, but the maximum is {}",
                    MAX_LOCATION_COUNT - 1
                )));
            }
            is_assigned[location] |= is_written || !is_builtin;
            if value_type.is_matrix() || value_type.scalar == Scalar::Bool {
                return Err(create_error("must be a float, int or uint scalar or vector"));
            }
            if is_written {
                outputs.values.resize(outputs.values.len().max(location + 1), None);
                let padding = (value_type.rows..4).map(|row| if row == 3 { missing_alpha } else { 0.0 });
                let scalars =
                    padding.map(|number| Expr::splat(ValueType::vector(value_type.scalar, 1), number));
                let parts = std::iter::once(leaf.place).chain(scalars).collect();
                outputs.values[location] =
                    Some(Expr::construct(ValueType::vector(value_type.scalar, 4), parts));
                outputs.is_legacy |= is_builtin;
            }
        }
        module[id].storage = Storage::Global;
    }
    Ok(outputs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Interpreter, lower_fragment};

    fn compute_outputs(fragment: &str) -> (Vec<Option<Vec<f64>>>, bool) {
        let mut module = lower_fragment(fragment);
        let stage = module.stages[1].clone();
        let outputs = lower_color_outputs(&mut module, &stage, 1.0).unwrap();
        let mut interpreter = Interpreter::run(&module);
        (
            outputs
                .values
                .iter()
                .map(|value| Some(interpreter.evaluate_components(value.as_ref()?)))
                .collect(),
            outputs.is_legacy,
        )
    }

    #[test]
    fn writes_only_accessed_frag_data_elements() {
        assert_eq!(
            compute_outputs("void main() { gl_FragData[1] = vec4(2); }"),
            (vec![None, Some(vec![2.0; 4])], true)
        );
    }

    #[test]
    fn assigns_locations_by_layout_then_name_then_order() {
        let fragment = "
            out float unwritten;
            out ivec2 second;
            out vec3 outColor2;
            layout(location = 0) out vec4 first;
            void main() { first = vec4(1); second = ivec2(2); outColor2 = vec3(3); }";
        let expected = [Some([1.0; 4]), None, Some([3.0, 3.0, 3.0, 1.0]), Some([2.0, 2.0, 0.0, 1.0])];
        assert_eq!(compute_outputs(fragment), (expected.map(|value| value.map(Vec::from)).into(), false));
    }
}
