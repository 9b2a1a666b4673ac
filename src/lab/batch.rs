//! Solves a batch whose answers are compared, shown or written afterwards.

use crate::error::{Error, Result};
use crate::game::Pair;
use crate::observer::Observer;
use crate::solver::Solver;

/// The steps and ways of each of `queries`, with -1 for none.
pub fn solve_all(
    solver: &Solver,
    queries: &[Pair<u64>],
    observer: &dyn Observer,
) -> Result<Vec<Pair<i64>>> {
    let mut answers = vec![[0; 2]; queries.len()];
    solver.solve_batch(queries, &mut answers[..], observer).map_err(Error::flattened)?;
    Ok(answers)
}
