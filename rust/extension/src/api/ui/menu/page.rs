//! The controls for one of a pack's option screens. None of them parses markup, so a pack's labels are plain text.

use std::rc::Rc;

use gdiris_config::{OptionSchema, OptionValues};
use gdiris_pack::options::{PackOption, ScreenItem};
use godot::classes::control::SizeFlags;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{Button, CheckButton, Control, HSlider, Label, OptionButton, VBoxContainer};
use godot::prelude::*;

use super::actions::{Action, ActionQueue};
use super::layout::MenuLayout;
use crate::api::ui::widgets::{add_child, add_expanding_child, add_label};

/// Further items of a screen, and further profiles, are omitted, since creating their controls would stall the game.
const MAX_ITEM_COUNT: usize = 512;
/// An option with more values gets a slider even if the pack does not request one.
const MAX_DROPDOWN_VALUE_COUNT: usize = 64;

enum OptionControl {
    Switch(Gd<CheckButton>),
    Dropdown(Gd<OptionButton>),
    Slider(Gd<HSlider>, Gd<Label>),
}

impl OptionControl {
    /// Returns the control that takes input, and the signal that it emits with the index of the new value.
    fn get_input(&self) -> (Gd<Control>, &'static str) {
        match self {
            Self::Switch(switch) => (switch.clone().upcast(), "toggled"),
            Self::Dropdown(dropdown) => (dropdown.clone().upcast(), "item_selected"),
            Self::Slider(slider, _) => (slider.clone().upcast(), "value_changed"),
        }
    }
}

pub struct OptionPage {
    pub schema: Rc<OptionSchema>,
    pub screen_name: String,
    /// Each button with the name of the screen that it opens.
    screen_buttons: Vec<(String, Gd<Control>)>,
    /// Each control with the name of its option.
    option_controls: Vec<(String, OptionControl)>,
    /// The last item of each is the disabled `Custom`, which is selected if the values match no profile.
    profile_dropdowns: Vec<Gd<OptionButton>>,
}

impl OptionPage {
    /// Adds the controls of the screen to the option grid of `layout`. The main screen's name is empty.
    pub fn new(
        schema: &Rc<OptionSchema>,
        screen_name: &str,
        layout: &mut MenuLayout,
        actions: &ActionQueue,
    ) -> Self {
        let mut page = Self {
            schema: Rc::clone(schema),
            screen_name: screen_name.into(),
            screen_buttons: Vec::new(),
            option_controls: Vec::new(),
            profile_dropdowns: Vec::new(),
        };
        let OptionSchema { options, labels, .. } = &**schema;
        let Some(screen) = options.screen(screen_name) else { return page };
        layout.option_grid.set_columns(screen.columns as i32);
        for item in screen.items.iter().take(MAX_ITEM_COUNT) {
            let cell = add_expanding_child::<VBoxContainer>(&layout.option_grid, "Cell");
            match item {
                ScreenItem::Empty => {}
                ScreenItem::Profile => {
                    let dropdown = page.add_profile_dropdown(&cell, actions);
                    attach_comment(dropdown, labels.get("profile.comment"), layout);
                }
                ScreenItem::Screen(name) => {
                    let button = add_screen_button(&cell, name, labels.screen(name), actions);
                    page.screen_buttons.push((name.clone(), button.clone()));
                    attach_comment(button, labels.get(&format!("screen.{name}.comment")), layout);
                }
                ScreenItem::Option(name) => {
                    let Some(option) = options.option(name) else { continue };
                    let control = page.add_option_control(&cell, option, actions);
                    attach_comment(control, labels.comment(name).or(Some(&option.comment)), layout);
                }
            }
        }
        page
    }

    pub fn shows_screen(&self, schema: &Rc<OptionSchema>, screen_name: &str) -> bool {
        Rc::ptr_eq(&self.schema, schema) && self.screen_name == screen_name
    }

    pub fn find_screen_button(&self, screen_name: &str) -> Option<Gd<Control>> {
        self.screen_buttons.iter().find(|(name, _)| name == screen_name).map(|(_, button)| button.clone())
    }

    /// Sets the controls to `values` without queueing actions.
    pub fn show_values(&mut self, values: &OptionValues) {
        for (name, control) in &mut self.option_controls {
            let value_index = values.find_value_index(name).unwrap_or_default();
            match control {
                OptionControl::Switch(switch) => {
                    switch.set_pressed_no_signal(values.value(name) == Some("true"));
                }
                OptionControl::Dropdown(dropdown) => dropdown.select(value_index as i32),
                OptionControl::Slider(slider, label) => {
                    slider.set_value_no_signal(value_index as f64);
                    label.set_text(&format_slider_label(&self.schema, name, value_index));
                }
            }
        }
        for dropdown in &mut self.profile_dropdowns {
            let custom_index = dropdown.get_item_count() - 1;
            dropdown.select(values.find_profile_index().map_or(custom_index, |index| index as i32));
        }
    }

    fn add_profile_dropdown(&mut self, cell: &Gd<VBoxContainer>, actions: &ActionQueue) -> Gd<Control> {
        let OptionSchema { options, labels, .. } = &*self.schema;
        let mut dropdown = add_dropdown(cell, "Profile", &cell.tr("Profile").to_string());
        for profile in options.profiles.iter().take(MAX_ITEM_COUNT) {
            dropdown.add_item(labels.profile(&profile.name));
        }
        let custom_index = dropdown.get_item_count();
        dropdown.add_item(&cell.tr("Custom"));
        dropdown.set_item_disabled(custom_index, true);
        actions.connect_signal(&mut dropdown, "item_selected", Action::ChooseProfile);
        self.profile_dropdowns.push(dropdown.clone());
        dropdown.upcast()
    }

    fn add_option_control(
        &mut self,
        cell: &Gd<VBoxContainer>,
        option: &PackOption,
        actions: &ActionQueue,
    ) -> Gd<Control> {
        let name = option.name.clone();
        let labels = &self.schema.labels;
        let control = if option.is_boolean() {
            let mut switch = add_child::<CheckButton>(cell, &name);
            configure_button(&mut switch, labels.option(&name));
            OptionControl::Switch(switch)
        } else if option.is_slider || option.values.len() > MAX_DROPDOWN_VALUE_COUNT {
            self.add_slider(cell, option)
        } else {
            let mut dropdown = add_dropdown(cell, &name, labels.option(&name));
            for value in &option.values {
                dropdown.add_item(&labels.value(&name, value));
            }
            OptionControl::Dropdown(dropdown)
        };
        let (mut input, signal) = control.get_input();
        self.option_controls.push((name.clone(), control));
        actions.connect_signal(&mut input, signal, move |value_index| Action::ChooseOption {
            name: name.clone(),
            value_index,
        });
        input
    }

    fn add_slider(&self, cell: &Gd<VBoxContainer>, option: &PackOption) -> OptionControl {
        let label = add_label(cell, "Label");
        let mut slider = add_child::<HSlider>(cell, &option.name);
        slider.set_max(option.values.len().saturating_sub(1) as f64);
        // The mouse wheel scrolls the page instead.
        slider.set_scrollable(false);

        // The label follows a drag, although the value is applied only at its end.
        let schema = Rc::clone(&self.schema);
        let name = option.name.clone();
        let mut updated_label = label.clone();
        slider.signals().value_changed().connect(move |value_index| {
            updated_label.set_text(&format_slider_label(&schema, &name, value_index as usize));
        });
        OptionControl::Slider(slider, label)
    }
}

fn format_slider_label(schema: &OptionSchema, name: &str, value_index: usize) -> String {
    let value = schema.options.option(name).and_then(|option| option.values.get(value_index));
    let value_label = schema.labels.value(name, value.map_or("", String::as_str));
    format!("{}: {value_label}", schema.labels.option(name))
}

fn add_screen_button(
    cell: &Gd<VBoxContainer>,
    name: &str,
    label: &str,
    actions: &ActionQueue,
) -> Gd<Control> {
    let mut button = add_child::<Button>(cell, name);
    configure_button(&mut button, &format!("{label}…"));
    let screen_name = name.to_owned();
    actions.connect_signal(&mut button, "pressed", move |_| Action::EnterScreen(screen_name.clone()));
    button.upcast()
}

/// Adds a label with the text `label`, and below it an empty dropdown.
fn add_dropdown(cell: &Gd<VBoxContainer>, name: &str, label: &str) -> Gd<OptionButton> {
    add_label(cell, "Label").set_text(label);
    let mut dropdown = add_child::<OptionButton>(cell, name);
    dropdown.set_fit_to_longest_item(false);
    configure_button(&mut dropdown, "");
    dropdown
}

/// Sets a text that is truncated to the column's width, and aligns the button with the bottom of its row.
fn configure_button(button: &mut Button, text: &str) {
    button.set_text(text);
    button.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
    button.set_v_size_flags(SizeFlags::EXPAND | SizeFlags::SHRINK_END);
}

/// Shows `comment` in the comment label when the pointer or the keyboard focus enters `control`.
fn attach_comment(mut control: Gd<Control>, comment: Option<&str>, layout: &MenuLayout) {
    let show_comment = Callable::from_object_method(&layout.comment_label, "set_text")
        .bind(&[comment.unwrap_or_default().to_variant()]);
    for signal in ["mouse_entered", "focus_entered"] {
        control.connect(signal, &show_comment);
    }
}
