//! What a run may use, and how far it has come.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::Result;
use crate::game::Rule;
use crate::observer::Observer;
use crate::solver::budget::{self, Budget};
use crate::solver::{Solver, SolverBuilder, Threads};

/// Threads and memory.
#[derive(Debug)]
pub struct Resources {
    budget: Budget,
    /// How many threads may compress the output.
    pub compressing_threads: usize,
    /// How far the current job is.
    pub progress: Progress,
}

impl Resources {
    /// Up to `threads` threads (default: one for each core), as far as `memory` bytes can feed them.
    pub fn new(threads: Option<NonZero<usize>>, memory: u64) -> Self {
        let budget = Budget::of_process(memory, threads);
        let compressing_threads = budget::compressing_threads(memory, budget.threads);
        Self { budget, compressing_threads, progress: Progress::default() }
    }

    /// As [`Self::new`], for a job that copies columns from or to Parquet or Arrow.
    pub fn for_typed_columns(threads: Option<NonZero<usize>>, memory: u64) -> Self {
        let threads = budget::copying_threads(memory, Self::new(threads, memory).threads());
        Self::new(NonZero::new(threads), memory)
    }

    /// The threads that may work at once.
    pub fn threads(&self) -> usize {
        self.budget.threads
    }

    /// What the program itself leaves of the memory, and how that is divided.
    pub(crate) fn budget(&self) -> Budget {
        self.budget
    }

    /// Runs `work` so that its parallel iterators keep to these threads.
    pub fn in_pool<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        Threads::private(self.threads()).install(work)
    }

    /// Starts a solver that keeps to these resources.
    pub fn solver(&self, rule: &Rule) -> SolverBuilder {
        let threads = NonZero::new(self.budget.threads).unwrap_or(NonZero::<usize>::MIN);
        Solver::builder(rule).memory(self.budget.total).threads(threads)
    }
}

/// A count that workers raise and a display polls, so that neither waits for the other.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    /// While an index is being built, one more than the percentage of that which is done.
    index_percent: AtomicU64,
}

impl Progress {
    /// Raises the count to `done`.
    pub fn reach(&self, done: u64) {
        self.done.fetch_max(done, Relaxed);
    }

    /// Starts another job.
    pub fn reset(&self) {
        self.done.store(0, Relaxed);
    }

    /// The count, in whatever unit the job states.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The percentage of an index that has been built, while the job waits for one.
    pub fn index_percent(&self) -> Option<u64> {
        self.index_percent.load(Relaxed).checked_sub(1)
    }
}

impl Observer for Progress {
    fn advance(&self, count: u64) {
        self.done.fetch_add(count, Relaxed);
    }

    fn building_index(&self, share: f64) {
        let percent = if share < 1.0 { (100.0 * share) as u64 + 1 } else { 0 };
        self.index_percent.store(percent, Relaxed);
    }
}
