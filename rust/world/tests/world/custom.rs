use glam::{Quat, Vec3, vec3};

use crate::{UniformsFixture, assert_scalar_near, assert_vector_near};

fn evaluate_definitions(lines: &str) -> UniformsFixture {
    let mut fixture = UniformsFixture::from_definitions(lines);
    assert_eq!(fixture.warnings, []);
    fixture.advance(0.0);
    fixture
}

const EXPRESSIONS: &[(&str, f64)] = &[
    ("1 + 2 * 3 - 4 - -1", 4.0),
    ("8 / 4 / 2 + 1 / 2", 1.5),
    ("worldTime / 24000", 0.25),
    ("1 < 2 == 2 > 1 || false && false", 1.0),
    ("!true || 1 != 1 || 2 <= 1 || 1 >= 2", 0.0),
    (".5 + 1. + 2.5e-1 + 1E+1 + 0.25f", 12.0),
    ("-7 % 3", -1.0),
    ("fmod(-7, 3)", 2.0),
    ("sin(pi / 2) + cos(torad(60)) + tan(radians(45))", 2.5),
    ("todeg(asin(0.5) + acos(0.5) + atan(1))", 135.0),
    ("degrees(atan(1, -1) + atan2(-1, 0))", 45.0),
    ("log(exp(2)) + log(2, 8) + log2(exp2(4)) + log10(exp10(5))", 14.0),
    ("pow(2, 3) + sqrt(9) + abs(-1)", 12.0),
    ("sign(-3) + signum(0)", -1.0),
    ("floor(-1.5) + ceil(1.25) + round(2.5) + frac(-0.25)", 3.75),
    ("min(3, 1, 2) + max(4, 6, 5) + clamp(9, 0, 2)", 9.0),
    ("mix(10, 20, 0.25) + lerp(0.5, 2, 4)", 15.5),
    ("edge(2, 2) + 2 * edge(3, 2)", 1.0),
    ("between(2, 1, 2) && !between(3, 1, 2) && equals(1, 1.5, 0.5) && !equals(1, 2, 0.5)", 1.0),
    ("in(worldTime, 1, 6000) && !in(worldTime, 1, 2)", 1.0),
    ("if(worldTime < 10, 1, worldTime < 7000, 2, true, 3, 4) + ifb(false, 10, 20)", 22.0),
    ("if(rainStrength > 0, 1 / rainStrength, 5)", 5.0),
    ("print(1, 100, 7)", 7.0),
    ("eyeBrightness.y + eyeBrightness.g + eyeBrightness.t + eyeBrightness.1 + eyeBrightness.x", 960.0),
    ("near == 0.05 && biome_precipitation == PPT_RAIN", 1.0),
];

#[test]
fn evaluates_expressions_as_documented() {
    for &(expression, expected) in EXPRESSIONS {
        let actual = evaluate_definitions(&format!("float x = {expression}")).get_scalar("x");
        assert!((actual - expected).abs() < 1e-5, "{expression}: expected {expected}, got {actual}");
    }
}

#[test]
fn converts_values_to_declared_type() {
    let fixture = evaluate_definitions(
        "int a = -7 / 2\nbool b = 0.5\nint packed = 65536 * viewHeight + 1281\nvec3 v = 2",
    );
    assert_eq!(["a", "b", "packed"].map(|name| fixture.get_scalar(name)), [-3.0, 1.0, 47_187_201.0]);
    assert_eq!(fixture.get_vector("v"), Vec3::splat(2.0));
}

#[test]
fn evaluates_vectors_componentwise_with_forward_references() {
    let fixture = evaluate_definitions(
        "vec3 a = clamp(abs(b) * 2 + vec3(c, 1), 0, 7)\nvec3 b = vec3(-1, 2, -4)\nvec2 c = vec2(b.y, 0)",
    );
    assert_eq!(fixture.get_vector("a"), vec3(4.0, 4.0, 7.0));
}

#[test]
fn indexes_matrices_in_column_major_order() {
    let mut fixture = UniformsFixture::from_definitions(
        "float w = gbufferProjection.2.3\nvec4 back = gbufferModelViewInverse.2",
    );
    fixture.camera.rotation = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    assert_eq!(fixture.advance(0.0).get_scalar("w"), -1.0);
    assert_vector_near(fixture.get_vector("back"), Vec3::X);
}

#[test]
fn overrides_standard_uniform_except_in_own_expression() {
    let mut fixture = evaluate_definitions("float other = far + 1\nfloat far = far / 2");
    fixture.advance(0.1);
    assert_eq!([fixture.get_scalar("far"), fixture.get_scalar("other")], [96.0, 97.0]);
}

#[test]
fn ignores_only_invalid_definitions_and_their_dependents() {
    let mut fixture = UniformsFixture::from_definitions(
        "float bad = nope\nfloat reader = bad\nfloat good = 2\nfloat far = (\nfloat a = b\nfloat b = a",
    );
    let lines: Vec<_> =
        fixture.warnings.iter().map(|warning| warning.location.as_ref().unwrap().line).collect();
    assert_eq!(lines, [1, 2, 4, 6, 5]);
    assert_eq!(
        fixture.warnings[0].to_string(),
        "warning: shaders/shaders.properties:1: custom uniform `bad` is ignored: \
         `nope` is not a uniform, variable or constant"
    );
    fixture.advance(0.0);
    assert_eq!([fixture.get_scalar("good"), fixture.get_scalar("far")], [2.0, 192.0]);
    assert_eq!(["bad", "reader", "a", "b"].map(|name| fixture.uniforms.slot(name)), [None; 4]);
}

#[test]
fn reports_cause_of_invalid_expression() {
    let deeply_nested = "(".repeat(100_000);
    let cases = [
        ("", "expected a value, found the end of the line"),
        ("1 2", "found `2`"),
        ("1 § 2", "found `§`"),
        ("1.2.3", "is not a number"),
        ("min(1 2)", "expected `,` or `)`"),
        ("cosh(1)", "unknown function `cosh`"),
        ("if(true, 1, false, 2)", "does not take 4 arguments"),
        ("sunPosition", "expected 1 components, found 3"),
        ("sunPosition.w", "is not a component"),
        ("gbufferModelView", "is a matrix"),
        (&deeply_nested, "nesting depth exceeds"),
    ];
    for (expression, expected_substring) in cases {
        let message =
            &UniformsFixture::from_definitions(&format!("float x = {expression}")).warnings[0].message;
        assert!(message.contains(expected_substring), "{message}");
    }
}

#[test]
fn compiles_long_sums_and_dependency_chains_without_stack_overflow() {
    assert_eq!(
        evaluate_definitions(&format!("float x = 0{}", " + far".repeat(20_000))).get_scalar("x"),
        3_840_000.0
    );
    let chain: String = (0..20_000).map(|index| format!("int v{index} = v{} + 1\n", index + 1)).collect();
    assert_eq!(evaluate_definitions(&(chain + "int v20000 = 0")).get_scalar("v0"), 20_000.0);
}

#[test]
fn compiles_many_forward_references_in_linear_time() {
    let sum: String = (0..50_000).map(|index| format!(" + v{index}")).collect();
    let terms: String = (0..50_000).map(|index| format!("\nint v{index} = 2")).collect();
    assert_eq!(evaluate_definitions(&format!("int x = 0{sum}{terms}")).get_scalar("x"), 100_000.0);
}

#[test]
fn initializes_smooth_to_target_and_keeps_state_per_call() {
    let mut fixture = evaluate_definitions(
        "float plain = smooth(rainStrength)
         float timed = smooth(rainStrength, 0.5)
         float with_id = smooth(1, rainStrength)
         float same_id = smooth(1, 4 - 4 * rainStrength, 0, 1)",
    );
    let names = ["plain", "timed", "with_id", "same_id"];
    assert_eq!(names.map(|name| fixture.get_scalar(name)), [0.0, 0.0, 0.0, 4.0]);
    fixture.world.rain = 1.0;
    fixture.advance(0.1);
    for (name, expected) in names.into_iter().zip([0.5, 0.75, 0.5, 2.0]) {
        assert_scalar_near(fixture.get_scalar(name), expected);
    }
    fixture.world.rain = 0.0;
    assert_eq!(fixture.advance(0.1).get_scalar("same_id"), 4.0);
}

#[test]
fn generates_deterministic_random_numbers_within_range() {
    let generate_samples = || {
        let mut fixture = evaluate_definitions("vec3 r = vec3(random(), random(5, 6), randomInt(-2, 2))");
        (0..200).map(|_| fixture.advance(0.0).get_vector("r")).collect::<Vec<_>>()
    };
    let samples = generate_samples();
    assert_eq!(samples, generate_samples());
    let [low, high] = [Vec3::min, Vec3::max].map(|select| samples.iter().copied().reduce(select).unwrap());
    assert!(low.cmpge(vec3(0.0, 5.0, -2.0)).all() && low.cmplt(vec3(0.1, 5.1, -1.0)).all());
    assert!(high.cmple(vec3(1.0, 6.0, 1.0)).all() && high.cmpgt(vec3(0.9, 5.9, 0.0)).all());
}
