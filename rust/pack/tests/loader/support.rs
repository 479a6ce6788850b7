//! Helpers that build packs from text and format plans as text.

use std::io::{Cursor, Write};

use gdiris_pack::plan::{
    Bindings, Draw, GeometryKind, GeometryStage, Output, SamplerSource, SamplerState, ScreenPass, Stages,
    Step, Texture, TextureOperation,
};
use gdiris_pack::{Choices, Diagnostic, FramePlan, Pack, Request, Source};

pub const MINIMAL_SHADER: &str = "void main() { gl_FragData[0] = vec4(1.0); }\n";

/// Builds a pack from `files`, whose paths are relative to `shaders/`.
pub fn build_pack<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Pack {
    try_build_pack(files).unwrap()
}

pub fn try_build_pack<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Result<Pack, Diagnostic> {
    Pack::from_files(
        "test",
        files.iter().map(|(path, bytes)| (format!("shaders/{path}"), bytes.as_ref().to_vec())),
    )
}

pub fn build_plan<T: AsRef<[u8]>>(files: &[(&str, T)]) -> FramePlan {
    plan_with_options(&build_pack(files), "")
}

pub fn plan_with_options(pack: &Pack, options: &str) -> FramePlan {
    pack.plan(&Request { options: options.parse::<Choices>().unwrap().0, ..Request::default() }).unwrap()
}

pub fn expect_error<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Diagnostic {
    try_build_pack(files)
        .and_then(|pack| pack.plan(&Request::default()))
        .map(drop)
        .expect_err("expected an error, but planning succeeded")
}

#[track_caller]
pub fn assert_contains(diagnostic: &Diagnostic, expected: &str) {
    assert!(diagnostic.to_string().contains(expected), "{expected:?} is not in {:?}", diagnostic.to_string());
}

pub fn format_warnings(plan: &FramePlan) -> Vec<String> {
    plan.warnings.iter().map(ToString::to_string).collect()
}

/// Generates a fragment shader that samples `reads` and writes the comma-separated buffer indices `writes`. Each
/// sampler is a name, or a type and a name.
pub fn generate_shader(reads: &[&str], writes: &str) -> String {
    let mut declarations = String::new();
    let mut body = String::new();
    for read in reads {
        let (ty, name) = read.split_once(' ').unwrap_or(("sampler2D", read));
        declarations += &format!("uniform {ty} {name};\n");
        body += &format!("    use({name});\n");
    }
    for index in 0..writes.split(',').count() {
        body += &format!("    gl_FragData[{index}] = vec4(1.0);\n");
    }
    format!("{declarations}/* RENDERTARGETS: {writes} */\nvoid main() {{\n{body}}}\n")
}

pub fn encode_zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Encodes a PNG that is one pixel wide. `rows` are ordered from top to bottom.
pub fn encode_png(rows: &[[u8; 3]]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbImage::from_raw(1, rows.len() as u32, rows.concat()).unwrap();
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn find_source<'a>(plan: &'a FramePlan, program: &str) -> &'a Source {
    match &plan
        .programs
        .iter()
        .find(|candidate| candidate.name == program && !candidate.built_in)
        .expect(program)
        .stages
    {
        Stages::Raster { fragment: source, .. } | Stages::Compute(source) => source,
    }
}

pub fn find_texture<'a>(plan: &'a FramePlan, name: &str) -> &'a Texture {
    plan.textures.iter().find(|texture| texture.name == name).expect(name)
}

pub fn find_screen_pass<'a>(plan: &'a FramePlan, program: &str) -> &'a ScreenPass {
    let result = plan.steps.iter().find_map(|step| match step {
        Step::Screen(pass) if plan[pass.program].name == program => Some(pass),
        _ => None,
    });
    result.expect(program)
}

pub fn find_draws(plan: &FramePlan, stage: GeometryStage) -> &[Draw] {
    let result = plan.steps.iter().find_map(|step| match step {
        Step::Geometry(pass) if pass.stage == stage => Some(pass.draws.as_slice()),
        _ => None,
    });
    result.unwrap_or_default()
}

/// Returns the draw of `kind` in the camera stages.
pub fn find_draw(plan: &FramePlan, kind: GeometryKind) -> &Draw {
    let stages = [GeometryStage::Sky, GeometryStage::Opaque, GeometryStage::Translucent];
    stages.into_iter().flat_map(|stage| find_draws(plan, stage)).find(|draw| draw.kind == kind).unwrap()
}

/// Formats the names of the textures bound to the samplers, in declaration order.
pub fn format_sources(plan: &FramePlan, bindings: &Bindings) -> String {
    let names = bindings.samplers.iter().map(|sampler| match sampler.source {
        SamplerSource::Texture(texture) => plan[texture].name.clone(),
        SamplerSource::Surface(map) => format!("{map:?}"),
    });
    names.collect::<Vec<_>>().join(" ")
}

pub fn format_reads(plan: &FramePlan, program: &str) -> String {
    format_sources(plan, &find_screen_pass(plan, program).bindings)
}

pub fn get_sampler_state(plan: &FramePlan, program: &str, sampler: &str) -> SamplerState {
    find_screen_pass(plan, program).bindings.sampler(sampler).unwrap().state
}

pub fn format_targets(plan: &FramePlan, outputs: &[Output]) -> String {
    outputs.iter().map(|output| plan[output.texture].name.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn format_writes(plan: &FramePlan, program: &str) -> String {
    format_targets(plan, &find_screen_pass(plan, program).outputs)
}

/// Formats `steps` as a comma-separated list.
pub fn format_steps(plan: &FramePlan, steps: &[Step]) -> String {
    let format_step = |step: &Step| match step {
        Step::Texture(TextureOperation::Clear { texture, .. }) => format!("clear {}", plan[*texture].name),
        Step::Texture(TextureOperation::GenerateMipmaps(texture)) => {
            format!("mipmaps {}", plan[*texture].name)
        }
        Step::Texture(TextureOperation::Copy { source, destination }) => {
            format!("copy {} to {}", plan[*source].name, plan[*destination].name)
        }
        Step::Screen(pass) => plan[pass.program].name.clone(),
        Step::Compute(pass) => format!("{}.csh", plan[pass.program].name),
        Step::Geometry(pass) => match pass.depth {
            Some(depth) => format!("{:?} to {}", pass.stage, plan[depth].name),
            None => format!("{:?}", pass.stage),
        },
    };
    steps.iter().map(format_step).collect::<Vec<_>>().join(", ")
}
