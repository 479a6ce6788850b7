use gdiris_pack::plan::SurfaceMap::{Albedo, Normals, Specular};
use gdiris_world::atlas::{Atlas, AtlasError};
use image::{Rgba, RgbaImage};

fn create_solid_tile(size: u32, texel: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(size, size, Rgba(texel))
}

#[test]
fn packs_layers_in_rows_without_bleeding_in_any_mip_level() {
    let tiles: Vec<_> =
        (0..70).map(|layer| create_solid_tile(if layer == 3 { 4 } else { 16 }, [layer, 0, 0, 255])).collect();
    let atlas = Atlas::build(&tiles, None, None).unwrap();
    assert_eq!((atlas.size, atlas.column_count, atlas.row_count), ([1024, 1024], 64, 64));
    assert!(atlas.mip_levels(Normals).is_none());
    let levels = atlas.mip_levels(Albedo).unwrap();
    assert_eq!(levels.len(), 5);
    for (level, size) in levels.iter().zip([16, 8, 4, 2, 1]) {
        assert_eq!(level[(4 * size - 1, size - 1)], Rgba([3, 0, 0, 255]));
        assert_eq!(level[(5 * size, size)], Rgba([69, 0, 0, 255]));
    }
}

#[test]
fn repeats_layers_in_unused_cells() {
    let atlas =
        Atlas::build(&[10, 20, 30].map(|red| create_solid_tile(16, [red, 0, 0, 255])), None, None).unwrap();
    let base = &atlas.mip_levels(Albedo).unwrap()[0];
    assert_eq!([(16, 16), (16, 1023), (48, 0)].map(|position| base[position][0]), [20, 20, 10]);
    assert_eq!(Atlas::build(&[], None, None).unwrap().mip_levels(Albedo).unwrap()[0][(0, 0)], Rgba([255; 4]));
}

#[test]
fn grows_atlas_and_preserves_tile_orientation() {
    let tile = RgbaImage::from_fn(512, 512, |_, y| Rgba([(y / 2) as u8, 0, 0, 255]));
    let atlas = Atlas::build(&vec![tile; 5], None, None).unwrap();
    assert_eq!((atlas.size, atlas.column_count, atlas.row_count), ([2048, 1024], 4, 2));
    assert_eq!([512, 1023].map(|y| atlas.mip_levels(Albedo).unwrap()[0][(0, y)][0]), [0, 255]);
}

#[test]
fn preserves_cutout_coverage_and_color_in_mip_levels() {
    let leaves =
        RgbaImage::from_fn(16, 16, |x, y| Rgba(if (x + y) % 4 == 0 { [40, 200, 40, 255] } else { [0; 4] }));
    let atlas = Atlas::build(&[leaves], None, None).unwrap();
    for (level, size) in atlas.mip_levels(Albedo).unwrap().iter().zip([16, 8, 4, 2]) {
        let texels: Vec<_> = (0..size * size).map(|index| level[(index % size, index / size)].0).collect();
        assert!(texels.iter().all(|texel| texel[..3] == [40, 200, 40]));
        assert_eq!(texels.iter().filter(|texel| texel[3] >= 128).count() * 4, texels.len());
    }
}

#[test]
fn preserves_translucency_and_specular_categories_in_mip_levels() {
    let specular = RgbaImage::from_fn(16, 16, |x, y| {
        Rgba(if x % 2 + y % 2 == 0 { [0, 230, 0, 255] } else { [100, 10, 0, 0] })
    });
    let atlas = Atlas::build(&[create_solid_tile(16, [9, 9, 9, 100])], None, Some(&[specular])).unwrap();
    assert_eq!(atlas.mip_levels(Albedo).unwrap()[4][(0, 0)], Rgba([9, 9, 9, 100]));
    assert_eq!(atlas.mip_levels(Specular).unwrap()[1][(0, 0)], Rgba([75, 10, 0, 0]));
}

#[test]
fn rejects_invalid_layers() {
    let build_error = |albedo: &[RgbaImage], normals| Atlas::build(albedo, normals, None).unwrap_err();
    assert_eq!(
        build_error(&[RgbaImage::new(16, 32)], None),
        AtlasError::NotSquare { layer: 0, width: 16, height: 32 }
    );
    assert_eq!(
        build_error(&[create_solid_tile(1, [0; 4])], Some(&[])),
        AtlasError::LayerCount { map: Normals, actual: 0, expected: 1 }
    );
    let mut tiles = vec![create_solid_tile(1, [0; 4]); 256];
    tiles.push(create_solid_tile(1024, [0; 4]));
    assert_eq!(build_error(&tiles, None), AtlasError::TooLarge { layer_count: 257, tile_size: 1024 });
}
