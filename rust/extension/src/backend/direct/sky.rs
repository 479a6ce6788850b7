//! The sky, the clouds and the weather, which are built-in meshes that move with the camera.

use std::sync::Arc;

use gdiris_direct_codegen::DirectPlan;
use gdiris_pack::Diagnostic;
use gdiris_pack::plan::GeometryKind;
use gdiris_scene::material::ExtractedMaterial;
use gdiris_scene::mesh::SurfaceData;
use gdiris_shell::{ShaderVariantKey, list_sky_parameters};
use gdiris_world::{SkyDraw, sky};
use glam::Affine3A;
use godot::classes::ImageTexture;
use godot::prelude::*;

use super::materials::{DirectMaterial, DirectMaterials};
use super::meshes::{GpuSurface, upload_surfaces};
use super::pipelines::{PipelineCache, PipelineKey};
use super::queue::{DrawItem, DrawQueue};
use crate::convert::{to_godot_image, to_handle};

struct SkyPart {
    kind: GeometryKind,
    material: DirectMaterial,
    surface: Arc<GpuSurface>,
    _texture: Option<Gd<ImageTexture>>,
}

pub struct Sky(Vec<SkyPart>);

pub fn request_pipelines(plan: &DirectPlan, pipelines: &mut PipelineCache) {
    for (index, draw) in
        plan.draws.iter().enumerate().filter(|(_, draw)| sky::KINDS.contains(&draw.draw.kind))
    {
        let variant = ShaderVariantKey::from_material(&ExtractedMaterial::new_sky(draw.draw.kind, None));
        pipelines.request(PipelineKey::new(index, variant));
    }
}

impl Sky {
    pub fn new(plan: &DirectPlan, materials: &mut DirectMaterials) -> Result<Self, Diagnostic> {
        let mut parts = Vec::new();
        for kind in
            sky::KINDS.into_iter().filter(|&kind| plan.draws.iter().any(|draw| draw.draw.kind == kind))
        {
            let texture = sky::create_texture(kind)
                .and_then(|pixels| ImageTexture::create_from_image(&to_godot_image(&pixels)?));
            let extracted = ExtractedMaterial::new_sky(
                kind,
                texture.as_ref().map(|texture| to_handle(texture.get_rid())),
            );
            let mut material = DirectMaterial::default();
            materials.update_material(&mut material, &extracted)?;
            let mut mesh = upload_surfaces(
                &[SurfaceData::encode(&sky::build_mesh(kind, &plan.plan().settings).into())],
                plan.needs_corner_lists(),
            );
            if let Some(surface) = mesh.pop().flatten() {
                parts.push(SkyPart { kind, material, surface, _texture: texture });
            }
        }
        Ok(Self(parts))
    }

    /// Queues the parts that `draws` lists.
    pub fn queue_draws<'a>(&'a mut self, draws: &[SkyDraw], plan: &DirectPlan, queue: &mut DrawQueue<'a>) {
        for part in &mut self.0 {
            let Some(draw) = draws.iter().find(|draw| draw.kind == part.kind) else { continue };
            for material in &mut part.material.draws {
                let mut data = material.data.clone();
                plan.shell_layout.write_parameters(&list_sky_parameters(draw), &mut data);
                material.update(data, material.binding.variant);
                queue.push(DrawItem::new(material, &part.surface, Affine3A::from_mat4(draw.transform)));
            }
        }
    }
}
