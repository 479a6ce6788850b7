//! The seed inputs of each target, derived from the packs of this repository.

use std::collections::BTreeSet;
use std::fs;

use gdiris_pack::plan::Stages;
use gdiris_pack::{Pack, Request, Source};
use walkdir::WalkDir;

use crate::input::FILE_SEPARATOR;

const PACKS_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../packs");

/// Longer seeds lower the execution rate and add little coverage. `tools/fuzz` gives libFuzzer the same limit.
const MAX_SEED_BYTES: usize = 8192;

/// Returns each shader with its `#include` directives redirected to a second file of the input.
pub fn collect_shader_files() -> Vec<String> {
    let redirect_includes = |text: String| {
        let lines: Vec<_> = text
            .lines()
            .map(|line| if line.starts_with("#include") { "#include \"a\"" } else { line })
            .collect();
        format!("{}{FILE_SEPARATOR}#define B 1", lines.join("\n"))
    };
    normalize_seeds(read_files(".fsh").chain(read_files(".glsl")).map(redirect_includes))
}

/// Returns each properties or language file, at the file index that [`crate::check_properties`] gives its type.
pub fn collect_metadata_files() -> Vec<String> {
    let mut seeds = Vec::new();
    for (suffix, file_index) in [("shaders.properties", 0), ("block.properties", 1), (".lang", 3)] {
        seeds.extend(read_files(suffix).map(|text| FILE_SEPARATOR.repeat(file_index) + &text));
    }
    normalize_seeds(seeds)
}

/// Returns the `uniform.` and `variable.` lines of each `shaders.properties` that has any.
pub fn collect_custom_uniforms() -> Vec<String> {
    let extract_definitions = |text: String| {
        let lines = text.lines().filter(|line| line.starts_with("uniform.") || line.starts_with("variable."));
        lines.collect::<Vec<_>>().join("\n")
    };
    normalize_seeds(read_files("shaders.properties").map(extract_definitions).filter(|seed| !seed.is_empty()))
}

pub fn collect_screen_programs() -> Vec<String> {
    collect_programs(|name| !is_geometry_program(name))
}

pub fn collect_geometry_programs() -> Vec<String> {
    collect_programs(is_geometry_program)
}

fn is_geometry_program(name: &str) -> bool {
    name.starts_with("gbuffers") || name == "shadow"
}

/// Returns the preprocessed fragment and vertex shader of each raster program whose name satisfies `predicate`.
fn collect_programs(predicate: fn(&str) -> bool) -> Vec<String> {
    let format_source = |source: &Source| format!("#version {}\n{}", source.version, source.text);
    let mut seeds = Vec::new();
    for entry in fs::read_dir(PACKS_DIRECTORY).expect(PACKS_DIRECTORY).flatten() {
        // The directory also contains files that are not packs.
        let Ok(pack) = Pack::open(&entry.path()) else { continue };
        let Ok(plan) = pack.plan(&Request::default()) else { continue };
        for program in &plan.programs {
            if let Stages::Raster { vertex, fragment, .. } = &program.stages
                && predicate(&program.name)
            {
                seeds.push([format_source(fragment), format_source(vertex)].join(FILE_SEPARATOR));
            }
        }
    }
    normalize_seeds(seeds)
}

/// Returns the text of each file whose path ends with `suffix`.
fn read_files(suffix: &str) -> impl Iterator<Item = String> {
    let paths = WalkDir::new(PACKS_DIRECTORY).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(move |path| path.to_string_lossy().ends_with(suffix)).flat_map(fs::read_to_string)
}

/// Removes duplicates and seeds longer than [`MAX_SEED_BYTES`], and sorts the rest so that their order is reproducible.
fn normalize_seeds(seeds: impl IntoIterator<Item = String>) -> Vec<String> {
    let unique_seeds: BTreeSet<_> = seeds.into_iter().filter(|seed| seed.len() <= MAX_SEED_BYTES).collect();
    unique_seeds.into_iter().collect()
}
