//! The layouts in which a batch's queries may come and its answers may go.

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
    use crate::game::{Answer, Pair};

    pub trait Queries: Copy + Send + Sync {
        const IS_SIGNED: bool;

        fn count(self) -> usize;

        /// Fills `queries` with those from index `first` on. A negative value comes out as 2^63 or
        /// more, which is off every board.
        fn read(self, first: usize, queries: &mut [Pair<u64>]);
    }

    pub trait Answers: Send + Sized {
        /// The largest steps or ways that it can hold.
        const LARGEST: i64;

        fn count(&self) -> usize;

        fn split(self, rows: usize) -> (Self, Self);

        fn reborrow(&mut self) -> impl Answers;

        fn set(&mut self, row: usize, answer: Answer);

        /// Sets the rows from the first on, in a loop that the compiler can vectorise.
        fn fill(&mut self, answers: impl Iterator<Item = Answer>);
    }

    pub trait Value: Send {
        const LARGEST: i64;

        fn narrow(value: u64) -> Self;
    }
}

macro_rules! impl_value {
    ($($integer:ty),*) => {$(
        impl sealed::Value for $integer {
            const LARGEST: i64 = Self::MAX as i64;

            #[inline(always)]
            fn narrow(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}
impl_value!(i32, i64);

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
    const LARGEST: i64 = i64::MAX;

    fn count(&self) -> usize {
        self.len()
    }

    fn split(self, rows: usize) -> (Self, Self) {
        self.split_at_mut(rows)
    }

    fn reborrow(&mut self) -> impl sealed::Answers {
        &mut **self
    }

    fn set(&mut self, row: usize, answer: Answer) {
        self[row] = answer;
    }

    #[inline(always)]
    fn fill(&mut self, answers: impl Iterator<Item = Answer>) {
        for (slot, answer) in self.iter_mut().zip(answers) {
            *slot = answer;
        }
    }
}

impl<T: sealed::Value> sealed::Answers for &mut [[T; 2]] {
    const LARGEST: i64 = T::LARGEST;

    fn count(&self) -> usize {
        self.len()
    }

    fn split(self, rows: usize) -> (Self, Self) {
        self.split_at_mut(rows)
    }

    fn reborrow(&mut self) -> impl sealed::Answers {
        &mut **self
    }

    fn set(&mut self, row: usize, answer: Answer) {
        self[row] = [T::narrow(answer.steps), T::narrow(answer.ways)];
    }

    #[inline(always)]
    fn fill(&mut self, answers: impl Iterator<Item = Answer>) {
        for (slot, answer) in self.iter_mut().zip(answers) {
            *slot = [T::narrow(answer.steps), T::narrow(answer.ways)];
        }
    }
}

impl<T: sealed::Value> sealed::Answers for (&mut [T], &mut [T]) {
    const LARGEST: i64 = T::LARGEST;

    fn count(&self) -> usize {
        assert_eq!(self.0.len(), self.1.len(), "steps and ways need the same length");
        self.0.len()
    }

    fn split(self, rows: usize) -> (Self, Self) {
        let (steps, ways) = (self.0.split_at_mut(rows), self.1.split_at_mut(rows));
        ((steps.0, ways.0), (steps.1, ways.1))
    }

    fn reborrow(&mut self) -> impl sealed::Answers {
        (&mut *self.0, &mut *self.1)
    }

    fn set(&mut self, row: usize, answer: Answer) {
        (self.0[row], self.1[row]) = (T::narrow(answer.steps), T::narrow(answer.ways));
    }

    #[inline(always)]
    fn fill(&mut self, answers: impl Iterator<Item = Answer>) {
        for ((steps, ways), answer) in self.0.iter_mut().zip(&mut *self.1).zip(answers) {
            (*steps, *ways) = (T::narrow(answer.steps), T::narrow(answer.ways));
        }
    }
}
