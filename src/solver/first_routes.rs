//! The first shortest route of each query of a window, found while its group's table is at hand and
//! kept until its row is written.

use std::ops::Range;
use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::Lookup;
use super::state::TableLease;
use crate::error::Result;
use crate::game::{Answer, Direction, Pair, Rule, Word};
use crate::sync::lock;

/// The memory of a query's entry in the hash table, at its emptiest and while it grows.
const BYTES_PER_ENTRY: u64 = 4 * size_of::<(Pair<u64>, Option<Range<u32>>)>() as u64;

/// The memory of a route of 30 runs, which is more than most have.
pub const TYPICAL_BYTES_PER_ROUTE: u64 = BYTES_PER_ENTRY + 30 * BYTES_PER_RUN;

/// A vector may be twice as large as its contents.
const BYTES_PER_RUN: u64 = 2 * size_of::<MoveRun>() as u64;

/// One move, made a few times in a row.
#[derive(Clone, Copy)]
pub struct MoveRun {
    /// The move's place among those of the rule.
    pub index: u8,
    pub times: u8,
}

pub struct FirstRoutes {
    max_bytes: u64,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    /// Where each query's route lies among the runs; `None` if it has none.
    spans: FxHashMap<Pair<u64>, Option<Range<u32>>>,
    runs: Vec<MoveRun>,
    is_full: bool,
}

impl FirstRoutes {
    pub fn new(max_bytes: u64) -> Self {
        // Runs are numbered in 32 bits.
        Self { max_bytes: max_bytes.min(u32::MAX.into()), found: Mutex::default() }
    }

    /// Whether some routes were left out for lack of memory.
    pub fn is_full(&self) -> bool {
        lock(&self.found).is_full
    }

    /// `None` if the query was left out, and `Some(None)` if it has no route.
    pub fn get(&self, query: Pair<u64>) -> Option<Option<Vec<MoveRun>>> {
        let found = lock(&self.found);
        let Some(span) = found.spans.get(&query)? else { return Some(None) };
        Some(Some(found.runs[span.start as usize..span.end as usize].to_vec()))
    }

    fn wants(&self, query: Pair<u64>) -> bool {
        let found = lock(&self.found);
        !found.is_full && !found.spans.contains_key(&query)
    }

    fn insert(&self, query: Pair<u64>, route: Option<&[MoveRun]>) {
        let found = &mut *lock(&self.found);
        let (start, end) = (found.runs.len(), found.runs.len() + route.map_or(0, <[_]>::len));
        let bytes = (found.spans.len() as u64 + 1) * BYTES_PER_ENTRY + end as u64 * BYTES_PER_RUN;
        if bytes > self.max_bytes {
            found.is_full = true;
            return;
        }
        found.runs.extend(route.unwrap_or_default());
        found.spans.insert(query, route.map(|_| start as u32..end as u32));
    }
}

/// One thread's means of reading routes off tables.
pub struct RouteFinder<'a> {
    routes: &'a FirstRoutes,
    rule: &'a Rule,
    direction: Direction,
    /// Knows the moves that lead to a position.
    engine: TableLease<'a>,
    /// The positions on the shortest routes of the current query, if its table is a forward one.
    on_routes: FxHashSet<u64>,
    runs: Vec<MoveRun>,
}

/// The answer at each position of a table.
type Answers<'a> = &'a dyn Fn(u64) -> Answer;

impl<'a> RouteFinder<'a> {
    /// For tables that were searched in `direction`.
    pub fn new(
        routes: &'a FirstRoutes,
        rule: &'a Rule,
        direction: Direction,
        engine: TableLease<'a>,
    ) -> Self {
        Self { routes, rule, direction, engine, on_routes: FxHashSet::default(), runs: vec![] }
    }

    /// Finds the route of each `[source, target]` of `runs`. `table` is that of their source.
    pub fn find<W: Word>(&mut self, table: &Lookup<'_>, runs: &[&mut [Pair<W>]]) -> Result<()> {
        table.read(|answers| {
            for &slot in runs.iter().flat_map(|run| &**run) {
                self.find_one(answers, W::widen_pair(slot));
            }
        })
    }

    /// A query that this leaves out is searched by itself later, which also reports any error.
    fn find_one(&mut self, answers: Answers<'_>, slot: Pair<u64>) {
        let query @ [_, k] = self.direction.orient(slot);
        if !self.routes.wants(query) {
            return;
        }
        let answer = answers(slot[1]);
        if !answer.is_reachable() {
            return self.routes.insert(query, None);
        }
        let Some(total) = answer.steps() else { return };
        if self.direction == Direction::Forward && self.mark_routes(answers, k).is_err() {
            return;
        }
        if self.follow_first(answers, query, total).is_some() {
            self.routes.insert(query, Some(&self.runs));
        }
    }

    /// A forward table knows only how far each position is from N. This walks back from `k`, along
    /// the moves that lower that distance by their own cost.
    fn mark_routes(&mut self, answers: Answers<'_>, k: u64) -> Result<()> {
        // Clearing takes time in proportion to the capacity, which one long route may have raised.
        self.on_routes.shrink_to(4 * self.on_routes.len());
        self.on_routes.clear();
        self.on_routes.insert(k);
        let mut waiting = vec![k];
        while let Some(position) = waiting.pop() {
            let steps = answers(position).steps;
            self.engine.engine().predecessors(position, &mut |from, cost| {
                if steps.checked_sub(cost) == Some(answers(from).steps)
                    && self.on_routes.insert(from)
                {
                    waiting.push(from);
                }
            })?;
        }
        Ok(())
    }

    /// Fills `runs` by always taking the first move that continues a route of cost `total`.
    fn follow_first(&mut self, answers: Answers<'_>, [n, k]: Pair<u64>, total: u64) -> Option<()> {
        let remaining_from = |position: u64| match self.direction {
            Direction::Backward => answers(position).steps(),
            Direction::Forward if self.on_routes.contains(&position) => {
                total.checked_sub(answers(position).steps)
            }
            Direction::Forward => None,
        };
        self.runs.clear();
        let (mut position, mut remaining) = (n, total);
        while position != k {
            let index;
            (index, position) =
                self.rule.moves().iter().enumerate().find_map(|(index, step)| {
                    let next =
                        step.op.apply(position).filter(|&next| self.rule.board().is_open(next))?;
                    (remaining_from(next)? == remaining.checked_sub(step.cost)?)
                        .then_some((index, next))
                })?;
            remaining -= self.rule.moves()[index].cost;
            match self.runs.last_mut() {
                Some(run) if usize::from(run.index) == index && run.times < u8::MAX => {
                    run.times += 1
                }
                _ => self.runs.push(MoveRun { index: index as u8, times: 1 }),
            }
        }
        Some(())
    }
}
