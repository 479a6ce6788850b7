//! The compositor effects through which Godot calls the executor while it draws a viewport.

use gdiris_render_graph::Summary;
use godot::classes::compositor_effect::EffectCallbackType;
use godot::classes::{CompositorEffect, ICompositorEffect, RenderData, RenderSceneBuffersRd};
use godot::prelude::*;
use serde_json::json;

use super::{Executor, WeakExecutor};
use crate::convert::to_dictionary;

/// The Godot class of an effect. The classes differ only in their `report()`.
#[derive(Clone, Copy)]
pub enum EffectClass {
    /// [`IrisCompositorEffect`].
    Compositor,
    /// [`IrisShadowEffect`].
    Shadow,
}

type EffectCallback = dyn Fn(&mut Executor, &mut Gd<RenderSceneBuffersRd>) + Send + Sync;

/// Connects an effect to an executor. An effect that a script instantiates has none.
struct ExecutorHook {
    executor: WeakExecutor,
    callback: Box<EffectCallback>,
}

/// Creates an effect that calls `callback` on the render thread at `callback_type`, with the buffers of the viewport
/// that is being drawn. The effect does nothing after the executor is dropped.
pub fn create_effect(
    executor: &WeakExecutor,
    class: EffectClass,
    callback_type: EffectCallbackType,
    callback: impl Fn(&mut Executor, &mut Gd<RenderSceneBuffersRd>) + Send + Sync + 'static,
) -> Gd<CompositorEffect> {
    let hook = Some(ExecutorHook { executor: executor.clone(), callback: Box::new(callback) });
    let mut effect: Gd<CompositorEffect> = match class {
        EffectClass::Compositor => Gd::from_init_fn(|base| IrisCompositorEffect { base, hook }).upcast(),
        EffectClass::Shadow => Gd::from_init_fn(|base| IrisShadowEffect { base, hook }).upcast(),
    };
    // Godot 4.5 registers an extension's callback only when the callback type changes.
    effect.set_effect_callback_type(EffectCallbackType::PRE_OPAQUE);
    effect.set_effect_callback_type(callback_type);
    effect
}

/// Creates the effects of the user's viewport. The last one finishes and presents the frame.
///
/// If the pack draws the scene (`draws_scene`), that happens before Godot's transparent pass. Otherwise the chain runs
/// on the image that Godot rendered, after that pass.
pub fn create_view_effects(executor: &WeakExecutor, draws_scene: bool) -> Array<Gd<CompositorEffect>> {
    let class = EffectClass::Compositor;
    if draws_scene {
        array![&create_effect(executor, class, EffectCallbackType::POST_SKY, Executor::finish_frame)]
    } else {
        array![
            &create_effect(executor, class, EffectCallbackType::POST_SKY, Executor::import_opaque_depth),
            &create_effect(executor, class, EffectCallbackType::POST_TRANSPARENT, Executor::finish_frame),
        ]
    }
}

fn run_hook(hook: Option<&ExecutorHook>, render_data: Option<Gd<RenderData>>) {
    if let Some(hook) = hook
        && let Some(buffers) = render_data.and_then(|data| data.get_render_scene_buffers())
        && let Ok(mut buffers) = buffers.try_cast()
        && let Some(executor) = hook.executor.upgrade()
    {
        (hook.callback)(&mut executor.lock(), &mut buffers);
    }
}

/// Calls `select_fields` with the summary and the number of frames presented. The result is empty if no pack runs.
fn build_report(
    hook: Option<&ExecutorHook>,
    select_fields: impl FnOnce(Summary, u64) -> serde_json::Value,
) -> VarDictionary {
    let Some(executor) = hook.and_then(|hook| hook.executor.upgrade()) else {
        return VarDictionary::new();
    };
    let executor = executor.lock();
    to_dictionary(&select_fields(executor.build_summary(), executor.statistics().frame_count))
}

/// Runs a pack's full-screen and compute programs, and presents the result.
///
/// `IrisRenderer` creates these. [method IrisRenderer.get_compositor_effect] returns the one in your viewport.
#[derive(GodotClass)]
#[class(init, tool, base = CompositorEffect)]
pub struct IrisCompositorEffect {
    base: Base<CompositorEffect>,
    hook: Option<ExecutorHook>,
}

#[godot_api]
impl ICompositorEffect for IrisCompositorEffect {
    fn render_callback(&mut self, _callback_type: i32, render_data: Option<Gd<RenderData>>) {
        run_hook(self.hook.as_ref(), render_data);
    }
}

#[godot_api]
impl IrisCompositorEffect {
    /// Returns the `chain` of programs, the `targets`, and the number of `frames` presented. Empty if no pack runs.
    #[func]
    fn report(&self) -> VarDictionary {
        build_report(
            self.hook.as_ref(),
            |summary, frame_count| json!({ "chain": summary.chain, "targets": summary.targets, "frames": frame_count }),
        )
    }
}

/// Stores the output of a pack's shadow program in `shadowtex` and `shadowcolor`.
///
/// `IrisRenderer` creates these. See [method IrisRenderer.get_shadow_effect].
#[derive(GodotClass)]
#[class(init, tool, base = CompositorEffect)]
pub struct IrisShadowEffect {
    base: Base<CompositorEffect>,
    hook: Option<ExecutorHook>,
}

#[godot_api]
impl ICompositorEffect for IrisShadowEffect {
    fn render_callback(&mut self, _callback_type: i32, render_data: Option<Gd<RenderData>>) {
        run_hook(self.hook.as_ref(), render_data);
    }
}

#[godot_api]
impl IrisShadowEffect {
    /// Returns the `geometry` that is drawn into the shadow map, and the map's `targets`. Empty if no pack runs.
    #[func]
    fn report(&self) -> VarDictionary {
        build_report(self.hook.as_ref(), |mut summary, _| {
            summary.geometry.retain(|stage, _| stage.starts_with("Shadow"));
            summary.targets.retain(|target| target.name.starts_with("shadow"));
            json!({ "geometry": summary.geometry, "targets": summary.targets })
        })
    }
}
