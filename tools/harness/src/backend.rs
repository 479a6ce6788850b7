//! The geometry backends that the harness can select.

use serde::Deserialize;

/// The environment variable through which gdiris receives the selection.
pub const BACKEND_VARIABLE: &str = "GOANNA_SHADERPACK_BACKEND";

/// The backends on which the fixtures, piglit's tests and the generated programs run without `--backend`.
pub const TESTED_BACKENDS: &[Backend] = &[Backend::Viewport, Backend::Direct];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
pub enum Backend {
    /// The viewport backend if it can run the pack, and otherwise the direct backend
    Auto,
    Viewport,
    Direct,
}

impl Backend {
    /// The value of [`BACKEND_VARIABLE`].
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Viewport => "viewport",
            Self::Direct => "direct",
        }
    }
}
