//! Packs the layers of a texture array into the single atlas that packs expect for terrain.

mod mips;

use gdiris_pack::plan::SurfaceMap;
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};

/// The margin that keeps texture coordinates out of adjacent tiles. A tile's `uv` maps to `(cell + mix(INSET, 1 -
/// INSET, uv)) / (column_count, row_count)`.
pub const INSET: f32 = 1.0 / 2048.0;
/// The base level and four mip levels, as in Minecraft.
pub const MIP_LEVEL_COUNT: usize = 5;

/// The minimum width and height in pixels. Packs distinguish the block atlas from other textures by its size.
const MIN_ATLAS_SIZE: u32 = 1024;
const MAX_ATLAS_SIZE: u32 = 16384;
/// A tile must cover at least one texel in the smallest mip level.
const MIN_TILE_SIZE: u32 = 1 << (MIP_LEVEL_COUNT - 1);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AtlasError {
    #[error("layer {layer} is {width} by {height} pixels, but a tile must be a square")]
    NotSquare { layer: usize, width: u32, height: u32 },
    #[error("the {map:?} map has {actual} layers, but the albedo has {expected}")]
    LayerCount { map: SurfaceMap, actual: usize, expected: usize },
    #[error(
        "{layer_count} tiles of {tile_size} pixels do not fit in an atlas of {MAX_ATLAS_SIZE}; use smaller tiles"
    )]
    TooLarge { layer_count: usize, tile_size: u32 },
}

/// The atlas images of each surface map.
///
/// Layer `i` is at column `i % column_count` and row `i / column_count`. Image row 0 is at v = 0, the top of a tile.
#[derive(Clone, Debug)]
pub struct Atlas {
    /// The width and height of the base level, in pixels.
    pub size: [u32; 2],
    pub column_count: u32,
    pub row_count: u32,
    albedo: Vec<RgbaImage>,
    normals: Option<Vec<RgbaImage>>,
    specular: Option<Vec<RgbaImage>>,
}

/// Returns the RGBA8 texel to use for `map` when a material has no such map.
pub const fn get_default_texel(map: SurfaceMap) -> [u8; 4] {
    match map {
        SurfaceMap::Albedo => [255; 4],
        SurfaceMap::Normals => [127, 127, 255, 255],
        SurfaceMap::Specular => [0; 4],
    }
}

impl Atlas {
    /// Builds the atlas from one square tile per layer. Tiles are scaled with nearest filtering to the smallest power
    /// of two that is at least the size of the largest tile.
    pub fn build(
        albedo: &[RgbaImage],
        normals: Option<&[RgbaImage]>,
        specular: Option<&[RgbaImage]>,
    ) -> Result<Self, AtlasError> {
        let layer_count = albedo.len();
        let maps = [
            (SurfaceMap::Albedo, Some(albedo)),
            (SurfaceMap::Normals, normals),
            (SurfaceMap::Specular, specular),
        ];
        let mut tile_size = MIN_TILE_SIZE;
        for (map, tiles) in maps {
            if let Some(tiles) = tiles {
                tile_size = tile_size.max(validate_tiles(map, tiles, layer_count)?);
            }
        }
        let grid = Grid::with_capacity(layer_count, tile_size)
            .ok_or(AtlasError::TooLarge { layer_count, tile_size })?;
        let [albedo, normals, specular] =
            maps.map(|(map, tiles)| tiles.map(|tiles| grid.build_mip_levels(map, tiles)));
        let Grid { tile_size, column_count, row_count } = grid;
        let size = [column_count * tile_size, row_count * tile_size];
        Ok(Self { size, column_count, row_count, albedo: albedo.unwrap_or_default(), normals, specular })
    }

    /// The [`MIP_LEVEL_COUNT`] images of `map`, largest first, or `None` if [`Self::build`] did not receive that map.
    pub fn mip_levels(&self, map: SurfaceMap) -> Option<&[RgbaImage]> {
        match map {
            SurfaceMap::Albedo => Some(&self.albedo),
            SurfaceMap::Normals => self.normals.as_deref(),
            SurfaceMap::Specular => self.specular.as_deref(),
        }
    }
}

/// Checks that `tiles` has `expected` elements and that all are square, and returns the largest width.
fn validate_tiles(map: SurfaceMap, tiles: &[RgbaImage], expected: usize) -> Result<u32, AtlasError> {
    if tiles.len() != expected {
        return Err(AtlasError::LayerCount { map, actual: tiles.len(), expected });
    }
    let mut max_width = 0;
    for (layer, tile) in tiles.iter().enumerate() {
        let (width, height) = tile.dimensions();
        if width != height || width == 0 {
            return Err(AtlasError::NotSquare { layer, width, height });
        }
        max_width = max_width.max(width);
    }
    Ok(max_width)
}

#[derive(Clone, Copy)]
struct Grid {
    tile_size: u32,
    column_count: u32,
    row_count: u32,
}

impl Grid {
    /// Doubles the width and the height alternately until `layer_count` tiles fit. Returns `None` above
    /// [`MAX_ATLAS_SIZE`].
    fn with_capacity(layer_count: usize, tile_size: u32) -> Option<Self> {
        let tile_size = tile_size.checked_next_power_of_two()?;
        let min_tiles_per_row = (MIN_ATLAS_SIZE / tile_size).max(1);
        let double_grid = |grid: &Self| {
            Some(Self { column_count: grid.row_count * 2, row_count: grid.column_count, tile_size })
        };
        std::iter::successors(
            Some(Self { tile_size, column_count: min_tiles_per_row, row_count: min_tiles_per_row }),
            double_grid,
        )
        .take_while(|grid| grid.column_count <= MAX_ATLAS_SIZE / tile_size)
        .find(|grid| (grid.column_count * grid.row_count) as usize >= layer_count)
    }

    /// Returns the layer to copy into `cell`, or `None` if `layer_count` is 0. Unused cells repeat the used ones,
    /// because packs sample one texel beyond a tile's edge and an empty cell would appear as a seam.
    fn get_cell_layer(self, cell: u32, layer_count: u32) -> Option<u32> {
        let row_start = (cell / self.column_count).checked_rem(layer_count.div_ceil(self.column_count))?
            * self.column_count;
        Some(row_start + cell % self.column_count % (layer_count - row_start))
    }

    fn build_mip_levels(self, map: SurfaceMap, tiles: &[RgbaImage]) -> Vec<RgbaImage> {
        let Self { tile_size, column_count, row_count } = self;
        let create_empty_level = |level| {
            RgbaImage::from_pixel(
                (column_count * tile_size) >> level,
                (row_count * tile_size) >> level,
                Rgba(get_default_texel(map)),
            )
        };
        let mut levels: Vec<_> = (0..MIP_LEVEL_COUNT).map(create_empty_level).collect();
        let build_chain = |tile| {
            mips::build_mip_chain(map, imageops::resize(tile, tile_size, tile_size, FilterType::Nearest))
        };
        let chains: Vec<_> = tiles.iter().map(build_chain).collect();
        for cell in 0..column_count * row_count {
            let Some(chain) =
                self.get_cell_layer(cell, tiles.len() as u32).map(|layer| &chains[layer as usize])
            else {
                break;
            };
            for (level, mip) in levels.iter_mut().zip(chain) {
                let [x, y] =
                    [cell % column_count, cell / column_count].map(|cell| i64::from(cell * mip.width()));
                imageops::replace(level, mip, x, y);
            }
        }
        levels
    }
}
