//! The index of a pack's programs for one dimension, and the fallbacks for missing ones.

use std::collections::BTreeSet;

use crate::diagnostic::Warnings;
use crate::files::{FileMatch, Files};
use crate::properties::{Properties, Reader};
use crate::{Diagnostic, Result, limits};

const STAGE_EXTENSIONS: [&str; 6] = ["vsh", "fsh", "csh", "gsh", "tcs", "tes"];

/// The families of numbered full-screen programs.
pub(crate) const PASS_FAMILIES: [&str; 6] =
    ["setup", "begin", "shadowcomp", "prepare", "deferred", "composite"];

/// Every geometry program, with the one that it falls back to.
pub(crate) const GEOMETRY_PROGRAMS: [(&str, Option<&str>); 30] = [
    ("shadow", None),
    ("shadow_solid", Some("shadow")),
    ("shadow_cutout", Some("shadow")),
    ("shadow_water", Some("shadow")),
    ("shadow_entities", Some("shadow")),
    ("shadow_block", Some("shadow")),
    ("gbuffers_basic", None),
    ("gbuffers_line", Some("gbuffers_basic")),
    ("gbuffers_skybasic", Some("gbuffers_basic")),
    ("gbuffers_textured", Some("gbuffers_basic")),
    ("gbuffers_textured_lit", Some("gbuffers_textured")),
    ("gbuffers_skytextured", Some("gbuffers_textured")),
    ("gbuffers_clouds", Some("gbuffers_textured")),
    ("gbuffers_beaconbeam", Some("gbuffers_textured")),
    ("gbuffers_armor_glint", Some("gbuffers_textured")),
    ("gbuffers_spidereyes", Some("gbuffers_textured")),
    ("gbuffers_terrain", Some("gbuffers_textured_lit")),
    ("gbuffers_entities", Some("gbuffers_textured_lit")),
    ("gbuffers_hand", Some("gbuffers_textured_lit")),
    ("gbuffers_weather", Some("gbuffers_textured_lit")),
    ("gbuffers_particles", Some("gbuffers_textured_lit")),
    ("gbuffers_terrain_solid", Some("gbuffers_terrain")),
    ("gbuffers_terrain_cutout", Some("gbuffers_terrain")),
    ("gbuffers_water", Some("gbuffers_terrain")),
    ("gbuffers_damagedblock", Some("gbuffers_terrain")),
    ("gbuffers_block", Some("gbuffers_terrain")),
    ("gbuffers_entities_translucent", Some("gbuffers_entities")),
    ("gbuffers_block_translucent", Some("gbuffers_block")),
    ("gbuffers_hand_water", Some("gbuffers_hand")),
    ("gbuffers_particles_translucent", Some("gbuffers_particles")),
];

/// Returns the directory and program name if `path` is a shader stage file.
fn parse_program_path(path: &str) -> Option<(&str, &str)> {
    let (stem, extension) = path.split_once('/')?.1.rsplit_once('.')?;
    let (directory, name) = stem.rsplit_once('/').unwrap_or(("", stem));
    let mut prefixes = PASS_FAMILIES.iter().chain(&["shadow", "gbuffers_", "dh_", "final"]);
    let is_stage = STAGE_EXTENSIONS.contains(&extension) && prefixes.any(|prefix| name.starts_with(prefix));
    if is_stage { Some((directory, name)) } else { None }
}

pub(crate) fn is_stage_file(path: &str) -> bool {
    parse_program_path(&path.to_ascii_lowercase()).is_some()
}

/// One position in a pass family: its compute programs, followed by an optional full-screen program.
pub(crate) struct PassSlot {
    pub computes: Vec<String>,
    pub raster: Option<String>,
}

/// The enabled programs of one dimension.
pub(crate) struct ProgramIndex<'a> {
    files: &'a Files,
    /// The dimension's directory with a trailing slash, or an empty string for `shaders` itself.
    prefix: String,
    enabled: BTreeSet<String>,
    /// Whether the dimension is the End, whose sky is a textured box.
    pub is_end: bool,
}

impl<'a> ProgramIndex<'a> {
    pub fn new(
        reader: Reader<'a>,
        dimension: &str,
        properties: &Properties,
        disabled_programs: Option<&BTreeSet<String>>,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let paths: Vec<_> = reader.files.iter().map(|file| file.path.to_ascii_lowercase()).collect();
        let programs: BTreeSet<_> = paths.iter().filter_map(|path| parse_program_path(path)).collect();
        let directories: BTreeSet<_> = programs.iter().map(|&(directory, _)| directory).collect();
        let has_programs = |directory: &String| directories.contains(directory.to_ascii_lowercase().as_str());
        let directory = list_dimension_directories(reader, dimension, warnings)?
            .into_iter()
            .find(has_programs)
            .unwrap_or_default();
        let prefix = if directory.is_empty() { String::new() } else { format!("{directory}/") };
        let is_enabled = |name: &&str| {
            let path = format!("{prefix}{name}");

            properties.enabled.get(&path) != Some(&false)
                && !disabled_programs
                    .is_some_and(|disabled| disabled.contains(&path) || disabled.contains(*name))
        };
        let names = programs
            .iter()
            .filter(|(program_directory, _)| program_directory.eq_ignore_ascii_case(&directory))
            .map(|&(_, name)| name);
        let enabled: BTreeSet<_> = names.filter(is_enabled).map(String::from).collect();
        if enabled.len() > limits::MAX_PROGRAM_COUNT {
            return Err(Diagnostic::limit_exceeded(
                "the pack has too many programs",
                limits::MAX_PROGRAM_COUNT,
            ));
        }
        Ok(Self { files: reader.files, prefix, enabled, is_end: strip_namespace(dimension) == "the_end" })
    }

    pub fn find_stage_file(&self, program: &str, extension: &str) -> Option<FileMatch<'a>> {
        self.enabled.get(program)?;
        self.files.find(None, &format!("{}{program}.{extension}", self.prefix))
    }

    /// Returns the first program in the fallback chain of `requested` that the pack provides.
    pub fn resolve_fallback(&self, requested: &'static str) -> Option<&'static str> {
        let parent = |child: &&str| GEOMETRY_PROGRAMS.iter().find(|(name, _)| name == child)?.1;
        std::iter::successors(Some(requested), parent)
            .find(|name| self.find_stage_file(name, "fsh").is_some())
    }

    pub fn find_slot(&self, name: &str) -> PassSlot {
        let suffixed_names =
            self.enabled.range(format!("{name}_a")..=format!("{name}_z")).map(String::as_str);
        let computes =
            std::iter::once(name).chain(suffixed_names.filter(|suffixed| suffixed.len() == name.len() + 2));
        let computes =
            computes.filter(|name| self.find_stage_file(name, "csh").is_some()).map(String::from).collect();
        PassSlot { computes, raster: self.find_stage_file(name, "fsh").map(|_| name.into()) }
    }

    /// Returns the non-empty slots among `family` and `family1` to `family99`, in order.
    pub fn find_slots(&self, family: &str) -> Vec<PassSlot> {
        let suffixes = self.enabled.iter().filter_map(|name| name.strip_prefix(family)?.split('_').next());
        let numbers: BTreeSet<u8> = suffixes.filter_map(|suffix| suffix.parse().ok()).collect();
        let names = std::iter::once(family.into())
            .chain(numbers.range(1..100).map(|number| format!("{family}{number}")));
        names
            .map(|name| self.find_slot(&name))
            .filter(|slot| slot.raster.is_some() || !slot.computes.is_empty())
            .collect()
    }
}

fn strip_namespace(dimension: &str) -> &str {
    dimension.strip_prefix("minecraft:").unwrap_or(dimension)
}

/// Returns the candidate directories for `dimension` in priority order. An empty name means `shaders` itself.
fn list_dimension_directories(
    reader: Reader,
    dimension: &str,
    warnings: &mut Warnings,
) -> Result<Vec<String>> {
    let Some(entries) = reader.read_entries("dimension.properties", warnings)? else {
        let default_directory = match strip_namespace(dimension) {
            "the_nether" => "world-1",
            "the_end" => "world1",
            _ => "world0",
        };
        return Ok([default_directory, "", "world0"].map(String::from).into());
    };
    let find_directories = |requested| {
        let matching_entries = entries.iter().rev().filter(move |entry| {
            entry.value.split_whitespace().any(|name| strip_namespace(name) == requested)
        });
        matching_entries.filter_map(|entry| entry.key.strip_prefix("dimension.")).map(String::from)
    };
    Ok(find_directories(strip_namespace(dimension)).chain(find_directories("*")).collect())
}
