//! Properties that must hold for any input. `tools/fuzz` runs these checks with libFuzzer, and `tests/seeded.rs` runs
//! them on mutations from a fixed random seed.
//!
//! Each check takes text and panics if a property is violated. It returns whether the input was accepted, so that a
//! test can detect that nearly all of its inputs are rejected.

mod checks;
mod input;
mod invariants;
mod seeds;

pub use checks::{
    check_expressions, check_godot_translation, check_preprocessor, check_properties,
    check_vulkan_translation,
};

/// A fuzz target.
pub struct Target {
    /// The argument of `tools/fuzz`, and the name of the executable in `libfuzzer/`.
    pub name: &'static str,
    /// Checks one input, and returns whether it was accepted.
    pub check_input: fn(&str) -> bool,
    /// Returns valid inputs, derived from the packs of this repository.
    pub collect_seeds: fn() -> Vec<String>,
    /// Fragments of the target's language, one per line, with `¶` for a line break.
    dictionary: &'static str,
}

const GLSL_DICTIONARY: &str = include_str!("../dictionaries/glsl.txt");

pub const TARGETS: [Target; 5] = [
    Target {
        name: "preprocessor",
        check_input: check_preprocessor,
        collect_seeds: seeds::collect_shader_files,
        dictionary: include_str!("../dictionaries/preprocessor.txt"),
    },
    Target {
        name: "properties",
        check_input: check_properties,
        collect_seeds: seeds::collect_metadata_files,
        dictionary: include_str!("../dictionaries/properties.txt"),
    },
    Target {
        name: "expressions",
        check_input: check_expressions,
        collect_seeds: seeds::collect_custom_uniforms,
        dictionary: include_str!("../dictionaries/expressions.txt"),
    },
    Target {
        name: "vulkan",
        check_input: check_vulkan_translation,
        collect_seeds: seeds::collect_screen_programs,
        dictionary: GLSL_DICTIONARY,
    },
    Target {
        name: "godot",
        check_input: check_godot_translation,
        collect_seeds: seeds::collect_geometry_programs,
        dictionary: GLSL_DICTIONARY,
    },
];

impl Target {
    pub fn from_name(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    /// Returns the tokens that a mutation can insert.
    pub fn parse_dictionary(&self) -> Vec<String> {
        self.dictionary.lines().map(|token| token.replace('¶', "\n")).collect()
    }
}
