//! Tracks the game's meshes, and reads their vertex data back from the GPU.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::sync::mpsc::{Receiver, Sender, channel};

use gdiris_scene::mesh::{ExtractedMesh, MeshData, SurfaceData};
use gdiris_scene::tessellation::QuantizedScale;
use gdiris_scene::{Bounds, ExtractedScene, MeshKey, ReadbackBudget, WeakCache};
use godot::classes::mesh::{ArrayFormat, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, RenderingServer};
use godot::obj::EngineBitfield;
use godot::prelude::*;

use crate::connection::ChangeFlag;
use crate::convert::{to_bounds, to_handle, to_surface_data};
use crate::rid::query_render_thread;

/// A mesh that changes twice within this many frames is being animated, and is not read until it has been still as long.
const ANIMATION_FRAME_COUNT: u64 = 10;
/// This many of the meshes that were read last stay cached with no user, since games spawn the same things again.
const RETAINED_MESH_COUNT: usize = 64;
/// Larger meshes are not checked for updates through the `RenderingServer`, since reading them takes too long.
const MAX_VERIFIED_TRIANGLE_COUNT: usize = 1 << 14;

/// One revision of one of the game's meshes.
pub struct MeshEntry {
    pub key: MeshKey,
    mesh: Gd<Mesh>,
    bounds: Bounds,
    change: ChangeFlag,
    /// The frame in which it replaced an earlier revision.
    revision_frame: Option<u64>,
    first_readable_frame: u64,
    /// The most urgent purpose for which its data has been requested.
    requested_purpose: Cell<Option<ReadPurpose>>,
    polled_frame: Cell<u64>,
    /// Whether its vertices were found to differ from the data that was read. Later revisions are never read.
    is_updated_in_server: Cell<bool>,
    is_dynamic: bool,
    released: Sender<(MeshKey, Gd<Mesh>)>,
}

impl MeshEntry {
    fn is_current(&self) -> bool {
        !self.change.is_set() && !self.is_updated_in_server.get()
    }
}

impl Drop for MeshEntry {
    fn drop(&mut self) {
        // Sending fails only if the table has been dropped along with the scene.
        self.released.send((self.key, self.mesh.clone())).unwrap_or_default();
    }
}

struct ReadRequest {
    entry: Weak<MeshEntry>,
    /// `None` if the mesh is not tessellated.
    scale: Option<QuantizedScale>,
}

/// Why the vertex data of a mesh is needed. The variants are in the order in which they are served.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum ReadPurpose {
    /// The mesh has so few triangles that it looks wrong until it is tessellated.
    CoarseTessellation,
    Tessellation,
    /// It only blocks light or holds fluids.
    Analysis,
    /// The same for a voxel mesh. Voxels carry their own light, so only other meshes and the camera need this.
    VoxelAnalysis,
}

pub struct MeshTable {
    entries: WeakCache<InstanceId, MeshEntry>,
    retained: VecDeque<Rc<MeshEntry>>,
    /// By [`ReadPurpose`].
    requests: [VecDeque<ReadRequest>; 4],
    /// Tessellated meshes that a script may update through the `RenderingServer`, which emits no signal.
    verified_meshes: VecDeque<Weak<MeshEntry>>,
    budget: ReadbackBudget,
    frame: u64,
    next_key: u64,
    released_sender: Sender<(MeshKey, Gd<Mesh>)>,
    released: Receiver<(MeshKey, Gd<Mesh>)>,
    /// Kept for one more frame, so that the backend frees the MultiMeshes that show them first.
    released_meshes: Vec<Gd<Mesh>>,
}

impl Default for MeshTable {
    fn default() -> Self {
        let (released_sender, released) = channel();
        Self {
            entries: WeakCache::default(),
            retained: VecDeque::new(),
            requests: Default::default(),
            verified_meshes: VecDeque::new(),
            budget: ReadbackBudget::default(),
            frame: 0,
            next_key: 0,
            released_sender,
            released,
            released_meshes: Vec::new(),
        }
    }
}

impl MeshTable {
    pub fn begin_frame(&mut self, is_loading: bool) {
        self.frame += 1;
        self.budget.begin_frame(is_loading);
    }

    /// Returns whether `entry` is still the mesh's current revision.
    pub fn poll(&self, entry: &MeshEntry) -> bool {
        entry.polled_frame.set(self.frame);
        entry.is_current()
    }

    pub fn get(&mut self, mesh: &Gd<Mesh>, scene: &mut ExtractedScene) -> Rc<MeshEntry> {
        let previous = self.entries.get(&mesh.instance_id());
        if let Some(entry) = previous.as_ref().filter(|entry| entry.is_current()) {
            return entry.clone();
        }
        let previous_frame = previous.as_ref().and_then(|entry| entry.revision_frame);
        let is_animated = previous_frame.is_some_and(|frame| self.frame < frame + ANIMATION_FRAME_COUNT);
        let is_dynamic =
            previous.as_ref().is_some_and(|entry| entry.is_dynamic || entry.is_updated_in_server.get());
        self.next_key += 1;
        let key = MeshKey(self.next_key);
        // A primitive mesh builds itself here and emits `changed`, so this comes before the flag is connected.
        let handle = to_handle(mesh.get_rid());
        let bounds = to_bounds(mesh.get_aabb());
        scene.meshes.insert(
            key,
            ExtractedMesh {
                handle,
                bounds,
                surface_count: mesh.get_surface_count() as usize,
                is_dynamic,
                data: None,
            },
        );
        let entry = MeshEntry {
            key,
            mesh: mesh.clone(),
            bounds,
            change: ChangeFlag::new(mesh.clone().upcast()),
            revision_frame: previous.as_ref().map(|_| self.frame),
            first_readable_frame: if is_animated { self.frame + ANIMATION_FRAME_COUNT } else { 0 },
            requested_purpose: Cell::new(None),
            polled_frame: Cell::new(self.frame),
            is_updated_in_server: Cell::new(false),
            is_dynamic,
            released: self.released_sender.clone(),
        };
        self.entries.insert(mesh.instance_id(), entry)
    }

    /// Queues a read of the vertex data, if the mesh is static and larger than one edge at `scale`.
    pub fn request_data(&mut self, entry: &Rc<MeshEntry>, scale: QuantizedScale, purpose: ReadPurpose) {
        let is_requested = entry.requested_purpose.get().is_some_and(|requested| requested <= purpose);
        if is_requested || entry.is_dynamic || scale.measure_diagonal(entry.bounds) <= 1.0 {
            return;
        }
        entry.requested_purpose.set(Some(purpose));
        let is_coarse = match entry.mesh.clone().try_cast::<ArrayMesh>() {
            Ok(mesh) if is_static(&mesh) => scale.is_coarse(entry.bounds, count_triangles(&mesh)),
            Err(mesh) if mesh.is_class("PrimitiveMesh") => true,
            _ => return,
        };
        let is_tessellated = purpose == ReadPurpose::Tessellation;
        let purpose = if is_tessellated && is_coarse { ReadPurpose::CoarseTessellation } else { purpose };
        self.requests[purpose as usize].push_back(ReadRequest {
            entry: Rc::downgrade(entry),
            scale: if is_tessellated { Some(scale) } else { None },
        });
    }

    /// Calls `read`, which may wait for the GPU, unless the frame's budget is spent.
    pub fn read_within_budget<T>(&mut self, read: impl FnOnce() -> Option<T>) -> Option<T> {
        if !self.budget.allows_read(true) {
            return None;
        }
        let result = read();
        self.budget.record_read();
        result
    }

    /// Reads what the frame's budget allows, and removes the meshes that nothing uses from `scene`.
    pub fn end_frame(&mut self, scene: &mut ExtractedScene, reads_voxel_meshes: bool) {
        for purpose in [ReadPurpose::CoarseTessellation, ReadPurpose::Tessellation, ReadPurpose::Analysis] {
            self.read_requested(purpose, scene);
        }
        if reads_voxel_meshes {
            self.read_requested(ReadPurpose::VoxelAnalysis, scene);
        }
        if !scene.changes.is_loading {
            self.verify_meshes(scene);
        }
        self.released_meshes.clear();
        for (key, mesh) in self.released.try_iter() {
            self.released_meshes.push(mesh);
            scene.remove_mesh(key);
        }
        // A game may stream meshes faster than they are read.
        for requests in self.requests.iter_mut().filter(|requests| requests.len() > 2 * scene.meshes.len()) {
            requests.retain(|request| request.entry.upgrade().is_some());
        }
    }

    fn read_requested(&mut self, purpose: ReadPurpose, scene: &mut ExtractedScene) {
        let mut requests = std::mem::take(&mut self.requests[purpose as usize]);
        let is_urgent = purpose == ReadPurpose::CoarseTessellation;
        for _ in 0..requests.len() {
            let Some(request) = requests.pop_front_if(|_| self.budget.allows_read(is_urgent)) else { break };
            match request
                .entry
                .upgrade()
                .filter(|entry| entry.is_current() && scene.meshes[&entry.key].data.is_none())
            {
                Some(entry) if self.frame < entry.first_readable_frame => requests.push_back(request),
                Some(entry) => self.read_entry(entry, request.scale, scene),
                None => {}
            }
        }
        self.requests[purpose as usize] = requests;
    }

    fn read_entry(
        &mut self,
        entry: Rc<MeshEntry>,
        scale: Option<QuantizedScale>,
        scene: &mut ExtractedScene,
    ) {
        let data = read_mesh_data(&entry.mesh);
        self.budget.record_read();
        let Some(data) = data else { return };
        let is_procedural =
            entry.mesh.get_path().is_empty() && entry.mesh.clone().try_cast::<ArrayMesh>().is_ok();
        if is_procedural
            && data.triangle_count() <= MAX_VERIFIED_TRIANGLE_COUNT
            && scale.is_some_and(|scale| scale.has_long_edge(&data))
        {
            self.verified_meshes.push_back(Rc::downgrade(&entry));
        }
        scene.set_mesh_data(entry.key, data);
        self.retained.truncate(RETAINED_MESH_COUNT - 1);
        self.retained.push_front(entry);
    }

    fn verify_meshes(&mut self, scene: &ExtractedScene) {
        for _ in 0..self.verified_meshes.len() {
            let Some(weak) = self.verified_meshes.pop_front_if(|_| self.budget.allows_read(false)) else {
                break;
            };
            let Some(entry) = weak.upgrade().filter(|entry| entry.is_current()) else { continue };
            if entry.polled_frame.get() == self.frame {
                let data = read_mesh_data(&entry.mesh);
                self.budget.record_read();
                entry.is_updated_in_server.set(data.as_ref() != scene.meshes[&entry.key].data.as_deref());
            }
            self.verified_meshes.push_back(weak);
        }
    }
}

fn is_static(mesh: &ArrayMesh) -> bool {
    let dynamic_bits = (ArrayFormat::FLAG_USE_DYNAMIC_UPDATE | ArrayFormat::BONES).ord();
    mesh.get_blend_shape_count() == 0
        && (0..mesh.get_surface_count()).all(|index| mesh.surface_get_format(index).ord() & dynamic_bits == 0)
}

fn count_triangles(mesh: &ArrayMesh) -> usize {
    let count_indices =
        |index| mesh.surface_get_array_index_len(index).max(mesh.surface_get_array_len(index));
    (0..mesh.get_surface_count()).map(|index| count_indices(index) as usize / 3).sum()
}

/// `None` unless every surface is a triangle list.
fn read_mesh_data(mesh: &Gd<Mesh>) -> Option<MeshData> {
    let rid = mesh.get_rid();
    let surface_count = mesh.get_surface_count();
    query_render_thread(move || {
        let surfaces = (0..surface_count)
            .map(|index| read_surface(&RenderingServer::singleton().mesh_get_surface(rid, index)));
        Some(MeshData { surfaces: surfaces.collect::<Option<_>>()? })
    })
}

fn read_surface(surface: &VarDictionary) -> Option<SurfaceData> {
    (surface.get("primitive")?.try_to::<PrimitiveType>().ok()? == PrimitiveType::TRIANGLES)
        .then(|| to_surface_data(surface))
}
