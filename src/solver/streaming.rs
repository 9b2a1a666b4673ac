//! Whether rows may be answered as they are read, before the rest of the input is known.

use super::Solver;
use super::grouping::grouping_bytes_per_row;
use super::planner::chunk_rows;
use crate::game::{Pair, Word};
use crate::tuning::{
    COSTLY_ROW_NS, DISTINCT_SAMPLE_ROWS, GROUPING_NS_PER_ROW, MIN_CHUNK_ROWS,
    ROWS_EXPECTED_PER_ROW_SEEN, SETTLED_ROWS, SOURCES_PER_TARGET,
};

/// What a stream has shown of itself.
#[derive(Clone, Copy)]
pub struct StreamSoFar {
    pub rows: u64,
    /// How much of the input those are, if its size is known. Reading ahead overstates it.
    pub share_read: Option<f64>,
    /// The cost of a row of the last chunk.
    pub row_ns: f64,
}

impl Solver {
    /// The size of the first chunk, if rows may be answered as they come, with no plan.
    pub(crate) fn first_chunk_rows_if_streaming(&self) -> Option<usize> {
        let cost = self.0.engines.per_query.as_ref()?.cost;
        let rows = if cost.is_constant { chunk_rows(cost.query_ns) } else { MIN_CHUNK_ROWS };
        self.0.needs_no_plan(1).then_some(rows)
    }

    /// Whether tables could be cheaper for the rest of a stream, if its rows are like those of `chunk`.
    pub(crate) fn tables_could_win<W: Word>(&self, chunk: &[Pair<W>], so_far: StreamSoFar) -> bool {
        let Some(tables) = self.0.table_engine() else { return false };
        // No plan sees more rows than one window holds.
        let window_rows = self.spare_bytes() / grouping_bytes_per_row::<u64>();
        let rows = self.expected_rows(so_far).min(window_rows as f64);
        let affordable_tables = rows * (so_far.row_ns - GROUPING_NS_PER_ROW) / tables.cost.table_ns;
        if affordable_tables < 1.0 {
            return false;
        }
        let cells = self.rule().board().cells() as f64;
        let [sources, targets] = [0, 1].map(|end| estimate_distinct(chunk, end).min(cells));
        sources.min(targets * SOURCES_PER_TARGET as f64) < affordable_tables
    }

    /// How many more rows to reckon with.
    fn expected_rows(&self, StreamSoFar { rows, share_read, row_ns }: StreamSoFar) -> f64 {
        let by_rows_seen = rows as f64 * ROWS_EXPECTED_PER_ROW_SEEN;
        // The first chunks flatter the tables: they show few of the sources, and `direct` has yet to
        // get up to speed. That does no harm only where collecting the rows costs next to nothing.
        let may_trust_size =
            rows >= SETTLED_ROWS || self.has_costly_queries() && row_ns >= COSTLY_ROW_NS;
        match share_read.filter(|&share| may_trust_size && share > 0.0) {
            Some(share) => by_rows_seen.max(rows as f64 * (1.0 - share) / share),
            None => by_rows_seen,
        }
    }
}

/// Chao's estimate of the distinct values in a long input, from how many a sample has once and twice.
fn estimate_distinct<W: Word>(chunk: &[Pair<W>], end: usize) -> f64 {
    let mut sample: Vec<W> =
        chunk.iter().take(DISTINCT_SAMPLE_ROWS).map(|query| query[end]).collect();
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
    use crate::game::Rule;

    /// For the start of an input over 200 sources.
    fn could_win(moves: &str, so_far: StreamSoFar) -> bool {
        let solver = Solver::new(&Rule::parse(moves, 100_000).unwrap()).unwrap();
        let chunk: Vec<_> = (0..so_far.rows.min(1000)).map(|row| [row % 200, row]).collect();
        solver.tables_could_win(&chunk, so_far)
    }

    #[test]
    fn costly_rows_of_a_long_file_are_collected_at_once() {
        let moves = "+1,-1,*2,/2";
        let long = StreamSoFar { rows: 4, share_read: Some(1e-4), row_ns: 10_000.0 };
        assert!(could_win(moves, long));
        assert!(!could_win(moves, StreamSoFar { share_read: Some(0.1), ..long }));
        assert!(!could_win(moves, StreamSoFar { share_read: None, ..long }));
        assert!(!could_win(moves, StreamSoFar { row_ns: 500.0, ..long }));
    }

    #[test]
    fn direct_is_judged_by_the_size_of_the_file_only_once_it_is_up_to_speed() {
        let moves = "+1,-1,+7,-7,*3";
        let early = StreamSoFar { rows: 4, share_read: Some(1e-6), row_ns: 10_000.0 };
        assert!(!could_win(moves, early));
        let settled = StreamSoFar { rows: SETTLED_ROWS, share_read: Some(0.01), row_ns: 150.0 };
        assert!(could_win(moves, settled));
        assert!(!could_win(moves, StreamSoFar { share_read: None, ..settled }));
    }
}
