//! A least cost with its number of ways.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::query::Query;
use super::word::{Pair, Word};
use crate::error::{Error, Result};

/// The least total cost of a query, and the number of routes of that cost.
///
/// The default value is an unreachable target, which suits a buffer that is yet to be filled.
///
/// ```
/// use hideseek::{Query, Rule, Solver};
///
/// let solver = Solver::new(&Rule::parse("+2,+3", 100)?)?;
/// let answer = solver.solve(Query::new(0, 5))?;
/// assert_eq!((answer.steps(), answer.ways()), (Some(2), Some(2)));
///
/// let unreachable = solver.solve(Query::new(0, 1))?;
/// assert_eq!((unreachable.steps(), unreachable.ways()), (None, Some(0)));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Answer {
    // Both fields hold `u64::MAX` for "none", which is the -1 of the output formats.
    pub(crate) steps: u64,
    pub(crate) ways: u64,
}

impl Answer {
    /// The cost of an unreachable target.
    pub(crate) const NO_ROUTE: u64 = u64::MAX;
    /// Stands for a cost of 2^63 or more. It is above every real cost, and below
    /// [`Self::NO_ROUTE`].
    pub(crate) const TOO_COSTLY: u64 = 1 << 63;
    /// Stands for 2^63 or more ways.
    pub(crate) const TOO_MANY: u64 = u64::MAX;

    pub(crate) const UNREACHABLE: Self = Self { steps: Self::NO_ROUTE, ways: 0 };
    /// The route of no moves.
    pub(crate) const STAY: Self = Self { steps: 0, ways: 1 };

    /// The least total cost, below 2^63, or `None` if no route exists.
    pub const fn steps(self) -> Option<u64> {
        if self.steps < Self::TOO_COSTLY { Some(self.steps) } else { None }
    }

    /// The number of cheapest routes (0 if there is none), or `None` if it is 2^63 or more.
    /// A solver with a [modulus](crate::SolverBuilder::modulo) gives the remainder, never `None`.
    pub const fn ways(self) -> Option<u64> {
        if self.ways == Self::TOO_MANY { None } else { Some(self.ways) }
    }

    /// `ways` routes of cost `steps`, each saturating at 2^63.
    #[inline]
    pub(crate) const fn new(steps: u64, ways: u64) -> Self {
        Self {
            steps: if steps < Self::TOO_COSTLY { steps } else { Self::TOO_COSTLY },
            ways: Self::saturate_ways(ways),
        }
    }

    #[inline(always)]
    pub(crate) const fn saturate_ways(ways: u64) -> u64 {
        if ways < 1 << 63 { ways } else { Self::TOO_MANY }
    }

    /// The sum of two costs of routes that exist, saturating at 2^63.
    #[inline(always)]
    pub(crate) const fn add_costs(a: u64, b: u64) -> u64 {
        Self::new(a.saturating_add(b), 0).steps
    }

    /// [`Counting::merge`](super::Counting::merge) for exact counts, without a branch.
    #[inline]
    pub(crate) const fn merge(self, other: Self) -> Self {
        let steps = if self.steps < other.steps { self.steps } else { other.steps };
        let ours = if self.steps == steps { self.ways } else { 0 };
        let theirs = if other.steps == steps { other.ways } else { 0 };
        Self { steps, ways: Self::saturate_ways(ours.saturating_add(theirs)) }
    }

    /// The same routes, each made longer by `cost`.
    #[inline]
    pub(crate) const fn plus(self, cost: u64) -> Self {
        if self.is_reachable() {
            Self { steps: Self::add_costs(self.steps, cost), ways: self.ways }
        } else {
            self
        }
    }

    #[inline(always)]
    pub(crate) const fn is_reachable(self) -> bool {
        self.steps != Self::NO_ROUTE
    }

    pub(crate) const fn is_too_costly(self) -> bool {
        self.steps == Self::TOO_COSTLY
    }

    /// Fails with [`Error::CostOverflow`] if the cost has saturated.
    pub(crate) fn checked(self, Query { n, k }: Query) -> Result<Self> {
        if self.is_too_costly() { Err(Error::CostOverflow { n, k }) } else { Ok(self) }
    }

    #[inline]
    pub(crate) fn to_pair<W: Word>(self) -> Pair<W> {
        [W::narrow(self.steps), W::narrow(self.ways)]
    }

    #[inline]
    pub(crate) fn from_pair<W: Word>([steps, ways]: Pair<W>) -> Self {
        Self { steps: steps.signed() as u64, ways: ways.signed() as u64 }
    }
}

impl Default for Answer {
    fn default() -> Self {
        Self::UNREACHABLE
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Answer");
        fields.field("steps", &self.steps()).field("ways", &self.ways()).finish()
    }
}

/// Reads `4 steps, 2 ways` or `unreachable`.
impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count| if count == 1 { "" } else { "s" };
        match self.steps() {
            Some(steps) => write!(formatter, "{steps} step{}, ", plural(steps))?,
            None if self.is_too_costly() => formatter.write_str("2^63 or more steps, ")?,
            None => return formatter.write_str("unreachable"),
        }
        match self.ways() {
            Some(ways) => write!(formatter, "{ways} way{}", plural(ways)),
            None => formatter.write_str("2^63 or more ways"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merge_keeps_the_cheaper_and_adds_on_a_tie() {
        assert_eq!(Answer::new(3, 5).merge(Answer::new(4, 9)), Answer::new(3, 5));
        assert_eq!(Answer::new(3, 5).merge(Answer::new(3, 9)), Answer::new(3, 14));
        assert_eq!(Answer::UNREACHABLE.merge(Answer::UNREACHABLE), Answer::UNREACHABLE);
    }

    #[test]
    fn nothing_wraps() {
        let half = Answer::new(1, 1 << 62);
        assert_eq!(half.merge(Answer::new(1, (1 << 62) - 1)).ways(), Some(i64::MAX as u64));
        assert_eq!(half.merge(half).ways(), None);
        assert_eq!(half.merge(half).merge(half.merge(half)).ways(), None);
        assert!(half.plus(u64::MAX).plus(u64::MAX).is_too_costly());
        assert_eq!(Answer::UNREACHABLE.plus(1), Answer::UNREACHABLE);
    }
}
