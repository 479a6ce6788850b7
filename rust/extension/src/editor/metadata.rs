//! An inspector section for the `iris_*` metadata, which tells a pack what a node or a material represents.

use gdiris_scene::ROLES;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    BaseMaterial3D, Control, EditorInspectorPlugin, EditorInterface, EditorProperty, FoldableContainer,
    IEditorInspectorPlugin, IEditorProperty, LineEdit, OptionButton, ShaderMaterial, VBoxContainer,
};
use godot::prelude::*;

#[derive(Clone, Copy, Default)]
struct MetadataField {
    key: &'static str,
    label: &'static str,
    /// Whether the value is one of [`ROLES`] rather than free text.
    is_role: bool,
    tooltip: &'static str,
}

const FIELDS: [MetadataField; 3] = [
    MetadataField {
        key: "iris_role",
        label: "Role",
        is_role: true,
        tooltip: "Selects the pack's program that draws this object. With the role godot, Godot draws it.",
    },
    MetadataField {
        key: "iris_block",
        label: "Block",
        is_role: false,
        tooltip: "The Minecraft block that this object represents, such as oak_leaves or water.",
    },
    MetadataField {
        key: "iris_entity",
        label: "Entity",
        is_role: false,
        tooltip: "The Minecraft entity that this object represents, such as creeper.",
    },
];
/// Shown for a key that the object does not have.
const UNSET_LABEL: &str = "inherited";

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorInspectorPlugin)]
pub struct IrisMetadataInspector {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for IrisMetadataInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        let classes = [Node3D::class_id(), BaseMaterial3D::class_id(), ShaderMaterial::class_id()];
        object.is_some_and(|object| classes.iter().any(|class| object.is_class(&class.to_gstring())))
    }

    fn parse_end(&mut self, object: Option<Gd<Object>>) {
        let Some(object) = object else { return };
        let mut section = FoldableContainer::new_alloc();
        section.set_title("Shader Pack");
        section.set_folded(!FIELDS.iter().any(|field| object.has_meta(field.key)));
        let mut rows = VBoxContainer::new_alloc();
        section.add_child(&rows);
        for field in FIELDS {
            rows.add_child(&IrisMetadataProperty::from_field(field, &object));
        }
        self.base_mut().add_custom_control(&section);
    }
}

/// The inspector row for one metadata key.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorProperty)]
struct IrisMetadataProperty {
    base: Base<EditorProperty>,
    field: MetadataField,
    /// A `LineEdit`, or for the role an `OptionButton` whose item 0 means unset.
    input: Option<Gd<Control>>,
}

#[godot_api]
impl IEditorProperty for IrisMetadataProperty {
    fn update_property(&mut self) {
        let Some(object) = self.base().get_edited_object() else { return };
        let Some(input) = self.input.clone() else { return };
        let value = get_metadata(&object, self.field.key).map(|value| value.to_string()).unwrap_or_default();
        match input.try_cast::<OptionButton>() {
            Ok(mut dropdown) => {
                let role_index = ROLES.iter().position(|(name, _)| name.eq_ignore_ascii_case(&value));
                dropdown.select(role_index.map_or(0, |index| index as i32 + 1));
            }
            Err(input) => input.cast::<LineEdit>().set_text(&value),
        }
    }
}

// Signals are connected to methods, because gdext warns at editor shutdown about closures that are still connected.
#[godot_api]
impl IrisMetadataProperty {
    #[func(gd_self)]
    fn on_editing_toggled(this: Gd<Self>, is_editing: bool) {
        let input = this.bind().input.clone();
        if !is_editing && let Some(line_edit) = input.and_then(|input| input.try_cast::<LineEdit>().ok()) {
            commit_metadata(&this, line_edit.get_text().to_string().trim());
        }
    }

    #[func(gd_self)]
    fn on_item_selected(this: Gd<Self>, index: u32) {
        commit_metadata(&this, index.checked_sub(1).map_or("", |index| ROLES[index as usize].0));
    }

    fn from_field(field: MetadataField, object: &Gd<Object>) -> Gd<Self> {
        let mut input = if field.is_role { create_role_dropdown() } else { create_line_edit() };
        input.set_name(&format!("Iris{}", field.label));
        input.set_tooltip_text(&format!(
            "{}\nChildren inherit a node's value. A material's value overrides the node's.",
            field.tooltip
        ));
        let mut property = Gd::from_init_fn(|base| Self { base, field, input: Some(input.clone()) });
        let signal = if field.is_role { "item_selected" } else { "editing_toggled" };
        input.connect(signal, &property.callable(&format!("on_{signal}")));
        property.add_child(&input);
        property.set_label(field.label);
        property.set_object_and_property(object, &format!("metadata/{}", field.key));
        property.update_property();
        property
    }
}

fn create_role_dropdown() -> Gd<Control> {
    let mut dropdown = OptionButton::new_alloc();
    dropdown.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
    dropdown.add_item(UNSET_LABEL);
    for (name, _) in ROLES {
        dropdown.add_item(name);
    }
    dropdown.upcast()
}

fn create_line_edit() -> Gd<Control> {
    let mut line_edit = LineEdit::new_alloc();
    line_edit.set_placeholder(UNSET_LABEL);
    line_edit.upcast()
}

fn get_metadata(object: &Gd<Object>, key: &str) -> Option<Variant> {
    if object.has_meta(key) { Some(object.get_meta(key)) } else { None }
}

/// Sets the metadata as one undoable action. An empty `text` removes the key, so that the scene does not store it.
fn commit_metadata(property: &Gd<IrisMetadataProperty>, text: &str) {
    let Some(object) = property.get_edited_object() else { return };
    let key = property.bind().field.key;
    // `set_meta` removes the key if the value is nil.
    let old_value = get_metadata(&object, key).unwrap_or_default();
    let new_value = if text.is_empty() { Variant::nil() } else { text.to_variant() };
    if old_value == new_value {
        return;
    }
    let Some(mut undo_redo) = EditorInterface::singleton().get_editor_undo_redo() else { return };
    undo_redo.create_action(&format!("Set {key}"));
    undo_redo.add_do_method(&object, "set_meta", &[key.to_variant(), new_value]);
    undo_redo.add_undo_method(&object, "set_meta", &[key.to_variant(), old_value]);
    undo_redo.add_do_method(&object, "notify_property_list_changed", &[]);
    undo_redo.add_undo_method(&object, "notify_property_list_changed", &[]);
    undo_redo.commit_action();
}
