//! The built-in programs, which are the fallbacks for programs that a pack does not provide.

use crate::Result;
use crate::files::File;
use crate::preprocess::{Macro, preprocess_standalone_shader};
use crate::stage::Stage;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BuiltInSource {
    file: &'static str,
    glsl: &'static str,
}

macro_rules! built_in_source {
    ($file:literal) => {
        BuiltInSource { file: concat!("<built in>/", $file), glsl: include_str!(concat!("built_in/", $file)) }
    };
}

/// The vertex stage of a program that has only a fragment shader.
pub(crate) const FIXED_VERTEX: BuiltInSource = built_in_source!("fixed.vsh");

impl BuiltInSource {
    pub fn load_stage(self, macros: &[Macro]) -> Result<Stage> {
        let file = File { path: self.file.into(), bytes: self.glsl.into() };
        Stage::new(&file, preprocess_standalone_shader(&file, macros)?)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub vertex: BuiltInSource,
    pub fragment: BuiltInSource,
    /// The macros that are defined for both stages.
    pub flags: &'static [&'static str],
}

const fn define_geometry_program(name: &'static str, flags: &'static [&'static str]) -> BuiltIn {
    BuiltIn { name, vertex: built_in_source!("world.vsh"), fragment: built_in_source!("world.fsh"), flags }
}

const fn define_screen_program(name: &'static str, fragment: BuiltInSource) -> BuiltIn {
    BuiltIn { name, vertex: built_in_source!("screen.vsh"), fragment, flags: &[] }
}

pub(crate) const BASIC: BuiltIn = define_geometry_program("gbuffers_basic", &[]);
pub(crate) const SKY: BuiltIn = define_geometry_program("gbuffers_skybasic", &["SKY"]);
pub(crate) const TEXTURED: BuiltIn = define_geometry_program("gbuffers_textured", &["TEXTURED"]);
pub(crate) const CLOUDS: BuiltIn = define_geometry_program("gbuffers_clouds", &["TEXTURED", "CLOUDS"]);
pub(crate) const LIT: BuiltIn =
    define_geometry_program("gbuffers_textured_lit", &["TEXTURED", "LIT", "FOGGED"]);
pub(crate) const ENTITIES: BuiltIn =
    define_geometry_program("gbuffers_entities", &["TEXTURED", "LIT", "FOGGED", "SHADED"]);
pub(crate) const TERRAIN: BuiltIn =
    define_geometry_program("gbuffers_terrain", &["TEXTURED", "LIT", "FOGGED", "SHADED", "TERRAIN"]);
pub(crate) const SHADOW: BuiltIn = define_geometry_program("shadow", &["TEXTURED"]);
pub(crate) const FINAL: BuiltIn = define_screen_program("final", built_in_source!("final.fsh"));
pub(crate) const CENTER_DEPTH: BuiltIn =
    define_screen_program("center_depth", built_in_source!("center_depth.fsh"));
