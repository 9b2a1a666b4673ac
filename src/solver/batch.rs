//! The layouts in which a batch's queries may come and its answers may go.

use crate::error::{Error, Result};
use crate::game::{Answer, Board, Pair, Position, Query};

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
/// are -1. Any other value that does not fit is an [`Error::AnswerOverflow`].
pub trait Answers: sealed::Answers {}

impl<T: sealed::Queries> Queries for T {}
impl<T: sealed::Answers> Answers for T {}

pub(super) mod sealed {
    use std::ops::Range;

    use super::{Answer, Pair};

    pub trait Queries: Copy + Send + Sync {
        const IS_SIGNED: bool;

        fn count(self) -> usize;

        fn slice(self, rows: Range<usize>) -> Self;

        /// A negative value comes out as 2^63 or more, which is off every board.
        fn rows(self) -> impl Iterator<Item = Pair<u64>>;

        /// Pairs each row with a slot, in a loop that the compiler can vectorise.
        #[inline(always)]
        fn zip_rows<T>(self, slots: &mut [T], mut visit: impl FnMut(&mut T, Pair<u64>)) {
            for (slot, query) in slots.iter_mut().zip(self.rows()) {
                visit(slot, query);
            }
        }
    }

    pub trait Answers: Send + Sized {
        /// The largest steps or ways that it can hold.
        const LARGEST: i64;

        fn count(&self) -> usize;

        fn split(self, rows: usize) -> (Self, Self);

        fn fill(self, answers: impl Iterator<Item = Answer>);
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

    fn slice(self, rows: std::ops::Range<usize>) -> Self {
        &self[rows]
    }

    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = Pair<u64>> {
        self.iter().map(|query| [query.n, query.k])
    }
}

impl<T: Position> sealed::Queries for &[[T; 2]] {
    const IS_SIGNED: bool = T::IS_SIGNED;

    fn count(self) -> usize {
        self.len()
    }

    fn slice(self, rows: std::ops::Range<usize>) -> Self {
        &self[rows]
    }

    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = Pair<u64>> {
        self.iter().map(|&[n, k]| [n.widen(), k.widen()])
    }
}

impl<T: Position> sealed::Queries for (&[T], &[T]) {
    const IS_SIGNED: bool = T::IS_SIGNED;

    fn count(self) -> usize {
        assert_eq!(self.0.len(), self.1.len(), "each source needs one target");
        self.0.len()
    }

    fn slice(self, rows: std::ops::Range<usize>) -> Self {
        (&self.0[rows.clone()], &self.1[rows])
    }

    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = Pair<u64>> {
        self.0.iter().zip(self.1).map(|(n, k)| [n.widen(), k.widen()])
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

    #[inline(always)]
    fn fill(self, answers: impl Iterator<Item = Answer>) {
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

    #[inline(always)]
    fn fill(self, answers: impl Iterator<Item = Answer>) {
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

    #[inline(always)]
    fn fill(self, answers: impl Iterator<Item = Answer>) {
        for ((steps, ways), answer) in self.0.iter_mut().zip(self.1).zip(answers) {
            (*steps, *ways) = (T::narrow(answer.steps), T::narrow(answer.ways));
        }
    }
}

/// Fails at the first query that is off the board.
pub(super) fn check_on_board<Q: Queries>(queries: Q, board: &Board) -> Result<()> {
    for (index, query) in queries.rows().enumerate() {
        for position in query {
            if Q::IS_SIGNED && (position as i64) < 0 {
                return Err(Error::Negative { value: position as i64 }.in_batch(index));
            }
            board.check(position).map_err(|error| error.in_batch(index))?;
        }
    }
    Ok(())
}
