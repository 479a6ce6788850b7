//! Distinguishes the valid keys of `shaders.properties` from misspelled ones.

use super::SWITCHES;
use crate::find_similar_name;
use crate::programs::{GEOMETRY_PROGRAMS, PASS_FAMILIES};

/// The valid keys that have no effect.
const INEFFECTIVE_KEYS: [&str; 18] = [
    "allowConcurrentCompute",
    "beacon.beam.depth",
    "breaksAnisotropy",
    "dhClouds",
    "dhShadow.enabled",
    "dynamicHandLight",
    "endFlashShadows",
    "fallbackTex",
    "frustum.culling",
    "occlusion.culling",
    "prepareBeforeShadow",
    "shadowBlockEntities",
    "shadowLightBlockEntities",
    "shadowPlayer",
    "supportsColorCorrection",
    "underwaterOverlay",
    "vignette",
    "voxelizeLightBlocks",
];

/// The keys that have an effect, other than [`SWITCHES`]. `*` stands for any one component.
const KEY_PATTERNS: [&str; 26] = [
    "alphaTest.*",
    "blend.*",
    "blend.*.*",
    "bufferObject.*",
    "clouds",
    "customTexture.*",
    "flip.*.*",
    "image.*",
    "indirect.*",
    "iris.features.optional",
    "iris.features.required",
    "particles.ordering",
    "profile.*",
    "program.*.enabled",
    "scale.*",
    "screen",
    "screen.*",
    "screen.*.columns",
    "shadow.culling",
    "size.buffer.*",
    "sliders",
    "texture.noise",
    "texture.*.*",
    "texture.*.*.*",
    "uniform.*.*",
    "variable.*.*",
];

/// The keys whose second component is a program.
const PROGRAM_KEY_PREFIXES: [&str; 6] = ["alphaTest", "blend", "flip", "indirect", "program", "scale"];

/// The valid programs that are neither in [`GEOMETRY_PROGRAMS`] nor numbered.
const OTHER_PROGRAMS: [&str; 6] = [
    "final",
    "gbuffers_entities_glowing",
    "gbuffers_item",
    "gbuffers_lightning",
    "gbuffers_terrain_cutout_mip",
    "shadow_lightning",
];

pub(super) fn is_ineffective_key(key: &str) -> bool {
    INEFFECTIVE_KEYS.contains(&key) || key.starts_with("version.")
}

/// Returns the valid key that the unknown `key` resembles.
pub(super) fn find_similar_key(key: &str) -> Option<String> {
    let components: Vec<_> = key.split('.').collect();
    let fill_pattern = |pattern: &&str| {
        if !pattern.contains('*') {
            return Some((*pattern).to_owned());
        }
        let pairs = pattern.split('.').zip(&components);
        let filled = pairs.map(|(expected, &actual)| if expected == "*" { actual } else { expected });
        (pattern.split('.').count() == components.len()).then(|| filled.collect::<Vec<_>>().join("."))
    };
    find_similar_name(
        key,
        SWITCHES.iter().chain(&INEFFECTIVE_KEYS).chain(&KEY_PATTERNS).filter_map(fill_pattern),
    )
}

/// If `key` names a program that cannot exist but resembles one that can, returns the key with that program.
pub(super) fn correct_program_name(key: &str) -> Option<String> {
    let (prefix, rest) = key.split_once('.').filter(|(prefix, _)| PROGRAM_KEY_PREFIXES.contains(prefix))?;
    let program = rest.split('.').next()?.rsplit('/').next()?;
    let stem = match program.as_bytes() {
        [.., b'_', b'a'..=b'z'] => &program[..program.len() - 2],
        _ => program.strip_suffix("_pre").unwrap_or(program),
    };
    let stem = stem.trim_end_matches(|character: char| character.is_ascii_digit());
    let valid_stems =
        GEOMETRY_PROGRAMS.iter().map(|&(name, _)| name).chain(PASS_FAMILIES).chain(OTHER_PROGRAMS);
    let similar_stem = find_similar_name(stem, valid_stems).filter(|&similar| similar != stem)?;
    Some(format!("{prefix}.{}", rest.replacen(stem, similar_stem, 1)))
}
