//! Creates spatial shaders on worker threads. Godot parses a shader on the thread that creates it, which for a large
//! pack takes longer than all the rest of a load.

use gdiris_scene::material::ExtractedMaterial;
use gdiris_viewport_codegen::{BatchPlan, ShaderVariantKey, SpatialShader, UniformStorage};
use gdiris_world::sky;
use godot::classes::{Engine, RenderingServer, Shader, WorkerThreadPool};
use godot::prelude::*;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

struct SendShader(Gd<Shader>);

// SAFETY: Godot allows resources to be created and freed on any thread, and this is the only reference to the shader.
unsafe impl Send for SendShader {}

/// Shaders by their code.
pub struct PrecompiledShaders(FxHashMap<String, SendShader>);

impl PrecompiledShaders {
    pub fn new(codes: FxHashSet<String>) -> Self {
        let create = |code: String| {
            let mut shader = Shader::new_gd();
            shader.set_code(&code);
            // Requesting the ID is what sends the code to the server.
            shader.get_rid();
            (code, SendShader(shader))
        };
        Self(codes.into_par_iter().map(create).collect())
    }

    /// The shaders of the sky, which every scene needs.
    pub fn from_sky(plan: &BatchPlan) -> Self {
        // The editor rejects a shader whose global parameters do not exist yet, and the backend adds them later.
        if Engine::singleton().is_editor_hint() {
            return Self::new(FxHashSet::default());
        }
        let codes = sky::KINDS.into_iter().flat_map(|kind| {
            let variant = ShaderVariantKey::from_material(&ExtractedMaterial::new_sky(kind, None));
            plan.batches.iter().filter_map(move |batch| {
                Some(
                    SpatialShader::new(
                        batch,
                        batch.find_draw(kind)?,
                        variant,
                        UniformStorage::Material,
                        &plan.prefix,
                    )
                    .code,
                )
            })
        });
        Self::new(codes.collect())
    }

    /// Waits until Godot's worker pool, which takes its tasks in order, has reached the last variant of these shaders.
    pub fn wait_for_variants(&self) {
        let mut pool = WorkerThreadPool::singleton();
        let task = pool.add_task_ex(&Callable::from_sync_fn("gdiris", |_| ())).high_priority(true).done();
        pool.wait_for_task_completion(task);
    }

    pub fn extend(&mut self, other: Self) {
        for (code, shader) in other.0 {
            self.0.entry(code).or_insert(shader);
        }
    }

    pub fn contains(&self, code: &str) -> bool {
        self.0.contains_key(code)
    }

    /// `None` also for a shader that failed to compile, which has no parameters.
    pub fn get(&self, code: &str) -> Option<Rid> {
        let shader = self.0.get(code)?.0.get_rid();
        Some(shader)
            .filter(|&shader| !RenderingServer::singleton().get_shader_parameter_list(shader).is_empty())
    }
}
