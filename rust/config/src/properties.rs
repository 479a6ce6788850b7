//! Names a pack's options as properties for the editor's inspector.

use std::collections::{BTreeSet, VecDeque};

use gdiris_pack::options::{PackOption, ScreenItem};
use indexmap::IndexMap;

use crate::OptionSchema;

/// Returns the options that a screen shows and that allow several values, by property path, breadth first.
///
/// The inspector displays the path, so it consists of the labels of the enclosing screens and of the option, as in
/// `Lighting/Exposure`. The option's name is appended if its label is empty or not unique.
pub fn list_option_properties(schema: &OptionSchema) -> IndexMap<String, &PackOption> {
    let OptionSchema { options, labels, .. } = schema;
    let mut properties = IndexMap::new();
    let mut pending_screens = VecDeque::from([("", String::new())]);
    let mut visited_screens = BTreeSet::from([""]);
    while let Some((screen_name, screen_path)) = pending_screens.pop_front() {
        let Some(screen) = options.screen(screen_name) else { continue };
        for item in &screen.items {
            match item {
                ScreenItem::Screen(name) if visited_screens.insert(name) => {
                    let label = sanitize_label(labels.screen(name));
                    pending_screens.push_back((name, format!("{screen_path}{label}/")));
                }
                ScreenItem::Option(name) => {
                    let Some(option) = options.option(name).filter(|option| option.values.len() > 1) else {
                        continue;
                    };
                    let label = sanitize_label(labels.option(name));
                    let mut path = format!("{screen_path}{label}");
                    if label.is_empty() || properties.contains_key(&path) {
                        path = format!("{path} ({name})");
                    }
                    properties.insert(path, option);
                }
                _ => {}
            }
        }
    }
    properties
}

/// Replaces the characters that Godot treats as separators in a property path or a hint string with spaces.
pub fn sanitize_label(label: &str) -> String {
    label.replace(['/', ',', ':', '\n'], " ").trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::create_schema_with_menu;

    fn list_paths(screens: &str, labels: &str) -> Vec<String> {
        list_option_properties(&create_schema_with_menu(screens, labels)).into_keys().collect()
    }

    #[test]
    fn nests_options_under_screen_labels() {
        let screens = "screen=[MORE] INVERT\nscreen.MORE=GAIN";
        let labels = "screen.MORE=Light/Shade\noption.GAIN=Gain, linear";
        assert_eq!(list_paths(screens, labels), ["INVERT", "Light Shade/Gain  linear"]);
    }

    #[test]
    fn visits_cyclic_screens_once() {
        let screens = "screen=[A]\nscreen.A=GAIN [B]\nscreen.B=LEVEL [A]";
        assert_eq!(list_paths(screens, ""), ["A/GAIN", "A/B/LEVEL"]);
    }

    #[test]
    fn appends_name_to_duplicate_or_empty_label() {
        let labels = "option.GAIN=Same\noption.LEVEL=Same\noption.INVERT=/";
        assert_eq!(list_paths("screen=GAIN LEVEL INVERT", labels), ["Same", "Same (LEVEL)", " (INVERT)"]);
    }
}
