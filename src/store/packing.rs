//! Turns a table in memory into its stored form.

use super::cell_layout::{CellLayout, SATURATED};
use crate::game::{Cell, Cells, Packed, with_cells};

impl CellLayout {
    /// The narrowest layout for `table`. It depends only on the answers, not on how they are held.
    #[inline(always)]
    pub fn narrowest(table: &Cells) -> Self {
        let (steps, ways) = with_cells!(table, table => {
            let all = table.cells().iter().fold(Cell::of(0), |all, &cell| all | or_zero(cell));
            (table.packing.steps(all), table.packing.ways(all))
        });
        let bits = |value: u64| (u64::BITS - value.leading_zeros()) as u8;
        // From an avoided source there is no way anywhere, and a cell still needs a bit to say so.
        let ways_bits = bits(ways).max(1);
        Self { bytes: (bits(steps) + ways_bits).div_ceil(8), ways_bits }
    }

    /// Replaces `out` by the stored form of `table`'s cells in `range`.
    #[inline(always)]
    pub fn pack(self, table: &Cells, range: std::ops::Range<usize>, out: &mut Vec<u8>) {
        let size = range.len() * usize::from(self.bytes);
        // Every cell is stored as a whole word, whose excess the next cell overwrites.
        out.resize(size + 16, 0);
        with_cells!(table, table => self.pack_words(table, range, out));
        out.truncate(size);
    }

    #[inline(always)]
    fn pack_words<C: Cell>(self, table: &Packed<C>, range: std::ops::Range<usize>, out: &mut [u8]) {
        let (packing, stride) = (table.packing, usize::from(self.bytes));
        for (index, &cell) in table.cells()[range].iter().enumerate() {
            let (steps, ways) =
                (packing.steps(or_zero(cell)), packing.ways(or_zero(cell)).min(SATURATED));
            let out = &mut out[index * stride..];
            if size_of::<C>() <= 8 {
                out[..8].copy_from_slice(&(steps << self.ways_bits | ways).to_le_bytes());
            } else {
                let value = u128::from(steps) << self.ways_bits | u128::from(ways);
                out[..16].copy_from_slice(&value.to_le_bytes());
            }
        }
    }
}

#[inline(always)]
fn or_zero<C: Cell>(cell: C) -> C {
    if cell == C::UNREACHED { C::of(0) } else { cell }
}
