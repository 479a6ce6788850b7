//! Token budgets: a limit per file or stage, and a limit shared between threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Diagnostic, Result, limits};

/// A local count is added to the shared budget once it reaches this value, which limits contention.
const FLUSH_THRESHOLD: usize = 16_384;

#[derive(Clone, Copy)]
pub(super) struct Limit {
    count: usize,
    message: &'static str,
}

pub(super) const FILE_TOKENS: Limit =
    Limit { count: limits::MAX_FILE_TOKEN_COUNT, message: "the file has too many tokens" };
pub(super) const PACK_TOKENS: Limit =
    Limit { count: limits::MAX_PACK_TOKEN_COUNT, message: "the pack's source has too many tokens" };
pub(super) const STAGE_EXPANSION: Limit = Limit {
    count: limits::MAX_STAGE_EXPANSION_COST,
    message: "includes and macros expand to too many tokens",
};
pub(super) const PLAN_EXPANSION: Limit = Limit {
    count: limits::MAX_PLAN_EXPANSION_COST,
    message: "the pack's programs expand to too many tokens",
};

impl Limit {
    fn check(self, count: usize) -> Result<()> {
        if count > self.count { Err(Diagnostic::limit_exceeded(self.message, self.count)) } else { Ok(()) }
    }
}

/// A limit on the sum of several [`TokenBudget`] counts.
pub(super) struct SharedBudget {
    limit: Limit,
    count: AtomicUsize,
}

impl SharedBudget {
    pub fn new(limit: Limit) -> Self {
        Self { limit, count: AtomicUsize::new(0) }
    }

    pub fn add(&self, count: usize) -> Result<()> {
        self.limit.check(self.count.fetch_add(count, Ordering::Relaxed) + count)
    }
}

pub(super) struct TokenBudget<'a> {
    limit: Limit,
    shared: Option<&'a SharedBudget>,
    count: usize,
    unflushed_count: usize,
}

impl<'a> TokenBudget<'a> {
    pub fn new(limit: Limit, shared: Option<&'a SharedBudget>) -> Self {
        Self { limit, shared, count: 0, unflushed_count: 0 }
    }

    pub fn add(&mut self, count: usize) -> Result<()> {
        self.count += count;
        self.unflushed_count += count;
        self.limit.check(self.count)?;
        if self.unflushed_count >= FLUSH_THRESHOLD { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.shared.map_or(Ok(()), |shared| shared.add(self.unflushed_count))?;
        self.unflushed_count = 0;
        Ok(())
    }
}

impl Drop for TokenBudget<'_> {
    /// If this flush exceeds the shared limit, the next call to [`SharedBudget::add`] returns the error.
    fn drop(&mut self) {
        let _ignored_error = self.flush();
    }
}
