//! Decides whether a batch is cheaper query by query, or with one table for each source.

use super::by_source::count_sources;
use super::engines::QueryPool;
use super::indexing;
use super::query_list::QueryList;
use super::state::State;
use super::tables::Tables;
use crate::engine::{Halt, Meter};
use crate::error::Result;
use crate::game::{Answer, Direction};
use crate::observer::Observer;
use crate::tuning::{
    CHUNK_NS, GROUPING_NS_PER_ROW, MAX_CHUNK_ROWS, MAX_UNSAMPLED_ROWS, MIN_CHUNK_ROWS,
    ROWS_PER_SAMPLE_ROW, SAMPLE_NS_PER_ROW, SAMPLE_ROWS, SAMPLE_RUN, SOURCES_PER_TARGET,
};

/// How to answer one batch, or one window of a stream.
pub struct Plan<'a> {
    /// `None` if every query is answered by itself.
    pub tables: Option<Tables<'a>>,
    /// How many rows are worth handing to a thread at once.
    pub chunk_rows: usize,
    /// The likely time that all the threads together take, or 0 if there was no choice to make.
    ns: f64,
}

impl<'a> Plan<'a> {
    /// Plans for a caller's batch. If that means reading the queries, it first fails at any that is
    /// off the board.
    pub fn for_unchecked(state: &'a State, queries: QueryList<'_>) -> Result<Self> {
        if needs_no_plan(state, queries.rows()) {
            return Ok(Self { tables: None, chunk_rows: MAX_UNSAMPLED_ROWS, ns: 0.0 });
        }
        let is_constant = state.query_pool().is_some_and(|pool| pool.cost.is_constant);
        if !(is_constant && never_groups(state)) {
            queries.check(state.board(), state.setup.simd)?;
        }
        Self::new(state, queries)
    }

    /// Plans for queries that lie on the board.
    pub fn new(state: &'a State, queries: QueryList<'_>) -> Result<Self> {
        let Some(query_pool) = state.query_pool() else {
            return Ok(Self::by_source(choose_tables(state, queries)?, 0.0));
        };
        let (rows, setup_ns) = (queries.rows() as f64, state.setup_ns(query_pool));
        let row_ns = sample(state, query_pool, queries);
        let threads = state.budget.threads as f64;
        let ns = setup_ns + rows * row_ns / threads;
        let one_by_one = Self { tables: None, chunk_rows: chunk_rows(row_ns), ns };

        // Counting the sources is not worth it if even a single table would lose.
        let table_ns = state.table_pool().map_or(f64::INFINITY, |pool| pool.cost.table_ns);
        let cheapest_table_ns = if state.cache.bytes() == 0 { table_ns } else { 0.0 };
        let no_table_could_win =
            setup_ns + rows * row_ns <= cheapest_table_ns + rows * GROUPING_NS_PER_ROW;
        if never_groups(state) || no_table_could_win && !state.cache.has_stored() {
            return Ok(one_by_one);
        }

        // What is left to decide is how to answer the rows whose tables are not at hand. A table is
        // the work of one thread, while rows are shared by all.
        let mut tables = choose_tables(state, queries)?;
        let sources = tables.sources.count();
        let open_rows = rows * tables.to_build as f64 / sources.max(1) as f64;
        let by_source_ns = tables.build_ns() + open_rows * GROUPING_NS_PER_ROW / threads;
        let one_by_one_ns = setup_ns + open_rows * row_ns / threads;
        if tables.to_build == 0 || by_source_ns < one_by_one_ns {
            Ok(Self::by_source(tables, by_source_ns))
        } else if tables.to_build < sources {
            tables.to_build = 0;
            Ok(Self { tables: Some(tables), ns: one_by_one_ns, ..one_by_one })
        } else {
            Ok(one_by_one)
        }
    }

    /// Builds the index and returns true, if that is cheaper for these `rows` and those before them.
    /// The plan is then out of date.
    pub fn gives_way_to_index(
        &self,
        state: &State,
        rows: usize,
        observer: &dyn Observer,
    ) -> Result<bool> {
        indexing::consider(state, indexing::savings_ns(state, rows as f64, self.ns), observer)
    }

    fn by_source(tables: Tables<'a>, ns: f64) -> Self {
        Self { tables: Some(tables), chunk_rows: chunk_rows(GROUPING_NS_PER_ROW), ns }
    }
}

/// How many rows of this cost are worth handing to a thread at once.
pub fn chunk_rows(row_ns: f64) -> usize {
    ((CHUNK_NS / row_ns) as usize).clamp(MIN_CHUNK_ROWS, MAX_CHUNK_ROWS)
}

/// Whether no batch at all would gain from being grouped.
fn never_groups(state: &State) -> bool {
    let Some(QueryPool { cost, .. }) = state.query_pool() else { return false };
    let beats_any_table = cost.is_constant && cost.query_ns < GROUPING_NS_PER_ROW;
    !state.cache.has_stored() && (beats_any_table || state.table_pool().is_none())
}

/// Whether so few queries should simply be answered. One that proves costly still gets a table.
pub fn needs_no_plan(state: &State, rows: usize) -> bool {
    let Some(query_pool) = state.query_pool() else { return false };
    if rows > MAX_UNSAMPLED_ROWS || state.cache.has_stored() {
        return false;
    }
    let Some(table_pool) = state.table_pool() else { return true };
    // Finding a cached table takes about as long as answering by `direct`.
    let should_try_cache = state.counters.has_used(table_pool.name) && state.has_costly_queries();
    !should_try_cache && state.setup_ns(query_pool) <= state.query_allowance_ns() as f64
}

/// Tables from the sources, or from the targets if far fewer of those would have to be built.
fn choose_tables<'a>(state: &'a State, queries: QueryList<'_>) -> Result<Tables<'a>> {
    let tables =
        |direction| Tables::new(state, count_sources(queries, direction, state.board()), direction);
    state.threads.install(|| {
        let forward = tables(Direction::Forward);
        let may_go_backwards = state.table_pool().is_some_and(|pool| pool.cost.searches_backwards);
        if forward.to_build == 0 || forward.stored > 0 || !may_go_backwards {
            return Ok(forward);
        }
        let backward = tables(Direction::Backward);
        let has_few_targets = backward.to_build * SOURCES_PER_TARGET <= forward.to_build;
        Ok(if has_few_targets { backward } else { forward })
    })
}

/// The mean nanoseconds of a query, from answering a few that are evenly spaced in the batch.
pub fn sample(state: &State, pool: &QueryPool, queries: QueryList<'_>) -> f64 {
    let rows = queries.rows();
    let sample_rows = SAMPLE_ROWS.max(rows / ROWS_PER_SAMPLE_ROW).min(rows / MAX_UNSAMPLED_ROWS);
    let runs = sample_rows / SAMPLE_RUN;
    // One table may answer the whole batch, so the sample must be cheap beside that. Where queries
    // are costly, a rough price from a few of them is enough.
    let samples_per_table = if state.has_costly_queries() { 6 } else { 2 };
    let allowance_ns = (state.query_allowance_ns() / samples_per_table).min(CHUNK_NS as u64)
        + (rows as f64 * SAMPLE_NS_PER_ROW) as u64;
    if pool.cost.is_constant || runs == 0 || state.setup_ns(pool) > 2.0 * allowance_ns as f64 {
        return pool.cost.query_ns;
    }
    let (mut lease, mut tried) = (pool.lease(), 0);
    let mut meter = Meter::new(state.budget.small_search(), allowance_ns, &());
    for first in (0..runs).map(|run| run * (rows / runs)) {
        let mut run = [[0; 2]; SAMPLE_RUN];
        queries.slice(first..first + SAMPLE_RUN).copy_to(&mut run);
        match lease.engine().solve(&run, &mut [Answer::UNREACHABLE; SAMPLE_RUN], &mut meter) {
            Ok(()) => tried += SAMPLE_RUN,
            Err(stopped) => {
                tried += stopped.index + 1;
                // Such a query would go on to a table, or to a far longer search.
                if !matches!(stopped.halt, Halt::Failed(_)) {
                    meter.spent_ns += state.query_allowance_ns().saturating_mul(2).min(1 << 40);
                }
            }
        }
        if meter.spent_ns > allowance_ns {
            break;
        }
    }
    meter.spent_ns as f64 / tried as f64
}
