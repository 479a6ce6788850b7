//! The invariants of a [`FramePlan`] that its executors rely on.

use gdiris_pack::plan::{Bindings, Contents, Output, SamplerSource, ScreenPass, Step, TextureOperation};
use gdiris_pack::{FramePlan, Source};

/// Panics if `plan` violates an invariant.
pub fn check_plan(plan: &FramePlan) {
    for program in &plan.programs {
        // Dumps use the name as a file name.
        let is_identifier = program.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        assert!(is_identifier, "program name {:?} is not an identifier", program.name);
        for source in program.stages.collect_sources() {
            check_source(source);
        }
    }
    for texture in &plan.textures {
        if let Contents::Data(texels) = &texture.contents {
            assert_eq!(texels.len() as u64, texture.byte_size([1, 1]), "wrong data size in {}", texture.name);
        }
    }
    for step in plan.setup.iter().chain(&plan.steps) {
        match step {
            Step::Texture(operation) => check_texture_operation(plan, *operation),
            Step::Screen(pass) => check_screen_pass(plan, pass),
            Step::Compute(pass) => check_samplers(plan, &pass.bindings),
            Step::Geometry(pass) => {
                for draw in &pass.draws {
                    check_outputs(plan, &draw.outputs);
                    check_samplers(plan, &draw.bindings);
                }
            }
        }
    }
}

fn check_source(source: &Source) {
    for line_number in 1..=source.text.lines().count() as u32 {
        let has_location = source.locate(line_number).is_some_and(|location| location.line > 0);
        assert!(has_location, "preprocessed line {line_number} has no source location");
    }
    let has_comment = source.text.contains("//") || source.text.contains("/*");
    assert!(!has_comment, "preprocessed text contains a comment: {}", source.text);
}

fn check_texture_operation(plan: &FramePlan, operation: TextureOperation) {
    let is_valid = match operation {
        TextureOperation::Clear { texture, .. } => matches!(plan[texture].contents, Contents::Drawn),
        TextureOperation::GenerateMipmaps(texture) => plan[texture].mipmapped,
        TextureOperation::Copy { source, destination } => {
            source != destination
                && plan[source].size == plan[destination].size
                && plan[source].format == plan[destination].format
        }
    };
    assert!(is_valid, "{operation:?} is invalid for its textures");
}

fn check_screen_pass(plan: &FramePlan, pass: &ScreenPass) {
    let program_name = &plan[pass.program].name;
    assert!(!pass.outputs.is_empty(), "{program_name} has no outputs");
    for output in &pass.outputs {
        let is_sampled = pass
            .bindings
            .samplers
            .iter()
            .any(|sampler| sampler.source == SamplerSource::Texture(output.texture));
        assert!(!is_sampled, "{program_name} samples its output {}", plan[output.texture].name);
    }
    check_outputs(plan, &pass.outputs);
    check_samplers(plan, &pass.bindings);
}

fn check_outputs(plan: &FramePlan, outputs: &[Output]) {
    for (index, output) in outputs.iter().enumerate() {
        let texture = &plan[output.texture];
        let name = &texture.name;
        assert_eq!(
            texture.size, plan[outputs[0].texture].size,
            "output {name} differs in size from output 0"
        );
        assert!(output.blend.is_none() || !texture.format.is_integer(), "integer output {name} is blended");
        let is_duplicate = outputs[..index].iter().any(|previous| previous.texture == output.texture);
        assert!(!is_duplicate, "output {name} is attached twice");
    }
}

fn check_samplers(plan: &FramePlan, bindings: &Bindings) {
    for sampler in &bindings.samplers {
        let SamplerSource::Texture(texture_id) = sampler.source else { continue };
        let texture = &plan[texture_id];
        let name = &texture.name;
        assert!(!sampler.state.mipmaps || texture.mipmapped, "{name} has a mipmap filter but no mipmaps");
        assert!(
            !sampler.state.linear || !texture.format.is_integer(),
            "integer texture {name} has a linear filter"
        );
    }
}
