//! A pack's options, and the values that they have once several sources are merged.

use std::collections::BTreeMap;
use std::rc::Rc;

use gdiris_pack::{Choices, Labels, Options, Pack, Request};

/// The options, profiles, screens and labels of one pack.
#[derive(Debug)]
pub struct OptionSchema {
    /// The path as the game or the player gave it.
    pub pack_path: String,
    pub pack_name: String,
    pub options: Options,
    pub labels: Labels,
}

impl OptionSchema {
    /// `language` is a locale such as `de_DE`, and selects the labels.
    pub fn from_pack(pack_path: &str, pack: &Pack, language: &str) -> Self {
        Self {
            pack_path: pack_path.into(),
            pack_name: pack.name().into(),
            options: pack.options().clone(),
            labels: pack.labels(language),
        }
    }

    /// Overrides the values of the game's `request` with the player's `choices`.
    ///
    /// Unless `choices` is empty, the profile is replaced by its values: the player may have left that profile, and
    /// the programs that it disables must then run again.
    pub fn apply_choices(&self, request: &mut Request, choices: &Choices) {
        if !choices.0.is_empty() {
            request.options = self.merge_request_values(request);
            request.options.extend(choices.0.clone());
            request.profile = None;
        }
    }

    /// Describes the profile and the option values in `request` that the pack does not define.
    pub fn describe_unknown_settings(&self, request: &Request) -> Vec<String> {
        let mut descriptions = Vec::new();
        if let Some(name) = &request.profile
            && self.options.profile(name).is_none()
        {
            descriptions.push(format!("profile {name}"));
        }
        for (name, value) in &request.options {
            if self.find_allowed_value(name, value).is_none() {
                descriptions.push(format!("setting {name}={value}, which is in Options"));
            }
        }
        descriptions
    }

    /// Returns the pack's spelling of `value`, or `None` if there is no option `name` that allows it.
    pub(crate) fn find_allowed_value(&self, name: &str, value: &str) -> Option<&str> {
        self.options.option(name)?.find_allowed_value(value)
    }

    /// Returns whether a menu built from `self` is also correct for `other`.
    pub(crate) fn has_same_menu(&self, other: &Self) -> bool {
        self.pack_path == other.pack_path
            && self.labels == other.labels
            && self.options.options == other.options.options
            && self.options.profiles == other.options.profiles
            && self.options.screens == other.options.screens
    }

    /// Returns the values of the request's profile, overridden by the request's options.
    fn merge_request_values(&self, request: &Request) -> BTreeMap<String, String> {
        let profile = request.profile.as_ref().and_then(|name| self.options.profile(name));
        let mut values = profile.map(|profile| profile.values.clone()).unwrap_or_default();
        values.extend(request.options.clone());
        values
    }
}

/// The value of every option in a schema.
#[derive(Debug)]
pub struct OptionValues {
    pub schema: Rc<OptionSchema>,
    /// An option that is absent, or whose value is not allowed, has the pack's default.
    values: BTreeMap<String, String>,
}

impl OptionValues {
    pub fn from_request(schema: Rc<OptionSchema>, request: &Request) -> Self {
        Self { values: schema.merge_request_values(request), schema }
    }

    /// Returns these values overridden by `overrides`.
    #[must_use]
    pub fn with_overrides(mut self, overrides: &Choices) -> Self {
        self.values.extend(overrides.0.clone());
        self
    }

    /// The value of the option `name`, or `None` if the pack has no such option.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.schema.options.value(name, &self.values)
    }

    /// Returns the index of the current value of the option `name` among its allowed values.
    pub fn find_value_index(&self, name: &str) -> Option<usize> {
        let current_value = self.value(name)?;
        self.schema.options.option(name)?.values.iter().position(|value| value == current_value)
    }

    /// Returns the index of the profile that these values match.
    pub fn find_profile_index(&self) -> Option<usize> {
        let options = &self.schema.options;
        let matching_profile = options.find_matching_profile(&self.values)?;
        options.profiles.iter().position(|profile| profile.name == matching_profile.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{create_request, create_schema, parse_choices};

    fn create_values(profile: Option<&str>, options: &str) -> OptionValues {
        OptionValues::from_request(Rc::new(create_schema()), &create_request(profile, options))
    }

    #[test]
    fn merges_defaults_profile_options_and_overrides_in_order() {
        let values = create_values(Some("BRIGHT"), "LEVEL=2");
        assert_eq!(values.value("INVERT"), Some("false"));
        assert_eq!(values.value("GAIN"), Some("2.0"));
        assert_eq!(values.value("LEVEL"), Some("2"));
        assert_eq!(values.with_overrides(&parse_choices("LEVEL=1")).value("LEVEL"), Some("1"));
    }

    #[test]
    fn ignores_invalid_values() {
        let values = create_values(Some("MISSING"), "GAIN=7,MISSING=1");
        assert_eq!(values.value("GAIN"), Some("1.0"));
        assert_eq!(values.value("MISSING"), None);
    }

    #[test]
    fn finds_indices_of_value_and_profile() {
        let values = create_values(None, "GAIN=2,LEVEL=3");
        assert_eq!(values.find_value_index("GAIN"), Some(2));
        assert_eq!(values.find_profile_index(), Some(1));
        assert_eq!(create_values(Some("BRIGHT"), "LEVEL=2").find_profile_index(), None);
    }

    #[test]
    fn keeps_profile_without_player_choices() {
        let mut request = create_request(Some("BRIGHT"), "INVERT=true");
        create_schema().apply_choices(&mut request, &Choices::default());
        assert_eq!(request, create_request(Some("BRIGHT"), "INVERT=true"));
    }

    #[test]
    fn expands_profile_under_player_choices() {
        let mut request = create_request(Some("BRIGHT"), "INVERT=true");
        create_schema().apply_choices(&mut request, &parse_choices("LEVEL=2"));
        assert_eq!(request, create_request(None, "GAIN=2.0,INVERT=true,LEVEL=2"));
    }

    #[test]
    fn describes_only_unknown_settings() {
        let request = create_request(Some("ULTRA"), "GAIN=7,LEVEL=2,MISSING=1");
        let expected = [
            "profile ULTRA",
            "setting GAIN=7, which is in Options",
            "setting MISSING=1, which is in Options",
        ];
        assert_eq!(create_schema().describe_unknown_settings(&request), expected);
    }
}
