//! The renderer in the editor: the pack's options as properties, and configuration warnings.

use std::rc::Rc;

use gdiris_config::paths::is_imported_directory;
use gdiris_config::{OptionSchema, OptionValues, list_option_properties, sanitize_label};
use gdiris_pack::Request;
use gdiris_pack::options::PackOption;
use gdiris_world::check_uniform_name;
use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use indexmap::IndexMap;

use super::IrisRenderer;
use super::support::FORWARD_PLUS_REQUIRED;
use crate::loading::{library, settings};

const PROPERTY_PREFIX: &str = "pack_options/";

/// One inspector property for each of the pack's options. They are not stored: they read and write `options`.
#[derive(Default)]
pub struct OptionProperties {
    schema: Option<Rc<OptionSchema>>,
    options_by_property: IndexMap<StringName, PackOption>,
}

impl OptionProperties {
    fn from_schema(schema: Rc<OptionSchema>) -> Self {
        let options_by_property = list_option_properties(&schema)
            .into_iter()
            .map(|(path, option)| (StringName::from(&format!("{PROPERTY_PREFIX}{path}")), option.clone()))
            .collect();
        Self { schema: Some(schema), options_by_property }
    }

    pub fn build_property_list(&self) -> Vec<PropertyInfo> {
        let Some(schema) = &self.schema else { return Vec::new() };
        let mut properties = vec![PropertyInfo::new_group("Pack Options", PROPERTY_PREFIX)];
        for (name, option) in &self.options_by_property {
            let property = if option.is_boolean() {
                PropertyInfo::new_var::<bool>(&name.to_string())
            } else {
                let labels: Vec<_> = (option.values.iter())
                    .map(|value| sanitize_label(&schema.labels.value(&option.name, value)))
                    .collect();
                PropertyInfo::new_var::<i64>(&name.to_string())
                    .with_hint_info(create_list_hint(PropertyHint::ENUM, &labels))
            };
            properties.push(PropertyInfo { usage: PropertyUsageFlags::EDITOR, ..property });
        }
        properties
    }
}

fn create_list_hint(hint: PropertyHint, items: &[String]) -> PropertyHintInfo {
    PropertyHintInfo { hint, hint_string: items.join(",").as_str().into() }
}

impl IrisRenderer {
    /// Whether this renderer is a node that the developer edits. Such a renderer checks its pack, but never runs it.
    pub(super) fn is_in_edited_scene(&self) -> bool {
        Engine::singleton().is_editor_hint() && !self.state.is_preview
    }

    /// Updates the option properties and the configuration warnings. Does nothing outside the editor.
    pub(super) fn update_inspector(&mut self) {
        if !self.is_in_edited_scene() {
            return;
        }
        let schema = self.state.player.schema();
        // Rebuilding the inspector interrupts any edit in progress, so do it only if the schema has changed.
        if schema.map(Rc::as_ptr) != self.option_properties.schema.as_ref().map(Rc::as_ptr) {
            self.option_properties = schema.cloned().map(OptionProperties::from_schema).unwrap_or_default();
            self.base_mut().notify_property_list_changed();
        }
        self.base_mut().update_configuration_warnings();
    }

    /// Adds drop-down suggestions to `pack_path` and `profile`.
    pub(super) fn suggest_values(&self, property: &mut PropertyInfo) {
        let suggestions = match property.property_name.to_string().as_str() {
            "pack_path" if Engine::singleton().is_editor_hint() => library::list_shipped_packs(),
            "profile" => {
                let schema = self.state.player.schema();
                let profiles = schema.iter().flat_map(|schema| &schema.options.profiles);
                profiles.map(|profile| profile.name.clone()).collect()
            }
            _ => return,
        };
        property.hint_info = create_list_hint(PropertyHint::ENUM_SUGGESTION, &suggestions);
    }

    pub(super) fn get_option_property(&self, property: &StringName) -> Option<Variant> {
        let option = self.option_properties.options_by_property.get(property)?;
        self.resolve_property_value(option, &self.build_pack_request())
    }

    /// Returns the value that the property has if `options` does not set it.
    pub(super) fn get_option_property_default(&self, property: &StringName) -> Option<Variant> {
        let option = self.option_properties.options_by_property.get(property)?;
        let mut request = self.build_pack_request();
        request.options.clear();
        self.resolve_property_value(option, &request)
    }

    /// Writes the property to `options`. Returns false if it is no option property, or if `value` is invalid.
    pub(super) fn set_option_property(&mut self, property: &StringName, value: &Variant) -> bool {
        let Some(option) = self.option_properties.options_by_property.get(property) else { return false };
        let name = option.name.as_str();
        let mut options = self.options.duplicate_shallow();
        if self.get_option_property_default(property).as_ref() == Some(value) {
            options.remove(name);
        } else if option.is_boolean() {
            options.set(name, value);
        } else if let Ok(index) = value.try_to::<u32>()
            && let Some(text) = option.values.get(index as usize)
        {
            options.set(name, text.as_str());
        } else {
            return false;
        }
        self.set_options(options);
        true
    }

    pub(super) fn collect_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let method = ProjectSettings::singleton().get_setting("rendering/renderer/rendering_method");
        if method.to_string() != "forward_plus" {
            warnings.push(format!("The project cannot run a pack, since {FORWARD_PLUS_REQUIRED}."));
        }
        if self.state.is_redundant {
            warnings.push(
                "The viewport already has an IrisRenderer. Remove one, or move it into a SubViewport.".into(),
            );
        }
        if let Some(warning) = check_pack_path(&self.selected_pack_path()) {
            warnings.push(warning);
        }
        if let Some(error) = &self.state.error {
            warnings.push(format!(
                "The pack fails to load. Fix it, or change Pack Path or the options.\n{error}"
            ));
        }
        for name in self.uniforms.keys_array().iter_shared() {
            warnings.extend(
                check_uniform_name(&name.to_string()).map(|message| format!("In Uniforms, {message}")),
            );
        }
        if let Some(schema) = self.state.player.schema() {
            for setting in schema.describe_unknown_settings(&self.build_pack_request()) {
                warnings.push(format!("The pack has no {setting}. Change or remove it."));
            }
        }
        warnings
    }

    /// Returns the value of `option` under `request`: a boolean, or an index into its allowed values.
    fn resolve_property_value(&self, option: &PackOption, request: &Request) -> Option<Variant> {
        let values = OptionValues::from_request(Rc::clone(self.state.player.schema()?), request);
        if option.is_boolean() {
            Some((values.value(&option.name)? == "true").to_variant())
        } else {
            Some((values.find_value_index(&option.name)? as i64).to_variant())
        }
    }
}

/// Returns a warning if `path` is empty, would be missing from an export, or is imported by the editor.
fn check_pack_path(path: &str) -> Option<String> {
    if path.is_empty() {
        return Some("No pack is set, so Godot draws the scene. Choose one in Pack Path.".into());
    }
    if !path.starts_with("res://") && !path.starts_with("user://") {
        let directory: String = settings::PROJECT_DIRECTORY.value();
        return Some(format!("An exported game will not contain this pack. Move it into {directory}."));
    }
    if is_imported_directory(&library::to_system_path(path), &library::to_system_path("res://")) {
        let marker_path = GString::from(path).path_join(".gdignore");
        return Some(format!(
            "The editor imports the pack's files as Godot resources. Add an empty file {marker_path}."
        ));
    }
    None
}
