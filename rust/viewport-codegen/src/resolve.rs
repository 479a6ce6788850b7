//! Generates the full-screen shaders that decode a batch's intermediate attachments into the pack's targets.

use gdiris_pack::plan::TextureId;
use gdiris_pack::{FramePlan, NumberClass};

use crate::packing::codec::create_bit_mask;
use crate::packing::{COVERAGE_LANE, Channel, OutputPacking, Slot};
use crate::partition::partition;

/// Each `<name>_word` function is the inverse of `iris_<name>_word` in `shell.gdshaderinc`.
const PRELUDE: &str = "#version 450
#define fetch(attachment) texelFetch(attachment, ivec2(gl_FragCoord.xy), 0)
uint raw_word(float word) { return floatBitsToUint(word); }
uint safe_word(float word) { uint bits = floatBitsToUint(word); return (bits & 0x7FFFFFFFu) - 0x800000u | bits >> 31 << 30; }
uint half_word(float word) { uint bits = packHalf2x16(vec2(word, 0.0)); return (bits & 0x7FFFu) - 0x400u | bits >> 15 << 14; }";

/// One full-screen draw that writes some of a batch's targets.
#[derive(Clone, Debug)]
pub struct Resolve {
    /// The fragment shader. Its push constant is [`ActiveDrawMask::pass_bits`](crate::ActiveDrawMask::pass_bits).
    pub code: String,
    /// The shader reads the attachment of `passes[n]` at binding `n`.
    pub passes: Vec<usize>,
    pub targets: Vec<TextureId>,
    /// For [`ResolveMode::BlendWithSnapshot`], the texture into which the target is copied first. The shader reads it
    /// at binding `passes.len()`.
    pub snapshot: Option<TextureId>,
    /// The draws that write `targets`. The resolve can be skipped if none of them has geometry.
    pub draw_indices: Vec<usize>,
    /// The resolve runs only on pixels with this stencil value.
    pub stencil: u32,
    pub mode: ResolveMode,
}

/// How the output of a resolve is combined with the contents of its targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResolveMode {
    Replace,
    /// Replaces the target, except at pixels where no draw wrote it.
    ReplaceOrDiscard,
    /// Uses dual-source blending, with the destination factor as the second source.
    DualSource,
    /// Blends in the shader with a copy of the target, because not every device can blend into an SNORM format.
    BlendWithSnapshot,
}

/// Returns one resolve for each group of an opaque `packing`, or for each target of a blended one.
pub fn generate_resolves(packing: &OutputPacking, first_stencil: u32, plan: &FramePlan) -> Vec<Resolve> {
    let mut resolves = Vec::new();
    for (stencil, group) in (first_stencil..).zip(&packing.groups) {
        let targets = partition(&group.channels, |a, b| a.texture == b.texture);
        if packing.is_blended {
            for target in targets {
                let mode = select_blended_mode(&target, plan);
                resolves.push(Resolve::new(packing, plan, &[target], &group.draw_indices, stencil, mode));
            }
        } else if !targets.is_empty() {
            resolves.push(Resolve::new(
                packing,
                plan,
                &targets,
                &group.draw_indices,
                stencil,
                ResolveMode::Replace,
            ));
        }
    }
    resolves
}

impl Resolve {
    /// `targets` holds the channels of each target, and `group_draws` the draw indices of their group.
    fn new(
        packing: &OutputPacking,
        plan: &FramePlan,
        targets: &[Vec<&Channel>],
        group_draws: &[usize],
        stencil: u32,
        mode: ResolveMode,
    ) -> Self {
        let channels = targets.concat();
        let passes = packing.list_passes(channels.iter().copied());
        let writes_target =
            |&draw_index: &usize| channels.iter().any(|channel| channel.is_written_by(draw_index));
        Self {
            code: generate_shader(packing, plan, targets, &passes, mode),
            passes,
            targets: targets.iter().map(|target| target[0].texture).collect(),
            snapshot: None,
            draw_indices: group_draws.iter().copied().filter(writes_target).collect(),
            stencil,
            mode,
        }
    }
}

fn generate_shader(
    packing: &OutputPacking,
    plan: &FramePlan,
    targets: &[Vec<&Channel>],
    passes: &[usize],
    mode: ResolveMode,
) -> String {
    let mut declarations = vec![PRELUDE.to_owned()];
    let mut statements = Vec::new();
    for (binding, pass) in passes.iter().enumerate() {
        declarations.push(format!("layout(binding = {binding}) uniform sampler2D attachment{pass};"));
        // An inactive pass is not drawn, so its attachment holds stale data.
        let is_active = format!("(drawn[{}] & {}u) != 0u", pass / 32, 1u32 << (pass % 32));
        statements.push(format!("vec4 pass{pass} = {is_active} ? fetch(attachment{pass}) : vec4(0.0);"));
    }
    declarations.push("layout(push_constant) uniform Passes { uvec4 drawn; };".into());
    for (location, channels) in targets.iter().enumerate() {
        let type_name = match plan[channels[0].texture].format.class {
            NumberClass::Int => "ivec4",
            NumberClass::Uint => "uvec4",
            _ => "vec4",
        };
        declarations.push(format!("layout(location = {location}) out {type_name} target{location};"));
        // A three-channel target is allocated with four channels, and its alpha must remain 1.
        let alpha = u8::from(matches!(mode, ResolveMode::Replace | ResolveMode::ReplaceOrDiscard));
        statements.push(format!("target{location} = {type_name}(0, 0, 0, {alpha});"));
        for channel in channels {
            let value = generate_channel_value(packing, channel);
            statements.push(format!("target{location}[{}] = {value};", channel.component));
        }
    }
    match mode {
        ResolveMode::Replace => {}
        ResolveMode::ReplaceOrDiscard => {
            let factor = generate_destination_factor(packing, targets[0][0]);
            statements.push(format!("if ({factor} == 1.0) discard;"));
        }
        ResolveMode::DualSource | ResolveMode::BlendWithSnapshot => {
            statements.push("vec4 destination_factor = vec4(1.0);".into());
            for channel in targets.iter().flatten() {
                let factor = generate_destination_factor(packing, channel);
                statements.push(format!("destination_factor[{}] = {factor};", channel.component));
            }
            statements.push("if (destination_factor == vec4(1.0) && target0 == vec4(0.0)) discard;".into());
            if mode == ResolveMode::BlendWithSnapshot {
                declarations.push(format!("layout(binding = {}) uniform sampler2D copy;", passes.len()));
                statements.push("target0 += fetch(copy) * destination_factor;".into());
            } else {
                declarations.push("layout(location = 0, index = 1) out vec4 blend_factor;".into());
                statements.push("blend_factor = destination_factor;".into());
            }
        }
    }
    format!("{}\nvoid main() {{\n{}\n}}\n", declarations.join("\n"), statements.join("\n"))
}

/// Selects the mode for the `channels` of one target in a blended packing. A target whose channels are all replaced
/// together needs no blending, which keeps its values exact and works for integer formats.
fn select_blended_mode(channels: &[&Channel], plan: &FramePlan) -> ResolveMode {
    let format = plan[channels[0].texture].format;
    let is_replaced_with_first = |channel: &&Channel| {
        matches!(channel.slot, Slot::Bits(_))
            && channel.destination_factors().eq(channels[0].destination_factors())
    };
    if channels.len() == format.channel_count() && channels.iter().all(is_replaced_with_first) {
        ResolveMode::ReplaceOrDiscard
    } else if format.class == NumberClass::Snorm {
        ResolveMode::BlendWithSnapshot
    } else {
        ResolveMode::DualSource
    }
}

/// Returns an expression for the value that the passes stored for `channel`.
fn generate_channel_value(packing: &OutputPacking, channel: &Channel) -> String {
    let bit_range = match &channel.slot {
        Slot::Lane { pass, lane } => return format!("pass{pass}[{lane}]"),
        Slot::Bits(bit_range) => bit_range,
    };
    let fields = packing.split_bit_range(bit_range).map(|field| {
        let word = format!("{}_word(pass{}[{}])", packing.word_encoding_name(), field.pass, field.lane);
        let mask = create_bit_mask(field.bit_count);
        format!("({word} >> {} & {mask}u) << {}", field.word_offset, field.channel_offset)
    });
    let bits = fields.collect::<Vec<_>>().join(" | ");
    let is_written = if packing.is_blended {
        format!("{} == 0.0", generate_destination_factor(packing, channel))
    } else {
        "true".into()
    };
    channel.codec.generate_decode(&format!("({is_written} ? {bits} : 0u)"))
}

/// Returns an expression for the factor that scales the target's previous value of `channel`.
fn generate_destination_factor(packing: &OutputPacking, channel: &Channel) -> String {
    let (pass, lane) = packing.list_lanes(channel)[0];
    match channel.slot {
        Slot::Bits(_) => format!("float(pass{pass}[{lane}] == 0.0)"),
        Slot::Lane { .. } => format!("1.0 - pass{pass}[{COVERAGE_LANE}]"),
    }
}
