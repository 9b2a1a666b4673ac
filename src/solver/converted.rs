//! Queries that are converted as they are read.

use std::fmt;
use std::ops::Range;

use super::batch::sealed;
use crate::game::{Pair, Query};

/// The queries of one call of the reader: enough to hide the call, and few enough for the L1 cache.
const BLOCK_ROWS: usize = 512;

/// [`Queries`](crate::Queries) in a layout or a type of the caller's own, such as a strided array.
///
/// They are planned as one batch, so no table is built twice, and no copy of them is made.
///
/// ```
/// use hideseek::{Answer, ConvertedQueries, Query, Rule, Solver};
///
/// let targets: [u8; 3] = [5, 10, 17];
/// let read = |first: usize, queries: &mut [Query]| {
///     for (query, &k) in queries.iter_mut().zip(&targets[first..]) {
///         *query = Query::new(5, k.into());
///     }
/// };
/// let mut answers = [Answer::default(); 3];
/// let queries = ConvertedQueries::new(targets.len(), &read);
/// Solver::new(&Rule::default())?.solve_batch(queries, &mut answers[..], &())?;
/// assert_eq!(answers.map(|answer| answer.steps()), [Some(0), Some(1), Some(4)]);
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ConvertedQueries<'a> {
    read: &'a (dyn Fn(usize, &mut [Query]) + Sync),
    first: usize,
    count: usize,
}

impl<'a> ConvertedQueries<'a> {
    /// `read(first, queries)` fills `queries` with those of the batch from index `first` on. It is
    /// called from any thread, and may be asked for the same query again. For a value that is no
    /// position it can write `u64::MAX`, which is off every board.
    pub fn new(count: usize, read: &'a (dyn Fn(usize, &mut [Query]) + Sync)) -> Self {
        Self { read, first: 0, count }
    }
}

impl fmt::Debug for ConvertedQueries<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ConvertedQueries").field("count", &self.count).finish()
    }
}

impl sealed::Queries for ConvertedQueries<'_> {
    const IS_SIGNED: bool = false;

    fn count(self) -> usize {
        self.count
    }

    fn slice(self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.count, "the rows lie within the batch");
        Self { first: self.first + rows.start, count: rows.len(), ..self }
    }

    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = Pair<u64>> {
        let mut block = Box::new([Query::default(); BLOCK_ROWS]);
        (0..self.count).map(move |row| {
            if row % BLOCK_ROWS == 0 {
                (self.read)(self.first + row, &mut block[..BLOCK_ROWS.min(self.count - row)]);
            }
            let query = block[row % BLOCK_ROWS];
            [query.n, query.k]
        })
    }

    #[inline(always)]
    fn zip_rows<T>(self, slots: &mut [T], mut visit: impl FnMut(&mut T, Pair<u64>)) {
        let mut block = [Query::default(); BLOCK_ROWS];
        for (number, slots) in slots[..self.count].chunks_mut(BLOCK_ROWS).enumerate() {
            let block = &mut block[..slots.len()];
            (self.read)(self.first + number * BLOCK_ROWS, block);
            (&*block).zip_rows(slots, &mut visit);
        }
    }
}
