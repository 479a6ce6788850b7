//! The order of steps, flips, clears and const directives.

use gdiris_pack::plan::{ClearColor, Dispatch, Extent, Step, TextureOperation};
use gdiris_pack::{Format, FramePlan};

use crate::support::*;

fn format_frame(plan: &FramePlan) -> String {
    format_steps(plan, &plan.steps)
}

#[test]
fn plans_only_built_ins_for_empty_pack() {
    let empty = build_plan(&[("shaders.properties", "")]);
    assert_eq!(format_frame(&empty), "clear colortex0, Sky, Opaque, Translucent, final");
    assert_eq!(
        (format_reads(&empty, "final"), format_writes(&empty, "final")),
        ("colortex0".into(), "screen".into())
    );
    let textures: Vec<_> = empty.textures.iter().map(|texture| texture.name.as_str()).collect();
    assert_eq!(
        (textures, empty[empty.screen].format),
        (vec!["colortex0", "lightmap", "screen"], Format::RGBA8)
    );
    assert!(empty.changes_nothing() && empty.warnings.is_empty());
    assert!(build_plan(&[("gbuffers_beaconbeam.fsh", MINIMAL_SHADER)]).changes_nothing());
    assert!(!build_plan(&[("composite.fsh", MINIMAL_SHADER)]).changes_nothing());
}

#[test]
fn orders_steps_by_family_and_number() {
    let reader = generate_shader(&["colortex0", "shadowtex0", "shadowtex1", "depthtex0", "depthtex2"], "0");
    let mut files = vec![("final.fsh", reader.as_str())];
    let programs = "composite10.fsh composite2.fsh composite2_b.csh composite2.csh composite2_a.csh deferred.fsh \
        prepare5.fsh shadowcomp.fsh begin.csh setup3.csh";
    files.extend(programs.split_whitespace().map(|name| (name, MINIMAL_SHADER)));
    let plan = build_plan(&files);
    assert_eq!(format_steps(&plan, &plan.setup), "setup3.csh");
    assert_eq!(
        format_frame(&plan),
        "begin.csh, ShadowOpaque to shadowtex1, ShadowTranslucent to shadowtex0, shadowcomp, prepare5, Sky, \
         Opaque to depthtex2, Hand, deferred, Translucent to depthtex0, composite2.csh, composite2_a.csh, composite2_b.csh, \
         composite2, composite10, final"
    );
    assert_eq!(format_writes(&plan, "shadowcomp"), "shadowcolor0.alt");
}

#[test]
fn writes_back_side_and_flips_unless_overridden() {
    let plan = build_plan(&[
        ("composite.fsh", generate_shader(&["gcolor"], "0,3")),
        ("composite1.fsh", generate_shader(&["colortex0", "composite"], "3")),
        ("composite2.fsh", generate_shader(&["colortex0", "colortex3"], "31")),
        ("shaders.properties", "flip.composite1.colortex3=false\nflip.composite1.gcolor=true".into()),
    ]);
    assert_eq!(format_writes(&plan, "composite"), "colortex0.alt colortex3.alt");
    assert_eq!(
        (format_reads(&plan, "composite1"), format_writes(&plan, "composite1")),
        ("colortex0.alt colortex3.alt".into(), "colortex3".into())
    );
    assert_eq!(
        (format_reads(&plan, "composite2"), format_writes(&plan, "composite2")),
        ("colortex0 colortex3.alt".into(), "colortex31.alt".into())
    );
}

#[test]
fn uses_last_active_render_target_comment() {
    let source = "//#define X\n/* DRAWBUFFERS:0 */\n#ifdef X\n/* RENDERTARGETS: 0,3,6 */\n#endif\n// DRAWBUFFERS:5\n\
        void main() { for (int i = 0; i < 3; i++) gl_FragData[i] = vec4(0.0); }";
    let pack = build_pack(&[("composite.fsh", source)]);
    assert_eq!(format_writes(&plan_with_options(&pack, ""), "composite"), "colortex0.alt");
    assert_eq!(
        format_writes(&plan_with_options(&pack, "X=true"), "composite"),
        "colortex0.alt colortex3.alt colortex6.alt"
    );
}

#[test]
fn binds_outputs_that_program_can_write() {
    for (source, expected) in [
        ("void main() { gl_FragColor = vec4(0); }", "colortex0.alt"),
        ("void main() { gl_FragData[2] = vec4(0); }", "colortex0.alt colortex1.alt colortex2.alt"),
        ("void f() { gl_FragData[5] = vec4(0); } void main() { gl_FragData[0] = vec4(0); }", "colortex0.alt"),
        ("layout(location = 1) out vec4 b; void main() {}", "colortex0.alt colortex1.alt"),
        ("out vec4 a, b; void f(out vec4 c) {} void main() { f(a); }", "colortex0.alt colortex1.alt"),
        ("out vec4 outColor1; void main() {}", "colortex0.alt colortex1.alt"),
        (
            "/*DRAWBUFFERS: 72*/ layout(location = 0) out vec4 all[2]; void main() {}",
            "colortex7.alt colortex2.alt",
        ),
        (
            "/* DRAWBUFFERS:N44 */ void main() { gl_FragData[2] = vec4(0); }",
            "composite.unused0 colortex4.alt composite.unused2",
        ),
    ] {
        assert_eq!(
            format_writes(&build_plan(&[("composite.fsh", source)]), "composite"),
            expected,
            "{source}"
        );
    }
    assert_contains(
        &expect_error(&[("composite.fsh", generate_shader(&[], "32"))]),
        "composite.fsh:1: render target index 32 is out of range",
    );
}

#[test]
fn copies_back_persistent_buffer_when_flipped() {
    let history = format!("const bool colortex5Clear = false;\n{}", generate_shader(&["colortex5"], "5"));
    let once = build_plan(&[("composite.fsh", &history)]);
    assert!(format_frame(&once).ends_with("composite, final, copy colortex5.alt to colortex5"));
    assert!(!format_frame(&once).contains("clear colortex5"));
    let twice = build_plan(&[("composite.fsh", &history), ("composite1.fsh", &history)]);
    assert!(format_frame(&twice).ends_with("composite1, final"));
}

#[test]
fn initializes_persistent_buffer_with_clear_color() {
    let plan = build_plan(&[(
        "final.fsh",
        format!("const bool colortex1Clear = false;\n{}", generate_shader(&["colortex1"], "0")),
    )]);
    assert!(matches!(
        plan.setup[..],
        [Step::Texture(TextureOperation::Clear { color: ClearColor::Fixed([1.0, 1.0, 1.0, 1.0]), .. })]
    ));
}

#[test]
fn clears_side_only_when_not_fully_overwritten() {
    let is_cleared = |file: &str, text: &str| {
        let mut files = vec![("composite.fsh", MINIMAL_SHADER), (file, text)];
        files.dedup_by_key(|(name, _)| *name);
        files.last_mut().unwrap().1 = text;
        format_frame(&build_plan(&files)).contains("clear colortex0.alt")
    };
    assert!(!is_cleared("composite.vsh", "void main() { gl_Position = ftransform(); }"));
    assert!(is_cleared(
        "composite.vsh",
        "void main() { gl_Position = ftransform(); gl_Position.xy *= 0.5; }"
    ));
    assert!(is_cleared("composite.vsh", "void main() { gl_Position = ftransform() * 0.5; }"));
    assert!(is_cleared("composite.fsh", "void main() { if (x) discard; gl_FragColor = vec4(0); }"));
    assert!(is_cleared("shaders.properties", "scale.composite = 0.5"));
    assert!(is_cleared("shaders.properties", "blend.composite = ONE ONE ONE ONE"));
}

#[test]
fn applies_default_and_custom_clear_colors() {
    let reader = generate_shader(&["colortex0", "colortex1", "colortex2", "colortex4"], "0");
    let plan = build_plan(&[(
        "final.fsh",
        format!("const vec4 gaux1ClearColor = vec4(0, .5, 1.0f, -2.);\n{reader}"),
    )]);
    let colors: Vec<_> = plan
        .steps
        .iter()
        .filter_map(|step| {
            if let Step::Texture(TextureOperation::Clear { color, .. }) = step { Some(*color) } else { None }
        })
        .collect();
    let fixed = [[1.0; 4], [0.0; 4], [0.0, 0.5, 1.0, -2.0]].map(ClearColor::Fixed);
    assert_eq!((colors[0], &colors[1..]), (ClearColor::Fog, &fixed[..]));
}

#[test]
fn evaluates_conditionals_inside_directive_comment() {
    let source = "#define HDR\n/*\n#ifdef HDR\nconst int colortex0Format = RGBA16F;\n#else\nconst int colortex0Format = RGB8;\n\
        #endif\n// const int colortex0Format = R8;\n#if 0\n*/\nvoid main() { gl_FragColor = vec4(0); }";
    let pack = build_pack(&[("composite.fsh", source)]);
    assert_eq!(find_texture(&plan_with_options(&pack, ""), "colortex0.alt").format.name, "RGBA16F");
    assert_eq!(find_texture(&plan_with_options(&pack, "HDR=false"), "colortex0.alt").format.name, "RGB8");
}

#[test]
fn applies_consts_of_unused_programs() {
    let plan = build_plan(&[
        ("gbuffers_spidereyes.fsh", "/* const int gcolorFormat = RGB16; */"),
        ("shadow.fsh", "const float sunPathRotation = -40.0f;"),
    ]);
    assert_eq!(
        (find_texture(&plan, "colortex0").format.name, plan.settings.sun_path_rotation),
        ("RGB16", -40.0)
    );
}

#[test]
fn widens_default_colortex1_when_gdepth_is_declared() {
    let reader = format!("uniform sampler2D gdepth;\n{}", generate_shader(&["colortex1"], "0"));
    assert_eq!(find_texture(&build_plan(&[("final.fsh", &reader)]), "colortex1").format.name, "RGBA32F");
    let explicit_format = format!("{reader}/* const int colortex1Format = R8; */");
    assert_eq!(find_texture(&build_plan(&[("final.fsh", explicit_format)]), "colortex1").format.name, "R8");
}

#[test]
fn reads_settings_from_consts_and_properties() {
    let source = "#define SIDE 512\nconst int shadowMapResolution = SIDE * 4;\nconst float shadowDistance = 100;\n\
        const float shadowDistanceRenderMul = float(1) / 2;\n/* SHADOWFOV:90.0 */\nconst int countInstances = 2;\n\
        const float wetnessHalflife = unknown;\n// const float drynessHalflife = 1.0;";
    let plan = build_plan(&[
        ("final.fsh", source),
        ("shaders.properties", "separateAo=true\noldHandLight=false\nclouds=fast\nvignette=false"),
    ]);
    let settings = &plan.settings;
    let shadow = &settings.shadow;
    assert_eq!((shadow.resolution, shadow.cull_distance, shadow.fov), (2048, Some(50.0), Some(90.0)));
    assert_eq!((settings.wetness_halflife, settings.dryness_halflife), (600.0, 200.0));
    assert!(
        settings.separate_ao && settings.fast_clouds && !settings.old_hand_light && !settings.old_lighting
    );
    assert_eq!(plan.ignored, ["vignette"]);
    assert_contains(&plan.warnings[0], "final.fsh:7: ignoring invalid value \"unknown\" for wetnessHalflife");
}

#[test]
fn generates_mipmaps_before_program_that_samples_them() {
    let mipmap_directives =
        "const bool colortex0MipmapEnabled = true;\nconst bool colortex2MipmapEnabled = true;\n";
    let plan = build_plan(&[
        ("composite.fsh", generate_shader(&["colortex0"], "0")),
        ("final.fsh", mipmap_directives.to_owned() + &generate_shader(&["colortex0"], "0")),
    ]);
    assert!(format_frame(&plan).ends_with("composite, mipmaps colortex0.alt, final"));
    assert!(
        get_sampler_state(&plan, "final", "colortex0").mipmaps
            && !get_sampler_state(&plan, "composite", "colortex0").mipmaps
    );
    assert!(find_texture(&plan, "colortex0.alt").mipmapped && !find_texture(&plan, "colortex0").mipmapped);
}

#[test]
fn binds_opaque_depth_to_depthtex0_before_translucents() {
    let reader = generate_shader(&["depthtex0", "depthtex1", "depthtex2"], "0");
    let plan = build_plan(&[("deferred.fsh", &reader), ("composite.fsh", &reader)]);
    assert_eq!(format_reads(&plan, "deferred"), "depthtex1 depthtex1 depthtex2");
    assert_eq!(format_reads(&plan, "composite"), "depthtex0 depthtex1 depthtex2");
    assert!(format_frame(&plan).starts_with("Sky, Opaque to depthtex2, Hand to depthtex1, deferred"));
}

#[test]
fn smooths_center_depth_in_separate_pass() {
    let source = format!(
        "const float centerDepthHalflife = 2.5;\n{}",
        generate_shader(&["float centerDepthSmooth"], "0")
    );
    let plan = build_plan(&[("final.fsh", source)]);
    assert_eq!(
        format_frame(&plan),
        "Sky, Opaque to depthtex2, Hand, center_depth, Translucent, final, copy centerDepthSmooth.alt to centerDepthSmooth"
    );
    assert_eq!(
        find_screen_pass(&plan, "final").bindings.samplers[0].name,
        gdiris_pack::plan::CENTER_DEPTH_SAMPLER
    );
    assert_eq!(format_reads(&plan, "final"), format_writes(&plan, "center_depth"));
    assert_eq!(find_texture(&plan, "centerDepthSmooth").size.to_pixels([640, 480]), [1; 3]);
}

#[test]
fn resizes_buffers_and_scales_viewports() {
    let properties = "size.buffer.colortex4 = 0.5 64\nscale.composite = 0.25 0.5 0.0";
    let plan = build_plan(&[
        ("composite.fsh", generate_shader(&[], "4").as_str()),
        ("shaders.properties", properties),
    ]);
    let size = find_texture(&plan, "colortex4.alt").size;
    assert_eq!((size.width, size.height), (Extent::Relative(0.5), Extent::Pixels(64)));
    assert_eq!(find_screen_pass(&plan, "composite").viewport, [0.5, 0.0, 0.25, 0.25]);
    assert_contains(
        &expect_error(&[
            ("composite.fsh", generate_shader(&[], "0,4").as_str()),
            ("shaders.properties", properties),
        ]),
        "differ in size",
    );
}

#[test]
fn dispatches_compute_programs_without_flipping() {
    let plan = build_plan(&[
        ("composite.csh", "const ivec3 workGroups = ivec3(4, 2, 1);"),
        ("composite_a.csh", "const vec2 workGroupsRender = vec2(0.5);"),
        ("composite_b.csh", "layout(rgba8) uniform image2D colorimg0; void main() { use(colorimg0); }"),
        ("composite1.csh", ""),
        (
            "shaders.properties",
            "indirect.composite1 = 2 4\nbufferObject.2 = 16 start.bin\nbufferObject.3 = 8 true 0.5 1.0",
        ),
        ("start.bin", "abc"),
    ]);
    let dispatches: Vec<_> = plan
        .steps
        .iter()
        .filter_map(|step| if let Step::Compute(pass) = step { Some(pass.dispatch) } else { None })
        .collect();
    let indirect = Dispatch::Indirect { buffer: 2, offset: 4 };
    assert_eq!(
        dispatches,
        [Dispatch::Groups([4, 2, 1]), Dispatch::Relative([0.5; 2]), Dispatch::Relative([1.0; 2]), indirect]
    );
    assert_eq!(format_reads(&plan, "final"), "colortex0");
    assert_eq!((&*plan.buffers[0].initial, plan.buffers[1].byte_size([10, 10])), (&b"abc"[..], 400));
    let out_of_bounds =
        [("composite.csh", "x"), ("shaders.properties", "indirect.composite = 0 8\nbufferObject.0 = 16")];
    assert_contains(&expect_error(&out_of_bounds), "\"indirect.composite\" has offset 8");
}

#[test]
fn parses_and_widens_formats() {
    assert_eq!(Format::all().count(), 57);
    assert!(Format::all().all(|format| Format::from_name(&format.name.to_lowercase()) == Some(format)));
    let widened = ["RGBA", "RGB16F", "R11F_G11F_B10F", "RGB9_E5", "RGB10_A2UI", "RG8_SNORM", "RGB565"]
        .map(|name| Format::from_name(name).unwrap().widened().name);
    assert_eq!(widened, ["RGBA8", "RGBA16F", "RGBA16F", "RGBA16F", "RGBA16UI", "RG8_SNORM", "RGBA8"]);
}
