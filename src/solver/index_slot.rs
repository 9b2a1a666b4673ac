//! A solver's index of all pairs, once it has one, and what it has learnt about building one.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, OnceLock};

use super::engines::QueryPool;
use crate::engine::index::{Index, IndexEngine};
use crate::engine::{Engine, Setup};

#[derive(Debug, Default)]
pub struct IndexSlot {
    pub ready: OnceLock<ReadyIndex>,
    /// Held by the thread that builds it.
    pub building: Mutex<()>,
    /// The likely time of a build, or `None` if the rule seems to have no small index.
    pub build_ns: OnceLock<Option<f64>>,
    /// The time that an index would have saved in all the batches so far.
    pub missed_savings_ns: AtomicU64,
    /// After `auto` has failed to build it, the savings at which it tries again.
    pub retry_at_ns: AtomicU64,
}

#[derive(Debug)]
pub struct ReadyIndex {
    pub index: Arc<Index>,
    pub pool: QueryPool,
}

impl ReadyIndex {
    pub fn new(index: Arc<Index>, setup: &Setup, is_stored: bool) -> Self {
        let engine = Box::new(IndexEngine::new(index.clone(), setup));
        let mut pool = QueryPool::of_queries(Engine::Index, engine, 0);
        pool.is_stored = is_stored;
        Self { index, pool }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.index.ancestry.nodes[..]) + self.index.labels.bytes().len()) as u64
    }
}
