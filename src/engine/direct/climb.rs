//! Answers rules of `+1`, `-1` and one multiplier m, in a loop that allocates nothing.
//!
//! After its last multiplication a cheapest route walks fewer than m cells, so it multiplies from K
//! / m, rounded down or up. So at level i, only the answers at K / m^i and the next cell are
//! needed.

use crate::game::{Answer, Jump, Linear, Offset, Query};

#[derive(Clone, Debug)]
pub struct Climb {
    up_cost: Option<u64>,
    down_cost: Option<u64>,
    factor: u64,
    jump_cost: u64,
    /// The positions from which the multiplier moves and stays on the board.
    first_takeoff: u64,
    last_takeoff: u64,
}

impl Climb {
    /// `None` if the rule has any other move.
    pub fn new(linear: &Linear) -> Option<Self> {
        let [Jump { factor, shift: 0, cost: jump_cost }] = linear.jumps[..] else { return None };
        let (mut up_cost, mut down_cost) = (None, None);
        for &Offset { by, cost } in &linear.offsets {
            match by {
                1 => up_cost = Some(cost),
                -1 => down_cost = Some(cost),
                _ => return None,
            }
        }
        // On a board that starts above 1, a route may have to multiply from the first cell and then
        // walk far down, which this loop does not cover.
        let (first_takeoff, last_takeoff) = (1, linear.max / factor);
        let climb = Self { up_cost, down_cost, factor, jump_cost, first_takeoff, last_takeoff };
        (linear.min <= first_takeoff).then_some(climb)
    }

    /// The answer, with exact ways, and the number of levels that it took.
    pub fn solve(&self, Query { n, k }: Query) -> (Answer, u64) {
        // Only walking goes down, so a route to K ≤ N that multiplied would pass K twice.
        if k <= n {
            return (self.walk_on(Answer::STAY, n, k), 0);
        }
        let (mut levels, mut depth, mut base) = ([0; 64], 0, k);
        while base >= n.max(1) {
            levels[depth] = base;
            depth += 1;
            base = self.divide(base);
        }
        let mut known = [base, base + 1].map(|x| self.walk_on(Answer::STAY, n, x));
        for &level in levels[..depth].iter().rev() {
            known = [level, level + 1].map(|x| self.reach(n, x, base, known));
            base = level;
        }
        (known[0], depth as u64)
    }

    /// The answer at `x`, given the `known` answers at `base` = x / m and at `base` + 1.
    #[inline(always)]
    fn reach(&self, n: u64, x: u64, base: u64, known: [Answer; 2]) -> Answer {
        let mut best = self.walk_on(Answer::STAY, n, x);
        for (takeoff, routes) in (base..).zip(known) {
            if (self.first_takeoff..x).contains(&takeoff) && takeoff <= self.last_takeoff {
                best =
                    best.merge(self.walk_on(routes.plus(self.jump_cost), takeoff * self.factor, x));
            }
        }
        best
    }

    /// Extends `routes`, which end at `from`, by the walk to `to`.
    #[inline(always)]
    fn walk_on(&self, routes: Answer, from: u64, to: u64) -> Answer {
        match if from < to { self.up_cost } else { self.down_cost } {
            Some(cost) => routes.plus(cost.saturating_mul(from.abs_diff(to))),
            None if from == to => routes,
            None => Answer::UNREACHABLE,
        }
    }

    #[inline(always)]
    fn divide(&self, x: u64) -> u64 {
        if self.factor.is_power_of_two() { x >> self.factor.ilog2() } else { x / self.factor }
    }
}
