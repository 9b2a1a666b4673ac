//! Feeds the table engines, which must see many rows at once to share tables between them.
//!
//! Input that fits in one window is grouped and answered whole. Of longer input, each window is
//! answered in turn while all the tables fit in the cache. Once they do not, the rest is spilled.

use std::io;
use std::marker::PhantomData;

use super::answering::Answering;
use super::pass::{Pass, RowProgress};
use super::render::Renderer;
use super::spill::Spill;
use super::window::Window;
use crate::buffer::BufferPool;
use crate::error::Result;
use crate::game::Word;
use crate::solver::{Plan, PrepareContext, Solver, grouping_bytes_per_row};
use crate::sync::lock;

/// To make room for the cache, a full window may be grouped in parts of this fraction of the memory.
const MIN_GROUPING_FRACTION: u64 = 16;

/// A job under way, window by window.
pub struct Windowed<'a, 'p, Q, A> {
    pass: &'a Pass<'p>,
    solver: &'a Solver,
    /// For windows and cached tables together.
    memory: u64,
    /// The part of it that is held back for the cache.
    cache_share: u64,
    /// Turns false once the disk has had no room.
    may_spill: bool,
    words: PhantomData<(Q, A)>,
}

impl<'a, 'p, Q: Word, A: Word> Windowed<'a, 'p, Q, A> {
    pub fn new(pass: &'a Pass<'p>, solver: &'a Solver) -> Self {
        let memory = pass.resources.less_overhead(solver.spare_bytes(), pass.format_memory);
        let cache_share = solver.cached_bytes().min(memory / 2);
        Self { pass, solver, memory, cache_share, may_spill: true, words: PhantomData }
    }

    /// Reads and answers the rest of the input, which starts at `next_row`.
    pub fn run(mut self, next_row: u64) -> Result<()> {
        let mut next_row = Some(next_row);
        while let Some(first_row) = next_row {
            let window = self.read(first_row)?;
            self.fail_early(&window)?;
            let plan = self.solver.plan(window.queries())?;
            let cache_bytes = self.cache_limit(&window, &plan);
            let would_rebuild_tables = !window.is_last && cache_bytes == 0 && plan.builds_tables();
            if would_rebuild_tables && let Some(spill) = self.start_spill(&plan) {
                let Some(unspilled) = spill.run(window)? else { break };
                self.give_up_spilling(&unspilled.reason);
                next_row = Some(unspilled.next_row);
            } else {
                next_row = self.answer(window, &plan, cache_bytes)?;
            }
        }
        Ok(())
    }

    fn window_bytes(&self) -> u64 {
        self.memory - self.cache_share
    }

    fn read(&self, first_row: u64) -> Result<Window<Q>> {
        let (work_bytes, buffers) = (grouping_bytes_per_row::<A>(), BufferPool::default());
        Window::read(self.pass, first_row, self.window_bytes(), work_bytes, &buffers)
    }

    /// Reports a bad row without building tables first, unless an earlier row's answer might fail.
    fn fail_early(&self, window: &Window<Q>) -> Result<()> {
        let Renderer { encoder, router, .. } = self.pass.renderer;
        let answers_may_fail =
            self.solver.queries_may_fail() || encoder.may_refuse() || router.is_some();
        if window.has_fault() && !answers_may_fail {
            for chunk in &window.chunks {
                lock(&self.pass.delivery).pass_over(&chunk.notes)?;
            }
        }
        Ok(())
    }

    /// How large the cache may grow while `window` is answered; 0 unless all its tables fit.
    fn cache_limit(&self, window: &Window<Q>, plan: &Plan) -> u64 {
        let beside_window =
            self.memory.saturating_sub(window.bytes + self.memory / MIN_GROUPING_FRACTION);
        let limit = beside_window.min(self.memory / 2).max(self.cache_share);
        let is_worth_it = !window.is_last && plan.builds_tables();
        if is_worth_it && self.solver.cache_bytes_with(plan) <= limit { limit } else { 0 }
    }

    /// Answers and delivers a window. Returns the number of the next row, if there is one.
    fn answer(&mut self, window: Window<Q>, plan: &Plan, cache_bytes: u64) -> Result<Option<u64>> {
        let Self { pass, solver, .. } = *self;
        let (next_row, buffers) = (window.next_row(), BufferPool::default());
        let observer = &RowProgress::new(pass, window.queries().len() as u64);
        // A window that was filled with no thought of the cache is grouped in parts, to make room.
        let part_bytes = match cache_bytes > self.cache_share {
            true => self.memory.saturating_sub(window.bytes + cache_bytes),
            false => u64::MAX,
        };
        self.cache_share = self.cache_share.max(cache_bytes);
        for mut part in window.into_parts(part_bytes, grouping_bytes_per_row::<A>()) {
            let (chunks, queries) = (std::mem::take(&mut part.chunks), part.queries());
            let prepared = solver.prepare::<A>(
                plan,
                queries,
                PrepareContext { cache_bytes, observer, buffers: &buffers },
            )?;
            Answering { pass, solver, observer, queries, prepared: &prepared }.deliver(chunks)?;
        }
        Ok(next_row)
    }

    fn start_spill(&mut self, plan: &Plan) -> Option<Spill<'a, 'p, Q, A>> {
        if !self.may_spill {
            return None;
        }
        let started = Spill::new(self.pass, self.solver, plan.direction(), self.window_bytes());
        started.map_err(|error| self.give_up_spilling(&error)).ok()
    }

    fn give_up_spilling(&mut self, error: &io::Error) {
        self.may_spill = false;
        lock(&self.pass.delivery).report.spill_failure = Some(error.to_string());
    }
}
