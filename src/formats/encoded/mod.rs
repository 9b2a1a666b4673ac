//! The output buffer, and decimal numbers written into it without a branch on their length.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod spelled;

use std::io;

use spelled::BLOCK_ROOM;
pub(super) use spelled::{BLOCK, Spelled};

use crate::game::Word;
#[cfg(feature = "columnar")]
use crate::rows::TypedRows;
use crate::rows::{KeptRows, SHORT_TEXT, copy_start};
use crate::simd::Simd;

/// Numbers below this are written by [`spell`].
const SMALL: i64 = 1_000_000;

/// The three digits of each index, first digit in the lowest byte.
static TRIPLES: [u32; 1024] = {
    let (mut triples, mut value) = ([0; 1024], 0);
    while value < 1000 {
        triples[value as usize] = (value / 100) | (value / 10 % 10) << 8 | (value % 10) << 16;
        value += 1;
    }
    triples
};

/// Encoded rows. The buffer stays longer than its content, so that a whole word can be stored where
/// only some of its bytes count.
#[derive(Debug, Default)]
pub struct Encoded {
    buffer: Vec<u8>,
    len: usize,
    /// How many kept cells were given a leading apostrophe.
    pub formulas: u64,
    /// Takes the place of the bytes in a format with typed columns. The writer empties it.
    #[cfg(feature = "columnar")]
    pub(super) typed: Vec<TypedRows>,
}

/// The extent of an [`Encoded`] at some moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct EncodedSize {
    bytes: usize,
    #[cfg(feature = "columnar")]
    typed: usize,
}

impl Encoded {
    /// The content.
    pub fn as_bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Appends each of `values` as the bytes that `convert` makes of it.
    #[inline(always)]
    pub(super) fn extend_with<W: Word, const SIZE: usize>(
        &mut self,
        values: &[W],
        convert: impl Fn(W) -> [u8; SIZE],
    ) {
        let slots = self.room(SIZE * values.len()).as_chunks_mut().0;
        for (slot, &value) in slots.iter_mut().zip(values) {
            *slot = convert(value);
        }
        self.len += SIZE * values.len();
    }

    /// How much there is so far.
    pub fn size(&self) -> EncodedSize {
        EncodedSize {
            bytes: self.len,
            #[cfg(feature = "columnar")]
            typed: self.typed.len(),
        }
    }

    /// Drops what has been added since it had this `size`.
    pub fn truncate(&mut self, size: EncodedSize) {
        self.len = size.bytes;
        #[cfg(feature = "columnar")]
        self.typed.truncate(size.typed);
    }

    /// Drops everything, keeping the memory.
    pub fn clear(&mut self) {
        self.truncate(EncodedSize::default());
        self.formulas = 0;
    }

    #[inline]
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.room(bytes.len())[..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// Appends the first `length` bytes of `text`, which is quicker if more follow.
    #[inline(always)]
    pub(super) fn extend_start(&mut self, text: &[u8], length: usize) {
        copy_start(text, length, self.room(length + SHORT_TEXT));
        self.len += length;
    }

    /// Appends the cells of the next of `rows`, each followed by a comma.
    #[inline(always)]
    pub(super) fn kept_cells(&mut self, rows: &mut KeptRows<'_>) {
        self.len += rows.copy_next(self.room(rows.size(1) + SHORT_TEXT));
    }

    /// Puts `separator` in the place of each comma from the offset `start` on.
    pub(super) fn replace_commas(&mut self, start: usize, separator: u8) {
        if separator != b',' {
            for byte in &mut self.buffer[start..self.len] {
                *byte = if *byte == b',' { separator } else { *byte };
            }
        }
    }

    /// The unused end of the buffer, which has at least `count` bytes.
    #[inline(always)]
    fn room(&mut self, count: usize) -> &mut [u8] {
        if self.buffer.len() - self.len < count {
            self.buffer.resize(self.len + count, 0);
        }
        &mut self.buffer[self.len..]
    }

    /// Appends `value` in decimal, then `separator`.
    #[inline(always)]
    pub(super) fn number(&mut self, value: i64, separator: u8) {
        if (0..SMALL).contains(&value) {
            let (text, length) = spell(value as u32, separator);
            self.room(8)[..8].copy_from_slice(&text.to_le_bytes());
            self.len += length;
        } else {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(value).as_bytes();
            let room = self.room(24);
            room[..digits.len()].copy_from_slice(digits);
            room[digits.len()] = separator;
            self.len += digits.len() + 1;
        }
    }

    /// Appends up to [`BLOCK`] numbers, with the separators that `spelled` was made for.
    pub(super) fn numbers<W: Word>(&mut self, values: &[W], spelled: &mut Spelled, simd: Simd) {
        let done = spell_block(values, spelled, simd);
        self.len += spelled.store(0..done, self.room(BLOCK_ROOM));
        self.numbers_one_by_one(&values[done..], &spelled.patterns[done..]);
    }

    /// As [`Self::numbers`], with the next of the `kept` rows at the start of each line.
    pub(super) fn numbers_after_cells<W: Word>(
        &mut self,
        values: &[W],
        kept: &mut KeptRows<'_>,
        spelled: &mut Spelled,
        simd: Simd,
    ) {
        let columns = spelled.columns;
        let rows = spell_block(values, spelled, simd) / columns;
        let done = rows * columns;
        let room = self.room(kept.size(rows) + 2 * BLOCK_ROOM);
        // With the usual numbers of columns as constants, the loop over them is unrolled.
        self.len += match columns {
            2 => spelled.store_after_cells(kept, rows, 2, room),
            4 => spelled.store_after_cells(kept, rows, 4, room),
            _ => spelled.store_after_cells(kept, rows, columns, room),
        };
        for line in values[done..].chunks_exact(columns) {
            self.kept_cells(kept);
            self.numbers_one_by_one(line, &spelled.patterns);
        }
    }

    #[inline(always)]
    fn numbers_one_by_one<W: Word>(&mut self, values: &[W], patterns: &[u64]) {
        for (value, pattern) in values.iter().zip(patterns) {
            self.number(value.signed(), (pattern >> 56) as u8);
        }
    }
}

impl io::Write for Encoded {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Spells as many of the first `values` as vectors can, and returns how many that is.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn spell_block<W: Word>(values: &[W], spelled: &mut Spelled, simd: Simd) -> usize {
    match simd {
        #[cfg(target_arch = "x86_64")]
        Simd::Avx2(proof) if avx2::spell(proof, values.as_chunks().0, spelled) => {
            values.len() / 4 * 4
        }
        _ => 0,
    }
}

/// Builds six digits and the separator in one word, and shifts the leading zeros out of it.
#[inline(always)]
fn spell(value: u32, separator: u8) -> (u64, usize) {
    let triple = |value: u32| u64::from(TRIPLES[value as usize % TRIPLES.len()]);
    let digits = triple(value / 1000) | triple(value % 1000) << 24;
    let zeros = (digits | 1 << 40).trailing_zeros() / 8;
    let text = digits | 0x3030_3030_3030 | u64::from(separator) << 48;
    (text >> (8 * zeros), 7 - zeros as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let edges = [-1, 9_999_999, 10_000_000, 1 << 32, i64::MAX];
        let values: Vec<i64> =
            (0..110_000).chain((0..11_000_000).step_by(97)).chain(edges).collect();
        let expected: String = values.iter().map(|value| format!("{value};7;0\n")).collect();
        let numbers: Vec<u64> = values.iter().flat_map(|&value| [value as u64, 7, 0]).collect();
        for simd in Simd::available() {
            let (mut out, mut spelled) = (Encoded::default(), Spelled::new(3, b';'));
            numbers.chunks(BLOCK / 3 * 3).for_each(|block| out.numbers(block, &mut spelled, simd));
            assert!(out.as_bytes() == expected.as_bytes(), "{simd:?}");
        }
    }
}
