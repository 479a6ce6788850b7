//! Captures the transforms of GPU particles, whose buffer Godot does not expose.
//!
//! A viewport of the `RenderingServer` draws every particle as a few pixels that hold its data. A compute shader then
//! converts those to a buffer, from which the particles are drawn like a multimesh. Nothing is read back.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use gdiris_pack::Diagnostic;
use gdiris_scene::{ExtractedScene, ExtractedView, InstanceKey, MultiMeshFormat};
use godot::classes::compositor_effect::EffectCallbackType;
use godot::classes::environment::BgMode;
use godot::classes::rendering_device::ShaderStage;
use godot::classes::rendering_server::ViewportUpdateMode;
use godot::classes::{Compositor, RenderingServer};
use godot::prelude::*;

use super::copies::Copies;
use super::meshes::GpuMesh;
use super::renderer::DirectRenderer;
use crate::backend::proxy::{ProxyDescription, ProxyPurpose, ProxySet, create_empty_environment};
use crate::convert::to_transform;
use crate::render::WeakExecutor;
use crate::render::commands::{BindingResource, NEAREST_SAMPLER, WorkGroups};
use crate::render::effects::{EffectClass, create_effect};
use crate::render::geometry::StageStatus;
use crate::render::pipeline::{Pipeline, StageSource};
use crate::rid::{DeviceRid, ServerRid, get_device};

const CAPTURE_SHADER: &str = include_str!("../../../shaders/capture_particles.gdshader");
const DECODE_SHADER: &str = include_str!("../../../shaders/decode_particles.comp");
/// The width and height of one particle's slot, in pixels.
const SLOT_SIZE: [u32; 2] = [5, 4];
/// With these, the viewport stays within 16,384 pixels on each side.
const COLUMN_COUNT: u32 = 1024;
const MAX_ROW_COUNT: u32 = 4096;

/// What the render thread needs to convert the slots.
struct Decoder {
    pipeline: Pipeline,
    buffer: Option<Arc<DeviceRid>>,
    row_count: u32,
}

struct ParticleSystem {
    material: ServerRid,
    amount: u32,
    surface_count: usize,
    /// `None` until it has slots.
    copies: Option<Arc<Copies>>,
}

/// Fields drop in declaration order: the viewport and the instances before what they use.
pub struct ParticleCapture {
    viewport: ServerRid,
    camera: ServerRid,
    proxies: ProxySet,
    systems: BTreeMap<InstanceKey, ParticleSystem>,
    needs_layout: bool,
    decoder: Arc<Mutex<Decoder>>,
    shader: ServerRid,
    scenario: ServerRid,
    _camera_resources: [Gd<Resource>; 2],
}

impl ParticleCapture {
    pub fn new(executor: &WeakExecutor, game_viewport: Rid) -> Result<Self, Diagnostic> {
        let pipeline = Pipeline::new_compute(
            "particles",
            StageSource::from_internal(ShaderStage::COMPUTE, DECODE_SHADER),
        )?;
        let decoder = Arc::new(Mutex::new(Decoder { pipeline, buffer: None, row_count: 0 }));
        let compositor = create_compositor(executor, decoder.clone());
        let mut environment = create_empty_environment();
        environment.set_background(BgMode::COLOR);
        environment.set_bg_color(Color::BLACK);

        let mut server = RenderingServer::singleton();
        let shader = ServerRid(server.shader_create());
        server.shader_set_code(shader.0, CAPTURE_SHADER);
        let scenario = ServerRid(server.scenario_create());
        let camera = ServerRid(server.camera_create());
        server.camera_set_environment(camera.0, environment.get_rid());
        server.camera_set_compositor(camera.0, compositor.get_rid());
        let viewport = ServerRid(server.viewport_create());
        server.viewport_set_scenario(viewport.0, scenario.0);
        server.viewport_attach_camera(viewport.0, camera.0);
        server.viewport_set_parent_viewport(viewport.0, game_viewport);
        server.viewport_set_positional_shadow_atlas_size(viewport.0, 0);
        server.viewport_set_update_mode(viewport.0, ViewportUpdateMode::ALWAYS);
        Ok(Self {
            viewport,
            camera,
            proxies: ProxySet::default(),
            systems: BTreeMap::new(),
            needs_layout: false,
            decoder,
            shader,
            scenario,
            _camera_resources: [environment.upcast(), compositor.upcast()],
        })
    }

    /// Adds or replaces the system `key`, which draws `mesh` for each of `amount` particles.
    pub fn insert_system(&mut self, key: InstanceKey, amount: u32, mesh: &GpuMesh, scene: &ExtractedScene) {
        let mut server = RenderingServer::singleton();
        let material = ServerRid(server.material_create());
        server.material_set_shader(material.0, self.shader.0);
        if let Some(surface) = mesh.iter().flatten().next() {
            let (indices, color) = surface.first_triangle;
            server.material_set_param(
                material.0,
                "triangle",
                &Vector3i::from_array(indices.map(u32::cast_signed)).to_variant(),
            );
            server.material_set_param(
                material.0,
                "mesh_color",
                &Vector4::from_array(color.to_array()).to_variant(),
            );
        }
        self.proxies.replace(key, scene, None, &mut |_| {
            let purpose = ProxyPurpose::Pack { sorts_by_mesh: false };
            vec![ProxyDescription {
                scenario: self.scenario.0,
                layers: 1,
                materials: vec![Some(material.0)],
                purpose,
            }]
        });
        self.systems
            .insert(key, ParticleSystem { material, amount, surface_count: mesh.len(), copies: None });
        self.needs_layout = true;
    }

    pub fn remove_system(&mut self, key: InstanceKey) {
        self.proxies.remove(key);
        self.needs_layout |= self.systems.remove(&key).is_some();
    }

    pub fn get_copies(&self, key: InstanceKey) -> Option<&Arc<Copies>> {
        self.systems.get(&key)?.copies.as_ref()
    }

    /// Must be called after the frame's systems are inserted and removed.
    pub fn apply_changes(&mut self, scene: &ExtractedScene) {
        self.proxies.apply_motion(scene);
        if std::mem::take(&mut self.needs_layout) {
            self.assign_slots();
        }
    }

    /// Godot simulates only the particles that a camera sees, and sorts and aligns them for that camera. This one sees
    /// all directions, so that particles behind the view still cast shadows.
    pub fn update_camera(&self, view: &ExtractedView) {
        let mut server = RenderingServer::singleton();
        server.camera_set_transform(self.camera.0, to_transform(view.transform));
        server.camera_set_orthogonal(self.camera.0, 2.0 * view.far, -view.far, view.far);
    }

    fn assign_slots(&mut self) {
        let mut server = RenderingServer::singleton();
        let slot_count = self.systems.values().map(|system| system.amount).fold(0, u32::saturating_add);
        // Activating an active viewport is an error.
        server.viewport_set_active(self.viewport.0, false);
        server.viewport_set_active(self.viewport.0, slot_count > 0);
        let mut decoder = self.decoder.lock().unwrap_or_else(PoisonError::into_inner);
        // The viewport never shrinks, so that short-lived effects do not reallocate it.
        let row_count =
            slot_count.div_ceil(COLUMN_COUNT).next_power_of_two().clamp(decoder.row_count, MAX_ROW_COUNT);
        if row_count != decoder.row_count {
            let byte_size = get_format(COLUMN_COUNT * row_count).byte_size();
            decoder.buffer = DeviceRid::new(get_device().storage_buffer_create(byte_size)).map(Arc::new);
            decoder.row_count = row_count;
            let [width, height] =
                [COLUMN_COUNT * SLOT_SIZE[0], row_count * SLOT_SIZE[1]].map(u32::cast_signed);
            server.viewport_set_size(self.viewport.0, width, height);
        }
        let slot_counts = Vector2i::from_array([COLUMN_COUNT, row_count].map(u32::cast_signed));
        let mut first_slot = 0;
        for system in self.systems.values_mut() {
            server.material_set_param(system.material.0, "first_slot", &first_slot.to_variant());
            server.material_set_param(system.material.0, "slot_counts", &slot_counts.to_variant());
            let format = get_format(system.amount.min(COLUMN_COUNT * row_count - first_slot));
            system.copies = decoder
                .buffer
                .clone()
                .map(|buffer| Copies::from_buffer(buffer, first_slot, format, system.surface_count));
            first_slot += format.instance_count;
        }
    }
}

impl Drop for ParticleCapture {
    fn drop(&mut self) {
        let mut server = RenderingServer::singleton();
        server.viewport_set_active(self.viewport.0, false);
        // The render thread must have left the effect before it is freed.
        server.force_sync();
    }
}

fn get_format(instance_count: u32) -> MultiMeshFormat {
    MultiMeshFormat { instance_count, has_2d_transforms: false, has_colors: true, has_custom_data: true }
}

fn create_compositor(executor: &WeakExecutor, decoder: Arc<Mutex<Decoder>>) -> Gd<Compositor> {
    let effect = create_effect(
        executor,
        EffectClass::Compositor,
        EffectCallbackType::POST_TRANSPARENT,
        move |executor, buffers| {
            let mut decoder = decoder.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(buffer) = decoder.buffer.clone() else { return };
            let bindings = [
                (0, BindingResource::new_sampled(buffers.get_color_texture(), NEAREST_SAMPLER)),
                (1, BindingResource::StorageBuffer(buffer.0)),
            ];
            let groups = WorkGroups::Counts([
                COLUMN_COUNT,
                buffers.get_internal_size().y.cast_unsigned() / SLOT_SIZE[1],
                1,
            ]);
            executor.resume_frame::<DirectRenderer>(|_, context| {
                context.transfers.commands.dispatch(&mut decoder.pipeline, &bindings, groups);
                Ok(StageStatus::Suspended)
            });
        },
    );
    let mut compositor = Compositor::new_gd();
    compositor.set_compositor_effects(&array![&effect]);
    compositor
}
