//! Generates the demo and test scenes with their textures. [`CaptureConfig`] describes how to render an image of one.

mod arguments;
mod blocks;
mod capture;
mod cellar;
mod export;
mod grid;
mod landscape;
mod light;
mod mesh;
mod mesher;
mod noise;
mod plain;
mod probe;
mod stage;
mod tiles;
mod valley;
mod view;

use std::collections::BTreeMap;

pub use arguments::CaptureArgs;
pub use capture::{CaptureConfig, Pose, Replay};
pub use mesh::{Layer, Mesh, Vertex, compute_tangent};
pub use tiles::{TILE_SIZE, Tiles};
pub use view::View;

#[derive(Clone, Debug)]
pub struct Scene {
    pub meshes: Vec<Mesh>,
    pub tiles: Tiles,
    /// Minecraft block names with their states. Index 0 is the empty string, which means no block.
    pub blocks: Vec<&'static str>,
    pub views: Views,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("unknown scene \"{0}\"; choose from {names}", names = list_scene_names().collect::<Vec<_>>().join(", "))]
    UnknownScene(String),
    #[error("the scene \"{0}\" consists of Godot nodes, so only Godot can render it")]
    RequiresGodot(String),
    #[error("the scene has no view \"{name}\"; choose from {}", available.join(", "))]
    UnknownView { name: String, available: Vec<&'static str> },
}

/// A scene's predefined views, by name. Every scene has one named `default`.
pub type Views = BTreeMap<&'static str, View>;

struct SceneDefinition {
    name: &'static str,
    create_views: fn() -> Views,
    source: SceneSource,
}

enum SceneSource {
    Blocks(fn() -> Scene),
    /// The path of the script in the demo project that creates the scene's nodes.
    Nodes(&'static str),
}

const SCENES: [SceneDefinition; 5] = [
    SceneDefinition {
        name: "stage",
        create_views: stage::create_views,
        source: SceneSource::Blocks(stage::generate_scene),
    },
    SceneDefinition {
        name: "valley",
        create_views: valley::create_views,
        source: SceneSource::Blocks(valley::generate_scene),
    },
    SceneDefinition {
        name: "cellar",
        create_views: cellar::create_views,
        source: SceneSource::Blocks(cellar::generate_scene),
    },
    SceneDefinition {
        name: "probe",
        create_views: probe::create_views,
        source: SceneSource::Blocks(probe::generate_scene),
    },
    SceneDefinition {
        name: "plain",
        create_views: plain::create_views,
        source: SceneSource::Nodes("res://demo/plain.gd"),
    },
];

fn find_definition(name: &str) -> Result<&'static SceneDefinition, Error> {
    SCENES.iter().find(|definition| definition.name == name).ok_or_else(|| Error::UnknownScene(name.into()))
}

pub fn list_scene_names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|definition| definition.name)
}

/// Generates the voxel scene `name`. The result is deterministic.
pub fn generate_scene(name: &str) -> Result<Scene, Error> {
    match find_definition(name)?.source {
        SceneSource::Blocks(generate_scene) => Ok(generate_scene()),
        SceneSource::Nodes(_) => Err(Error::RequiresGodot(name.into())),
    }
}

/// Returns the path of the script that builds the scene `name`, or `None` if it is a voxel scene or unknown.
pub fn find_scene_script(name: &str) -> Option<&'static str> {
    match find_definition(name).ok()?.source {
        SceneSource::Blocks(_) => None,
        SceneSource::Nodes(script) => Some(script),
    }
}

/// Returns the view `name` of `scene` without generating the scene.
pub fn find_view(scene: &str, name: &str) -> Result<View, Error> {
    let views = (find_definition(scene)?.create_views)();
    let unknown_view_error =
        || Error::UnknownView { name: name.into(), available: views.keys().copied().collect() };
    views.get(name).copied().ok_or_else(unknown_view_error)
}

impl Scene {
    /// Creates a scene that uses the standard block and tile tables.
    fn from_block_meshes(meshes: Vec<Mesh>, views: Views) -> Self {
        let blocks = blocks::BLOCK_TYPES.iter().map(|block_type| block_type.name).collect();
        Self { meshes, tiles: Tiles::generate(tiles::TILE_GENERATORS), blocks, views }
    }
}
