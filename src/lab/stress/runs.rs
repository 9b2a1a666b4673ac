//! Runs a program on many queries in parallel, and counts the outcomes.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use rayon::prelude::*;

use super::outcome::{Graded, Outcome, Question};
use super::program::{Program, Termination};
use crate::error::{Error, Result};
use crate::game::{Pair, Query};
use crate::io::SignalGuard;
use crate::job::route_text;
use crate::observer::Observer;
use crate::rows::{Field, FixedEnd, Row};
use crate::solver::{Solver, Threads};

/// How many queries are solved at a time, before the program is run on them.
const BATCH_QUERIES: usize = 1024;

/// A program, and the means to grade it.
pub struct Stress<'a> {
    /// Gives the right answers.
    pub solver: &'a Solver,
    /// The program under test, which gets `N K` on its stdin.
    pub program: &'a Program,
    /// The fields that the program prints.
    pub fields: &'a [Field],
    /// The end that all the queries share, also the smaller ones that are tried after a failure.
    pub fixed: Option<FixedEnd>,
    /// How many copies of the program run at once.
    pub threads: usize,
    /// Advanced by one for each run.
    pub observer: &'a dyn Observer,
}

/// How a program did on some queries.
#[derive(Clone, Debug, Default)]
pub struct StressTotals {
    /// Indexed by [`Outcome`].
    counts: [u64; 5],
    /// The failed run with the smallest query.
    pub failure: Option<Graded>,
}

impl StressTotals {
    /// How many runs had this `outcome`.
    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts[outcome as usize]
    }

    fn add(&mut self, run: Graded) {
        self.counts[run.outcome as usize] += 1;
        let is_smaller = |known: &Graded| size_order(run.query) < size_order(known.query);
        if run.outcome.is_failure() && self.failure.as_ref().is_none_or(is_smaller) {
            self.failure = Some(run);
        }
    }
}

/// Queries are ordered by their larger end, then by N, then by K.
pub(super) fn size_order([n, k]: Pair<u64>) -> [u64; 3] {
    [n.max(k), n, k]
}

/// How far to go through a list of queries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    End,
    FirstFailure,
}

impl Stress<'_> {
    /// Runs the program on each of `queries`.
    pub fn run(&self, queries: &[Pair<u64>]) -> Result<StressTotals> {
        let mut totals = StressTotals::default();
        for batch in queries.chunks(BATCH_QUERIES) {
            self.run_batch(batch, Until::End)?.into_iter().for_each(|run| totals.add(run));
        }
        Ok(totals)
    }

    /// Returns the runs in the order of `queries`. The number of threads does not change them.
    pub(super) fn run_batch(&self, queries: &[Pair<u64>], until: Until) -> Result<Vec<Graded>> {
        let mut answers = vec![[0i64; 2]; queries.len()];
        self.solver.solve_batch(queries, &mut answers[..], &()).map_err(Error::flattened)?;

        let threads = Threads::private(self.threads.min(queries.len()).max(1));
        let signals = SignalGuard::acquire();
        let is_last = |run: &Result<Graded>| match run {
            Ok(run) => until == Until::FirstFailure && run.outcome.is_failure(),
            Err(_) => true,
        };
        let has_last = AtomicBool::new(false);
        let run_at = |index: usize| {
            let run = self.run_one(queries[index], answers[index], &signals);
            has_last.fetch_or(is_last(&run), SeqCst);
            (index, run)
        };
        // The bridge starts the runs in order, so all those before the last one are made.
        let indexes = (0..queries.len()).take_while(|_| !has_last.load(SeqCst));
        let mut runs: Vec<_> =
            threads.install(|| Ok(indexes.par_bridge().map(run_at).collect()))?;
        runs.sort_by_key(|&(index, _)| index);
        if let Some(last) = runs.iter().position(|(_, run)| is_last(run)) {
            runs.truncate(last + 1);
        }
        runs.into_iter().map(|(_, run)| run).collect()
    }

    fn run_one(
        &self,
        query: Pair<u64>,
        answer: Pair<i64>,
        signals: &SignalGuard,
    ) -> Result<Graded> {
        let ([n, k], [steps, ways]) = (query, answer);
        let run = self.program.run(format!("{n} {k}\n").as_bytes(), signals);
        let run = run.map_err(|error| self.program.explain(error))?;
        if run.termination == Termination::Interrupted {
            return Err(Error::Cancelled);
        }
        if run.termination == Termination::TooMuchOutput && self.fields.contains(&Field::Route) {
            // It is not the program's fault if the right route is too long as well.
            route_text(self.solver, Query::new(n, k))?;
        }
        self.observer.advance(1);
        let question = Question {
            rule: self.solver.rule(),
            fields: self.fields,
            ours: Row { number: 0, query: [n, k], answer: [steps, ways] },
            timeout: self.program.timeout,
        };
        Ok(question.grade(run))
    }
}
