//! The world state that a shader pack reads: uniforms, sky geometry, the lightmap and the atlas.
//!
//! The host application describes each frame with a [`World`] and a [`Camera`]. [`Uniforms`] computes from them every
//! value that the pack's programs can read. This crate does not use the GPU, so all renderers get identical values.

pub mod atlas;
mod atmosphere;
mod biome;
mod blocks;
mod camera;
mod celestial;
mod custom;
mod dimension;
mod inputs;
mod lightmap;
mod math;
mod shadow;
pub mod sky;
mod time;
mod uniforms;
mod value;
mod world;

pub use atlas::Atlas;
pub use atmosphere::limit_sky_saturation;
pub use blocks::{BlockTraits, get_block_traits};
pub use camera::Camera;
pub use dimension::Dimension;
pub use sky::{Mesh, SkyDraw, create_resource_placeholder};
pub use time::{compute_sky_revolutions, compute_time_of_day};
pub use uniforms::{Uniforms, check_uniform_name};
pub use value::Slot;
pub use world::{Medium, World};

/// Removes the `minecraft:` prefix from `name`, if it has one.
fn strip_default_namespace(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}
