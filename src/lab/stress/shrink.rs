//! Looks for the smallest query that a program fails on.
//!
//! First the smallest queries of the board are tried in order, so a failure among them is the
//! smallest there is. If they all pass, the known failure is moved down for as long as it fails.

use rustc_hash::FxHashSet;

use super::outcome::{Graded, Outcome};
use super::runs::{Stress, Until, size_order};
use crate::error::Result;
use crate::game::Pair;
use crate::lab::open_cells::OpenCells;

/// Every pair of this many cells is tried in order, or as many queries with the fixed end.
const SMALLEST_CELLS: u64 = 20;
const SMALLEST_QUERIES: u64 = SMALLEST_CELLS * SMALLEST_CELLS;

/// The runs that moving a failure down may take, and how many of them may time out.
const MAX_DESCENT_RUNS: usize = 400;
const MAX_DESCENT_TIMEOUTS: usize = 10;

/// The most runs that [`Stress::shrink`] makes.
pub const MAX_SHRINKING_RUNS: u64 = SMALLEST_QUERIES + MAX_DESCENT_RUNS as u64;

/// The smallest failure that [`Stress::shrink`] found.
pub struct Smallest {
    /// The failing run.
    pub run: Graded,
    /// Whether every smaller query was tried.
    pub is_certain: bool,
}

impl Stress<'_> {
    /// Looks for a smaller query than that of `failure` which also fails.
    pub fn shrink(&self, failure: Graded) -> Result<Smallest> {
        let mut smallest = self.smallest_queries();
        let is_among_them = smallest.contains(&failure.query);
        smallest.retain(|&query| size_order(query) < size_order(failure.query));
        let found = self.run_batch(&smallest, Until::FirstFailure)?.pop();
        Ok(match found.filter(|run| run.outcome.is_failure()) {
            Some(run) => Smallest { run, is_certain: true },
            None if is_among_them => Smallest { run: failure, is_certain: true },
            None => {
                let run = self.descend(failure, smallest.into_iter().collect())?;
                Smallest { run, is_certain: false }
            }
        })
    }

    fn smallest_queries(&self) -> Vec<Pair<u64>> {
        let open = OpenCells::of(self.solver.rule().board());
        let cells = |count: u64| (0..count.min(open.count)).map(|cell| open.position(cell));
        let mut queries = vec![];
        if let Some(fixed) = self.fixed {
            queries.extend(cells(SMALLEST_QUERIES).map(|position| [position; 2]));
            fixed.apply(&mut queries);
        } else {
            for n in cells(SMALLEST_CELLS) {
                queries.extend(cells(SMALLEST_CELLS).map(|k| [n, k]));
            }
        }
        queries.sort_by_key(|&query| size_order(query));
        queries
    }

    fn descend(&self, mut failure: Graded, mut tried: FxHashSet<Pair<u64>>) -> Result<Graded> {
        let (mut runs_left, mut timeouts_left) = (MAX_DESCENT_RUNS, MAX_DESCENT_TIMEOUTS);
        while timeouts_left > 0 {
            let mut candidates = self.smaller_queries(failure.query);
            candidates.retain(|query| !tried.contains(query));
            candidates.truncate(runs_left);
            let mut runs = self.run_batch(&candidates, Until::FirstFailure)?;
            runs_left -= runs.len();
            tried.extend(runs.iter().map(|run| run.query));
            let Some(smaller) = runs.pop().filter(|run| run.outcome.is_failure()) else { break };
            timeouts_left -= usize::from(smaller.outcome == Outcome::TimedOut);
            failure = smaller;
        }
        Ok(failure)
    }

    /// Smaller queries like this one, the smallest first. N, K or both are lowered by their whole
    /// distance from the board's first position, by half of it, by a quarter, and so on.
    fn smaller_queries(&self, [n, k]: Pair<u64>) -> Vec<Pair<u64>> {
        let board = self.solver.rule().board();
        let (mut n_drop, mut k_drop) = (n - board.min(), k - board.min());
        let mut queries = vec![];
        while n_drop > 0 || k_drop > 0 {
            let same = n_drop.min(k_drop);
            queries.extend([[n - n_drop, k - k_drop], [n - same, k - same]]);
            queries.extend([[n - n_drop, k], [n, k - k_drop]]);
            (n_drop, k_drop) = (n_drop / 2, k_drop / 2);
        }
        if let Some(fixed) = self.fixed {
            fixed.apply(&mut queries);
        }
        queries.retain(|&query| query != [n, k] && query.iter().all(|&end| board.is_open(end)));
        queries.sort_by_key(|&query| size_order(query));
        queries.dedup();
        queries
    }
}
