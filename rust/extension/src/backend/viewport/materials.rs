//! The pack's materials: for each extracted material, one server material for every draw that shows it.

use std::sync::Arc;

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::GeometryKind;
use gdiris_scene::material::ExtractedMaterial;
use gdiris_scene::sorting::combine_priorities;
use gdiris_scene::{ExtractedScene, MaterialKey};
use gdiris_viewport_codegen::{BatchPlan, DrawId, ShaderVariantKey, UniformStorage};
use godot::classes::RenderingServer;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::material_parameters::MaterialParameters;
use super::precompile::PrecompiledShaders;
use super::shader_cache::{ShaderCache, ShaderKey};
use super::uniform_upload::Subscription;
use crate::backend::textures::ShellTextures;
use crate::rid::ServerRid;

/// Each subscription costs some microseconds in every frame, so further materials read the global parameters.
const MAX_SUBSCRIPTION_COUNT: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MaterialId {
    Scene(MaterialKey),
    Sky(GeometryKind),
}

pub struct PackMaterial {
    pub draws: Vec<(DrawId, ServerRid)>,
    storage: UniformStorage,
    variant: Option<ShaderVariantKey>,
    parameters: MaterialParameters,
}

pub struct PackMaterials {
    plan: Arc<BatchPlan>,
    materials: FxHashMap<MaterialId, PackMaterial>,
    /// The materials whose shaders a worker thread is still compiling.
    pending_shaders: FxHashSet<MaterialId>,
    subscriptions: Vec<(MaterialId, Subscription)>,
    pub shaders: ShaderCache,
    pub textures: ShellTextures,
}

impl PackMaterials {
    pub fn new(plan: Arc<BatchPlan>, precompiled: PrecompiledShaders) -> Result<Self, Diagnostic> {
        Ok(Self {
            plan,
            materials: FxHashMap::default(),
            pending_shaders: FxHashSet::default(),
            subscriptions: Vec::new(),
            shaders: ShaderCache::new(precompiled),
            textures: ShellTextures::new()?,
        })
    }

    /// `None` for a material that Godot draws.
    pub fn get(&self, id: MaterialId) -> Option<&PackMaterial> {
        self.materials.get(&id)
    }

    pub fn subscriptions_mut(&mut self) -> impl Iterator<Item = &mut Subscription> {
        self.subscriptions.iter_mut().map(|(_, subscription)| subscription)
    }

    pub fn apply_changes(&mut self, scene: &ExtractedScene) -> Result<(), Diagnostic> {
        for key in &scene.changes.materials {
            let id = MaterialId::Scene(*key);
            match scene.materials.get(key) {
                Some(material) if material.kind.is_ok() => self.set_material(id, material)?,
                _ => {
                    self.materials.remove(&id);
                    self.subscriptions.retain(|(owner, _)| *owner != id);
                }
            }
        }
        Ok(())
    }

    /// Creates the material `id`, or updates it. Its draws stay those that it was created with.
    pub fn set_material(&mut self, id: MaterialId, extracted: &ExtractedMaterial) -> Result<(), Diagnostic> {
        let mut material = self.materials.remove(&id).unwrap_or_else(|| self.create_material(id, extracted));
        let textures = self.textures.prepare_textures(extracted)?;
        material.parameters.update(extracted, &textures, &self.plan, &material.draws);
        for (draw, rid) in &material.draws {
            let render_priority = if self.plan.batches[draw.batch].is_blended() {
                extracted.descriptor.render_priority
            } else {
                0
            };
            RenderingServer::singleton()
                .material_set_render_priority(rid.0, combine_priorities(render_priority, draw.index));
        }
        let variant = Some(ShaderVariantKey::from_material(extracted));
        let has_new_variant = std::mem::replace(&mut material.variant, variant) != variant;
        self.materials.insert(id, material);
        if has_new_variant { self.assign_shaders(id) } else { Ok(()) }
    }

    fn create_material(&mut self, id: MaterialId, extracted: &ExtractedMaterial) -> PackMaterial {
        let mut draws = Vec::new();
        for (batch_index, batch) in self.plan.batches.iter().enumerate() {
            let kind = extracted.find_kind_in_stage(batch.stage, &self.plan.plan().ids);
            if let Some(index) = kind.and_then(|kind| batch.find_draw(kind)) {
                draws.push((
                    DrawId { batch: batch_index, index },
                    ServerRid(RenderingServer::singleton().material_create()),
                ));
            }
        }
        // Voxel and sky materials are few and cover most of the screen, so they hold the uniforms themselves.
        let is_subscribed =
            extracted.descriptor.pbr_inputs().is_none() && self.subscriptions.len() < MAX_SUBSCRIPTION_COUNT;
        if is_subscribed {
            self.subscriptions
                .extend(draws.iter().map(|(draw, material)| (id, Subscription::new(*draw, material.0))));
        }
        let storage = if is_subscribed { UniformStorage::Material } else { UniformStorage::Global };
        PackMaterial { draws, storage, variant: None, parameters: MaterialParameters::default() }
    }

    /// Assigns the shaders whose compilation was deferred, as far as they have arrived.
    pub fn assign_pending_shaders(&mut self) -> Result<(), Diagnostic> {
        for id in std::mem::take(&mut self.pending_shaders) {
            self.assign_shaders(id)?;
        }
        Ok(())
    }

    fn assign_shaders(&mut self, id: MaterialId) -> Result<(), Diagnostic> {
        let Some(&PackMaterial { ref draws, storage, variant: Some(variant), .. }) = self.materials.get(&id)
        else {
            return Ok(());
        };
        for &(draw, ref material) in draws {
            match self.shaders.get(&self.plan, ShaderKey { draw, variant, storage })? {
                Some(shader) => RenderingServer::singleton().material_set_shader(material.0, shader),
                None => {
                    self.pending_shaders.insert(id);
                }
            }
        }
        Ok(())
    }
}
