//! A typed handle to a node that Godot draws or lights with.

use gdiris_scene::Role;
use godot::classes::{
    AnimatedSprite3D, CpuParticles3D, CsgShape3D, DirectionalLight3D, GeometryInstance3D, GpuParticles3D,
    GridMap, Light3D, MeshInstance3D, MultiMeshInstance3D, RenderingServer, Sprite3D, VisualInstance3D,
};
use godot::prelude::*;

use super::instance::IrisInstance;
use super::property_watcher::PropertyWatcher;
use crate::rid::query_render_thread;

pub enum NodeKind {
    Mesh(Gd<MeshInstance3D>),
    MultiMesh(Gd<MultiMeshInstance3D>),
    CpuParticles(Gd<CpuParticles3D>),
    GpuParticles(Gd<GpuParticles3D>),
    Csg(Gd<CsgShape3D>),
    Sprite(Gd<Sprite3D>),
    AnimatedSprite(Gd<AnimatedSprite3D>),
    ServerInstance(Gd<IrisInstance>),
    GridMap(Gd<GridMap>),
    /// Any light that is not directional.
    Light(Gd<Light3D>),
    /// Such as a label or a decal, which Godot still draws.
    Other(Gd<VisualInstance3D>),
}

impl NodeKind {
    pub fn from_node(node: Gd<Node>) -> Option<Self> {
        let node = match node.try_cast::<VisualInstance3D>() {
            Ok(node) => node,
            Err(node) => return node.try_cast().map(Self::GridMap).ok(),
        };
        let kind = (node.try_cast().map(Self::Mesh))
            .or_else(|node| node.try_cast().map(Self::MultiMesh))
            .or_else(|node| node.try_cast().map(Self::CpuParticles))
            .or_else(|node| node.try_cast().map(Self::GpuParticles))
            .or_else(|node| node.try_cast().map(Self::Csg))
            .or_else(|node| node.try_cast().map(Self::Sprite))
            .or_else(|node| node.try_cast().map(Self::AnimatedSprite))
            .or_else(|node| node.try_cast().map(Self::ServerInstance))
            .or_else(|node| node.try_cast::<DirectionalLight3D>().map(|light| Self::Other(light.upcast())))
            .or_else(|node| node.try_cast().map(Self::Light));
        Some(kind.unwrap_or_else(Self::Other))
    }

    /// `None` for a GridMap.
    pub fn as_visual_instance(&self) -> Option<&VisualInstance3D> {
        match self {
            Self::Light(node) => Some(node),
            Self::Other(node) => Some(node),
            _ => Some(self.as_geometry_instance()?),
        }
    }

    /// `None` for a node whose geometry, if it has any, is not extracted as a single instance.
    pub fn as_geometry_instance(&self) -> Option<&GeometryInstance3D> {
        match self {
            Self::Mesh(node) => Some(node),
            Self::MultiMesh(node) => Some(node),
            Self::CpuParticles(node) => Some(node),
            Self::GpuParticles(node) => Some(node),
            Self::Csg(node) => Some(node),
            Self::Sprite(node) => Some(node),
            Self::AnimatedSprite(node) => Some(node),
            Self::ServerInstance(node) => Some(node.upcast_ref()),
            Self::GridMap(_) | Self::Light(_) | Self::Other(_) => None,
        }
    }

    /// The instance that Godot draws for the node. A GridMap's are not accessible.
    pub fn find_original_instance(&self) -> Option<Rid> {
        let described =
            if let Self::ServerInstance(node) = self { node.bind().instance } else { Rid::Invalid };
        if described.is_valid() { Some(described) } else { Some(self.as_visual_instance()?.get_instance()) }
    }

    /// The bounds that Godot culls the node by, in its own space. They are empty for a GridMap.
    pub fn read_local_bounds(&self) -> Aabb {
        let custom_bounds = self.as_geometry_instance().map(GeometryInstance3D::get_custom_aabb);
        let bounds = custom_bounds.filter(|bounds| *bounds != Aabb::default()).or_else(|| match self {
            Self::MultiMesh(node) => {
                let multimesh = node.get_multimesh()?.get_rid();
                query_render_thread(move || Some(RenderingServer::singleton().multimesh_get_aabb(multimesh)))
            }
            Self::CpuParticles(node) => Some(node.get_visibility_aabb()),
            Self::GpuParticles(node) => Some(node.get_visibility_aabb()),
            _ => Some(self.as_visual_instance()?.get_aabb()),
        });
        bounds.unwrap_or_default()
    }

    /// `node` is the same node.
    pub fn create_watcher(&self, node: &Gd<Node3D>) -> PropertyWatcher {
        match self {
            Self::Mesh(node) => PropertyWatcher::from_mesh_instance(node),
            Self::Sprite(node) => PropertyWatcher::from_sprite(node),
            Self::Light(node) => PropertyWatcher::from_light(node),
            Self::Other(node) => PropertyWatcher::from_visual_instance(node),
            _ => PropertyWatcher::from_node(node),
        }
    }

    /// Whether the watcher detects every change. The other kinds keep state in further objects, and are read in each poll.
    pub fn is_fully_watched(&self) -> bool {
        matches!(self, Self::Mesh(_) | Self::Sprite(_) | Self::Light(_) | Self::Other(_))
    }

    pub fn default_role(&self) -> Option<Role> {
        match self {
            Self::CpuParticles(_) | Self::GpuParticles(_) => Some(Role::Particles),
            Self::Sprite(_) | Self::AnimatedSprite(_) => Some(Role::Entity),
            _ => None,
        }
    }
}
