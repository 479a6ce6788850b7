//! Minecraft-style clouds: a periodic pattern of box-shaped cells.

use glam::{FloatExt, IVec2, Vec2, Vec3, ivec2, vec3};
use image::{Rgba, RgbaImage};

use super::mesh::{Mesh, Vertex, build_rectangle};
use crate::math::Random;

/// The pattern repeats after this many cells.
pub const PERIOD_CELLS: u32 = 32;
const CELL_SIZE: Vec3 = vec3(12.0, 4.0, 12.0);
/// The period of the pattern, in blocks.
pub const PERIOD: f64 = PERIOD_CELLS as f64 * CELL_SIZE.x as f64;

/// The normal and the brightness of each face of a cell.
const FACES: [(Vec3, f32); 6] = [
    (Vec3::Y, 1.0),
    (Vec3::NEG_Y, 0.7),
    (Vec3::X, 0.9),
    (Vec3::NEG_X, 0.9),
    (Vec3::Z, 0.8),
    (Vec3::NEG_Z, 0.8),
];

/// Samples value noise in `0..1` whose features are `feature_size` cells wide and which repeats after `period` cells.
fn sample_noise(cell: IVec2, feature_size: i32, period: i32) -> f32 {
    let sample_corner = |x, y| {
        let lattice = (cell.div_euclid(IVec2::splat(feature_size)) + ivec2(x, y))
            .rem_euclid(IVec2::splat(period / feature_size));
        Random(((feature_size * period + lattice.y) * period + lattice.x) as u64).next_f32()
    };
    let fraction = cell.rem_euclid(IVec2::splat(feature_size)).as_vec2() / feature_size as f32;
    let sample_row = |y| sample_corner(0, y).lerp(sample_corner(1, y), fraction.x);
    sample_row(0).lerp(sample_row(1), fraction.y)
}

fn is_cloud(cell: IVec2, period: u32) -> bool {
    0.65 * sample_noise(cell, 4, period as i32) + 0.35 * sample_noise(cell, 2, period as i32) > 0.59
}

/// Creates a texture of `size` by `size` cells, one texel each: opaque white for cloud and transparent elsewhere.
pub fn create_texture(size: u32) -> RgbaImage {
    RgbaImage::from_fn(size, size, |x, y| {
        Rgba([255, 255, 255, if is_cloud(ivec2(x as i32, y as i32), size) { 255 } else { 0 }])
    })
}

/// Builds a mesh of 3 by 3 periods, centred on the origin with its base at y = 0. Faces between adjacent cells are
/// omitted.
pub fn build_mesh(is_flat: bool) -> Mesh {
    let half_extent = PERIOD_CELLS as i32 * 3 / 2;
    let size = if is_flat { CELL_SIZE.with_y(0.0) } else { CELL_SIZE };
    let cells =
        (-half_extent..half_extent).flat_map(|z| (-half_extent..half_extent).map(move |x| ivec2(x, z)));
    let mut mesh = Mesh::default();
    for cell in cells.filter(|&cell| is_cloud(cell, PERIOD_CELLS)) {
        let cell_center = cell.as_vec2() + 0.5;
        let uv = (cell_center / PERIOD_CELLS as f32).rem_euclid(Vec2::ONE);
        for (normal, brightness) in FACES {
            let is_side = normal.y == 0.0;
            if is_side && (is_flat || is_cloud(cell + ivec2(normal.x as i32, normal.z as i32), PERIOD_CELLS))
            {
                continue;
            }
            let right = if is_side { Vec3::Y } else { Vec3::X };
            let face_center = (vec3(cell_center.x, 0.5, cell_center.y) + normal / 2.0) * size;
            let face = build_rectangle(face_center, right * size / 2.0, normal.cross(right) * size / 2.0);
            let color = Vec3::splat(if is_flat { 1.0 } else { brightness }).extend(1.0);
            mesh.add_polygon(face.map(|corner| Vertex { uv, color, ..corner }), normal);
        }
    }
    mesh
}
