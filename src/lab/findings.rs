//! The sums and the wrong answers that `verify` reports.

use crate::game::{Answer, Query};

/// How many wrong answers are kept to be shown.
const MAX_EXAMPLES: usize = 10;

/// What a verification found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// The names of what was verified.
    pub engines: Vec<String>,
    /// How many of the nearest targets each source had, if the board is too large for all of them.
    pub nearest: Option<usize>,
    /// How many queries each engine got, unless it got only a sample.
    pub pairs: u64,
    /// The sum of the steps of the reachable pairs.
    pub steps: u128,
    /// The sum of their ways.
    pub ways: u128,
    /// Pairs with a value of 2^63 or more, which the sums leave out.
    pub overflowed: u64,
    /// Wrong answers, of all engines together.
    pub mismatches: u64,
    /// The first few of them.
    pub examples: Vec<Mismatch>,
}

/// One wrong answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The name of the engine that gave it.
    pub engine: String,
    /// The query that it answers.
    pub query: Query,
    /// The plain search's answer.
    pub expected: Answer,
    /// The engine's answer.
    pub got: Answer,
}

impl Findings {
    /// Counts one query, with its right `answer`.
    pub(super) fn count(&mut self, answer: Answer) {
        self.pairs += 1;
        self.steps += u128::from(answer.steps().unwrap_or(0));
        self.ways += u128::from(answer.steps().and(answer.ways()).unwrap_or(0));
        self.overflowed += u64::from(answer.is_too_costly() || answer.ways().is_none());
    }

    /// Notes a mismatch, if `engine` has got the answer to `query` wrong.
    pub(super) fn compare(&mut self, engine: &str, query: Query, expected: Answer, got: Answer) {
        // A cost that overflows is an error, whatever its ways.
        if expected == got || expected.is_too_costly() && got.is_too_costly() {
            return;
        }
        self.mismatches += 1;
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push(Mismatch { engine: engine.into(), query, expected, got });
        }
    }

    /// Adds the findings of a later source.
    pub(super) fn add(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.steps += other.steps;
        self.ways += other.ways;
        self.overflowed += other.overflowed;
        self.mismatches += other.mismatches;
        self.examples.extend(other.examples);
        self.examples.truncate(MAX_EXAMPLES);
    }
}
