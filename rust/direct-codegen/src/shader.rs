//! Assembles a shader from a translated geometry program, the shell and the code that reads a mesh.

use gdiris_pack::{NumberClass, Scalar};
use gdiris_render_graph::DrawOutput;
use gdiris_shell::{ShaderLanguage, ShaderVariantKey, Shell, VertexLayout, remove_declarations};
use gdiris_translate::SourceMappedCode;
use gdiris_translate::back::SampleKind;
use gdiris_translate::back::vulkan::{StageSections, TESSELLATION_LOCATION_COUNT};

use crate::shell_layout::GLOBAL_PREFIX;
use crate::translator::is_staged;
use crate::{DirectDraw, ShellLayout};

const MESH_INPUT: &str = include_str!("../shaders/mesh_input.glsl");

/// The GLSL of one draw for one kind of material.
pub struct MeshShader {
    pub vertex: SourceMappedCode,
    /// The control stage and the evaluation stage.
    pub tessellation: Option<[SourceMappedCode; 2]>,
    pub fragment: SourceMappedCode,
}

impl MeshShader {
    pub fn new(draw: &DirectDraw, variant: ShaderVariantKey, layout: &ShellLayout) -> Self {
        let shell = Shell {
            language: ShaderLanguage::Glsl,
            variant: Self::restrict_variant(draw.restrict_variant(variant)),
            is_shadow: draw.stage.is_shadow(),
            prefix: GLOBAL_PREFIX,
            samples: &draw.program.stages.surface_samples,
        };
        // GLSL allows a bias only in the fragment stage.
        let samples: Vec<_> =
            shell.samples.iter().copied().filter(|sample| sample.kind != SampleKind::Bias).collect();
        let vertex_shell = Shell { samples: &samples, ..shell };
        Self {
            vertex: generate_vertex_stage(draw, vertex_shell, layout),
            tessellation: draw.program.stages.tessellation.as_ref().map(|stages| {
                [
                    generate_control_stage(&stages.control, vertex_shell, layout),
                    generate_evaluation_stage(draw, &stages.evaluation, vertex_shell, layout),
                ]
            }),
            fragment: generate_fragment_stage(draw, shell, layout),
        }
    }

    /// Removes from `variant` what is sampler or pipeline state, or is decided at run time.
    pub fn restrict_variant(variant: ShaderVariantKey) -> ShaderVariantKey {
        let ShaderVariantKey { vertex_layout, distance_fade, has_proximity_fade, blend_order, .. } = variant;
        ShaderVariantKey {
            vertex_layout: if vertex_layout == VertexLayout::Standard {
                VertexLayout::WithTangents
            } else {
                vertex_layout
            },
            distance_fade,
            has_proximity_fade,
            blend_order,
            ..Default::default()
        }
    }
}

/// Returns everything that precedes the program's own declarations.
fn begin_stage(sections: &StageSections, shell: Shell, layout: &ShellLayout) -> SourceMappedCode {
    let mut code = sections.header.clone();
    code.push_text(&layout.format_declarations());
    code.push_text(&remove_declarations(&shell.format_definitions()));
    code.push_text(&Shell::format_glsl_globals());
    code
}

/// Declares the two varyings that hold [`Shell::format_material_varyings`]. `direction` is `in` or `out`.
fn format_material_varyings(location: u32, direction: &str) -> String {
    format!("layout(location = {location}) {direction} vec4 iris_material_varyings[2];")
}

fn generate_vertex_stage(draw: &DirectDraw, shell: Shell, layout: &ShellLayout) -> SourceMappedCode {
    let sections = &draw.program.stages.vertex;
    let mut code = begin_stage(sections, shell, layout);
    let is_standard = shell.variant.vertex_layout.has_standard_material();
    code.push_text(&format!("const bool IRIS_IS_STANDARD_MESH = {is_standard};"));
    code.push_text(MESH_INPUT);
    code.push_text(&format!(
        "void iris_load_vertex(uint index) {{\niris_read_vertex(index);\n{}\n}}",
        shell.format_vertex_prologue()
    ));
    code.push_text("void iris_load_corner(int corner) { iris_load_vertex(iris_read_corner(corner)); }");
    let material_varyings = shell.format_material_varyings();
    if !material_varyings.is_empty() {
        let location = if draw.is_tessellated() {
            TESSELLATION_LOCATION_COUNT
        } else {
            draw.program.stages.varying_count
        };
        code.push_text(&format_material_varyings(location, "out"));
    }
    code.append(sections.declarations.clone());
    code.push_text("void main() {");
    let expansion = draw.program.stages.expansion;
    if draw.is_tessellated() {
        code.push_text("iris_load_corner(gl_VertexIndex);");
    } else if expansion.is_none() {
        code.push_text("iris_load_vertex(uint(gl_VertexIndex));");
    }
    code.append(sections.statements.clone());
    if !material_varyings.is_empty() {
        if let Some(expansion) = expansion {
            // This is exact for a geometry stage that emits whole triangles in their original order.
            code.push_text(&format!(
                "iris_load_corner(gl_VertexIndex / {} * 3 + 2 - gl_VertexIndex % 3);",
                expansion.vertex_count
            ));
        }
        code.push_text(&material_varyings);
        code.push_text("iris_material_varyings = vec4[](vec4(COLOR.xyz, UV.x), vec4(VERTEX, UV.y));");
    }
    if !draw.is_tessellated() {
        code.push_text(&format!("gl_Position = {};", shell.format_clip_position("iris_position")));
        code.push_text("gl_PointSize = 1.0;");
    }
    code.push_text("}");
    code
}

/// Begins a tessellation stage, in which a sample of the material's maps has no fade and no triplanar projection.
fn begin_tessellation_stage(
    sections: &StageSections,
    shell: Shell,
    layout: &ShellLayout,
    varyings: &str,
) -> SourceMappedCode {
    let mut code = begin_stage(sections, shell, layout);
    if !shell.format_material_varyings().is_empty() {
        code.push_text(&format!(
            "layout(location = {TESSELLATION_LOCATION_COUNT}) in vec4 iris_corner_varyings[][2];"
        ));
        code.push_text(varyings);
    }
    code.append(sections.declarations.clone());
    code.push_text("void main() {\niris_surface = mat4(0.0);\niris_surface[0].w = 1.0;");
    code.append(sections.statements.clone());
    code
}

fn generate_control_stage(sections: &StageSections, shell: Shell, layout: &ShellLayout) -> SourceMappedCode {
    let varyings =
        format!("layout(location = {TESSELLATION_LOCATION_COUNT}) out vec4 iris_material_varyings[][2];");
    let mut code = begin_tessellation_stage(sections, shell, layout, &varyings);
    if !shell.format_material_varyings().is_empty() {
        code.push_text(
            "iris_material_varyings[gl_InvocationID] = iris_corner_varyings[min(gl_InvocationID, 2)];",
        );
    }
    code.push_text("}");
    code
}

fn generate_evaluation_stage(
    draw: &DirectDraw,
    sections: &StageSections,
    shell: Shell,
    layout: &ShellLayout,
) -> SourceMappedCode {
    let varyings = format_material_varyings(draw.program.stages.varying_count, "out");
    let mut code = begin_tessellation_stage(sections, shell, layout, &varyings);
    if !shell.format_material_varyings().is_empty() {
        for index in 0..2 {
            let corners =
                [0, 1, 2].map(|corner| format!("iris_corner_varyings[{corner}][{index}]")).join(", ");
            code.push_text(&format!("iris_material_varyings[{index}] = mat3x4({corners}) * gl_TessCoord;"));
        }
    }
    code.push_text(&format!("gl_Position = {};\n}}", shell.format_clip_position("iris_position")));
    code
}

fn generate_fragment_stage(draw: &DirectDraw, shell: Shell, layout: &ShellLayout) -> SourceMappedCode {
    let stages = &draw.program.stages;
    let mut code = begin_stage(&stages.fragment, shell, layout);
    code.push_text("vec4 iris_frag_coord;");
    let has_material_varyings = !shell.format_material_varyings().is_empty();
    if has_material_varyings {
        code.push_text(&format_material_varyings(stages.varying_count, "in"));
    }
    for (index, output) in draw.outputs.iter().enumerate() {
        let type_name = get_vector_name(get_scalar(output));
        code.push_text(&format!("layout(location = {index}) out {type_name} iris_attachment{index};"));
    }
    code.append(stages.fragment.declarations.clone());
    code.push_text("void main() {\nvec4 FRAGCOORD = gl_FragCoord;");
    if has_material_varyings {
        code.push_text(
            "vec4 COLOR = iris_material_varyings[0];\nvec3 VERTEX = iris_material_varyings[1].xyz;\n\
             vec2 UV = vec2(COLOR.w, iris_material_varyings[1].w);",
        );
    }
    code.push_text(&shell.format_fragment_prologue());
    code.append(stages.fragment.statements.clone());
    code.push_text(&Shell::format_alpha_test(&draw.draw, &stages.outputs));
    if stages.outputs.writes_depth {
        code.push_text("gl_FragDepth = clamp(1.0 - iris_frag_depth, 0.0, 1.0);");
    }
    for (index, output) in draw.outputs.iter().enumerate() {
        let value = format_output_value(output, stages.outputs.types[output.location]);
        code.push_text(&format!("iris_attachment{index} = {value};"));
    }
    code.push_text("}");
    code
}

fn get_scalar(output: &DrawOutput) -> Scalar {
    match output.format.class {
        NumberClass::Int => Scalar::Int,
        NumberClass::Uint => Scalar::Uint,
        _ => Scalar::Float,
    }
}

fn get_vector_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Int => "ivec4",
        Scalar::Uint => "uvec4",
        Scalar::Bool | Scalar::Float => "vec4",
    }
}

/// `written_type` is `None` for an output that the program does not write, which is zero.
fn format_output_value(output: &DrawOutput, written_type: Option<Scalar>) -> String {
    let scalar = get_scalar(output);
    let type_name = get_vector_name(scalar);
    let conversion = match (written_type, scalar) {
        (Some(Scalar::Float), Scalar::Int) => "floatBitsToInt",
        (Some(Scalar::Float), Scalar::Uint) => "floatBitsToUint",
        (Some(Scalar::Int), Scalar::Float) => "intBitsToFloat",
        (Some(Scalar::Uint), Scalar::Float) => "uintBitsToFloat",
        _ => type_name,
    };
    let source = if written_type.is_some() { format!("iris_out{}", output.location) } else { "0".into() };
    if is_staged(output) {
        return format!("clamp({conversion}({source}), -1.0, 1.0)");
    }
    // A three-channel target is allocated with four channels, and its alpha must read as 1. Blending preserves that.
    if output.format.channel_count() == 3 && output.target.blend.is_none() {
        format!("{type_name}({conversion}({source}).xyz, 1)")
    } else {
        format!("{conversion}({source})")
    }
}
