//! Parses and formats option values.

use std::collections::BTreeMap;

use crate::Diagnostic;

/// Values by option name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices(pub BTreeMap<String, String>);

impl Choices {
    /// Formats the values as `A=1,B=false`.
    pub fn to_list(&self) -> String {
        self.0.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(",")
    }
}

fn parse_assignment(text: &str) -> Option<(String, String)> {
    text.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into()))
}

/// Parses a list such as `A=1,B=false`.
impl std::str::FromStr for Choices {
    type Err = Diagnostic;

    fn from_str(list: &str) -> Result<Self, Diagnostic> {
        let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
        let parse = |item| {
            parse_assignment(item)
                .ok_or_else(|| Diagnostic::error(format!("invalid option {item:?}: expected NAME=value")))
        };
        items.map(parse).collect::<Result<_, _>>().map(Self)
    }
}
