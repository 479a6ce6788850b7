//! What an open menu needs in order to work with a keyboard or a gamepad alone.

use godot::classes::{Control, InputEventJoypadButton, InputMap};
use godot::global::JoyButton;
use godot::prelude::*;

/// Godot's default input map has gamepad events for the directions, but not for these actions.
const GAMEPAD_BUTTONS: [(&str, JoyButton); 2] = [("ui_accept", JoyButton::A), ("ui_cancel", JoyButton::B)];
/// The device ID of an event that matches every gamepad.
const ALL_DEVICES: i32 = -1;

/// Exists while the menu is visible.
pub struct NavigationScope {
    /// The gamepad events that were added to the input map, each with its action.
    added_events: Vec<(&'static str, Gd<InputEventJoypadButton>)>,
    previous_focus_owner: Option<Gd<Control>>,
}

impl NavigationScope {
    /// Maps gamepad buttons to the actions for which the project has none, until the result is dropped.
    pub fn new(previous_focus_owner: Option<Gd<Control>>) -> Self {
        let mut input_map = InputMap::singleton();
        let mut added_events = Vec::new();
        for (action, button) in GAMEPAD_BUTTONS {
            if !input_map.has_action(action) {
                continue;
            }
            let events = input_map.action_get_events(action);
            if events.iter_shared().all(|event| event.try_cast::<InputEventJoypadButton>().is_err()) {
                let mut event = InputEventJoypadButton::new_gd();
                event.set_button_index(button);
                event.set_device(ALL_DEVICES);
                input_map.action_add_event(action, &event);
                added_events.push((action, event));
            }
        }
        Self { added_events, previous_focus_owner }
    }

    /// Returns the focus to the control that had it before the menu was shown, unless another control has taken it.
    pub fn restore_focus(mut self) {
        if let Some(mut control) = self.previous_focus_owner.take().filter(Gd::is_instance_valid)
            && control.is_visible_in_tree()
            && get_focus_owner(&control).is_none()
        {
            control.grab_focus();
        }
    }
}

impl Drop for NavigationScope {
    fn drop(&mut self) {
        let mut input_map = InputMap::singleton();
        for (action, event) in &self.added_events {
            if input_map.has_action(*action) {
                input_map.action_erase_event(*action, event);
            }
        }
    }
}

/// Returns the control that has the keyboard focus in the viewport of `node`.
pub fn get_focus_owner(node: &Node) -> Option<Gd<Control>> {
    node.get_viewport()?.gui_get_focus_owner()
}
