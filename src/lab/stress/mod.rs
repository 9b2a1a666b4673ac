//! Tests another program's solution, with one process for each query.

mod outcome;
mod program;
mod shrink;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

pub use outcome::{Graded, Outcome};
pub use program::Program;
pub use shrink::{MAX_SHRINKING_RUNS, Smallest};

use crate::error::{Error, IoContext, Result};
use crate::game::{Pair, Query};
use crate::io::SignalGuard;
use crate::job::route_text;
use crate::observer::Observer;
use crate::rows::{Field, FixedEnd};
use crate::solver::Solver;
use crate::sync::lock;
use outcome::Question;
use program::Ending;

/// Queries that are solved, and then run, together.
const BATCH: usize = 1024;

/// A program, and the means to grade it.
pub struct Stress<'a> {
    /// Gives the right answers.
    pub solver: &'a Solver,
    /// It gets `N K` on its stdin.
    pub program: &'a Program,
    /// What it prints.
    pub fields: &'a [Field],
    /// The end that all the queries share, also the smaller ones that are tried after a failure.
    pub fixed: Option<FixedEnd>,
    /// How many copies of the program run at once.
    pub threads: usize,
    /// Hears of each run.
    pub observer: &'a dyn Observer,
}

/// How a program did on some queries.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    counts: [u64; 5],
    /// The smallest query that it failed on.
    pub failure: Option<Graded>,
}

impl Tally {
    /// How many runs had this `outcome`.
    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts[outcome as usize]
    }

    fn add(&mut self, run: Graded) {
        self.counts[run.outcome as usize] += 1;
        let is_smaller = |known: &Graded| size(run.query) < size(known.query);
        if run.outcome.is_failure() && self.failure.as_ref().is_none_or(is_smaller) {
            self.failure = Some(run);
        }
    }
}

/// Queries are ordered by their larger end, then by N, then by K.
fn size([n, k]: Pair<u64>) -> [u64; 3] {
    [n.max(k), n, k]
}

/// How far to go through a list of queries.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    End,
    FirstFailure,
}

impl Stress<'_> {
    /// Runs the program on each of `queries`.
    pub fn run(&self, queries: &[Pair<u64>]) -> Result<Tally> {
        let mut tally = Tally::default();
        for batch in queries.chunks(BATCH) {
            self.run_batch(batch, Until::End)?.into_iter().for_each(|run| tally.add(run));
        }
        Ok(tally)
    }

    /// The runs in the order of `queries`. Which they are does not depend on the threads.
    fn run_batch(&self, queries: &[Pair<u64>], until: Until) -> Result<Vec<Graded>> {
        let mut answers = vec![[0i64; 2]; queries.len()];
        self.solver.solve_batch(queries, &mut answers[..], &()).map_err(Error::flattened)?;

        let signals = SignalGuard::acquire();
        let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(queries.len()));
        let runs = Mutex::new(vec![]);
        let work = || loop {
            let index = next.fetch_add(1, SeqCst);
            if index >= end.load(SeqCst) {
                return;
            }
            let run = self.run_one(queries[index], answers[index], &signals);
            let is_last = |run: &Graded| until == Until::FirstFailure && run.outcome.is_failure();
            if run.as_ref().map_or(true, is_last) {
                end.fetch_min(index + 1, SeqCst);
            }
            lock(&runs).push((index, run));
        };
        thread::scope(|scope| {
            for _ in 1..self.threads.min(queries.len()) {
                // With fewer threads it only takes longer.
                thread::Builder::new().spawn_scoped(scope, work).ok();
            }
            work();
        });
        let mut runs = std::mem::take(&mut *lock(&runs));
        runs.sort_by_key(|&(index, _)| index);
        runs.into_iter().take(end.into_inner()).map(|(_, run)| run).collect()
    }

    fn run_one(
        &self,
        query: Pair<u64>,
        answer: Pair<i64>,
        signals: &SignalGuard,
    ) -> Result<Graded> {
        let ([n, k], [steps, ways]) = (query, answer);
        let run = self.program.run(format!("{n} {k}\n").as_bytes(), signals);
        let run = run.cannot("run", self.program.command[0].display())?;
        if run.ending == Ending::Interrupted {
            return Err(Error::Cancelled);
        }
        if run.ending == Ending::TooMuchOutput && self.fields.contains(&Field::Route) {
            // It is not the program's fault if the right route is too long as well.
            route_text(self.solver, Query::new(n, k))?;
        }
        self.observer.advance(1);
        let question = Question {
            rule: self.solver.rule(),
            fields: self.fields,
            truth: [0, n as i64, k as i64, steps, ways],
            timeout: self.program.timeout,
        };
        Ok(question.grade(run))
    }
}
