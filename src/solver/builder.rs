//! Makes a solver from its settings.

use std::num::NonZero;
use std::sync::{Arc, Mutex};

use super::api::Solver;
use super::budget::{Budget, DEFAULT_MEMORY};
use super::cache::Cache;
use super::engines::Engines;
use super::index_slot::ReadyIndex;
use super::state::State;
use super::threads::Threads;
use crate::engine::{Engine, Setup};
use crate::error::{Error, Result};
use crate::game::{Counting, Rule};
use crate::simd::Simd;
use crate::store::{TableFile, TableSet};
use crate::tuning::Thresholds;

impl Solver {
    /// A solver that takes the cheapest engine for each batch, within 512 MiB. Takes constant time.
    ///
    /// # Errors
    ///
    /// None under today's engines, of which one serves any rule on any board.
    pub fn new(rule: &Rule) -> Result<Self> {
        Self::with_engine(rule, Engine::Auto, DEFAULT_MEMORY)
    }

    /// A solver that uses `engine`, and at most `memory` bytes beside the caller's slices.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the engine cannot serve the rule, and [`Error::Memory`] if it needs
    /// tables and one does not fit.
    ///
    /// ```
    /// use hideseek::{Engine, Rule, Solver};
    ///
    /// let rule = Rule::parse("+1,-1,*2,/2", 100_000)?;
    /// assert!(Solver::with_engine(&rule, Engine::Bfs, 64 << 20).is_ok());
    /// assert!(Solver::with_engine(&rule, Engine::Direct, 64 << 20).is_err());
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn with_engine(rule: &Rule, engine: Engine, memory: u64) -> Result<Self> {
        Self::builder(rule).engine(engine).memory(memory).build().map_err(Error::flattened)
    }

    /// Starts a solver with other settings.
    pub fn builder(rule: &Rule) -> SolverBuilder {
        SolverBuilder {
            rule: rule.clone(),
            engine: Engine::Auto,
            memory: DEFAULT_MEMORY,
            threads: None,
            modulus: None,
            tables: vec![],
            simd: Simd::detect(),
            thresholds: Thresholds::DEFAULT,
            keeps_tables: true,
            checks_costs: true,
        }
    }
}

/// Chooses a [`Solver`]'s engine, memory, threads, modulus and stored tables.
///
/// ```
/// use hideseek::{Query, Rule, Solver};
///
/// let rule = Rule::parse("+1,+2:2", 1_000)?;
/// let solver = Solver::builder(&rule).memory(64 << 20).modulo(1_000_000_007).build()?;
/// assert_eq!(solver.solve(Query::new(0, 1_000))?.ways(), Some(107_579_939));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SolverBuilder {
    rule: Rule,
    engine: Engine,
    memory: u64,
    threads: Option<NonZero<usize>>,
    modulus: Option<u64>,
    tables: Vec<Arc<TableFile>>,
    simd: Simd,
    thresholds: Thresholds,
    keeps_tables: bool,
    checks_costs: bool,
}

impl SolverBuilder {
    /// Uses only this engine. The default, [`Engine::Auto`], takes the cheapest for each batch.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The most memory that a call uses beside the caller's slices, in bytes. The default is 512 MiB.
    pub fn memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// Gives the solver a pool of its own, which starts when a batch first needs it. Without one,
    /// it uses the current [rayon] pool.
    pub fn threads(self, threads: NonZero<usize>) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Gives every count of ways as its remainder under `modulus`, however large the count. The
    /// modulus is from 2 to 2^63 - 1, and need not be prime.
    pub fn modulo(self, modulus: u64) -> Self {
        Self { modulus: Some(modulus), ..self }
    }

    /// Looks answers up in `file` where it has their source. Of several files, the first counts.
    /// A file with an index has every source.
    pub fn stored_tables(mut self, file: impl Into<Arc<TableFile>>) -> Self {
        self.tables.push(file.into());
        self
    }

    /// For comparing one instruction set with another.
    #[doc(hidden)]
    pub fn instruction_set(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// For making small boards reach the paths that large ones take.
    #[doc(hidden)]
    pub fn thresholds(self, thresholds: Thresholds) -> Self {
        Self { thresholds, ..self }
    }

    /// The same settings under another rule.
    #[cfg(feature = "lab")]
    pub(crate) fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// The same settings without the stored tables.
    #[cfg(feature = "lab")]
    pub(crate) fn computing_all(self) -> Self {
        Self { tables: vec![], ..self }
    }

    /// For a solver that gets one batch, and so has no use for a cache.
    #[cfg(feature = "lab")]
    pub(crate) fn for_one_batch(self) -> Self {
        Self { keeps_tables: false, ..self }
    }

    /// Has a batch give a cost of 2^63 or more as a saturated answer, and not fail.
    #[cfg(feature = "lab")]
    pub(crate) fn saturating_costs(self) -> Self {
        Self { checks_costs: false, ..self }
    }

    /// Makes the solver. No table or index is built yet.
    ///
    /// # Errors
    ///
    /// - [`Error::Setting`] if the engine cannot serve the rule.
    /// - [`Error::Memory`] if it builds tables and one does not fit.
    /// - [`Error::Usage`] for a modulus out of range.
    /// - [`Error::Data`] for stored tables of another rule.
    pub fn build(self) -> Result<Solver> {
        let threads = self.threads.map_or(Threads::Current, |count| Threads::private(count.get()));
        let budget = Budget { total: self.memory, threads: threads.count() };
        let setup = self.setup(budget.one_table(), budget.shared())?;
        let engines = Engines::new(self.engine, &setup, budget)?;
        let stored = TableSet::new(self.tables, &self.rule, setup.counting)?;
        let stored_index = stored.index.clone();
        let state = State {
            engines,
            cache: Cache::new(stored),
            index: Default::default(),
            choice: self.engine,
            width: self.rule.width(),
            checks_costs: self.checks_costs && self.rule.costs_may_overflow(),
            keeps_tables: self.keeps_tables,
            setup,
            budget,
            threads,
            large_search: Mutex::new(()),
            counters: Default::default(),
        };
        if let Some(index) = stored_index {
            state.use_index(ReadyIndex::new(index, &state.setup, true));
        }
        Ok(Solver { state: Arc::new(state) })
    }

    pub(super) fn setup(&self, table_bytes: u64, shared_bytes: u64) -> Result<Setup> {
        let counting = match self.modulus {
            None => Counting::Exact,
            Some(modulus @ 2..0x8000_0000_0000_0000) => Counting::Modulo(modulus),
            Some(modulus) => {
                let problem = format!("a modulus is from 2 to 2^63 - 1, and {modulus} is not");
                return Err(Error::Usage(problem));
            }
        };
        let (rule, shape) = (self.rule.clone(), self.rule.shape());
        let Self { simd, thresholds, .. } = *self;
        Ok(Setup { rule, shape, counting, simd, thresholds, table_bytes, shared_bytes })
    }
}
