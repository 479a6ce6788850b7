//! Compiles GLSL to SPIR-V, which Godot does not cache for an extension.

use std::sync::LazyLock;

use gdiris_config::ContentCache;
use godot::classes::rendering_device::ShaderStage;
use godot::classes::{Engine, Os, ProjectSettings, RdShaderSource, RenderingServer};
use godot::prelude::*;

use crate::rid::get_device;

const MAX_CACHE_BYTES: u64 = 256 << 20;

/// The cache, with a description of the compiler and its target. `None` if the project disables shader caching.
static CACHE: LazyLock<Option<(ContentCache, String)>> = LazyLock::new(|| {
    let setting = ProjectSettings::singleton()
        .get_setting_with_override("rendering/shader_compiler/shader_cache/enabled");
    setting.booleanize().then(|| {
        let directory = format!("{}/shader_cache/gdiris", Os::singleton().get_user_data_dir());
        let driver_name = RenderingServer::singleton().get_current_rendering_driver_name();
        (
            ContentCache::open(directory.into(), MAX_CACHE_BYTES),
            format!("{} {driver_name}", Engine::singleton().get_version_info()),
        )
    })
});

/// Returns the SPIR-V of one stage, or the compiler's log.
pub fn compile_stage(stage: ShaderStage, code: &str) -> Result<Vec<u8>, String> {
    let compile = || {
        let mut source = RdShaderSource::new_gd();
        source.set_stage_source(stage, code);
        let spirv =
            get_device().shader_compile_spirv_from_source(&source).ok_or("the compiler gave no result")?;
        let log = spirv.get_stage_compile_error(stage);
        if log.is_empty() { Ok(spirv.get_stage_bytecode(stage).to_vec()) } else { Err(log.to_string()) }
    };
    match &*CACHE {
        Some((cache, compiler)) => {
            cache.get_or_compute(format!("{compiler} {stage:?}\n{code}").as_bytes(), compile)
        }
        None => compile(),
    }
}
