//! Suggestions for misspelled names.

/// Returns the candidate that `name` is most likely a misspelling of. Letter case is ignored.
pub fn find_similar_name<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let max_distance = match name.len() {
        0..3 => 0,
        3..8 => 1,
        8..128 => 2,
        _ => return None,
    };
    let name = name.to_lowercase();
    let distances = candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, &candidate.as_ref().to_lowercase()), candidate));
    let (distance, candidate) = distances.min_by_key(|&(distance, _)| distance)?;
    if distance <= max_distance { Some(candidate) } else { None }
}
