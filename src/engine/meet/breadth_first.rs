//! Bidirectional breadth-first search, for moves of one cost on a board that fits in an array.
//!
//! The first level that touches the other side ends the search. It can touch only that side's newest
//! level: from an older cell, the other side would have followed the same move back already. So each
//! shortest route has exactly one move from the one newest level to the other, and the count is the
//! sum, over those moves, of the ways at their two ends multiplied.
//!
//! No cell ever belongs to both sides or changes its cost. One 32-bit slot for each cell then serves
//! both: two bits say which side has reached the cell, and the rest hold its ways. That takes an
//! eighth of the memory of the general search's arrays, and a third of its time.

use std::hint::select_unpredictable;

use super::moves::{CELLS_PER_RUN, CellWays, Moves, price};
use crate::engine::meter::{Halt, Meter};
use crate::game::{Answer, Board, Query, Rule};
use crate::tuning::{MAX_BREADTH_FIRST_CELLS, MEET_NS_PER_BREADTH_FIRST_MOVE, MEET_NS_PER_LEVEL};

/// The bit of a slot that says which side has reached its cell. It is set once the cell's whole
/// level has been counted. The slot of an unreached cell is 0.
const FORWARD: u32 = 1 << 31;
const BACKWARD: u32 = 1 << 30;
const MAX_WAYS: u32 = BACKWARD - 1;

#[derive(Debug)]
pub struct BreadthFirst {
    slots: Vec<u32>,
    /// The index of every slot that is not 0, level after level.
    reached: Vec<u32>,
    forward: LevelSide,
    backward: LevelSide,
    arrivals: Vec<CellWays>,
}

/// One side of the search.
#[derive(Debug, Default)]
struct LevelSide {
    /// [`FORWARD`] or [`BACKWARD`].
    side: u32,
    /// The newest level.
    level: Vec<CellWays>,
    /// The largest number of ways of any cell in `level`, and their sum.
    max_ways: u32,
    total_ways: u64,
    cells_reached: usize,
}

impl BreadthFirst {
    pub fn serves(rule: &Rule) -> bool {
        rule.allows_breadth_first() && rule.board().cells() <= MAX_BREADTH_FIRST_CELLS
    }

    /// `None` if the slots would take more than half of `max_bytes`.
    pub fn new(board: &Board, max_bytes: u64) -> Option<Self> {
        let cells = board.cells() as usize;
        (2 * (cells * size_of::<u32>()) as u64 <= max_bytes).then(|| Self {
            slots: vec![0; cells],
            reached: vec![],
            forward: LevelSide { side: FORWARD, ..LevelSide::default() },
            backward: LevelSide { side: BACKWARD, ..LevelSide::default() },
            arrivals: vec![],
        })
    }

    /// The answer with its exact ways, whatever the modulus. `None` if they outgrow the slots.
    pub fn search(
        &mut self,
        Query { n, k }: Query,
        forward: &Moves,
        backward: Option<&Moves>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Answer>, Halt> {
        let (board, min) = (&forward.board, forward.board.min());
        if !(board.is_open(n) && board.is_open(k)) {
            return Ok(Some(Answer::UNREACHABLE));
        }
        if n == k {
            return Ok(Some(Answer::STAY));
        }
        for index in self.reached.drain(..) {
            self.slots[index as usize] = 0;
        }
        for (front, source) in [(&mut self.forward, n), (&mut self.backward, k)] {
            let index = (source - min) as u32;
            self.slots[index as usize] = 1;
            self.reached.push(index);
            front.cells_reached = 0;
            front.advance(&[index], &mut self.slots, min);
        }
        let mut steps = 0;
        loop {
            let in_levels = self.forward.level.capacity() + self.backward.level.capacity();
            let held_bytes = size_of_val(&self.slots[..]) + size_of::<CellWays>() * in_levels;
            let (front, moves) = match backward {
                Some(moves) if self.backward.cells_reached < self.forward.cells_reached => {
                    (&mut self.backward, moves)
                }
                _ => (&mut self.forward, forward),
            };
            let (cost, ref ops) = moves.paid[0];
            // A move that has an inverse never leads from two cells to the same one.
            let ways_per_move =
                if backward.is_some() { front.max_ways.into() } else { front.total_ways };
            if ways_per_move.saturating_mul(ops.len() as u64) > MAX_WAYS.into() {
                return Ok(None);
            }
            let (known, mut joined) = (self.reached.len(), 0);
            for run in front.level.chunks(CELLS_PER_RUN) {
                let arrivals = moves.arrivals(ops, run, &mut self.arrivals)?;
                joined += arrive(arrivals, front.side, &mut self.slots, &mut self.reached, min);
                let ns = price(ops, run.len(), MEET_NS_PER_BREADTH_FIRST_MOVE);
                let indices = size_of::<u32>() * self.reached.capacity();
                let next_level = size_of::<CellWays>() * (self.reached.len() - known);
                meter.charge(ns, (held_bytes + indices + next_level) as u64)?;
            }
            steps += cost;
            if joined > 0 {
                return Ok((joined < 1 << 63).then_some(Answer { steps, ways: joined as u64 }));
            }
            if self.reached.len() == known {
                return Ok(Some(Answer::UNREACHABLE));
            }
            front.advance(&self.reached[known..], &mut self.slots, min);
            meter.charge(MEET_NS_PER_LEVEL, 0)?;
        }
    }
}

impl LevelSide {
    /// Makes the cells at `indices`, whose ways are complete, this side's newest level.
    fn advance(&mut self, indices: &[u32], slots: &mut [u32], min: u64) {
        self.level.resize(indices.len(), CellWays::default());
        let (side, mut max_ways, mut total_ways) = (self.side, 0, 0);
        for (routes, &index) in self.level.iter_mut().zip(indices) {
            let ways = slots[index as usize];
            slots[index as usize] = side | ways;
            max_ways = max_ways.max(ways);
            total_ways += u64::from(ways);
            *routes = CellWays { cell: min + u64::from(index), ways: ways.into() };
        }
        (self.max_ways, self.total_ways) = (max_ways, total_ways);
        self.cells_reached += indices.len();
    }
}

/// Adds `arrivals` to the level that `side` is counting, and lists its new cells in `reached`.
/// Returns the number of routes that they complete by landing on the other side.
fn arrive(
    arrivals: &[CellWays],
    side: u32,
    slots: &mut [u32],
    reached: &mut Vec<u32>,
    min: u64,
) -> u128 {
    let (known, other_side) = (reached.len(), (FORWARD | BACKWARD) ^ side);
    // Which cells are new is unpredictable. To avoid a branch, every cell is written, and `kept`
    // advances only past the new ones.
    reached.resize(known + arrivals.len(), 0);
    let (new, mut kept, mut joined) = (&mut reached[known..], 0, 0);
    for &CellWays { cell, ways } in arrivals {
        let index = (cell - min) as usize;
        let slot = slots[index];
        slots[index] = slot + select_unpredictable(slot <= MAX_WAYS, ways as u32, 0);
        new[kept] = index as u32;
        kept += usize::from(slot == 0);
        if slot & other_side != 0 {
            joined += u128::from(ways * u64::from(slot & MAX_WAYS));
        }
    }
    reached.truncate(known + kept);
    joined
}
