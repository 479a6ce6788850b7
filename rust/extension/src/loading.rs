//! Opens, plans, translates and compiles a pack. A [`LoadTask`] does this on a background thread.

pub mod library;
pub mod settings;
mod task;

use std::collections::BTreeMap;

use gdiris_config::{
    BackendChoice, ChoiceSource, EnvironmentOverrides, FileWatcher, OptionSchema, PackingLayout, StageTimings,
};
use gdiris_pack::plan::Contents;
use gdiris_pack::{Choices, Diagnostic, FramePlan, Pack, Request};
use gdiris_render_graph::{GraphSettings, Summary};
use gdiris_viewport_codegen::PackingLimits;
use image::RgbaImage;

use crate::backend::{CompiledPack, TranslatedPack, TranslationSettings};
pub use settings::{read_environment_overrides, register_project_settings};
use task::LoadProgress;
pub use task::LoadTask;

/// Everything that a load needs from the main thread.
pub struct LoadRequest {
    pub pack_path: String,
    /// The game's profile, options and dimension.
    pub pack_request: Request,
    pub backend: BackendChoice,
    pub choice_source: ChoiceSource,
    pub overrides: EnvironmentOverrides,
    /// The locale of the option labels.
    pub language: String,
    pub watches_files: bool,
    /// False in the editor, which only checks that the pack translates.
    pub is_for_running: bool,
    /// Whether frames are drawn during the load. If so, the load waits for shader variants, so that no frame does.
    pub is_in_background: bool,
    /// The size of the viewport's 3D buffers, in pixels.
    pub view_size: [u32; 2],
    /// The game's images for `minecraft:` resources, by name.
    pub resources: BTreeMap<String, RgbaImage>,
}

pub struct LoadResult {
    /// Present even after a failure, which an edit may fix.
    pub file_watcher: Option<FileWatcher>,
    /// The pack's options and the player's choices. Present if the pack opened, since another choice may fix a
    /// later failure.
    pub options: Option<(OptionSchema, Choices)>,
    pub pack: Result<LoadedPack, Diagnostic>,
}

impl LoadResult {
    fn from_error(error: Diagnostic) -> Self {
        Self { file_watcher: None, options: None, pack: Err(error) }
    }
}

pub struct LoadedPack {
    pub info: PackInfo,
    /// `None` in the editor, and for a pack that changes nothing.
    pub compiled: Option<CompiledPack>,
    /// The value of [`LoadRequest::is_in_background`].
    pub is_from_background: bool,
}

/// What the report says about a loaded pack.
pub struct PackInfo {
    pub name: String,
    pub summary: Summary,
    /// The stage names are public: they are the keys of the report's `load_ms`.
    pub timings: StageTimings,
}

impl LoadRequest {
    fn load_pack(mut self, progress: &LoadProgress) -> LoadResult {
        let timings = StageTimings::start();
        let file_watcher = if self.watches_files && !library::is_in_export_archive(&self.pack_path) {
            Some(FileWatcher::start(library::to_system_path(&self.pack_path)))
        } else {
            None
        };
        let pack = match library::open_pack(&self.pack_path) {
            Ok(pack) => pack,
            Err(error) => return LoadResult { file_watcher, ..LoadResult::from_error(error) },
        };
        let schema = OptionSchema::from_pack(&self.pack_path, &pack, &self.language);
        let choices = self.choice_source.read_choices(&schema);
        schema.apply_choices(&mut self.pack_request, &choices);
        let loaded_pack = self.compile_pack(&pack, progress, timings);
        LoadResult { file_watcher, options: Some((schema, choices)), pack: loaded_pack }
    }

    fn compile_pack(
        mut self,
        pack: &Pack,
        progress: &LoadProgress,
        mut timings: StageTimings,
    ) -> Result<LoadedPack, Diagnostic> {
        progress.report_percent(10)?;
        self.pack_request.options.extend(self.overrides.parse_options()?.0);
        let settings = self.build_translation_settings()?;
        let add_remedy = |error| {
            // Reporting progress fails once the load is cancelled, which skips the remaining translations.
            pack.add_remedy(error, &self.pack_request, |plan| {
                progress.report_percent(25).is_ok() && TranslatedPack::new(plan, &settings).is_ok()
            })
        };
        let plan = pack.plan(&self.pack_request).map_err(add_remedy)?;
        timings.finish_stage("read");
        progress.report_percent(25)?;

        let translated = TranslatedPack::new(plan, &settings).map_err(add_remedy)?;
        timings.finish_stage("translate");
        progress.report_percent(50)?;

        let mut summary = translated.build_summary();
        if let Some(directory) = &self.overrides.dump_directory
            && let Err(error) = translated.dump(directory)
        {
            let message = format!("cannot dump to {}: {error}", directory.display());
            summary.warnings.push(Diagnostic::warning(message));
        }
        let plan = &translated.graph().plan;
        summary.placeholders.extend(add_placeholder_images(plan, &mut self.resources));
        let compiled = if self.is_for_running && !plan.changes_nothing() {
            Some(translated.compile(self.resources, self.view_size, self.is_in_background)?)
        } else {
            None
        };
        timings.finish_stage("compile");
        progress.report_percent(100)?;

        let info = PackInfo { name: pack.name().into(), summary, timings };
        Ok(LoadedPack { info, compiled, is_from_background: self.is_in_background })
    }

    fn build_translation_settings(&self) -> Result<TranslationSettings, Diagnostic> {
        let EnvironmentOverrides { gbuffers, second_outputs, shadows, packing_layout, .. } = self.overrides;
        Ok(TranslationSettings {
            backend: self.overrides.parse_backend()?.unwrap_or(self.backend),
            graph: GraphSettings { gbuffers, second_outputs, shadows },
            packing_limits: packing_layout.map(|layout| match layout {
                PackingLayout::Safe => PackingLimits::SAFE,
                PackingLayout::PerTarget => PackingLimits::PER_TARGET,
            }),
            is_for_running: self.is_for_running,
        })
    }
}

/// Adds a placeholder to `images` for each missing `minecraft:` resource of `plan`, and returns their names.
fn add_placeholder_images(plan: &FramePlan, images: &mut BTreeMap<String, RgbaImage>) -> Vec<String> {
    let mut placeholder_names = Vec::new();
    for texture in &plan.textures {
        if let Contents::Resource(name) = &texture.contents
            && !images.contains_key(name)
        {
            images.insert(name.clone(), gdiris_world::create_resource_placeholder(name));
            placeholder_names.push(name.clone());
        }
    }
    placeholder_names
}
