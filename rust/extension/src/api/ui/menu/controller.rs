//! The menu's state and logic.

use gdiris_config::OptionValues;
use gdiris_config::paths::get_pack_name;
use godot::classes::{Input, Os, PanelContainer};
use godot::global::MouseButton;
use godot::prelude::*;

use super::actions::{Action, ActionQueue};
use super::layout::MenuLayout;
use super::navigation::{NavigationScope, get_focus_owner};
use super::page::OptionPage;
use crate::api::renderer::{IrisRenderer, Status};
use crate::api::ui::find_target_renderer;
use crate::loading::library;

/// A signal of the menu, and its arguments.
type MenuEvent = (&'static str, Vec<Variant>);

/// Adding and removing controls runs the game's signal handlers, which may call the renderer. The renderer is
/// therefore bound only for single calls, and never while controls change.
pub struct MenuController {
    layout: MenuLayout,
    page: Option<OptionPage>,
    actions: ActionQueue,
    /// The path of each item in the pack list. The first is empty, and means no pack.
    pack_paths: Vec<String>,
    /// The screens that the player has entered from the main screen.
    screen_stack: Vec<String>,
    /// The key of the last refresh, or `None` if the menu has been hidden since.
    refresh_key: Option<RefreshKey>,
    /// The path that the pack list marks as in use.
    marked_path: Option<String>,
    /// `None` while the menu is hidden.
    navigation: Option<NavigationScope>,
}

/// The controls are refreshed when any of these values changes.
#[derive(Clone, Copy, PartialEq)]
struct RefreshKey {
    renderer_id: InstanceId,
    settings_revision: u64,
    /// The window regains focus after the player has copied a pack into the directory.
    has_window_focus: bool,
}

impl MenuController {
    pub fn new(panel: &Gd<PanelContainer>) -> Self {
        let actions = ActionQueue::default();
        Self {
            layout: MenuLayout::new(panel, &actions),
            page: None,
            actions,
            pack_paths: Vec::new(),
            screen_stack: Vec::new(),
            refresh_key: None,
            marked_path: None,
            navigation: None,
        }
    }

    /// Takes the focus when the menu has been shown, and returns it when the menu has been hidden.
    pub fn update_navigation(&mut self, panel: &Gd<PanelContainer>, grabs_focus: bool) {
        if !panel.is_visible_in_tree() {
            if let Some(navigation) = self.navigation.take() {
                navigation.restore_focus();
            }
        } else if self.navigation.is_none() {
            let focus_owner = get_focus_owner(panel);
            let takes_focus =
                grabs_focus && !focus_owner.as_ref().is_some_and(|owner| panel.is_ancestor_of(owner));
            self.navigation = Some(NavigationScope::new(focus_owner.filter(|_| takes_focus)));
            self.marked_path = None;
            if takes_focus {
                self.layout.focus_pack_list();
            }
        }
    }

    pub fn close_navigation(&mut self) {
        self.navigation = None;
        self.refresh_key = None;
    }

    /// Queues the action of `ui_cancel`, and returns whether there is one.
    pub fn queue_cancel(&self, can_close: bool) -> bool {
        match (self.screen_stack.is_empty(), can_close) {
            (false, _) => self.actions.push_action(Action::LeaveScreen),
            (true, true) => self.actions.push_action(Action::RequestClose),
            (true, false) => return false,
        }
        true
    }

    /// Applies the queued actions and updates the controls. Returns the signals to emit.
    pub fn update_menu(
        &mut self,
        panel: &Gd<PanelContainer>,
        assigned_renderer: Option<&Gd<IrisRenderer>>,
    ) -> Vec<MenuEvent> {
        let has_actions = !self.actions.is_empty();
        if !has_actions && !panel.is_visible_in_tree() {
            self.refresh_key = None;
            return Vec::new();
        }
        if has_actions && panel.is_visible_in_tree() && is_adjusting_value() {
            return Vec::new();
        }
        let actions = self.actions.take_actions();
        let Some(mut renderer) = find_target_renderer(panel, assigned_renderer) else {
            self.layout.show_status(None, "The scene has no IrisRenderer.");
            let requests_close = actions.iter().any(|action| matches!(action, Action::RequestClose));
            return if requests_close { vec![("close_requested", Vec::new())] } else { Vec::new() };
        };
        let events =
            actions.into_iter().filter_map(|action| self.apply_action(action, &mut renderer)).collect();

        let status = renderer.bind().status();
        let progress = renderer.bind().get_progress();
        let error = renderer.bind().get_error();
        let advice = renderer.bind().get_failure_advice();
        let refresh_key = Some(RefreshKey {
            renderer_id: renderer.instance_id(),
            settings_revision: renderer.bind().settings_revision(),
            has_window_focus: panel.get_window().is_some_and(|window| window.has_focus()),
        });
        if has_actions || self.refresh_key != refresh_key {
            self.refresh_key = refresh_key;
            let selected_path = renderer.bind().selected_pack_path();
            let game_path = renderer.bind().game_pack_path();
            let values = renderer.bind().resolve_option_values();
            self.refresh_pack_list(&selected_path, &game_path);
            self.refresh_page(&selected_path, values.as_ref());
        }
        match (status, advice) {
            (Status::Loading, _) => self.layout.show_status(Some(progress), ""),
            (Status::ChangesNothing, _) => self.layout.show_status(None, "This pack changes nothing here."),
            (_, Some(advice)) => self.layout.show_status(None, &format!("{}\n{error}", panel.tr(advice))),
            (_, None) => self.layout.show_status(None, ""),
        }
        events
    }

    fn apply_action(&mut self, action: Action, renderer: &mut Gd<IrisRenderer>) -> Option<MenuEvent> {
        let options = self.page.as_ref().map(|page| &page.schema.options);
        match action {
            Action::ChoosePack(index) => {
                let path = self.pack_paths.get(index)?;
                // Choosing a failed pack again retries it.
                if *path == renderer.bind().selected_pack_path() && renderer.bind().status() != Status::Failed
                {
                    return None;
                }
                renderer.bind_mut().choose_pack(path.into());
                Some(("pack_chosen", vec![path.to_variant()]))
            }
            Action::ChooseOption { name, value_index } => {
                let value = options?.option(&name)?.values.get(value_index)?.to_variant();
                let is_accepted = renderer.bind_mut().choose_option(name.as_str().into(), value.clone());
                is_accepted.then(|| ("option_chosen", vec![name.to_variant(), value]))
            }
            Action::ChooseProfile(index) => {
                let name = &options?.profiles.get(index)?.name;
                let is_accepted = renderer.bind_mut().choose_profile(name.into());
                is_accepted.then(|| ("profile_chosen", vec![name.to_variant()]))
            }
            Action::EnterScreen(screen) => {
                self.screen_stack.push(screen.clone());
                Some(("screen_changed", vec![screen.to_variant()]))
            }
            Action::LeaveScreen => {
                self.screen_stack.pop()?;
                Some((
                    "screen_changed",
                    vec![self.screen_stack.last().map_or("", String::as_str).to_variant()],
                ))
            }
            Action::ResetChoices => {
                renderer.bind_mut().reset_choices();
                Some(("choices_reset", Vec::new()))
            }
            Action::RequestClose => Some(("close_requested", Vec::new())),
            Action::OpenPlayerDirectory => {
                let directory = library::get_player_directory();
                // If creating the directory fails, Godot reports an error when it tries to show it.
                _ = std::fs::create_dir_all(directory.path());
                Os::singleton().shell_show_in_file_manager(&*directory.path().to_string_lossy());
                None
            }
        }
    }

    fn refresh_pack_list(&mut self, selected_path: &str, game_path: &str) {
        let mut pack_paths = vec![String::new()];
        pack_paths.extend(IrisRenderer::list_packs().as_slice().iter().map(GString::to_string));
        // Also list packs from other directories, so that the player can return to the game's pack.
        for path in [game_path, selected_path].map(String::from) {
            if !pack_paths.contains(&path) {
                pack_paths.push(path);
            }
        }
        if pack_paths != self.pack_paths {
            self.layout.show_packs(&pack_paths);
            self.pack_paths = pack_paths;
            self.marked_path = None;
        }
        let selected_index = self.pack_paths.iter().position(|path| path == selected_path);
        let has_changed = self.marked_path.replace(selected_path.into()).as_deref() != Some(selected_path);
        self.layout.mark_pack(selected_index.unwrap_or_default(), has_changed);
    }

    /// Rebuilds the option page if the schema or the screen has changed, and shows `values` on it.
    fn refresh_page(&mut self, selected_path: &str, values: Option<&OptionValues>) {
        let schema = values.map(|values| &values.schema);
        let shown_pack_path = self.page.as_ref().map(|page| &page.schema.pack_path);
        if shown_pack_path != schema.map(|schema| &schema.pack_path) {
            self.screen_stack.clear();
        }
        let screen_name = self.screen_stack.last().map_or("", String::as_str);
        let is_page_current = match (&self.page, schema) {
            (Some(page), Some(schema)) => page.shows_screen(schema, screen_name),
            _ => false,
        };
        if !is_page_current {
            let title = match schema {
                Some(schema) if !screen_name.is_empty() => schema.labels.screen(screen_name),
                _ => get_pack_name(selected_path),
            };
            let had_focus = self.layout.has_page_focus();
            let previous_screen = self.page.take().map(|page| page.screen_name).unwrap_or_default();
            self.layout.reset_page(title, !self.screen_stack.is_empty(), schema.is_some());
            self.page =
                schema.map(|schema| OptionPage::new(schema, screen_name, &mut self.layout, &self.actions));
            self.layout.link_pack_list_to_page();
            if had_focus {
                self.layout.focus_page(
                    self.page.as_ref().and_then(|page| page.find_screen_button(&previous_screen)),
                );
            }
        }
        if let Some(page) = &mut self.page
            && let Some(values) = values
        {
            page.show_values(values);
        }
    }
}

/// Returns whether the player may be moving a slider, whose intermediate values must not start loads.
fn is_adjusting_value() -> bool {
    let input = Input::singleton();
    input.is_mouse_button_pressed(MouseButton::LEFT)
        || input.is_action_pressed("ui_left")
        || input.is_action_pressed("ui_right")
}
