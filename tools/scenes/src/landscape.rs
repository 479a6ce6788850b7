//! Generates terrain, water and vegetation from a height function, in a near and a far level of detail (LOD).

use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};

use crate::Mesh;
use crate::blocks::Block;
use crate::grid::{Grid, iter_cells, iter_columns, to_cell_position};
use crate::mesher::Lod;
use crate::noise::{hash_position, sample_fractal_noise};

/// The y of the top face of the highest water block.
pub(crate) const SEA_LEVEL: i32 = 63;
const FAR_CELL_SIZE: IVec3 = IVec3::new(4, 2, 4);
const ROCK_HEIGHT: f32 = 98.0;
const SNOW_HEIGHT: f32 = 112.0;
/// Each square with this side length contains at most one tree.
const TREE_SPACING: i32 = 7;

pub(crate) struct Landscape {
    /// The half extents of the near and the far LOD. Both are centred on the origin.
    pub near_radius: i32,
    pub far_radius: i32,
    /// The half-open y range of the near LOD.
    pub y_range: [i32; 2],
    /// The terrain height at an (x, z) position.
    pub height: fn(Vec2) -> f32,
    /// The probabilities of a tree in a square of [`TREE_SPACING`], and of a plant on a block.
    pub tree_probability: fn(Vec2) -> f32,
    pub plant_probability: fn(Vec2) -> f32,
}

impl Landscape {
    /// Builds the meshes of both LODs. `edit_terrain` modifies the near LOD before vegetation is added.
    pub fn build_meshes(&self, edit_terrain: fn(&mut Grid)) -> Vec<Mesh> {
        let mut blocks = self.generate_terrain();
        edit_terrain(&mut blocks);
        self.add_vegetation(&mut blocks);
        let near = Lod { blocks, cell_size: Vec3::ONE, offset: Vec3::ZERO };
        let (mut meshes, far) =
            rayon::join(|| near.build_meshes(), || self.generate_far_lod().build_meshes());
        meshes.extend(far);
        meshes
    }

    fn generate_terrain(&self) -> Grid {
        let corner = IVec2::splat(self.near_radius);
        let mut blocks = Grid::new(
            to_cell_position(-corner, self.y_range[0]),
            to_cell_position(corner, self.y_range[1]),
            Block::Air,
        );
        for column in blocks.iter_columns() {
            let height = (self.height)(column.as_vec2()).round() as i32;
            fill_column(
                &mut blocks,
                column,
                height,
                SEA_LEVEL,
                select_surface_blocks(column.as_vec2(), height),
            );
        }
        blocks
    }

    fn add_vegetation(&self, blocks: &mut Grid) {
        let squares = IVec2::splat(self.near_radius / TREE_SPACING);
        for square in iter_columns(-squares, squares) {
            let jitter = Vec2::new(hash_position(60, square), hash_position(61, square)) * 4.0;
            let column = square * TREE_SPACING + jitter.as_ivec2() + 2;
            let ground = blocks.find_surface(column);
            if blocks.get_block(ground) == Block::Grass
                && hash_position(62, square) < (self.tree_probability)(column.as_vec2())
            {
                let species = if hash_position(63, square) < 0.25 { BIRCH } else { OAK };
                add_tree(blocks, ground, species, 5 + (hash_position(64, square) * 3.0) as i32);
            }
        }
        for column in blocks
            .iter_columns()
            .filter(|&column| hash_position(65, column) < (self.plant_probability)(column.as_vec2()))
        {
            let ground = blocks.find_surface(column);
            if blocks.get_block(ground) == Block::Grass && blocks.get_block(ground + IVec3::Y) == Block::Air {
                add_plant(blocks, ground);
            }
        }
    }

    /// Builds the far LOD. Its y coordinates are relative to sea level, so that its water is level with that of the
    /// near LOD.
    fn generate_far_lod(&self) -> Lod {
        let corner = IVec2::splat(self.far_radius / FAR_CELL_SIZE.x);
        let mut blocks = Grid::new(to_cell_position(-corner, -8), to_cell_position(corner, 64), Block::Air);
        for column in blocks.iter_columns() {
            let center = (column.as_vec2() + 0.5) * FAR_CELL_SIZE.xz().as_vec2();
            if center.abs().max_element() < self.near_radius as f32 {
                blocks.fill(
                    to_cell_position(column, blocks.min.y),
                    to_cell_position(column, blocks.max.y),
                    Block::OtherLod,
                );
                continue;
            }
            let height = (self.height)(center).round() as i32;
            let top = (height - SEA_LEVEL).div_euclid(FAR_CELL_SIZE.y);
            let surface_blocks = select_surface_blocks(center, height);
            fill_column(&mut blocks, column, top, 0, surface_blocks);
            if surface_blocks[0] == Block::Grass
                && hash_position(66, column) < (self.tree_probability)(center) * 0.45
            {
                let canopy_top = top + 1 + (hash_position(67, column) * 2.0) as i32;
                blocks.fill(
                    to_cell_position(column, top),
                    to_cell_position(column, canopy_top),
                    Block::OpaqueLeaves,
                );
            }
        }
        Lod { blocks, cell_size: FAR_CELL_SIZE.as_vec3(), offset: Vec3::Y * SEA_LEVEL as f32 }
    }
}

/// Returns the surface block and the subsurface block for terrain of `height` at `position`.
fn select_surface_blocks(position: Vec2, height: i32) -> [Block; 2] {
    let variation = sample_fractal_noise(70, position, 11.0);
    match height as f32 + variation * 9.0 {
        _ if height < SEA_LEVEL - 2 && variation > 0.1 => [Block::Gravel; 2],
        _ if height < SEA_LEVEL || (height == SEA_LEVEL && variation > -0.25) => [Block::Sand; 2],
        SNOW_HEIGHT.. => [Block::Snow, Block::Stone],
        ROCK_HEIGHT.. => [Block::Stone; 2],
        _ => [Block::Grass, Block::Dirt],
    }
}

fn fill_column(blocks: &mut Grid, column: IVec2, height: i32, sea_level: i32, [top, soil]: [Block; 2]) {
    for y in blocks.min.y..height.max(sea_level) {
        let block = match height - y {
            ..=0 => Block::Water,
            1 => top,
            2..=3 => soil,
            _ => Block::Stone,
        };
        blocks.set(to_cell_position(column, y), block);
    }
}

/// The log block and the leaf block of a tree.
pub(crate) type Species = [Block; 2];
pub(crate) const OAK: Species = [Block::OakLog, Block::OakLeaves];
pub(crate) const BIRCH: Species = [Block::BirchLog, Block::BirchLeaves];

pub(crate) fn add_tree(blocks: &mut Grid, ground: IVec3, [log, leaves]: Species, height: i32) {
    let top = ground + IVec3::Y * height;
    for offset in iter_cells(IVec3::splat(-2), IVec3::new(3, 2, 3)) {
        let position = top + offset;
        let distance = offset.xz().abs();
        let radius = if offset.y < 0 { 2 } else { 1 };
        let is_trimmed = distance.min_element() == radius
            && (offset.y == 1 || hash_position(position.y as u32, position.xz()) < 0.6);
        if distance.max_element() <= radius && !is_trimmed && blocks.get_block(position) == Block::Air {
            blocks.set(position, leaves);
        }
    }
    blocks.set(ground, Block::Dirt);
    blocks.fill(ground + IVec3::Y, top, log);
}

fn add_plant(blocks: &mut Grid, ground: IVec3) {
    let plant_blocks: &[Block] = match hash_position(68, ground.xz()) {
        ..0.06 => &[Block::Poppy],
        ..0.12 => &[Block::Dandelion],
        ..0.15 => &[Block::Cornflower],
        ..0.21 if blocks.get_block(ground + IVec3::Y * 2) == Block::Air => {
            &[Block::TallGrassLower, Block::TallGrassUpper]
        }
        _ => &[Block::ShortGrass],
    };
    for (y_offset, &block) in (1..).zip(plant_blocks) {
        blocks.set(ground + IVec3::Y * y_offset, block);
    }
}
