//! Records draws and dispatches, and caches the framebuffers, samplers and uniform sets that they need.

use gdiris_pack::plan::SamplerState;
use godot::classes::rendering_device::{
    CompareOperator, DrawFlags, SamplerFilter, SamplerRepeatMode, UniformType,
};
use godot::classes::{ProjectSettings, RdSamplerState, RdUniform};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::is_software_device;
use super::pipeline::{AttachmentBlend, Pipeline};
use crate::rid::{DerivedRid, DeviceRid, get_device};

pub const NEAREST_SAMPLER: SamplerState = SamplerState { linear: false, mipmaps: false, repeat: false };
pub const LINEAR_SAMPLER: SamplerState = SamplerState { linear: true, ..NEAREST_SAMPLER };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BindingResource {
    Sampled {
        texture: Rid,
        state: SamplerState,
        compares_depth: bool,
    },
    /// Sampled linearly, with mipmaps and the project's anisotropic filtering.
    Anisotropic {
        texture: Rid,
        repeat: bool,
    },
    Image(Rid),
    UniformBuffer(Rid),
    StorageBuffer(Rid),
}

impl BindingResource {
    pub fn new_sampled(texture: Rid, state: SamplerState) -> Self {
        Self::Sampled { texture, state, compares_depth: false }
    }
}

/// The contents of a uniform set: each binding index with its resource.
pub type Bindings = [(u32, BindingResource)];

#[derive(Default)]
pub struct DrawCommand<'a> {
    /// The color attachments, followed by the depth attachment if there is one.
    pub targets: &'a [Rid],
    pub bindings: &'a Bindings,
    pub push_constants: &'a [u8],
    /// The viewport in pixels. An empty rectangle selects the whole of `targets`.
    pub region: Rect2,
}

pub enum WorkGroups {
    Counts([u32; 3]),
    /// A buffer that holds the three group counts.
    Indirect(Rid),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SamplerKind {
    Plain,
    Comparison,
    Anisotropic,
}

type UniformSetsByContents = FxHashMap<Vec<(u32, BindingResource)>, DerivedRid>;

#[derive(Default)]
pub struct CommandRecorder {
    /// By attachments.
    framebuffers: FxHashMap<Vec<Rid>, DerivedRid>,
    /// By shader and set index.
    uniform_sets: FxHashMap<(Rid, u32), UniformSetsByContents>,
    samplers: FxHashMap<(SamplerState, SamplerKind), DeviceRid>,
    /// A buffer whose download submits the command buffer.
    flush_buffer: Option<DeviceRid>,
}

impl CommandRecorder {
    /// Frees the cached framebuffers and uniform sets. Call it after the textures that they refer to are replaced.
    pub fn clear_caches(&mut self) {
        self.framebuffers.clear();
        self.uniform_sets.clear();
    }

    pub fn draw(&mut self, pipeline: &mut Pipeline, command: DrawCommand) {
        let mut device = get_device();
        let framebuffer = self.get_or_create_framebuffer(command.targets);
        let pipeline_rid = pipeline.get_or_create_raster(device.framebuffer_get_format(framebuffer));
        let uniform_set = self.get_or_create_uniform_set(pipeline.shader(), 0, command.bindings);
        self.protect_independent_blending(pipeline.attachment_blends());
        let list = device.draw_list_begin_ex(framebuffer).region(command.region).done();
        device.draw_list_bind_render_pipeline(list, pipeline_rid);
        if let Some(uniform_set) = uniform_set {
            device.draw_list_bind_uniform_set(list, uniform_set, 0);
        }
        if !command.push_constants.is_empty() {
            device.draw_list_set_push_constant(
                list,
                &command.push_constants.into(),
                command.push_constants.len() as u32,
            );
        }
        device.draw_list_draw_ex(list, false, 1).procedural_vertex_count(pipeline.vertex_count()).done();
        device.draw_list_end();
        self.protect_independent_blending(pipeline.attachment_blends());
    }

    /// Must be called before and after a draw list that uses `blends`.
    ///
    /// After a pipeline without color attachments, lavapipe applies the first attachment's blend state to all, until
    /// the command buffer ends. Godot reorders commands, so there the list gets a command buffer of its own.
    pub fn protect_independent_blending(&mut self, blends: &[AttachmentBlend]) {
        if blends.iter().any(|blend| *blend != blends[0]) && is_software_device() {
            let mut device = get_device();
            let buffer = self.flush_buffer.get_or_insert_with(|| DeviceRid(device.storage_buffer_create(4)));
            device.buffer_get_data(buffer.0);
        }
    }

    pub fn dispatch(&mut self, pipeline: &mut Pipeline, bindings: &Bindings, groups: WorkGroups) {
        let mut device = get_device();
        let pipeline_rid = pipeline.get_or_create_compute();
        let uniform_set = self.get_or_create_uniform_set(pipeline.shader(), 0, bindings);
        let list = device.compute_list_begin();
        device.compute_list_bind_compute_pipeline(list, pipeline_rid);
        if let Some(uniform_set) = uniform_set {
            device.compute_list_bind_uniform_set(list, uniform_set, 0);
        }
        match groups {
            WorkGroups::Counts([x, y, z]) if x.min(y).min(z) > 0 => {
                device.compute_list_dispatch(list, x, y, z);
            }
            WorkGroups::Counts(_) => {}
            WorkGroups::Indirect(buffer) => device.compute_list_dispatch_indirect(list, buffer, 0),
        }
        device.compute_list_end();
    }

    /// Fills a depth attachment with 1.
    pub fn clear_depth(&mut self, target: Rid) {
        let mut device = get_device();
        device
            .draw_list_begin_ex(self.get_or_create_framebuffer(&[target]))
            .draw_flags(DrawFlags::CLEAR_DEPTH)
            .done();
        device.draw_list_end();
    }

    pub fn get_or_create_framebuffer(&mut self, targets: &[Rid]) -> Rid {
        if let Some(framebuffer) = self.framebuffers.get(targets) {
            return framebuffer.0;
        }
        let framebuffer = get_device().framebuffer_create(&targets.iter().copied().collect());
        self.framebuffers.insert(targets.to_vec(), DerivedRid(framebuffer));
        framebuffer
    }

    /// Returns the set with the index `set_index` in `shader`, or `None` if `bindings` is empty.
    pub fn get_or_create_uniform_set(
        &mut self,
        shader: Rid,
        set_index: u32,
        bindings: &Bindings,
    ) -> Option<Rid> {
        if bindings.is_empty() {
            return None;
        }
        if let Some(cached_set) =
            self.uniform_sets.get(&(shader, set_index)).and_then(|sets| sets.get(bindings))
        {
            return Some(cached_set.0);
        }
        let uniform_set = self.create_uniform_set(shader, set_index, bindings);
        let sets = self.uniform_sets.entry((shader, set_index)).or_default();
        Some(sets.entry(bindings.to_vec()).or_insert(uniform_set).0)
    }

    /// Creates a set that is not cached.
    pub fn create_uniform_set(&mut self, shader: Rid, set_index: u32, bindings: &Bindings) -> DerivedRid {
        let uniforms =
            bindings.iter().map(|&(binding, resource)| self.create_uniform(binding, resource)).collect();
        DerivedRid(get_device().uniform_set_create(&uniforms, shader, set_index))
    }

    fn get_or_create_sampler(&mut self, state: SamplerState, kind: SamplerKind) -> Rid {
        self.samplers.entry((state, kind)).or_insert_with(|| create_sampler(state, kind)).0
    }

    fn create_uniform(&mut self, binding: u32, resource: BindingResource) -> Gd<RdUniform> {
        let mut uniform = RdUniform::new_gd();
        uniform.set_binding(binding as i32);
        let (uniform_type, rid) = match resource {
            BindingResource::Sampled { texture, state, compares_depth } => {
                let kind = if compares_depth { SamplerKind::Comparison } else { SamplerKind::Plain };
                uniform.add_id(self.get_or_create_sampler(state, kind));
                (UniformType::SAMPLER_WITH_TEXTURE, texture)
            }
            BindingResource::Anisotropic { texture, repeat } => {
                let state = SamplerState { linear: true, mipmaps: true, repeat };
                uniform.add_id(self.get_or_create_sampler(state, SamplerKind::Anisotropic));
                (UniformType::SAMPLER_WITH_TEXTURE, texture)
            }
            BindingResource::Image(texture) => (UniformType::IMAGE, texture),
            BindingResource::UniformBuffer(buffer) => (UniformType::UNIFORM_BUFFER, buffer),
            BindingResource::StorageBuffer(buffer) => (UniformType::STORAGE_BUFFER, buffer),
        };
        uniform.set_uniform_type(uniform_type);
        uniform.add_id(rid);
        uniform
    }
}

fn create_sampler(state: SamplerState, kind: SamplerKind) -> DeviceRid {
    let filter = if state.linear { SamplerFilter::LINEAR } else { SamplerFilter::NEAREST };
    let repeat_mode = if state.repeat { SamplerRepeatMode::REPEAT } else { SamplerRepeatMode::CLAMP_TO_EDGE };
    let mut sampler = RdSamplerState::new_gd();
    sampler.set_min_filter(filter);
    sampler.set_mag_filter(filter);
    sampler.set_repeat_u(repeat_mode);
    sampler.set_repeat_v(repeat_mode);
    sampler.set_repeat_w(repeat_mode);
    if state.mipmaps {
        sampler.set_mip_filter(SamplerFilter::LINEAR);
    } else {
        sampler.set_max_lod(0.0);
    }
    if kind == SamplerKind::Anisotropic {
        let level = ProjectSettings::singleton()
            .get_setting_with_override("rendering/textures/default_filters/anisotropic_filtering_level");
        sampler.set_use_anisotropy(true);
        sampler.set_anisotropy_max(f32::from(level.try_to::<u8>().unwrap_or(0)).exp2());
    }
    sampler.set_enable_compare(kind == SamplerKind::Comparison);
    sampler.set_compare_op(CompareOperator::LESS_OR_EQUAL);
    DeviceRid(get_device().sampler_create(&sampler))
}
