//! An engine or the stored tables, as `verify` compares them with the plain search.

use std::num::NonZero;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::{Answer, Pair, Positions};
use crate::simd::Simd;
use crate::solver::{Solver, SolverBuilder, TableBuilder};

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
    /// Looks up stored tables, which have only these sources.
    Stored(Positions),
}

impl TestedEngine {
    /// The engine `choice`, or under `Auto` every engine that serves the rule, with every instruction set.
    pub fn all(settings: &SolverBuilder, choice: Engine) -> Result<Vec<Self>> {
        // Each thread of a verification works on a source of its own.
        let settings =
            settings.clone().computing_all().saturating_costs().threads(NonZero::<usize>::MIN);
        settings.clone().engine(choice).build()?;
        let mut tested = vec![];
        for (index, simd) in Simd::available().into_iter().enumerate() {
            for &engine in Engine::ALL {
                let is_chosen = choice == Engine::Auto || choice == engine;
                // An engine without vector code is the same under every instruction set.
                let is_repeat = index > 0 && !engine.has_vector_code();
                if is_chosen
                    && !is_repeat
                    && let Ok(solver) =
                        settings.clone().engine(engine).instruction_set(simd).build()
                {
                    tested.push(Self::new(solver, engine, simd, choice == Engine::Auto));
                }
            }
        }
        tested.sort_by_key(|engine| engine.is_sampled);
        Ok(tested)
    }

    fn new(solver: Solver, engine: Engine, simd: Simd, may_sample: bool) -> Self {
        let is_sampled = may_sample && solver.has_costly_queries();
        let name = match (engine.has_vector_code(), is_sampled) {
            (true, _) => format!("{engine} ({})", simd.name()),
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
            Method::PerQuery | Method::Tables(_) => true,
        }
    }

    /// Answers `queries` from `source`. A cost that overflows is saturated, and no error.
    pub fn solve(&mut self, source: u64, queries: &[Pair<u64>]) -> Result<Vec<Answer>> {
        if let Method::Tables(builder) = &mut self.method {
            let mut slots = queries.to_vec();
            builder.build(source)?.look_up(&mut slots);
            return Ok(slots.into_iter().map(Answer::from_pair).collect());
        }
        let mut answers = vec![Answer::default(); queries.len()];
        self.solver.solve_batch(queries, &mut answers[..], &()).map_err(Error::flattened)?;
        Ok(answers)
    }
}
