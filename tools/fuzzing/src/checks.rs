//! One check for each component that parses untrusted text.

use gdiris_pack::plan::{GeometryStage, Stages, Step};
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_translate::back::{godot, vulkan};
use gdiris_world::{Camera, Uniforms, World};

use crate::input::{FILE_SEPARATOR, build_pack, plan_input, plan_option_variants};

/// A fragment shader with options and with samplers of several types.
const SAMPLING_SHADER: &str = "#define A\n#ifdef A\n#endif\n#define N 1 // [1 2]
uniform sampler2D colortex0, gaux1, noisetex, shadow, s; uniform usampler3D colortex6; uniform sampler1D line;
/* RENDERTARGETS: 0,4 */
void main() { gl_FragData[1] = f(colortex0, gaux1, noisetex, shadow, s, colortex6, line); }";

/// The programs and the data file that the properties of an input can refer to.
const REFERENCED_FILES: [(&str, &str); 5] = [
    ("composite.fsh", SAMPLING_SHADER),
    ("composite1.fsh", SAMPLING_SHADER),
    ("gbuffers_water.fsh", SAMPLING_SHADER),
    ("deferred.csh", "uniform image2D i, colorimg4; void main() { f(i, colorimg4); }"),
    ("t", "Bytes for a raw texture or a storage buffer, which are enough for sixteen floats."),
];

/// The text by which a translator reports that it panicked or produced invalid IR.
const INTERNAL_ERROR_TEXT: &str = "the translator failed";

/// `input` is a fragment shader and two files that it can include. The output must not depend on line endings.
pub fn check_preprocessor(input: &str) -> bool {
    let file_names = ["composite.fsh", "a", "lib/b"];
    let output = build_pack(input, &file_names, &[])
        .as_ref()
        .and_then(plan_option_variants)
        .and_then(take_composite_text);
    if !input.contains('\r') {
        let crlf_files: Vec<_> = input.split(FILE_SEPARATOR).map(|text| text.replace('\n', "\r\n")).collect();
        let crlf_output =
            plan_input(&crlf_files.join(FILE_SEPARATOR), &file_names).and_then(take_composite_text);
        assert_eq!(output, crlf_output, "the output differs between LF and CRLF line endings");
    }
    output.is_some()
}

fn take_composite_text(plan: FramePlan) -> Option<String> {
    match plan.programs.into_iter().find(|program| program.name == "composite")?.stages {
        Stages::Raster { fragment: source, .. } | Stages::Compute(source) => Some(source.text),
    }
}

/// `input` is a pack's properties files, a language file and a texture's `.mcmeta` file.
pub fn check_properties(input: &str) -> bool {
    let file_names =
        ["shaders.properties", "block.properties", "dimension.properties", "lang/en_us.lang", "t.mcmeta"];
    let Some(pack) = build_pack(input, &file_names, &REFERENCED_FILES) else { return false };
    // The results of the two lookups are arbitrary: they only must not panic.
    pack.labels("en_us").value("N", "1");
    let Some(plan) = plan_option_variants(&pack) else { return false };
    plan.ids.block_id(input.lines().last().unwrap_or_default());
    true
}

/// `input` is the `uniform.` and `variable.` lines of `shaders.properties`, which are evaluated for three frames.
pub fn check_expressions(input: &str) -> bool {
    let Some(plan) = plan_input(input, &["shaders.properties"]) else { return false };
    let (mut uniforms, warnings) = Uniforms::new(&plan);
    for elapsed_seconds in [0.0, 0.016, 100.0] {
        uniforms.advance(&World::default(), &Camera::default(), elapsed_seconds);
    }
    for warning in &warnings {
        assert!(warning.location.is_some(), "warning has no source location: {warning}");
    }
    warnings.len() < plan.custom_uniforms.len()
}

/// `input` is a fragment shader, a vertex shader and a compute shader.
pub fn check_vulkan_translation(input: &str) -> bool {
    let Some(plan) = plan_input(input, &["composite.fsh", "composite.vsh", "composite.csh"]) else {
        return false;
    };
    for step in &plan.steps {
        let (program, bindings, outputs) = match step {
            Step::Screen(pass) => (&plan[pass.program], &pass.bindings, pass.outputs.as_slice()),
            Step::Compute(pass) => (&plan[pass.program], &pass.bindings, [].as_slice()),
            Step::Texture(_) | Step::Geometry(_) => continue,
        };
        if program.name != "composite" {
            continue;
        }
        let output_formats: Vec<_> = outputs.iter().map(|output| plan[output.texture].format).collect();
        let options = vulkan::Options {
            vertex_source: vulkan::VertexSource::FullScreenQuad,
            output_formats: &output_formats,
            group_counts: None,
        };
        if !check_translation_result(vulkan::translate(program, &plan, bindings, &options)) {
            return false;
        }
    }
    true
}

/// `input` is a fragment shader and a vertex shader.
pub fn check_godot_translation(input: &str) -> bool {
    let file_names = ["gbuffers_terrain_solid.fsh", "gbuffers_terrain_solid.vsh"];
    let Some(plan) = plan_input(input, &file_names) else { return false };
    // The viewport backend rejects such a plan before it translates anything.
    if plan.find_geometry_requirement().is_some() {
        return false;
    }
    let first_opaque_draw = plan.steps.iter().find_map(|step| match step {
        Step::Geometry(pass) if pass.stage == GeometryStage::Opaque => pass.draws.first(),
        _ => None,
    });
    let Some(draw) = first_opaque_draw else { return false };
    let options = godot::Options { is_shadow_pass: false, prefix: "fuzz_", propagates_nans: true };
    check_translation_result(godot::translate(&plan[draw.program], &draw.bindings, &options))
}

/// Returns whether the translation succeeded, and panics on an internal error of the translator.
fn check_translation_result<T>(result: Result<T, Diagnostic>) -> bool {
    if let Err(error) = &result {
        assert!(!error.message.contains(INTERNAL_ERROR_TEXT), "{error}");
    }
    result.is_ok()
}
