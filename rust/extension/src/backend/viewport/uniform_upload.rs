//! Gives each frame's uniform values to the geometry programs, as global shader parameters and material parameters.

use std::collections::BTreeMap;

use gdiris_pack::plan::{Dimension, GeometryStage};
use gdiris_pack::{Value, ValueType};
use gdiris_scene::ExtractedView;
use gdiris_shell::ShellGlobal;
use gdiris_viewport_codegen::{ActiveDrawMask, BatchDraw, BatchPlan, DrawId};
use gdiris_world::{Slot, Uniforms};
use glam::Vec4;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::GlobalShaderParameterType as GlobalType;
use godot::prelude::*;

use super::uniform_variants::{to_global_type, to_global_variant, to_material_variant};

/// A global shader parameter, which is removed when it is dropped.
struct GlobalParameter(StringName);

impl GlobalParameter {
    fn new(name: &str, ty: GlobalType, value: &Variant) -> Self {
        RenderingServer::singleton().global_shader_parameter_add(name, ty, value);
        Self(name.into())
    }

    fn set_value(&self, value: &Variant) {
        RenderingServer::singleton().global_shader_parameter_set(&self.0, value);
    }
}

impl Drop for GlobalParameter {
    fn drop(&mut self) {
        RenderingServer::singleton().global_shader_parameter_remove(&self.0);
    }
}

/// A server material that holds the pack's uniforms itself.
pub struct Subscription {
    draw: DrawId,
    material: Rid,
    /// The last frame whose values it has.
    uploaded_frame: u64,
}

impl Subscription {
    pub fn new(draw: DrawId, material: Rid) -> Self {
        Self { draw, material, uploaded_frame: 0 }
    }
}

/// One uniform of the geometry programs.
struct GeometryUniform {
    global: GlobalParameter,
    slot: Option<Slot>,
    ty: ValueType,
    value: Value,
    variant: Variant,
    changed_frame: u64,
}

pub struct UniformUploader {
    uniforms: Vec<GeometryUniform>,
    /// By batch and draw, the indices into `uniforms` that the program reads.
    used_indices: Vec<Vec<Vec<usize>>>,
    frame: u64,
    /// In the order of [`ShellGlobal::ALL`], each with the value that it was last given.
    shell_globals: [(GlobalParameter, Option<Value>); ShellGlobal::ALL.len()],
    /// The renderer sets their values.
    _samplers: Vec<GlobalParameter>,
}

impl UniformUploader {
    pub fn new(plan: &BatchPlan, values: &Uniforms) -> Self {
        let mut by_name = BTreeMap::new();
        for batch in &plan.batches {
            for (uniform, name) in batch.draws.iter().flat_map(|draw| &draw.program.uniforms) {
                let slot = if batch.stage == GeometryStage::Sky {
                    values.sky_slot(&uniform.name)
                } else {
                    values.slot(&uniform.name)
                };
                by_name.insert(name, (uniform, slot));
            }
        }
        let uniforms = by_name.iter().map(|(name, &(uniform, slot))| {
            let value = uniform.default_value();
            let variant = to_material_variant(&value, uniform.ty);
            let global = GlobalParameter::new(name, to_global_type(uniform.ty), &to_global_variant(&variant));
            GeometryUniform { global, slot, ty: uniform.ty, value, variant, changed_frame: 1 }
        });
        let names: Vec<_> = by_name.keys().collect();
        let find_indices = |draw: &BatchDraw| {
            draw.program.uniforms.iter().filter_map(|(_, name)| names.binary_search(&&name).ok()).collect()
        };
        let samplers = plan.draws().flat_map(|draw| &draw.program.samplers);
        let dimensions: BTreeMap<_, _> =
            samplers.map(|sampler| (&sampler.global_name, sampler.dimension)).collect();
        let samplers = dimensions.into_iter().map(|(name, dimension)| {
            let ty = if dimension == Dimension::D3 { GlobalType::SAMPLER3D } else { GlobalType::SAMPLER2D };
            GlobalParameter::new(name, ty, &Rid::Invalid.to_variant())
        });
        Self {
            shell_globals: ShellGlobal::ALL.map(|global| {
                let ty = global.value_type();
                let zero = to_material_variant(&Value { ty, columns: Default::default() }, ty);
                (GlobalParameter::new(&global.format_name(&plan.prefix), to_global_type(ty), &zero), None)
            }),
            uniforms: uniforms.collect(),
            used_indices: plan
                .batches
                .iter()
                .map(|batch| batch.draws.iter().map(find_indices).collect())
                .collect(),
            frame: 0,
            _samplers: samplers.collect(),
        }
    }

    /// Sets the values that have changed: in the globals, and in those `subscriptions` whose draw is in `masks`.
    pub fn upload<'a>(
        &mut self,
        view: &ExtractedView,
        sky_light: [Vec4; 4],
        values: &Uniforms,
        subscriptions: impl Iterator<Item = &'a mut Subscription>,
        masks: &[ActiveDrawMask],
    ) {
        for (global, (parameter, uploaded)) in ShellGlobal::ALL.into_iter().zip(&mut self.shell_globals) {
            let value = global.compute_value(view, sky_light);
            if uploaded.replace(value) != Some(value) {
                parameter.set_value(&to_material_variant(&value, value.ty));
            }
        }
        self.frame += 1;
        for uniform in &mut self.uniforms {
            if let Some(&value) =
                uniform.slot.map(|slot| values.get(slot)).filter(|&value| *value != uniform.value)
            {
                uniform.value = value;
                uniform.variant = to_material_variant(&value, uniform.ty);
                uniform.changed_frame = self.frame;
                uniform.global.set_value(&to_global_variant(&uniform.variant));
            }
        }
        let mut server = RenderingServer::singleton();
        for subscription in subscriptions
            .filter(|subscription| masks[subscription.draw.batch].has_draw(subscription.draw.index))
        {
            let uploaded_frame = std::mem::replace(&mut subscription.uploaded_frame, self.frame);
            let used = self.used_indices[subscription.draw.batch][subscription.draw.index]
                .iter()
                .map(|&index| &self.uniforms[index]);
            for uniform in used.filter(|uniform| uniform.changed_frame > uploaded_frame) {
                server.material_set_param(subscription.material, &uniform.global.0, &uniform.variant);
            }
        }
    }
}
