//! Per-vertex sky light and block light for ordinary meshes.
//!
//! A pack reads both values from a vertex attribute, which Minecraft fills from its voxel world. This crate derives
//! them from triangles and punctual lights. Each has a texture, a function in Godot's shading language that reads
//! the texture, and a CPU function with the same result.
//!
//! | Value | Texture | Shader |
//! | --- | --- | --- |
//! | Sky light | [`SkyLight`] produces a [`SkyLightTexture`] | [`SKY_LIGHT_SHADER`] |
//! | Block light | [`LightGrid`] | [`BLOCK_LIGHT_SHADER`] |

mod block_light;
mod sky_light;

pub use block_light::{LightGrid, PunctualLight};
pub use sky_light::{Occluder, OccluderMesh, OccluderSource, SkyLight, SkyLightTexture};

/// Defines `float iris_sky_light(sampler2D volume, mat4 parameters, vec3 position, vec3 normal, vec3 camera_block)`.
pub const SKY_LIGHT_SHADER: &str = include_str!("../shaders/sky_light.gdshaderinc");

/// Defines `float iris_block_light(sampler2D grid, vec3 position, vec3 normal, vec3 camera_block)`.
pub const BLOCK_LIGHT_SHADER: &str = include_str!("../shaders/block_light.gdshaderinc");
