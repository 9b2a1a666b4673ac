//! Three ways to look up the cheapest walks of a displacement, each the fastest for some rules.

use std::hint::select_unpredictable;

use super::arithmetic::{Arithmetic, Large, Small};
use crate::engine::direct::walks::Walks;
use crate::game::Answer;

pub trait WalkLookup<A: Arithmetic> {
    /// The cheapest walks on the endless line, for a displacement that fits on the board. If there
    /// is none, the cost is at least [`Arithmetic::NO_ROUTE`] and the ways are arbitrary.
    fn get(&self, displacement: i64) -> Answer;
}

/// Serves any rule, with a division and a polynomial.
impl WalkLookup<Large> for Walks {
    #[inline(always)]
    fn get(&self, displacement: i64) -> Answer {
        self.endless(displacement)
    }
}

/// With no offsets but `+1` and `-1`, there is one walk, and its cost is a product.
#[derive(Debug)]
pub struct UnitWalks {
    up_cost: u64,
    down_cost: u64,
}

impl UnitWalks {
    pub fn new(walks: &Walks) -> Option<Self> {
        let is_unit = walks.offsets.iter().all(|offset| offset.by.abs() == 1);
        is_unit.then(|| Self { up_cost: walks.cost(1), down_cost: walks.cost(-1) })
    }
}

impl<A: Arithmetic> WalkLookup<A> for UnitWalks {
    #[inline(always)]
    fn get(&self, displacement: i64) -> Answer {
        let cost = select_unpredictable(displacement < 0, self.down_cost, self.up_cost);
        Answer { steps: A::multiply(displacement.unsigned_abs(), cost), ways: 1 }
    }
}

/// On a small board, every walk is in one array.
#[derive(Debug)]
pub struct FlatWalks {
    reach: usize,
    walks: Vec<Answer>,
}

impl FlatWalks {
    pub fn bytes(reach: u64) -> u64 {
        reach.saturating_mul(2 * size_of::<Answer>() as u64)
    }

    pub fn new(walks: &Walks, reach: usize) -> Self {
        let mut walks = walks.flattened(reach);
        for walk in &mut walks {
            walk.steps = walk.steps.min(Small::NO_ROUTE);
        }
        Self { reach, walks }
    }
}

impl WalkLookup<Small> for FlatWalks {
    #[inline(always)]
    fn get(&self, displacement: i64) -> Answer {
        self.walks[self.reach.wrapping_add_signed(displacement as isize)]
    }
}
