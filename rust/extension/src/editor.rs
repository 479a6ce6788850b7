//! The editor plugins. Godot starts them with the extension, so the user has no plugin to enable.

mod export;
mod metadata;
mod preview;

use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::{EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use export::IrisExportPlugin;
use metadata::IrisMetadataInspector;
use preview::IrisPreviewToggle;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct IrisEditorPlugin {
    base: Base<EditorPlugin>,
    export_plugin: Option<Gd<IrisExportPlugin>>,
    inspector_plugin: Option<Gd<IrisMetadataInspector>>,
    preview_toggle: Option<Gd<IrisPreviewToggle>>,
}

#[godot_api]
impl IEditorPlugin for IrisEditorPlugin {
    fn enter_tree(&mut self) {
        let export_plugin = IrisExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&export_plugin);
        self.export_plugin = Some(export_plugin);

        let inspector_plugin = IrisMetadataInspector::new_gd();
        self.base_mut().add_inspector_plugin(&inspector_plugin);
        self.inspector_plugin = Some(inspector_plugin);

        let toggle = IrisPreviewToggle::new_alloc();
        self.base_mut().add_control_to_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &toggle);
        self.preview_toggle = Some(toggle);
    }

    fn exit_tree(&mut self) {
        if let Some(mut toggle) = self.preview_toggle.take().filter(Gd::is_instance_valid) {
            toggle.queue_free();
        }
        if let Some(plugin) = self.export_plugin.take() {
            self.base_mut().remove_export_plugin(&plugin);
        }
        if let Some(plugin) = self.inspector_plugin.take() {
            self.base_mut().remove_inspector_plugin(&plugin);
        }
    }
}
