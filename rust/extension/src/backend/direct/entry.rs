//! One visible instance, with the GPU resources that draw it.

use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use gdiris_scene::culling::DISPLACEMENT_MARGIN;
use gdiris_scene::lod::{compute_error_tolerance, select_level};
use gdiris_scene::sorting::compute_sort_distance;
use gdiris_scene::tessellation::Tessellation;
use gdiris_scene::{Bounds, Geometry, Instance};
use glam::Affine3A;
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::copies::Copies;
use super::materials::DirectMaterials;
use super::meshes::GpuMesh;
use super::queue::{DrawItem, DrawQueue};
use crate::convert::{to_affine, to_bounds, to_rid};
use crate::rid::run_on_render_thread;

pub struct InstanceEntry {
    pub instance: Instance,
    pub mesh: Rc<GpuMesh>,
    /// Drawn in place of `mesh`, if there is one.
    tessellation: Tessellation<GpuMesh>,
    /// For each surface, the samples that a voxelizing shadow program also gets. Empty for most instances.
    pub voxel_samples: Rc<GpuMesh>,
    /// See [`gdiris_scene::mesh::ExtractedMesh::is_dynamic`].
    pub has_dynamic_mesh: bool,
    copies: Option<Arc<Copies>>,
    /// The bounds of a multimesh or of a skinned mesh, as the render thread last computed them.
    server_bounds: Arc<Mutex<Option<Bounds>>>,
}

impl InstanceEntry {
    pub fn new(instance: &Instance, mesh: Rc<GpuMesh>, tessellation: Tessellation<GpuMesh>) -> Self {
        let mut entry = Self {
            instance: instance.clone(),
            mesh,
            tessellation,
            voxel_samples: Rc::default(),
            has_dynamic_mesh: false,
            copies: None,
            server_bounds: Arc::default(),
        };
        entry.copies = Copies::from_geometry(&instance.geometry, entry.surfaces().len());
        entry
    }

    fn surfaces(&self) -> &GpuMesh {
        self.tessellation.as_ref().map_or(&self.mesh, |tessellated| &tessellated.mesh)
    }

    pub fn skeleton(&self) -> Option<Rid> {
        if let Geometry::Mesh { skeleton, .. } = self.instance.geometry { skeleton.map(to_rid) } else { None }
    }

    /// Whether the mesh has to be read again in every frame. A sprite's mesh is marked as dynamic, but its revision
    /// tells when it changes.
    pub fn is_dynamic(&self) -> bool {
        let has_revision = matches!(self.instance.geometry, Geometry::Server { revision: 1.., .. });
        self.has_dynamic_mesh
            || !has_revision && self.surfaces().iter().flatten().any(|surface| surface.is_dynamic)
    }

    /// Updates the bounds that only the server knows. Returns the region of the scene that the instance can cover.
    pub fn update_bounds(&mut self) -> Bounds {
        let mesh_bounds =
            self.surfaces().iter().flatten().map(|surface| surface.bounds).reduce(Bounds::union);
        let bounds = match (&self.instance.geometry, self.skeleton().zip(mesh_bounds)) {
            _ if self.instance.settings.custom_bounds != Bounds::default() => None,
            (_, Some((skeleton, rest_bounds))) => {
                self.poll_bounds(move || compute_skinned_bounds(skeleton, rest_bounds))
            }
            (&Geometry::MultiMesh { multimesh, .. }, _) => self.poll_bounds(move || {
                Some(to_bounds(RenderingServer::singleton().multimesh_get_aabb(to_rid(multimesh))))
            }),
            (Geometry::Server { revision: 0, .. }, _) => mesh_bounds,
            _ => None,
        };
        self.instance.bounds = bounds.unwrap_or(self.instance.bounds);
        match self.instance.compute_world_bounds() {
            Some(bounds) if !self.is_dynamic() => {
                bounds.grow(self.instance.settings.cull_margin + DISPLACEMENT_MARGIN)
            }
            _ => Bounds::UNLIMITED,
        }
    }

    /// With a separate render thread, the result is that of an earlier call.
    fn poll_bounds(&self, compute: impl FnOnce() -> Option<Bounds> + Send + 'static) -> Option<Bounds> {
        let result = self.server_bounds.clone();
        run_on_render_thread(move || *result.lock().unwrap_or_else(PoisonError::into_inner) = compute());
        *self.server_bounds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues each surface in the draws of its material. `particles` must be given for a particle system.
    pub fn queue_draws<'a>(
        &'a self,
        particles: Option<&'a Arc<Copies>>,
        [is_in_view, is_caster]: [bool; 2],
        materials: &'a DirectMaterials,
        queue: &mut DrawQueue<'a>,
    ) {
        let instance = &self.instance;
        let camera_position = queue.view.transform.translation.into();
        let bounds = instance.compute_world_bounds().unwrap_or_default();
        if !instance.settings.is_in_range(bounds.center().distance(camera_position)) {
            return;
        }
        let distance = compute_sort_distance(instance, bounds, camera_position);
        let tolerance = compute_error_tolerance(queue.view, instance, bounds);
        let first_weight = queue.push_weights(&instance.blend_shape_weights);
        // The transforms of particles are captured in the scene's coordinates.
        let transform = if particles.is_some() { Affine3A::IDENTITY } else { instance.transform };
        let copies = particles.or(self.copies.as_ref());
        for (pass_index, pass) in instance.passes.iter().enumerate() {
            for (surface_index, surface) in self.surfaces().iter().enumerate() {
                let key = pass.get(if particles.is_some() { 0 } else { surface_index }).copied().flatten();
                let Some((surface, material)) = surface.as_ref().zip(key.and_then(|key| materials.get(key)))
                else {
                    continue;
                };
                for material_draw in &material.draws {
                    let draw = &queue.plan.draws[material_draw.draw_index];
                    let is_in_volume = if draw.stage.is_shadow() { is_caster } else { is_in_view };
                    if !is_in_volume || !instance.settings.shadow_casting.is_drawn_in(draw.stage) {
                        continue;
                    }
                    let samples = self
                        .voxel_samples
                        .get(surface_index)
                        .filter(|_| pass_index == 0 && draw.can_voxelize());
                    let surfaces = [
                        (surface_index, Some(surface)),
                        (self.surfaces().len() + surface_index, samples.and_then(Option::as_ref)),
                    ];
                    for (set_index, surface) in surfaces {
                        let Some(surface) = surface else { continue };
                        let mut item = DrawItem::new(material_draw, surface, transform);
                        item.level =
                            select_level(surface.levels.iter().skip(1).map(|level| level.error), tolerance);
                        item.copies = copies.map(|copies| (copies, set_index));
                        item.record.first_weight = first_weight;
                        item.skeleton = self.skeleton();
                        item.order.distance = distance;
                        item.order.render_priority = material.render_priority;
                        item.order.pass_index = pass_index;
                        item.order.material = key.map_or(0, |key| key.0);
                        queue.push(item);
                    }
                }
            }
        }
    }
}

/// A skinned vertex is a weighted mean of its positions under each bone, so it lies within the union of these boxes.
fn compute_skinned_bounds(skeleton: Rid, rest_bounds: Bounds) -> Option<Bounds> {
    let server = RenderingServer::singleton();
    let transforms = (0..server.skeleton_get_bone_count(skeleton))
        .map(|bone| server.skeleton_bone_get_transform(skeleton, bone));
    transforms.map(|transform| rest_bounds.apply_transform(&to_affine(transform))).reduce(Bounds::union)
}
