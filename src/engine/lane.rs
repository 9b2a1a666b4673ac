//! Tables that were searched together. They are interleaved: each cell of the board holds one
//! *lane* for each source, so that a vector instruction serves several sources at once.

use rustc_hash::FxHashMap;

use crate::buffer::Buffer;
use crate::game::{Answer, Board, Cell, CellWidth, PackedTable, Pair, Word, with_typed_table};

/// The most sources that are searched together. Twice as many would share too little more to repay
/// their memory.
pub const LANES: usize = 32;

/// A set of lanes, as one bit for each.
pub type LaneMask = u32;

/// The ways to one cell in each lane, or 0 where no route reaches it. A count saturates at 16
/// bits, so that all of them fill one cache line.
pub type LaneWays = [u16; LANES];

/// The tables of all the lanes.
pub struct LaneTables {
    pub(super) ways: Buffer<LaneWays>,
    /// The *depth* of a cell is the fewest moves that reach it. Each bit of the depths has an array,
    /// and the arrays lie end to end. An array has, for each cell, the lanes in which its bit is
    /// set. So a search records a depth for all lanes at once.
    pub(super) depth_bits: Vec<LaneMask>,
    /// A count of at least this is *large*, and may have saturated in `ways`.
    pub(super) min_large_ways: u16,
    /// For each lane, the true count of each cell whose count is large.
    pub(super) large_ways: [FxHashMap<u32, u32>; LANES],
}

impl LaneTables {
    /// The depth of a cell that `lane` has reached.
    #[inline(always)]
    pub(super) fn depth(&self, cell: usize, lane: usize) -> u32 {
        let (mut depth, cells) = (0, self.ways.len());
        let (mut bit, mut index) = (0, cell);
        while let Some(lanes) = self.depth_bits.get(index) {
            depth |= (lanes >> lane & 1) << bit;
            (bit, index) = (bit + 1, index + cells);
        }
        depth
    }

    #[inline(always)]
    pub(super) fn ways(&self, cell: usize, lane: usize) -> u32 {
        let ways = self.ways[cell][lane];
        if ways < self.min_large_ways { ways.into() } else { self.large_ways[lane][&(cell as u32)] }
    }
}

/// The table of one source, among those that were searched with it.
#[derive(Clone, Copy)]
pub struct Lane<'a> {
    pub(super) tables: &'a LaneTables,
    pub(super) index: usize,
    pub(super) board: &'a Board,
    /// The cost of every move.
    pub(super) cost: u64,
}

impl Lane<'_> {
    /// The answer at a position on the board.
    #[inline]
    pub fn get(&self, position: u64) -> Answer {
        let cell = (position - self.board.min()) as usize;
        self.answer(self.tables.depth(cell, self.index).into(), cell)
    }

    #[inline(always)]
    fn answer(&self, depth: u64, cell: usize) -> Answer {
        match self.tables.ways(cell, self.index) {
            0 => Answer::UNREACHABLE,
            ways => Answer { steps: depth * self.cost, ways: ways.into() },
        }
    }

    /// Replaces each `[source, target]` by its answer.
    pub fn look_up<W: Word>(&self, slots: &mut [Pair<W>]) {
        let (tables, lane, min) = (self.tables, self.index, self.board.min());
        // The depths are gathered in place of the sources. Reading one array at a time lets many
        // cache misses overlap.
        slots.iter_mut().for_each(|[depth, _]| *depth = W::default());
        for masks in tables.depth_bits.chunks(tables.ways.len()).rev() {
            for [depth, target] in &mut *slots {
                let bit = masks[((*target).into() - min) as usize] >> lane & 1;
                *depth = W::narrow((*depth).into() << 1 | u64::from(bit));
            }
        }
        for slot in slots {
            let [depth, target] = W::widen_pair(*slot);
            *slot = self.answer(depth, (target - min) as usize).to_pair();
        }
    }

    /// A copy that is a table by itself.
    pub fn to_table(self) -> PackedTable {
        let (tables, lane) = (self.tables, self.index);
        let mut depths = vec![0u32; tables.ways.len()];
        for masks in tables.depth_bits.chunks(depths.len()).rev() {
            for (depth, lanes) in depths.iter_mut().zip(masks) {
                *depth = *depth << 1 | lanes >> lane & 1;
            }
        }
        let cost_bound = self.cost * u64::from(depths.iter().copied().fold(0, u32::max));
        let large_ways = &tables.large_ways[lane];
        let most_ways = large_ways.values().copied().fold(u16::MAX.into(), u32::max);
        let width = CellWidth::holding(cost_bound, most_ways.ilog2() + 1);

        let mut table = PackedTable::new(width, self.board, cost_bound);
        with_typed_table!(&mut table, table => {
            let (packing, cells) = (table.packing, table.cells_mut());
            let pack = |depth: u32, ways: u64| packing.pack(u64::from(depth) * self.cost, ways);
            for ((cell, ways), &depth) in cells.iter_mut().zip(&tables.ways[..]).zip(&depths) {
                *cell = if ways[lane] == 0 { Cell::UNREACHED } else { pack(depth, ways[lane].into()) };
            }
            for (&cell, &ways) in large_ways {
                cells[cell as usize] = pack(depths[cell as usize], ways.into());
            }
        });
        table
    }
}
