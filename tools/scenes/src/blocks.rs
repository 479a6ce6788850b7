//! The table of block types that scenes are built from.

use crate::Layer;
use crate::tiles::Tile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Empty,
    /// An opaque cube. It hides adjacent faces and blocks light.
    Solid,
    /// An alpha-tested cube whose inner faces are drawn. It attenuates light and causes ambient occlusion.
    Leaves,
    /// A transparent cube. Faces between blocks of the same type are omitted.
    Glass,
    Water,
    /// Two crossed, double-sided quads.
    Plant,
    Torch,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockType {
    /// The Minecraft name and block state, which packs match in `block.properties`.
    pub name: &'static str,
    pub shape: Shape,
    pub layer: Layer,
    pub top: Tile,
    pub side: Tile,
    pub bottom: Tile,
    pub emission: u8,
}

impl BlockType {
    const fn new(name: &'static str, shape: Shape, tile: Tile) -> Self {
        let layer = match shape {
            Shape::Empty | Shape::Solid => Layer::Solid,
            Shape::Leaves | Shape::Glass | Shape::Plant | Shape::Torch => Layer::Cutout,
            Shape::Water => Layer::Translucent,
        };
        Self { name, shape, layer, top: tile, side: tile, bottom: tile, emission: 0 }
    }

    const fn with_end_tiles(self, top: Tile, bottom: Tile) -> Self {
        Self { top, bottom, ..self }
    }

    const fn with_emission(self, emission: u8) -> Self {
        Self { emission, ..self }
    }

    const fn with_translucent_layer(self) -> Self {
        Self { layer: Layer::Translucent, ..self }
    }
}

macro_rules! blocks {
    ($($(#[$doc:meta])* $block:ident: $name:literal, $shape:ident, $tile:ident
        $(.$builder:ident($($arg:expr),*))*;)*) => {
        /// The discriminant is the index into [`Scene::blocks`](crate::Scene::blocks).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Block {
            $($(#[$doc])* $block),*
        }

        pub(crate) const BLOCK_TYPES: &[BlockType] = &[
            $(BlockType::new($name, Shape::$shape, Tile::$tile)$(.$builder($($arg),*))*),*
        ];
    };
}

blocks! {
    Air: "", Empty, Stone;
    /// A cell that belongs to another level of detail.
    OtherLod: "minecraft:void_air", Empty, Stone;
    Stone: "minecraft:stone", Solid, Stone;
    Dirt: "minecraft:dirt", Solid, Dirt;
    Grass: "minecraft:grass_block:snowy=false", Solid, GrassSide.with_end_tiles(Tile::GrassTop, Tile::Dirt);
    Sand: "minecraft:sand", Solid, Sand;
    Gravel: "minecraft:gravel", Solid, Gravel;
    Snow: "minecraft:snow_block", Solid, Snow;
    StoneBricks: "minecraft:stone_bricks", Solid, StoneBricks;
    Planks: "minecraft:oak_planks", Solid, Planks;
    Gold: "minecraft:gold_block", Solid, Gold;
    Glowstone: "minecraft:glowstone", Solid, Glowstone.with_emission(15);
    OakLog: "minecraft:oak_log:axis=y", Solid, OakBark.with_end_tiles(Tile::LogEnd, Tile::LogEnd);
    BirchLog: "minecraft:birch_log:axis=y", Solid, BirchBark.with_end_tiles(Tile::LogEnd, Tile::LogEnd);
    OakLeaves: "minecraft:oak_leaves:persistent=false", Leaves, OakLeaves;
    BirchLeaves: "minecraft:birch_leaves:persistent=false", Leaves, BirchLeaves;
    /// Opaque leaves, for distant forest.
    OpaqueLeaves: "minecraft:oak_leaves:persistent=true", Solid, OpaqueLeaves;
    Glass: "minecraft:glass", Glass, Glass.with_translucent_layer();
    RedGlass: "minecraft:red_stained_glass", Glass, RedGlass.with_translucent_layer();
    YellowGlass: "minecraft:yellow_stained_glass", Glass, YellowGlass.with_translucent_layer();
    BlueGlass: "minecraft:blue_stained_glass", Glass, BlueGlass.with_translucent_layer();
    Water: "minecraft:water:level=0", Water, Water;
    ShortGrass: "minecraft:short_grass", Plant, ShortGrass;
    TallGrassLower: "minecraft:tall_grass:half=lower", Plant, TallGrassLower;
    TallGrassUpper: "minecraft:tall_grass:half=upper", Plant, TallGrassUpper;
    Poppy: "minecraft:poppy", Plant, Poppy;
    Dandelion: "minecraft:dandelion", Plant, Dandelion;
    Cornflower: "minecraft:cornflower", Plant, Cornflower;
    Torch: "minecraft:torch", Torch, Torch.with_end_tiles(Tile::Flame, Tile::Planks).with_emission(14);
}

impl Block {
    pub fn block_type(self) -> &'static BlockType {
        &BLOCK_TYPES[self as usize]
    }

    pub fn shape(self) -> Shape {
        self.block_type().shape
    }

    pub fn is_solid(self) -> bool {
        self.shape() == Shape::Solid
    }
}
