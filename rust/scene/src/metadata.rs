//! The `iris_*` metadata by which a developer tells a pack what a node or a material is.

use std::sync::Arc;

use gdiris_world::Medium;

/// The value of the metadata `iris_role`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Terrain,
    Entity,
    Hand,
    Particles,
    Weather,
    Clouds,
    /// Drawn by Godot and not by the pack.
    Godot,
}

pub const ROLES: [(&str, Role); 7] = [
    ("terrain", Role::Terrain),
    ("entity", Role::Entity),
    ("hand", Role::Hand),
    ("particles", Role::Particles),
    ("weather", Role::Weather),
    ("clouds", Role::Clouds),
    ("godot", Role::Godot),
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackMetadata {
    pub role: Option<Role>,
    /// A Minecraft block name, from `iris_block`.
    pub block: Option<Arc<str>>,
    /// A Minecraft entity name, from `iris_entity`.
    pub entity: Option<Arc<str>>,
}

impl PackMetadata {
    /// Parses the values of `iris_role`, `iris_block` and `iris_entity`. An entity name implies the role `entity`.
    pub fn from_values(role: Option<&str>, block: Option<&str>, entity: Option<&str>) -> Self {
        let parse_name =
            |text: Option<&str>| text.map(str::trim).filter(|text| !text.is_empty()).map(Arc::from);
        let role =
            role.and_then(|text| ROLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())));
        let entity = parse_name(entity);
        Self {
            role: role.map(|&(_, role)| role).or(entity.as_ref().map(|_| Role::Entity)),
            block: parse_name(block),
            entity,
        }
    }

    /// Fills each field that is unset from `outer`, the metadata of an ancestor or of a material's node.
    pub fn inherit_from(self, outer: &Self) -> Self {
        Self {
            role: self.role.or(outer.role),
            block: self.block.or_else(|| outer.block.clone()),
            entity: self.entity.or_else(|| outer.entity.clone()),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn is_water(&self) -> bool {
        self.block.as_deref().is_some_and(|block| find_block_medium(block) == Medium::Water)
    }
}

/// The medium inside the Minecraft block `name`, which may have a namespace and a state.
pub(crate) fn find_block_medium(name: &str) -> Medium {
    match name.trim_start_matches("minecraft:").split(':').next() {
        Some("water") => Medium::Water,
        Some("lava") => Medium::Lava,
        Some("powder_snow") => Medium::PowderSnow,
        _ => Medium::Air,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_role_ignoring_case_and_whitespace() {
        assert_eq!(PackMetadata::from_values(Some(" Hand "), None, None).role, Some(Role::Hand));
        assert!(PackMetadata::from_values(Some("unknown"), Some("  "), None).is_empty());
    }

    #[test]
    fn derives_role_from_entity_name() {
        assert_eq!(PackMetadata::from_values(None, None, Some("pig")).role, Some(Role::Entity));
    }

    #[test]
    fn prefers_inner_value_for_each_field() {
        let outer = PackMetadata::from_values(Some("entity"), Some("stone"), None);
        let actual = PackMetadata::from_values(Some("terrain"), None, None).inherit_from(&outer);
        assert_eq!(actual, PackMetadata::from_values(Some("terrain"), Some("stone"), None));
    }

    #[test]
    fn recognizes_water_with_namespace_and_state() {
        let is_water = |block| PackMetadata::from_values(None, Some(block), None).is_water();
        assert!(is_water("minecraft:water:level=0"));
        assert!(!is_water("water_cauldron"));
    }
}
