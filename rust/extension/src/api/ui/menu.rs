//! `IrisPackMenu`: selects a pack and sets its options.

mod actions;
mod controller;
mod layout;
mod navigation;
mod page;

#[cfg(doc)]
use godot::classes::Theme;
use godot::classes::node::ProcessMode;
use godot::classes::{IPanelContainer, InputEvent, PanelContainer};
use godot::prelude::*;

use crate::api::renderer::IrisRenderer;
use controller::MenuController;
use navigation::get_focus_owner;

/// Lets the player choose a shader pack and set its options.
///
/// It lists the addon's packs, those in `res://shaderpacks` and those in `user://shaderpacks`, and shows the selected
/// pack's option screens. A change starts a background load immediately. The menu works while the game is paused, and
/// with a keyboard or a gamepad alone.
///
/// Any [Theme] styles it. Three labels have type variations: `IrisMenuTitle`, `IrisMenuComment` and `IrisMenuStatus`.
#[derive(GodotClass)]
#[class(init, base = PanelContainer)]
pub struct IrisPackMenu {
    base: Base<PanelContainer>,
    /// The renderer to control. If unset, it is the one in this control's viewport, or else the first in the tree.
    #[export]
    renderer: Option<Gd<IrisRenderer>>,
    /// If true, the menu takes the keyboard focus when it is shown, and returns it when it is hidden.
    #[export]
    #[init(val = true)]
    grabs_focus: bool,
    /// `None` before `ready`, and while `process` is using it.
    controller: Option<MenuController>,
}

#[godot_api]
impl IPanelContainer for IrisPackMenu {
    fn ready(&mut self) {
        self.base_mut().set_process_mode(ProcessMode::ALWAYS);
        self.controller = Some(self.unbind(|panel| MenuController::new(panel)));
    }

    fn exit_tree(&mut self) {
        if let Some(controller) = &mut self.controller {
            controller.close_navigation();
        }
    }

    fn process(&mut self, _delta: f64) {
        let Some(mut controller) = self.controller.take() else { return };
        let assigned_renderer = self.renderer.clone();
        let grabs_focus = self.grabs_focus;
        let events = self.unbind(|panel| {
            controller.update_navigation(panel, grabs_focus);
            controller.update_menu(panel, assigned_renderer.as_ref())
        });
        self.controller = Some(controller);
        for (signal, arguments) in events {
            self.base_mut().emit_signal(signal, &arguments);
        }
    }

    fn unhandled_input(&mut self, event: Gd<InputEvent>) {
        let is_focus_elsewhere =
            || get_focus_owner(&self.base()).is_some_and(|owner| !self.base().is_ancestor_of(&owner));
        if !event.is_action_pressed("ui_cancel") || !self.base().is_visible_in_tree() || is_focus_elsewhere()
        {
            return;
        }
        // A game that ignores `close_requested` handles the event itself.
        let can_close = self.base().has_connections("close_requested");
        if self.controller.as_ref().is_some_and(|controller| controller.queue_cancel(can_close))
            && let Some(mut viewport) = self.base().get_viewport()
        {
            viewport.set_input_as_handled();
        }
    }
}

#[godot_api]
impl IrisPackMenu {
    /// Emitted when the player chooses a pack. The path is empty for no pack.
    #[signal]
    fn pack_chosen(path: GString);

    /// Emitted when the player sets an option.
    #[signal]
    fn option_chosen(name: GString, value: GString);

    /// Emitted when the player chooses a profile.
    #[signal]
    fn profile_chosen(name: GString);

    /// Emitted when the player presses Reset.
    #[signal]
    fn choices_reset();

    /// Emitted when the player enters or leaves an option screen. The main screen's name is empty.
    #[signal]
    fn screen_changed(name: GString);

    /// Emitted when the player presses `ui_cancel` on the main screen. The menu does not hide itself.
    #[signal]
    fn close_requested();
}
