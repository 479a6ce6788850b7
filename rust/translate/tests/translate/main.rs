//! Tests of both backends through the public API.

mod layout;
mod limits;
mod packs;
mod reflection;

use gdiris_pack::plan::{Bindings, Program, Stages};
use gdiris_pack::{Diagnostic, Format, FramePlan, Pack, Request, Source};
use gdiris_translate::back::{godot, vulkan};

const VERTEX_SHADER: &str = "void main() { gl_Position = ftransform(); }";

fn create_program(vertex: &str, fragment: &str) -> Program {
    let stages = Stages::new_raster(
        Source::from_text("a.vsh", 330, vertex),
        Source::from_text("a.fsh", 330, fragment),
    );
    Program { name: "a".into(), built_in: false, requirements: Vec::new(), stages }
}

fn create_plan(files: &[(&str, &str)]) -> FramePlan {
    let files = files.iter().map(|&(name, text)| (format!("shaders/{name}"), text.into()));
    Pack::from_files("test", files).unwrap().plan(&Request::default()).unwrap()
}

fn translate_to_godot(
    vertex: &str,
    fragment: &str,
    bindings: &Bindings,
) -> Result<godot::TranslatedProgram, Diagnostic> {
    godot::translate(
        &create_program(vertex, fragment),
        bindings,
        &godot::Options { prefix: "iris0_", ..godot::Options::default() },
    )
}

fn create_quad_options(output_formats: &[Format]) -> vulkan::Options<'_> {
    vulkan::Options {
        vertex_source: vulkan::VertexSource::FullScreenQuad,
        output_formats,
        group_counts: None,
    }
}

fn translate_to_vulkan(fragment: &str, outputs: &[Format]) -> Result<vulkan::TranslatedProgram, Diagnostic> {
    vulkan::translate(
        &create_program(VERTEX_SHADER, fragment),
        &create_plan(&[("final.fsh", "void main() {}")]),
        &Bindings::default(),
        &create_quad_options(outputs),
    )
}
