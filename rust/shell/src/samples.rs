//! Generates the functions through which a program samples `gtexture`, `normals` and `specular`.
//!
//! A voxel or sky material has the three maps as textures. A standard material computes each sample from its own
//! textures and factors, so nothing is baked, and a texture whose contents change is always current.

use gdiris_pack::plan::SurfaceMap;
use gdiris_translate::back::{SampleKind, SurfaceSample};

use super::VertexLayout;

/// The functions for `samples`, each after the functions that it calls.
pub fn generate_sample_functions(samples: &[SurfaceSample], layout: VertexLayout) -> String {
    let mut functions = Vec::new();
    for &sample in samples {
        add_sample_function(&mut functions, sample, layout);
    }
    functions.join("\n")
}

fn add_sample_function(functions: &mut Vec<String>, sample: SurfaceSample, layout: VertexLayout) {
    let SurfaceSample { map, kind } = sample;
    let sampler = sample.sampler_name();
    let (parameters, arguments) = get_signature(kind);
    let mut call_as = |kind, arguments: &str| {
        let callee = SurfaceSample { map, kind };
        add_sample_function(functions, callee, layout);
        format!("{}(surface, {arguments})", callee.function_name())
    };
    let body = match kind {
        // The textures of a standard material may differ in size, so texels are addressed by their centers.
        SampleKind::Fetch if layout.has_standard_material() => {
            let arguments =
                format!("(vec2(texel) + vec2(0.5)) / vec2(textureSize({sampler}, level)), float(level)");
            format!("return {};", call_as(SampleKind::Lod, &arguments))
        }
        SampleKind::Gather => {
            let texels = ["0.0, 1.0", "1.0, 1.0", "1.0, 0.0", "0.0, 0.0"].map(|offset| {
                call_as(SampleKind::Lod, &format!("(corner + vec2({offset})) / size, 0.0")) + "[component]"
            });
            format!(
                "vec2 size = vec2(textureSize({sampler}, 0)); vec2 corner = floor(uv * size - vec2(0.5)) + vec2(0.5); return vec4({});",
                texels.join(", ")
            )
        }
        _ if !layout.has_standard_material() => {
            format!("return {}({sampler}, {arguments});", kind.builtin_name())
        }
        _ => {
            add_unique(functions, generate_read_function(kind, layout));
            let read = |sampler: &str| {
                let is_srgb = match sampler {
                    "iris_albedo" => "iris_texture_flags.x == 0",
                    "iris_emission" => "iris_texture_flags.y == 0",
                    _ => "false",
                };
                format!("iris_read_{}({sampler}, {is_srgb}, surface, {arguments})", kind.suffix())
            };
            let emission = format!(
                "vec4 emission = vec4(0.0); if (iris_texture_flags.z != 0) {{ emission = {}; }}",
                read("iris_emission")
            );
            match map {
                SurfaceMap::Albedo => format!(
                    "{emission} return iris_compute_albedo({}, emission, surface[0].w);",
                    read(sampler)
                ),
                SurfaceMap::Normals => {
                    format!("return iris_compute_normals({}, {});", read(sampler), read("iris_occlusion"))
                }
                SurfaceMap::Specular => {
                    format!(
                        "{emission} return iris_compute_specular({}, {}, emission);",
                        read(sampler),
                        read("iris_metallic")
                    )
                }
            }
        }
    };
    add_unique(
        functions,
        format!("vec4 {}(mat4 surface, {parameters}) {{ {body} }}", sample.function_name()),
    );
}

/// A function that samples one texture of a standard material. `material.gdshaderinc` describes `surface`.
fn generate_read_function(kind: SampleKind, layout: VertexLayout) -> String {
    let (parameters, arguments) = get_signature(kind);
    let value = if layout == VertexLayout::Triplanar {
        let sample_plane = |coordinates| match kind {
            SampleKind::Lod => format!("textureLod(source, {coordinates}, lod)"),
            _ => format!("texture(source, {coordinates})"),
        };
        let planes = ["surface[0].zy * vec2(-1.0, 1.0)", "surface[0].xz", "surface[0].xy"].map(sample_plane);
        format!("iris_blend_planes({}, surface[1].xyz, is_srgb)", planes.join(", "))
    } else if kind == SampleKind::Grad {
        // Packs derive gradients from the tile's size, which is nearly zero for a standard mesh.
        "textureGrad(source, uv, iris_select_longer(dx, surface[2].xy), iris_select_longer(dy, surface[2].zw))".into()
    } else {
        format!("{}(source, {arguments})", kind.builtin_name())
    };
    format!(
        "vec4 iris_read_{}(sampler2D source, bool is_srgb, mat4 surface, {parameters}) {{ return {value}; }}",
        kind.suffix()
    )
}

/// The parameters that follow the sampler, as a declaration and as arguments.
fn get_signature(kind: SampleKind) -> (&'static str, &'static str) {
    match kind {
        SampleKind::Implicit => ("vec2 uv", "uv"),
        SampleKind::Bias => ("vec2 uv, float bias", "uv, bias"),
        SampleKind::Lod => ("vec2 uv, float lod", "uv, lod"),
        SampleKind::Grad => ("vec2 uv, vec2 dx, vec2 dy", "uv, dx, dy"),
        SampleKind::Fetch => ("ivec2 texel, int level", "texel, level"),
        SampleKind::Gather => ("vec2 uv, int component", "uv, component"),
    }
}

fn add_unique(functions: &mut Vec<String>, function: String) {
    if !functions.contains(&function) {
        functions.push(function);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_function_names(samples: &[SurfaceSample], layout: VertexLayout) -> Vec<String> {
        let code = generate_sample_functions(samples, layout);
        code.lines().map(|line| line["vec4 ".len()..line.find('(').unwrap()].to_owned()).collect()
    }

    #[test]
    fn defines_each_function_once_and_before_its_callers() {
        let samples =
            [SampleKind::Fetch, SampleKind::Lod].map(|kind| SurfaceSample { map: SurfaceMap::Albedo, kind });
        assert_eq!(
            list_function_names(&samples, VertexLayout::Standard),
            ["iris_read_lod", "iris_albedo_lod", "iris_albedo_fetch"]
        );
        assert_eq!(
            list_function_names(&samples, VertexLayout::Voxel),
            ["iris_albedo_fetch", "iris_albedo_lod"]
        );
    }
}
