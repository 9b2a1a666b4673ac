//! The table engines: group a batch, get one table for each group in parallel, look the answers up.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::planner::Choice;
use super::{Census, Direct, Direction, Engine, Grouping, Memo, Method, Plan, TableBuilder};
use crate::error::Result;
use crate::game::{Cells, Pair, Word};
use crate::sync::lock;

/// A group with more rows than this shares its look-ups with idle threads.
const LOOK_UPS_PER_TASK: usize = 1 << 15;

/// Precomputed tables, as the engines see them.
pub trait StoredTables: Sync {
    /// Whether there is no table at all.
    fn is_empty(&self) -> bool;

    /// Whether there is a table from `source`.
    fn holds(&self, source: u64) -> bool;

    /// Replaces queries from a source that is held by their answers.
    fn look_up<W: Word>(&self, source: u64, runs: &mut [&mut [Pair<W>]]) -> Result<()>;
}

/// Holds no table.
pub struct NoStoredTables;

impl StoredTables for NoStoredTables {
    fn is_empty(&self) -> bool {
        true
    }

    fn holds(&self, _: u64) -> bool {
        false
    }

    fn look_up<W: Word>(&self, source: u64, _: &mut [&mut [Pair<W>]]) -> Result<()> {
        unreachable!("the table from {source} is not held")
    }
}

/// What the engines have done so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Those that computed anything.
    pub engines: BTreeSet<Engine>,
    /// Tables filled, in either direction.
    pub tables_built: u64,
    /// How many of those were searched backwards from a target.
    pub tables_backward: u64,
    /// How many of those the batch before had built too.
    pub tables_rebuilt: u64,
    /// Rows answered from stored tables.
    pub rows_stored: u64,
}

/// A batch with the expensive part done, from which any range of answers can be drawn.
pub enum Prepared<'a, W> {
    /// Nothing could be done ahead.
    Direct(&'a Direct),
    /// Every answer is in its slot.
    Grouped(Grouping<W>),
}

impl<W: Word> Prepared<'_, W> {
    /// Answers `queries`, which are the batch's rows from `first_row` on.
    pub fn answer(
        &self,
        first_row: usize,
        queries: &[Pair<W>],
        answers: &mut [Pair<W>],
        memo: &mut Memo,
    ) -> Result<()> {
        match self {
            Self::Direct(direct) => direct.solve(queries, answers, memo)?,
            Self::Grouped(grouping) => grouping.gather(first_row, answers),
        }
        Ok(())
    }
}

/// Answers batch after batch on the current rayon pool.
pub struct BatchSolver<'a, S> {
    plan: &'a Plan,
    stored: &'a S,
    kept: FxHashMap<(Direction, u64), Cells>,
    /// The origins of the tables that the last batch needed, to notice those built again.
    previous: Option<(Direction, Census)>,
    /// The memory that tables kept for later batches may take.
    keep_budget: u64,
    /// The totals over all batches.
    pub work: Work,
}

/// What the threads share while they answer one batch's groups.
struct Shared<G> {
    groups: G,
    done: u64,
    keep_room: u64,
    newly_kept: Vec<((Direction, u64), Cells)>,
    work: Work,
}

impl<'a, S: StoredTables> BatchSolver<'a, S> {
    /// A solver that keeps no table.
    pub fn new(plan: &'a Plan, stored: &'a S) -> Self {
        let (kept, work) = Default::default();
        Self { plan, stored, kept, previous: None, keep_budget: 0, work }
    }

    /// The memory that kept tables would take, with those of this batch among them.
    pub fn bytes_to_keep<W: Word>(&self, queries: &[Pair<W>]) -> u64 {
        let (census, _, choice) = self.survey(queries);
        let Choice::Tables(_, direction) = choice else { return 0 };
        let is_new = |&origin: &u64| {
            !self.kept.contains_key(&(direction, origin)) && !self.is_stored(direction, origin)
        };
        let new = census.origins(direction).iter().filter(is_new).count() as u64;
        let widest_kept = self.kept.values().map(Cells::bytes).max();
        self.kept_bytes()
            + new * widest_kept.unwrap_or_else(|| Cells::likely_bytes(&self.plan.rule))
    }

    fn is_stored(&self, direction: Direction, origin: u64) -> bool {
        direction == Direction::Forward && self.stored.holds(origin)
    }

    /// Lets tables stay for later batches while they fit in `budget` bytes.
    pub fn keep_within(&mut self, budget: u64) {
        self.keep_budget = budget;
        if self.kept_bytes() > budget {
            self.kept.clear();
        }
    }

    fn kept_bytes(&self) -> u64 {
        self.kept.values().map(Cells::bytes).sum()
    }

    fn survey<W: Word>(&self, queries: &[Pair<W>]) -> (Census, u64, Choice) {
        let census = Census::of(queries, self.plan.rule.max());
        let stored = census.sources.iter().filter(|&n| self.stored.holds(n)).count() as u64;
        let choice = self.plan.choose(queries, &census, stored);
        (census, stored, choice)
    }

    /// Does whatever needs the whole batch. `report` hears the share of that which is done.
    pub fn prepare<W: Word>(
        &mut self,
        queries: &[Pair<W>],
        report: &(dyn Fn(f64) + Sync),
    ) -> Result<Prepared<'a, W>> {
        let (census, stored, choice) = self.survey(queries);
        let (direction, threads) = match choice {
            Choice::Direct if stored == 0 => {
                self.work.engines.insert(Engine::Direct);
                return Ok(Prepared::Direct(self.direct()));
            }
            Choice::Direct => (Direction::Forward, rayon::current_num_threads()),
            Choice::Tables(_, direction) => (direction, self.plan.builders),
        };
        let origins = census.origins(direction);
        let mut grouping = Grouping::new(queries, origins, direction, self.plan.simd)?;
        let shared = Mutex::new(Shared {
            groups: origins.iter().zip(grouping.groups()),
            done: 0,
            keep_room: self.keep_budget - self.kept_bytes(),
            newly_kept: vec![],
            work: self.work.clone(),
        });
        let report = |done| report(done as f64 / origins.count() as f64);
        let outcomes: Vec<_> = (0..threads)
            .into_par_iter()
            .with_max_len(1)
            .map(|_| self.answer_groups(&shared, choice, report))
            .collect();
        outcomes.into_iter().collect::<Result<()>>()?;
        self.kept.extend(lock(&shared).newly_kept.drain(..));
        self.work = lock(&shared).work.clone();
        drop(shared);
        self.previous = matches!(choice, Choice::Tables(..)).then_some((direction, census));
        Ok(Prepared::Grouped(grouping))
    }

    fn direct(&self) -> &'a Direct {
        self.plan.direct.as_ref().expect("`direct` is chosen only where the plan has it")
    }

    /// One thread's loop: takes the next group until none is left.
    fn answer_groups<'g, W: Word>(
        &self,
        shared: &Mutex<Shared<impl Iterator<Item = (u64, Vec<&'g mut [Pair<W>]>)>>>,
        choice: Choice,
        report: impl Fn(u64),
    ) -> Result<()> {
        let mut builder = None;
        let next_group = || {
            let mut shared = lock(shared);
            let group = shared.groups.next()?;
            report(shared.done);
            shared.done += 1;
            Some(group)
        };
        let outcome =
            std::iter::from_fn(next_group).try_for_each(|(origin, mut runs)| match choice {
                Choice::Direct | Choice::Tables(_, Direction::Forward)
                    if self.stored.holds(origin) =>
                {
                    lock(shared).work.rows_stored +=
                        runs.iter().map(|run| run.len() as u64).sum::<u64>();
                    self.stored.look_up(origin, &mut runs)
                }
                Choice::Direct => {
                    lock(shared).work.engines.insert(Engine::Direct);
                    solve_in_place(self.direct(), &mut runs)
                }
                Choice::Tables(method, direction) => {
                    if let Some(table) = self.kept.get(&(direction, origin)) {
                        look_up(table, direction, &mut runs);
                        return Ok(());
                    }
                    let builder = builder.get_or_insert_with(|| self.builder(method, direction));
                    let table = builder.build(origin)?;
                    look_up(table, direction, &mut runs);
                    let is_repeat = self.previous.as_ref().is_some_and(|(then, census)| {
                        *then == direction && census.origins(direction).contains(origin)
                    });
                    lock(shared).work.count_table(method, direction, is_repeat);
                    if lock(shared).reserve(table.bytes()) {
                        let copy = table.clone();
                        lock(shared).newly_kept.push(((direction, origin), copy));
                    }
                    Ok(())
                }
            });
        if outcome.is_err() {
            // Leaves the other threads nothing to go on with.
            lock(shared).groups.by_ref().for_each(drop);
        }
        outcome
    }

    fn builder(&self, method: Method, direction: Direction) -> TableBuilder {
        let rule = match direction {
            Direction::Forward => self.plan.rule.clone(),
            Direction::Backward => self.plan.rule.reversed(),
        };
        TableBuilder::new(rule, method, self.plan.builder_budget)
    }
}

impl Work {
    fn count_table(&mut self, method: Method, direction: Direction, is_repeat: bool) {
        self.engines.insert(if method == Method::Search { Engine::Bfs } else { Engine::Sweep });
        self.tables_built += 1;
        self.tables_backward += u64::from(direction == Direction::Backward);
        self.tables_rebuilt += u64::from(is_repeat);
    }
}

impl<G> Shared<G> {
    /// Sets room aside for one more kept table, if there is any.
    fn reserve(&mut self, bytes: u64) -> bool {
        self.keep_room.checked_sub(bytes).inspect(|&room| self.keep_room = room).is_some()
    }
}

fn look_up<W: Word>(table: &Cells, direction: Direction, runs: &mut [&mut [Pair<W>]]) {
    let far_end = 1 - direction.origin();
    for run in runs {
        if run.len() > LOOK_UPS_PER_TASK {
            run.par_chunks_mut(LOOK_UPS_PER_TASK).for_each(|slots| table.look_up(slots, far_end));
        } else {
            table.look_up(run, far_end);
        }
    }
}

fn solve_in_place<W: Word>(direct: &Direct, runs: &mut [&mut [Pair<W>]]) -> Result<()> {
    let tasks = runs.par_iter_mut().flat_map(|run| run.par_chunks_mut(direct.rows_per_task()));
    tasks.try_for_each_init(<(Vec<_>, Memo)>::default, |(queries, memo), slots| {
        (*slots).clone_into(queries);
        direct.solve(queries, slots, memo)
    })
}
