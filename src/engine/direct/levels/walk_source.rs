//! The quickest way to the cheapest walk of a displacement, for each kind of rule.

use crate::engine::direct::walks::Walks;
use crate::game::Answer;

pub trait WalkSource {
    /// The cheapest walks on the endless line, between two cells of the board. Where there is
    /// none, the cost is `u64::MAX` and the ways are anything.
    fn get(&self, displacement: i64) -> Answer;
}

/// Serves any rule, with a division and a polynomial.
impl WalkSource for Walks {
    #[inline(always)]
    fn get(&self, displacement: i64) -> Answer {
        self.endless(displacement)
    }
}

/// With no offsets but `+1` and `-1`, there is one walk, and its cost is a product.
#[derive(Debug)]
pub struct UnitWalks {
    /// Of a step up, then of a step down.
    costs: [u64; 2],
}

impl UnitWalks {
    pub fn new(walks: &Walks) -> Option<Self> {
        let is_unit = walks.offsets.iter().all(|offset| offset.by.abs() == 1);
        is_unit.then(|| Self { costs: [walks.cost(1), walks.cost(-1)] })
    }
}

impl WalkSource for UnitWalks {
    #[inline(always)]
    fn get(&self, displacement: i64) -> Answer {
        let cost = self.costs[usize::from(displacement < 0)];
        Answer { steps: displacement.unsigned_abs().saturating_mul(cost), ways: 1 }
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
        Self { reach, walks: walks.flattened(reach) }
    }
}

impl WalkSource for FlatWalks {
    #[inline(always)]
    fn get(&self, displacement: i64) -> Answer {
        self.walks[self.reach.wrapping_add_signed(displacement as isize)]
    }
}
