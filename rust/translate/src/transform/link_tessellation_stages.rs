//! Declares the varyings that lead into and out of the tessellation control stage.
//!
//! These are not packed, because the invocations of a control stage share its outputs.

use super::stage_links::{collect_outputs, copy_to_input, take_inputs};
use crate::error::{Result, TranslateError};
use crate::ir::places::collect_leaves;
use crate::ir::{
    Block, Expr, FLOAT, INT, Interpolation, Layout, Module, Stage, StageKind, StageLayout, Storage,
    TRIANGLE_VERTEX_COUNT, Type, VariableId,
};

/// The number of locations that the pack's varyings may occupy. The next two are available to the caller.
pub const TESSELLATION_LOCATION_COUNT: u32 = 29;

/// Does nothing if there is no tessellation. The vertex stage runs for each corner of each patch, so its side effects
/// are limited to the run in which `is_first_use` holds.
pub fn link_tessellation_stages(module: &mut Module, is_first_use: &Expr) -> Result<()> {
    if module.find_stage(StageKind::TessellationEvaluation).is_none() {
        return Ok(());
    }
    if module.find_stage(StageKind::TessellationControl).is_none() {
        insert_default_control_stage(module);
    }
    let vertex = module.stages[0].clone();
    super::guard_side_effects(module, &[vertex.entry], is_first_use);
    let vertex_outputs = collect_outputs(module, &vertex);
    let mut next_location = 0;
    let mut statements = Block::new();
    for (input, output) in take_inputs(module, 1, &vertex_outputs) {
        let received = module.add_variable("received", module[output].ty.clone(), Storage::Global);
        let location = allocate_locations(module, received, &mut next_location)?;
        let sent = declare_interface(module, location, "out", module[output].ty.clone());
        let write = module.read_variable(sent).assign(module.read_variable(output));
        module[vertex.entry].body.push(write.into());
        let array = declare_interface(module, location, "in", Type::array(module[output].ty.clone(), 0));
        for index in 0..TRIANGLE_VERTEX_COUNT {
            statements.push(
                module.read_variable(received).assign(module.read_variable(array).element(index)).into(),
            );
            statements.extend(copy_to_input(module, received, input, Some(index)));
        }
    }
    for output in vertex_outputs {
        module[output].storage = Storage::Global;
    }
    let control = module.stages[1].clone();
    module[control.entry].body.splice(..0, statements);
    link_evaluation_stage(module, &control)
}

fn link_evaluation_stage(module: &mut Module, control: &Stage) -> Result<()> {
    let outputs = collect_outputs(module, control);
    let links = take_inputs(module, 2, &outputs);
    let used = module.collect_used_variables([control.entry]);
    let mut next_location = 0;
    let mut statements = Block::new();
    for output in outputs.into_iter().filter(|output| used.contains(output)) {
        let is_patch = matches!(&module[output].storage, Storage::Varying(layout) if layout.is_patch);
        let ty = module[output].ty.clone();
        let (element, vertex_count) = ty.elements().filter(|_| !is_patch).unwrap_or((ty, 1));
        let received = module.add_variable("received", element.clone(), Storage::Global);
        let location = allocate_locations(module, received, &mut next_location)?;
        let storage = create_storage(location, if is_patch { "patch out" } else { "out" });
        module.make_external(output, &format!("iris_control{location}"), storage);
        let sent = if is_patch {
            declare_interface(module, location, "patch in", element)
        } else {
            declare_interface(module, location, "in", Type::array(element, 0))
        };
        for &(input, _) in links.iter().filter(|&&(_, linked)| linked == output) {
            for index in 0..vertex_count {
                let sent = module.read_variable(sent);
                let (value, vertex) =
                    if is_patch { (sent, None) } else { (sent.element(index), Some(index)) };
                statements.push(module.read_variable(received).assign(value).into());
                statements.extend(copy_to_input(module, received, input, vertex));
            }
        }
    }
    let entry = module.stages[2].entry;
    module[entry].body.splice(..0, statements);
    Ok(())
}

/// Reserves the locations for a varying with the type of `variable`, and returns the first.
fn allocate_locations(module: &Module, variable: VariableId, next_location: &mut u32) -> Result<u32> {
    let leaves = collect_leaves(module, variable, Interpolation::Smooth);
    let count: u32 = leaves.iter().map(|leaf| u32::from(leaf.place.value_type().columns)).sum();
    *next_location += count;
    if *next_location > TESSELLATION_LOCATION_COUNT {
        return Err(TranslateError::unsupported(format!(
            "the varyings of the tessellation control stage need more than {TESSELLATION_LOCATION_COUNT} locations"
        )));
    }
    Ok(*next_location - count)
}

fn create_storage(location: u32, direction: &str) -> Storage {
    Storage::Interface {
        qualifiers: format!("layout(location = {location}) {direction}"),
        hints: String::new(),
    }
}

fn declare_interface(module: &mut Module, location: u32, direction: &str, ty: Type) -> VariableId {
    let name = format!("iris_t{location}_{}", direction.replace(' ', "_"));
    module.add_external(&name, ty, create_storage(location, direction))
}

/// Adds the control stage that Vulkan requires. It passes each vertex on, and sets every level to 1.
fn insert_default_control_stage(module: &mut Module) {
    let invocation = module.read_external("gl_InvocationID", INT, Storage::Predeclared);
    let mut globals = Vec::new();
    let mut body = Block::new();
    for id in collect_outputs(module, &module.stages[0]) {
        let variable = module[id].clone();
        let location = if let Storage::Varying(layout) = &variable.storage { layout.location } else { None };
        let [input, output] = [true, false].map(|is_input| {
            let storage = Storage::Varying(Layout { location, is_input, ..Layout::default() });
            let array = module.add_variable(
                &variable.name,
                Type::array(variable.ty.clone(), TRIANGLE_VERTEX_COUNT),
                storage,
            );
            globals.push(array);
            module.read_variable(array).index(invocation.clone())
        });
        body.push(output.assign(input).into());
    }
    for (name, length) in [("gl_TessLevelOuter", 4), ("gl_TessLevelInner", 2)] {
        let levels = module.read_external(name, Type::array(FLOAT, length), Storage::Predeclared);
        body.extend((0..length).map(|index| levels.element(index).assign(Expr::float(1.0)).into()));
    }
    let entry = module.add_function("entry", Vec::new(), Type::Void, body);
    let layout = StageLayout { vertex_count: TRIANGLE_VERTEX_COUNT, ..StageLayout::default() };
    let kind = StageKind::TessellationControl;
    module.stages.insert(1, Stage { kind, entry, main_wrapper: entry, globals, local_size: [1; 3], layout });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::lower_stages;

    /// Returns the declarations of the linked varyings of the stage before the evaluation stage.
    fn list_control_interface(control: Option<&str>) -> Vec<String> {
        let mut stages = vec![
            (
                StageKind::Vertex,
                "out mat2 basis; out float unread; void main() { basis = mat2(1); gl_Position = vec4(1); }",
            ),
            (
                StageKind::TessellationEvaluation,
                "layout(triangles) in; void main() { gl_Position = gl_in[2].gl_Position; }",
            ),
            (StageKind::Fragment, "void main() {}"),
        ];
        stages.splice(1..1, control.map(|text| (StageKind::TessellationControl, text)));
        let mut module = lower_stages(&stages);
        link_tessellation_stages(&mut module, &Expr::boolean(true)).unwrap();
        crate::valid::validate_module(&module).unwrap();
        let format_declaration = |id: VariableId| match &module[id].storage {
            Storage::Interface { qualifiers, .. } => {
                Some(format!("{qualifiers} {}", module.format_type(&module[id].ty)))
            }
            _ => None,
        };
        module
            .collect_used_variables([module.stages[1].entry])
            .into_iter()
            .filter_map(format_declaration)
            .collect()
    }

    #[test]
    fn assigns_locations_to_used_varyings() {
        let control = "in mat2 basis[]; in float unread[]; patch out vec2 shift; out mat2 turned[]; layout(vertices = 4) out;
            void main() { shift = basis[0][1]; turned[gl_InvocationID] = basis[1]; gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position; }";
        let expected = [
            "layout(location = 0) patch out vec2",
            "layout(location = 1) out mat2[4]",
            "layout(location = 3) out vec4[4]",
            "layout(location = 0) in mat2[]",
            "layout(location = 2) in vec4[]",
        ];
        assert_eq!(list_control_interface(Some(control)), expected);
    }

    #[test]
    fn passes_vertices_through_missing_control_stage() {
        let declarations = list_control_interface(None);
        assert_eq!(declarations[2], "layout(location = 3) out vec4[3]");
        assert_eq!(declarations[5], "layout(location = 3) in vec4[]");
    }
}
