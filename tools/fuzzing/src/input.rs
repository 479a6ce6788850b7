//! Converts the text of a fuzz input to a pack, and plans it.

use std::collections::BTreeMap;

use gdiris_pack::{FramePlan, Pack, Request};

use crate::invariants::check_plan;

/// Separates the files of one input.
pub const FILE_SEPARATOR: &str = "\n@@\n";

/// These replace the built-in fallback programs, which would be preprocessed again for every input.
const EMPTY_PROGRAMS: [(&str, &str); 2] = [("gbuffers_basic.fsh", ""), ("final.fsh", "")];

/// Builds a pack from `base_files` and the sections of `input`, which become the files `file_names` in order.
pub fn build_pack(input: &str, file_names: &[&str], base_files: &[(&str, &str)]) -> Option<Pack> {
    let mut files = BTreeMap::from(EMPTY_PROGRAMS);
    files.extend(base_files.iter().copied());
    files.extend(file_names.iter().copied().zip(input.split(FILE_SEPARATOR)));
    Pack::from_files("fuzz", files.into_iter().map(|(name, text)| (format!("shaders/{name}"), text.into())))
        .ok()
}

/// Builds a pack from the sections of `input` alone, and plans it with the default options.
pub fn plan_input(input: &str, file_names: &[&str]) -> Option<FramePlan> {
    plan_and_check(&build_pack(input, file_names, &[])?, &Request::default())
}

/// Plans `pack` with the last value of every option and the last profile, then with the default options. Returns the
/// second plan.
pub fn plan_option_variants(pack: &Pack) -> Option<FramePlan> {
    let schema = pack.options();
    let last_values =
        schema.options.iter().filter_map(|option| Some((option.name.clone(), option.values.last()?.clone())));
    let profile = schema.profiles.last().map(|profile| profile.name.clone());
    plan_and_check(pack, &Request { options: last_values.collect(), profile, ..Request::default() });
    plan_and_check(pack, &Request::default())
}

/// Returns `None` if `pack` is rejected, and panics if its plan violates an invariant.
fn plan_and_check(pack: &Pack, request: &Request) -> Option<FramePlan> {
    let plan = pack.plan(request).ok()?;
    check_plan(&plan);
    Some(plan)
}
