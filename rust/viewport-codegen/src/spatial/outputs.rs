//! Generates the end of `fragment()`, which encodes the channels of one pass into `ALBEDO` and `ALPHA`.

use gdiris_pack::NumberClass;
use gdiris_render_graph::DrawOutput;

use crate::packing::blend::{ChannelBlend, LinearFactor};
use crate::packing::codec::create_bit_mask;
use crate::packing::{COVERAGE_LANE, OutputPacking, Slot};

const COMPONENT_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

/// Returns the statements that store the part of `outputs` that `packing` assigns to `pass`.
pub fn generate_pass_output(
    packing: &OutputPacking,
    outputs: &[DrawOutput],
    draw_index: usize,
    pass: usize,
) -> String {
    let mut lines: Vec<_> = outputs.iter().map(declare_blend_source).collect();
    let mut lane_fields: [Vec<String>; COVERAGE_LANE] = Default::default();
    let mut lane_values = [const { None }; COVERAGE_LANE];
    for channel in packing.written_channels(draw_index) {
        let value = generate_source_term(channel.blends[draw_index], channel.component);
        match &channel.slot {
            Slot::Bits(bit_range) => {
                for field in packing.split_bit_range(bit_range).filter(|field| field.pass == pass) {
                    let bits =
                        format!("({} >> {}u)", channel.codec.generate_encode(&value), field.channel_offset);
                    let mask = create_bit_mask(field.bit_count);
                    lane_fields[field.lane].push(format!("(({bits} & {mask}u) << {}u)", field.word_offset));
                }
            }
            &Slot::Lane { pass: channel_pass, lane } => {
                if channel_pass == pass && lane != COVERAGE_LANE {
                    lane_values[lane] = Some(value);
                }
            }
        }
    }
    let albedo = lane_fields.iter().zip(lane_values).map(|(fields, value)| match value {
        Some(value) => value,
        None if fields.is_empty() => "0.0".into(),
        None => format!("iris_{}_word({})", packing.word_encoding_name(), fields.join(" | ")),
    });
    lines.push(format!("ALBEDO = vec3({});", albedo.collect::<Vec<_>>().join(", ")));
    if packing.is_blended {
        let alpha = packing.destination_factor(draw_index, pass).complement();
        lines.push(format!("ALPHA = {};", generate_factor(alpha)));
    }
    lines.join("\n")
}

/// Declares `iris_source<location>`: the output, clamped to the range of a normalized target as OpenGL does before
/// blending.
fn declare_blend_source(output: &DrawOutput) -> String {
    let source = format!("iris_source{}", output.location);
    let value = format!("iris_out{}", output.location);
    match output.format.class {
        NumberClass::Int | NumberClass::Uint => format!("uvec4 {source} = uvec4({value});"),
        // Rounding to the target's precision first ensures that an opaque fragment survives a 16-bit float exactly.
        NumberClass::Unorm if output.target.blend.is_some() && output.format.bits[0] == 8 => {
            format!("vec4 {source} = roundEven(clamp(vec4({value}), 0.0, 1.0) * 255.0) / 255.0;")
        }
        NumberClass::Unorm => format!("vec4 {source} = clamp(vec4({value}), 0.0, 1.0);"),
        NumberClass::Snorm => format!("vec4 {source} = clamp(vec4({value}), -1.0, 1.0);"),
        _ => format!("vec4 {source} = vec4({value});"),
    }
}

/// Returns an expression for one `component` of the source, multiplied by the source factor of `blend`.
fn generate_source_term(blend: ChannelBlend, component: usize) -> String {
    let value = format!("iris_source{}.{}", blend.location, COMPONENT_NAMES[component]);
    match blend.source_factor {
        LinearFactor::ZERO => "0.0".into(),
        LinearFactor::ONE => value,
        factor => format!("{value} * ({})", generate_factor(factor)),
    }
}

fn generate_factor(factor: LinearFactor) -> String {
    let mut expression = format!("{}.0", factor.constant);
    for (coefficient, component) in factor.coefficients.into_iter().zip(COMPONENT_NAMES) {
        if coefficient != 0 {
            let sign = if coefficient < 0 { '-' } else { '+' };
            expression +=
                &format!(" {sign} {}.0 * iris_source{}.{component}", coefficient.abs(), factor.location);
        }
    }
    expression
}
