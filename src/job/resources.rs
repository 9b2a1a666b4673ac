//! What a run may use, and how far it has come.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::game::Rule;
use crate::observer::Observer;
use crate::solver::{Solver, SolverBuilder};

/// The program itself and the mapped input round the cursor.
const BASE_MEMORY: u64 = 14 << 20;

/// One chunk in all its forms, at worst, with a stack.
const MEMORY_PER_THREAD: u64 = 3 << 20;

/// Threads are only started while they take no more than this fraction of the memory.
const THREADS_FRACTION: u64 = 2;

/// A budget too small for the program itself still gives this fraction of it to the work.
const MIN_WORKING_FRACTION: u64 = 4;

/// Threads and memory.
#[derive(Debug)]
pub struct Resources {
    threads: NonZero<usize>,
    memory: u64,
    /// How far the current job is.
    pub progress: Progress,
}

impl Resources {
    /// Up to `threads` threads (default: one for each core), as far as `memory` bytes can feed them.
    pub fn new(threads: Option<NonZero<usize>>, memory: u64) -> Self {
        let one = NonZero::<usize>::MIN;
        let wanted = threads.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(one);
        let affordable = usize::try_from(memory / THREADS_FRACTION / MEMORY_PER_THREAD);
        let affordable = NonZero::new(affordable.unwrap_or(usize::MAX)).unwrap_or(one);
        Self { threads: wanted.min(affordable), memory, progress: Progress::default() }
    }

    /// The threads that may work at once.
    pub fn threads(&self) -> usize {
        self.threads.get()
    }

    /// The memory for searches, tables and rows. It allows for one thread only, so that whether a
    /// query fits does not depend on their number. The others are paid for with fewer rows.
    pub fn working_memory(&self) -> u64 {
        less(self.memory, BASE_MEMORY + MEMORY_PER_THREAD)
    }

    /// What the other threads leave of `bytes` of the working memory.
    pub(crate) fn less_threads(&self, bytes: u64) -> u64 {
        less(bytes, (self.threads() as u64 - 1) * MEMORY_PER_THREAD)
    }

    /// What the other threads and the formats, which hold `format_bytes`, leave of `bytes`.
    pub(crate) fn less_overhead(&self, bytes: u64, format_bytes: u64) -> u64 {
        less(self.less_threads(bytes), format_bytes)
    }

    /// Starts a solver that keeps to these resources.
    pub fn solver(&self, rule: &Rule) -> SolverBuilder {
        Solver::builder(rule).memory(self.working_memory()).threads(self.threads)
    }
}

fn less(memory: u64, overhead: u64) -> u64 {
    memory.saturating_sub(overhead).max(memory / MIN_WORKING_FRACTION)
}

/// A count that workers raise and a display polls, so that neither waits for the other.
#[derive(Debug, Default)]
pub struct Progress(AtomicU64);

impl Progress {
    /// Raises the count to `done`.
    pub fn reach(&self, done: u64) {
        self.0.fetch_max(done, Relaxed);
    }

    /// Starts another job.
    pub fn reset(&self) {
        self.0.store(0, Relaxed);
    }

    /// The count, in whatever unit the job states.
    pub fn done(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Observer for Progress {
    fn advance(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }
}
