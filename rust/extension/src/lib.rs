//! The GDExtension, which renders a Godot scene with a shader pack.
//!
//! | Module | Job |
//! | --- | --- |
//! | `api`, `editor` | The classes that games use, and the editor's tools |
//! | `loading` | Reads, translates and compiles a pack on a worker thread |
//! | `session` | One pack that runs in one viewport |
//! | `extract` | Reads the game's nodes into plain data |
//! | `backend` | Draws that data with the pack's geometry programs |
//! | `render` | Runs the render graph on the render thread |
//!
//! Each module depends only on those below it.

mod api;
mod backend;
mod connection;
mod convert;
mod editor;
mod extract;
mod loading;
mod main_loop;
mod render;
mod rid;
mod session;
mod threads;

use godot::classes::{Os, RenderingServer};
use godot::init::InitStage;
use godot::prelude::*;

struct Gdiris;

#[gdextension]
unsafe impl ExtensionLibrary for Gdiris {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Servers => allow_class_help_in_exports(),
            InitStage::Scene => loading::register_project_settings(),
            InitStage::MainLoop => api::add_renderer_for_environment(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::MainLoop && threads::join_all() {
            // The render thread frees the resources that canceled loads had created.
            RenderingServer::singleton().force_sync();
        }
    }
}

/// One library serves the editor and exported games. In an exported game, gdext warns that the embedded class help
/// could disclose private text. This help is public, so the warning is suppressed.
fn allow_class_help_in_exports() {
    const VARIABLE: &str = "GDRUST_SUPPRESSED_WARNINGS";
    let os = Os::singleton();
    os.set_environment(VARIABLE, &format!("{},RegisterDocsInExport", os.get_environment(VARIABLE)));
}
