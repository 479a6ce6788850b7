//! The geometry that blocks sky light, and the worker's cache of decoded meshes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

/// Triangles in local space. Those with a non-finite vertex, an invalid index or no area are ignored.
#[derive(Clone, Debug, Default)]
pub struct OccluderMesh {
    pub positions: Vec<Vec3>,
    /// Both sides block light. Front faces are clockwise, as in Godot, which tells a solid from a closed room.
    pub triangles: Vec<[u32; 3]>,
}

/// Decodes a mesh on demand. The worker thread calls it, and may drop the last reference to it.
pub trait OccluderSource: Send + Sync {
    /// Called when an instance enters the covered region, unless the mesh is already cached for another.
    fn load_mesh(&self) -> OccluderMesh;
}

impl OccluderSource for OccluderMesh {
    fn load_mesh(&self) -> OccluderMesh {
        self.clone()
    }
}

/// The instances of one mesh.
#[derive(Clone)]
pub struct Occluder {
    /// Occluders that share this `Arc` share the decoded mesh.
    pub source: Arc<dyn OccluderSource>,
    /// The minimum and maximum of the mesh's positions.
    pub local_bounds: [Vec3; 2],
    /// From local space to world space, for each instance.
    pub transforms: Arc<[Affine3A]>,
}

impl Occluder {
    pub(super) fn is_same_geometry(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.local_bounds == other.local_bounds
            && self.transforms == other.transforms
    }

    /// Returns each finite transform with the world-space bounds of its instance.
    pub(super) fn compute_instance_bounds(&self) -> impl Iterator<Item = (&Affine3A, [Vec3; 2])> {
        // Non-finite bounds, as from a mesh with a NaN vertex, are replaced by very large ones.
        const MAX_EXTENT: Vec3 = Vec3::splat(1e6);
        let is_finite = self.local_bounds.iter().all(|corner| corner.is_finite());
        let [min, max] = if is_finite { self.local_bounds } else { [-MAX_EXTENT, MAX_EXTENT] };
        self.transforms.iter().filter(|transform| transform.is_finite()).map(move |transform| {
            let center = transform.transform_point3(min.midpoint(max));
            let half_size = transform.matrix3.abs() * ((max - min).abs() / 2.0);
            (transform, [center - half_size, center + half_size])
        })
    }

    fn get_source_address(&self) -> usize {
        Arc::as_ptr(&self.source).addr()
    }
}

/// An occluder with the world-space bounds of all its instances.
pub(super) struct BoundedOccluder {
    pub occluder: Occluder,
    pub bounds: [Vec3; 2],
}

impl BoundedOccluder {
    pub fn new(occluder: Occluder) -> Self {
        let mut bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];
        for (_, [min, max]) in occluder.compute_instance_bounds() {
            bounds = [bounds[0].min(min), bounds[1].max(max)];
        }
        Self { occluder, bounds }
    }
}

/// Decoded meshes by the address of their source. An entry owns its source, so the address cannot be reused.
#[derive(Default)]
pub(super) struct MeshCache {
    entries: FxHashMap<usize, (Arc<dyn OccluderSource>, OccluderMesh)>,
}

impl MeshCache {
    /// Returns the mesh of `occluder`. A source that panics has an empty mesh.
    pub fn get_or_load(&mut self, occluder: &Occluder) -> &OccluderMesh {
        let (_, mesh) = self.entries.entry(occluder.get_source_address()).or_insert_with(|| {
            let mesh = catch_unwind(AssertUnwindSafe(|| occluder.source.load_mesh())).unwrap_or_default();
            (Arc::clone(&occluder.source), mesh)
        });
        mesh
    }

    /// Evicts every mesh that none of `occluders` uses.
    pub fn retain_meshes<'a>(&mut self, occluders: impl Iterator<Item = &'a Occluder>) {
        let addresses: FxHashSet<_> = occluders.map(Occluder::get_source_address).collect();
        self.entries.retain(|address, _| addresses.contains(address));
    }
}
