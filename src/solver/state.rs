//! What a solver, its clones and all their threads share.

use std::sync::Mutex;

use super::budget::{Budget, RowMemory};
use super::cache::Cache;
use super::engines::{Engines, Lease, QueryPool, TablePool};
use super::index_slot::{IndexSlot, ReadyIndex};
use super::stats::Counters;
use super::threads::Threads;
use crate::engine::{Engine, Setup, TableCost, TableEngine};
use crate::game::{Board, Width};
use crate::tuning::MIN_QUERY_ALLOWANCE_NS;

pub type TableLease<'a> = Lease<'a, dyn TableEngine, TableCost>;

#[derive(Debug)]
pub struct State {
    pub setup: Setup,
    /// The engine that was asked for.
    pub choice: Engine,
    pub width: Width,
    /// Whether answers must be searched for costs of 2^63 or more, which are errors.
    pub checks_costs: bool,
    /// Whether a batch leaves its tables in the cache, for later batches.
    pub keeps_tables: bool,
    pub budget: Budget,
    pub threads: Threads,
    pub engines: Engines,
    pub cache: Cache,
    pub index: IndexSlot,
    /// Held by the one thread that may use most of the memory for a single query.
    pub large_search: Mutex<()>,
    pub counters: Counters,
}

impl State {
    pub fn board(&self) -> &Board {
        self.setup.rule.board()
    }

    /// The index if there is one, or else the engine for single queries.
    pub fn query_pool(&self) -> Option<&QueryPool> {
        self.index.ready.get().map(|ready| &ready.pool).or(self.engines.query.as_ref())
    }

    /// Has `index` answer in place of the other engines, and frees their memory.
    pub fn use_index(&self, index: ReadyIndex) {
        self.index.ready.get_or_init(|| index);
        self.engines.query.iter().for_each(QueryPool::retire);
        self.engines.table.iter().for_each(TablePool::retire);
    }

    /// The table engine, unless the query engine has taken over from it.
    pub fn table_pool(&self) -> Option<&TablePool> {
        self.engines.table.as_ref().filter(|pool| !pool.is_retired())
    }

    /// How many tables may be built at once.
    pub fn builders(&self) -> usize {
        self.budget.builders(self.engines.table.as_ref().map_or(0, |pool| pool.cost.builder_bytes))
    }

    /// How many of the builders may search from many sources at once.
    pub fn multi_source_builders(&self) -> usize {
        let Some(TablePool { cost, .. }) = &self.engines.table else { return 0 };
        let Some(search) = cost.multi_source else { return 0 };
        self.budget.multi_source_builders(cost.builder_bytes, search.bytes)
    }

    /// The mean nanoseconds of a thread for each of many tables, whose sources are `gap` apart.
    pub fn bulk_table_ns(&self, cost: TableCost, gap: u64) -> f64 {
        let together_ns = cost.multi_source.map_or(cost.table_ns, |search| search.table_ns(gap));
        let share = self.multi_source_builders() as f64 / self.builders() as f64;
        1.0 / (share / together_ns.min(cost.table_ns) + (1.0 - share) / cost.table_ns)
    }

    /// The memory that the engines leave for rows and cached tables.
    pub fn row_memory(&self) -> RowMemory {
        let budget = self.budget;
        if let Some(index) = self.index.ready.get() {
            return budget.beside_engines(index.bytes(), self.board().cells());
        }
        let mut engine_bytes = match &self.engines.table {
            Some(TablePool { cost, .. }) => {
                let search_bytes = cost.multi_source.map_or(0, |search| search.bytes);
                self.builders() as u64 * cost.builder_bytes
                    + self.multi_source_builders() as u64 * search_bytes
            }
            None => budget.large_search(),
        };
        if self.query_pool().is_some() {
            engine_bytes += budget.shared() + budget.small_search() * budget.threads as u64;
        }
        budget.beside_engines(engine_bytes, self.board().cells())
    }

    /// The effort after which a search is given up for a table.
    pub fn query_allowance_ns(&self) -> u64 {
        match self.table_pool() {
            Some(pool) => pool.cost.table_ns.max(MIN_QUERY_ALLOWANCE_NS) as u64,
            None => u64::MAX,
        }
    }

    /// What the query engine has yet to pay before its first answer.
    pub fn setup_ns(&self, pool: &QueryPool) -> f64 {
        if self.counters.has_used(pool.name) { 0.0 } else { pool.cost.setup_ns }
    }

    /// Whether a typical query takes microseconds, and not nanoseconds.
    pub fn has_costly_queries(&self) -> bool {
        self.query_pool().is_some_and(|pool| pool.cost.query_ns > MIN_QUERY_ALLOWANCE_NS)
    }

    /// Whether it has a query engine whose time depends on the query.
    pub fn may_search(&self) -> bool {
        self.query_pool().is_some_and(|pool| !pool.cost.is_constant)
    }

    /// Whether a query on the board can fail to have an answer while others have theirs.
    pub fn queries_may_fail(&self) -> bool {
        self.checks_costs || self.may_search() && self.table_pool().is_none()
    }
}
