//! A Godot scene as plain data, and the logic on it that every geometry backend needs.
//!
//! The extension's extractor fills an [`ExtractedScene`] and an [`ExtractedView`] in each frame. A backend reads them,
//! and never reads a node. Nothing in this crate links Godot.

pub mod analysis;
mod bounds;
pub mod culling;
pub mod grid;
mod handle;
mod instance;
pub mod layers;
pub mod lod;
pub mod material;
pub mod mesh;
mod metadata;
mod poll_scheduler;
mod readback_budget;
mod scene;
pub mod sorting;
mod sphere_grid;
pub mod tessellation;
mod view;
mod weak_cache;

pub use bounds::Bounds;
pub use handle::{InstanceKey, MaterialKey, MeshKey, ObjectId, ResourceHandle};
pub use instance::{DrawSettings, Geometry, Instance, MultiMeshFormat, ShadowCasting, to_rows};
pub use metadata::{PackMetadata, ROLES, Role};
pub use poll_scheduler::{PollDepth, PollScheduler};
pub use readback_budget::ReadbackBudget;
pub use scene::{ExtractedScene, SceneChanges};
pub use view::{ExtractedView, SEA_LEVEL, compute_depth_mapping};
pub use weak_cache::WeakCache;
