//! Answers one chunk of a batch on the calling thread.

use bytemuck::{cast_slice, cast_slice_mut};

use super::Core;
use super::look_up::{Prepared, UNANSWERED};
use crate::engine::{Halt, Meter, Stopped, Worker};
use crate::error::{Error, Failure, Remedy, Result};
use crate::game::{Answer, Direction, Pair, Query, Word};
use crate::observer::Observer;
use crate::sync::lock;

/// One thread's means of answering chunks. It owns the scratch memory of the engines.
pub struct ChunkSolver<'a> {
    core: &'a Core,
    observer: &'a dyn Observer,
    /// Whether to go on past a query that fails.
    skips_failures: bool,
    worker: Option<Box<dyn Worker>>,
    /// The queries and answers that the worker sees, where those of the chunk will not do.
    queries: Vec<Pair<u64>>,
    answers: Vec<Answer>,
    /// The queries of the last chunk that failed, ascending. Unless it skips failures, the answers
    /// after the first mean nothing.
    pub failures: Vec<Failure>,
    /// The effort that the last chunk took, beside its tables.
    pub spent_ns: u64,
}

impl<'a> ChunkSolver<'a> {
    pub(super) fn new(core: &'a Core, observer: &'a dyn Observer, skips_failures: bool) -> Self {
        let (queries, answers, failures) = Default::default();
        Self {
            core,
            observer,
            skips_failures,
            worker: None,
            queries,
            answers,
            failures,
            spent_ns: 0,
        }
    }

    /// Answers `queries`, which lie on the board and are the rows of `batch` from `first_row` on.
    /// `A` may have 32 bits only if the rule's answers always fit them.
    pub fn solve<Q: Word, A: Word>(
        &mut self,
        batch: &Prepared<A>,
        first_row: usize,
        queries: &[Pair<Q>],
        answers: &mut [Pair<A>],
    ) -> Result<()> {
        self.failures.clear();
        self.spent_ns = 0;
        match &batch.grouping {
            None => self.solve_ungrouped(queries, answers)?,
            Some(grouping) => {
                grouping.gather(first_row, answers);
                if batch.has_gaps {
                    self.fill_gaps(queries, answers)?;
                }
            }
        }
        self.finish(queries, answers);
        Ok(())
    }

    /// Answers `queries` one by one, as [`solve`](Self::solve) does a batch with no tables.
    pub fn solve_each<Q: Word, A: Word>(
        &mut self,
        queries: &[Pair<Q>],
        answers: &mut [Pair<A>],
    ) -> Result<()> {
        self.solve(&Prepared::UNGROUPED, 0, queries, answers)
    }

    /// Takes answers as an engine gave them, reduces their ways, and lists those that overflowed.
    fn finish<Q: Word, A: Word>(&mut self, queries: &[Pair<Q>], answers: &mut [Pair<A>]) {
        if self.core.costs_may_overflow {
            // Unless it skips failures, the worker has left the rest unanswered.
            let stop = self.failures.first().filter(|_| !self.skips_failures);
            let answered = stop.map_or(queries.len(), |failure| failure.index);
            for (index, (&[n, k], &answer)) in queries.iter().zip(&answers[..answered]).enumerate()
            {
                if let Err(error) =
                    Answer::from_pair(answer).checked(Query::new(n.into(), k.into()))
                {
                    self.failures.push(Failure { index, error });
                }
            }
            self.failures.sort_by_key(|failure| failure.index);
        }
        self.core.setup.counting.reduce_all(answers);
    }

    fn solve_ungrouped<Q: Word, A: Word>(
        &mut self,
        queries: &[Pair<Q>],
        answers: &mut [Pair<A>],
    ) -> Result<()> {
        let all_are_u32 = size_of::<Q>() == 4 && size_of::<A>() == 4;
        if all_are_u32 && self.worker().solve_narrow(cast_slice(queries), cast_slice_mut(answers)) {
            self.observer.advance(queries.len() as u64);
            return Ok(());
        }
        self.solve_widened(queries, answers)
    }

    /// Every worker takes 64-bit values, so 32-bit ones are copied on their way in and out.
    fn solve_widened<Q: Word, A: Word>(
        &mut self,
        queries: &[Pair<Q>],
        answers: &mut [Pair<A>],
    ) -> Result<()> {
        let mut widened = std::mem::take(&mut self.queries);
        let wide_queries = if size_of::<Q>() == 8 {
            cast_slice(queries)
        } else {
            widened.clear();
            widened.extend(queries.iter().map(|&[n, k]| [n.into(), k.into()]));
            &widened[..]
        };
        if size_of::<A>() == 8 {
            self.run_worker(wide_queries, cast_slice_mut(answers))?;
        } else {
            let mut wide_answers = std::mem::take(&mut self.answers);
            wide_answers.resize(queries.len(), Answer::UNREACHABLE);
            self.run_worker(wide_queries, &mut wide_answers)?;
            for (answer, wide) in answers.iter_mut().zip(&wide_answers) {
                *answer = wide.to_pair();
            }
            self.answers = wide_answers;
        }
        self.queries = widened;
        Ok(())
    }

    /// Answers the rows that no table has.
    fn fill_gaps<Q: Word, A: Word>(
        &mut self,
        queries: &[Pair<Q>],
        answers: &mut [Pair<A>],
    ) -> Result<()> {
        let is_gap = |&index: &usize| answers[index][0] == A::narrow(UNANSWERED);
        let gaps: Vec<usize> = (0..queries.len()).filter(is_gap).collect();
        if gaps.is_empty() {
            return Ok(());
        }
        let gap_queries: Vec<_> = gaps.iter().map(|&index| queries[index]).collect();
        let mut gap_answers = vec![Pair::default(); gaps.len()];
        self.solve_ungrouped(&gap_queries, &mut gap_answers)?;
        for (&index, answer) in gaps.iter().zip(gap_answers) {
            answers[index] = answer;
        }
        for failure in &mut self.failures {
            failure.index = gaps[failure.index];
        }
        Ok(())
    }

    #[inline]
    fn worker(&mut self) -> &mut dyn Worker {
        let engine = self.core.engines.per_query.as_ref();
        let engine =
            engine.expect("rows are left without a table only if this engine can take them");
        self.core.counters.note_engine(engine.engine);
        &mut **self.worker.get_or_insert_with(|| engine.take_worker())
    }

    fn run_worker(&mut self, queries: &[Pair<u64>], answers: &mut [Answer]) -> Result<()> {
        let (core, mut done) = (self.core, 0);
        let mut meter =
            Meter::new(core.budget.small_search(), core.query_allowance_ns(), self.observer);
        while let Err(Stopped { index, halt }) =
            self.worker().solve(&queries[done..], &mut answers[done..], &mut meter)
        {
            let index = done + index;
            done = index + 1;
            let outcome = match halt {
                Halt::Failed(error) => Err(error),
                Halt::Memory | Halt::Effort => self.solve_large(queries[index]),
            };
            answers[index] = *outcome.as_ref().unwrap_or(&Answer::UNREACHABLE);
            match outcome {
                Ok(_) => {}
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => {
                    self.failures.push(Failure { index, error });
                    if !self.skips_failures {
                        break;
                    }
                }
            }
        }
        self.spent_ns += meter.spent_ns;
        self.observer.advance(queries.len() as u64);
        Ok(())
    }

    /// Answers a query that has outgrown its thread's share of the memory or of the effort: from a
    /// table if one fits, or else by a search that may take nearly all the memory.
    fn solve_large(&mut self, [n, k]: Pair<u64>) -> Result<Answer> {
        let core = self.core;
        self.worker().shrink();
        if let Some(table) = core.cache.get(Direction::Forward, n) {
            return Ok(table.get(k));
        }
        let _turn = lock(&core.large_work);
        let mut builder = None;
        if let Some(table) = core.build_table(&mut builder, n, Direction::Forward)? {
            self.spent_ns += core.query_allowance_ns();
            core.cache.offer(Direction::Forward, n, &table, core.cache_bytes());
            core.return_table_worker(builder);
            return Ok(table.get(k));
        }
        let mut meter = Meter::new(core.budget.large_search(), u64::MAX, self.observer);
        let mut answer = [Answer::UNREACHABLE];
        let outcome = self.worker().solve(&[[n, k]], &mut answer, &mut meter);
        self.worker().shrink();
        self.spent_ns += meter.spent_ns;
        outcome.map_err(|stopped| core.search_error(stopped.halt, Query::new(n, k)))?;
        Ok(answer[0])
    }
}

impl Drop for ChunkSolver<'_> {
    #[inline]
    fn drop(&mut self) {
        if let (Some(engine), Some(worker)) = (&self.core.engines.per_query, self.worker.take())
            && !std::thread::panicking()
        {
            engine.return_worker(worker, self.core.budget.threads);
        }
    }
}

impl Core {
    /// The error for a search that was given up with all the memory that it could have.
    pub(super) fn search_error(&self, halt: Halt, Query { n, k }: Query) -> Error {
        let available = self.budget.large_search();
        match halt {
            Halt::Failed(error) => error,
            Halt::Memory | Halt::Effort => Error::memory(
                format!("the search from {n} to {k} is too large: going on"),
                available.saturating_mul(2),
                available,
                Remedy::RaiseMemory,
            ),
        }
    }
}
