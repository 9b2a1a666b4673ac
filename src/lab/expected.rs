//! The answers that timed runs must give.
//!
//! The plain search is too slow for a hundred thousand sources. So portable code answers all the
//! rows, and the plain search checks those of a few sources. Under the classic moves, that code
//! takes a path that no timed run takes.

use super::batch::solve_all;
use super::reference::PlainSearch;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::{Answer, Move, Pair, Rule};
use crate::simd::Simd;
use crate::solver::SolverBuilder;

/// The plain search gets this many cells in all, which is five default tables.
const PLAIN_CELLS: u64 = 1 << 19;
const MAX_PLAIN_SOURCES: u64 = 5;

/// The right answers to `queries`, under the rule and the modulus of `settings`.
pub fn expected_answers(settings: &SolverBuilder, queries: &[Pair<u64>]) -> Result<Vec<Pair<i64>>> {
    let settings =
        settings.clone().computing_all().engine(Engine::Auto).instruction_set(Simd::Portable);
    let solver = settings.clone().build()?;
    let (rule, board) = (solver.rule(), solver.rule().board());
    let answers = if let Some(doubled) = classic_with_doubled_costs(rule) {
        let answers = solve_all(&settings.rule(doubled).build()?, queries, &())?;
        answers.into_iter().map(|[steps, ways]| [steps / 2, ways]).collect()
    } else {
        solve_all(&solver, queries, &())?
    };

    let sources = (PLAIN_CELLS / board.cells()).min(MAX_PLAIN_SOURCES) as usize;
    for &[source, _] in queries.iter().take(sources) {
        let plain = PlainSearch { rule, modulus: solver.modulus() }.everywhere(source)?;
        for (&[n, k], &answer) in queries.iter().zip(&answers) {
            let answer = Answer::from_pair(answer.map(i64::cast_unsigned));
            if n == source && answer != plain[(k - board.min()) as usize] {
                let problem = format!("the engines and the plain search disagree from {n} to {k}");
                return Err(Error::data(rule.brief(), problem));
            }
        }
    }
    Ok(answers)
}

/// With every cost doubled the routes are the same, but the classic kernel no longer serves them.
fn classic_with_doubled_costs(rule: &Rule) -> Option<Rule> {
    let moves = rule.moves().iter().map(|step| Move::new(step.op, 2));
    let doubled = Rule::new_on(moves, rule.board().clone()).ok()?;
    (rule.shape().is_classic() && !doubled.costs_may_overflow()).then_some(doubled)
}
