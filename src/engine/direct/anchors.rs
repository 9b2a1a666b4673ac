//! The remaining cost to K along one query's shortest routes, for listing them. It is computed from
//! the few cells where those routes jump.

use std::sync::Arc;

use super::search::{JumpSearch, UsedJump};
use super::walks::Walks;
use crate::engine::traits::Remaining;
use crate::game::{Answer, Linear, Query};

/// The target, or a cell from which a shortest route makes one of the rule's jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Anchor {
    position: u64,
    remaining: u64,
}

/// The anchors of one query. From any cell of a shortest route, the route walks to an anchor.
///
/// Positions and offsets here are in the rule's own direction, even if the search used the inverse
/// moves.
#[derive(Debug)]
pub struct Anchors {
    anchors: Vec<Anchor>,
    walks: Arc<Walks>,
    /// -1 if `walks` has the inverses of the rule's offsets, and otherwise 1.
    sign: i64,
    /// The *inner* cells, from which every offset stays on the board.
    first_inner: i128,
    last_inner: i128,
}

impl Anchors {
    /// `search` must have just answered `query`, which is in the direction of `linear`.
    pub fn new(
        linear: &Linear,
        walks: &Arc<Walks>,
        query: Query,
        answer: Answer,
        search: &JumpSearch,
    ) -> Self {
        let target = if linear.is_reversed { query.n } else { query.k };
        let mut anchors = vec![Anchor { position: target, remaining: 0 }];
        for UsedJump { takeoff, landing, jump_cost, remaining } in search.used_jumps() {
            anchors.push(if linear.is_reversed {
                Anchor { position: landing, remaining: answer.steps - remaining + jump_cost }
            } else {
                Anchor { position: takeoff, remaining }
            });
        }
        anchors.sort_unstable();
        anchors.dedup();
        let longest = linear.offsets.iter().map(|offset| offset.by.abs()).max().unwrap_or(0);
        Self {
            anchors,
            walks: walks.clone(),
            sign: if linear.is_reversed { -1 } else { 1 },
            first_inner: i128::from(linear.min) + i128::from(longest),
            last_inner: i128::from(linear.max) - i128::from(longest),
        }
    }

    /// A bit set of the offsets that continue a shortest route from an inner cell.
    fn continuing_offsets(&self, position: u64, remaining: u64) -> u64 {
        let mut bits = 0;
        for (index, offset) in self.walks.offsets.iter().enumerate() {
            let after = self.cost_from(position.wrapping_add_signed(self.sign * offset.by));
            let continues = after.is_some() && remaining.checked_sub(offset.cost) == after;
            bits |= u64::from(continues) << index;
        }
        bits
    }

    /// How many times `offset` can be repeated from the inner cell `position`, until it is at an
    /// anchor or leaves the inner cells.
    fn plain_repeats(&self, position: i128, offset: i128) -> u64 {
        let end = if offset > 0 { self.last_inner } else { self.first_inner };
        let mut repeats = (end - position) / offset + 1;
        for anchor in &self.anchors {
            let gap = i128::from(anchor.position) - position;
            if gap % offset == 0 && gap / offset >= 0 {
                repeats = repeats.min(gap / offset);
            }
        }
        repeats as u64
    }
}

impl Remaining for Anchors {
    fn cost_from(&self, position: u64) -> Option<u64> {
        let through = |anchor: &Anchor| {
            let displacement = anchor.position as i64 - position as i64;
            self.walks.cost(self.sign * displacement).saturating_add(anchor.remaining)
        };
        self.anchors.iter().map(through).min().filter(|&cost| cost < Answer::TOO_COSTLY)
    }

    /// Offsets can be reordered, so an offset that continues a route after some repeats also does
    /// so before them. The set of continuing offsets therefore only shrinks along the repeats, and
    /// a binary search finds where it first does.
    fn steady_repeats(&self, position: u64, offset: i128) -> u64 {
        let is_inner = (self.first_inner..=self.last_inner).contains(&position.into());
        let step = self.walks.offsets.iter().find(|step| i128::from(self.sign * step.by) == offset);
        let (true, Some(step), Some(remaining)) = (is_inner, step, self.cost_from(position)) else {
            return 1;
        };
        let choice = self.continuing_offsets(position, remaining);
        let is_steady_after = |repeats: u64| {
            let there = (i128::from(position) + offset * i128::from(repeats)) as u64;
            let Some(left) = remaining.checked_sub(step.cost.saturating_mul(repeats)) else {
                return false;
            };
            self.cost_from(there) == Some(left) && self.continuing_offsets(there, left) == choice
        };
        // The first `low` repeats are steady, and no more than `high` are.
        let (mut low, mut high) = (1, self.plain_repeats(position.into(), offset));
        while low < high {
            let middle = low + (high - low) / 2;
            if is_steady_after(middle) { low = middle + 1 } else { high = middle }
        }
        low
    }
}
