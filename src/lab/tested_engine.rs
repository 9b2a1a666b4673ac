//! An engine or the stored tables, as `verify` compares them with the plain search.

use std::num::NonZero;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::{Answer, Pair, Positions};
use crate::simd::Simd;
use crate::solver::{SearchAhead, Solver, SolverBuilder, TableBuilder};

/// An engine with one instruction set, or the stored tables. A clone is for another thread.
#[derive(Clone)]
pub struct TestedEngine {
    pub name: String,
    /// Whether the engine is too slow to be given every target.
    pub is_sampled: bool,
    solver: Solver,
    method: Method,
}

#[derive(Clone)]
enum Method {
    PerQuery,
    Tables(Box<TableBuilder>),
    /// Tables that are searched from many sources at once.
    MultiSource(Box<TableBuilder>),
    /// Looks up stored tables, which have only these sources.
    Stored(Positions),
}

impl TestedEngine {
    /// The engine `choice`, or under `Auto` every engine that serves the rule, with every instruction set.
    ///
    /// Under `Auto` a slow engine or the index gets only a sample. If the verification is `of_stored` tables, so
    /// does any that answers query by query, unless its time is constant.
    pub fn all(settings: &SolverBuilder, choice: Engine, of_stored: bool) -> Result<Vec<Self>> {
        // Each thread of a verification works on a source of its own.
        let settings =
            settings.clone().computing_all().saturating_costs().threads(NonZero::<usize>::MIN);
        settings.clone().engine(choice).build()?;
        let (mut tested, mut sampled) = (vec![], vec![]);
        for (index, simd) in Simd::available().into_iter().enumerate() {
            for &engine in Engine::ALL {
                let is_chosen = choice == Engine::Auto || choice == engine;
                let settings = settings.clone().engine(engine).instruction_set(simd);
                let Some(solver) = settings.build().ok().filter(|_| is_chosen) else { continue };
                // Unless it is named, the index is left out where it would take most of the time.
                if engine == Engine::Index {
                    if choice == Engine::Auto && (of_stored || !solver.has_modest_index()) {
                        continue;
                    }
                    match solver.index(&()) {
                        Err(error) if choice == engine => return Err(error),
                        Err(_) => continue,
                        Ok(_) => {}
                    }
                }
                // An engine without vector code is the same under every instruction set.
                if index == 0 || engine.has_vector_code() {
                    let is_slow = solver.has_costly_queries()
                        || of_stored && solver.searches()
                        || engine == Engine::Index;
                    let is_sampled = choice == Engine::Auto && is_slow;
                    let list = if is_sampled { &mut sampled } else { &mut tested };
                    list.push(Self::new(solver.clone(), engine, simd, is_sampled));
                }
                if solver.search_ahead().is_some() {
                    let name = format!("{engine} from many sources ({})", simd.name());
                    let method = Method::MultiSource(solver.table_builder()?.into());
                    tested.push(Self { name, is_sampled: false, solver, method });
                }
            }
        }
        tested.extend(sampled);
        Ok(tested)
    }

    fn new(solver: Solver, engine: Engine, simd: Simd, is_sampled: bool) -> Self {
        let name = match (engine.has_vector_code(), is_sampled) {
            (true, false) => format!("{engine} ({})", simd.name()),
            (true, true) => format!("{engine} ({}, a sample)", simd.name()),
            (false, true) => format!("{engine} (a sample)"),
            (false, false) => engine.to_string(),
        };
        let method =
            solver.table_builder().map_or(Method::PerQuery, |tables| Method::Tables(tables.into()));
        Self { name, is_sampled, solver, method }
    }

    /// The tables of `settings`, which have these `sources`.
    pub fn stored(settings: &SolverBuilder, sources: &Positions) -> Result<Self> {
        let (solver, method) =
            (settings.clone().saturating_costs().build()?, Method::Stored(sources.clone()));
        Ok(Self { name: "stored tables".into(), is_sampled: false, solver, method })
    }

    /// Whether it can answer the queries from `source`.
    pub fn serves(&self, source: u64) -> bool {
        match &self.method {
            Method::Stored(sources) => sources.contains(source),
            Method::PerQuery | Method::Tables(_) | Method::MultiSource(_) => true,
        }
    }

    /// Whether it is there to test the search from many sources.
    pub fn is_multi_source(&self) -> bool {
        matches!(self.method, Method::MultiSource(_))
    }

    /// Searches from all of `sources` at once, if that is its method.
    pub fn search_ahead(&self, sources: &[u64]) -> Option<SearchAhead> {
        let mut ahead = self.solver.search_ahead().filter(|_| self.is_multi_source())?;
        ahead.search(sources);
        Some(ahead)
    }

    /// Answers `queries` from `source`. A cost that overflows is saturated, and no error.
    pub fn solve(
        &mut self,
        source: u64,
        queries: &[Pair<u64>],
        ahead: Option<&SearchAhead>,
    ) -> Result<Vec<Answer>> {
        if let Method::Tables(builder) | Method::MultiSource(builder) = &mut self.method {
            let mut slots = queries.to_vec();
            builder.build_or_copy(source, ahead)?.look_up(&mut slots);
            return Ok(slots.into_iter().map(Answer::from_pair).collect());
        }
        let mut answers = vec![Answer::default(); queries.len()];
        self.solver.solve_batch(queries, &mut answers[..], &()).map_err(Error::flattened)?;
        Ok(answers)
    }
}
