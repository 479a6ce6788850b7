//! The `profile`, `screen` and `sliders` entries of `shaders.properties`.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Options, Profile, Screen, ScreenItem};
use crate::diagnostic::Warnings;
use crate::files::Files;
use crate::properties::{self, Entry, Reader};
use crate::{Diagnostic, Result, limits};

/// A screen with more items than this defaults to three columns.
const MAX_TWO_COLUMN_ITEM_COUNT: usize = 18;

type Entries<'a> = IndexMap<&'a str, &'a Entry>;

pub(super) fn read_menu(options: &mut Options, files: &Files, warnings: &mut Warnings) -> Result<()> {
    let macros = options.build_macros(&BTreeMap::new());
    let entries = Reader { files, macros: &macros, expands_macros: false }
        .read_entries(properties::PROPERTIES_FILE, warnings)?;
    let mut profiles = Entries::new();
    let mut screens = Entries::new();
    let mut columns = BTreeMap::new();
    for entry in entries.iter().flatten() {
        match entry.key.split('.').collect::<Vec<_>>()[..] {
            ["profile", name] => {
                profiles.insert(name, entry);
            }
            ["screen"] => {
                screens.insert("", entry);
            }
            ["screen", "columns"] => {
                columns.insert("", entry);
            }
            ["screen", name, "columns"] => {
                columns.insert(name, entry);
            }
            ["screen", name] => {
                screens.insert(name, entry);
            }
            ["sliders"] => {
                for &index in entry.value.split_whitespace().filter_map(|name| options.by_name.get(name)) {
                    options.options[index].is_slider = !options.options[index].is_boolean();
                }
            }
            _ => {}
        }
    }
    let mut reader = ProfileReader {
        entries: &profiles,
        options,
        warnings,
        inheritance_stack: Vec::new(),
        expansion_cost: 0,
    };
    for name in profiles.keys() {
        let mut profile = Profile { name: (*name).into(), ..Profile::default() };
        reader.expand_profile(name, &mut profile)?;
        reader.options.profiles.push(profile);
    }
    let mut item_lists: IndexMap<_, _> = [("", if profiles.is_empty() { "*" } else { "<profile> *" })].into();
    item_lists.extend(screens.iter().map(|(&name, entry)| (name, entry.value.as_str())));
    options.screens = build_screens(options, &item_lists, &columns);
    Ok(())
}

struct ProfileReader<'a> {
    entries: &'a Entries<'a>,
    options: &'a mut Options,
    warnings: &'a mut Warnings,
    /// The profiles being expanded, outermost first. Used to detect inheritance cycles.
    inheritance_stack: Vec<&'a str>,
    expansion_cost: usize,
}

impl<'a> ProfileReader<'a> {
    fn expand_profile(&mut self, name: &'a str, profile: &mut Profile) -> Result<()> {
        let entry = self.entries[name];
        self.inheritance_stack.push(name);
        for word in entry.value.split_whitespace() {
            self.expansion_cost += 1 + word.len() / 64;
            if self.expansion_cost > limits::MAX_OPTION_COUNT {
                return Err(Diagnostic::limit_exceeded(
                    "the profiles expand to too many settings",
                    limits::MAX_OPTION_COUNT,
                )
                .at(entry.location.clone()));
            }
            if let Some(program) = word.strip_prefix("!program.") {
                profile.disabled_programs.insert(program.into());
            } else if let Some(parent) = word.strip_prefix("profile.") {
                if self.entries.contains_key(parent)
                    && !self.inheritance_stack.contains(&parent)
                    && self.inheritance_stack.len() < limits::MAX_NESTING_DEPTH
                {
                    self.expand_profile(parent, profile)?;
                } else {
                    self.warnings
                        .add(format!("profile {name} cannot inherit from {parent}"), entry.location.clone());
                }
            } else {
                // Unknown names are skipped without a warning, because profiles often name removed options.
                if let Some((option, value)) = self.parse_setting(word) {
                    profile.values.insert(option, value);
                }
            }
        }
        self.inheritance_stack.pop();
        Ok(())
    }

    /// Parses one setting into an option name and a value. A value that the option lacks is added to its list.
    fn parse_setting(&mut self, word: &str) -> Option<(String, String)> {
        let (name, value) = word
            .split_once(['=', ':'])
            .or(word.strip_prefix('!').map(|name| (name, "false")))
            .unwrap_or((word, "true"));
        let option = &mut self.options.options[*self.options.by_name.get(name)?];
        self.expansion_cost += option.values.len() / 64;
        let is_simple_token =
            !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric() || "_.+-".contains(c));
        if option.find_allowed_value(value).is_none()
            && !option.is_boolean()
            && is_simple_token
            && word.len() > name.len() + 1
        {
            option.values.push(value.into());
        }
        Some((name.into(), option.find_allowed_value(value)?.into()))
    }
}

fn build_screens(
    options: &Options,
    item_lists: &IndexMap<&str, &str>,
    columns: &BTreeMap<&str, &Entry>,
) -> Vec<Screen> {
    let listed_names: FxHashSet<_> = item_lists.values().flat_map(|list| list.split_whitespace()).collect();
    let unlisted_options = options
        .options
        .iter()
        .filter(|option| option.values.len() > 1 && !listed_names.contains(option.name.as_str()));
    let mut unlisted_options: Vec<_> =
        unlisted_options.map(|option| ScreenItem::Option(option.name.clone())).collect();
    let build_screen = |(&name, list): (&&str, &&str)| {
        let mut items = Vec::new();
        for word in list.split_whitespace() {
            match (word, word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
                ("*", _) => items.append(&mut unlisted_options),
                ("<profile>", _) if !options.profiles.is_empty() => items.push(ScreenItem::Profile),
                (_, Some(link)) if item_lists.contains_key(link) => {
                    items.push(ScreenItem::Screen(link.into()));
                }
                _ if options.option(word).is_some() => items.push(ScreenItem::Option(word.into())),
                // An unknown item becomes an empty cell, so that the columns stay aligned.
                _ => items.push(ScreenItem::Empty),
            }
        }
        let declared_column_count = columns
            .get(name)
            .and_then(|entry| entry.value.parse().ok())
            .filter(|count| (1..=16).contains(count));
        Screen {
            name: name.into(),
            columns: declared_column_count.unwrap_or(if items.len() > MAX_TWO_COLUMN_ITEM_COUNT {
                3
            } else {
                2
            }),
            items,
        }
    };
    item_lists.iter().map(build_screen).collect()
}
