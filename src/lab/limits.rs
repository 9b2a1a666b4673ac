//! The queries that a problem allows, and their order by size.

use std::ops::RangeInclusive;

use super::open_cells::OpenCells;
use crate::error::{Error, Result};
use crate::game::{Board, Pair};
use crate::rows::FixedEnd;

/// Every pair of this many cells is among the smallest queries.
const SMALLEST_CELLS: u64 = 20;
pub const SMALLEST_QUERIES: u64 = SMALLEST_CELLS * SMALLEST_CELLS;

/// Where N and K may be. Routes may still use the whole board.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The part of the board that N and K lie in.
    pub ends: Board,
    /// The end that all queries share.
    pub fixed: Option<FixedEnd>,
}

impl Limits {
    /// The whole `board`, or its part `within` a range, which must lie on it.
    pub fn new(
        board: &Board,
        within: Option<RangeInclusive<u64>>,
        fixed: Option<FixedEnd>,
    ) -> Result<Self> {
        let range = within.unwrap_or(board.min()..=board.max());
        let limits = Self { ends: Board::new(range)?.avoiding(board.avoided()), fixed };
        if let Some(position) = fixed.map(FixedEnd::position) {
            board.check(position)?;
            if !limits.ends.contains(position) {
                return Err(limits.refusal(format!("the fixed end {position}")));
            }
        }
        Ok(limits)
    }

    /// Fails if one of `queries` has an end outside the range.
    pub fn check(&self, queries: &[Pair<u64>]) -> Result<()> {
        for (number, &[n, k]) in (1u64..).zip(queries) {
            if !self.ends.contains(n) || !self.ends.contains(k) {
                return Err(self.refusal(format!("query {number} ({n} {k})")));
            }
        }
        Ok(())
    }

    fn refusal(&self, what: String) -> Error {
        let (min, max) = (self.ends.min(), self.ends.max());
        Error::Usage(format!("{what} is not within {min}-{max}; change it, or widen the range"))
    }

    /// `query`, with any fixed end put in.
    pub(super) fn with_fixed_end(&self, mut query: Pair<u64>) -> Pair<u64> {
        if let Some(fixed) = self.fixed {
            fixed.apply(std::slice::from_mut(&mut query));
        }
        query
    }

    /// The 400 smallest queries in order, or all if there are fewer.
    pub fn smallest_queries(&self) -> Vec<Pair<u64>> {
        let open = OpenCells::of(&self.ends);
        let cells = |count: u64| (0..count.min(open.count)).map(|cell| open.position(cell));
        let mut queries = vec![];
        if self.fixed.is_some() {
            queries.extend(cells(SMALLEST_QUERIES).map(|end| self.with_fixed_end([end; 2])));
        } else {
            for n in cells(SMALLEST_CELLS) {
                queries.extend(cells(SMALLEST_CELLS).map(|k| [n, k]));
            }
        }
        sort_by_size(&mut queries);
        queries
    }
}

/// Sorts `queries` in their [`size_order`].
pub fn sort_by_size(queries: &mut [Pair<u64>]) {
    queries.sort_unstable_by_key(|&query| size_order(query));
}

/// Queries are ordered by their larger end, then by N, then by K.
pub fn size_order([n, k]: Pair<u64>) -> [u64; 3] {
    [n.max(k), n, k]
}
