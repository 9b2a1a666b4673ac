//! Whether rows may be answered as they are read, before the rest of the input is known.

use super::Solver;
use super::grouping::grouping_bytes_per_row;
use super::planner::chunk_rows;
use crate::game::{Pair, Word};
use crate::tuning::{
    DISTINCT_SAMPLE_ROWS, FIRST_CHUNK_ROWS, GROUPING_NS_PER_ROW, SOURCES_PER_TARGET,
};

impl Solver {
    /// The size of the first chunk, if rows may be answered as they come, with no plan.
    pub(crate) fn first_chunk_rows_if_streaming(&self) -> Option<usize> {
        let cost = self.0.engines.per_query.as_ref()?.cost;
        let rows = if cost.is_constant { chunk_rows(cost.query_ns) } else { FIRST_CHUNK_ROWS };
        self.0.needs_no_plan(1).then_some(rows)
    }

    /// Whether tables could be cheaper for `rows` rows like those of `chunk`, which took `row_ns` each.
    pub(crate) fn tables_could_win<W: Word>(
        &self,
        chunk: &[Pair<W>],
        row_ns: f64,
        rows: u64,
    ) -> bool {
        let Some(tables) = self.0.table_engine() else { return false };
        // No plan sees more rows than one window holds.
        let rows = rows.min(self.spare_bytes() / grouping_bytes_per_row::<u64>());
        let affordable_tables = rows as f64 * (row_ns - GROUPING_NS_PER_ROW) / tables.cost.table_ns;
        if affordable_tables < 1.0 {
            return false;
        }
        let cells = self.rule().board().cells() as f64;
        let [sources, targets] = [0, 1].map(|end| estimate_distinct(chunk, end).min(cells));
        sources.min(targets * SOURCES_PER_TARGET as f64) < affordable_tables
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
