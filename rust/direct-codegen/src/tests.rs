use gdiris_pack::plan::SamplerSource;
use gdiris_pack::{Pack, Request};

use super::*;

/// Translates a pack whose `gbuffers_terrain` has `fragment_shader`, and whose `final` reads `colortex0` and `colortex2`.
fn create_direct_plan(fragment_shader: &str) -> DirectPlan {
    let vertex_shader = "void main() { gl_Position = ftransform(); }";
    let final_shader = "uniform sampler2D colortex0, colortex2;
        void main() { gl_FragColor = texture(colortex0, vec2(0)) + texture(colortex2, vec2(0)); }";
    let files = [
        ("gbuffers_terrain.vsh", vertex_shader),
        ("gbuffers_terrain.fsh", fragment_shader),
        ("final.vsh", vertex_shader),
        ("final.fsh", final_shader),
    ];
    let files = files.map(|(name, text)| {
        (format!("shaders/{name}"), format!("#version 430 compatibility\n{text}\n").into())
    });
    let plan = Pack::from_files("test", files).unwrap().plan(&Request::default()).unwrap();
    DirectPlan::new(plan, GraphSettings::default()).unwrap()
}

fn find_draw(plan: &DirectPlan, kind: GeometryKind) -> &DirectDraw {
    plan.draws.iter().find(|draw| draw.draw.kind == kind).unwrap()
}

#[test]
fn attaches_only_targets_that_are_read() {
    let plan = create_direct_plan(
        "/* DRAWBUFFERS:012 */\nvoid main() { gl_FragData[0] = vec4(0); gl_FragData[1] = vec4(1); gl_FragData[2] = vec4(2); }",
    );
    let draw = find_draw(&plan, GeometryKind::TerrainSolid);
    assert_eq!(draw.outputs.iter().map(|output| output.location).collect::<Vec<_>>(), [0, 2]);
    let shader = MeshShader::new(draw, ShaderVariantKey::default(), &plan.shell_layout);
    assert!(shader.fragment.code.contains("iris_attachment1 = vec4(iris_out2);"));
}

#[test]
fn samples_snapshot_of_own_target() {
    let plan = create_direct_plan(
        "/* DRAWBUFFERS:4 */\nuniform sampler2D colortex4;\nvoid main() { gl_FragData[0] = texture(colortex4, vec2(0)); }",
    );
    let draw = find_draw(&plan, GeometryKind::TerrainSolid);
    let [(source, snapshot)] = draw.snapshots[..] else { panic!("{:?}", draw.snapshots) };
    assert_eq!(source, draw.outputs[0].target.texture);
    assert_eq!(draw.draw.bindings.sampler("colortex4").unwrap().source, SamplerSource::Texture(snapshot));
}

#[test]
fn keeps_target_that_is_only_accessed_as_image() {
    let plan = create_direct_plan(
        "layout(rgba8) uniform image2D colorimg2;\nvoid main() { imageStore(colorimg2, ivec2(0), vec4(1)); }",
    );
    assert!(find_draw(&plan, GeometryKind::TerrainSolid).uses_storage());
    let order = plan.build_summary().order;
    let opaque_step = order.iter().find(|step| step.program == "Opaque geometry").unwrap();
    assert!(opaque_step.targets.contains(&"colortex2".into()));
}

#[test]
fn maps_generated_line_to_pack() {
    let plan = create_direct_plan(
        "uniform float viewWidth;\nvoid main() {\ngl_FragData[0] = vec4(sinh(viewWidth));\n}",
    );
    let draw = find_draw(&plan, GeometryKind::TerrainSolid);
    let fragment = MeshShader::new(draw, ShaderVariantKey::default(), &plan.shell_layout).fragment;
    let line_index = fragment.code.lines().position(|line| line.contains("sinh")).unwrap();
    assert_eq!(fragment.locate(line_index as u32 + 1).unwrap().line, 4);
}
