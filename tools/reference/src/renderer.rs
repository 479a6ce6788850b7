//! Executes the steps of a frame plan.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use gdiris_pack::FramePlan;
use gdiris_pack::plan::{
    AlphaTest, Bindings, ClearColor, Contents, Draw, GeometryPass, GeometryStage, Output, ProgramId, Step,
    SurfaceMap, TextureId, TextureOperation,
};
use gdiris_scenes::{Replay, Scene};
use gdiris_world::{Camera, SkyDraw, Uniforms};
use glam::{Mat3, Mat4, UVec2};
use image::RgbImage;

use crate::bindings::ProgramBindings;
use crate::context::check_errors;
use crate::dispatch::{ComputeDispatch, needs_split};
use crate::draw_state::DrawState;
use crate::geometry::{Frustum, Geometry, SurfaceTextures};
use crate::program::Program;
use crate::resources::{RenderTarget, Resources, get_blend_factors};

/// One use of a program by a step: a draw or a dispatch.
pub(crate) struct Invocation<'a> {
    pub program: ProgramId,
    pub alpha_test: Option<AlphaTest>,
    bindings: &'a Bindings,
    /// Empty for a compute program.
    outputs: &'a [Output],
}

pub(crate) fn list_invocations(step: &Step) -> Vec<Invocation<'_>> {
    let create_invocation =
        |program, bindings, outputs, alpha_test| Invocation { program, alpha_test, bindings, outputs };
    match step {
        Step::Screen(pass) => vec![create_invocation(pass.program, &pass.bindings, &pass.outputs[..], None)],
        Step::Compute(pass) => vec![create_invocation(pass.program, &pass.bindings, &[], None)],
        Step::Geometry(pass) => pass
            .draws
            .iter()
            .map(|draw| create_invocation(draw.program, &draw.bindings, &draw.outputs, draw.alpha_test))
            .collect(),
        Step::Texture(_) => Vec::new(),
    }
}

/// The OpenGL objects of an [`Invocation`].
struct PreparedInvocation {
    bindings: ProgramBindings,
    target: Option<RenderTarget>,
    dispatch: Option<ComputeDispatch>,
    /// Whether the program may write images or storage buffers, in which case a memory barrier follows the step.
    writes_storage: bool,
}

pub(crate) struct Renderer<'a> {
    plan: &'a FramePlan,
    pub resources: Resources,
    pub geometry: Geometry,
    uniforms: Uniforms,
    /// The invocations of each setup step, followed by those of each per-frame step.
    prepared: Vec<Vec<PreparedInvocation>>,
    is_set_up: bool,
    camera: Camera,
    sky_draws: Vec<SkyDraw>,
    /// The half extent of the cube around the camera that contains the shadow casters.
    shadow_cull_distance: f32,
    /// The half extent of the axis-aligned cube around the camera in which no shadow caster is culled.
    unculled_distance: f32,
}

impl<'a> Renderer<'a> {
    pub fn new(plan: &'a FramePlan, uniforms: Uniforms, scene: &Scene, size: [u32; 2]) -> Result<Self> {
        let resources = Resources::new(plan, size)?;
        let mut programs = HashMap::new();
        let mut prepare = |step: &Step, invocation: Invocation| -> Result<PreparedInvocation> {
            let key = (
                invocation.program,
                invocation.alpha_test.map(|test| (test.comparison, test.reference.to_bits())),
            );
            let is_split = matches!(step, Step::Compute(pass) if needs_split(pass.dispatch));
            let program = match programs.get(&key) {
                Some(program) => Rc::clone(program),
                None => {
                    Rc::new(Program::new(&plan[invocation.program].stages, invocation.alpha_test, is_split)?)
                }
            };
            programs.insert(key, Rc::clone(&program));
            let stage = if let Step::Geometry(pass) = step { Some(pass.stage) } else { None };
            let find_slot =
                if stage == Some(GeometryStage::Sky) { Uniforms::sky_slot } else { Uniforms::slot };
            let depth = stage.map(|stage| resources.get_depth_texture(stage));
            let has_attachments = depth.is_some() || !invocation.outputs.is_empty();
            let target =
                has_attachments.then(|| RenderTarget::new(&resources, invocation.outputs, depth)).transpose();
            let dispatch = match step {
                Step::Compute(pass) => Some(ComputeDispatch::new(pass.dispatch, &program, &resources, size)?),
                _ => None,
            };
            Ok(PreparedInvocation {
                dispatch,
                bindings: ProgramBindings::new(program, invocation.bindings, |name| {
                    find_slot(&uniforms, name)
                }),
                target: target.with_context(|| plan[invocation.program].name.clone())?,
                writes_storage: !invocation.bindings.images.is_empty() || !plan.buffers.is_empty(),
            })
        };
        let steps = plan.setup.iter().chain(&plan.steps);
        let prepared = steps.map(|step| {
            list_invocations(step).into_iter().map(|invocation| prepare(step, invocation)).collect()
        });
        let prepared = prepared.collect::<Result<_>>()?;
        let geometry = Geometry::new(plan, scene)?;
        check_errors("loading the pack")?;

        Ok(Self {
            plan,
            resources,
            geometry,
            uniforms,
            prepared,
            is_set_up: false,
            camera: Camera::default(),
            sky_draws: Vec::new(),
            shadow_cull_distance: 0.0,
            unculled_distance: 0.0,
        })
    }

    /// Submits a frame without waiting for the GPU. Calls `after_step` after each per-frame step of the plan.
    pub fn render_frame(
        &mut self,
        replay: &Replay,
        camera: Camera,
        mut after_step: impl FnMut(),
    ) -> Result<()> {
        self.uniforms.advance(&replay.world, &camera, replay.frame_time);
        self.camera = camera;
        self.sky_draws = self.uniforms.sky_draws();
        let shadow = &self.plan.settings.shadow;
        self.shadow_cull_distance =
            shadow.cull_distance.unwrap_or(replay.world.render_distance.max(shadow.distance));
        self.unculled_distance = shadow.compute_unculled_distance(replay.world.render_distance);
        for (index, texture) in self.plan.textures.iter().enumerate() {
            if matches!(texture.contents, Contents::Lightmap) {
                self.resources[TextureId(index)].upload(0, &self.uniforms.lightmap())?;
            }
        }
        let (setup, steps) = self.prepared.split_at(self.plan.setup.len());
        if !self.is_set_up {
            self.is_set_up = true;
            for (step, prepared) in self.plan.setup.iter().zip(setup) {
                self.execute_step(step, prepared);
            }
        }
        for (step, prepared) in self.plan.steps.iter().zip(steps) {
            self.execute_step(step, prepared);
            after_step();
        }
        Ok(())
    }

    /// Waits for the GPU and returns the final image of the last frame.
    pub fn read_image(&self) -> Result<RgbImage> {
        let screen = &self.resources[self.plan.screen];
        let [width, height, _] = screen.size;
        let texels = screen.read_texels();
        check_errors("drawing")?;
        Ok(RgbImage::from_fn(width, height, |x, y| {
            let [red, green, blue, _] = texels[((height - 1 - y) * width + x) as usize];
            [red, green, blue].map(|channel| (channel * 255.0).round() as u8).into()
        }))
    }

    fn execute_step(&self, step: &Step, prepared: &[PreparedInvocation]) {
        match step {
            Step::Texture(operation) => self.execute_texture_operation(*operation),
            Step::Screen(pass) => {
                self.bind(&prepared[0], pass.viewport, &self.geometry.atlas, &DrawState::default());
                set_capability(gl::DEPTH_TEST, false);
                set_capability(gl::CULL_FACE, false);
                if prepared[0].target.is_some() {
                    self.geometry.quad.draw(gl::TRIANGLES);
                }
            }
            Step::Compute(_) => {
                self.bind(&prepared[0], FULL_VIEWPORT, &self.geometry.atlas, &DrawState::default());
                if let Some(dispatch) = &prepared[0].dispatch {
                    dispatch.dispatch(&prepared[0].bindings.program);
                }
            }
            Step::Geometry(pass) => self.draw_stage(pass, prepared),
        }
        if prepared.iter().any(|invocation| invocation.writes_storage) {
            // SAFETY: no argument is a pointer.
            unsafe { gl::MemoryBarrier(gl::ALL_BARRIER_BITS) }
        }
    }

    fn execute_texture_operation(&self, operation: TextureOperation) {
        match operation {
            TextureOperation::Clear { texture, color: ClearColor::Fixed(color) } => {
                self.resources[texture].clear(0, color);
            }
            TextureOperation::Clear { texture, color: ClearColor::Fog } => {
                self.resources[texture].clear(0, self.uniforms.fog_color().extend(1.0).into());
            }
            TextureOperation::GenerateMipmaps(texture) => self.resources[texture].build_mipmaps(),
            TextureOperation::Copy { source, destination } => {
                self.resources[source].copy_to(&self.resources[destination]);
            }
        }
    }

    fn bind(
        &self,
        invocation: &PreparedInvocation,
        viewport: [f32; 4],
        surface: &SurfaceTextures,
        state: &DrawState,
    ) {
        invocation.bindings.bind(&self.resources, surface, &self.uniforms, state);
        if let Some(target) = &invocation.target {
            target.bind(viewport);
        }
    }

    fn draw_stage(&self, pass: &GeometryPass, prepared: &[PreparedInvocation]) {
        let depth = self.resources.get_depth_texture(pass.stage);
        if !pass.stage.keeps_depth() {
            depth.clear(0, [1.0; 4]);
        }
        let (model_view, projection, to_clip) = if pass.stage.is_shadow() {
            // Packs distort the shadow map and rescale its depth, so the shadow projection cannot be used for culling.
            let (model_view, projection) = self.uniforms.shadow_matrices();
            let to_cube = Mat4::from_mat3(Mat3::from_mat4(model_view) / self.shadow_cull_distance);
            (model_view, projection, to_cube)
        } else {
            let model_view = self.camera.model_view();
            let projection = self.camera.projection;
            (model_view, projection, projection * model_view)
        };
        let unculled_distance = if pass.stage.is_shadow() { Some(self.unculled_distance) } else { None };
        let frustum = Frustum { camera_position: self.camera.position, to_clip, unculled_distance };
        set_capability(gl::DEPTH_TEST, true);
        for (draw, invocation) in pass.draws.iter().zip(prepared) {
            set_capability(gl::CULL_FACE, draw.culls_back_faces);
            // SAFETY: no argument is a pointer.
            unsafe { gl::DepthMask(draw.writes_depth.into()) };
            let state = DrawState {
                model_view,
                projection,
                render_stage: draw.render_stage,
                alpha_reference: draw.alpha_test.map_or(0.0, |test| test.reference),
                blend_factors: draw.outputs.first().and_then(get_blend_factors).unwrap_or_default().into(),
                ..DrawState::default()
            };
            self.draw_sky(draw, invocation, state);
            self.draw_terrain(draw, invocation, state, &frustum);
        }
        if let Some(copy) = pass.depth {
            depth.copy_to(&self.resources[copy]);
        }
    }

    fn draw_sky(&self, draw: &Draw, invocation: &PreparedInvocation, state: DrawState) {
        let sky_draw = self.sky_draws.iter().find(|part| part.kind == draw.kind);
        if let Some((&part, (mesh, surface))) = sky_draw.zip(self.geometry.sky.get(&draw.kind)) {
            self.bind(invocation, FULL_VIEWPORT, surface, &DrawState { mesh: part, ..state });
            mesh.draw(invocation.bindings.program.primitive);
        }
    }

    fn draw_terrain(
        &self,
        draw: &Draw,
        invocation: &PreparedInvocation,
        state: DrawState,
        frustum: &Frustum,
    ) {
        let atlas = &self.geometry.atlas;
        let meshes = self.geometry.collect_visible_meshes(draw.kind, frustum);
        if !meshes.is_empty() {
            let atlas_size = UVec2::from_slice(&atlas.texture(SurfaceMap::Albedo).size);
            self.bind(invocation, FULL_VIEWPORT, atlas, &DrawState { atlas_size, ..state });
        }
        for (origin, mesh) in meshes {
            invocation.bindings.set_mesh_transform(Mat4::from_translation(origin));
            mesh.draw(invocation.bindings.program.primitive);
        }
    }
}

const FULL_VIEWPORT: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

fn set_capability(capability: gl::types::GLenum, is_enabled: bool) {
    // SAFETY: no argument is a pointer.
    unsafe { if is_enabled { gl::Enable(capability) } else { gl::Disable(capability) } }
}
