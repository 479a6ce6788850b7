//! Parses `shaders.properties`, except for the option menu entries.

mod entries;
mod keys;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use entries::{Entry, Reader};
use indexmap::IndexMap;
pub(crate) use values::{BufferObject, CustomImage, parse_bool};

use crate::diagnostic::Warnings;
use crate::environment::FEATURES;
use crate::names::{Buffer, find_keyword};
use crate::plan::{AlphaTest, Blend, CustomUniform, Dispatch, ShadowCulling, Size};
use crate::preprocess::{evaluate, tokenize};
use crate::textures::TextureSource;
use crate::{Diagnostic, Location, Result, limits};

pub(crate) const PROPERTIES_FILE: &str = "shaders.properties";

/// The boolean keys that have an effect.
const SWITCHES: [&str; 20] = [
    "sun",
    "moon",
    "sky",
    "stars",
    "weather",
    "oldLighting",
    "separateAo",
    "oldHandLight",
    "shadow.enabled",
    "shadowTerrain",
    "shadowTranslucent",
    "shadowEntities",
    "skipAllRendering",
    "rain.depth",
    "separateEntityDraws",
    "particles.before.deferred",
    "backFace.solid",
    "backFace.cutout",
    "backFace.cutoutMipped",
    "backFace.translucent",
];

/// The stages that `texture.` entries name.
const TEXTURE_STAGES: [&str; 7] =
    ["setup", "begin", "shadowcomp", "prepare", "gbuffers", "deferred", "composite"];

/// The number of storage buffer bindings. Drivers reject higher indices.
const MAX_STORAGE_BUFFER_COUNT: u32 = 16;

/// Returns whether `key` can only be a property key, and not the name of an option or a block.
fn is_known_key(key: &str) -> bool {
    key.contains('.') || SWITCHES.contains(&key) || ["clouds", "screen", "sliders"].contains(&key)
}

#[derive(Default)]
pub(crate) struct Properties {
    switches: BTreeMap<&'static str, bool>,
    pub fast_clouds: bool,
    pub shadow_culling: Option<ShadowCulling>,
    particle_order: Option<ParticleOrder>,
    /// The supported features that the pack requests.
    pub features: BTreeSet<&'static str>,
    /// The `program.<path>.enabled` values. The path is relative to `shaders/` and has no extension.
    pub enabled: BTreeMap<String, bool>,
    pub programs: BTreeMap<String, ProgramProperties>,
    pub buffer_sizes: BTreeMap<Buffer, Size>,
    pub noise: Option<TextureSource>,
    /// Keyed by the full property key.
    pub textures: IndexMap<String, CustomTexture>,
    pub images: IndexMap<String, CustomImage>,
    pub buffer_objects: BTreeMap<u32, BufferObject>,
    pub custom_uniforms: IndexMap<String, CustomUniform>,
    /// The valid keys that have no effect.
    pub ignored: BTreeSet<String>,
    pub unknown_keys: BTreeSet<String>,
}

/// Which particles are drawn before `deferred`: all, only opaque ones, or none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParticleOrder {
    Before,
    Mixed,
    After,
}

/// The properties of one program.
#[derive(Clone, Default)]
pub(crate) struct ProgramProperties {
    pub alpha_test: Option<Option<AlphaTest>>,
    /// Blend states by buffer. The key `None` is the default for all buffers.
    pub blend: BTreeMap<Option<Buffer>, Option<Blend>>,
    pub flips: BTreeMap<Buffer, bool>,
    pub viewport: Option<[f32; 4]>,
    pub indirect: Option<Dispatch>,
}

pub(crate) struct CustomTexture {
    /// `None` applies to every stage.
    pub stage: Option<&'static str>,
    pub sampler: String,
    pub source: TextureSource,
}

impl Properties {
    pub fn read(reader: Reader, warnings: &mut Warnings) -> Result<Self> {
        let mut properties = Self { features: read_features(reader, warnings)?, ..Self::default() };
        for entry in reader.read_entries(PROPERTIES_FILE, warnings)?.unwrap_or_default() {
            if properties.textures.len() + properties.images.len() > limits::MAX_CUSTOM_TEXTURE_COUNT {
                return Err(Diagnostic::limit_exceeded(
                    "too many textures and images",
                    limits::MAX_CUSTOM_TEXTURE_COUNT,
                )
                .at(entry.location));
            }
            let is_valid = properties.apply_entry(&entry).is_some();
            let Entry { key, value, location } = entry;
            if !is_valid {
                warnings.add(format!("ignoring invalid property \"{key}={value}\""), location);
            } else if properties.unknown_keys.len() <= limits::MAX_WARNING_COUNT {
                properties.check_spelling(key, location, warnings);
            }
        }
        Ok(properties)
    }

    /// A key that resembles no valid key may be meant for another loader or a mod, so it produces no warning.
    fn check_spelling(&mut self, key: String, location: Location, warnings: &mut Warnings) {
        let similar_key = if self.unknown_keys.contains(&key) {
            keys::find_similar_key(&key)
        } else {
            keys::correct_program_name(&key)
        };
        if let Some(similar_key) = similar_key {
            warnings.add(
                format!("ignoring unknown property \"{key}\"; did you mean \"{similar_key}\"?"),
                location,
            );
            self.unknown_keys.insert(key);
        }
    }

    /// Returns the value of the boolean property `key`, or `None` if it is not set.
    pub fn get_switch(&self, key: &str) -> Option<bool> {
        self.switches.get(key).copied()
    }

    pub fn particle_order(&self) -> Option<ParticleOrder> {
        let legacy = self.get_switch("particles.before.deferred");
        self.particle_order
            .or(legacy.map(|before| if before { ParticleOrder::Before } else { ParticleOrder::After }))
    }

    pub fn get_program_properties(&self, name: &str) -> ProgramProperties {
        self.programs.get(name).cloned().unwrap_or_default()
    }

    fn get_program_properties_mut(&mut self, program: &str) -> &mut ProgramProperties {
        self.programs.entry(program.into()).or_default()
    }

    /// Returns `None` if the key or value of `entry` is invalid.
    fn apply_entry(&mut self, entry: &Entry) -> Option<()> {
        let key: Vec<_> = entry.key.split('.').collect();
        let words: Vec<_> = entry.value.split_whitespace().collect();
        let first_word = words.first().copied().unwrap_or_default();
        let location = entry.location.clone();
        if let Some(switch) = SWITCHES.iter().find(|&&switch| switch == entry.key) {
            self.switches.insert(switch, parse_bool(first_word)?);
            return Some(());
        }
        match key[..] {
            ["screen" | "sliders" | "profile", ..] | ["iris", "features", "required" | "optional"] => {}
            ["clouds"] => {
                let styles = [("off", (false, false)), ("fast", (true, true)), ("fancy", (true, false))];
                let (is_drawn, is_fast) =
                    find_keyword(&styles, first_word).or_else(|| Some((parse_bool(first_word)?, false)))?;
                self.switches.insert("clouds", is_drawn);
                self.fast_clouds = is_fast;
            }
            ["particles", "ordering"] => {
                use ParticleOrder::*;
                self.particle_order = Some(find_keyword(
                    &[("before", Before), ("mixed", Mixed), ("after", After)],
                    first_word,
                )?);
            }
            ["shadow", "culling"] => {
                self.shadow_culling = Some(match (first_word, parse_bool(first_word)) {
                    ("reversed", _) => ShadowCulling::Reversed,
                    (_, Some(false)) => ShadowCulling::Disabled,
                    _ => ShadowCulling::Enabled,
                });
            }
            ["program", program, "enabled"] => {
                let value = evaluate(&tokenize(&entry.value), &|_| Some(0.0))?;
                self.enabled.insert(program.into(), value != 0.0);
            }
            ["alphaTest", program] => {
                self.get_program_properties_mut(program).alpha_test = Some(values::parse_alpha_test(&words)?);
            }
            ["blend", program] => {
                self.get_program_properties_mut(program).blend.insert(None, values::parse_blend(&words)?);
            }
            ["blend", program, buffer] => {
                self.get_program_properties_mut(program)
                    .blend
                    .insert(Some(Buffer::from_name(buffer)?), values::parse_blend(&words)?);
            }
            ["flip", program, buffer] => {
                self.get_program_properties_mut(program)
                    .flips
                    .insert(Buffer::from_name(buffer)?, parse_bool(first_word)?);
            }
            ["scale", program] => {
                self.get_program_properties_mut(program).viewport = Some(values::parse_viewport(&words)?);
            }
            ["indirect", program] => {
                let buffer = first_word.parse().ok()?;
                let offset = words.get(1)?.parse().ok()?;
                self.get_program_properties_mut(program).indirect =
                    Some(Dispatch::Indirect { buffer, offset });
            }
            ["size", "buffer", buffer] => {
                self.buffer_sizes.insert(Buffer::from_name(buffer)?, values::parse_buffer_size(&words)?);
            }
            ["texture", "noise"] => self.noise = Some(values::parse_texture_source(&words, location)?),
            ["texture", stage, sampler] | ["texture", stage, sampler, _] => {
                let stage = TEXTURE_STAGES.into_iter().find(|&candidate| candidate == stage)?;
                self.add_texture(Some(stage), sampler, entry, &words)?;
            }
            ["customTexture", sampler] => self.add_texture(None, sampler, entry, &words)?,
            ["image", name] => {
                self.images.insert(name.into(), values::parse_image(&words, location)?);
            }
            ["bufferObject", index] => {
                let index = index.parse().ok().filter(|&index| index < MAX_STORAGE_BUFFER_COUNT)?;
                self.buffer_objects.insert(index, values::parse_buffer_object(&words, location)?);
            }
            ["uniform" | "variable", ty, name] => {
                let ty = values::parse_uniform_type(ty)?;
                let expression = entry.value.clone();
                self.custom_uniforms
                    .insert(name.into(), CustomUniform { name: name.into(), ty, expression, location });
            }
            _ if keys::is_ineffective_key(&entry.key) => {
                self.ignored.insert(entry.key.clone());
            }
            _ => {
                self.unknown_keys.insert(entry.key.clone());
            }
        }
        Some(())
    }

    fn add_texture(
        &mut self,
        stage: Option<&'static str>,
        sampler: &str,
        entry: &Entry,
        words: &[&str],
    ) -> Option<()> {
        let source = values::parse_texture_source(words, entry.location.clone())?;
        self.textures.insert(entry.key.clone(), CustomTexture { stage, sampler: sampler.into(), source });
        Some(())
    }
}

/// Reads `iris.features` without expanding macros, because packs have options with names such as `SSBO`.
fn read_features(reader: Reader, warnings: &mut Warnings) -> Result<BTreeSet<&'static str>> {
    let mut features = BTreeSet::new();
    for entry in (Reader { expands_macros: false, ..reader })
        .read_entries(PROPERTIES_FILE, warnings)?
        .unwrap_or_default()
    {
        let Some(requirement @ ("required" | "optional")) = entry.key.strip_prefix("iris.features.") else {
            continue;
        };
        for name in entry.value.split_whitespace() {
            let supported = FEATURES.into_iter().find(|feature| feature.eq_ignore_ascii_case(name));
            if supported.is_none() && requirement == "required" {
                let message = format!("the pack requires {name}, which gdiris does not support");
                return Err(Diagnostic::unsupported(message).at(entry.location));
            }
            features.extend(supported);
        }
    }
    Ok(features)
}
