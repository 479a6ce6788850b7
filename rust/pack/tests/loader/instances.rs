//! `countInstances`, and the constants that the loader declares.

use gdiris_pack::plan::GeometryStage;

use crate::support::*;

const INSTANCED_SHADER: &str = "const int countInstances = 3;\nuniform int frameCounter, instanceId;\nvoid main() { gl_FragData[0] = vec4(instanceId); }";

#[test]
fn draws_copies_after_opaque_originals() {
    let plan = build_plan(&[("gbuffers_terrain_solid.fsh", INSTANCED_SHADER)]);
    let draws = find_draws(&plan, GeometryStage::Opaque).iter().filter(|draw| !plan[draw.program].built_in);
    let names: Vec<_> = draws.map(|draw| &plan[draw.program].name["gbuffers_terrain_".len()..]).collect();
    assert_eq!(names, ["solid", "solid_instance1", "solid_instance2"]);
    let text = &find_source(&plan, "gbuffers_terrain_solid_instance2").text;
    assert!(
        text.contains("const int instanceId = 2;") && text.contains("frameCounter, iris_instanceId;"),
        "{text}"
    );
}

#[test]
fn flips_once_after_all_instances_of_screen_pass() {
    let plan = build_plan(&[("composite.fsh", INSTANCED_SHADER)]);
    for program in ["composite", "composite_instance1", "composite_instance2"] {
        assert_eq!(format_writes(&plan, program), "colortex0.alt");
    }
    assert_eq!(format_reads(&plan, "final"), "colortex0.alt");
}

#[test]
fn ignores_excessive_instance_count() {
    let plan = build_plan(&[("composite.fsh", INSTANCED_SHADER.replace('3', "17"))]);
    assert_contains(&plan.warnings[0], "ignoring invalid value \"17\" for countInstances");
}

#[test]
fn declares_chunk_fade_by_program() {
    let shader =
        "#ifdef IRIS_FEATURE_FADE_VARIABLE\nvoid main() { gl_FragData[0] = vec4(mc_chunkFade); }\n#endif";
    let plan = build_plan(&[
        ("shaders.properties", "iris.features.required=FADE_VARIABLE"),
        ("gbuffers_textured.fsh", shader),
        ("gbuffers_entities.fsh", shader),
    ]);
    for (program, value) in [("gbuffers_textured", "1.0"), ("gbuffers_entities", "-1.0")] {
        assert!(
            find_source(&plan, program).text.starts_with(&format!("const float mc_chunkFade = {value};"))
        );
    }
}
