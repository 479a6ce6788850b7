//! The state that all renderers of a scene tree share.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;

use super::layer_overrides::LayerOverrides;
use super::materials::AtlasCache;

/// The tree's metadata entry that holds the instance ID of the state. The underscore hides it from the inspector.
const METADATA_KEY: &str = "_gdiris_shared_state";

#[derive(GodotClass)]
#[class(init, tool, internal, base = RefCounted)]
struct IrisSharedState {
    layer_overrides: Rc<RefCell<LayerOverrides>>,
    atlases: Rc<RefCell<AtlasCache>>,
}

/// A reference to the state, which is freed with the last reference.
pub struct SharedState(Gd<IrisSharedState>);

impl SharedState {
    pub fn acquire(tree: &Gd<SceneTree>) -> Self {
        let id = tree
            .has_meta(METADATA_KEY)
            .then(|| tree.get_meta(METADATA_KEY).try_to::<InstanceId>().ok())
            .flatten();
        let state =
            id.and_then(|id| Gd::try_from_instance_id(id).ok()).unwrap_or_else(IrisSharedState::new_gd);
        tree.clone().set_meta(METADATA_KEY, &state.instance_id().to_variant());
        Self(state)
    }

    pub fn layer_overrides(&self) -> Rc<RefCell<LayerOverrides>> {
        self.0.bind().layer_overrides.clone()
    }

    pub fn atlases(&self) -> Rc<RefCell<AtlasCache>> {
        self.0.bind().atlases.clone()
    }
}
