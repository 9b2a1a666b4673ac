//! [`Solver`]: the one way to an answer, a table or a route, for the command as for any caller.
//!
//! A batch goes through three steps. The [`planner`] decides between tables and single queries. If
//! it takes tables, [`look_up`] sorts the batch by origin and answers each group from its table. Then
//! every [`chunk`] of rows is answered, or fetched from its groups, on whichever thread is free.

mod batch;
mod budget;
mod cache;
mod census;
mod chunk;
mod converted;
mod engines;
mod grouping;
mod look_up;
mod options;
#[cfg(feature = "files")]
mod piecewise;
mod planner;
mod quick;
mod routes;
mod run;
#[cfg(feature = "files")]
mod sorted;
mod stats;
#[cfg(feature = "files")]
mod streaming;
mod table;

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

pub use batch::{Answers, Queries};
pub use budget::DEFAULT_MEMORY;
pub use converted::ConvertedQueries;
pub use options::SolverBuilder;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub use routes::{Leg, Route, Routes};
pub use stats::Stats;
pub use table::{Table, TableBuilder};
#[cfg(feature = "files")]
pub use {
    chunk::ChunkSolver,
    grouping::{Grouping, MAX_GROUPED_ROWS, grouping_bytes_per_row},
    look_up::{PrepareContext, Prepared},
    planner::{Plan, chunk_rows},
    sorted::SortedRuns,
    streaming::StreamSoFar,
};

use crate::engine::{Engine, Setup};
use crate::error::{Error, Result};
use crate::game::{Answer, Counting, Query, Rule};
use crate::observer::{NO_OBSERVER, Observer};
use crate::store::TableSet;
use crate::sync::lock;
use budget::Budget;
use cache::TableCache;
use engines::Engines;
use stats::Counters;

/// Answers queries under one rule.
///
/// It may be shared between threads, and keeps the tables that it has built for later calls, within
/// its memory. Clones share those. Large batches run on the current [rayon] pool, unless it was given
/// [threads of its own](SolverBuilder::threads).
///
/// ```
/// use hideseek::{Answer, Query, Rule, Solver};
///
/// let solver = Solver::new(&Rule::default())?;
/// let queries = [Query::new(5, 17), Query::new(0, 100_000)];
/// let mut answers = [Answer::default(); 2];
/// solver.solve_into(&queries, &mut answers)?;
/// assert_eq!(answers.map(|answer| answer.steps()), [Some(4), Some(22)]);
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solver(Arc<Core>);

/// What a solver and its clones share.
#[derive(Debug)]
struct Core {
    setup: Setup,
    choice: Engine,
    costs_may_overflow: bool,
    has_narrow_answers: bool,
    budget: Budget,
    engines: Engines,
    stored: TableSet,
    /// Whether a batch leaves its tables in the cache.
    keeps_tables: bool,
    cache: TableCache,
    /// `None` to use the caller's pool.
    own_pool: Option<Mutex<Option<Arc<ThreadPool>>>>,
    /// Held by the one thread that may use most of the memory for a single query.
    large_work: Mutex<()>,
    tables_have_failed: AtomicBool,
    counters: Counters,
}

impl Solver {
    /// A solver that takes the cheapest engine for each batch, within 512 MiB. Takes constant time.
    ///
    /// # Errors
    ///
    /// None under today's engines, of which one serves any rule on any board.
    pub fn new(rule: &Rule) -> Result<Self> {
        Self::with_engine(rule, Engine::Auto, DEFAULT_MEMORY)
    }

    /// A solver that uses `engine`, and at most `memory` bytes beside the caller's slices.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the engine cannot serve the rule, and [`Error::Memory`] if it needs
    /// tables and one does not fit.
    ///
    /// ```
    /// use hideseek::{Engine, Rule, Solver};
    ///
    /// let rule = Rule::parse("+1,-1,*2,/2", 100_000)?;
    /// assert!(Solver::with_engine(&rule, Engine::Bfs, 64 << 20).is_ok());
    /// assert!(Solver::with_engine(&rule, Engine::Direct, 64 << 20).is_err());
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn with_engine(rule: &Rule, engine: Engine, memory: u64) -> Result<Self> {
        Self::builder(rule).engine(engine).memory(memory).build().map_err(Error::flattened)
    }

    /// Starts a solver with other settings.
    pub fn builder(rule: &Rule) -> SolverBuilder {
        SolverBuilder::new(rule)
    }

    /// The rule that it answers under.
    pub fn rule(&self) -> &Rule {
        &self.0.setup.rule
    }

    /// What it reduces counts of ways by, if anything.
    pub fn modulus(&self) -> Option<u64> {
        match self.0.setup.counting {
            Counting::Exact => None,
            Counting::Modulo(modulus) => Some(modulus),
        }
    }

    /// The engines that it chooses among.
    pub fn engines(&self) -> Vec<Engine> {
        self.0.engines.names()
    }

    /// What it has done so far.
    pub fn stats(&self) -> Stats {
        self.0.counters.read()
    }

    /// Answers one query. For many, [`Solver::solve_into`] is far quicker.
    ///
    /// # Errors
    ///
    /// As for [`Solver::solve_into`].
    ///
    /// ```
    /// use hideseek::{Query, Rule, Solver};
    ///
    /// let solver = Solver::new(&Rule::parse("+1,-1,*2", 10u64.pow(18))?)?;
    /// let answer = solver.solve(Query::new(0, 10u64.pow(18)))?;
    /// assert_eq!(answer.to_string(), "76 steps, 48 ways");
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn solve(&self, query: Query) -> Result<Answer> {
        let mut answer = [Answer::default()];
        if !self.0.needs_no_plan(1) {
            return self.solve_into(&[query], &mut answer).map(|()| answer[0]);
        }
        // Straight to a worker, with no buffer to allocate.
        self.rule().board().check_query(query)?;
        let mut solver = chunk::ChunkSolver::new(&self.0, NO_OBSERVER, false);
        let pairs = bytemuck::cast_slice_mut::<_, [u64; 2]>(&mut answer);
        solver.solve_each(&[[query.n, query.k]], pairs)?;
        solver.failures.pop().map_or(Ok(answer[0]), |failure| Err(failure.error))
    }

    /// Answers `queries[i]` into `answers[i]`.
    ///
    /// Under the classic moves a query takes a few nanoseconds, and under other rules that
    /// [`Engine::Direct`] serves a few more. Any other rule takes a search for each query, or one
    /// table for each distinct source or target, whichever is cheaper.
    ///
    /// # Errors
    ///
    /// For the first such query: [`Error::OffBoard`], [`Error::CostOverflow`],
    /// [`Error::MoveOverflow`], or [`Error::Memory`] if its search or table outgrows the budget.
    /// [`Error::Data`] if a stored table is damaged. The contents of `answers` are then unspecified.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    pub fn solve_into(&self, queries: &[Query], answers: &mut [Answer]) -> Result<()> {
        self.solve_batch(queries, answers, &()).map_err(Error::flattened)
    }

    /// As [`Solver::solve_into`], for [`Queries`] and [`Answers`] in other layouts and widths. The
    /// `observer` hears the progress and may cancel; pass `&()` for none.
    ///
    /// # Errors
    ///
    /// As for [`Solver::solve_into`], but that a query's error comes inside [`Error::InBatch`], with
    /// its index. Also [`Error::Negative`], [`Error::AnswerOverflow`] and [`Error::Cancelled`].
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    ///
    /// ```
    /// use hideseek::{Rule, Solver};
    ///
    /// let solver = Solver::new(&Rule::default())?;
    /// let (n, k): ([u32; 2], [u32; 2]) = ([5, 0], [17, 100_000]);
    /// let (mut steps, mut ways) = ([0i32; 2], [0i32; 2]);
    /// solver.solve_batch((&n[..], &k[..]), (&mut steps[..], &mut ways[..]), &())?;
    /// assert_eq!((steps, ways), ([4, 22], [2, 8]));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn solve_batch(
        &self,
        queries: impl Queries,
        answers: impl Answers,
        observer: &dyn Observer,
    ) -> Result<()> {
        assert_eq!(queries.count(), answers.count(), "each query needs one answer");
        if self.0.has_narrow_answers {
            self.0.run::<u32>(queries, answers, observer)
        } else {
            self.0.run::<u64>(queries, answers, observer)
        }
    }
}

impl Core {
    /// How many tables may be built at once.
    fn builders(&self) -> usize {
        self.budget
            .builders(self.engines.tables.as_ref().map_or(0, |tables| tables.cost.worker_bytes))
    }

    /// The memory that the engines leave for rows and cached tables.
    fn spare_bytes(&self) -> u64 {
        let searches =
            self.budget.shared() + self.budget.small_search() * self.budget.threads as u64;
        let engine_bytes = match (&self.engines.tables, &self.engines.per_query) {
            (Some(tables), None) => self.builders() as u64 * tables.cost.worker_bytes,
            (Some(tables), Some(_)) => self.builders() as u64 * tables.cost.worker_bytes + searches,
            (None, _) => self.budget.large_search() + searches,
        };
        self.budget.spare(engine_bytes, self.setup.rule.board().cells())
    }

    /// Cached tables may take half of that.
    fn cache_bytes(&self) -> u64 {
        if self.keeps_tables { self.spare_bytes() / 2 } else { 0 }
    }

    /// The most that one cached table takes.
    fn table_bytes(&self) -> u64 {
        self.engines.tables.as_ref().map_or(0, |tables| tables.cost.table_bytes)
    }

    /// Runs `work` where its parallel parts use this solver's threads.
    fn in_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let Some(own_pool) = &self.own_pool else { return Ok(work()) };
        let mut own_pool = lock(own_pool);
        let pool = match &*own_pool {
            Some(pool) => pool.clone(),
            None => {
                let threads = self.budget.threads;
                let pool = ThreadPoolBuilder::new().num_threads(threads).build();
                let pool =
                    pool.map_err(|error| Error::threads(threads, io::Error::other(error)))?;
                own_pool.insert(Arc::new(pool)).clone()
            }
        };
        drop(own_pool);
        Ok(pool.install(work))
    }
}
