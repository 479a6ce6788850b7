//! Chooses the identifiers in generated code.
//!
//! Each starts with a letter for its kind and an underscore. No reserved word of GLSL or Godot has that form,
//! so no list of reserved words is needed, and names of different kinds cannot collide.

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub enum NameKind {
    Struct,
    Member,
    Constant,
    Global,
    Uniform,
    Texture,
    Function,
    Local,
}

/// Generates names that are unique within one namespace.
#[derive(Default)]
pub struct Namer {
    used_names: FxHashSet<String>,
    /// The last numeric suffix used for each stem.
    last_suffixes: FxHashMap<String, u32>,
}

impl Namer {
    /// Returns an unused name: the prefix of `kind`, the sanitized `source_name`, and a numeric suffix if
    /// needed.
    pub fn create_name(&mut self, kind: NameKind, source_name: &str) -> String {
        let mut stem = String::from(["S", "m", "c", "g", "u", "t", "f", "l"][kind as usize]);
        // GLSL reserves double underscores, and glslang rejects very long names.
        let words = source_name
            .split(|character: char| !character.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        stem.extend(words.flat_map(|word| ["_", word]).flat_map(str::chars).take(MAX_NAME_LENGTH));
        let stem = escape_for_godot(if stem.len() == 1 { stem + "_" } else { stem });
        let mut name = stem.clone();
        while !self.used_names.insert(name.clone()) {
            let suffix = self.last_suffixes.entry(stem.clone()).or_insert(1);
            *suffix += 1;
            name = format!("{stem}{suffix}");
        }
        name
    }
}

const MAX_NAME_LENGTH: usize = 96;

/// Escapes `dus_`, because Godot's tokenizer deletes `dus` before an underscore.
pub fn escape_for_godot(name: String) -> String {
    if name.contains("dus_") { name.replace("dus_", "dus0_") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn creates_unique_names_without_reserved_sequences() {
        let mut namer = Namer::default();
        let names = ["a__b", "_a_b_", "a_b2", "modus_operandi", "_"]
            .map(|source_name| namer.create_name(NameKind::Local, source_name));
        assert_eq!(names, ["l_a_b", "l_a_b2", "l_a_b22", "l_modus0_operandi", "l_"]);
    }
}
