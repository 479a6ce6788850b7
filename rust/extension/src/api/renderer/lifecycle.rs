//! Starts loads, advances them, and replaces the active pack.

use std::sync::Once;

use gdiris_config::FileWatcher;
use gdiris_pack::Diagnostic;
use godot::classes::{Engine, RenderingServer, TranslationServer};
use godot::prelude::*;

use super::state::{ActivePack, LoadState, RunningPack, get_warmup_progress};
use super::{IrisRenderer, support};
use crate::backend::{get_probe_result, probe_driver};
use crate::convert::to_rgba_image;
use crate::extract::get_render_size;
use crate::loading::{LoadRequest, LoadResult, LoadTask, LoadedPack, PackInfo, settings};
use crate::session::{PipelineWarmup, Session};
use crate::threads::spawn_tracked;

impl IrisRenderer {
    /// Runs once per process frame.
    pub(super) fn update_lifecycle(&mut self) {
        self.detect_input_changes();
        self.stop_invalid_session();
        self.advance_load();
        // A signal handler may have removed the node from the tree.
        if self.state.needs_reload
            && matches!(self.state.load, LoadState::Idle)
            && self.base().is_inside_tree()
        {
            self.state.needs_reload = false;
            self.start_load();
        }
    }

    /// Abandons the load in progress, and removes the active pack.
    pub(super) fn unload_pack(&mut self) {
        let load = std::mem::take(&mut self.state.load);
        drop_file_watcher(self.state.file_watcher.take());
        self.unbind(|_| drop(load));
        self.replace_active_pack(ActivePack::None);
    }

    /// Drops a value that owns a session, and waits until the render thread has freed the session's resources.
    pub(super) fn release_session(&mut self, owner: impl Sized) {
        self.unbind(|_| {
            drop(owner);
            RenderingServer::singleton().force_sync();
        });
    }

    /// Requests a reload for the changes that no setter observes.
    fn detect_input_changes(&mut self) {
        let is_redundant = self.has_preceding_renderer();
        if self.state.is_redundant != is_redundant {
            self.state.is_redundant = is_redundant;
            self.reload();
        }
        if let LoadState::WarmingUp { warmup, .. } = &self.state.load
            && self.has_world_changed(warmup.session())
        {
            self.reload();
        }
        if self.state.file_watcher.take_if(|watcher| watcher.has_changed()).is_some() {
            self.reload();
        }
    }

    /// Removes the running pack if the viewport shows another world, or if a frame has failed.
    fn stop_invalid_session(&mut self) {
        let session = self.state.running_pack().and_then(RunningPack::session);
        if session.is_some_and(|session| self.has_world_changed(session)) {
            self.reload();
            self.replace_active_pack(ActivePack::None);
        } else if let Some(error) = self.state.running_pack_mut().and_then(RunningPack::take_error) {
            self.replace_active_pack(ActivePack::None);
            self.report_failure(error);
        }
    }

    fn has_world_changed(&self, session: &Session) -> bool {
        self.base().get_viewport().is_some_and(|viewport| !session.matches_viewport(&viewport))
    }

    fn advance_load(&mut self) {
        let is_outdated = self.state.needs_reload;
        match std::mem::take(&mut self.state.load) {
            LoadState::Reading(task) => match task.poll_result() {
                Some(result) if is_outdated => drop_file_watcher(result.file_watcher),
                Some(result) => self.finish_reading(result),
                // A cancelled task is kept until it ends, so that rapid changes do not pile up threads.
                None => {
                    if is_outdated {
                        task.cancel();
                    }
                    self.state.load = LoadState::Reading(task);
                }
            },
            LoadState::WarmingUp { warmup, .. } if is_outdated => self.unbind(|_| drop(warmup)),
            LoadState::WarmingUp { warmup, info } => {
                if let Err(error) = self.advance_warmup(warmup, info) {
                    self.record_load_failure();
                    self.report_failure(error);
                }
            }
            unchanged @ (LoadState::Idle | LoadState::InStep { .. }) => self.state.load = unchanged,
        }
    }

    fn start_load(&mut self) {
        let pack_path = self.selected_pack_path();
        if pack_path.is_empty() || self.state.is_redundant {
            if !pack_path.is_empty() && !self.state.is_automatic && !Engine::singleton().is_editor_hint() {
                let node_path = self.base().get_path();
                godot_warn!(
                    "gdiris: {node_path} does nothing, since its viewport already has an IrisRenderer"
                );
            }
            self.record_load_success();
            self.unload_pack();
            self.update_inspector();
            return;
        }

        let request = self.build_load_request(pack_path);
        self.state.last_pack_request = Some(request.pack_request.clone());
        if request.is_for_running
            && let Some(reason) = support::get_unsupported_reason()
        {
            static WARN_ONCE: Once = Once::new();
            WARN_ONCE.call_once(|| godot_warn!("gdiris: {reason}"));
            self.emit_failure(Diagnostic::error(reason));
            return;
        }

        let is_blocking = request.is_for_running && !request.is_in_background;
        let needs_probe = request.is_for_running && get_probe_result().is_none();
        // The first task runs concurrently with the driver probe, and assumes that wide passes work.
        let task = LoadTask::start(request);
        if needs_probe {
            let Some(supports_wide_passes) = self.run_load_step(0.0, probe_driver) else { return };
            if !supports_wide_passes {
                drop(task);
                self.start_load();
                return;
            }
        }
        if is_blocking {
            self.finish_reading(task.wait_for_result());
        } else {
            self.state.load = LoadState::Reading(task);
        }
    }

    fn build_load_request(&self, pack_path: String) -> LoadRequest {
        let resources = self
            .resources
            .iter_shared()
            .filter_map(|(name, texture)| Some((name.to_string(), to_rgba_image(&texture?.get_image()?)?)));
        // `GOANNA_SHADERPACK` guarantees that no frame is drawn without the pack.
        let is_needed_in_first_frame =
            self.state.overrides.pack_path.is_some() && self.state.running_pack().is_none();
        LoadRequest {
            pack_path,
            pack_request: self.build_pack_request(),
            backend: self.geometry_backend.into(),
            choice_source: self.select_choice_source(),
            overrides: self.state.overrides.clone(),
            language: TranslationServer::singleton().get_locale().to_string(),
            watches_files: settings::RELOAD_WHEN_EDITED.value(),
            is_for_running: !self.is_in_edited_scene(),
            is_in_background: self.load_in_background && !is_needed_in_first_frame,
            view_size: self.base().get_viewport().map_or([1; 2], |viewport| get_render_size(&viewport)),
            resources: resources.collect(),
        }
    }

    /// Runs a part of the load that can call the game's signal handlers. `progress` is what they observe.
    ///
    /// Returns `None` if a handler has unloaded the pack or requested another load. Leaves [`LoadState::Idle`].
    fn run_load_step<T>(&mut self, progress: f32, step: impl FnOnce() -> T) -> Option<T> {
        self.state.load = LoadState::InStep { progress };
        let output = self.unbind(|_| step());
        let was_unloaded = !matches!(self.state.load, LoadState::InStep { .. });
        self.state.load = LoadState::Idle;
        if was_unloaded || self.state.needs_reload {
            self.release_session(output);
            return None;
        }
        Some(output)
    }

    fn finish_reading(&mut self, LoadResult { file_watcher, options, pack }: LoadResult) {
        drop_file_watcher(std::mem::replace(&mut self.state.file_watcher, file_watcher));
        match options {
            Some((schema, choices)) => self.state.player.set_schema(schema, choices),
            None => self.state.player.clear_schema(),
        }
        let result = pack.and_then(|pack| self.start_session(pack));
        if self.is_in_edited_scene() {
            self.state.error = result.err();
            self.update_inspector();
        } else if let Err(error) = result {
            self.record_load_failure();
            self.report_failure(error);
        }
    }

    fn start_session(&mut self, pack: LoadedPack) -> Result<(), Diagnostic> {
        let LoadedPack { mut info, compiled, is_from_background } = pack;
        let Some(compiled) = compiled else {
            self.activate_pack(None, info);
            return Ok(());
        };
        info.timings.restart_stage();
        let progress = get_warmup_progress(0.0);
        let owner = self.to_gd().upcast();
        let create_session = || Session::new(compiled, &info.summary, owner);
        let Some(mut session) = self.run_load_step(progress, create_session).transpose()? else {
            return Ok(());
        };
        if is_from_background {
            let warmup = Box::new(PipelineWarmup::new(session));
            self.state.load = LoadState::WarmingUp { warmup, info: Box::new(info) };
            return Ok(());
        }
        let camera = self.get_camera();
        let settings = self.build_scene_settings();
        let warm_up = move || session.warm_up_blocking(camera.as_ref(), settings).map(|()| session);
        if let Some(session) = self.run_load_step(progress, warm_up).transpose()? {
            self.activate_pack(Some(session), info);
        }
        Ok(())
    }

    fn advance_warmup(
        &mut self,
        mut warmup: Box<PipelineWarmup>,
        info: Box<PackInfo>,
    ) -> Result<(), Diagnostic> {
        let progress = get_warmup_progress(warmup.progress());
        let settings = self.build_scene_settings();
        let camera = self.get_camera();
        let this = self.to_gd();
        let advance = move || {
            let extract_view = |session: &Session| this.bind().extract_world_and_view(session);
            warmup.advance(camera.as_ref(), settings, extract_view).map(|()| warmup)
        };
        let Some(warmup) = self.run_load_step(progress, advance).transpose()? else { return Ok(()) };
        if !warmup.is_finished() {
            self.state.load = LoadState::WarmingUp { warmup, info };
        } else if let Some(session) = self.run_load_step(progress, || warmup.finish()).transpose()? {
            self.activate_pack(Some(session), *info);
        }
        Ok(())
    }

    /// Makes a loaded pack the active one. `session` is `None` for a pack that changes nothing.
    fn activate_pack(&mut self, session: Option<Session>, mut info: PackInfo) {
        info.timings.finish_stage("scene");
        let pack = match session {
            Some(session) => {
                ActivePack::Running(Box::new(RunningPack::new(session, info, self.connect_pre_draw())))
            }
            None => ActivePack::ChangesNothing(Box::new(info)),
        };
        self.replace_active_pack(pack);

        let is_in_edited_scene = self.is_in_edited_scene();
        // Dropping the previous pack can call a signal handler, which may have unloaded this one.
        let Some(info) = self.state.active_pack.info_mut() else { return };
        info.timings.finish_stage("last pack");
        if is_in_edited_scene {
            return;
        }
        for warning in &info.summary.warnings {
            godot_print!("gdiris: {}: {warning}", info.name);
        }
        // If that handler made a new choice, the choice has not loaded yet.
        if !self.state.needs_reload {
            self.record_load_success();
        }
        self.base_mut().emit_signal("pack_loaded", &[]);
    }

    /// Stores `pack`, clears the error, and then drops the previous pack.
    fn replace_active_pack(&mut self, pack: ActivePack) {
        self.state.error = None;
        if let ActivePack::Running(previous) = std::mem::replace(&mut self.state.active_pack, pack) {
            self.release_session(previous);
        }
    }

    /// Logs `error`, stores it and emits `pack_failed`.
    fn report_failure(&mut self, error: Diagnostic) {
        godot_error!("gdiris: {error}");
        self.emit_failure(error);
    }

    /// Stores `error` and emits `pack_failed`.
    fn emit_failure(&mut self, error: Diagnostic) {
        let message = error.to_string();
        self.state.error = Some(error);
        self.base_mut().emit_signal("pack_failed", &[message.to_variant()]);
    }
}

/// Drops `watcher` on another thread, because stopping it can take longer than a frame.
fn drop_file_watcher(watcher: Option<FileWatcher>) {
    if let Some(watcher) = watcher {
        spawn_tracked(move || drop(watcher));
    }
}
