//! Decides which instances block the sky, and passes them to the sky light.

use std::sync::Arc;

use gdiris_lighting::{Occluder, OccluderMesh, OccluderSource, SkyLight};
use gdiris_pack::plan::GeometryKind;
use glam::Affine3A;
use rustc_hash::FxHashMap;

use crate::material::{Billboard, ExtractedMaterial, UnsupportedReason, VisibleFaces};
use crate::mesh::MeshData;
use crate::{ExtractedScene, Geometry, Instance, InstanceKey, MeshKey, ShadowCasting};

/// An instance that moves twice within this many frames blocks no light until it has been still as long. A removed one
/// blocks light this much longer, which covers the time until the data of a chunk that replaces it has been read.
const SETTLING_FRAME_COUNT: u64 = 16;

/// The surfaces of a mesh that block light.
struct OpaqueSurfaces {
    data: Arc<MeshData>,
    is_opaque: Vec<bool>,
}

impl OccluderSource for OpaqueSurfaces {
    fn load_mesh(&self) -> OccluderMesh {
        let mut mesh = OccluderMesh { positions: Vec::new(), triangles: Vec::new() };
        let surfaces = self.data.surfaces.iter().zip(&self.is_opaque).filter(|(_, is_opaque)| **is_opaque);
        for surface in surfaces.filter_map(|(surface, _)| surface.decode_geometry()) {
            let first_index = mesh.positions.len() as u32;
            mesh.triangles
                .extend(surface.triangles.iter().map(|triangle| triangle.map(|index| first_index + index)));
            mesh.positions.extend(surface.positions);
        }
        mesh
    }
}

#[derive(Default)]
pub struct OccluderTracker {
    sources: FxHashMap<MeshKey, Vec<Arc<OpaqueSurfaces>>>,
    /// The frame in which each recently moved or removed instance is evaluated again.
    settling: FxHashMap<InstanceKey, u64>,
    frame: u64,
    has_been_used: bool,
}

impl OccluderTracker {
    /// Whether any instance has blocked light so far. Until then the sky light needs no update.
    pub fn has_been_used(&self) -> bool {
        self.has_been_used
    }

    pub fn apply_changes(&mut self, scene: &ExtractedScene, sky_light: &mut SkyLight<InstanceKey>) {
        self.frame += 1;
        let settled_frame = self.frame + SETTLING_FRAME_COUNT;
        let changes = &scene.changes;
        for mesh in &changes.removed_meshes {
            self.sources.remove(mesh);
        }
        let mut due: Vec<_> =
            self.settling.extract_if(|_, frame| *frame <= self.frame).map(|(key, _)| key).collect();
        for &key in &changes.moved_instances {
            if self.settling.insert(key, settled_frame).is_none() {
                due.push(key);
            } else if self.has_been_used {
                sky_light.set_occluder(key, None);
            }
        }
        for &key in changes.instances.iter().chain(&changes.read_instances) {
            let instance = scene.instances.get(&key);
            let has_data = instance
                .and_then(|instance| scene.meshes[&instance.geometry.mesh()?].data.as_ref())
                .is_some();
            if has_data || changes.is_loading {
                due.push(key);
            } else {
                self.settling.insert(key, settled_frame);
            }
        }
        for key in due {
            let occluder =
                scene.instances.get(&key).and_then(|instance| self.create_occluder(key, instance, scene));
            self.has_been_used |= occluder.is_some();
            if self.has_been_used {
                sky_light.set_occluder(key, occluder);
            }
        }
    }

    fn create_occluder(
        &mut self,
        instance_key: InstanceKey,
        instance: &Instance,
        scene: &ExtractedScene,
    ) -> Option<Occluder> {
        if !scene.may_block_sky_light(instance) {
            return None;
        }
        let key = instance.geometry.mesh()?;
        let mesh = &scene.meshes[&key];
        let data = mesh.data.as_ref()?;
        let materials = instance.passes.first()?.iter();
        let is_opaque: Vec<_> =
            materials.map(|key| key.is_some_and(|key| blocks_sky_light(&scene.materials[&key]))).collect();
        let to_world =
            |transforms: &[Affine3A]| transforms.iter().map(|local| instance.transform * *local).collect();
        let transforms: Arc<[Affine3A]> = match &instance.geometry {
            Geometry::Mesh { .. } => [instance.transform].into(),
            Geometry::Cells { transforms, .. } => to_world(transforms),
            Geometry::MultiMesh { .. } => to_world(scene.multimesh_transforms.get(&instance_key)?),
            Geometry::Server { .. } | Geometry::Particles { .. } => return None,
        };
        let sources = self.sources.entry(key).or_default();
        let source =
            sources.iter().find(|source| source.is_opaque == is_opaque).cloned().unwrap_or_else(|| {
                sources.push_mut(Arc::new(OpaqueSurfaces { data: data.clone(), is_opaque })).clone()
            });
        Some(Occluder { source, local_bounds: [mesh.bounds.min, mesh.bounds.max], transforms })
    }
}

impl ExtractedScene {
    /// Whether the settings and the materials of `instance` let it block sky light.
    pub fn may_block_sky_light(&self, instance: &Instance) -> bool {
        let settings = instance.settings;
        let mut base_materials = instance.passes.iter().take(1).flatten().flatten();
        // An instance with a near limit is the distant form of another.
        settings.is_visible
            && settings.shadow_casting != ShadowCasting::Off
            && settings.visibility_range[0] <= 0.0
            && base_materials.any(|key| blocks_sky_light(&self.materials[key]))
    }
}

impl ExtractedMaterial {
    /// Whether the vertex data of a mesh with this material is of use for tessellation or for sky light.
    pub fn needs_mesh_data(&self) -> bool {
        self.kind.is_ok() || blocks_sky_light(self)
    }
}

/// Two-sided cutouts are foliage cards and fences, which let most light through.
fn blocks_sky_light(material: &ExtractedMaterial) -> bool {
    let descriptor = &material.descriptor;
    match material.kind {
        _ if descriptor.billboard != Billboard::Disabled => false,
        Ok(GeometryKind::TerrainSolid) => true,
        Ok(GeometryKind::TerrainCutout) => descriptor.faces != VisibleFaces::Both && !material.is_voxel(),
        Err(UnsupportedReason::CustomShader { is_opaque }) => is_opaque,
        _ => false,
    }
}
