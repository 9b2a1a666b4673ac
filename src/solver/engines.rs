//! The engines that one solver may use: at most one that answers query by query, and at most one
//! that builds tables.

use std::sync::{Mutex, MutexGuard};

use crate::engine::{Backend, Cost, Engine, QueryCost, Setup, TableCost, Worker};
use crate::error::{Error, Remedy, Result};
use crate::game::Counting;
use crate::sync::lock;

#[derive(Debug)]
pub struct Engines {
    pub per_query: Option<Candidate<QueryCost>>,
    pub tables: Option<Candidate<TableCost>>,
}

/// An engine that serves the rule.
#[derive(Debug)]
pub struct Candidate<C> {
    pub engine: Engine,
    pub cost: C,
    backend: Box<dyn Backend>,
    /// Workers between uses, with their memory.
    idle: Mutex<Vec<Box<dyn Worker>>>,
}

impl Engines {
    /// Under `Auto`, the cheapest of each kind. Any other `choice` is refused unless it can serve.
    pub fn new(choice: Engine, setup: &Setup) -> Result<Self> {
        let mut engines = Self { per_query: None, tables: None };
        if choice == Engine::Auto {
            for (engine, backend) in serving(setup) {
                engines.offer(engine, backend);
            }
            return Ok(engines);
        }
        match choice.backend(setup) {
            Ok(Some(backend)) => engines.offer(choice, backend),
            Ok(None) => {
                let (serves, rule) = (choice.serves(), setup.rule.brief());
                let exact = Setup { counting: Counting::Exact, ..setup.clone() };
                let problem = match choice.backend(&exact) {
                    Ok(Some(_)) => format!(
                        "the {choice} engine serves {rule} only with exact counts, not under a modulus"
                    ),
                    _ => format!("the {choice} engine serves only {serves}, not {rule}"),
                };
                let others = Self::new(Engine::Auto, setup)?.names().into_iter().map(Engine::name);
                return Err(Error::setting(problem, Remedy::UseEngine(others.collect())));
            }
            Err(Error::Memory { what, needed, available, .. }) => {
                let others =
                    Self::new(Engine::Auto, setup)?.per_query.map(|other| other.engine.name());
                let remedy = Remedy::UseEngine(others.into_iter().collect());
                return Err(Error::memory(what, needed, available, remedy));
            }
            Err(error) => return Err(error),
        }
        Ok(engines)
    }

    /// The cheapest table engine that `choice` allows, or the reason why there is none.
    pub fn for_tables(choice: Engine, setup: &Setup) -> Result<Candidate<TableCost>> {
        let (mut engines, mut refusal) = (Self { per_query: None, tables: None }, None);
        for &engine in
            Engine::ALL.iter().filter(|&&engine| [Engine::Auto, engine].contains(&choice))
        {
            match engine.backend(setup) {
                Ok(backend) => {
                    backend.into_iter().for_each(|backend| engines.offer(engine, backend))
                }
                Err(error) => refusal = Some(error),
            }
        }
        match (engines.tables, refusal) {
            (Some(tables), _) => Ok(tables),
            (None, Some(refusal)) => Err(refusal),
            (None, None) => {
                Self::new(choice, setup)?;
                let builds_tables = |(_, backend): &(_, Box<dyn Backend>)| {
                    matches!(backend.cost(), Cost::PerTable(_))
                };
                let others = serving(setup).filter(builds_tables).map(|(engine, _)| engine.name());
                let others = [Engine::Auto.name()].into_iter().chain(others).collect();
                let problem = format!("the {choice} engine builds no tables");
                Err(Error::setting(problem, Remedy::UseEngine(others)))
            }
        }
    }

    pub fn names(&self) -> Vec<Engine> {
        let per_query = self.per_query.iter().map(|candidate| candidate.engine);
        per_query.chain(self.tables.iter().map(|candidate| candidate.engine)).collect()
    }

    fn offer(&mut self, engine: Engine, backend: Box<dyn Backend>) {
        match backend.cost() {
            Cost::PerQuery(cost) => {
                if self.per_query.as_ref().is_none_or(|other| cost.query_ns < other.cost.query_ns) {
                    self.per_query = Some(Candidate::new(engine, cost, backend));
                }
            }
            Cost::PerTable(cost) => {
                if self.tables.as_ref().is_none_or(|other| cost.table_ns < other.cost.table_ns) {
                    self.tables = Some(Candidate::new(engine, cost, backend));
                }
            }
        }
    }
}

/// Every engine that serves the rule within the memory.
fn serving(setup: &Setup) -> impl Iterator<Item = (Engine, Box<dyn Backend>)> {
    Engine::ALL.iter().filter_map(|&engine| Some((engine, engine.backend(setup).ok()??)))
}

impl<C> Candidate<C> {
    fn new(engine: Engine, cost: C, backend: Box<dyn Backend>) -> Self {
        Self { engine, cost, backend, idle: Mutex::default() }
    }
}

/// These workers are quick to make, so no thread waits for another to get or return one.
impl Candidate<QueryCost> {
    pub fn take_worker(&self) -> Box<dyn Worker> {
        let idle = self.idle_workers().and_then(|mut idle| idle.pop());
        idle.unwrap_or_else(|| self.backend.worker())
    }

    /// Keeps `worker` for later, unless `max_idle` are kept already.
    pub fn return_worker(&self, worker: Box<dyn Worker>, max_idle: usize) {
        if let Some(mut idle) = self.idle_workers().filter(|idle| idle.len() < max_idle) {
            idle.push(worker);
        }
    }

    /// An engine of constant cost has no memory worth keeping.
    fn idle_workers(&self) -> Option<MutexGuard<'_, Vec<Box<dyn Worker>>>> {
        if self.cost.is_constant { None } else { self.idle.try_lock().ok() }
    }
}

impl Candidate<TableCost> {
    pub fn take_worker(&self) -> Box<dyn Worker> {
        let idle = lock(&self.idle).pop();
        idle.unwrap_or_else(|| self.backend.worker())
    }

    /// Keeps `worker` with its table for later, unless `max_idle` are kept already.
    pub fn return_worker(&self, worker: Box<dyn Worker>, max_idle: usize) {
        let mut idle = lock(&self.idle);
        if idle.len() < max_idle {
            idle.push(worker);
        }
    }

    pub fn drop_idle_workers(&self) {
        lock(&self.idle).clear();
    }
}
