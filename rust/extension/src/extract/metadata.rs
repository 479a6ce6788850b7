//! Reads the `iris_*` metadata of nodes and materials.

use gdiris_scene::PackMetadata;
use godot::prelude::*;

/// Holds the keys, since creating a `StringName` takes longer than looking it up.
pub struct MetadataReader {
    keys: [StringName; 3],
}

impl MetadataReader {
    pub fn new() -> Self {
        Self { keys: ["iris_role", "iris_block", "iris_entity"].map(StringName::from) }
    }

    pub fn has_any_key(&self, object: &Object) -> bool {
        self.keys.iter().any(|key| object.has_meta(key))
    }

    pub fn read(&self, object: &Object) -> PackMetadata {
        let [role, block, entity] = self.keys.each_ref().map(|key| read_text(object, key));
        PackMetadata::from_values(role.as_deref(), block.as_deref(), entity.as_deref())
    }
}

pub fn read_text(object: &Object, key: &StringName) -> Option<String> {
    object.has_meta(key).then(|| object.get_meta(key).to_string())
}
