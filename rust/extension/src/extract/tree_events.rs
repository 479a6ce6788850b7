//! Collects the nodes that enter and leave the scene tree.

use std::sync::mpsc::{Receiver, channel};

use godot::prelude::*;

use crate::connection::Connection;

pub struct TreeChanges {
    pub added: Vec<InstanceId>,
    pub removed: Vec<InstanceId>,
}

pub struct TreeEvents {
    added: NodeQueue,
    removed: NodeQueue,
}

impl TreeEvents {
    pub fn new(tree: Gd<SceneTree>) -> Self {
        Self { added: NodeQueue::new(&tree, "node_added"), removed: NodeQueue::new(&tree, "node_removed") }
    }

    /// A node can be in both lists, in either order, so removals have to be processed first.
    pub fn take(&self) -> TreeChanges {
        TreeChanges {
            added: self.added.ids.try_iter().collect(),
            removed: self.removed.ids.try_iter().collect(),
        }
    }
}

/// Receives the node argument of one of the tree's signals.
struct NodeQueue {
    _connection: Connection,
    ids: Receiver<InstanceId>,
}

impl NodeQueue {
    fn new(tree: &Gd<SceneTree>, signal: &'static str) -> Self {
        let (sender, ids) = channel();
        let callable = Callable::from_sync_fn("queue_node", move |arguments| {
            arguments[0].object_id().is_some_and(|id| sender.send(id).is_ok())
        });
        Self { _connection: Connection::new(tree.clone().upcast(), signal, callable), ids }
    }
}

/// `root` and its descendants, internal ones included, in tree order.
pub fn collect_subtree(root: Gd<Node>) -> Vec<InstanceId> {
    let mut ids = Vec::new();
    let mut unvisited = vec![root];
    while let Some(node) = unvisited.pop() {
        let child_count = node.get_child_count_ex().include_internal(true).done();
        unvisited.extend(
            (0..child_count).rev().filter_map(|index| node.get_child_ex(index).include_internal(true).done()),
        );
        ids.push(node.instance_id());
    }
    ids
}
