//! Procedural 16 by 16 block textures with their LabPBR maps.

mod patterns;
mod sprites;

use glam::{IVec2, Vec3};
use image::{GenericImageView, Rgba, RgbaImage};

pub const TILE_SIZE: u32 = 16;

/// The albedo, normal and specular maps. Each image contains all tiles, stacked from top to bottom.
#[derive(Clone, Debug)]
pub struct Tiles {
    pub albedo: RgbaImage,
    pub normals: RgbaImage,
    pub specular: RgbaImage,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Texel {
    /// 0xRRGGBB.
    pub color: u32,
    pub alpha: u8,
    /// 1 is at the face of the block, and 0 is a quarter of a block below it.
    pub height: f32,
    pub is_emissive: bool,
}

impl Texel {
    pub const fn new(color: u32, height: f32) -> Self {
        Self { color, alpha: 255, height, is_emissive: false }
    }

    pub const fn with_alpha(self, alpha: u8) -> Self {
        Self { alpha, ..self }
    }
}

/// The LabPBR specular channels: smoothness, reflectance, and porosity (up to 64) or subsurface scattering (from 65).
pub(crate) type SpecularChannels = [u8; 3];

pub(crate) const MATTE: SpecularChannels = [0, 0, 0];
const SOIL: SpecularChannels = [20, 10, 52];
const ROCK: SpecularChannels = [70, 10, 18];
const WOOD: SpecularChannels = [60, 10, 30];
const LEAF: SpecularChannels = [105, 10, 215];
const GOLD: SpecularChannels = [205, 231, 0];
const GLASS: SpecularChannels = [245, 10, 0];
const WATER: SpecularChannels = [250, 5, 0];

const UNTINTED: u32 = 0xffffff;
const GRASS_TINT: u32 = 0x91bd59;
const OAK_TINT: u32 = 0x77ab2f;

pub(crate) type TexelGenerator = fn(IVec2) -> Texel;

macro_rules! tiles {
    ($($tile:ident: $generator:expr, $material:expr, $tint:expr;)*) => {
        /// The discriminant is the tile's index in [`Tiles`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Tile {
            $($tile),*
        }

        pub(crate) const TILE_GENERATORS: &[(TexelGenerator, SpecularChannels)] = &[$(($generator, $material)),*];
        const TINTS: &[u32] = &[$($tint),*];
    };
}

tiles! {
    Stone: patterns::generate_stone, ROCK, UNTINTED;
    Dirt: patterns::generate_dirt, SOIL, UNTINTED;
    GrassTop: patterns::generate_grass_top, SOIL, GRASS_TINT;
    GrassSide: patterns::generate_grass_side, SOIL, UNTINTED;
    Sand: patterns::generate_sand, SOIL, UNTINTED;
    Gravel: patterns::generate_gravel, ROCK, UNTINTED;
    Snow: patterns::generate_snow, [90, 10, 150], UNTINTED;
    StoneBricks: patterns::generate_stone_bricks, ROCK, UNTINTED;
    Planks: patterns::generate_planks, WOOD, UNTINTED;
    Gold: patterns::generate_gold, GOLD, UNTINTED;
    Glowstone: patterns::generate_glowstone, ROCK, UNTINTED;
    OakBark: patterns::generate_oak_bark, WOOD, UNTINTED;
    BirchBark: patterns::generate_birch_bark, WOOD, UNTINTED;
    LogEnd: patterns::generate_log_end, WOOD, UNTINTED;
    OakLeaves: |position| patterns::generate_leaves(40, position), LEAF, OAK_TINT;
    OpaqueLeaves: |position| patterns::generate_leaves(40, position).with_alpha(255), LEAF, OAK_TINT;
    BirchLeaves: |position| patterns::generate_leaves(44, position), LEAF, 0x80a755;
    Glass: patterns::generate_glass, GLASS, UNTINTED;
    RedGlass: |position| patterns::generate_stained_glass(0xa83232, position), GLASS, UNTINTED;
    YellowGlass: |position| patterns::generate_stained_glass(0xe5d533, position), GLASS, UNTINTED;
    BlueGlass: |position| patterns::generate_stained_glass(0x3352b8, position), GLASS, UNTINTED;
    Water: patterns::generate_water, WATER, 0x3f76e4;
    ShortGrass: |position| sprites::generate_grass_blades(13, 15 - position.y, position.x), LEAF, GRASS_TINT;
    TallGrassLower: |position| sprites::generate_grass_blades(29, 15 - position.y, position.x), LEAF, GRASS_TINT;
    TallGrassUpper: |position| sprites::generate_grass_blades(29, 31 - position.y, position.x), LEAF, GRASS_TINT;
    Poppy: |position| sprites::generate_flower([0x9b1c1a, 0xe0302a, 0x3a1a12], position), LEAF, UNTINTED;
    Dandelion: |position| sprites::generate_flower([0xe0a41e, 0xffe23d, 0xf58f1c], position), LEAF, UNTINTED;
    Cornflower: |position| sprites::generate_flower([0x3a4fc4, 0x6a8df2, 0x23307e], position), LEAF, UNTINTED;
    Torch: sprites::generate_torch, WOOD, UNTINTED;
    Flame: |position| sprites::generate_torch(position / 8 + IVec2::new(7, 6)), MATTE, UNTINTED;
}

impl Tile {
    /// The vertex colour that multiplies the tile. It colours the greyscale foliage and water tiles.
    pub fn tint(self) -> [u8; 4] {
        encode_rgba8(TINTS[self as usize], 255)
    }
}

fn encode_rgba8(color: u32, alpha: u8) -> [u8; 4] {
    let [_, red, green, blue] = color.to_be_bytes();
    [red, green, blue, alpha]
}

impl Tiles {
    pub(crate) fn generate(generators: &[(TexelGenerator, SpecularChannels)]) -> Self {
        let generate_map = |encode_texel: fn(TexelGenerator, SpecularChannels, IVec2) -> [u8; 4]| {
            RgbaImage::from_fn(TILE_SIZE, TILE_SIZE * generators.len() as u32, |x, y| {
                let (generator, material) = generators[(y / TILE_SIZE) as usize];
                Rgba(encode_texel(generator, material, IVec2::new(x as i32, (y % TILE_SIZE) as i32)))
            })
        };
        Self {
            albedo: generate_map(|generator, _, position| {
                encode_rgba8(generator(position).color, generator(position).alpha)
            }),
            normals: generate_map(|generator, _, position| encode_normal_texel(generator, position)),
            specular: generate_map(|generator, [smoothness, reflectance, porosity], position| {
                [smoothness, reflectance, porosity, if generator(position).is_emissive { 230 } else { 255 }]
            }),
        }
    }

    pub fn count(&self) -> u32 {
        self.albedo.height() / TILE_SIZE
    }

    /// The albedo, normal and specular maps, each split into one image per tile.
    pub fn layers(&self) -> [Vec<RgbaImage>; 3] {
        [&self.albedo, &self.normals, &self.specular].map(|stack| {
            let extract_tile = |index| stack.view(0, index * TILE_SIZE, TILE_SIZE, TILE_SIZE).to_image();
            (0..self.count()).map(extract_tile).collect()
        })
    }
}

/// Returns a texel of the LabPBR normal map: the normal's u and v components, ambient occlusion and height.
fn encode_normal_texel(generator: TexelGenerator, position: IVec2) -> [u8; 4] {
    /// The depth of the height map in texels, divided by the span of a central difference (2 texels).
    const SLOPE_SCALE: f32 = 4.0 / 2.0;
    let sample_height =
        |offset: IVec2| generator((position + offset).rem_euclid(IVec2::splat(TILE_SIZE as i32))).height;
    let compute_slope = |axis: IVec2| (sample_height(-axis) - sample_height(axis)) * SLOPE_SCALE;
    let normal = Vec3::new(compute_slope(IVec2::X), compute_slope(IVec2::Y), 1.0).normalize() * 0.5 + 0.5;
    let height = sample_height(IVec2::ZERO);
    [normal.x, normal.y, 0.5 + 0.5 * height, height].map(|channel| (channel * 255.0) as u8)
}
