//! Helpers for the unit tests of the front end and the transforms.

mod interpreter;

use gdiris_pack::Source;
use gdiris_pack::plan::{Bindings, Program, SamplerBinding, SamplerSource, SamplerState, Stages, TextureId};
pub use interpreter::{Interpreter, UNDEFINED};

use crate::ir::{Expr, MAT4, Module, StageKind, StatementKind, Storage, uvec, vec, visit_statements};
use crate::transform::ShaderInterface;
use crate::{front, valid};

pub const EMPTY_VERTEX_SHADER: &str = "void main() {}";

pub fn create_program(vertex: &str, fragment: &str) -> Program {
    let [vertex, fragment] =
        [("a.vsh", vertex), ("a.fsh", fragment)].map(|(file, text)| Source::from_text(file, 330, text));
    Program {
        name: "a".into(),
        built_in: false,
        requirements: Vec::new(),
        stages: Stages::new_raster(vertex, fragment),
    }
}

pub fn lower_program(vertex: &str, fragment: &str) -> Result<Module, String> {
    let program = create_program(vertex, fragment);
    let sources = program.stages.collect_sources();
    front::glsl::lower(&front::collect_stages(&program))
        .map_err(|error| error.into_diagnostic(&sources).to_string())
}

pub fn lower_stages(stages: &[(StageKind, &str)]) -> Module {
    let sources: Vec<_> = stages.iter().map(|(_, text)| Source::from_text("a.glsl", 430, text)).collect();
    let stages: Vec<_> = stages.iter().map(|&(kind, _)| kind).zip(&sources).collect();
    front::glsl::lower(&stages).unwrap()
}

pub fn lower_fragment(fragment: &str) -> Module {
    lower_program(EMPTY_VERTEX_SHADER, fragment).unwrap()
}

/// Runs every stage, and returns `gl_FragColor`.
pub fn compute_color(module: &Module) -> Vec<f64> {
    let output =
        module.find_global(&module.find_stage(StageKind::Fragment).unwrap(), "gl_FragColor").unwrap();
    Interpreter::run(module).evaluate_components(&module.read_variable(output))
}

/// Asserts that `fragment` computes the color `expected` before and after `transform`, and that the
/// transformed module is valid. Returns that module.
pub fn assert_preserves_color(
    transform: impl FnOnce(&mut Module),
    fragment: &str,
    expected: [f64; 4],
) -> Module {
    let mut module = lower_fragment(fragment);
    assert_eq!(compute_color(&module), expected, "before the transform");
    transform(&mut module);
    valid::validate_module(&module).unwrap();
    assert_eq!(compute_color(&module), expected, "after the transform");
    module
}

pub fn count_expressions(module: &Module, predicate: impl Fn(&Expr) -> bool) -> usize {
    let mut count = 0;
    for function in
        module.entry_points().into_iter().flat_map(|entry| module.collect_reachable_functions(entry))
    {
        module.visit_function(function, |expr| count += usize::from(predicate(expr)));
    }
    count
}

pub fn has_statement(module: &Module, predicate: impl Fn(&StatementKind) -> bool) -> bool {
    let mut has_match = false;
    for function in &module.functions {
        visit_statements(&function.body, &mut |statement| has_match |= predicate(&statement.kind));
    }
    has_match
}

/// Returns the names of the variables that the stages use.
pub fn collect_used_names(module: &Module) -> Vec<&str> {
    module
        .collect_used_variables(module.entry_points())
        .into_iter()
        .map(|id| module[id].name.as_str())
        .collect()
}

/// An interface with constant inputs and four varying vectors.
pub struct MockInterface;

impl ShaderInterface for MockInterface {
    const MAX_VARYING_COUNT: u32 = 4;

    fn declare_varying(&self, module: &mut Module, slot: u32, is_flat: bool, _: StageKind) -> Expr {
        module.read_external(
            &format!("slot{slot}"),
            if is_flat { uvec(4) } else { vec(4) },
            Storage::Predeclared,
        )
    }

    fn resolve_input(&self, _: &mut Module, name: &str) -> Option<Expr> {
        let diagonal = |number| Expr::construct(MAT4, vec![Expr::float(number)]);
        Some(match name {
            "gl_FragCoord" => Expr::literal(vec(4), [0.5, 0.5, 0.5, 0.25]),
            "gl_Vertex" => Expr::literal(vec(4), [1.0, 2.0, 3.0, 1.0]),
            "gl_MultiTexCoord1" => Expr::literal(vec(2), [0.0, 240.0]),
            "gl_ModelViewMatrix" => diagonal(2.0),
            "gl_ProjectionMatrix" => diagonal(3.0),
            _ => return None,
        })
    }
}

/// Returns bindings for one sampler, named `s`.
pub fn create_bindings(is_depth: bool) -> Bindings {
    let state = SamplerState { linear: false, mipmaps: false, repeat: true };
    let source = SamplerSource::Texture(TextureId(0));
    Bindings {
        samplers: vec![SamplerBinding { name: "s".into(), source, state, is_depth }],
        ..Bindings::default()
    }
}
