//! How one stored table packs its answers: in the fewest bytes that its own values need.

use crate::game::{Answer, Cell, Cells, Packed, with_cells};

/// Stands for 2^63 or more, of steps or of ways.
const SATURATED: u64 = 1 << 63;

/// A cell is a little-endian integer of `bytes` bytes: `steps << ways_bits | ways`, or 0 if
/// unreachable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellLayout {
    /// From 1 to 16.
    pub bytes: u8,
    /// From 1 to 64.
    pub ways_bits: u8,
}

impl CellLayout {
    /// The narrowest layout for `table`. It depends only on the answers, not on how they are held.
    #[inline(always)]
    pub fn narrowest(table: &Cells) -> Self {
        let (steps, ways) = with_cells!(table, table => {
            let all = table.cells().iter().fold(Cell::of(0), |all, &cell| all | or_zero(cell));
            (table.packing.steps(all), table.packing.ways(all))
        });
        let bits = |value: u64| (u64::BITS - value.leading_zeros()) as u8;
        Self { bytes: (bits(steps) + bits(ways)).div_ceil(8), ways_bits: bits(ways) }
    }

    /// Whether a reader can use it: the steps, too, must fit in 64 bits, but for padding.
    pub(super) fn is_valid(self) -> bool {
        let bits = 8 * u32::from(self.bytes);
        (1..=64).contains(&self.ways_bits)
            && (u32::from(self.ways_bits)..u32::from(self.ways_bits) + 72).contains(&bits)
            && self.bytes <= 16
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

    /// The answer in the cell that `word` starts with.
    #[inline]
    pub(super) fn unpack(self, word: [u8; 16]) -> Answer {
        let value = u128::from_le_bytes(word) & u128::MAX >> (128 - 8 * u32::from(self.bytes));
        match (value & !(u128::MAX << self.ways_bits)) as u64 {
            0 => Answer::UNREACHABLE,
            ways => Answer::new((value >> self.ways_bits).min(SATURATED.into()) as u64, ways),
        }
    }
}

#[inline(always)]
fn or_zero<C: Cell>(cell: C) -> C {
    if cell == C::UNREACHED { C::of(0) } else { cell }
}
