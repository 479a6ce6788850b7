//! Assembles a spatial shader from a translated geometry program, the shell, and the code that encodes its outputs.

mod outputs;
mod shell;

use std::sync::Arc;

use gdiris_pack::Location;
use gdiris_scene::material::VisibleFaces;
use gdiris_shell::{BlendOrder, ShaderLanguage, ShaderVariantKey, Shell};
use gdiris_translate::SourceMappedCode;
use gdiris_translate::back::godot::TranslatedProgram;

use crate::{Batch, PASS_SHIFT};

/// Where a shader reads the pack's uniforms from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UniformStorage {
    /// Global shader parameters, which are set once per frame for all materials.
    Global,
    /// Material parameters, which must be set on each material in every frame. They are in a uniform buffer, which the
    /// GPU reads faster.
    Material,
}

/// The complete shader of one draw, in Godot's shading language.
pub struct SpatialShader {
    pub code: String,
    program: Arc<TranslatedProgram>,
    /// Each section of `program` that `code` contains, with the number of lines before it.
    sections: Vec<(u32, SectionGetter)>,
}

type SectionGetter = fn(&TranslatedProgram) -> &SourceMappedCode;

impl SpatialShader {
    /// Generates the shader of `batch.draws[draw_index]`. `prefix` is [`BatchPlan::prefix`](crate::BatchPlan::prefix).
    pub fn new(
        batch: &Batch,
        draw_index: usize,
        mut variant: ShaderVariantKey,
        uniform_storage: UniformStorage,
        prefix: &str,
    ) -> Self {
        let is_shadow = batch.stage.is_shadow();
        if is_shadow || !batch.is_blended() {
            variant = variant.without_scene_depth();
        }
        let program = &batch.draws[draw_index].program;
        let mut shader = Self { code: String::new(), program: program.clone(), sections: Vec::new() };
        shader.write_render_modes(batch, draw_index, variant);
        let samples = &program.surface_samples;
        let shell = Shell { language: ShaderLanguage::Godot, variant, is_shadow, prefix, samples };
        shader.write_shell(&shell);
        let qualifier = if uniform_storage == UniformStorage::Global { "global uniform" } else { "uniform" };
        for (uniform, name) in &program.uniforms {
            shader.write_line(format!("{qualifier} {} {name};", uniform.type_name()));
        }
        shader.write_section(|program| &program.declarations);
        shader.write_vertex_function(&shell);
        shader.write_line("void fragment() {");
        shader.write_line(shell.format_fragment_prologue());
        shader.write_pass_branches(batch, draw_index);
        shader.write_line("}");
        shader
    }

    /// Returns the source location of `line` (counted from 1) of [`Self::code`], or `None` for a generated line.
    pub fn locate(&self, line: u32) -> Option<Location> {
        let (line_offset, get_section) =
            self.sections.iter().rfind(|(line_offset, _)| *line_offset < line)?;
        get_section(&self.program).locate(line - line_offset)
    }

    fn write_line(&mut self, text: impl AsRef<str>) {
        self.code.push_str(text.as_ref());
        self.code.push('\n');
    }

    fn write_section(&mut self, get_section: SectionGetter) {
        self.sections.push((self.code.lines().count() as u32, get_section));
        self.code.push_str(&get_section(&self.program).code);
    }

    fn write_render_modes(&mut self, batch: &Batch, draw_index: usize, variant: ShaderVariantKey) {
        let draw = &batch.draws[draw_index].draw;
        // Clip space keeps OpenGL's y direction, so the winding order is the opposite of what Godot expects.
        let cull_mode = match variant.faces {
            VisibleFaces::Front if draw.culls_back_faces => "cull_front",
            VisibleFaces::Back if draw.culls_back_faces => "cull_back",
            _ => "cull_disabled",
        };
        self.write_line("shader_type spatial;");
        let modes = format!("render_mode unshaded, fog_disabled, skip_vertex_transform, {cull_mode}");
        if batch.is_blended() {
            let depth_mode = match variant.blend_order {
                BlendOrder::ByDepth if draw.writes_depth => "depth_draw_always",
                BlendOrder::ByDepth | BlendOrder::First => "depth_draw_never",
                BlendOrder::Last => "depth_draw_never, depth_test_disabled",
            };
            self.write_line(format!("{modes}, blend_premul_alpha, {depth_mode};"));
        } else {
            self.write_line(format!("{modes};"));
        }
        let stencil = batch.first_stencil as usize + batch.packing.group_index(draw_index);
        self.write_line(format!("stencil_mode write, compare_always, {stencil};"));
    }

    /// Writes one branch per pass, each with its own copy of the program. The driver can then eliminate the code for
    /// the outputs that a pass does not store.
    fn write_pass_branches(&mut self, batch: &Batch, draw_index: usize) {
        let draw = &batch.draws[draw_index];
        self.write_line("bool iris_front_facing = FRONT_FACING == (determinant(mat3(MODEL_MATRIX)) < 0.0);");
        let pass_count = batch.pass_count();
        for pass in 0..pass_count {
            let is_last_pass = pass + 1 == pass_count;
            if is_last_pass {
                self.write_line("{");
            } else {
                self.write_line(format!("if (CAMERA_VISIBLE_LAYERS >> {PASS_SHIFT}u == {pass}u) {{"));
            }
            self.write_section(|program| &program.fragment);
            // An output that the program does not write is zero.
            for (location, output_type) in draw.program.outputs.types.iter().enumerate() {
                if output_type.is_none() {
                    self.write_line(format!("vec4 iris_out{location} = vec4(0.0);"));
                }
            }
            self.write_line(Shell::format_alpha_test(&draw.draw, &draw.program.outputs));
            if draw.program.outputs.writes_depth {
                self.write_line("DEPTH = 1.0 - iris_frag_depth;");
            }
            self.write_line(outputs::generate_pass_output(&batch.packing, &draw.outputs, draw_index, pass));
            self.write_line(if is_last_pass { "}" } else { "} else" });
        }
    }
}
