//! Answers a block of queries from small tables, level by level.
//!
//! A *level* is a product P of jump factors. Its [`table`] lists the origins near K / P, so the
//! routes of that level are a walk from N to one of those. Levels are taken in ascending order, and
//! a query drops out once deeper ones lie too far below N. Most do after one or two.
//!
//! Each pass runs over all the queries still in, and keeps those that go on without a branch, since
//! no predictor could guess them.

mod margins;
mod table;
mod walk_source;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use strength_reduce::StrengthReducedU64;

use super::origins::JumpOrigins;
use super::walks::Walks;
use crate::game::{Answer, Counting, Linear, Pair, Query};
use crate::simd::Simd;
use crate::tuning::{
    FLAT_ROWS_PER_QUERY, LEVEL_ENTRY_NS, LEVEL_QUERY_NS, LEVEL_ROWS_PER_QUERY, MAX_LEVEL_ROWS,
    SEARCH_NS,
};
use margins::Margins;
use table::LevelTable;
use walk_source::{FlatWalks, UnitWalks, WalkSource};

/// Queries that go through the levels together. With their answers they fill the L1 cache.
pub const BLOCK: usize = 1024;

#[derive(Debug)]
pub struct Levels {
    walks: Arc<Walks>,
    /// On the endless line.
    jumps: Vec<JumpOrigins>,
    is_reversed: bool,
    /// Whether a saturated cost could be a real one, and not only an unreachable target.
    costs_may_overflow: bool,
    margins: Option<Margins>,
    /// Ascending, from the level of no jumps.
    levels: Vec<Level>,
    /// The least product that has no level, if there is one.
    first_untabled: Option<u64>,
    /// The memory that further level tables may take.
    room: AtomicU64,
    unit_walks: Option<UnitWalks>,
    /// With the distance that it must cover, if that fits.
    flat_walks: Option<(usize, OnDemand<FlatWalks>)>,
}

#[derive(Debug)]
struct Level {
    product: u64,
    /// `None` inside if the table cannot be built.
    table: OnDemand<Option<LevelTable>>,
}

/// A table that is built once enough queries have wanted it to pay for that.
#[derive(Debug)]
struct OnDemand<T> {
    value: OnceLock<T>,
    price: u64,
    demand: AtomicU64,
}

impl<T> OnDemand<T> {
    fn new(price: u64) -> Self {
        Self { value: OnceLock::new(), price, demand: AtomicU64::new(0) }
    }

    fn get(&self, queries: usize, build: impl FnOnce() -> T) -> Option<&T> {
        let is_due =
            || self.demand.fetch_add(queries as u64, Relaxed) + queries as u64 >= self.price;
        self.value.get().or_else(|| is_due().then(|| self.value.get_or_init(build)))
    }
}

/// A query that the tables have not answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leftover {
    pub index: usize,
    /// Whether that is only because a table has not been built yet.
    pub awaits_table: bool,
}

/// One thread's lists.
#[derive(Debug, Default)]
pub struct Scratch {
    /// Those of the last block, ascending.
    pub leftovers: Vec<Leftover>,
    /// The queries that are still in.
    active: Vec<u16>,
}

impl Levels {
    pub fn new(
        linear: &Linear,
        walks: Arc<Walks>,
        costs_may_overflow: bool,
        max_bytes: u64,
    ) -> Self {
        let on_board: Vec<_> =
            linear.jumps.iter().map(|&jump| JumpOrigins::on_board(linear, jump)).collect();
        let (mut levels, mut waiting, mut rows) = (vec![], BTreeSet::from([1u64]), 0);
        while let Some(&product) = waiting.first().filter(|&&next| next <= MAX_LEVEL_ROWS - rows) {
            waiting.pop_first();
            waiting.extend(linear.jumps.iter().map(|jump| product.saturating_mul(jump.factor)));
            levels.push(Level { product, table: OnDemand::new(product / LEVEL_ROWS_PER_QUERY) });
            rows += product;
        }
        levels[0].table.value.get_or_init(|| Some(LevelTable::first()));
        // The flat array and the level tables each get half of the memory.
        let reach = linear.max - linear.min;
        let flat_fits = FlatWalks::bytes(reach) <= max_bytes / 2;
        Self {
            jumps: on_board.iter().map(JumpOrigins::endless).collect(),
            is_reversed: linear.is_reversed,
            costs_may_overflow,
            margins: Margins::new(linear, &on_board, &walks),
            levels,
            first_untabled: waiting.first().copied(),
            room: AtomicU64::new(max_bytes / 2),
            unit_walks: UnitWalks::new(&walks),
            flat_walks: flat_fits
                .then(|| (reach as usize, OnDemand::new(2 * reach / FLAT_ROWS_PER_QUERY))),
            walks,
        }
    }

    /// Answers up to [`BLOCK`] queries, but for those that it lists in `scratch`. Returns its effort.
    pub fn solve(
        &self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        scratch: &mut Scratch,
        simd: Simd,
    ) -> u64 {
        scratch.leftovers.clear();
        let Some(margins) = self.margins else {
            let leftover = |index| Leftover { index, awaits_table: false };
            scratch.leftovers.extend((0..queries.len()).map(leftover));
            return 0;
        };
        let mut block = Block { levels: self, margins, queries, answers, scratch };
        let flat_walks = || {
            let (reach, flat) = self.flat_walks.as_ref()?;
            flat.get(queries.len(), || FlatWalks::new(&self.walks, *reach))
        };
        let effort = if let Some(unit) = &self.unit_walks {
            block.solve(unit, simd)
        } else if let Some(flat) = flat_walks() {
            block.solve(flat, simd)
        } else if self.flat_walks.is_some() {
            block.solve(&*self.walks, simd)
        } else {
            block.solve(&*self.walks, simd) + SEARCH_NS * queries.len() as u64
        };
        scratch.leftovers.sort_unstable();
        scratch.leftovers.dedup_by_key(|leftover| leftover.index);
        effort
    }

    /// The table of a level, for so many more queries. Those of all lower levels must exist.
    fn table(&self, level: usize, queries: usize) -> Option<&Option<LevelTable>> {
        let Level { product, table } = &self.levels[level];
        table.get(queries, || {
            let parent_by = |factor: u64| {
                let is_parent =
                    |level: &&Level| level.product.checked_mul(factor) == Some(*product);
                self.levels.iter().find(is_parent)?.table.value.get()?.as_ref()
            };
            let parents: Vec<_> = self
                .jumps
                .iter()
                .filter_map(|jump| Some((jump, parent_by(jump.jump.factor)?)))
                .collect();
            let table =
                LevelTable::build(*product, &parents, &self.walks, self.room.load(Relaxed))?;
            self.room.fetch_sub(table.bytes(), Relaxed);
            Some(table)
        })
    }

    /// The product after that of `level`, if the rule has jumps.
    fn next_product(&self, level: usize) -> Option<u64> {
        self.levels.get(level + 1).map(|next| next.product).or(self.first_untabled)
    }
}

/// One block on its way through the levels.
struct Block<'a> {
    levels: &'a Levels,
    margins: Margins,
    queries: &'a [Pair<u64>],
    /// The best of the levels so far.
    answers: &'a mut [Answer],
    scratch: &'a mut Scratch,
}

impl Block<'_> {
    fn solve(&mut self, walks: &impl WalkSource, simd: Simd) -> u64 {
        simd.run(
            #[inline(always)]
            || match self.levels.is_reversed {
                false => self.solve_levels::<false>(walks),
                true => self.solve_levels::<true>(walks),
            },
        )
    }

    #[inline(always)]
    fn solve_levels<const REVERSED: bool>(&mut self, walks: &impl WalkSource) -> u64 {
        let mut effort = LEVEL_QUERY_NS * self.queries.len() as u64;
        self.walk::<REVERSED>(walks);
        for level in 1.. {
            let active = self.scratch.active.len();
            if active == 0 {
                break;
            }
            if level == self.levels.levels.len() {
                self.give_up(false);
                break;
            }
            let table = match self.levels.table(level, active) {
                Some(Some(table)) => table,
                unbuilt => {
                    self.give_up(unbuilt.is_none());
                    break;
                }
            };
            let next_product = self.levels.next_product(level).unwrap_or(u64::MAX);
            // With a constant width the loop over a row unrolls.
            match table.width {
                1 => self.jump::<REVERSED>(walks, table, 1, next_product),
                2 => self.jump::<REVERSED>(walks, table, 2, next_product),
                width => self.jump::<REVERSED>(walks, table, width, next_product),
            }
            effort += LEVEL_ENTRY_NS * (active * (table.width + 1)) as u64;
        }
        self.finish();
        effort
    }

    /// The level of no jumps.
    #[inline(always)]
    fn walk<const REVERSED: bool>(&mut self, walks: &impl WalkSource) {
        let Self { levels, margins, queries, answers, scratch } = self;
        let (has_jumps, next_product) = match levels.next_product(0) {
            Some(product) => (true, product),
            None => (false, u64::MAX),
        };
        // A query that needs more than the tables have would only waste their time.
        let too_deep = levels.first_untabled.unwrap_or(0);
        scratch.active.resize(queries.len(), 0);
        let mut kept = 0;
        for (index, (&query, answer)) in queries.iter().zip(answers.iter_mut()).enumerate() {
            let query = oriented::<REVERSED>(query);
            let is_deep = has_jumps & (query.n.saturating_mul(too_deep) <= query.k);
            if !margins.is_inner(query) | is_deep {
                scratch.leftovers.push(Leftover { index, awaits_table: false });
                continue;
            }
            *answer = walks.get(query.k as i64 - query.n as i64);
            scratch.active[kept] = index as u16;
            kept += usize::from(has_jumps & margins.may_improve(query, answer.steps, next_product));
        }
        scratch.active.truncate(kept);
    }

    /// Merges the routes of one level into the answers of the queries that are still in.
    #[inline(always)]
    fn jump<const REVERSED: bool>(
        &mut self,
        walks: &impl WalkSource,
        table: &LevelTable,
        width: usize,
        next_product: u64,
    ) {
        let Self { margins, queries, answers, scratch, .. } = self;
        let mut kept = 0;
        for place in 0..scratch.active.len() {
            let index = usize::from(scratch.active[place]);
            let query = oriented::<REVERSED>(queries[index]);
            let (quotient, remainder) = StrengthReducedU64::div_rem(query.k, table.product);
            if quotient < margins.min_quotient {
                scratch.leftovers.push(Leftover { index, awaits_table: false });
                continue;
            }
            let mut best = answers[index];
            for entry in &table.entries[remainder as usize * width..][..width] {
                let walk = walks.get(quotient as i64 - query.n as i64 + i64::from(entry.offset));
                best = merge_saturating(best, walk, entry);
            }
            answers[index] = best;
            scratch.active[kept] = index as u16;
            kept += usize::from(margins.may_improve(query, best.steps, next_product));
        }
        scratch.active.truncate(kept);
    }

    fn give_up(&mut self, awaits_table: bool) {
        let Scratch { leftovers, active } = self.scratch;
        leftovers
            .extend(active.iter().map(|&index| Leftover { index: index.into(), awaits_table }));
    }

    /// Turns values that have saturated into what they stand for, where that is certain.
    #[inline(always)]
    fn finish(&mut self) {
        let is_exact = self.levels.walks.counting == Counting::Exact;
        if is_exact && !self.levels.costs_may_overflow {
            for answer in self.answers.iter_mut() {
                *answer = unsaturated(*answer);
            }
            return;
        }
        for (index, answer) in self.answers.iter_mut().enumerate() {
            let is_doubtful = match answer.steps() {
                None => self.levels.costs_may_overflow,
                Some(_) => !is_exact && answer.ways >= 1 << 63,
            };
            if is_doubtful {
                self.scratch.leftovers.push(Leftover { index, awaits_table: false });
            }
            *answer = unsaturated(*answer);
        }
    }
}

#[inline(always)]
fn oriented<const REVERSED: bool>([n, k]: Pair<u64>) -> Query {
    if REVERSED { Query::new(k, n) } else { Query::new(n, k) }
}

/// Merges `walk` and then `entry` into `best`. Both numbers stop at `u64::MAX`.
#[inline(always)]
fn merge_saturating(best: Answer, walk: Answer, entry: &table::Entry) -> Answer {
    let cost = walk.steps.saturating_add(entry.cost);
    let steps = best.steps.min(cost);
    let ways = walk.ways.saturating_mul(entry.ways.into());
    // All ones where `condition` holds: a choice without a branch.
    let mask = |condition: bool| u64::from(condition).wrapping_neg();
    let ways = (best.ways & mask(best.steps == steps)).saturating_add(ways & mask(cost == steps));
    Answer { steps, ways }
}

#[inline(always)]
fn unsaturated(Answer { steps, ways }: Answer) -> Answer {
    // All ones where the top bit is set.
    let spread = |value: u64| (value as i64 >> 63) as u64;
    Answer { steps: steps | spread(steps), ways: (ways | spread(ways)) & !spread(steps) }
}
