//! Any rule of `+1`, `-1` and multipliers, by working back from K.
//!
//! After its last multiplication by m, a cheapest route walks fewer than m cells, because m steps
//! after it cost more than one step before it. So a route to x either only walks, or last
//! multiplies from x / m, rounded down or up. That needs walking to have a cost.

use rustc_hash::FxHashMap;

use crate::error::{Error, Remedy, Result};
use crate::game::{Answer, Op, Query, Rule};

/// A memo entry with the hash table's slack, while that table is copied to grow.
const BYTES_PER_STATE: u64 = 96;

/// The answers found on the way to one query; reused between queries.
pub type Memo = FxHashMap<u64, Answer>;

/// A multiplying move.
#[derive(Clone, Copy, Debug)]
pub struct Multiplier {
    /// What it multiplies by.
    pub factor: u64,
    cost: u64,
    /// The largest position from which it stays on the board.
    last_origin: u64,
}

impl Multiplier {
    #[inline]
    fn divide(&self, x: u64) -> u64 {
        if self.factor.is_power_of_two() { x >> self.factor.ilog2() } else { x / self.factor }
    }

    /// The positions from which a cheapest route to `x` may last use this move.
    pub fn origins(&self, x: u64) -> impl Iterator<Item = u64> {
        let floor = self.divide(x);
        let ceiling = floor + u64::from(floor * self.factor != x);
        floor.max(1)..(ceiling + 1).min(x).min(self.last_origin + 1)
    }
}

/// A rule that the recurrence serves.
#[derive(Clone, Debug)]
pub struct Recurrence {
    up_cost: Option<u64>,
    down_cost: Option<u64>,
    multipliers: Vec<Multiplier>,
    memo_budget: u64,
}

impl Recurrence {
    /// `None` if the rule has any other move, or walks for free.
    pub fn new(rule: &Rule, memo_budget: u64) -> Option<Self> {
        let mut new = Self { up_cost: None, down_cost: None, multipliers: vec![], memo_budget };
        for step in rule.moves() {
            match (step.op, step.cost) {
                (Op::Add(1), 1..) => new.up_cost = Some(step.cost),
                (Op::Subtract(1), 1..) => new.down_cost = Some(step.cost),
                (Op::Multiply(factor), cost) => {
                    new.multipliers.push(Multiplier {
                        factor,
                        cost,
                        last_origin: rule.max() / factor,
                    });
                }
                _ => return None,
            }
        }
        Some(new)
    }

    /// The multiplying moves.
    pub fn multipliers(&self) -> &[Multiplier] {
        &self.multipliers
    }

    /// With one multiplier only two values are alive at a time; with more, they must be remembered.
    pub fn needs_memo(&self) -> bool {
        self.multipliers.len() > 1
    }

    /// Whether a query can need thousands of states.
    pub fn is_costly(&self) -> bool {
        self.needs_memo() && self.multipliers[0].last_origin > 1 << 31
    }

    /// The answer to a query on the board.
    #[inline]
    pub fn solve(&self, Query { n, k }: Query, memo: &mut Memo) -> Result<Answer> {
        match self.multipliers.as_slice() {
            [] => Ok(self.walk(n, k)),
            _ if k <= n => Ok(self.walk(n, k)),
            [only] => Ok(self.climb(n, k, only)),
            _ => {
                // Clearing costs the capacity, which one hard query may have left enormous.
                memo.shrink_to(4 * memo.len().max(256));
                memo.clear();
                self.reach(n, k, memo)
            }
        }
    }

    /// How many times [`Self::solve`] tries a multiplier on this query.
    pub fn effort(&self, query: Query, memo: &mut Memo) -> Result<u64> {
        Ok(match self.multipliers.as_slice() {
            [] => 0,
            _ if query.k <= query.n => 0,
            [only] => 2 * u64::from((query.k / query.n.max(1)).ilog(only.factor) + 1),
            several => {
                self.solve(query, memo)?;
                (memo.len() * several.len()) as u64
            }
        })
    }

    /// The one route that only walks.
    #[inline]
    pub fn walk(&self, from: u64, to: u64) -> Answer {
        self.walk_on(Answer::STAY, from, to)
    }

    /// `routes` to `origin`, continued by one multiplication and a walk to `x`.
    #[inline]
    pub fn multiply_on(&self, routes: Answer, origin: u64, by: &Multiplier, x: u64) -> Answer {
        self.walk_on(routes.plus(by.cost), origin * by.factor, x)
    }

    #[inline]
    fn walk_on(&self, routes: Answer, from: u64, to: u64) -> Answer {
        match if from < to { self.up_cost } else { self.down_cost } {
            Some(cost) => routes.plus(cost.saturating_mul(from.abs_diff(to))),
            None if from == to => routes,
            None => Answer::UNREACHABLE,
        }
    }

    /// The answer from `n` to `x`, remembering every value on the way. Each call at least halves
    /// `x`, rounding up, so the depth is at most 64.
    pub fn reach(&self, n: u64, x: u64, memo: &mut Memo) -> Result<Answer> {
        // Only walking goes down, so a route to x ≤ N that multiplied would pass x twice.
        if x <= n {
            return Ok(self.walk(n, x));
        }
        if let Some(&known) = memo.get(&x) {
            return Ok(known);
        }
        let mut best = self.walk(n, x);
        for multiplier in &self.multipliers {
            for origin in multiplier.origins(x) {
                best = best.merge(self.multiply_on(
                    self.reach(n, origin, memo)?,
                    origin,
                    multiplier,
                    x,
                ));
            }
        }
        let needed = (memo.len() as u64 + 1) * BYTES_PER_STATE;
        if needed > self.memo_budget {
            let what = format!("one thread's memo for {} multipliers", self.multipliers.len());
            return Err(Error::memory(what, 2 * needed, self.memo_budget, Remedy::RaiseMemory));
        }
        memo.insert(x, best);
        Ok(best)
    }

    /// [`Self::reach`] for one multiplier: at each level only K / m^i and its successor matter.
    fn climb(&self, n: u64, k: u64, by: &Multiplier) -> Answer {
        let (mut levels, mut depth, mut base) = ([0; 64], 0, k);
        while base >= n.max(1) {
            levels[depth] = base;
            depth += 1;
            base = by.divide(base);
        }
        let mut known = [self.walk(n, base), self.walk(n, base + 1)];
        for &level in levels[..depth].iter().rev() {
            let reach = |x| {
                let via =
                    |origin, routes| match (1..x).contains(&origin) && origin <= by.last_origin {
                        true => self.multiply_on(routes, origin, by, x),
                        false => Answer::UNREACHABLE,
                    };
                self.walk(n, x).merge(via(base, known[0])).merge(via(base + 1, known[1]))
            };
            (known, base) = ([reach(level), reach(level + 1)], level);
        }
        known[0]
    }
}
