//! Builds meshes with per-vertex lighting from a grid of blocks.

use glam::{IVec2, IVec3, UVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::blocks::{Block, Shape};
use crate::grid::{DIRECTIONS, Grid, iter_cells, iter_columns};
use crate::light::{Light, MAX_LIGHT_LEVEL};
use crate::mesh::{Mesh, Quad};
use crate::noise::hash_position;
use crate::tiles::Tile;

/// The width of a chunk along x and z, in cells.
const CHUNK_SIZE: i32 = 32;
/// The distance from the top of a water block down to the water surface.
pub(crate) const WATER_SURFACE_OFFSET: f32 = 1.0 / 9.0;
/// The depth, in cells, of the skirt that hides the seam at the boundary of a level of detail.
const SKIRT_DEPTH: i32 = 4;

/// One level of detail: a grid and its transform to world space.
pub(crate) struct Lod {
    pub blocks: Grid,
    /// The size of a cell, in blocks.
    pub cell_size: Vec3,
    /// The world position of the minimum corner of cell (0, 0, 0).
    pub offset: Vec3,
}

impl Lod {
    pub fn build_meshes(&self) -> Vec<Mesh> {
        let mesher = Mesher { lod: self, light: Light::new(&self.blocks) };
        let chunk_count = ((self.blocks.max - self.blocks.min).xz() + CHUNK_SIZE - 1) / CHUNK_SIZE;
        let chunks: Vec<_> = iter_columns(IVec2::ZERO, chunk_count).collect();
        let meshes = chunks.into_par_iter().flat_map_iter(|chunk| mesher.build_chunk(chunk));
        meshes.filter(|mesh| !mesh.indices.is_empty()).collect()
    }
}

struct Mesher<'a> {
    lod: &'a Lod,
    light: Light,
}

impl Mesher<'_> {
    fn build_chunk(&self, chunk: IVec2) -> [Mesh; 3] {
        let Lod { blocks, cell_size, offset } = self.lod;
        let min = blocks.min + IVec3::new(chunk.x, 0, chunk.y) * CHUNK_SIZE;
        let max = (min + CHUNK_SIZE).with_y(blocks.max.y).min(blocks.max);
        let mut meshes = Mesh::create_layers(min.as_vec3() * cell_size + offset);
        for position in iter_cells(min, max) {
            let block_type = blocks.get_block(position).block_type();
            let mesh = &mut meshes[block_type.layer as usize];
            match block_type.shape {
                Shape::Empty => {}
                Shape::Solid | Shape::Leaves | Shape::Glass => self.add_cube(mesh, position),
                Shape::Water => self.add_water(mesh, position),
                Shape::Plant => self.add_plant(mesh, position),
                Shape::Torch => self.add_torch(mesh, position),
            }
        }
        meshes
    }

    fn get_block(&self, position: IVec3) -> Block {
        self.lod.blocks.get_block(position)
    }

    /// Creates a quad with the size of a cell face, offset by `shift` blocks from the centre of the cell at `position`.
    fn create_quad(&self, position: IVec3, tile: Tile, normal: Vec3, shift: Vec3) -> Quad {
        let Lod { cell_size, offset, .. } = *self.lod;
        let center = (position.as_vec3() + 0.5) * cell_size + offset + shift;
        Quad {
            center,
            normal,
            size: cell_size,
            tile: tile as u16,
            block: self.get_block(position) as u16,
            tint: tile.tint(),
        }
    }

    fn add_cube(&self, mesh: &mut Mesh, position: IVec3) {
        let block = self.get_block(position);
        for direction in DIRECTIONS {
            let is_hidden = match self.get_block(position + direction) {
                Block::OtherLod => {
                    direction.y < 0 || self.get_block(position + IVec3::Y * SKIRT_DEPTH).is_solid()
                }
                neighbor => neighbor.is_solid() || (neighbor == block && block.shape() == Shape::Glass),
            };
            if is_hidden {
                continue;
            }
            let block_type = block.block_type();
            let tile = [block_type.bottom, block_type.side, block_type.top][(direction.y + 1) as usize];
            let normal = direction.as_vec3();
            let quad = self.create_quad(position, tile, normal, normal * self.lod.cell_size / 2.0);
            if block_type.emission > 0 {
                mesh.add_quad(quad, |_, _| {
                    self.compute_flat_light(position + direction, block_type.emission)
                });
            } else {
                mesh.add_quad(quad, |u, v| {
                    self.compute_smooth_light(position + direction, u.as_ivec3(), v.as_ivec3())
                });
            }
        }
    }

    /// Adds only the top surface: in every scene, solid blocks enclose the sides and the bottom of water.
    fn add_water(&self, mesh: &mut Mesh, position: IVec3) {
        if self.get_block(position + IVec3::Y) == Block::Water {
            return;
        }
        let shift = Vec3::Y * (self.lod.cell_size.y / 2.0 - WATER_SURFACE_OFFSET);
        for normal in [Vec3::Y, Vec3::NEG_Y] {
            mesh.add_quad(self.create_quad(position, Tile::Water, normal, shift), |u, v| {
                let [block, sky, ..] =
                    self.compute_smooth_light(position + IVec3::Y, u.as_ivec3(), v.as_ivec3());
                [block, sky, 255, 255]
            });
        }
    }

    fn add_plant(&self, mesh: &mut Mesh, position: IVec3) {
        // The offset keeps every vertex inside the block, because renderers derive the block's centre from vertex
        // positions.
        let jitter = |seed| (hash_position(seed, position.xz()) - 0.5) * 0.14;
        let shift = Vec3::new(jitter(50), 0.0, jitter(51));
        for (x, z) in [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)] {
            let quad = self.create_quad(
                position,
                self.get_block(position).block_type().side,
                Vec3::new(x, 0.0, z).normalize(),
                shift,
            );
            mesh.add_quad(Quad { size: Vec3::new(1.16, 1.0, 1.16), ..quad }, |_, _| {
                self.compute_flat_light(position, 0)
            });
        }
    }

    /// Adds four full-size side quads around a column 2 texels wide and 10 high, and a top quad.
    fn add_torch(&self, mesh: &mut Mesh, position: IVec3) {
        let block_type = self.get_block(position).block_type();
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
        let sides = sides.map(|normal| self.create_quad(position, block_type.side, normal, normal / 16.0));
        let cap = Quad {
            size: Vec3::splat(2.0 / 16.0),
            ..self.create_quad(position, block_type.top, Vec3::Y, Vec3::Y * 2.0 / 16.0)
        };
        for quad in sides.into_iter().chain([cap]) {
            mesh.add_quad(quad, |_, _| self.compute_flat_light(position, block_type.emission));
        }
    }

    fn compute_flat_light(&self, position: IVec3, emission: u8) -> [u8; 4] {
        encode_light(self.light.get_levels(position).max(UVec2::X * u32::from(emission)) * 4, 0)
    }

    /// Averages the light of the four cells in front of a face that share the corner at offsets `u` and `v`. A solid
    /// cell contributes the light of `front`.
    fn compute_smooth_light(&self, front: IVec3, u: IVec3, v: IVec3) -> [u8; 4] {
        let is_corner_hidden = self.get_block(front + u).is_solid() && self.get_block(front + v).is_solid();
        let neighbors =
            [front, front + u, front + v, if is_corner_hidden { front + u } else { front + u + v }];
        let light = neighbors.iter().map(|&position| {
            self.light.get_levels(if self.get_block(position).is_solid() { front } else { position })
        });
        let occludes =
            |position: &&IVec3| matches!(self.get_block(**position).shape(), Shape::Solid | Shape::Leaves);
        encode_light(light.sum(), neighbors.iter().filter(occludes).count() as u8)
    }
}

/// Encodes `sum`, the sum of four light levels, as [`Vertex::light`](crate::Vertex::light). Each occluder reduces the
/// brightness by 20%.
fn encode_light(sum: UVec2, occluder_count: u8) -> [u8; 4] {
    let light = (sum.as_vec2() / f32::from(4 * MAX_LIGHT_LEVEL) * 255.0).round();
    [light.x as u8, light.y as u8, 255 - occluder_count * 51, 255]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn occludes_floor_vertices_adjacent_to_block() {
        let mut blocks = Grid::new(IVec3::ZERO, IVec3::splat(5), Block::Air);
        blocks.fill([0, 0, 0], [4, 0, 4], Block::Stone);
        blocks.set([2, 1, 2], Block::Gold);
        let meshes = Lod { blocks, cell_size: Vec3::ONE, offset: Vec3::ZERO }.build_meshes();
        let get_floor_light = |x, z| -> Vec<_> {
            let floor = meshes[0].vertices.iter().filter(|vertex| vertex.normal == Vec3::Y);
            floor
                .filter(|vertex| vertex.position == Vec3::new(x, 1.0, z))
                .map(|vertex| vertex.light)
                .collect()
        };
        assert_eq!(get_floor_light(2.0, 2.0), [[0, 255, 204, 255]; 3]);
        assert_eq!(get_floor_light(1.0, 1.0), [[0, 255, 255, 255]; 4]);
    }
}
