//! Tests of the values that valid GLSL computes, and of the errors for invalid GLSL.

use crate::testing::{EMPTY_VERTEX_SHADER, compute_color, lower_fragment, lower_program};

fn evaluate_vec4(declarations: &str, expression: &str) -> Vec<f64> {
    compute_color(&lower_fragment(&format!(
        "{declarations}\nvoid main() {{ gl_FragColor = vec4({expression}); }}"
    )))
}

#[test]
fn parses_every_numeric_literal_form() {
    assert_eq!(
        evaluate_vec4("", "0x1e+1, 017, 0x80000000, 4294967295u >> 28"),
        [31.0, 15.0, -2_147_483_648.0, 15.0]
    );
    assert_eq!(evaluate_vec4("", "1.e1, .5f, 25E-2, 2.0lf"), [10.0, 0.5, 0.25, 2.0]);
    assert_eq!(evaluate_vec4("", "1.5.xxx, 1f"), [1.5, 1.5, 1.5, 1.0]);
}

#[test]
fn accepts_keywords_of_later_versions_as_identifiers() {
    let declarations = "
        struct material { float flat; };
        float sample = 1.0, buffer = 2.0, uint = 3.0, input, common, filter;;
        float smooth(material material) { return material.flat * uint; }";
    assert_eq!(
        evaluate_vec4(declarations, "sample, buffer, uint, smooth(material(2.0))"),
        [1.0, 2.0, 3.0, 6.0]
    );
}

#[test]
fn lowers_every_constructor_form() {
    let declarations = "ivec3 n = ivec3(1, 2, 3); mat2 m = mat2(5, 6, 7, 8);";
    assert_eq!(evaluate_vec4(declarations, "true, n.zy, n"), [1.0, 3.0, 2.0, 1.0]);
    assert_eq!(evaluate_vec4(declarations, "m + 1"), [6.0, 7.0, 8.0, 9.0]);
    assert_eq!(evaluate_vec4(declarations, "mat2(n * 2, 9)"), [2.0, 4.0, 6.0, 9.0]);
    assert_eq!(evaluate_vec4(declarations, "mat3(m)[1], float(m)"), [7.0, 8.0, 0.0, 5.0]);
}

#[test]
fn selects_overload_with_fewest_conversions() {
    let declarations = "
        float kind(float a, float b) { return 1.0; }
        float kind(int a, float b) { return 2.0; }
        float abs(bool b) { return 3.0; }
        void whole(out int n) { n = 4; }
        float converted() { float x; whole(x); return x; }
        uint big = 4294967295u;";
    assert_eq!(
        evaluate_vec4(declarations, "kind(1, 1), abs(true) + abs(-1), converted(), clamp(big, 0, 9) / 2"),
        [2.0, 4.0, 4.0, 4.0]
    );
}

#[test]
fn sizes_arrays_with_constant_expressions() {
    let declarations = "
        struct Size { int n; };
        const Size SIZES[] = Size[](Size(1), Size(int(length(vec2(3, 4)))));
        const int COUNT = SIZES[1].n * 2 + int(transpose(mat2(1, 2, 3, 4))[0].y);
        float table[COUNT], implied[];
        void mention() { implied[6] = 1.0; }";
    assert_eq!(
        evaluate_vec4(declarations, "table.length(), implied.length(), 7 / 2, -7 % 0 * 0"),
        [13.0, 7.0, 3.0, 0.0]
    );
}

#[test]
fn accepts_const_with_non_constant_initializer() {
    let declarations =
        "float seed = 2.0; float twice(float x) { return x * 2.0; } const float FOUR = twice(seed);";
    assert_eq!(evaluate_vec4(declarations, "FOUR"), [4.0; 4]);
}

#[test]
fn starts_variable_scope_after_initializer() {
    let declarations = "float x = 1.0; float f() { float x = x + 1.0; { float x = x * 3.0; return x; } }";
    assert_eq!(evaluate_vec4(declarations, "f()"), [6.0; 4]);
}

#[test]
fn reports_message_and_line_of_errors() {
    for (second_line, message) in [
        ("float x = ;", "syntax error: unexpected `;`"),
        ("float x = 1.0 @ 2.0;", "unexpected character '@'"),
        ("float x = 12abc;", "\"12abc\" is not a number"),
        ("float x = missing;", "\"missing\" is not declared"),
        ("int x = 1.5;", "cannot convert float to int"),
        ("vec2 x = vec2(1) + vec3(1);", "\"+\" does not apply to vec2 and vec3"),
        ("vec3 x = vec3(1, 2);", "vec3 takes 3 components, not 2"),
        ("float x = vec2(1).z;", "vec2 has no member \"z\""),
        ("float x[2]; x[2] = 1.0;", "index 2 is out of bounds for float[2]"),
        ("float x = dot(1.0);", "there is no function dot(float)"),
        ("float x; float x;", "\"x\" is declared twice"),
        ("gl_FragCoord.x = 1.0;", "\"gl_FragCoord\" is read-only"),
        ("int n = 2; float x[n];", "expected a constant integer expression"),
        ("float x = {1.0, 2.0};", "initializer list has 2 elements, but float accepts 0"),
        ("break;", "\"break\" is outside any loop or switch"),
    ] {
        let error =
            lower_program(EMPTY_VERTEX_SHADER, &format!("void main() {{\n{second_line}\n}}")).unwrap_err();
        assert_eq!(error, format!("error: a.fsh:2: {message}"));
    }
}

#[test]
fn rejects_stage_without_main() {
    assert_eq!(
        lower_program(EMPTY_VERTEX_SHADER, "").unwrap_err(),
        "error: a.fsh: there is no function \"main\""
    );
}
