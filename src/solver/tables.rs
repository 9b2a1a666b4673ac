//! The tables of one plan: those that it found at hand, and those that it builds.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::cache::Lookup;
use super::first_routes::{FirstRoutes, RouteFinder};
use super::position_set::PositionSet;
use super::state::{State, TableLease};
use crate::engine::{LANES, MultiSourceSearch};
use crate::error::Result;
use crate::game::{Direction, PackedTable};
use crate::sync::lock;

/// One table for each of a set of sources.
///
/// It owns the cached tables that it counts on, so another thread that shares the solver can drop
/// them from the cache without harm.
pub struct Tables<'a> {
    state: &'a State,
    pub direction: Direction,
    pub sources: PositionSet,
    /// How many of the sources have a table in a file.
    pub stored: u64,
    /// How many tables are to be built. If 0, a source whose table is not at hand gets none.
    pub to_build: u64,
    /// Where the route of each row is put, if those are wanted.
    pub routes: Option<FirstRoutes>,
    owned: Mutex<FxHashMap<u64, Arc<PackedTable>>>,
    /// The limit of the cache, if new tables are kept.
    cache_limit: Option<u64>,
}

impl<'a> Tables<'a> {
    /// Takes the tables that are at hand, and plans to build the others.
    pub fn new(state: &'a State, sources: PositionSet, direction: Direction) -> Self {
        let mut owned = state.cache.built(&sources, direction);
        let mut stored = 0;
        if state.cache.has_stored() {
            for source in sources.iter() {
                if state.cache.stored(source, direction).is_some() {
                    owned.remove(&source);
                    stored += 1;
                }
            }
        }
        let to_build = sources.count() - stored - owned.len() as u64;
        let owned = Mutex::new(owned);
        Self { state, direction, sources, stored, to_build, routes: None, owned, cache_limit: None }
    }

    /// Makes room for these tables in a cache of `limit` bytes, if dropping others would do that.
    pub fn evict_others(&self, limit: u64) {
        let all_fit = self.bytes_of(self.sources.count() - self.stored) <= limit;
        if all_fit && self.cache_bytes_with_new() > limit {
            self.state.cache.retain(&self.sources, self.direction);
        }
    }

    /// Has the new tables kept, if all of them fit in a cache of `limit` bytes. Keeping only some
    /// would save little, and each that is kept costs fresh memory for the next.
    pub fn keep_within(&mut self, limit: u64) {
        if self.to_build > 0 && self.cache_bytes_with_new() <= limit {
            self.cache_limit = Some(limit);
        }
    }

    /// Whether new tables are kept.
    pub fn are_kept(&self) -> bool {
        self.cache_limit.is_some()
    }

    /// Whether answering the rows in several pieces would build a table once for each piece.
    pub fn would_be_rebuilt(&self) -> bool {
        self.to_build > 0 && !self.are_kept()
    }

    /// The most memory that the cache will take once these tables are built.
    pub fn cache_bytes(&self) -> u64 {
        if self.are_kept() { self.cache_bytes_with_new() } else { self.state.cache.bytes() }
    }

    /// How many threads may get tables at once.
    pub fn threads(&self) -> usize {
        let state = self.state;
        let most = if self.to_build > 0 { state.builders() } else { state.budget.threads };
        most.min(self.sources.count() as usize)
    }

    /// The likely time until all the threads together have built the tables.
    pub fn build_ns(&self) -> f64 {
        let Some(pool) = self.state.table_pool() else {
            return if self.to_build == 0 { 0.0 } else { f64::INFINITY };
        };
        let each = self.to_build_each();
        let singly_ns = each as f64 * pool.cost.table_ns;
        if each < self.state.setup.thresholds.min_tables_for_lanes {
            return singly_ns;
        }
        let table_ns = self.state.bulk_table_ns(pool.cost, self.sources.typical_gap());
        singly_ns.min(each as f64 * table_ns)
    }

    /// What the task of this number, from 0 to [`Self::threads`], needs to get tables.
    pub fn builder(&self, task: usize) -> Builder<'_, 'a> {
        let state = self.state;
        let pool = state.table_pool().filter(|_| self.to_build > 0);
        let has_lanes = task < state.multi_source_builders()
            && self.to_build_each() >= state.setup.thresholds.min_tables_for_lanes;
        let multi_source =
            pool.filter(|_| has_lanes).and_then(|pool| pool.original().multi_source());
        Builder { tables: self, single: pool.map(|pool| pool.lease()), multi_source }
    }

    /// What one thread needs to find routes, if those are wanted.
    pub fn route_finder(&self) -> Option<RouteFinder<'_>> {
        let (routes, engine) = (self.routes.as_ref()?, self.state.table_pool()?.lease());
        Some(RouteFinder::new(routes, &self.state.setup.rule, self.direction, engine))
    }

    /// How many tables each thread is to build.
    fn to_build_each(&self) -> u64 {
        self.to_build.div_ceil(self.state.builders() as u64)
    }

    fn at_hand(&self, source: u64) -> Option<Lookup<'a>> {
        let owned = lock(&self.owned).get(&source).cloned().map(Lookup::InMemory);
        owned.or_else(|| self.state.cache.stored(source, self.direction))
    }

    /// Keeps a new table, if that is the plan. `table` is called only then.
    fn keep(&self, source: u64, table: impl FnOnce() -> Arc<PackedTable>) {
        if let Some(limit) = self.cache_limit {
            let table = table();
            self.state.cache.offer(source, self.direction, &table, limit);
            lock(&self.owned).insert(source, table);
        }
    }

    fn cache_bytes_with_new(&self) -> u64 {
        self.state.cache.bytes().saturating_add(self.bytes_of(self.to_build))
    }

    fn bytes_of(&self, tables: u64) -> u64 {
        let pool = self.state.engines.table.as_ref();
        tables.saturating_mul(pool.map_or(0, |pool| pool.cost.table_bytes))
    }
}

/// One thread's way to the [`Tables`].
pub struct Builder<'t, 'a> {
    tables: &'t Tables<'a>,
    /// `None` if no table is to be built.
    single: Option<TableLease<'a>>,
    multi_source: Option<Box<dyn MultiSourceSearch>>,
}

impl Builder<'_, '_> {
    /// How many sources to [`prepare`](Self::prepare) at a time.
    pub fn sources_at_once(&self) -> usize {
        match self.multi_source {
            Some(_) => self.tables.to_build_each().min(LANES as u64) as usize,
            None => 1,
        }
    }

    /// Searches from all of `sources` at once, if that is quicker than one by one.
    pub fn prepare(&mut self, sources: impl Iterator<Item = u64>) {
        let Some(multi_source) = &mut self.multi_source else { return };
        let missing = sources.filter(|&source| self.tables.at_hand(source).is_none());
        multi_source.search(&missing.collect::<Vec<_>>(), self.tables.direction);
    }

    /// The table from `source`, built now if need be. `None` leaves its rows to the query engine.
    pub fn table(&mut self, source: u64) -> Result<Option<Lookup<'_>>> {
        let tables @ &Tables { state, direction, .. } = self.tables;
        if let Some(table) = tables.at_hand(source) {
            return Ok(Some(table));
        }
        let Some(single) = self.single.as_mut().filter(|single| !single.pool.is_retired()) else {
            return Ok(None);
        };
        if let Some(lane) =
            self.multi_source.as_ref().and_then(|multi_source| multi_source.table(source))
        {
            state.counters.note_table(single.pool.name, direction);
            tables.keep(source, || Arc::new(lane.to_table()));
            return Ok(Some(Lookup::Lane(lane)));
        }
        let Some(table) = build(state, single, source, direction)? else { return Ok(None) };
        tables.keep(source, || table.clone());
        Ok(Some(Lookup::InMemory(table)))
    }
}

/// Builds one table, and counts it in the statistics. `None` if it cannot be built and the query
/// engine takes over for good. Without such an engine, the error stands.
pub fn build(
    state: &State,
    builder: &mut TableLease<'_>,
    source: u64,
    direction: Direction,
) -> Result<Option<Arc<PackedTable>>> {
    // A source with more rows than fit in memory asks for its table once for each window.
    if let Some(table) = builder.engine().last_table(source, direction) {
        return Ok(Some(table));
    }
    match builder.engine().build(source, direction) {
        Ok(table) => {
            state.counters.note_table(builder.pool.name, direction);
            Ok(Some(table))
        }
        Err(error) => {
            builder.discard();
            if state.query_pool().is_none() {
                return Err(error);
            }
            builder.pool.retire();
            Ok(None)
        }
    }
}
