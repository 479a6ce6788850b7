//! Builds a pack from piglit tests. Each frame executes one draw, and a last pass records the pixels of each probe.
//!
//! A pack cannot set uniforms per draw, so the uniforms that a test sets become globals that are read from a texture.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::{Captures, Regex};

use super::parser::{ShaderTest, WINDOW_SIZE, is_float};
use crate::dual_backend_pack::DualBackendPack;
use crate::godot::Job;

/// For each backend, the buffer that stores one row of samples per probe.
pub const SAMPLE_BUFFERS: [&str; 2] = ["colortex3", "colortex4"];
/// A probe's area is sampled on a square grid with this many points per side.
const GRID_SIZE: usize = 8;

/// A row of the draw table stores the test's index, the rectangle and the projection. From this column on, it stores an
/// is-set flag and the component bits of each uniform.
const FIRST_UNIFORM_COLUMN: usize = 9;

const COMMON_SOURCE: &str = "
uniform usampler2D piglitDraws;
uniform int frameCounter;
uint piglit_bits(int column) { return texelFetch(piglitDraws, ivec2(column, frameCounter), 0).r; }
float piglit_float(int column) { return uintBitsToFloat(piglit_bits(column)); }
";

const VERTEX_STATE_SOURCE: &str = "
vec4 piglit_vertex;
mat4 piglit_projection;
vec4 piglit_transform() { return piglit_projection * piglit_vertex; }
void piglit_init_vertex(vec2 corner) {
    vec2 low = vec2(piglit_float(5), piglit_float(7)), high = vec2(piglit_float(6), piglit_float(8));
    piglit_vertex = vec4(vec2(piglit_float(1), piglit_float(2)) + corner * vec2(piglit_float(3), piglit_float(4)), 0, 1);
    piglit_projection = mat4(mat2(2.0 / (high.x - low.x), 0, 0, 2.0 / (high.y - low.y)));
    piglit_projection[3].xy = (low + high) / (low - high);
}
";

/// The replacement for each fixed-function name in a test's vertex stage.
const FIXED_FUNCTION_REPLACEMENTS: [(&str, &str); 7] = [
    ("gl_Vertex", "piglit_vertex"),
    ("gl_Color", "vec4(1.0)"),
    ("gl_ModelViewMatrix", "mat4(1.0)"),
    ("gl_NormalMatrix", "mat3(1.0)"),
    ("gl_ProjectionMatrix", "piglit_projection"),
    ("gl_ModelViewProjectionMatrix", "piglit_projection"),
    ("ftransform", "piglit_transform"),
];

const RECORDER_SOURCE: &str = "#version 330 compatibility
/*
const int colortex1Format = RGBA16F;
const int colortex2Format = RGBA16F;
const int colortex3Format = RGBA32F;
const int colortex4Format = RGBA32F;
*/
const vec4 colortex1ClearColor = vec4(-999.0, -999.0, -999.0, -999.0);
const vec4 colortex2ClearColor = vec4(-999.0, -999.0, -999.0, -999.0);
const bool colortex3Clear = false;
const bool colortex4Clear = false;
uniform sampler2D colortex1, colortex2, colortex3, colortex4;
uniform usampler2D piglitProbes;
uniform int frameCounter;
int readProbeField(int column) { return int(texelFetch(piglitProbes, ivec2(column, gl_FragCoord.y), 0).r); }
vec4 recordSample(sampler2D drawn, sampler2D recorded) {
    vec4 previous = texelFetch(recorded, ivec2(gl_FragCoord.xy), 0);
    if (frameCounter < readProbeField(4) || frameCounter >= readProbeField(5)) return previous;
    ivec2 point = ivec2(int(gl_FragCoord.x) % GRID_SIZE, int(gl_FragCoord.x) / GRID_SIZE);
    vec4 color = texelFetch(drawn, ivec2(readProbeField(0), readProbeField(1)) + point * (ivec2(readProbeField(2), readProbeField(3)) - 1) / (GRID_SIZE - 1), 0);
    return color.r == -999.0 ? previous : 1.0 + mix(clamp(color, 0.0, 1.0), vec4(0.0), isnan(color));
}
/* RENDERTARGETS: 3,4 */
void main() { gl_FragData[0] = recordSample(colortex1, colortex3); gl_FragData[1] = recordSample(colortex2, colortex4); }
";

/// Decodes a texel of a sample buffer to a colour. Returns `None` if no draw covered the sampled pixel.
pub fn decode_sample(texel: [f32; 4]) -> Option<[f32; 4]> {
    (texel[0] >= 1.0).then(|| texel.map(|channel| channel - 1.0))
}

macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}

/// Whether `test` can share a pack with other tests: it declares at most one small varying, and no output or macro.
pub fn can_share_pack(test: &ShaderTest) -> bool {
    let vertex = strip_comments_and_version(&test.vertex);
    let fragment = strip_comments_and_version(&test.fragment);
    let varyings: Vec<_> =
        pattern!(r"(?m)^\s*(flat |noperspective )?(varying|in)\s[^;]*").find_iter(&fragment).collect();
    let is_large =
        varyings.iter().any(|varying| varying.as_str().contains("mat") || varying.as_str().contains('['));
    let has_output = pattern!(r"(?m)^\s*(layout|out)\b").is_match(&fragment);
    varyings.len() <= 1
        && !is_large
        && !has_output
        && !fragment.contains("#define")
        && !vertex.contains("#define")
}

fn strip_comments_and_version(text: &str) -> String {
    pattern!(r"(?s)/\*.*?\*/|//[^\n]*|#\s*version[^\n]*").replace_all(text, " ").into_owned()
}

pub fn create_job(tests: &[&ShaderTest], directory: &Path) -> Result<Job> {
    let (draws, probes) = build_tables(tests);
    let encode_texture = |name: &str, rows: &[Vec<u32>]| {
        let width = rows.iter().map(Vec::len).max().unwrap_or(1);
        let padded = rows.iter().flat_map(|row| row.iter().copied().chain(std::iter::repeat(0)).take(width));
        let property = format!(
            "customTexture.{name}={name}.bin TEXTURE_2D R32UI {width} {} RED_INTEGER UNSIGNED_INT\n",
            rows.len()
        );
        (property, padded.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
    };
    let (draws_property, draws_data) = encode_texture("piglitDraws", &draws);
    let (probes_property, probes_data) = encode_texture("piglitProbes", &probes);
    let sizes = SAMPLE_BUFFERS
        .map(|buffer| format!("size.buffer.{buffer}={} {}\n", GRID_SIZE * GRID_SIZE, probes.len()))
        .concat();
    let vertex = |corner: &str| build_stage_source(tests, Some(corner));
    let mut pack = DualBackendPack::new(
        vertex,
        &build_stage_source(tests, None),
        &[draws_property, probes_property, sizes].concat(),
    );
    pack.add_file("piglitDraws.bin", draws_data);
    pack.add_file("piglitProbes.bin", probes_data);
    pack.add_file("composite1.fsh", RECORDER_SOURCE.replace("GRID_SIZE", &GRID_SIZE.to_string()));
    pack.add_final_program(SAMPLE_BUFFERS, "sampler2D");
    pack.create_job(
        directory,
        [WINDOW_SIZE; 2],
        NonZeroU32::new(draws.len() as u32).context("the tests have no draws")?,
    )
}

/// Returns the rows of the draw table and of the probe table.
fn build_tables(tests: &[&ShaderTest]) -> (Vec<Vec<u32>>, Vec<Vec<u32>>) {
    let mut draws = Vec::new();
    let mut probes = Vec::new();
    for (test_index, test) in (0..).zip(tests) {
        let get_frame_range = |visible_draws: &std::ops::Range<usize>| {
            [visible_draws.start, visible_draws.end].map(|draw| (draws.len() + draw) as u32)
        };
        probes.extend(
            test.probes.iter().map(|probe| [&probe.area[..], &get_frame_range(&probe.draws)].concat()),
        );
        for draw in &test.draws {
            let mut row = vec![test_index];
            row.extend(draw.rectangle.into_iter().chain(draw.ortho).map(f32::to_bits));
            for (name, (_, component_count)) in &test.uniforms {
                row.push(draw.values.contains_key(name).into());
                row.extend(draw.values.get(name).cloned().unwrap_or_else(|| vec![0; *component_count]));
            }
            draws.push(row);
        }
    }
    (draws, probes)
}

/// Returns the vertex stage if `corner` is an expression for the quad's corner, or the fragment stage if it is `None`.
fn build_stage_source(tests: &[&ShaderTest], corner: Option<&str>) -> String {
    let mut code = format!("#version {}\n{COMMON_SOURCE}", tests[0].version);
    let mut main = String::new();
    if let Some(corner) = corner {
        code += VERTEX_STATE_SOURCE;
        main = format!("piglit_init_vertex({corner});\n");
    }
    for (test_index, test) in tests.iter().enumerate() {
        let (declarations, statements) = rewrite_stage(test, corner.is_some());
        let names =
            if tests.len() == 1 { BTreeSet::from(["main".into()]) } else { collect_global_names(test) };
        let rename = |text: &str| {
            let rename_word = |word: &Captures| {
                if names.contains(&word[0]) {
                    format!("test{test_index}_{}", &word[0])
                } else {
                    word[0].into()
                }
            };
            pattern!(r"\.?\w+").replace_all(text, rename_word).into_owned()
        };
        code += &rename(&declarations);
        let _ = writeln!(main, "if (int(piglit_bits(0)) == {test_index}) {{\n{}}}", rename(&statements));
    }
    format!("{code}\nvoid main() {{\n{main}}}\n")
}

/// Returns the rewritten declarations of one stage of `test`, and the statements that set its uniforms and run it.
fn rewrite_stage(test: &ShaderTest, is_vertex: bool) -> (String, String) {
    let get_variable_name = |path: &str| path.split(['.', '[']).next().unwrap_or_default().to_owned();
    let assigned_names: BTreeSet<_> = test.uniforms.keys().map(|path| get_variable_name(path)).collect();
    let mut declared = BTreeSet::new();
    let text = strip_comments_and_version(if is_vertex { &test.vertex } else { &test.fragment });
    let text =
        pattern!(r"\buniform\b((?:[^;{]|\{[^}]*\})*;)").replace_all(&text, |declaration: &Captures| {
            let words = pattern!(r"\w+").find_iter(&declaration[1]).map(|word| word.as_str().to_owned());
            let names: Vec<_> = words.filter(|word| assigned_names.contains(word)).collect();
            let replacement = declaration[usize::from(!names.is_empty())].to_owned();
            declared.extend(names);
            replacement
        });
    let text = pattern!(r"\b(attribute|in)\s+vec4\s+piglit_vertex\s*;").replace(&text, "");
    let text = pattern!(r"\w+").replace_all(&text, |word: &Captures| {
        FIXED_FUNCTION_REPLACEMENTS
            .iter()
            .find(|(name, _)| is_vertex && *name == &word[0])
            .map_or(&word[0], |(_, replacement)| replacement)
            .to_owned()
    });

    let mut statements = String::new();
    let mut column = FIRST_UNIFORM_COLUMN;
    for (path, (ty, component_count)) in &test.uniforms {
        let read_function = if is_float(ty) { "piglit_float" } else { "piglit_bits" };
        let parts: Vec<_> =
            (1..=*component_count).map(|part| format!("{read_function}({})", column + part)).collect();

        if declared.contains(&get_variable_name(path)) {
            let _ = writeln!(
                statements,
                "if (piglit_bits({column}) != 0u) {path} = {}({});",
                find_declared_type(&text, path, ty),
                parts.join(", ")
            );
        }
        column += 1 + component_count;
    }
    (text.into_owned(), statements + "main();\n")
}

/// Returns the declared type of the uniform at `path`. It differs from `command_type` for booleans, which piglit sets
/// with integer commands.
fn find_declared_type(text: &str, path: &str, command_type: &str) -> String {
    let name = path.rsplit('.').next().and_then(|last| last.split('[').next());
    let mut bools = pattern!(r"\b(bool|bvec\d)(?:\[\d*\])?\s+(\w+)").captures_iter(text);
    bools
        .find(|declared| Some(&declared[2]) == name)
        .map_or(command_type.into(), |declared| declared[1].into())
}

/// Returns the names of the functions, structs and variables that either stage declares at global scope.
fn collect_global_names(test: &ShaderTest) -> BTreeSet<String> {
    let text = strip_comments_and_version(&format!("{}{}", test.vertex, test.fragment));
    let mut names = BTreeSet::new();
    let mut depth = 0;
    let mut is_initialiser = false;
    let tokens: Vec<_> = pattern!(r"\w+|\S").find_iter(&text).map(|token| token.as_str()).collect();
    for (index, &token) in tokens.iter().enumerate().skip(1) {
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "=" | ";" | "," if depth == 0 => is_initialiser = token == "=",
            _ => {
                let follows_type = !["uniform", "const", "varying", ";", "}"].contains(&tokens[index - 1]);
                let ends_name = tokens.get(index + 1).is_some_and(|next| "([{=;,".contains(next));
                if depth == 0
                    && !is_initialiser
                    && follows_type
                    && ends_name
                    && !token.starts_with("gl_")
                    && token != "piglit_vertex"
                {
                    names.insert(token.to_owned());
                }
            }
        }
    }
    names
}
