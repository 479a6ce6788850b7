//! The sky, the clouds and the weather, which are built-in meshes that move with the camera.

use gdiris_pack::Diagnostic;
use gdiris_pack::plan::GeometryKind;
use gdiris_scene::material::ExtractedMaterial;
use gdiris_scene::mesh::SurfaceData;
use gdiris_shell::list_sky_parameters;
use gdiris_viewport_codegen::{BatchPlan, DrawId};
use gdiris_world::{SkyDraw, sky};
use glam::Affine3A;
use godot::classes::{ImageTexture, RenderingServer};
use godot::prelude::*;

use super::material_parameters::set_changed_parameters;
use super::materials::{MaterialId, PackMaterials};
use crate::backend::proxy::{create_instance, upload_surfaces};
use crate::convert::{to_godot_image, to_handle, to_transform};
use crate::rid::ServerRid;

/// Godot would cull a part by the position of its instance, but the shell moves it to the camera.
const UNBOUNDED: Aabb = Aabb { position: Vector3::splat(-1e9), size: Vector3::splat(2e9) };

struct SkyPart {
    kind: GeometryKind,
    draw: DrawId,
    /// `None` while it is hidden.
    applied: Option<SkyDraw>,
    instance: ServerRid,
    _mesh: ServerRid,
    _texture: Option<Gd<ImageTexture>>,
}

pub struct Sky(Vec<SkyPart>);

impl Sky {
    pub fn new(plan: &BatchPlan, scenario: Rid, materials: &mut PackMaterials) -> Result<Self, Diagnostic> {
        let mut server = RenderingServer::singleton();
        let mut parts = Vec::new();
        for kind in sky::KINDS.into_iter().filter(|&kind| plan.draws().any(|draw| draw.draw.kind == kind)) {
            let texture = sky::create_texture(kind)
                .and_then(|pixels| ImageTexture::create_from_image(&to_godot_image(&pixels)?));
            let id = MaterialId::Sky(kind);
            materials.set_material(
                id,
                &ExtractedMaterial::new_sky(
                    kind,
                    texture.as_ref().map(|texture| to_handle(texture.get_rid())),
                ),
            )?;
            let material = materials.get(id).expect("the material was just set");
            for (draw, server_material) in &material.draws {
                let mesh = upload_surfaces(&[SurfaceData::encode(
                    &sky::build_mesh(kind, &plan.plan().settings).into(),
                )]);
                let instance = create_instance(mesh.0, scenario, plan.draw_layer_mask(*draw));
                server.instance_geometry_set_material_override(instance.0, server_material.0);
                server.instance_set_custom_aabb(instance.0, UNBOUNDED);
                server.instance_set_visible(instance.0, false);
                parts.push(SkyPart {
                    kind,
                    draw: *draw,
                    applied: None,
                    instance,
                    _mesh: mesh,
                    _texture: texture.clone(),
                });
            }
        }
        Ok(Self(parts))
    }

    /// Shows the parts that `draws` lists, and returns their draws.
    pub fn update(&mut self, draws: &[SkyDraw], materials: &PackMaterials) -> Vec<DrawId> {
        let mut server = RenderingServer::singleton();
        for part in &mut self.0 {
            let current = draws.iter().find(|draw| draw.kind == part.kind).copied();
            if std::mem::replace(&mut part.applied, current) == current {
                continue;
            }
            server.instance_set_visible(part.instance.0, current.is_some());
            if let Some((draw, material)) = current.zip(materials.get(MaterialId::Sky(part.kind))) {
                server.instance_set_transform(
                    part.instance.0,
                    to_transform(Affine3A::from_mat4(draw.transform)),
                );
                set_changed_parameters(material.draws[0].1.0, &list_sky_parameters(&draw), &Vec::new());
            }
        }
        self.0.iter().filter(|part| part.applied.is_some()).map(|part| part.draw).collect()
    }
}
