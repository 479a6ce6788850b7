//! Decides which pack to load, with which option values, and when to load it again. It does not link Godot.
//!
//! Option values have five sources. Each overrides those before it:
//!
//! 1. the pack's defaults;
//! 2. the game's profile, and
//! 3. the game's options, both in a [`gdiris_pack::Request`];
//! 4. the player's choices ([`PlayerSettings`], saved in a [`PlayerDirectory`]);
//! 5. `GOANNA_SHADERPACK_OPTIONS` ([`EnvironmentOverrides`]).

mod backend;
mod block_names;
mod choice_edits;
mod choices_file;
mod content_cache;
mod durable_files;
mod environment;
#[cfg(test)]
mod fixtures;
pub mod paths;
mod player;
mod properties;
mod schema;
mod storage;
mod timings;
mod watcher;

pub use backend::BackendChoice;
pub use block_names::{BlockTableError, parse_block_names};
pub use content_cache::ContentCache;
pub use durable_files::SaveError;
pub use environment::{EnvironmentOverrides, PackingLayout};
pub use player::{ChoiceSource, PlayerSettings};
pub use properties::{list_option_properties, sanitize_label};
pub use schema::{OptionSchema, OptionValues};
pub use storage::PlayerDirectory;
pub use timings::StageTimings;
pub use watcher::FileWatcher;
