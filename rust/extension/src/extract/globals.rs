//! The directional lights and environments of the game's world.

use gdiris_scene::analysis::SkyState;
use godot::classes::{Camera3D, Compositor, DirectionalLight3D, Environment, WorldEnvironment};
use godot::prelude::*;

use super::sky::{keeps_background, read_ambient_color, read_background_color, read_directional_light};

#[derive(Default)]
pub struct SceneGlobals {
    directional_lights: Vec<Gd<DirectionalLight3D>>,
    environments: Vec<Gd<WorldEnvironment>>,
    /// The environment that Godot uses for the camera, as of the last [`Self::read_environment`].
    pub environment: Option<Gd<Environment>>,
    /// Whether Godot's background shows in place of the pack's sky, as of the same call.
    pub keeps_background: bool,
}

impl SceneGlobals {
    pub fn read_environment(&mut self, camera: Option<&Gd<Camera3D>>, uses_scene_sky: bool) {
        self.environment = camera.and_then(get_environment);
        self.keeps_background = uses_scene_sky
            || camera.is_some_and(|camera| keeps_background(camera, self.environment.as_deref()));
    }

    /// The lights that `camera` sees, and its background.
    pub fn read_sky(&self, camera: &Gd<Camera3D>) -> SkyState {
        let is_seen = |light: &&Gd<DirectionalLight3D>| {
            light.is_visible_in_tree() && light.get_layer_mask() & camera.get_cull_mask() != 0
        };
        let environment = self.environment.as_deref();
        SkyState {
            lights: self
                .directional_lights
                .iter()
                .filter(is_seen)
                .filter_map(|light| read_directional_light(light))
                .collect(),
            background: environment.and_then(read_background_color),
            ambient: environment.map(read_ambient_color).unwrap_or_default(),
        }
    }

    pub fn find_compositor(&self) -> Option<Gd<Compositor>> {
        self.environments.iter().find_map(|environment| environment.get_compositor())
    }

    /// Keeps `node` if it is of a tracked type and `is_in_world`.
    pub(super) fn register_node(&mut self, node: &Gd<Node>, is_in_world: impl Fn() -> bool) {
        add_if_instance_of(&mut self.directional_lights, node, &is_in_world);
        add_if_instance_of(&mut self.environments, node, &is_in_world);
    }

    pub(super) fn remove_node(&mut self, id: InstanceId) {
        self.directional_lights.retain(|node| node.instance_id_unchecked() != id);
        self.environments.retain(|node| node.instance_id_unchecked() != id);
    }
}

fn add_if_instance_of<T: Inherits<Node>>(
    nodes: &mut Vec<Gd<T>>,
    node: &Gd<Node>,
    is_in_world: impl Fn() -> bool,
) {
    if let Ok(node) = node.clone().try_cast()
        && !nodes.contains(&node)
        && is_in_world()
    {
        nodes.push(node);
    }
}

fn get_environment(camera: &Gd<Camera3D>) -> Option<Gd<Environment>> {
    let world = camera.get_world_3d()?;
    camera.get_environment().or_else(|| world.get_environment()).or_else(|| world.get_fallback_environment())
}
