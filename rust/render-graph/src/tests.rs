use gdiris_pack::limits::MIB;
use gdiris_pack::plan::{GeometryKind, GeometryPass, GeometryStage, SamplerSource};
use gdiris_pack::{Pack, Request};
use gdiris_world::{Camera, Uniforms, World};

use super::*;

const TERRAIN: (&str, &str) = (
    "gbuffers_terrain.fsh",
    "/* DRAWBUFFERS:012 */\nvoid main() { gl_FragData[0] = gl_FragData[1] = gl_FragData[2] = vec4(1.0); }",
);
const TERRAIN_VERTEX: (&str, &str) = ("gbuffers_terrain.vsh", "void main() { gl_Position = ftransform(); }");
/// Reads `colortex0` and `colortex2`. It mentions `colortex1` and `depthtex1` only in dead code.
const FINAL: (&str, &str) = (
    "final.fsh",
    "uniform sampler2D colortex0, colortex1, colortex2, depthtex1;
    void main() {
        gl_FragColor = texture(colortex0, vec2(0.0)) + texture(colortex2, vec2(0.0));
        if (false) { gl_FragColor = texture(colortex1, vec2(0.0)) + texture(depthtex1, vec2(0.0)); }
    }",
);

/// A backend whose programs read every bound texture and declare every planned output.
#[derive(Default)]
struct MockTranslator {
    added_stages: Vec<(GeometryStage, Vec<GeometryKind>)>,
}

impl GeometryTranslator for MockTranslator {
    type Program = GeometryKind;

    fn translate_stage(
        &self,
        pass: &GeometryPass,
        _: &FramePlan,
    ) -> Result<Vec<(GeometryKind, ProgramAccess)>, Diagnostic> {
        let mut programs = Vec::new();
        for draw in &pass.draws {
            let mut access = ProgramAccess { output_count: draw.outputs.len(), ..ProgramAccess::default() };
            for sampler in &draw.bindings.samplers {
                if let SamplerSource::Texture(texture) = sampler.source {
                    access.textures.push(texture);
                }
            }
            programs.push((draw.kind, access));
        }
        Ok(programs)
    }

    fn add_stage(
        &mut self,
        node: &GeometryNode,
        programs: Vec<GeometryKind>,
        _: &mut FramePlan,
    ) -> Result<(), Diagnostic> {
        self.added_stages.push((node.stage, programs));
        Ok(())
    }
}

fn create_plan(files: &[(&str, &str)]) -> FramePlan {
    let files = files.iter().map(|(name, code)| {
        (format!("shaders/{name}"), format!("#version 430 compatibility\n{code}\n").into())
    });
    Pack::from_files("test", files).unwrap().plan(&Request::default()).unwrap()
}

fn create_graph(files: &[(&str, &str)], settings: GraphSettings) -> RenderGraph {
    RenderGraph::new(create_plan(files), settings, &mut MockTranslator::default()).unwrap()
}

fn get_node(graph: &RenderGraph, stage: GeometryStage) -> &GeometryNode {
    graph.geometry_nodes.iter().find(|node| node.stage == stage).unwrap()
}

fn list_terrain_outputs(graph: &RenderGraph) -> Vec<(usize, &str)> {
    let outputs = get_node(graph, GeometryStage::Opaque).draws[0].outputs.iter();
    outputs.map(|output| (output.location, graph.plan[output.target.texture].name.as_str())).collect()
}

#[test]
fn emits_one_operation_per_stage_and_returns_programs_in_order() {
    let mut translator = MockTranslator::default();
    let graph = RenderGraph::new(create_plan(&[FINAL]), GraphSettings::default(), &mut translator).unwrap();
    let labels: Vec<_> = (graph.operations.iter())
        .filter(|operation| !matches!(operation, Operation::Texture(_)))
        .map(|&operation| graph.format_label(operation))
        .collect();
    assert_eq!(labels, ["Sky depth", "Opaque depth", "Translucent depth", "final"]);
    let expected: Vec<_> = (graph.geometry_nodes.iter())
        .map(|node| (node.stage, node.draws.iter().map(|draw| draw.draw.kind).collect::<Vec<_>>()))
        .collect();
    assert_eq!(translator.added_stages, expected);
}

#[test]
fn removes_outputs_and_depth_read_only_by_dead_code() {
    let graph = create_graph(&[TERRAIN_VERTEX, TERRAIN, FINAL], GraphSettings::default());
    assert_eq!(list_terrain_outputs(&graph), [(0, "colortex0"), (2, "colortex2")]);
    assert!(graph.find_texture("depthtex1").is_some());
    assert_eq!(get_node(&graph, GeometryStage::Opaque).depth_target, None);
}

#[test]
fn keeps_only_first_output_without_second_outputs() {
    let settings = GraphSettings { second_outputs: false, ..GraphSettings::default() };
    let graph = create_graph(&[TERRAIN_VERTEX, TERRAIN, FINAL], settings);
    assert_eq!(list_terrain_outputs(&graph), [(0, "colortex0")]);
}

#[test]
fn imports_scene_without_gbuffers() {
    let graph = create_graph(&[FINAL], GraphSettings { gbuffers: false, ..GraphSettings::default() });
    assert_eq!(graph.draws().count(), 0);
    assert!(graph.operations.contains(&Operation::ImportScene(graph.find_texture("colortex0").unwrap())));
}

#[test]
fn omits_shadow_draws_without_shadows() {
    let files = [
        ("shadow.vsh", TERRAIN_VERTEX.1),
        ("shadow.fsh", "void main() {}"),
        (
            "final.fsh",
            "uniform sampler2D shadowtex1;\nvoid main() { gl_FragColor = texture(shadowtex1, vec2(0.0)); }",
        ),
    ];
    for shadows in [false, true] {
        let graph = create_graph(&files, GraphSettings { shadows, ..GraphSettings::default() });
        let node = get_node(&graph, GeometryStage::ShadowOpaque);
        assert_eq!(node.draws.is_empty(), !shadows);
        assert!(node.depth_target.is_some());
        assert_eq!(graph.find_viewable_texture("shadowtex0"), node.depth_target);
    }
}

#[test]
fn samples_snapshot_of_texture_that_is_also_an_image() {
    let compute = "layout(local_size_x = 1) in;
        uniform sampler2D colortex0;
        layout(rgba8) uniform image2D colorimg0;
        void main() { imageStore(colorimg0, ivec2(0), texelFetch(colortex0, ivec2(1), 0)); }";
    let graph = create_graph(&[("composite.csh", compute), FINAL], GraphSettings::default());
    let [source, destination] =
        ["colortex0", "colortex0.snapshot"].map(|name| graph.find_texture(name).unwrap());
    let expected = [Operation::Texture(TextureOperation::Copy { source, destination }), Operation::Chain(0)];
    assert!(graph.operations.array_windows().any(|pair| *pair == expected));
    assert!(graph.chain_passes[0].sampled_textures().eq([destination]));
    assert!(graph.chain_passes[0].image_textures().eq([source]));
}

#[test]
fn reports_first_translation_error_in_frame_order() {
    let invalid = "void main() { gl_FragColor = undeclared; }";
    let plan = create_plan(&[("composite.fsh", invalid), ("deferred.fsh", invalid), ("final.fsh", invalid)]);
    let error =
        RenderGraph::new(plan, GraphSettings::default(), &mut MockTranslator::default()).err().unwrap();
    assert_eq!(&*error.location.unwrap().file, "shaders/deferred.fsh");
}

#[test]
fn finds_next_stage_that_satisfies_predicate() {
    let graph = create_graph(&[FINAL], GraphSettings::default());
    let (operation_index, node_index) = graph.find_next_stage(0, |index| index == 1).unwrap();
    assert_eq!((graph.operations[operation_index], node_index), (Operation::Geometry(1), 1));
    assert_eq!(graph.find_next_stage(operation_index, |_| true), Some((operation_index, 1)));
    assert_eq!(graph.find_next_stage(operation_index + 1, |index| index < 2), None);
}

#[test]
fn summarizes_backend_schedule() {
    let graph = create_graph(&[TERRAIN_VERTEX, TERRAIN, FINAL], GraphSettings::default());
    let summary = graph.build_summary(|index| StageSchedule {
        pass_counts: vec![3; graph.geometry_nodes[index].draws.len()],
        step_targets: vec![Vec::new(); index],
    });
    let terrain = &summary.geometry["Opaque"]["TerrainSolid"];
    assert_eq!((terrain.program.as_str(), terrain.pass_count), ("gbuffers_terrain", 3));
    let order: Vec<_> = summary.order.iter().map(|step| step.program.as_str()).collect();
    assert_eq!(order, ["Opaque geometry", "Translucent geometry", "Translucent geometry", "final"]);
}

#[test]
fn fills_uniform_block_from_slots_and_initializers() {
    let code = "uniform float viewWidth, unknown;
        uniform float initialized = 2.5;
        void main() { gl_FragColor = vec4(viewWidth, unknown, initialized, 1.0); }";
    let graph = create_graph(&[("final.fsh", code)], GraphSettings::default());
    let (mut uniforms, _) = Uniforms::new(&graph.plan);
    uniforms.advance(&World::default(), &Camera { size: [640, 360], ..Camera::default() }, 0.0);
    let blocks = ChainUniforms::new(&graph, &uniforms).build_blocks(&uniforms);
    let members = graph.chain_passes[0].program.uniform_block.members();
    for (name, expected) in [("viewWidth", 640.0_f32), ("unknown", 0.0), ("initialized", 2.5)] {
        let offset = members.iter().find(|member| member.uniform.name == name).unwrap().offset as usize;
        assert_eq!(blocks[0][offset..][..4], expected.to_ne_bytes(), "{name}");
    }
    assert_eq!(graph.build_summary(|_| StageSchedule::default()).zero_uniforms, ["unknown"]);
}

#[test]
fn limits_memory_to_half_of_shared_memory() {
    let plan = create_plan(&[FINAL]);
    let view_size = [1024, 1024];
    let required_bytes = plan.memory_bytes(view_size);
    assert!(check_memory_budget(&plan, view_size, None).is_ok());
    assert!(check_memory_budget(&plan, view_size, Some(2 * required_bytes)).is_ok());
    let error = check_memory_budget(&plan, view_size, Some(2 * required_bytes - 2)).unwrap_err();
    assert!(error.message.contains(&format!("needs {} MiB", required_bytes / MIB)), "{error}");
}
