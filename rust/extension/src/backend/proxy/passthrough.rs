//! Godot's own node is hidden if the pack draws any of its surfaces. These proxies draw the others, in the game's world.

use gdiris_scene::{ExtractedScene, Geometry, Instance, MaterialKey};
use godot::prelude::*;

use super::{ProxyDescription, ProxyPurpose, ProxySet};
use crate::backend::BackendHost;
use crate::convert::to_rid;

pub struct PassthroughProxies {
    proxies: ProxySet,
    scenario: Rid,
    layers: u32,
}

impl PassthroughProxies {
    pub fn new(host: &BackendHost) -> Self {
        Self { proxies: ProxySet::default(), scenario: host.game_scenario, layers: host.private_layer }
    }

    pub fn apply_changes(&mut self, scene: &ExtractedScene) {
        let find_original = |key: &Option<MaterialKey>| {
            let material = &scene.materials[key.as_ref()?];
            material.kind.is_err().then(|| to_rid(material.original))
        };
        // A GridMap's own instances are all hidden, so its patches need a proxy even if the pack draws none of them.
        let needs_proxy = |instance: &Instance| {
            instance.materials().any(|key| scene.materials[&key].kind.is_err())
                && (scene.is_drawn_by_pack(instance) || matches!(instance.geometry, Geometry::Cells { .. }))
        };
        for &key in &scene.changes.instances {
            if !scene.instances.get(&key).is_some_and(needs_proxy) {
                self.proxies.remove(key);
                continue;
            }
            self.proxies.replace(key, scene, None, &mut |surfaces| {
                let materials: Vec<_> = surfaces.iter().map(find_original).collect();
                if materials.iter().all(Option::is_none) {
                    return Vec::new();
                }
                let purpose = ProxyPurpose::Passthrough;
                vec![ProxyDescription { scenario: self.scenario, layers: self.layers, materials, purpose }]
            });
        }
        self.proxies.apply_motion(scene);
    }
}
