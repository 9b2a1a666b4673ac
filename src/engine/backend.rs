//! What every engine provides.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::{Halt, Meter, Stopped};
use crate::error::Result;
use crate::game::{Answer, Cells, Counting, Direction, Pair, Query, Rule, Shape};
use crate::simd::Simd;

/// What an engine is made from.
#[derive(Clone, Debug)]
pub struct Setup {
    pub rule: Rule,
    /// That of the rule.
    pub shape: Shape,
    /// An engine may return an exact count where it could have reduced it, but none that overflowed.
    pub counting: Counting,
    pub simd: Simd,
    /// The most memory for one worker's table and queues.
    pub table_bytes: u64,
    /// The most memory for what an engine works out once and all its workers share.
    pub shared_bytes: u64,
}

/// An engine, set up for one rule and shared by all threads.
pub trait Backend: Debug + Send + Sync + RefUnwindSafe {
    /// The rules that it serves, for messages.
    fn serves() -> &'static str
    where
        Self: Sized;

    /// Whether it has code of its own for each instruction set.
    fn has_vector_code() -> bool
    where
        Self: Sized,
    {
        false
    }

    /// `None` if it does not serve the rule, and an error if it would but lacks the memory. Takes
    /// constant time: anything costly waits for the first query.
    fn new(setup: &Setup) -> Result<Option<Self>>
    where
        Self: Sized;

    /// What the planner needs to estimate a batch.
    fn cost(&self) -> Cost;

    /// One thread's means of using it.
    fn worker(&self) -> Box<dyn Worker>;
}

/// Answers queries on the calling thread, in scratch memory that it owns and reuses.
pub trait Worker: Debug + Send {
    /// Answers queries that lie on the board, in order, up to the first that it cannot.
    fn solve(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped>;

    /// Answers 32-bit queries in 32 bits and returns true, if it has a quicker way for those.
    fn solve_narrow(&mut self, _queries: &[Pair<u32>], _answers: &mut [Pair<u32>]) -> bool {
        false
    }

    /// The table of `origin`, if the engine builds tables. Its memory is reused for the next table,
    /// unless the caller still holds it then.
    fn table(&mut self, _origin: u64, _direction: Direction) -> Result<Option<Arc<Cells>>> {
        Ok(None)
    }

    /// Answers one query, and keeps what is needed to list its routes.
    fn trace(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Trace, Halt>;

    /// Gives back the memory of its last search.
    fn shrink(&mut self) {}
}

/// What an engine's work costs. Times are in nanoseconds of one thread.
#[derive(Clone, Copy, Debug)]
pub enum Cost {
    /// It answers each query by itself.
    PerQuery(QueryCost),
    /// It builds one table for each origin.
    PerTable(TableCost),
}

#[derive(Clone, Copy, Debug)]
pub struct QueryCost {
    /// Paid once, by the first query.
    pub setup_ns: f64,
    /// A first guess for one query. A [`Meter`] tells what real ones take.
    pub query_ns: f64,
    /// Whether the guess holds for every query.
    pub is_constant: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct TableCost {
    /// For one table.
    pub table_ns: f64,
    /// The most that a finished table takes.
    pub table_bytes: u64,
    /// The most that one worker may grow to.
    pub worker_bytes: u64,
    /// Whether it is nearly as quick from a target as from a source.
    pub searches_backwards: bool,
}

/// The answer to one query, with the key to its routes.
pub struct Trace {
    pub answer: Answer,
    pub remaining: Arc<dyn Remaining>,
}

/// How far each position is from one query's target. A move lies on a shortest route exactly when
/// it lowers that by its own cost.
pub trait Remaining: Debug + Send + Sync + RefUnwindSafe {
    /// The least cost from a position on the board to the target. For one that lies on no shortest
    /// route, it may be too high or `None`.
    fn cost_from(&self, position: u64) -> Option<u64>;

    /// Where `offset` continues a shortest route from `position`: for how many repeats of it the
    /// same moves do so as here. It may say too few, but at least 1.
    fn steady_repeats(&self, _position: u64, _offset: i128) -> u64 {
        1
    }
}
