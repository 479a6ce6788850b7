//! Samplers, custom textures and images.

use gdiris_pack::plan::{Contents, Dimension, SamplerState, Texture};
use gdiris_pack::{Format, FramePlan};

use crate::support::*;

fn get_texels(texture: &Texture) -> &[u8] {
    let Contents::Data(texels) = &texture.contents else { panic!("{} holds no data", texture.name) };
    texels
}

fn find_data_texture(plan: &FramePlan) -> &Texture {
    plan.textures.iter().find(|texture| matches!(texture.contents, Contents::Data(_))).unwrap()
}

fn create_texture_files(properties: &str, samplers: &[&str], bytes: Vec<u8>) -> [(&'static str, Vec<u8>); 3] {
    [
        ("shaders.properties", properties.into()),
        ("final.fsh", generate_shader(samplers, "0").into()),
        ("t", bytes),
    ]
}

#[test]
fn binds_only_reachable_samplers() {
    let source = "uniform sampler2D colortex1, colortex2, colortex3; vec4 a() { return f(colortex1); }\n\
        vec4 b() { return f(colortex2); } vec4 c = f(colortex3); void main() { b(); }";
    assert_eq!(format_reads(&build_plan(&[("final.fsh", source)]), "final"), "colortex2 colortex3");
}

#[test]
fn binds_colortex0_to_unknown_sampler() {
    let plan = build_plan(&[
        ("composite.fsh", generate_shader(&[], "0")),
        ("final.fsh", generate_shader(&["tex", "mystery"], "0")),
    ]);
    assert_eq!(format_reads(&plan, "final"), "colortex0.alt colortex0.alt");
    assert_contains(&plan.warnings[0], "final.fsh:2: no texture is bound to sampler mystery");
}

#[test]
fn binds_placeholder_on_sampler_type_mismatch() {
    let plan = build_plan(&[(
        "final.fsh",
        generate_shader(
            &["sampler3D colortex0", "sampler1DShadow colortex1", "usampler2D colortex2", "sampler1D x"],
            "0",
        ),
    )]);
    assert_eq!(
        format_reads(&plan, "final"),
        "empty.D3.RGBA8 empty.D1.DEPTH_COMPONENT32F empty.D2.RGBA8UI empty.D1.RGBA8"
    );
    assert_contains(
        &expect_error(&[("final.fsh", generate_shader(&["samplerCube sky"], "0"))]),
        "sky has the unsupported type samplerCube",
    );
}

#[test]
fn binds_color_buffer_to_shadow_sampler() {
    let samplers = ["sampler2DShadow shadowtex1", "sampler2DShadow shadowcolor0", "shadowtex1HW"];
    let plan = build_plan(&[("final.fsh", generate_shader(&samplers, "0"))]);
    assert_eq!(format_reads(&plan, "final"), "shadowtex1 shadowcolor0 shadowtex1");
    let is_depth = find_screen_pass(&plan, "final").bindings.samplers.iter().map(|sampler| sampler.is_depth);
    assert!(is_depth.eq([true, false, true]));
}

#[test]
fn declares_gtexture_implicitly() {
    let text = "uniform sampler2D texture;\nvoid main() { gl_FragData[0] = texture2D(gtexture, vec2(0)); }";
    let plan = build_plan(&[("gbuffers_terrain.fsh", text)]);
    assert!(find_source(&plan, "gbuffers_terrain").text.starts_with("uniform sampler2D gtexture;"));
    assert_eq!(
        format_sources(&plan, &find_draw(&plan, gdiris_pack::plan::GeometryKind::TerrainSolid).bindings),
        "Albedo"
    );
}

#[test]
fn sets_default_state_of_standard_samplers() {
    let samplers = ["colortex0", "usampler2D colortex1", "depthtex0", "noisetex"];
    let plan = build_plan(&[(
        "final.fsh",
        format!("/* const int colortex1Format = R8UI; */{}", generate_shader(&samplers, "0")),
    )]);
    let states: Vec<_> = find_screen_pass(&plan, "final")
        .bindings
        .samplers
        .iter()
        .map(|sampler| (sampler.state.linear, sampler.state.repeat))
        .collect();
    assert_eq!(states, [(true, false), (false, false), (false, false), (true, true)]);
}

#[test]
fn generates_uniform_noise_at_requested_resolution() {
    let plan = build_plan(&[(
        "final.fsh",
        format!("const int noiseTextureResolution = 64;{}", generate_shader(&["noisetex"], "0")),
    )]);
    let noise = get_texels(find_texture(&plan, "noisetex"));
    let compute_mean =
        |channel| noise.iter().skip(channel).step_by(4).map(|&byte| f64::from(byte)).sum::<f64>() / 4096.0;
    assert_eq!((noise.len(), compute_mean(3)), (64 * 64 * 4, 255.0));
    // Four standard errors of a uniform byte.
    assert!((0..3).all(|channel| (compute_mean(channel) - 127.5).abs() < 4.6));
}

#[test]
fn preserves_png_row_order_and_applies_mcmeta() {
    let mut files =
        create_texture_files("texture.noise = /t", &["noisetex"], encode_png(&[[1, 2, 3], [4, 5, 6]]))
            .to_vec();
    let without_metadata = build_plan(&files);
    assert_eq!(get_texels(find_data_texture(&without_metadata)), [1, 2, 3, 255, 4, 5, 6, 255]);
    assert_eq!(
        get_sampler_state(&without_metadata, "final", "noisetex"),
        SamplerState { linear: false, mipmaps: false, repeat: true }
    );
    files.push(("t.mcmeta", "\u{feff}{\"texture\": {\"blur\": true, \"clamp\": true}}".into()));
    assert_eq!(
        get_sampler_state(&build_plan(&files), "final", "noisetex"),
        SamplerState { linear: true, mipmaps: false, repeat: false }
    );
}

#[test]
fn overrides_aliases_in_one_stage_until_flip() {
    let properties = "texture.composite.gaux4 = t TEXTURE_2D R8 1 1 RED UNSIGNED_BYTE\nflip.composite_pre.colortex7=true\nflip.composite5.colortex7=true";
    let reader = generate_shader(&["colortex7"], "0");
    let mut files = vec![("shaders.properties", properties), ("t", "x")];
    files.extend(
        ["deferred.fsh", "composite.fsh", "composite5.fsh", "composite6.fsh", "final.fsh"]
            .map(|name| (name, reader.as_str())),
    );
    let plan = build_plan(&files);
    let custom_texture = find_data_texture(&plan).name.as_str();
    let actual = ["deferred", "composite", "composite5", "composite6", "final"]
        .map(|program| format_reads(&plan, program));
    assert_eq!(actual, ["colortex7", custom_texture, custom_texture, "colortex7", "colortex7"]);
}

#[test]
fn selects_override_by_sampler_dimension() {
    let plan = build_plan(&[
        (
            "shaders.properties",
            "texture.composite.colortex6.1 = t TEXTURE_3D R8 1 1 1 RED UNSIGNED_BYTE".into(),
        ),
        ("t", "x".into()),
        ("composite.fsh", generate_shader(&["colortex6"], "6")),
        ("final.fsh", generate_shader(&["sampler3D colortex6"], "0")),
    ]);
    assert_eq!(
        (format_reads(&plan, "composite"), format_reads(&plan, "final")),
        ("colortex6".into(), find_data_texture(&plan).name.clone())
    );
    assert_eq!(find_data_texture(&plan).dimension, Dimension::D3);
}

#[test]
fn converts_raw_files_as_in_opengl() {
    let encode_half_floats = |bits: [u16; 4]| bits.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let small_floats: u32 = (15 << 6) | (16 << 6) << 11 | (14 << 5) << 22;
    let shared_exponent: u32 = 256 | 128 << 9 | 16 << 27;
    for (layout, bytes, format, expected) in [
        ("RG8 1 RG UNSIGNED_BYTE", vec![1, 2, 99], "RG8", vec![1, 2]),
        ("RGB8 1 BGR UNSIGNED_BYTE", vec![1, 2, 3], "RGBA8", vec![3, 2, 1, 255]),
        ("RGB8 1 RGBA UNSIGNED_BYTE", vec![1, 2, 3, 4], "RGBA8", vec![1, 2, 3, 255]),
        ("R16 1 RED UNSIGNED_BYTE", vec![0x12], "R16", vec![0x12, 0x12]),
        ("R8 1 RED FLOAT", 2.0f32.to_le_bytes().into(), "R8", vec![255]),
        ("R16I 1 RED_INTEGER BYTE", vec![0xfe], "R16I", vec![0xfe, 0xff]),
        ("RGB8UI 1 RGB_INTEGER UNSIGNED_BYTE", vec![7, 8, 9], "RGBA8UI", vec![7, 8, 9, 1]),
        (
            "RGB16F 1 RGB HALF_FLOAT",
            vec![0, 0x40, 0, 0, 0, 0xbc],
            "RGBA16F",
            encode_half_floats([0x4000, 0, 0xbc00, 0x3c00]),
        ),
        ("RGB8 1 RGB UNSIGNED_SHORT_5_6_5", vec![0, 0xf8], "RGBA8", vec![255, 0, 0, 255]),
        ("RGBA8 1 RGBA UNSIGNED_SHORT_4_4_4_4_REV", vec![0x21, 0x43], "RGBA8", vec![0x11, 0x22, 0x33, 0x44]),
        (
            "R11F_G11F_B10F 1 RGB UNSIGNED_INT_10F_11F_11F_REV",
            small_floats.to_le_bytes().into(),
            "RGBA16F",
            encode_half_floats([0x3c00, 0x4000, 0x3800, 0x3c00]),
        ),
        (
            "RGB9_E5 1 RGB UNSIGNED_INT_5_9_9_9_REV",
            shared_exponent.to_le_bytes().into(),
            "RGBA16F",
            encode_half_floats([0x3c00, 0x3800, 0, 0x3c00]),
        ),
    ] {
        let prefix = if format.ends_with("UI") {
            "u"
        } else if format.ends_with('I') {
            "i"
        } else {
            ""
        };
        let plan = build_plan(&create_texture_files(
            &format!("customTexture.x = t TEXTURE_1D {layout}"),
            &[&format!("{prefix}sampler1D x")],
            bytes,
        ));
        assert_eq!(
            (find_data_texture(&plan).format.name, get_texels(find_data_texture(&plan))),
            (format, &expected[..]),
            "{layout}"
        );
    }
}

#[test]
fn rejects_corrupt_texture_and_warns_about_missing_one() {
    let short =
        create_texture_files("\ncustomTexture.x = t TEXTURE_2D RG8 2 2 RG UNSIGNED_BYTE", &["x"], vec![0; 7]);
    assert_contains(
        &expect_error(&short),
        "shaders.properties:2: shaders/t has 7 bytes, but its declared size requires 8",
    );
    let truncated = encode_png(&[[1, 2, 3]])[..45].to_vec();
    assert_contains(
        &expect_error(&create_texture_files("customTexture.x = t", &["x"], truncated.clone())),
        "cannot read shaders/t as a PNG",
    );
    assert_eq!(
        format_warnings(&build_plan(&create_texture_files("customTexture.unused = t", &[], truncated))),
        [""; 0]
    );
    let missing =
        build_plan(&create_texture_files("texture.composite.colortex1 = gone.png", &["colortex1"], vec![]));
    assert_eq!(format_reads(&missing, "final"), "colortex1");
    assert_contains(&missing.warnings[0], "cannot find the texture \"gone.png\"");
}

#[test]
fn defers_game_resources_to_host() {
    let properties = "customTexture.a = minecraft:textures/atlas/blocks_n.png\ncustomTexture.b = minecraft:dynamic/light_map_1\n\
        customTexture.c = minecraft:textures/environment/clouds.png";
    let plan = build_plan(&create_texture_files(properties, &["a", "b", "c"], vec![]));
    assert_eq!(format_reads(&plan, "final"), "Normals lightmap minecraft:textures/environment/clouds.png");
}

#[test]
fn shares_custom_image_between_compute_and_geometry() {
    let plan = build_plan(&[
        ("shaders.properties", "image.grid = gridSampler red_integer r32ui unsigned_int true false 4 5 6\nimage.kept = none rgba rgba16f half_float false true 0.5 0.5".into()),
        ("begin.csh", generate_shader(&["uimage3D grid", "image2D kept"], "0")),
        ("gbuffers_terrain.fsh", generate_shader(&["usampler3D gridSampler"], "0")),
    ]);
    let grid = find_texture(&plan, "image.grid");
    assert_eq!(
        (grid.dimension, grid.size.to_pixels([9, 9]), Some(grid.format)),
        (Dimension::D3, [4, 5, 6], Format::from_name("R32UI"))
    );
    assert_eq!(find_texture(&plan, "image.kept").size.to_pixels([8, 6]), [4, 3, 1]);
    assert!(format_steps(&plan, &plan.steps).starts_with("clear colortex0, clear image.grid, begin.csh"));
    assert_eq!(
        format_sources(&plan, &find_draw(&plan, gdiris_pack::plan::GeometryKind::TerrainSolid).bindings),
        "image.grid"
    );
}
