//! The classes that a game uses: [`renderer::IrisRenderer`], the controls in [`ui`], and [`block_names`].

mod block_names;
mod renderer;
mod ui;

pub use renderer::{IrisRenderer, add_renderer_for_environment, find_viewport_renderer};
