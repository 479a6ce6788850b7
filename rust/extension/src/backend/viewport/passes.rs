//! The SubViewports that draw the geometry passes. They are outside the scene tree, so their scenario, their parent
//! viewport and their activity are set in the `RenderingServer`.

use gdiris_pack::plan::ShadowSettings;
use gdiris_scene::ExtractedView;
use gdiris_viewport_codegen::{ActiveDrawMask, BatchPlan, DrawId, PASS_SHIFT};
use glam::{Affine3A, Mat4};
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Compositor, CompositorEffect, Environment, RenderingServer, SubViewport, World3D};
use godot::prelude::*;

use super::renderer::create_pass_effects;
use crate::backend::proxy::create_empty_environment;
use crate::convert::to_transform;
use crate::render::WeakExecutor;
use crate::rid::ServerRid;

/// The height of each viewport. It only sets the shape of the culling frustum: the attachments are sized separately.
const VIEWPORT_HEIGHT: i32 = 32;

/// What the passes that are not shadow passes draw.
#[derive(Clone, Copy, PartialEq)]
pub enum CullingMode {
    ViewFrustum,
    /// Everything that a shadow pass draws, which includes what is behind the camera.
    ShadowBox,
}

struct PassViewport {
    batch_index: usize,
    pass_index: usize,
    /// The layer of the batch's first draw.
    first_layer: u32,
    is_shadow: bool,
    viewport: Gd<SubViewport>,
    camera: ServerRid,
    compositor: Gd<Compositor>,
    _environment: Gd<Environment>,
}

pub struct PassViewports {
    /// The last pass comes first.
    passes: Vec<PassViewport>,
    /// By batch and draw.
    draw_masks: Vec<Vec<ActiveDrawMask>>,
    shadow: ShadowSettings,
}

impl PassViewports {
    /// The viewports start enabled and empty, so that one draw gives the renderer access to their buffers. They are inactive
    /// until [`Self::move_to_end_of_frame`].
    pub fn new(plan: &BatchPlan, executor: &WeakExecutor, world: &Gd<World3D>, mut parent: Gd<Node>) -> Self {
        let mut server = RenderingServer::singleton();
        let mut passes = Vec::new();
        for (batch_index, batch) in plan.batches.iter().enumerate().rev() {
            for pass_index in (0..batch.pass_count()).rev() {
                let viewport =
                    create_viewport(&format!("{:?}{batch_index}_{pass_index}", batch.stage), world);
                parent.add_child(&viewport);

                let mut compositor = Compositor::new_gd();
                compositor.set_compositor_effects(&create_pass_effects(
                    executor,
                    plan,
                    batch_index,
                    pass_index,
                ));
                let environment = create_empty_environment();
                let camera = ServerRid(server.camera_create());
                server.camera_set_cull_mask(camera.0, 0);
                server.camera_set_environment(camera.0, environment.get_rid());
                server.camera_set_compositor(camera.0, compositor.get_rid());
                server.viewport_attach_camera(viewport.get_viewport_rid(), camera.0);
                passes.push(PassViewport {
                    batch_index,
                    pass_index,
                    first_layer: plan.draw_layer_mask(DrawId { batch: batch_index, index: 0 }),
                    is_shadow: batch.stage.is_shadow(),
                    viewport,
                    camera,
                    compositor,
                    _environment: environment,
                });
            }
        }
        let draw_masks = plan.batches.iter().map(|batch| {
            (0..batch.draws.len())
                .map(|index| ActiveDrawMask::from_draw(index, &batch.draw_passes(index)))
                .collect()
        });
        Self { passes, draw_masks: draw_masks.collect(), shadow: plan.plan().settings.shadow.clone() }
    }

    /// Makes Godot draw the passes in order, after every other viewport below `game_viewport`, whose texture a material
    /// may show. Godot draws the children of a viewport in the order in which they were activated.
    pub fn move_to_end_of_frame(&self, game_viewport: Rid) {
        let mut server = RenderingServer::singleton();
        for pass in self.passes.iter().rev() {
            let viewport = pass.viewport.get_viewport_rid();
            server.viewport_set_parent_viewport(viewport, game_viewport);
            server.viewport_set_active(viewport, false);
            server.viewport_set_active(viewport, true);
        }
    }

    /// The mask of `draw` alone, with the passes that it needs.
    pub fn get_draw_mask(&self, draw: DrawId) -> ActiveDrawMask {
        self.draw_masks[draw.batch][draw.index]
    }

    /// Enables the passes that have draws, and places their cameras. Those only cull: the pack's programs transform
    /// the vertices.
    pub fn update(
        &mut self,
        view: &ExtractedView,
        shadow_view: Mat4,
        masks: &[ActiveDrawMask],
        mode: CullingMode,
    ) {
        for pass in &mut self.passes {
            let mask = masks[pass.batch_index];
            let is_drawn = mask.has_pass(pass.pass_index);
            pass.viewport.set_update_mode(if is_drawn { UpdateMode::ALWAYS } else { UpdateMode::DISABLED });
            if !is_drawn {
                continue;
            }
            let layers = mask.draw_bits() * pass.first_layer;
            RenderingServer::singleton()
                .camera_set_cull_mask(pass.camera.0, layers | (pass.pass_index as u32) << PASS_SHIFT);
            if pass.is_shadow || mode == CullingMode::ShadowBox {
                pass.cull_to_shadow_box(view, shadow_view, &self.shadow);
            } else {
                pass.cull_to_frustum(view);
            }
        }
    }

    pub fn disable_all(&mut self) {
        for pass in self.passes.iter_mut().filter(|pass| pass.viewport.is_instance_valid()) {
            pass.viewport.set_update_mode(UpdateMode::DISABLED);
        }
    }

    pub fn shadow_effect(&self) -> Option<Gd<CompositorEffect>> {
        self.passes.iter().find(|pass| pass.is_shadow)?.compositor.get_compositor_effects().front()
    }
}

impl Drop for PassViewports {
    fn drop(&mut self) {
        self.disable_all();
        // The render thread must have left the effects before they are freed.
        RenderingServer::singleton().force_sync();
    }
}

impl PassViewport {
    fn cull_to_shadow_box(&mut self, view: &ExtractedView, shadow_view: Mat4, shadow: &ShadowSettings) {
        let mut server = RenderingServer::singleton();
        let distance = view.compute_caster_distance(shadow);
        let transform = Affine3A::from_mat3_translation(
            view.compute_shadow_basis(shadow_view),
            view.transform.translation.into(),
        );
        server.camera_set_transform(self.camera.0, to_transform(transform));
        server.camera_set_orthogonal(self.camera.0, 2.0 * distance, -distance, distance);
        self.viewport
            .set_mesh_lod_threshold(view.lod_threshold * VIEWPORT_HEIGHT as f32 / shadow.resolution as f32);
    }

    fn cull_to_frustum(&mut self, view: &ExtractedView) {
        let mut server = RenderingServer::singleton();
        let projection = view.camera.projection;
        let half_width = (1.0 + projection.z_axis.x.abs()) / projection.x_axis.x;
        let half_height = (1.0 + projection.z_axis.y.abs()) / projection.y_axis.y;
        let width = ((half_width / half_height * VIEWPORT_HEIGHT as f32 - 0.01).ceil() as i32)
            .clamp(2, 64 * VIEWPORT_HEIGHT);
        if self.viewport.get_size().x != width {
            self.viewport.set_size(Vector2i::new(width, VIEWPORT_HEIGHT));
        }
        self.viewport.set_mesh_lod_threshold(view.lod_threshold * width as f32 / view.camera.size[0] as f32);
        server.camera_set_transform(self.camera.0, to_transform(view.transform));
        if projection.w_axis.w == 0.0 {
            server.camera_set_perspective(
                self.camera.0,
                2.0 * half_height.atan().to_degrees(),
                view.camera.near,
                view.far,
            );
        } else {
            server.camera_set_orthogonal(self.camera.0, 2.0 * half_height, view.camera.near, view.far);
        }
    }
}

fn create_viewport(name: &str, world: &Gd<World3D>) -> Gd<SubViewport> {
    let mut viewport = SubViewport::new_alloc();
    viewport.set_name(name);
    // This only keeps the scenario alive for as long as the viewport.
    viewport.set_world_3d(world);
    RenderingServer::singleton().viewport_set_scenario(viewport.get_viewport_rid(), world.get_scenario());
    // A new viewport takes these two from the project settings.
    viewport.set_scaling_3d_mode(Scaling3DMode::BILINEAR);
    viewport.set_scaling_3d_scale(1.0);
    viewport.set_size(Vector2i::splat(VIEWPORT_HEIGHT));
    viewport.set_positional_shadow_atlas_size(0);
    viewport.set_update_mode(UpdateMode::ALWAYS);
    viewport
}
