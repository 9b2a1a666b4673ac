//! Runs a program on many queries in parallel, and counts the outcomes.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{PoisonError, RwLock};

use super::outcome::{Graded, Outcome, Question};
use super::program::{Finished, Program, Termination};
use crate::error::{Error, Result};
use crate::game::{Pair, Query};
use crate::io::SignalGuard;
use crate::job::route_text;
use crate::lab::batch::solve_all;
use crate::lab::limits::{Limits, size_order};
use crate::observer::Observer;
use crate::rows::{Field, Row};
use crate::solver::{Solver, Threads, for_each_in_order};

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
    /// What the smaller queries that are tried after a failure keep to.
    pub limits: &'a Limits,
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
    /// How many queries were run.
    pub fn queries(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// How many runs had this `outcome`.
    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts[outcome as usize]
    }

    /// Counts one more run.
    pub fn add(&mut self, run: Graded) {
        self.counts[run.outcome as usize] += 1;
        let is_smaller = |known: &Graded| size_order(run.query) < size_order(known.query);
        if run.outcome.is_failure() && self.failure.as_ref().is_none_or(is_smaller) {
            self.failure = Some(run);
        }
    }
}

/// What the runs that go on at the same time share.
struct Batch {
    signals: SignalGuard,
    /// Each run holds this for reading, or for writing if it must be alone.
    machine: RwLock<()>,
    is_stopped: AtomicBool,
}

impl Stress<'_> {
    /// Runs the program on `queries`, and hands each run to `take` in their order, until `take`
    /// breaks. The number of threads does not change what it is handed.
    pub fn run(
        &self,
        queries: &[Pair<u64>],
        mut take: impl FnMut(Graded) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        for queries in queries.chunks(BATCH_QUERIES) {
            let answers = solve_all(self.solver, queries, &())?;
            let batch = Batch {
                signals: SignalGuard::acquire(),
                machine: RwLock::default(),
                is_stopped: AtomicBool::new(false),
            };
            let is_wanted = || !batch.is_stopped.load(SeqCst);
            for_each_in_order(
                &Threads::private(self.threads.min(queries.len())),
                queries.iter().zip(answers).take_while(|_| is_wanted()),
                || (),
                // A run after the last that is wanted may fail, and that must not count.
                |(), (&query, answer)| Ok(self.grade(query, answer, &batch)),
                |(), run| {
                    if is_wanted() && take(run?).is_break() {
                        batch.is_stopped.store(true, SeqCst);
                    }
                    Ok(())
                },
            )?;
            if !is_wanted() {
                break;
            }
        }
        Ok(())
    }

    fn grade(&self, query: Pair<u64>, answer: Pair<i64>, batch: &Batch) -> Result<Graded> {
        let [n, k] = query;
        let run = self.run_fairly(format!("{n} {k}\n").as_bytes(), batch)?;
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
            ours: Row { number: 0, query, answer },
            timeout: self.program.timeout,
        };
        Ok(question.grade(run))
    }

    /// A busy machine can make a right program late, so a timeout gets a second run, alone.
    fn run_fairly(&self, input: &[u8], batch: &Batch) -> Result<Finished> {
        let run = || self.program.run(input, &batch.signals, &batch.is_stopped);
        let shared = batch.machine.read().unwrap_or_else(PoisonError::into_inner);
        let first = run()?;
        drop(shared);
        if first.termination != Termination::TimedOut {
            return Ok(first);
        }
        let _alone = batch.machine.write().unwrap_or_else(PoisonError::into_inner);
        run()
    }
}
