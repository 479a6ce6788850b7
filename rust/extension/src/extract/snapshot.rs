//! The properties of a geometry node that are compared when it may have changed. Those of a mesh instance or a sprite
//! must also be listed in `property_watcher/getters.rs`.

use std::hash::BuildHasher;

use gdiris_scene::{DrawSettings, MultiMeshFormat, ShadowCasting};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{GeometryInstance3D, Material, Mesh, SpriteBase3D, Texture2D};
use godot::obj::EngineEnum;
use godot::prelude::*;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::materials::{MaterialSource, SpriteMaterial};
use super::node_kind::NodeKind;
use crate::convert::{to_bounds, to_rgba};

/// One for each surface.
pub type MaterialSources = SmallVec<MaterialSource, 1>;

#[derive(PartialEq)]
pub enum GeometrySource {
    Mesh { mesh: Gd<Mesh>, skeleton: Option<Rid> },
    MultiMesh { mesh: Gd<Mesh>, multimesh: Rid, format: MultiMeshFormat },
    Server { mesh: Rid, revision: u64 },
    Particles { particles: Rid, amount: u32, meshes: Vec<Gd<Mesh>> },
}

#[derive(PartialEq)]
pub struct NodeSnapshot {
    pub geometry: GeometrySource,
    pub materials: MaterialSources,
    pub overlay: Option<Gd<Material>>,
    pub transparency: f32,
    pub settings: DrawSettings,
}

impl NodeSnapshot {
    /// `None` if the node has no geometry that a pack can draw.
    pub fn from_node(kind: &NodeKind, is_visible: bool) -> Option<Self> {
        let node = kind.as_geometry_instance()?;
        let (geometry, materials) = read_geometry(kind, node)?;
        let settings = DrawSettings {
            is_visible,
            shadow_casting: to_shadow_casting(node.get_cast_shadows_setting()),
            visibility_range: [node.get_visibility_range_begin(), node.get_visibility_range_end()],
            cull_margin: node.get_extra_cull_margin(),
            custom_bounds: to_bounds(node.get_custom_aabb()),
            lod_bias: node.get_lod_bias(),
            sorting_offset: node.get_sorting_offset(),
            sorts_by_bounds_center: node.is_sorting_use_aabb_center(),
        };
        Some(Self {
            geometry,
            materials,
            overlay: node.get_material_overlay(),
            transparency: node.get_transparency(),
            settings,
        })
    }
}

/// `setting` is the `ShadowCastingSetting` of a node or of the server.
pub fn to_shadow_casting(setting: impl EngineEnum) -> ShadowCasting {
    match setting.ord() {
        0 => ShadowCasting::Off,
        2 => ShadowCasting::DoubleSided,
        3 => ShadowCasting::ShadowsOnly,
        _ => ShadowCasting::On,
    }
}

pub fn read_mesh_materials(mesh: &Gd<Mesh>, material_override: Option<Gd<Material>>) -> MaterialSources {
    let read = |index| {
        MaterialSource::Material(material_override.clone().or_else(|| mesh.surface_get_material(index)))
    };
    (0..mesh.get_surface_count()).map(read).collect()
}

fn read_geometry(
    kind: &NodeKind,
    geometry: &GeometryInstance3D,
) -> Option<(GeometrySource, MaterialSources)> {
    let read_materials = |mesh: &Gd<Mesh>| read_mesh_materials(mesh, geometry.get_material_override());
    let read_multimesh = |mesh: Gd<Mesh>, multimesh, format| {
        let materials = read_materials(&mesh);
        Some((GeometrySource::MultiMesh { mesh, multimesh, format }, materials))
    };
    match kind {
        NodeKind::Mesh(node) => {
            let mesh = node.get_mesh()?;
            let surfaces = 0..node.get_surface_override_material_count();
            let materials =
                surfaces.map(|index| MaterialSource::Material(node.get_active_material(index))).collect();
            let skeleton = node.get_skin_reference().map(|skin| skin.get_skeleton());
            Some((GeometrySource::Mesh { mesh, skeleton }, materials))
        }
        NodeKind::Csg(node) => {
            let mesh = node.get_meshes().get(1)?.try_to().ok()?;
            let materials = read_materials(&mesh);
            Some((GeometrySource::Mesh { mesh, skeleton: None }, materials))
        }
        NodeKind::MultiMesh(node) => {
            let multimesh = node.get_multimesh()?;
            let format = MultiMeshFormat {
                instance_count: multimesh.get_instance_count().cast_unsigned(),
                has_2d_transforms: multimesh.get_transform_format() == TransformFormat::TRANSFORM_2D,
                has_colors: multimesh.is_using_colors(),
                has_custom_data: multimesh.is_using_custom_data(),
            };
            read_multimesh(multimesh.get_mesh()?, multimesh.get_rid(), format)
        }
        NodeKind::CpuParticles(node) => {
            let instance_count = node.get_amount().cast_unsigned();
            let format = MultiMeshFormat {
                instance_count,
                has_2d_transforms: false,
                has_colors: true,
                has_custom_data: true,
            };
            read_multimesh(node.get_mesh()?, node.get_base(), format)
        }
        NodeKind::GpuParticles(node) => {
            // Their buffer cannot be copied, so one material has to serve all their draw passes.
            let meshes: Vec<_> =
                (0..node.get_draw_passes()).filter_map(|pass| node.get_draw_pass_mesh(pass)).collect();
            let mut materials: MaterialSources = meshes.iter().flat_map(read_materials).collect();
            materials.dedup();
            let amount = node.get_amount().cast_unsigned();
            (materials.len() == 1).then(|| {
                (GeometrySource::Particles { particles: node.get_base(), amount, meshes }, materials)
            })
        }
        NodeKind::Sprite(node) => {
            let region = if node.is_region_enabled() { node.get_region_rect() } else { Rect2::default() };
            let frame =
                Vector2::from_array([node.get_hframes(), node.get_vframes()].map(|count| count as f32));
            let cell = [region.position, region.size, frame, node.get_frame_coords().to_vector2()];
            read_sprite(node, node.get_texture()?, cell)
        }
        NodeKind::AnimatedSprite(node) => {
            let animation = node.get_animation();
            let frames = node.get_sprite_frames().filter(|frames| frames.has_animation(&animation))?;
            read_sprite(node, frames.get_frame_texture(&animation, node.get_frame())?, [Vector2::ZERO; 4])
        }
        NodeKind::ServerInstance(node) => {
            let instance = node.bind();
            let material_override = geometry.get_material_override();
            let materials = instance.list_materials().into_iter();
            let sources =
                materials.map(|material| MaterialSource::Material(material_override.clone().or(material)));
            instance
                .mesh
                .is_valid()
                .then(|| (GeometrySource::Server { mesh: instance.mesh, revision: 0 }, sources.collect()))
        }
        NodeKind::GridMap(_) | NodeKind::Light(_) | NodeKind::Other(_) => None,
    }
}

/// `cell` holds the properties that select the part of `texture` that the sprite shows.
fn read_sprite(
    node: &SpriteBase3D,
    texture: Gd<Texture2D>,
    cell: [Vector2; 4],
) -> Option<(GeometrySource, MaterialSources)> {
    let bounds = node.get_aabb();
    let revision = FxBuildHasher.hash_one((
        texture.instance_id(),
        cell.map(|vector| vector.to_array().map(f32::to_bits)),
        [bounds.position, bounds.size].map(|vector| vector.to_array().map(f32::to_bits)),
        to_rgba(node.get_modulate()).to_array().map(f32::to_bits),
        [node.is_flipped_h(), node.is_flipped_v()],
    ));
    let material = match node.get_material_override() {
        Some(material) => MaterialSource::Material(Some(material)),
        None => MaterialSource::Sprite(SpriteMaterial::from_node(node, texture).into()),
    };
    let base = node.get_base();
    base.is_valid().then(|| (GeometrySource::Server { mesh: base, revision }, SmallVec::from([material])))
}
