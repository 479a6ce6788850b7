//! Keeps a proxy in the pack's world for each extracted instance that the pack draws.

use std::sync::Arc;

use gdiris_pack::plan::GeometryStage;
use gdiris_scene::tessellation::InstanceTessellations;
use gdiris_scene::{ExtractedScene, Instance, InstanceKey, MaterialKey, ObjectId};
use gdiris_viewport_codegen::{BatchPlan, DrawId};
use glam::Vec3;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::materials::{MaterialId, PackMaterials};
use crate::backend::proxy::{ProxyDescription, ProxyPurpose, ProxySet, upload_surfaces};
use crate::rid::ServerRid;

pub struct PackProxies {
    plan: Arc<BatchPlan>,
    scenario: Rid,
    proxies: ProxySet,
    tessellations: InstanceTessellations<ServerRid>,
    /// One entry for each surface of each server instance.
    instance_draws: FxHashMap<InstanceKey, Vec<DrawId>>,
    surface_counts: FxHashMap<DrawId, usize>,
    part_counts: FxHashMap<ObjectId, usize>,
}

impl PackProxies {
    pub fn new(plan: Arc<BatchPlan>, scenario: Rid) -> Self {
        Self {
            plan,
            scenario,
            proxies: ProxySet::default(),
            tessellations: InstanceTessellations::new(upload_surfaces),
            instance_draws: FxHashMap::default(),
            surface_counts: FxHashMap::default(),
            part_counts: FxHashMap::default(),
        }
    }

    /// The number of nodes that the pack draws.
    pub fn node_count(&self) -> usize {
        self.part_counts.len()
    }

    /// The draws that have at least one surface.
    pub fn used_draws(&self) -> impl Iterator<Item = DrawId> {
        self.surface_counts.keys().copied()
    }

    pub fn apply_changes(
        &mut self,
        scene: &ExtractedScene,
        materials: &PackMaterials,
        camera_position: Vec3,
    ) {
        for key in self.tessellations.apply_changes(scene, camera_position) {
            let instance = scene.instances.get(&key).filter(|instance| scene.is_drawn_by_pack(instance));
            let Some(instance) = instance else {
                self.proxies.remove(key);
                self.replace_draws(key, None);
                continue;
            };
            let mut draws = Vec::new();
            self.proxies.replace(key, scene, self.tessellations.get(key), &mut |surfaces| {
                describe_proxies(instance, surfaces, &self.plan, materials, self.scenario, &mut draws)
            });
            self.replace_draws(key, Some(draws));
        }
        self.proxies.apply_motion(scene);
    }

    /// Stores or removes the draws of an instance, and keeps the counts in step.
    fn replace_draws(&mut self, key: InstanceKey, draws: Option<Vec<DrawId>>) {
        if let Some(previous) = self.instance_draws.remove(&key) {
            decrement_count(&mut self.part_counts, key.node);
            for draw in previous {
                decrement_count(&mut self.surface_counts, draw);
            }
        }
        if let Some(draws) = draws {
            *self.part_counts.entry(key.node).or_default() += 1;
            for &draw in &draws {
                *self.surface_counts.entry(draw).or_default() += 1;
            }
            self.instance_draws.insert(key, draws);
        }
    }
}

/// Describes one server instance for each batch that draws any of `surfaces`, and appends their draws to `used_draws`.
fn describe_proxies(
    instance: &Instance,
    surfaces: &[Option<MaterialKey>],
    plan: &BatchPlan,
    materials: &PackMaterials,
    scenario: Rid,
    used_draws: &mut Vec<DrawId>,
) -> Vec<ProxyDescription> {
    let mut descriptions = Vec::new();
    for (batch_index, batch) in plan.batches.iter().enumerate() {
        let find_draw = |key: &Option<MaterialKey>| {
            let draws = &materials.get(MaterialId::Scene((*key)?))?.draws;
            draws.iter().find(|(draw, _)| draw.batch == batch_index)
        };
        let draws = surfaces.iter().filter_map(find_draw).map(|&(draw, _)| draw);
        let layers = draws.clone().fold(0, |layers, draw| layers | plan.draw_layer_mask(draw));
        if layers == 0 || !instance.settings.shadow_casting.is_drawn_in(batch.stage) {
            continue;
        }
        used_draws.extend(draws);
        descriptions.push(ProxyDescription {
            scenario,
            layers,
            materials: surfaces.iter().map(|key| Some(find_draw(key)?.1.0)).collect(),
            purpose: ProxyPurpose::Pack { sorts_by_mesh: batch.stage == GeometryStage::ShadowOpaque },
        });
    }
    descriptions
}

fn decrement_count<Key: Eq + std::hash::Hash>(counts: &mut FxHashMap<Key, usize>, key: Key) {
    if let Some(count) = counts.remove(&key).filter(|&count| count > 1) {
        counts.insert(key, count - 1);
    }
}
