//! The type of `IrisRenderer.geometry_backend`.

use gdiris_config::BackendChoice;
use godot::prelude::*;

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq)]
#[godot(via = i64)]
pub enum GeometryBackendSetting {
    #[default]
    Auto,
    Viewport,
    Direct,
}

impl From<GeometryBackendSetting> for BackendChoice {
    fn from(setting: GeometryBackendSetting) -> Self {
        match setting {
            GeometryBackendSetting::Auto => Self::Auto,
            GeometryBackendSetting::Viewport => Self::Viewport,
            GeometryBackendSetting::Direct => Self::Direct,
        }
    }
}
