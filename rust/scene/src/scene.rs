//! The extracted scene, and the record of what changed in it.

use std::sync::Arc;

use gdiris_lighting::PunctualLight;
use glam::Affine3A;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::material::ExtractedMaterial;
use crate::mesh::{ExtractedMesh, MeshData};
use crate::{Instance, InstanceKey, MaterialKey, MeshKey, ObjectId};

/// The keys of the entries that changed in one frame. A key may repeat, and its entry may have been removed.
#[derive(Debug, Default)]
pub struct SceneChanges {
    /// Added, replaced or removed.
    pub instances: Vec<InstanceKey>,
    /// Only the transform changed.
    pub moved_instances: Vec<InstanceKey>,
    /// The blend shape weights changed, or data that only the `RenderingServer` has may have changed.
    pub animated_instances: Vec<InstanceKey>,
    /// Added, modified or removed.
    pub materials: Vec<MaterialKey>,
    /// The vertex data of the instance's mesh arrived, or its entry in `multimesh_transforms` changed.
    pub read_instances: Vec<InstanceKey>,
    pub removed_meshes: Vec<MeshKey>,
    /// Whether a viewport entered the tree, whose texture a material may show.
    pub has_new_viewport: bool,
    pub has_light_changes: bool,
    /// Whether a level is being loaded, so that work should finish in this frame however long it takes.
    pub is_loading: bool,
}

/// Every material and mesh that an instance refers to is present.
#[derive(Default)]
pub struct ExtractedScene {
    pub instances: FxHashMap<InstanceKey, Instance>,
    pub materials: FxHashMap<MaterialKey, ExtractedMaterial>,
    pub meshes: FxHashMap<MeshKey, ExtractedMesh>,
    pub lights: FxHashMap<ObjectId, PunctualLight>,
    /// For a still `MultiMesh` that may block sky light, the local transform of each visible instance.
    pub multimesh_transforms: FxHashMap<InstanceKey, Arc<[Affine3A]>>,
    pub changes: SceneChanges,
    /// The instances of each mesh that has no vertex data.
    unread_instances: FxHashMap<MeshKey, FxHashSet<InstanceKey>>,
}

impl ExtractedScene {
    /// Adds, replaces or, with `None`, removes an instance.
    pub fn set_instance(&mut self, key: InstanceKey, instance: Option<Instance>) {
        if self.instances.get(&key) == instance.as_ref() {
            return;
        }
        let previous_mesh = self.instances.remove(&key).and_then(|previous| previous.geometry.mesh());
        if let Some(instances) = previous_mesh.and_then(|mesh| self.unread_instances.get_mut(&mesh)) {
            instances.remove(&key);
        }
        if let Some(instance) = instance {
            if let Some(mesh) = instance.geometry.mesh().filter(|mesh| self.meshes[mesh].data.is_none()) {
                self.unread_instances.entry(mesh).or_default().insert(key);
            }
            self.instances.insert(key, instance);
        } else {
            self.multimesh_transforms.remove(&key);
        }
        self.changes.instances.push(key);
    }

    pub fn move_instance(&mut self, key: InstanceKey, transform: Affine3A) {
        if let Some(instance) = self.instances.get_mut(&key) {
            instance.transform = transform;
            self.changes.moved_instances.push(key);
        }
    }

    /// Sets or, with `None`, removes an entry of [`Self::multimesh_transforms`].
    pub fn set_multimesh_transforms(&mut self, key: InstanceKey, transforms: Option<Arc<[Affine3A]>>) {
        if self.multimesh_transforms.get(&key) != transforms.as_ref() {
            match transforms {
                Some(transforms) => self.multimesh_transforms.insert(key, transforms),
                None => self.multimesh_transforms.remove(&key),
            };
            self.changes.read_instances.push(key);
        }
    }

    /// Adds, replaces or, with `None`, removes a light.
    pub fn set_light(&mut self, id: ObjectId, light: Option<PunctualLight>) {
        let previous = match light {
            Some(light) => self.lights.insert(id, light),
            None => self.lights.remove(&id),
        };
        self.changes.has_light_changes |= previous != light;
    }

    pub fn set_material(&mut self, key: MaterialKey, material: ExtractedMaterial) {
        self.materials.insert(key, material);
        self.changes.materials.push(key);
    }

    pub fn remove_material(&mut self, key: MaterialKey) {
        self.materials.remove(&key);
        self.changes.materials.push(key);
    }

    pub fn remove_mesh(&mut self, key: MeshKey) {
        self.meshes.remove(&key);
        self.unread_instances.remove(&key);
        self.changes.removed_meshes.push(key);
    }

    pub fn set_mesh_data(&mut self, key: MeshKey, data: MeshData) {
        if let Some(mesh) = self.meshes.get_mut(&key) {
            mesh.data = Some(data.into());
        }
        let mut instances: Vec<_> = self.unread_instances.remove(&key).into_iter().flatten().collect();
        instances.sort_unstable();
        self.changes.read_instances.append(&mut instances);
    }

    /// Whether the pack draws at least one surface of `instance`. If so, Godot must not draw the node.
    pub fn is_drawn_by_pack(&self, instance: &Instance) -> bool {
        let mut base_materials = instance.passes.iter().take(1).flatten().flatten();
        base_materials.any(|key| self.materials[key].kind.is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Geometry, ResourceHandle};

    #[test]
    fn records_instance_only_when_it_differs() {
        let key = InstanceKey { node: ObjectId(1), part: 0 };
        let instance = Instance::new(
            Geometry::Server { mesh: ResourceHandle(1), revision: 0 },
            Affine3A::IDENTITY,
            Vec::new(),
        );
        let mut scene = ExtractedScene::default();
        scene.set_instance(key, None);
        scene.set_instance(key, Some(instance.clone()));
        scene.set_instance(key, Some(instance));
        assert_eq!(scene.changes.instances, [key]);
        scene.set_instance(key, None);
        assert_eq!(scene.changes.instances, [key, key]);
        assert!(scene.instances.is_empty());
    }
}
