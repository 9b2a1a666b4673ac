//! The two kinds of engine: those that answer one query at a time, and those that build tables.
//!
//! A value of either kind works on one thread, in scratch memory that it owns and reuses. `fork`
//! makes another for another thread; the two share whatever has been worked out for the rule.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lane::{LANES, Lane};
use super::meter::{Halt, Meter, Stopped};
use crate::error::Result;
use crate::game::{Answer, Counting, Direction, PackedTable, Pair, Query, Rule, Shape};
use crate::simd::Simd;
use crate::tuning::{NEIGHBOURS_VISITS_PER_CELL, SCATTERED_VISITS_PER_CELL, Thresholds};

/// What an engine is made from.
#[derive(Clone, Debug)]
pub struct Setup {
    pub rule: Rule,
    /// The shape of the rule, which says whether a shortcut applies.
    pub shape: Shape,
    /// Under a modulus an engine may leave a count unreduced, as long as it has not overflowed.
    pub counting: Counting,
    pub simd: Simd,
    pub thresholds: Thresholds,
    /// The most memory for one thread's table and queues.
    pub table_bytes: u64,
    /// The most memory for what an engine works out once and shares between threads.
    pub shared_bytes: u64,
}

#[cfg(test)]
impl Setup {
    /// For exact counts, with all the memory that an engine wants.
    pub fn unlimited(rule: Rule) -> Self {
        Self {
            shape: rule.shape(),
            rule,
            counting: Counting::Exact,
            simd: Simd::detect(),
            thresholds: Thresholds::DEFAULT,
            table_bytes: u64::MAX,
            shared_bytes: u64::MAX,
        }
    }
}

/// What the registry knows of an engine.
pub struct Description {
    /// The rules that it serves, for messages.
    pub serves: &'static str,
    /// Whether it has code of its own for each instruction set, besides any [`MultiSourceSearch`].
    pub has_vector_code: bool,
    /// Gives `None` if the engine does not serve the rule, and an error if it would but lacks the
    /// memory. Takes constant time: anything costly waits for the first query.
    pub new: fn(&Setup) -> Result<Option<AnyEngine>>,
}

/// An engine, set up for one rule.
pub enum AnyEngine {
    Query(Box<dyn QueryEngine>),
    Table(Box<dyn TableEngine>),
    /// It becomes a query engine once its index has been built.
    Index,
}

/// Answers each query by itself.
pub trait QueryEngine: Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn cost(&self) -> QueryCost;

    /// The same engine with scratch memory of its own.
    fn fork(&self) -> Box<dyn QueryEngine>;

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

    /// Answers one query, and keeps what is needed to list its routes.
    fn trace(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Trace, Halt>;

    /// Frees the memory of its last search.
    fn shrink(&mut self);
}

/// Builds the table of all the answers from a source.
pub trait TableEngine: Debug + Send + Sync + RefUnwindSafe {
    fn cost(&self) -> TableCost;

    /// The same engine with scratch memory of its own.
    fn fork(&self) -> Box<dyn TableEngine>;

    /// Builds the table from `source`. The next table reuses its memory, unless the caller still
    /// holds it then.
    fn build(&mut self, source: u64, direction: Direction) -> Result<Arc<PackedTable>>;

    /// The table that was built last, if it is the one from `source`.
    fn last_table(&self, source: u64, direction: Direction) -> Option<Arc<PackedTable>>;

    /// A search from many sources at once, if [`TableCost::multi_source`] has a price for that.
    fn multi_source(&self) -> Option<Box<dyn MultiSourceSearch>>;

    /// Calls `visit` for each move that lands on `position`, with where it starts and its cost.
    /// Avoided cells may be among those.
    fn predecessors(&mut self, position: u64, visit: &mut dyn FnMut(u64, u64)) -> Result<()>;
}

/// Builds the tables of several sources in one search.
pub trait MultiSourceSearch: Send + Sync {
    /// Replaces its tables by those from up to [`LANES`] `sources`. It may leave
    /// out any of them, if [`TableEngine::build`] would do better.
    fn search(&mut self, sources: &[u64], direction: Direction);

    /// The table from `source`, if the last search has built it.
    fn table(&self, source: u64) -> Option<Lane<'_>>;
}

/// What a [`QueryEngine`]'s work costs, in nanoseconds of one thread.
#[derive(Clone, Copy, Debug)]
pub struct QueryCost {
    /// Paid once, by the first query.
    pub setup_ns: f64,
    /// A first guess for one query. A [`Meter`] tells what real ones take.
    pub query_ns: f64,
    /// Whether the guess holds for every query.
    pub is_constant: bool,
}

/// What a [`TableEngine`]'s work costs.
#[derive(Clone, Copy, Debug)]
pub struct TableCost {
    /// The nanoseconds that one thread takes for one table.
    pub table_ns: f64,
    /// The most memory that a finished table takes.
    pub table_bytes: u64,
    /// The most memory that one thread takes while it builds a table.
    pub builder_bytes: u64,
    /// Whether it is nearly as quick from a target as from a source.
    pub searches_backwards: bool,
    pub multi_source: Option<MultiSourceCost>,
}

/// What a [`MultiSourceSearch`] costs.
#[derive(Clone, Copy, Debug)]
pub struct MultiSourceCost {
    /// The nanoseconds of one search, before it visits any cell.
    pub start_ns: f64,
    /// The nanoseconds of visiting every cell once.
    pub pass_ns: f64,
    /// The most memory that one search takes.
    pub bytes: u64,
}

impl MultiSourceCost {
    /// The nanoseconds for each table, if every lane is in use and the sources are `gap` apart.
    pub fn table_ns(self, gap: u64) -> f64 {
        let visits = NEIGHBOURS_VISITS_PER_CELL + f64::from(gap.max(1).ilog2());
        (self.start_ns + self.pass_ns * visits.min(SCATTERED_VISITS_PER_CELL)) / LANES as f64
    }
}

/// The answer to one query, with what is needed to list its routes.
pub struct Trace {
    pub answer: Answer,
    pub remaining: Arc<dyn Remaining>,
}

/// How far each position is from one query's target. A move lies on a shortest route exactly when
/// it lowers that distance by its own cost.
pub trait Remaining: Debug + Send + Sync + RefUnwindSafe {
    /// The least cost from a position on the board to the target. For one that lies on no shortest
    /// route, it may be too high or `None`.
    fn cost_from(&self, position: u64) -> Option<u64>;

    /// How many times the move `offset` can be repeated along a shortest route from `position`
    /// before the choice of moves changes. It may say too few, but at least 1.
    fn steady_repeats(&self, _position: u64, _offset: i128) -> u64 {
        1
    }
}

impl Remaining for FxHashMap<u64, u64> {
    fn cost_from(&self, position: u64) -> Option<u64> {
        self.get(&position).copied()
    }
}

/// For a table that was searched backwards from the target.
impl Remaining for PackedTable {
    fn cost_from(&self, position: u64) -> Option<u64> {
        self.get(position).steps()
    }
}
