//! Plans the steps of one frame in execution order.

use std::collections::BTreeSet;

use super::program_set::ProgramSet;
use super::targets::TextureTable;
use crate::diagnostic::Warnings;
use crate::files::Files;
use crate::names::Buffer;
use crate::plan::{ClearColor, GeometryStage, Size, Step, TextureId, TextureOperation};
use crate::programs::ProgramIndex;
use crate::properties::Properties;
use crate::textures::{TextureDecoder, create_render_target};
use crate::{Format, Result};

const ZERO_COLOR: ClearColor = ClearColor::Fixed([0.0; 4]);

/// The planner's state at the step being planned.
pub(super) struct PlanBuilder<'a> {
    pub files: &'a Files,
    pub program_index: &'a ProgramIndex<'a>,
    pub properties: &'a Properties,
    pub program_set: &'a ProgramSet,
    pub warnings: &'a mut Warnings,
    pub targets: TextureTable<'a>,
    pub decoder: TextureDecoder,
    pub steps: Vec<Step>,
    /// The buffers that a pass of the current stage has flipped.
    pub flipped_in_stage: BTreeSet<Buffer>,
    /// The textures whose mipmaps have been generated so far.
    pub mipmapped: BTreeSet<TextureId>,
    /// The textures other than ping-pong buffers that are cleared to zero at the start of each frame.
    pub zero_cleared_textures: BTreeSet<TextureId>,
    /// Whether translucent geometry has been drawn, so that `depthtex0` differs from `depthtex1`.
    pub has_translucent_depth: bool,
    /// Whether translucent shadow casters have been drawn, so that `shadowtex0` differs from `shadowtex1`.
    pub has_translucent_shadow_depth: bool,
}

pub(super) struct FrameSteps {
    pub setup: Vec<Step>,
    pub frame: Vec<Step>,
    pub screen: TextureId,
}

impl<'a> PlanBuilder<'a> {
    pub fn new(
        files: &'a Files,
        program_index: &'a ProgramIndex,
        properties: &'a Properties,
        program_set: &'a ProgramSet,
        warnings: &'a mut Warnings,
    ) -> Self {
        Self {
            files,
            program_index,
            properties,
            program_set,
            warnings,
            targets: TextureTable::new(&program_set.consts, properties),
            decoder: TextureDecoder::default(),
            steps: Vec::new(),
            flipped_in_stage: BTreeSet::new(),
            mipmapped: BTreeSet::new(),
            zero_cleared_textures: BTreeSet::new(),
            has_translucent_depth: false,
            has_translucent_shadow_depth: false,
        }
    }

    pub fn build_steps(&mut self) -> Result<FrameSteps> {
        for slot in self.program_index.find_slots("setup") {
            self.plan_compute_passes(&slot, "setup")?;
        }
        let setup = std::mem::take(&mut self.steps);
        self.plan_chain("begin")?;
        if self.program_set.has_shadows {
            self.plan_shadows()?;
        }
        self.plan_chain("prepare")?;
        self.plan_geometry_stage(GeometryStage::Sky)?;
        self.plan_geometry_stage(GeometryStage::Opaque)?;
        if self.program_set.has_hand_stage {
            self.plan_geometry_stage(GeometryStage::Hand)?;
        }
        if self.program_set.has_center_depth {
            self.plan_center_depth()?;
        }
        self.plan_chain("deferred")?;
        self.has_translucent_depth = self.plan_geometry_stage(GeometryStage::Translucent)?;
        self.plan_chain("composite")?;
        let screen = self.targets.get_or_insert(create_render_target("screen", Size::VIEW, Format::RGBA8));
        self.zero_cleared_textures.insert(screen);
        self.plan_final_pass(screen)?;
        self.copy_back_persistent_buffers();

        let mut frame: Vec<_> = self.build_clear_steps(false).collect();
        for &texture in &self.zero_cleared_textures {
            frame.push(Step::Texture(TextureOperation::Clear { texture, color: ZERO_COLOR }));
        }
        frame.append(&mut self.steps);
        let initial_clears = self
            .build_clear_steps(true)
            .filter(|step| !matches!(step, Step::Texture(TextureOperation::Clear { color: ZERO_COLOR, .. })));
        Ok(FrameSteps { setup: initial_clears.chain(setup).collect(), frame, screen })
    }

    fn plan_shadows(&mut self) -> Result<()> {
        self.plan_compute_passes(&self.program_index.find_slot("shadow"), "shadowcomp")?;
        self.plan_geometry_stage(GeometryStage::ShadowOpaque)?;
        self.has_translucent_shadow_depth = self.plan_geometry_stage(GeometryStage::ShadowTranslucent)?;
        let consts = &self.program_set.consts;
        for (index, _) in (0..).zip(consts.shadow_depth).filter(|(_, filtering)| filtering.mipmaps) {
            let texture =
                self.targets.get_shadow_depth(if self.has_translucent_shadow_depth { index } else { 1 });
            self.plan_mipmap_generation(texture);
        }
        for (&buffer, _) in consts.buffers.iter().filter(|(_, consts)| consts.filtering.mipmaps) {
            let texture = self.targets.get_front(buffer);
            self.plan_mipmap_generation(texture);
        }
        self.plan_chain("shadowcomp")
    }

    pub fn plan_mipmap_generation(&mut self, texture: TextureId) {
        self.mipmapped.insert(texture);
        self.steps.push(Step::Texture(TextureOperation::GenerateMipmaps(texture)));
    }

    /// Copies each flipped persistent buffer to its main side, because every frame starts unflipped.
    fn copy_back_persistent_buffers(&mut self) {
        for buffer in self.targets.flipped.clone() {
            if self.targets.is_persistent(buffer) {
                let source = self.targets.get_front(buffer);
                let destination = self.targets.get_back(buffer);
                self.steps.push(Step::Texture(TextureOperation::Copy { source, destination }));
            }
        }
    }

    /// Returns a clear for each side of the buffers whose persistence equals `is_persistent`.
    fn build_clear_steps(&self, is_persistent: bool) -> impl Iterator<Item = Step> {
        let sides = self
            .targets
            .sides
            .iter()
            .filter(move |((buffer, _), _)| self.targets.is_persistent(*buffer) == is_persistent);
        sides.map(|(&(buffer, _), &texture)| {
            Step::Texture(TextureOperation::Clear { texture, color: self.targets.get_clear_color(buffer) })
        })
    }
}
