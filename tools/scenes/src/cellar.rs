//! `cellar`: a closed room whose only light is a torch behind red glass. It shows whether a pack colours block light.

use glam::{IVec3, Vec3};

use crate::blocks::Block;
use crate::grid::Grid;
use crate::mesher::Lod;
use crate::{Scene, View, Views};

pub fn generate_scene() -> Scene {
    let mut blocks = Grid::new(IVec3::new(-8, 60, -9), IVec3::new(9, 72, 9), Block::Air);
    blocks.fill([-6, 62, -7], [6, 69, 6], Block::StoneBricks);
    blocks.fill([-4, 64, -4], [4, 67, 4], Block::Air);
    blocks.fill([-4, 63, -4], [4, 63, 4], Block::Snow);
    // The glass encloses the torch on every side that faces the room.
    blocks.fill([-1, 64, -4], [1, 65, -3], Block::RedGlass);
    blocks.set([0, 64, -4], Block::Torch);
    // A pillar that casts the torch's shadow.
    blocks.fill([2, 64, -1], [2, 65, -1], Block::Stone);
    let lod = Lod { blocks, cell_size: Vec3::ONE, offset: Vec3::ZERO };
    Scene::from_block_meshes(lod.build_meshes(), create_views())
}

pub fn create_views() -> Views {
    Views::from([("default", View::new([-1.3, 66.2, 3.4], [0.7, 64.4, -3.0], 128.0).with_eye_light([6, 0]))])
}
