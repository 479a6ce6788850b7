use gdiris_pack::plan::BlendFactor::*;
use gdiris_pack::plan::{Blend, Output};
use gdiris_pack::{Format, NumberClass};

use super::*;

const RGBA16: Format = Format { name: "RGBA16", class: NumberClass::Unorm, bits: [16; 4] };
const R11F_G11F_B10F: Format =
    Format { name: "R11F_G11F_B10F", class: NumberClass::Float, bits: [11, 11, 10, 0] };
const ALPHA_BLEND: Option<Blend> = Some(Blend {
    source: SrcAlpha,
    destination: OneMinusSrcAlpha,
    source_alpha: One,
    destination_alpha: OneMinusSrcAlpha,
});
const ADDITIVE_BLEND: Option<Blend> =
    Some(Blend { source: SrcAlpha, destination: One, source_alpha: One, destination_alpha: Zero });

fn create_outputs(targets: &[(usize, Format, Option<Blend>)]) -> Vec<DrawOutput> {
    let create_output = |(location, &(texture, format, blend))| DrawOutput {
        location,
        target: Output { texture: TextureId(texture), blend },
        format,
    };
    targets.iter().enumerate().map(create_output).collect()
}

#[test]
fn packs_96_bits_into_one_wide_pass() {
    let draws = [create_outputs(&[(0, R11F_G11F_B10F, None), (1, RGBA16, None)])];
    let get_formats = |limits| OutputPacking::new_opaque(&draws, limits).unwrap().attachment_formats();
    assert_eq!(get_formats(PackingLimits::WIDE), [AttachmentFormat::Words(3)]);
    assert_eq!(get_formats(PackingLimits::SAFE), [AttachmentFormat::Words(3), AttachmentFormat::Words(1)]);
    assert_eq!(get_formats(PackingLimits::PER_TARGET).len(), 3);
}

#[test]
fn splits_channel_across_words_and_passes() {
    let packing = OutputPacking::new_opaque(&[], PackingLimits::SAFE).unwrap();
    assert_eq!(
        packing.split_bit_range(&(80..96)).collect::<Vec<_>>(),
        [
            BitField { pass: 0, lane: 2, word_offset: 18, channel_offset: 0, bit_count: 13 },
            BitField { pass: 1, lane: 0, word_offset: 0, channel_offset: 13, bit_count: 3 }
        ]
    );
}

#[test]
fn adds_passes_only_to_draw_with_more_outputs() {
    let terrain = create_outputs(&[(0, Format::RGBA8, None)]);
    let entities = create_outputs(&[(0, Format::RGBA8, None), (1, RGBA16, None), (2, RGBA16, None)]);
    let packing =
        OutputPacking::new_opaque(&[terrain.clone(), entities, terrain], PackingLimits::WIDE).unwrap();
    assert_eq!([0, 1, 2].map(|draw| packing.group_index(draw)), [0, 1, 0]);
    assert_eq!((packing.draw_passes(0), packing.draw_passes(1)), (vec![0], vec![0, 1]));
}

#[test]
fn packs_unblended_targets_of_blended_draw_into_one_pass() {
    let water = create_outputs(&[
        (0, Format::RGBA8, ALPHA_BLEND),
        (1, Format::RGBA8, None),
        (2, R11F_G11F_B10F, None),
    ]);
    let packing = OutputPacking::new_blended(&[water], PackingLimits::WIDE).unwrap();
    assert_eq!(packing.attachment_formats(), [AttachmentFormat::HalfLanes, AttachmentFormat::Words(3)]);
}

#[test]
fn separates_alpha_with_different_destination_factor() {
    let sky = [create_outputs(&[(0, RGBA16, None)]), create_outputs(&[(0, RGBA16, ADDITIVE_BLEND)])];
    assert_eq!(
        OutputPacking::new_blended(&sky, PackingLimits::WIDE).unwrap().attachment_formats(),
        [AttachmentFormat::FullLanes, AttachmentFormat::HalfLanes]
    );
}

#[test]
fn rejects_destination_alpha_blend() {
    let blend =
        Blend { source: OneMinusDstAlpha, destination: One, source_alpha: One, destination_alpha: One };
    assert!(
        OutputPacking::new_blended(
            &[create_outputs(&[(0, Format::RGBA8, Some(blend))])],
            PackingLimits::WIDE
        )
        .is_err()
    );
    assert!(
        OutputPacking::new_blended(
            &[create_outputs(&[(0, R11F_G11F_B10F, Some(blend))])],
            PackingLimits::WIDE
        )
        .is_ok()
    );
}
