//! The heuristic of the A* search: a lower bound on the cost from N to any position.
//!
//! The bound is the exact cost in a relaxed problem, so it is *consistent*: no move changes it by
//! more than the move costs. That lets A* settle each node once.

use super::takeoffs::JumpTakeoffs;
use super::walks::Walks;
use crate::game::{Answer, Query};

/// With factors of 2 or more, this many jumps cross any board, if jumps gain ground at all.
const MAX_CEILINGS: usize = 64;

#[derive(Debug, Default)]
pub struct LowerBound {
    /// XOR with this turns a position into a rank, by which the landing of a free jump sorts before
    /// its takeoff.
    pub rank_flip: u64,
    /// The least cost of any move that can go up.
    up_cost: u64,
    longest_up: i128,
    descent: Descent,
    n: u64,
    /// The highest position that 0, 1, 2 and so on moves can reach from N.
    ceilings: Vec<u64>,
}

/// The least that it can cost to go down.
#[derive(Clone, Copy, Debug, Default)]
enum Descent {
    /// Some jump goes down, so the only safe bound is 0.
    #[default]
    Unknown,
    Impossible,
    Strides {
        stride: u64,
        cost: u64,
    },
}

impl LowerBound {
    pub fn new(jumps: &[JumpTakeoffs], walks: &Walks) -> Self {
        // A jump gains more the higher it starts, so if it ever goes down, it does from its first cell.
        let goes_down =
            |jump: &JumpTakeoffs| jump.first <= jump.last && jump.landing(jump.first) < jump.first;
        let descent = match walks.side(-1) {
            _ if jumps.iter().any(goes_down) => Descent::Unknown,
            Some(down) => {
                Descent::Strides { stride: down.layout.stride, cost: down.layout.stride_cost }
            }
            None => Descent::Impossible,
        };
        let free_jumps_go_down = jumps.iter().any(|jump| jump.jump.cost == 0 && goes_down(jump));
        let up_offsets = || walks.offsets.iter().filter(|offset| offset.by > 0);
        let jump_costs = jumps.iter().map(|jump| jump.jump.cost);
        Self {
            rank_flip: if free_jumps_go_down { 0 } else { u64::MAX },
            up_cost: up_offsets().map(|offset| offset.cost).chain(jump_costs).min().unwrap_or(0),
            longest_up: up_offsets().map(|offset| offset.by).max().unwrap_or(0).into(),
            descent,
            n: 0,
            ceilings: vec![],
        }
    }

    pub fn start(&mut self, jumps: &[JumpTakeoffs], Query { n, k }: Query) {
        self.n = n;
        self.ceilings.clear();
        let mut ceiling = i128::from(n);
        while ceiling < k.into() && self.ceilings.len() < MAX_CEILINGS && !jumps.is_empty() {
            self.ceilings.push(ceiling as u64);
            let usable = jumps.iter().filter(|jump| jump.first <= jump.last.min(ceiling));
            let landings = usable.map(|jump| jump.landing(ceiling.min(jump.last)));
            ceiling = landings.fold(ceiling + self.longest_up, i128::max);
        }
    }

    /// The bound on the cost from N to `position`, or `None` if no route can get there.
    #[inline]
    pub fn to(&self, position: u64) -> Option<u64> {
        let cost = match self.descent {
            _ if position >= self.n => {
                let moves = self.ceilings.partition_point(|&ceiling| ceiling < position);
                self.up_cost.saturating_mul(moves as u64)
            }
            Descent::Unknown => 0,
            Descent::Impossible => return None,
            Descent::Strides { stride, cost } => {
                let cost = u128::from(self.n - position) * u128::from(cost) / u128::from(stride);
                cost.try_into().unwrap_or(u64::MAX)
            }
        };
        Some(cost.min(Answer::TOO_COSTLY))
    }
}
