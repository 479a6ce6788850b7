//! Sorts a frame's visible surfaces, and merges consecutive ones into instanced draw calls.

use std::ops::Range;
use std::sync::Arc;

use gdiris_direct_codegen::{DirectPlan, InstanceRecord};
use gdiris_pack::Diagnostic;
use gdiris_pack::plan::GeometryStage;
use gdiris_scene::ExtractedView;
use gdiris_scene::culling::FrameVolumes;
use gdiris_scene::sorting::DrawOrder;
use glam::{Affine3A, Mat4, Vec4};
use godot::prelude::*;

use super::copies::Copies;
use super::materials::MaterialDraw;
use super::meshes::GpuSurface;
use super::pipelines::{PipelineCache, PipelineKey};
use super::renderer::{DrawCall, FramePacket, IndirectCommand};

/// One surface of one instance, in one draw.
pub struct DrawItem<'a> {
    material: &'a MaterialDraw,
    surface: &'a Arc<GpuSurface>,
    /// An index into [`GpuSurface::levels`].
    pub level: usize,
    /// With the index of the surface in its mesh.
    pub copies: Option<(&'a Arc<Copies>, usize)>,
    pub record: InstanceRecord,
    pub skeleton: Option<Rid>,
    pub order: DrawOrder,
}

impl<'a> DrawItem<'a> {
    pub fn new(material: &'a MaterialDraw, surface: &'a Arc<GpuSurface>, transform: Affine3A) -> Self {
        Self {
            material,
            surface,
            level: 0,
            copies: None,
            record: InstanceRecord { transform, first_weight: 0 },
            skeleton: None,
            order: DrawOrder { draw_index: material.draw_index, surface: surface.id, ..DrawOrder::default() },
        }
    }

    fn is_mirrored(&self) -> bool {
        self.record.transform.matrix3.determinant() < 0.0
    }

    fn to_pipeline_key(&self) -> PipelineKey {
        let mut key = PipelineKey::new(self.material.draw_index, self.material.binding.variant);
        key.is_mirrored = self.is_mirrored();
        key.primitive = self.surface.primitive;
        key
    }

    /// Appends an indirect draw command for each range of triangles that may face the camera. Returns `None` if the
    /// surface has to be drawn whole.
    fn push_facing_commands(
        &self,
        view: &ExtractedView,
        commands: &mut Vec<IndirectCommand>,
    ) -> Option<Range<usize>> {
        let (groups, _) = self.surface.facing.as_ref()?;
        let is_perspective = view.camera.projection.w_axis.w == 0.0;
        if !self.material.allows_facing_culling || self.level > 0 || self.copies.is_some() || !is_perspective
        {
            return None;
        }
        let inverse = self.record.transform.inverse();
        let meter = inverse
            .matrix3
            .x_axis
            .length()
            .max(inverse.matrix3.y_axis.length())
            .max(inverse.matrix3.z_axis.length());
        let eye = Some(inverse.transform_point3(view.transform.translation.into()))
            .filter(|eye| eye.is_finite())?;
        let first_command = commands.len();
        commands.extend(
            groups
                .select_ranges(eye, self.surface.bounds, meter)
                .map(|range| [3 * (range.end - range.start), 1, 3 * range.start, 0, 0]),
        );
        Some(first_command..commands.len())
    }

    /// Whether one draw call can draw both items.
    fn can_merge(&self, other: &Self) -> bool {
        std::ptr::eq(self.material, other.material)
            && self.surface.id == other.surface.id
            && self.level == other.level
            && self.copies.is_none()
            && other.copies.is_none()
            && self.is_mirrored() == other.is_mirrored()
    }
}

pub struct DrawQueue<'a> {
    pub plan: &'a DirectPlan,
    pub view: &'a ExtractedView,
    pub volumes: FrameVolumes,
    items: Vec<DrawItem<'a>>,
    records: Vec<Vec4>,
}

impl<'a> DrawQueue<'a> {
    /// `shadow_view` is `shadowModelView`.
    pub fn new(plan: &'a DirectPlan, view: &'a ExtractedView, shadow_view: Mat4) -> Self {
        let shadow = plan
            .draws
            .iter()
            .any(|draw| draw.stage.is_shadow())
            .then(|| (&plan.plan().settings.shadow, shadow_view));
        // Index 0 of the record buffer stands for no data.
        Self {
            plan,
            view,
            volumes: FrameVolumes::new(view, shadow),
            items: Vec::new(),
            records: vec![Vec4::ZERO],
        }
    }

    /// Stores blend shape `weights`, and returns their [`InstanceRecord::first_weight`].
    pub fn push_weights(&mut self, weights: &[f32]) -> u32 {
        let first_index = if weights.is_empty() { 0 } else { self.records.len() as u32 };
        for chunk in weights.chunks(4) {
            self.records.push(Vec4::from_array(std::array::from_fn(|index| {
                chunk.get(index).copied().unwrap_or(0.0)
            })));
        }
        first_index
    }

    pub fn push(&mut self, item: DrawItem<'a>) {
        self.items.push(item);
    }

    /// Compiles the pipelines that the items need and lack, and returns the draw calls.
    pub fn finish(self, pipelines: &mut PipelineCache) -> Result<FramePacket, Diagnostic> {
        let Self { plan, view, items, records, .. } = self;
        let mut sorted: Vec<_> = items.iter().collect();
        sorted.sort_by_cached_key(|item| {
            let draw = &plan.draws[item.material.draw_index];
            let is_ordered = draw.stage == GeometryStage::Translucent;
            (draw.node_index, item.order.to_sort_key(is_ordered, is_ordered || draw.is_blended()))
        });
        let batches: Vec<_> = sorted.chunk_by(|first, second| first.can_merge(second)).collect();
        let mut batch_pipelines: Vec<_> =
            batches.iter().map(|batch| pipelines.request(batch[0].to_pipeline_key())).collect();
        pipelines.compile_requested()?;

        let mut frame = FramePacket { records, ..FramePacket::default() };
        frame.stages.resize_with(plan.graph.geometry_nodes.len(), Vec::new);
        for (batch, pipeline) in batches.into_iter().zip(&mut batch_pipelines) {
            let first = batch[0];
            let pipeline = pipeline.or_else(|| pipelines.request(first.to_pipeline_key()));
            let draw_index = first.material.draw_index;
            let commands =
                if batch.len() == 1 { first.push_facing_commands(view, &mut frame.commands) } else { None };
            frame.stages[plan.draws[draw_index].node_index].push(DrawCall {
                draw_index,
                pipeline: pipeline.expect("every requested pipeline was compiled"),
                material: first.material.binding.clone(),
                surface: first.surface.clone(),
                level: first.level,
                copies: first.copies.map(|(copies, surface_index)| (copies.clone(), surface_index)),
                first_record: frame.records.len() as u32,
                instance_count: batch.len() as u32,
                commands,
            });
            for item in batch {
                if let Some(skeleton) = item.skeleton {
                    frame.skinned_records.entry(skeleton).or_default().push(frame.records.len());
                }
                frame.records.extend(item.record.to_vectors());
            }
        }
        Ok(frame)
    }
}
