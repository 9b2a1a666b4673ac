//! How one stored table packs its answers: in the fewest bytes that its own values need.

use crate::game::Answer;

/// Stands for 2^63 or more, of steps or of ways.
pub(super) const SATURATED: u64 = 1 << 63;

/// A cell is a little-endian integer of `bytes` bytes: `steps << ways_bits | ways`, or 0 if
/// unreachable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellLayout {
    /// The size of a cell, from 1 to 16.
    pub bytes: u8,
    /// The bits of the ways, from 1 to 64.
    pub ways_bits: u8,
}

impl CellLayout {
    /// Whether both fields are in range, and leave the steps at most 64 bits and 7 of padding.
    pub(super) fn is_valid(self) -> bool {
        let bits = 8 * u32::from(self.bytes);
        (1..=64).contains(&self.ways_bits)
            && (u32::from(self.ways_bits)..u32::from(self.ways_bits) + 72).contains(&bits)
            && self.bytes <= 16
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
