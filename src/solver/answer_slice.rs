//! The caller's room for answers. One type stands for every layout, so that the driver is compiled
//! only once.

use crate::buffer::take_front;
use crate::game::{Answer, Pair};

/// Room for answers, in 32 or 64 bits.
pub enum AnswerSlice<'a> {
    Narrow(Layout<'a, i32>),
    Wide(Layout<'a, i64>),
}

/// Where the steps and the ways lie.
pub enum Layout<'a, T> {
    Pairs(&'a mut [Pair<T>]),
    /// Both have the same length.
    Columns {
        steps: &'a mut [T],
        ways: &'a mut [T],
    },
}

impl AnswerSlice<'_> {
    pub fn rows(&self) -> usize {
        match self {
            Self::Narrow(layout) => layout.rows(),
            Self::Wide(layout) => layout.rows(),
        }
    }

    /// The largest steps or ways that it can hold.
    pub fn largest(&self) -> i64 {
        if matches!(self, Self::Narrow(_)) { i32::MAX.into() } else { i64::MAX }
    }

    /// Borrows the first `rows`.
    pub fn front(&mut self, rows: usize) -> AnswerSlice<'_> {
        match self {
            Self::Narrow(layout) => AnswerSlice::Narrow(layout.front(rows)),
            Self::Wide(layout) => AnswerSlice::Wide(layout.front(rows)),
        }
    }

    /// Removes the first `rows`, and returns them.
    pub fn take_front(&mut self, rows: usize) -> Self {
        match self {
            Self::Narrow(layout) => Self::Narrow(layout.take_front(rows)),
            Self::Wide(layout) => Self::Wide(layout.take_front(rows)),
        }
    }

    /// Stores `answers` in the `picked` rows, or else from the first row on. None may be above
    /// [`Self::largest`].
    #[inline(always)]
    pub fn fill(&mut self, picked: Option<&[u16]>, answers: impl Iterator<Item = Answer>) {
        match self {
            Self::Narrow(layout) => {
                layout.fill(picked, answers.map(|it| [it.steps as i32, it.ways as i32]));
            }
            Self::Wide(layout) => {
                layout.fill(picked, answers.map(|it| [it.steps as i64, it.ways as i64]));
            }
        }
    }
}

impl<T> Layout<'_, T> {
    fn rows(&self) -> usize {
        match self {
            Self::Pairs(pairs) => pairs.len(),
            Self::Columns { steps, .. } => steps.len(),
        }
    }

    fn front(&mut self, rows: usize) -> Layout<'_, T> {
        match self {
            Self::Pairs(pairs) => Layout::Pairs(&mut pairs[..rows]),
            Self::Columns { steps, ways } => {
                Layout::Columns { steps: &mut steps[..rows], ways: &mut ways[..rows] }
            }
        }
    }

    fn take_front(&mut self, rows: usize) -> Self {
        match self {
            Self::Pairs(pairs) => Self::Pairs(take_front(pairs, rows)),
            Self::Columns { steps, ways } => {
                Self::Columns { steps: take_front(steps, rows), ways: take_front(ways, rows) }
            }
        }
    }

    /// The loops without `picked` are vectorised.
    #[inline(always)]
    fn fill(&mut self, picked: Option<&[u16]>, answers: impl Iterator<Item = Pair<T>>) {
        match (self, picked) {
            (Self::Pairs(pairs), None) => {
                for (pair, answer) in pairs.iter_mut().zip(answers) {
                    *pair = answer;
                }
            }
            (Self::Columns { steps, ways }, None) => {
                for ((steps, ways), answer) in steps.iter_mut().zip(&mut **ways).zip(answers) {
                    [*steps, *ways] = answer;
                }
            }
            (Self::Pairs(pairs), Some(picked)) => {
                for (&row, answer) in picked.iter().zip(answers) {
                    pairs[usize::from(row)] = answer;
                }
            }
            (Self::Columns { steps, ways }, Some(picked)) => {
                for (&row, answer) in picked.iter().zip(answers) {
                    [steps[usize::from(row)], ways[usize::from(row)]] = answer;
                }
            }
        }
    }
}
