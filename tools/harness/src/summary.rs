//! Prints test results and their totals.

#[derive(Default)]
pub struct TestSummary {
    pub passed_count: usize,
    pub failed_count: usize,
    pub skipped_count: usize,
}

impl TestSummary {
    /// Prints and counts the result of the test `name`, which passed if `failures` is empty.
    pub fn record_result(&mut self, name: &str, failures: &[String]) {
        self.record_line(name, failures.is_empty());
        for failure in failures {
            println!("         {failure}");
        }
    }

    /// Prints and counts a result whose whole description is `text`.
    pub fn record_line(&mut self, text: &str, is_passed: bool) {
        if is_passed {
            self.passed_count += 1;
            println!("ok     {text}");
        } else {
            self.failed_count += 1;
            println!("FAILED {text}");
        }
    }

    pub fn record_skip(&mut self, name: &str, reason: &str) {
        self.skipped_count += 1;
        println!("skipped {name}: {reason}");
    }

    /// Prints the totals, and returns whether at least one test passed and none failed.
    pub fn print_totals(&self) -> bool {
        println!("{self}");
        self.failed_count == 0 && self.passed_count > 0
    }
}

impl std::fmt::Display for TestSummary {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} passed, {} failed", self.passed_count, self.failed_count)?;
        if self.skipped_count > 0 {
            write!(f, ", {} skipped", self.skipped_count)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_skipped_tests_separately_from_passed_tests() {
        let mut summary = TestSummary::default();
        summary.record_skip("export", "no template");
        assert!(!summary.print_totals());
        summary.record_result("menu", &[]);
        assert!(summary.print_totals());
        summary.record_result("quit", &["leak".into()]);
        assert!(!summary.print_totals());
        assert_eq!(summary.to_string(), "1 passed, 1 failed, 1 skipped");
    }
}
