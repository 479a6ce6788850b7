//! Computes the value of every uniform for each frame.

mod row;
mod table;

use gdiris_pack::limits::MAX_WARNING_COUNT;
use gdiris_pack::plan::{CustomUniform, IdMaps, Settings, UniformDeclaration};
use gdiris_pack::{Diagnostic, FramePlan, Value, find_similar_name};
use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use crate::inputs::UniformInputs;
use crate::value::{Slot, create_zero_value, set_components};
use crate::{Camera, SkyDraw, World, custom, lightmap, sky};
use table::iter_rows;

/// The values of the standard uniforms and of a pack's custom uniforms. Some depend on earlier frames, so each view
/// needs its own instance.
#[derive(Clone, Debug)]
pub struct Uniforms {
    inputs: UniformInputs,
    /// The standard values in the table's order, then the custom ones.
    values: Vec<Value>,
    standard_slots: FxHashMap<&'static str, Slot>,
    custom: custom::CompiledUniforms,
}

impl Uniforms {
    /// Compiles the custom uniforms of `plan`. A definition that fails to compile is ignored and produces a warning.
    pub fn new(plan: &FramePlan) -> (Self, Vec<Diagnostic>) {
        Self::from_parts(&plan.settings, &plan.ids, &plan.custom_uniforms)
    }

    /// Equivalent to [`Self::new`], given only the parts of a plan that it reads.
    pub fn from_parts(
        settings: &Settings,
        ids: &IdMaps,
        custom: &[CustomUniform],
    ) -> (Self, Vec<Diagnostic>) {
        let standard_slots = iter_rows().enumerate().map(|(index, row)| (row.name, Slot(index))).collect();
        let mut values = iter_rows().map(|row| create_zero_value(row.ty)).collect();
        let (custom, warnings) = custom::compile_uniforms(custom, &standard_slots, &mut values);
        (Self { inputs: UniformInputs::new(settings, ids), values, standard_slots, custom }, warnings)
    }

    /// The slot of the uniform `name`, or `None` if it is neither standard nor custom. Programs read such a uniform as
    /// zero.
    pub fn slot(&self, name: &str) -> Option<Slot> {
        self.custom.slots.get(name).or_else(|| self.standard_slots.get(name)).copied()
    }

    /// [`Self::slot`] for the programs of the sky stage, which have a different `fogStart`.
    pub fn sky_slot(&self, name: &str) -> Option<Slot> {
        self.slot(if name == "fogStart" { "gdiris_skyFogStart" } else { name })
    }

    pub fn get(&self, slot: Slot) -> &Value {
        &self.values[slot.0]
    }

    /// Returns a warning for each declaration of a standard uniform that has another type.
    pub fn check_declarations(&self, declarations: &[UniformDeclaration]) -> Vec<Diagnostic> {
        let check_declaration = |UniformDeclaration { name, type_name, location }: &UniformDeclaration| {
            let slot = self.slot(name).filter(|slot| self.standard_slots.get(name.as_str()) == Some(slot))?;
            let expected = row::format_glsl_type(self.get(slot).ty);
            // OpenGL sets a `bool` and an `int` with the same call, and OptiFine and Iris disagree on some flags.
            let is_flag = |type_name| ["bool", "int"].contains(&type_name);
            let is_compatible = type_name.replace("4x4", "4").replace("3x3", "3") == expected
                || (is_flag(type_name.as_str()) && is_flag(expected.as_str()));
            let message =
                format!("the standard uniform {name} has type {expected}, but is declared as {type_name}");
            (!is_compatible).then(|| Diagnostic::warning(message).at(location.clone()))
        };
        declarations.iter().filter_map(check_declaration).take(MAX_WARNING_COUNT).collect()
    }

    /// Expresses the last frame's camera in new world coordinates, so that the `previous` uniforms stay valid when the
    /// host moves or turns the whole world. `rotation` is the rotation of `transform`.
    pub fn transform_history(&mut self, transform: glam::DAffine3, rotation: glam::Quat) {
        let camera = &mut self.inputs.camera;
        camera.position = transform.transform_point3(camera.position);
        camera.rotation = rotation * camera.rotation;
    }

    /// Updates all values for a new frame. `elapsed_seconds` is the time since the previous frame.
    pub fn advance(&mut self, world: &World, camera: &Camera, elapsed_seconds: f32) {
        self.inputs.advance(world, camera, elapsed_seconds);
        for (row, value) in iter_rows().zip(&mut self.values) {
            row.update(&self.inputs, value);
        }
        for (name, components) in &world.uniforms {
            if let Some(slot) = self.standard_slots.get(name.as_str()) {
                set_components(&mut self.values[slot.0], components.iter().copied());
            }
        }
        self.custom.program.run(&mut self.values, self.inputs.elapsed_seconds);
    }

    /// The `lightmap` texture: 16 by 16 RGBA8, with block light along x and sky light along y.
    pub fn lightmap(&self) -> [u8; 1024] {
        lightmap::compute_lightmap(&self.inputs.world, self.inputs.celestial.sun_height())
    }

    /// The fog colour in sRGB, which is also the clear colour of `colortex0`.
    pub fn fog_color(&self) -> Vec3 {
        self.inputs.atmosphere.fog.color
    }

    /// The shadow pass's model-view matrix, which transforms from player space, and its projection matrix.
    pub fn shadow_matrices(&self) -> (Mat4, Mat4) {
        (self.inputs.shadow_model_view, self.inputs.shadow_projection)
    }

    /// The sky and weather geometry that is visible in this frame, with at most one draw for each kind.
    pub fn sky_draws(&self) -> Vec<SkyDraw> {
        sky::collect_draws(&self.inputs)
    }

    /// Formats the standard uniforms as Markdown tables, one for each group.
    pub fn format_reference() -> String {
        let format_section = |(title, rows): &(&str, &[row::Row])| {
            let lines: String = rows.iter().map(row::Row::format_markdown).collect();
            format!("\n### {title}\n\n| Name | Type | Value |\n| --- | --- | --- |\n{lines}")
        };
        table::GROUPS.iter().map(format_section).collect()
    }
}

/// Returns a message if `name`, a key of [`World::uniforms`], is not a standard uniform and so has no effect.
pub fn check_uniform_name(name: &str) -> Option<String> {
    if iter_rows().any(|row| row.name == name) {
        return None;
    }
    let suggestion = find_similar_name(name, iter_rows().map(|row| row.name))
        .map_or_else(String::new, |similar_name| format!("; did you mean \"{similar_name}\"?"));
    Some(format!("\"{name}\" is not a standard uniform{suggestion}"))
}
