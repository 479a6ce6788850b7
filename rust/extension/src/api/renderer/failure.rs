//! Explains a failure to a player, who can change options and packs but not a pack's files.

use super::{IrisRenderer, support};

impl IrisRenderer {
    /// Returns what the player can do about the last failure, or `None` if there is none. The sentences are
    /// translation keys, which `docs/using.md` lists.
    pub fn get_failure_advice(&self) -> Option<&'static str> {
        let error = self.state.error.as_ref()?;
        Some(if support::get_unsupported_reason().is_some() {
            "Shader packs do not work with the current graphics mode."
        } else if self.state.player.schema().is_none() {
            "This pack cannot be opened. Download it again, or choose another pack."
        } else if self.state.player.has_choices() {
            "This pack does not work with these options. Undo your last change, or press Reset."
        } else if error.is_unsupported {
            "This pack needs a feature that is not available. Try a lower profile, or choose another pack."
        } else {
            "This pack has an error. Look for a newer version, or choose another pack."
        })
    }
}
