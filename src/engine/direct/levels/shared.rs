//! What all threads share: the levels of one rule, and their tables, each built when it is needed.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::arithmetic::Small;
use super::margins::Margins;
use super::table::LevelTable;
use super::walk_lookup::{FlatWalks, UnitWalks};
use crate::engine::direct::takeoffs::JumpTakeoffs;
use crate::engine::direct::walks::Walks;
use crate::engine::traits::Setup;
use crate::game::{Answer, Linear};
use crate::tuning::{FLAT_ROWS_PER_QUERY, LEVEL_ROWS_PER_QUERY};

#[derive(Debug)]
pub struct Levels {
    pub walks: Arc<Walks>,
    /// The rule's jumps, on the endless line.
    jumps: Vec<JumpTakeoffs>,
    pub is_reversed: bool,
    /// Whether a saturated cost could mean a route of 2^63 or more, and not only an unreachable
    /// target.
    pub costs_may_overflow: bool,
    /// Whether [`Small`] arithmetic will do.
    pub is_small: bool,
    pub margins: Option<Margins>,
    /// The levels in ascending order of product. The first is that of no jumps.
    levels: Vec<Level>,
    /// The least product that is too large to get a table, if the rule has jumps.
    pub first_untabled: Option<u64>,
    /// The memory that further level tables may take.
    bytes_left: AtomicU64,
    pub unit_walks: Option<UnitWalks>,
    /// The longest distance on the board, and the array that covers it. `None` if that would not
    /// fit.
    flat_walks: Option<(usize, OnDemand<FlatWalks>)>,
}

#[derive(Debug)]
struct Level {
    product: u64,
    /// Holds `None` if the table turned out too large to build.
    table: OnDemand<Option<LevelTable>>,
}

/// A table that is built once `min_demand` queries have asked for it, which repays building it.
#[derive(Debug)]
struct OnDemand<T> {
    value: OnceLock<T>,
    min_demand: u64,
    demand: AtomicU64,
}

impl<T> OnDemand<T> {
    fn new(min_demand: u64) -> Self {
        Self { value: OnceLock::new(), min_demand, demand: AtomicU64::new(0) }
    }

    fn get(&self, queries: usize, build: impl FnOnce() -> T) -> Option<&T> {
        let is_due =
            || self.demand.fetch_add(queries as u64, Relaxed) + queries as u64 >= self.min_demand;
        self.value.get().or_else(|| is_due().then(|| self.value.get_or_init(build)))
    }
}

impl Levels {
    pub fn new(linear: &Linear, walks: Arc<Walks>, setup: &Setup) -> Self {
        let (cost_bound, max_bytes) = (setup.rule.cost_bound(), setup.shared_bytes);
        let max_rows = setup.thresholds.max_level_rows;
        let on_board: Vec<_> =
            linear.jumps.iter().map(|&jump| JumpTakeoffs::on_board(linear, jump)).collect();
        let (mut levels, mut waiting, mut rows) = (vec![], BTreeSet::new(), 0);
        waiting.insert(1u64);
        while let Some(&product) = waiting.first().filter(|&&next| next <= max_rows - rows) {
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
            bytes_left: AtomicU64::new(max_bytes / 2),
            unit_walks: UnitWalks::new(&walks),
            flat_walks: flat_fits
                .then(|| (reach as usize, OnDemand::new(2 * reach / FLAT_ROWS_PER_QUERY))),
            walks,
        }
    }

    /// Whether the flat array of walks fits in memory, and so will be built sooner or later.
    pub fn expects_flat_walks(&self) -> bool {
        self.flat_walks.is_some()
    }

    /// The flat array of walks, which `queries` more queries now want. `None` until it is built.
    pub fn flat_walks(&self, queries: usize) -> Option<&FlatWalks> {
        let (reach, flat) = self.flat_walks.as_ref()?;
        flat.get(queries, || FlatWalks::new(&self.walks, *reach))
    }

    /// The table of `level`, which `queries` more queries now want. `None` if too few have wanted
    /// it so far, and `Some(None)` if it will never be built. The tables of all lower levels must
    /// exist.
    pub fn table(&self, level: usize, queries: usize) -> Option<&Option<LevelTable>> {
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
                LevelTable::build(*product, &parents, &self.walks, self.bytes_left.load(Relaxed))?;
            self.bytes_left.fetch_sub(table.bytes(), Relaxed);
            Some(table)
        })
    }

    /// The product after that of `level`, if the rule has jumps.
    pub fn next_product(&self, level: usize) -> Option<u64> {
        self.levels.get(level + 1).map(|next| next.product).or(self.first_untabled)
    }
}
