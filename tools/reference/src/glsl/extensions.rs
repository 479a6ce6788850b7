//! Fallbacks for the GLSL extensions that only some drivers have.

use std::fmt::Write;

/// The extensions that provide 8-bit and 16-bit types on desktop drivers.
pub const NARROW_TYPE_EXTENSIONS: [&str; 3] =
    ["GL_NV_gpu_shader5", "GL_AMD_gpu_shader_half_float", "GL_AMD_gpu_shader_int16"];

/// The functions of those extensions whose results depend on the width, for types that are 32 bits wide.
pub const NARROW_PACKING_FUNCTIONS: &str = "
    #define packFloat2x16 packHalf2x16
    #define unpackFloat2x16 unpackHalf2x16
    #define packUint2x16 iris_packUint2x16
    #define unpackUint2x16 iris_unpackUint2x16
    #define packInt2x16(v) int(iris_packUint2x16(uvec2(v)))
    #define unpackInt2x16 iris_unpackInt2x16
    uint iris_packUint2x16(uvec2 v) { return v.x % 65536u + v.y * 65536u; }
    uvec2 iris_unpackUint2x16(uint v) { return uvec2(v % 65536u, v / 65536u); }
    ivec2 iris_unpackInt2x16(int v) { return ivec2(v << 16, v) >> 16; }
";

/// `textureOffset` with an offset that is not constant, which NVIDIA accepts. It is exact for mip level 0.
pub const VARIABLE_OFFSET_FUNCTION: &str = "
    vec4 iris_textureOffset(sampler2D source, vec2 position, ivec2 offset) {
        return texture(source, position + vec2(offset) / vec2(textureSize(source, 0)));
    }
";

/// Returns the 32-bit type that corresponds to the 8-bit or 16-bit type `name`.
pub fn widen_type_name(name: &str) -> Option<String> {
    match name {
        "float16_t" => Some("float".into()),
        "int16_t" | "int8_t" => Some("int".into()),
        "uint16_t" | "uint8_t" => Some("uint".into()),
        _ => {
            let prefixes = [("f16", ""), ("i16", "i"), ("i8", "i"), ("u16", "u"), ("u8", "u")];
            let (shape, prefix) =
                prefixes.iter().find_map(|(narrow, wide)| Some((name.strip_prefix(narrow)?, wide)))?;
            let is_type = matches!(shape.trim_end_matches(['2', '3', '4', 'x']), "vec" | "mat");
            is_type.then(|| format!("{prefix}{shape}"))
        }
    }
}

/// Returns the token `text` without the suffix of a 16-bit literal, or `None` if it has no such suffix.
pub fn widen_literal(text: &str) -> Option<&str> {
    let is_number = text.starts_with(|character: char| character.is_ascii_digit());
    text.strip_suffix("hf")
        .or_else(|| text.strip_suffix("HF"))
        .or_else(|| text.strip_suffix(['s', 'S']))
        .filter(|_| is_number)
}

/// Defines the functions of `GL_AMD_shader_trinary_minmax` for a driver that lacks it.
pub fn format_trinary_functions() -> String {
    let mut text = String::from("\n#ifndef GL_AMD_shader_trinary_minmax\n");
    for ty in "float vec2 vec3 vec4 int ivec2 ivec3 ivec4 uint uvec2 uvec3 uvec4".split(' ') {
        for (name, value) in [
            ("min3", "min(min(a, b), c)"),
            ("max3", "max(max(a, b), c)"),
            ("mid3", "clamp(c, min(a, b), max(a, b))"),
        ] {
            let _ = writeln!(text, "{ty} {name}({ty} a, {ty} b, {ty} c) {{ return {value}; }}");
        }
    }
    text + "#endif\n"
}
