//! The masks by which cameras, lights, decals and particle colliders select instances.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::{
    Camera3D, Decal, GpuParticlesAttractor3D, GpuParticlesCollision3D, GpuParticlesCollisionHeightField3D,
    Light3D, RenderingServer, VisualInstance3D,
};
use godot::prelude::*;

use crate::connection::Connection;

type ServerSetter = fn(&mut RenderingServer, Rid, u32);

#[derive(Clone, Copy)]
enum MaskTarget {
    Server(Rid, ServerSetter),
    /// Lights and decals do not expose their server resource, so the node's property holds the override during a draw.
    Node,
}

/// One mask property of one node, and its override.
struct MaskProperty {
    node: Gd<Node>,
    name: StringName,
    target: MaskTarget,
    /// The node's mask when the override was last set, and that override.
    applied: Cell<Option<(u32, u32)>>,
}

impl MaskProperty {
    fn read_own_mask(&self) -> u32 {
        let mask = self.node.get(&self.name).to::<i64>() as u32;
        match (self.target, self.applied.get()) {
            (MaskTarget::Node, Some((own_mask, applied_mask))) if applied_mask == mask => own_mask,
            _ => mask,
        }
    }

    fn write_mask(&self, mask: u32) {
        match self.target {
            MaskTarget::Server(resource, set_mask) => {
                set_mask(&mut RenderingServer::singleton(), resource, mask);
            }
            MaskTarget::Node => self.node.clone().set(&self.name, &mask.to_variant()),
        }
    }

    fn remove_override(&self) {
        if self.applied.get().is_some() && self.node.is_instance_valid() {
            self.write_mask(self.read_own_mask());
            self.applied.set(None);
        }
    }
}

/// One mask of one node. The `RenderingServer` is given an override, and gets the node's own mask back on drop.
pub struct Observer {
    property: Rc<MaskProperty>,
    post_draw_connection: Option<Connection>,
}

impl Observer {
    pub fn from_camera(camera: &Gd<Camera3D>) -> Self {
        let target = MaskTarget::Server(camera.get_camera_rid(), RenderingServer::camera_set_cull_mask);
        Self::new(camera.clone().upcast(), "cull_mask", target)
    }

    /// The masks of a light, a decal or a particle collider. A reflection probe has none, because changing its mask
    /// makes Godot render it again.
    pub fn from_effect(node: &Gd<VisualInstance3D>) -> Vec<Self> {
        let to_server = |set_mask: ServerSetter| MaskTarget::Server(node.get_base(), set_mask);
        let collision = to_server(RenderingServer::particles_collision_set_cull_mask);
        let height_field = to_server(RenderingServer::particles_collision_set_height_field_mask);
        let observers = [
            Self::try_new::<Light3D>(node, "light_cull_mask", MaskTarget::Node),
            Self::try_new::<Light3D>(node, "shadow_caster_mask", MaskTarget::Node),
            Self::try_new::<Decal>(node, "cull_mask", MaskTarget::Node),
            Self::try_new::<GpuParticlesCollision3D>(node, "cull_mask", collision),
            Self::try_new::<GpuParticlesAttractor3D>(node, "cull_mask", collision),
            Self::try_new::<GpuParticlesCollisionHeightField3D>(node, "heightfield_mask", height_field),
        ];
        observers.into_iter().flatten().collect()
    }

    fn try_new<T: Inherits<VisualInstance3D>>(
        node: &Gd<VisualInstance3D>,
        name: &str,
        target: MaskTarget,
    ) -> Option<Self> {
        node.clone().try_cast::<T>().ok()?;
        Some(Self::new(node.clone().upcast(), name, target))
    }

    fn new(node: Gd<Node>, name: &str, target: MaskTarget) -> Self {
        let property = MaskProperty { node, name: name.into(), target, applied: Cell::new(None) };
        Self { property: Rc::new(property), post_draw_connection: None }
    }

    pub fn is_in_tree(&self) -> bool {
        self.property.node.is_instance_valid() && self.property.node.is_inside_tree()
    }

    pub fn is_reset_after_draw(&self) -> bool {
        matches!(self.property.target, MaskTarget::Node)
    }

    pub fn read_mask(&self) -> u32 {
        self.property.read_own_mask()
    }

    /// Gives the server `server_mask` in place of `own_mask`, unless it already has it. Assigning the node's property
    /// resets the server's mask even if the value is the same, which only `is_forced` repairs.
    pub fn apply_override(&mut self, own_mask: u32, server_mask: u32, is_forced: bool) {
        let current_mask = match self.property.applied.replace(Some((own_mask, server_mask))) {
            Some((previous_own_mask, applied_mask)) if previous_own_mask == own_mask => applied_mask,
            _ => own_mask,
        };
        if current_mask != server_mask || (is_forced && server_mask != own_mask) {
            self.property.write_mask(server_mask);
        }
        if self.is_reset_after_draw() && self.post_draw_connection.is_none() {
            let property = self.property.clone();
            let callable = Callable::from_fn("remove_mask_override", move |_| property.remove_override());
            let server = RenderingServer::singleton().upcast();
            self.post_draw_connection = Some(Connection::new(server, "frame_post_draw", callable));
        }
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.property.remove_override();
    }
}
