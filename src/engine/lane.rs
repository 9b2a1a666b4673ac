//! Tables that were searched together. They are interleaved: each cell of the board holds one
//! 32-bit *lane* for each source, so that a vector instruction serves several sources at once.

use crate::game::{Answer, Board, Cell, CellWidth, PackedTable, Pair, Word, with_typed_table};
use crate::simd::prefetch;
use crate::tuning::PREFETCHED_ROWS;

/// The most sources that are searched together. With 64, a board no longer fits the cache.
pub const LANES: usize = 32;

/// One cell of the board. A lane has the number of moves in its top byte, and the ways in the
/// others. It is 0 if no route has reached the cell.
pub type Lanes = [u32; LANES];

pub const WAYS_BITS: u32 = 24;
pub const WAYS_MASK: u32 = (1 << WAYS_BITS) - 1;

/// The most moves that a lane can hold.
pub const MAX_MOVES: u32 = u32::MAX >> WAYS_BITS;

/// The table of one source, among those that were searched with it.
#[derive(Clone, Copy)]
pub struct Lane<'a> {
    pub(super) cells: &'a [Lanes],
    pub(super) index: usize,
    pub(super) board: &'a Board,
    /// The cost of every move.
    pub(super) cost: u64,
}

impl Lane<'_> {
    /// The answer at a position on the board.
    #[inline]
    pub fn get(&self, position: u64) -> Answer {
        let value = self.cells[(position - self.board.min()) as usize][self.index];
        if value == 0 { Answer::UNREACHABLE } else { self.unpack(value) }
    }

    /// Replaces each `[source, target]` by its answer.
    pub fn look_up<W: Word>(&self, slots: &mut [Pair<W>]) {
        for slot in slots {
            *slot = self.get(slot[1].into()).to_pair();
        }
    }

    /// A copy that is a table by itself.
    pub fn to_table(self) -> PackedTable {
        let most_moves = self.board.cells().min(MAX_MOVES.into());
        let cost_bound = self.cost * (most_moves - 1);
        let width = CellWidth::holding(cost_bound, WAYS_BITS);
        let mut table = PackedTable::new(width, self.board, cost_bound);
        with_typed_table!(&mut table, table => {
            let packing = table.packing;
            for (cell, packed) in table.cells_mut().iter_mut().enumerate() {
                prefetch(self.cells.as_flattened(), (cell + PREFETCHED_ROWS) * LANES + self.index);
                let value = self.cells[cell][self.index];
                let Answer { steps, ways } = self.unpack(value);
                *packed = if value == 0 { Cell::UNREACHED } else { packing.pack(steps, ways) };
            }
        });
        table
    }

    #[inline(always)]
    fn unpack(&self, value: u32) -> Answer {
        Answer {
            steps: u64::from(value >> WAYS_BITS) * self.cost,
            ways: (value & WAYS_MASK).into(),
        }
    }
}
