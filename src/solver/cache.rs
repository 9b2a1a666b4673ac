//! Tables that are kept from one batch to the next.

use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use crate::game::{Cells, Direction};
use crate::sync::lock;

type Key = (Direction, u64);

#[derive(Debug, Default)]
pub struct TableCache(Mutex<Tables>);

#[derive(Debug, Default)]
struct Tables {
    kept: FxHashMap<Key, Arc<Cells>>,
    bytes: u64,
    /// The table of the highest origin of the last batch, for as long as its worker has not reused
    /// it. In input that is sorted, only that origin runs on into the next batch.
    last: Option<(Key, Weak<Cells>)>,
}

impl TableCache {
    pub fn get(&self, direction: Direction, origin: u64) -> Option<Arc<Cells>> {
        let tables = lock(&self.0);
        let last = tables.last.as_ref().filter(|(key, _)| *key == (direction, origin));
        tables.kept.get(&(direction, origin)).cloned().or_else(|| last?.1.upgrade())
    }

    /// The memory of the tables that are kept.
    pub fn bytes(&self) -> u64 {
        lock(&self.0).bytes
    }

    /// How many of the tables that are kept are `wanted`.
    pub fn count(&self, wanted: impl Fn(Direction, u64) -> bool) -> u64 {
        let tables = lock(&self.0);
        tables.kept.keys().filter(|&&(direction, origin)| wanted(direction, origin)).count() as u64
    }

    /// Keeps `table` if that leaves all within `max_bytes`.
    pub fn offer(&self, direction: Direction, origin: u64, table: &Arc<Cells>, max_bytes: u64) {
        let mut tables = lock(&self.0);
        if tables.bytes + table.bytes() <= max_bytes
            && tables.kept.insert((direction, origin), table.clone()).is_none()
        {
            tables.bytes += table.bytes();
        }
    }

    pub fn set_last(&self, direction: Direction, origin: u64, table: &Arc<Cells>) {
        lock(&self.0).last = Some(((direction, origin), Arc::downgrade(table)));
    }

    /// Drops the tables that are not `wanted`.
    pub fn retain(&self, wanted: impl Fn(Direction, u64) -> bool) {
        let mut tables = lock(&self.0);
        tables.kept.retain(|&(direction, origin), _| wanted(direction, origin));
        tables.bytes = tables.kept.values().map(|table| table.bytes()).sum();
    }
}
