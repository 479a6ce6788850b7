//! The user's choice of geometry backend.

use std::str::FromStr;

use gdiris_pack::Diagnostic;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackendChoice {
    /// The viewport backend if it can run the pack, and otherwise the direct backend.
    #[default]
    Auto,
    Viewport,
    Direct,
}

impl FromStr for BackendChoice {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        match name.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "viewport" => Ok(Self::Viewport),
            "direct" => Ok(Self::Direct),
            _ => Err(Diagnostic::error(format!(
                "the backend is \"{name}\", but must be auto, viewport or direct"
            ))),
        }
    }
}
