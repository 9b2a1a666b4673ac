//! What a run may use, and how far it has come.

use std::io;
use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::engine::{Engine, Plan};
use crate::error::{Error, Result};
use crate::game::Rule;
use crate::simd::Simd;

/// The program itself and the mapped input round the cursor.
const BASE_MEMORY: u64 = 14 << 20;

/// One chunk in all its forms, at worst, with a stack.
const MEMORY_PER_THREAD: u64 = 3 << 20;

/// Threads and memory. The pool is started only when a job turns out to need it.
#[derive(Debug)]
pub struct Resources {
    threads: usize,
    memory: u64,
    pool: OnceLock<ThreadPool>,
    /// How far the current job is.
    pub progress: Progress,
}

impl Resources {
    /// Up to `threads` threads (default: one for each core), as far as `memory` bytes can feed them.
    pub fn new(threads: Option<NonZero<usize>>, memory: u64) -> Self {
        let threads =
            threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let affordable = usize::try_from(memory / 2 / MEMORY_PER_THREAD).unwrap_or(usize::MAX);
        let threads = threads.min(affordable.max(1));
        Self { threads, memory, pool: OnceLock::new(), progress: Progress::default() }
    }

    /// The threads that may work at once.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The memory for tables and rows. A budget too small for the program itself still gets some.
    pub fn working_memory(&self) -> u64 {
        let overhead = BASE_MEMORY + self.threads as u64 * MEMORY_PER_THREAD;
        self.memory.saturating_sub(overhead).max(self.memory / 4)
    }

    /// The plan for `engine` within these resources.
    pub fn plan(&self, rule: &Rule, engine: Engine) -> Result<Plan> {
        Plan::new(rule, engine, Simd::detect(), self.working_memory(), self.threads)
    }

    /// The thread pool.
    pub fn pool(&self) -> Result<&ThreadPool> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
        let pool = pool.map_err(|error| Error::threads(self.threads, io::Error::other(error)))?;
        Ok(self.pool.get_or_init(|| pool))
    }
}

/// A count that workers raise and a display polls, so that neither waits for the other.
#[derive(Debug, Default)]
pub struct Progress(AtomicU64);

impl Progress {
    /// Raises the count to `done`.
    pub fn reach(&self, done: u64) {
        self.0.fetch_max(done, Relaxed);
    }

    /// Raises the count by one.
    pub fn advance(&self) {
        self.0.fetch_add(1, Relaxed);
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
