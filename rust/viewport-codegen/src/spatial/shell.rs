//! Places the shell in a spatial shader.

use gdiris_shell::{Shell, ShellGlobal};
use gdiris_translate::Uniform;

use super::SpatialShader;

impl SpatialShader {
    pub(super) fn write_shell(&mut self, shell: &Shell) {
        let variant = shell.variant;
        let filter = if variant.has_linear_filter {
            "filter_linear_mipmap_anisotropic"
        } else {
            "filter_nearest_mipmap"
        };
        let repeat = if variant.clamps_textures { "repeat_disable" } else { "repeat_enable" };
        for name in shell.map_samplers() {
            self.write_line(format!("uniform sampler2D {name} : {filter}, {repeat};"));
        }
        if variant.reads_scene_depth() {
            self.write_line(
                "uniform sampler2D iris_scene_depth : hint_depth_texture, filter_nearest, repeat_disable;",
            );
        }
        for global in ShellGlobal::ALL {
            let uniform = Uniform {
                name: global.format_name(shell.prefix),
                ty: global.value_type(),
                initializer: None,
            };
            self.write_line(format!("global uniform {} {};", uniform.type_name(), uniform.name));
        }
        self.write_line(shell.format_definitions());
    }

    pub(super) fn write_vertex_function(&mut self, shell: &Shell) {
        self.write_line("void vertex() {");
        self.write_line(shell.format_vertex_prologue());
        self.write_section(|program| &program.vertex);
        self.write_line(shell.format_material_varyings());
        self.write_line(format!("POSITION = {};\n}}", shell.format_clip_position("iris_position")));
    }
}
