//! Plans the geometry passes.

use super::bindings::GBUFFERS_STAGE;
use super::builder::PlanBuilder;
use super::draw_specs::{DrawSpec, get_draw_specs};
use super::program_set::resolve_program_key;
use crate::plan::{AlphaTest, Comparison, Draw, GeometryKind, GeometryPass, GeometryStage, Step};
use crate::programs::ProgramKey;
use crate::{Result, find_constant, limits};

impl PlanBuilder<'_> {
    /// Plans `stage`, and returns whether it has any draws.
    pub(super) fn plan_geometry_stage(&mut self, stage: GeometryStage) -> Result<bool> {
        self.flipped_in_stage.clear();
        let specs = self.select_draw_specs(stage);
        let mut draws = Vec::new();
        // Copies of opaque draws follow all the originals, which then stay adjacent and can be batched.
        let is_opaque = |spec: &DrawSpec| spec.writes_depth && spec.blend.is_none();
        for group in specs.chunk_by(|first, second| is_opaque(first) && is_opaque(second)) {
            for instance_index in 0..limits::MAX_INSTANCE_COUNT {
                for spec in group {
                    let original_key = resolve_program_key(spec, self.program_index);
                    if let Some(key) = self.program_set.find_instance_key(&original_key, instance_index) {
                        draws.push(self.plan_draw(spec, &key, stage)?);
                    }
                }
            }
        }
        let has_draws = !draws.is_empty();
        let depth = match stage {
            GeometryStage::ShadowOpaque => Some(self.targets.get_shadow_depth(1)),
            GeometryStage::ShadowTranslucent => Some(self.targets.get_shadow_depth(0)),
            GeometryStage::Sky => None,
            GeometryStage::Opaque if self.program_set.has_hand_stage => Some(self.targets.get_depth(2)),
            GeometryStage::Opaque | GeometryStage::Hand => Some(self.targets.get_depth(1)),
            GeometryStage::Translucent => Some(self.targets.get_depth(0)),
        };
        // A stage that clears the depth buffer is kept even when empty, because the next stage tests against it.
        if has_draws || !stage.keeps_depth() {
            self.steps.push(Step::Geometry(GeometryPass { stage, draws, depth }));
        }
        Ok(has_draws)
    }

    fn select_draw_specs(&self, stage: GeometryStage) -> Vec<DrawSpec> {
        if !stage.is_opaque() || !self.program_set.has_hand_stage {
            return get_draw_specs(stage, self.properties, self.program_index);
        }
        let mut specs = get_draw_specs(GeometryStage::Opaque, self.properties, self.program_index);
        specs.retain(|spec| (spec.kind == GeometryKind::Hand) == (stage == GeometryStage::Hand));
        specs
    }

    fn plan_draw(&mut self, spec: &DrawSpec, key: &ProgramKey, stage: GeometryStage) -> Result<Draw> {
        let (program, entry) = self.program_set.get(key);
        // Use the properties of the program that runs. A built-in camera program uses those of the requested name.
        let uses_requested_name = entry.program.is_built_in() && !stage.is_shadow();
        let property_name = if uses_requested_name { spec.program } else { key.name() };
        let program_properties = self.properties.get_program_properties(property_name);
        let default_test =
            spec.alpha_cutoff.map(|reference| AlphaTest { comparison: Comparison::Greater, reference });
        Ok(Draw {
            kind: spec.kind,
            program,
            bindings: self.resolve_bindings(&entry.program, GBUFFERS_STAGE)?,
            outputs: self.resolve_geometry_outputs(
                &entry.program,
                stage.is_shadow(),
                &program_properties,
                spec.blend,
            )?,
            alpha_test: program_properties.alpha_test.unwrap_or(default_test),
            render_stage: find_constant(&format!("MC_RENDER_STAGE_{}", spec.render_stage))
                .unwrap_or_default(),
            writes_depth: spec.writes_depth,
            culls_back_faces: spec.culls_back_faces,
        })
    }
}
