//! Answers a block of queries from small tables, level by level.
//!
//! A *level* is a product P of jump factors. Its [`table`] lists the takeoffs near K / P, so the
//! routes of that level are a walk from N to one of those. Levels are taken in ascending order, and
//! a query drops out once deeper ones lie too far below N. Most do after one or two.

mod arithmetic;
mod block;
mod margins;
mod table;
mod walk_source;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::takeoffs::JumpTakeoffs;
use super::walks::Walks;
use crate::game::{Answer, Linear, Pair};
use crate::simd::Simd;
use crate::tuning::{FLAT_ROWS_PER_QUERY, LEVEL_ROWS_PER_QUERY, MAX_LEVEL_ROWS, SEARCH_NS};
use arithmetic::{Large, Small};
use block::Block;
use margins::Margins;
use table::LevelTable;
use walk_source::{FlatWalks, UnitWalks};

/// Queries that go through the levels together. With their answers they fill the L1 cache.
pub const BLOCK: usize = 1024;

#[derive(Debug)]
pub struct Levels {
    walks: Arc<Walks>,
    /// On the endless line.
    jumps: Vec<JumpTakeoffs>,
    is_reversed: bool,
    /// Whether a saturated cost could be a real one, and not only an unreachable target.
    costs_may_overflow: bool,
    /// Whether [`Small`] arithmetic will do.
    is_small: bool,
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
    pub fn new(linear: &Linear, walks: Arc<Walks>, cost_bound: u64, max_bytes: u64) -> Self {
        let on_board: Vec<_> =
            linear.jumps.iter().map(|&jump| JumpTakeoffs::on_board(linear, jump)).collect();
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
        let margins = Margins::new(linear, &on_board, &walks);
        let is_small =
            linear.max.max(cost_bound) < Small::LIMIT && margins.is_some_and(Margins::is_small);
        let flat_fits = is_small && FlatWalks::bytes(reach) <= max_bytes / 2;
        Self {
            jumps: on_board.iter().map(JumpTakeoffs::endless).collect(),
            is_reversed: linear.is_reversed,
            costs_may_overflow: cost_bound >= Answer::TOO_COSTLY,
            is_small,
            margins,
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
        let effort = match &self.unit_walks {
            Some(unit) if self.is_small => block.solve::<Small>(unit, simd),
            Some(unit) => block.solve::<Large>(unit, simd),
            None => match flat_walks() {
                Some(flat) => block.solve::<Small>(flat, simd),
                // The polynomials count as effort only if no flat array will replace them.
                None if self.flat_walks.is_some() => block.solve::<Large>(&*self.walks, simd),
                None => block.solve::<Large>(&*self.walks, simd) + SEARCH_NS * queries.len() as u64,
            },
        };
        scratch.leftovers.sort_unstable();
        scratch.leftovers.dedup_by_key(|leftover| leftover.index);
        effort
    }

    /// The table of a level, for so many more queries: `None` if it is not due yet, and `Some(None)`
    /// if there will never be one. Those of all lower levels must exist.
    fn table(&self, level: usize, queries: usize) -> Option<&Option<LevelTable>> {
        let Some(Level { product, table }) = self.levels.get(level) else { return Some(&None) };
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
