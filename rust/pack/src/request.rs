//! The inputs of planning other than the pack itself.

use std::collections::BTreeMap;

/// The option values, profile and dimension to plan a frame for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// Values by option name, which override the profile's values. A switch takes `true` or `false`.
    pub options: BTreeMap<String, String>,
    pub profile: Option<String>,
    /// A dimension ID, such as `minecraft:the_nether`.
    pub dimension: String,
}

impl Default for Request {
    fn default() -> Self {
        Self { options: BTreeMap::new(), profile: None, dimension: "minecraft:overworld".into() }
    }
}
