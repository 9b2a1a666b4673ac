//! The steps of a batch one by one, for a caller whose rows come and go in chunks.

use super::census::PositionSet;
use super::chunk::ChunkSolver;
use super::grouping::Grouping;
use super::look_up::{PrepareContext, Prepared};
use super::planner::Plan;
use super::sorted::SortedRuns;
use super::{Queries, Solver};
use crate::buffer::{Buffer, BufferPool};
use crate::error::Result;
use crate::game::{Direction, Pair, Word};
use crate::observer::Observer;

impl Solver {
    /// One thread's means of answering chunks. If it `skips_failures`, it goes on past a query that
    /// has no answer.
    pub(crate) fn chunk_solver<'a>(
        &'a self,
        observer: &'a dyn Observer,
        skips_failures: bool,
    ) -> ChunkSolver<'a> {
        ChunkSolver::new(&self.0, observer, skips_failures)
    }

    /// The memory for rows that wait to be answered, and for cached tables.
    pub(crate) fn spare_bytes(&self) -> u64 {
        self.0.spare_bytes()
    }

    /// The memory of the tables that are cached now.
    pub(crate) fn cached_bytes(&self) -> u64 {
        self.0.cache.bytes()
    }

    /// Whether a query on the board can fail to have an answer while others have theirs.
    pub(crate) fn queries_may_fail(&self) -> bool {
        let may_search =
            self.0.engines.per_query.as_ref().is_some_and(|engine| !engine.cost.is_constant);
        self.0.costs_may_overflow || may_search && self.0.table_engine().is_none()
    }

    /// Whether every row is answered by a table, so that its query is not needed after the look-up.
    pub(crate) fn look_ups_suffice(&self) -> bool {
        self.0.engines.per_query.is_none() && !self.0.costs_may_overflow
    }

    /// Whether a typical query takes microseconds, and not nanoseconds.
    pub(crate) fn has_costly_queries(&self) -> bool {
        let engine = self.0.engines.per_query.as_ref();
        engine.is_some_and(|engine| engine.cost.query_ns > crate::tuning::MIN_QUERY_ALLOWANCE_NS)
    }

    /// The likely nanoseconds for one of `queries` by itself, and for one table. Each is infinite if
    /// no engine works that way.
    #[cfg(feature = "lab")]
    pub(crate) fn prices(&self, queries: impl Queries) -> Prices {
        let per_query = self.0.engines.per_query.as_ref();
        Prices {
            query_ns: per_query.map_or(f64::INFINITY, |engine| self.0.sample(engine, queries)),
            table_ns: self.0.table_engine().map_or(f64::INFINITY, |tables| tables.cost.table_ns),
        }
    }

    /// Whether its tables may start from targets, or `None` if it builds none.
    #[cfg(feature = "lab")]
    pub(crate) fn tables_search_backwards(&self) -> Option<bool> {
        let tables = self.0.table_engine().filter(|_| !self.0.never_groups());
        tables.map(|tables| tables.cost.searches_backwards && self.0.stored.is_empty())
    }

    /// Plans a batch of queries that lie on the board.
    pub(crate) fn plan(&self, queries: impl Queries) -> Result<Plan> {
        self.0.in_pool(|| self.0.plan(queries))
    }

    /// The memory that the cache would take with the tables of `plan` added.
    pub(crate) fn cache_bytes_with(&self, plan: &Plan) -> u64 {
        let new_tables = plan.groups.as_ref().map_or(0, |groups| groups.new_tables);
        self.cached_bytes().saturating_add(new_tables.saturating_mul(self.0.table_bytes()))
    }

    /// Builds and looks up the tables for `queries`, which are some or all of those of `plan`.
    pub(crate) fn prepare<A: Word>(
        &self,
        plan: &Plan,
        queries: impl Queries,
        context: PrepareContext<'_>,
    ) -> Result<Prepared<A>> {
        self.0.in_pool(|| self.0.prepare(plan, queries, context))?
    }

    /// Sorts `queries` by their origin in `direction`, to be answered later.
    pub(crate) fn sort<W: Word>(
        &self,
        queries: impl Queries,
        direction: Direction,
        buffers: &BufferPool,
    ) -> Result<Grouping<W>> {
        self.0.in_pool(|| {
            let [origins] = PositionSet::of([direction.origin()], queries, self.rule().board());
            Grouping::new(queries, &origins, direction, self.0.setup.simd, buffers)
        })?
    }

    /// Plans `batch`, and overwrites its queries by their look-ups. Returns whether some had no table.
    pub(crate) fn look_up_sorted<W: Word>(
        &self,
        batch: SortedRuns<'_, W>,
        context: PrepareContext<'_>,
    ) -> Result<bool> {
        self.0.in_pool(|| self.0.look_up_sorted(batch, context))?
    }
}

#[cfg(feature = "lab")]
pub struct Prices {
    pub query_ns: f64,
    pub table_ns: f64,
}

impl Plan {
    pub(crate) fn builds_tables(&self) -> bool {
        self.groups.as_ref().is_some_and(|groups| groups.new_tables > 0)
    }

    pub(crate) fn direction(&self) -> Direction {
        self.groups.as_ref().map_or(Direction::Forward, |groups| groups.direction)
    }
}

impl<A: Word> Prepared<A> {
    /// The batch whose row i has the look-up `lookups[slot_of_row[i]]`.
    pub(crate) fn from_lookups(
        lookups: Buffer<Pair<A>>,
        slot_of_row: Buffer<u32>,
        has_gaps: bool,
    ) -> Self {
        Self { grouping: Some(Grouping::from_slots(lookups, slot_of_row)), has_gaps }
    }
}
