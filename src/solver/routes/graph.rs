//! The graph whose paths from N to K are exactly the shortest routes, each once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::route::Leg;
use crate::engine::Remaining;
use crate::game::{Op, Rule};

/// Some of a rule's moves, as one bit for each.
pub type MoveBits = u64;

#[derive(Clone, Debug)]
pub struct RouteGraph {
    pub rule: Rule,
    pub remaining: Arc<dyn Remaining>,
}

impl RouteGraph {
    /// The moves that continue a shortest route from one of its positions. None do at the target.
    pub fn choices(&self, from: u64) -> MoveBits {
        let Some(remaining) = self.remaining.cost_from(from) else { return 0 };
        let mut choices = 0;
        for (index, step) in self.rule.moves().iter().enumerate() {
            let Some(left) = remaining.checked_sub(step.cost) else { continue };
            let next = step.op.apply(from).filter(|&next| self.rule.board().is_open(next));
            if next.is_some_and(|next| self.remaining.cost_from(next) == Some(left)) {
                choices |= 1 << index;
            }
        }
        choices
    }

    pub fn op(&self, index: u32) -> Op {
        self.rule.moves()[index as usize].op
    }

    /// One of the choices at `from`, repeated for as long as the choices are known to stay the same.
    pub fn steady_leg(&self, from: u64, op: Op) -> Leg {
        let times = op.offset().map_or(1, |offset| self.remaining.steady_repeats(from, offset));
        Leg::starting_at(from, op, times)
    }

    /// Every edge that `start` leads to, with walks joined wherever nothing else meets them. `None`
    /// if there are more than `limit`.
    pub fn edges(&self, start: u64, limit: usize) -> Option<Vec<(u64, Leg)>> {
        let (mut junctions, mut edges) = (BTreeSet::new(), BTreeMap::new());
        junctions.insert(start);
        let mut waiting = vec![start];
        while let Some(from) = waiting.pop() {
            let mut choices = self.choices(from);
            while choices != 0 {
                let leg = self.leg_to_junction(from, choices.trailing_zeros(), &junctions);
                choices &= choices - 1;
                edges.insert((from, leg.op), leg);
                if junctions.insert(leg.to) {
                    waiting.push(leg.to);
                }
            }
            if edges.len() > limit {
                return None;
            }
        }
        // A route may join a walk that was followed earlier. That walk then ends where it joins.
        let cut = |((from, _), leg): ((u64, Op), Leg)| (from, leg.up_to_first(from, &junctions));
        Some(edges.into_iter().map(cut).collect())
    }

    /// Makes one move, and repeats it while it is a walk and the only choice.
    fn leg_to_junction(&self, from: u64, index: u32, junctions: &BTreeSet<u64>) -> Leg {
        let op = self.op(index);
        let mut leg = Leg::starting_at(from, op, 1);
        while op.offset().is_some()
            && !junctions.contains(&leg.to)
            && self.choices(leg.to) == 1 << index
        {
            leg.absorb(self.steady_leg(leg.to, op));
        }
        leg
    }
}
