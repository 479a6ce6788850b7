//! Renders a pack's [`FramePlan`] directly with OpenGL, to produce the reference image that gdiris must match.
//!
//! This crate is used only for testing. It shares the plan, the uniforms and the scenes with gdiris, but no code with
//! the shader translators.

mod bench;
mod bindings;
mod context;
mod dispatch;
mod draw_state;
mod geometry;
mod glsl;
mod mesh;
mod object;
mod program;
mod renderer;
mod resources;
mod texture;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Instant;

use anyhow::{Context as _, Result};
use gdiris_pack::{Diagnostic, FramePlan, Pack, Request};
use gdiris_scenes::{CaptureConfig, Scene};
use gdiris_world::Uniforms;
use image::RgbImage;

pub use bench::{StepTime, Timings, WARM_UP_FRAMES};
use context::Context;
use program::Program;
use renderer::{Renderer, list_invocations};

/// An OpenGL context and a cache of generated scenes. A thread may have only one instance at a time.
pub struct Reference {
    context: Context,
    scenes: HashMap<String, Scene>,
}

pub struct RenderOutput {
    pub image: RgbImage,
    pub warnings: Vec<Diagnostic>,
}

impl Reference {
    pub fn new() -> Result<Self> {
        Ok(Self { context: Context::new()?, scenes: HashMap::new() })
    }

    /// Renders `config`, and writes its `output` and `dump_directory` if they are set.
    pub fn render(&mut self, config: &CaptureConfig) -> Result<RenderOutput> {
        let replay = config.resolve()?;
        let plan = load_plan(config)?;
        let (uniforms, warnings) = Uniforms::new(&plan);
        let mut renderer =
            Renderer::new(&plan, uniforms, self.get_or_generate_scene(&config.scene)?, config.size)?;
        for camera in replay.cameras() {
            renderer.render_frame(&replay, camera, || {})?;
        }
        let image = renderer.read_image()?;
        if let Some(path) = &config.output {
            image.save(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        if let Some(directory) = &config.dump_directory {
            renderer
                .resources
                .dump_render_targets(&plan, directory)
                .with_context(|| format!("cannot write to {}", directory.display()))?;
        }
        Ok(RenderOutput { image, warnings: [&plan.warnings[..], &warnings].concat() })
    }

    /// Measures the frames of `config`, after [`WARM_UP_FRAMES`] additional frames.
    pub fn run_benchmark(&mut self, config: &CaptureConfig) -> Result<Timings> {
        let replay = CaptureConfig {
            frame_count: config.frame_count.saturating_add(WARM_UP_FRAMES),
            ..config.clone()
        }
        .resolve()?;
        let device = self.context.device_name();
        let scene = self.get_or_generate_scene(&config.scene)?;
        let start_time = Instant::now();
        let plan = load_plan(config)?;
        let mut renderer = Renderer::new(&plan, Uniforms::new(&plan).0, scene, config.size)?;
        bench::measure_frames(&plan, &mut renderer, &replay, start_time, device)
    }

    /// Compiles each program that `plan` uses, and returns the driver's first error for each one that fails.
    pub fn check_programs(&self, plan: &FramePlan) -> Vec<Diagnostic> {
        let mut invocations: Vec<_> =
            plan.setup.iter().chain(&plan.steps).flat_map(list_invocations).collect();
        invocations.sort_by_key(|invocation| invocation.program);
        invocations.dedup_by_key(|invocation| invocation.program);
        invocations
            .iter()
            .filter_map(|invocation| {
                Program::new(&plan[invocation.program].stages, invocation.alpha_test, false).err()
            })
            .collect()
    }

    fn get_or_generate_scene(&mut self, name: &str) -> Result<&Scene> {
        Ok(match self.scenes.entry(name.into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(gdiris_scenes::generate_scene(name)?),
        })
    }
}

/// Loads the pack of `config` and plans a frame with its options, profile and dimension.
pub fn load_plan(config: &CaptureConfig) -> Result<FramePlan> {
    let request = Request {
        options: config.options.clone(),
        profile: config.resolve_profile(),
        dimension: config.world.dimension.name().into(),
    };
    Ok(Pack::open(&config.pack)?.plan(&request)?)
}
