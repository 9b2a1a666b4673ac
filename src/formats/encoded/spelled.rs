//! The working space in which a block of numbers is turned into text.

use std::ops::Range;

use crate::rows::KeptRows;

/// How many numbers are turned into text together. They fit in the L1 cache.
pub const BLOCK: usize = 256;

/// The bytes that storing a block of numbers may touch.
pub const BLOCK_ROOM: usize = 8 * BLOCK + 8;

/// Room to spell one block of numbers, each as a word of text and its length.
pub struct Spelled {
    /// How many numbers each line has.
    pub columns: usize,
    /// Seven `0` characters and the number's separator.
    pub patterns: [u64; BLOCK],
    pub texts: [u64; BLOCK],
    pub lengths: [u64; BLOCK],
}

impl Spelled {
    /// For lines of `columns` numbers with `between` between them.
    pub fn new(columns: usize, between: u8) -> Self {
        let mut separators =
            (1..=columns).map(|column| if column == columns { b'\n' } else { between }).cycle();
        let patterns = [0x0030_3030_3030_3030; BLOCK]
            .map(|zeros: u64| zeros | u64::from(separators.next().unwrap_or(0)) << 56);
        Self { columns, patterns, texts: [0; BLOCK], lengths: [0; BLOCK] }
    }

    /// Stores the spelled `numbers` end to end in `room`, which has at least [`BLOCK_ROOM`] bytes.
    /// Returns their size.
    #[inline(always)]
    pub fn store(&self, numbers: Range<usize>, room: &mut [u8]) -> usize {
        let (room, mut end) = (&mut room[..BLOCK_ROOM], 0);
        for (text, &length) in self.texts[numbers.clone()].iter().zip(&self.lengths[numbers]) {
            // The remainder changes nothing, but saves a bounds check.
            room[end % (8 * BLOCK)..][..8].copy_from_slice(&text.to_le_bytes());
            end += length as usize;
        }
        end
    }

    /// As [`Self::store`], for the numbers of `rows`, each after its `kept` cells.
    #[inline(always)]
    pub fn store_after_cells(
        &self,
        kept: &mut KeptRows<'_>,
        rows: usize,
        columns: usize,
        room: &mut [u8],
    ) -> usize {
        // A copy stays in registers.
        let (mut cells, mut end) = (*kept, 0);
        for row in 0..rows.min(BLOCK / columns) {
            end += cells.copy_next(&mut room[end..]);
            end += self.store(row * columns..(row + 1) * columns, &mut room[end..]);
        }
        *kept = cells;
        end
    }
}
