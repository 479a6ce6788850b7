//! Plans the full-screen and compute passes.

use super::builder::PlanBuilder;
use super::program_set::{ProgramEntry, iter_compute_keys};
use crate::built_in;
use crate::names::Buffer;
use crate::plan::{ComputePass, Dispatch, Output, ScreenPass, Step, TextureId};
use crate::programs::{PassSlot, ProgramKey};
use crate::{Diagnostic, Result, limits};

pub(super) const FULL_VIEWPORT: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

impl PlanBuilder<'_> {
    /// Plans every slot of `family`, such as `deferred`.
    pub(super) fn plan_chain(&mut self, family: &str) -> Result<()> {
        self.flipped_in_stage.clear();
        let pre_flips = self.properties.get_program_properties(&format!("{family}_pre")).flips;
        for (buffer, is_flipped) in pre_flips {
            if is_flipped {
                self.targets.flip(buffer);
            }
        }
        for slot in self.program_index.find_slots(family) {
            self.plan_compute_passes(&slot, family)?;
            if let Some(name) = slot.raster {
                self.plan_ping_pong_pass(&ProgramKey::Raster(name), family)?;
            }
        }
        Ok(())
    }

    pub(super) fn plan_compute_passes(&mut self, slot: &PassSlot, stage: &str) -> Result<()> {
        for key in iter_compute_keys(slot) {
            let (program, entry) = self.program_set.get(&key);
            let indirect = self.properties.get_program_properties(key.name()).indirect;
            let dispatch = indirect.or(entry.consts.dispatch).unwrap_or(Dispatch::Relative([1.0; 2]));
            self.check_dispatch(key.name(), dispatch)
                .map_err(|error| error.at(entry.program.main.source.locate(1)))?;
            self.plan_program_mipmaps(entry);
            let bindings = self.resolve_bindings(&entry.program, stage)?;
            self.steps.push(Step::Compute(ComputePass { program, bindings, dispatch }));
        }
        Ok(())
    }

    fn check_dispatch(&self, name: &str, dispatch: Dispatch) -> Result<()> {
        match dispatch {
            Dispatch::Groups(groups)
                if groups.into_iter().fold(1, u32::saturating_mul) > limits::MAX_WORK_GROUP_COUNT =>
            {
                Err(Diagnostic::limit_exceeded(
                    &format!("{name} has too many work groups"),
                    limits::MAX_WORK_GROUP_COUNT,
                ))
            }
            Dispatch::Indirect { buffer, offset } => {
                let bytes = self.properties.buffer_objects.get(&buffer).map_or(0, |buffer| buffer.bytes);
                let is_in_bounds =
                    offset % 4 == 0 && u64::from(offset) + size_of::<[u32; 3]>() as u64 <= bytes;
                let message = format!(
                    "\"indirect.{name}\" has offset {offset}, which must be a multiple of 4 with 12 bytes available in bufferObject.{buffer}"
                );
                if is_in_bounds { Ok(()) } else { Err(Diagnostic::error(message)) }
            }
            _ => Ok(()),
        }
    }

    /// Plans a pass that writes the back sides of its buffers and then flips them.
    fn plan_ping_pong_pass(&mut self, key: &ProgramKey, stage: &str) -> Result<()> {
        let (_, entry) = self.program_set.get(key);
        let program_properties = self.properties.get_program_properties(key.name());
        let buffers = self.resolve_output_buffers(&entry.program, stage == "shadowcomp")?;
        let outputs = self.resolve_screen_outputs(&entry.program, &buffers, &program_properties)?;
        self.plan_screen_pass(key, stage, outputs, program_properties.viewport.unwrap_or(FULL_VIEWPORT))?;
        let mut flips = program_properties.flips;
        for buffer in buffers.into_iter().flatten() {
            flips.entry(buffer).or_insert(true);
        }
        for (buffer, _) in flips.into_iter().filter(|&(_, flips)| flips) {
            self.targets.flip(buffer);
            self.flipped_in_stage.insert(buffer);
        }
        Ok(())
    }

    pub(super) fn plan_center_depth(&mut self) -> Result<()> {
        let output = Output { texture: self.targets.get_back(Buffer::CenterDepth), blend: None };
        self.plan_screen_pass(
            &ProgramKey::BuiltIn(built_in::CENTER_DEPTH.name),
            "",
            vec![output],
            FULL_VIEWPORT,
        )?;
        self.targets.flip(Buffer::CenterDepth);
        Ok(())
    }

    /// `final` belongs to the composite stage.
    pub(super) fn plan_final_pass(&mut self, screen: TextureId) -> Result<()> {
        let slot = self.program_index.find_slot("final");
        self.plan_compute_passes(&slot, "composite")?;
        let key = slot.raster.map_or(ProgramKey::BuiltIn(built_in::FINAL.name), ProgramKey::Raster);
        self.plan_screen_pass(&key, "composite", vec![Output { texture: screen, blend: None }], FULL_VIEWPORT)
    }

    fn plan_screen_pass(
        &mut self,
        key: &ProgramKey,
        stage: &str,
        outputs: Vec<Output>,
        viewport: [f32; 4],
    ) -> Result<()> {
        let program_set = self.program_set;
        self.plan_program_mipmaps(program_set.get(key).1);
        for instance_key in (0..).map_while(|index| program_set.find_instance_key(key, index)) {
            let (program, entry) = program_set.get(&instance_key);
            let bindings = self.resolve_bindings(&entry.program, stage)?;
            self.steps.push(Step::Screen(ScreenPass {
                program,
                bindings,
                outputs: outputs.clone(),
                viewport,
            }));
        }
        Ok(())
    }

    fn plan_program_mipmaps(&mut self, entry: &ProgramEntry) {
        for &buffer in &entry.consts.mipmapped {
            let texture = self.targets.get_front(buffer);
            self.plan_mipmap_generation(texture);
        }
    }
}
