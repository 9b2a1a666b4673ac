//! Chooses a solver's engines, and lends them to its threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use super::budget::Budget;
use crate::engine::{AnyEngine, Engine, QueryCost, QueryEngine, Setup, TableCost, TableEngine};
use crate::error::{Error, Remedy, Result};
use crate::game::Counting;
use crate::sync::lock;

pub type QueryPool = Pool<dyn QueryEngine, QueryCost>;
pub type TablePool = Pool<dyn TableEngine, TableCost>;

/// At most one engine of each kind, and at least one in all.
#[derive(Debug, Default)]
pub struct Engines {
    pub query: Option<QueryPool>,
    pub table: Option<TablePool>,
    /// Whether an index may be built.
    pub has_index: bool,
}

impl Engines {
    /// Under `Auto`, the cheapest of each kind. Any other `choice` is refused unless it can serve.
    pub fn new(choice: Engine, setup: &Setup, budget: Budget) -> Result<Self> {
        let mut engines = Self::default();
        if choice == Engine::Auto {
            for (name, engine) in serving(setup) {
                engines.offer(name, engine, budget);
            }
            // No index is quicker than an engine of constant cost.
            engines.has_index &= !engines.query.as_ref().is_some_and(|pool| pool.cost.is_constant);
            return Ok(engines);
        }
        let engine = choice
            .set_up(setup)
            .map_err(|error| error.with_memory_remedy(|| use_no_table(setup, budget)))?;
        let Some(engine) = engine else {
            return Err(Error::setting(does_not_serve(choice, setup), use_other(setup, budget)));
        };
        engines.offer(choice, engine, budget);
        Ok(engines)
    }

    pub fn names(&self) -> Vec<Engine> {
        let query = self.query.iter().map(|pool| pool.name);
        let table = self.table.iter().map(|pool| pool.name);
        query.chain(table).chain(self.has_index.then_some(Engine::Index)).collect()
    }

    /// Takes `engine` if it is the cheapest of its kind so far.
    fn offer(&mut self, name: Engine, engine: AnyEngine, budget: Budget) {
        match engine {
            AnyEngine::Query(engine) => {
                let cost = engine.cost();
                if self.query.as_ref().is_none_or(|other| cost.query_ns < other.cost.query_ns) {
                    // An engine of constant cost has no scratch memory worth keeping.
                    let max_idle = if cost.is_constant { 0 } else { budget.threads };
                    self.query = Some(QueryPool::of_queries(name, engine, max_idle));
                }
            }
            AnyEngine::Table(engine) => {
                let cost = engine.cost();
                if self.table.as_ref().is_none_or(|other| cost.table_ns < other.cost.table_ns) {
                    let max_idle = budget.builders(cost.builder_bytes);
                    let pool = Pool::new(name, engine, cost, |engine| engine.fork(), max_idle);
                    self.table = Some(pool);
                }
            }
            AnyEngine::Index => self.has_index = true,
        }
    }
}

/// The advice to use one of the engines that are sure to serve the rule.
pub fn use_other(setup: &Setup, budget: Budget) -> Remedy {
    let sure = Engines {
        has_index: false,
        ..Engines::new(Engine::Auto, setup, budget).unwrap_or_default()
    };
    Remedy::UseEngine(sure.names().into_iter().map(Engine::name).collect())
}

/// The advice to use the engine that needs the least memory.
pub fn use_no_table(setup: &Setup, budget: Budget) -> Remedy {
    let query = Engines::new(Engine::Auto, setup, budget).unwrap_or_default().query;
    Remedy::UseEngine(query.iter().map(|pool| pool.name.name()).collect())
}

/// The cheapest table engine that `choice` allows, or the reason why there is none.
pub fn table_engine(choice: Engine, setup: &Setup) -> Result<Box<dyn TableEngine>> {
    let (mut engines, mut refusal) = (vec![], None);
    for &name in Engine::ALL.iter().filter(|&&name| choice == Engine::Auto || choice == name) {
        match name.set_up(setup) {
            Ok(Some(AnyEngine::Table(engine))) => engines.push(engine),
            Ok(_) => {}
            Err(error) => refusal = Some(error),
        }
    }
    let cheapest = engines.into_iter().min_by_key(|engine| engine.cost().table_ns as u64);
    cheapest.ok_or_else(|| refusal.unwrap_or_else(|| builds_no_tables(choice, setup)))
}

/// Every engine that serves the rule within the memory.
fn serving(setup: &Setup) -> impl Iterator<Item = (Engine, AnyEngine)> {
    Engine::ALL.iter().filter_map(|&name| Some((name, name.set_up(setup).ok()??)))
}

fn does_not_serve(choice: Engine, setup: &Setup) -> String {
    let (serves, rule) = (choice.serves(), setup.rule.brief());
    match choice.set_up(&Setup { counting: Counting::Exact, ..setup.clone() }) {
        Ok(Some(_)) => {
            format!("the {choice} engine serves {rule} only with exact counts, not under a modulus")
        }
        _ => format!("the {choice} engine serves only {serves}, not {rule}"),
    }
}

fn builds_no_tables(choice: Engine, setup: &Setup) -> Error {
    let mut others = vec![Engine::Auto.name()];
    for (name, engine) in serving(setup) {
        if matches!(engine, AnyEngine::Table(_)) {
            others.push(name.name());
        }
    }
    Error::setting(format!("the {choice} engine builds no tables"), Remedy::UseEngine(others))
}

/// The forks of one engine. They wait here between uses, so that their memory is reused.
#[derive(Debug)]
pub struct Pool<E: ?Sized, C> {
    pub name: Engine,
    pub cost: C,
    /// Whether it reads its answers from a file.
    pub is_stored: bool,
    original: Box<E>,
    fork: fn(&E) -> Box<E>,
    /// Whether a thread should rather make a new fork than wait for the lock of `idle`.
    is_quick_to_fork: bool,
    idle: Mutex<Vec<Box<E>>>,
    max_idle: usize,
    is_retired: AtomicBool,
}

impl QueryPool {
    /// A pool that keeps up to `max_idle` forks of `engine`.
    pub fn of_queries(name: Engine, engine: Box<dyn QueryEngine>, max_idle: usize) -> Self {
        let cost = engine.cost();
        let pool = Self::new(name, engine, cost, |engine| engine.fork(), max_idle);
        Self { is_quick_to_fork: true, ..pool }
    }
}

impl<E: ?Sized, C> Pool<E, C> {
    fn new(
        name: Engine,
        original: Box<E>,
        cost: C,
        fork: fn(&E) -> Box<E>,
        max_idle: usize,
    ) -> Self {
        let (idle, is_retired) = Default::default();
        Self {
            name,
            cost,
            is_stored: false,
            original,
            fork,
            is_quick_to_fork: false,
            idle,
            max_idle,
            is_retired,
        }
    }

    /// The engine that the others are forked from.
    pub fn original(&self) -> &E {
        &self.original
    }

    /// Lends a fork to the calling thread.
    pub fn lease(&self) -> Lease<'_, E, C> {
        Lease { pool: self, engine: None }
    }

    /// Frees the idle forks, and marks the engine as not to be used again.
    pub fn retire(&self) {
        self.is_retired.store(true, Relaxed);
        lock(&self.idle).clear();
    }

    pub fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    fn idle(&self) -> Option<MutexGuard<'_, Vec<Box<E>>>> {
        if self.max_idle == 0 || self.is_retired() {
            return None;
        }
        if self.is_quick_to_fork { self.idle.try_lock().ok() } else { Some(lock(&self.idle)) }
    }
}

/// One thread's fork of an engine. It is taken from the pool on first use, and goes back when the
/// lease is dropped. The fork that went back last is the next to be taken.
pub struct Lease<'a, E: ?Sized, C> {
    pub pool: &'a Pool<E, C>,
    engine: Option<Box<E>>,
}

impl<E: ?Sized, C> Lease<'_, E, C> {
    #[inline]
    pub fn engine(&mut self) -> &mut E {
        let pool = self.pool;
        self.engine.get_or_insert_with(|| {
            let idle = pool.idle().and_then(|mut idle| idle.pop());
            idle.unwrap_or_else(|| (pool.fork)(&pool.original))
        })
    }

    /// Frees the fork, so that it does not go back to the pool.
    pub fn discard(&mut self) {
        self.engine = None;
    }
}

impl<E: ?Sized, C> Drop for Lease<'_, E, C> {
    #[inline]
    fn drop(&mut self) {
        if let Some(engine) = self.engine.take()
            && !std::thread::panicking()
            && let Some(mut idle) = self.pool.idle()
            && idle.len() < self.pool.max_idle
        {
            idle.push(engine);
        }
    }
}
