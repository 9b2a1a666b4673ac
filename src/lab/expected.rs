//! The answers that timed runs are held to.
//!
//! The plain search is too slow for a hundred thousand sources. So all rows are answered by portable
//! code, under the classic moves by a path that no timed run takes. Those of a few sources are also
//! answered by the plain search.

use super::reference::PlainSearch;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::{Answer, Move, Pair, Rule, Word};
use crate::simd::Simd;
use crate::solver::{Solver, SolverBuilder};

/// The plain search gets this many cells in all, which is five default tables.
const PLAIN_CELLS: u64 = 1 << 19;
const MAX_PLAIN_SOURCES: u64 = 5;

/// The right answers to `queries`, under the rule and the modulus of `settings`.
pub fn expected_answers<W: Word>(
    settings: &SolverBuilder,
    queries: &[Pair<W>],
) -> Result<Vec<Pair<W>>> {
    let settings =
        settings.clone().computing_all().engine(Engine::Auto).instruction_set(Simd::Portable);
    let solver = settings.clone().build()?;
    let (rule, board) = (solver.rule(), solver.rule().board());
    let mut answers = vec![Answer::default(); queries.len()];
    let doubled =
        Rule::new_on(rule.moves().iter().map(|step| Move::new(step.op, 2)), board.clone());
    match doubled.ok().filter(|doubled| rule.shape().is_classic() && !doubled.costs_may_overflow())
    {
        // With every cost doubled the routes are the same, but the rule is no longer the classic one.
        Some(doubled) => {
            solve(&settings.rule(doubled).build()?, queries, &mut answers)?;
            answers.iter_mut().for_each(|answer| answer.steps /= 2);
        }
        None => solve(&solver, queries, &mut answers)?,
    }

    let sources = (PLAIN_CELLS / board.cells()).min(MAX_PLAIN_SOURCES) as usize;
    for &[source, _] in queries.iter().take(sources) {
        let plain = PlainSearch { rule, modulus: solver.modulus() }.everywhere(source.into())?;
        for (&[n, k], &answer) in queries.iter().zip(&answers) {
            if n == source && answer != plain[(k.into() - board.min()) as usize] {
                let problem =
                    format!("the engines and the plain search disagree from {n:?} to {k:?}");
                return Err(Error::data(rule.brief(), problem));
            }
        }
    }
    Ok(answers.into_iter().map(Answer::to_pair).collect())
}

fn solve<W: Word>(solver: &Solver, queries: &[Pair<W>], answers: &mut [Answer]) -> Result<()> {
    solver.solve_batch(queries, answers, &()).map_err(Error::flattened)
}
