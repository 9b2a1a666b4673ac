//! Parts of a user's queries that an engine gets through at the rate of the whole.

use rustc_hash::FxHashMap;

use super::random::shuffled;
use crate::game::{Direction, Pair, Word};

/// Draws samples of any size from the same queries. Each keeps the order of its rows.
pub struct Sampler<'a> {
    queries: &'a [Pair<u64>],
    /// Set if all the rows that share a table must stay together.
    groups: Option<Groups>,
}

struct Groups {
    /// 0 if the rows share their source, and 1 if their target.
    end: usize,
    /// For each origin, the rows of the origins that are drawn before it.
    rows_before: FxHashMap<u64, u64>,
}

impl<'a> Sampler<'a> {
    /// For an engine that answers query by query: rows at even distances.
    pub fn by_row(queries: &'a [Pair<u64>]) -> Self {
        Self { queries, groups: None }
    }

    /// For an engine that builds tables, whose rate depends on the rows for each: all the rows of
    /// some of the sources that its tables are searched from, in this `direction`.
    pub fn by_table(queries: &'a [Pair<u64>], direction: Direction) -> Self {
        let end = usize::from(direction == Direction::Backward);
        let mut origins = rows_by_position(queries, end);
        origins.sort_by_cached_key(|&(origin, _)| shuffled(origin, i64::MAX as u64, 0));
        let (mut rows_before, mut total) = (FxHashMap::default(), 0);
        for (origin, rows) in origins {
            rows_before.insert(origin, total);
            total += rows;
        }
        Self { queries, groups: Some(Groups { end, rows_before }) }
    }

    /// At least `rows` of the queries, or all of them.
    pub fn draw<W: Word>(&self, rows: u64) -> Vec<Pair<W>> {
        let queries = self.queries.iter().copied();
        match &self.groups {
            Some(Groups { end, rows_before }) => queries
                .filter(|query| rows_before[&query[*end]] < rows)
                .map(W::narrow_pair)
                .collect(),
            None => {
                let (all, rows) = (self.queries.len(), self.queries.len().min(rows as usize));
                let index = |row: usize| (row as u128 * all as u128 / rows as u128) as usize;
                (0..rows).map(|row| W::narrow_pair(self.queries[index(row)])).collect()
            }
        }
    }
}

fn rows_by_position(queries: &[Pair<u64>], end: usize) -> Vec<(u64, u64)> {
    let mut rows = FxHashMap::default();
    for query in queries {
        *rows.entry(query[end]).or_insert(0) += 1;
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
        for (queries, end) in [(few_sources, 0), (few_targets, 1)] {
            let sample =
                Sampler::by_table(&queries, [Direction::Forward, Direction::Backward][end])
                    .draw::<u64>(250);
            let origins = rows_by_position(&sample, end);
            assert_eq!(origins.iter().map(|&(_, rows)| rows).collect::<Vec<_>>(), [100; 3]);
        }
    }

    #[test]
    fn a_sample_of_rows_comes_from_all_over_the_file() {
        let queries: Vec<_> = (0..100).map(|row| [row, 0]).collect();
        assert_eq!(Sampler::by_row(&queries).draw::<u64>(4), [[0, 0], [25, 0], [50, 0], [75, 0]]);
        assert_eq!(Sampler::by_row(&queries).draw::<u64>(400), queries);
    }
}
