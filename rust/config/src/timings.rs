//! Measures the stages of a load.

use std::time::Instant;

/// The durations of consecutive stages. Each stage starts when the previous one finishes.
#[derive(Debug)]
pub struct StageTimings {
    durations_ms: Vec<(&'static str, f64)>,
    stage_start: Instant,
}

impl StageTimings {
    /// Starts the first stage.
    pub fn start() -> Self {
        Self { durations_ms: Vec::new(), stage_start: Instant::now() }
    }

    /// Restarts the current stage, so that the time since the previous stage finished is not counted.
    pub fn restart_stage(&mut self) {
        self.stage_start = Instant::now();
    }

    /// Records the current stage as `name`, and starts the next.
    pub fn finish_stage(&mut self, name: &'static str) {
        self.durations_ms.push((name, self.stage_start.elapsed().as_secs_f64() * 1e3));
        self.restart_stage();
    }

    /// The name and the milliseconds of each finished stage, in order.
    pub fn durations_ms(&self) -> &[(&'static str, f64)] {
        &self.durations_ms
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn measures_each_stage_from_its_own_start() {
        let mut timings = StageTimings::start();
        timings.stage_start -= Duration::from_secs(10);
        timings.finish_stage("slow");
        timings.finish_stage("next");
        timings.stage_start -= Duration::from_secs(10);
        timings.restart_stage();
        timings.finish_stage("restarted");

        let actual: Vec<_> = timings.durations_ms().iter().map(|&(name, ms)| (name, ms >= 1e4)).collect();
        assert_eq!(actual, [("slow", true), ("next", false), ("restarted", false)]);
    }
}
