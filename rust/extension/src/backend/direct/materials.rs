//! The parameters and textures of each extracted material, for every draw that shows it.

use std::sync::Arc;

use gdiris_direct_codegen::{DirectPlan, MaterialData};
use gdiris_pack::Diagnostic;
use gdiris_scene::analysis::SceneAnalysis;
use gdiris_scene::material::{Billboard, ExtractedMaterial, VisibleFaces};
use gdiris_scene::{ExtractedScene, MaterialKey, ResourceHandle};
use gdiris_shell::{ShaderVariantKey, list_draw_parameters, list_material_parameters};
use rustc_hash::FxHashMap;

use super::pipelines::{PipelineCache, PipelineKey};
use super::uniform_set::LazyUniformSet;
use crate::backend::textures::ShellTextures;
use crate::rid::{DeviceRid, get_device, run_on_render_thread};

/// What the render thread binds for a material in one draw.
pub struct MaterialBinding {
    pub uniform_set: LazyUniformSet,
    pub buffer: DeviceRid,
    /// See [`MaterialData::textures`].
    pub textures: Vec<Option<ResourceHandle>>,
    pub variant: ShaderVariantKey,
}

pub struct MaterialDraw {
    /// An index into [`DirectPlan::draws`].
    pub draw_index: usize,
    pub binding: Arc<MaterialBinding>,
    pub data: MaterialData,
    /// Whether the triangles that face away from the camera can be skipped.
    pub allows_facing_culling: bool,
}

impl MaterialDraw {
    fn new(draw_index: usize, data: MaterialData, variant: ShaderVariantKey) -> Self {
        let buffer = get_device()
            .uniform_buffer_create_ex(data.block.len() as u32)
            .data(&data.block.as_slice().into())
            .done();
        let binding = MaterialBinding {
            uniform_set: LazyUniformSet::default(),
            buffer: DeviceRid(buffer),
            textures: data.textures.clone(),
            variant,
        };
        Self { draw_index, binding: Arc::new(binding), data, allows_facing_culling: false }
    }

    pub fn update(&mut self, data: MaterialData, variant: ShaderVariantKey) {
        if data.textures != self.data.textures || variant != self.binding.variant {
            *self = Self::new(self.draw_index, data, variant);
        } else if data.block != self.data.block {
            let binding = self.binding.clone();
            let block = data.block.clone();
            run_on_render_thread(move || binding.buffer.update_buffer(&block));
            self.data = data;
        }
    }
}

#[derive(Default)]
pub struct DirectMaterial {
    pub draws: Vec<MaterialDraw>,
    pub render_priority: i32,
}

pub struct DirectMaterials {
    plan: Arc<DirectPlan>,
    materials: FxHashMap<MaterialKey, DirectMaterial>,
    pub textures: ShellTextures,
}

impl DirectMaterials {
    pub fn new(plan: Arc<DirectPlan>) -> Result<Self, Diagnostic> {
        Ok(Self { plan, materials: FxHashMap::default(), textures: ShellTextures::new()? })
    }

    /// `None` for a material that Godot draws.
    pub fn get(&self, key: MaterialKey) -> Option<&DirectMaterial> {
        self.materials.get(&key)
    }

    /// Also requests the pipelines of each material, so that they exist before it comes into view.
    pub fn apply_changes(
        &mut self,
        scene: &ExtractedScene,
        analysis: &SceneAnalysis,
        pipelines: &mut PipelineCache,
    ) -> Result<(), Diagnostic> {
        for &key in &scene.changes.materials {
            let mut material = self.materials.remove(&key).unwrap_or_default();
            if let Some(extracted) = scene.materials.get(&key).filter(|extracted| extracted.kind.is_ok()) {
                self.update_material(&mut material, extracted)?;
                for draw in &material.draws {
                    pipelines.request(PipelineKey::new(draw.draw_index, draw.binding.variant));
                }
                self.materials.insert(key, material);
            }
        }
        self.textures.apply_changes(scene, analysis);
        Ok(())
    }

    /// Gives `material` the values of `extracted`. Its draws stay those of the first call.
    pub fn update_material(
        &mut self,
        material: &mut DirectMaterial,
        extracted: &ExtractedMaterial,
    ) -> Result<(), Diagnostic> {
        let plan = &self.plan;
        let layout = &plan.shell_layout;
        let textures = self.textures.prepare_textures(extracted)?;
        let mut common_data = layout.create_default_material();
        layout
            .write_parameters(&list_material_parameters(extracted, &textures, plan.plan()), &mut common_data);
        let draw_indices = plan.find_draws(|stage| extracted.find_kind_in_stage(stage, &plan.plan().ids));
        for (index, draw_index) in draw_indices.into_iter().enumerate() {
            let draw = &plan.draws[draw_index];
            let variant = draw.restrict_variant(ShaderVariantKey::from_material(extracted));
            let mut data = common_data.clone();
            layout.write_parameters(&list_draw_parameters(&draw.draw, &extracted.descriptor), &mut data);
            match material.draws.get_mut(index) {
                Some(existing) => existing.update(data, variant),
                None => material.draws.push(MaterialDraw::new(draw_index, data, variant)),
            }
            material.draws[index].allows_facing_culling = draw.allows_facing_culling()
                && extracted.descriptor.faces == VisibleFaces::Front
                && extracted.descriptor.billboard == Billboard::Disabled
                && extracted.descriptor.grow_amount == 0.0;
        }
        material.render_priority = extracted.descriptor.render_priority;
        Ok(())
    }
}
