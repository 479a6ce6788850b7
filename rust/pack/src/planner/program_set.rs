//! Selects the programs that run, loads them, and collects their const directives.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::draw_specs::{DrawSpec, get_draw_specs};
use crate::built_in::{self, BuiltIn};
use crate::consts::{Consts, ProgramConsts};
use crate::diagnostic::Warnings;
use crate::names::{Buffer, StandardSampler};
use crate::plan::{GeometryKind, GeometryStage, ProgramId, UniformDeclaration};
use crate::preprocess::Macro;
use crate::programs::{GEOMETRY_PROGRAMS, LoadedProgram, PassSlot, ProgramIndex, ProgramKey, ProgramLoader};
use crate::properties::Properties;
use crate::{Format, Result};

const CAMERA_STAGES: [GeometryStage; 3] =
    [GeometryStage::Sky, GeometryStage::Opaque, GeometryStage::Translucent];
const SHADOW_STAGES: [GeometryStage; 2] = [GeometryStage::ShadowOpaque, GeometryStage::ShadowTranslucent];

pub(super) struct ProgramEntry {
    pub program: LoadedProgram,
    pub consts: ProgramConsts,
}

/// The programs of the frame. An entry's index is its [`ProgramId`].
pub(super) struct ProgramSet {
    pub entries: IndexMap<ProgramKey, ProgramEntry>,
    pub consts: Consts,
    pub has_shadows: bool,
    pub has_center_depth: bool,
    /// Whether the hand is drawn in [`GeometryStage::Hand`].
    pub has_hand_stage: bool,
}

pub(super) fn resolve_program_key(spec: &DrawSpec, program_index: &ProgramIndex) -> ProgramKey {
    let pack_program = program_index.resolve_fallback(spec.program);
    pack_program.map_or(ProgramKey::BuiltIn(spec.built_in.name), |name| ProgramKey::Raster(name.into()))
}

pub(super) fn iter_compute_keys(slot: &PassSlot) -> impl Iterator<Item = ProgramKey> {
    slot.computes.iter().cloned().map(ProgramKey::Compute)
}

fn collect_slot_keys(slots: &[PassSlot]) -> Vec<ProgramKey> {
    slots
        .iter()
        .flat_map(|slot| iter_compute_keys(slot).chain(slot.raster.clone().map(ProgramKey::Raster)))
        .collect()
}

fn references_sampler(programs: &[LoadedProgram], predicate: impl Fn(StandardSampler) -> bool) -> bool {
    programs.iter().flat_map(LoadedProgram::interfaces).any(|interface| {
        let samplers =
            interface.samplers.iter().filter_map(|sampler| StandardSampler::from_name(&sampler.name));
        let images = interface.images.iter().filter_map(|image| Buffer::from_image_name(&image.name));
        samplers.chain(images.map(StandardSampler::Buffer)).any(&predicate)
    })
}

impl ProgramSet {
    pub fn new(loader: &ProgramLoader, properties: &Properties, warnings: &mut Warnings) -> Result<Self> {
        let program_index = loader.program_index;
        let mut built_ins = Vec::new();
        let mut load = |stages: &[GeometryStage], chain_keys: Vec<ProgramKey>| {
            let mut pack_keys = IndexSet::new();
            for spec in stages.iter().flat_map(|&stage| get_draw_specs(stage, properties, program_index)) {
                match resolve_program_key(&spec, program_index) {
                    ProgramKey::BuiltIn(_) => built_ins.push(spec.built_in),
                    key => {
                        pack_keys.insert(key);
                    }
                }
            }
            loader.load_programs(pack_keys.into_iter().chain(chain_keys).collect())
        };

        let mut chain: Vec<_> =
            program_index.find_slots("setup").iter().flat_map(iter_compute_keys).collect();
        chain.extend(
            ["begin", "prepare", "deferred", "composite"]
                .iter()
                .flat_map(|family| collect_slot_keys(&program_index.find_slots(family))),
        );
        let final_slot = program_index.find_slot("final");
        let lacks_final = final_slot.raster.is_none();
        chain.extend(collect_slot_keys(&[final_slot]));
        let mut programs = load(&CAMERA_STAGES, chain)?;

        let mut shadow_chain: Vec<_> = iter_compute_keys(&program_index.find_slot("shadow")).collect();
        shadow_chain.extend(collect_slot_keys(&program_index.find_slots("shadowcomp")));
        let has_shadows = (properties.get_switch("shadow.enabled")).unwrap_or_else(|| {
            !shadow_chain.is_empty() || references_sampler(&programs, StandardSampler::is_shadow)
        });
        if has_shadows {
            programs.splice(0..0, load(&SHADOW_STAGES, shadow_chain)?);
        }
        let has_center_depth =
            references_sampler(&programs, |name| name == StandardSampler::Buffer(Buffer::CenterDepth));
        let draws_hand = (get_draw_specs(GeometryStage::Opaque, properties, program_index).iter())
            .any(|spec| spec.kind == GeometryKind::Hand);
        let has_hand_stage = draws_hand
            && (has_center_depth || references_sampler(&programs, |name| name == StandardSampler::Depth(2)));
        if lacks_final {
            built_ins.push(built_in::FINAL);
        }
        if has_center_depth {
            built_ins.push(built_in::CENTER_DEPTH);
        }

        let mut program_set = Self {
            entries: IndexMap::new(),
            consts: Consts::default(),
            has_shadows,
            has_center_depth,
            has_hand_stage,
        };
        program_set.apply_unused_program_consts(loader, &programs, warnings);
        for program in programs {
            program_set.add_program(program, warnings);
        }
        program_set.add_instance_programs(loader)?;
        program_set.add_built_ins(&built_ins, properties, warnings)?;
        let declares_gdepth = program_set
            .entries
            .values()
            .flat_map(|entry| entry.program.interfaces())
            .any(|interface| interface.declares_gdepth);
        if declares_gdepth {
            let colortex1 = program_set.consts.buffers.entry(Buffer::Color(1)).or_default();
            colortex1.format.get_or_insert(Format::RGBA32F);
        }
        Ok(program_set)
    }

    pub fn get(&self, key: &ProgramKey) -> (ProgramId, &ProgramEntry) {
        let (index, _, entry) =
            self.entries.get_full(key).expect("every planned program is in the program set");
        (ProgramId(index), entry)
    }

    pub fn collect_uniform_declarations(&self) -> Vec<UniformDeclaration> {
        let interfaces = self.entries.values().flat_map(|entry| entry.program.interfaces());
        let mut seen_keys = FxHashSet::default();
        let declarations = interfaces.flat_map(|interface| &interface.value_uniforms).filter(|declaration| {
            let UniformDeclaration { name, type_name, location } = declaration;
            seen_keys.insert((name, type_name, &location.file, location.line))
        });
        declarations.cloned().collect()
    }

    /// Returns the key of the program that draws instance `instance_index` of `original`, if there is that instance.
    pub fn find_instance_key(&self, original: &ProgramKey, instance_index: u32) -> Option<ProgramKey> {
        let instance_count = self.get(original).1.consts.instance_count.unwrap_or(1);
        match original {
            _ if instance_index == 0 => Some(original.clone()),
            ProgramKey::Raster(name) if instance_index < instance_count => {
                Some(ProgramKey::Instance(name.clone(), instance_index))
            }
            _ => None,
        }
    }

    /// Adds a program for each copy that `countInstances` requests. It has the directives of the original.
    fn add_instance_programs(&mut self, loader: &ProgramLoader) -> Result<()> {
        let keys = self.entries.keys().flat_map(|original| {
            (1..).map_while(|instance_index| self.find_instance_key(original, instance_index))
        });
        for program in loader.load_programs(keys.collect())? {
            let consts = self.get(&ProgramKey::Raster(program.key.name().into())).1.consts.clone();
            self.entries.insert(program.key.clone(), ProgramEntry { program, consts });
        }
        Ok(())
    }

    /// Applies the const directives of geometry programs that no draw uses. A format that is declared only in
    /// `gbuffers_basic`, for example, still takes effect.
    fn apply_unused_program_consts(
        &mut self,
        loader: &ProgramLoader,
        used_programs: &[LoadedProgram],
        warnings: &mut Warnings,
    ) {
        let is_used =
            |name: &str| used_programs.iter().any(|program| program.key == ProgramKey::Raster(name.into()));
        let unused_programs = GEOMETRY_PROGRAMS.par_iter().filter(|(name, _)| !is_used(name));
        for directives in unused_programs.map(|(name, _)| loader.load_consts(name)).collect::<Vec<_>>() {
            self.consts.apply_directives(&directives, warnings);
        }
    }

    fn add_program(&mut self, program: LoadedProgram, warnings: &mut Warnings) {
        let mut consts = ProgramConsts::default();
        for stage in program.stages() {
            warnings.extend(stage.warnings.to_vec());
            let stage_consts = self.consts.apply_directives(&stage.consts, warnings);
            let instance_count = stage_consts.instance_count.or(consts.instance_count);
            consts = ProgramConsts { instance_count, ..stage_consts };
        }
        warnings.extend(program.check_fragment_inputs());
        self.entries.insert(program.key.clone(), ProgramEntry { program, consts });
    }

    fn add_built_ins(
        &mut self,
        programs: &[BuiltIn],
        properties: &Properties,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let switches = [("oldLighting", "OLD_LIGHTING"), ("separateAo", "SEPARATE_AO")];
        let switches = switches.into_iter().filter(|(key, _)| properties.get_switch(key) == Some(true));
        let half_life = Macro::new("HALF_LIFE", &format!("{:?}", self.consts.center_depth_halflife));
        let macros: Vec<_> = switches.map(|(_, name)| Macro::new(name, "")).chain([half_life]).collect();
        for &program in programs {
            if !self.entries.contains_key(&ProgramKey::BuiltIn(program.name)) {
                self.add_program(LoadedProgram::from_built_in(program, &macros)?, warnings);
            }
        }
        Ok(())
    }
}
