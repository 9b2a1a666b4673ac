//! Holds engines to expected answers.

use hideseek::internals::Simd;
use hideseek::{Engine, Rule, Solver};

use crate::naive::{self, Truth};

/// `meet` takes microseconds a query, so it gets only this many of a batch, evenly spaced.
const MEET_QUERIES: usize = 150;

/// The index is tested on boards of up to this many cells, where every rule has one. Larger boards
/// have tests of their own.
const INDEX_CELLS: u64 = 400;

pub fn solve(solver: &Solver, queries: &[[u64; 2]]) -> Vec<Truth> {
    let mut answers = vec![[0i64; 2]; queries.len()];
    if let Err(error) = solver.solve_batch(queries, &mut answers[..], &()) {
        panic!("{}: {error}", solver.rule());
    }
    answers.into_iter().map(|answer| answer.map(i128::from)).collect()
}

/// Some queries under one rule, with their true answers.
pub struct Case {
    pub rule: Rule,
    pub modulus: Option<u64>,
    pub queries: Vec<[u64; 2]>,
    pub expected: Vec<Truth>,
}

impl Case {
    /// From each of `sources` to every cell, by the naive judge.
    pub fn from_sources(
        rule: &Rule,
        modulus: Option<u64>,
        sources: impl IntoIterator<Item = u64>,
    ) -> Self {
        let (mut queries, mut expected) = (vec![], vec![]);
        for n in sources {
            queries.extend((rule.board().min()..=rule.max()).map(|k| [n, k]));
            expected.extend(naive::table_modulo(rule, n, modulus));
        }
        Self { rule: rule.clone(), modulus, queries, expected }
    }

    pub fn solver(&self, engine: Engine, simd: Simd) -> hideseek::Result<Solver> {
        let builder = Solver::builder(&self.rule).engine(engine).instruction_set(simd);
        self.modulus.into_iter().fold(builder, |builder, modulus| builder.modulo(modulus)).build()
    }

    /// Each of `required` must serve the rule. It must then agree, and so must any other that does.
    #[track_caller]
    pub fn assert_served_by(&self, required: &[Engine]) {
        for &engine in [Engine::Auto].iter().chain(Engine::ALL) {
            if engine == Engine::Index && self.rule.board().cells() > INDEX_CELLS {
                continue;
            }
            for simd in
                Simd::available().into_iter().take(if engine.has_vector_code() { 2 } else { 1 })
            {
                match self.solver(engine, simd) {
                    Ok(solver) => self.assert_agrees(&solver, engine),
                    Err(error) => assert!(!required.contains(&engine), "{error}"),
                }
            }
        }
    }

    #[track_caller]
    pub fn assert_agrees(&self, solver: &Solver, engine: Engine) {
        let spacing = if engine == Engine::Meet { self.queries.len() / MEET_QUERIES } else { 0 };
        let rows: Vec<usize> = (0..self.queries.len()).step_by(spacing | 1).collect();
        let queries: Vec<_> = rows.iter().map(|&row| self.queries[row]).collect();
        for (&row, answer) in rows.iter().zip(solve(solver, &queries)) {
            let (rule, modulus, query) = (&self.rule, self.modulus, self.queries[row]);
            assert_eq!(answer, self.expected[row], "{rule}, {modulus:?}, {engine}, {query:?}");
        }
    }
}
