//! Finds a pack's programs and preprocesses those that the frame needs.

mod index;

pub(crate) use index::{GEOMETRY_PROGRAMS, PASS_FAMILIES, PassSlot, ProgramIndex, is_stage_file};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::built_in::{BuiltIn, FIXED_VERTEX};
use crate::consts::ConstDirective;
use crate::plan::{Program, ProgramFeature, Requirement, Stages, Tessellation};
use crate::preprocess::{self, Macro, SourceCache};
use crate::stage::{Interface, Stage, declare_chunk_fade, define_instance_id};
use crate::{Diagnostic, Location, Result};

const TERRAIN_PROGRAMS: [&str; 3] = ["gbuffers_terrain_solid", "gbuffers_terrain_cutout", "gbuffers_water"];

/// Identifies a program. A compute program and a raster program can have the same name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ProgramKey {
    Raster(String),
    /// The copy of a raster program that draws the instance with this index, which is at least 1.
    Instance(String, u32),
    Compute(String),
    BuiltIn(&'static str),
}

impl ProgramKey {
    pub fn name(&self) -> &str {
        match self {
            Self::Raster(name) | Self::Instance(name, _) | Self::Compute(name) => name,
            Self::BuiltIn(name) => name,
        }
    }
}

pub(crate) struct LoadedProgram {
    pub key: ProgramKey,
    pub vertex: Option<Stage>,
    /// The tessellation control stage. It requires `evaluation`.
    control: Option<Stage>,
    evaluation: Option<Stage>,
    geometry: Option<Stage>,
    /// The fragment or compute stage.
    pub main: Stage,
}

impl LoadedProgram {
    fn new(key: ProgramKey, vertex: Option<Stage>, main: Stage) -> Self {
        Self { key, vertex, control: None, evaluation: None, geometry: None, main }
    }

    pub fn from_built_in(program: BuiltIn, settings: &[Macro]) -> Result<Self> {
        let macros: Vec<_> =
            program.flags.iter().map(|&flag| Macro::new(flag, "")).chain(settings.iter().cloned()).collect();
        let vertex = program.vertex.load_stage(&macros)?;
        let main = program.fragment.load_stage(&macros)?;
        Ok(Self::new(ProgramKey::BuiltIn(program.name), Some(vertex), main))
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.key, ProgramKey::BuiltIn(_))
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        [&self.vertex, &self.control, &self.evaluation, &self.geometry]
            .into_iter()
            .flatten()
            .chain([&self.main])
    }

    pub fn interfaces(&self) -> impl Iterator<Item = &Interface> {
        self.stages().map(|stage| &stage.interface)
    }

    /// Returns a mask in which bit n is set if this full-screen program writes output n at every pixel.
    pub fn overwritten_output_mask(&self) -> u8 {
        let is_full_screen = self.vertex.as_ref().is_some_and(|vertex| vertex.interface.is_full_screen);
        if is_full_screen && !self.main.interface.discards { self.main.interface.outputs } else { 0 }
    }

    /// Returns a warning for each input that the fragment stage reads and the stage before it does not write.
    pub fn check_fragment_inputs(&self) -> Vec<Diagnostic> {
        let previous_stage = self.geometry.as_ref().or(self.evaluation.as_ref()).or(self.vertex.as_ref());
        let Some(previous_stage) = previous_stage.filter(|_| !self.is_built_in()) else { return Vec::new() };
        self.main.varyings.check_inputs(&previous_stage.varyings, &previous_stage.source.file)
    }

    fn collect_requirements(&self) -> Vec<Requirement> {
        let mut requirements = Vec::new();
        for (stage, feature) in [
            (&self.geometry, ProgramFeature::GeometryStage),
            (&self.evaluation, ProgramFeature::TessellationStage),
        ] {
            if let Some(stage) = stage {
                let location = Location { file: stage.source.file.clone(), line: 1, included_from: None };
                requirements.push(Requirement { feature, location: Some(location) });
            }
        }
        let mut seen_names = FxHashSet::default();
        for interface in self.interfaces() {
            for image in interface.images.iter().filter(|image| seen_names.insert(&image.name)) {
                let feature = ProgramFeature::Image(image.name.to_string());
                requirements.push(Requirement { feature, location: Some(image.location.clone()) });
            }
            for (name, location) in
                interface.storage_blocks.iter().filter(|(name, _)| seen_names.insert(name))
            {
                let feature = ProgramFeature::StorageBuffer(name.to_string());
                requirements.push(Requirement { feature, location: Some(location.clone()) });
            }
        }
        requirements
    }

    pub fn into_program(self) -> Program {
        let name = match &self.key {
            ProgramKey::Instance(name, instance_index) => format!("{name}_instance{instance_index}"),
            key => key.name().into(),
        };
        let built_in = self.is_built_in();
        let requirements = self.collect_requirements();
        let stages = match self.vertex {
            Some(vertex) => Stages::Raster {
                vertex: vertex.source,
                tessellation: self.evaluation.map(|evaluation| Tessellation {
                    control: self.control.map(|control| control.source),
                    evaluation: evaluation.source,
                }),
                geometry: self.geometry.map(|geometry| geometry.source),
                fragment: self.main.source,
            },
            None => Stages::Compute(self.main.source),
        };
        Program { name, built_in, stages, requirements }
    }
}

pub(crate) struct ProgramLoader<'a> {
    pub program_index: &'a ProgramIndex<'a>,
    pub source_cache: SourceCache<'a>,
    pub macros: Vec<Macro>,
}

impl ProgramLoader<'_> {
    /// Loads the programs `keys` in parallel. If several fail, returns the error of the first in `keys`.
    pub fn load_programs(&self, keys: Vec<ProgramKey>) -> Result<Vec<LoadedProgram>> {
        let results: Vec<_> = keys.into_par_iter().map(|key| self.load_program(key)).collect();
        results.into_iter().collect()
    }

    fn load_program(&self, key: ProgramKey) -> Result<LoadedProgram> {
        let name = key.name();
        let load_required =
            |extension| self.load_stage(&key, extension)?.map_or_else(|| FIXED_VERTEX.load_stage(&[]), Ok);
        if matches!(key, ProgramKey::Compute(_)) {
            let main = load_required("csh")?;
            return Ok(LoadedProgram::new(key, None, main));
        }
        self.check_extra_stages(name)?;
        let (vertex, main) = rayon::join(|| load_required("vsh"), || load_required("fsh"));
        let main = main?;
        Ok(LoadedProgram {
            vertex: Some(vertex?),
            control: self.load_stage(&key, "tcs")?,
            evaluation: self.load_stage(&key, "tes")?,
            geometry: self.load_stage(&key, "gsh")?,
            main,
            key,
        })
    }

    /// Returns `None` if the program has no file with `extension`.
    fn load_stage(&self, key: &ProgramKey, extension: &str) -> Result<Option<Stage>> {
        let Some(stage_file) = self.program_index.find_stage_file(key.name(), extension) else {
            return Ok(None);
        };
        let mut preprocessed = preprocess::preprocess_shader(&self.source_cache, &stage_file, &self.macros)?;
        let draws_terrain = || {
            TERRAIN_PROGRAMS.iter().any(|&name| self.program_index.resolve_fallback(name) == Some(key.name()))
        };
        declare_chunk_fade(&mut preprocessed.code, draws_terrain);
        if let ProgramKey::Instance(_, instance_index) = *key {
            define_instance_id(&mut preprocessed.code, instance_index);
        }
        Stage::new(stage_file.file, preprocessed).map(Some)
    }

    /// Returns an error if the raster program `name` has a geometry or tessellation stage that cannot run.
    fn check_extra_stages(&self, name: &str) -> Result<()> {
        let locate =
            |extension| Some(self.program_index.find_stage_file(name, extension)?.file.locate_line(1));
        if !GEOMETRY_PROGRAMS.iter().any(|&(geometry_program, _)| geometry_program == name) {
            for (location, description) in [
                (locate("gsh"), "a geometry shader"),
                (locate("tcs").or_else(|| locate("tes")), "tessellation shaders"),
            ] {
                if location.is_some() {
                    let message = format!("{name} needs {description}, which a full-screen pass cannot have");
                    return Err(Diagnostic::unsupported(message).at(location));
                }
            }
        }
        if let (Some(location), None) = (locate("tcs"), locate("tes")) {
            let message = format!("{name} has a tessellation control stage, but {name}.tes is missing");
            return Err(Diagnostic::error(message).at(location));
        }
        Ok(())
    }

    /// Returns the const directives of the unused program `name`. Its errors are ignored, because it never runs.
    pub fn load_consts(&self, name: &str) -> Vec<ConstDirective> {
        let stage_file = self.program_index.find_stage_file(name, "fsh");
        let stage = stage_file.and_then(|stage_file| {
            preprocess::preprocess_shader(&self.source_cache, &stage_file, &self.macros).ok()
        });
        stage.as_ref().map(Stage::collect_consts).unwrap_or_default()
    }
}
