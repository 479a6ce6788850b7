//! Geometry backends, which draw the extracted scene with a pack's geometry programs.
//!
//! A backend has two halves. [`GeometryBackend`] runs on the main thread: it prepares GPU resources from the scene's
//! changes, and queues the frame's draws. Its `GeometryRenderer` runs on the render thread, where the executor calls it
//! for each geometry stage.

mod atlas;
mod direct;
mod gbuffers;
mod lighting;
mod pack;
mod prefix;
mod proxy;
mod textures;
mod viewport;

use gdiris_pack::Diagnostic;
use gdiris_scene::analysis::SceneAnalysis;
use gdiris_scene::{ExtractedScene, ExtractedView};
use gdiris_world::Uniforms;
use glam::Vec3;
use godot::classes::CompositorEffect;
use godot::prelude::*;

use crate::render::FrameInput;
pub use gbuffers::IrisGbuffers;
pub use pack::{CompiledPack, TranslatedPack, TranslationSettings};
pub use viewport::{get_probe_result, probe_driver};

/// Where a backend puts its nodes and instances.
pub struct BackendHost {
    /// The parent of its nodes.
    pub gbuffers: Gd<IrisGbuffers>,
    pub game_viewport: Rid,
    /// The scenario of the game's world, and the layer in it that only the pack's camera sees. Surfaces that are left
    /// to Godot go there.
    pub game_scenario: Rid,
    pub private_layer: u32,
}

/// The state of a warm-up, in which a backend compiles its pipelines over several frames, unseen.
#[derive(Clone, Copy, PartialEq)]
pub enum WarmupStatus {
    /// It can take more of the scene.
    Preparing,
    /// It waits for a worker thread, which further extraction would compete with.
    Compiling,
    /// It needs the view, and has done this fraction of its draws.
    Drawing(f32),
    Finished,
}

pub trait GeometryBackend {
    /// Applies the changes of `scene` and `analysis`. It has to be called after every extraction.
    fn prepare(
        &mut self,
        scene: &ExtractedScene,
        analysis: &SceneAnalysis,
        camera_position: Vec3,
    ) -> Result<(), Diagnostic>;

    /// Queues the draws of the frame that Godot is about to render.
    fn queue_frame(&mut self, view: &ExtractedView, uniforms: &Uniforms);

    /// Hands the queued draws to the render thread, and starts the executor with `input`.
    fn submit_frame(&mut self, input: FrameInput);

    /// Draws nothing until the next frame is submitted.
    fn suspend(&mut self);

    /// `names` maps a voxel mesh's block indices to Minecraft blocks.
    fn set_block_names(&mut self, names: &[String]);

    /// The albedo, normal and specular textures that full-screen programs get as the block atlas.
    fn block_atlas(&self) -> [Rid; 3];

    /// An effect that must run in the game's viewport before the frame is finished.
    fn view_effect(&self) -> Option<Gd<CompositorEffect>>;

    fn shadow_effect(&self) -> Option<Gd<CompositorEffect>>;

    /// Makes the next frame complete, however long that takes. It is the alternative to a warm-up.
    fn warm_up_blocking(&mut self);

    /// Starts a warm-up, before the first [`Self::prepare`].
    fn begin_warmup(&mut self);

    /// Does one frame's part of the warm-up. `frame` is given while the status is [`WarmupStatus::Drawing`], unless
    /// there is no camera.
    fn advance_warmup(
        &mut self,
        is_scene_complete: bool,
        frame: Option<(&ExtractedView, &Uniforms)>,
    ) -> Result<WarmupStatus, Diagnostic>;
}
