//! Sets the shell's parameters on server materials.

use gdiris_scene::material::ExtractedMaterial;
use gdiris_shell::{
    Parameter, ParameterList, SharedTextures, list_draw_parameters, list_material_parameters,
};
use gdiris_viewport_codegen::{BatchPlan, DrawId};
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::uniform_variants::to_material_variant;
use crate::convert::to_rid;
use crate::rid::ServerRid;

/// The values that a material's draws were last given, so that a change sets only those that differ.
#[derive(Default)]
pub struct MaterialParameters {
    common: ParameterList,
    by_draw: Vec<ParameterList>,
}

impl MaterialParameters {
    pub fn update(
        &mut self,
        material: &ExtractedMaterial,
        textures: &SharedTextures,
        plan: &BatchPlan,
        draws: &[(DrawId, ServerRid)],
    ) {
        let common = list_material_parameters(material, textures, plan.plan());
        self.by_draw.resize_with(draws.len(), Vec::new);
        for ((id, rid), previous) in draws.iter().zip(&mut self.by_draw) {
            let parameters =
                list_draw_parameters(&plan.batches[id.batch].draws[id.index].draw, &material.descriptor);
            set_changed_parameters(rid.0, &common, &self.common);
            set_changed_parameters(rid.0, &parameters, previous);
            *previous = parameters;
        }
        self.common = common;
    }
}

pub fn set_changed_parameters(material: Rid, parameters: &ParameterList, previous: &ParameterList) {
    for (index, entry @ (name, parameter)) in parameters.iter().enumerate() {
        if previous.get(index) == Some(entry) {
            continue;
        }
        let value = match parameter {
            Parameter::Value(value) => to_material_variant(value, value.ty),
            Parameter::Texture(Some(texture)) => to_rid(*texture).to_variant(),
            Parameter::Texture(None) => Variant::nil(),
        };
        RenderingServer::singleton().material_set_param(material, *name, &value);
    }
}
