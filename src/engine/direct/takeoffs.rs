//! The *takeoffs* of a position x: the few cells from which a cheapest route to x can have made its
//! last jump.
//!
//! The answer from N to x is the merge of the plain walk and, for each jump and each takeoff y, of
//! the answer to y, then the jump, then a walk. Those differ in their last jump, so no route is
//! counted twice.
//!
//! Say a route jumps from y by y → m·y + b, and then walks δ. If taking an offset d before the jump
//! and walking δ - m·d after it is cheaper, that route is not a cheapest one. That is so whenever the
//! walk holds d at least m times, because offsets are not free. This rules out all but the takeoffs
//! within the sum of the offsets of (x - b) / m, and those so near an edge that d would leave the
//! board.

use super::walks::Walks;
use crate::game::{Answer, Jump, Linear};

/// One way for a route to end: a jump, and a walk from where it lands.
#[derive(Clone, Copy, Debug)]
pub struct Takeoff {
    pub position: i128,
    /// The displacement of the walk.
    pub walk: i64,
    /// The cost of the jump and the walk together.
    pub cost: u64,
}

/// A jump, prepared for finding its takeoffs.
#[derive(Clone, Debug)]
pub struct JumpTakeoffs {
    pub jump: Jump,
    /// The first and the last position from which the jump lands on the board.
    pub first: i128,
    pub last: i128,
    /// The sum of the offsets that go up, and of those that go down.
    pub up_sum: i128,
    pub down_sum: i128,
    /// The longest offset.
    pub longest: i128,
}

impl JumpTakeoffs {
    pub fn on_board(linear: &Linear, jump: Jump) -> Self {
        let (min, max, factor) = (i128::from(linear.min), i128::from(linear.max), jump.factor);
        let sizes = |sign: i64| linear.offsets.iter().map(move |offset| (sign * offset.by).max(0));
        Self {
            jump,
            first: min.max(-floor_divide(jump.shift - min, factor)),
            last: max.min(floor_divide(max - jump.shift, factor)),
            up_sum: sizes(1).sum::<i64>().into(),
            down_sum: sizes(-1).sum::<i64>().into(),
            longest: sizes(1).chain(sizes(-1)).max().unwrap_or(0).into(),
        }
    }

    /// The same jump on the endless line.
    pub fn endless(&self) -> Self {
        Self { first: i128::MIN / 2, last: i128::MAX / 2, ..self.clone() }
    }

    /// Where the jump leads from a position between the first and the last.
    pub fn landing(&self, takeoff: i128) -> i128 {
        i128::from(self.jump.factor) * takeoff + self.jump.shift
    }

    /// Calls `visit` with each takeoff that a cheapest route to `x` may have used last. Returns how
    /// many it tried.
    #[inline]
    pub fn each(&self, x: i128, walks: &Walks, mut visit: impl FnMut(Takeoff)) -> u64 {
        // From a takeoff further away, the walk would use some offset m times, and using it once
        // before the jump would be cheaper. The exception is near an edge, where that one move
        // might leave the board.
        let quotient = floor_divide(x - self.jump.shift, self.jump.factor);
        let lowest = (quotient - self.up_sum.max(1) + 1).min(self.last - self.longest + 1);
        let highest = (quotient + self.down_sum).max(self.first + self.longest - 1);
        let mut tried = 0;
        for position in lowest.max(self.first)..=highest.min(self.last) {
            tried += 1;
            let Ok(walk) = i64::try_from(x - self.landing(position)) else { continue };
            let walk_cost = walks.cost(walk);
            if walk_cost != Answer::NO_ROUTE && !self.is_dominated(position, walk, walk_cost, walks)
            {
                visit(Takeoff {
                    position,
                    walk,
                    cost: Answer::add_costs(self.jump.cost, walk_cost),
                });
            }
        }
        tried
    }

    /// Whether it is cheaper to take some offset before the jump than to jump from `takeoff`.
    #[inline(always)]
    fn is_dominated(&self, takeoff: i128, walk: i64, walk_cost: u64, walks: &Walks) -> bool {
        for offset in &walks.offsets {
            let by = i128::from(offset.by);
            if (self.first..=self.last).contains(&(takeoff + by))
                && let Ok(shorter) =
                    i64::try_from(i128::from(walk) - i128::from(self.jump.factor) * by)
                && walks.cost(shorter).saturating_add(offset.cost) < walk_cost
            {
                return true;
            }
        }
        false
    }
}

/// Rounds towards minus infinity. Dividing in 64 bits, where that will do, is several times quicker.
#[inline]
pub fn floor_divide(value: i128, divisor: u64) -> i128 {
    match u64::try_from(value) {
        Ok(value) => (value / divisor).into(),
        Err(_) => value.div_euclid(divisor.into()),
    }
}
