//! Provides the spatial shader of each draw and variant, compiling it when a material first needs it.

use gdiris_pack::Diagnostic;
use gdiris_viewport_codegen::{BatchPlan, DrawId, ShaderVariantKey, SpatialShader, UniformStorage};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::precompile::PrecompiledShaders;
use super::shader_compiler::compile_shader;
use crate::rid::ServerRid;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShaderKey {
    pub draw: DrawId,
    pub variant: ShaderVariantKey,
    pub storage: UniformStorage,
}

pub struct ShaderCache {
    precompiled: PrecompiledShaders,
    /// While this is set, it collects the code of new shaders for a worker thread to compile.
    deferred_code: Option<FxHashSet<String>>,
    by_key: FxHashMap<ShaderKey, Rid>,
    /// Different draws often generate the same code, and Godot compiles many variants of each shader.
    by_code: FxHashMap<String, ServerRid>,
}

impl ShaderCache {
    pub fn new(precompiled: PrecompiledShaders) -> Self {
        Self { precompiled, deferred_code: None, by_key: FxHashMap::default(), by_code: FxHashMap::default() }
    }

    pub fn defer_compilation(&mut self) {
        self.deferred_code = Some(FxHashSet::default());
    }

    pub fn compile_immediately(&mut self) {
        self.deferred_code = None;
    }

    pub fn take_deferred_code(&mut self) -> FxHashSet<String> {
        self.deferred_code.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn add_precompiled(&mut self, shaders: PrecompiledShaders) {
        self.precompiled.extend(shaders);
    }

    /// `None` if its compilation has been deferred.
    pub fn get(&mut self, plan: &BatchPlan, key: ShaderKey) -> Result<Option<Rid>, Diagnostic> {
        if let Some(&cached) = self.by_key.get(&key) {
            return Ok(Some(cached));
        }
        let batch = &plan.batches[key.draw.batch];
        let shader = SpatialShader::new(batch, key.draw.index, key.variant, key.storage, &plan.prefix);
        let cached = self.precompiled.get(&shader.code).or_else(|| Some(self.by_code.get(&shader.code)?.0));
        let rid = match (cached, &mut self.deferred_code) {
            (Some(rid), _) => rid,
            (None, Some(deferred_code)) if !self.precompiled.contains(&shader.code) => {
                deferred_code.insert(shader.code);
                return Ok(None);
            }
            // A precompiled shader that failed is compiled again here, to capture its error.
            (None, _) => {
                let compiled = compile_shader(&shader.code).map_err(|error| {
                    let program = &plan.plan()[batch.draws[key.draw.index].draw.program].name;
                    Diagnostic::error(format!("Godot cannot compile {program}: {}", error.message))
                        .at(shader.locate(error.line))
                })?;
                self.by_code.entry(shader.code).or_insert(compiled).0
            }
        };
        self.by_key.insert(key, rid);
        Ok(Some(rid))
    }
}
