//! Chooses the nodes that are polled in a frame.
//!
//! Godot signals few changes, so a node has to be read again in every frame in which it can affect the image: if it is
//! in the culling volume now, or if it was when it was last read. All other nodes are polled a few at a time.

use rustc_hash::FxHashMap;

use crate::ObjectId;
use crate::culling::{BoundingSphere, CullingVolume};
use crate::sphere_grid::SphereGrid;

/// The number of nodes that get a [`PollDepth::Full`] poll in each frame, in round-robin order.
const FULL_POLL_COUNT: usize = 32;
/// With fewer nodes than this, polling all of them is faster than finding those in view.
const MIN_CULLED_NODE_COUNT: usize = 256;
/// The flags of this many consecutive nodes are tested at once.
const CHUNK_SIZE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PollDepth {
    /// The node's own properties.
    Properties,
    /// Also what is slow to read, such as the state of its ancestors.
    Full,
}

/// All of its lists have one element for each node.
pub struct PollScheduler<Node> {
    indices: FxHashMap<ObjectId, u32>,
    ids: Vec<ObjectId>,
    nodes: Vec<Node>,
    /// The last known bounds.
    spheres: SphereGrid,
    /// Whether the node is included in the next poll.
    due_flags: Vec<bool>,
    depths: Vec<PollDepth>,
    cursor: usize,
}

impl<Node> Default for PollScheduler<Node> {
    fn default() -> Self {
        Self {
            indices: FxHashMap::default(),
            ids: Vec::new(),
            nodes: Vec::new(),
            spheres: SphereGrid::default(),
            due_flags: Vec::new(),
            depths: Vec::new(),
            cursor: 0,
        }
    }
}

impl<Node> PollScheduler<Node> {
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter()
    }

    pub fn insert(&mut self, id: ObjectId, node: Node, sphere: BoundingSphere) {
        self.remove(id);
        self.indices.insert(id, self.nodes.len() as u32);
        self.ids.push(id);
        self.nodes.push(node);
        self.spheres.push(sphere);
        self.due_flags.push(false);
        self.depths.push(PollDepth::Properties);
    }

    pub fn remove(&mut self, id: ObjectId) -> Option<Node> {
        let index = self.indices.remove(&id)? as usize;
        self.ids.swap_remove(index);
        if let Some(&moved_id) = self.ids.get(index) {
            self.indices.insert(moved_id, index as u32);
        }
        self.spheres.swap_remove(index);
        self.due_flags.swap_remove(index);
        self.depths.swap_remove(index);
        Some(self.nodes.swap_remove(index))
    }

    /// Includes a node in the next [`Self::poll_due_nodes`]. Returns whether the node is known.
    pub fn request_poll(&mut self, id: ObjectId, depth: PollDepth) -> bool {
        let Some(index) = self.indices.get(&id).map(|&index| index as usize) else { return false };
        self.due_flags[index] = true;
        self.depths[index] = self.depths[index].max(depth);
        true
    }

    pub fn request_all_polls(&mut self) {
        self.due_flags.fill(true);
    }

    /// Includes the nodes whose last known bounds intersect `volume`, and those that `query` finds there now. The query
    /// takes longer for a node in view than a poll does, so if few nodes are out of view, all are polled instead.
    pub fn request_polls_in_view(&mut self, volume: &CullingVolume, query: impl FnOnce() -> Vec<ObjectId>) {
        let in_view_count = self.spheres.mark_intersecting(volume, &mut self.due_flags);
        if self.nodes.len() < MIN_CULLED_NODE_COUNT.max(in_view_count + in_view_count / 2) {
            return self.request_all_polls();
        }
        for id in query() {
            if let Some(&index) = self.indices.get(&id) {
                self.due_flags[index as usize] = true;
            }
        }
    }

    /// Calls `poll` with the nodes that were requested or whose turn it is, and the depth of each. `poll` returns their
    /// new bounds.
    pub fn poll_due_nodes<Error>(
        &mut self,
        poll: impl FnOnce(&mut [&mut Node], &[PollDepth]) -> Result<Vec<BoundingSphere>, Error>,
    ) -> Result<(), Error> {
        for _ in 0..FULL_POLL_COUNT.min(self.nodes.len()) {
            self.cursor = (self.cursor + 1) % self.nodes.len();
            self.due_flags[self.cursor] = true;
            self.depths[self.cursor] = PollDepth::Full;
        }
        let mut indices = Vec::new();
        let mut nodes = Vec::new();
        let mut depths = Vec::new();
        let chunks = self.due_flags.chunks_mut(CHUNK_SIZE).zip(self.nodes.chunks_mut(CHUNK_SIZE)).enumerate();
        for (chunk_index, (flags, chunk)) in chunks.filter(|(_, (flags, _))| **flags != [false; CHUNK_SIZE]) {
            for (index, (is_due, node)) in (chunk_index * CHUNK_SIZE..).zip(flags.iter_mut().zip(chunk)) {
                if std::mem::take(is_due) {
                    indices.push(index);
                    nodes.push(node);
                    depths.push(std::mem::replace(&mut self.depths[index], PollDepth::Properties));
                }
            }
        }
        for (index, sphere) in indices.into_iter().zip(poll(&mut nodes, &depths)?) {
            self.spheres.set(index, sphere);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Mat4};

    use super::*;

    fn create_volume() -> CullingVolume {
        CullingVolume::from_frustum(Mat4::IDENTITY, &Affine3A::IDENTITY, 10.0)
    }

    fn poll_once(scheduler: &mut PollScheduler<i64>) -> Vec<(i64, PollDepth)> {
        scheduler.request_polls_in_view(&create_volume(), Vec::new);
        let mut polled = Vec::new();
        let result = scheduler.poll_due_nodes(|nodes, depths| {
            polled.extend(nodes.iter().map(|node| **node).zip(depths.iter().copied()));
            Ok::<_, ()>(vec![BoundingSphere::EMPTY; nodes.len()])
        });
        assert_eq!(result, Ok(()));
        polled
    }

    fn create_scheduler() -> PollScheduler<i64> {
        let mut scheduler = PollScheduler::default();
        for id in 0..1000 {
            scheduler.insert(ObjectId(id), id, BoundingSphere::EMPTY);
        }
        scheduler
    }

    #[test]
    fn polls_requested_nodes_and_nodes_last_seen_in_view() {
        let mut scheduler = create_scheduler();
        scheduler.insert(ObjectId(1000), 1000, BoundingSphere::INFINITE);
        assert!(scheduler.request_poll(ObjectId(700), PollDepth::Full));
        assert!(scheduler.request_poll(ObjectId(700), PollDepth::Properties));
        assert_eq!(scheduler.remove(ObjectId(500)), Some(500));
        let polled = poll_once(&mut scheduler);
        assert_eq!(polled[FULL_POLL_COUNT..], [(1000, PollDepth::Properties), (700, PollDepth::Full)]);
        assert_eq!(poll_once(&mut scheduler).len(), FULL_POLL_COUNT);
    }

    #[test]
    fn queries_only_if_many_nodes_are_out_of_view() {
        let mut scheduler = create_scheduler();
        scheduler.request_polls_in_view(&create_volume(), || vec![ObjectId(900), ObjectId(-1)]);
        assert_eq!(poll_once(&mut scheduler)[FULL_POLL_COUNT..], [(900, PollDepth::Properties)]);
        for id in 1000..4000 {
            scheduler.insert(ObjectId(id), id, BoundingSphere::INFINITE);
        }
        scheduler.request_polls_in_view(&create_volume(), || unreachable!("most nodes are in view"));
        assert_eq!(poll_once(&mut scheduler).len(), 4000);
    }

    #[test]
    fn reaches_every_node_in_round_robin_order() {
        let mut scheduler = create_scheduler();
        let rounds = (0..1000usize.div_ceil(FULL_POLL_COUNT)).flat_map(|_| poll_once(&mut scheduler));
        assert_eq!(rounds.collect::<std::collections::BTreeSet<_>>().len(), 1000);
    }
}
