//! Assigns each target channel that a batch writes to a position in the intermediate attachment of a pass.
//!
//! A lane is one of the four components of an attachment. A channel that is only ever replaced is quantized to its
//! target's precision and stored in a bit range, in lanes that are treated as integer words. A channel that is
//! blended takes a whole lane as a float.

pub mod blend;
pub mod codec;
#[cfg(test)]
mod tests;

use std::ops::Range;

use gdiris_pack::plan::TextureId;
use gdiris_render_graph::DrawOutput;

use crate::partition::partition;
use blend::{ChannelBlend, LinearFactor};
use codec::Codec;

/// The red, green and blue lanes. Godot does not let a shader store an arbitrary alpha.
const WORDS_PER_PASS: u32 = 3;
/// The alpha lane of a blended pass. It holds one minus the product of the destination factors of all fragments.
pub const COVERAGE_LANE: usize = 3;
/// The payload of a word that is always a normal 32-bit float, which neither blending nor a driver changes.
const SAFE_WORD_BITS: u32 = 31;
/// The payload of a word that is always a normal 16-bit float.
const HALF_WORD_BITS: u32 = 15;

/// How much data one pass may store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackingLimits {
    /// The payload of each of the three words of a pass.
    word_bits: u32,
    /// Whether a pass may store channels of several targets.
    shares_passes: bool,
}

impl PackingLimits {
    /// 96 bits per pass, for a driver that stores every bit pattern unchanged.
    pub const WIDE: Self = Self { word_bits: 32, shares_passes: true };
    /// 93 bits per pass, encoded so that no word is a NaN, an infinity or a denormal.
    pub const SAFE: Self = Self { word_bits: SAFE_WORD_BITS, shares_passes: true };
    /// Goanna's layout, for benchmarks: one pass per target, and two for a target with four 16-bit channels.
    pub const PER_TARGET: Self = Self { word_bits: 16, shares_passes: false };
}

/// One channel of a target, and its position in the attachments.
#[derive(Clone, Debug)]
pub struct Channel {
    pub texture: TextureId,
    pub component: usize,
    pub codec: Codec,
    /// How each draw of the batch changes the channel.
    pub blends: Vec<ChannelBlend>,
    pub slot: Slot,
}

/// The position of a channel in the attachments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A bit range in the concatenated words of all passes.
    Bits(Range<u32>),
    /// A whole lane, in which blending accumulates a float.
    Lane { pass: usize, lane: usize },
}

/// Draws that share one assignment of channels, and write the same stencil value.
#[derive(Clone, Debug)]
pub struct DrawGroup {
    pub draw_indices: Vec<usize>,
    pub channels: Vec<Channel>,
}

/// The part of a channel's bit range that lies in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub pass: usize,
    pub lane: usize,
    /// The position of the field's lowest bit in the word.
    pub word_offset: u32,
    /// The position of the field's lowest bit in the channel's encoded value.
    pub channel_offset: u32,
    pub bit_count: u32,
}

/// The format of the intermediate color attachment of one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachmentFormat {
    /// This many 32-bit words, from 0 for a depth-only pass to 3.
    Words(usize),
    /// Four 16-bit floats.
    HalfLanes,
    /// Four 32-bit floats.
    FullLanes,
}

impl AttachmentFormat {
    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Words(0) => 0,
            Self::Words(1) => 4,
            Self::Words(2) | Self::HalfLanes => 8,
            Self::Words(_) | Self::FullLanes => 16,
        }
    }
}

/// The assignment of a batch's output channels to its passes.
#[derive(Clone, Debug)]
pub struct OutputPacking {
    /// Whether the draws are in Godot's transparent list, which blends them in order. Otherwise they are in the opaque
    /// list, where the nearest fragment is kept.
    pub is_blended: bool,
    word_bits: u32,
    /// A blended packing has exactly one group.
    pub(crate) groups: Vec<DrawGroup>,
}

/// The cost of one draw under a packing.
#[derive(Clone, Copy, Debug)]
pub struct DrawCost {
    pub pass_count: usize,
    /// The total size of the attachments of its passes. An attachment that must also be cleared counts twice.
    pub bytes_per_pixel: usize,
}

/// The error for a draw whose blend function has no [`ChannelBlend`] form.
#[derive(Debug)]
pub struct UnsupportedBlend {
    pub draw_index: usize,
}

impl OutputPacking {
    /// Packs the outputs of `draws` that do not blend. Draws that write the same channels share a group.
    pub(crate) fn new_opaque(
        draws: &[Vec<DrawOutput>],
        limits: PackingLimits,
    ) -> Result<Self, UnsupportedBlend> {
        let mut packing = Self { is_blended: false, word_bits: limits.word_bits, groups: Vec::new() };
        let all_channels = collect_channels(draws)?;
        let writes_same_channels = |&a: &usize, &b: &usize| {
            all_channels.iter().all(|channel| channel.is_written_by(a) == channel.is_written_by(b))
        };
        for draw_indices in partition(0..draws.len(), writes_same_channels) {
            let mut channels = all_channels.clone();
            channels.retain(|channel| channel.is_written_by(draw_indices[0]));
            packing.allocate_bits(&mut channels, 0, limits);
            packing.groups.push(DrawGroup { draw_indices, channels });
        }
        Ok(packing)
    }

    /// Packs the outputs of `draws` that are drawn in order and may blend. Two channels can share a pass if every draw
    /// has the same destination factor for both.
    pub(crate) fn new_blended(
        draws: &[Vec<DrawOutput>],
        limits: PackingLimits,
    ) -> Result<Self, UnsupportedBlend> {
        let half = Self::with_blended_words(draws, HALF_WORD_BITS.min(limits.word_bits), limits)?;
        let full = Self::with_blended_words(draws, SAFE_WORD_BITS.min(limits.word_bits), limits)?;
        // GPUs blend 16-bit floats several times faster than 32-bit floats.
        Ok(if half.attachment_formats().len() <= full.attachment_formats().len() { half } else { full })
    }

    fn with_blended_words(
        draws: &[Vec<DrawOutput>],
        word_bits: u32,
        limits: PackingLimits,
    ) -> Result<Self, UnsupportedBlend> {
        let mut packing = Self { is_blended: true, word_bits, groups: Vec::new() };
        let can_share_pass = |a: &Channel, b: &Channel| {
            a.destination_factors().eq(b.destination_factors())
                && a.is_bit_packable() == b.is_bit_packable()
                && (limits.shares_passes || a.texture == b.texture)
        };
        let mut channels = Vec::new();
        let mut next_pass = 0;
        for mut class in partition(collect_channels(draws)?, can_share_pass) {
            next_pass = if class[0].is_bit_packable() {
                packing.allocate_bits(&mut class, next_pass, limits)
            } else {
                allocate_lanes(&mut class, next_pass)
            };
            channels.append(&mut class);
        }
        packing.groups.push(DrawGroup { draw_indices: (0..draws.len()).collect(), channels });
        Ok(packing)
    }

    /// Assigns bit ranges to `channels`, starting in `first_pass`. Returns the index of the next unused pass.
    fn allocate_bits(&self, channels: &mut [Channel], first_pass: usize, limits: PackingLimits) -> usize {
        let pass_bits = self.word_bits * WORDS_PER_PASS;
        let mut offset = first_pass as u32 * pass_bits;
        for target_channels in channels.chunk_by_mut(|a, b| a.texture == b.texture) {
            if !limits.shares_passes {
                offset = offset.next_multiple_of(pass_bits);
            }
            for channel in target_channels {
                channel.slot = Slot::Bits(offset..offset + channel.codec.bit_count);
                offset += channel.codec.bit_count;
            }
        }
        offset.div_ceil(pass_bits) as usize
    }

    /// Splits the range of a [`Slot::Bits`] at word boundaries.
    pub(crate) fn split_bit_range(&self, bits: &Range<u32>) -> impl Iterator<Item = BitField> + use<> {
        let Range { start, end } = *bits;
        let word_bits = self.word_bits;
        (start / word_bits..end.div_ceil(word_bits)).map(move |word_index| {
            let word_start = word_index * word_bits;
            let field_start = start.max(word_start);
            BitField {
                pass: (word_index / WORDS_PER_PASS) as usize,
                lane: (word_index % WORDS_PER_PASS) as usize,
                word_offset: field_start - word_start,
                channel_offset: field_start - start,
                bit_count: end.min(word_start + word_bits) - field_start,
            }
        })
    }

    /// Returns the pass index and lane index of each lane that `channel` occupies.
    pub(crate) fn list_lanes(&self, channel: &Channel) -> Vec<(usize, usize)> {
        match &channel.slot {
            Slot::Bits(bits) => self.split_bit_range(bits).map(|field| (field.pass, field.lane)).collect(),
            &Slot::Lane { pass, lane } => vec![(pass, lane)],
        }
    }

    /// Returns the indices of the passes that `channels` occupy, in increasing order.
    pub(crate) fn list_passes<'a>(&self, channels: impl Iterator<Item = &'a Channel>) -> Vec<usize> {
        let mut passes: Vec<_> =
            channels.flat_map(|channel| self.list_lanes(channel)).map(|(pass, _)| pass).collect();
        passes.sort_unstable();
        passes.dedup();
        passes
    }

    /// The attachment format of each pass. There is always at least one pass, which draws the depth.
    pub fn attachment_formats(&self) -> Vec<AttachmentFormat> {
        use AttachmentFormat::{FullLanes, HalfLanes, Words};
        let mut formats = vec![Words(0)];
        for channel in self.groups.iter().flat_map(|group| &group.channels) {
            for (pass, lane) in self.list_lanes(channel) {
                formats.resize(formats.len().max(pass + 1), Words(0));
                formats[pass] = match (&channel.slot, formats[pass]) {
                    (Slot::Bits(_), _) if self.word_bits == HALF_WORD_BITS => HalfLanes,
                    (Slot::Bits(_), Words(word_count)) => Words(word_count.max(lane + 1)),
                    (_, FullLanes) => FullLanes,
                    _ if channel.codec.fits_half_float() => HalfLanes,
                    _ => FullLanes,
                };
            }
        }
        formats
    }

    /// The name of the conversion between words and floats. The shell encodes with `iris_<name>_word`, and a resolve
    /// shader decodes with `<name>_word`.
    pub(crate) fn word_encoding_name(&self) -> &'static str {
        match self.word_bits {
            u32::BITS => "raw",
            HALF_WORD_BITS => "half",
            _ => "safe",
        }
    }

    pub(crate) fn group_index(&self, draw_index: usize) -> usize {
        let group_index = self.groups.iter().position(|group| group.draw_indices.contains(&draw_index));
        group_index.expect("every draw has a group")
    }

    /// The channels that draw `draw_index` changes.
    pub(crate) fn written_channels(&self, draw_index: usize) -> impl Iterator<Item = &Channel> {
        let channels = &self.groups[self.group_index(draw_index)].channels;
        channels.iter().filter(move |channel| channel.is_written_by(draw_index))
    }

    /// The passes that draw `draw_index` needs, in increasing order. A draw without outputs needs pass 0 for its depth.
    pub(crate) fn draw_passes(&self, draw_index: usize) -> Vec<usize> {
        let passes = self.list_passes(self.written_channels(draw_index));
        if passes.is_empty() { vec![0] } else { passes }
    }

    pub(crate) fn estimate_cost(&self, draw_index: usize) -> DrawCost {
        let passes = self.draw_passes(draw_index);
        let formats = self.attachment_formats();
        let get_pass_bytes =
            |&pass: &usize| formats[pass].bytes_per_pixel() * (1 + usize::from(self.is_accumulating(pass)));
        DrawCost { pass_count: passes.len(), bytes_per_pixel: passes.iter().map(get_pass_bytes).sum() }
    }

    /// Whether a draw blends with the contents of the attachment of `pass`, which must then start as zeros.
    pub fn is_accumulating(&self, pass: usize) -> bool {
        let reads_destination =
            |&draw_index: &usize| self.destination_factor(draw_index, pass) != LinearFactor::ZERO;
        self.is_blended
            && self.attachment_formats()[pass] != AttachmentFormat::Words(0)
            && self.groups[0].draw_indices.iter().any(reads_destination)
    }

    /// The factor by which draw `draw_index` scales the attachment of `pass`. Requires a blended packing.
    pub(crate) fn destination_factor(&self, draw_index: usize, pass: usize) -> LinearFactor {
        let is_in_pass =
            |channel: &&Channel| self.list_lanes(channel).iter().any(|&(other, _)| other == pass);
        let channel = self.groups[0].channels.iter().find(is_in_pass);
        channel.map_or(LinearFactor::ONE, |channel| channel.blends[draw_index].destination_factor)
    }
}

impl Channel {
    pub fn is_written_by(&self, draw_index: usize) -> bool {
        self.blends[draw_index] != ChannelBlend::UNCHANGED
    }

    /// The destination factor of each draw.
    pub fn destination_factors(&self) -> impl Iterator<Item = LinearFactor> {
        self.blends.iter().map(|blend| blend.destination_factor)
    }

    /// Whether no draw mixes the old and the new value, which would corrupt packed bits.
    fn is_bit_packable(&self) -> bool {
        self.blends.iter().all(|blend| blend.is_selection())
    }
}

/// Returns every channel that one of `draws` changes, grouped by target. The slots are not yet allocated.
fn collect_channels(draws: &[Vec<DrawOutput>]) -> Result<Vec<Channel>, UnsupportedBlend> {
    let mut channels = Vec::new();
    for target_outputs in partition(draws.iter().flatten(), |a, b| a.target.texture == b.target.texture) {
        let texture = target_outputs[0].target.texture;
        let format = target_outputs[0].format;
        let has_alpha = format.channel_count() == 4;
        for component in 0..format.channel_count() {
            let mut blends = Vec::new();
            for (draw_index, outputs) in draws.iter().enumerate() {
                blends.push(match outputs.iter().rfind(|output| output.target.texture == texture) {
                    Some(output) => {
                        ChannelBlend::new(output.target.blend, output.location, component, has_alpha)
                            .ok_or(UnsupportedBlend { draw_index })?
                    }
                    None => ChannelBlend::UNCHANGED,
                });
            }
            if blends.iter().any(|&blend| blend != ChannelBlend::UNCHANGED) {
                let codec = Codec::new(format, component);
                channels.push(Channel { texture, component, codec, blends, slot: Slot::Bits(0..0) });
            }
        }
    }
    Ok(channels)
}

/// Assigns whole lanes to `channels`, starting in `first_pass`. Returns the index of the next unused pass.
fn allocate_lanes(channels: &mut [Channel], first_pass: usize) -> usize {
    const COLOR_LANES_PER_PASS: usize = WORDS_PER_PASS as usize;
    let mut lane_count = 0;
    for channel in channels {
        if channel.blends.iter().all(|blend| blend.is_coverage(channel.component)) {
            channel.slot = Slot::Lane { pass: first_pass, lane: COVERAGE_LANE };
        } else {
            let pass = first_pass + lane_count / COLOR_LANES_PER_PASS;
            channel.slot = Slot::Lane { pass, lane: lane_count % COLOR_LANES_PER_PASS };
            lane_count += 1;
        }
    }
    first_pass + lane_count.div_ceil(COLOR_LANES_PER_PASS).max(1)
}
