//! [`Solver`], as callers see it.

use std::sync::Arc;

use super::driver::Driver;
use super::layouts::{Answers, Queries};
use super::plan::needs_no_plan;
use super::query_list::QueryList;
use super::single::Single;
use super::state::State;
use super::stats::Stats;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::{Answer, Counting, Pair, Query, Rule};
use crate::observer::Observer;

/// Answers queries under one rule.
///
/// It may be shared between threads, and keeps the tables that it has built for later calls, within
/// its memory. Clones share those. Large batches run on the current [rayon] pool, unless it was given
/// [threads of its own](crate::SolverBuilder::threads).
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
pub struct Solver {
    pub(super) state: Arc<State>,
}

impl Solver {
    /// The rule that it answers under.
    pub fn rule(&self) -> &Rule {
        &self.state.setup.rule
    }

    /// What it reduces counts of ways by, if anything.
    pub fn modulus(&self) -> Option<u64> {
        match self.state.setup.counting {
            Counting::Exact => None,
            Counting::Modulo(modulus) => Some(modulus),
        }
    }

    /// The engines that it chooses among.
    pub fn engines(&self) -> Vec<Engine> {
        self.state.engines.names()
    }

    /// What it has done so far.
    pub fn stats(&self) -> Stats {
        self.state.counters.read()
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
        if !needs_no_plan(&self.state, 1) {
            return self.solve_into(&[query], &mut answer).map(|()| answer[0]);
        }
        // Straight to the engine, with no buffer to allocate.
        self.rule().board().check_query(query)?;
        let mut single = Single::new(&self.state, &());
        match single.solve(&[[query.n, query.k]], &mut answer, false)?.pop() {
            Some(failure) => Err(failure.error),
            None => self.finish(query, answer[0]),
        }
    }

    /// As [`Solver::solve`], or `None` if that would take a new table, a new index or a search of more than about
    /// a millisecond. It runs on the calling thread alone, and never waits for another's table. A few
    /// calls take longer, to set up an engine or to check a stored table.
    ///
    /// # Errors
    ///
    /// As for [`Solver::solve`].
    ///
    /// ```
    /// use hideseek::{Engine, Query, Rule, Solver};
    ///
    /// let query = Query::new(5, 17);
    /// let solver = Solver::with_engine(&Rule::default(), Engine::Bfs, 64 << 20)?;
    /// assert_eq!(solver.try_solve(query)?, None);
    /// let answer = solver.solve(query)?;
    /// assert_eq!(solver.try_solve(query)?, Some(answer));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn try_solve(&self, query: Query) -> Result<Option<Answer>> {
        self.rule().board().check_query(query)?;
        let answer = Single::new(&self.state, &()).solve_quickly(query)?;
        answer.map(|answer| self.finish(query, answer)).transpose()
    }

    /// Answers `queries[i]` into `answers[i]`.
    ///
    /// Under the classic moves a query takes a few nanoseconds, and under other rules that
    /// [`Engine::Direct`] serves a few more. Any other rule takes a search for each query, one
    /// table for each distinct source or target, or an index of all pairs, whichever is cheapest.
    ///
    /// # Errors
    ///
    /// For the first such query: [`Error::OffBoard`], [`Error::CostOverflow`],
    /// [`Error::MoveOverflow`], or [`Error::Memory`] if its search or table outgrows the budget.
    /// [`Error::Setting`] or [`Error::Memory`] if the engine is [`Engine::Index`], and the rule has no
    /// index that fits. [`Error::Data`] if a stored table is damaged. The contents of `answers` are then unspecified.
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
        mut answers: impl Answers,
        observer: &dyn Observer,
    ) -> Result<()> {
        let answers = answers.as_answer_slice();
        assert_eq!(queries.count(), answers.rows(), "each query needs one answer");
        let driver = Driver { state: &self.state, observer };
        self.with_list(queries, |queries| driver.solve_slices(queries, answers))
    }

    /// Whether a large batch is likely to make it build a table for each source. If so, a caller that
    /// splits the batch among several solvers should keep the rows of a source together.
    #[cfg(feature = "files")]
    #[doc(hidden)]
    pub fn needs_tables(&self) -> bool {
        let state = &*self.state;
        let is_direct = state.query_pool().is_some_and(|pool| pool.name == Engine::Direct);
        state.table_pool().is_some()
            && !is_direct
            && !state.cache.has_stored()
            && !super::indexing::is_likely_to_fit(state)
    }

    /// Calls `work` with a list of the caller's `queries`.
    fn with_list<Q: Queries, T>(&self, queries: Q, work: impl FnOnce(QueryList<'_>) -> T) -> T {
        let read = |first: usize, block: &mut [Pair<u64>]| {
            self.state.setup.simd.run(
                #[inline(always)]
                || queries.read(first, block),
            );
        };
        work(QueryList::new(queries.count(), &read).signed(Q::IS_SIGNED))
    }

    /// Reduces the ways of an engine's answer by the modulus, and refuses a cost that overflowed.
    pub(super) fn finish(&self, query: Query, answer: Answer) -> Result<Answer> {
        self.state.setup.counting.reduce(answer).checked(query)
    }
}

/// What the command needs besides.
#[cfg(feature = "files")]
impl Solver {
    /// Answers every row of `stream`.
    pub(crate) fn solve_stream<S>(&self, stream: &S) -> Result<super::window::Windows>
    where
        S: super::stream::Stream<Notes: serde::Serialize + serde::de::DeserializeOwned>,
    {
        Driver { state: &self.state, observer: stream }.solve_stream(stream)
    }

    /// The same, but answers what has arrived before it waits for more.
    pub(crate) fn solve_line_buffered(&self, stream: &impl super::stream::Stream) -> Result<()> {
        super::line_buffered::solve(&self.state, stream)
    }

    /// The index, which is built now if need be. The solver must have been asked for that engine.
    pub(crate) fn index(
        &self,
        observer: &dyn Observer,
    ) -> Result<Arc<crate::engine::index::Index>> {
        super::indexing::require(&self.state, observer)?;
        Ok(self.state.index.ready.get().expect("the engine is `index`").index.clone())
    }

    /// A rough size of the rule's index, if `auto` would be willing to build it.
    pub(crate) fn likely_index_bytes(&self) -> Option<u64> {
        let (rule, max_bytes) = (self.rule(), self.state.budget.one_table());
        crate::engine::index::estimate_bytes(rule, max_bytes)
    }

    /// The memory for whole tables that a caller keeps.
    pub(crate) fn spare_bytes(&self) -> u64 {
        self.state.row_memory().rows(0)
    }
}

/// What the planner knows, for tools that must decide how much work to ask for.
#[cfg(feature = "lab")]
impl Solver {
    /// Whether a typical query takes microseconds, and not nanoseconds.
    pub(crate) fn has_costly_queries(&self) -> bool {
        self.state.has_costly_queries()
    }

    /// Whether the rule's index is quick to build, and takes only a small part of the memory.
    pub(crate) fn has_modest_index(&self) -> bool {
        self.likely_index_bytes().is_some_and(|bytes| bytes < self.state.budget.total / 8)
    }

    /// Whether it has a query engine whose time depends on the query.
    pub(crate) fn searches(&self) -> bool {
        self.state.may_search()
    }

    /// The likely nanoseconds for one of `queries` by itself; infinite if it builds only tables.
    pub(crate) fn query_ns(&self, queries: &[Pair<u64>]) -> f64 {
        let Some(pool) = self.state.query_pool() else { return f64::INFINITY };
        self.with_list(queries, |queries| super::plan::sample(&self.state, pool, queries))
    }

    /// The likely nanoseconds for one table; infinite if it builds none.
    pub(crate) fn table_ns(&self) -> f64 {
        self.state.table_pool().map_or(f64::INFINITY, |pool| pool.cost.table_ns)
    }

    /// The direction of the tables by which it would answer `queries`, if it would use any.
    pub(crate) fn table_direction(
        &self,
        queries: &[Pair<u64>],
    ) -> Result<Option<crate::game::Direction>> {
        let plan =
            self.with_list(queries, |queries| super::plan::Plan::new(&self.state, queries))?;
        Ok(plan.tables.map(|tables| tables.direction))
    }
}
