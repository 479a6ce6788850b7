//! Generates the parts of a shader that read a Godot mesh and material.
//!
//! The code refers to Godot's built-in variables, such as `VERTEX` and `MODEL_MATRIX`. A GLSL shader has to define them.

use gdiris_lighting::{BLOCK_LIGHT_SHADER, SKY_LIGHT_SHADER};
use gdiris_pack::plan::Draw;
use gdiris_translate::back::{FragmentOutputs, SampleKind, SurfaceSample};

use crate::samples::generate_sample_functions;
use crate::{BlendOrder, DistanceFade, ShaderVariantKey, ShellGlobal, VertexLayout};

const COMMON_SHELL: &str = include_str!("../shaders/shell.gdshaderinc");
const VOXEL_SHELL: &str = include_str!("../shaders/voxel.gdshaderinc");
const SKY_SHELL: &str = include_str!("../shaders/sky.gdshaderinc");
const MESH_SHELL: &str = include_str!("../shaders/mesh.gdshaderinc");
const MATERIAL_SHELL: &str = include_str!("../shaders/material.gdshaderinc");
pub(crate) const SHELL_FILES: [&str; 5] = [COMMON_SHELL, VOXEL_SHELL, SKY_SHELL, MESH_SHELL, MATERIAL_SHELL];

/// A voxel or sky material has only the first three.
pub(crate) const MAP_SAMPLERS: [&str; 6] =
    ["iris_albedo", "iris_normals", "iris_specular", "iris_occlusion", "iris_metallic", "iris_emission"];

/// The type and name of each member of `IrisAttributes`. The program reads it as the variable `iris_NAME`.
const ATTRIBUTES: [(&str, &str); 9] = [
    ("vec4", "vertex"),
    ("vec4", "color"),
    ("vec4", "tangent"),
    ("vec4", "mid_block"),
    ("vec4", "entity"),
    ("vec3", "normal"),
    ("vec2", "uv"),
    ("vec2", "light"),
    ("vec2", "mid_uv"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderLanguage {
    /// Has no mutable globals, so the program's inputs are local variables.
    Godot,
    /// The program's inputs are the globals of [`Shell::format_glsl_globals`].
    Glsl,
}

/// The shell of one shader.
#[derive(Clone, Copy)]
pub struct Shell<'a> {
    pub language: ShaderLanguage,
    pub variant: ShaderVariantKey,
    pub is_shadow: bool,
    /// The prefix of each [`ShellGlobal`].
    pub prefix: &'a str,
    /// The functions through which the program samples the material's maps.
    pub samples: &'a [SurfaceSample],
}

impl Shell<'_> {
    /// The samplers of the material's textures, which the caller must declare.
    pub fn map_samplers(&self) -> &'static [&'static str] {
        &MAP_SAMPLERS[..if self.variant.vertex_layout.has_standard_material() { 6 } else { 3 }]
    }

    /// The shell's parameters and functions.
    pub fn format_definitions(&self) -> String {
        let layout = self.variant.vertex_layout;
        let layout_files: &[&str] = match layout {
            VertexLayout::Voxel => &[VOXEL_SHELL],
            VertexLayout::Sky => &[SKY_SHELL],
            _ => &[BLOCK_LIGHT_SHADER, SKY_LIGHT_SHADER, MESH_SHELL, MATERIAL_SHELL],
        };
        [COMMON_SHELL, &layout_files.join("\n"), &generate_sample_functions(self.samples, layout)].join("\n")
    }

    /// The declarations of the variables that the prologues assign in GLSL.
    pub fn format_glsl_globals() -> String {
        let attributes = ATTRIBUTES.map(|(type_name, name)| format!("{type_name} iris_{name};\n"));
        format!("IrisAttributes iris_in;\nmat4 iris_surface;\n{}", attributes.concat())
    }

    fn format_input(&self, type_name: &str, name: &str, value: &str) -> String {
        match self.language {
            ShaderLanguage::Godot => format!("{type_name} {name} = {value};"),
            ShaderLanguage::Glsl => format!("{name} = {value};"),
        }
    }

    /// The statements that compute the program's vertex attributes.
    pub fn format_vertex_prologue(&self) -> String {
        let [block, fraction, right, up, turn, _, sky_light] =
            ShellGlobal::ALL.map(|global| global.format_name(self.prefix));
        let layout = self.variant.vertex_layout;
        let arguments =
            format!("MODEL_MATRIX, MODEL_NORMAL_MATRIX, {block}, {fraction}, VERTEX, NORMAL, COLOR, UV");
        let tangents =
            if layout == VertexLayout::WithTangents { "TANGENT, BINORMAL" } else { "vec3(0.0), vec3(0.0)" };
        let attributes = match layout {
            VertexLayout::Sky => format!("iris_sky({arguments})"),
            VertexLayout::Voxel => {
                format!("iris_turn_attributes(iris_voxel({arguments}, UV2, CUSTOM0), {turn})")
            }
            _ => format!(
                "iris_turn_attributes(iris_mesh({arguments}, {tangents}, INSTANCE_CUSTOM, \
                 mat3({right}, {up}, cross({right}, {up})), {sky_light}, iris_surface), {turn})"
            ),
        };
        let mut lines = vec![
            self.format_input("mat4", "iris_surface", "mat4(0.0)"),
            self.format_input("IrisAttributes", "iris_in", &attributes),
        ];
        for (type_name, name) in ATTRIBUTES {
            lines.push(self.format_input(type_name, &format!("iris_{name}"), &format!("iris_in.{name}")));
        }
        lines.join("\n")
    }

    /// The statements that store what the fragment prologue needs in `COLOR.xyz`, `UV` and `VERTEX`. Empty if it needs
    /// nothing. Godot's own varyings carry these, which leaves all others to the pack.
    pub fn format_material_varyings(&self) -> String {
        let mut lines = Vec::new();
        if self.variant.vertex_layout == VertexLayout::Triplanar {
            lines.push("COLOR = iris_surface[0]; UV = iris_surface[1].xy;".into());
        } else if self.needs_uv_gradients() {
            lines.push("UV = iris_in.uv;".into());
        }
        if self.variant.distance_fade != DistanceFade::None {
            let block = ShellGlobal::CameraBlock.format_name(self.prefix);
            let fraction = ShellGlobal::CameraFraction.format_name(self.prefix);
            lines.push(format!(
                "VERTEX = iris_distance_fade.z > 0.0 ? MODEL_MATRIX[3].xyz - {block} - {fraction} : iris_in.vertex.xyz;"
            ));
        }
        lines.join("\n")
    }

    /// The expression that converts `position`, the program's `gl_Position`, to the clip space of the depth buffer.
    pub fn format_clip_position(&self, position: &str) -> String {
        if self.variant.vertex_layout.has_standard_material() && !self.is_shadow {
            let projection = ShellGlobal::Projection.format_name(self.prefix);
            format!("iris_clip_position(iris_adjust_projection({position}, {projection}.x))")
        } else {
            format!("iris_clip_position({position})")
        }
    }

    /// The statements that set the fragment stage's `iris_surface` and `iris_frag_coord`, and apply the material's fades.
    pub fn format_fragment_prologue(&self) -> String {
        let variant = self.variant;
        let mut lines = vec![
            self.format_input(
                "vec4",
                "iris_frag_coord",
                "vec4(FRAGCOORD.xy, 1.0 - FRAGCOORD.z, FRAGCOORD.w)",
            ),
            self.format_input("mat4", "iris_surface", "mat4(0.0)"),
            "iris_surface[0].w = 1.0;".into(),
        ];
        if variant.vertex_layout == VertexLayout::Triplanar {
            lines.push(
                "iris_surface[0].xyz = COLOR.xyz; iris_surface[1].xyz = vec3(UV, 1.0 - UV.x - UV.y);".into(),
            );
        } else if self.needs_uv_gradients() {
            lines.push("iris_surface[2] = vec4(dFdx(UV), dFdy(UV));".into());
        }
        let fade = format!("iris_compute_distance_fade(VERTEX, {})", self.is_shadow);
        match variant.distance_fade {
            DistanceFade::None => {}
            DistanceFade::Alpha => lines.push(format!("iris_surface[0].w *= {fade};")),
            DistanceFade::Dither => {
                lines.push(format!("if ({fade} <= iris_dither(FRAGCOORD.xy)) {{ discard; }}"));
            }
        }
        if variant.reads_scene_depth() {
            lines.push(
                "float iris_depth_behind = texelFetch(iris_scene_depth, ivec2(FRAGCOORD.xy), 0).r;".into(),
            );
        }
        if variant.blend_order == BlendOrder::Last {
            // The margin is two steps of a 24-bit depth buffer, so that a coplanar surface passes.
            lines.push("if (FRAGCOORD.z + 0.00000012 < iris_depth_behind) { discard; }".into());
        }
        if variant.has_proximity_fade {
            let projection = ShellGlobal::Projection.format_name(self.prefix);
            lines.push(format!(
                "iris_surface[0].w *= iris_compute_proximity_fade(FRAGCOORD.z, iris_depth_behind, {projection});"
            ));
        }
        lines.join("\n")
    }

    /// The statement that applies the alpha test of `draw` to `outputs`. Empty if no test applies.
    pub fn format_alpha_test(draw: &Draw, outputs: &FragmentOutputs) -> String {
        let has_alpha = outputs.is_legacy && outputs.types.first().is_some_and(Option::is_some);
        draw.alpha_test.filter(|_| has_alpha).map_or_else(String::new, |test| {
            format!(
                "if (!({})) {{ discard; }}",
                test.format_condition("float(iris_out0.w)", "iris_alpha_reference")
            )
        })
    }

    fn needs_uv_gradients(&self) -> bool {
        self.variant.vertex_layout.has_standard_material()
            && self.samples.iter().any(|sample| sample.kind == SampleKind::Grad)
    }
}
