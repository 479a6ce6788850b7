//! Keeps the tessellation of each instance current as the scene changes and the camera moves.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::task::Poll;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{QuantizedScale, Tessellation, TessellationCache, TessellationRequest};
use crate::mesh::SurfaceData;
use crate::{ExtractedScene, Geometry, Instance, InstanceKey, MeshKey};

/// An adaptive mesh is tessellated again when the camera has moved this far, or a quarter of its distance to the mesh.
const RETESSELLATION_DISTANCE: f32 = 12.0;
/// A mesh near the camera that was tessellated for a position this far away is too coarse to wait for a worker.
const TELEPORT_DISTANCE: f32 = 128.0;

struct Entry<Mesh> {
    mesh: MeshKey,
    scale: QuantizedScale,
    tessellation: Tessellation<Mesh>,
    added_triangle_count: usize,
}

/// `Mesh` is the backend's uploaded form.
pub struct InstanceTessellations<Mesh> {
    cache: TessellationCache<Mesh>,
    entries: FxHashMap<InstanceKey, Entry<Mesh>>,
    /// The instances whose tessellation is running, and those that have an adaptive one, each with the camera position
    /// of its request in mesh space.
    pending: BTreeMap<InstanceKey, Option<Vec3>>,
    adaptive: BTreeMap<InstanceKey, Vec3>,
    added_triangle_count: usize,
}

impl<Mesh> InstanceTessellations<Mesh> {
    pub fn new(upload: fn(&[SurfaceData]) -> Mesh) -> Self {
        Self {
            cache: TessellationCache::new(upload),
            entries: FxHashMap::default(),
            pending: BTreeMap::new(),
            adaptive: BTreeMap::new(),
            added_triangle_count: 0,
        }
    }

    /// `None` if the instance draws its original mesh.
    pub fn get(&self, key: InstanceKey) -> Tessellation<Mesh> {
        self.entries.get(&key)?.tessellation.clone()
    }

    /// Returns the instances that were added, replaced or removed, or whose tessellation has changed, each once.
    pub fn apply_changes(&mut self, scene: &ExtractedScene, camera_position: Vec3) -> Vec<InstanceKey> {
        let changes = &scene.changes;
        let has_results = self.cache.begin_frame(changes.is_loading);
        let mut visited = FxHashSet::default();
        let mut changed: Vec<_> =
            changes.instances.iter().copied().filter(|&key| visited.insert(key)).collect();
        for &key in &changed {
            self.update_entry(key, scene, camera_position);
        }
        let is_rescaled = |key: &&InstanceKey| {
            let pair = self.entries.get(key).zip(scene.instances.get(key));
            pair.is_some_and(|(entry, instance)| entry.scale != instance.quantize_scale())
        };
        let mut outdated: Vec<_> = changes.moved_instances.iter().filter(is_rescaled).copied().collect();
        outdated.extend(changes.read_instances.iter().filter(|key| !visited.contains(key)));
        for &mesh in &changes.removed_meshes {
            self.cache.remove_mesh(mesh);
        }
        if has_results {
            outdated.extend(self.pending.keys());
        }
        let mut urgent_keys = Vec::new();
        for (key, &local_position) in &self.adaptive {
            let instance = &scene.instances[key];
            let mesh_distance =
                instance.compute_world_bounds().map_or(0.0, |bounds| bounds.distance_to(camera_position));
            let camera_travel = instance.transform.transform_point3(local_position).distance(camera_position);
            if camera_travel > TELEPORT_DISTANCE && mesh_distance < TELEPORT_DISTANCE / 4.0 {
                urgent_keys.push(*key);
            } else if camera_travel > RETESSELLATION_DISTANCE.max(mesh_distance / 4.0)
                && !self.pending.contains_key(key)
            {
                outdated.push(*key);
            }
        }
        for key in outdated {
            if self.update_entry(key, scene, camera_position) && visited.insert(key) {
                changed.push(key);
            }
        }
        for key in urgent_keys {
            self.cache.remove_time_budget();
            self.pending.remove(&key);
            if self.update_entry(key, scene, camera_position) && visited.insert(key) {
                changed.push(key);
            }
        }
        changed
    }

    /// Returns whether the instance has a different tessellation afterward.
    fn update_entry(&mut self, key: InstanceKey, scene: &ExtractedScene, camera_position: Vec3) -> bool {
        let pending_position = self.pending.remove(&key);
        let previous = self.entries.remove(&key);
        self.added_triangle_count -= previous.as_ref().map_or(0, |entry| entry.added_triangle_count);
        let instance = scene.instances.get(&key);
        let instance =
            instance.filter(|instance| scene.is_drawn_by_pack(instance) && is_tessellated(instance, scene));
        let Some((instance, mesh)) =
            instance.and_then(|instance| Some((instance, instance.geometry.mesh()?)))
        else {
            self.adaptive.remove(&key);
            return previous.is_some_and(|entry| entry.tessellation.is_some());
        };
        let previous = previous.filter(|entry| entry.mesh == mesh).and_then(|entry| entry.tessellation);
        let local_position = pending_position.unwrap_or_else(|| to_mesh_space(instance, camera_position));
        let request = TessellationRequest {
            scale: instance.quantize_scale(),
            instance_count: count_copies(instance),
            camera_local_position: local_position,
            scene_added_count: self.added_triangle_count,
        };
        let tessellation = match self.cache.request(mesh, &scene.meshes[&mesh], request) {
            Poll::Pending => {
                self.pending.insert(key, local_position);
                previous.clone()
            }
            Poll::Ready(tessellation) => {
                match local_position.filter(|_| tessellation.as_ref().is_some_and(|mesh| mesh.is_adaptive)) {
                    Some(position) => self.adaptive.insert(key, position),
                    None => self.adaptive.remove(&key),
                };
                tessellation
            }
        };
        let has_changed = tessellation.as_ref().map(Rc::as_ptr) != previous.as_ref().map(Rc::as_ptr);
        let added_triangle_count =
            tessellation.as_ref().map_or(0, |mesh| mesh.added_count) * request.instance_count;
        self.added_triangle_count += added_triangle_count;
        self.entries.insert(key, Entry { mesh, scale: request.scale, tessellation, added_triangle_count });
        has_changed
    }
}

fn count_copies(instance: &Instance) -> usize {
    match &instance.geometry {
        Geometry::Cells { transforms, .. } => transforms.len(),
        Geometry::MultiMesh { format, .. } => format.instance_count as usize,
        Geometry::Mesh { .. } | Geometry::Server { .. } | Geometry::Particles { .. } => 1,
    }
}

/// `None` if the instance draws its mesh in more than one place, or its transform has no inverse.
fn to_mesh_space(instance: &Instance, position: Vec3) -> Option<Vec3> {
    let Geometry::Mesh { .. } = instance.geometry else { return None };
    let inverse = glam::Mat3::from(instance.transform.matrix3).try_inverse()?;
    Some(inverse * (position - Vec3::from(instance.transform.translation)))
}

/// A tessellated copy has only the attributes that standard materials read.
fn is_tessellated(instance: &Instance, scene: &ExtractedScene) -> bool {
    !instance.materials().any(|key| scene.materials[&key].is_voxel())
}
