//! Translates every program of whole packs. The validator checks the IR after each transform.

use std::path::{Path, PathBuf};

use gdiris_pack::plan::{GeometryPass, Step};
use gdiris_pack::{FramePlan, Pack, Request};
use gdiris_translate::back::{godot, vulkan};

use super::create_quad_options;
use super::layout::assert_std140_layout;

/// Returns the directories and zip files in `directory`, of which there must be at least one.
fn list_packs(directory: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", directory.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_dir() || path.extension().is_some_and(|extension| extension == "zip"));
    paths.sort();
    assert!(!paths.is_empty(), "{} contains no pack", directory.display());
    paths
}

/// Returns a label and a plan for the defaults of the pack at `path`, and for its last profile if it has one.
fn build_plans(path: &Path) -> Vec<(String, FramePlan)> {
    let pack = Pack::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let last_profile = pack.options().profiles.last().map(|profile| Some(profile.name.clone()));
    let build_plan = |profile: Option<String>| {
        let label = format!("{} ({})", path.display(), profile.as_deref().unwrap_or("defaults"));
        let plan = pack
            .plan(&Request { profile, ..Request::default() })
            .unwrap_or_else(|error| panic!("{label}: {error}"));
        (label, plan)
    };
    std::iter::once(None).chain(last_profile).map(build_plan).collect()
}

fn assert_packs_translate(directory: &Path) {
    let mut uniform_count = 0;
    for (pack_name, plan) in list_packs(directory).iter().flat_map(|path| build_plans(path)) {
        for step in plan.setup.iter().chain(&plan.steps) {
            let (program, bindings, outputs) = match step {
                Step::Screen(pass) => (pass.program, &pass.bindings, &pass.outputs[..]),
                Step::Compute(pass) => (pass.program, &pass.bindings, &[][..]),
                Step::Geometry(pass) => {
                    assert_geometry_translates(&pack_name, &plan, pass);
                    continue;
                }
                Step::Texture(_) => continue,
            };
            let formats: Vec<_> = outputs.iter().map(|output| plan[output.texture].format).collect();
            let translated =
                vulkan::translate(&plan[program], &plan, bindings, &create_quad_options(&formats))
                    .unwrap_or_else(|error| panic!("{pack_name}: {error}"));
            uniform_count += assert_std140_layout(&translated);
        }
    }
    assert!(uniform_count > 0, "no pack in {} uses a uniform", directory.display());
}

fn assert_geometry_translates(pack_name: &str, plan: &FramePlan, pass: &GeometryPass) {
    let options =
        godot::Options { is_shadow_pass: pass.stage.is_shadow(), prefix: "iris0_", propagates_nans: true };
    for draw in &pass.draws {
        let program = &plan[draw.program];
        if let Some(requirement) = program.requirements.first() {
            eprintln!("{pack_name}: skipped {}, which requires {:?}", program.name, requirement.feature);
            continue;
        }
        if let Err(error) = godot::translate(program, &draw.bindings, &options) {
            panic!("{pack_name}: {error}");
        }
    }
}

#[test]
fn translates_bundled_packs() {
    assert_packs_translate(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../packs"));
}

#[test]
#[ignore = "needs GDIRIS_CORPUS"]
fn translates_corpus_packs() {
    let corpus = std::env::var_os("GDIRIS_CORPUS").expect("GDIRIS_CORPUS must name a directory of packs");
    assert_packs_translate(Path::new(&corpus));
}
