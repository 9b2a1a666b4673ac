//! Turns a table in memory into its stored form.

use super::cell_layout::{CellLayout, SATURATED};
use crate::game::{Cell, PackedTable, TypedTable, with_typed_table};

impl CellLayout {
    /// The narrowest layout for `table`. It depends only on the answers, not on how they are held.
    #[inline(always)]
    pub fn narrowest(table: &PackedTable) -> Self {
        let (steps, ways) = with_typed_table!(table, table => {
            let all = table.cells().iter().fold(Cell::of(0), |all, &cell| all | zero_if_unreached(cell));
            (table.packing.steps(all), table.packing.ways(all))
        });
        let bits = |value: u64| (u64::BITS - value.leading_zeros()) as u8;
        // From an avoided source every count is 0, but the ways must still have a bit.
        let ways_bits = bits(ways).max(1);
        Self { bytes: (bits(steps) + ways_bits).div_ceil(8), ways_bits }
    }

    /// Replaces `out` by the stored form of `table`'s cells in `range`.
    #[inline(always)]
    pub fn pack(self, table: &PackedTable, range: std::ops::Range<usize>, out: &mut Vec<u8>) {
        let size = range.len() * usize::from(self.bytes);
        // Each cell is written as a whole 8 or 16 bytes, and the next cell overwrites the excess.
        out.resize(size + 16, 0);
        with_typed_table!(table, table => self.pack_words(table, range, out));
        out.truncate(size);
    }

    #[inline(always)]
    fn pack_words<C: Cell>(
        self,
        table: &TypedTable<C>,
        range: std::ops::Range<usize>,
        out: &mut [u8],
    ) {
        let (packing, stride) = (table.packing, usize::from(self.bytes));
        for (index, &cell) in table.cells()[range].iter().enumerate() {
            let (steps, ways) = (
                packing.steps(zero_if_unreached(cell)),
                packing.ways(zero_if_unreached(cell)).min(SATURATED),
            );
            let out = &mut out[index * stride..];
            if C::IS_WIDEST {
                let value = u128::from(steps) << self.ways_bits | u128::from(ways);
                out[..16].copy_from_slice(&value.to_le_bytes());
            } else {
                out[..8].copy_from_slice(&(steps << self.ways_bits | ways).to_le_bytes());
            }
        }
    }
}

#[inline(always)]
fn zero_if_unreached<C: Cell>(cell: C) -> C {
    if cell == C::UNREACHED { C::of(0) } else { cell }
}
