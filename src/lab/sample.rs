//! Samples of a user's queries, which an engine answers at the same rate as all of them.

use rustc_hash::FxHashMap;

use super::random::shuffled;
use crate::game::{Direction, Pair};

/// Draws samples of any size from the same queries. Each sample keeps the order of its rows.
pub enum Sampler {
    /// For an engine that answers query by query: takes rows at even distances.
    ByRow,
    /// For an engine that builds tables, whose rate depends on the rows for each table: takes all
    /// the rows of some sources.
    ByTable {
        direction: Direction,
        /// For each source, how many rows belong to the sources that are drawn before it.
        rows_before: FxHashMap<u64, u64>,
    },
}

impl Sampler {
    /// For an engine that builds its tables for `queries` in this `direction`.
    pub fn by_table(queries: &[Pair<u64>], direction: Direction) -> Self {
        let mut sources = rows_by_source(queries, direction);
        sources.sort_by_cached_key(|&(source, _)| shuffled(source, i64::MAX as u64, 0));
        let (mut rows_before, mut total) = (FxHashMap::default(), 0);
        for (source, rows) in sources {
            rows_before.insert(source, total);
            total += rows;
        }
        Self::ByTable { direction, rows_before }
    }

    /// At least `rows` of the `queries`, or all of them.
    pub fn draw(&self, queries: &[Pair<u64>], rows: u64) -> Vec<Pair<u64>> {
        match self {
            Self::ByRow => {
                let (all, rows) = (queries.len() as u128, u128::from(rows));
                let rows = rows.min(all);
                (0..rows).map(|row| queries[(row * all / rows) as usize]).collect()
            }
            Self::ByTable { direction, rows_before } => {
                let is_drawn = |query: &Pair<u64>| rows_before[&direction.source(*query)] < rows;
                queries.iter().copied().filter(is_drawn).collect()
            }
        }
    }
}

fn rows_by_source(queries: &[Pair<u64>], direction: Direction) -> Vec<(u64, u64)> {
    let mut rows = FxHashMap::default();
    for &query in queries {
        *rows.entry(direction.source(query)).or_insert(0) += 1;
    }
    rows.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_for_tables_has_as_many_rows_for_each_as_the_whole() {
        let few_sources: Vec<_> = (0..3000).map(|row| [row % 30, row]).collect();
        let few_targets: Vec<_> = few_sources.iter().map(|&[n, k]| [k, n]).collect();
        for (queries, direction) in
            [(few_sources, Direction::Forward), (few_targets, Direction::Backward)]
        {
            let sample = Sampler::by_table(&queries, direction).draw(&queries, 250);
            let sources = rows_by_source(&sample, direction);
            assert_eq!(sources.iter().map(|&(_, rows)| rows).collect::<Vec<_>>(), [100; 3]);
        }
    }

    #[test]
    fn a_sample_of_rows_comes_from_all_over_the_file() {
        let queries: Vec<_> = (0..100).map(|row| [row, 0]).collect();
        assert_eq!(Sampler::ByRow.draw(&queries, 4), [[0, 0], [25, 0], [50, 0], [75, 0]]);
        assert_eq!(Sampler::ByRow.draw(&queries, 400), queries);
    }
}
