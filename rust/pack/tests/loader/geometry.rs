//! Draws: fallbacks, blending, alpha tests, shadows and requirements.

use gdiris_pack::plan::BlendFactor::{One, OneMinusSrcAlpha, SrcAlpha, Zero};
use gdiris_pack::plan::GeometryKind::{self, *};
use gdiris_pack::plan::{Blend, Comparison, GeometryStage, ProgramFeature};
use gdiris_pack::{FramePlan, find_constant};

use crate::support::*;

fn get_draw_kinds(plan: &FramePlan, stage: GeometryStage) -> Vec<GeometryKind> {
    find_draws(plan, stage).iter().map(|draw| draw.kind).collect()
}

#[test]
fn falls_back_for_missing_or_disabled_program() {
    let plan = build_plan(&[
        ("gbuffers_textured.fsh", MINIMAL_SHADER),
        ("gbuffers_terrain.fsh", MINIMAL_SHADER),
        ("gbuffers_terrain_cutout.fsh", MINIMAL_SHADER),
        ("gbuffers_water.fsh", "#error disabled"),
        ("shaders.properties", "program.gbuffers_water.enabled = false"),
    ]);
    let get_program = |kind| &plan[find_draw(&plan, kind).program];
    assert_eq!(
        [TerrainSolid, TerrainCutout, TerrainTranslucent, Hand, Sun, Weather]
            .map(|kind| get_program(kind).name.replace("gbuffers_", "")),
        ["terrain", "terrain_cutout", "terrain", "textured", "textured", "textured"]
    );
    assert!(get_program(SkyDome).built_in && !get_program(Sun).built_in);
}

#[test]
fn uses_minecraft_render_state_by_default() {
    let plan = build_plan(&[("gbuffers_basic.fsh", MINIMAL_SHADER)]);
    let cutoffs = [TerrainSolid, TerrainCutout, Entity, TerrainTranslucent]
        .map(|kind| find_draw(&plan, kind).alpha_test.map(|test| test.reference));
    assert_eq!(cutoffs, [None, Some(0.5), Some(0.1), Some(0.1)]);
    let alpha_blend = Some(Blend::new([SrcAlpha, OneMinusSrcAlpha, One, OneMinusSrcAlpha]));
    let blends = [SkyDome, Sunset, Sun, TerrainCutout, TerrainTranslucent]
        .map(|kind| find_draw(&plan, kind).outputs[0].blend);
    assert_eq!(blends, [None, alpha_blend, Some(Blend::new([SrcAlpha, One, One, Zero])), None, alpha_blend]);
    assert_eq!(
        [Moon, Weather, TerrainTranslucent].map(|kind| find_draw(&plan, kind).writes_depth),
        [false, false, true]
    );
    assert_eq!([Moon, TerrainSolid].map(|kind| find_draw(&plan, kind).culls_back_faces), [false, true]);
    let stages =
        [(Stars, "STARS"), (TerrainCutout, "TERRAIN_SOLID"), (Hand, "HAND_SOLID"), (Weather, "RAIN_SNOW")];
    for (kind, stage) in stages {
        assert_eq!(
            Some(find_draw(&plan, kind).render_stage),
            find_constant(&format!("MC_RENDER_STAGE_{stage}"))
        );
    }
}

#[test]
fn overrides_blend_and_alpha_test_per_program_and_buffer() {
    let water = format!("/* const int colortex7Format = R32UI; */\n{}", generate_shader(&[], "0,4,5,7"));
    let properties = "blend.gbuffers_water = ONE ONE ZERO ONE\nblend.gbuffers_water.gaux1 = off\n\
        blend.gbuffers_water.colortex5 = ONE ZERO ONE ZERO\nalphaTest.gbuffers_water = GEQUAL 0.25\nalphaTest.gbuffers_entities = off";
    let plan = build_plan(&[
        ("gbuffers_water.fsh", water.as_str()),
        ("gbuffers_entities.fsh", MINIMAL_SHADER),
        ("shaders.properties", properties),
    ]);
    let water = find_draw(&plan, TerrainTranslucent);
    let blends: Vec<_> = water.outputs.iter().map(|output| output.blend).collect();
    assert_eq!(blends, [Some(Blend::new([One, One, Zero, One])), None, None, None]);
    assert_eq!(
        water.alpha_test.map(|test| (test.comparison, test.reference)),
        Some((Comparison::GreaterOrEqual, 0.25))
    );
    assert_eq!(find_draw(&plan, EntityTranslucent).alpha_test, None);
}

#[test]
fn omits_disabled_sky_draws() {
    let plan = build_plan(&[("shaders.properties", "sun=false\nsky=false\nclouds=off\nweather=false true")]);
    assert_eq!(get_draw_kinds(&plan, GeometryStage::Sky), [Sunset, Moon, Stars]);
    assert_eq!(
        get_draw_kinds(&plan, GeometryStage::Translucent),
        [TerrainTranslucent, ParticlesTranslucent, HandTranslucent]
    );
}

#[test]
fn orders_particles_and_entities_around_deferred() {
    let get_kinds_before_deferred = |program: &str, properties: &str| {
        let plan = build_plan(&[(program, MINIMAL_SHADER), ("shaders.properties", properties)]);
        let opaque_kinds = get_draw_kinds(&plan, GeometryStage::Opaque);
        let translucent_kinds = get_draw_kinds(&plan, GeometryStage::Translucent);
        assert_eq!(opaque_kinds[..4], [TerrainSolid, TerrainCutout, Entity, Hand]);
        assert_eq!(opaque_kinds.len() + translucent_kinds.len(), 11);
        opaque_kinds[4..].to_vec()
    };
    assert_eq!(get_kinds_before_deferred("final.fsh", ""), [Particles, EntityTranslucent]);
    assert_eq!(get_kinds_before_deferred("deferred2.fsh", ""), [EntityTranslucent]);
    assert_eq!(
        get_kinds_before_deferred("deferred.fsh", "separateEntityDraws=true\nparticles.ordering=mixed"),
        [Particles]
    );
    assert_eq!(
        get_kinds_before_deferred("deferred.fsh", "particles.before.deferred=true"),
        [Particles, EntityTranslucent, ParticlesTranslucent]
    );
    let entity_program = "gbuffers_entities_translucent.fsh";
    assert_eq!(
        get_kinds_before_deferred(entity_program, "particles.ordering=after\nparticles.before.deferred=true"),
        []
    );
    assert_eq!(
        get_kinds_before_deferred(
            entity_program,
            "separateEntityDraws=false\nparticles.before.deferred=false"
        ),
        [EntityTranslucent]
    );
}

#[test]
fn disables_culling_when_back_face_is_set() {
    let plan = build_plan(&[("shaders.properties", "backFace.solid=false\nbackFace.cutoutMipped=true")]);
    let culls =
        [TerrainSolid, TerrainCutout, TerrainTranslucent].map(|kind| find_draw(&plan, kind).culls_back_faces);
    assert_eq!(culls, [true, false, true]);
}

#[test]
fn formats_operator_of_each_alpha_test() {
    let tests = [
        ("LESS", "<"),
        ("EQUAL", "=="),
        ("LEQUAL", "<="),
        ("GREATER", ">"),
        ("NOTEQUAL", "!="),
        ("GEQUAL", ">="),
    ];
    let format_condition = |name| {
        let plan = build_plan(&[("shaders.properties", format!("alphaTest.gbuffers_water = {name} 0.5"))]);
        find_draw(&plan, TerrainTranslucent).alpha_test.unwrap().format_condition("a", "b")
    };
    for (name, operator) in tests {
        assert_eq!(format_condition(name), format!("a {operator} b"));
    }
    assert_eq!(format_condition("NEVER"), "false");
}

#[test]
fn binds_front_side_and_surface_maps_in_geometry() {
    let samplers = ["texture", "gcolor", "colortex3", "mystery", "normals", "specular", "lightmap", "gaux1"];
    let plan = build_plan(&[
        ("gbuffers_terrain.fsh", generate_shader(&samplers, "0")),
        ("deferred.fsh", generate_shader(&[], "0,4")),
    ]);
    let solid = find_draw(&plan, TerrainSolid);
    let water = find_draw(&plan, TerrainTranslucent);
    assert_eq!(
        format_sources(&plan, &solid.bindings),
        "Albedo Albedo Albedo Albedo Normals Specular lightmap colortex4"
    );
    assert!(format_sources(&plan, &water.bindings).ends_with("colortex4.alt"));
    assert_eq!(
        [solid, water].map(|draw| format_targets(&plan, &draw.outputs)),
        ["colortex0", "colortex0.alt"]
    );
}

#[test]
fn discards_geometry_output_to_resized_buffer() {
    let plan = build_plan(&[
        ("gbuffers_terrain.fsh", generate_shader(&[], "4,0").as_str()),
        ("shaders.properties", "size.buffer.colortex4 = 8 8"),
    ]);
    assert_eq!(
        format_targets(&plan, &find_draw(&plan, TerrainSolid).outputs),
        "gbuffers_terrain.unused0 colortex0"
    );
    assert_contains(&plan.warnings[0], "cannot write colortex4");
}

#[test]
fn plans_shadows_when_sampled_unless_overridden() {
    let has_shadow_pass = |reader: &str, properties| {
        let plan = build_plan(&[
            ("final.fsh", reader),
            ("shadow.fsh", MINIMAL_SHADER),
            ("shaders.properties", properties),
        ]);
        !find_draws(&plan, GeometryStage::ShadowOpaque).is_empty()
    };
    let unreachable_read =
        "uniform sampler2D shadowtex0; float f() { return use(shadowtex0); } void main() { a.shadowtex0; }";
    assert!(
        !has_shadow_pass(unreachable_read, "") && has_shadow_pass(unreachable_read, "shadow.enabled=true")
    );
    let reachable_read = generate_shader(&["shadowcolor1"], "0");
    assert!(
        has_shadow_pass(&reachable_read, "") && !has_shadow_pass(&reachable_read, "shadow.enabled=false")
    );
}

#[test]
fn selects_shadow_casters_from_properties() {
    let reader = generate_shader(&["shadowtex0", "shadowtex1"], "0");
    let all_casters = build_plan(&[("final.fsh", &reader), ("shadow.fsh", &generate_shader(&[], "1"))]);
    assert_eq!(
        get_draw_kinds(&all_casters, GeometryStage::ShadowOpaque),
        [TerrainSolid, TerrainCutout, Entity]
    );
    let water = find_draws(&all_casters, GeometryStage::ShadowTranslucent).last().unwrap();
    assert_eq!(
        (format_targets(&all_casters, &water.outputs), water.outputs[0].blend, water.culls_back_faces),
        ("shadowcolor1".into(), None, false)
    );
    let terrain_casters = build_plan(&[
        ("final.fsh", reader.as_str()),
        ("shaders.properties", "shadowTranslucent=false\nshadowEntities=false"),
    ]);
    assert_eq!(get_draw_kinds(&terrain_casters, GeometryStage::ShadowOpaque), [TerrainSolid, TerrainCutout]);
    assert_eq!(
        (format_reads(&all_casters, "final"), format_reads(&terrain_casters, "final")),
        ("shadowtex0 shadowtex1".into(), "shadowtex1 shadowtex1".into())
    );
}

#[test]
fn applies_shadow_filters_to_all_aliases() {
    let consts = "const bool shadowtex0Nearest = true;\nconst bool shadowColor0Nearest = true;\nconst bool shadowtex1Mipmap = true;\n";
    let plan = build_plan(&[
        ("composite.fsh", consts.to_owned() + &generate_shader(&["shadow", "shadowcolor"], "0")),
        ("final.fsh", generate_shader(&["shadow", "watershadow"], "0")),
    ]);
    assert_eq!(
        (format_reads(&plan, "composite"), format_reads(&plan, "final")),
        ("shadowtex0 shadowcolor0".into(), "shadowtex1 shadowtex0".into())
    );
    let samplers = [
        ("composite", "shadow"),
        ("composite", "shadowcolor"),
        ("final", "shadow"),
        ("final", "watershadow"),
    ];
    let states = samplers
        .map(|(program, name)| get_sampler_state(&plan, program, name))
        .map(|state| (state.linear, state.mipmaps));
    assert_eq!(states, [(false, false), (false, false), (true, true), (false, false)]);
    assert!(
        format_steps(&plan, &plan.steps).contains("ShadowTranslucent to shadowtex0, mipmaps shadowtex1, Sky")
    );
}

#[test]
fn accepts_buffer_as_identifier() {
    let source =
        "float sample = 1.0, buffer = 2.0; void main() { gl_FragColor = vec4(sample, buffer, 0, 1); }";
    assert!(!build_plan(&[("gbuffers_terrain.fsh", source)]).changes_nothing());
}

const STORAGE_BLOCK: &str = "layout(std430, binding = 0) buffer Data { vec4 a, total[2]; }";

#[test]
fn records_requirements_of_geometry_programs() {
    let image_shader = generate_shader(&["writeonly uimage3D voxels"], "0");
    let member_shader = format!("{STORAGE_BLOCK}; void main() {{ use(total); }}");
    let instance_shader = format!("{STORAGE_BLOCK} data; void main() {{ use(data.a); }}");
    for (file, source, expected) in [
        ("gbuffers_terrain.vsh", image_shader.as_str(), ProgramFeature::Image("voxels".into())),
        ("gbuffers_terrain.vsh", &member_shader, ProgramFeature::StorageBuffer("total".into())),
        ("gbuffers_terrain.vsh", &instance_shader, ProgramFeature::StorageBuffer("data".into())),
        ("gbuffers_terrain.gsh", "", ProgramFeature::GeometryStage),
        ("gbuffers_terrain.tes", "", ProgramFeature::TessellationStage),
    ] {
        let plan = build_plan(&[("gbuffers_terrain.fsh", MINIMAL_SHADER), (file, source)]);
        let (program, requirement) = plan.find_geometry_requirement().expect(file);
        assert_eq!(program.name, "gbuffers_terrain");
        assert_eq!(requirement.feature, expected);
        assert_eq!(requirement.location.as_ref().unwrap().to_string(), format!("shaders/{file}:1"));
    }
}

#[test]
fn loads_and_binds_geometry_and_tessellation_stages() {
    let plan = build_plan(&[
        ("gbuffers_terrain.fsh", MINIMAL_SHADER),
        ("gbuffers_terrain.gsh", &generate_shader(&["writeonly image2D colorimg4"], "0")),
        ("gbuffers_terrain.tcs", &generate_shader(&["noisetex"], "0")),
        ("gbuffers_terrain.tes", &generate_shader(&["colortex5"], "0")),
    ]);
    let draw = find_draw(&plan, TerrainSolid);
    let sources = plan[draw.program].stages.collect_sources();
    let extensions: Vec<_> = sources.iter().map(|source| source.file.rsplit('.').next().unwrap()).collect();
    assert_eq!(extensions, ["vsh", "tcs", "tes", "gsh", "fsh"]);
    assert_eq!(format_sources(&plan, &draw.bindings), "noisetex colortex5");
    assert_eq!(draw.bindings.images[0].name, "colorimg4");

    let error = expect_error(&[("gbuffers_terrain.fsh", MINIMAL_SHADER), ("gbuffers_terrain.tcs", "")]);
    assert_contains(&error, "gbuffers_terrain.tes is missing");
}

#[test]
fn keeps_unseen_casters_for_voxelizing_pack() {
    let consts = "const float shadowDistance = 32.0;\nconst float shadowDistanceRenderMul = 1.0;\n\
        const float voxelDistance = 64.0;\nconst float entityShadowDistanceMul = 0.5;\n";
    let voxelizer = generate_shader(&["writeonly image2D colorimg4"], "0");
    for (culling, shader, expected_distances) in [
        ("", MINIMAL_SHADER, (Some(32.0), 0.0)),
        ("", &voxelizer, (Some(32.0), 32.0)),
        ("shadow.culling=true", &voxelizer, (Some(32.0), 0.0)),
        ("shadow.culling=false", MINIMAL_SHADER, (None, 200.0)),
        ("shadow.culling=reversed", &voxelizer, (Some(64.0), 64.0)),
    ] {
        let plan = build_plan(&[
            ("shadow.fsh", format!("{consts}{shader}")),
            ("shaders.properties", format!("shadow.enabled=true\n{culling}")),
        ]);
        let shadow = &plan.settings.shadow;
        assert_eq!((shadow.cull_distance, shadow.compute_unculled_distance(200.0)), expected_distances);
        assert_eq!(shadow.entity_distance_factor, 0.5);
    }
}

#[test]
fn finds_first_geometry_requirement_in_frame_order() {
    let image_shader = generate_shader(&["writeonly image2D colorimg4"], "0");
    let plan = build_plan(&[
        ("begin.fsh", image_shader.as_str()),
        ("gbuffers_terrain.fsh", &image_shader),
        ("shadow.fsh", &image_shader),
        ("shadow.vsh", &image_shader),
        ("shadow.gsh", ""),
        ("shaders.properties", "shadow.enabled=true"),
    ]);
    let (program, _) = plan.find_geometry_requirement().unwrap();
    let features: Vec<_> =
        program.requirements.iter().map(|requirement| requirement.feature.clone()).collect();
    assert_eq!(program.name, "shadow");
    assert_eq!(features, [ProgramFeature::GeometryStage, ProgramFeature::Image("colorimg4".into())]);
    assert_eq!(find_draw(&plan, TerrainSolid).bindings.images.len(), 1);
}

#[test]
fn records_no_requirement_for_unreachable_code_or_undrawn_program() {
    let source =
        format!("{STORAGE_BLOCK}; uniform image2D voxels; void f() {{ use(voxels, a); }} {MINIMAL_SHADER}");
    let plan = build_plan(&[
        ("gbuffers_terrain.fsh", source.as_str()),
        ("gbuffers_line.fsh", MINIMAL_SHADER),
        ("gbuffers_line.gsh", ""),
    ]);
    assert!(plan.find_geometry_requirement().is_none());
    assert!(find_draw(&plan, TerrainSolid).bindings.images.is_empty());
}

#[test]
fn reports_extra_full_screen_stage_and_unknown_feature_as_unsupported() {
    for (file, source, expected) in [
        ("composite.gsh", "", "composite needs a geometry shader"),
        ("composite.tes", "", "composite needs tessellation"),
        (
            "shaders.properties",
            "iris.features.required = SSBO TESSELLATION_SHADERS TEXTURE_FILTERING",
            "requires TEXTURE_FILTERING",
        ),
    ] {
        let error = expect_error(&[("composite.fsh", MINIMAL_SHADER), (file, source)]);
        assert_contains(&error, expected);
        assert!(error.is_unsupported);
    }
}
