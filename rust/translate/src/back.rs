//! Backends, which transform the IR for a target language and print it.

pub mod godot;
mod namer;
mod print;
mod shell;
mod surface_samples;
pub mod vulkan;

use gdiris_pack::plan::{Bindings, Program};
use gdiris_pack::{Diagnostic, Source};

use crate::error::{Result, TranslateError};
use crate::front;
use crate::ir::Module;
use crate::transform::{self, ShaderInterface};
use crate::valid::{self, run_transform};
pub use shell::FragmentOutputs;
pub use surface_samples::{SampleKind, SurfaceSample};

/// Enough for recursion over the tallest tree that `limits` allows. Untouched pages use no memory.
const STACK_BYTES: usize = 64 << 20;

/// Runs the front end and the transforms that every backend starts with, then passes the module to `backend`.
///
/// The work runs on a new thread, so that the stack size does not depend on the caller and a panic becomes an error.
fn run_translation<T: Send>(
    program: &Program,
    bindings: &Bindings,
    backend: impl FnOnce(&mut Module, &[&Source]) -> Result<T> + Send,
) -> std::result::Result<T, Diagnostic> {
    let sources = program.stages.collect_sources();
    let translate = || {
        let module = &mut front::glsl::lower(&front::collect_stages(program))?;
        valid::validate_after(module, "the front end")?;
        run_transform!(transform::lower_extension_builtins(module));
        run_transform!(transform::specialise_samplers(module)?);
        run_transform!(transform::demote_shadow_samplers(module, bindings));
        run_transform!(transform::replicate_depth_channel(module, bindings));
        backend(module, &sources)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, translate)
            .map_err(|error| Diagnostic::error(format!("cannot start the translator thread: {error}")))?;
        let result = thread.join().unwrap_or_else(|_| Err(TranslateError::internal("it panicked")));
        result.map_err(|error| error.into_diagnostic(&sources))
    })
}

/// Links the vertex stage to the fragment stage, and returns the number of varying vectors.
///
/// Dead code is removed first so that unread varyings are not packed, and again to remove their computation.
fn link_stages(module: &mut Module, interface: &impl ShaderInterface) -> Result<u32> {
    run_transform!(transform::eliminate_dead_code(module));
    let varying_count = run_transform!(transform::pack_varyings(module, interface)?);
    run_transform!(transform::eliminate_dead_code(module));
    Ok(varying_count)
}
