//! Programs that exceed a limit are rejected, and programs just within the limits translate.

use gdiris_pack::Format;
use gdiris_pack::plan::Bindings;

use super::{VERTEX_SHADER, translate_to_godot, translate_to_vulkan};

fn translate_with_both_backends(fragment: &str) -> [Result<(), String>; 2] {
    let results = [
        translate_to_godot(VERTEX_SHADER, fragment, &Bindings::default()).map(drop),
        translate_to_vulkan(fragment, &[Format::RGBA8]).map(drop),
    ];
    results.map(|result| result.map_err(|error| error.to_string()))
}

fn assert_rejected(fragment: &str, expected_message: &str) {
    for result in translate_with_both_backends(fragment) {
        let message = result.unwrap_err();
        assert!(message.starts_with("error: a.") && message.contains(expected_message), "{message}");
    }
}

fn wrap_in_main(statements: &str) -> String {
    format!("uniform float u; void main() {{ float x = u; {statements} gl_FragColor = vec4(x); }}")
}

/// Returns programs that each nest or chain one construct `length` times.
fn create_chain_programs(length: usize) -> [String; 9] {
    [
        format!("x = x{};", " + u".repeat(length)),
        format!("x = {}u;", "- ".repeat(length)),
        format!("{}u;", "x = ".repeat(length)),
        format!("x = (u{});", ", x".repeat(length)),
        format!("x = u{};", ".x".repeat(length)),
        format!("x = {}u;", "true ? x : ".repeat(length / 2)),
        format!("{}x++;", "if (u > x) ".repeat(length)),
        format!("{}x++;", "for (; u > x;) ".repeat(length)),
        format!("{}x++;", "if (u > x) { x = 1.0; } else ".repeat(length)),
    ]
    .map(|statements| wrap_in_main(&statements))
}

#[test]
fn limits_length_of_operator_and_statement_chains() {
    for fragment in create_chain_programs(1000) {
        assert_eq!(translate_with_both_backends(&fragment), [Ok(()), Ok(())], "{}", &fragment[..90]);
    }
    for fragment in create_chain_programs(200_000) {
        assert_rejected(&fragment, "more than 1024 deep");
    }
}

#[test]
fn rejects_deep_brackets_and_nested_chains() {
    for (open, close) in [("(", ")"), ("sin(", ")"), ("{", ";}")] {
        assert_rejected(
            &wrap_in_main(&format!("{}u{};", open.repeat(100_000), close.repeat(100_000))),
            "more than 128 deep",
        );
    }
    let nested_chains =
        format!("x = {}u{};", "(".repeat(100), format!("{})", " + u".repeat(1000)).repeat(100));
    assert_rejected(&wrap_in_main(&nested_chains), "more than 1024 deep");
}

#[test]
fn accepts_long_flat_lists() {
    let numbers = vec!["-1.0"; 20_000].join(", ");
    let statements = format!(
        "float a[] = {{{numbers}}}, b[] = float[]({numbers}); {}",
        "x += a[int(u)] + b[1];".repeat(5000)
    );
    assert_eq!(translate_with_both_backends(&wrap_in_main(&statements)), [Ok(()), Ok(())]);
}

#[test]
fn rejects_oversized_types() {
    assert_rejected(&wrap_in_main("float a[2000000000];"), "too large");
    assert_rejected(&wrap_in_main("mat4 a[60000][60000][60000][60000][60000];"), "too large");
    assert_rejected(&wrap_in_main("x = float[2000000000](1.0)[0];"), "too large");
    let nested: String =
        (0..100).map(|index| format!("struct S{} {{ S{index} a, b; }};", index + 1)).collect();
    assert_rejected(&format!("struct S0 {{ int a; }}; {nested} void main() {{}}"), "too large");
    let nested: String = (0..100).map(|index| format!("struct S{} {{ S{index} a; }};", index + 1)).collect();
    assert_rejected(&format!("struct S0 {{ int a; }}; {nested} void main() {{}}"), "more than 32 deep");
    assert_rejected("in vec4 v[60000]; void main() {}", "too large");
}

#[test]
fn bounds_copying_of_constants_functions_and_globals() {
    let concatenate = |count: usize, text: &dyn Fn(usize) -> String| (0..count).map(text).collect::<String>();
    let doubling = concatenate(17, &|index| {
        format!(
            "struct S{m} {{ S{index} a, b; }}; const S{m} c{m} = S{m}(c{index}, c{index});",
            m = index + 1
        )
    });
    let copies = concatenate(4000, &|index| format!("const S17 copy{index} = c17;"));
    let constants =
        format!("struct S0 {{ int a; }}; const S0 c0 = S0(1); {doubling} {copies} void main() {{}}");
    assert_eq!(translate_with_both_backends(&constants), [Ok(()), Ok(())]);

    let samplers = concatenate(2000, &|index| format!("uniform sampler2D s{index};"));
    let calls = concatenate(2000, &|index| format!("f(s{index});"));
    let body = "gl_FragColor += texture(s, vec2(0));".repeat(2000);
    assert_rejected(
        &format!("{samplers} void f(sampler2D s) {{ {body} }} void main() {{ {calls} }}"),
        "take samplers",
    );

    let globals = concatenate(4000, &|index| format!("float g{index};"));
    let uses = concatenate(4000, &|index| format!("gl_FragColor += g{index};"));
    let fragment = format!("{globals} void f() {{ {uses} }} void main() {{ {} }}", "f();".repeat(50_000));
    assert!(
        translate_with_both_backends(&fragment)[0]
            .as_ref()
            .is_err_and(|error| error.contains("globals to pass"))
    );
}

#[test]
fn rejects_recursive_deep_and_exponential_calls() {
    assert_rejected("void a(); void b() { a(); } void a() { b(); } void main() { a(); }", "calls itself");
    let create_call_chain = |depth: usize, calls: usize| {
        let functions: String = (0..depth)
            .map(|index| format!("void f{}() {{ {} }}", index + 1, format!("f{index}();").repeat(calls)))
            .collect();
        format!("void f0() {{ discard; }} {functions} void main() {{ f{depth}(); }}")
    };
    assert_rejected(&create_call_chain(20_000, 1), "more than 128 calls");
    assert_rejected(&create_call_chain(60, 2), "more than 262144 calls");
}

#[test]
fn handles_mutated_programs_without_internal_error() {
    let valid = "struct S { vec2 a [ 2 ] ; } ; uniform mat2x3 m ; in vec4 c ; const int N = 2 ; out vec4 o ; \
        S f ( inout S s , int i ) { switch ( i ) { case N : s . a [ i ] . yx ++ ; default : break ; } return s ; } \
        void main ( ) { S s = S ( vec2 [ ] ( c . xy , vec2 ( 1 ) ) ) ; for ( int i = 0 ; i < N ; i ++ ) \
        o . xyz += m * f ( s , i ) . a [ 1 ] ; o = s == s ? max ( o , 0 ) : - c ; }";
    assert_eq!(translate_with_both_backends(valid), [Ok(()), Ok(())]);
    let tokens: Vec<_> = valid.split_whitespace().collect();
    for index in 0..tokens.len() {
        for replacement in ["", "void", "s", "m", "main ( )", "N", "[ ]", "1.5", "é"] {
            let mut mutated = tokens.clone();
            mutated[index] = replacement;
            let mutated = mutated.join(" ");
            if let Err(error) = translate_to_godot(VERTEX_SHADER, &mutated, &Bindings::default()) {
                assert!(!error.message.contains("the translator failed"), "{mutated}");
            }
        }
    }
}
