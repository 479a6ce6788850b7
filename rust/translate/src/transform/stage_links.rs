//! Matches the inputs of a geometry or tessellation stage with the outputs of the stage before it.

use rustc_hash::FxHashMap;

use crate::ir::places::{PathSegment, collect_leaves};
use crate::ir::{Block, Interpolation, Layout, Module, Stage, Storage, VariableId};

fn get_varying_layout(module: &Module, id: VariableId) -> Option<&Layout> {
    if let Storage::Varying(layout) = &module[id].storage { Some(layout) } else { None }
}

/// Returns the variables of `stage` that the next stage can read. `gl_Position` is one, but is not a varying.
pub fn collect_outputs(module: &Module, stage: &Stage) -> Vec<VariableId> {
    let is_output = |&id: &VariableId| {
        get_varying_layout(module, id).map_or_else(
            || matches!(&*module[id].name, "gl_Position" | "gl_PointSize"),
            |layout| !layout.is_input,
        )
    };
    stage.globals.iter().copied().filter(is_output).collect()
}

/// Turns the inputs of `module.stages[stage_index]` into private globals that the stage no longer lists. Returns each
/// used one with the member of `outputs` that has its location or else its name. Any other reads zero.
pub fn take_inputs(
    module: &mut Module,
    stage_index: usize,
    outputs: &[VariableId],
) -> Vec<(VariableId, VariableId)> {
    let stage = module.stages[stage_index].clone();
    let used = module.collect_used_variables([stage.entry]);
    let (inputs, others): (Vec<_>, _) = stage
        .globals
        .iter()
        .partition(|&&id| get_varying_layout(module, id).is_some_and(|layout| layout.is_input));
    module.stages[stage_index].globals = others;
    let mut links = Vec::new();
    for input in inputs {
        let get_location = |id| get_varying_layout(module, id)?.location;
        let by_location = outputs
            .iter()
            .find(|&&output| get_location(input).is_some() && get_location(output) == get_location(input));
        let output =
            by_location.or_else(|| outputs.iter().find(|&&output| module[output].name == module[input].name));
        if let Some(&output) = output.filter(|_| used.contains(&input)) {
            links.push((input, output));
        }
        module[input].storage = Storage::Global;
    }
    links
}

/// Returns the statements that copy the matching parts of `source` to `input`, or to its element `vertex` if given.
pub fn copy_to_input(module: &Module, source: VariableId, input: VariableId, vertex: Option<u32>) -> Block {
    let values: FxHashMap<_, _> = collect_leaves(module, source, Interpolation::Smooth)
        .into_iter()
        .map(|leaf| (leaf.path, leaf.place))
        .collect();
    let prefix = vertex.map(PathSegment::Element);
    let mut statements = Block::new();
    for leaf in collect_leaves(module, input, Interpolation::Smooth) {
        if let Some(value) = leaf.path.strip_prefix(prefix.as_slice()).and_then(|path| values.get(path)) {
            let value = value.clone().resize_to(leaf.place.value_type());
            statements.push(leaf.place.assign(value).into());
        }
    }
    statements
}
