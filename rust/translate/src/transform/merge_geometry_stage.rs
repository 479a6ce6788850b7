//! Emulates a geometry stage by vertex pulling, because Godot has no such stage.
//!
//! The draw has one vertex for each corner of each primitive that the geometry stage could emit. That vertex runs the
//! pack's vertex stage for the three corners of its triangle, then the geometry stage, and keeps the one emitted vertex
//! that it stands for. Only the first vertex of a triangle has side effects.

use rustc_hash::FxHashMap;

use super::stage_links::{collect_outputs, copy_to_input, take_inputs};
use super::zero_initialize::assign_zero;
use crate::error::{Result, TranslateError, bail};
use crate::ir::{
    BOOL, Binary, Block, Expr, FunctionId, INT, Module, Op, Stage, StageKind, StatementKind, Storage,
    TRIANGLE_VERTEX_COUNT, Type, vec,
};

/// The least limits that OpenGL guarantees.
const MAX_EMITTED_VERTEX_COUNT: u32 = 256;
const MAX_INVOCATION_COUNT: u32 = 32;

/// How a program with a geometry stage must be drawn: as a list of primitives with no index buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrimitiveExpansion {
    /// 1 for points, 2 for lines and 3 for triangles. A triangle's front face is clockwise, as in a Godot mesh.
    pub corner_count: u32,
    /// The number of vertices to draw for each triangle of the mesh.
    pub vertex_count: u32,
}

/// The target's access to the mesh.
pub struct CornerSource<F> {
    /// The index of the vertex being drawn.
    pub vertex_index: Expr,
    /// Returns an expression that loads the attributes of the mesh's nth triangle corner, in OpenGL's order.
    pub load_corner: F,
    /// Whether no earlier corner of the mesh refers to the vertex that was loaded last.
    pub is_first_use: Expr,
}

/// Replaces the vertex and geometry stages with one vertex stage. Returns `None` if there is no geometry stage.
pub fn merge_geometry_stage(
    module: &mut Module,
    source: CornerSource<impl Fn(Expr) -> Expr>,
) -> Result<Option<PrimitiveExpansion>> {
    let Some(geometry) = module.find_stage(StageKind::Geometry) else { return Ok(None) };
    if module.stages[1].kind != StageKind::Geometry {
        return Err(TranslateError::unsupported("gdiris cannot run a geometry stage after tessellation"));
    }
    let corner_count = find_corner_count(&geometry)?;
    let vertices_per_invocation =
        (geometry.layout.vertex_count + 1).saturating_sub(corner_count).max(1) * corner_count;
    let invocation_count = geometry.layout.invocation_count.max(1);
    let remainder = |value: Expr, divisor| value.binary(Binary::Remainder, Expr::int(divisor));
    let output_index = remainder(source.vertex_index.clone(), vertices_per_invocation);
    let invocation =
        remainder(source.vertex_index.clone() / Expr::int(vertices_per_invocation), invocation_count);
    let vertex_count = vertices_per_invocation * invocation_count;
    let triangle = source.vertex_index.clone() / Expr::int(vertex_count);
    let inputs = [("gl_InvocationID", invocation), ("gl_PrimitiveIDIn", triangle.clone())];
    let values: FxHashMap<_, _> = inputs
        .into_iter()
        .filter_map(|(name, value)| Some((module.find_global(&geometry, name)?, value)))
        .collect();
    module.substitute_variables(&values);

    let vertex = module.stages[0].clone();
    let has_effects = module.add_temporary(BOOL.into());
    super::guard_side_effects(module, &[vertex.entry, geometry.entry], &has_effects);
    let vertex_outputs = collect_outputs(module, &vertex);
    let links = take_inputs(module, 1, &vertex_outputs);
    for output in vertex_outputs {
        module[output].storage = Storage::Global;
    }
    let mut vertex_globals = module.collect_used_variables([vertex.entry]);
    vertex_globals
        .retain(|&id| module[id].storage == Storage::Global && Some(id) != has_effects.as_variable());

    let is_zero = |value: Expr| value.binary(Binary::Equal, Expr::int(0));
    let is_first_of_triangle = is_zero(remainder(source.vertex_index, vertex_count));
    // A loop keeps the shader small: the vertex stage and the code that reads a mesh are inlined once.
    let corner = module.add_temporary(INT.into());
    let mut loop_body: Block = vec![
        (source.load_corner)(triangle * Expr::int(TRIANGLE_VERTEX_COUNT) + corner.clone()).into(),
        has_effects.clone().assign(is_first_of_triangle.binary(Binary::And, source.is_first_use)).into(),
    ];
    for global in vertex_globals {
        loop_body.push(assign_zero(module.read_variable(global), module));
    }
    loop_body.push(module.call_function(vertex.entry, Vec::new()).into());
    for index in 0..TRIANGLE_VERTEX_COUNT {
        let copies =
            links.iter().flat_map(|&(input, output)| copy_to_input(module, output, input, Some(index)));
        let is_current = corner.clone().binary(Binary::Equal, Expr::int(index));
        loop_body.push(StatementKind::If(is_current, copies.collect(), Vec::new()).into());
    }
    let mut body: Block = vec![
        corner.clone().assign(Expr::int(0)).into(),
        StatementKind::Loop {
            condition: corner.clone().binary(Binary::Less, Expr::int(TRIANGLE_VERTEX_COUNT)),
            steps: vec![corner.increment_or_decrement(Binary::Add)],
            body: loop_body,
        }
        .into(),
    ];
    body.push(has_effects.assign(is_zero(output_index.clone())).into());
    body.extend(run_geometry_stage(module, corner_count, output_index));

    let entry = module.add_function("entry", Vec::new(), Type::Void, body);
    let geometry = module.stages.remove(1);
    module.stages[0] = Stage { kind: StageKind::Vertex, entry, ..geometry };
    Ok(Some(PrimitiveExpansion { corner_count, vertex_count }))
}

/// Checks the layout of `geometry`, and returns the number of vertices in each primitive that it emits.
fn find_corner_count(geometry: &Stage) -> Result<u32> {
    let layout = &geometry.layout;
    if !layout.input_flags.iter().any(|flag| flag == "triangles") {
        bail!("the geometry stage needs layout(triangles) in, because meshes are drawn as triangles");
    }
    if layout.vertex_count > MAX_EMITTED_VERTEX_COUNT || layout.invocation_count > MAX_INVOCATION_COUNT {
        bail!(
            "max_vertices must be at most {MAX_EMITTED_VERTEX_COUNT}, and invocations at most {MAX_INVOCATION_COUNT}"
        );
    }
    let mut topologies = (1..).zip(["points", "line_strip", "triangle_strip"]);
    match topologies.find(|(_, name)| layout.output_flags.iter().any(|flag| flag == name)) {
        Some((corner_count, _)) => Ok(corner_count),
        None => {
            bail!("the geometry stage needs layout(points), layout(line_strip) or layout(triangle_strip) out")
        }
    }
}

/// Returns statements that run the geometry stage, and leave the vertex `output_index` of its primitive list in its
/// outputs. If it emits fewer primitives, the position is outside the view.
fn run_geometry_stage(module: &mut Module, corner_count: u32, output_index: Expr) -> Block {
    let geometry = module.stages[1].clone();
    let outputs: Vec<_> =
        collect_outputs(module, &geometry).into_iter().map(|id| module.read_variable(id)).collect();
    let copies: Vec<_> = outputs.iter().map(|output| module.add_temporary(output.ty.clone())).collect();
    let copy_all = |to: &[Expr], from: &[Expr]| -> Block {
        to.iter().zip(from).map(|(to, from)| to.clone().assign(from.clone()).into()).collect()
    };
    // `primitive` is the index of the selected primitive relative to the current strip. It is negative once that
    // primitive is complete.
    let [primitive, strip_length, emitted_count] = [(); 3].map(|()| module.add_temporary(INT.into()));
    let last_corner = Expr::int(corner_count - 1);
    let corner = output_index.clone().binary(Binary::Remainder, Expr::int(corner_count));

    // The provoking vertex is the last in OpenGL and the first in Vulkan, so a primitive is reversed. That also makes a
    // triangle clockwise, except for every second one of a strip, which is rotated instead.
    let mut offset = last_corner.clone() - corner.clone();
    if corner_count == TRIANGLE_VERTEX_COUNT {
        let is_odd =
            primitive.clone().binary(Binary::BitAnd, Expr::int(1)).binary(Binary::Equal, Expr::int(1));
        offset = is_odd.select((corner + Expr::int(2)).binary(Binary::Remainder, Expr::int(3)), offset);
    }
    let is_pending = primitive.clone().binary(Binary::GreaterOrEqual, Expr::int(0));
    let is_selected = strip_length.clone().binary(Binary::Equal, primitive.clone() + offset);
    let emit = vec![
        StatementKind::If(
            is_pending.clone().binary(Binary::And, is_selected),
            copy_all(&copies, &outputs),
            Vec::new(),
        )
        .into(),
        strip_length.clone().increment_or_decrement(Binary::Add).into(),
        emitted_count.clone().increment_or_decrement(Binary::Add).into(),
    ];
    let has_capacity = emitted_count.clone().binary(Binary::Less, Expr::int(geometry.layout.vertex_count));
    let emit = module.add_function(
        "emit_vertex",
        Vec::new(),
        Type::Void,
        vec![StatementKind::If(has_capacity, emit, Vec::new()).into()],
    );
    let completed_count = (strip_length.clone() - last_corner).apply_builtin("max", [Expr::int(0)]);
    let end = vec![
        primitive.clone().assign(primitive.clone() - completed_count).into(),
        strip_length.clone().assign(Expr::int(0)).into(),
    ];
    let end = module.add_function("end_primitive", Vec::new(), Type::Void, end);
    replace_emission_calls(module, emit, end);

    let mut body: Block = vec![
        primitive.assign(output_index / Expr::int(corner_count)).into(),
        strip_length.assign(Expr::int(0)).into(),
        emitted_count.assign(Expr::int(0)).into(),
        module.call_function(geometry.entry, Vec::new()).into(),
        module.call_function(end, Vec::new()).into(),
    ];
    body.extend(copy_all(&outputs, &copies));
    let position = module.find_global(&geometry, "gl_Position").unwrap_or_else(|| {
        let position = module.add_variable("gl_Position", vec(4), Storage::Global);
        module.stages[1].globals.push(position);
        position
    });
    let hide = module.read_variable(position).assign(Expr::literal(vec(4), [2.0, 2.0, 2.0, 1.0]));
    body.push(StatementKind::If(is_pending, vec![hide.into()], Vec::new()).into());
    body
}

fn replace_emission_calls(module: &mut Module, emit: FunctionId, end: FunctionId) {
    module.rewrite_expressions(|module, call| match &call.op {
        Op::Builtin(name) if name == "EmitVertex" => module.call_function(emit, Vec::new()),
        Op::Builtin(name) if name == "EndPrimitive" => module.call_function(end, Vec::new()),
        _ => call,
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{MockInterface, compute_color, lower_stages};
    use crate::transform::{pack_varyings, read_clip_position, zero_initialize_globals};

    /// Runs output vertex `vertex_index`, for a mesh whose nth corner has `gl_VertexID` n. Returns the x of its
    /// position, its varying, and whether the vertex stage and the geometry stage wrote their buffer.
    fn run_vertex(geometry: &str, vertex_index: u32) -> [f64; 4] {
        let mut module = lower_stages(&[
            (
                StageKind::Vertex,
                "buffer A { float vertex_mark; }; out float id; float run_count;
                void main() { id = gl_VertexID + 100.0 * run_count++; gl_Position = vec4(10 + gl_VertexID); vertex_mark = 1.0; }",
            ),
            (
                StageKind::Geometry,
                &format!(
                    "buffer B {{ float geometry_mark; }}; in float id[]; out float value; layout(triangles) in;
                    void emit(int corner, float extra) {{
                        gl_Position = gl_in[corner].gl_Position; value = id[corner] + extra; geometry_mark = 1.0; EmitVertex();
                    }}
                    {geometry}"
                ),
            ),
            (StageKind::Fragment, "in float value; void main() { gl_FragColor = vec4(value); }"),
        ]);
        let corner = module.read_external("corner", INT, Storage::Predeclared);
        let vertex_id = module.find_global(&module.stages[0], "gl_VertexID").unwrap();
        module.substitute_variables(&[(vertex_id, corner.clone())].into_iter().collect());
        let buffers = [(0, "A"), (1, "B")]
            .map(|(stage, name)| module.find_global(&module.stages[stage], name).unwrap());
        let source = CornerSource {
            vertex_index: Expr::int(vertex_index),
            load_corner: |index| corner.clone().assign(index),
            is_first_use: Expr::boolean(true),
        };
        merge_geometry_stage(&mut module, source).unwrap();
        pack_varyings(&mut module, &MockInterface).unwrap();
        zero_initialize_globals(&mut module);
        crate::valid::validate_module(&module).unwrap();
        let mut interpreter = crate::testing::Interpreter::run(&module);
        let [vertex_mark, geometry_mark] = buffers.map(|buffer| {
            f64::from(
                interpreter.evaluate_components(&module.read_variable(buffer).member(0, &module)) == [1.0],
            )
        });
        [
            interpreter.evaluate_components(&read_clip_position(&module))[0],
            compute_color(&module)[0],
            vertex_mark,
            geometry_mark,
        ]
    }

    #[test]
    fn lists_strips_clockwise_from_provoking_vertex_and_hides_missing_triangles() {
        let geometry = "layout(triangle_strip, max_vertices = 9) out;
            void main() {
                emit(0, 0.0); emit(1, 0.0); EndPrimitive();
                emit(0, 20.0); emit(1, 20.0); emit(2, 20.0); emit(0, 30.0); EndPrimitive();
                emit(2, 40.0); emit(1, 40.0); emit(0, 40.0); emit(1, 50.0);
            }";
        let values: Vec<_> = (0..9).map(|index| run_vertex(geometry, index)[1]).collect();
        assert_eq!(values, [22.0, 21.0, 20.0, 30.0, 21.0, 22.0, 40.0, 41.0, 42.0]);
        // The tenth vertex exceeds max_vertices, so there is no fourth triangle.
        assert_eq!([8, 9].map(|index| run_vertex(geometry, index)[0]), [12.0, 2.0]);
    }

    #[test]
    fn writes_buffers_once_for_each_triangle_and_invocation() {
        let geometry = "layout(invocations = 2) in; layout(points, max_vertices = 2) out;
            void main() { emit(0, 0.5 * gl_InvocationID); emit(2, 20.0 * gl_PrimitiveIDIn); }";
        let expected =
            [[13.0, 3.0, 1.0, 1.0], [15.0, 25.0, 0.0, 0.0], [13.0, 3.5, 0.0, 1.0], [15.0, 25.0, 0.0, 0.0]];
        assert_eq!([4, 5, 6, 7].map(|index| run_vertex(geometry, index)), expected);
    }
}
