//! Resolves a fragment shader's outputs to render targets.

use super::builder::PlanBuilder;
use crate::names::Buffer;
use crate::plan::{Blend, Output, Size, TextureId};
use crate::programs::LoadedProgram;
use crate::properties::ProgramProperties;
use crate::{Diagnostic, Result, limits};

/// Returns the index of the last output that `program` can write, plus one.
fn count_outputs(program: &LoadedProgram) -> usize {
    (u8::BITS - program.main.interface.outputs.leading_zeros()) as usize
}

impl PlanBuilder<'_> {
    /// Returns the buffer of each output, or `None` for a discarded output, such as a duplicate buffer.
    pub(super) fn resolve_output_buffers(
        &mut self,
        program: &LoadedProgram,
        is_shadow: bool,
    ) -> Result<Vec<Option<Buffer>>> {
        let buffer_from_index =
            if is_shadow { Buffer::from_shadow_color_index } else { Buffer::from_color_index };
        let Some(list) = &program.main.targets else {
            return Ok((0..count_outputs(program) as u8).map(buffer_from_index).collect());
        };
        if list.indices.len() > limits::MAX_OUTPUT_COUNT {
            return Err(Diagnostic::limit_exceeded("too many render targets", limits::MAX_OUTPUT_COUNT)
                .at(list.location.clone()));
        }
        let mut buffers = Vec::new();
        for &index in &list.indices {
            let Some(index) = index else {
                buffers.push(None);
                continue;
            };
            let Some(listed) = u8::try_from(index).ok().and_then(buffer_from_index) else {
                let message = format!("render target index {index} is out of range");
                return Err(Diagnostic::error(message).at(list.location.clone()));
            };
            let is_duplicate = buffers.contains(&Some(listed));
            buffers.push(if is_duplicate { None } else { Some(listed) });
        }
        Ok(buffers)
    }

    pub(super) fn resolve_screen_outputs(
        &mut self,
        program: &LoadedProgram,
        buffers: &[Option<Buffer>],
        program_properties: &ProgramProperties,
    ) -> Result<Vec<Output>> {
        let mut listed = buffers.iter().flatten().copied();
        let first = listed.next().unwrap_or(Buffer::Color(0));
        let size = self.targets.get_size(first);
        if let Some(other) = listed.find(|&other| self.targets.get_size(other) != size) {
            let message = format!("{} writes {first} and {other}, which differ in size", program.key.name());
            let location = program.main.targets.as_ref().map(|list| list.location.clone());
            return Err(Diagnostic::error(message).at(location));
        }
        // A pass needs a target even if it only writes images.
        let outputs =
            (0..count_outputs(program).min(buffers.len()).max(1)).map(|index| match buffers.get(index) {
                Some(&Some(buffer)) => {
                    let texture = self.targets.get_back(buffer);
                    self.build_output(texture, buffer, program_properties, None)
                }
                _ => self.build_discarded_output(program, index, size),
            });
        Ok(outputs.collect())
    }

    pub(super) fn resolve_geometry_outputs(
        &mut self,
        program: &LoadedProgram,
        is_shadow: bool,
        program_properties: &ProgramProperties,
        blend: Option<Blend>,
    ) -> Result<Vec<Output>> {
        let size = if is_shadow { self.targets.shadow_size() } else { Size::VIEW };
        let mut buffers = self.resolve_output_buffers(program, is_shadow)?;
        buffers.truncate(count_outputs(program));
        for slot in &mut buffers {
            if let Some(buffer) = slot.take_if(|buffer| self.targets.get_size(*buffer) != size) {
                let message = format!(
                    "{} cannot write {buffer}, because size.buffer changes its size",
                    program.key.name()
                );
                self.warnings.add(message, program.main.targets.as_ref().map(|list| list.location.clone()));
            }
        }
        let outputs = buffers.into_iter().enumerate().map(|(index, buffer)| match buffer {
            Some(buffer) => {
                let texture = self.targets.get_front(buffer);
                self.build_output(texture, buffer, program_properties, blend)
            }
            None => self.build_discarded_output(program, index, size),
        });
        Ok(outputs.collect())
    }

    fn build_output(
        &self,
        texture: TextureId,
        buffer: Buffer,
        program_properties: &ProgramProperties,
        default_blend: Option<Blend>,
    ) -> Output {
        let blend = program_properties
            .blend
            .get(&Some(buffer))
            .or(program_properties.blend.get(&None))
            .copied()
            .unwrap_or(default_blend);
        Output { texture, blend: blend.filter(|_| !self.targets[texture].format.is_integer()) }
    }

    fn build_discarded_output(&mut self, program: &LoadedProgram, index: usize, size: Size) -> Output {
        Output { texture: self.targets.get_discard_target(program.key.name(), index, size), blend: None }
    }
}
