//! Answers a grouped batch: each thread takes the next group, gets its table, and looks it up.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::grouping::Grouping;
use super::planner::{GroupPlan, Plan};
use super::{Core, Queries};
use crate::buffer::BufferPool;
use crate::engine::Worker;
use crate::error::{Error, Result};
use crate::game::{Cells, Direction, Pair, Word};
use crate::observer::Observer;
use crate::sync::lock;
use crate::tuning::LOOK_UPS_PER_TASK;

/// The steps of a slot that no table has answered. No answer has -2 there.
pub const UNANSWERED: u64 = u64::MAX - 1;

/// A batch with the work done that needs all of it. Any range of its answers can now be drawn.
pub struct Prepared<W> {
    /// `None` if every query is answered by itself.
    pub(super) grouping: Option<Grouping<W>>,
    /// Whether some slots are [`UNANSWERED`].
    pub(super) has_gaps: bool,
}

impl<W> Prepared<W> {
    pub const UNGROUPED: Self = Self { grouping: None, has_gaps: true };
}

/// What preparing a batch may use.
#[derive(Clone, Copy)]
pub struct PrepareContext<'a> {
    /// New tables are cached while the cache stays within this.
    pub cache_bytes: u64,
    pub observer: &'a dyn Observer,
    pub buffers: &'a BufferPool,
}

/// The queries of one origin, which lie in several runs of slots.
pub(super) struct Group<'a, W> {
    pub origin: u64,
    pub runs: Vec<&'a mut [Pair<W>]>,
}

/// One grouped batch while its groups are answered.
struct GroupRun<'a> {
    core: &'a Core,
    plan: &'a GroupPlan,
    cache_bytes: u64,
    observer: &'a dyn Observer,
    /// The table of the lowest origin, if it was at hand when the batch began.
    first_table: Mutex<Option<(u64, Arc<Cells>)>>,
    last_origin: Option<u64>,
}

impl Core {
    /// Does whatever needs the whole of `queries`, which are some or all of those of `plan`.
    pub(super) fn prepare<W: Word>(
        &self,
        plan: &Plan,
        queries: impl Queries,
        context: PrepareContext<'_>,
    ) -> Result<Prepared<W>> {
        let Some(plan) = &plan.groups else { return Ok(Prepared::UNGROUPED) };
        let mut grouping = Grouping::new(
            queries,
            &plan.origins,
            plan.direction,
            self.setup.simd,
            context.buffers,
        )?;
        let groups = plan.origins.iter().zip(grouping.groups());
        let groups = groups.map(|(origin, runs)| Group { origin, runs });
        let has_gaps = self.answer_groups(plan, groups, context)?;
        Ok(Prepared { grouping: Some(grouping), has_gaps })
    }

    /// Overwrites the queries of `groups`, one for each origin of `plan`, by their answers. Returns
    /// whether it left some [`UNANSWERED`].
    pub(super) fn answer_groups<'g, W: Word>(
        &self,
        plan: &GroupPlan,
        groups: impl Iterator<Item = Group<'g, W>> + Send,
        PrepareContext { cache_bytes, observer, .. }: PrepareContext<'_>,
    ) -> Result<bool> {
        let at_hand = |origin| Some((origin, self.cache.get(plan.direction, origin)?));
        let run = GroupRun {
            core: self,
            plan,
            cache_bytes,
            observer,
            first_table: Mutex::new(plan.origins.iter().next().and_then(at_hand)),
            last_origin: plan.origins.iter().last(),
        };
        let groups = Mutex::new(groups);
        let threads = if plan.new_tables > 0 { self.builders() } else { self.budget.threads };
        let threads = threads.min(plan.origins.count().max(1) as usize);
        let outcomes: Vec<Result<bool>> = (0..threads)
            .into_par_iter()
            .with_max_len(1)
            .map(|_| run.take_groups(&groups))
            .collect();
        let mut has_gaps = false;
        for outcome in outcomes {
            has_gaps |= outcome?;
        }
        Ok(has_gaps)
    }

    /// Builds one table on `worker`, which it makes if need be. `None` if the table does not work
    /// out and another engine can take over, which it then does for good.
    pub(super) fn build_table(
        &self,
        worker: &mut Option<Box<dyn Worker>>,
        origin: u64,
        direction: Direction,
    ) -> Result<Option<Arc<Cells>>> {
        let Some(tables) = self.table_engine() else { return Ok(None) };
        let built = worker.get_or_insert_with(|| tables.take_worker()).table(origin, direction);
        match built {
            Ok(_) => self.counters.note_table(tables.engine, direction),
            Err(_) => *worker = None,
        }
        if built.is_err() && self.engines.per_query.is_some() {
            self.tables_have_failed.store(true, Relaxed);
            tables.drop_idle_workers();
            return Ok(None);
        }
        built
    }

    pub(super) fn return_table_worker(&self, worker: Option<Box<dyn Worker>>) {
        if let (Some(tables), Some(worker)) = (self.table_engine(), worker) {
            tables.return_worker(worker, self.builders());
        }
    }
}

impl GroupRun<'_> {
    /// One thread's loop. Returns whether it left a group unanswered.
    fn take_groups<'g, W: Word>(
        &self,
        groups: &Mutex<impl Iterator<Item = Group<'g, W>>>,
    ) -> Result<bool> {
        let (mut worker, mut has_gaps) = (None, false);
        loop {
            let Some(group) = lock(groups).next() else { break };
            match self.answer_group(group, &mut worker) {
                Ok(is_answered) => has_gaps |= !is_answered,
                Err(error) => {
                    // Leaves the other threads nothing to go on with.
                    lock(groups).by_ref().for_each(drop);
                    return Err(error);
                }
            }
        }
        self.core.return_table_worker(worker);
        Ok(has_gaps)
    }

    /// Returns whether there was a table for the group.
    fn answer_group<W: Word>(
        &self,
        Group { origin, mut runs }: Group<'_, W>,
        worker: &mut Option<Box<dyn Worker>>,
    ) -> Result<bool> {
        let (core, direction) = (self.core, self.plan.direction);
        let rows = runs.iter().map(|run| run.len() as u64).sum();
        if rows == 0 {
            return Ok(true);
        }
        if self.observer.is_cancelled() {
            return Err(Error::Cancelled);
        }
        if direction == Direction::Forward && core.stored.holds(origin) {
            core.stored.look_up(origin, &mut runs)?;
            core.counters.note_stored(rows);
        } else if let Some(table) = self.table(origin, worker)? {
            runs.into_iter().for_each(|run| look_up(&table, direction, run));
        } else {
            runs.into_iter().for_each(|run| run.fill([UNANSWERED, 0].map(W::narrow)));
            return Ok(false);
        }
        self.observer.advance(rows);
        Ok(true)
    }

    fn table(
        &self,
        origin: u64,
        worker: &mut Option<Box<dyn Worker>>,
    ) -> Result<Option<Arc<Cells>>> {
        let (cache, direction) = (&self.core.cache, self.plan.direction);
        let first = lock(&self.first_table).take_if(|(first, _)| *first == origin);
        let at_hand = first.map(|(_, table)| table).or_else(|| cache.get(direction, origin));
        if at_hand.is_some() || self.plan.new_tables == 0 {
            return Ok(at_hand);
        }
        let table = self.core.build_table(worker, origin, direction)?;
        if let Some(table) = &table {
            cache.offer(direction, origin, table, self.cache_bytes);
            if self.last_origin == Some(origin) {
                cache.set_last(direction, origin, table);
            }
        }
        Ok(table)
    }
}

fn look_up<W: Word>(table: &Cells, direction: Direction, slots: &mut [Pair<W>]) {
    if slots.len() > LOOK_UPS_PER_TASK {
        slots.par_chunks_mut(LOOK_UPS_PER_TASK).for_each(|slots| table.look_up(slots, direction));
    } else {
        table.look_up(slots, direction);
    }
}
