//! The tables of one plan: those that it found at hand, and those that it builds.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::cache::Lookup;
use super::position_set::PositionSet;
use super::state::{State, TableLease};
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
        Self { state, direction, sources, stored, to_build, owned, cache_limit: None }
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

    /// What one thread needs to build tables, if any are to be built.
    pub fn builder(&self) -> Option<TableLease<'a>> {
        self.state.table_pool().filter(|_| self.to_build > 0).map(|pool| pool.lease())
    }

    /// The table from `source`, built now if need be. `None` leaves its rows to the query engine.
    pub fn get(
        &self,
        source: u64,
        builder: &mut Option<TableLease<'a>>,
    ) -> Result<Option<Lookup<'a>>> {
        let (state, direction) = (self.state, self.direction);
        let owned = lock(&self.owned).get(&source).cloned().map(Lookup::InMemory);
        if let Some(table) = owned.or_else(|| state.cache.stored(source, direction)) {
            return Ok(Some(table));
        }
        let Some(builder) = builder.as_mut().filter(|builder| !builder.pool.is_retired()) else {
            return Ok(None);
        };
        let Some(table) = build(state, builder, source, direction)? else { return Ok(None) };
        if let Some(limit) = self.cache_limit {
            lock(&self.owned).insert(source, table.clone());
            state.cache.offer(source, direction, &table, limit);
        }
        Ok(Some(Lookup::InMemory(table)))
    }

    fn cache_bytes_with_new(&self) -> u64 {
        self.state.cache.bytes().saturating_add(self.bytes_of(self.to_build))
    }

    fn bytes_of(&self, tables: u64) -> u64 {
        let pool = self.state.engines.table.as_ref();
        tables.saturating_mul(pool.map_or(0, |pool| pool.cost.table_bytes))
    }
}

/// Builds one table, and counts it in the statistics. `None` if it cannot be built and the query
/// engine takes over.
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
        Err(error) => state.give_up_tables(builder, error).map(|()| None),
    }
}
