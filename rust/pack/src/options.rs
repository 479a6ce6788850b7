//! The player-facing configuration: options, profiles and menu screens.

mod choices;
mod declaration;
mod labels;
mod menu;
mod scan;

use std::collections::{BTreeMap, BTreeSet};

pub use choices::Choices;
pub use labels::Labels;
use rustc_hash::FxHashMap;
pub(crate) use scan::OptionEdits;
use serde::Serialize;

use crate::diagnostic::Warnings;
use crate::files::Files;
use crate::preprocess::Macro;
use crate::properties::parse_bool;
use crate::{Request, Result, environment};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Options {
    /// In declaration order. Options that are on no screen are usually internal to the pack.
    pub options: Vec<PackOption>,
    pub profiles: Vec<Profile>,
    /// The main screen, whose name is empty, comes first.
    pub screens: Vec<Screen>,
    #[serde(skip)]
    by_name: FxHashMap<String, usize>,
    #[serde(skip)]
    sites: Vec<scan::DeclarationSite>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PackOption {
    pub name: String,
    pub kind: OptionKind,
    pub default: String,
    /// The allowed values in the pack's order; `false` and `true` for a switch.
    pub values: Vec<String>,
    /// The trailing comment of the declaration.
    pub comment: String,
    pub is_slider: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OptionKind {
    /// A macro that is either defined or undefined.
    Switch,
    /// A macro with a list of values.
    Value,
    /// A const directive, such as `shadowMapResolution`.
    Const,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Profile {
    pub name: String,
    /// Values by option name, including inherited ones.
    pub values: BTreeMap<String, String>,
    pub disabled_programs: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Screen {
    pub name: String,
    pub columns: u32,
    /// The items, with `*` expanded to the options that no screen lists.
    pub items: Vec<ScreenItem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScreenItem {
    Option(String),
    Screen(String),
    Profile,
    Empty,
}

impl PackOption {
    /// Returns whether this is a switch or a `const bool`.
    pub fn is_boolean(&self) -> bool {
        self.kind == OptionKind::Switch
            || (self.kind == OptionKind::Const && matches!(self.default.as_str(), "true" | "false"))
    }

    /// Returns the allowed value that equals `value`, comparing numbers numerically: `1` matches `1.0`. The result is
    /// always text from the pack, so `value` cannot inject code into a shader.
    pub fn find_allowed_value(&self, value: &str) -> Option<&str> {
        let value = value.trim();
        if self.is_boolean() {
            return parse_bool(value).map(|on| if on { "true" } else { "false" });
        }
        let mut values = self.values.iter().map(String::as_str);
        values
            .clone()
            .find(|&allowed| allowed == value)
            .or_else(|| values.find(|allowed| is_same_value(allowed, value)))
    }
}

fn is_same_value(a: &str, b: &str) -> bool {
    a == b || a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number))
}

impl Options {
    pub(crate) fn read(files: &Files, warnings: &mut Warnings) -> Result<Self> {
        let mut options = scan::scan_options(files)?;
        menu::read_menu(&mut options, files, warnings)?;
        Ok(options)
    }

    pub fn option(&self, name: &str) -> Option<&PackOption> {
        self.by_name.get(name).map(|&index| &self.options[index])
    }

    pub fn profile(&self, name: &str) -> Option<&Profile> {
        self.profiles.iter().find(|profile| profile.name.eq_ignore_ascii_case(name))
    }

    pub fn screen(&self, name: &str) -> Option<&Screen> {
        self.screens.iter().find(|screen| screen.name == name)
    }

    /// Returns the value of option `name`: the one in `choices` if it is allowed, otherwise the default.
    pub fn value<'a>(&'a self, name: &str, choices: &BTreeMap<String, String>) -> Option<&'a str> {
        let option = self.option(name)?;
        Some(choices.get(name).and_then(|value| option.find_allowed_value(value)).unwrap_or(&option.default))
    }

    /// Returns the profile whose values all match `choices`. If several do, the one with the most values wins.
    pub fn find_matching_profile(&self, choices: &BTreeMap<String, String>) -> Option<&Profile> {
        let matches_choice = |(name, value): (&String, &String)| {
            self.value(name, choices).is_some_and(|current| is_same_value(current, value))
        };
        let matching = self.profiles.iter().filter(|profile| profile.values.iter().all(matches_choice));
        matching.rev().max_by_key(|profile| profile.values.len())
    }

    /// Returns the values of the requested profile overridden by the valid values in `request`, and the effective
    /// profile.
    pub(crate) fn resolve_choices(
        &self,
        request: &Request,
        warnings: &mut Warnings,
    ) -> (BTreeMap<String, String>, Option<&Profile>) {
        let profile = request.profile.as_ref().and_then(|name| {
            let profile = self.profile(name);
            if profile.is_none() {
                warnings.add(format!("the pack has no profile {name:?}"), None);
            }
            profile
        });
        let mut choices = profile.map(|profile| profile.values.clone()).unwrap_or_default();
        for (name, value) in &request.options {
            match self.option(name).map(|option| (option.find_allowed_value(value), option.values.as_slice()))
            {
                Some((Some(value), _)) => {
                    choices.insert(name.clone(), value.into());
                }
                Some((None, values)) => {
                    warnings.add(
                        format!(
                            "invalid value {value:?} for option {name}: expected one of {}",
                            values.join(" ")
                        ),
                        None,
                    );
                }
                None => warnings.add(format!("the pack has no option {name:?}"), None),
            }
        }
        let profile = profile.or_else(|| self.find_matching_profile(&choices));
        (choices, profile)
    }

    /// Returns the macros that are defined in properties files: the options and the predefined macros.
    pub(crate) fn build_macros(&self, choices: &BTreeMap<String, String>) -> Vec<Macro> {
        let options = self.options.iter().filter_map(|option| {
            let value = self.value(&option.name, choices)?;
            (!option.is_boolean() || value == "true").then(|| Macro::new(&option.name, value))
        });
        options.chain(environment::build_properties_macros()).collect()
    }
}
