//! The server meshes that proxies draw: the game's own, or tessellated copies of them.

use std::cell::OnceCell;

use gdiris_scene::mesh::{ExtractedMesh, SurfaceData};
use gdiris_scene::tessellation::Tessellation;
use gdiris_scene::{MeshKey, WeakCache};
use godot::classes::RenderingServer;
use godot::classes::mesh::PrimitiveType;
use godot::prelude::*;

use crate::convert::{to_aabb, to_rid};
use crate::rid::{ServerRid, query_render_thread};

/// Each surface of a mesh as a mesh of its own, created on first use.
#[derive(Default)]
pub struct SplitSurfaces(OnceCell<Vec<ServerRid>>);

/// A mesh as one proxy draws it.
pub struct ProxyMesh {
    original: Rid,
    pub tessellation: Tessellation<ServerRid>,
    surface_count: usize,
    split_surfaces: std::rc::Rc<SplitSurfaces>,
}

impl ProxyMesh {
    pub fn rid(&self) -> Rid {
        self.tessellation.as_ref().map_or(self.original, |tessellated| tessellated.mesh.0)
    }

    /// One mesh for each surface.
    pub fn list_surface_meshes(&self) -> Vec<Rid> {
        let mesh = self.rid();
        if self.surface_count == 1 {
            return vec![mesh];
        }
        let copy_surface = |index: usize| {
            let copy = ServerRid(RenderingServer::singleton().mesh_create());
            let rid = copy.0;
            query_render_thread(move || {
                let mut server = RenderingServer::singleton();
                let mut surface = server.mesh_get_surface(mesh, index as i32);
                surface.remove("blend_shape_data");
                server.mesh_add_surface(rid, &surface);
                Some(())
            });
            copy
        };
        let copies =
            self.split_surfaces.0.get_or_init(|| (0..self.surface_count).map(copy_surface).collect());
        copies.iter().map(|copy| copy.0).collect()
    }
}

#[derive(Default)]
pub struct ProxyMeshes {
    split_surfaces: WeakCache<(MeshKey, Rid), SplitSurfaces>,
}

impl ProxyMeshes {
    pub fn create_proxy_mesh(
        &mut self,
        key: MeshKey,
        mesh: &ExtractedMesh,
        tessellation: Tessellation<ServerRid>,
    ) -> ProxyMesh {
        let original = to_rid(mesh.handle);
        let cache_key = (key, tessellation.as_ref().map_or(original, |tessellated| tessellated.mesh.0));
        let split_surfaces = self
            .split_surfaces
            .get(&cache_key)
            .unwrap_or_else(|| self.split_surfaces.insert(cache_key, SplitSurfaces::default()));
        ProxyMesh { original, tessellation, surface_count: mesh.surface_count, split_surfaces }
    }
}

pub fn upload_surfaces(surfaces: &[SurfaceData]) -> ServerRid {
    let mut server = RenderingServer::singleton();
    let mesh = ServerRid(server.mesh_create());
    for surface in surfaces {
        let mut fields = VarDictionary::new();
        fields.set("primitive", &PrimitiveType::TRIANGLES.to_variant());
        fields.set("format", surface.format.cast_signed());
        fields.set("vertex_count", surface.vertex_count as i64);
        fields.set("index_count", surface.index_count as i64);
        fields.set("aabb", to_aabb(surface.bounds));
        for (name, bytes) in [
            ("vertex_data", &surface.vertex_data),
            ("attribute_data", &surface.attribute_data),
            ("index_data", &surface.index_data),
        ] {
            fields.set(name, &PackedByteArray::from(bytes.as_slice()));
        }
        server.mesh_add_surface(mesh.0, &fields);
    }
    mesh
}
