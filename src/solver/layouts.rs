//! The layouts in which a batch's queries may come and its answers may go.

use super::answer_slice::{AnswerSlice, Layout};
use crate::game::{Answer, Pair, PositionInteger, Query};

/// Queries for [`Solver::solve_batch`](crate::Solver::solve_batch), read where they lie:
///
/// | Type | Layout |
/// | --- | --- |
/// | `&[Query]` | |
/// | `&[[T; 2]]` | interleaved pairs `[n, k]` |
/// | `(&[T], &[T])` | a column of N and a column of K, of the same length |
/// | [`ConvertedQueries`](crate::ConvertedQueries) | any other |
///
/// `T` is `u32`, `u64`, `i32` or `i64`.
pub trait Queries: sealed::Queries {}

/// Room for the answers of [`Solver::solve_batch`](crate::Solver::solve_batch):
///
/// | Type | Layout |
/// | --- | --- |
/// | `&mut [Answer]` | |
/// | `&mut [[T; 2]]` | interleaved pairs `[steps, ways]` |
/// | `(&mut [T], &mut [T])` | a column of steps and a column of ways, of the same length |
///
/// `T` is `i32` or `i64`. As in files, an unreachable target has -1 steps, and 2^63 or more ways
/// are -1. Any other value that does not fit is an
/// [`Error::AnswerOverflow`](crate::Error::AnswerOverflow).
pub trait Answers: sealed::Answers {}

impl<T: sealed::Queries> Queries for T {}
impl<T: sealed::Answers> Answers for T {}

pub(super) mod sealed {
    use crate::game::Pair;
    use crate::solver::answer_slice::{AnswerSlice, Layout};

    pub trait Queries: Copy + Send + Sync {
        const IS_SIGNED: bool;

        fn count(self) -> usize;

        /// Fills `queries` with those from index `first` on. A negative value comes out as 2^63 or
        /// more, which is off every board.
        fn read(self, first: usize, queries: &mut [Pair<u64>]);
    }

    pub trait Answers: Send + Sized {
        fn as_answer_slice(&mut self) -> AnswerSlice<'_>;
    }

    pub trait Value: Send + Sized {
        fn answer_slice(layout: Layout<'_, Self>) -> AnswerSlice<'_>;
    }
}

impl sealed::Queries for &[Query] {
    const IS_SIGNED: bool = false;

    fn count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn read(self, first: usize, queries: &mut [Pair<u64>]) {
        queries.copy_from_slice(bytemuck::cast_slice(&self[first..][..queries.len()]));
    }
}

impl<T: PositionInteger> sealed::Queries for &[[T; 2]] {
    const IS_SIGNED: bool = T::IS_SIGNED;

    fn count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn read(self, first: usize, queries: &mut [Pair<u64>]) {
        for (query, &[n, k]) in queries.iter_mut().zip(&self[first..]) {
            *query = [n.widen(), k.widen()];
        }
    }
}

impl<T: PositionInteger> sealed::Queries for (&[T], &[T]) {
    const IS_SIGNED: bool = T::IS_SIGNED;

    fn count(self) -> usize {
        assert_eq!(self.0.len(), self.1.len(), "each source needs one target");
        self.0.len()
    }

    #[inline(always)]
    fn read(self, first: usize, queries: &mut [Pair<u64>]) {
        for ((query, n), k) in queries.iter_mut().zip(&self.0[first..]).zip(&self.1[first..]) {
            *query = [n.widen(), k.widen()];
        }
    }
}

impl sealed::Answers for &mut [Answer] {
    fn as_answer_slice(&mut self) -> AnswerSlice<'_> {
        AnswerSlice::Wide(Layout::Pairs(bytemuck::cast_slice_mut(self)))
    }
}

impl<T: sealed::Value> sealed::Answers for &mut [[T; 2]] {
    fn as_answer_slice(&mut self) -> AnswerSlice<'_> {
        T::answer_slice(Layout::Pairs(self))
    }
}

impl<T: sealed::Value> sealed::Answers for (&mut [T], &mut [T]) {
    fn as_answer_slice(&mut self) -> AnswerSlice<'_> {
        let (steps, ways) = self;
        assert_eq!(steps.len(), ways.len(), "steps and ways need the same length");
        T::answer_slice(Layout::Columns { steps, ways })
    }
}

impl sealed::Value for i32 {
    fn answer_slice(layout: Layout<'_, Self>) -> AnswerSlice<'_> {
        AnswerSlice::Narrow(layout)
    }
}

impl sealed::Value for i64 {
    fn answer_slice(layout: Layout<'_, Self>) -> AnswerSlice<'_> {
        AnswerSlice::Wide(layout)
    }
}
