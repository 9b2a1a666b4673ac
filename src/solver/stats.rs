//! What a solver has done so far.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::cache::Lookup;
use crate::engine::Engine;
use crate::game::Direction;

/// Totals over all the calls of a [`Solver`](crate::Solver) and of its clones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The engines that computed anything.
    pub engines: Vec<Engine>,
    /// Tables filled, in either direction.
    pub tables_built: u64,
    /// How many of those were searched backwards from a target.
    pub tables_backward: u64,
    /// Queries answered from stored tables, or from a stored index.
    pub queries_stored: u64,
}

#[derive(Debug, Default)]
pub struct Counters {
    /// One bit for each engine that has been used.
    engines: AtomicU32,
    tables_built: AtomicU64,
    tables_backward: AtomicU64,
    queries_stored: AtomicU64,
}

impl Counters {
    #[inline]
    pub fn note_engine(&self, engine: Engine) {
        // Only a write makes the cores contend.
        if !self.has_used(engine) {
            self.engines.fetch_or(1 << engine as u32, Relaxed);
        }
    }

    #[inline]
    pub fn has_used(&self, engine: Engine) -> bool {
        self.engines.load(Relaxed) >> engine as u32 & 1 == 1
    }

    pub fn note_table(&self, engine: Engine, direction: Direction) {
        self.note_engine(engine);
        self.tables_built.fetch_add(1, Relaxed);
        self.tables_backward.fetch_add((direction == Direction::Backward).into(), Relaxed);
    }

    pub fn note_look_ups(&self, table: &Lookup<'_>, queries: usize) {
        if matches!(table, Lookup::Stored(_)) {
            self.note_stored(queries);
        }
    }

    pub fn note_stored(&self, queries: usize) {
        self.queries_stored.fetch_add(queries as u64, Relaxed);
    }

    pub fn read(&self) -> Stats {
        Stats {
            engines: Engine::ALL.iter().copied().filter(|&engine| self.has_used(engine)).collect(),
            tables_built: self.tables_built.load(Relaxed),
            tables_backward: self.tables_backward.load(Relaxed),
            queries_stored: self.queries_stored.load(Relaxed),
        }
    }
}
