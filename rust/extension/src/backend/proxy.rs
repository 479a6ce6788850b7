//! Proxies: `RenderingServer` instances that draw an extracted instance with other materials or in another world.

mod instances;
mod meshes;
mod multimesh;
mod passthrough;

use std::cell::OnceCell;

use gdiris_scene::tessellation::Tessellation;
use gdiris_scene::{ExtractedScene, InstanceKey};
use godot::classes::environment::{AmbientSource, BgMode, ReflectionSource};
use godot::classes::{Environment, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::rid::ServerRid;
use instances::{DescribeProxies, RenderProxy};
pub use instances::{ProxyDescription, ProxyPurpose, create_instance};
use meshes::ProxyMeshes;
pub use meshes::upload_surfaces;
pub use passthrough::PassthroughProxies;

/// Without a depth write it stays out of the depth prepass.
const NULL_MATERIAL_SHADER: &str = "shader_type spatial; render_mode unshaded, depth_draw_never;
void vertex() { POSITION = vec4(2.0, 2.0, 2.0, 1.0); }";

/// A material that draws nothing, for the surfaces of a mesh that a proxy skips.
struct NullMaterial {
    material: ServerRid,
    _shader: ServerRid,
}

impl NullMaterial {
    fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let shader = ServerRid(server.shader_create());
        server.shader_set_code(shader.0, NULL_MATERIAL_SHADER);
        let material = ServerRid(server.material_create());
        server.material_set_shader(material.0, shader.0);
        Self { material, _shader: shader }
    }
}

/// At most one proxy for each extracted instance. Fields drop in declaration order: proxies before what they use.
#[derive(Default)]
pub struct ProxySet {
    proxies: FxHashMap<InstanceKey, RenderProxy>,
    meshes: ProxyMeshes,
    null_material: OnceCell<NullMaterial>,
}

impl ProxySet {
    /// Creates the proxy of the instance `key`, which must be in `scene`.
    pub fn replace(
        &mut self,
        key: InstanceKey,
        scene: &ExtractedScene,
        tessellation: Tessellation<ServerRid>,
        describe: &mut DescribeProxies,
    ) {
        let instance = &scene.instances[&key];
        let mesh = instance.geometry.mesh();
        let mesh = mesh.map(|mesh| self.meshes.create_proxy_mesh(mesh, &scene.meshes[&mesh], tessellation));
        let null_material: Rid = self.null_material.get_or_init(NullMaterial::new).material.0;
        self.proxies.insert(key, RenderProxy::new(instance, mesh, null_material, describe));
    }

    pub fn remove(&mut self, key: InstanceKey) {
        self.proxies.remove(&key);
    }

    /// Applies the frame's transforms and animation.
    pub fn apply_motion(&mut self, scene: &ExtractedScene) {
        for key in &scene.changes.moved_instances {
            if let Some((proxy, instance)) = self.proxies.get(key).zip(scene.instances.get(key)) {
                proxy.set_transform(instance.transform);
            }
        }
        for key in &scene.changes.animated_instances {
            if let Some((proxy, instance)) = self.proxies.get_mut(key).zip(scene.instances.get(key)) {
                proxy.animate(instance);
            }
        }
    }
}

/// Creates an environment for a world of proxies. It adds no light, and clears nothing.
pub fn create_empty_environment() -> Gd<Environment> {
    let mut environment = Environment::new_gd();
    environment.set_background(BgMode::KEEP);
    environment.set_ambient_source(AmbientSource::DISABLED);
    environment.set_reflection_source(ReflectionSource::DISABLED);
    environment
}
