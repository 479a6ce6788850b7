//! The syntax of properties files, enabled programs, dimensions, features and custom uniforms.

use gdiris_pack::{Request, Scalar, ValueType};

use crate::support::*;

const SETTINGS: &str = "#define FOO\n//#define BAR\n#define STEPS 4 // [4 8]\n#define SSBO\n#ifdef FOO\n#endif\n#ifdef BAR\n#endif\n#ifdef SSBO\n#endif\n";

#[test]
fn enables_programs_by_option_expression() {
    for (expression, expected) in [
        ("FOO && IS_IRIS", true),
        ("!BAR && (BAR || FOO)", true),
        ("FOO && BAR", false),
        ("UNKNOWN", false),
        ("true", true),
    ] {
        let properties = format!("program.composite.enabled = {expression}");
        let plan = build_plan(&[("composite.fsh", SETTINGS), ("shaders.properties", &properties)]);
        assert_eq!((!plan.changes_nothing(), format_warnings(&plan)), (expected, vec![]), "{expression}");
    }
}

#[test]
fn matches_enabled_key_including_directory() {
    let is_enabled = |properties| {
        !build_plan(&[("world0/composite.fsh", MINIMAL_SHADER), ("shaders.properties", properties)])
            .changes_nothing()
    };
    assert!(!is_enabled("program.world0/composite.enabled=false"));
    assert!(
        is_enabled("program.world1/composite.enabled=false") && is_enabled("program.composite.enabled=false")
    );
}

#[test]
fn expands_options_and_macros_in_custom_uniforms() {
    let properties = "#define SCALE 2.0\nvariable.float.hour = worldTime / STEPS\n#if STEPS > 4\nuniform.vec2.a = old\n#endif\n\
        uniform.vec2.a = vec2(SCALE, \\\n  if(biome_precipitation == PPT_RAIN, m.0.1, 0))";
    let plan = plan_with_options(
        &build_pack(&[("final.fsh", SETTINGS), ("shaders.properties", properties)]),
        "STEPS=8",
    );
    let actual: Vec<_> = plan
        .custom_uniforms
        .iter()
        .map(|uniform| (uniform.name.as_str(), uniform.expression.as_str(), uniform.location.line))
        .collect();
    assert_eq!(
        actual,
        [("hour", "worldTime / 8", 2), ("a", "vec2(2.0,  if(biome_precipitation == 1, m.0.1, 0))", 6)]
    );
    assert_eq!(plan.custom_uniforms[1].ty, ValueType::vector(Scalar::Float, 2));
}

#[test]
fn skips_only_invalid_lines() {
    let properties = "what is this\nblend.composite = SOME WAY\nuniform.mat9.x = 1\n#define\n#endif\nsize.buffer.colortex0 = -1 x\noldLighting: true\nseparateAo = true # why";
    let plan = build_plan(&[("shaders.properties", properties)]);
    let mut lines: Vec<_> =
        plan.warnings.iter().map(|warning| warning.location.as_ref().unwrap().line).collect();
    lines.sort_unstable();
    assert_eq!(lines, [1, 2, 3, 4, 5, 6]);
    assert!(plan.settings.separate_ao && plan.settings.old_lighting);
}

#[test]
fn distinguishes_comments_from_directives() {
    let properties = "# Set clouds\n# if you like fog\n#include <this>\n# define the sky\n#iffy\n### else ###\n\
        # if MC_VERSION < 10800\nseparateAo=true\n# else\noldLighting=true\n# endif";
    let plan = build_plan(&[("shaders.properties", properties)]);
    assert_eq!(
        (plan.settings.separate_ao, plan.settings.old_lighting, format_warnings(&plan)),
        (false, true, vec![])
    );
}

#[test]
fn defines_features_when_requested_and_supported() {
    let source = format!(
        "{SETTINGS}#if defined IRIS_FEATURE_SSBO && defined IRIS_FEATURE_CUSTOM_IMAGES\nasked\n#endif\n\
        #if defined IRIS_FEATURE_TEXTURE_FILTERING || defined IRIS_FEATURE_COMPUTE_SHADERS\nwrong\n#endif"
    );
    let properties =
        "iris.features.required = SSBO\niris.features.optional = CUSTOM_IMAGES TEXTURE_FILTERING";
    assert_eq!(
        find_source(
            &build_plan(&[("final.fsh", source.as_str()), ("shaders.properties", properties)]),
            "final"
        )
        .text,
        "asked\n"
    );
}

fn get_dimension_directories(files: &[(&str, &str)]) -> [String; 4] {
    let pack = build_pack(files);
    ["minecraft:overworld", "minecraft:the_nether", "the_end", "mod:moon"].map(|dimension| {
        let plan = pack.plan(&Request { dimension: dimension.into(), ..Request::default() }).unwrap();
        find_source(&plan, "final").file.replace("shaders/", "").replace("final.fsh", "")
    })
}

#[test]
fn uses_root_programs_when_dimension_has_no_directory() {
    assert_eq!(
        get_dimension_directories(&[("final.fsh", MINIMAL_SHADER), ("world1/final.fsh", MINIMAL_SHADER)]),
        ["", "", "world1/", ""]
    );
    assert_eq!(
        get_dimension_directories(&[
            ("world0/final.fsh", MINIMAL_SHADER),
            ("world-1/final.fsh", MINIMAL_SHADER)
        ]),
        ["world0/", "world-1/", "world0/", "world0/"]
    );
    let plan = build_plan(&[("composite.fsh", MINIMAL_SHADER), ("world0/final.fsh", MINIMAL_SHADER)]);
    assert!(plan.programs.iter().all(|program| program.name != "composite"));
}

#[test]
fn selects_directory_from_dimension_properties() {
    let mut files = vec![
        ("final.fsh", MINIMAL_SHADER),
        ("world0/final.fsh", MINIMAL_SHADER),
        ("dark/final.fsh", MINIMAL_SHADER),
    ];
    files.push(("dimension.properties", "dimension.dark = the_nether \\\n minecraft:the_end"));
    assert_eq!(get_dimension_directories(&files), ["", "dark/", "dark/", ""]);
    files[3].1 = "dimension.world0 = *\ndimension.dark = mod:moon";
    assert_eq!(get_dimension_directories(&files), ["world0/", "world0/", "world0/", "dark/"]);
    files[3].1 = "dimension.world0 = * the_end\ndimension.dark = the_end *\ndimension.missing = *";
    assert_eq!(get_dimension_directories(&files), ["dark/"; 4]);
}

#[test]
fn reads_zero_and_one_as_booleans() {
    let plan = build_plan(&[
        ("composite1.fsh", generate_shader(&[], "6")),
        ("final.fsh", generate_shader(&["colortex6"], "0")),
        ("shaders.properties", "flip.composite1.colortex6=0\nseparateAo=1\noldHandLight=0".into()),
    ]);
    assert_eq!(format_warnings(&plan), [""; 0]);
    assert_eq!(format_reads(&plan, "final"), "colortex6");
    assert!(plan.settings.separate_ao && !plan.settings.old_hand_light);
}

#[test]
fn splits_entry_at_first_separator() {
    for separator in ["=", " = ", ":", " : ", " ", "\t"] {
        let plan = build_plan(&[("shaders.properties", format!("uniform.bool.a{separator}1 == 2"))]);
        assert_eq!(plan.custom_uniforms[0].expression, "1 == 2", "{separator:?}");
    }
}
