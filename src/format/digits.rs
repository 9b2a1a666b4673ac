//! The output buffer, and decimal numbers written into it without a branch on their length.

use crate::game::Word;

/// Room for any number and its separator.
const NUMBER_ROOM: usize = 24;

/// Numbers below this are written by [`put_small`]. A power of two lets one test cover a row.
const SMALL: u64 = 1 << 19;

/// The three digits of each index, first digit in the lowest byte.
static TRIPLES: [u32; 1024] = {
    let (mut triples, mut value) = ([0; 1024], 0);
    while value < 1000 {
        triples[value as usize] = (value / 100) | (value / 10 % 10) << 8 | (value % 10) << 16;
        value += 1;
    }
    triples
};

/// Encoded bytes. The buffer stays longer than its content, so that words can be stored past the end.
#[derive(Debug, Default)]
pub struct Encoded {
    buffer: Vec<u8>,
    len: usize,
    /// How many kept cells were given a leading apostrophe.
    pub formulas: u64,
}

impl Encoded {
    /// The content.
    pub fn as_bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// Empties it, keeping the memory.
    pub fn clear(&mut self) {
        (self.len, self.formulas) = (0, 0);
    }

    /// Appends `count` bytes, for the caller to fill.
    #[inline]
    pub(super) fn append(&mut self, count: usize) -> &mut [u8] {
        self.room(count);
        self.len += count;
        &mut self.buffer[self.len - count..self.len]
    }

    #[inline]
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.append(bytes.len()).copy_from_slice(bytes);
    }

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
        let room = self.room(NUMBER_ROOM);
        self.len += put(room, value, separator);
    }

    /// Appends lines of `COUNT` numbers, with `between` between them.
    #[inline(always)]
    pub(super) fn lines<W: Word, const COUNT: usize>(
        &mut self,
        lines: impl ExactSizeIterator<Item = [W; COUNT]>,
        between: u8,
    ) {
        let separator = |index| if index + 1 == COUNT { b'\n' } else { between };
        let room = self.room((lines.len() + 1) * COUNT * (3 * size_of::<W>()));
        let mut end = 0;
        for line in lines {
            let values: [u64; COUNT] = line.map(Into::into);
            if values.iter().fold(0, |all, value| all | value) < SMALL {
                let (room, mut length) = (&mut room[end..][..8 * COUNT], 0);
                for (index, value) in values.into_iter().enumerate() {
                    length += put_small(&mut room[length..], value as u32, separator(index));
                }
                end += length;
            } else {
                for (index, value) in line.into_iter().enumerate() {
                    end += put(&mut room[end..], value.signed(), separator(index));
                }
            }
        }
        self.len += end;
    }
}

#[inline(always)]
fn put(room: &mut [u8], value: i64, separator: u8) -> usize {
    if (value as u64) < SMALL {
        return put_small(room, value as u32, separator);
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    room[..digits.len()].copy_from_slice(digits);
    room[digits.len()] = separator;
    digits.len() + 1
}

/// Builds six digits and the separator in one word, and shifts the leading zeros out of it.
#[inline(always)]
fn put_small(room: &mut [u8], value: u32, separator: u8) -> usize {
    let triple = |value: u32| u64::from(TRIPLES[value as usize % TRIPLES.len()]);
    let digits = triple(value / 1000) | triple(value % 1000) << 24;
    let zeros = (digits | 1 << 40).trailing_zeros() / 8;
    let text = digits | 0x3030_3030_3030 | u64::from(separator) << 48;
    room[..8].copy_from_slice(&(text >> (8 * zeros)).to_le_bytes());
    7 - zeros as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let edges = [-1, 999_999, 1_000_000, i64::from(i32::MAX), i64::MAX];
        let values: Vec<i64> = (0..SMALL as i64 + 9).chain(edges).collect();
        let expected: String = values.iter().map(|value| format!("{value};7\n")).collect();
        let (mut by_line, mut by_number) = (Encoded::default(), Encoded::default());
        by_line.lines(values.iter().map(|&value| [value as u64, 7]), b';');
        for &value in &values {
            by_number.number(value, b';');
            by_number.number(7, b'\n');
        }
        assert!(by_line.as_bytes() == expected.as_bytes());
        assert!(by_number.as_bytes() == expected.as_bytes());
    }
}
