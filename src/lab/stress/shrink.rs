//! Looks for the smallest query that a program fails on.
//!
//! First the smallest queries within the limits are tried in order, so a failure among them is the
//! smallest there is. If they all pass, the known failure is moved down for as long as it fails.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::outcome::{Graded, Outcome};
use super::runs::Stress;
use crate::error::Result;
use crate::game::Pair;
use crate::lab::limits::{SMALLEST_QUERIES, size_order, sort_by_size};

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
    /// Looks for a smaller query than that of `failure` which also fails. It is the smallest failure
    /// among the queries that were `run`, so those are not tried again.
    pub fn shrink(&self, failure: Graded, run: &[Pair<u64>]) -> Result<Smallest> {
        let mut tried = run.iter().copied().collect::<FxHashSet<_>>();
        let mut smallest = self.limits.smallest_queries();
        let is_among_them = smallest.contains(&failure.query);
        smallest.retain(|query| {
            size_order(*query) < size_order(failure.query) && !tried.contains(query)
        });
        Ok(match self.first_failure(&smallest, &mut tried)? {
            Some(run) => Smallest { run, is_certain: true },
            None if is_among_them => Smallest { run: failure, is_certain: true },
            None => Smallest { run: self.descend(failure, tried)?, is_certain: false },
        })
    }

    /// Runs `queries` until one fails, and adds those that it ran to `tried`.
    fn first_failure(
        &self,
        queries: &[Pair<u64>],
        tried: &mut FxHashSet<Pair<u64>>,
    ) -> Result<Option<Graded>> {
        let mut failure = None;
        self.run(queries, |run| {
            tried.insert(run.query);
            failure = run.outcome.is_failure().then_some(run);
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(failure)
    }

    fn descend(&self, mut failure: Graded, mut tried: FxHashSet<Pair<u64>>) -> Result<Graded> {
        let (max_tried, mut timeouts_left) = (tried.len() + MAX_DESCENT_RUNS, MAX_DESCENT_TIMEOUTS);
        while timeouts_left > 0 {
            let mut candidates = self.smaller_queries(failure.query);
            candidates.retain(|query| !tried.contains(query));
            candidates.truncate(max_tried - tried.len());
            let Some(smaller) = self.first_failure(&candidates, &mut tried)? else { break };
            timeouts_left -= usize::from(smaller.outcome == Outcome::TimedOut);
            failure = smaller;
        }
        Ok(failure)
    }

    /// Smaller queries like this one, the smallest first. N, K or both are lowered by their whole
    /// distance from their lower limit, by half of it, by a quarter, and so on.
    fn smaller_queries(&self, [n, k]: Pair<u64>) -> Vec<Pair<u64>> {
        let board = &self.limits.ends;
        let (mut n_drop, mut k_drop) = (n - board.min(), k - board.min());
        let mut queries = vec![];
        while n_drop > 0 || k_drop > 0 {
            let same = n_drop.min(k_drop);
            queries.extend([[n - n_drop, k - k_drop], [n - same, k - same]]);
            queries.extend([[n - n_drop, k], [n, k - k_drop]]);
            (n_drop, k_drop) = (n_drop / 2, k_drop / 2);
        }
        if let Some(fixed) = self.limits.fixed {
            fixed.apply(&mut queries);
        }
        queries.retain(|&query| query != [n, k] && query.iter().all(|&end| board.is_open(end)));
        sort_by_size(&mut queries);
        queries.dedup();
        queries
    }
}
