//! The arithmetic of counts of routes: exact until they overflow, or modulo a number.

use super::answer::Answer;
use super::word::{Pair, Word};

/// How ways are added and multiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// Exactly, with 2^63 or more held as [`Answer::TOO_MANY`].
    Exact,
    /// Modulo this number, which is from 2 to 2^63 - 1. Operands must already be reduced.
    Modulo(u64),
}

impl Counting {
    #[inline]
    pub fn add(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Exact => Answer::saturate_ways(a.saturating_add(b)),
            Self::Modulo(modulus) if a + b >= modulus => a + b - modulus,
            Self::Modulo(_) => a + b,
        }
    }

    /// `a - b`. Exact counts must not have overflowed, and `a` must be the larger.
    pub fn subtract(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Modulo(modulus) if a < b => a + modulus - b,
            _ => a - b,
        }
    }

    #[inline]
    pub fn multiply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Exact => Answer::saturate_ways(a.saturating_mul(b)),
            Self::Modulo(modulus) => (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64,
        }
    }

    /// Reduces the ways of `answer` by the modulus, if there is one.
    #[inline]
    pub fn reduce(self, answer: Answer) -> Answer {
        match self {
            Self::Modulo(modulus) if answer.ways >= modulus => {
                Answer { ways: answer.ways % modulus, ..answer }
            }
            _ => answer,
        }
    }

    /// [`Self::reduce`] for the answers of a batch.
    pub fn reduce_all<W: Word>(self, answers: &mut [Pair<W>]) {
        if self != Self::Exact {
            for answer in answers {
                *answer = self.reduce(Answer::from_pair(*answer)).to_pair();
            }
        }
    }

    /// Keeps the cheaper of two sets of routes, and both on a tie.
    #[inline(always)]
    pub fn merge(self, a: Answer, b: Answer) -> Answer {
        if self == Self::Exact || a.steps != b.steps {
            return a.merge(b);
        }
        Answer { ways: self.add(a.ways, b.ways), ..a }
    }

    /// Joins each route of `first` to each of `second`: the steps add, and the ways multiply.
    #[inline]
    pub fn concatenate(self, first: Answer, second: Answer) -> Answer {
        if !(first.is_reachable() && second.is_reachable()) {
            return Answer::UNREACHABLE;
        }
        Answer { ways: self.multiply(first.ways, second.ways), ..first.plus(second.steps) }
    }
}
