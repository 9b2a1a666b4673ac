//! One thing that `verify` holds against the plain search.

use std::num::NonZero;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::{Answer, Pair, Positions, Word};
use crate::simd::Simd;
use crate::solver::{Solver, SolverBuilder, TableBuilder};

/// An engine with one instruction set, or the stored tables. A clone is for another thread.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    /// Whether it is too slow to be given every target.
    pub is_sampled: bool,
    solver: Solver,
    method: Method,
}

#[derive(Clone)]
enum Method {
    PerQuery,
    Tables(Box<TableBuilder>),
    /// From these sources only.
    Stored(Positions),
}

impl Contender {
    /// `choice`, or under `Auto` every engine that serves the rule, with every instruction set.
    pub fn engines(settings: &SolverBuilder, choice: Engine) -> Result<Vec<Self>> {
        // Each thread of a verification works on a source of its own.
        let settings =
            settings.clone().computing_all().saturating_costs().threads(NonZero::<usize>::MIN);
        settings.clone().engine(choice).build()?;
        let mut contenders = vec![];
        for (index, simd) in Simd::available().into_iter().enumerate() {
            for &engine in Engine::ALL {
                let is_chosen = choice == Engine::Auto || choice == engine;
                let solver = settings.clone().engine(engine).instruction_set(simd).build();
                if let (true, Ok(solver)) =
                    (is_chosen && (index == 0 || engine.has_vector_code()), solver)
                {
                    contenders.push(Self::engine(solver, engine, simd, choice == Engine::Auto));
                }
            }
        }
        contenders.sort_by_key(|contender| contender.is_sampled);
        Ok(contenders)
    }

    fn engine(solver: Solver, engine: Engine, simd: Simd, may_sample: bool) -> Self {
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

    /// Answers queries from `source`, with a cost that overflows left saturated. Returns false if
    /// that source is not its business.
    pub fn solve<W: Word>(
        &mut self,
        source: u64,
        queries: &[Pair<W>],
        answers: &mut [Pair<W>],
    ) -> Result<bool> {
        match &mut self.method {
            Method::Stored(sources) if !sources.contains(source) => return Ok(false),
            Method::Tables(builder) => {
                answers.copy_from_slice(queries);
                builder.build(source)?.look_up(answers);
            }
            Method::Stored(_) | Method::PerQuery => {
                let mut wide = vec![Answer::default(); queries.len()];
                self.solver.solve_batch(queries, &mut wide[..], &()).map_err(Error::flattened)?;
                for (answer, wide) in answers.iter_mut().zip(wide) {
                    *answer = wide.to_pair();
                }
            }
        }
        Ok(true)
    }
}
