//! Warnings about mistakes that do not prevent a pack from loading.

use crate::support::*;

#[test]
fn suggests_valid_key_for_misspelled_one() {
    let cases = [
        ("seperateAo", "separateAo"),
        ("oldlighting", "oldLighting"),
        ("vignete", "vignette"),
        ("alphatest.gbuffers_water", "alphaTest.gbuffers_water"),
        ("program.composite.enable", "program.composite.enabled"),
        ("program.world0/compsite3_a.enabled", "program.world0/composite3_a.enabled"),
        ("blend.gbuffer_water", "blend.gbuffers_water"),
        ("unifrom.float.x", "uniform.float.x"),
    ];
    for (key, expected) in cases {
        let plan = build_plan(&[("shaders.properties", format!("shadowPlayer=true\n{key}=off"))]);
        let message = format!("ignoring unknown property \"{key}\"; did you mean \"{expected}\"?");
        assert_eq!(format_warnings(&plan), [format!("warning: shaders/shaders.properties:2: {message}")]);
        assert_eq!((plan.ignored, plan.unknown_keys), (vec!["shadowPlayer".into()], vec![key.into()]));
    }
}

#[test]
fn lists_key_of_another_mod_without_warning() {
    let properties = "othermod.quality=high\nblend.dh_water=off\nflip.deferred_pre.colortex1=true";
    let plan = build_plan(&[("shaders.properties", properties)]);
    assert_eq!((format_warnings(&plan), plan.unknown_keys), (vec![], vec!["othermod.quality".into()]));
}

fn check_varyings(vertex: &str, fragment: &str) -> Vec<String> {
    format_warnings(&build_plan(&[("final.vsh", vertex), ("final.fsh", fragment)]))
}

#[test]
fn reports_fragment_input_that_is_not_written() {
    let cases = [
        ("void main() {}", "varying vec4 tint;", "tint"),
        ("out vec4 tint; void unused() { tint = vec4(1); } void main() {}", "flat in vec4 uv, tint;", "tint"),
        ("out A { vec4 x; } a; void main() { a.x = vec4(1); }", "in B { vec4 tint; };", "tint"),
        ("void main() { gl_Position = gl_Color; }", "", "gl_Color"),
    ];
    for (vertex, declaration, name) in cases {
        let fragment = format!("{declaration} void main() {{ gl_FragColor = {name}; }}");
        let message =
            format!("the fragment input {name} reads zero, because shaders/final.vsh does not write it");
        assert_eq!(check_varyings(vertex, &fragment), [format!("warning: shaders/final.fsh:1: {message}")]);
    }
}

#[test]
fn accepts_fragment_input_that_is_written_or_unread() {
    let cases = [
        ("out vec4 a; void set(out vec4 x) {} void main() { set(a); }", "in vec4 a; void main() { use(a); }"),
        ("void main() {}", "in vec4 a; void unused() { use(a); } void main() {}"),
        ("void main() {}", "in vec4 a; void main() { vec4 a = vec4(1); use(a); }"),
        ("out A { vec4 x; } a; void main() { a.x = y; }", "in A { vec4 x; } b; void main() { use(b.x); }"),
        (
            "layout(location = 0) out vec4 a; void main() { a = y; }",
            "layout(location = 0) in vec4 b; void main() { use(b); }",
        ),
    ];
    for (vertex, fragment) in cases {
        assert_eq!(check_varyings(vertex, fragment), [""; 0], "{fragment}");
    }
}
