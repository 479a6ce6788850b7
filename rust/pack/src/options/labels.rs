//! The localized labels in `lang/*.lang`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::files::Files;
use crate::limits;

const FALLBACK_LANGUAGE: &str = "en_us";

/// Labels as plain text, without Minecraft's `§` formatting codes. A missing label defaults to the name itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Labels(BTreeMap<String, String>);

impl Labels {
    pub(crate) fn read(files: &Files, language: &str) -> Self {
        let language = language.replace('-', "_").to_lowercase();
        // If the region has no file, prefer another region of the same language to English.
        let language_prefix = format!("shaders/lang/{}_", language.split('_').next().unwrap_or_default());
        let find_language_file = |language| files.get(&format!("lang/{language}.lang"));
        let requested_file = find_language_file(language.as_str())
            .or_else(|| files.iter().find(|file| file.path.to_lowercase().starts_with(&language_prefix)));
        let mut labels = BTreeMap::new();
        for text in [find_language_file(FALLBACK_LANGUAGE), requested_file]
            .into_iter()
            .flatten()
            .filter_map(|file| file.text().ok())
        {
            let entries = text
                .lines()
                .filter(|line| !line.trim_start().starts_with('#'))
                .filter_map(|line| line.split_once('='));
            labels.extend(
                entries.take(limits::MAX_OPTION_COUNT).map(|(key, label)| parse_label(key.trim(), label)),
            );
        }
        Self(labels)
    }

    /// Returns the label for `key`, such as `profile.comment`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn option<'a>(&'a self, name: &'a str) -> &'a str {
        self.get(&format!("option.{name}")).unwrap_or(name)
    }

    pub fn comment(&self, option: &str) -> Option<&str> {
        self.get(&format!("option.{option}.comment"))
    }

    /// Returns the label of `value`, or `value` between the prefix and suffix of `option` if it has none.
    pub fn value(&self, option: &str, value: &str) -> String {
        let get_affix = |affix_kind| self.get(&format!("{affix_kind}.{option}")).unwrap_or_default();
        let explicit_label = self.get(&format!("value.{option}.{value}"));
        explicit_label
            .map_or_else(|| [get_affix("prefix"), value, get_affix("suffix")].concat(), String::from)
    }

    pub fn screen<'a>(&'a self, name: &'a str) -> &'a str {
        self.get(&format!("screen.{name}")).unwrap_or(name)
    }

    pub fn profile<'a>(&'a self, name: &'a str) -> &'a str {
        self.get(&format!("profile.{name}")).unwrap_or(name)
    }
}

/// Trims `label`, except for the trailing whitespace of a prefix, which is significant.
fn parse_label(key: &str, label: &str) -> (String, String) {
    (key.into(), strip_formatting(if key.starts_with("prefix.") { label.trim_start() } else { label.trim() }))
}

fn strip_formatting(label: &str) -> String {
    let mut parts = label.split('§');
    let first = parts.next().unwrap_or_default().chars();
    let text: String = first.chain(parts.flat_map(|part| part.chars().skip(1))).collect();
    text.replace("%%", "%").replace("\\n", "\n")
}
