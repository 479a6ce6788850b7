//! Limits the time that a frame spends reading meshes back from the GPU. The first read of a frame waits for the GPU.

use std::time::{Duration, Instant};

/// The time that may be spent in a frame after its first read.
const TIME_PER_FRAME: Duration = Duration::from_millis(2);
/// Reads that are not urgent are batched into one frame in this many, so that streaming does not stall every frame.
const BATCH_INTERVAL: u64 = 8;

#[derive(Default)]
pub struct ReadbackBudget {
    frame: u64,
    is_loading: bool,
    deadline: Option<Instant>,
}

impl ReadbackBudget {
    /// While `is_loading`, there is no limit.
    pub fn begin_frame(&mut self, is_loading: bool) {
        *self = Self { frame: self.frame + 1, is_loading, deadline: None };
    }

    pub fn allows_read(&self, is_urgent: bool) -> bool {
        let is_due = is_urgent || self.frame.is_multiple_of(BATCH_INTERVAL);
        self.is_loading || (is_due && self.deadline.is_none_or(|deadline| Instant::now() < deadline))
    }

    pub fn record_read(&mut self) {
        self.deadline.get_or_insert_with(|| Instant::now() + TIME_PER_FRAME);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_reads_that_are_not_urgent() {
        let mut budget = ReadbackBudget::default();
        let mut allowed_count = 0;
        for _ in 0..2 * BATCH_INTERVAL {
            budget.begin_frame(false);
            assert!(budget.allows_read(true));
            allowed_count += u32::from(budget.allows_read(false));
        }
        assert_eq!(allowed_count, 2);
    }

    #[test]
    fn stops_after_deadline_unless_loading() {
        for is_loading in [false, true] {
            let mut budget = ReadbackBudget::default();
            budget.begin_frame(is_loading);
            budget.record_read();
            std::thread::sleep(TIME_PER_FRAME);
            assert_eq!(budget.allows_read(true), is_loading);
        }
    }
}
