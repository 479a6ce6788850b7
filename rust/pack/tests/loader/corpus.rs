//! Plans the third-party packs in the directory `GDIRIS_CORPUS`.

use gdiris_pack::{Pack, Request};

#[test]
#[ignore = "needs GDIRIS_CORPUS"]
fn plans_corpus_packs_for_every_profile_and_dimension() {
    let corpus = std::env::var_os("GDIRIS_CORPUS").expect("GDIRIS_CORPUS must name a directory of packs");
    let entries =
        std::fs::read_dir(&corpus).unwrap_or_else(|error| panic!("cannot read {corpus:?}: {error}"));
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty(), "GDIRIS_CORPUS={corpus:?} contains no pack");
    let mut failures = Vec::new();
    for path in paths {
        match Pack::open(&path) {
            Ok(pack) => plan_all_requests(&pack, &mut failures),
            Err(error) => failures.push(format!("{}: {error}", path.display())),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Plans `pack` for each profile and dimension. Any error other than an unsupported feature is added to `failures`.
fn plan_all_requests(pack: &Pack, failures: &mut Vec<String>) {
    let profiles = pack.options().profiles.iter();
    let profile_requests =
        profiles.map(|profile| Request { profile: Some(profile.name.clone()), ..Request::default() });
    let dimension_requests = ["overworld", "the_nether", "the_end"]
        .map(|name| Request { dimension: name.into(), ..Request::default() });
    for request in profile_requests.chain(dimension_requests) {
        let profile = request.profile.as_deref().unwrap_or("default");
        let case = format!("{} {} {profile}", pack.name(), request.dimension);
        match pack.plan(&request) {
            Ok(plan) if plan.changes_nothing() => {
                failures.push(format!("{case}: only built-in programs run"));
            }
            Ok(_) => println!("{case}: planned"),
            Err(error) if error.is_unsupported => println!("{case}: unsupported: {}", error.message),
            Err(error) => failures.push(format!("{case}: {error}")),
        }
    }
}
