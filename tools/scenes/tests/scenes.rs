//! Tests the properties of generated scenes that renderers depend on.

use gdiris_scenes::{Layer, compute_tangent, find_scene_script, generate_scene, list_scene_names};
use glam::Vec3;

#[test]
fn aligns_every_triangle_with_its_normal_and_derived_tangent() {
    for mesh in list_scene_names()
        .filter(|name| find_scene_script(name).is_none())
        .flat_map(|name| generate_scene(name).unwrap().meshes)
    {
        for triangle in mesh.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]);
            let edges = [b.position - a.position, c.position - a.position];
            let uv_deltas = [b.uv - a.uv, c.uv - a.uv];
            let area = uv_deltas[0].perp_dot(uv_deltas[1]);
            let tangent = (edges[0] * uv_deltas[1].y - edges[1] * uv_deltas[0].y) / area;
            let bitangent = (edges[1] * uv_deltas[0].x - edges[0] * uv_deltas[1].x) / area;
            let actual = [edges[0].cross(edges[1]), tangent, bitangent].map(Vec3::normalize);
            let expected = [a.normal, compute_tangent(a.normal), compute_tangent(a.normal).cross(a.normal)];
            assert_eq!(area.abs(), 1.0, "each quad must cover UV 0 to 1");
            assert!(
                actual.iter().zip(expected).all(|(actual, expected)| actual.abs_diff_eq(expected, 1e-4)),
                "{a:?}"
            );
        }
    }
}

#[test]
fn generates_scene_deterministically() {
    assert!(generate_scene("stage").unwrap().meshes == generate_scene("stage").unwrap().meshes);
}

#[test]
fn assigns_stage_blocks_to_their_layers() {
    let stage = generate_scene("stage").unwrap();
    for (name, layer) in [
        ("minecraft:gold_block", Layer::Solid),
        ("minecraft:stone_bricks", Layer::Solid),
        ("minecraft:tall_grass:half=upper", Layer::Cutout),
        ("minecraft:torch", Layer::Cutout),
        ("minecraft:glass", Layer::Translucent),
        ("minecraft:red_stained_glass", Layer::Translucent),
        ("minecraft:water:level=0", Layer::Translucent),
    ] {
        let mut vertices =
            stage.meshes.iter().filter(|mesh| mesh.layer == layer).flat_map(|mesh| &mesh.vertices);
        assert!(vertices.any(|vertex| stage.blocks[usize::from(vertex.block)] == name), "{name}");
    }
}

#[test]
fn exports_non_interleaved_arrays_with_clockwise_winding() {
    let directory = tempfile::tempdir().unwrap();
    generate_scene("probe").unwrap().export(directory.path()).unwrap();
    let read = |name| std::fs::read(directory.path().join(name)).unwrap();
    let manifest: serde_json::Value = serde_json::from_slice(&read("scene.json")).unwrap();
    let expected =
        serde_json::json!({ "layer": "cutout", "origin": [0.0, 64.0, 0.0], "vertices": 4, "indices": 6 });
    assert_eq!(manifest["meshes"][1], expected);

    // The floor and the cube come first. A quad is 264 bytes: four vertices of 60 bytes and six indices.
    let bytes = read("meshes.bin");
    let (words, _) = bytes[(33 * 33 + 6) * 264..][..264].as_chunks::<4>();
    let floats: Vec<_> = words.iter().copied().map(f32::from_le_bytes).collect();
    assert_eq!(floats[..3], [-8.0, 2.0, -8.0]);
    assert_eq!(floats[32..34], [2.0, 3.0]);
    assert_eq!(words[56], [0, 255, 255, 255]);
    assert_eq!(words[60..].iter().copied().map(i32::from_le_bytes).collect::<Vec<_>>(), [0, 2, 1, 2, 0, 3]);
}
