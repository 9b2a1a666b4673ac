//! Queries that are converted as they are read.

use std::fmt;

use super::layouts::sealed;
use crate::game::{Pair, Query};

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
    count: usize,
}

impl<'a> ConvertedQueries<'a> {
    /// `read(first, queries)` fills `queries` with those of the batch from index `first` on. It is
    /// called from any thread, and may be asked for the same query again. For a value that is no
    /// position it can write `u64::MAX`, which is off every board.
    pub fn new(count: usize, read: &'a (dyn Fn(usize, &mut [Query]) + Sync)) -> Self {
        Self { read, count }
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

    fn read(self, first: usize, queries: &mut [Pair<u64>]) {
        (self.read)(first, bytemuck::cast_slice_mut(queries));
    }
}
