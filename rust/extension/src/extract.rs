//! Reads the game's nodes and resources into an [`ExtractedScene`], on the main thread.
//!
//! Nothing of the game's is modified, and no node is added to its tree. Additions and removals come from the tree's
//! signals. Every other change is found by polling the nodes that can affect the image.

mod globals;
mod grid_map;
mod hierarchy;
mod instance;
mod layer_overrides;
mod lights;
mod materials;
mod meshes;
mod metadata;
mod method_bind;
mod multimesh;
mod node_kind;
mod observers;
mod prefetch;
mod property_watcher;
mod resources;
mod shared_state;
mod sky;
mod snapshot;
mod tracked_node;
mod tree_events;
mod unsupported;
mod view;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use gdiris_pack::Diagnostic;
use gdiris_scene::culling::CullingVolume;
use gdiris_scene::{ExtractedScene, ObjectId, PollDepth, PollScheduler, SceneChanges};
use glam::Vec3;
use godot::classes::{Camera3D, RenderingServer, Viewport, World3D};
use godot::prelude::*;

use crate::convert::{to_object_id, to_vector3};
use crate::rid::query_render_thread;
pub use globals::SceneGlobals;
use hierarchy::Hierarchy;
use layer_overrides::ViewLayers;
use materials::MaterialTable;
use meshes::MeshTable;
use node_kind::NodeKind;
use shared_state::SharedState;
pub use sky::EnvironmentColors;
use tracked_node::{ExtractionContext, TrackedNode};
use tree_events::{TreeEvents, collect_subtree};
use unsupported::SurfaceList;
pub use unsupported::UnsupportedSurface;
use view::CameraState;
pub use view::{ViewSettings, extract_view, get_render_size};

/// A frame in which this many nodes enter the tree is loading a level.
const LOADING_NODE_COUNT: usize = 256;

/// The inputs of one [`SceneExtractor::extract`].
#[derive(Clone, Copy, Default)]
pub struct ExtractionRequest<'a> {
    pub camera: Option<&'a Gd<Camera3D>>,
    /// Whether the pack draws the camera's image in this frame, as opposed to warming up unseen.
    pub is_presenting: bool,
    /// The direction toward the light that casts the pack's shadows, and the greatest distance of a caster.
    pub shadow_light: Option<(Vec3, f32)>,
    /// Whether the light and the medium at the camera are derived from the scene.
    pub needs_eye_state: bool,
    /// Nodes that do not fit into this time wait for the next call, but their number never grows.
    pub time_budget: Option<Duration>,
}

pub struct SceneExtractor {
    pub scene: ExtractedScene,
    pub globals: SceneGlobals,
    world: Gd<World3D>,
    /// Whether geometry is extracted. If not, the pack only filters Godot's image.
    extracts_geometry: bool,
    events: TreeEvents,
    /// Nodes that have entered the tree and are not tracked yet.
    pending_nodes: VecDeque<InstanceId>,
    nodes: PollScheduler<TrackedNode>,
    hierarchy: Hierarchy,
    materials: MaterialTable,
    meshes: MeshTable,
    layers: ViewLayers,
    frame: u64,
    _shared: SharedState,
}

impl SceneExtractor {
    /// `None` if `viewport` has no 3D world.
    pub fn new(viewport: &Gd<Viewport>, extracts_geometry: bool) -> Option<Self> {
        let tree = viewport.get_tree();
        let shared = SharedState::acquire(&tree);
        Some(Self {
            scene: ExtractedScene::default(),
            globals: SceneGlobals::default(),
            world: viewport.find_world_3d()?,
            extracts_geometry,
            pending_nodes: tree
                .get_root()
                .map(|root| collect_subtree(root.upcast()))
                .unwrap_or_default()
                .into(),
            events: TreeEvents::new(tree),
            nodes: PollScheduler::default(),
            hierarchy: Hierarchy::new(viewport.instance_id()),
            materials: MaterialTable::new(shared.atlases()),
            meshes: MeshTable::default(),
            layers: ViewLayers::new(shared.layer_overrides()),
            frame: 0,
            _shared: shared,
        })
    }

    pub fn world(&self) -> &Gd<World3D> {
        &self.world
    }

    /// The render layer that only this view's camera sees.
    pub fn private_layer(&self) -> u32 {
        self.layers.private_layer()
    }

    pub fn has_pending_nodes(&self) -> bool {
        !self.pending_nodes.is_empty()
    }

    /// Polls `node` and its descendants in the next frame, even if they are out of view.
    pub fn refresh_subtree(&mut self, node: Gd<Node>) {
        self.pending_nodes.extend(collect_subtree(node));
    }

    pub fn list_unsupported_surfaces(&self) -> Vec<UnsupportedSurface> {
        let mut list = SurfaceList::new(&self.scene);
        for node in self.nodes.nodes() {
            node.add_unsupported_surfaces(&mut list);
        }
        list.finish()
    }

    /// Brings [`Self::scene`] up to date, and replaces its record of changes.
    pub fn extract(&mut self, request: ExtractionRequest) -> Result<(), Diagnostic> {
        self.frame += 1;
        self.scene.changes = SceneChanges::default();
        let backlog_count = self.pending_nodes.len();
        self.process_events();
        self.scene.changes.is_loading = self.frame == 1
            || request.time_budget.is_some()
            || self.pending_nodes.len() >= LOADING_NODE_COUNT;
        self.materials.begin_frame();
        self.meshes.begin_frame(self.scene.changes.is_loading);

        let camera = request.camera.map(CameraState::from_node).unwrap_or_default();
        self.layers.begin_frame(camera.cull_mask);
        match request.camera.map(view::compute_frustum) {
            Some(mut volume) => {
                if let Some((direction, distance)) = request.shadow_light {
                    volume.extend_toward_light(direction, distance);
                }
                self.nodes
                    .request_polls_in_view(&volume, || query_instances(self.world.get_scenario(), &volume));
            }
            None => self.nodes.request_all_polls(),
        }

        let start = Instant::now();
        let mut added_nodes = Vec::new();
        while (self.pending_nodes.len() > backlog_count
            || request.time_budget.is_none_or(|budget| start.elapsed() < budget))
            && let Some(id) = self.pending_nodes.pop_front()
        {
            if let Some(mut node) = self.track_node(id) {
                let sphere = node.poll_first(&mut self.split_context(&camera).1)?;
                added_nodes.push((to_object_id(id), node, sphere));
            }
        }
        let (nodes, mut context) = self.split_context(&camera);
        nodes.poll_due_nodes(|nodes, depths| TrackedNode::poll_all(nodes, depths, &mut context))?;
        for (id, node, sphere) in added_nodes {
            self.nodes.insert(id, node, sphere);
        }

        self.materials.remove_unused(&mut self.scene);
        self.meshes
            .end_frame(&mut self.scene, request.needs_eye_state || self.materials.has_standard_material);
        let presenting_camera = request.camera.filter(|_| request.is_presenting && self.extracts_geometry);
        self.layers.end_frame(presenting_camera.map(Gd::instance_id));
        Ok(())
    }

    fn split_context<'a>(
        &'a mut self,
        camera: &'a CameraState,
    ) -> (&'a mut PollScheduler<TrackedNode>, ExtractionContext<'a>) {
        let Self { nodes, scene, hierarchy, materials, meshes, layers, frame, .. } = self;
        (nodes, ExtractionContext { scene, hierarchy, materials, meshes, layers, camera, frame: *frame })
    }

    fn process_events(&mut self) {
        let events = self.events.take();
        for id in events.removed {
            if let Some(node) = self.nodes.remove(to_object_id(id)) {
                node.remove_from(&mut self.scene);
            }
            self.hierarchy.remove_node(id);
            self.globals.remove_node(id);
        }
        self.pending_nodes.extend(events.added);
        for node in self.hierarchy.begin_frame() {
            self.nodes.request_poll(to_object_id(node.instance_id()), PollDepth::Full);
            if self.hierarchy.has_metadata(&node) {
                self.refresh_subtree(node);
            }
        }
    }

    /// Registers a pending node. Returns it if it is new and has something to extract.
    fn track_node(&mut self, id: InstanceId) -> Option<TrackedNode> {
        if self.nodes.request_poll(to_object_id(id), PollDepth::Full) {
            return None;
        }
        let node = Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree())?;
        let is_in_world = || {
            node.get_viewport().and_then(|viewport| viewport.find_world_3d()).as_ref() == Some(&self.world)
        };
        let kind = NodeKind::from_node(node.clone());
        if matches!(kind, None | Some(NodeKind::Light(_) | NodeKind::Other(_))) {
            self.globals.register_node(&node, is_in_world);
            self.layers.register_observer(&node, is_in_world);
            self.scene.changes.has_new_viewport |= node.clone().try_cast::<Viewport>().is_ok();
        }
        let kind = kind.filter(|_| self.extracts_geometry)?;
        let is_in_world = is_in_world();
        let mut inheritance = self.hierarchy.create_inheritance(&node);
        let is_relevant = is_in_world || {
            self.hierarchy.poll_inheritance(&mut inheritance, &node, true);
            inheritance.state().is_some_and(|state| state.hand_viewport.is_some())
        };
        // A node can be pending twice, and is watched from the first time on.
        (is_relevant && self.hierarchy.watch_geometry(&node))
            .then(|| TrackedNode::new(node.cast(), kind, inheritance, is_in_world, &self.layers))
    }
}

/// The nodes whose own instances intersect `volume`. This finds those that have moved into it, at no cost for the rest.
fn query_instances(scenario: Rid, volume: &CullingVolume) -> Vec<ObjectId> {
    let planes: Vec<_> = volume
        .planes()
        .iter()
        .map(|plane| Plane { normal: to_vector3(plane.truncate()), d: plane.w })
        .collect();
    let query = move || {
        let planes = planes.into_iter().collect();
        Some(
            RenderingServer::singleton().instances_cull_convex_ex(&planes).scenario(scenario).done().to_vec(),
        )
    };
    query_render_thread(query).unwrap_or_default().into_iter().map(ObjectId).collect()
}
