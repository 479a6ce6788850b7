//! Options, profiles, screens, labels and saved choices.

use gdiris_pack::options::{OptionKind, ScreenItem};
use gdiris_pack::{Choices, Pack, Request};

use crate::support::*;

const SETTINGS: &str = "\
#define BLOOM // Glow
// #define FOG
#define UNTESTED
#define QUALITY 2 // [1 2 3] Steps
#define GAIN 0.75 // Brightness [0.5 1.0]
#define FIXED 4
const int shadowMapResolution = 1024; // [512 1024]
const bool shadowtex0Nearest = false;
const float mine = 1.0; // [1.0 2.0]
";

const FINAL: &str = "#include \"settings.glsl\"\nvoid main() {\n#ifdef BLOOM\nbloom\n#endif\n#ifndef FOG\nclear\n#endif\nQUALITY GAIN\n}";

fn build_sample_pack(properties: &str) -> Pack {
    build_pack(&[
        ("settings.glsl", SETTINGS),
        ("final.fsh", FINAL),
        ("composite.fsh", "#define QUALITY 2 // [1 2 3]\nQUALITY"),
        ("never_included.glsl", "#define ORPHAN 1 // [1 2]"),
        ("shaders.properties", properties),
    ])
}

fn get_main_body(plan: &gdiris_pack::FramePlan) -> String {
    find_source(plan, "final").text.split(['{', '}']).nth(1).unwrap().trim().replace('\n', " ")
}

#[test]
fn names_option_that_removes_unsupported_feature() {
    let decoys: String = (0..40).map(|index| format!("#define DECOY_{index} 1 // [0 1]\n")).collect();
    let shader = format!(
        "{decoys}#define REFLECTIONS 2 // [-1 0 2]\n#if REFLECTIONS != 0\nuniform samplerCube sky;\n#endif\nvoid main() {{ use(sky); }}"
    );
    let pack = build_pack(&[("final.fsh", shader)]);
    let request = Request::default();
    let error = pack.plan(&request).unwrap_err();
    let message = pack.add_remedy(error.clone(), &request, |_| true).message;
    assert!(message.ends_with("; the pack runs with the option REFLECTIONS=0"), "{message}");
    assert_eq!(pack.add_remedy(error.clone(), &request, |_| false), error);
}

#[test]
fn finds_switch_value_and_const_options() {
    let pack = build_sample_pack("sliders = GAIN BLOOM");
    let actual: Vec<_> = (pack.options().options.iter())
        .map(|option| {
            (
                option.name.as_str(),
                option.kind,
                option.default.as_str(),
                option.values.join(" "),
                option.is_slider,
            )
        })
        .collect();
    assert_eq!(
        actual,
        [
            ("QUALITY", OptionKind::Value, "2", "1 2 3".into(), false),
            ("BLOOM", OptionKind::Switch, "true", "false true".into(), false),
            ("FOG", OptionKind::Switch, "false", "false true".into(), false),
            ("GAIN", OptionKind::Value, "0.75", "0.5 1.0 0.75".into(), true),
            ("shadowMapResolution", OptionKind::Const, "1024", "512 1024".into(), false),
            ("shadowtex0Nearest", OptionKind::Const, "false", "false true".into(), false),
        ]
    );
    assert_eq!(pack.options().option("GAIN").unwrap().comment, "Brightness");
    assert_eq!(serde_json::to_value(pack.options()).unwrap()["options"][1]["kind"], "switch");
}

#[test]
fn strips_commas_between_values() {
    let pack = build_pack(&[("final.fsh", "#define TINT vec2(0,1) // [vec2(0,1), vec2(1,0) , ZERO]\nTINT")]);
    assert_eq!(pack.options().option("TINT").unwrap().values, ["vec2(0,1)", "vec2(1,0)", "ZERO"]);
}

#[test]
fn applies_value_in_every_file_and_preserves_line_numbers() {
    let pack = build_sample_pack("");
    assert_eq!(get_main_body(&plan_with_options(&pack, "")), "bloom clear 2 0.75");
    let plan = plan_with_options(&pack, "BLOOM=false, FOG=true, QUALITY=3, GAIN=1, shadowMapResolution=512");
    assert_eq!(
        (get_main_body(&plan).as_str(), find_source(&plan, "composite").text.as_str()),
        ("3 1.0", "3\n")
    );
    assert_eq!(
        (plan.settings.shadow.resolution, find_source(&plan, "final").locate(1).unwrap().line),
        (512, 7)
    );
}

#[test]
fn ignores_unlisted_option_value() {
    for (name, value) in
        [("QUALITY", "9"), ("QUALITY", "1; evil()"), ("GAIN", "1.0\n#error"), ("BLOOM", "2"), ("FIXED", "5")]
    {
        let plan = build_sample_pack("")
            .plan(&Request { options: [(name.into(), value.into())].into(), ..Request::default() })
            .unwrap();
        assert_eq!(get_main_body(&plan), "bloom clear 2 0.75");
        assert_contains(&plan.warnings[0], name);
    }
}

#[test]
fn keeps_definition_with_different_default() {
    let source = "//#define A\n#if 0\n#define A\n#endif\n#ifdef A\non\n#endif\n#define N 1 // [1 2]\nN\n#define N 5 // [5]\nN";
    let plan = plan_with_options(&build_pack(&[("final.fsh", source)]), "A=true,N=2");
    assert_eq!(find_source(&plan, "final").text, "on\n2\n5\n");
}

const PROFILES: &str = "profile.LOW = !BLOOM QUALITY:1\tFOG GONE=1 !program.composite\n\
    profile.MID = profile.LOW \\\n GAIN=0.25 \\\n QUALITY=2\nprofile.HIGH = BLOOM QUALITY=2\nprofile.LOOP = profile.LOOP QUALITY=3";

#[test]
fn inherits_profiles_and_prefers_requested_values() {
    let request = Request {
        profile: Some("MID".into()),
        options: [("FOG".into(), "false".into())].into(),
        ..Request::default()
    };
    let plan = build_sample_pack(PROFILES).plan(&request).unwrap();
    assert_eq!(get_main_body(&plan), "clear 2 0.25");
    assert!(plan.programs.iter().all(|program| program.name != "composite"));
    assert_eq!(
        format_warnings(&plan),
        ["warning: shaders/shaders.properties:6: profile LOOP cannot inherit from LOOP"]
    );
}

#[test]
fn infers_profile_from_values() {
    let pack = build_sample_pack(PROFILES);
    let find_profile_name = |list: &str| {
        pack.options()
            .find_matching_profile(&list.parse::<Choices>().unwrap().0)
            .map(|profile| profile.name.as_str())
    };
    assert_eq!(
        ["", "BLOOM=false,QUALITY=1,FOG=true", "QUALITY=1"].map(find_profile_name),
        [Some("HIGH"), Some("LOW"), None]
    );
    assert!(
        plan_with_options(&pack, "BLOOM=false,QUALITY=1,FOG=true")
            .programs
            .iter()
            .all(|program| program.name != "composite")
    );
}

#[test]
fn lays_out_screens_and_expands_wildcard() {
    let pack = build_sample_pack(
        "profile.A = BLOOM\nscreen = <profile> <empty> [MORE] BLOOM [GONE]\nscreen.MORE = QUALITY GAIN * \nscreen.MORE.columns = 1",
    );
    let option = |name: &str| ScreenItem::Option(name.into());
    let main = &pack.options().screens[0];
    let more = pack.options().screen("MORE").unwrap();
    assert_eq!(
        main.items,
        [
            ScreenItem::Profile,
            ScreenItem::Empty,
            ScreenItem::Screen("MORE".into()),
            option("BLOOM"),
            ScreenItem::Empty
        ]
    );
    assert_eq!(
        more.items,
        ["QUALITY", "GAIN", "FOG", "shadowMapResolution", "shadowtex0Nearest"].map(option)
    );
    assert_eq!(
        (main.columns, more.columns, build_sample_pack("").options().screens[0].items.len()),
        (2, 1, 6)
    );
}

#[test]
fn strips_label_formatting_and_falls_back_to_english() {
    let english =
        "# note=x\noption.A = §cBloom§r\noption.A.comment=A = B\nvalue.B.0=Off\nsuffix.B=%%\nscreen.S=Sky";
    let pack = build_pack(&[("lang/en_US.lang", english), ("lang/de_de.lang", "screen.S=Himmel")]);
    let labels = pack.labels("de-AT");
    assert_eq!(
        [labels.option("A"), labels.option("B"), labels.screen("S"), labels.comment("A").unwrap()],
        ["Bloom", "B", "Himmel", "A = B"]
    );
    assert_eq!([labels.value("B", "0"), labels.value("B", "50")], ["Off", "50%"]);
    assert_eq!(pack.labels("../../x").screen("S"), "Sky");
}

#[test]
fn round_trips_choice_list() {
    assert_eq!(" B = false, A=1,".parse::<Choices>().unwrap().to_list(), "A=1,B=false");
    assert_contains(&"A=1,B".parse::<Choices>().unwrap_err(), "invalid option \"B\": expected NAME=value");
}
