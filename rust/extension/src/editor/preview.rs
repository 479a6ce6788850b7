//! The toggle in the 3D workspace's toolbar that shows the pack in the editor's viewport.
//!
//! The edited scene's own renderer stays inactive. A second one, in the editor's viewport, copies its properties.

use godot::classes::node::InternalMode;
use godot::classes::{Button, ClassDb, EditorInterface, IButton};
use godot::obj::EngineBitfield;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use crate::api::{IrisRenderer, find_viewport_renderer};

const DEFAULT_PACK_PATH: &str = "res://addons/gdiris/packs/default";
/// A blocking load would freeze the editor.
const UNCOPIED_PROPERTY: &str = "load_in_background";

#[derive(GodotClass)]
#[class(init, tool, internal, base = Button)]
pub struct IrisPreviewToggle {
    base: Base<Button>,
    /// `None` while the toggle is off.
    preview: Option<Gd<IrisRenderer>>,
    copied_properties: Vec<StringName>,
}

#[godot_api]
impl IButton for IrisPreviewToggle {
    fn ready(&mut self) {
        self.copied_properties = list_copied_properties();
        let mut button = self.base_mut();
        button.set_name("IrisPreviewToggle");
        button.set_text("Shader Pack");
        button.set_tooltip_text(
            "Previews the pack of the scene's IrisRenderer in the first 3D viewport.\n\
             A scene without one keeps the last pack, or gets the default pack.",
        );
        button.set_theme_type_variation("FlatButton");
        button.set_toggle_mode(true);
    }

    fn process(&mut self, _delta: f64) {
        if !self.base().is_pressed() {
            self.stop_preview();
            return;
        }
        let scene_root = EditorInterface::singleton().get_edited_scene_root();
        let source =
            scene_root.filter(|root| root.is_inside_tree()).and_then(|root| find_viewport_renderer(&root));
        if self.preview.is_none() {
            self.preview = self.unbind(|_| start_preview());
        }
        if let Some((source, preview)) = source.zip(self.preview.as_mut()) {
            copy_properties(&source, preview, &self.copied_properties);
        }
    }

    fn exit_tree(&mut self) {
        self.stop_preview();
    }
}

impl IrisPreviewToggle {
    fn stop_preview(&mut self) {
        if let Some(mut preview) = self.preview.take().filter(Gd::is_instance_valid) {
            preview.queue_free();
        }
    }
}

fn start_preview() -> Option<Gd<IrisRenderer>> {
    let mut viewport = EditorInterface::singleton().get_editor_viewport_3d()?;
    let mut preview = IrisRenderer::new_preview();
    preview.set("pack_path", &DEFAULT_PACK_PATH.to_variant());
    viewport.add_child_ex(&preview).internal(InternalMode::BACK).done();
    Some(preview)
}

/// Returns the names of the properties that a scene stores for an `IrisRenderer`, except those of `Node`.
fn list_copied_properties() -> Vec<StringName> {
    let class_name = IrisRenderer::class_id().to_string_name();
    let properties = ClassDb::singleton().class_get_property_list_ex(&class_name).no_inheritance(true).done();
    let is_stored = |property: &VarDictionary| {
        property.at("usage").to::<i64>().cast_unsigned() & PropertyUsageFlags::STORAGE.ord() != 0
    };
    let names = properties.iter_shared().filter(is_stored).map(|property| property.at("name").to_string());
    names.filter(|name| name != UNCOPIED_PROPERTY).map(|name| StringName::from(&name)).collect()
}

fn copy_properties(source: &Gd<IrisRenderer>, destination: &mut Gd<IrisRenderer>, names: &[StringName]) {
    for name in names {
        let value = source.get(name);
        if destination.get(name) != value {
            destination.set(name, &value);
        }
    }
}
