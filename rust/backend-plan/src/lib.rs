//! Selects the geometry backend for a pack, and translates the pack for it.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

pub use gdiris_config::BackendChoice;
use gdiris_direct_codegen::DirectPlan;
use gdiris_pack::{Diagnostic, FramePlan};
pub use gdiris_render_graph::GraphSettings;
use gdiris_render_graph::{BackendSummary, RenderGraph, Summary};
use gdiris_viewport_codegen::BatchPlan;
pub use gdiris_viewport_codegen::CodegenSettings;

#[derive(Clone, Debug, Default)]
pub struct BackendSettings {
    pub choice: BackendChoice,
    pub graph: GraphSettings,
    pub viewport: CodegenSettings,
}

pub enum BackendPlan {
    Viewport(Arc<BatchPlan>),
    Direct(Arc<DirectPlan>),
}

/// A pack that is translated for one backend.
pub struct SelectedBackend {
    pub plan: BackendPlan,
    /// Why this backend is used.
    reason: String,
}

impl SelectedBackend {
    /// Translates `plan`. The error is [`Diagnostic::unsupported`] if the pack is valid but no permitted backend can
    /// run it.
    pub fn new(plan: FramePlan, settings: &BackendSettings) -> Result<Self, Diagnostic> {
        let translate_for_viewport = |plan| {
            BatchPlan::new(plan, settings.graph, settings.viewport.clone())
                .map(Arc::new)
                .map(BackendPlan::Viewport)
        };
        let translate_for_direct =
            |plan| DirectPlan::new(plan, settings.graph).map(Arc::new).map(BackendPlan::Direct);
        let (plan, reason) = match settings.choice {
            BackendChoice::Viewport => (translate_for_viewport(plan)?, "it was requested".into()),
            BackendChoice::Direct => (translate_for_direct(plan)?, "it was requested".into()),
            BackendChoice::Auto => match translate_for_viewport(plan.clone()) {
                Err(error) if error.is_unsupported => (translate_for_direct(plan)?, error.message),
                result => (result?, "it is the default, and can run the pack".into()),
            },
        };
        Ok(Self { plan, reason })
    }

    pub fn graph(&self) -> &Arc<RenderGraph> {
        match &self.plan {
            BackendPlan::Viewport(plan) => &plan.graph,
            BackendPlan::Direct(plan) => &plan.graph,
        }
    }

    pub fn build_summary(&self) -> Summary {
        let (name, summary) = match &self.plan {
            BackendPlan::Viewport(plan) => ("viewport", plan.build_summary()),
            BackendPlan::Direct(plan) => ("direct", plan.build_summary()),
        };
        Summary { geometry_backend: Some(BackendSummary { name, reason: self.reason.clone() }), ..summary }
    }

    /// Writes every generated shader into `output_directory`, creating it if necessary. The file names come from fixed
    /// program names, so a pack cannot inject a path.
    pub fn dump(&self, output_directory: &Path) -> io::Result<()> {
        let geometry_shaders = match &self.plan {
            BackendPlan::Viewport(plan) => plan.generate_shaders(),
            BackendPlan::Direct(plan) => plan.generate_shaders(),
        };
        fs::create_dir_all(output_directory)?;
        for (name, code) in self.graph().list_chain_shaders().into_iter().chain(geometry_shaders) {
            fs::write(output_directory.join(name), code)?;
        }
        Ok(())
    }
}
