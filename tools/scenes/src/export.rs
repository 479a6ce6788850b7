//! Exports a scene in the format that the Godot demo loads.
//!
//! `scene.json` lists the blocks, views and meshes, and three PNG files contain the tiles. For each mesh in order,
//! `meshes.bin` contains these non-interleaved little-endian arrays: positions and normals (3 floats each), UV and UV2
//! (2 floats each), colours (4 floats), `CUSTOM0` (4 bytes), and 32-bit indices in Godot's clockwise winding order.

use std::path::Path;
use std::{fs, io};

use serde_json::json;

use crate::{Mesh, Scene};

impl Scene {
    /// Writes the scene's files to `directory`, which is created if it does not exist.
    pub fn export(&self, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory)?;
        let tiles = &self.tiles;
        for (name, image) in
            [("albedo", &tiles.albedo), ("normals", &tiles.normals), ("specular", &tiles.specular)]
        {
            image.save(directory.join(name).with_extension("png")).map_err(io::Error::other)?;
        }
        let mut bytes = Vec::new();
        for mesh in &self.meshes {
            append_arrays(mesh, &mut bytes);
        }
        fs::write(directory.join("meshes.bin"), bytes)?;

        let meshes = self.meshes.iter().map(|Mesh { layer, origin, vertices, indices }| {
            json!({ "layer": layer, "origin": origin, "vertices": vertices.len(), "indices": indices.len() })
        });
        let manifest = json!({
            "blocks": self.blocks,
            "tiles": tiles.count(),
            "render_distance": self.views["default"].render_distance,
            "views": self.views,
            "meshes": meshes.collect::<Vec<_>>(),
        });
        fs::write(directory.join("scene.json"), manifest.to_string())
    }
}

fn append_arrays(mesh: &Mesh, bytes: &mut Vec<u8>) {
    let vertices = || mesh.vertices.iter();
    let floats = (vertices().flat_map(|vertex| vertex.position.to_array()))
        .chain(vertices().flat_map(|vertex| vertex.normal.to_array()))
        .chain(vertices().flat_map(|vertex| vertex.uv.to_array()))
        .chain(vertices().flat_map(|vertex| [vertex.tile, vertex.block].map(f32::from)))
        .chain(vertices().flat_map(|vertex| vertex.tint.map(|channel| f32::from(channel) / 255.0)));
    for float in floats {
        bytes.extend(float.to_le_bytes());
    }
    bytes.extend(vertices().flat_map(|vertex| vertex.light));
    let clockwise =
        mesh.indices.as_chunks::<3>().0.iter().flat_map(|triangle| [triangle[0], triangle[2], triangle[1]]);
    bytes.extend(clockwise.flat_map(u32::to_le_bytes));
}
