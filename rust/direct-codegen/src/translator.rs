//! Translates geometry programs to GLSL while the render graph is built.

use std::sync::Arc;

use gdiris_pack::plan::{Draw, GeometryPass, Texture, TextureId};
use gdiris_pack::{Diagnostic, Format, FramePlan, NumberClass};
use gdiris_render_graph::{
    DrawOutput, GeometryNode, GeometryTranslator, ProgramAccess, redirect_to_snapshots,
    translate_distinct_draws,
};
use gdiris_translate::back::vulkan::{MeshStages, TranslatedProgram, translate_mesh_program};

use crate::DirectDraw;

#[derive(Default)]
pub struct DirectTranslator {
    pub draws: Vec<DirectDraw>,
    stage_count: usize,
}

impl GeometryTranslator for DirectTranslator {
    type Program = Arc<TranslatedProgram<MeshStages>>;

    fn translate_stage(
        &self,
        pass: &GeometryPass,
        plan: &FramePlan,
    ) -> Result<Vec<(Self::Program, ProgramAccess)>, Diagnostic> {
        let programs = translate_distinct_draws(&pass.draws, |draw| {
            translate_mesh_program(&plan[draw.program], plan, &draw.bindings, pass.stage.is_shadow())
        })?;
        let add_access = |(draw, program): (&Draw, Self::Program)| {
            let bindings = &draw.bindings;
            let access = ProgramAccess {
                textures: program.list_sampled_textures(bindings).collect(),
                compared_textures: program.list_compared_textures(bindings).collect(),
                images: program.list_image_textures(bindings).collect(),
                uniforms: program
                    .uniform_block
                    .members()
                    .iter()
                    .map(|member| member.uniform.clone())
                    .collect(),
                unbound_uniforms: program.unbound_uniforms.clone(),
                output_count: program.stages.outputs.types.len(),
            };
            (program, access)
        };
        Ok(pass.draws.iter().zip(programs).map(add_access).collect())
    }

    fn add_stage(
        &mut self,
        node: &GeometryNode,
        programs: Vec<Self::Program>,
        plan: &mut FramePlan,
    ) -> Result<(), Diagnostic> {
        for (node_draw, program) in node.draws.iter().zip(programs) {
            let mut draw = node_draw.draw.clone();
            let access = &node_draw.access;
            let mut outputs = node_draw.outputs.clone();
            let written =
                outputs.iter().map(|output| output.target.texture).chain(access.images.iter().copied());
            let conflicts = written.filter(|texture| access.textures.contains(texture)).collect();
            let snapshots = redirect_to_snapshots(conflicts, &mut draw.bindings, plan);
            let mut staged_targets = Vec::new();
            for output in outputs.iter_mut().filter(|output| is_staged(output)) {
                let target = output.target.texture;
                output.target.texture = get_or_create_staging_texture(plan, target);
                staged_targets.push((target, output.target.texture));
            }
            let describe =
                |output: &DrawOutput| (output.location, output.format, output.target.blend.is_some());
            let shader_index = self.draws.iter().position(|other| {
                Arc::ptr_eq(&other.program, &program)
                    && other.draw.alpha_test.map(|test| test.comparison)
                        == draw.alpha_test.map(|test| test.comparison)
                    && other.outputs.iter().map(describe).eq(outputs.iter().map(describe))
            });
            self.draws.push(DirectDraw {
                node_index: self.stage_count,
                stage: node.stage,
                draw,
                program,
                outputs,
                snapshots,
                staged_targets,
                shader_index: shader_index.unwrap_or(self.draws.len()),
            });
        }
        self.stage_count += 1;
        Ok(())
    }
}

/// Whether `output` is drawn into a float texture first. Some devices cannot blend a signed normalized format, and
/// Godot does not tell which.
pub fn is_staged(output: &DrawOutput) -> bool {
    output.format.class == NumberClass::Snorm && output.target.blend.is_some()
}

fn get_or_create_staging_texture(plan: &mut FramePlan, target: TextureId) -> TextureId {
    let name = format!("{}.staging", plan[target].name);
    TextureId(plan.textures.iter().position(|texture| texture.name == name).unwrap_or_else(|| {
        plan.textures.push(Texture {
            name,
            format: Format::RGBA32F,
            mipmapped: false,
            ..plan[target].clone()
        });
        plan.textures.len() - 1
    }))
}
