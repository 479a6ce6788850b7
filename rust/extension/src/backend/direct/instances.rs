//! The GPU resources of each extracted instance that the pack draws, and the culling of those instances.

use std::rc::Rc;

use gdiris_direct_codegen::{DirectDraw, DirectPlan};
use gdiris_pack::Diagnostic;
use gdiris_scene::mesh::{SurfaceData, sample_surface};
use gdiris_scene::tessellation::{InstanceTessellations, QuantizedScale};
use gdiris_scene::{
    Bounds, ExtractedScene, Geometry, Instance, InstanceKey, MaterialKey, MeshKey, ObjectId, ResourceHandle,
    WeakCache,
};
use glam::Vec3;
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::entry::InstanceEntry;
use super::materials::DirectMaterials;
use super::meshes::{GpuMesh, copy_server_meshes, upload_surfaces};
use super::particles::ParticleCapture;
use super::queue::DrawQueue;
use crate::render::WeakExecutor;

pub struct DirectInstances {
    /// The visible instances.
    entries: IndexMap<InstanceKey, InstanceEntry, FxBuildHasher>,
    /// For each of `entries`. They are separate so that culling reads little memory.
    culling_bounds: Vec<Bounds>,
    tessellations: InstanceTessellations<GpuMesh>,
    needs_corner_lists: bool,
    meshes: FxHashMap<MeshKey, Rc<GpuMesh>>,
    /// The instances whose mesh is read again in every frame.
    dynamic_keys: FxHashSet<InstanceKey>,
    skinned_keys: FxHashSet<InstanceKey>,
    /// `None` unless the pack may voxelize.
    voxel_samples: Option<WeakCache<(MeshKey, QuantizedScale), GpuMesh>>,
    /// The parts of each node that the pack draws, visible or not.
    node_parts: FxHashMap<ObjectId, FxHashSet<u64>>,
    /// Created for the first particle system, from `executor` and `game_viewport`.
    particles: Option<ParticleCapture>,
    executor: WeakExecutor,
    game_viewport: Rid,
}

impl DirectInstances {
    pub fn new(plan: &DirectPlan, executor: WeakExecutor, game_viewport: Rid) -> Self {
        let needs_corner_lists = plan.needs_corner_lists();
        let upload: fn(&[SurfaceData]) -> GpuMesh = if needs_corner_lists {
            |surfaces| upload_surfaces(surfaces, true)
        } else {
            |surfaces| upload_surfaces(surfaces, false)
        };
        Self {
            entries: IndexMap::default(),
            culling_bounds: Vec::new(),
            tessellations: InstanceTessellations::new(upload),
            needs_corner_lists,
            meshes: FxHashMap::default(),
            dynamic_keys: FxHashSet::default(),
            skinned_keys: FxHashSet::default(),
            voxel_samples: plan.draws.iter().any(DirectDraw::can_voxelize).then(WeakCache::default),
            node_parts: FxHashMap::default(),
            particles: None,
            executor,
            game_viewport,
        }
    }

    /// The number of nodes that the pack draws.
    pub fn node_count(&self) -> usize {
        self.node_parts.len()
    }

    pub fn apply_changes(&mut self, scene: &ExtractedScene, camera_position: Vec3) -> Result<(), Diagnostic> {
        let changes = &scene.changes;
        for mesh in &changes.removed_meshes {
            self.meshes.remove(mesh);
        }
        let mut keys = self.tessellations.apply_changes(scene, camera_position);
        for key in self.dynamic_keys.drain() {
            keys.push(key);
            for mesh in
                scene.instances.get(&key).into_iter().flat_map(|instance| instance.geometry.list_meshes())
            {
                self.meshes.remove(mesh);
            }
        }
        if self.voxel_samples.is_some() {
            keys.extend(&changes.read_instances);
        }
        keys.retain(|&key| self.register_instance(key, scene));
        let server_meshes = self.copy_missing_meshes(&keys, scene);
        for key in keys {
            let instance = &scene.instances[&key];
            let mesh = match &instance.geometry {
                Geometry::Server { mesh, .. } => server_meshes.get(mesh).cloned(),
                Geometry::Particles { amount, meshes, .. } => {
                    let surfaces = meshes
                        .iter()
                        .filter_map(|mesh| self.meshes.get(mesh))
                        .flat_map(|mesh| mesh.iter().cloned())
                        .collect();
                    let capture = match &mut self.particles {
                        Some(capture) => capture,
                        empty => empty.insert(ParticleCapture::new(&self.executor, self.game_viewport)?),
                    };
                    capture.insert_system(key, *amount, &surfaces, scene);
                    Some(Rc::new(surfaces))
                }
                geometry => geometry.mesh().and_then(|mesh| self.meshes.get(&mesh).cloned()),
            };
            self.insert_entry(key, scene, mesh.unwrap_or_default());
        }
        if let Some(capture) = &mut self.particles {
            capture.apply_changes(scene);
        }
        for key in changes.moved_instances.iter().chain(&changes.animated_instances).chain(&self.skinned_keys)
        {
            if let Some(((index, _, entry), instance)) =
                self.entries.get_full_mut(key).zip(scene.instances.get(key))
            {
                entry.instance.transform = instance.transform;
                entry.instance.blend_shape_weights.clone_from(&instance.blend_shape_weights);
                self.culling_bounds[index] = entry.update_bounds();
            }
        }
        Ok(())
    }

    /// Returns whether the instance `key` needs an entry. If not, removes the one that it has.
    fn register_instance(&mut self, key: InstanceKey, scene: &ExtractedScene) -> bool {
        let instance = scene.instances.get(&key).filter(|instance| scene.is_drawn_by_pack(instance));
        let parts = self.node_parts.entry(key.node).or_default();
        if instance.is_some() {
            parts.insert(key.part);
        } else {
            parts.remove(&key.part);
            if parts.is_empty() {
                self.node_parts.remove(&key.node);
            }
        }
        let is_visible = instance.is_some_and(|instance| instance.settings.is_visible);
        if !is_visible && let Some((index, ..)) = self.entries.swap_remove_full(&key) {
            self.culling_bounds.swap_remove(index);
            self.skinned_keys.remove(&key);
            if let Some(capture) = &mut self.particles {
                capture.remove_system(key);
            }
        }
        is_visible
    }

    /// Copies the meshes that `keys` draw and that have no copy yet. Returns those that have no [`MeshKey`].
    fn copy_missing_meshes(
        &mut self,
        keys: &[InstanceKey],
        scene: &ExtractedScene,
    ) -> FxHashMap<ResourceHandle, Rc<GpuMesh>> {
        let mut missing: IndexMap<ResourceHandle, Vec<MeshKey>, FxBuildHasher> = IndexMap::default();
        let mut copied = FxHashMap::default();
        for key in keys.iter().filter(|&&key| self.tessellations.get(key).is_none()) {
            let geometry = &scene.instances[key].geometry;
            for &mesh in geometry.list_meshes().iter().filter(|mesh| !self.meshes.contains_key(mesh)) {
                missing.entry(scene.meshes[&mesh].handle).or_default().push(mesh);
            }
            if let &Geometry::Server { mesh, .. } = geometry {
                match self
                    .entries
                    .get(key)
                    .filter(|entry| entry.instance.geometry == *geometry && !entry.is_dynamic())
                {
                    Some(entry) => drop(copied.insert(mesh, entry.mesh.clone())),
                    None => drop(missing.entry(mesh).or_default()),
                }
            }
        }
        let copies = copy_server_meshes(missing.keys().copied().collect(), self.needs_corner_lists);
        for ((handle, mesh_keys), copy) in missing.into_iter().zip(copies) {
            let copy = Rc::new(copy);
            self.meshes.extend(mesh_keys.into_iter().map(|key| (key, copy.clone())));
            copied.insert(handle, copy);
        }
        copied
    }

    /// Returns the voxel samples of an ordinary mesh that is labeled as a block, if the pack may voxelize.
    fn prepare_voxel_samples(&mut self, instance: &Instance, scene: &ExtractedScene) -> Option<Rc<GpuMesh>> {
        let cache = self.voxel_samples.as_mut()?;
        let is_labeled = |key: MaterialKey| {
            !scene.materials[&key].is_voxel() && scene.materials[&key].metadata.block.is_some()
        };
        let mesh = instance.geometry.mesh().filter(|_| instance.materials().any(is_labeled))?;
        let data = scene.meshes[&mesh].data.as_ref()?;
        let scale = instance.quantize_scale();
        Some(cache.get(&(mesh, scale)).unwrap_or_else(|| {
            let sample = |surface: &SurfaceData| {
                SurfaceData::encode(
                    &surface
                        .decode()
                        .and_then(|arrays| sample_surface(&arrays, scale.to_upper_bound()))
                        .unwrap_or_default(),
                )
            };
            cache.insert(
                (mesh, scale),
                upload_surfaces(
                    &data.surfaces.iter().map(sample).collect::<Vec<_>>(),
                    self.needs_corner_lists,
                ),
            )
        }))
    }

    fn insert_entry(&mut self, key: InstanceKey, scene: &ExtractedScene, mesh: Rc<GpuMesh>) {
        let instance = &scene.instances[&key];
        let mut entry = InstanceEntry::new(instance, mesh, self.tessellations.get(key));
        entry.voxel_samples = self.prepare_voxel_samples(instance, scene).unwrap_or_default();
        entry.has_dynamic_mesh = instance.geometry.mesh().is_some_and(|mesh| scene.meshes[&mesh].is_dynamic);
        if entry.is_dynamic() {
            self.dynamic_keys.insert(key);
        }
        if entry.skeleton().is_some() {
            self.skinned_keys.insert(key);
        }
        let bounds = entry.update_bounds();
        match self.entries.insert_full(key, entry) {
            (index, Some(_)) => self.culling_bounds[index] = bounds,
            (_, None) => self.culling_bounds.push(bounds),
        }
    }

    /// Queues the surfaces that are in the view or may cast a shadow.
    pub fn queue_draws<'a>(&'a self, materials: &'a DirectMaterials, queue: &mut DrawQueue<'a>) {
        if let Some(capture) = &self.particles {
            capture.update_camera(queue.view);
        }
        for (index, &bounds) in self.culling_bounds.iter().enumerate() {
            let visibility = queue.volumes.classify(bounds);
            if visibility.contains(&true)
                && let Some((&key, entry)) = self.entries.get_index(index)
            {
                let particles = self.particles.as_ref().and_then(|capture| capture.get_copies(key));
                entry.queue_draws(particles, visibility, materials, queue);
            }
        }
    }
}
