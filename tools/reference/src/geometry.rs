//! The GPU meshes and textures of a scene and its sky, with frustum culling and depth sorting.

use std::collections::BTreeMap;

use anyhow::Result;
use gdiris_pack::FramePlan;
use gdiris_pack::plan::{GeometryKind, SurfaceMap};
use gdiris_scenes::{Layer, Scene};
use gdiris_world::atlas::get_default_texel;
use gdiris_world::{Atlas, sky};
use glam::{DVec3, Mat4, Vec3, Vec4};
use image::RgbaImage;

use crate::mesh::{Mesh, TerrainConverter};
use crate::texture::Texture;

/// The margin, in blocks, that is added to bounding boxes because vertex programs may displace vertices.
const CULL_MARGIN: f32 = 1.0;

const MAPS: [SurfaceMap; 3] = [SurfaceMap::Albedo, SurfaceMap::Normals, SurfaceMap::Specular];

/// A texture for each of [`MAPS`].
pub(crate) struct SurfaceTextures([Texture; 3]);

impl SurfaceTextures {
    fn new<'a>(get_levels: impl Fn(SurfaceMap) -> Option<&'a [RgbaImage]>) -> Result<Self> {
        let [albedo, normals, specular] = MAPS.map(|map| match get_levels(map) {
            Some(levels) => Texture::from_images(levels),
            None => Texture::from_images(&[RgbaImage::from_pixel(1, 1, get_default_texel(map).into())]),
        });
        Ok(Self([albedo?, normals?, specular?]))
    }

    pub fn texture(&self, map: SurfaceMap) -> &Texture {
        &self.0[map as usize]
    }
}

struct Chunk {
    kind: GeometryKind,
    origin: Vec3,
    mesh: Mesh,
}

pub(crate) struct Geometry {
    pub atlas: SurfaceTextures,
    pub sky: BTreeMap<GeometryKind, (Mesh, SurfaceTextures)>,
    pub quad: Mesh,
    chunks: Vec<Chunk>,
}

/// The culling volume of a pass.
pub(crate) struct Frustum {
    pub camera_position: DVec3,
    /// Transforms player space to clip space.
    pub to_clip: Mat4,
    /// The half extent of an axis-aligned cube around the camera that also belongs to the volume.
    pub unculled_distance: Option<f32>,
}

impl Frustum {
    fn intersects_box(&self, center: Vec3, half_size: Vec3) -> bool {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.to_clip.row(row));
        let is_inside =
            |plane: Vec4| plane.dot(center.extend(1.0)) + plane.truncate().abs().dot(half_size) >= 0.0;
        self.unculled_distance.is_some_and(|distance| (center.abs() - half_size).max_element() < distance)
            || [w + x, w - x, w + y, w - y, w + z, w - z].into_iter().all(is_inside)
    }
}

impl Geometry {
    pub fn new(plan: &FramePlan, scene: &Scene) -> Result<Self> {
        let [albedo, normals, specular] = scene.tiles.layers();
        let atlas = Atlas::build(&albedo, Some(&normals), Some(&specular))?;
        let converter = TerrainConverter::new(plan, &atlas, &scene.blocks);
        let upload_chunk = |mesh: &gdiris_scenes::Mesh| {
            let kind = match mesh.layer {
                Layer::Solid => GeometryKind::TerrainSolid,
                Layer::Cutout => GeometryKind::TerrainCutout,
                Layer::Translucent => GeometryKind::TerrainTranslucent,
            };
            Chunk { kind, origin: mesh.origin, mesh: converter.upload(mesh) }
        };
        let upload_sky_part = |kind| {
            let albedo = sky::create_texture(kind).map(|image| [image]);
            let surface = SurfaceTextures::new(|map| {
                albedo.as_ref().filter(|_| map == SurfaceMap::Albedo).map(|levels| &levels[..])
            })?;
            Ok((kind, (Mesh::from_sky_mesh(&sky::build_mesh(kind, &plan.settings)), surface)))
        };
        Ok(Self {
            atlas: SurfaceTextures::new(|map| atlas.mip_levels(map))?,
            sky: sky::KINDS.into_iter().map(upload_sky_part).collect::<Result<_>>()?,
            quad: Mesh::new_full_screen_quad(),
            chunks: scene.meshes.iter().map(upload_chunk).collect(),
        })
    }

    /// Returns the terrain meshes of `kind` that intersect `frustum`, each with its origin in player space. Translucent
    /// terrain is sorted back to front, and other terrain front to back.
    pub fn collect_visible_meshes(&self, kind: GeometryKind, frustum: &Frustum) -> Vec<(Vec3, &Mesh)> {
        let chunks = self.chunks.iter().filter(|chunk| chunk.kind == kind);
        let mut meshes: Vec<_> = chunks
            .map(|chunk| ((chunk.origin.as_dvec3() - frustum.camera_position).as_vec3(), &chunk.mesh))
            .collect();
        let compute_center =
            |&(origin, mesh): &(Vec3, &Mesh)| origin + mesh.bounds[0].midpoint(mesh.bounds[1]);
        meshes.retain(|entry @ (_, mesh)| {
            frustum
                .intersects_box(compute_center(entry), (mesh.bounds[1] - mesh.bounds[0]) / 2.0 + CULL_MARGIN)
        });
        meshes.sort_by(|a, b| {
            compute_center(a).length_squared().total_cmp(&compute_center(b).length_squared())
        });
        if kind == GeometryKind::TerrainTranslucent {
            meshes.reverse();
        }
        meshes
    }

    pub fn mesh_bytes(&self) -> u64 {
        let sky = self.sky.values().map(|(mesh, _)| mesh);
        self.chunks.iter().map(|chunk| &chunk.mesh).chain(sky).map(|mesh| mesh.bytes).sum()
    }

    pub fn texture_bytes(&self) -> u64 {
        let surfaces = self.sky.values().map(|(_, surface)| surface).chain([&self.atlas]);
        surfaces.flat_map(|surface| &surface.0).map(Texture::size_in_bytes).sum()
    }
}
