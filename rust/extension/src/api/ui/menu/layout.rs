//! The menu's controls that do not depend on the pack.

use gdiris_config::paths::get_pack_name;
use godot::builtin::Side;
use godot::classes::control::SizeFlags;
use godot::classes::node::AutoTranslateMode;
use godot::classes::scroll_container::ScrollMode;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{
    Button, Control, GridContainer, HBoxContainer, ItemList, Label, PanelContainer, ProgressBar,
    ScrollContainer, VBoxContainer,
};
use godot::prelude::*;

use super::actions::{Action, ActionQueue};
use super::navigation::get_focus_owner;
use crate::api::ui::widgets::{
    MARGIN, add_child, add_expanding_child, add_label, add_margin_container, free_children,
};

const MINIMUM_SIZE: Vector2 = Vector2::new(600.0, 320.0);
/// The width of the options column relative to the pack list.
const OPTIONS_STRETCH_RATIO: f32 = 3.0;
/// The fixed height of the comment and status labels, which keeps controls from moving under the pointer.
const MESSAGE_LINE_COUNT: i32 = 3;

pub struct MenuLayout {
    pack_list: Gd<ItemList>,
    back_button: Gd<Button>,
    title_label: Gd<Label>,
    reset_button: Gd<Button>,
    scroll_container: Gd<ScrollContainer>,
    pub option_grid: Gd<GridContainer>,
    pub comment_label: Gd<Label>,
    status_label: Gd<Label>,
    progress_bar: Gd<ProgressBar>,
}

impl MenuLayout {
    pub fn new(panel: &Gd<PanelContainer>, actions: &ActionQueue) -> Self {
        let add_button = |parent: &Gd<Node>, text: &str, create_action: fn(usize) -> Action| {
            let mut button = add_child::<Button>(parent, text);
            button.set_text(text);
            actions.connect_signal(&mut button, "pressed", create_action);
            button
        };
        let mut columns = add_child::<HBoxContainer>(&add_margin_container(panel), "Sides");
        columns.set_custom_minimum_size(MINIMUM_SIZE);
        columns.add_theme_constant_override("separation", MARGIN);

        let left_column = add_expanding_child::<VBoxContainer>(&columns, "Left");
        let mut pack_list = add_child::<ItemList>(&left_column, "Packs");
        pack_list.set_v_size_flags(SizeFlags::EXPAND_FILL);
        actions.connect_pack_list(&mut pack_list);
        add_button(&left_column.upcast(), "Open folder", |_| Action::OpenPlayerDirectory);

        let mut right_column = add_expanding_child::<VBoxContainer>(&columns, "Right");
        right_column.set_stretch_ratio(OPTIONS_STRETCH_RATIO);
        let header = add_child::<HBoxContainer>(&right_column, "Header").upcast();
        let back_button = add_button(&header, "Back", |_| Action::LeaveScreen);
        let mut title_label = add_label(&header, "Title");
        title_label.set_theme_type_variation("IrisMenuTitle");
        let reset_button = add_button(&header, "Reset", |_| Action::ResetChoices);

        let mut scroll_container = add_child::<ScrollContainer>(&right_column, "Scroll");
        scroll_container.set_v_size_flags(SizeFlags::EXPAND_FILL);
        scroll_container.set_horizontal_scroll_mode(ScrollMode::DISABLED);
        scroll_container.set_follow_focus(true);
        let mut option_grid = add_expanding_child::<GridContainer>(&scroll_container, "Options");
        option_grid.add_theme_constant_override("h_separation", MARGIN);
        option_grid.add_theme_constant_override("v_separation", MARGIN / 2);

        let mut comment_label = add_message_label(&right_column, "Comment", "IrisMenuComment");
        let status_label = add_message_label(&right_column, "Status", "IrisMenuStatus");
        let mut progress_bar = add_child::<ProgressBar>(&right_column, "Progress");
        progress_bar.set_max(1.0);
        progress_bar.set_show_percentage(false);
        progress_bar.set_custom_minimum_size(Vector2::new(0.0, MARGIN as f32 / 2.0));

        // These show text from the pack, to which the game's translations must not apply.
        for node in [&mut **pack_list as &mut Node, &mut title_label, &mut option_grid, &mut comment_label] {
            node.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        }
        let mut layout = Self {
            pack_list,
            back_button,
            title_label,
            reset_button,
            scroll_container,
            option_grid,
            comment_label,
            status_label,
            progress_bar,
        };
        layout.reset_page("", false, false);
        layout
    }

    pub fn show_packs(&mut self, paths: &[String]) {
        self.pack_list.clear();
        for path in paths {
            let name =
                if path.is_empty() { self.pack_list.tr("No pack") } else { get_pack_name(path).into() };
            self.pack_list.add_item(&name);
        }
    }

    /// Marks the pack that is in use. The list's selection is only a cursor, which moves there if `moves_cursor` is
    /// set or the list does not have the focus.
    pub fn mark_pack(&mut self, marked_index: usize, moves_cursor: bool) {
        let icons = ["radio_unchecked", "radio_checked"]
            .map(|name| self.pack_list.get_theme_icon_ex(name).theme_type("PopupMenu").done());
        for index in 0..self.pack_list.get_item_count() {
            self.pack_list.set_item_icon(index, icons[usize::from(index as usize == marked_index)].as_ref());
        }
        if moves_cursor || !self.pack_list.has_focus() {
            self.pack_list.select(marked_index as i32);
            self.pack_list.ensure_current_is_visible();
        }
    }

    pub fn focus_pack_list(&mut self) {
        self.pack_list.grab_focus();
    }

    /// Returns whether the keyboard focus is on a control that [`Self::reset_page`] can remove or hide.
    pub fn has_page_focus(&self) -> bool {
        let focus_owner = get_focus_owner(&self.option_grid);
        self.back_button.has_focus()
            || focus_owner.is_some_and(|control| self.option_grid.is_ancestor_of(&control))
    }

    /// Empties the option grid, and sets the header for the next page.
    pub fn reset_page(&mut self, title: &str, can_go_back: bool, has_options: bool) {
        free_children(&mut self.option_grid);
        self.scroll_container.set_v_scroll(0);
        self.title_label.set_text(title);
        self.comment_label.set_text("");
        self.back_button.set_visible(can_go_back);
        self.reset_button.set_disabled(!has_options);
    }

    /// Makes `ui_right` move from the pack list to the page's first control, instead of the nearest one.
    pub fn link_pack_list_to_page(&mut self) {
        let path = self.find_first_control().map(|control| self.pack_list.get_path_to(&control));
        self.pack_list.set_focus_neighbor(Side::RIGHT, &path.unwrap_or_default());
    }

    fn find_first_control(&self) -> Option<Gd<Control>> {
        self.scroll_container
            .find_next_valid_focus()
            .filter(|control| self.option_grid.is_ancestor_of(control))
    }

    /// Focuses `preferred_control`, or else the page's first control, or else the Back button or the pack list.
    pub fn focus_page(&mut self, preferred_control: Option<Gd<Control>>) {
        match preferred_control.or_else(|| self.find_first_control()) {
            Some(mut control) => control.grab_focus(),
            None if self.back_button.is_visible() => self.back_button.grab_focus(),
            None => self.pack_list.grab_focus(),
        }
    }

    /// A non-empty `message` replaces the comment. Without `progress` the bar is transparent but keeps its space.
    pub fn show_status(&mut self, progress: Option<f32>, message: &str) {
        self.progress_bar.set_value(progress.unwrap_or_default().into());
        self.progress_bar.set_modulate(if progress.is_some() {
            Color::WHITE
        } else {
            Color::TRANSPARENT_WHITE
        });
        self.status_label.set_text(message);
        self.status_label.set_visible(!message.is_empty());
        self.comment_label.set_visible(message.is_empty());
    }
}

/// Adds a wrapping label that is [`MESSAGE_LINE_COUNT`] lines high.
fn add_message_label(parent: &Gd<VBoxContainer>, name: &str, theme_variation: &str) -> Gd<Label> {
    let mut label = add_label(parent, name);
    label.set_theme_type_variation(theme_variation);
    label.set_autowrap_mode(AutowrapMode::WORD_SMART);
    label.set_max_lines_visible(MESSAGE_LINE_COUNT);
    let line_height = label.get_line_height() + label.get_theme_constant("line_spacing");
    label.set_custom_minimum_size(Vector2::new(0.0, (line_height * MESSAGE_LINE_COUNT) as f32));
    label
}
