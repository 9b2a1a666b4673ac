//! One route, with runs of a move folded.

use std::collections::BTreeSet;
use std::fmt;

use crate::game::Op;

/// A run of one move. See [`Route`] for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Leg {
    /// The move.
    pub op: Op,
    /// How many times in a row it is made; at least 1.
    pub times: u64,
    /// The position after the last of them.
    pub to: u64,
}

impl Leg {
    /// Makes a move `times` times from a position where that is possible.
    pub(super) fn starting_at(from: u64, op: Op, times: u64) -> Self {
        let to = match op.offset() {
            Some(offset) => Some((i128::from(from) + offset * i128::from(times)) as u64),
            None => (0..times).try_fold(from, |position, _| op.apply(position)),
        };
        Self { op, times, to: to.expect("the legs of a route exist") }
    }

    /// The part of a leg from `from` that goes as far as the first of `stops` on its way.
    pub(super) fn up_to_first(self, from: u64, stops: &BTreeSet<u64>) -> Self {
        let Some(offset) = self.op.offset().filter(|_| self.times > 1) else { return self };
        let size = offset.unsigned_abs() as u64;
        let is_on_the_way = |stop: &&u64| stop.abs_diff(from).is_multiple_of(size);
        let first = match offset > 0 {
            true => stops.range(from + 1..self.to).find(is_on_the_way),
            false => stops.range(self.to + 1..from).rfind(is_on_the_way),
        };
        first.map_or(self, |&to| Self { op: self.op, times: to.abs_diff(from) / size, to })
    }

    /// Takes `next` in, if it goes on with the same move.
    pub(super) fn absorb(&mut self, next: Self) -> bool {
        let same = self.op == next.op;
        if same {
            (self.times, self.to) = (self.times + next.times, next.to);
        }
        same
    }
}

/// A sequence of moves. No two neighbouring legs have the same move.
///
/// ```
/// use hideseek::{Op, Query, Routes, Rule};
///
/// let route = Routes::new(&Rule::default(), Query::new(5, 17))?.next().unwrap();
/// let doubling = route.legs()[1];
/// assert_eq!((doubling.op, doubling.times, doubling.to), (Op::Multiply(2), 2, 16));
/// assert_eq!(route.to_string(), "5 -1 → 4 *2 → 8 *2 → 16 +1 → 17");
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    start: u64,
    legs: Vec<Leg>,
}

impl Route {
    /// Longer runs than this are shown folded.
    const MAX_SPELLED_OUT: u64 = 2;

    pub(super) fn new(start: u64, unfolded: impl Iterator<Item = Leg>) -> Self {
        let mut legs: Vec<Leg> = vec![];
        for leg in unfolded {
            if !legs.last_mut().is_some_and(|last| last.absorb(leg)) {
                legs.push(leg);
            }
        }
        Self { start, legs }
    }

    /// The runs of moves, in order; none if the source is the target.
    pub fn legs(&self) -> &[Leg] {
        &self.legs
    }

    /// Every position from the source to the target, lazily: there may be 10^18 of them.
    pub fn positions(&self) -> impl Iterator<Item = u64> {
        let mut ops = self.legs.iter().flat_map(|leg| (0..leg.times).map(|_| leg.op));
        std::iter::successors(Some(self.start), move |&position| ops.next()?.apply(position))
    }
}

/// Reads `5 -1 → 4 *2 → 8`, and a long run `9 -1 (6 times) → 3`. A formula is in
/// brackets: `4 [10x+1] → 41`.
impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.start)?;
        let mut position = self.start;
        for &Leg { op, times, to } in &self.legs {
            // A formula may start with a digit or hold spaces, so it is set off from the positions.
            let name =
                if matches!(op, Op::Formula(_)) { format!("[{op}]") } else { op.to_string() };
            if times > Self::MAX_SPELLED_OUT {
                write!(formatter, " {name} ({times} times) → {to}")?;
            } else {
                let stops = std::iter::successors(op.apply(position), |&stop| op.apply(stop));
                for stop in stops.take(times as usize) {
                    write!(formatter, " {name} → {stop}")?;
                }
            }
            position = to;
        }
        Ok(())
    }
}
