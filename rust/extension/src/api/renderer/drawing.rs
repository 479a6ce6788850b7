//! Passes the scene, the world and the camera to the running pack before each frame.

use gdiris_pack::Diagnostic;
use gdiris_scene::ExtractedView;
use gdiris_world::World;
use godot::classes::{Camera3D, CanvasItem, RenderingServer};
use godot::prelude::*;

use super::IrisRenderer;
use super::state::RunningPack;
use crate::connection::Connection;
use crate::extract::{ViewSettings, extract_view};
use crate::session::{DisplaySettings, Session};

impl IrisRenderer {
    /// Calls [`Self::prepare_frame`] before every frame, until the result is dropped.
    pub(super) fn connect_pre_draw(&self) -> Connection {
        let instance_id = self.base().instance_id();
        let callable = Callable::from_fn("prepare_frame", move |_| {
            // An earlier handler of the same emission may have freed the renderer.
            if let Ok(mut renderer) = Gd::<Self>::try_from_instance_id(instance_id) {
                renderer.bind_mut().prepare_frame();
            }
        });
        Connection::new(RenderingServer::singleton().upcast(), "frame_pre_draw", callable)
    }

    pub(super) fn get_camera(&self) -> Option<Gd<Camera3D>> {
        let viewport = self.base().get_viewport()?;
        // The editor hides its 3D viewport while it shows another workspace, and no pass needs to be drawn then.
        let is_hidden = || {
            let container = viewport.get_parent().and_then(|parent| parent.try_cast::<CanvasItem>().ok());
            container.is_some_and(|container| !container.is_visible_in_tree())
        };
        if self.state.is_preview && is_hidden() { None } else { viewport.get_camera_3d() }
    }

    /// Returns the inputs of the pack's uniforms, or `None` without a camera. Call it after scene extraction.
    pub(super) fn extract_world_and_view(&self, session: &Session) -> Option<(World, ExtractedView)> {
        let viewport = self.base().get_viewport()?;
        let camera = self.get_camera()?;
        let world = self.build_world(session.scene_globals(), session.conditions());
        let settings = ViewSettings {
            render_distance: world.render_distance,
            world_frame: session.conditions().world_frame,
            keeps_background: session.scene_globals().keeps_background,
        };
        let view = extract_view(&camera, &viewport, settings);
        Some((world, view))
    }

    /// Runs on `frame_pre_draw`, after all scripts, so that the pack sees the same camera and scene as Godot.
    fn prepare_frame(&mut self) {
        // The session is already checked out if one of the signal handlers that it triggers forces a draw.
        let Some(mut session) = self.state.running_pack_mut().and_then(RunningPack::check_out_session) else {
            return;
        };
        let result = self.synchronize_scene(&mut session);
        if self.get_checked_out_pack().is_some() {
            self.begin_frame(&mut session);
        }
        match self.get_checked_out_pack() {
            Some(pack) => {
                pack.pending_error = result.err();
                pack.check_in_session(session);
            }
            None => self.release_session(session),
        }
    }

    /// Returns the pack whose session `prepare_frame` holds, or `None` if a signal handler has unloaded it.
    fn get_checked_out_pack(&mut self) -> Option<&mut RunningPack> {
        self.state.running_pack_mut().filter(|pack| pack.is_checked_out())
    }

    /// Applies the pending `refresh` calls and block names to `session`, and extracts the scene.
    fn synchronize_scene(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        let Some(pack) = self.state.running_pack_mut() else { return Ok(()) };
        let pending_refreshes = std::mem::take(&mut pack.pending_refreshes);
        let block_names: Option<Vec<String>> = if std::mem::take(&mut pack.needs_block_names) {
            Some(self.block_names.as_slice().iter().map(GString::to_string).collect())
        } else {
            None
        };
        let camera = self.get_camera();
        let settings = self.build_scene_settings();
        self.unbind(|_| {
            if let Some(names) = block_names {
                session.set_block_names(&names);
            }
            for node in pending_refreshes {
                if node.is_instance_valid() {
                    session.refresh_subtree(node);
                }
            }
            session.extract_scene(camera.as_ref(), settings)
        })
    }

    fn begin_frame(&mut self, session: &mut Session) {
        let Some((world, view)) = self.extract_world_and_view(session) else { return };
        let overrides = &self.state.overrides;
        let inset_name =
            if overrides.shows_shadow_map { "shadowtex0".into() } else { self.shown_buffer.to_string() };
        let display = DisplaySettings {
            skips_srgb_conversion: overrides.skips_srgb_conversion,
            inset_texture: session.graph().find_viewable_texture(&inset_name),
            measures_gpu_time: self.measure_gpu_time,
        };
        let seconds = std::mem::take(&mut self.state.seconds_since_draw) as f32;
        self.unbind(|_| session.begin_frame(&world, &view, seconds, display));
    }
}
