//! Overrides the game's viewport and camera while a pack runs. Every change is made in the `RenderingServer`, so the
//! nodes keep the values to restore, and no scene is ever saved with an override.

use gdiris_pack::Diagnostic;
use godot::classes::rendering_server::{ViewportMsaa, ViewportScaling3DMode, ViewportScreenSpaceAa};
use godot::classes::viewport::{Msaa, Scaling3DMode, ScreenSpaceAa};
use godot::classes::{
    Camera3D, CameraAttributesPractical, Compositor, CompositorEffect, RenderingServer, Viewport,
};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::passthrough_environment::PassthroughEnvironment;
use crate::extract::SceneGlobals;
use crate::render::{WeakExecutor, create_view_effects};

/// A pack has one set of buffers and matrices, so it cannot draw two eyes.
pub fn check_viewport(viewport: &Gd<Viewport>) -> Result<(), Diagnostic> {
    if viewport.clone().is_using_xr() {
        return Err(Diagnostic::unsupported(
            "a shader pack cannot draw a multiview viewport; turn off use_xr, or move the IrisRenderer to another viewport",
        ));
    }
    Ok(())
}

pub struct ViewportOverride {
    viewport: Gd<Viewport>,
    camera: Option<Gd<Camera3D>>,
    environment: PassthroughEnvironment,
    attributes: Gd<CameraAttributesPractical>,
    effects: Array<Gd<CompositorEffect>>,
    compositor: Gd<Compositor>,
    draws_scene: bool,
}

impl ViewportOverride {
    /// `draws_scene` is `false` if the pack only filters Godot's image.
    pub fn new(
        viewport: Gd<Viewport>,
        backend_effect: Option<Gd<CompositorEffect>>,
        executor: &WeakExecutor,
        draws_scene: bool,
    ) -> Self {
        Self {
            viewport,
            camera: None,
            environment: PassthroughEnvironment::new(),
            attributes: CameraAttributesPractical::new_gd(),
            effects: backend_effect
                .into_iter()
                .chain(create_view_effects(executor, draws_scene).iter_shared())
                .collect(),
            compositor: Compositor::new_gd(),
            draws_scene,
        }
    }

    pub fn effect(&self) -> Option<Gd<CompositorEffect>> {
        self.effects.back()
    }

    /// Must be called in each frame, since the game may change any of these properties at any time.
    pub fn update(&mut self, camera: &Gd<Camera3D>, globals: &SceneGlobals) -> Result<(), Diagnostic> {
        check_viewport(&self.viewport)?;
        // The previous camera may have been freed.
        if self.camera.as_ref().map(Gd::instance_id_unchecked) != Some(camera.instance_id()) {
            self.restore_camera();
            self.camera = Some(camera.clone());
        }
        let mut effects = self.effects.duplicate_shallow();
        if let Some(game_compositor) = camera.get_compositor().or_else(|| globals.find_compositor()) {
            effects.extend_array(&game_compositor.get_compositor_effects());
        }
        if effects != self.compositor.get_compositor_effects() {
            self.compositor.set_compositor_effects(&effects);
        }

        let mut server = RenderingServer::singleton();
        let rid = camera.get_camera_rid();
        server.camera_set_compositor(rid, self.compositor.get_rid());
        let is_background_covered = self.draws_scene && !globals.keeps_background;
        server.camera_set_environment(
            rid,
            self.environment.synchronize(globals.environment.clone(), is_background_covered),
        );
        server.camera_set_camera_attributes(rid, self.attributes.get_rid());
        self.set_antialiasing(false);
        Ok(())
    }

    /// Restores or disables the viewport's antialiasing. Packs do their own, and Godot's would jitter, smear or hide
    /// the buffers that the pack's image is drawn into.
    fn set_antialiasing(&self, is_enabled: bool) {
        let mut server = RenderingServer::singleton();
        let viewport = &self.viewport;
        let rid = viewport.get_viewport_rid();
        let select_mode = |own_mode: i32| if is_enabled { own_mode } else { 0 };
        if viewport.get_msaa_3d() != Msaa::DISABLED {
            server
                .viewport_set_msaa_3d(rid, ViewportMsaa::from_ord(select_mode(viewport.get_msaa_3d().ord())));
        }
        if viewport.get_screen_space_aa() != ScreenSpaceAa::DISABLED {
            let mode = select_mode(viewport.get_screen_space_aa().ord());
            server.viewport_set_screen_space_aa(rid, ViewportScreenSpaceAa::from_ord(mode));
        }
        if [Scaling3DMode::FSR2, Scaling3DMode::METALFX_TEMPORAL].contains(&viewport.get_scaling_3d_mode()) {
            let mode = select_mode(viewport.get_scaling_3d_mode().ord());
            server.viewport_set_scaling_3d_mode(rid, ViewportScaling3DMode::from_ord(mode));
        }
        server.viewport_set_use_taa(rid, is_enabled && viewport.is_using_taa());
        server.viewport_set_use_debanding(rid, is_enabled && viewport.is_using_debanding());
    }

    fn restore_camera(&mut self) {
        let Some(camera) = self.camera.take().filter(Gd::is_instance_valid) else { return };
        let mut server = RenderingServer::singleton();
        let rid = camera.get_camera_rid();
        server.camera_set_compositor(rid, camera.get_compositor().map_or(Rid::Invalid, |own| own.get_rid()));
        server
            .camera_set_environment(rid, camera.get_environment().map_or(Rid::Invalid, |own| own.get_rid()));
        server.camera_set_camera_attributes(
            rid,
            camera.get_attributes().map_or(Rid::Invalid, |own| own.get_rid()),
        );
    }
}

impl Drop for ViewportOverride {
    fn drop(&mut self) {
        if self.camera.is_some() && self.viewport.is_instance_valid() {
            self.set_antialiasing(true);
        }
        self.restore_camera();
        // The render thread must have left the effects before they are freed.
        RenderingServer::singleton().force_sync();
    }
}
