//! The tables that need no building: those stored in files, and those kept from earlier batches.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::position_set::PositionSet;
use crate::engine::Lane;
use crate::error::Result;
use crate::game::{Answer, Direction, PackedTable, Pair, Word};
use crate::store::{StoredTable, TableSet};
use crate::sync::lock;

/// The table of one source, wherever it lies.
pub enum Lookup<'a> {
    InMemory(Arc<PackedTable>),
    Lane(Lane<'a>),
    Stored(StoredTable<'a>),
}

impl Lookup<'_> {
    pub fn get(&self, target: u64) -> Result<Answer> {
        match self {
            Self::InMemory(table) => Ok(table.get(target)),
            Self::Lane(table) => Ok(table.get(target)),
            Self::Stored(table) => table.get(target),
        }
    }

    /// Calls `work` with a function that gives the answer for any target.
    pub fn read(&self, work: impl FnOnce(&dyn Fn(u64) -> Answer)) -> Result<()> {
        match self {
            Self::InMemory(table) => work(&|target| table.get(target)),
            Self::Lane(table) => work(&|target| table.get(target)),
            Self::Stored(table) => table.read(work)?,
        }
        Ok(())
    }

    /// Replaces each `[source, target]` of `runs` by its answer.
    pub fn look_up<W: Word>(&self, runs: &mut [&mut [Pair<W>]]) -> Result<()> {
        match self {
            Self::InMemory(table) => runs.iter_mut().for_each(|run| table.look_up(run)),
            Self::Lane(table) => runs.iter_mut().for_each(|run| table.look_up(run)),
            Self::Stored(table) => table.look_up(runs)?,
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct Cache {
    stored: TableSet,
    built: Mutex<Built>,
}

#[derive(Debug, Default)]
struct Built {
    tables: FxHashMap<(Direction, u64), Arc<PackedTable>>,
    bytes: u64,
}

impl Cache {
    pub fn new(stored: TableSet) -> Self {
        Self { stored, built: Mutex::default() }
    }

    /// Whether it was given table files. Their tables are always used, whatever else would cost.
    pub fn has_stored(&self) -> bool {
        !self.stored.is_empty()
    }

    /// The memory of the tables that were built and kept.
    pub fn bytes(&self) -> u64 {
        lock(&self.built).bytes
    }

    /// The table from `source`, if it is at hand.
    pub fn get(&self, source: u64, direction: Direction) -> Option<Lookup<'_>> {
        let built = lock(&self.built).tables.get(&(direction, source)).cloned();
        built.map(Lookup::InMemory).or_else(|| self.stored(source, direction))
    }

    /// The table from `source`, if a file has it. Files hold only forward tables.
    pub fn stored(&self, source: u64, direction: Direction) -> Option<Lookup<'_>> {
        self.stored.table(source).filter(|_| direction == Direction::Forward).map(Lookup::Stored)
    }

    /// The built tables from any of `sources`. They stay valid if the cache drops them later.
    pub fn built(
        &self,
        sources: &PositionSet,
        direction: Direction,
    ) -> FxHashMap<u64, Arc<PackedTable>> {
        let mut found = FxHashMap::default();
        for (&(table_direction, source), table) in &lock(&self.built).tables {
            if table_direction == direction && sources.contains(source) {
                found.insert(source, table.clone());
            }
        }
        found
    }

    /// Keeps `table` if the cache then stays within `max_bytes`.
    pub fn offer(
        &self,
        source: u64,
        direction: Direction,
        table: &Arc<PackedTable>,
        max_bytes: u64,
    ) {
        let mut built = lock(&self.built);
        if built.bytes + table.bytes() <= max_bytes
            && built.tables.insert((direction, source), table.clone()).is_none()
        {
            built.bytes += table.bytes();
        }
    }

    /// Drops the built tables other than those from `sources`.
    pub fn retain(&self, sources: &PositionSet, direction: Direction) {
        let mut built = lock(&self.built);
        built.tables.retain(|key, _| key.0 == direction && sources.contains(key.1));
        built.bytes = built.tables.values().map(|table| table.bytes()).sum();
    }
}
