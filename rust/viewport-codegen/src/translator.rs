//! Translates geometry programs to Godot's shading language while the render graph is built.

use std::ops::Range;
use std::sync::Arc;

use gdiris_pack::plan::{GeometryPass, GeometryStage};
use gdiris_pack::{Diagnostic, FramePlan};
use gdiris_render_graph::{
    GeometryNode, GeometryTranslator, ProgramAccess, get_or_create_snapshot, translate_distinct_draws,
};
use gdiris_translate::back::godot::{self, TranslatedProgram};

use crate::batch::{Batch, BatchDraw, list_sampled_textures, split_stage};
use crate::limits::check_varyings;
use crate::{CodegenSettings, ResolveMode};

pub struct ViewportTranslator<'a> {
    settings: &'a CodegenSettings,
    pub batches: Vec<Batch>,
    /// The range of `batches` for each stage added so far.
    pub stage_ranges: Vec<Range<usize>>,
}

impl<'a> ViewportTranslator<'a> {
    pub fn new(settings: &'a CodegenSettings) -> Self {
        Self { settings, batches: Vec::new(), stage_ranges: Vec::new() }
    }
}

impl GeometryTranslator for ViewportTranslator<'_> {
    type Program = Arc<TranslatedProgram>;

    fn translate_stage(
        &self,
        pass: &GeometryPass,
        plan: &FramePlan,
    ) -> Result<Vec<(Self::Program, ProgramAccess)>, Diagnostic> {
        // Some uniforms have different values in the sky stage, so it has separate global parameters.
        let stage_prefix = if pass.stage == GeometryStage::Sky { "sky_" } else { "" };
        let options = godot::Options {
            is_shadow_pass: pass.stage.is_shadow(),
            prefix: &format!("{}{stage_prefix}", self.settings.prefix),
            propagates_nans: self.settings.keeps_nans,
        };
        let translations = translate_distinct_draws(&pass.draws, |draw| {
            godot::translate(&plan[draw.program], &draw.bindings, &options)
        })?;
        let mut programs = Vec::new();
        for (draw, program) in pass.draws.iter().zip(translations) {
            check_varyings(
                &plan[draw.program].name,
                program.varying_count,
                self.settings.device_varying_count,
            )?;
            let access = ProgramAccess {
                textures: list_sampled_textures(&program, &draw.bindings)
                    .map(|(_, texture)| texture)
                    .collect(),
                uniforms: program.uniforms.iter().map(|(uniform, _)| uniform.clone()).collect(),
                unbound_uniforms: program.unbound_uniforms.clone(),
                output_count: program.outputs.types.len(),
                ..ProgramAccess::default()
            };
            programs.push((program, access));
        }
        Ok(programs)
    }

    fn add_stage(
        &mut self,
        node: &GeometryNode,
        programs: Vec<Self::Program>,
        plan: &mut FramePlan,
    ) -> Result<(), Diagnostic> {
        let draws = (node.draws.iter().zip(programs))
            .map(|(draw, program)| BatchDraw {
                draw: draw.draw.clone(),
                program,
                outputs: draw.outputs.clone(),
            })
            .collect();
        let mut batches =
            split_stage(node.stage, draws, plan, self.settings.packing_limits, self.batches.last())?;
        for resolve in batches.iter_mut().flat_map(|batch| &mut batch.resolves) {
            if resolve.mode == ResolveMode::BlendWithSnapshot {
                resolve.snapshot = Some(get_or_create_snapshot(plan, resolve.targets[0]));
            }
        }
        let first_batch = self.batches.len();
        self.batches.extend(batches);
        self.stage_ranges.push(first_batch..self.batches.len());
        Ok(())
    }
}
