//! Keeps the instances or the light of one node up to date.

use gdiris_pack::Diagnostic;
use gdiris_scene::culling::{BoundingSphere, DISPLACEMENT_MARGIN};
use gdiris_scene::layers::GRID_LAYER;
use gdiris_scene::material::NodeContext;
use gdiris_scene::tessellation::QuantizedScale;
use gdiris_scene::{
    Bounds, DrawSettings, ExtractedScene, Geometry, Instance, InstanceKey, ObjectId, PollDepth, Role,
};
use godot::prelude::*;
use smallvec::SmallVec;

use super::grid_map::GridMapReader;
use super::hierarchy::{Hierarchy, Inheritance};
use super::layer_overrides::{LayerOverrideGuard, ViewLayers};
use super::lights::read_light;
use super::materials::MaterialTable;
use super::meshes::MeshTable;
use super::method_bind::set_layer_masks;
use super::multimesh::MultiMeshReader;
use super::node_kind::NodeKind;
use super::property_watcher::{PropertyChange, PropertyWatcher, poll_in_batches};
use super::resources::UsedResources;
use super::snapshot::{GeometrySource, NodeSnapshot, read_mesh_materials};
use super::unsupported::SurfaceList;
use super::view::{CameraState, HandView};
use crate::convert::{to_affine, to_bounds, to_handle, to_object_id};

/// A node that has changed is polled for this many frames even out of view, since it is likely to change again.
const ACTIVE_FRAME_COUNT: u64 = 60;

pub struct ExtractionContext<'a> {
    pub scene: &'a mut ExtractedScene,
    pub hierarchy: &'a mut Hierarchy,
    pub materials: &'a mut MaterialTable,
    pub meshes: &'a mut MeshTable,
    pub layers: &'a mut ViewLayers,
    pub camera: &'a CameraState,
    pub frame: u64,
}

/// Where and how the main camera sees a node.
#[derive(Clone, Copy, Default, PartialEq)]
struct Placement {
    transform: Transform3D,
    is_visible: bool,
    fov_override: Option<u16>,
}

pub struct TrackedNode {
    id: ObjectId,
    node: Gd<Node3D>,
    kind: NodeKind,
    /// `false` for a node in a hand viewport that has its own world.
    is_in_world: bool,
    inheritance: Inheritance,
    watcher: PropertyWatcher,
    /// The camera's mask when `placement` was read.
    camera_cull_mask: u32,
    placement: Placement,
    snapshot: Option<Box<NodeSnapshot>>,
    grid: Option<Box<GridMapReader>>,
    multimesh: Option<Box<MultiMeshReader>>,
    resources: UsedResources,
    /// The parts that the scene has for this node.
    parts: SmallVec<u64, 1>,
    is_drawn_by_pack: bool,
    /// Whether the backend has work for the instance in each frame in which it is polled.
    is_animated: bool,
    layer_override: Option<LayerOverrideGuard>,
    sphere: BoundingSphere,
    /// `None` before the first poll.
    active_until_frame: Option<u64>,
}

impl AsMut<PropertyWatcher> for TrackedNode {
    fn as_mut(&mut self) -> &mut PropertyWatcher {
        &mut self.watcher
    }
}

impl TrackedNode {
    pub fn new(
        node: Gd<Node3D>,
        kind: NodeKind,
        inheritance: Inheritance,
        is_in_world: bool,
        layers: &ViewLayers,
    ) -> Self {
        Self {
            id: to_object_id(node.instance_id()),
            layer_override: kind
                .find_original_instance()
                .map(|instance| layers.register_instance(node.clone().cast(), instance)),
            watcher: kind.create_watcher(&node),
            node,
            kind,
            is_in_world,
            inheritance,
            camera_cull_mask: 0,
            placement: Placement::default(),
            snapshot: None,
            grid: None,
            multimesh: None,
            resources: UsedResources::default(),
            parts: SmallVec::new(),
            is_drawn_by_pack: false,
            is_animated: false,
            sphere: BoundingSphere::EMPTY,
            active_until_frame: None,
        }
    }

    pub fn remove_from(&self, scene: &mut ExtractedScene) {
        for key in self.instance_keys() {
            scene.set_instance(key, None);
        }
        scene.set_light(self.id, None);
    }

    pub fn add_unsupported_surfaces(&self, list: &mut SurfaceList) {
        list.add_node(&self.node, &self.kind, self.snapshot.as_deref(), self.resources.materials());
    }

    fn instance_keys(&self) -> impl Iterator<Item = InstanceKey> {
        self.parts.iter().map(|&part| InstanceKey { node: self.id, part })
    }

    /// Reads a new node. Returns the region in which it has to be polled.
    pub fn poll_first(&mut self, context: &mut ExtractionContext) -> Result<BoundingSphere, Diagnostic> {
        self.apply_change(context, PropertyChange::Other)
    }

    /// Polls each of `nodes` to its depth in `depths`. Returns the regions in which they have to be polled.
    pub fn poll_all(
        nodes: &mut [&mut Self],
        depths: &[PollDepth],
        context: &mut ExtractionContext,
    ) -> Result<Vec<BoundingSphere>, Diagnostic> {
        let mut spheres = Vec::with_capacity(nodes.len());
        let mut layer_masks = Vec::with_capacity(nodes.len());
        poll_in_batches(nodes, |nodes, changes| {
            for guard in nodes.iter().filter_map(|node| node.layer_override.as_ref()) {
                guard.prefetch();
            }
            for (node, &change) in nodes.iter_mut().zip(changes) {
                let is_full = depths[spheres.len()] == PollDepth::Full;
                spheres
                    .push(node.apply_change(context, if is_full { PropertyChange::Other } else { change })?);
            }
            // The game may free a server instance before its `IrisInstance`.
            let nodes = nodes.iter().filter(|node| !matches!(node.kind, NodeKind::ServerInstance(_)));
            layer_masks.extend(nodes.filter_map(|node| node.layer_override.as_ref()?.get_override()));
            Ok::<_, Diagnostic>(())
        })?;
        set_layer_masks(&layer_masks);
        Ok(spheres)
    }

    /// Polls what the watcher does not cover, and updates the scene.
    fn apply_change(
        &mut self,
        context: &mut ExtractionContext,
        change: PropertyChange,
    ) -> Result<BoundingSphere, Diagnostic> {
        let needs_snapshot = change == PropertyChange::Other || !self.kind.is_fully_watched();
        let has_new_ancestry = context.hierarchy.poll_inheritance(
            &mut self.inheritance,
            &self.node,
            change == PropertyChange::Other,
        );
        let is_stale =
            !self.resources.poll(context.materials, context.meshes, context.scene)? || has_new_ancestry;
        let depends_on_camera = (self.inheritance.state())
            .is_some_and(|state| state.visibility_parent.is_some() || state.hand_viewport.is_some());
        let has_new_cull_mask = std::mem::replace(&mut self.camera_cull_mask, context.camera.cull_mask)
            != context.camera.cull_mask;
        if needs_snapshot
            || is_stale
            || depends_on_camera
            || has_new_cull_mask
            || change != PropertyChange::None
        {
            self.read_node(context, needs_snapshot, is_stale)?;
        }
        if self.is_animated {
            self.animate_instance(context.scene);
        }
        let is_active = self.active_until_frame.is_some_and(|frame| context.frame < frame);
        Ok(if is_active { BoundingSphere::INFINITE } else { self.sphere })
    }

    /// Reads the node's placement, and its snapshot if `needs_snapshot`. `is_stale` forces its instances to be rebuilt.
    fn read_node(
        &mut self,
        context: &mut ExtractionContext,
        needs_snapshot: bool,
        mut is_stale: bool,
    ) -> Result<(), Diagnostic> {
        let layers = self.kind.as_visual_instance().map_or(GRID_LAYER, |node| node.get_layer_mask());
        let placement = self.read_placement(layers, context);
        let previous = std::mem::replace(&mut self.placement, placement);
        let has_moved = previous.transform != placement.transform;
        let get_scale =
            |placement: Placement| QuantizedScale::from_basis(to_affine(placement.transform).matrix3);
        is_stale |= Placement { transform: placement.transform, ..previous } != placement
            || (has_moved && get_scale(previous) != get_scale(placement));
        if needs_snapshot || is_stale {
            let snapshot = NodeSnapshot::from_node(&self.kind, placement.is_visible);
            if snapshot.as_ref() != self.snapshot.as_deref() {
                self.snapshot = snapshot.map(Box::new);
                is_stale = true;
            }
        }
        match &self.kind {
            NodeKind::Light(light) => {
                let light = placement.is_visible.then(|| read_light(light, placement.transform)).flatten();
                context.scene.set_light(self.id, light);
            }
            NodeKind::GridMap(_) => self.poll_grid(is_stale, context)?,
            _ if is_stale => self.extract_instance(context)?,
            _ => {}
        }
        if has_moved {
            for key in self.instance_keys() {
                context.scene.move_instance(key, to_affine(placement.transform));
            }
        }
        if let NodeKind::MultiMesh(node) = &self.kind
            && let Some(multimesh) = node.get_multimesh()
        {
            let key = InstanceKey { node: self.id, part: 0 };
            self.multimesh.get_or_insert_default().poll(
                key,
                &multimesh,
                context.scene,
                context.meshes,
                context.frame,
            );
        }
        if let Some(layer_override) = &mut self.layer_override {
            layer_override.update(layers, self.is_drawn_by_pack);
        }

        let has_changed = is_stale || has_moved;
        if has_changed || self.active_until_frame.is_none() || matches!(self.kind, NodeKind::Light(_)) {
            self.sphere = self.compute_sphere();
        }
        let active_until_frame = match self.active_until_frame {
            Some(_) if has_changed => context.frame + ACTIVE_FRAME_COUNT,
            frame => frame.unwrap_or(0),
        };
        self.active_until_frame = Some(active_until_frame);
        Ok(())
    }

    fn read_placement(&mut self, layers: u32, context: &mut ExtractionContext) -> Placement {
        let camera = context.camera;
        let transform = self.node.get_global_transform_interpolated();
        let is_visible = self.node.is_visible_in_tree()
            && (self.inheritance.state()).is_none_or(|state| {
                context.hierarchy.is_shown_by_visibility_parents(state, camera.transform.origin)
            });
        match self.inheritance.state().and_then(|state| HandView::from_viewport(state.hand_viewport?)) {
            Some(hand) => {
                context.layers.add_hand_camera(&hand.camera);
                Placement {
                    transform: camera.transform * hand.state.transform.affine_inverse() * transform,
                    is_visible: is_visible && hand.is_shown && layers & hand.state.cull_mask != 0,
                    fov_override: Some((hand.camera.get_fov() * 100.0).round() as u16),
                }
            }
            None => Placement {
                transform,
                is_visible: is_visible && self.is_in_world && layers & camera.cull_mask != 0,
                fov_override: None,
            },
        }
    }

    fn create_node_context(&self, default_role: Option<Role>, transparency: f32) -> NodeContext {
        let sorting_offset = self.snapshot.as_ref().map_or(0.0, |snapshot| snapshot.settings.sorting_offset);
        NodeContext {
            metadata: self.inheritance.state().map(|state| state.metadata.clone()).unwrap_or_default(),
            default_role,
            transparency: (transparency * 255.0).round() as u8,
            fov_override: self.placement.fov_override,
            sorting_sign: i8::from(sorting_offset > 0.0) - i8::from(sorting_offset < 0.0),
        }
    }

    fn extract_instance(&mut self, context: &mut ExtractionContext) -> Result<(), Diagnostic> {
        let key = InstanceKey { node: self.id, part: 0 };
        let mut resources = UsedResources::default();
        let instance = self
            .snapshot
            .as_ref()
            .map(|snapshot| self.build_instance(snapshot, &mut resources, context))
            .transpose()?;
        let scene = &mut *context.scene;
        self.is_drawn_by_pack = instance.as_ref().is_some_and(|instance| scene.is_drawn_by_pack(instance))
            && (self.is_in_world || self.placement.fov_override.is_some());
        self.is_animated = self.is_drawn_by_pack
            && instance.as_ref().is_some_and(|instance| {
                matches!(instance.geometry, Geometry::MultiMesh { .. })
                    || !instance.blend_shape_weights.is_empty()
                    || instance.materials().any(|key| scene.materials[&key].kind.is_err())
            });
        self.parts = instance.iter().map(|_| key.part).collect();
        scene.set_instance(key, instance);
        self.resources = resources;
        Ok(())
    }

    fn build_instance(
        &self,
        snapshot: &NodeSnapshot,
        resources: &mut UsedResources,
        context: &mut ExtractionContext,
    ) -> Result<Instance, Diagnostic> {
        let is_skinned = matches!(snapshot.geometry, GeometrySource::Mesh { skeleton: Some(_), .. });
        let default_role = if is_skinned { Some(Role::Entity) } else { self.kind.default_role() };
        let node_context = self.create_node_context(default_role, snapshot.transparency);
        let overlay = snapshot.overlay.clone();
        let passes = resources.add_materials(
            &snapshot.materials,
            overlay,
            &node_context,
            context.materials,
            context.scene,
        )?;
        let transform = to_affine(self.placement.transform);
        let scale = QuantizedScale::from_basis(transform.matrix3);
        let mut add_mesh = |mesh| resources.add_mesh(mesh, scale, &passes, context.meshes, context.scene);
        let geometry = match snapshot.geometry {
            GeometrySource::Mesh { ref mesh, skeleton } => {
                Geometry::Mesh { mesh: add_mesh(mesh), skeleton: skeleton.map(to_handle) }
            }
            GeometrySource::MultiMesh { ref mesh, multimesh, format } => {
                Geometry::MultiMesh { mesh: add_mesh(mesh), multimesh: to_handle(multimesh), format }
            }
            GeometrySource::Server { mesh, revision } => Geometry::Server { mesh: to_handle(mesh), revision },
            GeometrySource::Particles { particles, amount, ref meshes } => Geometry::Particles {
                particles: to_handle(particles),
                amount,
                meshes: meshes.iter().map(add_mesh).collect(),
            },
        };
        Ok(Instance {
            bounds: to_bounds(self.kind.read_local_bounds()),
            settings: snapshot.settings,
            blend_shape_weights: self.read_blend_shape_weights(),
            original: self.kind.find_original_instance().map(to_handle).unwrap_or_default(),
            ..Instance::new(geometry, transform, passes)
        })
    }

    fn read_blend_shape_weights(&self) -> Vec<f32> {
        let NodeKind::Mesh(node) = &self.kind else { return Vec::new() };
        (0..node.get_blend_shape_count()).map(|index| node.get_blend_shape_value(index)).collect()
    }

    fn animate_instance(&self, scene: &mut ExtractedScene) {
        let key = InstanceKey { node: self.id, part: 0 };
        if let Some(instance) = scene.instances.get_mut(&key) {
            instance.blend_shape_weights = self.read_blend_shape_weights();
            scene.changes.animated_instances.push(key);
        }
    }

    /// Extracts the patches whose cells have changed, or all of them if `is_stale`.
    fn poll_grid(&mut self, is_stale: bool, context: &mut ExtractionContext) -> Result<(), Diagnostic> {
        let NodeKind::GridMap(node) = &self.kind else { return Ok(()) };
        let mut previous_resources = None;
        let mut reader = match self.grid.take() {
            Some(reader) if !is_stale && reader.is_current(node) => reader,
            _ => {
                self.remove_from(context.scene);
                self.parts.clear();
                self.is_drawn_by_pack = false;
                // Dropped after the new resources have been added, so that shared entries survive.
                previous_resources = Some(std::mem::take(&mut self.resources));
                Box::new(GridMapReader::new(node))
            }
        };
        for (patch_key, patch) in reader.read_changed_patches(node) {
            let key = InstanceKey { node: self.id, part: patch_key.to_bits() };
            let Some(patch) = patch else {
                self.parts.retain(|part| *part != key.part);
                context.scene.set_instance(key, None);
                continue;
            };
            let sources = read_mesh_materials(&patch.mesh, None);
            let node_context = self.create_node_context(None, 0.0);
            let passes = self.resources.add_materials(
                &sources,
                None,
                &node_context,
                context.materials,
                context.scene,
            )?;
            let transform = to_affine(self.placement.transform);
            let scale = QuantizedScale::from_basis(transform.matrix3 * patch.transforms[0].matrix3);
            let mesh = self.resources.add_mesh(&patch.mesh, scale, &passes, context.meshes, context.scene);
            let settings = DrawSettings {
                is_visible: self.placement.is_visible,
                shadow_casting: patch.shadow_casting,
                ..Default::default()
            };
            let mesh_bounds = context.scene.meshes[&mesh].bounds;
            let bounds = patch
                .transforms
                .iter()
                .map(|cell| mesh_bounds.apply_transform(cell))
                .reduce(Bounds::union)
                .unwrap_or_default();
            let instance = Instance {
                bounds,
                settings,
                ..Instance::new(Geometry::Cells { mesh, transforms: patch.transforms }, transform, passes)
            };
            if !context.scene.instances.contains_key(&key) {
                self.parts.push(key.part);
            }
            context.scene.set_instance(key, Some(instance));
        }
        drop(previous_resources);
        self.grid = Some(reader);
        context.layers.hide_grid_layer();
        Ok(())
    }

    fn compute_sphere(&self) -> BoundingSphere {
        let is_in_hand_viewport = self.inheritance.state().is_some_and(|state| state.hand_viewport.is_some());
        // Godot's spatial index does not report these where the pack draws them.
        if is_in_hand_viewport || matches!(self.kind, NodeKind::ServerInstance(_) | NodeKind::GridMap(_)) {
            return BoundingSphere::INFINITE;
        }
        if !self.placement.is_visible {
            return BoundingSphere::EMPTY;
        }
        let cull_margin = self.snapshot.as_ref().map_or(0.0, |snapshot| snapshot.settings.cull_margin);
        let bounds =
            to_bounds(self.kind.read_local_bounds()).apply_transform(&to_affine(self.placement.transform));
        BoundingSphere::from_bounds(bounds, cull_margin + DISPLACEMENT_MARGIN)
    }
}
