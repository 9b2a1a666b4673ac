//! The two tests that the level tables need. They assume an endless line, so is a query far enough
//! from the edges of the board? And could a deeper level still improve its answer?

use super::arithmetic::{Arithmetic, FRACTION_BITS};
use crate::engine::direct::takeoffs::{JumpTakeoffs, floor_divide};
use crate::engine::direct::walks::Walks;
use crate::game::{Linear, Query};

#[derive(Clone, Copy, Debug)]
pub struct Margins {
    /// A query is *inner* if N and K are both from `first_inner` to `first_inner + inner_span`.
    first_inner: u64,
    inner_span: u64,
    /// With K / P at least this, the routes of a level keep clear of the lower edge.
    pub min_quotient: u64,
    /// The first takeoff of a cheapest route of product P is at most the larger of K / P + `slack`
    /// and `low_zone`.
    slack: i64,
    low_zone: i64,
    /// The most cells that a walk goes down for each unit of cost, in fixed point with
    /// [`FRACTION_BITS`].
    descent: u64,
}

impl Margins {
    /// `None` if no query is inner.
    pub fn new(linear: &Linear, jumps: &[JumpTakeoffs], walks: &Walks) -> Option<Self> {
        // How far takeoffs lie above and below K / P, and landings above the cell that they walk to.
        let (mut above, mut below, mut overshoot, mut low_zone) = (0, 0, 0, 0);
        for jump in jumps {
            let (shift, gain) = (jump.jump.shift, jump.jump.factor - 1);
            above = (jump.down_sum - floor_divide(shift, gain)).max(above);
            below = (jump.up_sum - floor_divide(-shift, gain)).max(below);
            overshoot = (jump.down_sum * i128::from(gain)).max(overshoot);
            low_zone = (jump.first + jump.longest).max(above).max(low_zone);
        }
        let stray = i128::from(walks.stray);
        let first_inner = i128::from(linear.min) + stray;
        let last_inner = i128::from(linear.max) - stray - above - overshoot;
        let descent = walks.side(-1).map_or(0, |down| {
            (down.layout.stride << FRACTION_BITS).div_ceil(down.layout.stride_cost)
        });
        Some(Self {
            first_inner: first_inner.try_into().ok()?,
            inner_span: (last_inner - first_inner).try_into().ok()?,
            min_quotient: (first_inner.max(low_zone + 1) + below).try_into().ok()?,
            slack: above.try_into().ok()?,
            low_zone: low_zone.try_into().ok()?,
            descent,
        })
    }

    /// Whether `descent` fits 32 bits, as unguarded arithmetic requires.
    pub fn is_small(self) -> bool {
        self.descent <= u32::MAX.into()
    }

    #[inline(always)]
    pub fn is_inner(&self, Query { n, k }: Query) -> bool {
        (n.wrapping_sub(self.first_inner) <= self.inner_span)
            & (k.wrapping_sub(self.first_inner) <= self.inner_span)
    }

    /// Whether a route whose jumps multiply by `product` or more could cost `best` or less. It
    /// cannot if the walk down to its first jump alone would cost more.
    #[inline(always)]
    pub fn may_improve<A: Arithmetic>(
        &self,
        Query { n, k }: Query,
        best: u64,
        product: u64,
    ) -> bool {
        let lowest = n as i64 - A::scale(best, self.descent).min(n) as i64;
        let lowest_quotient = (lowest - self.slack).max(0) as u64;
        (lowest <= self.low_zone) | (A::multiply(lowest_quotient, product) <= k)
    }
}
