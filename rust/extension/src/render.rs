//! Executes a render graph on the `RenderingDevice`, with any geometry backend.
//!
//! An [`Executor`] can be constructed on any thread. It then runs on the render thread: first when a frame is
//! submitted, and again from the compositor effects in [`effects`] while Godot draws its viewports.

pub mod bindings;
mod chain;
pub mod commands;
mod device_info;
pub mod effects;
mod executor;
pub mod formats;
pub mod geometry;
pub mod pipeline;
pub mod resources;
mod shared;
mod spirv;
pub mod texture;
mod timing;
pub mod transfer;

pub use device_info::{check_video_memory, is_software_device, query_varying_count};
pub use effects::{IrisCompositorEffect, IrisShadowEffect, create_view_effects};
pub use executor::{Executor, FrameInput};
pub use gdiris_render_graph::ChainUniforms;
pub use shared::{SharedExecutor, WeakExecutor};
pub use texture::{Texture, TextureDescription};
