//! Runs a whole batch that the caller holds in memory: plan, group, then answer chunks in parallel.

use std::sync::Mutex;

use rayon::prelude::*;

use super::batch::check_on_board;
use super::chunk::ChunkSolver;
use super::grouping::{MAX_GROUPED_ROWS, grouping_bytes_per_row};
use super::look_up::{PrepareContext, Prepared};
use super::planner::Plan;
use super::{Answers, Core, Queries};
use crate::buffer::BufferPool;
use crate::error::{Error, Failure, Result};
use crate::game::{Answer, Pair, Word};
use crate::observer::Observer;
use crate::sync::lock;
use crate::tuning::COPIED_ROWS;

impl Core {
    /// Answers a batch in words of `W`, which must hold the rule's positions and answers.
    pub(super) fn run<W: Word>(
        &self,
        queries: impl Queries,
        mut answers: impl Answers,
        observer: &dyn Observer,
    ) -> Result<()> {
        let rows = queries.count();
        if self.needs_no_plan(rows) {
            let part =
                Part { core: self, batch: &Prepared::<W>::UNGROUPED, first_row: 0, observer };
            return ChunkRunner::new(&part).run(0, queries, answers);
        }
        // The planner reads queries, unless it knows beforehand what each costs.
        if !self.engines.per_query.as_ref().is_some_and(|engine| engine.cost.is_constant)
            || !self.never_groups()
        {
            check_on_board(queries, self.setup.rule.board())?;
        }
        let window_rows = match self.never_groups() {
            true => rows,
            false => {
                ((self.spare_bytes() - self.cache_bytes()) / grouping_bytes_per_row::<W>()) as usize
            }
        };
        let window_rows = window_rows.clamp(1, MAX_GROUPED_ROWS);
        for first_row in (0..rows).step_by(window_rows) {
            let queries = queries.slice(first_row..rows.min(first_row + window_rows));
            let window_answers;
            (window_answers, answers) = answers.split(queries.count());
            let (plan, batch) = self.plan_and_prepare::<W>(queries, observer)?;
            let part = Part { core: self, batch: &batch, first_row, observer };
            part.run(queries, window_answers, plan.chunk_rows())?;
        }
        Ok(())
    }

    fn plan_and_prepare<W: Word>(
        &self,
        queries: impl Queries,
        observer: &dyn Observer,
    ) -> Result<(Plan, Prepared<W>)> {
        if self.never_groups() {
            return Ok((self.plan(queries), Prepared::UNGROUPED));
        }
        self.in_pool(|| {
            let plan = self.plan(queries);
            let cache_bytes = self.make_room_in_cache(&plan);
            let batch = self.prepare(
                &plan,
                queries,
                PrepareContext { cache_bytes, observer, buffers: &BufferPool::default() },
            )?;
            Ok((plan, batch))
        })?
    }

    /// Returns the limit for the cache during this batch. Its tables are kept only if all fit, since
    /// a table that is kept costs fresh memory for the next. Those of earlier batches make way.
    fn make_room_in_cache(&self, plan: &Plan) -> u64 {
        let (Some(groups), limit) = (&plan.groups, self.cache_bytes()) else { return 0 };
        if groups.origins.count().saturating_mul(self.table_bytes()) > limit {
            return 0;
        }
        if self.cache.bytes() + groups.new_tables * self.table_bytes() > limit {
            self.cache.retain(|direction, origin| {
                direction == groups.direction && groups.origins.contains(origin)
            });
        }
        limit
    }
}

/// Consecutive rows of the caller's batch, prepared together.
struct Part<'a, W> {
    core: &'a Core,
    batch: &'a Prepared<W>,
    /// Its place in the caller's batch.
    first_row: usize,
    observer: &'a dyn Observer,
}

impl<W: Word> Part<'_, W> {
    /// Returns the error of the first row that fails, whichever thread finds one first.
    fn run<A: Answers>(&self, queries: impl Queries, answers: A, chunk_rows: usize) -> Result<()> {
        let rows = queries.count();
        if rows <= chunk_rows {
            return ChunkRunner::new(self).run(0, queries, answers);
        }
        // Threads take chunks in order, so all before one that fails are finished too.
        let unclaimed = Mutex::new(Some((0, answers)));
        let take_chunk = || {
            let mut unclaimed = lock(&unclaimed);
            let (start, rest) = unclaimed.take()?;
            let end = rows.min(start + chunk_rows);
            let (answers, rest) = rest.split(end - start);
            *unclaimed = (end < rows).then_some((end, rest));
            Some((start..end, answers))
        };
        let run_thread = |_| {
            let mut runner = ChunkRunner::new(self);
            while let Some((chunk, answers)) = take_chunk() {
                if let Err(error) = runner.run(chunk.start, queries.slice(chunk.clone()), answers) {
                    *lock(&unclaimed) = None;
                    return Some((chunk.start, error));
                }
            }
            None
        };
        let threads = || (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
        let failure = self
            .core
            .in_pool(|| threads().filter_map(run_thread).min_by_key(|failure| failure.0))?;
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// One thread's buffers, through which chunks go from the caller's layout and back.
struct ChunkRunner<'a, W> {
    part: &'a Part<'a, W>,
    solver: ChunkSolver<'a>,
    queries: Vec<Pair<W>>,
    answers: Vec<Pair<W>>,
}

impl<'a, W: Word> ChunkRunner<'a, W> {
    fn new(part: &'a Part<'a, W>) -> Self {
        let solver = ChunkSolver::new(part.core, part.observer, false);
        Self { part, solver, queries: vec![], answers: vec![] }
    }

    /// Answers the rows of the part from `start` on.
    fn run(
        &mut self,
        start: usize,
        queries: impl Queries,
        mut answers: impl Answers,
    ) -> Result<()> {
        let (rows, mut done) = (queries.count(), 0);
        while rows - done > COPIED_ROWS {
            let block;
            (block, answers) = answers.split(COPIED_ROWS);
            self.run_block(start + done, queries.slice(done..done + COPIED_ROWS), block)?;
            done += COPIED_ROWS;
        }
        self.run_block(start + done, queries.slice(done..rows), answers)
    }

    fn run_block<A: Answers>(
        &mut self,
        start: usize,
        queries: impl Queries,
        answers: A,
    ) -> Result<()> {
        let Part { core, batch, first_row, observer } = *self.part;
        let placed = |index: usize, error: Error| error.in_batch(first_row + start + index);
        if observer.is_cancelled() {
            return Err(Error::Cancelled);
        }
        if !self.load(queries) {
            return match check_on_board(queries, core.setup.rule.board()) {
                Err(Error::InBatch { index, error }) => Err(placed(index, *error)),
                other => other,
            };
        }
        self.answers.resize(self.queries.len(), Pair::default());
        self.solver.solve(batch, start, &self.queries, &mut self.answers)?;
        let failure = self.solver.failures.drain(..).next();
        let answered = &self.answers[..failure.as_ref().map_or(self.answers.len(), |f| f.index)];
        if A::LARGEST < i64::MAX && size_of::<W>() == size_of::<u64>() {
            let values = answered.as_flattened().iter().map(|value| value.signed());
            if let Some((place, value)) = values.enumerate().find(|&(_, value)| value > A::LARGEST)
            {
                return Err(placed(place / 2, Error::AnswerOverflow { value: value as u64 }));
            }
        }
        if let Some(Failure { index, error }) = failure {
            return Err(placed(index, error));
        }
        core.setup.simd.run(
            #[inline(always)]
            || answers.fill(answered.iter().map(|&pair| Answer::from_pair(pair))),
        );
        Ok(())
    }

    /// Copies the queries in, and returns whether all lie on the board.
    fn load(&mut self, queries: impl Queries) -> bool {
        let setup = &self.part.core.setup;
        let (min, max) = (setup.rule.board().min(), setup.rule.max());
        self.queries.resize(queries.count(), Pair::default());
        setup.simd.run(
            #[inline(always)]
            || {
                // A position is on the board exactly if neither difference goes below zero.
                let mut signs = 0;
                queries.zip_rows(&mut self.queries, |slot, query| {
                    for position in query {
                        signs |= position.wrapping_sub(min) | max.wrapping_sub(position) | position;
                    }
                    *slot = W::narrow_pair(query);
                });
                signs >> 63 == 0
            },
        )
    }
}
