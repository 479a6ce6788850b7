//! Full-screen and compute passes.

use gdiris_pack::plan::{Bindings, Dispatch, Output, ProgramId, TextureId};
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_translate::back::vulkan::{self, VertexSource};

/// A translated full-screen or compute program, with its inputs and outputs.
pub struct ChainPass {
    pub program_id: ProgramId,
    pub program: vulkan::TranslatedProgram,
    pub bindings: Bindings,
    pub kind: PassKind,
}

pub enum PassKind {
    Draw {
        outputs: Vec<Output>,
        /// The x, y, width and height of the viewport, as fractions of the size of `outputs`.
        viewport: [f32; 4],
    },
    Dispatch(Dispatch),
}

impl PassKind {
    fn outputs(&self) -> &[Output] {
        match self {
            Self::Draw { outputs, .. } => outputs,
            Self::Dispatch(_) => &[],
        }
    }
}

impl ChainPass {
    pub(crate) fn new(
        program_id: ProgramId,
        bindings: &Bindings,
        mut kind: PassKind,
        plan: &FramePlan,
    ) -> Result<Self, Diagnostic> {
        // The translator writes an alpha of 1 to a three-channel format, but blending needs the program's alpha.
        let get_format = |output: &Output| {
            let format = plan[output.texture].format;
            if output.blend.is_some() { format.widened() } else { format }
        };
        let output_formats: Vec<_> = kind.outputs().iter().map(get_format).collect();
        let group_counts = match &mut kind {
            PassKind::Dispatch(Dispatch::Groups(counts)) => {
                Some(std::mem::replace(counts, vulkan::fold_group_counts(*counts)))
            }
            _ => None,
        };
        let options = vulkan::Options {
            vertex_source: VertexSource::FullScreenQuad,
            output_formats: &output_formats,
            group_counts,
        };
        let program = vulkan::translate(&plan[program_id], plan, bindings, &options)?;
        Ok(Self { program_id, program, bindings: bindings.clone(), kind })
    }

    /// The color attachments, by location. Empty for a compute pass.
    pub fn outputs(&self) -> &[Output] {
        self.kind.outputs()
    }

    /// Returns the byte offset of [`vulkan::GROUP_COUNTS_UNIFORM`] in the uniform block, if the program reads it.
    pub fn find_group_counts_offset(&self) -> Option<u32> {
        let mut members = self.program.uniform_block.members().iter();
        Some(members.find(|member| member.uniform.name == vulkan::GROUP_COUNTS_UNIFORM)?.offset)
    }

    /// The textures that the program accesses as storage images.
    pub fn image_textures(&self) -> impl Iterator<Item = TextureId> {
        self.program.list_image_textures(&self.bindings)
    }

    /// The plan's textures that the program samples.
    pub fn sampled_textures(&self) -> impl Iterator<Item = TextureId> {
        self.program.list_sampled_textures(&self.bindings)
    }

    /// The subset of [`Self::sampled_textures`] that the program samples with a depth comparison.
    pub fn compared_textures(&self) -> impl Iterator<Item = TextureId> {
        self.program.list_compared_textures(&self.bindings)
    }
}

/// Converts the `viewport` of a [`PassKind::Draw`] to x, y, width and height in whole pixels. The result does not
/// extend past `target_size`, which Godot would reject.
pub fn compute_viewport_rect(viewport: [f32; 4], target_size: [u32; 2]) -> [f32; 4] {
    let [(x, width), (y, height)] = [0, 1].map(|axis| {
        let target_extent = target_size[axis] as f32;
        let start = (viewport[axis] * target_extent).floor();
        (start, (viewport[axis + 2] * target_extent).floor().min(target_extent - start))
    });
    [x, y, width, height]
}

/// Returns the work group counts of a [`Dispatch::Relative`]: enough groups of `local_size` to cover `view_size`
/// multiplied by `factors`.
pub fn compute_group_counts(factors: [f32; 2], local_size: [u32; 3], view_size: [u32; 2]) -> [u32; 3] {
    let [x, y] =
        [0, 1].map(|axis| (view_size[axis] as f32 * factors[axis] / local_size[axis] as f32).ceil() as u32);
    [x, y, 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clips_viewport_to_target() {
        assert_eq!(compute_viewport_rect([0.0, 0.0, 0.5, 1.0], [101, 50]), [0.0, 0.0, 50.0, 50.0]);
        assert_eq!(compute_viewport_rect([0.75, 0.5, 0.5, 0.25], [100, 50]), [75.0, 25.0, 25.0, 12.0]);
    }

    #[test]
    fn rounds_group_counts_up() {
        assert_eq!(compute_group_counts([1.0, 0.5], [16, 8, 4], [100, 64]), [7, 4, 1]);
    }
}
