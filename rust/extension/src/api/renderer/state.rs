//! The renderer's state, apart from its properties.

use gdiris_config::{EnvironmentOverrides, FileWatcher, PlayerSettings};
use gdiris_pack::{Diagnostic, Request};
use godot::classes::CompositorEffect;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use crate::backend::IrisGbuffers;
use crate::connection::Connection;
use crate::loading::{LoadTask, PackInfo, read_environment_overrides};
use crate::session::{FrameStatistics, PipelineWarmup, Session};

/// The fraction of a load's progress that [`LoadState::Reading`] covers.
const READING_PROGRESS_SHARE: f32 = 0.6;

pub struct RendererState {
    pub overrides: EnvironmentOverrides,
    pub player: PlayerSettings,
    /// Whether the extension added this node because `GOANNA_SHADERPACK` is set.
    pub is_automatic: bool,
    /// Whether the editor plugin added this node to the editor's 3D viewport.
    pub is_preview: bool,
    /// Whether another renderer controls the viewport, so that this one loads nothing.
    pub is_redundant: bool,
    /// Whether an input of the load has changed. It cancels the load in progress, and starts another.
    pub needs_reload: bool,
    /// The game's profile, options and dimension in the last load that was started.
    pub last_pack_request: Option<Request>,
    pub load: LoadState,
    pub file_watcher: Option<FileWatcher>,
    pub active_pack: ActivePack,
    /// The last failure. It is independent of `active_pack`, since a failed load leaves the previous pack active.
    pub error: Option<Diagnostic>,
    pub seconds_since_draw: f64,
    /// The keys of `uniforms` that have been compared with the standard uniforms.
    pub checked_uniform_names: FxHashSet<String>,
}

impl Default for RendererState {
    fn default() -> Self {
        Self {
            overrides: read_environment_overrides(),
            player: PlayerSettings::default(),
            is_automatic: false,
            is_preview: false,
            is_redundant: false,
            needs_reload: false,
            last_pack_request: None,
            load: LoadState::Idle,
            file_watcher: None,
            active_pack: ActivePack::None,
            error: None,
            seconds_since_draw: 0.0,
            checked_uniform_names: FxHashSet::default(),
        }
    }
}

impl RendererState {
    pub fn status(&self) -> Status {
        if self.needs_reload || !matches!(self.load, LoadState::Idle) {
            return Status::Loading;
        }
        if self.error.is_some() {
            return Status::Failed;
        }
        match self.active_pack {
            ActivePack::None => Status::None,
            ActivePack::ChangesNothing(_) => Status::ChangesNothing,
            ActivePack::Running(_) => Status::Running,
        }
    }

    /// The completed fraction of the load, from 0 to 1. It is 1 if no load is in progress or pending.
    pub fn progress(&self) -> f32 {
        match &self.load {
            LoadState::Idle if self.needs_reload => 0.0,
            LoadState::Idle => 1.0,
            LoadState::Reading(task) => task.progress() * READING_PROGRESS_SHARE,
            LoadState::WarmingUp { warmup, .. } => get_warmup_progress(warmup.progress()),
            LoadState::InStep { progress } => *progress,
        }
    }

    pub fn running_pack(&self) -> Option<&RunningPack> {
        match &self.active_pack {
            ActivePack::Running(pack) => Some(pack),
            _ => None,
        }
    }

    pub fn running_pack_mut(&mut self) -> Option<&mut RunningPack> {
        match &mut self.active_pack {
            ActivePack::Running(pack) => Some(pack),
            _ => None,
        }
    }
}

/// Converts the completed fraction of the warm-up to the completed fraction of the whole load.
pub fn get_warmup_progress(warmup_fraction: f32) -> f32 {
    READING_PROGRESS_SHARE.lerp(1.0, warmup_fraction)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    None,
    Loading,
    Running,
    ChangesNothing,
    Failed,
}

impl Status {
    /// The value of `get_status()` and of the report's `status`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Loading => "loading",
            Self::Running => "running",
            Self::ChangesNothing => "changes_nothing",
            Self::Failed => "failed",
        }
    }
}

/// The pack that is being loaded. At most one load runs at a time.
#[derive(Default)]
pub enum LoadState {
    #[default]
    Idle,
    /// A background thread reads, translates and compiles the pack.
    Reading(LoadTask),
    /// The new session compiles its pipelines over several frames.
    WarmingUp { warmup: Box<PipelineWarmup>, info: Box<PackInfo> },
    /// A function further up the main thread's stack owns the load. Only signal handlers observe this variant.
    InStep { progress: f32 },
}

/// The pack of the last successful load.
pub enum ActivePack {
    None,
    /// The pack needs no session, because it has no effect or because the renderer is in the editor.
    ChangesNothing(Box<PackInfo>),
    Running(Box<RunningPack>),
}

impl ActivePack {
    pub fn info(&self) -> Option<&PackInfo> {
        match self {
            Self::None => None,
            Self::ChangesNothing(info) => Some(info),
            Self::Running(pack) => Some(&pack.info),
        }
    }

    pub fn info_mut(&mut self) -> Option<&mut PackInfo> {
        match self {
            Self::None => None,
            Self::ChangesNothing(info) => Some(info),
            Self::Running(pack) => Some(&mut pack.info),
        }
    }
}

pub struct RunningPack {
    /// Declared first, so that it is disconnected before the session is dropped.
    _pre_draw_connection: Connection,
    slot: SessionSlot,
    pub info: PackInfo,
    /// The buffers that `shown_buffer` can name.
    pub buffer_names: PackedStringArray,
    /// The arguments of `refresh` since the last frame.
    pub pending_refreshes: Vec<Gd<Node>>,
    /// Whether the session has yet to receive the current `block_names`.
    pub needs_block_names: bool,
    /// An error from preparing a frame. It is reported in the next `process`, outside of drawing.
    pub pending_error: Option<Diagnostic>,
}

enum SessionSlot {
    Available(Box<Session>),
    /// `prepare_frame`, further up the stack, owns the session. Only signal handlers observe this variant.
    CheckedOut(SessionSnapshot),
}

/// The values of a session that the renderer's getters return.
#[derive(Clone)]
pub struct SessionSnapshot {
    pub gbuffers: Gd<IrisGbuffers>,
    pub compositor_effect: Option<Gd<CompositorEffect>>,
    pub shadow_effect: Option<Gd<CompositorEffect>>,
    pub statistics: FrameStatistics,
}

impl RunningPack {
    pub fn new(session: Session, info: PackInfo, pre_draw_connection: Connection) -> Self {
        let graph = session.graph();
        let texture_names = graph.plan.textures.iter().map(|texture| texture.name.as_str());
        let buffer_names = texture_names
            .filter(|name| graph.find_viewable_texture(name).is_some())
            .map(GString::from)
            .collect();
        Self {
            _pre_draw_connection: pre_draw_connection,
            slot: SessionSlot::Available(Box::new(session)),
            info,
            buffer_names,
            pending_refreshes: Vec::new(),
            needs_block_names: true,
            pending_error: None,
        }
    }

    /// The session, unless it is checked out.
    pub fn session(&self) -> Option<&Session> {
        match &self.slot {
            SessionSlot::Available(session) => Some(session),
            SessionSlot::CheckedOut(_) => None,
        }
    }

    /// Returns the session's current values, or those from just before it was checked out.
    pub fn get_snapshot(&self) -> SessionSnapshot {
        match &self.slot {
            SessionSlot::Available(session) => SessionSnapshot {
                gbuffers: session.gbuffers(),
                compositor_effect: session.compositor_effect(),
                shadow_effect: session.shadow_effect(),
                statistics: session.statistics(),
            },
            SessionSlot::CheckedOut(snapshot) => snapshot.clone(),
        }
    }

    /// Moves the session out until [`Self::check_in_session`]. Returns `None` if it is already checked out.
    pub fn check_out_session(&mut self) -> Option<Box<Session>> {
        let checked_out = SessionSlot::CheckedOut(self.get_snapshot());
        match std::mem::replace(&mut self.slot, checked_out) {
            SessionSlot::Available(session) => Some(session),
            SessionSlot::CheckedOut(_) => None,
        }
    }

    pub fn is_checked_out(&self) -> bool {
        matches!(self.slot, SessionSlot::CheckedOut(_))
    }

    pub fn check_in_session(&mut self, session: Box<Session>) {
        self.slot = SessionSlot::Available(session);
    }

    /// Takes the error that the main thread or the render thread met in an earlier frame.
    pub fn take_error(&mut self) -> Option<Diagnostic> {
        let SessionSlot::Available(session) = &mut self.slot else { return None };
        self.pending_error.take().or_else(|| session.take_render_error())
    }
}
