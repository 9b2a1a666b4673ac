//! The public way to answer queries.

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;

use super::{BatchSolver, DEFAULT_MEMORY, Engine, Grouping, Memo, NoStoredTables, Plan, Prepared};
use super::{Direct, StoredTables, Work};
use crate::error::Result;
use crate::game::{Answer, Pair, Query, Rule, Word};
use crate::simd::Simd;

/// Answers queries under one rule.
///
/// Large batches run on the current [rayon] pool; to choose the number of threads, call from
/// inside `ThreadPool::install`.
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
    plan: Plan,
}

impl Solver {
    /// A solver that takes the cheapest engine for each batch, within 512 MiB. Takes constant time.
    ///
    /// # Errors
    ///
    /// [`Error::Memory`](crate::Error::Memory) if the rule needs tables and one does not fit.
    pub fn new(rule: &Rule) -> Result<Self> {
        Self::with_engine(rule, Engine::Auto, DEFAULT_MEMORY)
    }

    /// A solver that uses `engine`, and at most `memory` bytes beside the caller's slices.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`](crate::Error::Usage) if the engine cannot serve the rule, and
    /// [`Error::Memory`](crate::Error::Memory) if it needs tables and one does not fit.
    ///
    /// ```
    /// use hideseek::{Engine, Rule, Solver};
    ///
    /// let rule = Rule::parse("+1,-1,+7,-7,*3", 100_000)?;
    /// assert!(Solver::with_engine(&rule, Engine::Bfs, 64 << 20).is_ok());
    /// assert!(Solver::with_engine(&rule, Engine::Direct, 64 << 20).is_err());
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn with_engine(rule: &Rule, engine: Engine, memory: u64) -> Result<Self> {
        let plan = Plan::new(rule, engine, Simd::detect(), memory, rayon::current_num_threads())
            .map_err(crate::Error::flattened)?;
        Ok(Self { plan })
    }

    /// Answers one query.
    ///
    /// Where [`Engine::Direct`] serves the rule this takes O(log K) for one multiplier. Otherwise
    /// each call searches the whole board, so prefer [`Solver::solve_into`] or a
    /// [`Table`](crate::Table).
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
        self.solve_into(&[query], &mut answer)?;
        Ok(answer[0])
    }

    /// Answers `queries[i]` into `answers[i]`.
    ///
    /// Under the default moves a query takes a few nanoseconds. Rules that need tables take one
    /// search of the board for each distinct source, or for each target if those are far fewer.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`](crate::Error::OffBoard) or
    /// [`Error::CostOverflow`](crate::Error::CostOverflow) for the first such query, and
    /// [`Error::Memory`](crate::Error::Memory) if a table or memo outgrows the budget. The
    /// contents of `answers` are then unspecified.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    pub fn solve_into(&self, queries: &[Query], answers: &mut [Answer]) -> Result<()> {
        assert_eq!(queries.len(), answers.len(), "each query needs one answer");
        let rule = &self.plan.rule;
        queries.iter().try_for_each(|&query| rule.check_query(query))?;
        self.plan.solve::<u64>(&NoStoredTables, cast_slice(queries), cast_slice_mut(answers))?;
        if rule.costs_may_overflow() {
            for (answer, &query) in answers.iter().zip(queries) {
                answer.checked(query)?;
            }
        }
        Ok(())
    }
}

impl Plan {
    /// The engine that can answer each row as it comes, if there is no reason to group them.
    pub fn streaming(&self, stored: &impl StoredTables) -> Option<&Direct> {
        self.direct.as_ref().filter(|_| self.method.is_none() && stored.is_empty())
    }

    /// Answers queries that lie on the board, on the current rayon pool.
    pub fn solve<W: Word>(
        &self,
        stored: &impl StoredTables,
        queries: &[Pair<W>],
        answers: &mut [Pair<W>],
    ) -> Result<Work> {
        if let Some(direct) = self.streaming(stored) {
            return self
                .draw(&Prepared::Direct(direct), queries, answers)
                .map(|()| Work::default());
        }
        let rows =
            (self.spare / Grouping::<W>::BYTES_PER_ROW).clamp(1, Grouping::<W>::MOST_ROWS as u64);
        let mut solver = BatchSolver::new(self, stored);
        for (queries, answers) in
            queries.chunks(rows as usize).zip(answers.chunks_mut(rows as usize))
        {
            self.draw(&solver.prepare(queries, &|_| {})?, queries, answers)?;
        }
        Ok(solver.work)
    }

    fn draw<W: Word>(
        &self,
        batch: &Prepared<'_, W>,
        queries: &[Pair<W>],
        answers: &mut [Pair<W>],
    ) -> Result<()> {
        let rows = self.rows_per_task();
        if queries.len() <= rows {
            return batch.answer(0, queries, answers, &mut Memo::default());
        }
        let tasks = queries.par_chunks(rows).zip(answers.par_chunks_mut(rows)).enumerate();
        tasks.try_for_each_init(Memo::default, |memo, (task, (queries, answers))| {
            batch.answer(task * rows, queries, answers, memo)
        })
    }
}
