//! Prepares a session over several frames, unseen, while the previous image stays on screen.

use std::time::Duration;

use gdiris_pack::Diagnostic;
use gdiris_scene::ExtractedView;
use gdiris_world::{Uniforms, World};
use godot::classes::Camera3D;
use godot::prelude::*;

use super::{SceneSettings, Session};
use crate::backend::WarmupStatus;
use crate::extract::ExtractionRequest;

/// The time that extraction may take in a frame. Creating the proxies takes about as long again.
const EXTRACTION_TIME_BUDGET: Duration = Duration::from_millis(3);

pub struct PipelineWarmup {
    session: Session,
    status: WarmupStatus,
}

impl PipelineWarmup {
    pub fn new(mut session: Session) -> Self {
        session.backend.begin_warmup();
        Self { session, status: WarmupStatus::Preparing }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn is_finished(&self) -> bool {
        self.status == WarmupStatus::Finished
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        match self.status {
            WarmupStatus::Preparing | WarmupStatus::Compiling => 0.0,
            WarmupStatus::Drawing(fraction) => fraction,
            WarmupStatus::Finished => 1.0,
        }
    }

    /// Does one frame's part of the work. With no camera, the draws are skipped.
    pub fn advance(
        &mut self,
        camera: Option<&Gd<Camera3D>>,
        settings: SceneSettings,
        extract_view: impl FnOnce(&Session) -> Option<(World, ExtractedView)>,
    ) -> Result<(), Diagnostic> {
        let session = &mut self.session;
        let time_budget =
            if self.status == WarmupStatus::Compiling { Duration::ZERO } else { EXTRACTION_TIME_BUDGET };
        session.extract_and_prepare(
            ExtractionRequest { camera, time_budget: Some(time_budget), ..Default::default() },
            settings,
        )?;
        let frame = matches!(self.status, WarmupStatus::Drawing(_)).then(|| extract_view(session)).flatten();
        if let Some((world, view)) = &frame {
            session.uniforms.advance(world, &view.camera, 0.0);
        }
        let frame = frame.as_ref().map(|(_, view)| (view, &session.uniforms));
        self.status = session.backend.advance_warmup(!session.extractor.has_pending_nodes(), frame)?;
        Ok(())
    }

    pub fn finish(self) -> Result<Session, Diagnostic> {
        let mut session = self.session;
        // The pack counts its frames from the first that is shown.
        (session.uniforms, _) = Uniforms::new(&session.graph.plan);
        Ok(session)
    }
}
