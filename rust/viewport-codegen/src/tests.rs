use gdiris_pack::plan::{GeometryKind, GeometryStage, Step};
use gdiris_pack::{Pack, Request};

use super::*;
use crate::packing::Slot;

const VERTEX_SHADER: &str = "void main() { gl_Position = ftransform(); }";
const FRAGMENT_SHADER: &str = "void main() { gl_FragData[0] = vec4(0.125); }";

/// Plans a pack whose `gbuffers_terrain` has `fragment_shader`, and that also has `extra_files`.
fn create_plan(fragment_shader: &str, extra_files: &[(&str, &str)]) -> FramePlan {
    let files = [("gbuffers_terrain.vsh", VERTEX_SHADER), ("gbuffers_terrain.fsh", fragment_shader)];
    let files = files.iter().chain(extra_files).map(|(name, text)| {
        let version = if name.ends_with(".properties") { "" } else { "#version 430 compatibility\n" };
        (format!("shaders/{name}"), format!("{version}{text}\n").into())
    });
    Pack::from_files("test", files).unwrap().plan(&Request::default()).unwrap()
}

fn create_batch_plan(plan: FramePlan) -> Result<BatchPlan, Diagnostic> {
    BatchPlan::new(plan, GraphSettings::default(), CodegenSettings::default())
}

fn create_default_batch_plan() -> BatchPlan {
    create_batch_plan(create_plan(FRAGMENT_SHADER, &[])).unwrap()
}

#[track_caller]
fn assert_unsupported<T>(result: Result<T, Diagnostic>, expected_message: &str) -> Diagnostic {
    let error = result.err().expect("the result should be an error");
    assert!(error.is_unsupported && error.message.contains(expected_message), "{error:?}");
    error
}

#[test]
fn rejects_storage_in_geometry_program() {
    let image = "layout(rgba8) uniform image2D colorimg1;\nvoid main() { imageStore(colorimg1, ivec2(0), vec4(1.0)); }";
    let error = assert_unsupported(
        create_batch_plan(create_plan(image, &[])),
        "gbuffers_terrain uses the image colorimg1, which a spatial shader cannot do",
    );
    assert_eq!(error.location.unwrap().line, 2);

    let buffer =
        "layout(std430, binding = 0) buffer Data { vec4 color; };\nvoid main() { gl_FragData[0] = color; }";
    let plan = create_plan(buffer, &[("shaders.properties", "bufferObject.0=16")]);
    assert_unsupported(create_batch_plan(plan), "gbuffers_terrain uses the storage buffer color");
}

#[test]
fn limits_varyings_to_those_of_device() {
    let vertex_shader = "out vec4 v[17]; void main() { for (int i = 0; i < 17; i++) v[i] = gl_Vertex; }";
    let fragment_shader = "in vec4 v[17]; void main() { gl_FragData[0] = v[int(gl_FragCoord.x)]; }";
    let files = [("gbuffers_water.vsh", vertex_shader), ("gbuffers_water.fsh", fragment_shader)];
    let translate = |device_varying_count| {
        let settings = CodegenSettings { device_varying_count, ..CodegenSettings::default() };
        BatchPlan::new(create_plan(FRAGMENT_SHADER, &files), GraphSettings::default(), settings)
    };
    assert!(translate(32).is_ok());
    assert_unsupported(translate(31), "gbuffers_water need 17 vectors, but a spatial shader has 16");
}

#[test]
fn rejects_geometry_and_tessellation_stages() {
    for (file, expected_message) in [
        ("gbuffers_terrain.gsh", "gbuffers_terrain needs a geometry shader"),
        ("gbuffers_terrain.tes", "gbuffers_terrain needs tessellation shaders"),
    ] {
        let plan = create_plan(FRAGMENT_SHADER, &[(file, "void main() {}")]);
        assert_unsupported(create_batch_plan(plan), expected_message);
    }
}

#[test]
fn rejects_more_draws_than_layer_bits() {
    let draw_count = create_default_batch_plan().draws().count();
    let create_with_draw_count = |total_count: usize| {
        let mut plan = create_plan(FRAGMENT_SHADER, &[]);
        for step in &mut plan.steps {
            if let Step::Geometry(pass) = step
                && pass.stage == GeometryStage::Opaque
            {
                pass.draws.extend(vec![pass.draws[0].clone(); total_count - draw_count]);
            }
        }
        create_batch_plan(plan)
    };
    let full_plan = create_with_draw_count(24).unwrap();
    assert!(
        full_plan.draw_ids().map(|id| full_plan.draw_layer_mask(id)).eq((0..PASS_SHIFT).map(|bit| 1 << bit))
    );
    assert_unsupported(create_with_draw_count(25), "the frame has 25 geometry draws");
}

#[test]
fn rejects_more_passes_than_mask_bits() {
    let mut batches = create_default_batch_plan().batches;
    batches[0].packing.groups[0].channels[0].slot = Slot::Lane { pass: 127, lane: 0 };
    assert!(limits::check_batches(&batches).is_ok());
    batches[0].packing.groups[0].channels[0].slot = Slot::Lane { pass: 128, lane: 0 };
    assert_unsupported(limits::check_batches(&batches), "needs 129 passes");
}

#[test]
fn rejects_stencil_value_above_255() {
    let mut batches = create_default_batch_plan().batches;
    batches[0].first_stencil = 255;
    assert!(limits::check_batches(&batches).is_ok());
    batches[0].first_stencil = 256;
    assert_unsupported(limits::check_batches(&batches), "needs stencil value 256");
}

#[test]
fn splits_stages_into_batches_in_draw_order() {
    let batch_plan = create_default_batch_plan();
    for (node_index, node) in batch_plan.graph.geometry_nodes.iter().enumerate() {
        let batches = &batch_plan.batches[batch_plan.stage_batches(node_index)];
        let actual_kinds = batches.iter().flat_map(|batch| &batch.draws).map(|draw| draw.draw.kind);
        assert!(actual_kinds.eq(node.draws.iter().map(|draw| draw.draw.kind)), "{:?}", node.stage);
        assert_eq!(batches[0].is_blended(), node.stage != GeometryStage::Opaque);
    }
}

#[test]
fn assigns_new_stencil_values_to_batch_that_inherits_depth() {
    let batches = create_default_batch_plan().batches;
    let index = batches.iter().position(|batch| batch.stage == GeometryStage::Translucent).unwrap();
    assert_eq!(batches[index].first_stencil, batches[index - 1].next_stencil());
}

#[test]
fn locates_pack_line_in_spatial_shader() {
    let batch_plan = create_default_batch_plan();
    let batch = batch_plan.batches.iter().find(|batch| batch.stage == GeometryStage::Opaque).unwrap();
    let draw_index = batch.find_draw(GeometryKind::TerrainSolid).unwrap();
    let shader =
        SpatialShader::new(batch, draw_index, ShaderVariantKey::default(), UniformStorage::Global, "test_");
    let line_index = shader.code.lines().position(|line| line.contains("0.125")).unwrap();
    let location = shader.locate(line_index as u32 + 1).unwrap();
    assert_eq!((&*location.file, location.line), ("shaders/gbuffers_terrain.fsh", 2));
    assert_eq!(shader.locate(1), None);
}
