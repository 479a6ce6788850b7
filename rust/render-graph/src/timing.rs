//! Converts GPU timestamps to durations.

use indexmap::IndexMap;

/// Returns the total milliseconds for each label, in order of first occurrence.
///
/// Each of `timestamps` is a label and the time in nanoseconds at which the work with that label ended. The first
/// only marks the start of the frame.
pub fn sum_timestamp_intervals(timestamps: &[(String, u64)]) -> Vec<(String, f64)> {
    let mut totals = IndexMap::new();
    for [(_, start), (label, end)] in timestamps.array_windows() {
        *totals.entry(label).or_default() += end.saturating_sub(*start) as f64 / 1e6;
    }
    totals.into_iter().map(|(label, milliseconds)| (label.clone(), milliseconds)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_intervals_by_label() {
        let timestamps = [("start", 1), ("clears", 2), ("final", 5), ("clears", 7), ("present", 6)]
            .map(|(label, milliseconds)| (label.to_owned(), milliseconds * 1_000_000));
        let expected = [("clears", 3.0), ("final", 3.0), ("present", 0.0)]
            .map(|(label, total)| (label.to_owned(), total));
        assert_eq!(sum_timestamp_intervals(&timestamps), expected);
        assert_eq!(sum_timestamp_intervals(&timestamps[..1]), []);
    }
}
