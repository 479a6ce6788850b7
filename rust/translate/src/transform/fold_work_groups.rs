//! Runs a dispatch that has more work groups along one axis than Vulkan guarantees.
//!
//! The groups are numbered consecutively and dispatched as a rectangle. The program derives the original group ID from
//! that number, and the surplus groups of the last row do nothing.

use rustc_hash::FxHashMap;

use crate::ir::{Binary, Expr, Module, StageKind, StatementKind, Storage, uvec};

const MAX_DEVICE_GROUP_COUNT: u32 = 65_535;

/// Returns the group counts to dispatch in place of `groups`, whose product the loader limits.
pub fn fold_group_counts(groups: [u32; 3]) -> [u32; 3] {
    if groups.iter().all(|&count| count <= MAX_DEVICE_GROUP_COUNT) {
        return groups;
    }
    let total_count = groups.into_iter().fold(1, u32::saturating_mul);
    let row_count = total_count.div_ceil(MAX_DEVICE_GROUP_COUNT);
    [total_count.div_ceil(row_count.max(1)), row_count, 1]
}

/// Makes the compute stage behave as a dispatch of `groups` when it is dispatched with [`fold_group_counts`].
pub fn fold_work_groups(module: &mut Module, groups: [u32; 3]) {
    let folded_groups = fold_group_counts(groups);
    let Some(stage) = module.find_stage(StageKind::Compute).filter(|_| folded_groups != groups) else {
        return;
    };
    let uint = |number: u32| Expr::splat(uvec(1), number.into());
    let [device_id, local_id] = ["gl_WorkGroupID", "gl_LocalInvocationID"]
        .map(|name| module.read_external(name, uvec(3), Storage::Predeclared));
    let index = device_id.component(0) + device_id.component(1) * uint(folded_groups[0]);
    let [x, y, z] = groups;
    let strides = Expr::literal(uvec(3), [1, x, x.saturating_mul(y)].map(f64::from));
    let counts = Expr::literal(uvec(3), groups.map(f64::from));
    let group_id = (index.clone() / strides).binary(Binary::Remainder, counts.clone());
    let global_id = group_id.clone() * Expr::literal(uvec(3), stage.local_size.map(f64::from)) + local_id;

    let mut values = FxHashMap::default();
    for (name, value) in
        [("gl_WorkGroupID", group_id), ("gl_GlobalInvocationID", global_id), ("gl_NumWorkGroups", counts)]
    {
        if let Some(variable) = module.find_global(&stage, name) {
            values.insert(variable, value);
        }
    }
    module.substitute_variables(&values);
    let body = std::mem::take(&mut module[stage.entry].body);
    let is_in_range = index.binary(Binary::Less, uint(x.saturating_mul(y).saturating_mul(z)));
    module[stage.entry].body.push(StatementKind::If(is_in_range, body, Vec::new()).into());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Interpreter, UNDEFINED, lower_stages};

    /// Returns the global ID and the group count along x that the first invocation of the device's group sees.
    fn run_group(groups: [u32; 3], device_id: [u32; 3]) -> Vec<f64> {
        let text = "layout(local_size_x = 2) in; uvec4 seen;
            void main() { seen = uvec4(gl_GlobalInvocationID, gl_NumWorkGroups.x); }";
        let mut module = lower_stages(&[(StageKind::Compute, text)]);
        fold_work_groups(&mut module, groups);
        crate::valid::validate_module(&module).unwrap();
        let inputs =
            [("gl_WorkGroupID", device_id), ("gl_LocalInvocationID", [0; 3])].map(|(name, value)| {
                (
                    module.find_external(name, &uvec(3).into()).unwrap(),
                    Expr::literal(uvec(3), value.map(f64::from)),
                )
            });
        module.substitute_variables(&inputs.into_iter().collect());
        let seen = module.find_global(&module.stages[0], "seen").unwrap();
        Interpreter::run(&module).evaluate_components(&module.read_variable(seen))
    }

    #[test]
    fn recovers_group_id_and_skips_surplus_groups() {
        let groups = [65_537, 2, 1];
        assert_eq!(fold_group_counts(groups), [43_692, 3, 1]);
        assert_eq!(run_group(groups, [43_689, 2, 0]), [2.0 * 65_536.0, 1.0, 0.0, 65_537.0]);
        assert_eq!(run_group(groups, [43_690, 2, 0]), [UNDEFINED; 4]);
        assert_eq!(fold_group_counts([65_535, 2, 3]), [65_535, 2, 3]);
    }
}
