//! Macros, conditionals, includes and the line map.

use crate::support::*;

fn expand_source(source: &str) -> String {
    find_source(&build_plan(&[("final.fsh", source)]), "final").text.trim_end().into()
}

fn evaluate_condition(condition: &str) -> bool {
    let plan = build_plan(&[(
        "final.fsh",
        format!("#define HALF 0.5\n#define EMPTY\n#if {condition}\nyes\n#endif"),
    )]);
    assert_eq!(format_warnings(&plan), [""; 0]);
    find_source(&plan, "final").text == "yes\n"
}

#[test]
fn expands_macros_as_in_c() {
    for (source, expected) in [
        ("#define A B\n#define B 2\nA", "2"),
        ("#define A A + 1\nA", "A + 1"),
        ("#define f(x) (x * x)\nf(f(2))", "((2 * 2) * (2 * 2))"),
        ("#define f(a, b) b a\nf((1, 2), 3)", "3 (1, 2)"),
        ("#define f(x) x\nf + 1", "f + 1"),
        ("#define f() 7\n#define g f\ng()", "7"),
        ("#define f (x)\nf", "(x)"),
        ("#define f(x) x f\nf(1)(2)", "1 f(2)"),
        ("#define N 4\n#define raw(n) tex##n\n#define tex(n) raw(n)\nraw(N) tex(N)", "texN tex4"),
        ("#define join(a, b) x a##b\njoin(, y)", "x y"),
        ("#define MINUS -1\n2-MINUS", "2- -1"),
        ("#define LONG 1 + \\\n 2\nLONG", "1 + 2"),
        ("#define A 1\n#undef A\nA", "A"),
        ("#define f(a, b) a + b\nf(1,\n#ifdef X\n2\n#else\n3\n#endif\n)", "1 + 3"),
        ("#define e 3\n1e-5 1.e5 0x1e+e", "1e-5 1.e5 0x1e+3"),
        ("#version 330\n__VERSION__ __LINE__", "330 2"),
        ("a/* x */b // c\n/* \n#define d\n*/ d", "a b\nd"),
    ] {
        assert_eq!(expand_source(source), expected, "{source}");
    }
}

#[test]
fn evaluates_floats_and_all_operators_in_conditions() {
    for condition in [
        "HALF > 0.25 && HALF < 1",
        "1.0f == 1 && 7 / 2 == 3 && 7.0 / 2 == 3.5 && 7 % 4 == 3",
        "defined EMPTY && defined(HALF) && !defined MISSING && !MISSING",
        "1 + 2 * 3 == 7 && (1 << 4 | 1) == 0x11 && (6 & 3 ^ 1) == 3 && ~0 == -1 && 010 == 8u",
        "0 ? 0 : 1",
        "1 || 1 / 0",
        "MC_VERSION >= 12100 && defined IS_IRIS && MC_RENDER_STAGE_SUN == 4",
    ] {
        assert!(evaluate_condition(condition), "{condition}");
        assert!(!evaluate_condition(&format!("!({condition})")), "{condition}");
    }
}

#[test]
fn takes_only_first_true_branch() {
    assert_eq!(
        expand_source("#if 0\na\n#if 1\nb\n#else\nc\n#endif\n#elif 1\nd\n#elif 1\ne\n#else\nf\n#endif"),
        "d"
    );
}

#[test]
fn ignores_errors_in_inactive_branches() {
    assert_eq!(
        expand_source("#if 0\n#include \"missing\"\n#error no\n#nonsense\n#if (\n#endif\n#endif\nok"),
        "ok"
    );
}

#[test]
fn warns_about_malformed_conditionals() {
    let plan = build_plan(&[("final.fsh", "a\n#endif\n#if 1 +\nb\n#endif\n#if 1\nc")]);
    assert_eq!(find_source(&plan, "final").text, "a\nc\n");
    assert_eq!(
        plan.warnings.iter().map(|warning| warning.location.as_ref().unwrap().line).collect::<Vec<_>>(),
        [2, 3, 6]
    );
}

#[test]
fn keeps_rest_of_file_after_conditional_without_operand() {
    for (source, expected_text, expected_warning) in [
        ("a\n#ifdef\nb", "a\nb\n", "final.fsh:2: ignoring a conditional with no operand"),
        (
            "#if 1\n#if\na\n#else\nb\n#endif\nc",
            "a\nc\n",
            "final.fsh:2: ignoring a conditional with no operand",
        ),
        ("#ifdef\na\n#endif\nb", "b\n", "final.fsh:1: this conditional has no operand; treating it as false"),
    ] {
        let plan = build_plan(&[("final.fsh", source)]);
        assert_eq!(find_source(&plan, "final").text, expected_text);
        assert_eq!(plan.warnings.len(), 1);
        assert_contains(&plan.warnings[0], expected_warning);
    }
    assert_eq!(expand_source("#if 0\n#ifdef\na\n#endif\nb"), "b");
}

#[test]
fn reads_version_and_extensions_from_include() {
    let header = "#version 430 compatibility\n#extension GL_A : enable\n#extension GL_B : disable\n#if 0\n#extension GL_C : require\n#endif";
    let plan = build_plan(&[("final.fsh", "#include \"header.glsl\""), ("header.glsl", header)]);
    let source = find_source(&plan, "final");
    assert_eq!((source.version, source.extensions.join(" "), source.text.as_str()), (430, "GL_A".into(), ""));
}

#[test]
fn resolves_relative_and_absolute_includes() {
    let plan = build_plan(&[
        (
            "world0/final.fsh",
            "#include \"/lib/a.glsl\"\n#include \"/../shaders/c d.glsl\"\n#include \"..\\lib//b.glsl\" // why",
        ),
        ("lib/a.glsl", "a\n#include \"b.glsl\""),
        ("lib/b.glsl", "b"),
        ("c d.glsl", "c"),
    ]);
    assert_eq!(find_source(&plan, "final").text, "a\nb\nc\nb\n");
}

#[test]
fn falls_back_to_case_insensitive_include() {
    let plan = build_plan(&[
        ("final.fsh", "#include \"/lib/utility.glsl\"\n#include \"A.glsl\""),
        ("lib/Utility.glsl", "found"),
        ("A.glsl", "upper"),
        ("a.glsl", "lower"),
    ]);
    assert_eq!(find_source(&plan, "final").text, "found\nupper\n");
    assert_eq!(plan.warnings.len(), 1);
    assert_contains(&plan.warnings[0], "shaders/final.fsh:1: \"/lib/utility.glsl\" differs in letter case");
}

#[test]
fn reports_file_line_and_include_chain() {
    let error = expect_error(&[
        ("composite.fsh", "\n\n\n#include \"/lib/fog.glsl\""),
        ("lib/fog.glsl", "/*\n*/\n#include \"/lib/Noise.glsl\""),
    ]);
    assert_eq!(
        error.to_string(),
        "error: shaders/lib/fog.glsl:3: cannot find \"/lib/Noise.glsl\"\n  included from shaders/composite.fsh:4"
    );
    assert!(!error.is_unsupported);
}

#[test]
fn reports_error_directive_as_warning() {
    let plan = build_plan(&[("final.fsh", "\n#error Needs shadows")]);
    assert_eq!(format_warnings(&plan), ["warning: shaders/final.fsh:2: #error Needs shadows"]);
}

#[test]
fn warns_about_invalid_macro_name() {
    let plan = build_plan(&[("final.fsh", "#define 2D\n#ifdef 2D\nflat\n#endif\nrest")]);
    assert_eq!(find_source(&plan, "final").text, "rest\n");
    assert_eq!(format_warnings(&plan), ["warning: shaders/final.fsh:1: invalid macro definition \"2D\""]);
}

#[test]
fn accepts_include_with_missing_quote() {
    let plan = build_plan(&[("final.fsh", "#include /a.glsl\"\n#include \"/a.glsl"), ("a.glsl", "a")]);
    assert_eq!(find_source(&plan, "final").text, "a\na\n");
}

#[test]
fn does_not_expand_format_name_in_comment() {
    let formats = "#define RGBA32F 0\n#define MINE RG16\n/*\nconst int colortex0Format = RGBA32F;\n\
        const int colortex1Format = MINE;\n*/\n";
    let plan =
        build_plan(&[("final.fsh", formats.to_owned() + &generate_shader(&["colortex0", "colortex1"], "0"))]);
    assert_eq!(
        ["colortex0", "colortex1"].map(|name| find_texture(&plan, name).format.name),
        ["RGBA32F", "RG16"]
    );
}

#[test]
fn rejects_invalid_directives_and_macro_calls() {
    assert_contains(&expect_error(&[("final.fsh", "#defin X")]), "final.fsh:1: invalid directive");
    assert_contains(
        &expect_error(&[("final.fsh", "#define f(a) a\n\nf(1, 2)")]),
        "final.fsh:3: macro f takes 1",
    );
    assert_contains(
        &expect_error(&[("final.fsh", "#define f(a) a\nf(1")]),
        "final.fsh:2: the call to macro f",
    );
}

#[test]
fn removes_unreachable_functions_and_preserves_line_map() {
    let library = "float unused(float x);\nfloat unused(float x) { return x; }\nfloat early() { return 1.0; }\n\
        struct S { float a; };\nfloat start = early();\nfloat[2] used() { return float[2](start, 0.0); }";
    let plan = build_plan(&[
        ("final.fsh", "#include \"a.glsl\"\n\nvoid main() {\n  used();\n}"),
        ("a.glsl", library),
    ]);
    let source = find_source(&plan, "final");
    assert!(!source.text.contains("unused") && source.text.starts_with("float early()"), "{}", source.text);
    let locations: Vec<_> = (1..)
        .map_while(|line| source.locate(line))
        .map(|location| (location.line, location.included_from.is_some()))
        .collect();
    assert_eq!(locations, [(3, true), (4, true), (5, true), (6, true), (3, false), (4, false), (5, false)]);
}

#[test]
fn returns_same_constants_as_macros() {
    for name in ["BIOME_SWAMP", "CAT_NETHER", "PPT_SNOW", "MC_RENDER_STAGE_TERRAIN_TRANSLUCENT"] {
        assert_eq!(expand_source(name), gdiris_pack::find_constant(name).unwrap().to_string());
    }
    assert_eq!(
        ["PPT_RAIN", "CAT_NETHER", "CAT_DOG"].map(gdiris_pack::find_constant),
        [Some(1), Some(16), None]
    );
}
