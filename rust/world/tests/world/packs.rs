use std::path::Path;

use gdiris_pack::{Diagnostic, FramePlan, Pack, Request};
use gdiris_world::{Camera, Uniforms, World};

/// Evaluates the custom uniforms of `plan` in a static scene at noon. Returns their warnings and the names of those
/// whose value is not finite.
fn evaluate_custom_uniforms(plan: &FramePlan) -> (Vec<Diagnostic>, Vec<&str>) {
    let (mut uniforms, warnings) = Uniforms::new(plan);
    for _ in 0..3 {
        uniforms.advance(&World::default(), &Camera::default(), 1.0 / 60.0);
    }
    let is_not_finite = |name: &&str| {
        uniforms.slot(name).is_some_and(|slot| !uniforms.get(slot).columns[0].iter().all(|x| x.is_finite()))
    };
    (warnings, plan.custom_uniforms.iter().map(|custom| custom.name.as_str()).filter(is_not_finite).collect())
}

#[test]
fn loads_default_pack_without_warnings_in_every_profile() {
    let pack = Pack::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../packs/default")).unwrap();
    for profile in ["LOW", "MEDIUM", "HIGH", "ULTRA"] {
        let plan = pack.plan(&Request { profile: Some(profile.into()), ..Request::default() }).unwrap();
        assert_eq!(plan.warnings, []);
        assert_eq!(evaluate_custom_uniforms(&plan), (vec![], vec![]));
    }
}

#[test]
#[ignore = "needs GDIRIS_CORPUS"]
fn compiles_custom_uniforms_of_corpus_packs() {
    let corpus =
        std::env::var_os("GDIRIS_CORPUS").expect("GDIRIS_CORPUS must name a directory of shader packs");
    let entries = std::fs::read_dir(&corpus)
        .unwrap_or_else(|error| panic!("cannot read GDIRIS_CORPUS={corpus:?}: {error}"));
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty(), "GDIRIS_CORPUS={corpus:?} contains no pack");

    let mut uniform_count = 0;
    for path in paths {
        let plan = Pack::open(&path)
            .and_then(|pack| pack.plan(&Request::default()))
            .unwrap_or_else(|error| panic!("cannot load {}: {error}", path.display()));
        assert_eq!(evaluate_custom_uniforms(&plan), (vec![], vec![]), "in {}", path.display());
        uniform_count += plan.custom_uniforms.len();
    }
    assert!(uniform_count > 0, "no pack in GDIRIS_CORPUS={corpus:?} defines a custom uniform");
}
