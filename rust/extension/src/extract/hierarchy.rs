//! Resolves what a node inherits from its ancestors: their metadata, visibility parent and hand viewport.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};

use gdiris_scene::{PackMetadata, Role};
use godot::classes::{GeometryInstance3D, SubViewport};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::metadata::MetadataReader;
use super::property_watcher::{PropertyChange, PropertyWatcher};
use crate::connection::Connection;

/// Godot rejects cycles of visibility parents, but leaves their paths set.
const MAX_VISIBILITY_DEPTH: usize = 32;

#[derive(Clone, Default, PartialEq)]
pub struct InheritedState {
    pub metadata: PackMetadata,
    pub visibility_parent: Option<InstanceId>,
    /// The enclosing SubViewport with the role `hand`, whose contents the pack draws in the main view.
    pub hand_viewport: Option<InstanceId>,
}

/// A node's link to its parent, and the state that results from both.
pub struct Inheritance {
    parent: Option<Rc<RefCell<Ancestor>>>,
    /// The parent's state when `state` was resolved.
    parent_state: Option<Rc<InheritedState>>,
    state: Option<Rc<InheritedState>>,
    /// Whether the node has metadata or a visibility parent. Their values change with no signal, so they are polled.
    has_own_state: bool,
}

impl Inheritance {
    /// `None` if the node inherits nothing.
    pub fn state(&self) -> Option<&InheritedState> {
        self.state.as_deref()
    }
}

/// A node above an extracted node, or a visibility parent. It is polled at most once in a frame.
struct Ancestor {
    node: Gd<Node>,
    inheritance: Inheritance,
    /// `None` unless it is a `Node3D`.
    watcher: Option<PropertyWatcher>,
    polled_frame: Option<u64>,
    needs_resolve: bool,
}

struct WatchedNode {
    is_geometry: bool,
    ancestor: Option<Rc<RefCell<Ancestor>>>,
    _connection: Connection,
}

pub struct Hierarchy {
    main_viewport: InstanceId,
    reader: MetadataReader,
    /// Adding a metadata key emits `property_list_changed`.
    watched: FxHashMap<InstanceId, WatchedNode>,
    frame: u64,
    sender: Sender<InstanceId>,
    receiver: Receiver<InstanceId>,
}

impl Hierarchy {
    pub fn new(main_viewport: InstanceId) -> Self {
        let (sender, receiver) = channel();
        let reader = MetadataReader::new();
        Self { main_viewport, reader, watched: FxHashMap::default(), frame: 0, sender, receiver }
    }

    /// Returns the watched nodes whose property list has changed.
    pub fn begin_frame(&mut self) -> Vec<Gd<Node>> {
        self.frame += 1;
        let mut nodes = Vec::new();
        for id in self.receiver.try_iter() {
            if let Some(ancestor) = self.watched.get(&id).and_then(|node| node.ancestor.as_ref()) {
                ancestor.borrow_mut().needs_resolve = true;
            }
            if let Ok(node) = Gd::try_from_instance_id(id) {
                nodes.push(node);
            }
        }
        nodes
    }

    pub fn has_metadata(&self, node: &Node) -> bool {
        self.reader.has_any_key(node)
    }

    /// Watches a node that is extracted. Returns `false` if this has already been called for it.
    pub fn watch_geometry(&mut self, node: &Gd<Node>) -> bool {
        !std::mem::replace(&mut self.watch_node(node).is_geometry, true)
    }

    pub fn remove_node(&mut self, id: InstanceId) {
        self.watched.remove(&id);
    }

    fn watch_node(&mut self, node: &Gd<Node>) -> &mut WatchedNode {
        let id = node.instance_id();
        self.watched.entry(id).or_insert_with(|| {
            let sender = self.sender.clone();
            let callable = Callable::from_sync_fn("queue_node", move |_| sender.send(id).is_ok());
            let _connection = Connection::new(node.clone().upcast(), "property_list_changed", callable);
            WatchedNode { is_geometry: false, ancestor: None, _connection }
        })
    }

    /// The result is unresolved, and is valid until `node` leaves the tree.
    pub fn create_inheritance(&mut self, node: &Node) -> Inheritance {
        let parent = node.get_parent().map(|parent| self.get_ancestor(parent));
        Inheritance { parent, parent_state: None, state: None, has_own_state: false }
    }

    fn get_ancestor(&mut self, node: Gd<Node>) -> Rc<RefCell<Ancestor>> {
        if let Some(ancestor) = &self.watch_node(&node).ancestor {
            return ancestor.clone();
        }
        let ancestor = Ancestor {
            inheritance: self.create_inheritance(&node),
            watcher: node.clone().try_cast().ok().map(|node| PropertyWatcher::from_ancestor(&node)),
            node: node.clone(),
            polled_frame: None,
            needs_resolve: true,
        };
        self.watch_node(&node).ancestor.insert(Rc::new(RefCell::new(ancestor))).clone()
    }

    /// Returns whether the state of `node` has changed. `needs_resolve` is whether the node itself may have gained
    /// metadata or a visibility parent.
    pub fn poll_inheritance(
        &self,
        inheritance: &mut Inheritance,
        node: &Gd<impl Inherits<Node>>,
        needs_resolve: bool,
    ) -> bool {
        let parent_state = inheritance.parent.as_ref().and_then(|parent| self.poll_ancestor(parent));
        let has_same_parent_state =
            parent_state.as_ref().map(Rc::as_ptr) == inheritance.parent_state.as_ref().map(Rc::as_ptr);
        if has_same_parent_state && !needs_resolve && !inheritance.has_own_state {
            return false;
        }
        let (state, has_own_state) = self.resolve(&node.clone().upcast(), parent_state.as_deref());
        inheritance.parent_state = parent_state;
        inheritance.has_own_state = has_own_state;
        let has_changed = state.as_ref() != inheritance.state();
        if has_changed {
            inheritance.state = state.map(Rc::new);
        }
        has_changed
    }

    fn poll_ancestor(&self, ancestor: &RefCell<Ancestor>) -> Option<Rc<InheritedState>> {
        let Ancestor { node, inheritance, watcher, polled_frame, needs_resolve } =
            &mut *ancestor.borrow_mut();
        if polled_frame.replace(self.frame) != Some(self.frame) {
            let has_changed = watcher.as_mut().is_some_and(|watcher| watcher.poll() != PropertyChange::None);
            self.poll_inheritance(inheritance, node, std::mem::take(needs_resolve) || has_changed);
        }
        inheritance.state.clone()
    }

    /// Returns the state of `node`, and whether the node contributes to it.
    fn resolve(
        &self,
        node: &Gd<Node>,
        parent_state: Option<&InheritedState>,
    ) -> (Option<InheritedState>, bool) {
        let default_state = InheritedState::default();
        let outer = parent_state.unwrap_or(&default_state);
        let mut has_own_state = self.reader.has_any_key(node);
        let own_metadata = if has_own_state { self.reader.read(node) } else { PackMetadata::default() };
        let metadata = own_metadata.inherit_from(&outer.metadata);
        let visibility_parent = node.clone().try_cast::<Node3D>().ok().and_then(|node| {
            let path = node.get_visibility_parent();
            if path.is_empty() {
                return outer.visibility_parent;
            }
            has_own_state = true;
            Some(node.get_node_or_null(&path)?.instance_id())
        });
        let is_hand_viewport = metadata.role == Some(Role::Hand)
            && node.clone().try_cast::<SubViewport>().is_ok()
            && node
                .get_parent()
                .and_then(|parent| parent.get_viewport())
                .is_some_and(|outer| outer.instance_id() == self.main_viewport);
        let hand_viewport = if is_hand_viewport { Some(node.instance_id()) } else { outer.hand_viewport };
        let state = InheritedState { metadata, visibility_parent, hand_viewport };
        (Some(state).filter(|state| *state != default_state), has_own_state)
    }

    /// As in Godot, a node shows only while each of its visibility parents is hidden for being too near the camera.
    pub fn is_shown_by_visibility_parents(
        &mut self,
        state: &InheritedState,
        camera_position: Vector3,
    ) -> bool {
        let mut next = state.visibility_parent;
        for _ in 0..MAX_VISIBILITY_DEPTH {
            let parent = next.and_then(|id| Gd::<GeometryInstance3D>::try_from_instance_id(id).ok());
            let Some(parent) = parent.filter(|parent| parent.is_inside_tree() && parent.is_visible_in_tree())
            else {
                break;
            };
            let center = (parent.get_global_transform() * parent.get_aabb()).center();
            if center.distance_to(camera_position) >= parent.get_visibility_range_begin() {
                return false;
            }
            let ancestor = self.get_ancestor(parent.upcast());
            next = self.poll_ancestor(&ancestor).and_then(|state| state.visibility_parent);
        }
        true
    }
}
