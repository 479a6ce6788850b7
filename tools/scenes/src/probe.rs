//! `probe`: a few flat surfaces, for fixtures whose expected pixels are calculated analytically.
//!
//! | Surface | Block | Layer | x | y | z | Texel (RGBA) |
//! | --- | --- | --- | --- | --- | --- | --- |
//! | Floor | `stone` | solid | -16 to 17 | 64 | -16 to 17 | 128, 128, 128, 255 |
//! | Cube | `gold_block` | solid | -1 to 2 | 67 to 70 | -1 to 2 | 204, 51, 51, 255 |
//! | Cutout | `oak_leaves` | cutout | -8 to -4 | 66 | -8 to -4 | 51, 204, 51, 255; alpha 0 where x > -6 |
//! | Water | `water` | translucent | 5 to 9 | 64 + 8/9 | -8 to -4 | 51, 102, 204, 153 |
//! | Pane | `yellow_stained_glass` | translucent | -8 to -4 | 66 | 5 to 9 | 255, 204, 0, 102 |
//!
//! In the order of the table, tile indices start at 0 and block indices at 1. The floor has one quad per block, the
//! cube one per face, and the others one that faces up; the water also has one that faces down. Normal maps are (127,
//! 127, 255, 255) and specular maps (0, 0, 0, 255).
//!
//! Every vertex has a white tint, no block light, full sky light and no occlusion, except on the floor from 5 to 9 in
//! both x and z. That region has the tint (255, 204, 153), block light 0.8 (`lmcoord` 192), sky light 0.4 (96) and
//! occlusion 0.6.
//!
//! The default view looks straight down from (0.5, 80, 0.5) with a field of view of 90 degrees; +x is right and -z is
//! up in the image. A point at height y is therefore `(x - 0.5) / (80 - y)` half image heights to the right of the
//! centre and `(z - 0.5) / (80 - y)` below it, and the floor just fills a square image. The view `side` looks along -z
//! from (0.5, 68.5, 16.5) at the centre of the cube. The render distance is 64.

use glam::{IVec2, Vec3};

use crate::grid::{DIRECTIONS, iter_columns};
use crate::mesh::Quad;
use crate::mesher::WATER_SURFACE_OFFSET;
use crate::tiles::{MATTE, Texel, TexelGenerator};
use crate::{Mesh, Scene, Tiles, View, Views};

const SURFACES: [(&str, TexelGenerator); 5] = [
    ("minecraft:stone", |_| Texel::new(0x808080, 1.0)),
    ("minecraft:gold_block", |_| Texel::new(0xcc3333, 1.0)),
    ("minecraft:oak_leaves", |position| {
        Texel::new(0x33cc33, 1.0).with_alpha(if position.x < 8 { 255 } else { 0 })
    }),
    ("minecraft:water:level=0", |_| Texel::new(0x3366cc, 1.0).with_alpha(153)),
    ("minecraft:yellow_stained_glass", |_| Texel::new(0xffcc00, 1.0).with_alpha(102)),
];
const FLOOR: u16 = 0;
const CUBE: u16 = 1;
const CUTOUT: u16 = 2;
const WATER: u16 = 3;
const PANE: u16 = 4;

const DAYLIGHT: [u8; 4] = [0, 255, 255, 255];

pub fn create_views() -> Views {
    let create_view = |position, look_at| View { fov: 90.0, ..View::new(position, look_at, 64.0) };
    Views::from([
        ("default", create_view([0.5, 80.0, 0.5], [0.5, 64.0, 0.5])),
        ("side", create_view([0.5, 68.5, 16.5], [0.5, 68.5, 0.5])),
    ])
}

pub fn generate_scene() -> Scene {
    Scene {
        meshes: build_meshes().into(),
        tiles: Tiles::generate(&SURFACES.map(|(_, generator)| (generator, MATTE))),
        blocks: [""].into_iter().chain(SURFACES.map(|(name, _)| name)).collect(),
        views: create_views(),
    }
}

fn create_quad(surface: u16, center: Vec3, normal: Vec3, size: f32) -> Quad {
    Quad { center, normal, size: Vec3::splat(size), tile: surface, block: surface + 1, tint: [255; 4] }
}

fn build_meshes() -> [Mesh; 3] {
    let [mut solid, mut cutout, mut translucent] = Mesh::create_layers(Vec3::Y * 64.0);
    for column in iter_columns(IVec2::splat(-16), IVec2::splat(17)) {
        let floor =
            create_quad(FLOOR, Vec3::new(column.x as f32 + 0.5, 64.0, column.y as f32 + 0.5), Vec3::Y, 1.0);
        if (5..9).contains(&column.x) && (5..9).contains(&column.y) {
            solid.add_quad(Quad { tint: [255, 204, 153, 255], ..floor }, |_, _| [204, 102, 153, 255]);
        } else {
            solid.add_quad(floor, |_, _| DAYLIGHT);
        }
    }
    for normal in DIRECTIONS.map(|direction| direction.as_vec3()) {
        solid.add_quad(create_quad(CUBE, Vec3::new(0.5, 68.5, 0.5) + normal * 1.5, normal, 3.0), |_, _| {
            DAYLIGHT
        });
    }
    cutout.add_quad(create_quad(CUTOUT, Vec3::new(-6.0, 66.0, -6.0), Vec3::Y, 4.0), |_, _| DAYLIGHT);
    for normal in [Vec3::Y, Vec3::NEG_Y] {
        translucent.add_quad(
            create_quad(WATER, Vec3::new(7.0, 65.0 - WATER_SURFACE_OFFSET, -6.0), normal, 4.0),
            |_, _| DAYLIGHT,
        );
    }
    translucent.add_quad(create_quad(PANE, Vec3::new(-6.0, 66.0, 7.0), Vec3::Y, 4.0), |_, _| DAYLIGHT);
    [solid, cutout, translucent]
}
