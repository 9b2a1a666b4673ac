//! The answers that timed runs are held to.
//!
//! The plain search is too slow for a hundred thousand sources. So all rows are answered by the
//! general recurrence, or else by `bfs`, and those of a few sources by the plain search as well.

use super::reference;
use crate::engine::{Direct, Engine, NoStoredTables, Plan, Recurrence};
use crate::error::{Error, Result};
use crate::game::{Answer, Pair, Query, Rule, Word};
use crate::simd::Simd;

/// The plain search gets this many cells in all, which is five default tables.
const PLAIN_CELLS: u64 = 1 << 19;

/// The right answers to `queries`.
pub fn expected_answers<W: Word>(
    rule: &Rule,
    queries: &[Pair<W>],
    memory: u64,
) -> Result<Vec<Pair<W>>> {
    let threads = rayon::current_num_threads();
    let mut plan = Plan::new(rule, Engine::Auto, Simd::Portable, memory, threads)?;
    if let Some(recurrence) = Recurrence::new(rule, memory / threads as u64) {
        (plan.direct, plan.method) = (Some(Direct::General(recurrence)), None);
    }
    let mut answers = queries.to_vec();
    plan.solve(&NoStoredTables, queries, &mut answers)?;

    let rows = || {
        queries
            .iter()
            .zip(&answers)
            .map(|(&[n, k], &answer)| (Query::new(n.into(), k.into()), Answer::from_pair(answer)))
    };
    rows().try_for_each(|(query, answer)| answer.checked(query).map(drop))?;
    for (Query { n: source, .. }, _) in
        rows().take((PLAIN_CELLS / (rule.max() + 1)).min(5) as usize)
    {
        let plain = reference::answers_from(rule, source);
        if let Some((query, _)) =
            rows().find(|&(query, answer)| query.n == source && answer != plain[query.k as usize])
        {
            let problem = format!(
                "the engines and the plain search disagree from {} to {}",
                query.n, query.k
            );
            return Err(Error::data(rule, problem));
        }
    }
    Ok(answers)
}
