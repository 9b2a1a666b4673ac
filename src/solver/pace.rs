//! Steers a stream that is answered as it is read: how large its next chunk should be, and when
//! tables or an index would be cheaper for the rest.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::indexing;
use super::plan::{chunk_rows, needs_no_plan};
use super::state::State;
use super::window;
use crate::game::{Chunk, Direction};
use crate::tuning::{
    CHUNK_GROWTH, COSTLY_ROW_NS, DISTINCT_SAMPLE_ROWS, GROUPING_NS_PER_ROW, MIN_CHUNK_ROWS,
    ROWS_EXPECTED_PER_ROW_SEEN, SETTLED_ROWS, SOURCES_PER_TARGET,
};

pub struct Pace<'a> {
    state: &'a State,
    chunk_rows: AtomicUsize,
    rows: AtomicU64,
    wants_plan: AtomicBool,
}

/// What a stream has shown of itself.
#[derive(Clone, Copy)]
struct SoFar {
    rows: u64,
    /// How much of the input those are, if its size is known. Reading ahead overstates it.
    share_read: Option<f64>,
    /// The cost of a row of the last chunk.
    row_ns: f64,
}

impl<'a> Pace<'a> {
    /// `None` if even the first rows need a plan, as when an engine that builds tables is forced.
    pub fn new(state: &'a State) -> Option<Self> {
        let cost = state.query_pool().filter(|_| needs_no_plan(state, 1))?.cost;
        let first_rows = match cost.is_constant {
            true => chunk_rows(cost.query_ns),
            // Such a query may take as long as a table, and one is enough to show that.
            false if state.has_costly_queries() => 1,
            false => MIN_CHUNK_ROWS,
        };
        let (rows, wants_plan) = Default::default();
        Some(Self { state, chunk_rows: first_rows.into(), rows, wants_plan })
    }

    /// The size of the next chunk, or `None` once the rest should be collected for a plan.
    pub fn next_chunk_rows(&self) -> Option<usize> {
        (!self.wants_plan.load(Relaxed)).then(|| self.chunk_rows.load(Relaxed))
    }

    /// Takes note of a chunk whose answers took `spent_ns`.
    pub fn learn(&self, chunk: &Chunk, spent_ns: u64, share_read: Option<f64>) {
        let row_ns = spent_ns as f64 / chunk.rows().max(1) as f64;
        let grown = CHUNK_GROWTH * self.chunk_rows.load(Relaxed);
        self.chunk_rows.store(chunk_rows(row_ns).min(grown), Relaxed);
        let rows = self.rows.fetch_add(chunk.rows() as u64, Relaxed) + chunk.rows() as u64;
        let so_far = SoFar { rows, share_read, row_ns };
        if tables_could_win(self.state, chunk, so_far) || index_could_win(self.state, so_far) {
            self.wants_plan.store(true, Relaxed);
        }
    }
}

/// Whether tables could be cheaper for the rest of a stream, if its rows are like those of `chunk`.
fn tables_could_win(state: &State, chunk: &Chunk, so_far: SoFar) -> bool {
    let Some(pool) = state.table_pool() else { return false };
    // No plan sees more rows than one window holds.
    let window_rows = state.row_memory().rows(0) / window::bytes_per_row(state);
    let rows = expected_rows(state, so_far).min(window_rows as f64);
    let saved_ns = rows * (so_far.row_ns - GROUPING_NS_PER_ROW);
    if saved_ns < pool.cost.table_ns {
        return false;
    }
    let affordable_tables = saved_ns / state.bulk_table_ns(pool.cost, 1);
    let cells = state.board().cells() as f64;
    let sources = estimate_sources(chunk, Direction::Forward).min(cells);
    let targets = estimate_sources(chunk, Direction::Backward).min(cells);
    sources.min(targets * SOURCES_PER_TARGET as f64) < affordable_tables
}

/// Whether an index could be cheaper for the rest of a stream than single queries are.
fn index_could_win(state: &State, so_far: SoFar) -> bool {
    let (rows, is_settled) = (expected_rows(state, so_far), so_far.rows >= SETTLED_ROWS);
    let ns = rows * so_far.row_ns / state.budget.threads as f64;
    (is_settled || state.has_costly_queries())
        && indexing::would_pay(state, indexing::savings_ns(state, rows, ns))
}

/// How many more rows to reckon with.
fn expected_rows(state: &State, SoFar { rows, share_read, row_ns }: SoFar) -> f64 {
    let by_rows_seen = rows as f64 * ROWS_EXPECTED_PER_ROW_SEEN;
    // The first chunks make tables look better than they are: they show few of the sources, and
    // `direct` has yet to get up to speed. So the size of the file counts only later, or where rows
    // are so costly that collecting them in vain does no harm.
    let may_use_size =
        rows >= SETTLED_ROWS || state.has_costly_queries() && row_ns >= COSTLY_ROW_NS;
    match share_read.filter(|&share| may_use_size && share > 0.0) {
        Some(share) => by_rows_seen.max(rows as f64 * (1.0 - share) / share),
        None => by_rows_seen,
    }
}

/// Chao's estimate of the distinct sources in a long input, from how many a sample has once and twice.
fn estimate_sources(chunk: &Chunk, direction: Direction) -> f64 {
    let rows = 0..chunk.rows().min(DISTINCT_SAMPLE_ROWS);
    let mut sample: Vec<u64> = rows.map(|row| direction.source(chunk.query(row))).collect();
    sample.sort_unstable();
    let (mut seen, mut once, mut twice) = (0.0, 0.0, 0.0);
    for same in sample.chunk_by(|a, b| a == b) {
        seen += 1.0;
        once += f64::from(same.len() == 1);
        twice += f64::from(same.len() == 2);
    }
    seen + once * (once - 1.0) / (2.0 * (twice + 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Pairs, Rule};
    use crate::solver::Solver;

    /// For the start of an input over 200 sources.
    fn could_win(moves: &str, so_far: SoFar) -> bool {
        let solver = Solver::new(&Rule::parse(moves, 100_000).unwrap()).unwrap();
        let queries = (0..so_far.rows.min(1000)).map(|row| [row % 200, row]).collect();
        tables_could_win(&solver.state, &Chunk::Wide(Pairs { queries, answers: vec![] }), so_far)
    }

    #[test]
    fn costly_rows_of_a_long_file_are_collected_at_once() {
        let moves = "+1,-1,*2,/2";
        let long = SoFar { rows: 4, share_read: Some(1e-4), row_ns: 10_000.0 };
        assert!(could_win(moves, long));
        assert!(!could_win(moves, SoFar { share_read: Some(0.1), ..long }));
        assert!(!could_win(moves, SoFar { share_read: None, ..long }));
        assert!(!could_win(moves, SoFar { row_ns: 500.0, ..long }));
    }

    #[test]
    fn direct_is_judged_by_the_size_of_the_file_only_once_it_is_up_to_speed() {
        let moves = "+1,-1,+7,-7,*3";
        let early = SoFar { rows: 4, share_read: Some(1e-6), row_ns: 10_000.0 };
        assert!(!could_win(moves, early));
        let settled = SoFar { rows: SETTLED_ROWS, share_read: Some(0.01), row_ns: 150.0 };
        assert!(could_win(moves, settled));
        assert!(!could_win(moves, SoFar { share_read: None, ..settled }));
    }
}
